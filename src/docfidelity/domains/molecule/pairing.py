"""Pairs the molecules of two files, and numbers the atoms of each edited one as the original does."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from docfidelity.core import VALUE, Node, number
from docfidelity.domains.molecule.records import Parts

_T = TypeVar("_T")
_ATOM_LIST = re.compile(r"atom\.[bdi]?prop\.")
# For the data items that cite atoms: how many lines come first, and which words of the others are atoms.
_CITING = {
    "PUBCHEM_BONDANNOTATIONS": (0, slice(0, 2)),
    "PUBCHEM_NONSTANDARDBOND": (0, slice(0, 2)),
    "PUBCHEM_MMFF94_PARTIAL_CHARGES": (1, slice(0, 1)),
    "PUBCHEM_PHARMACOPHORE_FEATURES": (1, slice(1, -1)),
}


def align(old: Node, new: Node) -> tuple[Node, Node]:
    olds, news = ([child for child in root.children if child.kind == "molecule"] for root in (old, new))
    signs: list[Callable[[Node], Hashable]] = [
        lambda node: (_identity(node), _smiles(node), node.children[0].meta.text, _items(node)),
        lambda node: (_identity(node), _smiles(node), _items(node)),
        lambda node: (_identity(node), _smiles(node)),
        _identity,
        _smiles,
        _items,
    ]
    pairs = _pairs(olds, news, signs, signs)
    if len(olds) == len(news):
        taken = set(pairs.values())
        pairs |= {a: b for a, b in zip(olds, news, strict=True) if a not in pairs and b not in taken}
    aligned: dict[Node, Node] = {}
    for a, b in pairs.items():
        if a.children[0].meta.text != b.children[0].meta.text:
            aligned[a], aligned[b] = _aligned(a, b)
    left, right = (root.replace(children=[aligned.get(node, node) for node in root.children]) for root in (old, new))
    return left, right


def _identity(node: Node) -> Any:
    return node.get(node.key) if isinstance(node.key, str) else None


def _smiles(node: Node) -> Any:
    return node.children[0].fields["smiles"]


def _items(node: Node) -> Hashable:
    return frozenset((item.name, item.fields[VALUE]) for item in node.children[1:]) or None


def _pairs(
    olds: Iterable[_T],
    news: Iterable[_T],
    old_signs: Sequence[Callable[[_T], Hashable]],
    new_signs: Sequence[Callable[[_T], Hashable]],
) -> dict[_T, _T]:
    """Pair in order the items that have the same sign, then the rest by the next sign. None is no sign."""
    pairs: dict[_T, _T] = {}
    left, right = list(olds), dict.fromkeys(news)
    for old_sign, new_sign in zip(old_signs, new_signs, strict=True):
        waiting: dict[Hashable, deque[_T]] = {}
        for item in right:
            waiting.setdefault(new_sign(item), deque()).append(item)
        waiting.pop(None, None)
        for item in left:
            if twins := waiting.get(old_sign(item)):
                pairs[item] = twins.popleft()
                del right[pairs[item]]
        left = [item for item in left if item not in pairs]
    return pairs


def _aligned(old: Node, new: Node) -> tuple[Node, Node]:
    a, b = old.children[0], new.children[0]
    if not (a.meta.text and b.meta.text):
        return _without_atoms(old), _without_atoms(new)
    before, after = Parts(a.meta), Parts(b.meta)
    numbers = min(_numberings(before, after), key=lambda numbers: _cost(before, after, numbers))
    plain = list(range(1, len(before.table.atoms) + 1))
    sides = []
    for record, parts, order in ((old, before, plain), (new, after, numbers)):
        structure, *items = record.children
        if numbers != plain[: len(numbers)]:
            items = [_citing(item, order) for item in items]
        sides.append(record.replace(children=[structure.replace(children=parts.nodes(order)), *items]))
    return sides[0], sides[1]


def _without_atoms(record: Node) -> Node:
    """Leave of a table what a SMILES can say, and name what it cannot."""
    structure, *items = record.children
    kept = [child for child in structure.children if child.kind in ("sgroup", "property")]
    if structure.meta.dimensions:
        kept.append(Node("coordinates", {VALUE: f"{structure.meta.dimensions}D"}, span=structure.span, weight=0))
    return record.replace(children=[structure.replace(children=kept, derived=None), *items])


def _numberings(old: Parts, new: Parts) -> Iterator[list[int]]:
    """Yield ways to number the new atoms: in file order, by their coordinates, and by canonical rank."""
    olds, news = range(len(old.table.atoms)), range(len(new.table.atoms))

    def signs(parts: Parts) -> list[Callable[[int], Hashable]]:
        fields = [atom.fields for atom in parts.table.atoms]
        return [
            lambda n: (fields[n]["element"], fields[n]["position"]),
            lambda n: fields[n]["position"],
            lambda n: fields[n]["element"],
        ]

    yield [n + 1 for n in news]
    ways = [(signs(new), signs(old))]
    if old.graph.ranks and new.graph.ranks:
        ways.append(([new.graph.ranks.__getitem__], [old.graph.ranks.__getitem__]))
    for way in ways:
        pairs = _pairs(news, olds, *way)
        fresh = iter(range(len(olds) + 1, len(olds) + len(news) + 1))
        yield [pairs[n] + 1 if n in pairs else next(fresh) for n in news]


def _cost(old: Parts, new: Parts, numbers: list[int]) -> int:
    """Count the differences under a numbering. One in the graph outweighs a few in the drawing."""
    cost = 0
    for n, atom in zip(numbers, new.table.atoms, strict=True):
        twin = old.table.atoms[n - 1].fields if n <= len(old.table.atoms) else {}
        cost += 3 * (twin.get("element") != atom.fields["element"]) + (twin != atom.fields)
    before = {frozenset(bond.fields["atoms"]) for bond in old.table.bonds}
    after = {frozenset(numbers[end - 1] for end in bond.fields["atoms"]) for bond in new.table.bonds}
    cost += 3 * len(before ^ after)
    if not cost and not new.table.dimensions:
        # Without coordinates, a symmetry of the bare graph can still misplace bond orders and charges.
        return (
            sum(a.fields != b.fields for a, b in zip(_sorted(old.nodes()), _sorted(new.nodes(numbers)), strict=False))
            > 0
        )
    return cost + bool(cost)


def _sorted(nodes: list[Node]) -> list[Node]:
    return sorted(nodes, key=lambda node: (node.kind, str(node.get(node.key)) if isinstance(node.key, str) else ""))


def _citing(item: Node, numbers: list[int]) -> Node:
    """Return a data item that cites atoms in terms of the given numbers, and any other as it is."""
    value: Hashable
    if item.name and _ATOM_LIST.match(item.name):
        words = item.meta.split()
        extra = max(len(words) - len(numbers), 0)
        value = (*words[:extra], *(number(word) for _, word in sorted(zip(numbers, words[extra:], strict=False))))
    elif item.name in _CITING:
        skipped, cited = _CITING[item.name]
        labels = {str(place): str(n) for place, n in enumerate(numbers, 1)}
        rows = [line.split() for line in item.meta.split("\n")]
        for row in rows[skipped:]:
            atoms = [labels.get(word, word) for word in row[cited]]
            row[cited] = atoms if row[-1:] not in (["8"], ["rings"]) else sorted(atoms)
        value = tuple(tuple(map(number, row)) for row in (*rows[:skipped], *sorted(rows[skipped:])))
    else:
        return item
    return item.replace(fields={**item.fields, VALUE: value})
