"""GEDCOM 5.5, 5.5.1 and 7.0.

Ids are labels, and records have no order. Nor have structures with different tags, while those with one tag keep
theirs. Where CONC splits a text, indentation, ``@@`` and the case and leading zeros in a date carry no meaning.

`ged4py` gives neither lines nor the places of values, so it serves only in tests.
"""

from __future__ import annotations

import re
from functools import cache

from docfidelity.core import VALUE, ChangeKind, Difference, Format, Node, Severity, Source, show
from docfidelity.domains.genealogy.invariants import validate
from docfidelity.domains.genealogy.labels import align
from docfidelity.domains.genealogy.records import read
from docfidelity.domains.genealogy.review import review
from docfidelity.readers.syntax import LAYOUT

_OPENING = re.compile(r"\s*0[ \t]+(?:(HEAD)|@[^@\n]+@[ \t]+(?:INDI|FAM))[ \t]*\n\s*1[ \t]")
_CHAR = re.compile(rb"[\r\n][ \t]{0,9}1 CHAR(?:ACTER)? +([\w -]+)")
_CODECS = {"IBMPC": "cp437", "IBM DOS": "cp437", "MSDOS": "cp850", "MACINTOSH": "mac-roman", "ANSI": None}
_LINKS = frozenset({"FAMC", "FAMS", "HUSB", "WIFE", "CHIL"})
_VITAL = frozenset({"BIRT", "MARR", "DEAT"})
_CRITICAL_BELOW = {
    "NAME": {"GIVN", "SURN", "SPFX", "NPFX", "NSFX"},
    **{tag: {"DATE"} for tag in _VITAL},
    **{tag: {"PEDI", "_FREL", "_MREL"} for tag in _LINKS},
}


def _sniff(source: Source) -> float:
    match = _OPENING.match(source.head)
    return 0 if not match else 0.95 if match[1] else 0.8


def _encoding(data: bytes) -> str | None:
    """CHAR is often wrong, and bytes that are valid UTF-8 hardly ever mean anything else."""
    try:
        data.decode()
    except UnicodeDecodeError:
        match = _CHAR.search(data, 0, 20_000)
        name = match[1].decode().strip().upper() if match else ""
        return _ansel() if name == "ANSEL" else _CODECS.get(name, name or None)
    return None


@cache
def _ansel() -> str:
    import ansel

    ansel.register()
    return "gedcom"


def _grade(difference: Difference) -> Severity | None:
    kinds = [place.node.kind for place in difference.place.lineage() if place.parent and place.node.kind != "file"]
    record, *tags = reversed(kinds or [""])
    if difference.field == LAYOUT or record == "HEAD" or tags[:1] == ["CHAN"]:
        return Severity.MINOR
    if (
        isinstance(difference.before, str)
        and isinstance(difference.after, str)
        and _trim(difference.before) == _trim(difference.after)
    ):
        return Severity.MINOR
    if record not in ("INDI", "FAM") or difference.kind is ChangeKind.MOVED:
        moved_link = difference.destination and tags[:1] and tags[0] in _LINKS
        return Severity.CRITICAL if moved_link else Severity.MAJOR
    if tags == ["NAME"] and difference.field and _spaced(difference.before) == _spaced(difference.after):
        return Severity.MINOR
    if len(tags) == 1:
        dated = tags[0] in _VITAL and (tags[0] != "BIRT" or difference.node.get("DATE") is not None)
        critical = dated or tags[0] in _LINKS or tags[0] in ("NAME", "SEX")
    else:
        critical = not tags or (len(tags) == 2 and tags[1] in _CRITICAL_BELOW.get(tags[0], ()))
    return Severity.CRITICAL if critical else Severity.MAJOR


def _trim(text: str) -> list[str]:
    return [line.rstrip(" \t") for line in text.split("\n")]


def _spaced(name: object) -> list[str]:
    return str(name).replace("/", " / ").split()


def _across(old: Node, new: Node) -> tuple[list[Node], list[Node]] | None:
    """Version 7 has another header, calls a shared note SNOTE, and writes calendars and constants in its own way."""

    def bare(node: Node) -> Node:
        fields, text = dict(node.fields), show(node.fields.get(VALUE))
        if node.kind in ("DATE", "PEDI", "RESN", "MEDI"):
            fields[VALUE] = re.sub(r"@#D(\w+)@", r"\1", text).upper().removeprefix("GREGORIAN ")
        kept = (one for one in node.children if node.kind != "HEAD" or one.kind not in ("GEDC", "CHAR", "FILE"))
        kind = {"SNOTE": "NOTE", "_UID": "UID"}.get(node.kind, node.kind)
        return node.replace(kind=kind, fields=fields, children=list(map(bare, kept)))

    was, now = ([show(one.get("VERS"))[:1] for one in root.walk("GEDC")] for root in (old, new))
    return None if was == now else (list(bare(old).children), list(bare(new).children))


DOMAIN = Format(
    "genealogy",
    read,
    grade=_grade,
    review=review,
    sniff=_sniff,
    validate=validate,
    align=align,
    encoding=_encoding,
    preamble={"SUBM"},
    across=_across,
)
