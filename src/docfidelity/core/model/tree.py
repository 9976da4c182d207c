"""The one tree that every format is read into. Once a reader has returned a tree, nothing changes it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, TypeVar

import attrs

from docfidelity.core.limits import check_time
from docfidelity.core.model.source import Range, Source
from docfidelity.core.model.values import squeeze
from docfidelity.core.results import Severity

FREE = "free"
"""The lane of a node whose place among its siblings means nothing."""

VALUE = "value"
"""The field that holds a node's own value. A path leaves it out where the node has nothing else."""

HOW_SAVED = ("line_ends", "byte_order_mark", "encoding")
"""The kinds of the nodes that say how a file was saved, where that can stop it from running."""

COMMENT, OPAQUE, INVALID = "comment", "opaque", "invalid"
_NO_FIELDS: Mapping[str, Any] = MappingProxyType({})
_Note = TypeVar("_Note")


@attrs.define(eq=False, weakref_slot=False, repr=False)
class Node:
    """A piece of a document. Its meaning is its kind, name, fields and children, and nothing else."""

    kind: str
    fields: Mapping[str, Any] = _NO_FIELDS
    """The values, each a `Value`. One that is None counts as absent."""
    children: Sequence[Node] = ()
    span: Range | None = None
    """All of the node's source text, its children's too. None in a binary format."""
    spans: Mapping[str, Range] | Callable[[], Mapping[str, Range]] | None = None
    """Where each field is written. A function is called only when a field has changed."""
    key: str | tuple[str, ...] | None = None
    """The fields, or leaf children, that identify the node among its siblings. Never a position."""
    name: str | None = None
    """A name that the document chose, such as a JSON member's. It stands for the kind in paths, and is an identity."""
    weight: float = 1.0
    """1 for a record, 0.1 for a comment, 0 for a mere container of records or a part of a record."""
    ordered: bool = True
    """Whether the order of the children means something."""
    lane: Hashable = None
    """Overrides the parent's `ordered`: the node keeps its order only among siblings of the same lane, or is FREE."""
    severity: Severity | None = None
    """Overrides the domain's tables for every change at or below this node."""
    derived: Mapping[str, str] | None = None
    """The fields that are worked out from other content, each with the kind of the ancestor that holds that content.

    Where such a field differs although its own text does not, it is reported only if nothing else in there changed.
    """
    source: Source | None = None
    """The file that the spans refer to, where it is not the parent's."""
    pairing: Hashable = None
    """Set by `align`: an original and an edited sibling with the same value are one node, whatever their keys."""
    meta: object = None
    """The domain's own notes, for its hooks. They are never compared. `note` and `find_note` return them typed."""

    __attrs_post_init__ = check_time  # every reader makes nodes, so none has to think of the clock

    def __repr__(self) -> str:
        return f"Node({self.label!r}, {dict(self.fields)!r}, {len(self.children)} children)"

    @property
    def label(self) -> str:
        """The node's step in a path."""
        return self.kind if self.name is None else self.name

    @property
    def key_names(self) -> tuple[str, ...]:
        return (self.key,) if isinstance(self.key, str) else self.key or ()

    @property
    def is_closed(self) -> bool:
        """Whether the children are built only on demand, so that a search for nodes already in hand passes them by."""
        return False

    @property
    def tree(self) -> Node:
        """The node itself, or for a `File` the tree of that file."""
        return self.root if isinstance(self, File) else self

    @property
    def key_values(self) -> tuple[Any, ...]:
        """The values of the node's own fields that `key` names."""
        return tuple(map(self.fields.get, self.key_names))

    def get(self, name: str) -> Any:
        """Return a field, or else the own value of the first child so named, or None."""
        if (value := self.fields.get(name)) is not None or not self.children:
            return value
        return next((child.fields.get(VALUE) for child in self.children if child.label == name), None)

    def note(self, kind: type[_Note]) -> _Note:
        """Return the note that the reader left in `meta`. Raises `TypeError` unless it is of that class."""
        if not isinstance(self.meta, kind):
            raise TypeError(f"the note on this {self.kind} is a {type(self.meta).__name__}, not a {kind.__name__}")
        return self.meta

    def find_note(self, kind: type[_Note]) -> _Note | None:
        """Return the note in `meta` if it is of that class, or else None."""
        return self.meta if isinstance(self.meta, kind) else None

    def of_kind(self, kind: str) -> list[Node]:
        """Return the children of one kind."""
        return [child for child in self.children if child.kind == kind]

    def field_spans(self) -> Mapping[str, Range]:
        return self.spans() if callable(self.spans) else self.spans or _NO_FIELDS

    def extent(self) -> Range:
        """Return the span, or an empty one at the start for a node that has none. As a key, it sorts in file order."""
        return self.span or (0, 0)

    def walk(self, *kinds: str) -> Iterator[Node]:
        """Yield this node and all below it in document order, or only those of the given kinds."""
        stack = [self]
        while stack:
            node = stack.pop()
            if not kinds or node.kind in kinds:
                yield node
            stack.extend(reversed(node.children))

    def replace(self, **changes: Any) -> Node:
        """Return a plain copy with some attributes changed."""
        return Node(**self._attributes_with(changes))

    def restated(self, **changes: Any) -> Node:
        """Like `replace`, for an `align` that says the same in other values, and vouches that it hides no difference.

        The engine checks everything else that an `align` returns. So restate the smallest node that will do.
        """
        return Restated(self, **self._attributes_with(changes))

    def substituted(self, replacements: Mapping[Node, Sequence[Node]]) -> Node:
        """Return the tree with each of these nodes below it replaced by any number of others.

        Only the nodes above a replaced one are copied, and a `Packed` node is not entered.
        """
        if not replacements or self.is_closed:
            return self
        children: list[Node] = []
        for child in self.children:
            if child in replacements:
                children += replacements[child]
            else:
                children.append(child if child.is_closed or not child.children else child.substituted(replacements))
        return self if children == list(self.children) else self.replace(children=children)

    def with_fields_renamed(self, names: Mapping[str, str]) -> Node:
        """Return a copy in which these fields have their new names, in its key and its spans too."""

        def renamed(values: Mapping[str, Any]) -> dict[str, Any]:
            return {names.get(name, name): value for name, value in values.items()}

        key = tuple(names.get(name, name) for name in self.key_names) or None
        return self.replace(fields=renamed(self.fields), spans=lambda: renamed(self.field_spans()), key=key)

    def _attributes_with(self, changes: dict[str, Any]) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _ATTRIBUTES if name not in changes} | changes


_ATTRIBUTES = [attribute.name for attribute in attrs.fields(Node)]


class Restated(Node):
    """A node that an `align` put in the place of `origin`, with its word that the two mean the same."""

    __slots__ = ("origin",)

    def __init__(self, origin: Node, **attributes: Any) -> None:
        super().__init__(**attributes)
        self.origin: Node = origin.origin if isinstance(origin, Restated) else origin

    def replace(self, **changes: Any) -> Node:
        return self.restated(**changes)


class Packed(Node):
    """A node whose children are built only when someone looks at them.

    `content` stands for the children: two contents must be equal only if the children mean the same, and should be
    equal whenever they do. `total` is the children's weight, all levels together. None of them may be `invalid`.
    `known` may be set to the values of some leaf children, such as the key, so that asking for them unpacks nothing.
    """

    __slots__ = ("_below", "content", "known", "total", "unpack")

    # Not through `Node.__init__`, which would double the cost of a record that is never unpacked.
    def __init__(
        self,
        kind: str,
        content: Hashable,
        total: float,
        unpack: Callable[[], Sequence[Node]],
        *,
        fields: Mapping[str, Any] = _NO_FIELDS,
        span: Range | None = None,
        spans: Mapping[str, Range] | Callable[[], Mapping[str, Range]] | None = None,
        key: str | tuple[str, ...] | None = None,
        name: str | None = None,
        weight: float = 1.0,
        ordered: bool = True,
        lane: Hashable = None,
        severity: Severity | None = None,
        derived: Mapping[str, str] | None = None,
        source: Source | None = None,
        pairing: Hashable = None,
        meta: object = None,
    ) -> None:
        check_time()
        self.kind, self.name, self.fields = kind, name, fields
        self.span, self.spans, self.source = span, spans, source
        self.key, self.pairing, self.lane = key, pairing, lane
        self.weight, self.severity, self.derived = weight, severity, derived
        self.ordered, self.meta = ordered, meta
        self.content, self.total, self.unpack = content, total, unpack
        self.known: Mapping[str, Any] = _NO_FIELDS
        self._below: Sequence[Node] | None = None

    @property
    def children(self) -> Sequence[Node]:
        if self._below is None:
            self._below = self.unpack()
        return self._below

    @children.setter
    def children(self, children: Sequence[Node]) -> None:
        self._below = children

    @property
    def is_closed(self) -> bool:
        return True

    def get(self, name: str) -> Any:
        return self.known[name] if name in self.known else super().get(name)


class File(Node):
    """One file of a document of several. It shows the fields and children of `root`, the tree of that file."""

    __slots__ = ("root",)

    def __init__(self, root: Node, source: Source) -> None:
        fields = {**root.fields, "name": source.name}
        super().__init__(
            "file", fields, root.children, root.span, key="name", weight=0, ordered=root.ordered, lane=FREE
        )
        self.source = source
        self.root = root


def span_over(nodes: Sequence[Node]) -> Range | None:
    """Return the span from the first of some nodes to the last, or None if either has none."""
    first, last = nodes[0].span, nodes[-1].span
    return first and last and (first[0], last[1])


def comment(text: str, span: Range | None, *, lane: Hashable = None) -> Node:
    """Return a comment, which is compared by its words. Pass the text without its markers."""
    return Node(COMMENT, {VALUE: squeeze(text)}, span=span, weight=0.1, lane=lane, severity=Severity.MINOR)


def opaque(text: str, span: Range | None, *, lane: Hashable = None) -> Node:
    """Return text that the reader does not understand. It is compared as it stands, but for its ends."""
    return Node(OPAQUE, {VALUE: text.strip()}, span=span, lane=lane)


def invalid(reason: str, span: Range | None) -> Node:
    """Return a record that cannot be read, in a format whose other records stand alone.

    In an edited document it is an `invalid` change. In an original it raises `UnreadableDocument`.
    """
    return Node(INVALID, {"reason": squeeze(reason)}, span=span)
