"""Aligns the lines of two texts, and tells a line that was altered from one that was lost or added."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import accumulate

from rapidfuzz.distance import Indel

from docfidelity.core.diff.sequences import Hunk, Pair, gaps, hunks
from docfidelity.core.model.source import Range

WORD = re.compile(r"\w+")
_ALIKE = 0.6  # as in difflib, two lines that share this much are one line altered
_MOST_PAIRS = 900  # of lines in one hunk that are all compared with each other, at about a microsecond each
_COMPARED = 2000  # characters of a line, since comparing is quadratic


def lines_of(text: str) -> list[str]:
    return StringIO(text, newline="\n").readlines()  # unlike `splitlines`, it ends a line at nothing else


def whole_lines(text: str, span: Range) -> Range:
    start = text.rfind("\n", 0, span[0]) + 1
    return (start, text.find("\n", max(span[0], span[1] - 1)) + 1 or len(text)) if span[1] > start else span


def words(text: str) -> list[str]:
    return WORD.findall(text)


def offsets(pieces: Iterable[str], start: int = 0) -> list[int]:
    """Return where each piece of a text starts, and last where the text ends."""
    return list(accumulate(map(len, pieces), initial=start))


def alike(one: str, other: str) -> bool:
    return _similarity(one, other) >= _ALIKE


def changed_lines(old: list[str], new: list[str]) -> Iterator[Hunk]:
    """Yield the lines that differ. A line that was merely altered is a hunk of its own."""
    for hunk in hunks(old, new):
        yield from _line_by_line(old, new, hunk)


def _similarity(one: str, other: str) -> float:
    return Indel.normalized_similarity(one[:_COMPARED], other[:_COMPARED])


def _line_by_line(old: list[str], new: list[str], hunk: Hunk) -> Iterator[Hunk]:
    """Split a hunk into the lines that were altered, each on its own, and the stretches between them."""
    i1, i2, j1, j2 = hunk
    old, new = old[i1:i2], new[j1:j2]
    pairs = _altered(old, new)
    parts = sorted([*((i, i + 1, j, j + 1) for i, j in pairs), *gaps(pairs, len(old), len(new))])
    for start, end, new_start, new_end in _with_rewrapped(parts, old, new):
        if end - start == new_end - new_start:  # such as a translation, in which nothing is alike
            yield from (
                (i1 + i, i1 + i + 1, j1 + j, j1 + j + 1) for i, j in enumerate(range(new_start, new_end), start)
            )
        else:
            yield i1 + start, i1 + end, j1 + new_start, j1 + new_end


def _with_rewrapped(parts: list[Hunk], old: list[str], new: list[str]) -> Iterator[Hunk]:
    """Move the border between two parts where a line of one was joined onto, or split off, a line of the other."""
    if not parts:
        return
    current = parts[0]
    for _, i2, _, j2 in parts[1:]:
        i1, i, j1, j = current
        if i - i1 != j - j1 and i2 - i == j2 - j == 1:  # lost or added lines, and then an altered one
            i, j = (
                i - (i > i1 and _is_in(old[i - 1], new[j], old[i])),
                j - (j > j1 and _is_in(new[j - 1], old[i], new[j])),
            )
        elif i - i1 == j - j1 == 1 and i2 - i != j2 - j:
            i, j = i + (i < i2 and _is_in(old[i], new[j1], old[i1])), j + (j < j2 and _is_in(new[j], old[i1], new[j1]))
        if (i1, j1) != (i, j):
            yield i1, i, j1, j
        current = i, i2, j, j2
    if current[0] < current[1] or current[2] < current[3]:
        yield current


def _is_in(line: str, joined: str, other: str) -> bool:
    """Whether `joined` holds the words of a line which `other`, its counterpart, does not hold."""
    text = line.strip()
    return len(words(text)) > 1 and text in joined and text not in other


def _altered(old: list[str], new: list[str]) -> list[Pair]:
    """Return the positions of the lines that are alike, rising on both sides."""
    if not old or not new or len(old) == len(new) == 1:
        return []
    if len(old) * len(new) > _MOST_PAIRS:
        # A file that is restyled all through has its lines' words still.
        keys = (["".join(words(line)).replace("0", "") for line in lines] for lines in (old, new))
        return list(_unchanged(hunks(*keys), len(old)))
    scored = ((-_similarity(a, b), abs(i - j), i, j) for i, a in enumerate(old) for j, b in enumerate(new))
    pairs: list[Pair] = []
    for score, _, i, j in sorted(scored):
        at = bisect_left(pairs, (i, j))
        after_previous = at == 0 or (pairs[at - 1][0] < i and pairs[at - 1][1] < j)
        if -score >= _ALIKE and after_previous and (at == len(pairs) or (i < pairs[at][0] and j < pairs[at][1])):
            pairs.insert(at, (i, j))
    return pairs


def _unchanged(changed: list[Hunk], length: int) -> Iterator[Pair]:
    i = j = 0
    for i1, i2, _, j2 in (*changed, (length, length, 0, 0)):
        yield from enumerate(range(j, j + i1 - i), i)
        i, j = i2, j2
