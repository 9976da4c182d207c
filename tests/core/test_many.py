import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from itertools import count, islice

import pytest
from samples import DAMAGED, PRICES

from docfidelity import Failure, UnknownDomain, UnreadableDocument, compare, compare_many, parse, score_many

processes = partial(ProcessPoolExecutor, 2, multiprocessing.get_context("spawn"))
each_executor = pytest.mark.parametrize("pool", [nullcontext, partial(ThreadPoolExecutor, 2), processes])


@each_executor
def test_results_come_in_order_and_a_bad_pair_stops_nothing(pool):
    pairs = [(PRICES, DAMAGED), ({"a.json": "{"}, "{}"), "no pair", (parse(PRICES), PRICES)] * 10
    with pool() as executor:
        results = list(compare_many(pairs, executor=executor, on_error="return"))
        with pytest.raises(UnreadableDocument, match=r"a\.json"):
            list(score_many(pairs, executor=executor))
    assert results[::4] == [compare(PRICES, DAMAGED)] * 10
    assert [one.index for one in results if isinstance(one, Failure)] == [n for n in range(40) if n % 4 in (1, 2)]
    assert isinstance(results[1].error, UnreadableDocument)
    assert results[3].score == 1


@pytest.mark.parametrize("pool", [nullcontext, partial(ThreadPoolExecutor, 2)])
def test_an_endless_input_is_read_only_a_little_ahead(pool):
    taken = count()
    with pool() as executor:
        scores = score_many(((f"[{n}]", f"[{n - n % 2}]") for n in taken), domain="json", executor=executor)
        assert [one == 1 for one in islice(scores, 4)] == [True, False, True, False]
    assert next(taken) <= 20


def test_bad_arguments_fail_at_the_call():
    with pytest.raises(UnknownDomain):
        score_many([], domain="jsn")
    with pytest.raises(ValueError, match="on_error"):
        compare_many([], on_error="skip")
