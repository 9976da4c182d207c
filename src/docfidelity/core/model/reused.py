"""The nodes of an edit that were not read, since their text is the original's."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from docfidelity.core.model.source import Range
from docfidelity.core.model.tree import Node, Packed
from docfidelity.core.model.values import Tokens


class Reuse(NamedTuple):
    """How a run of the original's nodes stands in the edit."""

    shift: int
    read_in_full: Callable[[Node], Node] | None
    """Returns the node that a full read of the edit has for one of the original's.

    None where the reader itself took the nodes, and so vouches that their notes hold no place.
    """
    start: int = 0
    """Where in the original the nodes begin. A field that is written before that has not moved."""


class Reused(Node):
    """Stands in an edit's tree for `origin`, a node of the original, and cannot be told from one that was read.

    A note may hold places that the engine cannot move, so it comes from a full read of the edit, which is made when
    first needed. Code that goes over all records should ask `as_original` for their content.
    """

    __slots__ = ("_below", "_own_fields", "_reuse", "origin")

    def __init__(self, origin: Node, reuse: Reuse) -> None:
        self.origin = origin
        self._reuse = reuse
        self._below: list[Node] | None = None
        self._own_fields: Mapping[str, Any] | None = None

    @property
    def is_closed(self) -> bool:
        return self._below is None

    def get(self, name: str) -> Any:
        known = self.origin.known if isinstance(self.origin, Packed) else {}
        return known[name] if name in known else super().get(name)

    def _children(self) -> Sequence[Node]:
        if self._below is None:
            self._below = [Reused(child, self._reuse) for child in self.origin.children]
        return self._below

    def _span(self) -> Range | None:
        span, shift = self.origin.span, self._reuse.shift
        return span and (span[0] + shift, span[1] + shift)

    def _spans(self) -> Callable[[], Mapping[str, Range]]:
        return self.field_spans

    def field_spans(self) -> Mapping[str, Range]:
        spans, (first, last), shift = self.origin.field_spans(), self.origin.span or (0, 0), self._reuse.shift
        read_in_full = self._reuse.read_in_full
        if read_in_full and not all(first <= start and end <= last for start, end in spans.values()):
            return read_in_full(self.origin).field_spans()
        moved = {
            name: (start + shift, end + shift) for name, (start, end) in spans.items() if start >= self._reuse.start
        }
        return {**spans, **moved}

    def _fields(self) -> Mapping[str, Any]:
        if self._own_fields is None:
            self._own_fields = _moved_fields(self.origin.fields, self._reuse.shift)
        return self._own_fields

    def _meta(self) -> object:
        meta, read_in_full = self.origin.meta, self._reuse.read_in_full
        return meta if not read_in_full or meta is None or isinstance(meta, str) else read_in_full(self.origin).meta


def _moved_fields(fields: Mapping[str, Any], shift: int) -> Mapping[str, Any]:
    for value in fields.values() if shift else ():
        if isinstance(value, Tokens):
            return {name: one.moved(shift.__add__) if isinstance(one, Tokens) else one for name, one in fields.items()}
    return fields


# These hide the slots of `Node`, so that making a reused node costs next to nothing.
for _name in ("kind", "key", "name", "weight", "ordered", "lane", "severity", "derived", "source", "pairing"):
    setattr(Reused, _name, property(attrgetter(f"origin.{_name}")))
for _name in ("children", "span", "spans", "fields", "meta"):
    setattr(Reused, _name, property(getattr(Reused, f"_{_name}")))


def as_original(node: Node) -> Node:
    """Return the original's node for one that an edit reuses, and any other as it is. Its places are not the edit's."""
    return node.origin if type(node) is Reused else node


def newly_read(nodes: Sequence[Node]) -> list[Node]:
    """Return the nodes that did not fill a blank of `Seams`. None that did breaks an invariant by itself."""
    return [node for node in nodes if type(node) is not Reused or not node._reuse.read_in_full]


def walk_content(root: Node) -> Iterator[Node]:
    """Like `Node.walk`, but with the original's nodes for the reused ones. It is fast, and their places are wrong."""
    stack = [root]
    while stack:
        node = stack.pop()
        yield (node := node.origin if type(node) is Reused else node)
        if children := node.children:
            stack += reversed(children)
