"""The record that all three formats are read into."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from docfidelity.core import FREE, VALUE, Node, Packed, Range, Value, squeeze

LEADER, CONTROL, FIELD, SUBFIELD, COMMENT, EXTRA = "leader", "control", "field", "subfield", "comment", "extra"
Fields = tuple[tuple[str, Value], ...]
_KEYS = {"001": "id", "003": "org"}
_DERIVED = {"directory": "record"}


class Items(list["Item"]):
    """The note on a record: its fields, as they were read."""


class Item(NamedTuple):
    """The meaning of a leader, a field, a subfield, or of something else that a file holds."""

    kind: str
    name: str | None
    text: Value
    attributes: Fields = ()
    below: tuple[Item, ...] = ()


class Places(NamedTuple):
    """Where an `Item` is written."""

    span: Range
    spans: Mapping[str, Range]
    below: Sequence[Places] = ()


def composed(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def leader(text: str, attributes: Fields = ()) -> Item:
    """The two lengths and the encoding describe the bytes, not the work."""
    if len(text) == 24:
        text = f"00000{text[5:9]} {text[10:12]}00000{text[17:]}"
    return Item(LEADER, None, text, attributes)


def remark(text: str) -> Item:
    return Item(COMMENT, None, squeeze(text))


def record(items: Sequence[Item], span: Range, locate: Callable[[], Places], attributes: Fields = ()) -> Node:
    """Return a record's node. Its places are worked out only if it differs."""
    fields, lifted = dict(attributes), {}
    for n, item in enumerate(items):
        if item.kind == CONTROL and (key := _KEYS.get(item.name or "")) and key not in fields and not item.attributes:
            fields[key], lifted[n] = item.text, key
    rest = [item for n, item in enumerate(items) if n not in lifted]
    # The leader has no place among the fields in JSON.
    content = tuple(sorted(rest, key=lambda item: item.kind != LEADER))

    def spans() -> dict[str, Range]:
        places = locate()
        return {**places.spans, **{key: places.below[n].spans[VALUE] for n, key in lifted.items()}}

    def unpack() -> list[Node]:
        return list(map(node, rest, (one for n, one in enumerate(locate().below) if n not in lifted)))

    about: dict[str, Any] = {
        "fields": fields,
        "span": span,
        "spans": spans,
        "key": ("id", "org"),
        "derived": _DERIVED,
        "meta": Items(items),
    }
    packed = Packed("record", content, 0, unpack, **about)
    packed.known = {key: fields.get(key) for key in _KEYS.values()}
    return packed


def node(item: Item, places: Places) -> Node:
    children = list(map(node, item.below, places.below))
    fields = {**dict(item.attributes), VALUE: item.text}
    lane = FREE if item.kind == LEADER else None
    # Envelopes wrap each record, so their order is the records'.
    ordered = item.kind != EXTRA
    return Node(
        item.kind, fields, children, places.span, places.spans, name=item.name, weight=0, ordered=ordered, lane=lane
    )
