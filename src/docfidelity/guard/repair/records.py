"""Takes records out of a container of the original and puts others in, each with a separator and its number."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from itertools import groupby, pairwise

from docfidelity.core.diff.difference import Difference
from docfidelity.core.diff.intern import lane_of
from docfidelity.core.diff.lines import words
from docfidelity.core.model.source import Range, Source
from docfidelity.core.model.tree import FREE, Node
from docfidelity.core.model.values import show
from docfidelity.guard.patches import Replacement, splice
from docfidelity.guard.repair import manner

# A line break in text that JSON holds as one string or as a list of lines, as a notebook does.
_ESCAPED_BREAK = re.compile(r'\\n(?:",\s*")?')
_CONTENT = re.compile(r"""[\w{}\[\]()<"']""")  # what no separator holds
_TRAILING_SPACE = re.compile(r"[ \t]+(?=\n)")
_COUNTER = re.compile(r"[ \t]*([0-9]{1,9})(?=[.)]?\s)")
_MOST_MODELS = 6  # siblings among which to find one that is built like a new record


class Row:
    """The children of a container in the order of one text, and what stands between them."""

    def __init__(self, text: str, parent: Node | None, source: Source) -> None:
        self.text = text
        children = parent.children if parent else ()
        self.nodes = {node.span: node for node in children if node.span and (node.source or source).name == source.name}
        self.spans = sorted(self.nodes)
        self._parent = parent

    def keeps_order(self, one: Node, other: Node) -> bool:
        """Whether it matters which of two children comes first."""
        return self._parent is not None and lane_of(self._parent, one) == lane_of(self._parent, other) != FREE

    def index(self, node: Node | None) -> int | None:
        """Return a child's position. It is -1 for no child, and None for one that is not in this text."""
        if node is None:
            return -1
        return bisect_left(self.spans, node.span) if node.span in self.nodes else None

    def gap(self, after: int) -> str | None:
        """Return what separates a child from the next, unless that holds content or there is no such pair."""
        if not 0 <= after < len(self.spans) - 1 or self.spans[after][1] > self.spans[after + 1][0]:
            return None
        between = self.text[self.spans[after][1] : self.spans[after + 1][0]]
        return None if _CONTENT.search(_ESCAPED_BREAK.sub("", between)) else _TRAILING_SPACE.sub("", between)

    @cached_property
    def gaps(self) -> list[str]:
        return [gap for gap in map(self.gap, range(len(self.spans))) if gap is not None]

    def text_of(self, index: int) -> str:
        return self.text[slice(*self.spans[index])]

    def indent_of(self, index: int) -> str:
        return manner.indent_at(self.text, self.spans[index][0])

    def counters(self, kind: str) -> dict[Range, re.Match[str]]:
        """Return the number before each child of a kind, if all have one."""
        spans = [span for span in self.spans if self.nodes[span].kind == kind]
        matches = {span: match for span in spans if (match := _COUNTER.match(self.text, span[0]))}
        return matches if len(matches) == len(spans) else {}


class Container:
    """One container on both sides, with the records that leave it and those that arrive."""

    def __init__(self, old: Row, new: Row, dropped: Collection[Range]) -> None:
        self.old, self.new = old, new
        self._dropped = dropped
        """The places of the records that the edit lost, and that stay."""
        self.leaving: dict[int, Difference] = {}
        """By their positions in the original."""
        self.arriving: dict[int, dict[int, Difference]] = {}
        """By the position of the original's child that they follow, or -1, and then by their positions in the edit."""

    @property
    def extent(self) -> int:
        return self.old.spans[-1][1] - self.old.spans[0][0] if self.old.spans else 0

    def can_take(self, position: int) -> bool:
        """Whether there is a sibling to put a record beside, and the edit shows how the two are set apart."""
        alone = len(self.new.spans) == 1
        return bool(self.old.spans) and (alone or self.new.gap(max(0, position - 1)) is not None)

    def replacements(self, moved_text: Callable[[Difference], str | None]) -> Iterator[Replacement]:
        """Yield what to replace. `moved_text` gives the text of a record that comes from elsewhere in this file."""
        self._follow_moves()
        numbers, renumbered = self._numbers()
        yield from renumbered
        for after, run in self.arriving.items():
            records = {
                position: _numbered(self._record(position, run[position], after, moved_text), numbers.get(position))
                for position in sorted(run)
            }
            yield self._insertion(after, records)
        for _, run_of in groupby(enumerate(sorted(self.leaving)), key=lambda entry: entry[1] - entry[0]):
            indexes = [index for _, index in run_of]
            yield self._removal(indexes[0], indexes[-1]), ""

    @cached_property
    def _is_restyled(self) -> bool:
        return bool(self.old.gaps) and set(self.old.gaps).isdisjoint(self.new.gaps)

    def _follow_moves(self) -> None:
        """Let what arrives behind a record that itself moves go where that one goes."""
        goals = {difference: after for after, run in self.arriving.items() for difference in run.values()}
        for index, difference in self.leaving.items():
            if index in self.arriving and goals.get(difference, index) != index:
                self.arriving.setdefault(goals[difference], {}).update(self.arriving.pop(index))

    def _numbers(self) -> tuple[dict[int, int], list[Replacement]]:
        """Count the records through again, if both sides do. Return the arrivals' numbers, and those of the rest."""
        changed = [*self.leaving.values(), *(one for run in self.arriving.values() for one in run.values())]
        kind = changed[0].node.kind if changed else ""
        was, now = self.old.counters(kind), self.new.counters(kind)
        if not was or not now:
            return {}, []
        old_numbers, last = [int(match[1]) for match in was.values()], int([*now.values()][-1][1])
        count = old_numbers[0]
        is_content = str(count) in map(show, self.old.nodes[next(iter(was))].fields.values())
        arrived = sum(one.node.kind == kind for run in self.arriving.values() for one in run.values())
        due = len(was) + arrived - sum(one.node.kind == kind for one in self.leaving.values())
        # An edit that lost a record may still have counted it.
        is_recounted = last - count + 1 in (len(now), due)
        if is_content or any(b != a + 1 for a, b in pairwise(old_numbers)) or not is_recounted:
            return {}, []
        numbers, renumbered = {}, []
        for index in range(-1, len(self.old.spans)):
            if index >= 0 and index not in self.leaving and (match := was.get(self.old.spans[index])):
                renumbered.append((match.span(1), str(count).zfill(len(match[1]) * match[1].startswith("0"))))
                count += 1
            for position, difference in sorted(self.arriving.get(index, {}).items()):
                if difference.node.kind == kind:
                    numbers[position], count = count, count + 1
        return numbers, renumbered

    def _record(
        self, position: int, difference: Difference, after: int, moved_text: Callable[[Difference], str | None]
    ) -> str:
        """Return the text of an arrival, in the manner of the siblings that it joins."""
        beside, record = max(after, 0), moved_text(difference)
        indent = (
            self.new.indent_of(position) if record is None else manner.indent_at(self.old.text, difference.old.position)
        )
        if record is None:
            record = manner.record(self.new.text_of(position), self._models(position, beside))
        if self._is_restyled or difference.destination or not self.old.gaps:
            return manner.reindented(record, indent, self.old.indent_of(beside))
        return record

    def _models(self, position: int, beside: int) -> Iterator[tuple[str, str]]:
        """Yield siblings that have the same words on both sides, as the original and as the edit write them."""
        nearby = ((beside, index) for index in (position - 1, position + 1, beside))
        for i, j in (*nearby, *((index, index) for index in range(_MOST_MODELS))):
            if i < len(self.old.spans) and 0 <= j < len(self.new.spans):
                old, new = self.old.text_of(i), self.new.text_of(j)
                if [word.strip("0") for word in words(old)] == [word.strip("0") for word in words(new)]:
                    yield old, new

    def _insertion(self, after: int, records: dict[int, str]) -> Replacement:
        """Put a run of records, by their positions in the edit, after a child of the original."""
        old, beside = self.old, max(after, 0)
        first, *_ = positions = list(records)
        # Where the edit lost a neighbour, its separator there may be two.
        is_lost = [0 <= index < len(old.spans) and old.spans[index] in self._dropped for index in (after, after + 1)]
        opening = self._gap(None if is_lost[0] else first - 1, beside)
        closing = self._gap(None if is_lost[1] else positions[-1], beside)
        body = records[first] + "".join(self._gap(one - 1, beside) + records[one] for one in positions[1:])
        if after < 0:
            anything_stays = len(self.leaving) < len(old.spans)
            return (old.spans[0][0],) * 2, body + closing * anything_stays
        next_stays = after + 1 < len(old.spans) and after + 1 not in self.leaving
        if next_stays and old.gap(after) == opening and self.new.gap(positions[-1]) is not None:
            return (old.spans[after + 1][0],) * 2, body + closing
        end = old.spans[after][1]
        spaces = _TRAILING_SPACE.match(old.text, end) if next_stays and opening.startswith("\n") else None
        return (spaces.end() if spaces else end,) * 2, opening + body

    def _gap(self, after: int | None, beside: int) -> str:
        """Return the separator that follows a child of the edit, as the original would write it."""
        old, new = self.old, self.new
        own = () if self._is_restyled or after is None else (new.gap(after),)
        choices = (*own, old.gap(beside), old.gap(beside - 1), *old.gaps[:1], *new.gaps[:1], "\n")
        gap = next(choice for choice in choices if choice is not None)
        above, newline, indent = gap.rpartition("\n")
        return above + newline + old.indent_of(beside) if newline and not (old.gaps or indent.strip()) else gap

    def _removal(self, first: int, last: int) -> Range:
        """Return the place of a run of records that leave, with the separator that the edit took away too."""
        old = self.old
        start, end = old.spans[first][0], old.spans[last][1]
        before, after = old.gap(first - 1), old.gap(last)
        neighbour = self.new.index(self.leaving[first].new.neighbour)
        stays = None if neighbour is None else self.new.gap(neighbour)
        if after is not None and before in (None, after, stays):
            return start, old.spans[last + 1][0]
        if before is not None:
            return old.spans[first - 1][1], end
        if first == 0 and -1 in self.arriving:
            return start, end
        opening, closing = len(old.text[:start].rstrip()), len(old.text) - len(old.text[end:].lstrip())
        brackets = old.text[opening - 1 : opening] + old.text[closing : closing + 1]
        if brackets in ("[]", "{}", "()") and brackets in self.new.text:
            return opening, closing
        line_start, line_end = old.text.rfind("\n", 0, start) + 1, old.text.find("\n", max(start, end - 1)) + 1
        alone = not old.text[line_start:start].strip() and not old.text[end:line_end].strip(" \t\n,;")
        return (line_start, line_end) if alone and line_end else (start, end)


def _numbered(record: str, number: int | None) -> str:
    written = _COUNTER.match(record)
    if number is None or not written or int(written[1]) == number:
        return record
    return splice(record, [(written.span(1), str(number))])
