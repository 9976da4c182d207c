"""Settings by their full names, to check a conversion among INI, dotenv and Java properties."""

from __future__ import annotations

import re
from collections.abc import Iterator

from docfidelity.core import FREE, Node, show


def across(old: Node, new: Node) -> tuple[list[Node], list[Node]]:
    """`port` under `[server]` is `server.port`, and `SERVER_PORT` where all names are in capitals."""
    sides = [list(root.walk("key")) for root in (old, new)]
    in_capitals = any(all(show(key.get("name")).isupper() for key in keys) for keys in sides)
    # Keys without a section may be given one, since INI needs it, and may lose it again.
    own_names = [{_spelt(show(key.get("name")), in_capitals=in_capitals) for key in keys} for keys in sides]
    is_wrapped = sum(len(root.of_kind("section")) for root in (old, new)) == 1 and own_names[0] & own_names[1]
    olds, news = (list(_settings(root, None if is_wrapped else "", in_capitals=in_capitals)) for root in (old, new))
    return olds, news


def _spelt(name: str, *, in_capitals: bool) -> str:
    return re.sub(r"\W", "_", name).upper() if in_capitals else name


def _settings(holder: Node, prefix: str | None, *, in_capitals: bool) -> Iterator[Node]:
    for node in holder.children:
        name = (prefix or "") + show(node.get("name"))
        if node.kind == "section":
            yield from _settings(node, None if prefix is None else f"{name}.", in_capitals=in_capitals)
        elif node.kind == "key":
            fields = {"name": _spelt(name, in_capitals=in_capitals), "value": show(node.get("value"))}
            yield Node("key", fields, span=node.span, spans=node.spans, key="name", lane=(fields["name"],))
        else:
            yield node.replace(lane=FREE)
