"""Many selectors at once, so that a policy with one rule for each record is checked in linear time."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, cast

from docfidelity.core.model.figures import magnitude
from docfidelity.core.model.tree import Node
from docfidelity.core.model.values import Value, number, show
from docfidelity.core.paths.place import Place
from docfidelity.core.paths.selector import Addressed, Selector, Target, value_of

_FEW = 8  # so many selectors are tried one by one, which need not unpack the whole tree
_PIECE = 6  # characters of a glob pattern: enough to tell a million records apart
_WILD = re.compile(r"\[.*|[*?]", re.DOTALL)  # nothing is taken from a set of characters, or after one

_Interval = tuple[Any, Any, int]


class _Intervals:
    """Finds the intervals that hold a point. In each layer both ends rise, so two bisections find them."""

    def __init__(self, intervals: Iterable[_Interval]) -> None:
        self._layers: list[list[_Interval]] = []
        for interval in sorted(intervals):
            layer = next((layer for layer in self._layers if layer[-1][1] <= interval[1]), None)
            if layer is None:
                self._layers.append(layer := [])
            layer.append(interval)

    def holding(self, point: Any) -> Iterator[int]:
        for layer in self._layers:
            first = bisect_left(layer, point, key=lambda interval: interval[1])
            yield from (n for _, _, n in layer[first : bisect_right(layer, point, key=lambda interval: interval[0])])


class _Ranges:
    """The selectors that bound one field on both sides. A bound counts as a number only against a number."""

    def __init__(self, bounds: Sequence[_Interval]) -> None:
        sizes = [(magnitude(low), magnitude(high), n) for low, high, n in bounds]
        self._as_numbers = _Intervals(one for one in sizes if one[0] is not None)
        self._as_words = _Intervals(one for one, size in zip(bounds, sizes, strict=True) if size[0] is None)
        self._as_text = _Intervals(bounds)

    def holding(self, value: Value) -> Iterable[int]:
        if (size := magnitude(value)) is None:
            return self._as_text.holding(show(value))
        return [*self._as_numbers.holding(size), *self._as_words.holding(show(value))]


class SelectorIndex:
    """Files each selector under the rarest name, key, position or piece of a pattern that it demands: its mark.

    A selector can cover a place only if its mark is met on the way there. One with a range is filed by that instead,
    and one with an address also by the rows that it spans.
    """

    def __init__(self, selectors: Sequence[Selector]) -> None:
        self._selectors = selectors
        self._tested: dict[str | None, set[str]] = {}
        """The fields that are tested on the nodes of each name."""
        for step in (step for selector in selectors for step in selector.steps):
            self._tested.setdefault(step.name, set()).update(test.name for test in step.tests)
        self._unmarked: list[int] = []
        self._by_mark: dict[Hashable, list[int]] = {}
        self._lengths: dict[str, set[int]] = {}
        """For each field, the lengths of the pieces of patterns that are marks."""
        self._by_row: dict[type, _Intervals] = {}
        bounds: dict[str, list[_Interval]] = {}
        marks = [list(_demanded(selector)) if len(selectors) > _FEW else [] for selector in selectors]
        counts = Counter(mark for own in marks for mark in own)
        for n, own in enumerate(marks):
            mark = min(own, key=counts.__getitem__, default=None)
            if len(selectors) > _FEW and counts[mark] != 1 and (bounded := _bounded(selectors[n])):
                bounds.setdefault(bounded[0], []).append((*bounded[1:], n))
                continue
            (self._unmarked if mark is None else self._by_mark.setdefault(mark, [])).append(n)
            if isinstance(mark, tuple) and mark[0] == "~":
                self._lengths.setdefault(mark[1], set()).add(len(mark[2]))
        self._ranges = {name: _Ranges(own) for name, own in bounds.items()}
        self._files_any = len(self._unmarked) < len(selectors)

    def near(self, target: Target, *, below: bool = False) -> list[int]:
        """Return the positions of the selectors that may cover a target or, with `below`, something in it."""
        if not self._files_any:
            return self._unmarked
        places = [*target.place.lineage(), *(_walk(target.place) if below else ())]
        marks = {target.field, *(mark for place in places for mark in self._marks(place))}
        if below:
            marks.update(name for place in places for name in place.node.fields)
        return sorted({*self._unmarked, *self._filed(marks)})

    def find(self, top: Place, *, wholly: Container[int]) -> list[list[Target]]:
        """Return what each selector selects in a tree: all of it for those in `wholly`, and else only some."""
        picks: list[dict[Hashable, Target]] = [{} for _ in self._selectors]
        starts = [(n, top) for n in self._unmarked]
        for place in _walk(top) if self._files_any else ():
            starts += ((n, place) for n in self._filed({*self._marks(place), *place.node.fields}))
        for n, place in starts:
            for target in islice(self._selectors[n].within(place), None if n in wholly else not picks[n]):
                picks[n].setdefault((tuple(above.index for above in target.place.lineage()), target.field), target)
        return [list(targets.values()) for targets in picks]

    def covers(self, target: Target) -> bool:
        """Whether any of the selectors covers a target."""
        return any(self._selectors[n].covers(target) for n in self.near(target))

    def _filed(self, marks: Iterable[Hashable]) -> Iterator[int]:
        """Yield the selectors under some marks. A whole number is a selector that was already looked up."""
        return (n for mark in marks for n in ([mark] if isinstance(mark, int) else self._by_mark.get(mark, ())))

    def _marks(self, place: Place) -> Iterator[Hashable]:
        yield place.node.label
        yield ("#", place.ordinal)
        yield ("+", place.insertion)
        if place.parent is None:
            return
        if hasattr(note := place.parent.node.meta, "is_address"):  # a protocol's own check is slow
            yield from self._addressing(cast(Addressed, note), place)
        for name in (*self._tested.get(place.node.label, ()), *self._tested.get(None, ())):
            if (value := value_of(place, name)) is not None:
                yield ("=", name, number(text := show(value)))
                for length in self._lengths.get(name, ()):
                    yield from (("~", name, text[at : at + length]) for at in range(len(text) - length + 1))
                yield from self._ranges[name].holding(value) if name in self._ranges else ()

    def _addressing(self, note: Addressed, child: Place) -> Iterable[int]:
        if type(note) not in self._by_row:
            addresses = ((selector.address, n) for n, selector in enumerate(self._selectors))
            rows = ((*note.rows(address), n) for address, n in addresses if address and note.is_address(address))
            self._by_row[type(note)] = _Intervals(rows)
        row = note.row_of(child)
        return () if row is None else self._by_row[type(note)].holding(row)


def unmatched(selectors: Sequence[Selector], root: Node) -> list[Selector]:
    """Return the selectors that select nothing in a tree, nor an insertion under something."""
    picks = SelectorIndex([selector.existing() for selector in selectors]).find(Place(root), wholly=())
    return [selector for selector, targets in zip(selectors, picks, strict=True) if not targets]


def _demanded(selector: Selector) -> Iterator[Hashable]:
    for step in selector.steps:
        yield from (("=", test.name, number(test.text)) for test in step.tests if test.operator == "=")
        for test in (test for test in step.tests if test.operator == "~="):
            for word in filter(None, _WILD.split(test.text)):
                yield from (("~", test.name, word[at : at + _PIECE]) for at in range(max(len(word) - _PIECE, 0) + 1))
        if step.ordinal:
            yield ("#", step.ordinal)
        if step.insertion > 1:  # a new field counts as the first insertion, and has no place to carry that mark
            yield ("+", step.insertion)
        if step.name is not None:
            yield step.name


def _bounded(selector: Selector) -> tuple[str, str, str] | None:
    """Return a field that a step bounds on both sides, with the bounds, if both are numbers or neither is."""
    for step in selector.steps:
        lows, highs = ({test.name: test.text for test in step.tests if test.operator[0] == sign} for sign in "><")
        for name in (name for name in lows if name in highs):
            if (magnitude(lows[name]) is None) == (magnitude(highs[name]) is None):
                return name, lows[name], highs[name]
    return None


def _walk(top: Place) -> Iterator[Place]:
    stack = [top]
    while stack:
        yield (place := stack.pop())
        stack.extend(reversed(list(place.children())))
