"""Tells whether a difference lies within the lines that a policy names.

A difference's spans are the quick answer, but a reader may locate a change where it shows and not where it was made,
and a deletion among equal lines has several places. Where spans and text disagree, a part of the edit is read alone.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from docfidelity.core.diff.difference import Difference
from docfidelity.core.diff.lines import lines_of, offsets
from docfidelity.core.diff.sequences import common_ends, gaps, rising
from docfidelity.core.load.document import Document
from docfidelity.core.load.read import read_edited
from docfidelity.core.model.source import Source
from docfidelity.core.model.tree import Node
from docfidelity.core.plugin.domain import Options
from docfidelity.core.results import Change, ChangeKind
from docfidelity.guard.patches import Patch, Region, Texts
from docfidelity.guard.policy.rules import Allow
from docfidelity.guard.saving import FilePair, file_pairs, save_like

Lines = tuple[int, int]
"""The first and the last line, from 1."""


def named_lines(original: Document, rules: Iterable[Allow | None]) -> dict[str, list[Lines]]:
    """Return the lines that rules name in each file, in order and with those that adjoin as one."""
    named: dict[str, list[Lines]] = {}
    only = next(iter(original.sources))
    for file, (first, last) in sorted((rule.file or only, rule.lines) for rule in rules if rule and rule.lines):
        ranges = named.setdefault(file, [])
        if ranges and first <= ranges[-1][1] + 1:
            first, last = ranges[-1][0], max(last, ranges.pop()[1])
        ranges.append((first, last))
    return named


class Split(NamedTuple):
    """The lines of a file that differ, by whether they are named."""

    inside: list[Patch]
    outside: list[Patch]


def split(texts: Texts, ranges: Sequence[Lines]) -> Split:
    """Align two texts so that as much as possible of what differs lies in some lines of the old one."""
    old, new = lines_of(texts.old), lines_of(texts.new)
    old_at, new_at = offsets(old), offsets(new)
    starts, ends = [first - 1 for first, _ in ranges], [min(last, len(old)) for _, last in ranges]

    def is_inside(i1: int, i2: int) -> bool:
        nearest = bisect_right(starts, i1) - 1
        return nearest >= 0 and i2 <= ends[nearest]

    result = Split([], [])
    for i1, i2, j1, j2 in gaps(_anchors(old, new, ranges), len(old), len(new)):
        if old[i1:i2] == new[j1:j2]:
            continue
        met = range(bisect_left(ends, i1), bisect_right(starts, i2))
        if met:  # equal lines are matched up to the named ones, and no further
            head = min(common_ends(old[i1:i2], new[j1:j2])[0], max(0, starts[met[0]] - i1))
            i1, j1 = i1 + head, j1 + head
            tail = min(common_ends(old[i1:i2][::-1], new[j1:j2][::-1])[0], max(0, i2 - ends[met[-1]]))
            i2, j2 = i2 - tail, j2 - tail
        stretch = Patch((old_at[i1], old_at[i2]), (new_at[j1], new_at[j2]))
        whole = is_inside(i1, i2)
        for patch in texts.by_lines(stretch):
            inside = whole or is_inside(*(bisect_left(old_at, offset) for offset in patch.old))
            (result.inside if inside else result.outside).append(patch)
    return result


def _anchors(old: list[str], new: list[str], ranges: Sequence[Lines]) -> list[tuple[int, int]]:
    """Pair the lines that are not named and that occur once on each side."""
    named = {index for first, last in ranges for index in range(first - 1, min(last, len(old)))}
    in_old, in_new = Counter(old), Counter(new)
    where = {line: j for j, line in enumerate(new) if in_old[line] == in_new[line] == 1}
    return rising([(i, where[line]) for i, line in enumerate(old) if line in where and i not in named])


class EditedLines:
    """One edit, held against the named lines of its original."""

    def __init__(
        self, original: Document, edited: Document, differences: Sequence[Difference], named: Mapping[str, list[Lines]]
    ) -> None:
        self._original, self._edited, self._differences, self._named = original, edited, differences, named
        self._starts: dict[Node | None, list[int]] = {}

    def within(self, difference: Difference, first: int, last: int) -> bool:
        """Whether a difference was made in these lines, which are among the named ones of its file."""
        if self._is_located_in(difference, first, last):
            return _arrives(difference) or self._unexplained is None or _place(difference) in self._unexplained
        regions = self._regions.get(difference.old.source.name)
        if regions is None or not self._is_nearest(difference, first, last):
            return False
        inside, outside = regions
        spans = difference.old.span, difference.new.span
        if outside.meets(*spans) and not inside.meets(*spans):
            return False
        return self._made_inside is None or (_place(difference), difference.new.text) in self._made_inside

    @cached_property
    def _splits(self) -> dict[FilePair, Split]:
        pairs = (pair for pair in file_pairs(self._original, self._edited, ()) if pair.is_text)
        return {pair: split(pair.texts, self._named[pair.old.name]) for pair in pairs if pair.old.name in self._named}

    @cached_property
    def _regions(self) -> dict[str, list[Region]]:
        return {pair.old.name: [Region.of(patches) for patches in both] for pair, both in self._splits.items()}

    @cached_property
    def _made_inside(self) -> set[Hashable] | None:
        """The differences that the named lines bring about alone, or None if the edit is no more than that."""
        contents = self._original.contents()
        contents |= {
            pair.old.name: save_like(pair.old, pair.texts.applied(both.inside)) for pair, both in self._splits.items()
        }
        if contents == self._edited.contents():
            return None
        return {(_place(part), part.new.text) for part in self._read(contents) or ()}

    @cached_property
    def _unexplained(self) -> set[Hashable] | None:
        """The differences that remain without the words that changed elsewhere and that no difference accounts for.

        It is None if there are no such words, or if the edit cannot be read without them.
        """
        mended = {}
        for pair, (_, outside) in self._splits.items():
            texts = pair.texts
            explained = pair.region(part for one in self._differences for part in one.flatten() if outside)
            if rest := [patch for patch in outside if not explained.touches(patch) and texts.changes_words(patch)]:
                mended[pair.new.name] = save_like(pair.old, texts.reverted(rest))
        parts = self._read(self._edited.contents() | mended) if mended else None
        return None if parts is None else set(map(_place, parts))

    def _read(self, contents: Mapping[str, str | bytes]) -> list[Difference] | None:
        """Return the differences of another version of the edit, or None if that cannot be read."""
        trace: list[tuple[Change, Difference]] = []
        limits = next(iter(self._original.sources.values())).limits
        version = read_edited(contents, self._original, limits)
        changes = self._original.handler.compare(self._original, version, Options(limits=limits, trace=trace)).changes
        if len(trace) < len(changes) or any(change.kind is ChangeKind.INVALID for change in changes):
            return None
        return [part for _, difference in trace for part in difference.flatten()]

    def _is_nearest(self, difference: Difference, first: int, last: int) -> bool:
        """Whether these are the named lines that lie closest to a difference."""
        ranges, source = self._named[difference.old.source.name], difference.old.source
        line = source.line_at(difference.old.position)
        after = bisect_left(ranges, line, key=lambda lines: lines[1])
        start, end = min(ranges[max(0, after - 1) : after + 1], key=lambda lines: max(lines[0] - line, line - lines[1]))
        return start <= first and last <= end

    def _is_located_in(self, difference: Difference, first: int, last: int) -> bool:
        if difference.old.node is None:
            return self._lands_in(difference, first, last)
        # Where a record lands in another parent, only the text shows.
        if difference.kind is ChangeKind.MOVED and (
            difference.destination or not self._lands_in(difference, first, last)
        ):
            return False
        lines = _changed_lines(difference)
        return lines is not None and first <= lines[0] and lines[1] <= last

    def _lands_in(self, difference: Difference, first: int, last: int) -> bool:
        """Whether the gap in which a record arrives touches some lines."""
        old, text = difference.old, difference.old.source.text
        if old.parent not in self._starts:
            siblings = old.parent.children if old.parent else ()
            self._starts[old.parent] = sorted(node.span[0] for node in siblings if node.span)
        starts, start = self._starts[old.parent], old._replace(node=None, span=None).position
        following = bisect_left(starts, start)
        end = starts[following] if following < len(starts) else start
        while end < len(text) and text[end].isspace():  # after a container's last child, the gap is the blank lines
            end += 1
        return old.source.line_at(max(0, start - 1)) <= last and old.source.line_at(end) >= first


def _arrives(difference: Difference) -> bool:
    return difference.old.node is None or difference.kind is ChangeKind.MOVED


def _place(difference: Difference) -> Hashable:
    old = difference.old
    return difference.kind, difference.field, old.source.name, old.span or old.position


def _changed_lines(difference: Difference) -> Lines | None:
    """Return the lines of the original that hold a difference, without the text that both sides share."""
    old, new = difference.old, difference.new
    if old.span is None and old.node and new.node:  # a new field is located by its node
        old, new = old._replace(span=old.node.span), new._replace(span=new.node.span)
    before, after = old.text, new.text
    if old.span is None or before is None:
        return None
    head, tail = len(before) - len(before.lstrip()), len(before) - len(before.rstrip())
    if after is not None and before != after and difference.kind is not ChangeKind.MOVED:
        head, tail = common_ends(before, after)
    return _lines_of(old.source, old.span[0] + head, old.span[1] - tail)


def _lines_of(source: Source, start: int, end: int) -> Lines:
    return source.line_at(start), source.line_at(max(start, end - 1))
