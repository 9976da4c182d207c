"""The cells of a sheet as notes, a header and rows, and the way back from those nodes to addresses."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate, takewhile
from typing import Any, NamedTuple

from docfidelity.core import VALUE, Node, Range, Severity, show
from docfidelity.domains.spreadsheet.following import follow
from docfidelity.domains.spreadsheet.grid import Body, Grid, Plan, guess
from docfidelity.domains.spreadsheet.workbook.cells import ROW, BookReading, Cells
from docfidelity.domains.spreadsheet.workbook.in_place import is_edited_in_place
from docfidelity.domains.spreadsheet.workbook.references import Box, area_of, box_of, column_letters
from docfidelity.readers.office import Markup, Part
from docfidelity.readers.tables import Row, Rows

FORMATTING, BLANK = "formatting", "blank"
_BETWEEN = " | "  # two cells in the transcript
LINES = ("note", "header", "row")
"""The kinds of node that stand for one row with content."""


class Line(NamedTuple):
    """The note on a node for some rows of a sheet: the number of the first, and how many they are."""

    number: int
    size: int = 1


class NewColumn(str):
    """The name of a column that only the edit has. It knows its number, which the original cannot tell."""

    number: int

    def __new__(cls, name: str, number: int) -> NewColumn:
        column = super().__new__(cls, name)
        column.number = number
        return column

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)


class Sheet:
    """`columns` are the numbers of the columns with content, and `plan.names` their names in the tree.

    With an `original`, the header and the names of the columns follow it.
    """

    notes_below: list[Row]

    def __init__(self, book: BookReading, part: Part, name: str, original: Sheet | None = None) -> None:
        self.book, self.part, self.name = book, part, name
        self.cells = Cells(book, part)
        # Empty columns take no room, so that one far cell does not widen every row by thousands.
        self.columns = sorted({column for row in self.cells.values.values() for column in row})
        self.in_place = original is not None and is_edited_in_place(original.cells.values, self.cells.values)
        """Whether it is an edit in which cells were only written or cleared, so that all keep their addresses."""
        self._first_columns: dict[int, int] = dict(original._first_columns) if original and self.in_place else {}
        if original:
            self._keep_emptied_columns(original)
        book.package.source.check_size(8 * len(self.columns) * len(self.cells.values))
        numbered = sorted(self.cells.values.items())
        self.rows = [Row([values.get(column, "") for column in self.columns], n, n) for n, values in numbered]
        self.plan = self._plan(original)
        if original:
            pairs = zip(self.plan.names, self.columns, strict=True)
            names = [name if name in original.column_of else NewColumn(name, column) for name, column in pairs]
            self.plan = self.plan.overruled(names, self.plan.readings, self.plan.key)
        self.column_of: dict[str, int] = dict(zip(self.plan.names, self.columns, strict=True))
        known = original.column_of if original else self.column_of
        self._fresh = [name for name in self.plan.names if name not in known]
        self._labels = {column: column_letters(known[name]) for name, column in self.column_of.items() if name in known}
        self._taken = set(map(column_letters, known.values()))
        self._formats: dict[tuple[Any, ...], tuple[Node, ...]] = {}

    def _keep_emptied_columns(self, original: Sheet) -> None:
        """A column without a title is still there when its last cell is cleared."""
        header = original.plan.body.header
        titles = dict(zip(original.columns, header.cells, strict=True)) if header else {}
        own = self.cells.values.get(header.start, {}) if header else {}
        keeps_titles = header and all(own.get(column, "") == title for column, title in titles.items())
        if self.in_place:
            untitled = (column for column in original.columns if titles.get(column, "") == "")
            self.columns = sorted({*self.columns, *untitled})
        elif keeps_titles and set(self.columns) < set(original.columns):
            self.columns = original.columns

    def _plan(self, original: Sheet | None) -> Plan:
        if original and self.in_place and (plan := self._plan_like(original)):
            return plan
        table = self._declared_table()
        below = 0 if table is None else self._notes_below(table)
        if original:
            below = self._notes_like(
                original.notes_below, self._notes_below(table and table._replace(bottom=table.top))
            )
        grid = self._grid(below)
        start = next((n + 1 for n, row in enumerate(grid.rows) if table and row.start == table.top), None)
        plan = guess(grid, None if start is None else Body(grid, start, headed=True))
        return follow(original.plan, plan) if original and grid.rows and original.rows else plan

    def _grid(self, notes_below: int) -> Grid:
        end = len(self.rows) - notes_below
        self.notes_below = self.rows[end:]
        letters = list(map(column_letters, self.columns))
        return Grid(self.book.package.source, Rows.of(self.rows[:end]), letters=letters, typed=True)

    def _plan_like(self, original: Sheet) -> Plan | None:
        """Return the plan in which each row is what the original's row of its number is, unless the header is gone."""
        body = original.plan.body
        last_above = original.rows[body.start - 1].start if body.start else 0
        if not (original.rows and self.rows) or (body.header and last_above not in self.cells.values):
            return None
        notes = original.notes_below
        grid = self._grid(sum(row.start >= notes[0].start for row in self.rows) if notes else 0)
        start = sum(1 for _ in takewhile(lambda row: row.start <= last_above, self.rows))
        return follow(original.plan, guess(grid, Body(grid, start, body.headed)), in_place=True) if grid.rows else None

    def _notes_like(self, notes: list[Row], most: int) -> int:
        """Count the last rows from the one that is the original's first note there, or else as many as it had."""
        first = set(notes[0].cells) - {""} if notes else set()
        counts = (count for count in range(most, 0, -1) if not first.isdisjoint(self.rows[-count].cells))
        return next(counts, min(most, len(notes)))

    def _declared_table(self) -> Box | None:
        """Return the range of the topmost table that the sheet declares with a header."""
        roots = [part.root for _, part in self.part.related("table")]
        ranges = (area_of(root.get("ref", "")) for root in roots if root.get("headerRowCount") != "0")
        return min((box_of(area) for area in ranges if area), default=None)

    def _notes_below(self, table: Box | None) -> int:
        """Count the last rows of the sheet that lie below a table and fill at most half of its width."""
        top, width = (table.bottom, table.right - table.left + 1) if table else (0, len(self.columns))
        sparse = takewhile(
            lambda row: row.start > top and 2 * len(self.cells.values[row.start]) <= width, reversed(self.rows)
        )
        return min(sum(1 for _ in sparse), max(len(self.rows) - 1, 0))

    def label(self, column: int) -> str:
        """Return a column's name among formats and in notes: its letters in the original."""
        if column == ROW:
            return "row"
        letters = column_letters(column)
        return self._labels.get(column) or (f"new {letters}" if letters in self._taken else letters)

    def nodes(self) -> Iterator[Node]:
        body, last = self.plan.body, 0
        first, end = body.start, len(self.rows) - len(self.notes_below)
        for n, row in enumerate(self.rows):
            if row.start > last + 1:
                gap = Line(last + 1, row.start - last - 1)
                yield Node(
                    BLANK, {"rows": gap.size}, span=self.book.here, weight=0.1, severity=Severity.MINOR, meta=gap
                )
            last, texts = row.start, list(map(show, row.cells))
            start = self.book.write(_BETWEEN.join(texts).replace("\r", "\n"))
            if first <= n < end:
                yield self._row(row, start)
            else:
                yield self._header(row, start) if row == body.header else self._note(row, start)

    def _row(self, row: Row, start: int) -> Node:
        names = self.plan.names
        fields: dict[str, Any] = dict(zip(names, row.cells, strict=True))
        for name in self._fresh:
            fields[name] = None if fields[name] == "" else fields[name]
        spans = partial(_spans, start, names, row.cells)
        span, formats = self.book.since(start), self._formatting(row.start)
        return Node("row", fields, formats, span, spans, self.plan.key, meta=Line(row.start))

    def _header(self, row: Row, start: int) -> Node:
        spans = _spans(start, self.plan.names, row.cells)
        columns = [
            Node("column", {VALUE: show(title)}, span=spans[name], spans={VALUE: spans[name]}, name=name, weight=0)
            for name, title in zip(self.plan.names, row.cells, strict=True)
            if title != "" or name not in self._fresh or self._pushes_others(name)
        ]
        children, span = [*columns, *self._formatting(row.start)], self.book.since(start)
        return Node("header", {}, children, span, name="header", weight=0.1, meta=Line(row.start))

    def _pushes_others(self, name: str) -> bool:
        """Whether a new column stands where another did. If not, and it has no title, only its cells are new."""
        return column_letters(self.column_of[name]) in self._taken

    def _note(self, row: Row, start: int) -> Node:
        """A note's value is its first cell, or the one that was first. Any others go by their letters."""
        first = self._first_columns.setdefault(row.start, min(self.cells.values[row.start]))
        names = [VALUE if column == first else self.label(column) for column in self.columns]
        fields = {name: cell for name, cell in zip(names, row.cells, strict=True) if cell != ""}
        if self.label(first) != "A":
            fields["column"] = self.label(first)
        spans, span = partial(_spans, start, names, row.cells), self.book.since(start)
        return Node("note", fields, self._formatting(row.start), span, spans, meta=Line(row.start))

    def _formatting(self, number: int) -> tuple[Node, ...]:
        """Return the node for the looks of a row, if it has any. Rows that look alike share it."""
        looks = tuple(self.cells.looks.get(number, {}).items())
        if looks and looks not in self._formats:
            fields = {self.label(column): look for column, look in looks}
            self._formats[looks] = (Node(FORMATTING, fields, weight=0, lane=FORMATTING, severity=Severity.MINOR),)
        return self._formats[looks] if looks else ()

    def empty_rows(self) -> Markup | None:
        """Return the looks of the rows without content."""
        entries = [
            (f"{column_letters(column) if column else 'row '}{number}", look)
            for number, looks in sorted(self.cells.looks.items())
            if number not in self.cells.values
            for column, look in sorted(looks.items())
        ]
        return Markup(entries) if entries else None

    def empty_columns(self) -> tuple[str, ...] | None:
        skipped = sorted(set(range(1, self.columns[-1])) - set(self.columns)) if self.columns else []
        return tuple(map(column_letters, skipped)) or None

    def column_at(self, line: Node, field: str) -> int | None:
        """Return the column of a row's field, a note's, or one of their formatting's, if this sheet has it."""
        if line.kind == "row":
            return self.column_of.get(field)
        if line.kind == "note" and field in (VALUE, "column"):
            return self._first_columns[line.note(Line).number]
        return self.labelled(field)

    def labelled(self, label: str) -> int | None:
        if label == "row":
            return ROW
        column = next((column for column, own in self._labels.items() if own == label), None)
        area = area_of(f"{label.removeprefix('new ')}1")
        return area[0].column if column is None and area and self.label(area[0].column) == label else column


def _spans(start: int, names: Sequence[str], cells: Sequence[Any]) -> Mapping[str, Range]:
    starts = list(accumulate((len(show(cell)) + len(_BETWEEN) for cell in cells), initial=start))
    return {name: (starts[n], starts[n + 1] - len(_BETWEEN)) for n, name in enumerate(names)}
