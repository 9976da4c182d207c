"""Undoes the accidents of a reply in the text alone, so that what is left can be read and judged."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from docfidelity.core.causes import garbling, symptoms
from docfidelity.core.diff.difference import Difference
from docfidelity.core.diff.lines import alike, lines_of, words
from docfidelity.core.diff.sequences import common_ends, gaps, rising
from docfidelity.core.results import Cause, ChangeKind
from docfidelity.guard.patches import Cover, splice
from docfidelity.guard.repair.target import written_parts
from docfidelity.guard.saving import FilePair

_MOST_PLACEHOLDERS = 200  # each is located by counting lines


def without_accidents(pair: FilePair, damage: Sequence[Difference], *, fills: bool) -> str:
    """Take off a reply's wrapping, and put the original's text in the place of masks, placeholders and a lost end.

    Without `fills`, placeholders stay.
    """
    original, edited = pair.old.text, pair.new.text
    broken = any(difference.kind is ChangeKind.INVALID for difference in damage)
    # An unreadable file has one change, and so shows only the first of its accidents.
    causes = set(Cause) if broken else {one.cause for one in damage if one.sure or one.cause is Cause.PLACEHOLDER}
    if causes & {Cause.REDACTION, Cause.MISENCODING}:
        garbles = *_masks(pair, damage), *garbling.misencodings(pair.old, pair.new)
        refused = pair.region(written_parts(damage)).new
        edited = splice(
            edited, ((span, meant) for span, meant in garbles if meant and (broken or refused.touches(span)))
        )
    if wrapping := symptoms.wrapping(original, edited) if Cause.FENCE in causes else None:
        edited = edited[wrapping.start : wrapping.end]
        if edited.strip():
            edited = edited.rstrip() + original[len(original.rstrip()) :]
    if fills and (Cause.PLACEHOLDER in causes or wrapping):
        edited = _fill_placeholders(original, edited)
    stop = symptoms.cut(original, edited) if Cause.TRUNCATION in causes or wrapping else None
    return with_lost_end(original, edited) if stop and stop.mid_line else edited


def _masks(pair: FilePair, damage: Sequence[Difference]) -> list[garbling.Garble]:
    """Return the masks with their values. Where records moved or went, the tree knows those better than the lines."""
    original, edited = pair.old.text, pair.new.text
    fields = (one for one in written_parts(damage) if one.field is not None)
    here = (one for one in fields if (one.old.source.name, one.new.source.name) == (pair.old.name, pair.new.name))
    values = ((one.old.span, one.new.span) for one in here)
    masks = [mask for old, new in values if old and new for mask in garbling.masks_in(original, old, edited, new)]
    known = Cover(mask.span for mask in masks)
    return masks + [mask for mask in garbling.masks(original, edited) if not known.touches(mask.span)]


def with_lost_end(original: str, edited: str) -> str:
    stop = symptoms.cut(original, edited)
    return edited.rstrip().removesuffix("\ufffd") + original[stop.offset :] if stop else edited


def _fill_placeholders(original: str, edited: str) -> str:
    spans = symptoms.placeholders(original, edited)[:_MOST_PLACEHOLDERS]
    marked = {edited.count("\n", 0, start) for start, _ in spans}
    if not marked:
        return edited
    a, b = lines_of(original), lines_of(edited)
    # Only lines that occur once can anchor: a blank line or a brace would match inside what was left out.
    # They go by their words, since a line may have been restyled, or have lost its comma.
    keys_a, keys_b = ([" ".join(words(line)) or line for line in lines] for lines in (a, b))
    in_a, in_b = Counter(keys_a), Counter(keys_b)
    where = {key: j for j, key in enumerate(keys_b) if in_a[key] == in_b[key] == 1}
    anchors = rising([(i, where[key]) for i, key in enumerate(keys_a) if key in where])
    for i1, i2, j1, j2 in reversed(list(gaps(anchors, len(a), len(b)))):
        if inside := [j for j in marked if j1 <= j < j2]:
            head, tail = b[j1 : min(inside)], b[max(inside) + 1 : j2]
            start = i1 + _accounted_for(a[i1:i2], head)
            end = i2 - _accounted_for(a[start:i2][::-1], tail[::-1])
            b[j1:j2] = [*head, *a[start:end], *tail]
    return "".join(b)


def _accounted_for(old: list[str], new: list[str]) -> int:
    """Return how many of the first old lines the new lines stand for."""
    used = common_ends(old, new)[0]
    for line in new[used:]:
        used += used < len(old) and (line == old[used] or alike(line, old[used]))
    return used
