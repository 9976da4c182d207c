"""Pairs the rows of a sheet by their numbers, where a new value in a cell only happens to equal its neighbour's."""

from __future__ import annotations

from collections import Counter
from operator import ne

from docfidelity.core import Node
from docfidelity.domains.spreadsheet.workbook.addresses import sheet_of
from docfidelity.domains.spreadsheet.workbook.sheet import Line, Sheet


def align_sheets(old: Node, new: Node) -> tuple[Node, Node]:
    """Tell `1 1 2 3` and `1 2 3 3` as two changed cells, and not as a lost row and an invented one."""
    before, after = sheet_of(old), sheet_of(new)
    numbers = _overwritten_rows(before, after) if before and after else set()
    return (_pinned(old, numbers), _pinned(new, numbers)) if numbers else (old, new)


def _overwritten_rows(old: Sheet, new: Sheet) -> set[int]:
    """Return the rows that differ in one cell each, if that takes no more changes than rows that came and went."""
    olds, news = old.plan.body.rows, new.plan.body.rows
    if old.plan.key or old.column_of != new.column_of or [row.start for row in olds] != [row.start for row in news]:
        return set()
    differing = [(before, after) for before, after in zip(olds, news, strict=True) if before.cells != after.cells]
    if len(differing) < 2 or any(sum(map(ne, before.cells, after.cells)) > 1 for before, after in differing):
        return set()
    were, are = (Counter(tuple(row.cells) for row in side) for side in zip(*differing, strict=True))
    return {row.start for row, _ in differing} if len(differing) <= 2 * (were - are).total() else set()


def _pinned(sheet: Node, numbers: set[int]) -> Node:
    """Equal content is paired first, so each of these rows gets its number as a field too."""

    def pinned(node: Node) -> Node:
        if node.kind != "row" or (number := node.note(Line).number) not in numbers:
            return node
        return node.replace(fields={**node.fields, "@number": number}, pairing=number)

    return sheet.replace(children=list(map(pinned, sheet.children)))
