"""A paragraph taken apart into characters, so that its words can change while its runs, links and fields stay."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from itertools import groupby
from typing import Any

import attrs
from lxml import etree

from docfidelity.readers.office.following import Patch
from docfidelity.readers.office.package import Element, name_of, namespace_of
from docfidelity.readers.office.repair.elements import bare, put
from docfidelity.readers.office.text import CHARACTERS, WRAPPER_SETTINGS, Piece, Text

Look = dict[str, Any]
"""The properties of a run by name: an element, or the text of an attribute such as `@sz`."""

_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_ELEMENTS = {character: name for name, character in reversed(CHARACTERS.items())}
_ADOPTED = ("lang", "noProof", "@lang", "@altLang", "@dirty", "@err", "@smtClean")  # these tell no two looks apart


@attrs.define(eq=False)
class Unit:
    """One character, or something without text."""

    text: str
    element: Element
    run: Element | None
    wrappers: tuple[Element, ...]
    look: Look | None = None
    """None while it is that of the run."""


def look_of(run: Element | None) -> Look:
    holder = None if run is None else run.find("{*}rPr")
    if holder is None:
        return {}
    return {**{f"@{name}": text for name, text in holder.attrib.items()}, **{name_of(one): one for one in holder}}


def _told(look: Look) -> frozenset[tuple[str, Any]]:
    return frozenset((name, _spelling(value)) for name, value in look.items() if name not in _ADOPTED)


def _spelling(value: Any) -> Any:
    return value if isinstance(value, str) else tuple((one.tag, *sorted(one.items())) for one in value.iter("*"))


def _opens(unit: Unit) -> bool:
    """Whether something without text belongs to what follows it, as the start of a bookmark or a field does."""
    name = "" if unit.element is None else name_of(unit.element)
    return name.endswith("Start") or (name == "fldChar" and "begin" in unit.element.values())


class Passage:
    """`characters[n]` is the text's character n, and `points[n]` holds what stands before it, or at the end."""

    def __init__(self, text: Text, twin: Callable[[Element], Element]) -> None:
        self.paragraph = twin(text.element)
        self.characters: list[Unit] = []
        self.points: list[list[Unit]] = [[]]
        self._in_word = "wordprocessingml" in self.paragraph.tag
        for piece in text.pieces:
            element, run = (None if one is None else twin(one) for one in (piece.element, piece.run))
            wrappers = tuple(map(twin, piece.wrappers))
            self.characters += (Unit(character, element, run, wrappers) for character in piece.text)
            self.points += ([] for _ in piece.text)
            if not piece.text:
                self.points[-1].append(Unit("", element, run, wrappers))

    def units(self) -> list[Unit]:
        pairs = zip(self.points, self.characters, strict=False)
        return [*(unit for points, character in pairs for unit in (*points, character)), *self.points[-1]]

    def new_run(self) -> Element:
        return self.paragraph.makeelement(namespace_of(self.paragraph) + "r")

    def written_like(self, patch: Patch, string: str, in_edit: Piece | None) -> list[Unit]:
        """Return new characters for a patch, which look like those that they replace or stand beside."""
        if replaced := self.characters[patch.start : patch.end]:
            replaced = self._written_as(replaced, in_edit) or replaced
            model, look = replaced[0], self._shared_look(replaced)
            wrappers = _shared_start([unit.wrappers for unit in replaced])
        else:
            beside = self.characters[max(0, patch.start - 1) : patch.start + 1]
            model = self._neighbour(beside, in_edit)
            look = model.look
            wrappers = _shared_start([unit.wrappers for unit in beside]) if len(beside) == 2 else ()
            if in_edit and in_edit.wrappers:
                wanted = [name_of(wrapper) for wrapper in in_edit.wrappers]
                inside = (unit.wrappers for unit in beside if list(map(name_of, unit.wrappers)) == wanted)
                wrappers = next(inside, wrappers)
        element = model.element if model.element is not None and name_of(model.element) == "t" else None
        return [Unit(character, element, model.run, wrappers, look) for character in string]

    def _written_as(self, units: list[Unit], in_edit: Piece | None) -> list[Unit]:
        """Return the first of some characters that has the look and the kinds of wrapper of a piece of the edit."""
        if in_edit is None or not (in_edit.wrappers or _told(look_of(in_edit.run))):
            return []
        wanted = _told(look_of(in_edit.run)), list(map(name_of, in_edit.wrappers))
        firsts = (next(group) for _, group in groupby(units, lambda unit: (unit.run, id(unit.look))))
        return [unit for unit in firsts if (_told(self.look(unit)), list(map(name_of, unit.wrappers))) == wanted][:1]

    def _shared_look(self, units: list[Unit]) -> Look | None:
        distinct = list({(unit.run, id(unit.look)): unit for unit in units}.values())
        if len(distinct) == 1:
            return distinct[0].look
        first, *others = (self.look(unit) for unit in distinct)
        lost = _told(first) - frozenset.intersection(*map(_told, others))
        return {name: value for name, value in first.items() if (name, _spelling(value)) not in lost}

    def _neighbour(self, beside: list[Unit], in_edit: Piece | None) -> Unit:
        """Return the character to follow: the one before, unless the edit's new text looks like another."""
        if not beside:
            return Unit("", None, self.new_run(), ())
        usual = Counter(unit.run for unit in self.characters).most_common(1)[0][0]
        choices = [*beside, next(unit for unit in self.characters if unit.run is usual)]
        wanted = _told(look_of(in_edit.run if in_edit else None))
        return next((unit for unit in choices if _told(self.look(unit)) == wanted), beside[0])

    def look(self, unit: Unit) -> Look:
        return look_of(unit.run) if unit.look is None else unit.look

    def replace(self, start: int, end: int, characters: list[Unit]) -> None:
        """Put characters in the place of others. What stood between those comes after the new ones."""
        if start == end:
            here = self.points[start]
            split = next((n for n, unit in enumerate(here) if _opens(unit)), len(here))
            before, after = here[:split], here[split:]
        else:
            before, after = self.points[start], [unit for points in self.points[start + 1 : end + 1] for unit in points]
        between: list[list[Unit]] = [[] for _ in characters[1:]]
        self.points[start : end + 1] = [before, *between, after] if characters else [before + after]
        self.characters[start:end] = characters

    def insert_after(self, patch: Patch, characters: list[Unit]) -> None:
        """Put characters right after those that a patch would replace, which stay."""
        if patch.start == patch.end:
            self.replace(patch.end, patch.end, characters)
        else:
            self.points[patch.end : patch.end] = [[] for _ in characters]
            self.characters[patch.end : patch.end] = characters

    def restyle(self, start: int, end: int, dropped: Iterable[str], added: Look) -> None:
        names = set(dropped)
        for _, group in groupby(self.characters[start:end], lambda unit: (unit.run, id(unit.look))):
            units = list(group)
            look = {name: value for name, value in self.look(units[0]).items() if name not in names} | added
            for unit in units:
                unit.look = look

    def wrap(self, start: int, end: int, wrapper: Element, depth: int | None = None) -> None:
        """Put a stretch into a wrapper, at a depth among its wrappers or else innermost."""
        inside = [unit for points in self.points[start + 1 : end] for unit in points]
        for unit in (*self.characters[start:end], *inside):
            at = len(unit.wrappers) if depth is None else depth
            unit.wrappers = (*unit.wrappers[:at], wrapper, *unit.wrappers[at:])

    def write(self) -> None:
        """Put the units back into the paragraph."""
        units = self.units()
        for child in list(self.paragraph):
            if name_of(child) not in ("pPr", "endParaRPr"):
                self.paragraph.remove(child)
        closing = self.paragraph.find("{*}endParaRPr")
        self._write(self.paragraph, units, 0)
        if closing is not None:
            self.paragraph.append(closing)

    def _write(self, parent: Element, units: Iterable[Unit], depth: int) -> None:
        for wrapper, group in groupby(units, lambda unit: unit.wrappers[depth] if len(unit.wrappers) > depth else None):
            if wrapper is not None:
                parent.append(copy := shell(wrapper))
                self._write(copy[-1] if name_of(copy) == "sdt" else copy, group, depth + 1)
                continue
            for _, run in groupby(group, self._run_key):
                self._write_run(parent, list(run))

    def _run_key(self, unit: Unit) -> object:
        alone = unit.run is None or (unit.text == "\n" and not self._in_word)
        return unit if alone else (unit.run, id(unit.look))

    def _write_run(self, parent: Element, units: list[Unit]) -> None:
        first, namespace = units[0], namespace_of(self.paragraph)
        if first.run is None:
            parent.append(first.element)
            return
        is_break = first.text == "\n" and not self._in_word  # in DrawingML a break stands beside the runs
        run = etree.SubElement(parent, namespace + ("br" if is_break else "r"), first.run.attrib)
        if first.look is None and (properties := first.run.find("{*}rPr")) is not None:
            run.append(deepcopy(properties))
        elif first.look:
            _write_look(etree.SubElement(run, namespace + "rPr"), first.look)
        deleted = any(name_of(wrapper) == "del" for wrapper in first.wrappers)
        for plain, group in groupby([] if is_break else units, self._is_plain):
            if plain:
                self._write_text(run, list(group), "delText" if deleted else "t")
                continue
            for unit in group:
                if unit.text and (unit.element is None or name_of(unit.element) == "t"):
                    etree.SubElement(run, namespace + _ELEMENTS[unit.text])
                elif unit.element is not None:
                    run.append(unit.element)

    def _is_plain(self, unit: Unit) -> bool:
        if not unit.text or not self._in_word or unit.text not in _ELEMENTS:
            return bool(unit.text)
        return unit.element is not None and name_of(unit.element) == "t" and unit.text in (unit.element.text or "")

    def _write_text(self, run: Element, units: list[Unit], name: str) -> None:
        model = units[0].element
        element = etree.SubElement(run, namespace_of(self.paragraph) + name, {} if model is None else model.attrib)
        element.text = "".join(unit.text for unit in units)
        if self._in_word and element.text != element.text.strip():
            element.set(_SPACE, "preserve")


def _write_look(holder: Element, look: Look) -> None:
    for name, value in look.items():
        if isinstance(value, str):
            holder.set(name[1:], value)
        else:
            put(holder, deepcopy(value))


def _shared_start(chains: Sequence[tuple[Element, ...]]) -> tuple[Element, ...]:
    shared = chains[0]
    for chain in chains:
        while chain[: len(shared)] != shared:
            shared = shared[:-1]
    return shared


def shell(wrapper: Element) -> Element:
    """Return a copy of a link, a control or the like with its settings, but without what it holds."""
    copy = bare(wrapper)
    copy.extend(deepcopy(child) for child in wrapper if name_of(child) in WRAPPER_SETTINGS)
    if name_of(wrapper) == "sdt":
        etree.SubElement(copy, namespace_of(wrapper) + "sdtContent")
    return copy
