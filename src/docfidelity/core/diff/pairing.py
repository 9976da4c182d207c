"""Pairs the items of two sides by successive keys."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

from docfidelity.core.model.tree import Node
from docfidelity.core.model.values import exact

_Item = TypeVar("_Item", bound=Hashable)

Key = str | tuple[str, ...] | Callable[[Node], Hashable]
"""What identifies a node: a field, several fields, or a function. A node for which it is None has no such key."""


def pair_up(
    olds: Iterable[_Item], news: Iterable[_Item], *keys: Callable[[_Item], object], repeats: bool = False
) -> dict[_Item, _Item]:
    """Return the new partner of each old item that has one: by the first key, then the rest by the next, and so on.

    A key pairs two items if they alone, of those that are left, share its value. With `repeats`, several that
    share a value are paired in order. A key may return None, which pairs nothing, or a list of values to try.
    """
    partners: dict[_Item, _Item] = {}
    old_left, new_left = dict.fromkeys(olds), dict.fromkeys(news)
    for key in keys:
        for old_group, new_group in shared_groups(old_left, new_left, key, key) if old_left and new_left else ():
            if repeats or len(old_group) == len(new_group) == 1:
                unpaired = filter(old_left.__contains__, old_group), filter(new_left.__contains__, new_group)
                for old, new in zip(*unpaired, strict=False):
                    partners[old] = new
                    del old_left[old], new_left[new]
    return partners


def pair_positions(*keys: Sequence[Sequence[object]], repeats: bool = False) -> dict[int, int]:
    """Like `pair_up`, for the positions in two lists. Each key is its values for the old items and for the new."""
    olds, news = map(len, keys[0])
    lookups = ([*before, *after].__getitem__ for before, after in keys)
    partners = pair_up(range(olds), range(olds, olds + news), *lookups, repeats=repeats)
    return {i: j - olds for i, j in partners.items()}


def shared_groups(
    olds: Iterable[_Item], news: Iterable[_Item], old_key: Callable[[_Item], object], new_key: Callable[[_Item], object]
) -> Iterator[tuple[list[_Item], list[_Item]]]:
    """Yield the old and the new items that share a value of their key, for each value that both sides have."""
    groups: dict[object, tuple[list[_Item], list[_Item]]] = {}
    for item in olds:
        for value in _values(old_key(item)):
            groups.setdefault(value, ([], []))[0].append(item)
    for item in news:
        for value in _values(new_key(item)):
            if group := groups.get(value):
                group[1].append(item)
    return (group for group in groups.values() if group[1])


def _values(value: object) -> Iterable[object]:
    return value if isinstance(value, list) else () if value is None else (value,)


def key_value(node: Node, key: Key) -> Hashable:
    """Return the value that a node has for a key, or None."""
    if isinstance(key, str):
        value = node.get(key)
        return None if value is None else (exact(value),)
    if callable(key):
        return exact(key(node))
    values = tuple(map(node.get, key))
    return None if all(value is None for value in values) else exact(values)


def identity(node: Node) -> Hashable:
    """Return what the node itself says identifies it among its siblings, or None if it has no name or key."""
    if node.pairing is not None:
        return (None, node.pairing)
    if node.key is None:
        return None if node.name is None else (node.name,)
    values = key_value(node, node.key)
    return None if values is None else (node.label, node.key_names, values)
