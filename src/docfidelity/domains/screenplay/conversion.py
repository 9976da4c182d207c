"""A script as a flat run of its elements, to check a conversion between its formats, which nest them differently."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from docfidelity.core import VALUE, Node, Tokens, show

_HOLDERS = ("section", "element", "dual")
_TITLE_PAGES = ("title_page", "TitlePage")
_UNSPOKEN = ("action", "transition", "centered", "paragraph")


def across(old: Node, new: Node) -> tuple[list[Node], list[Node]]:
    """Final Draft's settings come and go, and a title page is compared by its words."""
    # A play's layout and Markdown have one sort of paragraph for all that is not spoken.
    is_plain = any(node for root in (old, new) for node in root.walk("paragraph"))
    return list(_elements(old, is_plain=is_plain)), list(_elements(new, is_plain=is_plain))


def _elements(holder: Node, *, is_plain: bool) -> Iterator[Node]:
    for node in holder.children:
        words = [word for below in node.walk() for word in _words(below)]
        if node.kind in _HOLDERS and VALUE not in node.fields:
            yield from _elements(node, is_plain=is_plain)
        elif node.kind in _TITLE_PAGES:
            if words:
                yield Node("title_page", {VALUE: frozenset(words)}, span=node.span, lane="title")
        elif node.kind != "FinalDraft" and (words or node.kind == "speech"):
            fields = {name: node.fields.get(name) for name in ("speaker", "number")}
            kind = "action" if is_plain and node.kind in _UNSPOKEN else node.kind
            yield Node(kind, {**fields, VALUE: Tokens(words)}, span=node.span)


def _words(node: Node) -> list[Any]:
    """Return a node's own words. Only Final Draft keeps a direction's brackets in its text."""
    value = node.fields.get(VALUE, node.fields.get("extension"))
    if node.kind in ("direction", "speech") and value is not None:
        return [f"({show(value).removeprefix('(').removesuffix(')')})"]
    return list(value.items) if isinstance(value, Tokens) else show(value).split()
