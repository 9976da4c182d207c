"""Finds what two long texts share, at the speed of comparing memory.

The stretches are truly equal, but need not be the longest possible. So they may spare work, and never decide what
differs.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

from rapidfuzz.distance import Postfix, Prefix

from docfidelity.core.model.source import Range, Source

_PROBE = 64  # characters that are looked for after a difference: about a line
_NEARBY = 1024  # characters; a few records
_FIRST_STEP = 2048  # characters that are compared at once, and then ever more
# Texts that part ways more often than this have little worth sparing, so the search ends.
_FREE_STRETCHES, _CHARACTERS_PER_STRETCH = 30, 400


class Stretch(NamedTuple):
    """`old[start:end]` stands in the new text too, `shift` characters later."""

    start: int
    end: int
    shift: int


def equal_stretches(old: str, new: str) -> list[Stretch]:
    """Return stretches that both texts have, in the same order."""
    stretches: list[Stretch] = []
    i = j = 0
    while True:
        if length := _shared_after(old, new, i, j):
            stretches.append(Stretch(i, i + length, j - i))
            i, j = i + length, j + length
        is_fruitful = len(stretches) <= _FREE_STRETCHES + i // _CHARACTERS_PER_STRETCH
        meeting = _next_meeting(old, new, i, j) if is_fruitful else None
        at, new_at = meeting or (len(old), len(new))
        back = _shared_before(old, new, at, new_at, min(at - i, new_at - j))
        i, j = at - back, new_at - back
        if not (meeting or back):
            return stretches


class ChangedLines(NamedTuple):
    """Of the old and of the new text, at least all the lines that differ."""

    places: tuple[list[Range], list[Range]]
    texts: tuple[str, str]


class Overlap:
    """What two texts share, and what they do not."""

    def __init__(self, old: str, new: str) -> None:
        self.old, self.new = old, new

    @cached_property
    def stretches(self) -> list[Stretch]:
        return equal_stretches(self.old, self.new)

    @cached_property
    def changed_lines(self) -> ChangedLines:
        """The lines that the equal stretches do not wholly cover."""
        old, new = self.old, self.new
        places: tuple[list[Range], list[Range]] = [], []
        i = j = 0
        for start, end, shift in (*self._whole_lines(), (len(old), len(old), len(new) - len(old))):
            if i < start or j < start + shift:
                places[0].append((i, start))
                places[1].append((j, start + shift))
            i, j = end, end + shift
        return ChangedLines(places, (_joined(old, places[0]), _joined(new, places[1])))

    def _whole_lines(self) -> Iterator[tuple[int, int, int]]:
        for start, end, shift in self.stretches:
            first = self.old.find("\n", start, end) + 1 if start or shift else 0
            last = self.old.rfind("\n", start, end) + 1
            if first < last:
                yield first, last, shift


_OVERLAPS: WeakKeyDictionary[Source, Overlap] = WeakKeyDictionary()


def overlap(original: Source, edited: Source) -> Overlap:
    """Return the overlap of two files. Several stages of a comparison ask, so it is kept as long as the edit is."""
    known = _OVERLAPS.get(edited)
    if known is None or known.old is not original.text:
        known = _OVERLAPS[edited] = Overlap(original.text, edited.text)
    return known


def _joined(text: str, places: list[Range]) -> str:
    return "".join([text[start:end] for start, end in places])


def _next_meeting(old: str, new: str, i: int, j: int) -> tuple[int, int] | None:
    """Look ever further beyond a difference for a piece of the old text in the new one."""
    skip = _PROBE // 4
    while skip < max(len(old) - i, len(new) - j) and i + _PROBE <= len(old):
        at = min(i + skip, len(old) - _PROBE)
        probe = _telling_piece(old, at)
        # Twice as far in the new text, so that an insertion is passed as a deletion is.
        new_at = new.find(probe, j, j + 2 * skip + len(probe))
        if new_at >= 0:
            return at, new_at
        skip *= 2
    return None


def _telling_piece(text: str, at: int) -> str:
    """Return the text from an offset on, enough of it that the records nearby do not have it too."""
    size = _PROBE
    while size < _NEARBY and text.count(text[at : at + size], max(at - _NEARBY, 0), at + size + _NEARBY) > 1:
        size *= 2
    return text[at : at + size]


def _shared_after(old: str, new: str, i: int, j: int) -> int:
    length = 0
    while True:
        step = length + _FIRST_STEP
        mine = old[i + length : i + length + step]
        if len(mine) < step or not new.startswith(mine, j + length):
            return length + Prefix.similarity(mine, new[j + length : j + length + step])
        length += step


def _shared_before(old: str, new: str, i: int, j: int, most: int) -> int:
    return Postfix.similarity(old[i - most : i], new[j - most : j])
