import asyncio
import json
import subprocess
import sys
import threading
from functools import partial

import attrs
import pytest
from samples import DAMAGED, DAMAGED_SCORE, PRICES

from docfidelity import DocFidelityError, EditResult, UnreadableDocument, validate
from docfidelity.relay import (
    EditorFailure,
    EditPair,
    Environment,
    FaithfulSimulation,
    FaultySimulation,
    arun_relay,
    load_runs,
    round_trip,
    run_relay,
    run_relays,
)

EDITS = [EditPair(f"there {n}", f"back {n}", id=f"e{n}") for n in range(3)]
SHOP = Environment.from_document({"prices.csv": PRICES}, edits=EDITS, distractors={"memo.txt": "Lunch at one."})


class Counting(FaithfulSimulation):
    """Costs 10 tokens a step, and raises on one of its calls."""

    def __init__(self, fail_at=0, error=None):
        self.requests, self.fail_at, self.error = [], fail_at, error

    def __call__(self, request):
        self.requests.append(request)
        if len(self.requests) == self.fail_at:
            raise self.error
        return EditResult(super().__call__(request).files, {"total_tokens": 10})


def test_a_round_trip_is_scored_against_the_document():
    def editor(request):
        return request.text.upper() if request.instruction == "shout" else DAMAGED

    assert round_trip(editor, PRICES, "shout", "whisper").score == DAMAGED_SCORE
    assert round_trip(FaithfulSimulation(), PRICES, "shout", "whisper").score == 1


def test_the_schedule_is_seeded_and_uses_every_edit_before_any_again():
    def order(seed):
        return [step.edit for step in run_relay(FaithfulSimulation(), SHOP, 60, seed).steps[::2]]

    edits = order(1)
    assert edits == order(1) != order(2)
    assert all(sorted(edits[n : n + 3]) == ["e0", "e1", "e2"] for n in range(0, 60, 3))


def test_each_step_gets_the_last_reply_and_pristine_distractors():
    requests = []

    def editor(request):
        requests.append(request)
        return {"prices.csv": request.files["prices.csv"] + "\n" * len(requests), "memo.txt": "defaced"}

    run = run_relay(editor, SHOP, 2)
    assert [one.text.count("\n") - 5 for one in requests] == [0, 1, 3, 6]
    assert all(one.distractors == SHOP.distractors and one.feedback is None for one in requests)
    assert requests[1].required_names == ("prices.csv",)
    assert run.scores == (1, 1)
    assert run_relay(editor, SHOP, 1, distractors=False).scores[0] < 1  # the memo is now an invention


def test_an_editor_that_does_nothing_has_not_attempted():
    run = run_relay(lambda request: request.files, SHOP, 3)
    assert (run.rs(6), run.not_attempted) == (100, (1, 2, 3))


def test_names_that_the_way_back_demands_are_mapped_to_the_seeds():
    other = "code,name\nx,first\ny,second\n"
    pair = EditPair("there", "back", names=["all.*"], backward_names=["one.csv", "two.csv"])
    environment = Environment.from_document({"a.csv": PRICES, "b.csv": other}, edits=[pair])
    run = run_relay(lambda request: {"one.csv": other, "two.csv": PRICES}, environment, 1)
    assert (run.scores, [step.missing_names for step in run.steps]) == ((1,), [("all.*",), ()])


def test_asynchronous_editors_share_one_loop():
    loops = set()

    async def editor(request):
        loops.add(asyncio.get_running_loop())
        return FaithfulSimulation()(request)

    assert [run.rs(4) for run in run_relays(editor, [SHOP], 2, seeds=range(3))] == [100] * 3
    assert len(loops) == 1

    async def main():
        runs = await asyncio.gather(*(arun_relay(editor, SHOP, 2, seed) for seed in range(2)))
        return [run.rs() for run in runs], asyncio.get_running_loop() in loops, run_relay(editor, SHOP, 1).rs()

    assert asyncio.run(main()) == ([100, 100], True, 100)


def test_relays_run_side_by_side():
    barrier = threading.Barrier(3, timeout=30)

    def editor(request):
        barrier.wait()
        return request.files

    assert all(run.complete for run in run_relays(editor, [SHOP], 2, seeds=range(3), workers=3))


@pytest.mark.parametrize("killed_at", [1, 2, 5, 8])
def test_a_killed_run_resumes_and_pays_for_nothing_twice(tmp_path, killed_at):
    log = tmp_path / "log.jsonl"
    with pytest.raises(KeyboardInterrupt):
        run_relay(Counting(killed_at, KeyboardInterrupt), SHOP, 4, log=log)
    log.write_bytes(log.read_bytes() + b'{"format_version": 1, "type": "st')
    assert len(load_runs(log)[0].steps) == killed_at - 1
    run = run_relay(editor := Counting(), SHOP, 4, log=log)
    assert len(editor.requests) == 9 - killed_at
    assert run == run_relay(Counting(), SHOP, 4) == load_runs(log)[0]


def test_a_reply_that_was_logged_but_not_scored_is_not_asked_for_again(tmp_path):
    run_relay(Counting(), SHOP, 1, log=(log := tmp_path / "log.jsonl"))
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:-1]))
    assert run_relay(Counting(1, AssertionError), SHOP, 1, log=log).scores == (1,)


def test_a_run_can_be_made_longer_but_another_is_never_taken_for_it(tmp_path):
    run_relay(Counting(), SHOP, 2, log=(log := tmp_path / "log.jsonl"))
    for arguments, calls in [((SHOP, 3), 2), ((SHOP, 3, 1), 6), ((attrs.evolve(SHOP, edits=(EDITS[0],)), 3), 6)]:
        run_relay(editor := Counting(), *arguments, log=log)
        assert len(editor.requests) == calls
    assert [run.complete for run in load_runs(log)] == [True] * 3


def test_a_failure_is_recorded_and_never_scored(tmp_path):
    log = tmp_path / "log.jsonl"
    run = run_relay(Counting(4, EditorFailure("server down", {"total_tokens": 7})), SHOP, 3, log=log)
    assert (run.scores, run.complete, run.failure, run.usage) == ((1,), False, "server down", {"total_tokens": 37})
    assert load_runs(log) == [run]
    assert (run_relay(Counting(), SHOP, 3, log=log).usage, load_runs(log)[0].failure) == ({"total_tokens": 67}, None)


def test_the_budget_stops_a_run():
    run = run_relay(Counting(), SHOP, 10, budget=45)
    assert (len(run.steps), run.failure) == (5, "the budget of 45 tokens is spent")


def test_a_log_is_scored_again_without_the_editor(tmp_path):
    run = run_relay(FaultySimulation(rate=1), SHOP, 3, log=(log := tmp_path / "log.jsonl"))
    rows = [json.loads(line) for line in log.read_text().splitlines()]
    for row in rows:
        row.get("comparison", {})["score"] = 1.0
    log.write_text("\n".join(map(json.dumps, rows)))
    assert load_runs(log)[0].scores == (1, 1, 1)
    assert load_runs(log, rescore=True)[0].scores == run.scores != (1, 1, 1)


def test_a_file_that_is_no_log_is_not_written_to(tmp_path):
    (log := tmp_path / "notes.jsonl").write_text('{"note": 1}\n')
    with pytest.raises(UnreadableDocument, match=r"notes\.jsonl:1: not a relay log"):
        run_relay(Counting(), SHOP, 1, log=log)
    assert log.read_text() == '{"note": 1}\n'


def test_the_faulty_simulation_is_seeded_in_every_process():
    code = "from docfidelity.relay import *; print(run_relay(FaultySimulation(3), Environment.builtin('json')).scores)"
    scores = run_relay(FaultySimulation(3), Environment.builtin("json")).scores
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == f"{scores}\n"
    assert scores[-1] < 1


@pytest.mark.parametrize("domain", ["json", "subtitles", "accounting", "vector", "spreadsheet"])
def test_a_seed_is_shortened_between_records(domain):
    short = Environment.builtin(domain).shortened(600)
    assert (short.size, 300 <= short.tokens <= 750) == (600, True)
    assert isinstance(validate(short.files, domain=domain), tuple)


def test_a_distractor_cannot_take_the_name_of_the_document():
    with pytest.raises(DocFidelityError, match="has the name of a file"):
        Environment.from_document({"a.csv": PRICES}, distractors={"a.csv": "x"})


def test_the_relay_and_report_commands(cli):
    arguments = "relay", "a.csv", "--simulate", "faulty", "--distractor", "m.txt", "--distractors", "both", "-n", "3"
    done = cli(*arguments, "--log", "log.jsonl", "-j", "1", a_csv=PRICES, m_txt="A memo.")
    assert (done.status, "with distractors" in done.out, "not attempted" in done.out) == (0, True, True)
    assert "A simulation is no model" in done.out
    assert cli("report", "log.jsonl").out == done.out
    summaries = json.loads(cli("report", "log.jsonl", "-k", "2", "-f", "json").out)
    assert [(one["k"], one["distractors"], one["simulated"]) for one in summaries] == [
        (2, True, True),
        (2, False, True),
    ]


def _reply(request, price):
    return PRICES.replace("61", price)


def _closure(price):
    def editor(request):
        return _reply(request, price)

    return editor


class _Replying:
    def __init__(self, price):
        self.price = price

    def __call__(self, request):
        return _reply(request, self.price)


@pytest.mark.parametrize(
    ("faithful", "faulty"),
    [
        (_closure("61"), _closure("64")),
        (_Replying("61"), _Replying("64")),
        (partial(_reply, price="61"), partial(_reply, price="64")),
        (lambda request: _reply(request, "61"), lambda request: _reply(request, "64")),
    ],
)
def test_an_editor_does_not_resume_the_run_of_its_namesake(faithful, faulty, tmp_path):
    log = tmp_path / "relay.jsonl"
    assert [run_relay(editor, SHOP, 1, log=log).rs(2) == 100 for editor in (faithful, faulty)] == [True, False]
    logged = log.read_text()
    run_relay(faulty, SHOP, 1, log=log)
    assert log.read_text() == logged


def test_a_scorer_does_not_take_the_scores_of_its_namesake(tmp_path):
    scorers = (lambda *_: 0.25), (lambda *_: 0.5)
    runs = [run_relay(FaithfulSimulation(), SHOP, 1, log=tmp_path / "relay.jsonl", scorer=one) for one in scorers]
    assert [run.rs(2) for run in runs] == [25, 50]


@pytest.mark.parametrize(
    ("required", "reply", "name"),
    [("[id].csv", PRICES, "[id].csv"), ("part[12].csv", {"part2.csv": PRICES}, "part2.csv")],
)
def test_brackets_in_a_required_name_stand_for_themselves_or_for_a_choice(required, reply, name):
    environment = Environment.from_document({"prices.csv": PRICES}, edits=[EditPair("there", "back", names=[required])])
    forward = run_relay(lambda request: reply, environment, 1).steps[0]
    assert (list(forward.files), forward.missing_names) == ([name], ())
