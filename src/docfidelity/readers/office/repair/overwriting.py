"""Writes other text over stretches of a transcript, for the values that a rule determines."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence

from docfidelity.core import Node, Range
from docfidelity.readers.office.origins import origin_of
from docfidelity.readers.office.package import Part, name_of, namespace_of
from docfidelity.readers.office.repair.draft import Draft
from docfidelity.readers.office.text import Text, placed

_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def overwrite(root: Node, patches: Sequence[tuple[Range, str]]) -> bytes:
    """For `Format.overwrite`. Only the plain text of runs is written over: no tab, line break or equation."""
    return overwritten(root, patches).save()


def overwritten(root: Node, patches: Sequence[tuple[Range, str]]) -> Draft:
    """Return a draft of a file with those of the patches that lie in a paragraph."""
    origins = [origin for origin in map(origin_of, root.walk()) if origin]
    draft = Draft(origins[0].part.package)
    paragraphs = {origin.text.start: (origin.part, origin.text) for origin in origins if origin.text}
    starts = sorted(paragraphs)
    for (start, end), new in sorted(patches, reverse=True):
        if (count := bisect_right(starts, start)) and new.isprintable():
            part, text = paragraphs[starts[count - 1]]
            if end - text.start <= len(text.string):
                _write(draft, part, text, (start - text.start, end - text.start), new)
    return draft


def _write(draft: Draft, part: Part, text: Text, span: Range, new: str) -> None:
    """Write in the run where the old text starts to differ, so that the rest keeps its formatting."""
    old = text.string[slice(*span)]
    head = _shared(old[:-1], new)  # one old character stays in the stretch, to give it a run
    tail = _shared(old[head + 1 :][::-1], new[head:][::-1])
    start, end, new = span[0] + head, span[1] - tail, new[head : len(new) - tail]
    pieces = [(at, piece) for at, piece in placed(text) if at < end and start < at + len(piece.text)]
    if any(name_of(piece.element) != "t" or piece.element.text != piece.text for _, piece in pieces):
        return
    for at, piece in pieces:
        own = draft.twin(part, piece.element)
        own.text, new = own.text[: max(start - at, 0)] + new + own.text[end - at :], ""
        if "wordprocessingml" in namespace_of(own):
            own.set(_SPACE, "preserve")


def _shared(a: str, b: str) -> int:
    return next((n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
