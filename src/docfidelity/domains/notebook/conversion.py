"""A notebook's cells in the terms that versions 3 and 4 of nbformat share, to check a conversion between them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from docfidelity.core import FREE, VALUE, Node, Value, show
from docfidelity.domains.notebook.outputs import Bundle

_OF_A_VERSION = ("collapsed", "language", "level", "id", "name", "signature", "orig_nbformat", "orig_nbformat_minor")
_OLD_NAMES = {"name": "stream", "text/plain": "text", "image/svg+xml": "svg", "execution_count": "prompt_number"}
_OLD_NAMES |= {"execute_result": "pyout", "error": "pyerr"}


def across(old: Node, new: Node) -> tuple[list[Node], list[Node]] | None:
    """A heading cell is a Markdown cell with a heading."""
    if old.get("nbformat") == new.get("nbformat"):
        return None
    olds, news = ([*_metadata(root), *map(_cell, root.of_kind("cell"))] for root in (old, new))
    return olds, news


def _metadata(holder: Node) -> list[Node]:
    members = (one for node in holder.children if node.name == "metadata" for one in node.children)
    return [member.replace(lane=FREE) for member in members if member.name not in _OF_A_VERSION]


def _cell(cell: Node) -> Node:
    kind, content = cell.get("type"), list(_content(cell))
    if kind == "heading":
        text = " ".join(show(sentence.fields[VALUE]) for sentence in cell.walk("sentence"))
        kind, content = "markdown", [Node("heading", {VALUE: text, "level": show(cell.get("level"))}, span=cell.span)]
    return Node("cell", {"type": kind}, [*content, *_metadata(cell)], cell.span)


def _content(holder: Node) -> Iterator[Node]:
    for node in holder.children:
        if node.kind == "section":
            yield from _content(node)
        elif node.kind == "heading":
            yield Node("heading", {name: show(node.get(name)) for name in (VALUE, "level")}, span=node.span)
        elif isinstance(bundle := node.fields.get(VALUE), Bundle):
            yield node.replace(fields={**node.fields, VALUE: Bundle(frozenset(_parts(bundle.content)), "an output")})
        elif node.name not in ("metadata", *_OF_A_VERSION):
            yield node


def _parts(content: Any) -> Iterator[tuple[str, Value]]:
    """Yield the members of an output by the names of version 3, which has no `data` round them."""
    members = {*content[0], ("text", content[1])} if isinstance(content, tuple) else content
    for name, value in members:
        if name == "data" and isinstance(value, frozenset):
            yield from _parts(value)
        elif value != frozenset():
            short = _OLD_NAMES.get(name, name.rpartition("/")[2])
            yield short, _OLD_NAMES.get(value, value) if name == "output_type" else value
