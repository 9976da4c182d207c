"""Reads a table from the tree of any format that can hold one, so that two formats can be compared cell by cell."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from docfidelity.core.load.document import Document
from docfidelity.core.model.source import Range, Source
from docfidelity.core.model.tree import COMMENT, FREE, VALUE, Node
from docfidelity.core.model.values import Tokens, Value, number, show, squeeze
from docfidelity.core.paths.place import Place
from docfidelity.guard.policy.values.notation import data_of, is_packed, source_of

_NUMERAL = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")
_CODE = re.compile(r"0[0-9]+")
_MARKDOWN_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_LAYOUT = frozenset({"header", "blank", "heading", COMMENT})


class _Cell(NamedTuple):
    value: Value
    """As its format reads it. In a format without types, this is only a guess."""
    text: str
    span: Range | None
    is_typed: bool = False


class _Row(NamedTuple):
    place: Place
    cells: dict[str, _Cell]


class Table(NamedTuple):
    source: Source
    columns: list[str]
    rows: list[_Row]
    others: list[Place]
    """What else the file holds, but for headings and comments."""


def tables_of(document: Document) -> list[Table] | None:
    """Return the one table of each file, or None if a file holds none, or several."""
    top = Place(document.root)
    tables = [_table(place, source_of(place, document.main)) for place in ([top] if document.main else top.children())]
    return None if None in tables else [table for table in tables if table]


def _table(top: Place, source: Source) -> Table | None:
    holders, others = [], []
    stack = [top]
    while stack:
        place = stack.pop()
        kinds = {child.kind for child in place.node.children} - {COMMENT}
        is_list = place.node.kind in ("array", "stream") or (place is top and kinds and not _has_members(place.node))
        if kinds & {"row", "header"} or (is_list and kinds == {"object"}):
            holders.append(place)
        elif place.node.children and not place.node.weight:
            stack += place.children()
        elif place.node.kind not in _LAYOUT and place is not top:
            others.append(place)
    if len(holders) != 1:
        return None
    source = source_of(holders[0], source)
    header = next((child for child in holders[0].node.children if child.kind == "header"), None)
    titles = [cell.name or _text_cell(cell, source).text for cell in data_of(header)] if header else []
    rows = []
    for place in holders[0].children():
        if place.node.kind in ("row", "object"):
            if any(node.kind == "array" for node in place.node.walk()):
                return None
            rows.append(_Row(place, dict(_cells(place.node, titles, source))))
        elif place.node.kind not in _LAYOUT:
            others.append(place)
    if is_packed(source):  # a workbook's theme, styles and settings are no data
        others = [place for place in others if place.node.kind == "note"]
    return Table(source, list(dict.fromkeys([*titles, *(name for row in rows for name in row.cells)])), rows, others)


def _has_members(node: Node) -> bool:
    return any(child.key is None for child in node.children if child.kind != COMMENT)


def _cells(row: Node, titles: Sequence[str], source: Source, prefix: str = "") -> Iterator[tuple[str, _Cell]]:
    spans = row.field_spans()
    for name, value in row.fields.items():
        if name in titles or not name.startswith("@"):  # the others only say how the cells are written
            text = _unquoted(source, spans.get(name)) or show(value)
            yield name, _Cell(value, text, spans.get(name), is_packed(source))
    for n, child in enumerate(data_of(row)):
        name = prefix + (child.name or (titles[n] if n < len(titles) else f"column{n + 1}"))
        if child.kind == "object":
            yield from _cells(child, (), source, f"{name}.")
        elif child.kind == "scalar":
            value = child.fields[VALUE]
            value = None if show(value) == "null" and not isinstance(value, str) else value
            yield name, _Cell(value, show(value), child.field_spans().get(VALUE), is_typed=True)
        else:
            yield name, _text_cell(child, source)


def _unquoted(source: Source, span: Range | None) -> str:
    text = source.text[span[0] : span[1]].strip() if span and not is_packed(source) else ""
    return text[1:-1].replace('""', '"') if text.startswith('"') and text.endswith('"') else text


def _text_cell(cell: Node, source: Source) -> _Cell:
    """Read a cell of running text as it is written: a dash or a star in it is data."""
    value = cell.fields.get(VALUE)
    if not (cell.span and isinstance(value, Tokens)):
        return _Cell(show(value), show(value), cell.span)
    text = _MARKDOWN_ESCAPE.sub(r"\1", source.text[cell.span[0] : cell.span[1]].strip())
    return _Cell(None, re.sub(r"<br ?/?>", "\n", text), cell.span)


class Columns:
    """Gives the cells of another table the original's values, wherever they are just another way to write those."""

    def __init__(self, tables: Sequence[Table]) -> None:
        cells = [(name, cell) for table in tables for row in table.rows for name, cell in row.cells.items()]
        self._coded = {name for name, cell in cells if _CODE.fullmatch(cell.text)}
        self._key = next((row.place.node.key for table in tables for row in table.rows), None) or None
        self._known: dict[tuple[str, str], Value] = {}
        for name, cell in cells:
            value = self._own(name, cell)
            for text in (cell.text, squeeze(cell.text), _MARKDOWN_ESCAPE.sub(r"\1", cell.text)):
                self._known.setdefault((name, text), value)
            self._known[name, cell.text] = value

    def _own(self, name: str, cell: _Cell) -> Value:
        if cell.text.lower() in ("true", "false"):
            return cell.text.lower()
        if isinstance(cell.value, Decimal | int):
            return Decimal(cell.value)
        if cell.value is None and name not in self._coded and _NUMERAL.fullmatch(cell.text):
            return Decimal(cell.text)
        return (cell.value if isinstance(cell.value, str) else cell.text) or None

    def _value(self, name: str, cell: _Cell) -> Value:
        text = cell.text
        if cell.is_typed and isinstance(cell.value, Decimal) and "." in text:
            text = text.rstrip("0").removesuffix(".")  # the number 3.10 is 3.1 to its readers
        if (name, text) in self._known:
            return self._known[name, text]
        return number(text) if _NUMERAL.fullmatch(text) else self._own(name, cell)

    def records(self, tables: Sequence[Table], *, ordered: bool) -> Iterator[tuple[Node, Place]]:
        """Yield each row as a plain record, with the place that it was read from."""
        lane = None if ordered else FREE
        for table in tables:
            for place, cells in table.rows:
                fields = {name: self._value(name, cell) for name, cell in cells.items()}
                spans = {name: cell.span for name, cell in cells.items() if cell.span}
                yield Node("row", fields, (), place.node.span, spans, self._key, source=table.source, lane=lane), place

    def others(self, tables: Sequence[Table]) -> Iterator[tuple[Node, Place]]:
        """Yield what the files hold beside their tables, as text."""
        for table in tables:
            for place in table.others:
                values = (
                    value for node in place.node.walk() if node.kind != "formatting" for value in node.fields.values()
                )
                text = " ".join(map(show, values))
                yield Node(place.node.kind, {VALUE: text}, span=place.node.span, source=table.source, lane=FREE), place
