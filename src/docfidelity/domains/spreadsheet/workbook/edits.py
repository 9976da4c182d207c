"""What some differences do to the grid of each sheet. Telling them and repairing both start from this."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

import attrs

from docfidelity.core import VALUE, ChangeKind, Difference, Node, Place, Source, Transcript, show
from docfidelity.domains.spreadsheet.workbook.addresses import sheet_of
from docfidelity.domains.spreadsheet.workbook.cells import BookReading
from docfidelity.domains.spreadsheet.workbook.results import Address, Dependencies
from docfidelity.domains.spreadsheet.workbook.sheet import BLANK, FORMATTING, LINES, Line, Sheet


def sheet_at(place: Place | None) -> Sheet | None:
    """Return the original's sheet at or above a place."""
    return sheet_of(place.ancestor("sheet")) if place else None


def line_at(place: Place) -> Node | None:
    """Return the row, the note or the header at or above a place. A row of a drawing's table is none."""
    lines = (above.node for above in place.lineage() if above.node.kind in LINES)
    return next((line for line in lines if isinstance(line.meta, Line)), None)


def is_cell(difference: Difference) -> bool:
    """Whether a difference is of one cell's content: in a row, a note or the header."""
    return difference.field is not None and difference.node.kind in ("row", "note", "column") and in_grid(difference)


def in_grid(difference: Difference) -> bool:
    return line_at(difference.place) is not None or difference.node.kind == BLANK


def cell_of(difference: Difference) -> tuple[int, int] | None:
    """Return the original's row and column of a difference in a cell or its formatting, if that column is there."""
    sheet, line = sheet_at(difference.place), line_at(difference.place)
    if not (sheet and line and difference.field):
        return None
    if difference.node.kind == "column":
        column = sheet.column_of.get(difference.node.label)
    else:
        column = sheet.column_at(difference.node, difference.field)
    return None if column is None else (line.note(Line).number, column)


@attrs.define(eq=False)
class SheetEdits:
    old: Sheet
    new: Sheet
    rows: list[Difference] = attrs.Factory(list)
    """Rows that came, went or moved."""
    columns: list[Difference] = attrs.Factory(list)
    blanks: list[Difference] = attrs.Factory(list)
    cells: list[Difference] = attrs.Factory(list)
    formats: list[Difference] = attrs.Factory(list)

    @property
    def rearranges(self) -> bool:
        """Whether rows or columns go or move. New ones that only fill empty space do not make them."""
        if any(one.old.node for one in (*self.rows, *self.columns)) or (self.blanks and not self.rows):
            return True
        new_rows = (one.node.note(Line).number for one in self.rows)
        new_columns = (self.new.column_of[one.node.label] for one in self.columns)
        pushed = self.old.cells.values.keys() - self.new.cells.values.keys() if self.rows else ()
        return bool(pushed) or not (
            self.old.cells.values.keys().isdisjoint(new_rows) and set(self.old.columns).isdisjoint(new_columns)
        )

    def changed(self) -> Iterator[Address]:
        """Yield the cells whose content changes."""
        for difference in (*self.rows, *self.columns):
            if (line := line_at(difference.place)) and difference.came_or_went:
                number, name = line.note(Line).number, difference.node.label
                sheet = self.old if difference.old.node else self.new
                columns = sheet.cells.values.get(number, ()) if line is difference.node else [sheet.column_of[name]]
                yield from ((self.old.name.lower(), number, column) for column in columns)
        for difference in self.cells:
            column = self.new.column_of.get(difference.field or VALUE, 0)
            line = line_at(difference.place)
            assert line
            yield self.old.name.lower(), *(cell_of(difference) or (line.note(Line).number, column))


def grid_edits(differences: Iterable[Difference], partners: dict[Sheet, Sheet]) -> dict[Sheet, SheetEdits]:
    """Sort the differences that lie in the grid of a sheet. `partners` gives the edit's form of each sheet."""
    edits: dict[Sheet, SheetEdits] = {}
    for difference in differences:
        if not in_grid(difference):
            continue
        for sheet in {sheet_at(difference.place), sheet_at(difference.destination)}:
            if sheet in partners and sheet:
                own, kind = edits.setdefault(sheet, SheetEdits(sheet, partners[sheet])), difference.node.kind
                if kind in (BLANK, FORMATTING):
                    (own.blanks if kind == BLANK else own.formats).append(difference)
                elif difference.field is None:
                    (own.columns if kind == "column" else own.rows).append(difference)
                else:
                    own.cells.append(difference)
    return edits


def leaves(difference: Difference, sheet: Sheet) -> bool:
    """Whether a row or a column is gone from a sheet of the original, and has not just moved within it."""
    stays = difference.kind is ChangeKind.MOVED and not difference.destination
    return difference.old.node is not None and not stays and sheet_at(difference.place) is sheet


def enters(difference: Difference, sheet: Sheet) -> bool:
    stays = difference.kind is ChangeKind.MOVED and not difference.destination
    return (
        difference.new.node is not None and not stays and sheet_at(difference.destination or difference.place) is sheet
    )


def book_of(source: Source) -> BookReading | None:
    """Return the workbook in which one side of a difference lies, if it lies in one."""
    reading = source.note if isinstance(source, Transcript) else None
    return reading if isinstance(reading, BookReading) else None


def renamed_sheets(differences: Iterable[Difference]) -> dict[str, str]:
    """Return the new name of each renamed sheet, by its old one in lower case."""
    return {one.before.lower(): one.after for one in differences if one.node.kind == "sheet" and one.field == "name"}


def partners(old: BookReading, new: BookReading, differences: Iterable[Difference]) -> dict[Sheet, Sheet]:
    """Return the edit's form of each sheet that both workbooks have."""
    names, by_name = renamed_sheets(differences), {sheet.name: sheet for sheet in new.sheets}
    pairs = ((sheet, by_name.get(names.get(sheet.name.lower(), sheet.name))) for sheet in old.sheets)
    return {sheet: partner for sheet, partner in pairs if partner}


def stale_results(
    book: BookReading, edits: Mapping[Sheet, SheetEdits], differences: Sequence[Difference]
) -> set[Address]:
    """Return the original's formulas whose stored results some differences make wrong, and the changed cells."""
    changed = {address for own in edits.values() for address in own.changed()}
    gone = (one.node.get("name") for one in differences if one.node.kind == "sheet" and one.new.node is None)
    rearranged = {name.lower() for name in (*gone, *(sheet.name for sheet, own in edits.items() if own.rearranges))}
    redefined = {
        show(one.node.get("name")).lower()
        for one in differences
        if one.node.kind in ("definition", "table") and one.field in (None, "formula", "cells")
    }
    return changed | Dependencies(book.sheets).stale(changed, rearranged, redefined)
