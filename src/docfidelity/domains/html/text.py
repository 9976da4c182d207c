"""Running text: the words of a stretch of text and inline tags, cut into sentences."""

from __future__ import annotations

import re
import sys
from array import array
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from docfidelity.core import Range, Severity
from docfidelity.domains.html.elements import EMPHASIS, SPACE
from docfidelity.domains.html.parsing import decoded
from docfidelity.domains.html.spacing import Gap
from docfidelity.readers.prose import ODD_AFTER, ODD_BEFORE, Atom, Prose, Styled, Words

STYLED_SPACE = "space"
"""The kind of the token for white space that a style keeps."""

# The scanner of prose would pass over these, but a browser shows them.
_ODD_SPACE = re.compile(rf"[^\S{SPACE}]")
_WIDE_STOPS = "。！？"
_RUN = re.compile(f"[{SPACE}]+")


class _Prose(Prose):
    """Words stay as they are written, but `don’t` is still a negation."""

    def grade(self, removed: Sequence[Any], added: Sequence[Any], context: Sequence[Any] = ()) -> Severity | None:
        straight = (
            [item.replace("’", "'") if type(item) is str else item for item in side] for side in (removed, added)
        )
        return super().grade(next(straight), next(straight), context)


_PROSE = _Prose()


def _part_unspaced(letters: str) -> bool:
    return not letters.isascii() and len(_PROSE.scan(letters)[0]) > 1


class Tag(NamedTuple):
    """The start or the end of an inline element."""

    name: str
    closes: bool
    span: Range


class Sentence(NamedTuple):
    words: Words
    leading: Gap | None


class Run:
    """Collects text and inline tags."""

    def __init__(self, text: str, gaps: Mapping[int, Gap]) -> None:
        self._text, self._gaps = text, gaps
        self._scanned: list[Any] = []
        self._words: list[str] = []
        self._edges: list[int] = []
        self._spaced: list[bool] = []
        """For each word, whether white space comes before it."""
        self._tags: dict[int, list[Tag]] = {}
        """The tags before each word, and after the last."""
        self._breaks: set[int] = set()
        """The words that follow a `br`."""
        self._is_ascii = True
        self.pending_space = False

    def __bool__(self) -> bool:
        return bool(self._words or self._tags)

    @property
    def position(self) -> int:
        """The end of the last word."""
        return self._edges[-1] if self._edges else 0

    @property
    def opens_with_space(self) -> bool:
        return self._spaced[0] if self._spaced else self.pending_space

    def breaks_at(self, *, end: bool) -> bool:
        """Whether a line break stands before the first word, or after the last."""
        return (len(self._words) if end else 0) in self._breaks

    def add_tag(self, tag: Tag) -> None:
        self._tags.setdefault(len(self._words), []).append(tag)
        if tag.name == "br":
            self._breaks.add(len(self._words))

    def add_text(self, start: int, end: int) -> None:
        text, offsets = decoded(self._text, start, end)
        is_plain = text.isascii() and text.isprintable()
        items, edges = _PROSE.scan(text if is_plain else _ODD_SPACE.sub("·", text))
        self._is_ascii = self._is_ascii and text.isascii()
        starts, ends = edges[::2], edges[1::2]
        words = [text[first:last] for first, last in zip(starts, ends, strict=True)]
        if words != items:
            words = [self._spelled(*word, offsets) for word in zip(items, words, starts, strict=True)]
        else:
            words = items  # these are shared among all texts
        self._scanned += items
        self._words += words
        self._edges += map(offsets.__getitem__, edges)
        if items:
            self._spaced += self.pending_space or starts[0] > 0, *map(int.__lt__, ends, starts[1:])
        self.pending_space = ends[-1] < len(text) if items else self.pending_space or bool(text)

    def _spelled(self, item: str, written: str, start: int, offsets: Sequence[int]) -> str:
        """A token such as `. . .` has white space inside."""
        if item == written:
            return item
        is_kept = any(offsets[at] in self._gaps for at in range(start + 1, start + len(written)))
        return written if is_kept else _RUN.sub(" ", written)

    def sentences(self, *, whole: bool) -> list[Sentence]:
        """Sentences are cut as if the tags were not there. With `whole`, all is one."""
        cuts = [0]
        if not (whole or all(map(str.isalnum, self._scanned[:-1]))):
            edges: list[int] = []
            for n, spaced in enumerate(self._spaced):
                start = (edges[-1] if edges else 0) + (spaced or n in self._breaks)
                edges += start, start + 1
            for sentence in Words(self._scanned, edges, _PROSE).sentences()[:-1]:
                cuts.append(cuts[-1] + len(sentence.fields["value"].items))
        return [self._sentence(first, last) for first, last in pairwise([*cuts, len(self._words)])]

    def _touches(self, position: int) -> bool:
        return not (self._spaced[position] or position in self._breaks)

    def _sentence(self, first: int, last: int) -> Sentence:
        items: list[Any] = []
        edges: list[int] = []
        for n in range(first, last + 1):
            inner = first < n < last
            gap = self._gaps.get(self._edges[2 * n]) if inner and self._gaps else None
            if n in self._tags and (tags := self._own_tags(n, first, last)):
                atom = self._atom(tags, touches=inner and self._touches(n), position=n)
                items.append(Atom(STYLED_SPACE, atom.text + (gap.text or "|")) if gap else atom)
                edges += self._with_spaces(tags, n) if inner else (tags[0].span[0], tags[-1].span[1])
            elif gap:
                items.append(Atom(STYLED_SPACE, gap.text))
                edges += gap.span
            if n < last:
                word = self._words[n]
                item = word if word[0].isalnum() else self._mark(n, first, last)
                items.append(Styled(ODD_BEFORE, item) if not self._is_ascii and self._is_oddly_spaced(n) else item)
                edges += self._edges[2 * n : 2 * n + 2]
        leading = self._gaps.get(self._edges[2 * first]) if first < last else None
        return Sentence(Words(items, array("I", edges), _PROSE), leading)

    def _is_oddly_spaced(self, position: int) -> bool:
        """Whether a space stands before a word where none is needed, as in Chinese. Elsewhere the words show it."""
        if not position or not self._spaced[position] or position in self._breaks:
            return False
        last, first = self._words[position - 1][-1], self._words[position][0]
        return first.isalnum() and (last in _WIDE_STOPS or (last.isalnum() and _part_unspaced(last + first)))

    def _own_tags(self, position: int, first: int, last: int) -> list[Tag]:
        """Of the tags between two sentences, those that end something go with the first."""
        tags = self._tags.get(position, [])
        if not tags or position in (0, len(self._words)) or first < position < last:
            return tags
        cut = next((n for n, tag in enumerate(tags) if not (tag.closes or tag.name == "br")), len(tags))
        return tags[cut:] if position == first else tags[:cut]

    def _with_spaces(self, tags: list[Tag], position: int) -> Range:
        before, after = self._edges[2 * position - 1], self._edges[2 * position]
        return (before, after) if before <= tags[0].span[0] <= after else tags[0].span

    def _atom(self, tags: list[Tag], *, touches: bool, position: int) -> Atom:
        """Emphasis and line breaks are minor, unless two words run together across them."""
        joins = touches and self._words[position - 1][-1].isalnum() and self._words[position][0].isalnum()
        is_minor = not joins and all(tag.name in EMPHASIS or tag.name == "br" for tag in tags)
        written = "".join(f"<{'/' * tag.closes}{tag.name}>" for tag in tags)
        return Atom("break" if is_minor else "markup", sys.intern(written if touches else f" {written} "))

    def _mark(self, position: int, first: int, last: int) -> Any:
        """A mark notes the neighbours that it touches."""
        word = self._words[position]
        before = position > first and self._touches(position)
        after = position + 1 < last and self._touches(position + 1) and self._words[position + 1][0].isalnum()
        return Styled(ODD_BEFORE * before + ODD_AFTER * after, word) if before or after else word
