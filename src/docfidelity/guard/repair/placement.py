"""Places a new or moved record among neighbours that the edit lost or disfigured, and that the repair brings back."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection
from typing import NamedTuple

from docfidelity.core.diff.lines import lines_of
from docfidelity.core.model.source import Range
from docfidelity.core.model.tree import COMMENT, Node
from docfidelity.guard.patches import Patch, Texts
from docfidelity.guard.repair.records import Row

_LONGEST_NUMBER = 20  # digits, as in the largest 64-bit key
_AROUND = 3  # siblings on each side that have to be in order: seven are so by chance once in 5,040 times


class Placement(NamedTuple):
    after: int
    """The position of the sibling that the record follows, or -1."""
    is_guess: bool
    """Whether the edit leaves that open, although it matters."""


class Placer:
    """`dropped` are the places of the original's records that the edit lacks, and that stay."""

    def __init__(self, texts: Texts, dropped: Collection[Range]) -> None:
        self._texts, self.dropped, self._in_order = texts, dropped, sorted(dropped)

    def line_at(self, offset: int, *, side: int) -> Patch:
        """Return the last differing line to start at or before an offset of the original (0) or of the edit (1)."""
        started = bisect_right(self._texts.lines, offset, key=lambda line: line[side][0])
        return self._texts.lines[started - 1] if started else Patch((0, 0), (0, 0))

    def place(self, row: Row, after: int, arrival: Node, span: Range) -> Placement:
        """Place a record that, in the edit, follows the child `after` of a row."""
        is_guess = False
        while after + 1 < len(row.spans) and (lost := row.spans[after + 1]) in self.dropped:
            comes_first = self._comes_first_by_lines(span, lost)
            if comes_first is None:
                comes_first = self._comes_first_by_sorting(span, row, after + 1)
            # Records are mostly added at the end, and a comment mostly stands above its record.
            if comes_first is None and after + 2 < len(row.spans) and row.nodes[lost].kind != COMMENT:
                is_guess |= row.keeps_order(arrival, row.nodes[lost])
            if comes_first:
                break
            after += 1
        # Without its heading, the next section begins nowhere.
        if after == len(row.spans) - 1 >= 0 and (heading := self._lost_after(row.spans[after])):
            is_guess |= self._comes_first_by_lines(span, heading) is False
        return Placement(after, is_guess)

    def _lost_after(self, span: Range) -> Range | None:
        """Return the lost record that follows a stretch of the original, with only white space between."""
        following = bisect_left(self._in_order, (span[1],))
        lost = self._in_order[following] if following < len(self._in_order) else None
        return lost if lost and self._texts.old[span[1] : lost[0]].isspace() else None

    def _comes_first_by_lines(self, arrival: Range, lost: Range) -> bool | None:
        """Whether an arrival stands above what is left of a record. It is None if their lines do not tell."""
        line, fate = self.line_at(arrival[0], side=1), self.line_at(lost[0], side=0)
        taken, brought = self._texts.of(line)
        is_gone = lost[1] <= fate.old[1] and (fate == line or not self._texts.of(fate)[1].strip())
        # New lines can be aligned on either side of lost ones, and of the blank lines that they bring too.
        between = self._texts.old[min(line.old[1], fate.old[1]) : max(line.old[0], fate.old[0])]
        slides = not between or not (between.strip() or all(map(str.strip, lines_of(brought))))
        if is_gone and (fate == line or (slides and not taken.strip())):
            return None
        return lost[0] >= line.old[1] + max(0, arrival[0] - line.new[1])

    def _comes_first_by_sorting(self, arrival: Range, row: Row, lost: int) -> bool | None:
        """Whether an arrival sorts before a lost record. It is None unless the records there are sorted or numbered."""
        own, key = _sort_key(self._texts.new[slice(*arrival)]), _sort_key(row.text_of(lost))
        kind = row.nodes[row.spans[lost]].kind
        above, below = (
            [_sort_key(row.text[slice(*span)]) for span in spans if row.nodes[span].kind == kind]
            for spans in (row.spans[max(0, lost - _AROUND) : lost], row.spans[lost + 1 : lost + 1 + _AROUND])
        )
        if own in (*above[-1:], *below[:1]):
            return own in above[-1:]  # a copy stays beside its twin
        in_order = [*above, *sorted((own, key)), *below]
        return own < key if (above or below) and in_order == sorted(in_order) else None


def _sort_key(text: str) -> str:
    """Return a key that sorts texts as people do, with 9 before 10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(_LONGEST_NUMBER), text.strip())
