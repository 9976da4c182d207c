"""Tells whether a patch lies in a place where the policy allows some change, whatever the patch would do there."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice

from docfidelity.core.diff.lines import WORD, whole_lines, words
from docfidelity.core.model.source import Range
from docfidelity.core.model.tree import Node
from docfidelity.core.model.values import show
from docfidelity.core.paths.place import Place
from docfidelity.core.paths.selector import Selector, Target
from docfidelity.core.results import Cause, ChangeKind
from docfidelity.guard.judge import Judge
from docfidelity.guard.patches import Patch, Texts
from docfidelity.guard.policy.rules import Allow
from docfidelity.guard.saving import FilePair

_MOST_NAMES = 3  # a new member's name is among its first words
_MOST_WORDS = 12  # of a patch, whose places are looked up; a slip is shorter
_MOST_SIBLINGS = 50  # enough to see every kind of record that a container holds
# A line that only closes something: `</p>`, `end`, `endloop`, `END IF;`, `} name;`.
_CLOSER = re.compile(r"\s*(?:</[\w:.-]+>|end\w*(?: \w+)?;?|\} ?\w+;)\s*", re.IGNORECASE)


class Scope:
    """The allowed places in one file of the original."""

    def __init__(self, judge: Judge, pair: FilePair) -> None:
        self._rules, self._source = judge.rules, pair.old
        self._top = Place(judge.original.root)
        self._children: dict[Node, tuple[list[tuple[Range, Place]], list[int]]] = {}
        steps = (step for selector, _ in self._rules.scopes if selector for step in selector.steps)
        new_names = {step.name for step in steps if step.insertion and step.name}
        self._awaited = [name for name in new_names if pair.new.text.count(name) > pair.old.text.count(name)]
        """The names under which the policy lets something be added, and which the edit has brought."""

    def holds(self, texts: Texts, patch: Patch) -> bool:
        """Whether a patch of the original could be an allowed change, or part of one."""
        old, new = texts.of(patch)
        kinds = self._kinds(words(old), words(new))
        rules = [
            (selector and _widened(selector), rule)
            for selector, rule in self._rules.scopes
            if any(self._fits(rule, patch.old, kind) for kind in kinds)
        ]
        if not rules:
            return False
        start = patch.old[0] + len(old) - len(old.lstrip()) if old.strip() else patch.old[0]
        end = max(start, _end_of_words(texts.old, patch.old[1])) if old.strip() else patch.old[1]
        places = list(self._places_at(start, self._top))
        # A slip and the deletion beside it are one patch, which starts at the slip.
        may_delete = ChangeKind.DELETED in kinds and (len(kinds) > 1 or "\n" not in old)
        later = islice(WORD.finditer(texts.old, *patch.old), _MOST_WORDS) if may_delete else ()
        spanned = dict.fromkeys(place for word in later for place in self._places_at(word.start(), self._top))
        is_lost = not new and old.endswith("\n")
        present = self._unprotected(
            one for place in (*places, *spanned) for one in _targets(place, (start, end), old, is_lost=is_lost)
        )
        names, adds = words(new)[:_MOST_NAMES], ChangeKind.INSERTED in kinds and bool(words(new))
        if adds:  # what stands behind a container's last record may be its next
            places += self._places_at(_end_of_words(texts.old, start), self._top)
        if "\n" not in new or len(kinds) > 1:  # a new cell does not bear its column's name
            names += self._awaited
        added = self._unprotected(one for place in places if adds for one in _insertions(place, names))
        for selector, rule in rules:
            inserts = rule is None or not rule.kinds or bool(rule.kinds & {ChangeKind.INSERTED, ChangeKind.MOVED})
            if any(selector is None or self._covers(selector, target) for target in present + added * inserts):
                return True
        return False

    def is_syntax(self, texts: Texts, patch: Patch) -> bool:
        """Whether a patch only takes away or misspells words that no value holds, such as a closing tag."""
        old, new = texts.of(patch)
        if not words(old) or len(words(new)) > len(words(old)):
            return False
        if self._only_closes(texts.old, whole_lines(texts.old, patch.old)):
            return True
        for word in WORD.finditer(texts.old, *patch.old):
            for place in self._places_at(word.start(), self._top):
                spans = place.node.field_spans().values()
                if any(
                    start < word.end() and word.start() < end for start, end in spans if (start, end) != place.node.span
                ):
                    return False
                if any(word[0] in show(value) for value in (place.node.name, *place.node.fields.values())):
                    return False
        return True

    def _only_closes(self, text: str, line: Range) -> bool:
        """Whether a line is a closing tag or keyword, or repeats the word that opened a value, as `EOF` does."""
        if _CLOSER.fullmatch(text, *line):
            return True
        own = list(WORD.finditer(text, *line))
        for place in self._places_at(own[0].start(), self._top) if len(own) == 1 else ():
            start, end = place.node.span or line
            if start < line[0] < end <= line[1]:
                opening = text[slice(*whole_lines(text, (max(0, start - 1), start + 1)))]
                if own[0][0] in words(opening):
                    return True
        return False

    def _kinds(self, old: list[str], new: list[str]) -> list[ChangeKind]:
        """Return what it may mean that some words became others."""
        if not (old and new):
            return [ChangeKind.DELETED if old else ChangeKind.INSERTED]
        gains = len(new) > len(old) or any(name in new for name in self._awaited)
        return [ChangeKind.MODIFIED, *[ChangeKind.INSERTED] * gains, *[ChangeKind.DELETED] * (len(new) < len(old))]

    def _unprotected(self, targets: Iterable[Target]) -> list[Target]:
        return [target for target in targets if not any(self._covers(one, target) for one in self._rules.protected)]

    def _covers(self, selector: Selector, target: Target) -> bool:
        return selector.covers(target._replace(place=self._rules.locate(target.place)))

    def _fits(self, rule: Allow | None, span: Range, kind: ChangeKind) -> bool:
        if rule is None:
            return True
        if rule.file not in (None, self._source.name) or (rule.append and kind is not ChangeKind.INSERTED):
            return False
        # Words that come or go may modify a value, or be the two halves of a move.
        if rule.kinds and rule.kinds.isdisjoint({kind, ChangeKind.MODIFIED}) and ChangeKind.MOVED not in rule.kinds:
            return False
        if rule.lines is None:
            return True
        first, last = (
            self._source.line_at(span[0] - (span[0] == span[1])),
            self._source.line_at(max(span[0], span[1] - 1)),
        )
        return first <= rule.lines[1] and rule.lines[0] <= last

    def _places_at(self, offset: int, place: Place) -> Iterator[Place]:
        """Yield the deepest nodes that hold an offset. There are several where siblings overlap."""
        if place.node not in self._children:
            located = sorted(self._located(place), key=lambda entry: entry[0])
            self._children[place.node] = located, list(accumulate((span[1] for span, _ in located), max))
        located, reach = self._children[place.node]
        started = bisect_right(located, offset, key=lambda entry: entry[0][0])
        holding = [child for span, child in located[bisect_left(reach, offset) : started] if offset <= span[1]]
        if not holding:
            yield place
        for child in holding:
            yield from self._places_at(offset, child)

    def _located(self, parent: Place) -> Iterator[tuple[Range, Place]]:
        """Yield the children that lie in this file. One without a span stands for its own children."""
        for child in parent.children():
            if (child.node.source or self._source).name != self._source.name:
                continue
            if child.node.span:
                yield child.node.span, child
            else:
                yield from self._located(child)


def _widened(selector: Selector) -> Selector:
    """A placeholder that is asked for may stand for any text of the node that holds it."""
    names_gap = any(step.insertion and step.name == Cause.PLACEHOLDER for step in selector.steps)
    return selector.existing() if names_gap else selector


def _end_of_words(text: str, offset: int) -> int:
    """Return an offset without the white space before it."""
    while offset and text[offset - 1].isspace():
        offset -= 1
    return offset


def _targets(place: Place, span: Range, text: str, *, is_lost: bool) -> Iterator[Target]:
    """Yield a node, and those of its fields that a stretch of its text may belong to, which may be lost lines."""
    yield Target(place)
    spans = place.node.field_spans()
    if is_lost and place.node.span and span[0] <= place.node.span[0] and span[1] < place.node.span[1]:
        # Without its first line a record is not there at all, so that is no change of a value which goes on below.
        yield from (Target(place, name) for name, (start, end) in spans.items() if span[0] <= start and end <= span[1])
        return
    touched = [name for name, (start, end) in spans.items() if start <= span[1] and span[0] <= end]
    unlocated = {name: value for name, value in place.node.fields.items() if name not in spans and value is not None}
    showing = [name for name, value in unlocated.items() if text.strip() in show(value)]
    yield from (Target(place, name) for name in [*touched, *showing] or unlocated)


def _insertions(place: Place, names: list[str]) -> Iterator[Target]:
    """Yield what new text at a place could be: a record or a field, of it or of anything above it."""
    for parent in place.lineage():
        labels = {*names, *(child.label for child in islice(parent.node.children, _MOST_SIBLINGS))}
        if parent.parent:
            labels.update(name for node in islice(parent.parent.node.children, _MOST_SIBLINGS) for name in node.fields)
        yield from (Target(Place(Node(label), parent, 0, 1)) for label in labels)
