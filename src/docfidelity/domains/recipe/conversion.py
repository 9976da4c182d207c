"""A recipe as its ingredients, the sentences of its method and its other statements, to check a conversion."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from docfidelity.core import FREE, VALUE, Node, Tokens, show
from docfidelity.domains.recipe.entries import TITLE_LINE
from docfidelity.domains.recipe.ingredients import INGREDIENT, STEP, kitchen_prose
from docfidelity.readers.prose import Atom, Quantity, Words, bare

_PROSE = kitchen_prose()
_ROLES = {
    "prep time": "prep preparation",
    "cook time": "cook cooking bake baking",
    "total time": "total ready",
    "yield": "yield yields serves serving servings makes portions people persons",
    **{name: f"{name} {name}s" for name in ("calorie", "protein", "fat", "carbohydrate", "sugar", "fiber", "sodium")},
}
_ROLE_OF = {word: role for role, words in _ROLES.items() for word in words.split()}
_FILLERS = frozenset({"time", "for", "in", "by", "recipe", "content"})
# What one format says by the name of a member and another in a label before the value.
_LABELS = _FILLERS | frozenset(
    """title name description author source url image date published tags keywords cuisine category course diet note
    notes tip tips nutrition rating""".split()  # noqa: SIM905
)
_BOOKKEEPING = ("@context", "@type", "@id", "position")
_PAUSES = frozenset(".,;!?|·•()")
_CAMEL = re.compile(r"[A-Z]?[a-z]+")


class _Component(NamedTuple):
    """An ingredient inside a step of Cooklang."""

    amount: tuple[Any, ...]
    name: tuple[Any, ...]
    detail: tuple[Any, ...]

    def __str__(self) -> str:
        return show(self.name)


def across(old: Node, new: Node) -> tuple[list[Node], list[Node]]:
    """Punctuation, capitals, numbering and the labels of the parts may differ. Every other word has to stay."""
    olds, news = list(_records(old, _labels(new))), list(_records(new, _labels(old)))
    for marked, plain in ((olds, news), (news, olds)):
        for step, other in zip(*([one for one in side if one.kind == STEP] for side in (marked, plain)), strict=False):
            if _reads_as(step.fields[VALUE].items, other.fields[VALUE].items):
                step.fields = other.fields
    return olds, news


def _labels(root: Node) -> frozenset[str]:
    return _LABELS | {word.lower() for node in root.walk() for word in _CAMEL.findall(node.name or "")}


def _items(value: Any) -> list[Any]:
    words = value if isinstance(value, Words) else _PROSE.words(show(value))
    return [item.casefold() if type(item) is str else item for item in map(bare, words.items)]


def _wording(items: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(item for item in items if type(item) is not str or any(map(str.isalnum, item)))


def _records(holder: Node, labels: frozenset[str]) -> Iterator[Node]:
    for node in holder.children:
        value = node.fields.get(VALUE)
        if node.kind == INGREDIENT:
            parts = (_wording(_items(node.get(name))) for name in ("amount", "name", "detail"))
            yield _ingredient(_Component(*parts), node)
        elif node.kind == STEP and isinstance(value, Words):
            for sentence in value.sentences():
                items = _wording(list(_unmarked(_items(sentence.fields[VALUE]))))
                yield from (_ingredient(item, node) for item in items if isinstance(item, _Component))
                yield Node(STEP, {VALUE: Tokens(items)}, span=node.span, lane=STEP)
        elif value is not None and node.name not in _BOOKKEEPING and not TITLE_LINE.fullmatch(show(value)):
            yield from _statements(node, labels)
        yield from _records(node, labels)


def _ingredient(parts: _Component, origin: Node) -> Node:
    amount = tuple(item for item in parts.amount if item != "of")
    fields = {"amount": amount or None, "name": show((*parts.name, *parts.detail))}
    return Node(INGREDIENT, fields, span=origin.span, key="name", lane=FREE)


def _statements(node: Node, labels: frozenset[str]) -> Iterator[Node]:
    """Yield each phrase of a text. A time, a yield or a nutrient goes by its role, however that is named."""
    named = [word.lower() for word in _CAMEL.findall(node.name or "")]
    for is_pause, run in groupby(_items(node.fields[VALUE]), _PAUSES.__contains__):
        phrase = () if is_pause else _wording(list(run))
        roles = [_ROLE_OF[word] for word in (*named, *phrase) if word in _ROLE_OF]
        rest = tuple(item for item in phrase if item not in _ROLE_OF and item not in _FILLERS)
        if roles and rest and isinstance(rest[0], Quantity):
            yield Node(roles[0], {VALUE: rest}, span=node.span, lane=FREE)
            continue
        while phrase and phrase[0] in labels | {*named}:
            phrase = phrase[1:]
        if phrase:
            yield Node("text", {VALUE: Tokens(phrase)}, span=node.span, lane=FREE)


def _unmarked(items: list[Any]) -> Iterator[Any]:
    """Yield a step's words with Cooklang's tools and timers as plain words, and each ingredient as one item."""
    at = 0
    while at < len(items):
        item, at = items[at], at + 1
        if not (isinstance(item, Atom) and item.text[:1] in "@#~" and item.kind in ("mark", "tool")):
            yield item
            continue
        amount, at = _bracketed(items, at, Atom("brace", "{"), Atom("brace", "}"))
        amount = _wording([word for one in amount for word in (_items(one) if isinstance(one, Atom) else [one])])
        name = _wording(_items(item.text[1:]))
        if item.text[0] == "@":
            detail, at = _bracketed(items, at, "(", ")")
            yield _Component(tuple(amount), name, _wording(detail))
        else:
            yield from amount if item.text[0] == "~" else (*amount, *name)


def _bracketed(items: list[Any], at: int, opening: Any, closing: Any) -> tuple[Sequence[Any], int]:
    """Return what stands in brackets at a position, if anything does, and the position after that."""
    if items[at : at + 1] != [opening] or closing not in items[at:]:
        return (), at
    end = items.index(closing, at)
    return items[at + 1 : end], end + 1


def _reads_as(marked: Sequence[Any], plain: Sequence[Any]) -> bool:
    """Whether a sentence says another, in which each ingredient stands as any of its words with some of its name."""
    ends = {0}
    for item in marked:
        if not isinstance(item, _Component):
            ends = {end + 1 for end in ends if end < len(plain) and plain[end] == item}
            continue
        words, starts, ends = {*item.amount, *item.name, *item.detail, "of"}, ends, set()
        for start in starts:
            end = start
            while end < len(plain) and plain[end] in words:
                end += 1
                ends.update([end] if set(plain[start:end]) & set(item.name) else ())
    return len(plain) in ends
