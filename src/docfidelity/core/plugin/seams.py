"""The capability of a domain to read only those records of an edit that differ from the original's."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, count
from operator import itemgetter

import attrs

from docfidelity.core.diff.stretches import Stretch
from docfidelity.core.model.source import Line, Range, Source
from docfidelity.core.model.tree import COMMENT, Node
from docfidelity.core.results import Span


class Excerpt(Source):
    """An edited file in which runs of unchanged records are blanked out of `text`. Every offset is kept.

    `pieces` are the places between the blanks, and `lines` yields only their lines. All else is as in `whole`.
    """

    def __init__(self, whole: Source, blanks: Sequence[Stretch]) -> None:
        vars(self).update(vars(whole), head=whole.head, binary=whole.binary)
        self.whole = whole
        self._blanks = blanks
        text, edges = whole.text, [0]
        parts: list[str] = []
        for start, end, shift in blanks:
            start, end = start + shift, end + shift
            # The white space before the next record stays, since it may say where that belongs.
            kept = end
            while kept > start and text[kept - 1] in " \t\n":
                kept -= 1
            parts += text[edges[-1] : start], " " * (kept - start), text[kept:end]
            edges += start, end
        self.text = "".join([*parts, text[edges[-1] :]])
        self._pieces = list(zip(edges[::2], [*edges[1::2], len(text)], strict=True))

    @property
    def pieces(self) -> Sequence[Range]:
        return self._pieces

    def lines(self) -> Iterator[Line]:
        number, counted = 1, 0
        for start, end in self._pieces:
            start = self.text.rfind("\n", 0, start) + 1
            number, counted = number + self.whole.text.count("\n", counted, start), start
            texts = self.text[start:end].split("\n")
            if end < len(self.text) or not texts[-1]:
                texts.pop()
            yield from map(Line, texts, accumulate((len(text) + 1 for text in texts), initial=start), count(number))

    def line_at(self, offset: int) -> int:
        return self.whole.line_at(offset)

    def line_span(self, number: int) -> Range:
        return self.whole.line_span(number)

    def locate(self, span: Range | None) -> Span:
        return self.whole.locate(span)

    def blanked(self, span: Range) -> Range | None:
        """Return where a place of the original lies in the edit, if it is in a blank, or else None."""
        index = bisect_right(self._blanks, span[0], key=itemgetter(0)) - 1
        if index < 0 or span[0] >= self._blanks[index].end:
            return None
        return span[0] + self._blanks[index].shift, span[1] + self._blanks[index].shift


def starts_line(node: Node, text: str) -> bool:
    """Whether a node is no comment and starts at the left margin, which makes a seam in most formats."""
    return node.kind != COMMENT and node.span is not None and text[node.span[0] - 1 : node.span[0]] in ("", "\n")


@attrs.frozen(kw_only=True)
class Seams:
    """Where a reader can leave out records that an edit did not touch, and still read the others as ever.

    The reader is given an `Excerpt`. The records on both sides of each blank must come out as the original's, or else
    the edit is read in full. That catches an unclosed quote. What reaches further, such as a directive or an anchor,
    is for these functions to refuse.
    """

    within: Callable[[Node], bool]
    """Whether a node's children are in the order of the text, and are each read without regard to the others.

    It is asked of the original and of the excerpt, from the root down to the first no.
    """
    at: Callable[[Node, str], bool] = starts_line
    """Given a child of such a node and the original's text: whether the reader starts afresh where that starts."""
    complete: Callable[[Node, Node, Excerpt], bool] | None = None
    """Gets the edit's finished root, the original's and the excerpt. It adds to the root's note what the blanks hold,
    and returns False if the edit has to be read in full after all.
    """
    margin: int = 1
    """How many records on either side a record's reading depends on, at least 1."""
