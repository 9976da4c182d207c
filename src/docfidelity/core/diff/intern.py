"""Gives equal subtrees one integer. The table compares whole contents, so no hash is ever trusted."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from operator import itemgetter
from types import NoneType
from typing import Any

from docfidelity.core.limits import check_time
from docfidelity.core.model.reused import Reused
from docfidelity.core.model.tree import COMMENT, FREE, INVALID, File, Node, Packed
from docfidelity.core.model.values import PLAIN, exact, is_plain_type

_BETWEEN_CHECKS = 256  # new contents from one look at the clock to the next
_MANY = 30  # siblings, from which on it pays to keep the list of their ids
_Shape = tuple[tuple[str, ...], Callable[[Mapping[str, Any]], Any]]


class Interner:
    """The ids of the nodes seen so far, and the weight of the subtree behind each id."""

    def __init__(self) -> None:
        self._ids: dict[Node, int] = {}
        self._table: dict[Hashable, int] = {}
        self._shapes: dict[tuple[str, ...], _Shape] = {}
        self._plain = set(PLAIN)
        self._weights: list[float] = []
        self._children: dict[Node, Sequence[int]] = {}
        self.unreadable: list[Node] = []
        self.has_comments = False
        # What the interner knows that this one was forked from. It is only read, and so is shared between threads.
        self._base_ids: Mapping[Node, int] = {}
        self._base_table: Mapping[Hashable, int] = {}

    def fork(self) -> Interner:
        """Return an interner to go on with, so that an original is interned once for all its comparisons."""
        assert not self._base_ids
        twin = Interner()
        twin._base_ids, twin._base_table, twin._weights = self._ids, self._table, self._weights.copy()
        twin._children = self._children.copy()
        return twin

    def knows(self, node: Node) -> bool:
        return node in self._ids or node in self._base_ids

    def total(self, node: Node) -> float:
        """Return the weight of a node and all below it."""
        return self._weights[self.id(node)]

    def ids(self, nodes: Sequence[Node]) -> list[int]:
        return list(map(self.id, nodes))

    def child_ids(self, parent: Node) -> Sequence[int]:
        """Return the ids of a node's children. Those of a large node are looked up only once."""
        children = parent.children
        if len(children) < _MANY:
            return tuple(map(self.id, children))
        if parent not in self._children:
            in_base, known, intern = self._base_ids.get, self._ids.get, self.id
            ids = [
                (in_base(child.origin) if type(child) is Reused else known(child)) or intern(child)
                for child in children
            ]
            self._children[parent] = tuple(ids)
        return self._children[parent]

    def id(self, node: Node) -> int:
        ids = self._ids
        if node in ids:
            return ids[node]
        if node in self._base_ids:
            return self._base_ids[node]
        if type(node) is Reused:
            return self.id(node.origin)
        below: Hashable = None
        child_ids: Sequence[int] = ()
        weight = node.weight
        if type(node) is Packed:
            below, weight = node.content, weight + node.total
        elif type(node) is File:
            child_ids = below = (self.id(node.root),)
        elif children := node.children:
            child_ids = tuple(map(self.id, children)) if len(children) < _MANY else self.child_ids(node)
            below = _arranged(node, children, child_ids)
        kind = node.kind
        if kind == INVALID:
            self.unreadable.append(node)
            below = node
        elif kind == COMMENT:
            self.has_comments = True

        fields = node.fields
        names: Hashable
        if not fields:
            names = values = None
        elif len(fields) == 1:
            ((names, values),) = fields.items()
            if type(values) is not str:
                names, values = (None, None) if values is None else (names, exact(values))
        else:
            names, values = self._sorted(fields)

        weights = self._weights
        whole = kind, node.name, names, values, below, type(node) is Packed
        content = self._base_table.get(whole) if self._base_table else None
        if content is None:
            content = self._table.setdefault(whole, len(weights))
            if content == len(weights):
                if not content % _BETWEEN_CHECKS:
                    check_time()
                weights.append(weight + sum(map(weights.__getitem__, child_ids)) if child_ids else weight)
        ids[node] = content
        return content

    def _sorted(self, fields: Mapping[str, Any]) -> tuple[Hashable, Hashable]:
        """Return the names and the values of the fields that are present, in one order."""
        written = tuple(fields)
        shape = self._shapes.get(written)
        if shape is None:
            names = tuple(sorted(written))
            shape = self._shapes[written] = names, itemgetter(*names)
        values = shape[1](fields)
        if self._plain.issuperset(map(type, values)):
            return shape[0], values
        types = set(map(type, values))
        if NoneType not in types:
            self._plain.update(filter(is_plain_type, types - self._plain))
            return shape[0], tuple(map(exact, values))
        present = [(name, exact(value)) for name, value in zip(shape[0], values, strict=True) if value is not None]
        if len(present) > 1:
            names, values = zip(*present, strict=True)
            return names, values
        return present[0] if present else (None, None)


def lane_of(parent: Node, child: Node) -> Hashable:
    """Return the lane in which a child keeps its order, or FREE."""
    return child.lane if child.lane is not None or parent.ordered else FREE


def _arranged(parent: Node, children: Sequence[Node], ids: Sequence[int]) -> Hashable:
    """Return the children's ids in a form that keeps just the order that means something."""
    for child in children:
        if child.lane is not None:
            break
    else:
        return ids if parent.ordered else (FREE, *sorted(ids))
    lanes: dict[Hashable, list[int]] = {}
    for child, content in zip(children, ids, strict=True):
        lanes.setdefault(lane_of(parent, child), []).append(content)
    free = sorted(lanes.pop(FREE, ()))
    return (FREE, *free, *sorted(map(tuple, lanes.values())))
