"""What a paragraph holds beside its words: links, fields, controls, tracked changes, references and drawings."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from docfidelity.core import Node, Severity, squeeze
from docfidelity.readers import office
from docfidelity.readers.office import Division, Element, Mark, Part, Piece, Reading, Text, attribute, name_of

_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_WRAPPERS = {
    "hyperlink": "link",
    "ins": "insertion",
    "moveTo": "insertion",
    "sdt": "control",
    "fldSimple": "field",
    **dict.fromkeys(("smartTag", "customXml", "dir", "bdo"), "tag"),
}
_POINTS = {
    "footnoteReference": "footnote_reference",
    "endnoteReference": "endnote_reference",
    "commentReference": "comment_reference",
    "oMath": "equation",
    "oMathPara": "equation",
    "br": "break",
    "del": "deletion",
    "moveFrom": "deletion",
}
_RANGES = {"bookmark": "bookmark", "commentRange": "comment_range"}
_FRAME = Division(
    "layout",
    "graphic/graphicData/chart",
    alt="docPr/@descr docPr/@title",
    image="graphic/graphicData/pic/blipFill/blip/@embed graphic/graphicData/pic/blipFill/blip/@link",
)
_OLD_FRAME = Division("layout")


def pieces(parent: Element, wrappers: tuple[Element, ...] = ()) -> Iterator[Piece]:
    for child in parent:
        name = name_of(child)
        if name == "r":
            held = [inner for inner in child if name_of(inner) != "rPr"]
            yield from (Piece(_characters(inner), inner, child, wrappers) for inner in held)
            if not held:
                yield Piece("", None, child, wrappers)
        elif name in _WRAPPERS:
            holder = child.find("{*}sdtContent") if name == "sdt" else child
            inside = [] if holder is None else list(pieces(holder, (*wrappers, child)))
            yield from inside or [Piece("", child, None, wrappers)]
        elif name != "pPr" and name not in office.WRAPPER_SETTINGS:
            yield Piece("", child, None, wrappers)


def _characters(element: Element) -> str:
    name = name_of(element)
    if name != "t":
        plain = name != "br" or set(element.values()) <= {"textWrapping"}
        return office.CHARACTERS.get(name, "") if plain else ""
    text: str = element.text or ""
    trimmed = text.strip(" \t\r\n")  # as Word does, unless it is told not to
    if trimmed == text:
        return text
    spaces = (one.get(_SPACE) for one in (element, *element.iterancestors()))
    return text if next(filter(None, spaces), None) == "preserve" else trimmed


def range_of(element: Element) -> tuple[str, str, bool] | None:
    """For the start or the end of a bookmark or the like, return its kind, what pairs the two, and if it starts."""
    name = name_of(element)
    stem = name.removesuffix("Start").removesuffix("End")
    if stem == name:
        return None
    return _RANGES.get(stem, "range"), f"{stem} {attribute(element, 'id')}", name.endswith("Start")


class Inlines:
    """Reads the marks of the paragraphs of one part, in their order. `blocks` reads the content of a text box."""

    def __init__(self, reading: Reading, part: Part, blocks: Callable[[Element], list[Node]]) -> None:
        self._reading, self._part, self._blocks = reading, part, blocks
        starts = part.root.iter("{*}bookmarkStart")
        names = {f"bookmark {attribute(one, 'id')}": attribute(one, "name") for one in starts}
        self._bookmarks = names

    def is_trace(self, pairing: str) -> bool:
        """Whether a range is the bookmark in which Word keeps the place of the last edit."""
        return self._bookmarks.get(pairing) == "_GoBack"

    def range_fields(self, element: Element, pairing: str, *, starts: bool) -> dict[str, Any]:
        if starts and pairing in self._bookmarks and len(element.attrib) == 2:
            return {"name": self._bookmarks[pairing]}
        return {
            "name": self._bookmarks.get(pairing),
            "details": self._reading.markup(self._part, element) if starts else None,
        }

    def marks(self, text: Text) -> list[Node]:
        nodes = list(self._reading.formats(self._part, text))
        if any(piece.wrappers or not piece.text for piece in text.pieces):
            placed = list(office.placed(text))
            points = [(at, piece) for at, piece in placed if not piece.text and piece.element is not None]
            nodes += (*self._wrapped(text, placed), *self._fields(text, points), *self._points(text, points))
        return office.in_order(nodes)

    def _node(self, kind: str, fields: dict[str, Any], text: Text, mark: Mark, **origin: Any) -> Node:
        return office.mark_node(kind, fields, self._part, text, mark, **origin)

    def _wrapped(self, text: Text, placed: list[tuple[int, Piece]]) -> Iterator[Node]:
        marks: dict[Element, Mark] = {}
        for at, piece in placed:
            for wrapper in piece.wrappers:
                marks.setdefault(wrapper, Mark(at, at, wrappers=[wrapper])).end = at + len(piece.text)
        joined: list[tuple[str, dict[str, Any], Mark]] = []
        for wrapper, mark in marks.items():
            kind, fields = _WRAPPERS[name_of(wrapper)], self._wrapper_fields(wrapper)
            last = joined[-1] if joined and kind in ("link", "insertion") else None
            if last and last[:2] == (kind, fields) and last[2].end == mark.start:
                last[2].end = mark.end
                last[2].wrappers.append(wrapper)
            else:
                joined.append((kind, fields, mark))
        return (self._node(kind, fields, text, mark) for kind, fields, mark in joined)

    def _wrapper_fields(self, wrapper: Element) -> dict[str, Any]:
        name, attributes = name_of(wrapper), dict(self._reading.attributes(self._part, wrapper))
        if name == "hyperlink":
            address, anchor = attributes.pop("id", None), attributes.pop("anchor", None)
            attributes.pop("history", None)
            return {"target": f"{address or ''}{f'#{anchor}' if anchor else ''}", **attributes}
        if name == "fldSimple":
            return {"instruction": squeeze(str(attributes.pop("instr", ""))), **attributes}
        settings = [child for child in wrapper if name_of(child) in office.WRAPPER_SETTINGS]
        return {**attributes, "settings": self._reading.markup(self._part, *settings)}

    def _fields(self, text: Text, points: list[tuple[int, Piece]]) -> Iterator[Node]:
        """A field is its `begin`, its instruction, a `separate`, its result and an `end`, maybe paragraphs later."""
        opened: list[Mark] = []
        for at, piece in points:
            name = name_of(piece.element)
            if name not in ("fldChar", "instrText"):
                continue
            step = attribute(piece.element, "fldCharType")
            if step == "begin":
                opened.append(Mark(at, at, [piece]))
            elif not opened:
                fields = {"content": self._reading.markup(self._part, piece.element)}
                yield self._node("field_end", fields, text, Mark(at, at, [piece]))
            elif step == "end":
                mark = opened.pop()
                mark.end, mark.closing = at, [piece]
                yield self._field(text, mark)
            else:
                opened[-1].opening.append(piece)
        yield from (self._field(text, mark) for mark in opened)

    def _field(self, text: Text, mark: Mark) -> Node:
        reading, own = self._reading, [*mark.opening, *mark.closing]
        begin = own[0].element
        looks = {entry for piece in own for entry in reading.run_properties(self._part, piece.run).items()}
        steps = [attribute(piece.element, "fldCharType") for piece in own]
        fields = {
            "instruction": squeeze("".join(piece.element.text or "" for piece in own)),
            **{name: value for name, value in reading.attributes(self._part, begin) if name != "fldCharType"},
            "form": reading.markup(self._part, *begin),
            "format": office.Markup(sorted(looks, key=repr)) if looks else None,
            "runs_on": None if mark.closing else True,
            "without_result": None if "separate" in steps else True,
        }
        return self._node("field", fields, text, mark)

    def _points(self, text: Text, points: list[tuple[int, Piece]]) -> Iterator[Node]:
        ranges: dict[str, tuple[str, Mark]] = {}
        deletions: list[Mark] = []
        for at, piece in points:
            element, name = piece.element, name_of(piece.element)
            if name in ("fldChar", "instrText", "t", ""):
                continue
            if bound := range_of(element):
                yield from self._bound(text, at, piece, bound, ranges)
            elif _POINTS.get(name) == "deletion":
                _add_deletion(deletions, at, piece)
            elif name in ("drawing", "pict", "object", "AlternateContent"):
                yield self._drawing(text, Mark(at, at, [piece]))
            elif content := self._reading.markup(self._part, element):
                fields = {"content": content, "format": self._look(piece)}
                yield self._node(_POINTS.get(name, "object"), fields, text, Mark(at, at, [piece]))
        for pairing, (kind, mark) in ranges.items():
            fields = self.range_fields(mark.opening[0].element, pairing, starts=True)
            yield self._node(kind, {**fields, "runs_on": None if mark.closing else True}, text, mark)
        yield from (self._deletion(text, mark) for mark in deletions)

    def _bound(
        self, text: Text, at: int, piece: Piece, bound: tuple[str, str, bool], ranges: dict[str, tuple[str, Mark]]
    ) -> Iterator[Node]:
        kind, pairing, starts = bound
        if self.is_trace(pairing):
            return
        if starts and pairing not in ranges:
            ranges[pairing] = kind, Mark(at, at, [piece])
        elif not starts and pairing in ranges and not ranges[pairing][1].closing:
            ranges[pairing][1].end, ranges[pairing][1].closing = at, [piece]
        else:
            fields = self.range_fields(piece.element, pairing, starts=starts)
            yield self._node(kind if starts else f"{kind}_end", fields, text, Mark(at, at, [piece]))

    def _look(self, piece: Piece) -> office.Markup | None:
        properties = self._reading.run_properties(self._part, piece.run)
        return office.Markup(sorted(properties.items(), key=lambda entry: entry[0])) if properties else None

    def _deletion(self, text: Text, mark: Mark) -> Node:
        elements = [piece.element for piece in mark.opening]
        fields = {
            "text": "".join(one.text or "" for element in elements for one in element.iter("{*}delText", "{*}t")),
            **dict(self._reading.attributes(self._part, elements[0])),
            "content": self._reading.markup(self._part, *(child for element in elements for child in element)),
        }
        return self._node("deletion", fields, text, mark).replace(severity=Severity.MAJOR)

    def _drawing(self, text: Text, mark: Mark) -> Node:
        reading, part, element = self._reading, self._part, mark.opening[0].element
        frame = _frame(element)
        division = _OLD_FRAME if frame is element else _FRAME
        held = frame.find("{*}graphic/{*}graphicData/*")
        children = office.diagram_text(reading, part, held)
        fields = division.read(reading, part, frame) | {"format": self._look(mark.opening[0])}
        for box in text_boxes(frame):
            start, blocks = reading.position, self._blocks(box)
            children.append(Node("text_box", {}, blocks, reading.since(start), weight=0, meta=office.Origin(part, box)))
        kind = {"pic": "picture", "relIds": "diagram"}.get("" if held is None else name_of(held), "shape")
        if chart := office.chart_part(part, held):
            kind, children = "chart", [office.plot(reading, chart)]
        elif held is not None and name_of(held) == "chart":
            fields["content"] = reading.markup(part, held)
        node = self._node(kind, fields, text, mark, element=frame, division=division)
        return node.replace(children=children, weight=0.1 if kind == "shape" else 1)


def _add_deletion(deletions: list[Mark], at: int, piece: Piece) -> None:
    """Word cuts one deletion in two wherever it would cut a run."""

    def maker(one: Piece) -> tuple[str | None, ...]:
        return name_of(one.element), attribute(one.element, "author"), attribute(one.element, "date")

    if deletions and deletions[-1].start == at and maker(deletions[-1].opening[0]) == maker(piece):
        deletions[-1].opening.append(piece)
    else:
        deletions.append(Mark(at, at, [piece]))


def _frame(element: Element) -> Element:
    """Return the `inline` or `anchor` that is all of a drawing, or else the element itself."""
    inner = element
    while name_of(inner) in ("AlternateContent", "Choice", "drawing"):
        held = [child for child in inner if not office.is_spare(child)]
        if len(held) != 1:
            break
        inner = held[0]
    return inner if name_of(inner) in ("inline", "anchor") else element


def text_boxes(element: Element) -> Iterator[Element]:
    for child in element:
        if name_of(child) == "txbxContent":
            yield child
        elif not office.is_spare(child):
            yield from text_boxes(child)
