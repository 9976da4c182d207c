"""Walks two trees together and lists their differences. Equal subtrees are never entered."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial
from typing import Protocol

from rapidfuzz.distance import Indel

from docfidelity.core.diff.difference import Difference, Side
from docfidelity.core.diff.fields import field_differences, narrowed
from docfidelity.core.diff.intern import Interner
from docfidelity.core.diff.match import Matching, only_changed_child
from docfidelity.core.diff.pairing import Key
from docfidelity.core.diff.sequences import Pair
from docfidelity.core.limits import check_time
from docfidelity.core.model.source import Source
from docfidelity.core.model.tree import INVALID, File, Node, Packed
from docfidelity.core.paths.place import Place
from docfidelity.core.results import ChangeKind

_TYPO_SIMILARITY = 0.8  # one wrong character in five still reads as the same text
_COMPARED_TEXT = 2000  # characters; the comparison is quadratic, and a record's start tells as much as all of it

_Visit = tuple[Place, Side, Side]


class Guide(Protocol):
    """What the domains of the files have to say during a walk."""

    def keys(self, source: Source) -> Mapping[str, Sequence[Key]]:
        """Return the declared keys for each kind of node in a file."""

    def align_files(self, old: File, new: File) -> tuple[Node, Node]:
        """Return the trees to compare for two paired files."""

    def align_nodes(self, source: Source, old: Node, new: Node) -> tuple[Node, Node]:
        """Return the forms in which to compare two paired nodes that differ."""


class Walk:
    """One pass over two trees."""

    def __init__(self, interner: Interner, tolerance: Decimal | None, guide: Guide) -> None:
        self._interner = interner
        self._tolerance = tolerance
        self._guide = guide
        self._differences: list[Difference] = []

    def differences(self, top: Place, old_source: Source, new: Node, new_source: Source) -> list[Difference]:
        stack: list[_Visit] = [(top, Side.of(old_source, top.node), Side.of(new_source, new))]
        while stack:
            check_time()
            stack += reversed(self._visit(*stack.pop()))
        return self._with_relocations()

    def _visit(self, place: Place, old: Side, new: Side) -> Sequence[_Visit]:
        """Note how two paired nodes differ in themselves, and return the pairs of their children that differ."""
        a, b = old.node, new.node
        assert a is not None and b is not None
        note = self._differences.append
        if isinstance(a, File) and isinstance(b, File):
            if old.source.name != new.source.name:
                sides = old._replace(span=None), new._replace(span=None)
                note(Difference(ChangeKind.MODIFIED, place, *sides, "name", a.get("name"), b.get("name")))
            a, b = self._guide.align_files(a, b)
            place = Place(File(a, old.source), place.parent, place.index)
            old, new = Side.of(old.source, a, old.parent), Side.of(new.source, b, new.parent)
        if self._interner.id(a) == self._interner.id(b):
            return ()
        if b.kind == INVALID:
            note(Difference(ChangeKind.INVALID, place, old, new))
            return ()
        if a.kind != b.kind:
            note(Difference(ChangeKind.MODIFIED, place, *narrowed(old, new)))
            return ()
        if a.name != b.name:
            note(Difference(ChangeKind.MODIFIED, place, *narrowed(old, new), None, a.label, b.label, renamed=True))
        if a.fields or b.fields:
            self._differences += field_differences(place, old, new, self._tolerance)
        if (type(a) is Packed and type(b) is Packed and a.content == b.content) or not (a.children or b.children):
            return ()
        visits = []
        for i, j in self._changed_children(place, old.source, a, new.source, b):
            left, right = self._guide.align_nodes(old.source, a.children[i], b.children[j])
            visits.append((Place(left, place, i), Side.of(old.source, left, a), Side.of(new.source, right, b)))
        return visits

    def _changed_children(self, place: Place, old_source: Source, a: Node, new_source: Source, b: Node) -> list[Pair]:
        """Note the children that came, went or moved, and return the positions of the paired ones that differ."""
        if (only := only_changed_child(a, b, self._interner)) is not None:
            return [(only, only)]
        reads_alike = partial(_reads_alike, old_source, new_source)
        match = Matching(a, b, self._interner, reads_alike, self._guide.keys(old_source))
        self._differences += _displaced(match, place, old_source, a, new_source, b)
        return [(i, j) for i, j in sorted(match.later) if match.old_ids[i] != match.new_ids[j]]

    def _with_relocations(self) -> list[Difference]:
        """Tell a record that left one parent and turned up unchanged in another as one move."""
        gone: dict[int, list[Difference]] = {}
        come: dict[int, list[Difference]] = {}
        for difference in self._differences:
            if difference.field is None and difference.kind in (ChangeKind.DELETED, ChangeKind.INSERTED):
                table = gone if difference.kind is ChangeKind.DELETED else come
                table.setdefault(self._interner.id(difference.node), []).append(difference)
        arrivals = set()
        for content, (departure, *others) in gone.items():
            if not others and len(come.get(content, ())) == 1 and self._interner.total(departure.node):
                (arrival,) = come[content]
                departure.kind, departure.destination = ChangeKind.MOVED, arrival.place
                departure.old = departure.old._replace(neighbour=arrival.old.neighbour)
                departure.new = arrival.new._replace(neighbour=departure.new.neighbour)
                arrivals.add(arrival)
        return [difference for difference in self._differences if difference not in arrivals]


def _displaced(
    match: Matching, place: Place, old_source: Source, a: Node, new_source: Source, b: Node
) -> Iterator[Difference]:
    """Yield a difference for each child that was deleted, inserted or moved."""
    olds, news, moved = a.children, b.children, match.moved()
    if not (match.deleted or match.inserted or moved):
        return
    # A child that left or came follows the last one of a run, unless children have moved and so cut the runs.
    settled = {i + size - 1: j + size - 1 for i, j, size in match.runs()}
    if moved:
        settled = {i: j for i, j in match.partner.items() if i not in moved}
    follows_in_new = _neighbours(sorted([*match.deleted, *moved]), settled)
    arrived = sorted([*match.inserted, *moved.values()])
    follows_in_old = _neighbours(arrived, {j: i for i, j in settled.items()}) if arrived else {}

    for i in match.deleted:
        sides = _child_side(old_source, a, olds[i], None), _child_side(new_source, b, None, follows_in_new[i])
        yield Difference(ChangeKind.DELETED, Place(olds[i], place, i), *sides)
    insertions: Counter[str] = Counter()
    for j in match.inserted:
        insertions[news[j].label] += 1
        kind = ChangeKind.INVALID if news[j].kind == INVALID else ChangeKind.INSERTED
        sides = _child_side(old_source, a, None, follows_in_old[j]), _child_side(new_source, b, news[j], None)
        yield Difference(kind, Place(news[j], place, j, insertions[news[j].label]), *sides)
    for i, j in sorted(moved.items()):
        old = _child_side(old_source, a, olds[i], follows_in_old[j])
        new = _child_side(new_source, b, news[j], follows_in_new[i])
        yield Difference(ChangeKind.MOVED, Place(olds[i], place, i), old, new)


def _child_side(source: Source, parent: Node, child: Node | None, follows: int | None) -> Side:
    neighbour = None if follows is None else parent.children[follows]
    located = child or neighbour
    return Side((located and located.source) or source, child, child.span if child else None, parent, neighbour)


def _reads_alike(old_source: Source, new_source: Source, old: Node, new: Node) -> bool:
    texts = _excerpt(old_source, old), _excerpt(new_source, new)
    return all(texts) and Indel.normalized_similarity(*texts, score_cutoff=_TYPO_SIMILARITY) > 0


def _excerpt(source: Source, node: Node) -> str:
    start, end = node.span or (0, 0)
    return (node.source or source).text[start : min(end, start + _COMPARED_TEXT)]


def _neighbours(positions: list[int], settled: dict[int, int]) -> dict[int, int | None]:
    """For each of the rising positions, return the partner of the last settled position before it."""
    neighbours: dict[int, int | None] = {}
    for n in positions:
        neighbours[n] = settled[n - 1] if n - 1 in settled else neighbours.get(n - 1)
    return neighbours
