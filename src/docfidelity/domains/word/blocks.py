"""The paragraphs, tables and controls of one part: the body, a header, the notes or the comments."""

from __future__ import annotations

from functools import cache

from docfidelity.core import VALUE, Node, Severity
from docfidelity.domains.word.inline import Inlines, pieces, range_of
from docfidelity.readers import office
from docfidelity.readers.office import Division, Element, Origin, Part, Reading, attribute, name_of

ITEM = "list item"

_PARAGRAPH = Division(
    None,
    "pPr/cnfStyle pPr/sectPr/headerReference pPr/sectPr/footerReference",
    echoes="role",
    style="pPr/pStyle",
    numbering="pPr/numPr",
    level="pPr/outlineLvl",
    tracked="pPr/rPr/ins pPr/rPr/del pPr/rPr/moveFrom pPr/rPr/moveTo pPr/pPrChange",
    page_setup="pPr/sectPr",
    format="pPr",
)
_TABLE = Division(None, format="tblPr", grid="tblGrid")
_ROW = Division(None, "trPr/cnfStyle", tracked="trPr/ins trPr/del", format="trPr tblPrEx")
_CELL = Division(None, "tcPr/cnfStyle", merge="tcPr/gridSpan tcPr/vMerge tcPr/hMerge", format="tcPr")
_CONTROL = Division(None, settings="sdtPr sdtEndPr")
_SETTINGS = ("tblPr", "tblGrid", "trPr", "tblPrEx", "tcPr")
_BODY_TEXT = "9"  # the outline level of a paragraph that is no heading
_LONGEST_CHAIN = 20  # of styles based on each other, which may come round


class Styles:
    """Tells by its style what a paragraph is in the outline."""

    def __init__(self, part: Part | None, original: Styles | None = None) -> None:
        styles = part.root.iterfind("{*}style") if part else ()
        self._by_id = {attribute(style, "styleId"): style for style in styles}
        self._ids = {(self.name(style_id) or "").lower(): style_id for style_id in self._by_id}
        self._original = original
        self._inherited = cache(self._inherited_role)

    def __contains__(self, style_id: str | None) -> bool:
        return style_id in self._by_id

    def name(self, style_id: str | None) -> str | None:
        style = self._by_id.get(style_id)
        return style_id if style is None else attribute(style.find("{*}name"), "val") or style_id

    def in_original(self, style_id: str | None) -> str | None:
        """Return the original's id of a style. LibreOffice gives styles other ids, and capitals to their names."""
        known = self._original._ids if self._original and style_id else {}
        return known.get((self.name(style_id) or "").lower())

    def used_name(self, style_id: str | None) -> str | None:
        """Return the name by which a paragraph has a style. Another spelling of it counts where it is defined."""
        own_id = self.in_original(style_id)
        return self._original.name(own_id) if self._original and own_id else self.name(style_id)

    def role(self, paragraph: Element) -> str | None:
        """Return `heading 2` or the like, or `list item`, or None."""
        if (properties := paragraph.find("{*}pPr")) is None:
            return None
        level, listed = _outline(properties)
        inherited_level, inherited_list = self._inherited(attribute(properties.find("{*}pStyle"), "val"))
        level, listed = level or inherited_level, listed or inherited_list
        if level and level.isdecimal() and level != _BODY_TEXT:
            return f"heading {int(level) + 1}"
        return ITEM if listed not in (None, "0") else None

    def _inherited_role(self, style_id: str | None) -> tuple[str | None, str | None]:
        level = listed = None
        for _ in range(_LONGEST_CHAIN):
            word, _, number = (self.name(style_id) or "").lower().replace("heading", "heading ").partition(" ")
            if word == "heading" and number.strip() in tuple("123456789"):
                level = level or str(int(number) - 1)
            if (style := self._by_id.get(style_id)) is None:
                break
            own_level, own_list = _outline(style.find("{*}pPr"))
            level, listed = level or own_level, listed or own_list
            style_id = attribute(style.find("{*}basedOn"), "val")
        return level, listed


def _outline(properties: Element | None) -> tuple[str | None, str | None]:
    if properties is None:
        return None, None
    return attribute(properties.find("{*}outlineLvl"), "val"), attribute(properties.find("{*}numPr/{*}numId"), "val")


class Blocks:
    def __init__(self, reading: Reading, part: Part, styles: Styles) -> None:
        self._reading, self._part, self._styles = reading, part, styles
        self._inlines = Inlines(reading, part, self.inside)
        self._depth = 0

    def inside(self, parent: Element, skipped: Element | None = None) -> list[Node]:
        self._depth += 1
        self._reading.package.source.check_depth(self._depth)
        nodes = [node for child in parent if child is not skipped and (node := self.block(child))]
        self._depth -= 1
        return nodes

    def block(self, element: Element) -> Node | None:
        name, reading, part = name_of(element), self._reading, self._part
        start = reading.position
        if name == "p":
            return self.paragraph(element)
        if name == "tc":
            return self._cell(element)
        if name in ("tbl", "tr", "sdt"):
            kind, division = {"tbl": ("table", _TABLE), "tr": ("row", _ROW), "sdt": ("control", _CONTROL)}[name]
            holder = element.find("{*}sdtContent") if name == "sdt" else element
            children = [] if holder is None else self.inside(holder)
            fields, origin = division.read(reading, part, element), Origin(part, element, division)
            return Node(kind, fields, children, reading.since(start), weight=kind == "row", meta=origin)
        if name and (bound := range_of(element)):
            kind, pairing, starts = bound
            if self._inlines.is_trace(pairing):
                return None
            kind, fields = (
                kind if starts else f"{kind}_end",
                self._inlines.range_fields(element, pairing, starts=starts),
            )
        elif name in _SETTINGS or not (content := reading.markup(part, element)):
            return None
        else:
            kind, fields = "object", {"content": content}
        return Node(kind, fields, span=reading.here, weight=0.1, meta=Origin(part, element))

    def paragraph(self, element: Element, kind: str = "paragraph") -> Node:
        """Return a paragraph or an item with its sentences, or a heading or a cell with its words as its value."""
        reading, part = self._reading, self._part
        text = reading.text(element, pieces(element))
        fields = _PARAGRAPH.read(reading, part, element)
        fields["style"] = self._styles.used_name(attribute(element.find("{*}pPr/{*}pStyle"), "val"))
        fields["role"] = self._styles.role(element)
        children = self._inlines.marks(text)
        if kind in ("heading", "cell"):
            fields[VALUE] = office.words_of(text)
        else:
            children[:0] = office.sentences_of(text)
        span, origin = (text.start, text.start + len(text.string)), Origin(part, element, _PARAGRAPH, text=text)
        if kind == "heading":
            return Node(kind, fields, children, span, {VALUE: span}, meta=origin)
        return Node(kind, fields, children, span, weight=0, meta=origin)

    def _cell(self, element: Element) -> Node:
        reading, start = self._reading, self._reading.position
        opening = next((child for child in element if name_of(child) in ("p", "tbl", "sdt")), None)
        first = self.paragraph(opening, "cell") if opening is not None and name_of(opening) == "p" else None
        others = self.inside(element, opening if first else None)
        fields, origin = _CELL.read(reading, self._part, element), Origin(self._part, element, _CELL)
        if opening is None:
            fields["without_paragraph"] = True
        return office.cell_node(first, others, fields, origin, reading.since(start))


def lightened(node: Node) -> Node:
    """Return a comment's content at the weight of a comment."""
    children = [lightened(child) for child in node.children]
    return node.replace(children=children, weight=min(node.weight, 0.1), severity=Severity.MINOR)
