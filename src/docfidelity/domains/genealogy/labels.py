"""Renumbers the edited side with the original's ids.

The new labels are one-to-one, so the edit means what it meant however records are paired: a poor pairing can report
too much, but never too little.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping

from docfidelity.core import Node, likely_pairs
from docfidelity.domains.genealogy.records import Record, Shape

_LEAST_SIMILARITY = 0.5  # with fewer than half of their facts and links in common, two records are two people
_SAME_ID_BONUS = 0.1  # settles a near tie, but cannot make one person of two
_MOST_ROUNDS = 30  # of refinement: that many links tell any two real people apart
_SIMILARITY_ROUNDS = 3  # each pair makes its relatives more alike: a person, their family, its other members

_Surplus = list[tuple[tuple[str | None, Shape, tuple[str, ...], tuple[str, ...]], int]]
"""The records that differ, each with how many more of it the original has than the edit."""


class _Side:
    def __init__(self, records: list[Record], shapes: dict[Hashable, int]) -> None:
        self.all = records
        self.records = {record.id: record for record in reversed(self.all) if record.id}
        self.free = dict.fromkeys(record.id for record in self.all if record.id)
        self.colour = {label: shapes.setdefault(one.shape, len(shapes)) for label, one in self.records.items()}
        self.paired: dict[str, str] = {}
        """Each paired id, with the original's id of the pair."""
        self.citers: dict[str, list[tuple[str, str]]] = {}
        for record in self.all:
            for n, (role, target) in enumerate(zip(record.roles, record.targets, strict=True)):
                self.citers.setdefault(target, []).append((f"{record.tag}/{role}/{n}", record.id or ""))

    def links(self, label: str) -> Iterator[tuple[Hashable, str]]:
        yield from enumerate(self.records[label].targets)
        yield from self.citers.get(label, ())

    def signature(self, label: str) -> Hashable:
        """What a record says, and where it points as far as that is settled."""
        targets = self.records[label].targets
        return self.colour[label], *(self.paired.get(t) if t in self.records else t for t in targets)

    def around(self, label: str, signatures: dict[Hashable, int]) -> list[tuple[Hashable, str]]:
        """Return the unpaired neighbours, each behind its link and the number of its signature."""
        links = [(role, other) for role, other in self.links(label) if other in self.free]
        others = dict.fromkeys(other for _, other in links)
        numbers = {other: signatures.setdefault(self.signature(other), len(signatures)) for other in others}
        return [((role, numbers[other]), other) for role, other in links]

    def facts(self, label: str) -> list[Hashable]:
        """What a record says, and its links to the records that are paired."""
        record = self.records[label]
        links = [*zip(record.roles, record.targets, strict=True)]
        links += [(role.rpartition("/")[0], citer) for role, citer in self.citers.get(label, ())]
        return [
            *_facts(record.shape, ""),
            *((role, self.paired[other]) for role, other in links if other in self.paired),
        ]


class _Pairing:
    def __init__(self, old: _Side, new: _Side) -> None:
        self.old, self.new = old, new

    def run(self) -> None:
        # Families often hold nothing but links, so an equal one says little until its members are known.
        seeds = [
            (olds[0], news[0])
            for olds, news in self._classes(lambda side, label: side.colour[label])
            if len(olds) == len(news) == 1 and self.old.records[olds[0]].tag != "FAM"
        ]
        self._spread(seeds)
        self._by_refinement()
        for _ in range(_SIMILARITY_ROUNDS):
            self._by_similarity()
        self._pair_off(self._classes(_Side.signature))

    def _classes(self, key: Callable[[_Side, str], Hashable]) -> list[tuple[list[str], list[str]]]:
        return _grouped(*([(key(side, label), label) for label in side.free] for side in (self.old, self.new)))

    def _pair(self, a: str, b: str) -> bool:
        if a not in self.old.free or b not in self.new.free:
            return False
        self.old.paired[a] = self.new.paired[b] = a
        del self.old.free[a], self.new.free[b]
        return True

    def _spread(self, pairs: Iterable[tuple[str, str]], *, ties: bool = False) -> None:
        """Pair these, then their neighbours that say the same and are linked in the same way, and so on."""
        waiting = [pair for pair in pairs if self._pair(*pair)]
        tied: list[tuple[str, str]] = []
        while (waiting or tied) and self.old.free and self.new.free:
            if not waiting:
                waiting = [pair] if self._pair(*(pair := tied.pop())) else []
                continue
            a, b = waiting.pop()
            signatures: dict[Hashable, int] = {}
            for olds, news in _grouped(self.old.around(a, signatures), self.new.around(b, signatures)):
                if len(olds) == len(news) == 1:
                    waiting += [(olds[0], news[0])] * self._pair(olds[0], news[0])
                elif ties:
                    tied += _in_order(olds, news)

    def _by_refinement(self) -> None:
        """Tell namesakes apart by their surroundings, and pair those whose surroundings are the same."""
        sides, count = (self.old, self.new), 0
        for _ in range(_MOST_ROUNDS):
            table: dict[Hashable, int] = {}
            for side in sides:
                refined = {}
                for label in side.free:
                    around = Counter(
                        (role, side.colour[other] if other in side.free else side.paired.get(other, other))
                        for role, other in side.links(label)
                    )
                    refined[label] = table.setdefault((side.colour[label], frozenset(around.items())), len(table))
                side.colour.update(refined)
            if len(table) == count:
                break
            count = len(table)
        self._pair_off(self._classes(lambda side, label: side.colour[label]))
        shapes: dict[Hashable, int] = {}
        for side in sides:
            side.colour.update(
                {label: shapes.setdefault(side.records[label].shape, len(shapes)) for label in side.free}
            )

    def _pair_off(self, classes: list[tuple[list[str], list[str]]]) -> None:
        for olds, news in sorted(classes, key=lambda group: len(group[0])):
            for pair in _in_order(olds, news):
                self._spread([pair], ties=True)
            left = iter(news)
            for a in olds:
                if a in self.old.free and (b := next((b for b in left if b in self.new.free), None)):
                    self._spread([(a, b)], ties=True)

    def _by_similarity(self) -> None:
        olds, news = list(self.old.free), list(self.new.free)
        if not olds or not news:
            return
        place = {label: j for j, label in enumerate(news)}
        same_id = [(i, place[label]) for i, label in enumerate(olds) if label in place]
        ranked = [
            (-alike, i, j)
            for (i, j), share in likely_pairs(map(self.old.facts, olds), map(self.new.facts, news), same_id).items()
            if self.old.records[olds[i]].tag == self.new.records[news[j]].tag
            if (alike := share + _SAME_ID_BONUS * (olds[i] == news[j])) >= _LEAST_SIMILARITY
        ]
        self._spread((olds[i], news[j]) for _, i, j in sorted(ranked))


def align(original: Node, edited: Node) -> tuple[Node, Node]:
    if not all(node.find_note(Record) for root in (original, edited) for node in root.children):
        return original, edited
    olds, news = ([node.note(Record) for node in root.children] for root in (original, edited))
    if _keeps_ids(as_written := _differing(olds, news, {})):
        return original, edited
    shapes: dict[Hashable, int] = {}
    old, new = _Side(olds, shapes), _Side(news, shapes)
    _Pairing(old, new).run()
    labels = _labels(new)
    if not labels or _distance(_differing(olds, news, labels)) >= _distance(as_written):
        return original, edited
    return original, edited.restated(children=[record.node(labels) for record in new.all])


def _labels(new: _Side) -> dict[str, str]:
    """Return the label of each of the edit's ids that gets another."""
    # A record whose id changed while the pointers to it did not was damaged, not renumbered.
    labels = {
        label: partner
        for label, partner in new.paired.items()
        if label in new.citers or partner not in new.citers or partner in new.records
    }
    taken = set(labels.values())
    for label in (*new.records, *new.citers):
        if label in taken and label not in labels:
            labels[label] = f"{label}@new"  # no id holds an @
    return {label: other for label, other in labels.items() if label != other}


def _differing(olds: list[Record], news: list[Record], labels: Mapping[str, str]) -> _Surplus:
    records = Counter((record.id, record.shape, record.roles, record.targets) for record in olds)
    records.subtract(
        (one.id and labels.get(one.id, one.id), one.shape, one.roles, tuple(labels.get(t, t) for t in one.targets))
        for one in news
    )
    return [(record, count) for record, count in records.items() if count]


def _keeps_ids(differing: _Surplus) -> bool:
    """Whether the edit changed only facts, of records that their links single out."""
    old, new = ([(one[0], one[3]) for one, count in differing if count * sign > 0] for sign in (1, -1))
    shapes = {one[1] for one, _ in differing}
    return Counter(old) == Counter(new) and len({targets for _, targets in old}) == len(old) == len(shapes) / 2


def _distance(differing: _Surplus) -> int:
    """Count the lines that differ between the two sides."""
    lines: Counter[Hashable] = Counter()
    for (label, shape, roles, targets), count in differing:
        for line in (None, targets, *_facts(shape, ""), *zip(roles, targets, strict=True)):
            lines[label, line] += count
    return max(sum(map(abs, lines.values())), bool(differing))


def _facts(shape: Shape, path: str) -> Iterator[tuple[str, str]]:
    tag, value, _, below = shape
    if isinstance(value, str):
        yield f"{path}/{tag}", value
    for child in below:
        yield from _facts(child, f"{path}/{tag}")


def _grouped(*sides: Iterable[tuple[Hashable, str]]) -> list[tuple[list[str], list[str]]]:
    groups: dict[Hashable, tuple[list[str], list[str]]] = {}
    for n, side in enumerate(sides):
        for key, label in side:
            groups.setdefault(key, ([], []))[n].append(label)
    return [group for group in groups.values() if group[0] and group[1]]


def _in_order(olds: list[str], news: list[str]) -> list[tuple[str, str]]:
    """Pair records that nothing tells apart: by id, then in file order."""
    both = set(olds).intersection(news)
    rest = zip((a for a in olds if a not in both), (b for b in news if b not in both), strict=False)
    return [*((label, label) for label in olds if label in both), *rest]
