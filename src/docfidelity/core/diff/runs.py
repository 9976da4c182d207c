"""Cuts the difference between two sequences of tokens into runs, each of which is one change."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import groupby

from docfidelity.core.diff.lines import alike, changed_lines, lines_of, offsets, whole_lines, words
from docfidelity.core.diff.sequences import Hunk, common, gaps, hunks
from docfidelity.core.model.source import Range
from docfidelity.core.model.values import Tokens, exact, same

_BRIDGE = 2  # changed runs with no more than this many items between them read better as one


class Runs:
    """Two versions of a field, each with the text that its spans point into."""

    def __init__(self, before: Tokens, after: Tokens, texts: tuple[str, str], tolerance: Decimal | None) -> None:
        self._before, self._after, self._texts, self._tolerance = before, after, texts, tolerance
        self._old, self._new = before.items, after.items
        self._old_spans, self._new_spans = before.spans or (), after.spans or ()

    def groups(self) -> list[list[Hunk]]:
        """Return the hunks of each change."""
        old, new = self._old, self._new
        changed = list(filter(self._differs, hunks(map(exact, old), map(exact, new))))
        if not changed and self._before.structure != self._after.structure:
            changed = [(0, len(old), 0, len(new))]
        is_rewritten = 2 * _taken(changed) > len(old) or not self._old_spans
        groups = _grouped(changed, is_rewritten=is_rewritten)
        if any(map(self._may_hold_whole_lines, groups)):
            return self._apart_from_whole_lines(changed) or groups
        return groups

    def locate(self, hunk: Hunk) -> tuple[Range | None, Range | None] | None:
        """Return the text of a hunk on both sides, or None if the tokens have no spans."""
        if not (self._old_spans and self._new_spans):
            return None
        i1, i2, j1, j2 = hunk
        old, new = list(self._old_spans[i1:i2]), list(self._new_spans[j1:j2])
        if not (old and new) and (neighbours := self._neighbours(hunk)):
            # With one neighbour on both sides, either span can replace the other and the spacing stays right.
            old.append(neighbours[0])
            new.append(neighbours[1])
        return _cover(old), _cover(new)

    def _neighbours(self, hunk: Hunk) -> tuple[Range, Range] | None:
        """Return the token after a hunk or the one before it, on both sides. Of one that changed too, just its edge."""
        i1, i2, j1, j2 = hunk
        beside = [(i2, j2, 0)] if i2 < len(self._old) and j2 < len(self._new) else []
        beside += [(i1 - 1, j1 - 1, 1)] if i1 and j1 else []
        for i, j, _ in beside:
            if not self._differs((i, i + 1, j, j + 1)):
                return self._old_spans[i], self._new_spans[j]
        if not beside:
            return None
        i, j, edge = beside[0]
        old, new = self._old_spans[i][edge], self._new_spans[j][edge]
        return (old, old), (new, new)

    def _differs(self, hunk: Hunk) -> bool:
        i1, i2, j1, j2 = hunk
        return not same(self._old[i1:i2], self._new[j1:j2], self._tolerance)

    def _may_hold_whole_lines(self, group: list[Hunk]) -> bool:
        i1, i2, j1, j2 = joined(group)
        old, new = _cover(self._old_spans[i1:i2]), _cover(self._new_spans[j1:j2])
        if not (old and new):
            return False
        return self._texts[0].count("\n", *old) != self._texts[1].count("\n", *new)

    def _apart_from_whole_lines(self, changed: list[Hunk]) -> list[list[Hunk]] | None:
        """Tell a line that was lost or added apart from a change on the line next to it: they are two faults.

        It returns None where that takes more tokens than `changed` does, as it does for lines that were wrapped anew.
        """
        lost, added = self._on_whole_lines()
        if not (lost or added):
            return None
        old, new = (
            [n for n in range(len(items)) if n not in odd] for items, odd in ((self._old, lost), (self._new, added))
        )
        kept = common((exact(self._old[i]) for i in old), (exact(self._new[j]) for j in new))
        between = gaps([(old[i], new[j]) for i, j in kept], len(self._old), len(self._new))
        parts = [entry for hunk in between for entry in _cut(hunk, lost, added) if self._differs(entry[1])]
        if _taken([hunk for _, hunk in parts]) > _taken(changed):
            return None
        groups: list[list[Hunk]] = []
        for is_whole, entries in groupby(parts, key=lambda entry: entry[0]):
            own = [hunk for _, hunk in entries]
            groups += [[hunk] for hunk in own] if is_whole else _grouped(own, is_rewritten=False)
        return groups

    def _on_whole_lines(self) -> tuple[set[int], set[int]]:
        """Return the positions of the tokens on lost and on added lines, if all other lines were merely altered."""
        (old, old_at), (new, new_at) = map(_lines_under, self._texts, (self._old_spans, self._new_spans))
        if min(len(old), len(new)) == 1 and max(len(old), len(new)) > 2:
            return set(), set()  # one line that became many, such as a here-document, was written anew
        lost: set[int] = set()
        added: set[int] = set()
        was = now = ""
        for i1, i2, j1, j2 in changed_lines(old, new):
            if i1 == i2 or j1 == j2:
                lost.update(range(i1, i2))
                added.update(range(j1, j2))
            elif alike(taken := "".join(old[i1:i2]).lstrip(), brought := "".join(new[j1:j2]).lstrip()):
                was, now = was + taken, now + brought
            else:
                return set(), set()
        # A line that was joined onto another, or split off it, is neither.
        lost = {i for i in lost if not _has_joined(old[i], was, now)}
        added = {j for j in added if not _has_joined(new[j], now, was)}
        return _tokens_on(lost, old_at, self._old_spans), _tokens_on(added, new_at, self._new_spans)


def joined(group: Sequence[Hunk]) -> Hunk:
    return group[0][0], group[-1][1], group[0][2], group[-1][3]


def _taken(changed: Sequence[Hunk]) -> int:
    return sum(i2 - i1 for i1, i2, _, _ in changed)


def _grouped(changed: list[Hunk], *, is_rewritten: bool) -> list[list[Hunk]]:
    groups: list[list[Hunk]] = []
    for hunk in changed:
        if groups and (is_rewritten or hunk[0] - groups[-1][-1][1] <= _BRIDGE):
            groups[-1].append(hunk)
        else:
            groups.append([hunk])
    return groups


def _cut(hunk: Hunk, lost: set[int], added: set[int]) -> Iterator[tuple[bool, Hunk]]:
    """Cut the tokens of whole lines off both ends of a hunk. Yield each part, and whether it is such."""
    start, end, new_start, new_end = i1, i2, j1, j2 = hunk
    while i1 < i2 and i1 in lost:
        i1 += 1
    while j1 < j2 and j1 in added:
        j1 += 1
    while i1 < i2 and i2 - 1 in lost:
        i2 -= 1
    while j1 < j2 and j2 - 1 in added:
        j2 -= 1
    yield True, (start, i1, new_start, j1)
    yield False, (i1, i2, j1, j2)
    yield True, (i2, end, j2, new_end)


def _has_joined(line: str, before: str, after: str) -> bool:
    """Whether some altered lines have gained the words of a line."""
    own, was, now = (" ".join(words(text)) for text in (line, before, after))
    return bool(own) and now.count(own) > was.count(own)


def _lines_under(text: str, spans: Sequence[Range]) -> tuple[list[str], list[int]]:
    """Return the whole lines that some spans lie on, and where each starts."""
    first, last = _cover(spans) or (0, 0)
    start, end = whole_lines(text, (first, max(last, first + 1)))
    lines = lines_of(text[start:end])
    return lines, offsets(lines, start)


def _tokens_on(lines: set[int], starts: list[int], spans: Sequence[Range]) -> set[int]:
    return {n for n, (start, _) in enumerate(spans) if bisect_right(starts, start) - 1 in lines}


def _cover(spans: Sequence[Range]) -> Range | None:
    return (min(span[0] for span in spans), max(span[1] for span in spans)) if spans else None
