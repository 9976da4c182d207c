"""Checks a conversion between plain text and Markdown, where a domain reads both."""

from __future__ import annotations

from collections.abc import Iterator

from docfidelity.core import VALUE, Node, show
from docfidelity.readers.prose.words import PARAGRAPH, SENTENCE

_HOLDERS = ("section", "turn", "participants")


def across(old: Node, new: Node) -> tuple[list[Node], list[Node]]:
    """For `Format.across`. Plain text has no sections, and has only capitals to tell a heading from a paragraph."""
    titles = {_words(heading).upper() for root in (old, new) for heading in root.walk("heading")}
    return list(_blocks(old, titles)), list(_blocks(new, titles))


def _words(block: Node) -> str:
    return " ".join(show(node.fields[VALUE]) for node in block.walk("heading", SENTENCE))


def _blocks(holder: Node, titles: set[str]) -> Iterator[Node]:
    for node in holder.children:
        fields = {name: value for name, value in node.fields.items() if name != "style"}
        if node.kind in ("heading", PARAGRAPH) and (title := _words(node).upper()) in titles:
            yield Node("heading", {VALUE: title}, span=node.span)
        elif node.kind in _HOLDERS:
            yield from [Node(node.kind, fields, span=node.span, spans=node.spans)] if fields else ()
            yield from _blocks(node, titles)
        else:
            yield node.replace(fields=fields)
