"""Finds the edits that pass for the mere consequence of another.

A derived value that changed is told with some change near it. Yet text that has no node of its own, such as a
list's first number or a directive's place, can alter that value too. So the edit is read again without its causes.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

from docfidelity.core.assess.fold import is_echo
from docfidelity.core.diff.difference import Difference
from docfidelity.core.load.document import Document
from docfidelity.guard.saving import Contents, file_pairs, save_like


def detach_false_echoes(
    original: Document,
    edited: Document,
    differences: Sequence[Difference],
    read: Callable[[Contents], Sequence[Difference]],
) -> list[Difference]:
    """Take out of the differences each derived value that differs without them too, and return those, told together.

    `read` returns the differences of another version of the edit.
    """
    parts = [part for leader in differences if leader.parts and not is_echo(leader) for part in leader.flatten()]
    echoes = [part for part in parts if not part.counted and is_echo(part)]
    version = _without_causes(original, edited, differences) if echoes else None
    if version is None:
        return []
    # With no cause in sight, one echo leads the others.
    leaders = {_place(part): leader for leader in read(version) if is_echo(leader) for part in leader.flatten()}
    groups: dict[Difference, list[Difference]] = {}
    for echo in echoes:
        if leader := leaders.get(_place(echo)):
            groups.setdefault(leader, []).append(echo)
    detached = {echo for group in groups.values() for echo in group}
    for part in parts:
        part.parts = tuple(inner for inner in part.parts if inner not in detached)
    for echo in detached:
        echo.absorbed, echo.counted, echo.follows = False, True, False
    return [first.absorb(rest, counted=False) for first, *rest in groups.values()]


def _without_causes(original: Document, edited: Document, differences: Sequence[Difference]) -> Contents | None:
    """Return the edit without the text of its differences, or None if no other word in it changed."""
    causes = [part for leader in differences for part in leader.flatten() if not is_echo(part)]
    contents, has_more = dict(edited.contents()), False
    for pair in file_pairs(original, edited, differences):
        if pair.is_text and pair.old.content != pair.new.content:
            texts, region = pair.texts, pair.region(causes)
            pieces = texts.pieces()
            has_more = has_more or any(texts.changes_words(piece) and not region.touches(piece) for piece in pieces)
            contents[pair.new.name] = save_like(pair.old, texts.reverted(filter(region.touches, pieces)))
    return contents if has_more else None


def _place(difference: Difference) -> Hashable:
    return difference.old.source.name, difference.node.span, difference.field
