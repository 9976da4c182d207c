"""Finds phrases in a text, so that one `Replace` for each record does not search all of it for each."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property

from docfidelity.core.diff.lines import WORD
from docfidelity.core.model.source import Source

_FEW = 8  # so many searches are cheaper than an index
# How iCalendar, quoted-printable mail, PO and GEDCOM go on in the next line, and iCalendar's escape of a mark.
_FOLD = re.compile(r'\n[ \t](?=\S| \S)|=\n|"\n"|\n[0-9] CONC |\\(?=[,;])')


class Finder:
    def __init__(self, text: str) -> None:
        self.text, self._searches = text, 0

    @cached_property
    def _starts(self) -> dict[str, list[int]]:
        starts: dict[str, list[int]] = {}
        for word in WORD.finditer(self.text):
            starts.setdefault(word[0], []).append(word.start())
        return starts

    @cached_property
    def _unfolded(self) -> Finder:
        return Finder(plain) if len(plain := _FOLD.sub("", self.text)) < len(self.text) else self

    def find(self, phrase: str, pattern: re.Pattern[str]) -> list[re.Match[str]]:
        """Return the matches of a phrase's pattern, which takes none inside a longer word."""
        self._searches += 1
        word = WORD.search(phrase)
        if self._searches <= _FEW or word is None or " " in phrase[: word.start()]:
            return list(pattern.finditer(self.text))
        return list(self._at_starts(word, pattern))

    def _at_starts(self, word: re.Match[str], pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        done = 0
        for start in self._starts.get(word[0], ()):
            if start - word.start() >= done and (match := pattern.match(self.text, start - word.start())):
                done = match.end()
                yield match

    def hides(self, phrase: str, pattern: re.Pattern[str]) -> bool:
        """Whether a fold or an escape of the format hides an occurrence."""
        plain = self._unfolded
        return plain is not self and len(plain.find(phrase, pattern)) > len(self.find(phrase, pattern))


def finders() -> Callable[[Source], Finder]:
    """Return a function that gives each file one finder."""
    return cache(lambda source: Finder(source.text))
