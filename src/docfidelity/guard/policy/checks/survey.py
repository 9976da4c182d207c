"""What the checks of one policy may ask about its original while they are bound to it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator
from itertools import accumulate
from typing import Any

from docfidelity.core.load.document import Document
from docfidelity.core.model.source import Range
from docfidelity.core.model.tree import COMMENT, File
from docfidelity.core.model.values import show
from docfidelity.core.paths.place import Place
from docfidelity.core.paths.selector import Target
from docfidelity.guard.policy.checks.finder import Finder, finders
from docfidelity.guard.policy.values.notation import field_span, source_of

_Test = Callable[[Target], bool]
_RUNNING_TEXT = frozenset({"sentence", "line", COMMENT})


class Survey:
    def __init__(self, document: Document, is_protected: _Test, must_go: _Test) -> None:
        self.is_protected = is_protected
        self.must_go = must_go
        """Whether some rule demands that a target be deleted."""
        self.replaced: dict[str, Any] = {}
        """What all the `Replace` rules together make of each field that they judge by its value."""
        self.finder = finders()
        self._fields: dict[Hashable, tuple[Finder, list[int], list[tuple[Place, str]]]] = {}
        self._document = document
        self._top = Place(document.root)
        self._children: dict[tuple[Place, str], list[tuple[Range, Place]]] = {}

    def at(self, name: str, span: Range) -> tuple[Target, bool]:
        """Return the innermost target at a stretch of text, and whether that stretch is not across two records."""
        place = self._top
        while True:
            children = self._located(place, name)
            before = bisect_right(children, span[0], key=lambda entry: entry[0][0])
            (_, end), child = children[before - 1] if before else ((0, 0), place)
            if span[1] > end:
                break
            place = child
        source = self._document.sources[name]
        spans = ((field, field_span(place.node, field, source)) for field in place.node.fields)
        field = next((field for field, own in spans if own and own[0] <= span[0] < own[1]), None)
        return Target(place, field), span[0] >= end or child.node.kind in _RUNNING_TEXT

    def fields_with(self, pick: Target, phrase: str, pattern: re.Pattern[str]) -> list[tuple[Place, str]]:
        """Return the fields at or below a pick whose values show a phrase."""
        key = pick.place.node, pick.field
        if key not in self._fields:
            fields = [(pick.place, pick.field)] if pick.field else list(_fields_below(pick.place))
            texts = [show(place.node.fields[name]) + "\0" for place, name in fields]
            self._fields[key] = Finder("".join(texts)), list(accumulate(map(len, texts))), fields
        finder, ends, fields = self._fields[key]
        return [
            fields[n] for n in dict.fromkeys(bisect_right(ends, one.start()) for one in finder.find(phrase, pattern))
        ]

    def _located(self, parent: Place, name: str) -> list[tuple[Range, Place]]:
        if (parent, name) not in self._children:
            whole = 0, len(self._document.sources[name].text)
            own = (place for place in parent.children() if source_of(place, self._document.main).name == name)
            spans = ((whole if isinstance(place.node, File) else place.node.span, place) for place in own)
            self._children[parent, name] = sorted(((s, p) for s, p in spans if s), key=lambda entry: entry[0])
        return self._children[parent, name]


def _fields_below(top: Place) -> Iterator[tuple[Place, str]]:
    stack = [top]
    while stack:
        place = stack.pop()
        stack += reversed(list(place.children()))
        yield from ((place, name) for name in place.node.fields)
