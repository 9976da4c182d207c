"""Undoes, in the text of an edit, the damage that hides its changes: accidents, broken syntax and broken keys."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import chain

from docfidelity.core.causes import symptoms
from docfidelity.core.diff.difference import Difference
from docfidelity.core.diff.lines import words
from docfidelity.core.load.document import Document
from docfidelity.core.results import Cause, ChangeKind, ProblemSeverity, Span
from docfidelity.guard.judge import Judge, Judgement
from docfidelity.guard.patches import Cover, Patch, Texts
from docfidelity.guard.policy.lines import named_lines, split
from docfidelity.guard.repair.accidents import without_accidents
from docfidelity.guard.repair.audit import Audit
from docfidelity.guard.repair.recovery import Recovery, located, old_span
from docfidelity.guard.repair.survey import is_allowed, is_plain
from docfidelity.guard.repair.syntax import drop_last_commas, mend
from docfidelity.guard.saving import FilePair

_FEWEST_WORDS = 3  # on a shorter line, one other word makes another record


def recover(judge: Judge, judgement: Judgement) -> Recovery:
    """Return an edit, made as clear as it can be."""
    recovery = Recovery(judge, judgement)
    _undo_accidents(recovery)
    _keep_named_lines(recovery)
    for step in (drop_last_commas, mend, _disentangle, _uncover, _doubt_what_is_hidden):
        for pair in recovery.damaged():
            step(recovery, pair)
    return recovery


def narrow(recovery: Recovery) -> bool:
    """Undo all that is not open, for an edit whose damage distorts its requested changes. Say if that helped."""
    before = recovery.judgement
    for survey in map(recovery.survey, recovery.damaged()):
        open_lines = survey.open_pieces()
        if survey.try_alone(line for line in survey.lines if survey.wanted.touches(line) and line not in open_lines):
            recovery.judgement = min(recovery.narrowed(survey), key=_badness)
    if recovery.judgement is before or recovery.judgement.collateral:
        return False
    recovery.doubts += recovery.losses(difference for _, difference in before.requested)
    return True


def audited(recovery: Recovery, result: Document) -> Iterator[Span]:
    """Locate where a result lacks a line that proved to be allowed, or alters one that the reply left alone."""
    for pair, survey in recovery.surveys.items():
        if built := result.main or result.sources.get(pair.old.name):
            audit = Audit(survey.texts, Texts(pair.old.text, built.text))
            yield from (
                located(pair, span) for span in (*audit.undone(survey.proven), *audit.displaced(), *audit.discarded())
            )


def _undo_accidents(recovery: Recovery) -> None:
    reply = recovery.judgement
    struck = [pair for pair in recovery.damaged() if any(difference.cause for difference in recovery.damage(pair))]
    fills = not any(_asks_for_placeholders(recovery, pair) for pair in struck)
    recovery.judgement = recovery.judged(
        {pair: without_accidents(pair, recovery.damage(pair), fills=fills) for pair in struck}
    )
    named = {one for _, one in reply.requested if one.sure}  # the policy asks for these very accidents
    if fills and any(one.cause is Cause.PLACEHOLDER and one not in named for one in reply.differences):
        _doubt_fillings(recovery, reply)


def _asks_for_placeholders(recovery: Recovery, pair: FilePair) -> bool:
    """Whether the policy names what a file's placeholders do, as it would for "replace the body by a stub"."""
    marks = Cover(symptoms.placeholders(pair.old.text, pair.new.text))
    stubs = [line for line in pair.texts.by_lines() if marks.touches(line.new)] if marks else []
    return bool(stubs) and is_allowed(recovery.judge, pair, stubs)


def _doubt_fillings(recovery: Recovery, unfilled: Judgement) -> None:
    """Doubt what placeholders were taken to stand for, where the edit also deleted or moved records."""
    before, now = ([one for _, one in edit.requested if one.field is None] for edit in (unfilled, recovery.judgement))
    recovery.doubts += recovery.losses(one for one in before if one.kind in (ChangeKind.DELETED, ChangeKind.MOVED))
    # A placeholder's position does not tell what it stands for if records moved, or if nothing is missing there.
    brought_nothing = _lines_in(recovery.judgement) <= _lines_in(unfilled)
    if brought_nothing or any(one.kind is ChangeKind.MOVED for one in (*before, *now)):
        recovery.doubts += (one.old.source.locate(one.old.span) for one in now if one.kind is ChangeKind.DELETED)


def _keep_named_lines(recovery: Recovery) -> None:
    """Where the policy names only lines, take the edit's version of those, if that passes by itself.

    Damage elsewhere can make the comparison pair one of them with a line far away.
    """
    rules = [rule for _, rule in recovery.judge.rules.scopes]
    if not (rules and all(rule and rule.lines for rule in rules)):
        return
    named, versions = named_lines(recovery.judge.original, rules), {}
    for pair in (pair for pair in recovery.damaged() if pair.old.name in named):
        inside, outside = split(pair.texts, named[pair.old.name])
        places = Cover(
            (pair.old.line_span(first)[0], pair.old.line_span(last)[1]) for first, last in named[pair.old.name]
        )
        if not any(places.touches(line.old) for line in outside):
            versions[pair] = pair.texts.applied(inside)
    candidate = recovery.judged(versions)
    if not (candidate.collateral or candidate.errors) and _warnings(candidate) <= _warnings(recovery.judgement):
        recovery.judgement = candidate


def _disentangle(recovery: Recovery, pair: FilePair) -> None:
    """Undo each slip of one word that reads as a lost and an invented record, of which one is allowed."""
    survey = recovery.survey(pair)
    wanted = pair.region(difference for difference in survey.requested if not is_plain(difference))
    spoilt = pair.region(difference for difference in survey.damage if difference.field is None)

    def is_split(line: Patch) -> bool:
        takes, brings = wanted.old.touches(line.old), wanted.new.touches(line.new)
        other_half = spoilt.new.touches(line.new) if takes else spoilt.old.touches(line.old)
        if takes == brings or not other_half:
            return False
        old, new = map(words, survey.texts.of(line))
        return len(old) == len(new) >= _FEWEST_WORDS and sum(map(operator.ne, old, new)) == 1

    if slips := list(filter(is_split, survey.lines)):
        recovery.judgement = min(
            recovery.judgement, recovery.judged({pair: survey.texts.reverted(slips)}), key=_badness
        )


def _uncover(recovery: Recovery, pair: FilePair) -> None:
    """Undo the damage outside allowed places, such as to a record's key, if changes inside them hide behind it."""
    survey = recovery.survey(pair)
    if not (survey.hides_something() or survey.misplaces_something() or survey.phantoms):
        return
    warned = _warnings(recovery.judgement)
    # Unless every other line was tried, one of them may be the allowed cause of a phantom.
    phantoms = Counter(map(_gist, survey.phantoms if survey.has_trials_left else ()))
    harmless = [piece for piece in survey.pieces if not survey.spoilt.touches(piece)]
    requested = [piece for piece in harmless if survey.wanted.touches(piece, slack=1)]
    bookkeeping = [line for line in survey.lines if not survey.spoilt.touches(line)]
    for candidate in chain(recovery.narrowed(survey, requested), recovery.narrowed(survey, requested + bookkeeping)):
        # Lines are aligned with no regard to records, so what the tree had found must still stand.
        # A warning that the reply did not earn shows that only half of some change was taken.
        if _outline(recovery.judgement) - phantoms <= _outline(candidate) and _warnings(candidate) <= warned:
            recovery.judgement = min(recovery.judgement, candidate, key=_badness)
        if not any(_badness(recovery.judgement)):
            break
    for difference in survey.replaced_records():
        recovery.doubt(pair, difference.old.span or (0, 0))
    recovery.doubt_slips(survey)


def _doubt_what_is_hidden(recovery: Recovery, pair: FilePair) -> None:
    """Note the phantoms, and the open words that the policy has not judged since they are in something larger."""
    survey = recovery.survey(pair)
    # Lines that moved, or an allowed change elsewhere, can account for a change to text that was not touched.
    if not survey.moved and all(map(survey.wanted.touches, survey.shown)):
        for phantom in survey.phantoms:
            recovery.doubt(pair, old_span(phantom))
    records = [difference for difference in survey.damage if difference.field is None]
    lost = Cover(one.old.span for one in records if one.kind is ChangeKind.DELETED)
    strays = Cover(one.new.span for one in records if one.old.node is None and not one.sure)
    opaque = pair.region(one for one in survey.damage if one.replaces or (one.sure and one.old.span and one.new.span))
    for piece in survey.pieces:
        is_lost, is_stray = lost.touches(piece.old, slack=1), strays.touches(piece.new, slack=1)
        hidden = (
            opaque.touches(piece) or (is_lost and is_stray) or (piece in survey.shown and not (is_lost or is_stray))
        )
        if not hidden or survey.wanted.touches(piece) or piece in survey.moved:
            continue
        if survey.texts.changes_words(piece) and survey.is_open(piece):
            recovery.doubt(pair, piece.old)


def _lines_in(edit: Judgement) -> Counter[str]:
    texts = (source.text for source in edit.edited.sources.values() if not source.binary)
    return Counter(line for text in texts for line in text.split("\n") if words(line))


def _badness(judgement: Judgement) -> tuple[bool, int, int]:
    return not judgement.readable, len(judgement.collateral), len(judgement.errors)


def _warnings(judgement: Judgement) -> set[str]:
    return {problem.rule for problem in judgement.comparison.problems if problem.severity is ProblemSeverity.WARNING}


def _outline(judgement: Judgement) -> Counter[Hashable]:
    return Counter(_gist(difference) for _, difference in judgement.requested)


def _gist(difference: Difference) -> Hashable:
    return difference.kind, difference.old.span, difference.new.text
