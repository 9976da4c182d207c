"""For a format that holds another, as a page holds scripts and a notebook holds cells."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from operator import attrgetter

import attrs

from docfidelity.core import Node, Range, Tokens

__all__ = ["embedded"]

_UNPLACED = attrgetter(*(attribute.name for attribute in attrs.fields(Node)[5:]))  # all that follow `spans`


def embedded(node: Node, locate: Callable[[int], int]) -> Node:
    """Return a tree that was read from a text of its own, with its places in the file that holds that text.

    `locate` turns an offset in the inner text into one in the file.
    """
    fields = {name: value.moved(locate) if isinstance(value, Tokens) else value for name, value in node.fields.items()}
    children = [embedded(child, locate) for child in node.children] if node.children else ()
    span = node.span and (locate(node.span[0]), locate(node.span[1]))
    spans = partial(_field_spans, node, locate) if node.spans else None
    # Spelt out, since `replace` would take a tenth of the time that reading a notebook takes.
    return Node(node.kind, fields, children, span, spans, *_UNPLACED(node))


def _field_spans(node: Node, locate: Callable[[int], int]) -> dict[str, Range]:
    return {name: (locate(start), locate(end)) for name, (start, end) in node.field_spans().items()}
