"""Aligns two sequences in near linear time."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import count, islice
from operator import itemgetter

from rapidfuzz.distance import Indel, Levenshtein

from docfidelity.core.limits import check_time

Pair = tuple[int, int]
Run = tuple[int, int, int]
"""`a[i:i + size]` is `b[j:j + size]`, as (i, j, size)."""
Hunk = tuple[int, int, int, int]
"""`a[i1:i2]` became `b[j1:j2]`, as (i1, i2, j1, j2)."""

# An exact alignment is quadratic. At this size it still takes under a microsecond an item.
_WINDOW = 1500
# Where items repeat, a stretch of this many tells its place. Even of two values, there are billions of such stretches.
_STRETCH = 32
_LONG_RUN = 8  # a run of one part in so many is worth a cut: few such cuts can follow each other
_ANCHORINGS = 2  # once in the whole, and once more between its anchors; the bound keeps the time near linear


def common(a: Iterable[Hashable], b: Iterable[Hashable]) -> list[Pair]:
    """Return the positions of the items that stay in place, rising on both sides."""
    return as_pairs(common_runs(*_numbered(a, b)))


def _numbered(*sides: Iterable[Hashable]) -> list[list[int]]:
    table: dict[Hashable, int] = {}
    numbers = count()
    return [list(map(table.setdefault, side, numbers)) for side in sides]


def as_pairs(runs: Iterable[Run]) -> list[Pair]:
    pairs: list[Pair] = []
    for i, j, size in runs:
        pairs += zip(range(i, i + size), range(j, j + size), strict=True)
    return pairs


def common_runs(a: Sequence[int], b: Sequence[int]) -> list[Run]:
    """Like `common` for ids, with one entry for many items that follow each other."""
    runs: list[Run] = []
    _align(a, b, 0, 0, runs, _ANCHORINGS)
    return [run for run in runs if run[2]]


def between(runs: Iterable[Run], length_a: int, length_b: int) -> Iterator[Hunk]:
    """Yield what lies between rising runs."""
    i = j = 0
    for x, y, size in (*runs, (length_a, length_b, 0)):
        if x > i or y > j:
            yield i, x, j, y
        i, j = x + size, y + size


def hunks(a: Iterable[Hashable], b: Iterable[Hashable]) -> list[Hunk]:
    """Return the stretches in which two sequences differ."""
    old, new = _numbered(a, b)
    return list(between(common_runs(old, new), len(old), len(new)))


def long_hunks(a: Sequence[int], b: Sequence[int]) -> Iterator[Hunk]:
    """Like `hunks` for millions of ids, in little memory: a window is aligned only at each difference.

    It is widened until at least half of its first half stays in place.
    """
    i = j = 0
    size = _WINDOW
    while True:
        x, y = a[i : i + size], b[j : j + size]
        last = i + size >= len(a) and j + size >= len(b)
        if x == y and not last:
            i, j = i + size, j + size
            continue
        pairs = as_pairs(common_runs(x, y))
        pairs = [*pairs, (len(x), len(y))] if last else [pair for pair in pairs if max(pair) < size // 2]
        if not last and len(pairs) < size // 4:
            size *= 4
            continue
        yield from ((i + i1, i + i2, j + j1, j + j2) for i1, i2, j1, j2 in gaps(pairs[:-1], *pairs[-1]))
        if last:
            return
        i, j, size = i + pairs[-1][0], j + pairs[-1][1], _WINDOW


def gaps(pairs: Iterable[Pair], length_a: int, length_b: int) -> Iterator[Hunk]:
    """Yield what lies between rising pairs."""
    i = j = 0
    for x, y in (*pairs, (length_a, length_b)):
        if x > i or y > j:
            yield i, x, j, y
        i, j = x + 1, y + 1


def rises(numbers: Iterable[int]) -> bool:
    listed = list(numbers)
    return listed == sorted(listed)


def rising(pairs: Sequence[Pair]) -> list[Pair]:
    """Of pairs sorted by their first member, return the most that also rise in their second."""
    if rises(map(itemgetter(1), pairs)):
        return list(pairs)
    tails: list[int] = []
    last: list[int] = []
    previous = [-1] * len(pairs)
    for n, (_, j) in enumerate(pairs):
        at = len(tails) if not tails or j > tails[-1] else bisect_left(tails, j)
        previous[n] = last[at - 1] if at else -1
        if at == len(tails):
            tails.append(j)
            last.append(n)
        else:
            tails[at], last[at] = j, n
    kept = []
    n = last[-1] if last else -1
    while n >= 0:
        kept.append(pairs[n])
        n = previous[n]
    return kept[::-1]


def common_ends(a: Sequence[object], b: Sequence[object]) -> tuple[int, int]:
    """Return how many items two sequences share at their start, and how many more at their end."""
    most = min(len(a), len(b))
    head = _shared_start(a, b, most)
    return head, _shared_start(a[::-1], b[::-1], most - head)


def _shared_start(a: Sequence[object], b: Sequence[object], most: int) -> int:
    low, high = 0, most
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if a[low:middle] == b[low:middle] else (low, middle - 1)
    return low


def _align(a: Sequence[int], b: Sequence[int], i0: int, j0: int, runs: list[Run], anchorings: int) -> None:
    check_time()
    if a == b:
        runs.append((i0, j0, len(a)))
        return
    head, tail = common_ends(a, b)
    runs.append((i0, j0, head))
    a, b, i0, j0 = a[head : len(a) - tail], b[head : len(b) - tail], i0 + head, j0 + head
    if a and b and len(a) + len(b) > 2:  # two single items that are left differ
        if len(a) * len(b) <= _WINDOW**2:
            runs.extend((i0 + i, j0 + j, size) for i, j, size in _exact(a, b))
        elif long_run := _long_run(a, b):
            _align_around([long_run], a, b, i0, j0, runs, anchorings)
        elif anchorings and (anchors := _anchors(a, b) or _stretch_anchors(a, b)):
            _align_around(_as_runs(anchors), a, b, i0, j0, runs, anchorings - 1)
        else:
            runs.extend((i0 + i, j0 + j, size) for i, j, size in _as_runs(_windowed(a, b)))
    runs.append((i0 + len(a), j0 + len(b), tail))


def _align_around(
    fixed: list[Run], a: Sequence[int], b: Sequence[int], i0: int, j0: int, runs: list[Run], anchorings: int
) -> None:
    i = j = 0
    for x, y, size in (*fixed, (len(a), len(b), 0)):
        is_replaced = x - i == 1 == y - j and a[i] != b[j]
        if x > i and y > j and not is_replaced:
            _align(a[i:x], b[j:y], i0 + i, j0 + j, runs, anchorings)
        runs.append((i0 + x, j0 + y, size))
        i, j = x + size, y + size


def _as_runs(pairs: Iterable[Pair]) -> list[Run]:
    runs: list[Run] = []
    i = j = size = 0
    for x, y in pairs:
        if x != i + size or y != j + size:
            runs.append((i, j, size))
            i, j, size = x, y, 0
        size += 1
    return [*runs, (i, j, size)]


def _long_run(a: Sequence[int], b: Sequence[int]) -> Run | None:
    """Return the run through the middle item, if that has one place and the run is too long to be what has moved."""
    item = a[len(a) // 2]
    if (repeats := a.count(item)) != b.count(item):
        return None
    i, j = a.index(item), b.index(item)
    if a[i : i + repeats].count(item) < repeats or b[j : j + repeats].count(item) < repeats:
        return None
    before = _shared_start(a[i::-1], b[j::-1], min(i, j) + 1) - 1
    size = before + _shared_start(a[i:], b[j:], min(len(a) - i, len(b) - j))
    is_long = size > max(abs(i - j), abs(len(a) - i - len(b) + j), len(a) // _LONG_RUN)
    return (i - before, j - before, size) if is_long else None


def _exact(a: Sequence[int], b: Sequence[int]) -> Iterator[Run]:
    """Align by edit distance, which keeps a replaced item in its place among many equal ones."""
    i = j = 0
    for x, y, size in Levenshtein.opcodes(a, b).as_matching_blocks():
        if x > i and y > j and (x - i > 1 or y - j > 1):
            # Edit distance is as content with two replacements as with a deletion and an insertion.
            for p, q, run in Indel.opcodes(a[i:x], b[j:y]).as_matching_blocks():
                yield i + p, j + q, run
        yield x, y, size
        i, j = x + size, y + size


def _anchors(a: Sequence[int], b: Sequence[int]) -> list[Pair]:
    """Return items that occur once on each side and stay in order, if there are enough to trust."""
    in_a, in_b = _places_of_unique(a), _places_of_unique(b)
    pairs = [(i, in_b[item]) for item, i in in_a.items() if item in in_b]
    return [] if len(pairs) * _WINDOW < 4 * min(len(a), len(b)) else rising(pairs)


def _places_of_unique(items: Sequence[int]) -> dict[int, int]:
    """Return the position of each item that occurs once, in their order."""
    places = dict(zip(items, count()))
    if len(places) == len(items):
        return places
    return {item: places[item] for item, times in Counter(items).items() if times == 1}


def _stretch_anchors(a: Sequence[int], b: Sequence[int]) -> list[Pair]:
    """Return the starts of stretches that occur once on each side. Their hashes only propose; the items decide."""
    old, new = (
        list(map(hash, zip(*(islice(side, n, None) for n in range(_STRETCH)), strict=False))) for side in (a, b)
    )
    return [(i, j) for i, j in _anchors(old, new) if a[i] == b[j]]


def _windowed(a: Sequence[int], b: Sequence[int]) -> Iterator[Pair]:
    """Align a window at a time, where nothing can anchor. A shift of more than half a window is over-reported."""
    i = j = 0
    while i < len(a) and j < len(b):
        kept = as_pairs(_exact(a[i : i + _WINDOW], b[j : j + _WINDOW]))
        if i + _WINDOW < len(a) or j + _WINDOW < len(b):
            kept = [(x, y) for x, y in kept if max(x, y) < _WINDOW // 2]
        yield from ((i + x, j + y) for x, y in kept)
        x, y = kept[-1] if kept else (_WINDOW // 2 - 1, _WINDOW // 2 - 1)
        if kept and max(x, y) < _WINDOW // 4:
            x, y = x + _WINDOW // 4, y + _WINDOW // 4
        i, j = i + x + 1, j + y + 1
