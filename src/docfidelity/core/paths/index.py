"""Many selectors at once, so that a policy with one rule for each record is checked in linear time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from itertools import islice

from docfidelity.core.model.tree import Node
from docfidelity.core.model.values import number, show
from docfidelity.core.paths.place import Place
from docfidelity.core.paths.selector import Selector, Target, value_of

_ADDRESSED = ("@",)  # the mark of a node below which a name, such as C2, may be no node's own
_FEW = 8  # so many selectors are tried one by one, which need not unpack the whole tree


class SelectorIndex:
    """Files each selector under the rarest name, key or position that it demands: its mark.

    A selector can cover a place only if its mark is met on the way there.
    """

    def __init__(self, selectors: Sequence[Selector]) -> None:
        self._selectors = selectors
        self._tested: dict[str | None, set[str]] = {}
        """The fields that are tested on the nodes of each name."""
        for step in (step for selector in selectors for step in selector.steps):
            self._tested.setdefault(step.name, set()).update(test.name for test in step.tests)
        self._unmarked: list[int] = []
        self._by_mark: dict[Hashable, list[int]] = {}
        marks = [list(_demanded(selector)) if len(selectors) > _FEW else [] for selector in selectors]
        counts = Counter(mark for own in marks for mark in own)
        for n, own in enumerate(marks):
            (self._by_mark.setdefault(min(own, key=counts.__getitem__), []) if own else self._unmarked).append(n)
            if own and selectors[n].address:
                self._by_mark.setdefault(_ADDRESSED, []).append(n)

    def near(self, target: Target, *, below: bool = False) -> list[int]:
        """Return the positions of the selectors that may cover a target or, with `below`, something in it."""
        if not self._by_mark:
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
        for place in _walk(top) if self._by_mark else ():
            starts += ((n, place) for n in self._filed({*self._marks(place), *place.node.fields}))
        for n, place in starts:
            for target in islice(self._selectors[n].within(place), None if n in wholly else not picks[n]):
                picks[n].setdefault((tuple(above.index for above in target.place.lineage()), target.field), target)
        return [list(targets.values()) for targets in picks]

    def covers(self, target: Target) -> bool:
        """Whether any of the selectors covers a target."""
        return any(self._selectors[n].covers(target) for n in self.near(target))

    def _filed(self, marks: Iterable[Hashable]) -> Iterator[int]:
        return (n for mark in marks for n in self._by_mark.get(mark, ()))

    def _marks(self, place: Place) -> Iterator[Hashable]:
        yield place.node.label
        if hasattr(place.node.meta, "is_address"):
            yield _ADDRESSED
        yield ("#", place.ordinal)
        yield ("+", place.insertion)
        for name in (*self._tested.get(place.node.label, ()), *self._tested.get(None, ())) if place.parent else ():
            if (value := value_of(place, name)) is not None:
                yield ("=", name, number(show(value)))


def unmatched(selectors: Sequence[Selector], root: Node) -> list[Selector]:
    """Return the selectors that select nothing in a tree, nor an insertion under something."""
    picks = SelectorIndex([selector.existing() for selector in selectors]).find(Place(root), wholly=())
    return [selector for selector, targets in zip(selectors, picks, strict=True) if not targets]


def _demanded(selector: Selector) -> Iterator[Hashable]:
    for step in selector.steps:
        yield from (("=", test.name, number(test.text)) for test in step.tests if test.operator == "=")
        if step.ordinal:
            yield ("#", step.ordinal)
        if step.insertion > 1:  # a new field counts as the first insertion, and has no place to carry that mark
            yield ("+", step.insertion)
        if step.name is not None:
            yield step.name


def _walk(top: Place) -> Iterator[Place]:
    stack = [top]
    while stack:
        yield (place := stack.pop())
        stack.extend(reversed(list(place.children())))
