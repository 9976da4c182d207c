"""Pairs the children of two nodes: by equal content, then by key, then by similarity, then by place.

Throughout, `i` is the position of a child of the original and `j` that of a child of the edit.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import compress, count
from operator import ne

from docfidelity.core.diff.intern import Interner, lane_of
from docfidelity.core.diff.pairing import Key, identity, key_value, shared_groups
from docfidelity.core.diff.sequences import Pair, Run, as_pairs, between, common_runs, rises, rising
from docfidelity.core.diff.similarity import Features, candidates, features, similarity
from docfidelity.core.model.tree import FREE, INVALID, Node

# A wrong choice here never hides a difference. It only tells one changed record as a lost and an invented one, or the
# other way round. Similarities are shares of content, from 0 to 1.
_LEAST_SIMILARITY = 0.5  # with less than half in common, more of a record is new than is kept
_LEAST_IN_PLACE = 0.25  # standing in the same gap is evidence too, so one field in four is enough
_LEAST_REKEYED = 0.4  # another key is evidence against: one field in three is then too little, and two in five do
_SAME_GAP_BONUS = 0.15  # settles a near tie for the neighbour, but is less than one field of a record of six
# The sizes of nodes count fields. Each lies a little above a whole number, since a field's words add up inexactly.
_ONE_FIELD = 1.1
_FEW_FIELDS = 3.1  # so small a node can change in all its fields by one edit, and still be the same node
_MORE_THAN_A_VALUE = 1.5


def only_changed_child(old: Node, new: Node, interner: Interner) -> int | None:
    """Return the position of the one child that differs, if it has kept its identity. Then no `Matching` is needed."""
    olds, news = old.children, new.children
    if len(olds) != len(news):
        return None
    unequal = compress(count(), map(ne, interner.child_ids(old), interner.child_ids(new)))
    at = next(unequal, None)
    if at is None or next(unequal, None) is not None:
        return None
    own = identity(olds[at])
    return at if own is not None and own == identity(news[at]) else None


class Matching:
    """The pairs among the children of `old` and `new`, as positions.

    `reads_alike` tells whether the source texts of two children are nearly the same. `pair_by` has the keys that the
    domain declares for each kind of node, best first.
    """

    def __init__(
        self,
        old: Node,
        new: Node,
        interner: Interner,
        reads_alike: Callable[[Node, Node], bool],
        pair_by: Mapping[str, Sequence[Key]],
    ) -> None:
        self._old, self._new = old, new
        self._olds, self._news = old.children, new.children
        self._interner = interner
        self._reads_alike = reads_alike
        self._pair_by = pair_by
        self.old_ids, self.new_ids = interner.child_ids(old), interner.child_ids(new)
        self._equal = common_runs(self.old_ids, self.new_ids)
        # The children that have no partner yet, in order.
        unequal = list(between(self._equal, len(self._olds), len(self._news)))
        self.deleted = dict.fromkeys([i for first, stop, _, _ in unequal for i in range(first, stop)])
        self.inserted = dict.fromkeys([j for _, _, first, stop in unequal for j in range(first, stop)])
        self.later: list[Pair] = []
        """The pairs that the first alignment did not find. Only these can differ or have moved."""
        self._features: dict[Node, Features] = {}
        by_keys = self._by_declared_keys, self._by_own_key
        for step in (self._by_content, *by_keys, self._by_similarity, self._by_place, self._repeats):
            if self.deleted and self.inserted:
                step()

    def runs(self) -> list[Run]:
        """Return all the pairs, in the original's order."""
        return sorted([*self._equal, *((i, j, 1) for i, j in self.later)])

    @property
    def partner(self) -> dict[int, int]:
        return dict(as_pairs(self.runs()))

    def moved(self) -> dict[int, int]:
        """Return the fewest pairs whose moving explains the new order."""
        if all(self._is_free(i) for i, _ in self.later) or rises(j for _, j, _ in self.runs()):
            return {}
        lanes: dict[Hashable, list[Pair]] = {}
        for i, j in as_pairs(self.runs()):
            lane = lane_of(self._old, self._olds[i])
            if lane != FREE and lane == lane_of(self._new, self._news[j]):
                lanes.setdefault(lane, []).append((i, j))
        return {i: j for pairs in lanes.values() for i, j in set(pairs).difference(rising(pairs))}

    def _is_free(self, i: int) -> bool:
        return lane_of(self._old, self._olds[i]) == FREE

    def _pair(self, i: int, j: int) -> None:
        self.later.append((i, j))
        del self.deleted[i], self.inserted[j]

    def _by_content(self) -> None:
        # Where order counts, one of many equal items has more likely been overwritten than moved, so those wait.
        arrived = {self.new_ids[j] for j in self.inserted}
        if waiting := [i for i in self.deleted if self.old_ids[i] in arrived]:
            counts = Counter((*self.old_ids, *self.new_ids))
            self._pair_equal(i for i in waiting if counts[self.old_ids[i]] == 2 or self._is_free(i))

    def _repeats(self) -> None:
        self._pair_equal(self.deleted)

    def _pair_equal(self, positions: Iterable[int]) -> None:
        waiting: dict[int, deque[int]] = {}
        for j in self.inserted:
            waiting.setdefault(self.new_ids[j], deque()).append(j)
        for i in list(positions):
            if twins := waiting.get(self.old_ids[i]):
                self._pair(i, twins.popleft())

    def _by_declared_keys(self) -> None:
        for kind, keys in self._pair_by.items():
            for key in keys:
                self._pair_unique(partial(_declared, kind, key))

    def _by_own_key(self) -> None:
        self._pair_unique(identity)

    def _pair_unique(self, key: Callable[[Node], Hashable]) -> None:
        for olds, news in self._sharing(self.deleted, self.inserted, key):
            if len(olds) == len(news) == 1:
                self._pair(olds[0], news[0])

    def _sharing(
        self, olds: Iterable[int], news: Iterable[int], key: Callable[[Node], Hashable]
    ) -> Iterator[tuple[list[int], list[int]]]:
        return shared_groups(olds, news, lambda i: key(self._olds[i]), lambda j: key(self._news[j]))

    def _gaps(self) -> list[tuple[list[int], list[int]]]:
        """Return the unpaired children, grouped by the stretch between two pairs that are in order."""
        runs = self.runs()
        olds, news = [i for i, _, _ in runs], [j for _, j, _ in runs]
        if not rises(news):
            olds, news = map(list, zip(*rising(as_pairs(runs)), strict=True))
        return list(shared_groups(self.deleted, self.inserted, partial(bisect_left, olds), partial(bisect_left, news)))

    def _features_of(self, node: Node) -> Features:
        if node not in self._features:
            self._features[node] = features(node, self._interner)
        return self._features[node]

    def _by_similarity(self) -> None:
        if len(self.deleted) == len(self.inserted) == 1:
            (i,), (j,) = self.deleted, self.inserted
            old, new = self._olds[i], self._news[j]
            if i == j and old.kind == new.kind and _is_container(old) and _is_container(new):
                self._pair(i, j)
                return
        for _, _, i, j in sorted(self._similar_pairs()):
            if i in self.deleted and j in self.inserted:
                self._pair(i, j)

    def _similar_pairs(self) -> Iterator[tuple[float, int, int, int]]:
        """Yield the pairs that are alike enough, each behind what sorts the best and then the nearest first."""
        old_features = {i: self._features_of(self._olds[i]) for i in self.deleted}
        new_features = {j: self._features_of(self._news[j]) for j in self.inserted}
        proposed = set(candidates(old_features, new_features))
        # For each child, its gap and its rank there: neighbours are candidates whatever the index says.
        old_at: dict[int, Pair] = {}
        new_at: dict[int, Pair] = {}
        for gap, (olds, news) in enumerate(self._gaps()):
            old_at.update((i, (gap, rank)) for rank, i in enumerate(olds))
            new_at.update((j, (gap, rank)) for rank, j in enumerate(news))
            proposed.update(_from_both_ends(olds, news))
        for i, j in proposed:
            old, new = self._olds[i], self._news[j]
            if old.kind != new.kind or self.old_ids[i] == self.new_ids[j] or new.kind == INVALID:
                continue
            alike = similarity(old_features[i], new_features[j])
            if alike < _LEAST_SIMILARITY:
                continue
            if i in old_at and j in new_at and old_at[i][0] == new_at[j][0]:
                yield -alike - _SAME_GAP_BONUS, abs(old_at[i][1] - new_at[j][1]), i, j
            # Two members that share only a short value are one renamed member only if it stayed in its place.
            elif old.name == new.name or old_features[i].total > _MORE_THAN_A_VALUE:
                yield -alike, abs(i - j), i, j

    def _by_place(self) -> None:
        for olds, news in self._gaps():
            for old_group, new_group in self._sharing(olds, news, lambda node: (node.kind, node.name)):
                if len(old_group) == len(new_group):
                    for i, j in zip(old_group, new_group, strict=True):
                        if self._took_its_place(self._olds[i], self._news[j]):
                            self._pair(i, j)
            self._by_typo([i for i in olds if i in self.deleted], [j for j in news if j in self.inserted])

    def _by_typo(self, olds: list[int], news: list[int]) -> None:
        """A typo can turn a record into another kind, or into something unreadable."""
        for i, j in _from_both_ends(olds, news):
            if i in self.deleted and j in self.inserted:
                old, new = self._olds[i], self._news[j]
                unreadable = new.kind == INVALID and len(olds) == len(news)
                if unreadable or (old.name == new.name and self._reads_alike(old, new)):
                    self._pair(i, j)

    def _took_its_place(self, old: Node, new: Node) -> bool:
        """Whether a node that stands where another stood is better told as its changed form than as a new one."""
        if _is_container(old) and _is_container(new):
            return True
        before, after = self._features_of(old), self._features_of(new)
        small, least = (_FEW_FIELDS, _LEAST_IN_PLACE) if old.key is None else (_ONE_FIELD, _LEAST_REKEYED)
        return max(before.total, after.total) < small or similarity(before, after) >= least


def _declared(kind: str, key: Key, node: Node) -> Hashable:
    return key_value(node, key) if node.kind == kind else None


def _from_both_ends(olds: list[int], news: list[int]) -> list[Pair]:
    return [*zip(olds, news, strict=False), *zip(reversed(olds), reversed(news), strict=False)]


def _is_container(node: Node) -> bool:
    return not node.weight and node.key is None and node.name is None
