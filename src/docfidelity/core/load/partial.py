"""Reads an edit by its domain's `Seams`: only the records near a change, with the original's nodes for the rest.

Runs of records that stand in both texts are blanked out, and the domain's own reader reads what is left. So a reader
needs no second way of reading, and places need no correction. At the least doubt there is no result, and the caller
reads the edit in full.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import repeat
from operator import attrgetter, itemgetter
from typing import NamedTuple

from docfidelity.core.diff.stretches import Stretch, overlap
from docfidelity.core.load.document import Document
from docfidelity.core.model.reused import Reuse, Reused
from docfidelity.core.model.source import Source
from docfidelity.core.model.tree import HOW_SAVED, Node, Packed
from docfidelity.core.plugin.seams import Excerpt, Seams
from docfidelity.core.runtime import working

# Below these, in characters, planning costs about as much as it saves.
SHORTEST_BLANK, LEAST_SAVING = 100, 1500
_LEAST_SHARE = 0.3  # of the text, to be blanked: if the try fails, the rest has been read for nothing

_shape = attrgetter("kind", "name", "fields", "key", "weight", "ordered", "lane", "severity", "derived")
_Reader = Callable[[Source], Node]


class _Plan(NamedTuple):
    """What is blanked out of one of the original's nodes."""

    node: Node
    shift: int
    """How far the node's start has moved."""
    children: Sequence[Node]
    starts: list[int]
    """Where each of the children starts."""
    blanks: list[Stretch]
    """All blanks in the node, at any depth and in order."""
    witnesses: list[tuple[Node, int]]
    """The children on both sides of its own blanks, each with its shift."""
    inner: list[_Plan]


class _Doubt(Exception):
    """The excerpt was not read as the plan foresaw."""


def read_in_part(source: Source, original: Document, seams: Seams, read: _Reader) -> Node | None:
    """Return the tree that `read` would give for an edited file, or None. What `read` raises is passed on."""
    before = original.main
    if not before or len(source.text) < LEAST_SAVING or not _saved_alike(before, source):
        return None
    stretches = overlap(before, source).stretches
    least = max(LEAST_SAVING, _LEAST_SHARE * len(source.text))
    if _length(stretches) < least or not seams.within(original.body):
        return None
    planner = _Planner(before.text, len(source.text), seams, stretches, _sound(stretches, original))
    try:
        plan = planner.plan(original.body)
        if not plan or _length(plan.blanks) < least:
            return None
        excerpt = Excerpt(source, plan.blanks)
        root = read(excerpt)
        excerpt.text = source.text  # for the notes that keep their source
        _Splicer(original, seams, _FullRead(plan, source, read)).fill(root, plan)
    except _Doubt:
        return None
    return root if not seams.complete or seams.complete(root, original.body, excerpt) else None


def _saved_alike(before: Source, after: Source) -> bool:
    """Whether a reader that looks beyond `text`, at the name or the line ends, finds the same in both."""
    if (before.name, before.limits.max_depth) != (after.name, after.limits.max_depth) or after.binary:
        return False
    if before.limits.max_bytes > after.limits.max_bytes:
        return False
    raws = before.decoded.text, after.decoded.text
    if not any("\r" in raw for raw in raws):
        return True
    return all(raw.count("\r") == raw.count("\n") == raw.count("\r\n") for raw in raws)


def _length(stretches: Sequence[Stretch]) -> int:
    return sum(end - start for start, end, _ in stretches)


def _sound(stretches: list[Stretch], original: Document) -> list[Stretch]:
    """Cut out the places where the original breaks an invariant, so that no reused node does."""
    assert original.main
    broken = sorted(original.main.place(problem.span) for _, problem in original.problems() if problem.span)
    broken.reverse()
    sound, reach = [], 0
    for start, end, shift in stretches:
        while broken and broken[-1][0] < end:
            first, last = broken.pop()
            sound.append(Stretch(max(start, reach), first, shift))
            reach = max(reach, last, first + 1)
        sound.append(Stretch(max(start, reach), end, shift))
    return [stretch for stretch in sound if stretch.end - stretch.start > SHORTEST_BLANK]


def _start(node: Node) -> int:
    if node.span is None:
        raise _Doubt
    return node.span[0]


def _starts(children: Sequence[Node]) -> list[int]:
    try:
        return list(map(itemgetter(0), map(attrgetter("span"), children)))
    except TypeError:  # a child has no span
        raise _Doubt from None


def _end(node: Node) -> int:
    return node.span[1] if node.span else 0


class _Planner:
    """Chooses the blanks, from the original's tree alone."""

    def __init__(self, text: str, new_length: int, seams: Seams, equal: list[Stretch], sound: list[Stretch]) -> None:
        self._text, self._new_length, self._seams = text, new_length, seams
        self._equal, self._sound = equal, sound

    def plan(self, root: Node) -> _Plan | None:
        children = root.children
        while children and children[0].kind in HOW_SAVED:
            children = children[1:]
        is_whole = type(root) is not Packed and children and self._shift(0, _start(children[0])) == 0
        return self._planned(root, 0, children) if is_whole else None

    def _shift(self, start: int, first_child: int) -> int | None:
        """Return how far a node has moved, if all that it has before its first child is unchanged."""
        if first_child == 0 == start:
            return 0
        index = bisect_right(self._equal, start, key=itemgetter(0)) - 1
        return self._equal[index].shift if index >= 0 and first_child <= self._equal[index].end else None

    def _planned(self, node: Node, shift: int, children: Sequence[Node]) -> _Plan | None:
        starts = _starts(children)
        plan = _Plan(node, shift, children, starts, [], [], [])
        kept: list[Node] = []
        done = 0
        first = bisect_right(self._sound, starts[0], key=itemgetter(1))
        last = bisect_left(self._sound, _end(node), key=itemgetter(0))
        for stretch in self._sound[first:last]:
            if run := self._run(children, starts, stretch):
                before, start, stop = run
                plan.blanks.append(Stretch(starts[start], starts[stop], stretch.shift))
                plan.witnesses.extend([(children[before], stretch.shift), (children[stop], stretch.shift)])
                kept += children[done:start]
                done = stop
        plan.inner.extend(filter(None, map(self._inner, (*kept, *children[done:]))))
        plan.blanks.extend(blank for inner in plan.inner for blank in inner.blanks)
        plan.blanks.sort()
        return plan if plan.blanks else None

    def _inner(self, node: Node) -> _Plan | None:
        if type(node) is Packed or _end(node) - _start(node) < LEAST_SAVING or not node.children:
            return None
        shift = self._shift(_start(node), _start(node.children[0]))
        return None if shift is None or not self._seams.within(node) else self._planned(node, shift, node.children)

    def _run(self, children: Sequence[Node], starts: list[int], stretch: Stretch) -> tuple[int, int, int] | None:
        """Return the positions of the witness before a blank, of its first child, and of the witness after it."""
        low = bisect_left(starts, stretch.start)
        high = bisect_left(starts, stretch.end, low)
        # An edit that borders on a record may belong to it, as a line that is added to a function does.
        opens_file = stretch.start == 0 == stretch.shift
        closes_file = stretch.end == len(self._text) == self._new_length - stretch.shift
        is_clear = opens_file or (low > 0 and _end(children[low - 1]) > stretch.start)
        skipped_first = self._seams.margin - is_clear
        skipped_last = self._seams.margin - closes_file
        first = self._first_seams(children, range(low, high), skipped_first + 2)[skipped_first:]
        last = self._first_seams(children, range(high - 1, low, -1), skipped_last + 1)[skipped_last:]
        if len(first) < 2 or not last or last[0] <= first[1] or starts[last[0]] - starts[first[1]] < SHORTEST_BLANK:
            return None
        return first[0], first[1], last[0]

    def _first_seams(self, children: Sequence[Node], positions: range, most: int) -> list[int]:
        seams = []
        for n in positions:
            if self._seams.at(children[n], self._text):
                seams.append(n)
                if len(seams) == most:
                    break
        return seams


def _blanked(plan: _Plan) -> Iterator[tuple[Stretch, Sequence[Node]]]:
    """Yield each blank in a node with the children that start in it. Comments may be children of any level."""
    for blank in plan.blanks:
        low = bisect_left(plan.starts, blank.start)
        yield blank, plan.children[low : bisect_left(plan.starts, blank.end, low)]


def _counterpart(children: Sequence[Node], starts: list[int], start: int) -> Node:
    """Return the edit's child that starts where one of the original's now does."""
    index = bisect_left(starts, start)
    if index == len(starts) or starts[index] != start:
        raise _Doubt
    return children[index]


class _FullRead:
    """Reads the whole edit after all, once something asks a reused node for what the original cannot tell."""

    def __init__(self, plan: _Plan, source: Source, read: _Reader) -> None:
        self._plan, self._source, self._read = plan, source, read

    def __call__(self, origin: Node) -> Node:
        return self._twins[origin]

    @cached_property
    def _twins(self) -> dict[Node, Node]:
        with working():
            return dict(self._paired(self._plan, self._read(self._source)))

    def _paired(self, plan: _Plan, node: Node) -> Iterator[tuple[Node, Node]]:
        starts = _starts(node.children)
        for blank, origins in _blanked(plan):
            first = bisect_left(starts, blank.start + blank.shift)
            for origin, twin in zip(origins, node.children[first : first + len(origins)], strict=True):
                yield from zip(origin.walk(), twin.walk(), strict=True)
        for inner in plan.inner:
            yield from self._paired(inner, _counterpart(node.children, starts, _start(inner.node) + inner.shift))


class _Splicer:
    """Puts reused nodes into the blanks of the excerpt's tree, and checks that they belong there."""

    def __init__(self, original: Document, seams: Seams, full_read: _FullRead) -> None:
        self._interner = original.interner().fork()
        self._seams = seams
        self._full_read = full_read

    def fill(self, node: Node, plan: _Plan) -> None:
        if type(node) is not Node or _shape(node) != _shape(plan.node) or not self._seams.within(node):
            raise _Doubt
        read, starts = node.children, _starts(node.children)
        for inner in plan.inner:
            self.fill(_counterpart(read, starts, _start(inner.node) + inner.shift), inner)
        for witness, shift in plan.witnesses:
            twin = _counterpart(read, starts, _start(witness) + shift)
            is_same = self._interner.id(twin) == self._interner.id(witness) and _shape(twin) == _shape(witness)
            if not is_same or _end(twin) != _end(witness) + shift:
                raise _Doubt
        children: list[Node] = []
        done = 0
        for (start, end, shift), origins in _blanked(plan):
            stop = bisect_left(starts, start + shift, done)
            if stop < len(read) and starts[stop] < end + shift:
                raise _Doubt
            children += read[done:stop]
            children += map(Reused, origins, repeat(Reuse(shift, self._full_read)))
            done = stop
        node.children = [*children, *read[done:]]
