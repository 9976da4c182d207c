"""Cuts SD files and SMILES lists into molecules."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from docfidelity.core import (
    FREE,
    VALUE,
    Line,
    Node,
    Packed,
    Range,
    Source,
    Tokens,
    comment,
    invalid,
    number,
    read_once,
    squeeze,
)
from docfidelity.domains.molecule import chemistry
from docfidelity.domains.molecule.tables import Malformed, Table
from docfidelity.readers.syntax import note_irregular

_END = re.compile(r"(?m)^\$\$\$\$[ \t]*$")
_HEADER = re.compile(r"(.*)\n(.*)\n(.*)\n")
_TABLE_END = re.compile(r"\nM  END[ \t]*(?=\n|\Z)")
_ITEM = re.compile(r"(?m)^(?:>(?P<head>.*)(?P<value>(?>\n[ \t]*+\S.*)*+)|[ \t]*+\S.*(?>\n[ \t]*+[^\s>].*)*+)")
_WORD = re.compile(r"\S+|\n")
_PADDED = re.compile(r"[+-]?0\d")
_IDENTIFIER = re.compile(r"(?i)(?:.*[\W_])?(?:c?id|idnumber|regno|name)")
# The values of these items name something, so 3.10 is not 3.1 and the well 1E5 is no number.
_NAMING = re.compile(
    rf"{_IDENTIFIER.pattern}|.*(?<![a-z])(?:version|release|(?:bar)?code|batch|lot|serial)(?:[\W_].*)?|.*(?-i:[a-z]I[Dd])"
)
_ODD_GAP = re.compile(r"(?<=\S)(?: *\t[ \t]*| {2,})(?=\S)")
_UNENDED = re.compile(r"\n(?:\$\$\$\$|[ \t]+\n)")
_SMILES = re.compile(r"""\s*+"?(?P<smiles>[^\s,;"]++(?:[ \t]+\|[^|]*\|)?)"?[ \t]*?[,;\t ]?(?P<rest>.*)""")
_SMILES_COLUMN = re.compile(r"(?i)smiles")
_CELL = {mark: re.compile(rf""" *+(?:"((?>[^"]|"")*+)" *+|([^{mark}]*+))(?:{mark}|$)""") for mark in "\t,; "}
_ALLENE = re.compile(r"=\[[0-9]*C@[^\]]*\][0-9]*=")
_EXTENSION = re.compile(r"(?<=[|,])(?:[A-Za-z]+(?=:)|r(?=[,|]))")
_STEREO_EXTENSIONS = frozenset({"c", "t", "ctu", "a", "wU", "wD"})
_ORDERS = {"1": "single", "2": "double", "3": "triple", "4": "aromatic"}
_DERIVED = {"smiles": "structure"}
_DERIVED_IN_ATOM = dict.fromkeys(("hydrogens", "radical", "charge", "number"), "structure")
_DERIVED_IN_BOND = {"order": "structure"}


class Structure(NamedTuple):
    """The notes on a `structure` node. `text` is its connection table, and empty for a SMILES."""

    problems: tuple[tuple[str, str], ...]
    dimensions: int = 0
    text: str = ""
    offset: int = 0


class Parts:
    """A table with what RDKit perceives in it."""

    def __init__(self, structure: Structure) -> None:
        self.table = table = Table(structure.text, structure.offset)
        self.graph = chemistry.graph(structure.text, table.dimensions, len(table.atoms))

    def nodes(self, numbers: Sequence[int] | None = None) -> list[Node]:
        """Return atoms, bonds and groups. `numbers` renumbers the atoms."""
        table = self.table
        label = dict(enumerate(numbers or range(1, len(table.atoms) + 1), 1))
        nodes = []
        for place, (atom, perceived) in enumerate(zip(table.atoms, self.graph.atoms, strict=True), 1):
            fields = {"number": label[place], **atom.fields, **perceived}
            fields["position"] = fields["position"] if table.dimensions else None
            spans = {name: atom.spans.get(name, atom.span) for name in fields if name not in ("hydrogens", "number")}
            if "element" in atom.spans:
                # The columns after the symbol, so that a new element does not seem to rewrite them.
                columns = min(atom.span[0] + 34, atom.span[1]), atom.span[1]
                spans |= {name: atom.spans.get(name, columns) for name in ("charge", "radical", "isotope")}
                spans["element"] = atom.span[0] + 31, columns[0]
            nodes.append(Node("atom", fields, (), atom.span, spans, "number", weight=0, derived=_DERIVED_IN_ATOM))
        names = {}
        for place, (bond, aromatic) in enumerate(zip(table.bonds, self.graph.aromatic, strict=False), 1):
            fields = _renumbered(bond.fields, label, {})
            ends = [label[end] for end in bond.fields["atoms"]]
            order, wedge = "4" if aromatic else fields["order"], fields["wedge"] if table.dimensions < 3 else ""
            names[place] = fields["atoms"] = f"{min(ends)}-{max(ends)}"
            fields["order"] = _ORDERS.get(order, order)
            # A dative bond has a direction, as a wedge has.
            fields["donor"] = ends[0] if order == "9" else None
            fields["wedge"] = (f"{wedge} from atom {ends[0]}" if order == "1" else wedge) if wedge else None
            spans = dict.fromkeys(fields, bond.span)
            nodes.append(Node("bond", fields, (), bond.span, spans, "atoms", weight=0, derived=_DERIVED_IN_BOND))
            nodes[-1].meta = ends
        for kind, fields, span, spans in table.others:
            lane = kind if kind == "property" else None
            nodes.append(Node(kind, _renumbered(fields, label, names), (), span, spans, weight=0, lane=lane))
        return nodes


def _renumbered(fields: dict[str, Any], atoms: dict[int, int], bonds: dict[int, str]) -> dict[str, Any]:
    renumbered = dict(fields)
    for name, value in fields.items():
        if name in ("atoms", "patoms", "endpts", "bonds"):
            renumbered[name] = frozenset((bonds if name == "bonds" else atoms).get(n, -n) for n in value)
        elif name == "sap" and isinstance(value, tuple):
            renumbered[name] = tuple(atoms.get(n, n) if at % 3 < 2 else n for at, n in enumerate(value))
        elif name == "cstate" and isinstance(value, tuple):
            renumbered[name] = tuple(n if at % 4 else bonds.get(n, n) for at, n in enumerate(value))
    return renumbered


def read_tables(source: Source) -> Iterator[Node]:
    text, start = source.text, 0
    for match in _END.finditer(text):
        yield _record(text, start, match.start(), (start, match.end()))
        start = match.end() + 1
    if text[start:].strip():
        yield _record(text, start, len(text), (start, len(text.rstrip())))


# An edit leaves most records as they were, so the second side finds them here.
@lru_cache(maxsize=4096)
def _checked(table: str) -> tuple[chemistry.Perceived, Any, Range]:
    read = Table(table, 0)
    perceived = chemistry.perceive_table(table, read.dimensions, len(read.atoms))
    if perceived is None:
        raise Malformed("the connection table holds an unknown element, a repeated bond or a malformed line")
    return perceived, read.chiral, read.chiral_span


def _record(text: str, start: int, end: int, span: Range) -> Node:
    header = _HEADER.match(text, start, end)
    last = _TABLE_END.search(text, header.end(), end) if header else None
    if not header or not last:
        return invalid("a record needs three header lines and a connection table that ends with M  END", span)
    table, offset = text[header.end() : last.end()], header.end()
    try:
        perceived, chiral, flag = _checked(table)
    except Malformed as error:
        return invalid(str(error), span)
    notes = Structure(perceived.problems, perceived.dimensions, table, offset)
    structure = Packed("structure", table, 0, lambda: Parts(notes).nodes(), fields={"smiles": perceived.smiles})
    structure.span, structure.meta, structure.derived = (offset, last.end()), notes, _DERIVED
    structure.weight, structure.ordered = 0, False
    children = [structure, *map(_known_item, _ITEM.finditer(text, last.end(), end))]
    fields = {
        "title": header[1].strip() or None,
        "stamp": squeeze(header[2][22:]) or None,
        "comment": squeeze(header[3]) or None,
        "chiral": chiral or 0,
    }
    spans = {"title": header.span(1), "stamp": header.span(2), "comment": header.span(3)}
    spans["chiral"] = offset + flag[0], offset + flag[1]
    # RDKit and Open Babel go by the code, where it is given, to choose between wedges and coordinates.
    code = header[2][20:22].upper()
    is_untrue = code in ("2D", "3D") and perceived.dimensions > 0 and (code == "3D") != (perceived.dimensions == 3)
    irregular = {f"the code {code}, which its coordinates belie": header.span(2)} if is_untrue else {}
    return note_irregular(_molecule(fields, children, span, spans), irregular)


def _molecule(fields: dict[str, Any], children: list[Node], span: Range, spans: dict[str, Range]) -> Node:
    names = (child.name for child in children if child.name and _IDENTIFIER.fullmatch(child.name))
    key = "title" if fields["title"] else next(names, None)
    return Node("molecule", fields, children, span, spans, key, ordered=False)


def _known_item(match: re.Match[str]) -> Node:
    unended = _UNENDED.match(match.string, match.end())
    key = match[0], match.string.startswith("\n\n", match.end()), unended and unended[0]
    return read_once(key, match.start(), _item, match)


def _item(match: re.Match[str]) -> Node:
    if match["head"] is None:
        return Node("opaque", {VALUE: match[0].strip()}, span=match.span(), weight=0)
    before, bracket, rest = match["head"].partition("<")
    name, _, after = rest.rpartition(">") if ">" in rest else (rest, "", "")
    # A bare number there counts the records of the file.
    note = squeeze(re.sub(r"\(\d+\)|(?<!\S)\d+(?!\S)", " ", f"{before} {after}")) if bracket else ""
    start = min(match.start("value") + 1, match.end())
    item = _datum(name if bracket else before.strip(), match["value"][1:], start)
    item.span = match.start(), match.end() + match.string.startswith("\n\n", match.end())
    if note:
        item.fields = {**item.fields, "note": note}
    # RDKit reads on into the next item or record unless an empty line ends the value, and skips a name without its >.
    irregular = {"no > after its name": match.span("head")} if bracket and ">" not in rest else {}
    if unended := _UNENDED.match(match.string, match.end()):
        irregular["no empty line after it"] = match.end(), unended.end()
    return note_irregular(item, irregular)


def _datum(name: str, text: str, start: int) -> Node:
    read = str if _NAMING.fullmatch(name) else _scalar
    words = _WORD.findall(text)
    fields = {VALUE: read(text.strip()) if len(words) < 2 else Tokens(map(read, words), partial(_places, text, start))}
    # Columns of numbers are padded at will, but in a text that programs match the spacing counts.
    if (gaps := _ODD_GAP.findall(text)) and any(isinstance(number(word), str) for word in text.split()):
        fields["spacing"] = repr(gaps)
    span = start, start + len(text)
    return Node("item", fields, (), span, dict.fromkeys(fields, span), name=name, weight=0, meta=text)


def _scalar(word: str) -> Any:
    return word if _PADDED.match(word) else number(word)


def _places(text: str, start: int) -> list[Range]:
    return [(start + match.start(), start + match.end()) for match in _WORD.finditer(text)]


def read_smiles(source: Source) -> Iterator[Node]:
    columns: list[str] = []
    separator, first = "\t", True
    for line in source.nonblank_lines():
        if line.text.lstrip().startswith("#"):
            yield comment(line.text.lstrip()[1:], line.span)
            continue
        if first and _is_header(line.text):
            separator = next((mark for mark in "\t,;" if mark in line.text), " ")
            columns = [name for name, _ in _cells(line, 0, separator)]
            names = tuple("smiles" if name.lower() == "smiles" else name for name in columns)
            yield Node("header", {VALUE: names}, span=line.span, weight=0.1, lane=FREE)
        else:
            yield read_once((line.text, separator, *columns), line.start, _smiles, line, separator, columns)
        first = False


def _is_header(text: str) -> bool:
    match = _SMILES.match(text)
    return bool(_SMILES_COLUMN.search(text)) and not (match and chemistry.perceive_smiles(match["smiles"]))


def _cells(line: Line, at: int, separator: str, most: int = 0) -> list[tuple[str, int]]:
    """Return each cell from a place on, with its offset. The last of `most` takes the rest of the line."""
    cells: list[tuple[str, int]] = []
    text = line.text.rstrip()
    while at < len(text) and (match := _CELL[separator].match(text, at)):
        if len(cells) + 1 == most and match.end() < len(text):
            return [*cells, (text[at:], line.start + at)]
        cells.append((match[1] or (match[2] or "").strip(), line.start + match.start(match.lastindex or 0)))
        at = match.end()
    return cells


def _smiles(line: Line, separator: str, columns: list[str]) -> Node:
    place = next((n for n, name in enumerate(columns) if _SMILES_COLUMN.search(name)), 0)
    before = _cells(line, 0, separator)[: place + 1] if place else [("", line.start)]
    match = _SMILES.match(line.text, before.pop()[1] - line.start) if len(before) > place else None
    written = squeeze(match["smiles"]) if match else ""
    if not match or (perceived := chemistry.perceive_smiles(written)) is None:
        return invalid(f"{(written or line.text)[:60]!r} is not a SMILES", line.span)
    span = line.spans(match)["smiles"]
    fields = {"smiles": perceived.smiles}
    features = {*_EXTENSION.findall(written.partition(" ")[2])} - _STEREO_EXTENSIONS
    # What RDKit passes over cites atoms by their places, so it is this spelling that counts.
    if _ALLENE.search(written):
        fields["allene"] = written
    elif features and features - {*_EXTENSION.findall(perceived.smiles or "")}:
        fields["extension"] = written
    children = [Node("structure", fields, (), span, {"smiles": span}, weight=0, meta=Structure(perceived.problems))]
    after = _cells(line, match.start("rest"), separator, max(len(columns) - place - 1, 0))
    (title, at), *cells = [*before, *after] or [("", line.end)]
    names = (columns[:place] + columns[place + 1 :])[1:]
    for n, (cell, start) in enumerate(cells):
        if cell:
            children.append(_datum(names[n] if n < len(names) else f"column{n + 3}", cell, start))
    spans = {"title": (at, at + len(title))}
    return _molecule({"title": title.strip() or None, "chiral": 0}, children, line.span, spans)
