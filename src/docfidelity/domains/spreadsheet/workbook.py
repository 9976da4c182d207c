"""Reads an Excel workbook from its XML parts.

openpyxl translates shared formulas and dates, and is the oracle of the tests. Its own loader drops charts, drawings
and macros, reads formulas or their results but not both, and makes an object for every cell of a merged range.
"""

from __future__ import annotations

import datetime
import posixpath
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import attrs
from lxml import etree
from openpyxl.formula.tokenizer import TokenizerError
from openpyxl.formula.translate import Translator, TranslatorError
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils import column_index_from_string, get_column_letter
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel, from_ISO8601

from docfidelity.core import FREE, VALUE, Node, Severity, Source, Value, show, squeeze
from docfidelity.domains.spreadsheet.cells import Formula, Measure
from docfidelity.domains.spreadsheet.grid import Grid, build, guess
from docfidelity.readers.archives import unzip
from docfidelity.readers.tables import Row

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_FORMULA_PIECE = re.compile(r""""[^"]*"|'[^']*'|\[[^\]]*\]|(?<![\w.])(\$?[A-Z]{1,3})([0-9]+)(?![\w(.])""")
# In a number format: a currency tag, quoted or escaped text, a bare sign, or else padding and colours to pass over.
_MARK = re.compile(r"""\[\$([^]-]*)[^]]*\]|"([^"]*)"|\\(.)|([%$¢-¥\u20a0-\u20bf])|[_*].|\[[^]]*\]""")
_PRINT_STYLE = re.compile(r'&(?:"[^"]*"|[0-9]+|K\w{6}|[LCRBIU])')
_BYTES_A_BYTE = 8  # what a parsed XML part takes in memory, at least


@attrs.frozen
class _Error:
    code: str

    def __str__(self) -> str:
        return self.code


def read_workbook(source: Source) -> Node:
    """Return the workbook. Its `meta` holds the stored result of each formula, by sheet and cell."""
    try:
        return _Book(source).read()
    except (ValueError, LookupError, ArithmeticError) as error:
        raise source.error(f"the workbook holds a malformed value: {error}") from error


def _text(element: Any) -> str:
    """Return a string item's text, without its phonetic guide."""
    text = "".join(t.text or "" for t in element.iter("{*}t") if not t.getparent().tag.endswith("}rPh"))
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text).replace("\r\n", "\n")


def _on(element: Any, name: str) -> bool:
    return element.get(name) in ("1", "true")


def _part(kind: str, key: str | None = None, **fields: Value) -> Node:
    return Node(kind, fields, key=key, lane=FREE, weight=0.1)


def _number(text: str) -> Decimal:
    # A cell holds a double, which some programs write with 17 digits and others with 16.
    if len(text) < 16 or text.lstrip("-").isdigit():
        return Decimal(text)
    long, short = f"{float(text):.16g}", f"{float(text):.15g}"
    return Decimal(short if f"{float(short):.16g}" == long else long)


def _unit(code: str) -> str:
    """Return the currency, percent sign or unit that a number format shows. The rest of it is style."""
    return "".join(map("".join, _MARK.findall(code.partition(";")[0]))).strip(" \u00a0()+-")


class _Book:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.parts = {name.lower().replace("\\", "/").lstrip("/"): part for name, part in unzip(source).items()}
        self.strings: list[str] = []
        self.formats: list[str] = []
        self.units: list[str] = []
        self.epoch = WINDOWS_EPOCH
        self.results: dict[tuple[str, str], Value] = {}

    def xml(self, name: str) -> Any:
        if name not in self.parts:
            raise self.source.error(f"not an Excel workbook, or a broken one: it lacks {name}")
        data = self.parts[name].data
        self.source.check_size(len(data) * _BYTES_A_BYTE // 2)
        try:
            return etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True))
        except etree.XMLSyntaxError as error:
            raise self.source.error(f"{name} in the workbook is not well-formed XML: {error}") from error

    def links(self, name: str) -> dict[str, tuple[str, str]]:
        """Return the type and the target of each relationship of a part, by its id."""
        folder, base = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", base + ".rels")
        found = {}
        for link in self.xml(listing).iter("{*}Relationship") if listing in self.parts else ():
            target = link.get("Target", "")
            if link.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(folder, target)).lstrip("/").lower()
            found[link.get("Id")] = link.get("Type", "").rpartition("/")[2], target
        return found

    def read(self) -> Node:
        main = dict(self.links("").values()).get("officeDocument", "xl/workbook.xml")
        book, links = self.xml(main), self.links(main)
        if not book.tag.endswith("workbook"):
            raise self.source.error("not an Excel workbook, but another kind of Office document")
        by_type = dict(links.values())
        if "sharedStrings" in by_type:
            self.strings = [_text(item) for item in self.xml(by_type["sharedStrings"]).iter("{*}si")]
        if "styles" in by_type:
            styles = self.xml(by_type["styles"])
            own = {int(one.get("numFmtId", 0)): one.get("formatCode") for one in styles.iterfind("{*}numFmts/*")}
            codes = {**BUILTIN_FORMATS, **own}
            used = [codes.get(int(one.get("numFmtId", 0))) or "" for one in styles.iterfind("{*}cellXfs/{*}xf")]
            self.units = ["" if is_date_format(code) else _unit(code) for code in used]
            self.formats = [code if is_date_format(code) else "" for code in used]
        if any(_on(one, "date1904") for one in book.iter("{*}workbookPr")):
            self.epoch = MAC_EPOCH
        listed = list(book.iterfind("{*}sheets/{*}sheet"))
        children = [self.sheet(one, links[_link(one)][1]) for one in listed]
        for one in book.iter("{*}definedName"):
            if one.get("name") != "_xlnm._FilterDatabase":
                scope = listed[int(one.get("localSheetId"))].get("name") if one.get("localSheetId") else None
                formula = re.sub(r"'(\w+)'!", r"\1!", one.text or "")
                children.append(_part("definition", "name", name=one.get("name"), sheet=scope, formula=formula))
        children.extend(self.attachments(main))
        return Node("workbook", children=children, weight=0, meta=self.results)

    def sheet(self, entry: Any, name: str) -> Node:
        sheet, title = self.xml(name), entry.get("name", "")
        cells = dict(self.cells(sheet, title))
        # Empty columns take no room, so that one far cell does not widen every row by thousands.
        used = sorted({column for row in cells.values() for column in row})
        self.source.check_size(8 * len(used) * len(cells))
        rows = [Row([row.get(n, "") for n in used], number, number) for number, row in sorted(cells.items())]
        plan = guess(Grid(self.source, rows, letters=[get_column_letter(n) for n in used], typed=True))
        skipped = sorted(set(range(1, used[-1])) - set(used)) if used else []
        state = entry.get("state", "visible")
        fields = {
            "name": title,
            "state": None if state == "visible" else state,
            "empty_columns": tuple(map(get_column_letter, skipped)) or None,
        }
        extras = [*self.features(sheet, self.links(name)), *self.attachments(name)]
        return Node("sheet", fields, [*build(plan), *extras], key="name", weight=0, meta=plan)

    def cells(self, sheet: Any, title: str) -> Iterator[tuple[int, dict[int, Any]]]:
        shared: dict[str, Translator] = {}
        number = 0
        for row in sheet.iterfind("{*}sheetData/{*}row"):
            number, column, found = int(row.get("r", number + 1)), 0, {}
            for cell in row.iterchildren("{*}c"):
                address = cell.get("r")
                column = column_index_from_string(address.rstrip("0123456789")) if address else column + 1
                value = self.value(cell)
                if (formula := cell.find("{*}f")) is not None:
                    address = f"{get_column_letter(column)}{number}"
                    if value != "":
                        self.results[title, address] = value
                    value = _formula(formula, address, number, shared)
                    if unit := self.unit(cell):
                        value = Formula(f"{value.relative}\0{unit}", f"{value} in {unit}")
                if value != "":
                    found[column] = value
            if found:
                yield number, found

    def unit(self, cell: Any) -> str:
        style = int(cell.get("s", 0))
        return self.units[style] if style < len(self.units) else ""

    def value(self, cell: Any) -> Value:
        kind, text = cell.get("t", "n"), cell.findtext("{*}v")
        if kind == "inlineStr":
            return _text(cell)
        if not text or kind == "str":
            return text or ""
        if kind == "s":
            return self.strings[int(text)]
        if kind in ("b", "e"):
            return _Error(text) if kind == "e" else text in ("1", "true")
        style = int(cell.get("s", 0))
        code = self.formats[style] if style < len(self.formats) else ""
        if kind != "d" and not code:
            unit, figure = self.unit(cell), _number(text)
            figure = figure.scaleb(2) if unit == "%" else figure
            written = f"{show(figure)}{' ' * unit.isalpha()}{unit}"
            return Measure(figure, unit, written) if unit else figure
        try:
            moment: Value = (
                from_ISO8601(text) if kind == "d" else from_excel(float(text), self.epoch, is_timedelta_format(code))
            )
        except (OverflowError, ValueError):
            return text if kind == "d" else _number(text)
        return moment.date() if isinstance(moment, datetime.datetime) and moment.time() == datetime.time() else moment

    def features(self, sheet: Any, links: dict[str, tuple[str, str]]) -> Iterator[Node]:
        for one in sheet.iterfind("{*}mergeCells/*"):
            yield _part("merge", "cells", cells=one.get("ref"))
        for one in sheet.iterfind("{*}hyperlinks/*"):
            target = links.get(_link(one), ("", None))[1]
            yield _part("link", "cells", cells=one.get("ref"), target=target, location=one.get("location"))
        for one in sheet.iterfind("{*}dataValidations/*"):
            rule = (one.get("type", "none"), one.get("operator", "between"), *("".join(f.itertext()) for f in one))
            yield _part("validation", "cells", cells=frozenset(one.get("sqref", "").split()), rule=rule)
        for one in sheet.iterfind("{*}conditionalFormatting/{*}cfRule"):
            rule = (one.get("type"), one.get("operator"), *(f.text for f in one.iterfind("{*}formula")))
            yield _part("highlight", cells=frozenset(one.getparent().get("sqref", "").split()), rule=rule)
        for one in sheet.iterfind("{*}headerFooter/*"):
            if text := squeeze(_PRINT_STYLE.sub(" ", one.text or "")):
                yield _part("margin", "place", place=etree.QName(one).localname, text=text)
        rows = tuple(one.get("r") for one in sheet.iterfind("{*}sheetData/{*}row[@hidden]") if _on(one, "hidden"))
        runs = [
            (int(one.get("min", 1)), int(one.get("max", 1)))
            for one in sheet.iterfind("{*}cols/*")
            if _on(one, "hidden")
        ]
        columns = tuple(
            get_column_letter(n) for n in sorted({n for a, b in runs for n in range(a, min(b, 16_384) + 1)})
        )
        if rows or columns:
            yield _part("hidden", rows=rows or None, columns=columns or None)

    def attachments(self, name: str, depth: int = 0) -> Iterator[Node]:
        for kind, target in self.links(name).values():
            if kind == "externalLinkPath":
                yield _part("external", target=target)
            elif target not in self.parts:
                continue
            elif kind in ("image", "vbaProject", "oleObject", "package"):
                yield _part("macros" if kind == "vbaProject" else "attachment", value=self.parts[target].data)
            elif kind == "table":
                table = self.xml(target)
                columns = tuple(one.get("name") for one in table.iter("{*}tableColumn"))
                yield _part("table", "name", name=table.get("displayName"), cells=table.get("ref"), columns=columns)
            elif kind == "comments":
                for one in self.xml(target).iter("{*}comment"):
                    fields = {"cell": one.get("ref"), VALUE: squeeze(_text(one))}
                    yield Node("comment", fields, key="cell", lane=FREE, weight=0.1, severity=Severity.MINOR)
            elif kind == "pivotTable":
                yield _part("pivot", "name", name=self.xml(target).get("name"))
            elif kind in ("drawing", "chart", "externalLink") and depth < 3:
                part = self.xml(target)
                ranges = tuple(one.text for one in part.iter("{*}f"))
                shapes = tuple(etree.QName(one).localname for one in part.iterfind(".//{*}plotArea/*"))
                text = squeeze(_text(part))
                if ranges or text:
                    types = tuple(shape for shape in shapes if shape.endswith("Chart"))
                    yield _part(kind, type=types or None, ranges=ranges or None, text=text or None)
                yield from self.attachments(target, depth + 1)


def _link(element: Any) -> str:
    return str(next((value for name, value in element.attrib.items() if name.endswith("}id")), ""))


def _formula(element: Any, address: str, row: int, shared: dict[str, Translator]) -> Formula:
    text, kind = "=" + (element.text or ""), element.get("t")
    try:
        if kind == "shared" and element.text:
            shared[element.get("si")] = Translator(text, address)
        elif kind == "shared":
            text = shared[element.get("si")].translate_formula(address)
    except (TokenizerError, TranslatorError, KeyError) as error:
        raise ValueError(f"the shared formula in {address} cannot be read") from error
    if kind in ("array", "dataTable"):
        text = f"{{{text}}} {' '.join(filter(None, map(element.get, ('ref', 'r1', 'r2'))))}"
    own = str(row)
    return Formula(_FORMULA_PIECE.sub(lambda found: f"{found[1]}\0" if found[2] == own else found[0], text), text)
