"""Text patches: where two versions of a text differ, by lines and by words, and how to apply some of them."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from docfidelity.core.diff.lines import WORD, changed_lines, lines_of, offsets, words
from docfidelity.core.diff.sequences import hunks
from docfidelity.core.model.source import Range
from docfidelity.core.model.values import number

Replacement = tuple[Range, str]

_TOKEN = re.compile(r"\w+(?:\.\d+)*|[^\S\n]+|.", re.DOTALL)
_ITEM_NUMBER = re.compile(r"^[0-9]+[.)] +")
_WORDS_AND_BETWEEN = re.compile(r"\w(?:.*\w)?", re.DOTALL)


class Patch(NamedTuple):
    """The stretch `old` of one text became the stretch `new` of the other."""

    old: Range
    new: Range


class Texts:
    """Two versions of a text. Each gets a last newline, so that its last line is a line like any other."""

    def __init__(self, old: str, new: str) -> None:
        self.old, self.new = (text + "\n" if text and not text.endswith("\n") else text for text in (old, new))

    @property
    def whole(self) -> Patch:
        return Patch((0, len(self.old)), (0, len(self.new)))

    @cached_property
    def lines(self) -> list[Patch]:
        """All the lines that differ."""
        return list(self.by_lines())

    def of(self, patch: Patch) -> tuple[str, str]:
        """Return what a patch takes away and what it brings."""
        return self.old[patch.old[0] : patch.old[1]], self.new[patch.new[0] : patch.new[1]]

    def changes_words(self, patch: Patch) -> bool:
        """Whether a patch alters more than spacing and punctuation."""
        old, new = self.of(patch)
        return words(old) != words(new)

    def only_respells(self, patch: Patch) -> bool:
        """Whether a patch alters only marks, spacing or the spelling of a number."""
        old, new = self.of(patch)
        return words(old) == words(new) or number(old) == number(new)

    def only_respaces(self, patch: Patch) -> bool:
        old, new = ("".join(text.split()) for text in self.of(patch))
        return old == new

    def with_line_end(self, patch: Patch) -> Patch:
        """Return a patch with the newline that follows it on both sides, so that its last line is a whole one."""
        (start, end), (new_start, new_end) = patch
        ends_line = self.old[end : end + 1] == self.new[new_end : new_end + 1] == "\n"
        return Patch((start, end + 1), (new_start, new_end + 1)) if ends_line else patch

    def replacement(self, patch: Patch) -> Replacement:
        return patch.old, self.of(patch)[1]

    def applied(self, patches: Iterable[Patch]) -> str:
        """Return the old text with some patches."""
        return splice(self.old, map(self.replacement, patches))

    def reverted(self, patches: Iterable[Patch]) -> str:
        """Return the new text without some patches."""
        return splice(self.new, ((patch.new, self.of(patch)[0]) for patch in patches))

    def by_lines(self, within: Patch | None = None) -> Iterator[Patch]:
        """Yield the lines that differ. A line that was merely altered is a patch of its own."""
        within = within or self.whole
        old, new = map(lines_of, self.of(within))
        old_at, new_at = offsets(old, within.old[0]), offsets(new, within.new[0])
        for i1, i2, j1, j2 in changed_lines(old, new):
            yield Patch((old_at[i1], old_at[i2]), (new_at[j1], new_at[j2]))

    def by_words(self, within: Patch) -> Iterator[Patch]:
        """Yield the words and the marks that differ, the marks at either end of a run apart from its words."""
        old, new = (_TOKEN.findall(text) for text in self.of(within))
        old_at, new_at = offsets(old, within.old[0]), offsets(new, within.new[0])
        for i1, i2, j1, j2 in hunks(old, new):
            start, end, new_start, new_end = old_at[i1], old_at[i2], new_at[j1], new_at[j2]
            was = _WORDS_AND_BETWEEN.search(self.old, start, end)
            now = _WORDS_AND_BETWEEN.search(self.new, new_start, new_end)
            if was and now:
                before = Patch((start, was.start()), (new_start, now.start()))
                after = Patch((was.end(), end), (now.end(), new_end))
                pieces = before, Patch(was.span(), now.span()), after
                yield from (piece for piece in pieces if len(set(self.of(piece))) == 2)
            else:
                yield Patch((start, end), (new_start, new_end))

    def pieces(self, within: Patch | None = None) -> list[Patch]:
        """Return the differing words of the differing lines."""
        return [piece for patch in self.by_lines(within) for piece in self.by_words(patch)]


class Cover:
    """Tells quickly whether a stretch touches any of many."""

    def __init__(self, spans: Iterable[Range | None]) -> None:
        # An empty span, such as an empty cell's, is touched from either side.
        ordered = sorted(
            (start - 0.5 * (start == end), end + 0.5 * (start == end)) for start, end in filter(None, spans)
        )
        self._starts = [start for start, _ in ordered]
        self._ends = list(accumulate((end for _, end in ordered), max))

    def __bool__(self) -> bool:
        return bool(self._starts)

    def touches(self, span: Range, slack: int = 0) -> bool:
        count = bisect_right(self._starts, span[1] + slack - 0.25)
        return count > 0 and self._ends[count - 1] > span[0] - slack


class Region:
    """Some places in the old text and some in the new."""

    def __init__(self, old: Iterable[Range | None], new: Iterable[Range | None]) -> None:
        self.old, self.new = Cover(old), Cover(new)

    @classmethod
    def of(cls, patches: Sequence[Patch]) -> Region:
        return cls((patch.old for patch in patches), (patch.new for patch in patches))

    def meets(self, old: Range | None, new: Range | None) -> bool:
        """Whether one of two spans, which may be absent, touches this on its own side."""
        return bool((old and self.old.touches(old)) or (new and self.new.touches(new)))

    def touches(self, patch: Patch, slack: int = 0) -> bool:
        return self.old.touches(patch.old, slack) or self.new.touches(patch.new, slack)


def worded_lines(text: str) -> Counter[str]:
    """Count the lines that hold a word, without the indent, number and commas that depend on where they stand."""
    return Counter(_ITEM_NUMBER.sub("", line.strip(" \t,")) for line in text.split("\n") if WORD.search(line))


def runs(patches: Iterable[Patch]) -> list[list[Patch]]:
    """Group the patches that adjoin."""
    groups: list[list[Patch]] = []
    for patch in patches:
        if groups and groups[-1][-1].old[1] == patch.old[0]:
            groups[-1].append(patch)
        else:
            groups.append([patch])
    return groups


def joined(run: Sequence[Patch]) -> Patch:
    return Patch((run[0].old[0], run[-1].old[1]), (run[0].new[0], run[-1].new[1]))


def splice(text: str, replacements: Iterable[Replacement]) -> str:
    """Replace stretches of a text. One that overlaps an earlier or a wider one is left out."""
    pieces: list[str] = []
    done = 0
    for (start, end), new in sorted(replacements, key=_insertions_then_widest):
        if start >= done or (end > done and not new):
            pieces += text[done:start], new
            done = end
    return "".join([*pieces, text[done:]])


def _insertions_then_widest(replacement: Replacement) -> tuple[int, bool, int]:
    start, end = replacement[0]
    return start, end > start, -end
