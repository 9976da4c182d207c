"""The two texts of one file, and which of their lines are spoken for."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

import attrs

from docfidelity.core.diff.difference import Difference, Side
from docfidelity.core.diff.stretches import ChangedLines, overlap
from docfidelity.core.model.source import Source
from docfidelity.core.paths.place import Place
from docfidelity.core.results import ChangeKind, Severity


@attrs.frozen(eq=False, slots=False)
class Texts:
    """Lines count from 0 here."""

    place: Place
    old: Source
    new: Source
    known: list[Difference]

    @property
    def changes(self) -> ChangedLines:
        return overlap(self.old, self.new).changed_lines

    def is_reported(self, old_lines: range, new_lines: range) -> bool:
        """Whether a known difference lies on any of these lines."""
        old_marks, new_marks = self._marks
        return any(old_marks[old_lines.start : old_lines.stop]) or any(new_marks[new_lines.start : new_lines.stop])

    def difference(self, field: str, old_lines: range, new_lines: range, message: str) -> Difference:
        """Return a minor difference that puts some lines for others."""
        old, new = self._side(self.old, old_lines), self._side(self.new, new_lines)
        return Difference(
            ChangeKind.MODIFIED, self.place, old, new, field, old.text, new.text, Severity.MINOR, message, pinned=True
        )

    def _side(self, source: Source, lines: range) -> Side:
        return Side(source, self.place.node, (source.line_span(lines.start + 1)[0], source.line_span(lines.stop)[1]))

    @cached_property
    def _marks(self) -> tuple[bytearray, bytearray]:
        parts = [part for difference in self.known for part in difference.flatten()]
        return _marked(self.old, (part.old for part in parts)), _marked(self.new, (part.new for part in parts))


def _marked(source: Source, sides: Iterable[Side]) -> bytearray:
    marks = bytearray(source.text.count("\n") + 1)
    for side in sides:
        span = side.span or (side.node and side.node.span)
        if span and side.source.name == source.name:
            first, last = source.line_at(span[0]) - 1, source.line_at(max(span[0], span[1] - 1))
            marks[first:last] = b"\1" * (last - first)
    return marks
