"""Names the known accident, if any, behind each difference, and says whether that is beyond doubt."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice

from docfidelity.core.assess.messages import describe, texts
from docfidelity.core.causes import garbling, symptoms
from docfidelity.core.causes.lookalikes import code_points, is_disguised, is_evident, look_alike, lookalike_words
from docfidelity.core.diff.difference import Difference
from docfidelity.core.diff.stretches import overlap
from docfidelity.core.model.source import Range, Source
from docfidelity.core.model.transcript import Transcript
from docfidelity.core.model.tree import HOW_SAVED
from docfidelity.core.model.values import show
from docfidelity.core.results import Cause, ChangeKind, Severity

_MOST_PLACEHOLDERS = 200  # each is held against every difference, and one is enough to reject an edit
# What a placeholder stands for is missed at the sibling before it, which blank lines and a bracket can set apart.
_LINES_ABOVE, _LINES_BELOW = 4, 2
_MOST_NESTED = 8  # how many differences may start inside another, and before a place in it, for that one to be found


def explain(differences: Sequence[Difference], original: Source, edited: Source) -> None:
    """Set the cause of the differences between two versions of one file."""
    if original.binary or edited.binary:
        return
    if wrapped := symptoms.wrapping(original.text, edited.text):
        for span in ((0, wrapped.start), (wrapped.end, len(edited.text))):
            if span[0] < span[1]:
                _blame(_touching(differences, span) or _nearest(differences, span), Cause.FENCE, sure=True)
    # Most accidents leave a mark that the changed lines alone rule out.
    lost, gained = overlap(original, edited).changed_lines.texts
    placeholders = symptoms.placeholders(original.text, edited.text) if symptoms.may_hold_placeholder(gained) else []
    for span in placeholders[:_MOST_PLACEHOLDERS]:
        _explain_placeholder(differences, span, edited)
    may_be_cut = not isinstance(original, Transcript)  # a zip that is cut short cannot be read at all
    if may_be_cut and (stop := symptoms.cut(original.text, edited.text)):
        _explain_cut(differences, stop, original)
    elif may_be_cut:
        _explain_cut_rewrite(differences, original, edited)
    index = _Index(differences)
    if garbling.gained_mask(lost, gained):
        masked = [one for mask in garbling.masks(original.text, edited.text) for one in index.at(mask.span)]
        # Where a record has moved, only the tree knows which line it was.
        masked += filter(_is_masked, _of_kind(differences, ChangeKind.MODIFIED))
        _blame(masked, Cause.REDACTION, sure=True)
        for difference in masked:
            difference.severity = Severity.CRITICAL  # the value is lost, whatever it was
    is_ascii = lost.isascii() and gained.isascii()
    for garble in () if is_ascii else garbling.misencodings(original, edited):
        _blame(index.at(garble.span), Cause.MISENCODING, sure=True)
    resaved = (one for one in _of_kind(differences, ChangeKind.INSERTED) if one.node.kind in HOW_SAVED)
    _blame(resaved, Cause.MISENCODING, sure=True)
    if not (original.text.isascii() and edited.text.isascii()):
        _explain_lookalike_values(differences)
    if not is_ascii:
        _explain_lookalike_words(index, original, edited)


class _Index:
    """Finds the differences at a place of the edit, where there may be many places."""

    def __init__(self, differences: Sequence[Difference]) -> None:
        self._differences = differences
        self._spans: list[tuple[Range, Difference]] | None = None

    def at(self, span: Range) -> list[Difference]:
        """Return the differences that hold a place, or else the one that makes the edit unreadable."""
        if self._spans is None:
            located = ((part.new.span, one) for one in self._differences for part in one.flatten() if part.new.span)
            self._spans = sorted(located, key=lambda entry: entry[0])
        before = bisect_left(self._spans, span[1], key=lambda entry: entry[0][0])
        holding = [one for (_, end), one in self._spans[max(0, before - _MOST_NESTED) : before] if end > span[0]]
        return holding or [one for one in islice(self._differences, 1) if one.kind is ChangeKind.INVALID]

    def named(self, word: str) -> list[Difference]:
        """Return the differences of the fields that have a word in their name, which their spans leave out."""
        bare = word.strip("'\"").casefold()
        return [difference for name, difference in self._unusual_names if bare in name]

    @cached_property
    def _unusual_names(self) -> list[tuple[str, Difference]]:
        fields = ((part.field, one) for one in self._differences for part in one.flatten() if part.new.span)
        return [(name.casefold(), one) for name, one in fields if name and not name.isascii()]


def _blame(differences: Iterable[Difference], cause: Cause, *, sure: bool) -> None:
    for difference in differences:
        if difference.cause is None or (sure and not difference.sure):
            difference.cause, difference.sure = cause, sure or difference.sure


def _touching(differences: Sequence[Difference], span: Range) -> list[Difference]:
    def touches(part: Difference) -> bool:
        return part.new.span is not None and part.new.span[0] < span[1] and span[0] < part.new.span[1]

    return [difference for difference in differences if any(map(touches, difference.flatten()))]


def _nearest(differences: Sequence[Difference], span: Range) -> list[Difference]:
    unreadable = _of_kind(differences, ChangeKind.INVALID)
    return [min(unreadable or differences, key=lambda difference: abs(difference.new.position - span[0]))]


def _of_kind(differences: Sequence[Difference], kind: ChangeKind) -> list[Difference]:
    return [difference for difference in differences if difference.kind is kind]


def _explain_placeholder(differences: Sequence[Difference], span: Range, edited: Source) -> None:
    touched = _touching(differences, span)
    start = min([span[0], *(difference.new.position for difference in touched)])
    near = range(edited.line_at(start) - _LINES_ABOVE, edited.line_at(span[1]) + _LINES_BELOW + 1)
    dropped = [one for one in _of_kind(differences, ChangeKind.DELETED) if edited.line_at(one.new.position) in near]
    # The words alone could be content: something has to be missing, or broken, where they stand.
    shrank = any(len(one.old.text or "") > len(one.new.text or "") for one in touched)
    note = edited.text[span[0] : span[1]]
    has_dots, has_words = "..." in note or "…" in note, any(map(str.isalpha, note))
    if dropped or shrank or _of_kind(differences, ChangeKind.INVALID) or (has_dots and has_words):
        _blame([*(touched or _nearest(differences, span)), *dropped], Cause.PLACEHOLDER, sure=has_words)


def _is_masked(difference: Difference) -> bool:
    old, new = difference.old, difference.new
    return bool(old.span and new.span and any(garbling.masks_in(old.source.text, old.span, new.source.text, new.span)))


def _explain_cut(differences: Sequence[Difference], stop: symptoms.Cut, original: Source) -> None:
    def is_beyond(difference: Difference) -> bool:
        end = difference.old.span[1] if difference.old.span else difference.old.position + 1
        return difference.kind is ChangeKind.INVALID or end > stop.offset

    beyond = list(filter(is_beyond, differences))
    evident = stop.mid_line and "\n" in original.text[stop.offset :]
    # One record dropped from the end is just that.
    if evident or _of_kind(beyond, ChangeKind.INVALID) or len(_of_kind(beyond, ChangeKind.DELETED)) > 1:
        _blame(beyond, Cause.TRUNCATION, sure=evident)


def _explain_cut_rewrite(differences: Sequence[Difference], original: Source, edited: Source) -> None:
    """Find a cut in text that is new, such as a translation: it stops in mid-sentence, and all after it is lost."""
    if not edited.text[-1:].isalpha() or not original.text.endswith("\n"):
        return
    last = [one for one in differences if one.old.span and one.new.span and one.new.span[1] == len(edited.text)]
    if not last or not (last[0].old.text or "").endswith((".", "!", "?")):
        return
    lost = [one for one in _of_kind(differences, ChangeKind.DELETED) if one.old.position > last[0].old.position]
    if any(one.old.span and not original.text[one.old.span[1] :].strip() for one in lost[-1:]):
        _blame([*last, *lost], Cause.TRUNCATION, sure=True)


def _explain_lookalike_values(differences: Sequence[Difference]) -> None:
    for difference in _of_kind(differences, ChangeKind.MODIFIED):
        before, after = texts(difference)
        if difference.cause is None and before and after and look_alike(before, after):
            value = show(difference.node.fields.get(difference.field or ""))
            gained = code_points(after, before)
            what = f"has {gained}" if gained else f"lost {code_points(before, after)}"
            _name_lookalike(difference, what, sure=is_evident(before, after, value))


def _explain_lookalike_words(index: _Index, original: Source, edited: Source) -> None:
    for span, word in lookalike_words(original, edited):
        disguised = is_disguised(word)
        for difference in index.at(span) or index.named(word):
            if difference.cause is None and (disguised or difference.kind is ChangeKind.INVALID):
                what = f"has {code_points(word)} on line {edited.line_at(span[0])}"
                _name_lookalike(difference, what, sure=disguised)


def _name_lookalike(difference: Difference, what: str, *, sure: bool) -> None:
    difference.message = f"{difference.message or describe(difference, *texts(difference))} (the edit {what})"
    difference.cause, difference.sure = Cause.LOOKALIKE, sure
