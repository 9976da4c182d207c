"""Lets a selector name cells as a user would: `sheet/C2`, `sheet/C2:E9` or `sheet/C:C`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import attrs

from docfidelity.core import Node, Place, Value
from docfidelity.domains.spreadsheet.workbook.references import Box, area_of, box_of
from docfidelity.domains.spreadsheet.workbook.sheet import BLANK, FORMATTING, LINES, Line, NewColumn, Sheet
from docfidelity.readers.office import Origin, align_places


@attrs.frozen(eq=False)
class SheetOrigin(Origin):
    """The note on a sheet. Addresses are those of the original."""

    sheet: Sheet = attrs.field(kw_only=True)

    def cells(self) -> dict[tuple[int, int], Value]:
        """Return the content of each cell that has any, by its row and column."""
        return {(row, column): value for row, own in self.sheet.cells.values.items() for column, value in own.items()}

    def is_address(self, name: str) -> bool:
        return bool(area_of(name))

    def rows(self, address: str) -> tuple[int, int]:
        box = box_of(area_of(address))
        return box.top, box.bottom

    def row_of(self, child: Place) -> int | None:
        line = child.node.find_note(Line)
        return line.number if line else None

    def at(self, address: str, child: Place) -> Iterator[tuple[Place, str]]:
        box, line = box_of(area_of(address)), child.node
        if not self._may_hold(box, child):
            return
        if line.kind == "header":
            places = ((place, "value") for place in child.children() if place.node.kind == "column")
        else:
            empty = (None, "") if child.insertion else (None,)
            places = (
                (child, field) for field, value in line.fields.items() if value not in empty and field != "column"
            )
        for place, field in places:
            if box.left <= (self._column(place.node, field) or 0) <= box.right:
                yield place, field

    def holds(self, address: str, child: Place, place: Place, field: str | None) -> bool:
        box, node = box_of(area_of(address)), place.node
        if not self._may_hold(box, child):
            return False
        if field is None and node.kind == "column" and self._has_cells_outside(self._column(node, ""), box):
            return False  # its title does not stand for all of it
        if field is None and node.kind != "column":
            columns = [self._column(node, name) for name, value in node.fields.items() if value not in (None, "")]
        else:
            columns = [self._column(node, field or "")]
        return bool(columns) and all(column and box.left <= column <= box.right for column in columns)

    def _has_cells_outside(self, column: int | None, box: Box) -> bool:
        return any(column in row for n, row in self.sheet.cells.values.items() if not box.top <= n <= box.bottom)

    def _may_hold(self, box: Box, child: Place) -> bool:
        """A new row has an address only if it fills a row that was empty."""
        line = child.node.find_note(Line)
        if line is None or child.node.kind not in LINES or not box.top <= line.number <= box.bottom:
            return False
        return not (child.insertion and line.number in self.sheet.cells.values)

    def _column(self, node: Node, field: str) -> int | None:
        name = node.label if node.kind == "column" else field
        if isinstance(name, NewColumn):
            return name.number
        if node.kind == "note":
            first = node.fields.get("column", "A")
            return self.sheet.labelled(first if name in ("value", "column") else name)
        return self.sheet.labelled(name) if node.kind == FORMATTING else self.sheet.column_of.get(name)


def sheet_of(node: Node | None) -> Sheet | None:
    origin = node.find_note(SheetOrigin) if node else None
    return origin.sheet if origin else None


def align_sheets(old: Node, new: Node) -> tuple[Node, Node]:
    """Where nothing has moved, rows go by their numbers, and the gaps between them tell nothing more."""
    if not ((edited := sheet_of(new)) and edited.in_place):
        return align_places(old, new)
    olds, news = ({line.note(Line).number: line for line in side.children if line.kind in LINES} for side in (old, new))
    numbered: dict[Node, Node] = {}
    for number in olds.keys() & news.keys():
        lines = olds[number], news[number]
        if lines[0].kind == lines[1].kind and _content(lines[0]) != _content(lines[1]):
            # Equal content is paired first, and a changed row may have come to equal another.
            numbered |= {line: line.replace(fields={**line.fields, "@place": number}, pairing=number) for line in lines}
    old, new = (
        side.restated(children=[numbered.get(child, child) for child in side.children if child.kind != BLANK])
        for side in (old, new)
    )
    return old, new


def _content(line: Node) -> list[Mapping[str, Value]]:
    return [line.fields, *(child.fields for child in line.children)]
