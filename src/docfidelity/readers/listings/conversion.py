"""A listing's entries by the roles of their values, to check a conversion among text, tables and JSON."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal

from docfidelity.core import FREE, VALUE, Node, Tokens, Value, show
from docfidelity.readers.listings.schema import Schema

_PIECE = re.compile(r"(?P<number>(?<![\w.])(?!0[0-9])[0-9]++(?:\.[0-9]++)?(?!\w))|\w+[+#]*|[^\w\s.,;:/()\[\]–-]")
_CURRENCY = re.compile(r"[$¥]|[A-Z]{3}")
_MONEY, _OTHER, _SECTION = "price", "description", "section"
# One format has in one value what another spreads over several columns.
_JOINED = {"pay": _MONEY, "currency": _MONEY, "priced size": _MONEY, "": _OTHER}
_OF_LAYOUT = (VALUE, "depth", "level", "emphasis")
_Entry = tuple[Node, dict[str, list[Value]]]


def across(schema: Schema, old: Node, new: Node) -> tuple[list[Node], list[Node]] | None:
    """Return both sides' entries, for `Format.across`. Only text and Markdown keep what stands round them."""
    olds, news = (list(_entries(schema, root, None)) for root in (old, new))
    if not (olds and news):
        return None
    for root, own, other in ((old, olds, news), (new, news, olds)):
        if _is_prose(root) or root.get("name"):
            _drop_sole_heading(own, other)
    currencies = [
        {one for _, roles in side for one in roles.get(_MONEY, ()) if _is_currency(one)} for side in (olds, news)
    ]
    if len(currencies[0]) == 1 and not currencies[1]:  # a column of bare numbers
        for _, roles in olds:
            roles[_MONEY] = [one for one in roles.get(_MONEY, ()) if not _is_currency(one)]
    before, after = ([_record(schema, *entry) for entry in side] for side in (olds, news))
    if _is_prose(old) and _is_prose(new):
        return [*before, _surroundings(schema, old)], [*after, _surroundings(schema, new)]
    titles = [_title(root, entries) for root, entries in ((old, olds), (new, news))]
    if all(titles):
        before, after = (
            [Node("title", {VALUE: title}), *side] for title, side in zip(titles, (before, after), strict=True)
        )
    return before, after


def _title(root: Node, entries: list[_Entry]) -> str:
    """Return the name of the whole, unless that is only its first section's."""
    first = next((node.fields[VALUE] for node in root.walk("heading")), root.get("name"))
    words = [show(piece).upper() for piece in _pieces(first, is_money=False)]
    return "" if words == entries[0][1].get(_SECTION) else " ".join(words)


def _surroundings(schema: Schema, root: Node) -> Node:
    """Return all the words outside the entries, whatever marks their headings and rules."""
    outside = root.substituted({entry: [] for entry in root.walk(schema.record)})
    text = " ".join(show(node.fields.get(VALUE)) for node in outside.walk())
    return Node("text", {VALUE: Tokens(re.findall(r"\w+", text.casefold()))}, lane=FREE)


def _is_prose(root: Node) -> bool:
    return not any(node.kind in ("table", "scalar") for node in root.walk())


def _is_currency(piece: Value) -> bool:
    return isinstance(piece, str) and _CURRENCY.fullmatch(piece) is not None


def _drop_sole_heading(prose: list[_Entry], data: list[_Entry]) -> None:
    """A heading above all the entries is the document's title, unless the other side has it as a category."""
    if len({tuple(roles.get(_SECTION, ())) for _, roles in prose}) == 1 and not any(r.get(_SECTION) for _, r in data):
        for _, roles in prose:
            roles.pop(_SECTION, None)


def _entries(schema: Schema, holder: Node, heading: Value) -> Iterator[_Entry]:
    for node in holder.children:
        if node.kind == "heading" or (node.kind == "scalar" and node.name == "name"):
            heading = node.fields.get(VALUE)
        elif node.kind != schema.record:
            yield from _entries(schema, node, heading)
        else:
            roles: dict[str, list[Value]] = {}
            for label, value in _labelled(schema, node):
                role = _SECTION if label.lower() in (_SECTION, "category") else schema.role(label)
                pieces = _pieces(value, is_money=_JOINED.get(role, role) == _MONEY)
                roles.setdefault(_JOINED.get(role, role), []).extend(pieces)
            if heading and _SECTION not in roles:
                roles[_SECTION] = list(_pieces(heading, is_money=False))
            # Plain text has only capitals to mark a heading.
            roles[_SECTION] = [show(piece).upper() for piece in roles.get(_SECTION, ())]
            yield node, roles


def _labelled(schema: Schema, entry: Node) -> Iterator[tuple[str, Value]]:
    """Yield an entry's values, each with its label. The marks of JSON-LD, such as `@type`, are none."""
    yield from ((name, value) for name, value in entry.fields.items() if value is not None and name not in _OF_LAYOUT)
    for child in entry.children:
        for node in (node for node in child.walk() if not node.label.startswith("@")):
            is_money = _JOINED.get(role := schema.role(node.name or ""), role) == _MONEY  # as a price is in `offers`
            values = (value for name, value in node.fields.items() if name == VALUE or name not in _OF_LAYOUT)
            label = node.label if is_money and not schema.role(child.name or "") else child.name or ""
            yield from ((label, value) for value in values if value is not None and show(value) != "null")


def _pieces(value: Value, *, is_money: bool) -> Iterator[Value]:
    for piece in _PIECE.finditer(show(value)):
        if piece["number"]:
            yield Decimal(piece[0]).normalize()
        elif is_money:
            yield "$" if piece[0] == "USD" else piece[0] if _is_currency(piece[0]) else piece[0].lower()
        else:
            yield piece[0]


def _record(schema: Schema, entry: Node, roles: dict[str, list[Value]]) -> Node:
    if money := roles.get(_MONEY):  # the sums keep their order, wherever the currency and the period stand
        words = sorted({one for one in money if isinstance(one, str)})
        roles[_MONEY] = [*(one for one in money if not isinstance(one, str)), *words]
    fields = {role: tuple(pieces) for role, pieces in roles.items() if pieces}
    return Node(schema.record, fields, span=entry.span, key=schema.key(list(fields)) or None)
