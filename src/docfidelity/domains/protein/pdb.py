"""The atoms of a PDB file, under their models, chains and residues, and the bonds between them."""

from __future__ import annotations

import re
from decimal import Decimal
from functools import cache, partial
from itertools import groupby, islice
from typing import Any

from docfidelity.core import FREE, Line, Node, Source, invalid, number, read_once, squeeze
from docfidelity.domains.protein import records
from docfidelity.domains.protein.records import Stamped, columns, places, stamp
from docfidelity.domains.protein.serials import out_of_order

_STAMP = re.compile(r"[0-9]\w{3}[\w ][ 0-9]{2}[0-9]")
_OVERFLOW = re.compile(r"(?i)\*+|[+-]?(?:nan|inf)")
_ATOM = columns(
    "hetero:1 serial:7 name:13 altloc:17 residue:18 chain:22 x:31 y:39 z:47 occupancy:55 b_factor:61 segment:67"
    " element:77 charge:79"
)
_ATOM += (("alignment", 12, 16),)
_TENSOR = columns("repeats:7 u11:29 u22:36 u33:43 u12:50 u13:57 u23:64 rest:71")
_SIGMAS = columns("repeats:7 sigma_x:31 sigma_y:39 sigma_z:47 occupancy:55 b_factor:61 rest:67")
_OF_ATOM = {"ANISOU": _TENSOR, "SIGUIJ": _TENSOR, "SIGATM": _SIGMAS}
_BOND = {"atom": "document", "partners": "document", "others": "document"}
_ATOM_KEY = ("name", "altloc")


def read_pdb(source: Source) -> Node:
    old = _has_stamps(source)
    atoms, others, bonds = _Atoms(), [], []
    for line in source.nonblank_lines():
        entry = (line._replace(text=line.text[:72]), line.text[72:]) if old else (line, "")
        name = line.text[:6].rstrip()
        # A serial of six digits or more takes the room after ATOM.
        if name in ("ATOM", "HETATM") or (name.startswith("ATOM") and name[4:].strip().isdecimal()):
            atoms.atom(*entry)
        elif name in _OF_ATOM:
            atoms.tensor(*entry)
        elif name == "TER":
            atoms.terminus(*entry)
        elif name.startswith("MODEL") or name == "ENDMDL":
            atoms.boundary(*entry)
        elif name == "CONECT":
            bonds.append(entry)
        else:
            others.append(entry)
            atoms.closed |= name == "END"
    nodes = [*records.read(others), *atoms.finish()]
    for _, run in groupby(bonds, lambda entry: entry[0].text[6:11].strip()):
        nodes.append(_bond(list(run), atoms.labels))
    if nodes and all(node.kind == "opaque" for node in nodes):
        raise source.error("no line begins with the name of a PDB record", 0)
    nodes.sort(key=Node.extent)
    return Node("document", children=nodes, span=(0, len(source.text)), weight=0, ordered=False)


def _has_stamps(source: Source) -> bool:
    lines = list(islice(filter(None, source.head.split("\n")), 100))
    return 2 * sum(bool(_STAMP.fullmatch(line[72:].rstrip())) for line in lines) > len(lines)


def _bond(lines: list[Stamped], labels: dict[str, str]) -> Node:
    def named(text: str, first: int, last: int) -> list[str]:
        serials = (text[at : at + 5].strip() for at in range(first, min(last, len(text)), 5))
        return [labels.get(serial, f"?{serial}") if serial else "" for serial in serials]

    texts = [line.text.rstrip() for line, _ in lines]
    # Old files list hydrogen bonds and salt bridges from column 32, where the place tells the kind.
    fields = {
        "atom": "".join(named(texts[0], 6, 11)),
        "partners": tuple(sorted(label for text in texts for label in named(text, 11, 31) if label)),
        "others": tuple(label for text in texts for label in named(text, 31, len(text))) or None,
    }
    first, last = lines[0][0], lines[-1][0]
    split = min(first.start + 11, first.end)
    spans = {"atom": (first.start, split), "partners": (split, last.end), "others": (split, last.end)}
    return stamp(Node("conect", fields, spans=spans, key="atom", lane=FREE, derived=_BOND, meta=texts[0][6:11]), lines)


class _Atoms:
    def __init__(self) -> None:
        self.closed = True
        """Whether the next atom begins a model."""
        self.labels: dict[str, str] = {}
        """The chain, residue number and name behind each serial."""
        self._top: list[Node] = []
        self._models = 0
        self._parts: list[Node] = []
        self._chains: dict[str, list[Node]] = {}
        self._serials: list[tuple[Node, str]] = []
        self._last: tuple[Node, Line, list[Node], list[Node]] | None = None
        """The last atom, its line, the atoms of its residue and the residues of its chain."""
        self._waiting: list[Node] = []
        self._number = cache(lambda text: number(text.strip()))

    def finish(self) -> list[Node]:
        self._check_serials()
        for model in self._top:
            for chain in model.children:
                for residue in chain.children:
                    _cover(residue)
                _cover(chain)
            _cover(model)
        return self._top + self._waiting

    def _check_serials(self) -> None:
        for at in out_of_order([serial for _, serial in self._serials]):
            node, serial = self._serials[at]
            node.fields = {**node.fields, "serial": serial}
        self._serials = []

    def _open(self, stated: str = "") -> None:
        self._check_serials()
        self._models += 1
        self.closed, self._last, self._parts, self._chains = False, None, [], {}
        fields = {"number": number(stated or str(self._models))}
        self._top.append(Node("model", fields, self._parts, key="number", weight=0, lane="model"))

    def boundary(self, line: Line, mark: str) -> None:
        opens = line.text.startswith("MODEL")
        if opens or self.closed:
            self._open(squeeze(line.text[5:]) if opens else "")
            self._top[-1].spans = {"number": line.span}
        fields = {} if opens else {"rest": line.text[6:].strip() or None}
        node = Node("record", fields, name="MODEL" if opens else "ENDMDL", weight=0.1, lane=FREE)
        self._parts.append(stamp(node, [(line, mark)]))
        self.closed = not opens

    def atom(self, line: Line, mark: str) -> None:
        text = line.text
        if self.closed:
            self._open()
        if not (fields := read_once(text, line.start, self._fields, text)):
            self._unreadable(line)
            return
        node = Node("atom", fields, (), line.span, partial(places, line, _ATOM), _ATOM_KEY)
        serial, chain, place = (
            text[6 if text[0] == "H" else 4 : 12].strip(),
            text[21].strip(),
            text[22:30].replace(" ", ""),
        )
        atoms, residues = self._residue(chain, place, line)
        if self._waiting:
            atoms += self._waiting
            self._waiting.clear()
        atoms.append(stamp(node, [(line, mark)]) if mark else node)
        self._last = node, line, atoms, residues
        self._serials.append((node, serial))
        if serial not in self.labels:
            self.labels[serial] = f"{chain}:{place}:{fields['name']}" + (f":{text[16]}" if "altloc" in fields else "")

    def _fields(self, text: str) -> dict[str, Any]:
        """Return the fields of an atom, or none if it lacks a coordinate."""
        x, y, z = number(text[30:38].strip()), number(text[38:46].strip()), number(text[46:54].strip())
        if not (type(x) is type(y) is type(z) is Decimal) and any(
            isinstance(value, str) and not _OVERFLOW.fullmatch(value) for value in (x, y, z)
        ):
            return {}
        name = text[12:16].strip()
        fields: dict[str, Any] = {"name": name, "residue": text[17:21].strip(), "x": x, "y": y, "z": z}
        optional = (
            ("hetero", "HETATM" if text[0] == "H" else ""),
            ("altloc", text[16].strip()),
            # " CA " is a carbon and "CA  " is calcium.
            (
                "alignment",
                "" if len(name) == 4 or text[12] == " " != text[13] else "right" if text[12] == " " else "left",
            ),
            ("occupancy", self._number(text[54:60])),
            ("b_factor", self._number(text[60:66])),
            ("segment", text[66:76].strip()),
            ("element", text[76:78].strip().upper()),
            ("charge", text[78:].strip()),
        )
        fields.update(pair for pair in optional if pair[1] != "")
        return fields

    def _unreadable(self, line: Line) -> None:
        """Put a broken atom in the last residue if it seems to name that, and else in the next."""
        node = invalid("the atom has no three coordinates in columns 31 to 54", line.span)
        stays = self._last and set(self._last[1].text[17:27].split()) <= set(line.text[11:].split())
        (self._last[2] if stays and self._last else self._waiting).append(node)

    def _residue(self, chain: str, place: str, line: Line) -> tuple[Any, list[Node]]:
        """Return the atoms of a residue, and its chain's residues. Ligands join their chain wherever they stand."""
        if (residues := self._chains.get(chain)) is None:
            residues = self._chains[chain] = []
            spans = {"id": (line.start + 21, line.start + 22)}
            self._parts.append(Node("chain", {"id": chain}, residues, None, spans, "id", weight=0))
        # Large systems use their numbers again, so only the last two residues can be meant.
        for residue in residues[:-3:-1]:
            if residue.fields.get("number") == place:
                return residue.children, residues
        spans = {"number": (line.start + 22, line.start + 27)}
        residues.append(Node("residue", {"number": place}, [], None, spans, "number", weight=0, ordered=False))
        return residues[-1].children, residues

    def tensor(self, line: Line, mark: str) -> None:
        text, layout = line.text, _OF_ATOM[line.text[:6]]
        fields: dict[str, Any] = {name: self._number(text[start:end]) for name, start, end in layout[1:-1]}
        node = stamp(Node(text[:6].lower(), fields, spans=partial(places, line, layout), weight=0), [(line, mark)])
        repeats, rest = text[6 : layout[0][2]].split(), text[layout[-1][1] :].split()
        if self.closed:
            self._open()
        atom, written = (self._last[0], self._last[1].text) if self._last else (None, "")
        if atom and atom.span and node.span and (text[6:11] == written[6:11] or text[12:27] == written[12:27]):
            atom.children, atom.span = [*atom.children, node], (atom.span[0], node.span[1])
            if repeats == written[6:28].split() and rest in ([], written[70:].split()):
                return
        else:
            node.weight = 1
            (self._last[2] if self._last else self._parts).append(node)
        node.fields = {**node.fields, "repeats": " ".join(repeats + rest)}

    def terminus(self, line: Line, mark: str) -> None:
        if self.closed:
            self._open()
        repeats = line.text[11:].split()
        agrees = not repeats or (self._last and repeats == self._last[1].text[17:27].split())
        node = Node("ter", {"repeats": None if agrees else " ".join(repeats)}, weight=0.1)
        (self._last[3] if self._last else self._parts).append(stamp(node, [(line, mark)]))
        if serial := line.text[6:11].strip():
            self._serials.append((node, serial))


def _cover(node: Node) -> None:
    if node.span is None and (spans := [child.span for child in node.children if child.span]):
        node.span = spans[0][0], max(end for _, end in spans)
