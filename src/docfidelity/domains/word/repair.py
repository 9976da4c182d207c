"""Writes the original document with some of an edit's differences."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import count, pairwise

from lxml import etree

from docfidelity.core import ChangeKind, Difference, Node, Side
from docfidelity.domains.word.document import NOTES, WordReading, paragraph_id, sections_of
from docfidelity.readers import office
from docfidelity.readers.office import Carrier, Element, Origin, Part, attribute, name_of, namespace_of

_REVISIONS = ("ins", "del", "moveFrom", "moveTo", "rPrChange", "pPrChange", "bookmarkStart")
_MARGINS = ("header", "footer")
_LAST_PARAGRAPH_ID = 0x7FFFFFF0  # Word's ids are random, and must be below 0x80000000


def rebuild(original: Node, edited: Node, keep: Sequence[Difference], drop: Sequence[Difference]) -> Iterator[bytes]:
    for whole in (False, True):
        yield WordCarrier(original, edited, whole=whole).carried(keep)


class WordCarrier(Carrier):
    new: WordReading

    def __init__(self, original: Node, edited: Node, *, whole: bool = False) -> None:
        super().__init__(original, edited, whole=whole)
        self._notes = [[node for node in root.children if node.kind in NOTES] for root in (original, edited)]
        self._margin_nodes = [[node for node in root.children if node.kind in _MARGINS] for root in (original, edited)]
        self._ids: dict[tuple[str, str | None], str] = {}
        """The id here of each note and bookmark of the edit."""
        self.margins: list[Origin] = []
        self.new_notes: set[Element] = set()
        self._reordered = False
        numbered = [f"{{*}}{name}" for name in _REVISIONS]
        taken = (attribute(one, "id") for part in self.old.labels for one in part.root.iter(*numbered))
        self._fresh = count(office.next_number(taken))

    def fresh_id(self) -> str:
        """Return an id that no tracked change or bookmark has yet."""
        return str(next(self._fresh))

    def keeps(self, child: Element) -> bool:
        return name_of(child) in ("footnote", "endnote") and attribute(child, "type") not in (None, "normal")

    def part(self, part: Part) -> str:
        is_margin = part.is_xml and part in self.new.labels and name_of(part.root) in ("hdr", "ftr")
        return self.new_part(part) if is_margin and part not in self.counterparts else super().part(part)

    def apply(self, differences: Sequence[Difference]) -> None:
        self._share_margins(differences)
        carried = []
        for difference in differences:
            if difference.node.kind in NOTES and difference.field is None:
                self._reordered = self._reordered or difference.kind is not ChangeKind.DELETED
                if difference.old.node and difference.new.node:
                    continue  # its reference decides where it stands, and whether it shows
                if difference.new.node:
                    self.new_notes.add(difference.node.note(Origin).element)
            carried.append(difference)
        super().apply(carried)

    def _share_margins(self, differences: Sequence[Difference]) -> None:
        """A new section break at the end takes over the last section's headers, which stay the parts that they were."""
        changed = {one.node.note(Origin).part for one in differences if one.came_or_went and one.node.kind in _MARGINS}
        olds, news = ({_margin_place(node): node.note(Origin).part for node in side} for side in self._margin_nodes)
        for place in olds.keys() & news.keys():
            if changed.isdisjoint((olds[place], news[place])) and _text(olds[place]) == _text(news[place]):
                self.counterparts.setdefault(news[place], olds[place].name)

    def insert(self, origin: Origin, old: Side, new: Side) -> None:
        if origin.entry is not None and name_of(origin.entry) in ("headerReference", "footerReference"):
            self.margins.append(origin)  # its section may be new too
            return
        super().insert(origin, old, new)
        if origin.element is not None and name_of(origin.element) == "comment":
            self._carry_state(origin.element, self._own_comment(origin.element))

    def delete(self, node: Node) -> None:
        if node.kind == "comment":
            self._forget_comment(paragraph_id(node.note(Origin).element))
        super().delete(node)

    def carry_field(self, difference: Difference) -> None:
        if difference.field in ("resolved", "reply_to") and difference.new.node:
            own = difference.node.note(Origin)
            self._carry_state(difference.new.node.note(Origin).element, self.draft.twin(own.part, own.element))
        elif difference.field == "pages" and difference.new.node:
            entry = self.draft.twin(self.old.package.main, difference.node.note(Origin).entry)
            entry.set(namespace_of(entry) + "type", difference.after)
        else:
            super().carry_field(difference)

    def adapt(self, copy: Element, source: Part, into: str) -> None:
        for element in copy.iter("*"):
            name, key = name_of(element), namespace_of(element) + "id"
            kind = name.removesuffix("Reference").removesuffix("RangeStart").removesuffix("RangeEnd")
            if kind in NOTES and element.get(key) is not None and attribute(element, "type") is None:
                element.set(key, self.note_id(kind, element.get(key)))
            elif name in ("bookmarkStart", "bookmarkEnd"):
                element.set(key, self._bookmark_id(element.get(key), source))
            elif name in _REVISIONS and element.get(key) is not None:
                element.set(key, self.fresh_id())
            elif name == "pStyle" and (own_id := self.new.styles.in_original(attribute(element, "val"))):
                element.set(namespace_of(element) + "val", own_id)
            elif name == "docPr":
                drawings = self.draft.root(into).iter("{*}docPr")
                element.set("id", str(office.next_number((one.get("id") for one in drawings), next(self._fresh))))
            elif name == "p" and name_of(source.root) != "comments":
                for stale in [key for key in element.attrib if key.endswith(("}paraId", "}textId"))]:
                    del element.attrib[stale]  # a copied paragraph would share it with its model

    def note_id(self, kind: str, edited_id: str) -> str:
        if (kind, edited_id) not in self._ids:
            olds, news = ({_id(node): node for node in notes if node.kind == kind} for notes in self._notes)
            note, own_id = news.get(edited_id), edited_id
            if note and note.note(Origin).element in self.new_notes:
                own_id = (
                    edited_id if edited_id not in olds else str(office.next_number([*olds, *news], next(self._fresh)))
                )
            elif note and not (edited_id in olds and _words(olds[edited_id]) == _words(note)):
                own_id = next((one for one, node in olds.items() if _words(node) == _words(note)), edited_id)
            self._ids[kind, edited_id] = own_id
        return self._ids[kind, edited_id]

    def _bookmark_id(self, edited_id: str, source: Part) -> str:
        if ("bookmark", edited_id) not in self._ids:
            names = {attribute(one, "id"): attribute(one, "name") for one in source.root.iter("{*}bookmarkStart")}
            starts = self.old.package.main.root.iter("{*}bookmarkStart")
            own = next((attribute(one, "id") for one in starts if attribute(one, "name") == names.get(edited_id)), None)
            self._ids["bookmark", edited_id] = own or self.fresh_id()
        return self._ids["bookmark", edited_id]

    def _own_comment(self, comment: Element) -> Element:
        part = self.new.package.main.first("comments")
        assert part
        own_id = self.note_id("comment", attribute(comment, "id") or "")
        return next((one for one in self.draft.root(self.counterpart(part)) if attribute(one, "id") == own_id), None)

    def _carry_state(self, comment: Element, own: Element) -> None:
        """Copy whether a comment is resolved, and which it answers. Both stand in a part of their own."""
        self._forget_comment(paragraph_id(own), ("commentsExtended",))
        part = self.new.package.main.first("commentsExtended")
        states = {attribute(state, "paraId"): state for state in part.root.iterchildren("*")} if part else {}
        if part and (state := states.get(paragraph_id(comment))) is not None:
            copy = self.graft(state, part)
            copy.set(namespace_of(copy) + "paraId", self._identified(own))
            parents = (one for one in comment.getparent() if paragraph_id(one) == attribute(state, "paraIdParent"))
            if attribute(state, "paraIdParent") and (parent := next(map(self._own_comment, parents), None)) is not None:
                copy.set(namespace_of(copy) + "paraIdParent", self._identified(parent))

    def _identified(self, comment: Element) -> str:
        if not (own_id := paragraph_id(comment)):
            own_id = f"{_LAST_PARAGRAPH_ID - next(self._fresh):08X}"
            comment.findall("{*}p")[-1].set("{http://schemas.microsoft.com/office/word/2010/wordml}paraId", own_id)
        return own_id

    def _forget_comment(self, own_id: str | None, kinds: Sequence[str] = ("commentsExtended", "commentsIds")) -> None:
        for name in filter(None, (self.draft.related(self.old.package.main.name, kind) for kind in kinds)):
            for entry in self.draft.root(name).findall("*"):
                if attribute(entry, "paraId") == own_id:
                    office.remove(entry)

    def finish(self) -> None:
        main = self.old.package.main.name
        for origin in self.margins:
            self._add_margin(origin, main)
        self._inherit_margins(main)
        for _, root in self.draft.opened():
            _copy_text_boxes(root, self)
            for holder in root.iter("{*}tc", "{*}hdr", "{*}ftr", "{*}txbxContent"):
                blocks = [name_of(child) for child in holder if name_of(child) in ("p", "tbl", "sdt", "customXml")]
                if blocks[-1:] in ([], ["tbl"]) and self.draft.is_changed_within(holder):
                    etree.SubElement(holder, namespace_of(holder) + "p")
        for kind in ("footnote", "endnote") if self._reordered else ():
            if name := self.draft.related(main, NOTES[kind]):
                self._order_notes(kind, self.draft.root(name))

    def _add_margin(self, origin: Origin, main: str) -> None:
        number = sections_of(self.new.package.main.root).index(origin.entry.getparent())
        sections = sections_of(self.draft.root(main))
        section = sections[min(number, len(sections) - 1)]
        if not any(
            (one.tag, attribute(one, "type")) == (origin.entry.tag, attribute(origin.entry, "type")) for one in section
        ):
            office.put(section, self.copy(origin.entry, self.new.package.main, main))

    def _inherit_margins(self, main: str) -> None:
        """Take a header from a section that, in the edit, only inherits it from a new section before it."""
        own, edited = sections_of(self.draft.root(main)), sections_of(self.new.package.main.root)
        if not len(sections_of(self.old.package.main.root)) < len(own) == len(edited):
            return
        for (earlier, section), model in zip(pairwise(own), edited[1:], strict=True):
            inherited = [(one.tag, one.attrib) for one in earlier]
            stated = {(one.tag, attribute(one, "type")) for one in model}
            for entry in list(section.iterchildren("{*}headerReference", "{*}footerReference")):
                if (entry.tag, entry.attrib) in inherited and (entry.tag, attribute(entry, "type")) not in stated:
                    office.remove(entry)

    def _order_notes(self, kind: str, notes: Element) -> None:
        """LibreOffice finds a note by its position, and not by its id."""
        references = self.draft.root(self.old.package.main.name).iter(f"{{*}}{kind}Reference")
        order = {attribute(reference, "id"): n for n, reference in enumerate(references)}
        notes[:] = sorted(
            notes, key=lambda note: -1 if self.keeps(note) else order.get(attribute(note, "id"), len(order))
        )


def _margin_place(margin: Node) -> tuple[object, ...]:
    return margin.kind, margin.get("pages"), margin.get("section")


def _text(part: Part) -> str:
    return "".join(part.root.itertext("{*}t", with_tail=False))


def _id(note: Node) -> str:
    return attribute(note.note(Origin).element, "id") or ""


def _words(note: Node) -> str:
    return "".join(note.note(Origin).element.itertext())


def _copy_text_boxes(root: Element, carrier: Carrier) -> None:
    """Bring the copy of a text box for old programs up to date, where its text has changed."""
    for spare in root.iter("{*}Fallback"):
        boxes = list(spare.getparent().iterfind("{*}Choice//{*}txbxContent"))
        copies = list(spare.iter("{*}txbxContent"))
        for box, copy in zip(boxes, copies, strict=True) if len(boxes) == len(copies) else ():
            if carrier.draft.is_changed_within(box):
                copy[:] = deepcopy(box)[:]
