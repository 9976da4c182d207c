"""Selectors: paths with wildcards. docs/selectors.md has the grammar, on which stored policies depend."""

from __future__ import annotations

import json
from collections.abc import Iterator
from decimal import Decimal
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from itertools import islice
from typing import Any, NamedTuple, Protocol, runtime_checkable

from docfidelity.core.errors import PolicyError, suggestion
from docfidelity.core.model.figures import magnitude, order
from docfidelity.core.model.tree import VALUE, Node
from docfidelity.core.model.values import Value, number, show
from docfidelity.core.paths.place import BARE_NAME, BARE_VALUE, ROOT_PATH, Place, is_leaf

_ANY_INSERTION = -1
_ORDERS = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
States = frozenset[int]


class Target(NamedTuple):
    """A node, or one of its fields."""

    place: Place
    field: str | None = None
    new_field: bool = False

    @property
    def path(self) -> str:
        return self.place.path if self.field is None else self.place.field_path(self.field)


@runtime_checkable
class Addressed(Protocol):
    """A node's note that gives the places below it a second name, as a sheet's does with `C2`.

    Such an address may be the last step of a selector. Each method is about one `child` of that node.
    """

    def is_address(self, name: str) -> bool: ...

    def rows(self, address: str) -> tuple[int, int]:
        """Return the first and the last row that an address spans."""

    def row_of(self, child: Place) -> int | None:
        """Return the row of a child. No address holds anything in one that has none."""

    def at(self, address: str, child: Place) -> Iterator[tuple[Place, str]]:
        """Yield the fields that have the address, at or below the child."""

    def holds(self, address: str, child: Place, place: Place, field: str | None) -> bool:
        """Whether all of a node or a field at or below the child lies at the address."""


def spells(text: str, value: Value) -> bool:
    """Whether a text is a way to write a value."""
    return value is not None and (
        show(value) == text or (isinstance(value, Decimal) and number(text) == Decimal(value))
    )


def value_of(place: Place, name: str) -> Value:
    """Return a record's field, or its cell under that title if it is a row of plain cells, as in Markdown.

    A name with dots, such as `metadata.name`, also finds the field of a node below.
    """
    value: Value = place.node.get(name)
    if value is not None:
        return value
    header = next(iter(place.parent.node.children), None) if place.node.kind == "row" and place.parent else None
    if header and header.kind == "header":
        cells = zip(header.children, place.node.children, strict=False)
        return next((cell.fields.get(VALUE) for title, cell in cells if show(title.fields.get(VALUE)) == name), None)
    first, _, rest = name.partition(".")
    return (
        next((value_of(child, rest) for child in place.children() if child.node.label == first), None) if rest else None
    )


class Test(NamedTuple):
    """A condition on a field, such as `[price>10]`."""

    name: str
    operator: str
    text: str

    def holds(self, value: Value) -> bool:
        if self.operator == "=":
            return spells(self.text, value)
        if self.operator == "!=":
            same_amount = not isinstance(value, str) and magnitude(value) is not None and not order(value, self.text)
            return not (spells(self.text, value) or same_amount)
        if self.operator == "~=":
            return value is not None and fnmatchcase(show(value), self.text)
        # An empty cell is neither early nor cheap.
        return show(value) != "" and order(value, self.text) in _ORDERS[self.operator]


class Step(NamedTuple):
    """What stands between two slashes."""

    name: str | None  # None for * and **
    deep: bool = False
    tests: tuple[Test, ...] = ()
    ordinal: int = 0
    insertion: int = 0

    def takes_node(self, place: Place) -> bool:
        return (
            (self.name is None or self.name == place.node.label)
            and (not self.insertion or (place.insertion > 0 and self.insertion in (_ANY_INSERTION, place.insertion)))
            and (not self.ordinal or self.ordinal == place.ordinal)
            and all(test.holds(value_of(place, test.name)) for test in self.tests)
        )

    def takes_field(self, name: str, new: bool) -> bool:
        return self.name in (None, name) and not self.tests and not self.ordinal and (new or not self.insertion)


class Selector:
    """A parsed selector. It covers what it selects, and all that lies below."""

    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise PolicyError(f"a selector is a string, not {text!r}")
        self.text = text
        self.steps = _parse(text)
        self._end = len(self.steps)
        self._start = self._closed({0})

    def covers(self, target: Target) -> bool:
        """Whether the target is selected, or lies below something that is."""
        return any(self._end in states for states in self._trail(target))

    def names(self, target: Target) -> bool:
        """Whether the selector has no wildcard and ends at this very target."""
        if any(step.name is None for step in self.steps):
            return False
        trail = list(self._trail(target))
        own_value = target.field == VALUE and is_leaf(target.place.node)
        return self._end in trail[-1] or (own_value and self._end in trail[-2])

    def reaches_into(self, place: Place) -> bool:
        """Whether anything at or below a place is covered."""
        return self.covers(Target(place)) or any(self.within(place))

    def within(self, place: Place) -> Iterator[Target]:
        """Yield what the selector selects at or below a place, unless it selects something above."""
        *above, states = self._trail(Target(place))
        if not any(self._end in earlier for earlier in above):
            yield from [Target(place)] if self._end in states else self._below(place, states)
            if self._end not in states and place.parent and (note := self._addressed(place.parent, above[-1])):
                yield from (Target(*field) for field in note.at(self.address, place))

    def find(self, root: Node) -> Iterator[Target]:
        """Yield what the selector selects in a tree, in document order, and nothing below that."""
        return self.within(Place(root))

    def existing(self, *, insertion: bool = False) -> Selector:
        """Return the steps before the first insertion, which have to be in the original.

        `insertion` says that the last step is meant as one, with or without its `[+n]`.
        """
        marked = (n for n, step in enumerate(self.steps) if step.insertion)
        count = next(marked, self._end - 1 if insertion and self._end else self._end)
        return self if count == self._end else self.first(count)

    def check(self, root: Node, *, insertion: bool = False) -> None:
        """Raise `PolicyError` unless this selects something in the original, or an insertion under something."""
        existing = self.existing(insertion=insertion)
        if self._names_empty_cells(root) or any(existing.find(root)):
            return
        good = next(n for n in range(existing._end - 1, -1, -1) if any(self.first(n).find(root)))
        raise PolicyError(f"selector {self.text!r} matches nothing in the original{self._hint(root, good)}")

    def check_exceptions(self, root: Node) -> None:
        """Raise `PolicyError` for a test with `!=` that misses its value only by case, and so spares nothing."""
        for count, step in enumerate(self.steps[: self._end], 1):
            for test in (test for test in step.tests if test.operator == "!="):
                untested = self.first(count)
                untested.steps = (*untested.steps[:-1], Step(step.name, step.deep))
                values = [target.place.node.get(test.name) for target in untested.find(root) if not target.field]
                meant = [show(value) for value in values if show(value).casefold() == test.text.casefold()]
                if meant and all(map(test.holds, values)):
                    reason = f"no {step.name or 'node'} has {test.name}={test.text}; did you mean {meant[0]!r}?"
                    raise PolicyError(f"selector {self.text!r} makes no exception: {reason}")

    def _names_empty_cells(self, root: Node) -> bool:
        holders = self.first(self._end - 1).find(root) if self.address else ()
        return any(self._addressed(holder.place, frozenset([self._end - 1])) for holder in holders)

    @property
    def address(self) -> str:
        """The last step, if it might be an address: a bare name, right below the node that would know it."""
        plain = self._end > 1 and not self.steps[-2].deep and self.steps[-1] == Step(self.steps[-1].name)
        return self.steps[-1].name or "" if plain else ""

    def _addressed(self, place: Place, states: States) -> Addressed | None:
        """Return the note of a node that the last step addresses, given the states at that node."""
        note = place.node.meta
        is_last = self._end - 1 in states and hasattr(note, "is_address")  # a protocol's own check is slow
        return note if is_last and isinstance(note, Addressed) and note.is_address(self.address) else None

    def first(self, count: int) -> Selector:
        """Return the selector of the first steps alone."""
        shorter = Selector(ROOT_PATH)
        shorter.steps, shorter._end = self.steps[:count], count
        shorter._start = shorter._closed({0})
        return shorter

    def _hint(self, root: Node, good: int) -> str:
        step = self.steps[good]
        deep = good > 0 and self.steps[good - 1].deep
        parents = [target.place.node for target in islice(self.first(good).find(root), 200) if not target.field]
        if deep:
            parents = [node for parent in parents for node in islice(parent.walk(), 20_000)]
        nodes = [child for parent in parents for child in parent.children]
        named = [node for node in nodes if step.name in (None, node.label)]
        if not named:
            known = {node.label for node in nodes} | {name for parent in parents for name in parent.fields}
            near = suggestion(step.name or "", known) or f"; there is {', '.join(sorted(known)[:8]) or 'nothing'}"
            return f": no {step.name!r} at step {good + 1} (something new is written {step.name}[+]){near}"
        for name, operator, text in step.tests:
            values = {show(value) for node in named[:5000] if (value := node.get(name)) is not None}
            if not values:
                known = {name for node in named[:200] for name in (*node.fields, *(c.label for c in node.children))}
                holders = (c.label for node in named[:200] for c in node.children if c.get(name) is not None)
                near = next((f"; did you mean '{one}.{name}'?" for one in holders), suggestion(name, known))
                return f": no {step.name or 'node'} has a field {name!r}{near}"
            if not any(Test(name, operator, text).holds(node.get(name)) for node in named):
                return f": no {step.name or 'node'} has {name}{operator}{text}{suggestion(text, values)}"
        return f": step {good + 1} has {len(named)} to choose from"

    def _closed(self, states: set[int]) -> States:
        for n, step in enumerate(self.steps):
            if step.deep and n in states:
                states.add(n + 1)
        return frozenset(states)

    def _enter(self, states: States, place: Place) -> States:
        after = set()
        for n in states:
            if n < self._end:
                if self.steps[n].deep:
                    after.add(n)
                elif self.steps[n].takes_node(place):
                    after.add(n + 1)
        return self._closed(after) if after else frozenset()

    def _takes_field(self, states: States, name: str, new: bool) -> bool:
        steps = ((n, self.steps[n]) for n in states if n < self._end)
        return any(step.takes_field(name, new) and self._end in self._closed({n + 1}) for n, step in steps)

    def _trail(self, target: Target) -> Iterator[States]:
        """Yield the states at the root and after each step to the target."""
        yield (states := self._start)
        is_addressed = False
        for place in list(target.place.lineage())[-2::-1]:
            if place.parent and (note := self._addressed(place.parent, states)):
                is_addressed = note.holds(self.address, place, target.place, target.field)
            states = self._enter(states, place)
            yield states | {self._end} if is_addressed and place is target.place and not target.field else states
        if target.field is not None:
            new = target.new_field or target.place.insertion > 0
            yield frozenset([self._end] if is_addressed or self._takes_field(states, target.field, new) else [])

    def _below(self, place: Place, states: States) -> Iterator[Target]:
        if not states:
            return
        for name, value in place.node.fields.items():
            if value is not None and self._takes_field(states, name, place.insertion > 0):
                yield Target(place, name)
        note = self._addressed(place, states)
        for child in place.children():
            yield from (Target(*field) for field in note.at(self.address, child)) if note else ()
            after = self._enter(states, child)
            if self._end in after:
                yield Target(child)
            elif after:
                yield from self._below(child, after)


@lru_cache(maxsize=4096)
def _parse(text: str) -> tuple[Step, ...]:
    if text.strip() == ROOT_PATH:
        return ()
    import pyparsing

    try:
        return tuple(_step(*parts) for parts in _grammar().parse_string(text, parse_all=True).as_list())
    except pyparsing.ParseBaseException as error:
        example = 'row[id=7]/price, cue[#3]/text, file[name~="*.py"] or **/"unit price"'
        raise PolicyError(f"selector {text!r} is malformed at column {error.column}; write, say, {example}") from None


def _step(name: str, *tests: list[str]) -> Step:
    marks = {test[0]: int(test[1]) if len(test) > 1 else _ANY_INSERTION for test in tests if test[0] in ("#", "+")}
    values = tuple(Test(*map(_unquoted, test)) for test in tests if test[0] not in ("#", "+"))
    wild = name in ("*", "**")
    return Step(None if wild else _unquoted(name), name == "**", values, marks.get("#", 0), marks.get("+", 0))


def _unquoted(text: str) -> str:
    return str(json.loads(text, strict=False)) if text.startswith('"') else text


@cache
def _grammar() -> Any:
    import pyparsing as pp

    quoted = pp.Regex(r'"(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"')
    name, count = quoted | pp.Regex(BARE_NAME), pp.Regex("[1-9][0-9]{0,17}")
    comparison = pp.Regex("[!<>]?=|[<>]") + (quoted | pp.Regex(BARE_VALUE)) | "~=" + quoted
    test = "#" + count | "+" + pp.Opt(count) | name + comparison
    step = pp.Literal("**") | (pp.Literal("*") | name) + pp.Group(pp.Suppress("[") - test - pp.Suppress("]"))[...]
    return pp.DelimitedList(pp.Group(step), "/").parse_with_tabs()
