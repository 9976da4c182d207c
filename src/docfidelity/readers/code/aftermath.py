"""Tells a syntax error as one change, although the grammar then misreads the code round it."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from itertools import accumulate
from typing import NamedTuple

from docfidelity.core import Difference, Node, Range, Side, hunks, standing, tell_with_cause
from docfidelity.core.model.tree import HOW_SAVED
from docfidelity.readers.code.faults import Fault

_BROKEN = "broken"


def mark_if_broken(records: list[Node], faults: list[Fault], known: list[Fault]) -> None:
    """Leave a note on each node of an edit that has a fault which its original lacks."""
    if Counter(fault.sort for fault in faults) - Counter(fault.sort for fault in known):
        for record in records:
            for node in record.walk():
                node.meta = _BROKEN


class _Edit(NamedTuple):
    """The places of some lines in the original, and of those that replaced them."""

    old: Range
    new: Range


def tell_aftermath(differences: list[Difference]) -> list[Difference]:
    """In a broken edit, tell what differs on lines that were not edited with the nearest change on one that was."""
    if not (broken := next((one for one in differences if _is_broken(one.new)), None)):
        return differences
    edits = _edits(broken.old.source.text, broken.new.source.text)
    in_file = [one for one in differences if one.new.source is broken.new.source and one.node.kind not in HOW_SAVED]
    in_file.sort(key=lambda one: (one.old.position, one.new.position))
    touched = {one: edit for one in in_file if (edit := _first_touched(one, edits))}
    # A lost brace is in no record, so it shows only in the first one that is misread.
    leaders = list(touched) or in_file[:1]
    by_edit: dict[_Edit, Difference] = {}
    for leader, edit in touched.items():
        if leader.field is None and _is_mostly_unedited(leader, edits):
            if by_edit.setdefault(edit, leader) is leader:
                leader.message = "the syntax breaks here, and the code round it is then misread"
                leader.point_at(edit.old, edit.new)
            else:
                by_edit[edit].absorb([leader], counted=False)
    leaders = standing(leaders)
    starts, misread = [leader.old.position for leader in leaders], set(standing(in_file)).difference(leaders)

    def cause(difference: Difference) -> Difference | None:
        return leaders[max(bisect_left(starts, difference.old.position) - 1, 0)] if difference in misread else None

    return tell_with_cause(differences, cause)


def _is_broken(side: Side) -> bool:
    return any(node and node.meta == _BROKEN for node in (side.node, side.neighbour, side.parent))


def _edits(old: str, new: str) -> list[_Edit]:
    olds, news = old.split("\n"), new.split("\n")
    old_starts, new_starts = ([0, *accumulate(len(line) + 1 for line in lines)] for lines in (olds, news))

    def place(starts: list[int], first: int, stop: int) -> Range:
        end = min(starts[stop] - (first < stop), starts[-1] - 1)
        return min(starts[first], end), end

    return [_Edit(place(old_starts, i1, i2), place(new_starts, j1, j2)) for i1, i2, j1, j2 in hunks(olds, news)]


def _overlapping(span: Range | None, edits: list[_Edit], side: int) -> list[_Edit]:
    """Return the edits that have text in a place. `side` is 0 for the original, and 1 for the edit."""
    if span is None:
        return []
    first = bisect_left(edits, span[0], key=lambda edit: edit[side][1])
    stop = bisect_right(edits, span[1], key=lambda edit: edit[side][0])
    return [edit for edit in edits[first:stop] if edit[side][0] < edit[side][1]]


def _first_touched(difference: Difference, edits: list[_Edit]) -> _Edit | None:
    touched = _overlapping(difference.old.span, edits, 0) or _overlapping(difference.new.span, edits, 1)
    return touched[0] if touched else None


def _is_mostly_unedited(difference: Difference, edits: list[_Edit]) -> bool:
    side = 0 if difference.old.span else 1
    start, end = span = difference.old.span or difference.new.span or (0, 0)
    return 2 * sum(edit[side][1] - edit[side][0] for edit in _overlapping(span, edits, side)) < end - start
