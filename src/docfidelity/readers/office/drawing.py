"""DrawingML, which all three programs share: shapes, their text, tables and charts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

from docfidelity.core import FREE, VALUE, Node, Tokens, number
from docfidelity.readers.office.markup import Markup, Tree, diagram_drawing, figure, parsed
from docfidelity.readers.office.origins import Division, Origin, setting
from docfidelity.readers.office.package import Element, Part, name_of, references
from docfidelity.readers.office.text import (
    PROSE,
    Mark,
    Piece,
    Reading,
    in_order,
    mark_node,
    placed,
    sentences_of,
    words_of,
)

SHAPES = ("sp", "pic", "cxnSp", "grpSp", "graphicFrame", "contentPart", "AlternateContent")
"""The elements that are shapes on a slide or a sheet."""

_PARAGRAPH = Division(None, echoes="blank_line", level="pPr/@lvl", format="pPr")
_NAMED = {
    "name": "*/cNvPr/@name",
    "alt": "*/cNvPr/@descr */cNvPr/@title",
    "hidden": "*/cNvPr/@hidden",
    "link": "*/cNvPr/hlinkClick */cNvPr/hlinkHover",
}
_SHAPE = Division(
    "format", "txBody/p", position="spPr/xfrm", image="blipFill/blip/@embed blipFill/blip/@link", **_NAMED
)
_GROUP = Division("format", " ".join(SHAPES), position="grpSpPr/xfrm", **_NAMED)
_FRAME = Division("format", position="xfrm", content="graphic", **_NAMED)
_TABLE = Division(
    "format", "graphic/graphicData/tbl/tr", position="xfrm", grid="graphic/graphicData/tbl/tblGrid", **_NAMED
)
_CHART_FRAME = Division("format", "graphic/graphicData/chart", position="xfrm", **_NAMED)
_ROW = Division("format", "tc")
_CELL = Division("format", "txBody/p", merge="@gridSpan @rowSpan @hMerge @vMerge")
_CHART = Division("layout", "chart/plotArea/*/ser", title="chart/title/tx", workbook="externalData")
_DATA = {"categories": ("cat", "xVal"), "values": ("val", "yVal", "bubbleSize")}
_SERIES = Division(
    "format",
    name="tx",
    ranges=" ".join(f"{holder}/*/f" for holders in (("tx",), *_DATA.values()) for holder in holders),
    **{field: " ".join(holders) for field, holders in _DATA.items()},
)


def drawing_pieces(paragraph: Element) -> Iterator[Piece]:
    for child in paragraph:
        name = name_of(child)
        if name == "r" and all(name_of(inner) in ("rPr", "t") for inner in child):
            text = child.find("{*}t")
            yield Piece("" if text is None else text.text or "", text, child)
        elif name == "br":
            yield Piece("\n", None, child)
        elif name not in ("pPr", "endParaRPr"):
            yield Piece("", child, None)


class Drawing:
    """Reads the shapes of one part."""

    def __init__(self, reading: Reading, part: Part) -> None:
        self._reading = reading
        self._part = part

    def shapes(self, holder: Element, depth: int = 0) -> list[Node]:
        self._reading.package.source.check_depth(depth)
        return [self.shape(child, depth) for child in holder if name_of(child) in SHAPES]

    def shape(self, element: Element, depth: int = 0) -> Node:
        start, name = self._reading.position, name_of(element)
        if name == "AlternateContent":
            named = element.find(".//{*}cNvPr")
            fields = {"name": None if named is None else named.get("name")}
            paragraphs = self.paragraphs_apart(element.iterfind("{*}Choice//{*}txBody/{*}p"))
            fields["content"] = self._reading.markup(self._part, element)
            span, origin = self._reading.since(start), Origin(self._part, element)
            return Node("shape", fields, paragraphs, span, key="name", meta=origin)
        if name == "grpSp":
            return self._node("group", element, _GROUP, start, self.shapes(element, depth + 1))
        if name != "graphicFrame":
            paragraphs = [self.paragraph(one) for one in element.iterfind("{*}txBody/{*}p")]
            return self._node("picture" if name == "pic" else "shape", element, _SHAPE, start, paragraphs)
        held = element.find("{*}graphic/{*}graphicData/*")
        if held is not None and name_of(held) == "tbl":
            return self._node("table", element, _TABLE, start, [self._row(row) for row in held.iterfind("{*}tr")])
        if chart := chart_part(self._part, held):
            frame = self._node("chart", element, _CHART_FRAME, start, [plot(self._reading, chart)])
            return frame.replace(weight=0)
        kind = "diagram" if held is not None and name_of(held) == "relIds" else "object"
        return self._node(kind, element, _FRAME, start, diagram_text(self._reading, self._part, held))

    def paragraphs_apart(self, elements: Iterable[Element]) -> list[Node]:
        """Return those with text of some paragraphs, and leave them out of the value that holds them."""
        worded = [one for one in elements if one.findtext("{*}r/{*}t")]
        self._reading.apart.update(worded)
        return [self.paragraph(one) for one in worded]

    def title(self, element: Element) -> Node:
        """Return a slide's title as its `heading`, whose value is its first paragraph."""
        shape = self._holder("heading", element, _SHAPE)
        return shape.replace(fields=_tidied(dict(shape.fields)), weight=1 if shape.get(VALUE) else 0.1)

    def _node(self, kind: str, element: Element, division: Division, start: int, children: list[Node]) -> Node:
        fields = _tidied(division.read(self._reading, self._part, element))
        weight = 1 if kind in ("picture", "diagram", "object") else 0.1
        origin = Origin(self._part, element, division)
        return Node(kind, fields, children, self._reading.since(start), key="name", weight=weight, meta=origin)

    def paragraph(self, element: Element, kind: str = "paragraph") -> Node:
        """Return a paragraph with its sentences, or, of another `kind`, with its words as its value."""
        reading, part = self._reading, self._part
        text = reading.text(element, drawing_pieces(element))
        fields = _PARAGRAPH.read(reading, part, element)
        fields["level"] = None if (level := setting(fields["level"])) == "0" else level
        if not text.string and (look := reading.run_properties(part, element, "endParaRPr")):
            fields["blank_line"] = Markup(sorted(look.items(), key=lambda entry: entry[0]))
        marks = list(reading.formats(part, text))
        for at, piece in placed(text):
            if piece.run is None and (markup := reading.markup(part, piece.element)):
                name = "field" if name_of(piece.element) == "fld" else "object"
                marks.append(mark_node(name, {"content": markup}, part, text, Mark(at, at, [piece])))
        sentences = sentences_of(text) if kind == "paragraph" else []
        if kind != "paragraph":
            fields[VALUE] = words_of(text)
        span, origin = (text.start, text.start + len(text.string)), Origin(part, element, _PARAGRAPH, text=text)
        return Node(kind, fields, [*sentences, *in_order(marks)], span, weight=0, meta=origin)

    def _row(self, element: Element) -> Node:
        start = self._reading.position
        cells = [self._holder("cell", cell, _CELL) for cell in element.iterfind("{*}tc")]
        fields = _ROW.read(self._reading, self._part, element)
        return Node("row", fields, cells, self._reading.since(start), meta=Origin(self._part, element, _ROW))

    def _holder(self, kind: str, element: Element, division: Division) -> Node:
        start, paragraphs = self._reading.position, element.findall("{*}txBody/{*}p")
        first = self.paragraph(paragraphs[0], "cell") if paragraphs else None
        others = [self.paragraph(one) for one in paragraphs[1:]]
        fields, origin = division.read(self._reading, self._part, element), Origin(self._part, element, division)
        if not paragraphs and element.find("{*}txBody") is not None:
            fields["without_paragraph"] = True
        return cell_node(first, others, fields, origin, self._reading.since(start)).replace(kind=kind)


def _tidied(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {"name": setting(fields["name"]) or None, "hidden": setting(fields["hidden"]) == "1" or None}


def cell_node(first: Node | None, others: list[Node], fields: dict[str, Any], origin: Origin, span: Any) -> Node:
    """Return a table's cell. Its first paragraph is its value, so that most cells have nothing below them."""
    if first is None:
        return Node("cell", fields, others, span, weight=0, meta=origin)
    own = {name if name == VALUE else f"paragraph_{name}": value for name, value in first.fields.items()}
    origin = Origin(origin.part, origin.element, origin.division, text=first.note(Origin).text, first=first)
    return Node(
        "cell", fields | own, [*first.children, *others], span, {VALUE: first.span or span}, weight=0, meta=origin
    )


def diagram_text(reading: Reading, owner: Part, element: Element | None) -> list[Node]:
    """Return the paragraphs of the SmartArt that an element names: those of its data, then those of its drawing."""
    links = (owner.links.get(link_id) for link_id in (() if element is None else references(element)))
    data = owner.target(next((link for link in links if link and link.kind == "diagramData"), None))
    parts = (data, owner.target(diagram_drawing(owner, data))) if data else ()
    roots = ((part, root) for part in parts if part and (root := parsed(part)) is not None)
    return [node for part, root in roots for node in Drawing(reading, part).paragraphs_apart(root.iter("{*}p"))]


def chart_part(owner: Part, element: Element | None) -> Part | None:
    """Return the chart that an element of a drawing names, if it is of the kind that is read by its series."""
    link = owner.link_of(element) if element is not None and name_of(element) == "chart" else None
    return owner.target(link) if link and link.kind == "chart" else None


def plot(reading: Reading, part: Part) -> Node:
    """Return what a chart shows. The frame that holds it gives its place."""
    root = part.root
    reading.covered.add(part)
    fields = _CHART.read(reading, part, root)
    kinds = [name_of(one) for one in root.iterfind("{*}chart/{*}plotArea/*") if name_of(one).endswith("Chart")]
    directions = [one.get("val", "col") for one in root.iter("{*}barDir")]
    named = set(references(root))
    if fields["title"] and not fields["title"].words() and root.find("{*}chart/{*}title//{*}strRef") is None:
        fields["title"] = None  # the chart makes one up
    fields["type"] = (*kinds, *directions)
    fields["style"] = reading.linked(part, [link for link in part.links.values() if link.id not in named])
    series = [_series(reading, part, one) for one in root.iterfind("{*}chart/{*}plotArea/*/{*}ser")]
    return Node("plot", fields, series, reading.here, weight=0.1, lane=FREE, meta=Origin(part, root, _CHART))


def _series(reading: Reading, part: Part, element: Element) -> Node:
    fields = _SERIES.read(reading, part, element)
    fields["name"] = " ".join(one.text or "" for one in element.iterfind("{*}tx//{*}v")) or None
    kinds = [one for one in element.getparent().getparent() if name_of(one).endswith("Chart")]
    fields["type"] = name_of(element.getparent()) if len(kinds) > 1 else None  # in a chart of bars and lines, say
    ranges = [one.text or "" for one in element.iterfind("*/*/{*}f")]
    fields["ranges"] = re.sub(r"'(\w+)'!", r"\1!", " ".join(ranges)) or None
    for field, holders in _DATA.items():
        points = [point for holder in holders for point in element.iterfind(f"{{*}}{holder}//{{*}}pt")]
        counts = [one.get("val") for holder in holders for one in element.iterfind(f"{{*}}{holder}//{{*}}ptCount")]
        length = [] if counts == [str(len(points))] else [f"of {', '.join(map(str, counts)) or 'some'}"]
        fields[field] = _Points([*_spaced(points), *length]) if points else None
    codes = [Tree("formatCode", (), (one.text,)) for one in element.iterfind("*//{*}formatCode")]
    codes = [code for code in codes if code.content != ("General",)]
    fields["number_format"] = Markup(("", code) for code in codes) if codes else None
    return Node("series", fields, span=reading.here, key="name", meta=Origin(part, element, _SERIES))


def _spaced(points: list[Element]) -> Iterator[Any]:
    """Yield the values of a chart's points, and the index of each that does not follow the one before it."""
    expected = "0"
    for point in points:
        if (index := point.get("idx", expected)) != expected:
            yield f"#{index}"
        yield number(figure(point.findtext("{*}v") or ""))
        expected = str(int(index) + 1) if index.isdecimal() else ""


class _Points(Tokens):
    __slots__ = ()

    def grade(self, removed: Any, added: Any) -> Any:
        old, new = (PROSE.words(str(Tokens(side))).items for side in (removed, added))
        return PROSE.grade(old, new)
