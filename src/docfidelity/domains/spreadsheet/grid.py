"""Builds the tree of one table, from a CSV file or from a sheet of a workbook."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain, count, pairwise, repeat, zip_longest
from operator import itemgetter
from statistics import median_high
from types import MethodType
from typing import Any

import attrs

from docfidelity.core import VALUE, Node, Range, Severity, Source, Value, show
from docfidelity.domains.spreadsheet.cells import TEXT, grouped, is_numeric, readings, values
from docfidelity.readers.tables import IRREGULAR, Row, Rows, Table, column_names

GROUPED = "@thousands"
"""The columns in which a row's number has a thousands separator."""
SPELLINGS = {**IRREGULAR, GROUPED: "row"}
"""The fields of a row that are no cells, but say how its cells are written."""
SAMPLE = 40  # rows: enough to get past the notes above a table
_ID = re.compile(r"(?i:(?:^|[\W_])(?:id|uuid|guid|key|sku)$|^id[\W_])|[a-z]I[dD]$")
_ID_LIKE = re.compile(
    r"(?i)(?:^|[\W_])(?:code|no|nr|num|number|ref|reference|isbn|ean|zip|iata|index|identifier)\.?$|^#$"
)
_VERSION = re.compile(
    r"(?i)(?<!con)version|(?:^|[\W_])(?:ver|release|revision|build|firmware|section|chapter|clause)\.?$"
)
_ACCOUNT = re.compile(r"(?i)phone|post_?code|barcode|(?:^|[\W_])(?:tel|fax|mobile|card|account|upc|gtin|imei)$")
_LONG = 12  # digits: a UPC is the shortest number that Excel rewrites as 1.23457E+11
_CODE = re.compile(r"[A-Za-z]{1,6}[-_]?[0-9]+")
_YEAR = re.compile(r"(?:19|20)[0-9]{2}")
_DATE = re.compile(r"[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}(?![\w.])")


@attrs.frozen(eq=False, slots=False)
class Grid:
    """Rows of cells. In a workbook there is no `table`, and `Row.start` is the row's number."""

    source: Source
    rows: Rows
    table: Table | None = None
    letters: Sequence[str] = ()
    """The name that a workbook gives each column."""
    typed: bool = False
    """Whether the cells are values already, and not text to be read."""

    @cached_property
    def filled(self) -> Rows:
        if self.table and all(map(itemgetter(0), self.rows.cells)):
            return self.rows
        return self.rows.picked([n for n, cells in enumerate(self.rows.cells) if cells.count("") < len(cells)])

    def span(self, row: Row) -> Range | None:
        return row.span if self.table else None


@attrs.frozen(eq=False, slots=False)
class Body:
    """A grid cut into notes, a header and the rest."""

    grid: Grid
    start: int
    """The position of the first row of data among the filled rows."""
    headed: bool
    _distinct: dict[int, set[Any]] = attrs.field(factory=dict, init=False)

    @cached_property
    def header(self) -> Row | None:
        return self.grid.filled[self.start - 1] if self.headed else None

    @cached_property
    def rows(self) -> Rows:
        return self.grid.filled[self.start :]

    @cached_property
    def widths(self) -> set[int]:
        """How many cells the rows have."""
        return set(map(len, self.rows.cells))

    @cached_property
    def breadth(self) -> int:
        """How many columns there are, with those that only the header or a ragged row has."""
        widest = max(self.widths, default=0)
        if len(self.widths) > 1:  # one very wide row must not widen all the others
            self.grid.source.check_size(8 * (len(self.rows) * widest - sum(map(len, self.rows.cells))))
        return max(widest, len(self.header.cells) if self.header else 0)

    @cached_property
    def columns(self) -> list[Sequence[Any]]:
        columns = _transposed(self.rows.cells)
        return columns + [("",) * len(self.rows)] * (self.breadth - len(columns))

    def distinct(self, column: int) -> set[Any]:
        """Return the different cells of a column."""
        if column not in self._distinct:
            self._distinct[column] = set(self.columns[column])
        return self._distinct[column]

    @cached_property
    def lines(self) -> list[str]:
        """The text of each row of a CSV file."""
        text, rows = self.grid.source.text, self.rows
        return rows.lines or [text[start:end] for start, end in zip(rows.starts, rows.ends, strict=True)]

    @cached_property
    def line_ranks(self) -> dict[str, int]:
        """For each of those texts, which row is the last to have it, from 1."""
        return dict(zip(self.lines, count(1)))

    @cached_property
    def titles(self) -> list[str]:
        written = [show(cell) for cell in self.header.cells] if self.header else []
        return written + [""] * (self.breadth - len(written))

    @cached_property
    def width(self) -> int:
        """How many cells a row should have."""
        if self.header:
            return len(self.header.cells)
        return median_high([len(row.cells) for row in self.rows[:SAMPLE]] or [0])


class Plan:
    """All that is guessed about a table. The costly guesses are made late, since an edit follows its original's."""

    def __init__(self, body: Body) -> None:
        self.body = body
        self.names: Sequence[str] = column_names(body.titles)

    @cached_property
    def readings(self) -> Sequence[str]:
        """How each column's text is read. Empty where the cells have types."""
        grid = self.body.grid
        columns = [] if grid.typed else list(map(self.body.distinct, range(self.body.breadth)))
        how = readings(columns, grid.table.separator if grid.table else ",")
        return [TEXT if _names_things(self.names[n], columns[n]) else reading for n, reading in enumerate(how)]

    @cached_property
    def key(self) -> str | None:
        return _key(self.names, self.body)

    def overruled(self, names: Sequence[str], how: Sequence[str], key: str | None) -> Plan:
        """Return a plan for the same body with these names, readings and key."""
        plan = Plan(self.body)
        plan.names, plan.readings, plan.key = names, how, key
        return plan

    def holds(self, name: str) -> bool:
        """Whether that is a column of the table, and not just the overflow of a ragged row."""
        return name in self.names[: self.body.width]


def guess(grid: Grid, body: Body | None = None) -> Plan:
    return Plan(body or _cut(grid))


def _transposed(rows: Sequence[Sequence[Any]]) -> list[Sequence[Any]]:
    widths = set(map(len, rows))
    if len(widths) != 1:
        return list(zip_longest(*rows, fillvalue=""))
    # An iterator for each row, as `zip` makes, takes three times as long.
    cells, width = list(chain.from_iterable(rows)), widths.pop()
    return [cells[n::width] for n in range(width)]


def _names_things(title: str, cells: set[str]) -> bool:
    """Whether a column's digits are versions or identifiers, which no other spelling finds."""
    if _VERSION.search(title) or _ID.search(title):
        return True
    if not all(cell.strip(" ").isdigit() for cell in cells if cell):
        return False
    coded = _ID_LIKE.search(title) and title.lower() not in ("number", "num", "index")  # these may be quantities
    return bool(coded or _ACCOUNT.search(title)) or max(map(len, cells), default=0) >= _LONG


def _cut(grid: Grid) -> Body:
    rows = [row.cells for row in grid.filled[:SAMPLE]]
    if not rows:
        return Body(grid, 0, headed=False)
    counts = [len(cells) - cells.count("") for cells in rows]
    usual, width = median_high(counts), median_high(map(len, rows))

    def is_note(n: int) -> bool:
        only_first_unnamed = rows[n][0] == "" and counts[n] == width - 1
        narrow = len(rows[n]) < width - 1 and any(
            len(row) == width and all(map(_is_word, row)) for row in rows[n + 1 :][:3]
        )
        return (2 * counts[n] <= usual and not only_first_unnamed) or narrow

    first = next((n for n in range(len(rows)) if not is_note(n)), 0)
    # Notes may fill many cells. The header is then the last of the rows of words, and the first full one.
    last = next((n - 1 for n in range(first, len(rows)) if not all(_is_word(c) for c in rows[n] if c != "")), first)
    if last > first and max(counts[first:last]) < counts[last] - 1 and counts[last] >= usual:
        first = last
    headed = _is_header(rows[first], rows[first + 1 :])
    return Body(grid, first + headed, headed)


def _is_word(cell: Any) -> bool:
    return isinstance(cell, str) and bool(cell) and not (is_numeric(cell) or _DATE.match(cell) or cell.isdigit())


def _is_header(cells: Sequence[Any], below: Sequence[Sequence[Any]]) -> bool:
    if all(_is_word(cell) or cell == "" or _YEAR.fullmatch(show(cell)) for cell in cells):
        return True
    for n, cell in enumerate(cells):
        under = [row[n] for row in below if n < len(row) and row[n] != ""]
        if _is_word(cell) and under and not any(map(_is_word, under)):
            return True
    return False


def _key(names: Sequence[str], body: Body) -> str | None:
    columns = body.columns
    named = [n for pattern in (_ID, _ID_LIKE) for n, name in enumerate(names) if pattern.search(name)]
    coded = [0] if columns and all(_CODE.fullmatch(show(cell)) for cell in columns[0][:SAMPLE]) else []
    for n in (*named, *coded):
        distinct = body.distinct(n)
        if len(distinct) == len(columns[n]) and "" not in distinct:
            return names[n]
    return None


def weight(plan: Plan) -> float:
    """Return the weight of what `build` would return."""
    body = plan.body
    return len(body.grid.filled) - 0.9 * body.headed + 0.1 * sum(len(blanks) for _, blanks in _gaps(body))


def build(plan: Plan) -> list[Node]:
    """Return the notes, the header, the rows and the gaps between them, in the order of the file."""
    nodes = [*head_nodes(plan), *row_nodes(plan, plan.body.rows)]
    gaps = dict(_gaps(plan.body))
    if not gaps:
        return nodes
    filled = plan.body.grid.filled
    return [one for node, row in zip(nodes, filled, strict=True) for one in (*gaps.get(row.start, ()), node)]


def head_nodes(plan: Plan) -> list[Node]:
    body = plan.body
    notes = [_note(body.grid, row) for row in body.grid.filled[: body.start - body.headed]]
    return [*notes, _header(plan, body.header)] if body.header else notes


def has_gaps(plan: Plan) -> bool:
    return any(_gaps(plan.body))


def _note(grid: Grid, row: Row) -> Node:
    last = max(n for n, cell in enumerate(row.cells) if cell != "")
    fields: Mapping[str, Value] = {VALUE: tuple(row.cells[: last + 1]) if last else row.cells[0]}
    fields = grid.table.with_irregular(row, fields) if grid.table else fields
    return Node("note", fields, span=grid.span(row), derived=IRREGULAR)


def _header(plan: Plan, row: Row) -> Node:
    grid = plan.body.grid
    spans: Sequence[Range | None] = grid.table.cell_spans(row) if grid.table else [None] * len(row.cells)
    columns = [
        Node("column", {VALUE: show(title)}, span=span, spans={VALUE: span} if span else None, name=name, weight=0)
        for name, title, span in zip(plan.names, row.cells, spans, strict=False)
    ]
    fields = grid.table.with_irregular(row, {}) if grid.table else {}
    return Node("header", fields, columns, grid.span(row), name="header", weight=0.1, derived=IRREGULAR)


def row_nodes(plan: Plan, rows: Rows) -> list[Node]:
    body, names, key, table = plan.body, plan.names, plan.key, plan.body.grid.table
    columns = body.columns if rows is body.rows else _transposed(rows.cells)
    records = list(_fields(plan, rows.cells, columns))
    pairs: Iterable[tuple[Row, Mapping[str, Any]]] = zip(rows, records, strict=True)
    if table is None:
        return [Node("row", fields, key=key, meta=row) for row, fields in pairs]
    for name, column, reading in zip(names, columns, plan.readings, strict=False):
        if marked := grouped(column, reading):
            for fields, cell in zip(records, column, strict=True):
                if cell in marked:
                    fields[GROUPED] = fields.get(GROUPED, frozenset()) | {name}
    if table.irregular:
        pairs = ((row, table.with_irregular(row, fields)) for row, fields in pairs)
    locate = partial(_field_spans, table, names)
    return [Node("row", fields, (), row[1:], MethodType(locate, row), key, derived=SPELLINGS) for row, fields in pairs]


def _field_spans(table: Table, names: Sequence[str], row: Row) -> dict[str, Range]:
    return dict(zip(names, table.cell_spans(row), strict=False))  # a plan names the cells of the widest row too


def _fields(plan: Plan, rows: Sequence[Sequence[Any]], columns: Sequence[Sequence[Any]]) -> Iterator[dict[str, Any]]:
    read: Iterable[Sequence[Any]] = zip(
        *(map(values, columns, plan.readings) if plan.readings else columns), strict=True
    )
    if min(map(len, rows), default=0) < len(columns):
        read = (cells[: len(row)] for cells, row in zip(read, rows, strict=True))
    return map(dict, map(zip, repeat(plan.names), read))


def _gaps(body: Body) -> Iterator[tuple[int, list[Node]]]:
    """Yield the empty rows that stand before a filled one, with its start. Mere blank lines are no rows."""
    grid = body.grid
    blank = partial(Node, "blank", weight=0.1, severity=Severity.MINOR)
    if grid.table is None:
        numbers = [0, *(row.start for row in grid.filled)]
        yield from ((b, [blank({"rows": b - a - 1})]) for a, b in pairwise(numbers) if b > a + 1)
    elif body.breadth == 1:
        for above, row in pairwise(grid.filled):
            if lines := row.start - above.end - 1:
                skipped = grid.source.text.count("\n", above.end + 1, row.start)
                yield row.start, [blank({"rows": skipped}, span=(above.end + 1, above.end + 1 + lines))]
    elif len(grid.filled) < len(grid.rows):
        waiting: list[Node] = []
        for row in grid.rows:
            if not any(row.cells):
                waiting.append(blank(span=row.span))
            elif waiting:
                yield row.start, waiting
                waiting = []
