"""The tree that JSON, YAML and TOML are all read into.

A node is an `OBJECT` (unordered), an `ARRAY` or a `SCALAR`, whose one field is `VALUE`: text, a `Decimal`, a boolean,
`NULL`, or a date. A member's `name` is its key, and its span starts at the key. An array's items are named `ITEM`, and
keyed by an id-like member where they have one, so that paths read ``orders/item[id=7]/price``. Scalars and empty
containers weigh 1. Comments are children of the root, whatever they stand next to. A file of several documents has a
`STREAM` as its root, with an item for each.

``node.get("price")`` gives a scalar member's value, and `member` gives any member's node.
"""

from __future__ import annotations

import enum
from collections.abc import Hashable, Iterator, Sequence
from decimal import Decimal
from typing import Any

from docfidelity.core import VALUE, Breach, Node, Packed, Range, Source, Value, newly_read
from docfidelity.core.model.tree import COMMENT

OBJECT, ARRAY, SCALAR, STREAM = "object", "array", "scalar", "stream"
"""The kinds of node in a tree of data. A stream holds several documents."""
ITEM = "item"
"""The name of an array's entry."""
ID_NAMES = ("id", "_id", "@id", "ID", "Id", "uuid", "uid", "key", "name", "sku", "code", "slug")


class Constant(enum.Enum):
    """The scalars that no exact Python value stands for. A field that is None would count as absent."""

    NULL = "null"
    NAN = "NaN"
    INFINITY = "Infinity"
    MINUS_INFINITY = "-Infinity"

    def __str__(self) -> str:
        return self.value


NULL = Constant.NULL
"""The value null, which unlike Python's None is present."""


class Marked(str):
    """Text that stands for something other than a string, and so equals only text of its own class."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


class Spelled(Decimal):
    """A number that some reader tells from other spellings of its value, such as the float in ``80.0``.

    It equals only a number of the same `form`, and calculates like any other.
    """

    form: Hashable = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Spelled) and self.form == other.form and Decimal.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = Decimal.__hash__


def spelled(value: Decimal, *, is_float: bool, quirk: str = "") -> Decimal:
    """Return a number of a format that has integers and floats. `quirk` names what else sets its spelling apart."""
    whole_float = is_float and value == value.to_integral_value()
    if not (whole_float or quirk):
        return value
    shows_as_integer = whole_float and abs(value.adjusted()) < 40 and "." not in format(value, "f")
    result = Spelled(f"{value:f}.0" if shows_as_integer else value)
    result.form = is_float, quirk
    return result


def scalar(value: Value, name: str | None, span: Range, value_start: int) -> Node:
    """Return the node of a plain value, whose span may start at its key."""
    return Node(SCALAR, {VALUE: value}, (), span, {VALUE: (value_start, span[1])}, None, name)


def container(kind: str, children: Sequence[Node], name: str | None, span: Range) -> Node:
    """Return the node of an object or an array."""
    if kind == OBJECT and len({child.name for child in children}) < len(children):
        # Readers keep either the first or the last of a repeated key, so their order counts.
        for child in children:
            child.lane = ("key", child.name)
    return Node(kind, children=children, span=span, name=name, weight=0 if children else 1, ordered=kind != OBJECT)


def as_item(node: Node) -> Node:
    """Make a node that is still being read an item of an array. An empty key says that its name is no identity."""
    node.name, node.key = ITEM, ()
    if node.kind == OBJECT:
        names = {child.name for child in node.children if child.kind == SCALAR}
        node.key = next((name for name in ID_NAMES if name in names), ())
    return node


def stream(documents: Sequence[Node], source: Source) -> Node:
    return Node(STREAM, children=documents, span=(0, len(source.text)), weight=0)


def member(node: Node | None, name: str) -> Node | None:
    """Return the member of an object. Of a repeated key it is the last, as most readers have it."""
    if node is None or node.kind != OBJECT:
        return None
    return next((child for child in reversed(node.children) if child.name == name), None)


def entries(node: Node | None) -> list[Node]:
    """Return the members or items of a node, without comments."""
    return [child for child in node.children if child.kind != COMMENT] if node else []


def to_python(node: Node) -> Any:
    """Return the data as dictionaries, lists and scalars, with None for null."""
    if node.kind == SCALAR:
        return None if node.fields[VALUE] is NULL else node.fields[VALUE]
    if node.kind == OBJECT:
        return {child.name: to_python(child) for child in entries(node)}
    return [to_python(child) for child in entries(node)]


def unpacked(node: Node) -> Node:
    """Return a tree with no `Packed` node, which can be compared with one that never had any."""
    return node.replace(children=[unpacked(child) for child in node.children]) if node.children else node


def repeated_keys(root: Node) -> Iterator[Breach]:
    """Yield a breach for each key that occurs again in one object. Packed data has none."""
    stack = [] if type(root) is Packed else [root]
    while stack:
        node = stack.pop()
        seen, children = set(), newly_read(node.children)
        for child in children:
            if child.lane and child.lane == ("key", child.name):
                if (key := (child.name, child.fields.get("key_type"))) in seen:
                    yield Breach("unique-keys", f"the key {child.name!r} occurs twice in one object", child)
                seen.add(key)
        stack += [child for child in reversed(children) if type(child) is not Packed and child.kind != SCALAR]
