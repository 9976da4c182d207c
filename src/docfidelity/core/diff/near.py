"""Cuts two trees down to what lies near the differences of their texts."""

from __future__ import annotations

from bisect import bisect_left
from operator import itemgetter

from docfidelity.core.diff.stretches import Overlap
from docfidelity.core.model.source import Range
from docfidelity.core.model.tree import Node

_MANY = 20  # children; a node with fewer keeps them all


def near_changes(old: Node, new: Node, old_text: str, new_text: str) -> tuple[Node, Node]:
    """Return both trees without the children of long nodes that lie neither on a changed line nor beside one that does.

    It is for an `align` to look at, so that its work follows the size of the edit. Only what loses a child is copied.
    """
    old_places, new_places = Overlap(old_text, new_text).changed_lines.places
    return _pruned(old, old_places), _pruned(new, new_places)


def _pruned(node: Node, places: list[Range]) -> Node:
    children = node.children
    if not children or not node.span:
        return node
    if len(children) > _MANY:
        first = bisect_left(places, node.span[0], key=itemgetter(1))
        last = bisect_left(places, node.span[1] + 1, key=itemgetter(0))
        in_order = _count_in_order(node)
        kept = {0, *range(in_order, len(children))}  # the first often names its parent
        for start, end in places[first:last]:
            low = bisect_left(children, start, 0, in_order, key=_start)
            high = bisect_left(children, end, low, in_order, key=_start)
            kept.update(range(max(low - 2, 0), min(high + 1, in_order)))
        children = [children[n] for n in sorted(kept)]
    pruned = [_pruned(child, places) for child in children]
    return node if pruned == list(node.children) else node.replace(children=pruned)


def _count_in_order(node: Node) -> int:
    """Return how many children come before the free ones that a reader may add at the end, such as footnotes."""
    count = len(node.children)
    while count and node.children[count - 1].lane is not None:
        count -= 1
    return count


def _start(node: Node) -> int:
    return node.span[0] if node.span else 0
