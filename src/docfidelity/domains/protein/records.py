"""The records of a PDB file other than its atoms, each read by its columns."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any

from docfidelity.core import FREE, VALUE, Line, Node, Range, Tokens, number, opaque, read_once, squeeze

Columns = tuple[tuple[str, int, int], ...]


def columns(layout: str) -> Columns:
    """Read "name:first" words, counted from 1. Each field runs up to the next, so no column goes unread."""
    starts = [(name, int(first) - 1) for name, _, first in (word.partition(":") for word in layout.split())]
    return tuple((name, start, end) for (name, start), (_, end) in pairwise([*starts, ("", 1 << 30)]))


_MATRIX = "serial:7 m1:11 m2:21 m3:31 shift:41 rest:56"
_BRIDGE = "symmetry1:59 symmetry2:66 length:73"
_LAYOUTS = {
    "HEADER": ("header", "classification:7 date:51 id:60"),
    "CRYST1": ("cell", "a:7 b:16 c:25 alpha:34 beta:41 gamma:48 space_group:55 molecules:67 rest:71"),
    "HELIX": ("helix", "serial:7 id:11 first:15 last:27 class:39 comment:41 length:71"),
    "SHEET": ("strand", "serial:7 id:11 strands:15 first:17 last:28 sense:39 registration:41"),
    "TURN": ("turn", "serial:7 id:11 first:15 last:26 comment:37"),
    "SSBOND": ("ssbond", f"serial:7 first:11 second:25 rest:37 {_BRIDGE}"),
    "LINK": ("link", f"atom1:7 first:18 atom2:28 second:48 {_BRIDGE}"),
    "CISPEP": ("cispep", "serial:7 first:11 second:25 model:37 angle:47"),
    "HET": ("het", "first:7 atoms:19 comment:26"),
    "MODRES": ("modres", "entry:7 first:12 standard:24 comment:28"),
    **{f"{name}{n}": (name.lower(), _MATRIX) for name in ("ORIGX", "SCALE", "MTRIX") for n in "123"},
}
_COLUMNS = {name: (kind, columns(layout)) for name, (kind, layout) in _LAYOUTS.items()}
_WORDS = {"id", "entry", "space_group", "first", "last", "second", "symmetry1", "symmetry2", "comment", "rest"}
_CONTINUED = {"TITLE", "COMPND", "SOURCE", "KEYWDS", "AUTHOR", "EXPDTA", "MDLTYP", "SPLIT", "CAVEAT"}
_AS_TEXT = (
    "OBSLTE SPRSDE REVDAT NUMMDL DBREF DBREF1 DBREF2 SEQADV FORMUL SITE TVECT MASTER END FTNOTE HYDBND SLTBRG LINKR"
    " USER COMMENT"
)
_OTHERS = "JRNL HETNAM HETSYN REMARK SEQRES MODEL ENDMDL ATOM HETATM ANISOU SIGATM SIGUIJ TER CONECT"
KINDS = {kind for kind, _ in _LAYOUTS.values()}
NAMES = {
    *_LAYOUTS,
    *_CONTINUED,
    *_AS_TEXT.split(),
    *_OTHERS.split(),
}
# A continued record may break after a hyphen, a comma or a semicolon, with no space.
_WORD = re.compile(r"[^\s,;-]*[,;-]|[^\s,;-]+")
_RESIDUE = re.compile(r"\S+")

Stamped = tuple[Line, str]
"""A line, and the entry code and line number that old files have in columns 73 to 80."""


def places(line: Line, layout: Columns) -> dict[str, Range]:
    size = len(line.text)
    return {name: (line.start + min(start, size), line.start + min(end, size)) for name, start, end in layout}


def stamp(node: Node, lines: Sequence[Stamped]) -> Node:
    """Give a node the span of its lines, and their stamps as a field."""
    last, mark = lines[-1]
    node.span = lines[0][0].start, last.end + len(mark)
    if marked := [(line, text) for line, text in lines if text.strip()]:
        spans = [(line.end, line.end + len(text)) for line, text in marked]
        node.fields = {**node.fields, "stamp": Tokens([squeeze(text) for _, text in marked], spans)}
    return node


def read(lines: Iterable[Stamped]) -> Iterator[Node]:
    for _, run in groupby(lines, lambda entry: _belonging(entry[0])):
        group = list(run)
        start = group[0][0].start
        yield read_once(tuple((line.text, line.start - start, mark) for line, mark in group), start, _stamped, group)


def _stamped(lines: list[Stamped]) -> Node:
    return stamp(_record([line for line, _ in lines]), lines)


def _belonging(line: Line) -> Hashable:
    """Return what the lines of one record have in common."""
    name, text = line.text[:6].rstrip(), line.text
    if name in _CONTINUED:
        return name
    part = {"JRNL": text[6:16], "SEQRES": text[10:12], "HETNAM": text[10:15], "HETSYN": text[10:15]}.get(name)
    return line.number if part is None else (name, part.strip())


def _record(lines: list[Line]) -> Node:
    line = lines[0]
    text, name = line.text, line.text[:6].rstrip()
    if name == "REMARK":
        # Programs also write remarks without a number.
        numbered = text[6:10].strip().isdecimal() and not text[10:11].strip()
        fields = {
            "number": number(text[6:10].strip()) if numbered else None,
            "text": text[10 if numbered else 6 :].rstrip(),
        }
        return Node("remark", fields, spans={"text": line.span}, weight=0.1, lane=(name, fields["number"]))
    if name in _COLUMNS:
        return _fixed(line, name)
    if name in _CONTINUED:
        return _continued(lines, name, 6, 10)
    if name == "JRNL":
        return _continued(lines, f"JRNL.{text[6:16].strip()}", 16, 18)
    if name in ("HETNAM", "HETSYN"):
        return _continued(lines, f"{name}.{text[10:15].strip()}", 6, 10, 15)
    if name == "SEQRES":
        return _sequence(lines)
    if name in NAMES:
        return Node("record", {VALUE: text[6:].rstrip()}, spans={VALUE: line.span}, name=name, lane=name)
    return opaque(text, line.span, lane="opaque")


def _fixed(line: Line, name: str) -> Node:
    kind, layout = _COLUMNS[name]
    fields: dict[str, Any] = {"row": name[5]} if name[:5] in ("ORIGX", "SCALE", "MTRIX") else {}
    for field, start, end in layout:
        if text := squeeze(line.text[start:end]):
            fields[field] = text if field in _WORDS else number(text)
    key = ("serial", "row") if "row" in fields else ("first", "second") if "second" in fields else "first"
    return Node(kind, fields, spans=lambda: places(line, layout), key=key, lane=FREE, meta=line.text)


def _words(lines: list[Line], pattern: re.Pattern[str], start: int) -> Tokens:
    matches = [(word, line.start) for line in lines for word in pattern.finditer(line.text, start)]
    return Tokens([word[0] for word, _ in matches], [(at + word.start(), at + word.end()) for word, at in matches])


def _miscounted(lines: list[Line], start: int, end: int, expected: Iterable[str]) -> Tokens | None:
    """Return what stands in these columns wherever it is not what the format prescribes."""
    odd = [line for line, text in zip(lines, expected, strict=False) if line.text[start:end].strip() != text]
    return Tokens([line.text[start:end].strip() for line in odd], [line.span for line in odd]) if odd else None


def _continued(lines: list[Line], name: str, start: int, end: int, text: int = 0) -> Node:
    numbering = _miscounted(lines, start, end, ["", *map(str, range(2, len(lines) + 1))])
    fields = {VALUE: _words(lines, _WORD, text or end), "numbering": numbering}
    return Node("text", fields, name=name, lane=name)


def _sequence(lines: list[Line]) -> Node:
    first = lines[0]
    length = first.text[12:18].strip()
    fields = {
        "chain": first.text[10:12].strip(),
        "length": number(length),
        "residues": _words(lines, _RESIDUE, 18),
        "numbering": _miscounted(lines, 6, 10, map(str, range(1, len(lines) + 1))),
        "other_lengths": _miscounted(lines, 12, 18, [length] * len(lines)),
    }
    return Node("sequence", fields, spans={"chain": first.span, "length": first.span}, key="chain", lane=FREE)
