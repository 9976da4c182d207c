"""Applies differences to a draft of the original, each at the place where its node says that it is written."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from docfidelity.core import VALUE, ChangeKind, Difference, Node, Place, Side
from docfidelity.readers.office.markup import Markup
from docfidelity.readers.office.origins import Division, Origin, children_named, origin_of
from docfidelity.readers.office.package import Element, Part, name_of
from docfidelity.readers.office.remainder import is_left_behind, is_text_apart
from docfidelity.readers.office.repair.elements import bare, put, recount, remove
from docfidelity.readers.office.repair.importer import Importer
from docfidelity.readers.office.repair.rewording import Rewording
from docfidelity.readers.office.text import Text

_OF_FIRST_PARAGRAPH = "paragraph_"


class Carrier(Importer):
    """With `whole`, a paragraph in which some words are to change takes all the words of the edit."""

    def __init__(self, original: Node, edited: Node, *, whole: bool = False) -> None:
        super().__init__(original, edited)
        self._whole = whole
        self._rewordings: dict[Element, tuple[Rewording, Part, Part]] = {}
        self._last_after: dict[tuple[Node | None, Node | None, Element], Element] = {}

    def carried(self, differences: Sequence[Difference]) -> bytes:
        """Return the original's file with these differences."""
        parts = (part for one in differences for part in one.flatten())
        self.apply([part for part in parts if not (part.absorbed and (is_left_behind(part) or is_text_apart(part)))])
        self.finish()
        return self.draft.save()

    def finish(self) -> None:
        """Bring the program's own bookkeeping up to date."""

    def apply(self, differences: Sequence[Difference]) -> None:
        others = [difference for difference in differences if not self._in_paragraph(difference)]
        for difference in others:
            for old, new in (
                (difference.old.parent, difference.new.parent),
                (difference.old.node, difference.new.node),
            ):
                if (before := origin_of(old)) and (after := origin_of(new)):
                    self.counterparts.setdefault(after.part, before.part.name)
        of_nodes = [difference for difference in others if difference.field is None]
        index = cache(lambda parent: {child: n for n, child in enumerate(parent.children)})
        arriving = [difference for difference in of_nodes if difference.new.node]
        for difference in sorted(arriving, key=lambda one: index(one.new.parent).get(one.new.node, 0)):
            self._arrive(difference)
        for difference in others:
            if difference.field is not None:
                self.carry_field(difference)
        for difference in of_nodes:
            if difference.old.node and difference.kind is not ChangeKind.MOVED:
                self.delete(difference.old.node)
        for rewording, own, source in self._rewordings.values():
            copy = partial(self.copy, source=source, into=own.name)
            rewording.apply(partial(self.draft.twin, own), copy, whole=self._whole)

    # Words and marks

    def _in_paragraph(self, difference: Difference) -> bool:
        """Note a difference of a paragraph's words or marks, and say whether it is one."""
        old, new, origin = difference.old, difference.new, origin_of(difference.node)
        if difference.field == VALUE and origin and origin.text:
            if not (rewording := self._rewording(old.node, new.node)):
                return False
            rewording.replace(old, new)
            return True
        is_sentence = difference.node.kind == "sentence"
        if not is_sentence and not (origin and origin.mark and not _names(origin.division, difference.field)):
            return False
        if difference.destination:
            left = self._rewording(old.parent, None)
            reached = self._rewording(_node_at(difference.destination.parent), new.parent)
        else:
            left = reached = self._rewording(old.parent, new.parent)
        if left and is_sentence and difference.kind is ChangeKind.MODIFIED:
            left.replace(old, new)
            return True
        if left and old.node:
            _lose(left, old.node)
        if reached and new.node:
            _gain(reached, new.node, old.neighbour)
        return True

    def _rewording(self, old: Node | None, new: Node | None) -> Rewording | None:
        before, after = origin_of(old), origin_of(new)
        if not (before and before.text) or (new and not (after and after.text)):
            return None
        text: Text = after.text if after and after.text else before.text
        rewording = self._rewordings.get(before.text.element, (Rewording(before.text, text),))[0]
        if after or before.text.element not in self._rewordings:
            rewording.new = text
            self._rewordings[before.text.element] = rewording, before.part, (after or before).part
        return rewording

    # Fields

    def carry_field(self, difference: Difference) -> None:
        before, after, field = origin_of(difference.old.node), origin_of(difference.new.node), difference.field or ""
        assert before and after
        if field.startswith(_OF_FIRST_PARAGRAPH) and before.first and after.first:
            before, after = before.first.note(Origin), after.first.note(Origin)
            field = field.removeprefix(_OF_FIRST_PARAGRAPH)
        if before.division and before.division is after.division and field in before.division.fields:
            self.carry_paths(before, after, field)
        elif not (before.division and field in before.division.echoes):
            self.replace(before, after)

    def carry_paths(self, before: Origin, after: Origin, field: str) -> None:
        """Copy just those attributes and children of a field that differ."""
        assert before.division
        old = _by_path(before.division.read(self.old, before.part, before.element)[field])
        new = _by_path(before.division.read(self.new, after.part, after.element)[field])
        own = self.draft.twin(before.part, before.element)
        for path in dict.fromkeys([*new, *old]):
            if old.get(path) != new.get(path):
                self._carry_path(own, after.element, path.split("/"), after.part, before.part.name)

    def _carry_path(self, own: Element, other: Element | None, steps: list[str], source: Part, into: str) -> None:
        step, *below = steps
        if step == ".":
            own.text = None if other is None else other.text
        elif step.startswith("@"):
            self._carry_attribute(own, other, step[1:], source, into)
        elif not below:
            self._carry_children(own, other, step.partition("#")[0], source, into)
        else:
            name, _, ordinal = step.partition("#")
            inner, model = (_nth(parent, name, int(ordinal or 1)) for parent in (own, other))
            if inner is None and model is not None:
                put(own, inner := self.copy(bare(model), source, into), model)
            if inner is not None:
                self._carry_path(inner, model, below, source, into)
                if model is None and not len(inner) and set(inner.keys()) <= {"uri", "count"}:
                    remove(inner)

    def _carry_attribute(self, own: Element, other: Element, name: str, source: Part, into: str) -> None:
        for key in [key for key in own.keys() if key.rpartition("}")[2] == name]:  # noqa: SIM118
            del own.attrib[key]
        for key, text in other.items() if other is not None else ():
            if key.rpartition("}")[2] == name:
                own.set(key, self.copy(own.makeelement(other.tag, {key: text}), source, into).get(key))

    def _carry_children(self, own: Element, other: Element | None, name: str, source: Part, into: str) -> None:
        olds = children_named(own, name)
        for model in children_named(other, name) if other is not None else ():
            copy = self.copy(model, source, into)
            if olds:
                olds[0].addprevious(copy)
                self._keep_holes(olds[0], copy)
            else:
                put(own, copy, model)
        for child in olds:
            remove(child)

    def _keep_holes(self, own: Element, copy: Element) -> None:
        """Move the original's text boxes into a copy of the edit's frame. Their text has differences of its own."""
        tags = [f"{{*}}{name}" for name in self.old.holes]
        for kept, hole in zip(list(own.iter(*tags)), list(copy.iter(*tags)), strict=False) if tags else ():
            hole.getparent().replace(hole, kept)

    def replace(self, before: Origin, after: Origin) -> None:
        """Put the edit's form of a whole node in the place of the original's."""
        if before.owner and before.link and before.entry is None and after.owner and after.link:
            self.draft.unlink(before.owner.name, before.link.id)
            self.counterparts.pop(after.part, None)
            self.draft.link(before.owner.name, after.link, self._new_target(after), own_id=before.link.id)
        elif before.element is None:
            self.draft.drop(before.part)
            self.draft.add(after.part.name, after.part.content_type, after.part.data, kept=True)
        else:
            own = self.draft.twin(before.part, before.element)
            copy = self.copy(after.element, after.part, before.part.name)
            own.attrib.clear()
            own.attrib.update(copy.attrib)
            own.tag, own.text, own[:] = copy.tag, copy.text, list(copy)

    def _new_target(self, origin: Origin) -> str:
        assert origin.link
        return origin.link.target if origin.part is origin.owner else self.new_part(origin.part)

    # Whole nodes

    def delete(self, node: Node) -> None:
        for origin in written(node):
            if standing := self._standing(origin):
                remove(standing[0])
            elif origin.owner and origin.link:
                self.draft.unlink(origin.owner.name, origin.link.id)
            else:
                self.draft.drop(origin.part)

    def _standing(self, origin: Origin) -> list[Element]:
        """Return the element of the draft that gives a node of the original its place, if there is one."""
        part, element = origin.standing
        return [] if element is None else [self.draft.twin(part, element)]

    def _arrive(self, difference: Difference) -> None:
        old, new = difference.old, difference.new
        assert new.node
        if difference.destination:
            old = old._replace(parent=_node_at(difference.destination.parent))
        elif difference.kind is ChangeKind.MODIFIED:
            old = old._replace(neighbour=old.node)
        moved = [*written(old.node)] if old.node and difference.kind is ChangeKind.MOVED else []
        for n, origin in enumerate(written(new.node)):
            if moved:
                for element in self._standing(moved[n]) if n < len(moved) else ():
                    self._place(element, origin, old, new)
            else:
                self.insert(origin, old, new)

    def insert(self, origin: Origin, old: Side, new: Side) -> None:
        source, element = origin.standing
        if source in self.copied:
            return  # it came with its part
        if origin.owner and origin.link:
            owner = self.counterpart(origin.owner)
            if origin.part is not origin.owner and origin.part not in self.counterparts:
                self.new_part(origin.part)
            if element is None:
                self.relink(origin.owner, origin.link, owner)
        if element is not None:
            self._place(self.copy(element, source, self.counterpart(source)), origin, old, new)
        elif not origin.owner:
            self.draft.add(origin.part.name, origin.part.content_type, origin.part.data, kept=True)

    def _place(self, element: Element, origin: Origin, old: Side, new: Side) -> None:
        """Put an element after the sibling that it follows in the edit, or else before the next, or else by name."""
        source, model = origin.standing
        assert old.parent
        before, after = origin_of(old.parent), origin_of(new.parent)
        if before and after:
            known = None if before.element is None else (after.element, self.draft.twin(before.part, before.element))
            container = self.container(model, source, known)
        else:
            container = self._standing(next(written(old.parent)))[0].getparent()

        def elements(nodes: Iterable[Node], order: Any = iter) -> Iterator[Element]:
            for own in (own for node in nodes for own in order([*written(node)])):
                if own.standing[0].name == self.counterpart(source) and not own.mark:
                    yield from (one for one in self._standing(own) if one.getparent() is container)

        siblings = list(old.parent.children) if (old.parent, old.neighbour, container) not in self._last_after else []
        at = siblings.index(old.neighbour) + 1 if old.neighbour in siblings else 0
        earlier = [*([before.first] if before and before.first else []), *siblings[:at]]
        previous = self._last_after.get((old.parent, old.neighbour, container))
        previous = next(elements(reversed(earlier), reversed), None) if previous is None else previous
        if previous is not None and _in_one_sequence(previous, element):
            previous.addnext(element)
        elif (following := next(elements(siblings[at:]), None)) is not None and _in_one_sequence(following, element):
            if following is not element:
                following.addprevious(element)
        else:
            put(container, element, model)
        recount(container)
        self._last_after[old.parent, old.neighbour, container] = element


def written(node: Node) -> Iterator[Origin]:
    """Yield the origin of a node, or those of the nodes that it merely groups, as a section does."""
    if origin := origin_of(node):
        yield origin
    else:
        for child in node.children:
            yield from written(child)


def _in_one_sequence(sibling: Element, element: Element) -> bool:
    """Whether two children may stand in either order. Text and shapes may; the settings of a sheet may not."""
    mixed = name_of(sibling.getparent()) not in ("worksheet", "workbook", "numbering", "sectPr", "styles", "sld")
    return sibling.tag == element.tag or (mixed and name_of(sibling) != "sectPr")


def _names(division: Division | None, field: str | None) -> bool:
    return division is not None and field in division.fields


def _node_at(place: Place | None) -> Node | None:
    return place.node if place else None


def _lose(rewording: Rewording, node: Node) -> None:
    if (origin := origin_of(node)) and origin.mark:
        rewording.lost_marks.append(origin.mark)
    elif node.span:
        rewording.delete(node.span)


def _gain(rewording: Rewording, node: Node, neighbour: Node | None) -> None:
    if (origin := origin_of(node)) and origin.mark:
        rewording.gained_marks += [origin.mark] * (origin.mark not in rewording.gained_marks)
    elif node.span:
        rewording.insert(node.span, neighbour.span if neighbour and neighbour.kind == "sentence" else None)


def _by_path(markup: Markup | None) -> dict[str, list[Any]]:
    entries: dict[str, list[Any]] = {}
    for path, value in markup.entries if markup else ():
        entries.setdefault(path, []).append(value)
    return entries


def _nth(parent: Element | None, name: str, ordinal: int) -> Element | None:
    children = [] if parent is None else children_named(parent, name)
    return children[ordinal - 1] if len(children) >= ordinal else None
