"""Pairs rows and cells by their places, where a new value only happens to equal a neighbour's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from docfidelity.core import Node
from docfidelity.readers.office.origins import origin_of

_PLACED = ("row", "cell")


def align_places(old: Node, new: Node) -> tuple[Node, Node]:
    """Align two paired sheets or rows: `1 1 2 3` and `1 2 3 3` differ in two values, and nothing came or went."""
    places = _overwritten(old, new) if origin_of(old) else set()
    return (_pinned(old, places), _pinned(new, places)) if places else (old, new)


def _overwritten(old: Node, new: Node) -> set[int]:
    """Return the places that differ in one value each, if that takes no more changes than moving them would."""
    olds, news = ([child for child in side.children if child.kind in _PLACED] for side in (old, new))
    if len(olds) != len(news):
        return set()
    places = {n for n, (before, after) in enumerate(zip(olds, news, strict=True)) if before.fields != after.fields}
    if len(places) < 2 or not all(_differ_in_one_value(olds[n], news[n]) for n in places):
        return set()
    were, are = (Counter(_content(side[n]) for n in places) for side in (olds, news))
    if olds[0].key and were & are:
        return set()  # a row with a key that turns up whole elsewhere has moved
    # However it is told, each value that is gone takes one change, and a second if it is replaced elsewhere.
    return places if len(places) <= 2 * (were - are).total() else set()


def _differ_in_one_value(old: Node, new: Node) -> bool:
    return sum(old.fields.get(name) != new.fields.get(name) for name in {*old.fields, *new.fields}) == 1


def _content(node: Node) -> Hashable:
    return frozenset(node.fields.items())


def _pinned(parent: Node, places: set[int]) -> Node:
    """Equal content is paired first, so the node at each of these places gets that as a field too."""
    nodes = enumerate(child for child in parent.children if child.kind in _PLACED)
    return parent.substituted(
        {node: [node.replace(fields={**node.fields, "@place": n}, pairing=n)] for n, node in nodes if n in places}
    )
