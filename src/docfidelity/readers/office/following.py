"""Lets the marks of a paragraph follow its words, so that new words before a link do not count as moving it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple

from docfidelity.core import Node, common_ends, hunks
from docfidelity.readers.office.origins import origin_of
from docfidelity.readers.office.text import PLACE, Stretch
from docfidelity.readers.prose import reflow

# Ideographs and kana count one by one, since they are written without spaces.
_TOKEN = re.compile(r"[^\W\u3040-\u9fff]+|.", re.DOTALL)


class Patch(NamedTuple):
    """`old[start:end]` became `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


def patches(old: str, new: str) -> list[Patch]:
    """Return where two strings differ, in whole words."""
    if old == new:
        return []
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    old_at, new_at = (list(accumulate(map(len, tokens), initial=0)) for tokens in (before, after))
    phrases: list[list[tuple[int, int, int, int]]] = []
    for hunk in hunks(before, after):
        if not (phrases and before[phrases[-1][-1][1] : hunk[0]] == [" "]):
            phrases.append([])
        phrases[-1].append(hunk)
    joined = []
    for phrase in phrases:
        # The spaces that a rewritten phrase happens to keep are no anchors, unless word stands for word.
        first, last = phrase[0], phrase[-1]
        joined += phrase if all(map(_is_even, phrase)) else [(first[0], last[1], first[2], last[3])]
    return [Patch(old_at[a], old_at[b], new_at[c], new_at[d]) for a, b, c, d in joined]


def _is_even(hunk: tuple[int, int, int, int]) -> bool:
    return hunk[1] - hunk[0] == hunk[3] - hunk[2]


def narrow_patches(old: str, new: str, starts_run: Callable[[int], bool]) -> list[Patch]:
    """Like `patches`, but without the letters that a changed word kept at its ends.

    They have to be most of the word, or to have a run of their own in the new string.
    """
    narrowed = []
    for start, end, new_start, new_end in patches(old, new):
        head, tail = common_ends(old[start:end], new[new_start:new_end])
        if 2 * (head + tail) < end - start:
            head, tail = head * starts_run(new_start + head), tail * starts_run(new_end - tail)
        narrowed.append(Patch(start + head, end - tail, new_start + head, new_end - tail))
    return narrowed


def traced_back(position: int, changes: Sequence[Patch]) -> range:
    """Return the positions in the old string that one in the new may stand for: several, where the words changed."""
    at = bisect_left(changes, position, key=lambda patch: patch.new_end)
    if at < len(changes) and changes[at].new_start <= position:
        return range(changes[at].start, changes[at].end + 1)
    position += changes[at - 1].end - changes[at - 1].new_end if at else 0
    return range(position, position + 1)


def goes_with_its_words(stretch: Stretch, changes: Sequence[Patch]) -> bool:
    """Whether the text under a mark is gone, with no words that plainly took its place."""
    return stretch.start < stretch.end and any(
        patch.start <= stretch.start
        and stretch.end <= patch.end
        and (patch.new_start == patch.new_end or (patch.start, patch.end) != (stretch.start, stretch.end))
        for patch in changes
    )


def is_cut_out(stretch: Stretch, old: str, new: str) -> bool:
    """Whether the text under a mark is gone, with no words at all where it stood."""
    text = old[stretch.start : stretch.end]
    start, end = stretch.end - len(text.lstrip()), stretch.start + len(text.rstrip())
    covering = (patch for patch in patches(old, new) if patch.start <= start < end <= patch.end)
    return any(not new[patch.new_start : patch.new_end].strip() for patch in covering)


def align_text(old: Node, new: Node) -> tuple[Node, Node]:
    """Align two paired paragraphs: cut the sentences alike, and give each mark that stayed its original's place."""
    before, after = origin_of(old), origin_of(new)
    if not (before and before.text and after and after.text) or before.text.string == after.text.string:
        return old, new
    if old.of_kind("sentence"):
        old, new = reflow.align(old, new)
    changes = patches(before.text.string, after.text.string)
    waiting = [child for child in old.children if PLACE in child.fields]
    children = [_followed(child, waiting, changes) if PLACE in child.fields else child for child in new.children]
    return old, new.replace(children=children)


def _followed(mark: Node, waiting: list[Node], changes: Sequence[Patch]) -> Node:
    stretch: Stretch = mark.fields[PLACE]
    starts, ends = traced_back(stretch.start, changes), traced_back(stretch.end, changes)
    fitting = [
        one
        for one in waiting
        if one.kind == mark.kind and one.fields[PLACE].start in starts and one.fields[PLACE].end in ends
    ]
    if not fitting:
        return mark.restated(fields={**mark.fields, PLACE: Stretch(starts[0], ends[-1], stretch.shown, fresh=True)})
    twin = next((one for one in fitting if {**one.fields, PLACE: stretch} == mark.fields), None)
    if twin:
        waiting.remove(twin)
    return mark.restated(fields={**mark.fields, PLACE: (twin or fitting[0]).fields[PLACE]})
