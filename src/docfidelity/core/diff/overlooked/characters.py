"""Finds the characters that Python takes for a space, a digit or a Latin letter, and that formats do not.

`str.split`, `\\s`, `int` and `str.lower` swallow them, so hardly any reader sees a no-break space between two words.
The programs that read the file do see it. One that came or went outside every difference is a difference of its own.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from docfidelity.core.diff.difference import Difference
from docfidelity.core.diff.overlooked.texts import Texts
from docfidelity.core.diff.sequences import hunks
from docfidelity.core.results import Cause

CHARACTERS = "@characters"

_STRAY = re.compile(
    r"""[^\t\n -~]
    (?<=[\s\d\u0131\u017f\u212a])  # a dotless i, a long s and the Kelvin sign change case to I, S and k
    (?<!^\f)                       # a form feed that starts a line is a page break, which formatters drop""",
    re.VERBOSE | re.MULTILINE,
)
_ASCII_STRAYS = "\v\f\r\x1c\x1d\x1e\x1f"
_REFERENCE = re.compile(r"&(?:#\w+|[a-z]+sp);")
_WORD = re.compile(r"[A-Za-z]+")
_REACH = 80  # how far to look for the next word: about one line


class _Stretch(NamedTuple):
    """Lines of the original, and those that replaced them. Both count from 0."""

    old: range
    new: range


class _Stray(NamedTuple):
    character: str
    word_before: str
    word_after: str
    stretch: _Stretch


def stray_characters(texts: Texts, layout: str) -> Iterator[Difference]:
    """Yield a difference for each stretch of lines that gained or lost such a character.

    `layout` has the characters that are white space or separators in this format after all.
    """
    old, new = texts.old, texts.new
    if not any(map(_may_hold, texts.changes.texts)):
        return
    old_lines, new_lines = old.text.split("\n"), new.text.split("\n")
    lost: list[_Stray] = []
    gained: list[_Stray] = []
    escapes: dict[_Stretch, int] = {}
    for stretch in _stretches(old_lines, new_lines):
        old_text = "\n".join(old_lines[stretch.old.start : stretch.old.stop])
        new_text = "\n".join(new_lines[stretch.new.start : stretch.new.stop])
        lost += _strays(old_text, stretch, layout)
        gained += _strays(new_text, stretch, layout)
        escapes[stretch] = new_text.count("\\") - old_text.count("\\")
    # Layout may move a character with its text, so it is known again by the word on either side of it.
    for word in ("word_before", "word_after"):
        lost, gained = _unmatched(lost, gained, word), _unmatched(gained, lost, word)
    # Where the other side has more backslashes, an escape may stand for the character.
    lost = [stray for stray in lost if escapes[stray.stretch] <= 0]
    gained = [stray for stray in gained if escapes[stray.stretch] >= 0]
    events = {stray.stretch: (stray.character, "is gone") for stray in lost}
    events |= {stray.stretch: (stray.character, "was put in") for stray in gained}
    for stretch, (character, event) in events.items():
        if not texts.is_reported(*stretch):
            name = unicodedata.name(character, "control character").lower()
            difference = texts.difference(CHARACTERS, *stretch, f"U+{ord(character):04X} ({name}) {event}")
            difference.cause = Cause.LOOKALIKE
            yield difference


def _may_hold(text: str) -> bool:
    # The search for one character is many times faster than that for the pattern.
    may_be_written = not text.isascii() or any(map(text.__contains__, _ASCII_STRAYS))
    if may_be_written and _STRAY.search(text):
        return True
    return "&" in text and bool(_STRAY.search(unescape(" ".join(set(_REFERENCE.findall(text))))))


def _stretches(old_lines: list[str], new_lines: list[str]) -> Iterator[_Stretch]:
    for old_start, old_stop, new_start, new_stop in hunks(old_lines, new_lines):
        old, new = range(old_start, old_stop), range(new_start, new_stop)
        if len(old) == len(new):
            yield from (_Stretch(range(i, i + 1), range(j, j + 1)) for i, j in zip(old, new, strict=True))
        elif old and new:
            yield _Stretch(old, new)
        else:
            # Lines that only came or went take a neighbour along, so that both sides have a place.
            back, on = (1, 0) if old_start else (0, 1)
            yield _Stretch(range(old_start - back, old_stop + on), range(new_start - back, new_stop + on))


def _strays(text: str, stretch: _Stretch, layout: str) -> Iterator[_Stray]:
    # Twice, since XML may hold HTML either escaped or in a CDATA section.
    text = unescape(unescape(text))
    for match in _STRAY.finditer(text):
        if match[0] not in layout:
            at = match.start()
            before, after = _WORD.findall(text, max(at - _REACH, 0), at)[-1:], _WORD.findall(text, at, at + _REACH)[:1]
            yield _Stray(match[0], "".join(before).lower(), "".join(after).lower(), stretch)


def _unmatched(strays: list[_Stray], others: list[_Stray], word: str) -> list[_Stray]:
    spare = Counter((other.character, getattr(other, word)) for other in others)
    unmatched = []
    for stray in strays:
        key = stray.character, getattr(stray, word)
        spare[key] -= 1
        if spare[key] < 0:
            unmatched.append(stray)
    return unmatched
