"""Writes other values into cells, where a rule determines them. A cell keeps its type and its format."""

from __future__ import annotations

import datetime
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal

from lxml import etree
from openpyxl.utils.datetime import to_excel

from docfidelity.core import Node, Range, number, show
from docfidelity.domains.spreadsheet.cells import Measure
from docfidelity.domains.spreadsheet.workbook.addresses import sheet_of
from docfidelity.domains.spreadsheet.workbook.cells import Spot, numbered_cells
from docfidelity.domains.spreadsheet.workbook.sheet import LINES, Line, Sheet
from docfidelity.readers import office
from docfidelity.readers.office import Element, namespace_of

_Patches = Sequence[tuple[Range, str]]


def overwrite(root: Node, patches: _Patches) -> bytes:
    """Formulas, and text with formatting inside it, are left as they are."""
    draft, patches = office.overwritten(root, patches), sorted(patches)
    for node in root.children:
        if (sheet := sheet_of(node)) and (texts := dict(_new_texts(node, sheet, patches))):
            row_number = 0
            for row in draft.root(sheet.part.name).iterfind("{*}sheetData/{*}row"):
                row_number = int(row.get("r", row_number + 1))
                for column, cell in numbered_cells(row):
                    if (row_number, column) in texts and cell.find("{*}f") is None and not sheet.book.runs_of(cell):
                        with suppress(ValueError):  # the text is no value of the cell's type
                            _write(cell, sheet, sheet.cells.values[row_number][column], texts[row_number, column])
    return draft.save()


def _new_texts(holder: Node, sheet: Sheet, patches: _Patches) -> Iterator[tuple[Spot, str]]:
    def within(span: Range) -> _Patches:
        first = bisect_left(patches, span[0], key=lambda patch: patch[0][0])
        return patches[first : bisect_left(patches, span[1], key=lambda patch: patch[0][0])]

    for line in (line for line in holder.children if line.kind in LINES and within(line.extent())):
        number = line.note(Line).number
        titles = {column.label: column.extent() for column in line.of_kind("column")}
        for name, (start, end) in (titles or line.field_spans()).items():
            column = sheet.column_of.get(name) if titles else sheet.column_at(line, name)
            if column in sheet.cells.values[number] and (own := within((start, end))):
                text = show(sheet.cells.values[number][column])
                for (first, last), new in reversed(own):
                    text = text[: first - start] + new + text[last - start :]
                yield (number, column), text


def _write(cell: Element, sheet: Sheet, old: object, text: str) -> None:
    kind, stored = ("inlineStr", text) if isinstance(old, str) else _stored(sheet, old, text)
    del cell[:]
    cell.set("t", kind)
    tag = namespace_of(cell)
    if kind == "inlineStr":
        own = etree.SubElement(etree.SubElement(cell, f"{tag}is"), f"{tag}t")
        own.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    else:
        own = etree.SubElement(cell, f"{tag}v")
    own.text = stored


def _stored(sheet: Sheet, old: object, text: str) -> tuple[str, str]:
    if isinstance(old, bool):
        return "b", str(("false", "true").index(text))
    if isinstance(old, datetime.date | datetime.time):
        moment = (datetime.time if isinstance(old, datetime.time) else datetime.datetime).fromisoformat(text)
        return "n", repr(to_excel(moment, sheet.book.epoch)).removesuffix(".0")  # type: ignore[no-untyped-call]
    unit = old.unit if isinstance(old, Measure) else ""
    if not isinstance(figure := number(text.removesuffix(unit).strip()), Decimal):
        raise ValueError(text)
    return "n", show(figure.scaleb(-2) if unit == "%" else figure)
