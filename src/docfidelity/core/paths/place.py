"""Places in the original's tree, and the paths that name them."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import compress, count, repeat
from operator import eq

from docfidelity.core.model.secrets import is_secret
from docfidelity.core.model.tree import VALUE, Node
from docfidelity.core.model.values import Value, number, show

ROOT_PATH = "."
BARE_NAME = r"[\w@$][\w@$.:-]*"
BARE_VALUE = r"[\w@$.:+-]+"
_BARE_NAME, _BARE_VALUE = re.compile(BARE_NAME), re.compile(BARE_VALUE)
_LONGEST_KEY = 120  # a longer one makes a worse path than a position does
_FEW = 30  # siblings, among which counting a name again is quicker than a table


class Place:
    """A node with the way to it. A node that the edit inserted hangs under its parent's place in the original."""

    __slots__ = ("_path", "_siblings", "index", "insertion", "memo", "node", "parent")

    def __init__(self, node: Node, parent: Place | None = None, index: int = 0, insertion: int = 0) -> None:
        self.node = node
        self.parent = parent
        self.index = index
        self.insertion = insertion
        """Which of the insertions of its name this is, from 1. It is 0 for a node of the original."""
        self.memo: Memo | None = parent.memo if parent else None
        self._siblings: _Siblings | None = None
        self._path: str | None = None

    def children(self) -> Iterator[Place]:
        return (Place(child, self, index, self.insertion) for index, child in enumerate(self.node.children))

    def lineage(self) -> Iterator[Place]:
        """Yield this place, then each above it."""
        place: Place | None = self
        while place is not None:
            yield place
            place = place.parent

    @property
    def parent_node(self) -> Node | None:
        return self.parent.node if self.parent else None

    def ancestor(self, kind: str) -> Node | None:
        """Return the nearest node of a kind, at or above this place."""
        return next((place.node for place in self.lineage() if place.node.kind == kind), None)

    @property
    def ordinal(self) -> int:
        """Which of the original's siblings of its name this is, from 1. It is 0 for an insertion."""
        return 0 if self.insertion or self.parent is None else self.parent.siblings.ordinals[self.index]

    @property
    def siblings(self) -> _Siblings:
        if self._siblings is None:
            self._siblings = self.memo.siblings(self.node) if self.memo else _Siblings(self.node)
        return self._siblings

    @property
    def path(self) -> str:
        if self._path is None:
            self._path = ROOT_PATH if self.parent is None else _join(self.parent.path, self.step(self.parent))
        return self._path

    def field_path(self, field: str, *, inserted: bool = False) -> str:
        if field == VALUE and not inserted and is_leaf(self.node):
            return self.path
        return _join(self.path, quote_name(field) + "[+1]" * inserted)

    def step(self, parent: Place) -> str:
        label = self.node.label
        if self.insertion:
            return f"{quote_name(label)}[+{self.insertion}]"
        siblings = parent.siblings
        if self.node.key and (key := siblings.unique_key(self.node, self.index)):
            return quote_name(label) + key
        alone = siblings.count(label) == 1 and parent.node.fields.get(label) is None
        return quote_name(label) + ("" if alone else f"[#{self.ordinal}]")


class _Siblings:
    """How the children of one node are told apart."""

    def __init__(self, parent: Node) -> None:
        self._children = parent.children
        self._keys: dict[tuple[str, tuple[str, ...]], set[Node]] = {}
        """For each name and key, the children that it does not single out."""
        self._labels = [child.kind if child.name is None else child.name for child in parent.children]

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(self._labels)

    def count(self, label: str) -> int:
        return self._labels.count(label) if len(self._labels) < _FEW else self._counts[label]

    @cached_property
    def ordinals(self) -> list[int]:
        counters = {label: count(1) for label in self._counts}
        return [next(counters[label]) for label in self._labels]

    def unique_key(self, node: Node, index: int) -> str:
        """Return the node's key as it stands in a path, unless that would select a sibling too."""
        texts = {name: show(value) for name in node.key_names if (value := node.get(name)) is not None}
        if not texts or self._children[index] in self._ambiguous(node.label, tuple(texts)):
            return ""
        key = ""
        for name, text in texts.items():
            if is_secret(name, text):
                return ""  # paths go to logs and models
            key += f"[{quote_name(name)}={_quote(text, _BARE_VALUE)}]"
        return key if len(key) <= _LONGEST_KEY else ""

    def _ambiguous(self, label: str, names: tuple[str, ...]) -> set[Node]:
        if (label, names) not in self._keys:
            # One node may stand in many places.
            peers = Counter(compress(self._children, map(eq, self._labels, repeat(label))))
            columns = [_selected_as([peer.get(name) for peer in peers]) for name in names]
            keys = columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))
            counts = Counter(keys)
            pairs = zip(peers.items(), keys, strict=True) if len(counts) < peers.total() else ()
            self._keys[label, names] = {peer for (peer, places), key in pairs if places > 1 or counts[key] > 1}
        return self._keys[label, names]


class Memo:
    """Keeps how an original's children are told apart, from one comparison to the next."""

    def __init__(self, is_own: Callable[[Node], bool]) -> None:
        self._is_own = is_own
        self._known: dict[Node, _Siblings] = {}

    def siblings(self, parent: Node) -> _Siblings:
        siblings = self._known.get(parent) or _Siblings(parent)
        return self._known.setdefault(parent, siblings) if self._is_own(parent) else siblings


def _selected_as(values: list[Value]) -> list[Value]:
    """Return one value for all those that the same selector might select."""
    if set(map(type, values)) in ({str}, {Decimal}, {int}):
        return values
    return [value if value is None or isinstance(value, Decimal) else number(show(value)) for value in values]


def is_leaf(node: Node) -> bool:
    """Whether a node holds its own value and nothing else."""
    fields = node.fields
    if fields.get(VALUE) is None or node.children:
        return False
    if node.pairing is not None:  # an `align` may have pinned it by a field, which must not alter its path
        fields = {name: value for name, value in fields.items() if not (name[:1] == "@" and type(value) is int)}
    return len(fields) == 1 or all(value is None for name, value in fields.items() if name != VALUE)


def all_paths(root: Node) -> Iterator[str]:
    """Yield the path of every node and field, in document order."""
    stack = [Place(root)]
    while stack:
        place = stack.pop()
        if place.parent is not None:
            yield place.path
        if place.parent is None or not is_leaf(place.node):
            yield from (place.field_path(name) for name, value in place.node.fields.items() if value is not None)
        stack.extend(reversed(list(place.children())))


def common_step(places: Sequence[Place]) -> str:
    """Return one step that selects all these places."""
    first = places[0]
    if first.parent and all(place.node is first.node for place in places):
        return first.step(first.parent)
    name = quote_name(first.node.label) if all(place.node.label == first.node.label for place in places) else "*"
    return name + "[+]" * all(place.insertion for place in places)


@lru_cache(maxsize=1024)
def quote_name(name: str) -> str:
    return _quote(name, _BARE_NAME)


def _quote(text: str, bare: re.Pattern[str]) -> str:
    return text if bare.fullmatch(text) else json.dumps(text, ensure_ascii=not text.isprintable())


def _join(path: str, step: str) -> str:
    return step if path == ROOT_PATH else f"{path}/{step}"
