"""Reads CSV and its dialects, with the place of every row and cell.

    table = read_table(source)
    header, *rows = table.rows
    names = column_names(header.cells)
    for row in rows:
        fields = dict(zip(widened(names, len(row.cells)), row.cells))
        yield Node("row", fields, span=row.span, spans=partial(table.field_spans, row, names))

The standard `csv` module gives no offsets, has a process-wide limit on a cell's size, and drops stray quotes.
It cuts only the short lines whose quotes are regular.
"""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import accumulate, compress, count, islice, pairwise, repeat
from operator import add, not_
from typing import Any, NamedTuple, TypeVar, overload

import attrs

from docfidelity.core import Range, Source, Value, number, squeeze

__all__ = ["IRREGULAR", "SEPARATORS", "WRITTEN", "Row", "Rows", "Table", "column_names", "fit", "read_table", "widened"]

WRITTEN = "@quoting"
"""The field that notes a row's irregular quoting."""
IRREGULAR = {WRITTEN: "row"}
"""How a cell is written is no fault of its own where something else in its row changed."""
SEPARATORS = "\t;|,"  # of two that fit equally, the one that is rarer inside cells comes first
"""The separators that are tried."""
_DECLARATION = re.compile(r'(?i)"?sep=([^\w\n\0"])"?[,;\t]*(?:\n|\Z)')
_SAMPLE_ROWS, _SAMPLE_SIZE = 60, 64_000  # enough to get past the notes above a table
_FIRST_LINE_BONUS = 0.4  # less than the half of all rows that a separator must fit
_QUOTED = r'"[^"]*+(?>""[^"]*+)*+"'
_Part = TypeVar("_Part")


class Row(NamedTuple):
    """The cells of one row without their quotes. Spaces are kept, unless the whole file is typed as `a, b`."""

    cells: list[str]
    start: int
    end: int

    @property
    def span(self) -> Range:
        return self.start, self.end


class Rows(Sequence[Row]):
    """Rows, kept as one list for each of their parts. Work on all of them is then quick, and few are ever made."""

    def __init__(
        self, cells: list[list[str]], starts: list[int], ends: list[int], lines: list[str] | None = None
    ) -> None:
        self.cells, self.starts, self.ends = cells, starts, ends
        self.lines = lines
        """The text of each, where each line is one regular row whose cells no other line has a say in."""

    @classmethod
    def of(cls, rows: Iterable[Row]) -> Rows:
        """Return these rows in this form."""
        rows = list(rows)
        return cls([row.cells for row in rows], [row.start for row in rows], [row.end for row in rows])

    def __len__(self) -> int:
        return len(self.cells)

    def __iter__(self) -> Iterator[Row]:
        return map(tuple.__new__, repeat(Row), zip(self.cells, self.starts, self.ends, strict=True))

    @overload
    def __getitem__(self, at: int) -> Row: ...
    @overload
    def __getitem__(self, at: slice) -> Rows: ...
    def __getitem__(self, at: int | slice) -> Row | Rows:
        if isinstance(at, slice):
            return Rows(self.cells[at], self.starts[at], self.ends[at], self.lines and self.lines[at])
        return Row(self.cells[at], self.starts[at], self.ends[at])

    def picked(self, positions: Sequence[int]) -> Rows:
        """Return the rows at some positions."""

        def pick(parts: list[_Part]) -> list[_Part]:
            return [parts[n] for n in positions]

        return Rows(pick(self.cells), pick(self.starts), pick(self.ends), self.lines and pick(self.lines))


@attrs.frozen(eq=False, slots=False)
class Table:
    """A file of separated values, cut into rows."""

    source: Source
    separator: str
    rows: Rows
    """Every row but the blank lines. A row of empty cells, such as `,,`, is kept."""
    spaced: bool = False
    """Whether the file is typed as `a, b`."""
    irregular: Mapping[int, tuple[str, ...]] = attrs.field(factory=dict)
    """By the start of a row, those of its cells, as written, that a strict reader takes otherwise than we do.

    They have a space outside their quotes, an inner quote that is not doubled, or other padding than the file's.
    """

    @cached_property
    def _cells_by_line(self) -> dict[str, list[str]]:
        return dict(zip(self.rows.lines, self.rows.cells, strict=True)) if self.rows.lines else {}

    def cell_spans(self, row: Row) -> list[Range]:
        """Return the place of each cell, with its quotes."""
        text = self.source.text
        if self.rows.lines:
            spans, start = [], row.start
            for cell in row.cells:
                end = start + len(cell)
                if text.startswith('"', start):
                    end += 2 + cell.count('"')
                spans.append((start, end))
                start = end + 1
            return spans
        line = text[row.start : row.end]
        if '"' not in line:
            ends = list(accumulate([len(cell) + 1 for cell in line.split(self.separator)], initial=row.start))
            return [(start, end - 1) for start, end in pairwise(ends)]
        return [cell.span() for cell in _cells(text, row.start, self.separator)]

    def with_irregular(self, row: Row, fields: Mapping[str, Value]) -> Mapping[str, Value]:
        """Return a row's fields, with its irregular cells as one more. Give its node `derived=IRREGULAR`."""
        return {**fields, WRITTEN: self.irregular[row.start]} if row.start in self.irregular else fields

    def field_spans(self, row: Row, names: Sequence[str]) -> dict[str, Range]:
        """Return the place of each cell under the name of its column."""
        return dict(zip(widened(names, len(row.cells)), self.cell_spans(row), strict=False))


def read_table(source: Source, separator: str | None = None, *, like: Table | None = None) -> Table:
    """Read a file, by the separator that it declares in a `sep=;` line, else the given one, else the likeliest.

    A quote that never closes raises `UnreadableDocument`. Rows may differ in width. `like` is the original of an edit.
    It only saves time: the lines that it has too are not cut again, and share its lists of cells.
    """
    declared = _DECLARATION.match(source.text)
    separator = declared[1] if declared else separator or choose_separator(source)
    start = declared.end() if declared else 0
    known = like._cells_by_line if like and like.separator == separator else {}
    try:
        rows = _regular_rows(source.text, start, separator, known) or Rows.of(_rows(source.text, start, separator))
    except _OpenQuote as error:
        raise source.error("a quote opens here and is not closed at the end of a cell", error.args[0]) from None
    lines = [source.text[row.start : row.end].rstrip(separator) for row in rows[:_SAMPLE_ROWS] if len(row.cells) > 1]
    spaced = sum(0 < line.count(separator) == line.count(separator + " ") for line in lines) > max(1, len(lines) / 2)
    if rows.lines and not spaced:
        return Table(source, separator, rows)
    irregular = {}
    rows = Rows(list(rows.cells), rows.starts, rows.ends)
    for position, row in enumerate(rows):
        if spaced or not _syntax(separator).regular_row.fullmatch(source.text, row.start, row.end):
            cells = list(_cells(source.text, row.start, separator))
            if spaced:
                rows.cells[position] = [_unquoted(cell) if cell.lastgroup else cell[0].strip(" ") for cell in cells]
            if odd := tuple(cell[0] for n, cell in enumerate(cells) if _is_irregular(cell, spaced and n > 0, spaced)):
                irregular[row.start] = odd
    return Table(source, separator, rows, spaced, irregular)


def _is_irregular(cell: re.Match[str], padded: bool, trimmed: bool) -> bool:
    """`padded` says that one space should stand before the cell, and `trimmed` that its value has lost its spaces."""
    if cell["loose"]:
        return True
    core = cell["quoted"] or cell[0].strip(" ")
    # Readers skip the spaces round a number.
    if not cell["quoted"] and not (trimmed and core and isinstance(number(core), str)):
        return False
    return cell[0] != " " * padded + core


def choose_separator(source: Source) -> str:
    """Return the separator that gives the first rows the most even width."""
    if declared := _DECLARATION.match(source.text):
        return declared[1]
    usual = "\t" if source.suffix in (".tsv", ".tab") else ","
    present = [separator for separator in SEPARATORS if source.text.find(separator, 0, _SAMPLE_SIZE) >= 0]
    if present in ([], [usual]):
        return usual
    fits = {separator: fit(source, separator) for separator in present}
    fits = {separator: one for separator, one in fits.items() if one.share >= 0.5 or one.first == 0}
    # Decimal commas can be as even as the true separator, but the header has none.
    earliest = min((one.first for one in fits.values()), default=0)
    best = max(fits, key=lambda one: fits[one].share + _FIRST_LINE_BONUS * (fits[one].first == earliest), default=usual)
    return usual if usual == "\t" and best != usual and fits[best].first else best


class Fit(NamedTuple):
    """How well a separator suits the first rows of a file."""

    width: int
    """The commonest width above 1, or 1 if there is none."""
    share: float
    """The share of the rows that are so wide."""
    first: int
    """The position of the first of them."""
    rows: int


def fit(source: Source, separator: str) -> Fit:
    """Measure a separator on the start of a file. Lines that begin with `#` and have no separator do not count."""
    widths = []
    try:
        for row in islice(_rows(source.text[:_SAMPLE_SIZE], 0, separator), _SAMPLE_ROWS):
            if len(row.cells) > 1 or not row.cells[0].startswith("#"):
                # A cell that still begins with its quote was cut at a separator inside the quotes.
                cut = source.text.startswith('"', row.start) and row.cells[0].startswith('"')
                widths.append(1 if cut and row.cells[0].count('"') % 2 else len(row.cells))
    except _OpenQuote:
        widths.append(1)
    counts = Counter(width for width in widths if width > 1)
    if not counts:
        return Fit(1, 0.0, len(widths) + 1, len(widths))
    width = max(counts, key=counts.__getitem__)
    first = next(n for n, own in enumerate(widths) if own == width or (n == 0 and own > max(width, 2)))
    return Fit(width, counts[width] / len(widths), first, len(widths))


def column_names(titles: Iterable[str]) -> list[str]:
    """Return one distinct name for each title: `column3` for an empty third one, `price.2` for a second `price`."""
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for position, title in enumerate(titles, 1):
        name = base = squeeze(title) or f"column{position}"
        while name in names:
            repeats[base] += 1
            name = f"{base}.{repeats[base] + 1}"
        names[name] = None
    return list(names)


def widened(names: Sequence[str], width: int) -> Sequence[str]:
    """Return the names, with more of them if a row is wider than the header."""
    return names if width <= len(names) else column_names([*names, *[""] * (width - len(names))])


class _OpenQuote(Exception):
    pass


class _Syntax(NamedTuple):
    cell: re.Pattern[str]
    regular_row: re.Pattern[str]
    regular_file: re.Pattern[str]


@cache
def _syntax(separator: str) -> _Syntax:
    s = re.escape(separator)
    pad = "" if separator == " " else " *+"
    end = rf"(?=[{s}\n]|\Z)"
    # Tab-separated files are often written with no quoting at all, so any quote in them may be a plain character.
    stray = "" if separator == "\t" else r'(?! *+"[^"\n]*+(?:\n|\Z))'
    cell = (
        rf"{pad}(?P<quoted>{_QUOTED}){pad}{end}"
        # Inner quotes that were not doubled, or were escaped with a backslash.
        rf'|{pad}(?P<loose>"(?>\\.|[^"\n]|"(?![{s}\n]|\Z)){{0,2000}}+"){end}'
        rf"|{stray}[^{s}\n]*+"
    )
    regular = rf'(?:"[^"\n]*+"|[^"{s}\n]*+)'
    return _Syntax(
        re.compile(cell),
        re.compile(rf"{regular}(?>{s}{regular})*+"),
        re.compile(rf'[^"]*+(?>(?<![^{s}\n])(?>"[^"\n]*+")++(?![^{s}\n])[^"]*+)*+'),
    )


def _regular_rows(text: str, start: int, separator: str, known: dict[str, list[str]]) -> Rows | None:
    """Cut a whole file at once, if each line is one regular row of several cells. `known` lines are cut already."""
    lines = text[start:].split("\n")
    while len(lines) > 1 and not lines[-1]:
        lines.pop()
    reused: list[Any] = list(map(known.get, lines)) if known else []  # None for a line that is not known
    unknown = list(compress(count(), map(not_, reused)))
    fresh = [lines[n] for n in unknown] if known else lines
    fresh_text = "\n".join(fresh)
    if '"' not in fresh_text:
        cells = list(map(str.split, fresh, repeat(separator)))
    elif max(map(len, fresh)) < csv.field_size_limit() and _syntax(separator).regular_file.fullmatch(fresh_text):
        cells = list(csv.reader(fresh, delimiter=separator))
    else:
        return None
    if min(map(len, cells), default=2) < 2:
        return None
    for n, own in zip(unknown, cells, strict=False):
        reused[n] = own
    sizes = list(map(len, lines))
    starts = list(accumulate(map(add, sizes[:-1], repeat(1)), initial=start))
    return Rows(reused or cells, starts, list(map(add, starts, sizes)), lines)


def _rows(text: str, start: int, separator: str) -> Iterator[Row]:
    regular, new = _syntax(separator).regular_row.fullmatch, tuple.__new__
    waiting: list[str] = []
    reader, longest = csv.reader(iter(waiting.pop, None), delimiter=separator), csv.field_size_limit()
    lines = text[start:].split("\n")
    done = start
    for line, at in zip(lines, accumulate((len(line) + 1 for line in lines), initial=start), strict=False):
        if at < done:
            continue
        if '"' not in line:
            if separator in line or line.strip():
                yield new(Row, (line.split(separator), at, at + len(line)))
        elif len(line) < longest and regular(line):
            waiting.append(line)
            yield new(Row, (next(reader), at, at + len(line)))
        else:
            cells = list(_cells(text, at, separator))
            done = cells[-1].end() + 1
            yield Row([_unquoted(cell) for cell in cells], at, done - 1)


def _cells(text: str, at: int, separator: str) -> Iterator[re.Match[str]]:
    match = _syntax(separator).cell.match
    while cell := match(text, at):
        yield cell
        if not text.startswith(separator, cell.end()):
            return
        at = cell.end() + 1
    raise _OpenQuote(at)


def _unquoted(cell: re.Match[str]) -> str:
    if cell["quoted"]:
        return cell["quoted"][1:-1].replace('""', '"')
    return cell["loose"][1:-1].replace('\\"', '"') if cell["loose"] else cell[0]
