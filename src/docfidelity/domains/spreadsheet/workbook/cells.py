"""Reads the cells of one sheet, a row at a time, so that its XML is never in memory as a whole."""

from __future__ import annotations

import datetime
import io
import re
import sys
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from string import ascii_letters
from typing import TYPE_CHECKING, Any

import attrs
from lxml import etree
from openpyxl.styles.numbers import is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel, from_ISO8601

from docfidelity.core import Value, show
from docfidelity.domains.spreadsheet.cells import Formula, Measure
from docfidelity.domains.spreadsheet.workbook.references import (
    Box,
    area_of,
    box_of,
    column_letters,
    column_number,
    copied,
    relative,
)
from docfidelity.domains.spreadsheet.workbook.styles import Styles
from docfidelity.readers import office
from docfidelity.readers.office import Element, Markup, Package, Part, Reading, is_on, name_of

if TYPE_CHECKING:
    from docfidelity.domains.spreadsheet.workbook.sheet import Sheet

ROW = 0
"""The column under which a row's own look stands, such as its height."""
RICH_TEXT = "rich text"

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_BYTES_A_BYTE = 4  # what the cells of a sheet take in memory, at least
_RECENT_VALUES = 4096  # equal cells share one object, if no more values than this lie between them
_USUAL_GUIDE = (None, "fullwidthKatakana", "left")  # the script and the alignment of a phonetic guide
_DIGITS = "0123456789"

Spot = tuple[int, int]
"""A cell's row and column."""


@attrs.frozen
class _Error:
    code: str

    def __str__(self) -> str:
        return self.code


class BookReading(Reading):
    """What the sheets of a workbook share."""

    def __init__(self, package: Package) -> None:
        super().__init__(package)
        main = package.main
        self.sheets: list[Sheet] = []
        self.styles = Styles(self, main.first("styles"))
        self.string_part = main.first("sharedStrings")
        self.string_items = self.string_part.root.findall("{*}si") if self.string_part else []
        self.strings = [text_of(item) for item in self.string_items]
        self.used_strings: set[int] = set()
        counts_from_1904 = any(is_on(one.get("date1904")) for one in main.root.iter("{*}workbookPr"))
        self.epoch = MAC_EPOCH if counts_from_1904 else WINDOWS_EPOCH

    def shared_item(self, cell: Element) -> Element:
        """Return the shared string that a cell names, or None if the workbook lacks it."""
        index = int(cell.findtext("{*}v") or -1)
        return self.string_items[index] if 0 <= index < len(self.string_items) else None

    def runs_of(self, cell: Element | None) -> Markup | None:
        """Return the formatting within a cell's string."""
        item = None if cell is None else self.shared_item(cell) if cell.get("t") == "s" else cell.find("{*}is")
        return None if item is None else self.runs(self.package.main, item)

    def runs(self, part: Part, item: Element) -> Markup | None:
        """Return the formatting within a string, and its phonetic guide."""
        if len(item) == 1 and name_of(item[0]) == "t":
            return None
        stretches: list[tuple[str, Value]] = []
        at = 0
        for run in item.iterfind("{*}r"):
            look = self.markup(part, *sorted(run.iterfind("{*}rPr/*"), key=name_of))
            if run.findtext("{*}t") and look != (stretches[-1][1] if stretches else None):
                stretches.append((f"from character {at + 1}", look))
            at += len(run.findtext("{*}t") or "")
        if guide := self.markup(part, *item.iterfind("{*}rPh")):
            settings = (one.get(key) for one in item.iterfind("{*}phoneticPr") for key in ("type", "alignment"))
            stretches += [
                ("phonetic", guide),
                *(("phonetic style", one) for one in settings if one not in _USUAL_GUIDE),
            ]
        return Markup(stretches) if stretches else None


def text_of(item: Element) -> str:
    """Return a string item's text, without its phonetic guide."""
    text = "".join(one.text or "" for one in item.iter("{*}t") if not one.getparent().tag.endswith("}rPh"))
    return (_ESCAPE.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text).replace("\r\n", "\n")


def _number(text: str) -> Decimal:
    # A cell holds a double, which some programs write with 17 digits and others with 16.
    if len(text) < 16 or text.lstrip("-").isdigit():
        return Decimal(text)
    long, short = f"{float(text):.16g}", f"{float(text):.15g}"
    return Decimal(short if f"{float(short):.16g}" == long else long)


def numbered_cells(row: Element) -> Iterator[tuple[int, Element]]:
    """Yield the cells of a row with their columns, which a cell need not state."""
    column = 0
    for cell in row.iterchildren("{*}c"):
        address = cell.get("r")
        column = column_number(address.rstrip(_DIGITS)) if address else column + 1
        yield column, cell


class Cells:
    """The cells of one sheet. Reading them leaves the part with a tree that has all but its rows."""

    def __init__(self, book: BookReading, part: Part) -> None:
        self._book, self._part = book, part
        self.values: dict[int, dict[int, Any]] = {}
        self.looks: dict[int, dict[int, Markup]] = {}
        self.formulas: dict[Spot, str] = {}
        self.results: dict[Spot, Value] = {}
        self.hidden_rows: list[int] = []
        self.undefined: set[str] = set()
        """The kinds of index that some cell gives although the workbook has no such entry."""
        self._shared: dict[str | None, tuple[str, int, int]] = {}
        self._known_value = lru_cache(_RECENT_VALUES)(self._value)
        self._read()
        del self._known_value

    def _read(self) -> None:
        part, number = self._part, 0
        part.package.source.check_size(len(part.data) * _BYTES_A_BYTE)
        rows: Any = etree.iterparse(io.BytesIO(part.data), tag="{*}row", **office.SAFE_PARSING)
        try:
            for _, row in rows:
                if name_of(holder := row.getparent()) == "sheetData":
                    number = int(row.get("r", number + 1))
                    self._row(row, number)
                    row.clear()
                    while row.getprevious() is not None:
                        del holder[0]
        except etree.XMLSyntaxError as error:
            raise part.damaged(error) from error
        part.refuse_doctype(rows.root)
        for holder in rows.root.iterfind("{*}sheetData"):
            del holder[:]
        part.root = rows.root
        for merge in rows.root.iterfind("{*}mergeCells/*"):
            if area := area_of(merge.get("ref", "")):
                self._cover(box_of(area))

    def _cover(self, merged: Box) -> None:
        """A merged range shows the format of its first cell. Of the other cells' only the borders show."""
        numbers = range(merged.top, merged.bottom + 1)
        for number in numbers if len(numbers) < len(self.looks) else [n for n in self.looks if n in numbers]:
            looks = self.looks.get(number, {})
            for column in [one for one in looks if merged.holds(number, one) and (number, one) != merged[:2]]:
                if borders := [entry for entry in looks.pop(column).entries if entry[0].startswith("border")]:
                    looks[column] = Markup(borders)

    def _row(self, row: Element, number: int) -> None:
        values, looks = self.values.pop(number, {}), self.looks.pop(number, {})
        if is_on(row.get("hidden")):
            self.hidden_rows.append(number)
        if look := self._row_look(row):
            looks[ROW] = look
        look_at, digits = self._book.styles.look, str(number)
        for column, cell in numbered_cells(row):
            style = int(cell.get("s", 0))
            value, runs = self._cell(cell, (number, column), style) if len(cell) else ("", None)
            look = look_at(style)
            if runs or cell.get("cm") or cell.get("vm"):
                extras = {RICH_TEXT: runs, "dynamic array": cell.get("cm") and "yes", "value data": cell.get("vm")}
                look = Markup([*(look.entries if look else ()), *(pair for pair in extras.items() if pair[1])])
            if value != "" and (address := cell.get("r")) and address.lstrip(ascii_letters) != digits:
                # Some programs go by the row, others by the address, and Excel refuses the file.
                value = _Error(f"{show(value)} at {address}")
            if look:
                looks[column] = look
                if style >= len(self._book.styles.formats):
                    self.undefined.add("format")
            if value != "":
                values[column] = value
        if values:
            self.values[number] = values
        if looks:
            self.looks[number] = looks

    def _row_look(self, row: Element) -> Markup | None:
        if len(row.attrib) <= 1:
            return None
        settings = {
            "height": office.figure(row.get("ht", "")),
            "outline level": row.get("outlineLevel", "").strip("0") and row.get("outlineLevel"),
            "collapsed": is_on(row.get("collapsed")),
            "format": is_on(row.get("customFormat")) and self._book.styles.look(int(row.get("s", 0))),
        }
        return Markup(pair for pair in settings.items() if pair[1]) if any(settings.values()) else None

    def _cell(self, cell: Element, spot: Spot, style: int) -> tuple[Any, Markup | None]:
        kind, text, formula, item = cell.get("t", "n"), None, None, None
        for child in cell:
            name = name_of(child)
            if name == "v":
                text = "".join(child.itertext()).strip() if len(child) else child.text
            elif name == "f":
                formula = child
            elif name == "is":
                item = child
        runs = None
        if item is not None:
            value, runs = text_of(item), self._book.runs(self._part, item)
        elif kind == "s" and text:
            value, runs = self._string(int(text))
        else:
            value = self._known_value(kind, text, style) if text else ""
        if formula is None:
            return value, runs
        if value != "" or (kind == "str" and cell.find("{*}v") is not None):
            self.results[spot] = value
        return self._formula(formula, spot, self._book.styles.kind(style).unit), None

    def _string(self, index: int) -> tuple[Any, Markup | None]:
        book = self._book
        if not (book.string_part and 0 <= index < len(book.strings)):
            self.undefined.add("string")
            return _Error(f"the missing string {index}"), None
        book.used_strings.add(index)
        return book.strings[index], book.runs(book.string_part, book.string_items[index])

    def _value(self, kind: str, text: str, style: int) -> Any:
        if kind in ("str", "inlineStr"):
            return text
        if kind in ("b", "e"):
            return _Error(text) if kind == "e" else is_on(text)
        if kind not in ("n", "d", "s"):
            return _Error(f"{text} of the unknown type {kind!r}")
        code, unit = self._book.styles.kind(style)
        if kind != "d" and not code:
            figure = _number(text.strip())
            figure = figure.scaleb(2) if unit == "%" else figure
            return Measure(figure, unit, f"{show(figure)}{' ' * unit.isalpha()}{unit}") if unit else figure
        try:
            epoch = self._book.epoch
            moment = from_ISO8601(text) if kind == "d" else from_excel(float(text), epoch, is_timedelta_format(code))
        except (OverflowError, ValueError):
            return text if kind == "d" else _number(text)
        return moment.date() if isinstance(moment, datetime.datetime) and moment.time() == datetime.time() else moment

    def _formula(self, element: Element, spot: Spot, unit: str) -> Formula:
        (row, column), text, kind = spot, element.text or "", element.get("t")
        if kind == "shared" and text:
            self._shared[element.get("si")] = text, row, column
        elif kind == "shared":
            if element.get("si") not in self._shared:
                raise ValueError(f"{column_letters(column)}{row} shares a formula that no cell before it has")
            model, model_row, model_column = self._shared[element.get("si")]
            text = copied(model, row - model_row, column - model_column)
        self.formulas[spot], text = text, f"={text}"
        if kind in ("array", "dataTable"):
            text = f"{{{text}}} {' '.join(filter(None, map(element.get, ('ref', 'r1', 'r2'))))}"
        return Formula(sys.intern(f"{relative(text, row)}\0{unit}"), f"{text} in {unit}" if unit else text)
