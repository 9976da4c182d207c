"""What a sheet holds beside its cells: rules, links, tables, comments, drawings, pivot tables and sparklines."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import attrs

from docfidelity.core import FREE, VALUE, Node, Severity, Value, squeeze
from docfidelity.domains.spreadsheet.workbook.cells import text_of
from docfidelity.domains.spreadsheet.workbook.references import LAST_COLUMN, column_letters, relative
from docfidelity.domains.spreadsheet.workbook.sheet import Sheet
from docfidelity.readers import office
from docfidelity.readers.office import Division, Element, Markup, Origin, Part, is_on, name_of

IN_SHEET = """mergeCells hyperlinks dataValidations conditionalFormatting headerFooter drawing legacyDrawing tableParts
extLst/+sparklineGroups extLst/+dataValidations extLst/+conditionalFormattings"""
"""The paths in a sheet's part that these nodes stand for."""
ANCHOR = Division("anchor", " ".join([*office.SHAPES, "clientData"]))
PIVOT_CACHE = Division(VALUE, "cacheSource @refreshOnLoad @recordCount")
PIVOT_SOURCE = Division(None, source="cacheSource")
BOX_SETTINGS = ("width", "height", "margin-left", "margin-top")
"""What gives the size and the place in the style of a comment's box."""

_POINTS = {"pt": 1, "px": 0.75, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4}
_PRINT_STYLE = re.compile(r'&(?:"[^"]*"|[0-9]+|K\w{6}|[LCRBIU])')
_LINK = Division("format", "@ref @id @location @display")
_VALIDATION = Division("format", "@sqref sqref @type @operator formula1 formula2")
_RULE = Division("format", "@type @operator formula f extLst/+id")
_SPARKLINES = Division("format", "sparklines")
_COLUMN = "tableColumns/tableColumn"
_TABLE = Division(
    "format",
    "autoFilter/@ref",
    name="@name @displayName",
    columns=f"{_COLUMN}/@name",
    formulas=f"{_COLUMN}/calculatedColumnFormula {_COLUMN}/totalsRowFormula {_COLUMN}/@totalsRowFunction",
    cells="@ref",
    filter="autoFilter sortState",
)
_PIVOT = Division(
    "layout",
    name="@name",
    cells="location/@ref",
    values="dataFields",
    fields="rowFields colFields pageFields filters",
    items="pivotFields",
)


class Features:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet, self._book, self._part, self._root = sheet, sheet.book, sheet.part, sheet.part.root

    def nodes(self) -> Iterator[Node]:
        yield from self._ranges()
        yield from self._highlights()
        yield from self._margins_and_hidden()
        yield from self._tables()
        yield from self._comments_and_controls()
        for entry in self._root.iterfind("{*}drawing"):
            if part := self._part.target(self._part.link_of(entry)):
                yield from self._drawing(part)

    def _node(self, kind: str, origin: Origin, key: str | None = None, **fields: Value) -> Node:
        return office.definition(self._book, kind, origin, key, **fields).replace(weight=0.1)

    def _own(self, element: Element, division: Division | None = None) -> Origin:
        return Origin(self._part, element, division)

    def _ranges(self) -> Iterator[Node]:
        root = self._root
        for one in root.iterfind("{*}mergeCells/*"):
            yield self._node("merge", self._own(one), "cells", cells=one.get("ref"))
        for one in root.iterfind("{*}hyperlinks/*"):
            link = self._part.link_of(one)
            fields = {"cells": one.get("ref"), "target": link and link.target, "location": one.get("location")}
            yield self._node("link", self._own(one, _LINK), "cells", **fields)
        for one in root.iter("{*}dataValidation"):
            formulas = [relative("".join(inner.itertext()).strip(), 0) for inner in one if name_of(inner) != "sqref"]
            rule = (one.get("type", "none"), one.get("operator", "between"), *filter(None, formulas))
            yield self._node("validation", self._own(one, _VALIDATION), "cells", cells=_cells(one), rule=rule)
        for one in root.iter("{*}sparklineGroup"):
            lines = one.findall("{*}sparklines/*")
            cells = tuple(line.findtext("{*}sqref") for line in lines)
            ranges = tuple(relative(line.findtext("{*}f") or "", 0) for line in lines)
            yield self._node("sparkline", self._own(one, _SPARKLINES), cells=cells, ranges=ranges)

    def _highlights(self) -> Iterator[Node]:
        """Yield the conditional formats in the order of their priority, whose numbers then do not matter."""
        rules = [(int(rule.get("priority", 0)), rule) for rule in self._root.iter("{*}cfRule")]
        for priority, one in sorted(rules, key=lambda pair: pair[0]):
            formulas = (relative(inner.text or "", 0) for inner in one if name_of(inner) in ("formula", "f"))
            fields: dict[str, Any] = {
                "cells": _cells(one.getparent()),
                "rule": (one.get("type"), one.get("operator"), *formulas),
            }
            yield self._node("highlight", self._own(one, _RULE), **fields).replace(
                lane="highlight" if priority else FREE
            )

    def _margins_and_hidden(self) -> Iterator[Node]:
        for one in self._root.iterfind("{*}headerFooter/*"):
            if written := (one.text or "").strip():
                fields = {
                    "text": squeeze(_PRINT_STYLE.sub(" ", written)),
                    "format": " ".join(_PRINT_STYLE.findall(written)),
                }
                yield self._node("margin", self._own(one), "place", place=name_of(one), **fields)
        rows = tuple(map(str, self._sheet.cells.hidden_rows))
        hidden = {n for one in self._root.iterfind("{*}cols/*") if is_on(one.get("hidden")) for n in column_run(one)}
        if rows or hidden:
            columns = tuple(map(column_letters, sorted(hidden)))
            yield self._node("hidden", Origin(self._part), rows=rows or None, columns=columns or None)

    def _tables(self) -> Iterator[Node]:
        book, owner = self._book, self._part
        for entry in self._root.iterfind("{*}tableParts/*"):
            if (link := owner.link_of(entry)) and (part := owner.target(link)):
                book.labels[part] = f"table {part.root.get('displayName')}"
                columns = tuple(one.get("name") for one in part.root.iter("{*}tableColumn"))
                fields = {"name": part.root.get("displayName"), "cells": part.root.get("ref"), "columns": columns}
                yield self._node("table", office.whole_part(owner, link, part, _TABLE, entry), "name", **fields)
        for link, part in owner.related("pivotTable"):
            book.labels[part] = f"pivot table {part.root.get('name')} of {self._sheet.name}"
            cache, place = part.first("pivotCacheDefinition"), part.root.find("{*}location")
            fields = PIVOT_SOURCE.read(book, cache, cache.root) if cache else {}
            fields |= {"name": part.root.get("name"), "cells": None if place is None else place.get("ref")}
            yield self._node("pivot", office.whole_part(owner, link, part, _PIVOT), "name", **fields)

    def _comments_and_controls(self) -> Iterator[Node]:
        """A comment's box and a form's button are both shapes of an old drawing in VML."""
        book, boxes = self._book, {}
        for entry in self._root.iterfind("{*}legacyDrawing"):
            if not (part := self._part.target(self._part.link_of(entry))):
                continue
            book.covered.add(part)
            if (root := office.parsed(part)) is None:
                yield self._node("control", Origin(part), content=part.data)
            for shape in () if root is None else root.iterchildren("{*}shape", "{*}group", "{*}rect", "{*}oval"):
                if cell := box_cell(shape):
                    boxes[cell] = part, shape
                else:
                    yield self._node(
                        "control", Origin(part, shape), content=book.markup(part, *shape), position=shape.get("style")
                    )
        for _, part in self._part.related("comments"):
            book.covered.add(part)
            authors = [one.text for one in part.root.iterfind("{*}authors/*")]
            for one in part.root.iter("{*}comment"):
                index, text, box = int(one.get("authorId", 0)), one.find("{*}text"), boxes.get(one.get("ref"))
                fields = {"cell": one.get("ref"), VALUE: squeeze(text_of(one)), "author": [*authors[index:], None][0]}
                fields["format"] = None if text is None else book.runs(part, text)
                fields["shown"] = (box and box[1].find(".//{*}Visible") is not None) or None
                fields["box"] = _box_layout(box[1]) if box else None
                yield self._node("comment", Origin(part, one), "cell", **fields).replace(severity=Severity.MINOR)

    def _drawing(self, part: Part) -> Iterator[Node]:
        book, drawing = self._book, office.Drawing(self._book, part)
        book.labels[part] = f"the drawing of {self._sheet.name}"
        for anchor in part.root.iterchildren("*"):
            held = (
                [anchor]
                if name_of(anchor) == "AlternateContent"
                else [one for one in anchor if name_of(one) in office.SHAPES]
            )
            for element in held:
                node = drawing.shape(element)
                place = {} if element is anchor else ANCHOR.read(book, part, anchor)
                if element is not anchor and anchor.find("{*}clientData") is None:
                    place["without_client_data"] = True  # Excel then discards the whole drawing
                yield node.replace(
                    kind="attachment" if node.kind == "picture" else node.kind,
                    fields={**node.fields, **place},
                    lane=FREE,
                    weight=0.1,
                    meta=attrs.evolve(node.note(Origin), entry=anchor),
                )


def _cells(element: Element) -> frozenset[str]:
    return frozenset((element.get("sqref") or element.findtext("{*}sqref") or "").split())


def box_cell(shape: Element) -> str | None:
    """Return the cell whose comment a shape of VML shows, if it is such a box."""
    data = shape.find("{*}ClientData")
    if data is None or data.get("ObjectType") != "Note":
        return None
    return f"{column_letters(int(data.findtext('{*}Column') or 0) + 1)}{int(data.findtext('{*}Row') or 0) + 1}"


def box_style(shape: Element) -> dict[str, str]:
    """Return the settings in the `style` of a shape of VML."""
    settings = (one.partition(":") for one in shape.get("style", "").split(";"))
    return {name.strip(): value.strip() for name, _, value in settings if value}


def box_anchor(shape: Element) -> list[int]:
    """Return the column, its offset, the row and its offset for each of a box's two corners, or else nothing."""
    numbers = [int(one) for one in re.findall(r"-?[0-9]{1,9}", shape.findtext("{*}ClientData/{*}Anchor") or "")]
    return numbers if len(numbers) == 8 else []


def _box_layout(shape: Element) -> Markup:
    """Return a box's size and place. Its corners count from its cell, so they stay the same when rows come or go."""
    style, anchor = box_style(shape), box_anchor(shape)
    names = ("width", "height") if anchor else BOX_SETTINGS  # the margins only repeat an anchor
    entries = [(name, _in_points(style[name])) for name in names if name in style]
    if anchor:
        column, row = (int(shape.findtext(f"{{*}}ClientData/{{*}}{name}") or 0) for name in ("Column", "Row"))
        corners = (number - start for number, start in zip(anchor, (column, 0, row, 0) * 2, strict=True))
        entries.append(("corners", ", ".join(map(str, corners))))
    return Markup(entries)


def _in_points(length: str) -> str:
    match = re.fullmatch(r"(-?[0-9]*\.?[0-9]+)(pt|px|in|cm|mm)", length)
    return f"{round(float(match[1]) * _POINTS[match[2]], 2):g}pt" if match else length


def column_run(element: Element) -> range:
    return range(int(element.get("min", 1)), min(int(element.get("max", 1)), LAST_COLUMN) + 1)


def widths(sheet: Sheet) -> Markup | None:
    """Return the widths and formats of the columns, as the longest runs of equal ones."""
    looks: dict[int, Markup] = {}  # openpyxl may state a column again within a run, and the later one counts
    for one in sheet.part.root.iterfind("{*}cols/*"):
        attributes = dict(sheet.book.attributes(sheet.part, one))
        settings = {name: attributes.get(name) for name in ("width", "outlineLevel", "collapsed")}
        settings["format"] = sheet.book.styles.look(int(one.get("style", 0)))
        looks |= dict.fromkeys(column_run(one), Markup(pair for pair in settings.items() if pair[1]))
    entries = []
    for look, run in groupby(range(1, max(looks, default=0) + 1), looks.get):
        first, *others = run
        letters = column_letters(first) + (f":{column_letters(others[-1])}" if others else "")
        entries += [(f"{letters} {name}", value) for name, value in (look.entries if look else ())]
    return Markup(entries) if entries else None
