"""Checks that an `align` has only rearranged two trees, and has hidden nothing in which they differ.

The content of a tree is taken as a bag of words and values, wherever they stand. Whatever one side had more of before
the hook, it must still have more of afterwards. And two siblings or two values that traded places must still show
that. So a hook may cut, join and nest nodes, and drop what both sides share. It may also renumber ids. For anything
else it has to vouch, with `Node.restated`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from docfidelity.core.diff.intern import Interner, lane_of
from docfidelity.core.model.tree import FREE, Node, Restated
from docfidelity.core.model.values import Tokens, Value, exact, show

_own_content = attrgetter("kind", "name", "ordered")

_Field = tuple[str, str]
"""A node's kind, and the name of one of its fields."""
_Unshared = tuple[list[Node], list[Node]]
"""The nodes of each of two trees that have no equal in the other."""


class _Seat(NamedTuple):
    """Where a node stands among its siblings."""

    node: Node
    parent: Node
    lane: Hashable
    rank: int


def hidden_by(
    given: tuple[Node, Node], returned: tuple[Node, Node], interner: Interner, is_original: Callable[[Node], bool]
) -> str | None:
    """Say what an `align` hid that was given one pair of trees and returned another, or return None."""
    (old, new), (left, right) = given, returned
    if (left is right or left is new or right is old) and interner.id(old) != interner.id(new):
        return "it returned one side in place of the other"
    in_old, in_new = _unshared(old, left, interner), _unshared(new, right, interner)
    if borrowed := next(filter(is_original, in_new[1]), None):
        return f"it put the original's {borrowed.label} into the edit"
    if not any((*in_old, *in_new)) or (_is_only_restated(old, left) and _is_only_restated(new, right)):
        return None
    between = _unshared(old, new, interner)
    if moved := _hidden_move(between, in_old, in_new, interner):
        return f"it hid that a {moved.label} moved"
    if trades := _hidden_trades(between, returned, interner):
        ids = _renumbered_fields(given, returned)
        # Nodes go by their rank among those that differ, and a field that the hook added makes more of them differ.
        known = {(node.kind, name) for root in given for node in root.walk() for name in node.fields}
        still_hidden = _hidden_trades(between, (_with_only(known, left), _with_only(known, right)), interner)
        if field := next((field for field in trades if field in still_hidden and field not in ids), None):
            return f"it hid that the {field[1]} of a {field[0]} traded places with another value"
    if _surplus(in_old) == _surplus(in_new) or not _vanished(between, in_old, in_new, ()):
        return None
    vanished = _vanished(between, in_old, in_new, _renumbered_fields(given, returned))
    return f"it hid a difference in {show(vanished[0])!r}" if vanished else None


def _is_only_restated(given: Node, returned: Node) -> bool:
    """Whether the hook vouches for all that it changed. Then nothing has to be unpacked, which can be a whole mesh."""
    if given.lane != returned.lane:
        return False
    if _as_read(returned) is given:
        return True
    if _own_content(given) != _own_content(returned) or given.fields is not returned.fields:
        return False
    olds, news = given.children, returned.children
    return len(olds) == len(news) and all(map(_is_only_restated, olds, news))


def _unshared(one: Node, other: Node, interner: Interner) -> _Unshared:
    """Go down two trees a level at a time, and leave out the subtrees that are equal."""
    unshared: _Unshared = [], []
    levels = [one], [other]
    while any(levels):
        ones, others = (list(map(_as_read, level)) for level in levels)
        ones, others = _without_equals(ones, others, interner) if ones != others else ([], [])
        unshared[0].extend(ones)
        unshared[1].extend(others)
        levels = _children(ones), _children(others)
    return unshared


def _as_read(node: Node) -> Node:
    return node.origin if type(node) is Restated else node


def _children(nodes: Iterable[Node]) -> list[Node]:
    return [child for node in nodes for child in node.children]


def _without_equals(ones: Sequence[Node], others: Sequence[Node], interner: Interner) -> _Unshared:
    one_ids, other_ids = interner.ids(ones), interner.ids(others)
    one_counts, other_counts = Counter(one_ids), Counter(other_ids)
    return _picked(ones, one_ids, one_counts - other_counts), _picked(others, other_ids, other_counts - one_counts)


def _picked(nodes: Sequence[Node], ids: list[int], wanted: Counter[int]) -> list[Node]:
    picked = []
    for node, content in zip(nodes, ids, strict=True):
        if wanted.get(content):
            wanted[content] -= 1
            picked.append(node)
    return picked


def _hidden_move(between: _Unshared, in_old: _Unshared, in_new: _Unshared, interner: Interner) -> Node | None:
    """Return a node that traded places with a sibling, if the hook put the two back, freed them or dropped one."""
    old, new = (_seats(parents, interner) for parents in between)
    traded = list(_traded(old, new))
    if not traded:
        return None
    left, right = _seats(in_old[1], interner), _seats(in_new[1], interner)
    old_lost, new_lost = _surplus(in_old), _surplus(in_new)
    for first, second in traded:
        for content in first, second:
            words = list(_words(old[content].node.walk(), ()))
            is_dropped = all(min(old_lost.get(word, 0), new_lost.get(word, 0)) > 0 for word in words)
            if words and is_dropped and content not in left and content not in right:
                return old[content].node
        a, b = (left.get(content, old[content]) for content in (first, second))
        x, y = (right.get(content, new[content]) for content in (first, second))
        are_siblings = a.parent is b.parent and x.parent is y.parent
        if are_siblings and ((a.rank < b.rank) == (x.rank < y.rank) or FREE in (a.lane, b.lane, x.lane, y.lane)):
            return a.node
    return None


def _hidden_trades(between: _Unshared, returned: tuple[Node, Node], interner: Interner) -> list[_Field]:
    """Return the fields whose value traded places with another, and which no longer differ after the hook."""
    old, new = map(_slots, between)
    changed = {slot: (value, new[slot]) for slot, value in old.items() if new.get(slot, value) != value}
    replacements = set(changed.values())
    traded = {slot: values for slot, values in changed.items() if values[::-1] in replacements}
    if not traded:
        return []
    left, right = map(_slots, _unshared(*returned, interner))
    shown = {value for _, value in left.items() ^ right.items()}
    return [field for (field, _), values in traded.items() if shown.isdisjoint(values)]


def _with_only(known: Collection[_Field], node: Node) -> Node:
    node = _as_read(node)
    fields = {name: value for name, value in node.fields.items() if (node.kind, name) in known}
    return node.replace(fields=fields, children=[_with_only(known, child) for child in node.children])


def _slots(nodes: Iterable[Node]) -> dict[tuple[_Field, Hashable], Hashable]:
    """Return each value by its field and its node, which goes by its name or key and else by its rank."""
    seen: Counter[Hashable] = Counter()
    slots: dict[tuple[_Field, Hashable], Hashable] = {}
    for node in nodes:
        seen[owner := (node.kind, node.name, exact(node.key_values))] += 1
        slots |= {((node.kind, name), (owner, seen[owner])): exact(value) for name, value in node.fields.items()}
    return slots


def _seats(parents: Iterable[Node], interner: Interner) -> dict[int, _Seat]:
    """Return the seats of the children, by their content. Of two equal ones, nothing tells which has moved."""
    seats = [
        (interner.id(_as_read(child)), _Seat(child, parent, lane_of(parent, child), rank))
        for parent in parents
        for rank, child in enumerate(parent.children)
    ]
    counts = Counter(content for content, _ in seats)
    return {content: seat for content, seat in seats if counts[content] == 1}


def _traded(old: dict[int, _Seat], new: dict[int, _Seat]) -> Iterator[tuple[int, int]]:
    """Yield the contents of each two neighbours in a lane that the edit has the other way round."""
    lanes: dict[Hashable, list[int]] = {}
    for content, seat in old.items():
        if seat.lane != FREE and content in new and new[content].lane == seat.lane:
            lanes.setdefault((seat.parent, new[content].parent, seat.lane), []).append(content)
    for contents in lanes.values():
        yield from ((first, second) for first, second in pairwise(contents) if new[first].rank > new[second].rank)


def _vanished(between: _Unshared, in_old: _Unshared, in_new: _Unshared, ids: Collection[_Field]) -> list[Hashable]:
    """Return the words that the original or the edit had more of, and no longer has after what each side lost."""
    before, old_lost, new_lost = (_surplus(nodes, ids) for nodes in (between, in_old, in_new))
    after = {word: count - old_lost.get(word, 0) + new_lost.get(word, 0) for word, count in before.items()}
    return [word for word, count in before.items() if count * after[word] <= 0]


def _surplus(nodes: _Unshared, ids: Collection[_Field] = ()) -> dict[Hashable, int]:
    """Return how many more of each word the first nodes hold than the second."""
    surplus = Counter(_words(nodes[0], ids))
    surplus.subtract(Counter(_words(nodes[1], ids)))
    return {word: count for word, count in surplus.items() if count}


def _words(nodes: Iterable[Node], ids: Collection[_Field]) -> Iterator[Hashable]:
    for node in nodes:
        if node.name is not None:
            yield node.name
        for name, value in node.fields.items():
            if (node.kind, name) not in ids:
                yield from _words_of(value)


def _words_of(value: Value) -> Sequence[Hashable]:
    if isinstance(value, str):
        return value.split()
    items = value.items if isinstance(value, Tokens) else value
    if type(items) is tuple or type(items) is frozenset:
        return [word for item in items for word in _words_of(item)]
    return () if value is None else (exact(value),)


def _renumbered_fields(given: tuple[Node, Node], returned: tuple[Node, Node]) -> set[_Field]:
    """Return the fields that hold nothing but ids, if the hook gave records other ids and kept them all apart.

    Ids are the values of keys, and of fields called `id`.
    """
    old, new, left, right = (list(_fields(root)) for root in (*given, *returned))
    ids = [[word for _, is_id, word in tree if is_id] for tree in (old, new, left, right)]
    if ids[:2] == ids[2:]:
        return set()
    known = {*ids[0], *ids[1]}
    fields = {field for field, _, _ in (*old, *new)} - {field for field, _, word in (*old, *new) if word not in known}

    def mentions(tree: list[tuple[_Field, bool, Hashable]]) -> list[int]:
        return sorted(Counter(word for field, _, word in tree if field in fields).values())

    return fields if (mentions(old), mentions(new)) == (mentions(left), mentions(right)) else set()


def _fields(root: Node) -> Iterator[tuple[_Field, bool, Hashable]]:
    """Yield each word of a tree, behind its field and whether that identifies its node."""
    stack = [root]
    while stack:
        node = _as_read(stack.pop())
        stack += node.children
        for name, value in node.fields.items():
            is_id = name == "id" or name in node.key_names
            yield from (((node.kind, name), is_id, word) for word in _words_of(value))
