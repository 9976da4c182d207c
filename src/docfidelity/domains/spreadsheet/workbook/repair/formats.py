"""Finds the original's number for a format of the edit. Only a format that it lacks is added to its styles."""

from __future__ import annotations

from functools import cache

from lxml import etree

from docfidelity.domains.spreadsheet.workbook.styles import NUMBER_FORMAT, TABLES, Styles
from docfidelity.readers import office
from docfidelity.readers.office import Carrier, Element, name_of, namespace_of

_FIRST_OWN_CODE = 164  # the numbers below are those of the built-in number formats


class Formats:
    def __init__(self, carrier: Carrier, old: Styles, new: Styles) -> None:
        self._carrier, self._old, self._new = carrier, old, new
        self._codes = {code: number for number, code in old.codes.items()}
        self.cell = cache(self._cell)
        self.with_number_format = cache(self._with_number_format)
        self.named = cache(self._named)
        self.differential = cache(self._differential)

    def _list(self, name: str) -> Element:
        assert self._new.part
        holder = office.child_of(self._carrier.draft.root(self._carrier.counterpart(self._new.part)), name)
        holder.set("count", str(len(holder)))
        return holder

    def _add(self, name: str, entry: Element) -> int:
        office.put(holder := self._list(name), entry)
        return len(holder) - 1

    def _cell(self, edited: int) -> int:
        look, model = self._new.look(edited), self._new.format_at(edited)
        for index in (edited, *range(len(self._old.formats))):
            if self._old.look(index) == look:
                return index
        if model is None:
            return 0
        entry = self._with_parts(model, {name for name, _ in look.entries} if look else set())
        entry.set("xfId", self.named(self._new.names.get(model.get("xfId", "0"))))
        return self._with_code(entry, self._new.code(model))

    def _with_parts(self, model: Element, special: set[str] | None = None) -> Element:
        """Return a copy of the edit's format that names copies of its font, fill and border.

        A cell's format differs from the workbook's usual one in its `special` settings. The rest are the original's.
        """
        entry, usual = office.detached(model), self._old.format_at(0)
        for key, table in TABLES.items():
            if (part := self._new.entry(table, model.get(key, "0"))) is not None:
                base = None if usual is None else self._old.entry(table, usual.get(key, "0"))
                copy = office.detached(part) if special is None or base is None else _laid_over(base, part, special)
                entry.set(key, str(self._add(table, copy)))
        entry.attrib.update(dict.fromkeys(("applyFont", "applyFill", "applyBorder"), "1"))
        return entry

    def _named(self, name: str | None) -> str:
        """Return the number of a named style."""
        own = next((index for index, known in self._old.names.items() if known == name), None)
        style = next((one for one in self._new.listed("cellStyles") if one.get("name") == name), None)
        models = [] if style is None else self._new.listed("cellStyleXfs")[int(style.get("xfId", 0)) :]
        if own or not models:
            return own or "0"
        entry, listed = self._with_parts(models[0]), office.detached(style)
        entry.set("numFmtId", self.number_format(self._new.code(models[0])))
        listed.set("xfId", str(self._add("cellStyleXfs", entry)))
        self._add("cellStyles", listed)
        return str(listed.get("xfId"))

    def _with_number_format(self, own: int, edited: int) -> int:
        """Return a format like the original's `own`, but for the number format of the edit's."""
        code, model = self._new.code(self._new.format_at(edited)), self._old.format_at(own)
        wanted = self._old.settings(model) | {NUMBER_FORMAT: code}
        known = (index for index, one in enumerate(self._old.formats) if self._old.settings(one) == wanted)
        if (index := next(known, None)) is not None:
            return index
        return self.cell(edited) if model is None else self._with_code(office.detached(model), code)

    def _with_code(self, entry: Element, code: str) -> int:
        entry.set("numFmtId", self.number_format(code))
        entry.set("applyNumberFormat", "1")
        return self._add("cellXfs", entry)

    def number_format(self, code: str) -> str:
        if code.startswith("built-in "):
            return code.removeprefix("built-in ")
        if code not in self._codes:
            number = self._codes[code] = max(_FIRST_OWN_CODE, max(self._codes.values()) + 1, max(self._old.codes) + 1)
            entry = etree.Element(namespace_of(self._list("numFmts")) + "numFmt", numFmtId=str(number), formatCode=code)
            self._add("numFmts", entry)
        return str(self._codes[code])

    def _differential(self, edited: str) -> str:
        wanted, model = self._new.differential(edited), self._new.entry("dxfs", edited)
        indexes = map(str, range(len(self._old.listed("dxfs"))))
        known = next((index for index in indexes if self._old.differential(index) == wanted), None)
        return known or (edited if model is None else str(self._add("dxfs", office.detached(model))))


def _laid_over(base: Element, part: Element, special: set[str]) -> Element:
    """Return a font, fill or border with the `special` settings of `part`, and the others of `base`."""
    copy, kind = office.detached(part), name_of(part)
    copy[:] = [child for child in copy if f"{kind} {name_of(child)}" in special]
    for child in base.iterchildren("*"):
        if f"{kind} {name_of(child)}" not in special:
            office.put(copy, office.detached(child))
    return copy
