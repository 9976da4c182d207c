"""Messages in the terms that PO and the versions of XLIFF share, to check a conversion between them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

from docfidelity.core import FREE, VALUE, Node, show

_UNFINISHED = ("needs-", "new", "initial")
# An inline tag, which each version names in its own way. Version 1.2 has the original's code inside some.
_CODE = re.compile(r"⟨(?P<tag>ph|bpt|ept|it)\b(?P<attributes>[^⟩]*[^⟩/])⟩[^⟨]*⟨/(?P=tag)⟩")
_TAG = re.compile(r'⟨(?P<end>/?)\w+(?:[^⟩]*? (?:id|startRef)="(?P<id>[^"]*)")?[^⟩]*?(?P<empty>/?)⟩')


def across(old: Node, new: Node) -> tuple[list[Node], list[Node]] | None:
    """Each form of a plural is a message. XLIFF has no one place for a context, so that has to stand somewhere."""
    versions = [next((show(node.get("version"))[:1] for node in root.of_kind("xliff")), "po") for root in (old, new)]
    if versions[0] == versions[1]:
        return None
    entries = [entry for root in (old, new) for entry in root.walk("entry")]
    contexts = {show(entry.get("msgctxt")) for entry in entries} if "po" in versions else None
    places = {place for entry in entries for place in entry.get("references") or ()}
    olds, news = (
        list(_entries(root) if version == "po" else _units(root, contexts, places))
        for root, version in zip((old, new), versions, strict=True)
    )
    before, after = _languages(old), _languages(new)
    shared = before.keys() & after.keys() if "po" in versions else {*before, *after}
    for records, stated in ((olds, before), (news, after)):
        records.append(Node("languages", {name: stated.get(name) for name in shared}, lane=FREE))
    return olds, news


def _languages(root: Node) -> dict[str, str]:
    names = {"source": ("source-language", "srcLang"), "target": ("target-language", "trgLang", "Language")}
    holders = list(root.walk("xliff", "file", "header"))
    stated = ((side, holder.get(name)) for side, own in names.items() for holder in holders for name in own)
    return {side: show(code).replace("_", "-").lower() for side, code in stated if code}


def _message(origin: Node, source: str, target: str, notes: Iterable[Any], *, fuzzy: bool, **more: Any) -> Node:
    fields = {"source": source, "target": target or None, "fuzzy": bool(fuzzy and target) or None, **more}
    fields["notes"] = " ".join(sorted(word for note in notes for word in show(note).split())) or None
    return Node("entry", fields, span=origin.span, key=("context", "source"), lane=FREE)


def _entries(catalogue: Node) -> Iterator[Node]:
    for entry in catalogue.walk("entry", "opaque"):
        if entry.kind == "opaque":
            yield entry
        elif not entry.get("obsolete"):
            targets = [value for name, value in entry.fields.items() if name.startswith("msgstr")]
            fuzzy, context = "fuzzy" in (entry.get("flags") or ()), entry.get("msgctxt")
            for form, target in enumerate(targets):
                notes = () if form else (entry.get("comment"), entry.get("extracted"))
                source = show(entry.get("msgid_plural" if form else "msgid"))
                yield _message(entry, source, show(target), notes, fuzzy=fuzzy, context=context)


def _units(holder: Node, contexts: set[str] | None, places: set[str]) -> Iterator[Node]:
    """`contexts` and `places` are those that the PO file has, if the other side is one."""
    for parent in holder.walk():
        # The forms of a plural are a group, whose notes are those of its first.
        inherited = parent.of_kind("note") if parent.kind == "group" and contexts is not None else []
        for n, unit in enumerate(one for one in parent.children if one.kind in ("trans-unit", "unit")):
            yield _unit(unit, [] if n else inherited, contexts, places)


def _unit(unit: Node, inherited: list[Node], contexts: set[str] | None, places: set[str]) -> Node:
    segments = [one for one in unit.children if one.kind in ("segment", "ignorable")] or [unit]
    sources, targets = ([one for part in segments for one in part.of_kind(kind)] for kind in ("source", "target"))
    states = [show(node.fields.get("state")) for node in (*segments, *targets)]
    source, target = (_inline("".join(show(node.fields.get(VALUE)) for node in own)) for own in (sources, targets))
    if contexts is None:
        more = {"id": unit.get("id"), "context": unit.fields.get("resname", unit.fields.get("name"))}
        more |= {"locked": unit.get("translate") == "no" or None, "final": "final" in states or None}
    else:
        around = (node for node in unit.walk() if node.kind not in ("source", "target"))
        stated = (show(value) for node in around for value in node.fields.values())
        more = {"context": next((text for text in stated if text and text in contexts), None)}
    texts = (show(note.get(VALUE)) for note in (*inherited, *unit.walk("note")))
    notes = [text for text in texts if text != more["context"] and not places.issuperset(text.split())]
    return _message(unit, source, target, notes, fuzzy=any(state.startswith(_UNFINISHED) for state in states), **more)


def _inline(text: str) -> str:
    return _TAG.sub(r"⟨\g<end>\g<id>\g<empty>⟩", _CODE.sub(r"⟨\g<tag>\g<attributes>/⟩", text))
