"""Builds the tree of a whole document: the body, then its notes, comments and headers, then what is defined once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from docfidelity.core import FREE, VALUE, Node, Severity, Source
from docfidelity.domains.word import outline
from docfidelity.domains.word.blocks import Blocks, Styles, lightened
from docfidelity.readers import office
from docfidelity.readers.office import Division, Element, Origin, Package, Part, Reading, attribute, name_of

NOTES = {"footnote": "footnotes", "endnote": "endnotes", "comment": "comments"}
"""Each kind of note, and the kind of its part."""

_DOCUMENT = Division("background", "body @conformance")
_PAGE_SETUP = Division(VALUE, "headerReference footerReference")
_NOTE = Division(None, echoes="unreferenced references resolved reply_to", author="@author", details="@date @initials")
_MARGIN = Division(None, echoes="section")
_STYLE = Division(VALUE, name="name")
_DEFINITION = Division(VALUE)
_SETTINGS = Division(
    VALUE,
    "footnotePr/footnote endnotePr/endnote",
    protection="documentProtection writeProtection",
    tracking="trackRevisions",
)


class WordReading(Reading):
    styles: Styles
    outline: Sequence[outline.Entry] = ()


def read_document(source: Source, original: Node | None = None) -> Node:
    reading = WordReading(Package(source, "document"))
    main = reading.package.main
    if (body := main.root.find("{*}body")) is None:
        raise source.error(f"the file is damaged: {main.name} has no body")
    reading.holes = frozenset({"txbxContent"})
    note = original.find_note(Origin) if original else None
    earlier = note.reading if note and isinstance(note.reading, WordReading) else None
    reading.styles = Styles(main.first("styles"), earlier.styles if earlier else None)
    reading.labels[main] = "the document"
    for kind in (*NOTES.values(), "commentsExtended", "styles", "numbering", "settings"):
        reading.labels |= {part: kind} if (part := main.first(kind)) else {}

    page_setup = body[-1] if len(body) and name_of(body[-1]) == "sectPr" else None
    reading.outline = outline.entries([child for child in body if child is not page_setup], reading.styles)
    if earlier:
        reading.outline = outline.followed(earlier.outline, reading.outline)
    children = outline.nested(reading.outline, Blocks(reading, main, reading.styles))

    margins = _margin_references(main)
    reading.labels |= {part: "a header or footer" for _, entry in margins if (part := main.target(main.link_of(entry)))}
    for kind in NOTES:
        children += _notes(reading, kind)
    children += _margins(reading, margins)
    if page_setup is not None:
        children.append(office.definition(reading, "page_setup", Origin(main, page_setup, _PAGE_SETUP)))
    children += (*_definitions(reading), *office.remainder(reading, original))
    fields, origin = _DOCUMENT.read(reading, main, main.root), Origin(main, main.root, _DOCUMENT, reading=reading)
    return reading.transcribed(Node("document", fields, children, weight=0, meta=origin))


def stories(reading: Reading) -> list[Part]:
    """Return the parts that hold text, the body first."""
    return [part for part in reading.labels if name_of(part.root) in ("document", "hdr", "ftr", *NOTES.values())]


def _notes(reading: WordReading, kind: str) -> Iterator[Node]:
    """Yield the notes in the order of their references, so that neither needs an id. Word shows no others."""
    if not (part := reading.package.main.first(NOTES[kind])):
        return
    anchors: dict[str | None, list[Element]] = {}
    for story in stories(reading):
        for anchor in story.root.iter(f"{{*}}{kind}Reference", f"{{*}}{kind}RangeStart", f"{{*}}{kind}RangeEnd"):
            anchors.setdefault(attribute(anchor, "id"), []).append(anchor)
    order = {note_id: n for n, note_id in enumerate(anchors)}
    notes = [note for note in part.root.iterfind(f"{{*}}{kind}") if not _is_separator(note)]
    notes.sort(key=lambda note: order.get(attribute(note, "id"), len(order)))
    blocks, states = Blocks(reading, part, reading.styles), _comment_states(reading, notes if kind == "comment" else [])
    for note in notes:
        start, own = reading.position, anchors.get(attribute(note, "id"), [])
        children = blocks.inside(note)
        fields = _NOTE.read(reading, part, note) | states.get(note, {})
        count = sum(name_of(anchor).endswith("Reference") for anchor in own)
        fields |= {"unreferenced": None if own else True, "references": count if count > 1 else None}
        fields["author"] = office.setting(fields["author"])
        origin = Origin(part, note, _NOTE, anchors=own)
        node = Node(kind, fields, children, reading.since(start), weight=0.1, lane=kind if own else FREE, meta=origin)
        yield lightened(node) if kind == "comment" else node


def _is_separator(note: Element) -> bool:
    return attribute(note, "type") not in (None, "normal") and note.find(".//{*}t") is None


def paragraph_id(comment: Element) -> str | None:
    """Return the id by which `commentsExtended.xml` knows a comment: that of its last paragraph."""
    last = comment.findall("{*}p")[-1:]
    return next((text for one in last for key, text in one.items() if key.endswith("}paraId")), None)


def _comment_states(reading: Reading, comments: list[Element]) -> dict[Element, dict[str, Any]]:
    part = reading.package.main.first("commentsExtended")
    by_id = {paragraph_id(comment): comment for comment in comments}
    states: dict[Element, dict[str, Any]] = {}
    for state in part.root.iterfind("{*}commentEx") if part and comments else ():
        if (comment := by_id.get(attribute(state, "paraId"))) is not None:
            parent = by_id.get(attribute(state, "paraIdParent") or "")
            reply_to = None if parent is None else attribute(parent, "author") or "a comment"
            states[comment] = {"resolved": office.is_on(attribute(state, "done")) or None, "reply_to": reply_to}
    return states


def sections_of(root: Element) -> list[Element]:
    """Return the settings of each of Word's own sections, which are runs of pages."""
    return [one for one in root.iter("{*}sectPr") if name_of(one.getparent()) != "sectPrChange"]


def _margin_references(main: Part) -> list[tuple[int, Element]]:
    pages = {"default": 0, "first": 1}
    return [
        (number, entry)
        for number, section in enumerate(sections_of(main.root), 1)
        for entry in sorted(
            section.iterchildren("{*}headerReference", "{*}footerReference"),
            key=lambda entry: (
                name_of(entry) != "headerReference",
                pages.get(attribute(entry, "type") or "default", 2),
            ),
        )
    ]


def _margins(reading: WordReading, entries: list[tuple[int, Element]]) -> Iterator[Node]:
    main = reading.package.main
    first_use: dict[Part, int] = {}
    for number, entry in entries:
        link = main.link_of(entry)
        if not (link and (part := main.target(link))):
            continue
        start, repeated = reading.position, part in first_use
        children = [] if repeated else Blocks(reading, part, reading.styles).inside(part.root)
        pages = attribute(entry, "type") or "default"
        fields = {"pages": pages, "section": number, "repeats_section": first_use.get(part)}
        first_use.setdefault(part, number)
        origin = Origin(part, part.root, _MARGIN, owner=main, link=link, entry=entry, anchors=[entry])
        node = Node(name_of(entry).removesuffix("Reference"), fields, children, reading.since(start), meta=origin)
        is_blank = not any(paragraph.children or paragraph.kind != "paragraph" for paragraph in children)
        severity = Severity.MINOR if is_blank and not repeated else None
        yield node.replace(weight=0.1, lane=FREE, derived={"section": "document"}, severity=severity)


def _definitions(reading: WordReading) -> Iterator[Node]:
    main = reading.package.main
    if part := main.first("styles"):
        for element in part.root.iterchildren("*"):
            name = reading.styles.name(attribute(element, "styleId")) or name_of(element)
            yield office.definition(reading, "style", Origin(part, element, _STYLE), "name", name=name)
    if part := main.first("numbering"):
        for element in part.root.iterchildren("*"):
            kind = "list_instance" if name_of(element) == "num" else "list_definition"
            number = attribute(element, "numId") or attribute(element, "abstractNumId") or name_of(element)
            yield office.definition(reading, kind, Origin(part, element, _DEFINITION), "id", id=number)
    for link, part in main.related("settings"):
        yield office.definition(reading, "settings", office.whole_part(main, link, part, _SETTINGS))
