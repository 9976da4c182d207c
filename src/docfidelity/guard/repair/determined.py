"""Repairs under the rules that say what the edit is: towards the goal that they determine, or within new files."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

import attrs

from docfidelity.core.diff.difference import Difference
from docfidelity.core.diff.sequences import common, gaps
from docfidelity.core.load.document import Document
from docfidelity.core.load.inputs import Files
from docfidelity.core.model.source import Range, Source
from docfidelity.core.model.transcript import Transcript
from docfidelity.core.model.values import show
from docfidelity.core.results import Change, ChangeKind, Problem, ProblemSeverity, Span
from docfidelity.guard.judge import Judge, Judgement
from docfidelity.guard.policy.rules import Expect, Requirement
from docfidelity.guard.policy.values.notation import Patch, is_packed, patched, with_text
from docfidelity.guard.repair.archive import overwritten, transcribed
from docfidelity.guard.repair.mender import Mender, Repair
from docfidelity.guard.saving import as_bytes
from docfidelity.guard.verdict import Verdict

Corrections = Sequence[tuple[Source, Patch]]
Recheck = Callable[[Files], Verdict] | None
"""Judges another version of the edit. It is None for a version that is itself a correction, so that none loops."""

_LINE, _WORD, _DIGIT = re.compile(r".+"), re.compile(r"\w+|\S"), re.compile("[0-9]")
_MOST_SOUGHT = 50  # of the written values, each of which is sought in all the edit's text


class GoalMender(Mender):
    """Repairs towards the goal. Only `keeping`, which leaves the policy aside, starts from the original."""

    def __init__(
        self, judge: Judge, told: Judgement, towards_goal: Mender, corrections: Corrections, recheck: Recheck
    ) -> None:
        super().__init__(judge, told)
        self._towards_goal, self._corrections, self._recheck = towards_goal, corrections, recheck

    @cached_property
    def restyled(self) -> tuple[Span, ...]:
        return self._towards_goal.restyled

    @cached_property
    def repair(self) -> Repair:
        told = self._judgement
        if told.missing and not self._is_attempted():
            return Repair(False, _data(self._judge.original), (), told.missing)
        if self._recheck is None:
            return self._towards_goal.repair
        repair = self._best(self._recheck)
        if not (repair.ok and repair._document):
            return repair
        # The goal may itself break a checksum, or touch what is protected through a derived value.
        after = self._recheck(repair._document.contents())
        errors = [problem for problem in after.problems if problem.severity is ProblemSeverity.ERROR]
        left: tuple[Change | Requirement | Problem, ...] = (*after.collateral, *after.missing, *errors)
        return attrs.evolve(repair, ok=not left, reverted=tuple(one for one, _ in told.collateral), unrepaired=left)

    def _best(self, recheck: Callable[[Files], Verdict]) -> Repair:
        """Writing over the wrong values alone keeps the editor's spelling of the right ones, so that comes first."""
        edit = self._judgement.edited
        files = _corrected(edit, self._corrections)
        corrected = recheck(files) if files != edit.contents() else None
        if corrected is not None and corrected.ok:
            return corrected.repair()
        repair = self._towards_goal.repair
        if repair.ok:
            return repair
        # A binary file has no goal. What the repair lacks of it is written into the repair.
        if repair._document and all(isinstance(one, Requirement) for one in repair.unrepaired):
            lacking = list(_carried_over(self._corrections, self._judge.original, repair._document))
            if lacking and (finished := recheck(_corrected(repair._document, lacking))).ok:
                return finished.repair()
        return repair if corrected is None else corrected.repair()

    def _is_attempted(self) -> bool:
        """Whether the editor set about the request. A repair finishes an edit, and does not stand in for one."""
        told, written = self._judgement, self._towards_goal._judge.rules.baseline.written
        is_binary = any(isinstance(source, Transcript) for source, _ in self._corrections)
        if not (written or is_binary) or told.requested:
            return True
        if told.readable and all(isinstance(rule, Expect) and rule.to is not None for rule in told.missing):
            return False  # an editor that sets only other values has read the request otherwise than the policy does
        if any(one.kind is ChangeKind.MODIFIED for one in told.differences):
            return True
        old, new = ("\n".join(s.text for s in side.sources.values()) for side in (self._judge.original, told.edited))
        texts = (own[0].text for own in islice(written.values(), _MOST_SOUGHT))
        return any(new.count(text) > old.count(text) for text in texts)


class NewFilesMender(Mender):
    """New files have no original bytes to go back to. A wrong value in them can still be written over."""

    def __init__(self, judge: Judge, judgement: Judgement, recheck: Recheck) -> None:
        super().__init__(judge, judgement)
        self._recheck = recheck

    @cached_property
    def restyled(self) -> tuple[Span, ...]:
        return ()

    @cached_property
    def repair(self) -> Repair:
        edit = self._judgement
        if edit.ok:
            return _passed(edit.edited.contents(), ())
        corrections = [*edit.ruling.corrections, *_restorations(fault for _, fault in edit.collateral)]
        if self._recheck and corrections and self._recheck(files := _corrected(edit.edited, corrections)).ok:
            return _passed(files, (change for change, _ in edit.collateral))
        return _failed(edit)

    def keeping(self, changes: Iterable[Change]) -> Repair:
        edit, chosen = self._judgement, set(changes)
        dropped = {change: difference for change, difference in edit.findings if change not in chosen}
        files = _corrected(edit.edited, _restorations(dropped.values()))
        left = self._recheck(files).comparison.changes if self._recheck else edit.comparison.changes
        if {(one.kind, one.path, one.after) for one in left} == {(one.kind, one.path, one.after) for one in chosen}:
            return _passed(files, dropped)
        return attrs.evolve(_failed(edit), unrepaired=tuple(dropped))


def _restorations(faults: Iterable[Difference]) -> Iterator[tuple[Source, Patch]]:
    """Yield, for each altered value, the original's text if the format is the same, and else its value."""
    for part in (part for fault in faults for part in fault.flatten()):
        if part.kind is ChangeKind.MODIFIED and part.field and part.counted and part.new.span and part.new.text:
            suffixes = {part.old.source.suffix, part.new.source.suffix}
            text = part.old.text if len(suffixes) == 1 or suffixes == {".csv", ".tsv"} else None
            is_text = (
                isinstance(part.before, str) and not isinstance(part.after, str) and part.new.source.suffix != ".md"
            )
            value = with_text(part.new.text, show(part.after), show(part.before), quoted=is_text)
            yield part.new.source, (part.new.span, text or _in_its_digits(part, part.new.text) or value)


def _in_its_digits(part: Difference, text: str) -> str | None:
    """Write a value that the format shows with other marks, as `00:06.090` is for `00:00:06,090`, digit for digit."""
    right, wrong = show(part.before), show(part.after)
    if wrong in text or _DIGIT.sub("0", right) != _DIGIT.sub("0", wrong):
        return None
    written, due = _DIGIT.findall(text), _DIGIT.findall(right)
    digits = iter(due[-len(written) :])
    return _DIGIT.sub(lambda _: next(digits), text) if _DIGIT.findall(wrong)[-len(written) :] == written else None


def _corrected(edited: Document, corrections: Iterable[tuple[Source, Patch]]) -> Files:
    patches: dict[Source, dict[Range, str]] = {}
    for source, (span, text) in corrections:
        patches.setdefault(source, {}).setdefault(span, text)
    files = edited.contents() | {
        one.name: patched(one, own.items()) for one, own in patches.items() if not is_packed(one)
    }
    return files | dict(overwritten(edited, patches))


def _carried_over(corrections: Corrections, original: Document, other: Document) -> Iterator[tuple[Source, Patch]]:
    """Yield the corrections to the original's transcripts at their places in another's, where the text is as it was."""
    theirs = transcribed(other)
    for name, root in transcribed(original).items():
        old, new = root.source, theirs[name].source if name in theirs else None
        if old and new:
            locate = _locator(old.text, new.text)
            moved = ((locate(span), text) for source, (span, text) in corrections if source is old)
            yield from ((new, (span, text)) for span, text in moved if span)


def _locator(old: str, new: str) -> Callable[[Range], Range | None]:
    """Return what finds a stretch of one text in another: by its line, and in a changed line by its words."""
    shifts: dict[int, int] = {}  # for the start of each word of the old text that stays, how far it has moved

    def match(pattern: re.Pattern[str], ours: Range, theirs: Range) -> None:
        a, b = list(pattern.finditer(old, *ours)), list(pattern.finditer(new, *theirs))
        in_place = [(n, n) for n, (x, y) in enumerate(zip(a, b, strict=False)) if x[0] == y[0]]
        # Of equal lines in a row, any might be taken for any other, so those that kept their place come first.
        pairs = max(in_place, common((one[0] for one in a), (one[0] for one in b)), key=len)
        for i, j in pairs:
            shifts.update((word.start(), b[j].start() - a[i].start()) for word in _WORD.finditer(old, *a[i].span()))
        for i, end, j, other_end in gaps(pairs, len(a), len(b)) if pattern is _LINE else ():
            if i < end and j < other_end:
                match(_WORD, (a[i].start(), a[end - 1].end()), (b[j].start(), b[other_end - 1].end()))

    def locate(span: Range) -> Range | None:
        moves = {shifts.get(word.start()) for word in _WORD.finditer(old, *span)}
        shift = moves.pop() if len(moves) == 1 else None
        return None if shift is None else (span[0] + shift, span[1] + shift)

    match(_LINE, (0, len(old)), (0, len(new)))
    return locate


def _passed(files: Files, reverted: Iterable[Change]) -> Repair:
    return Repair(True, {name: as_bytes(content) for name, content in files.items()}, tuple(reverted), ())


def _data(document: Document) -> dict[str, bytes]:
    return {name: source.data for name, source in document.sources.items()}


def _failed(edit: Judgement) -> Repair:
    return Repair(
        False, _data(edit.edited), (), (*(change for change, _ in edit.collateral), *edit.missing, *edit.errors)
    )
