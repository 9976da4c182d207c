"""Makes an unreadable edit readable, by taking back as little of it as will do."""

from __future__ import annotations

import re
from itertools import chain, islice

from docfidelity.guard.patches import Cover, Patch, Texts, splice
from docfidelity.guard.repair.accidents import with_lost_end
from docfidelity.guard.repair.recovery import Recovery, fault_in
from docfidelity.guard.repair.scope import Scope
from docfidelity.guard.repair.survey import Survey
from docfidelity.guard.saving import FilePair

_MOST_READINGS = 60  # of one broken file; a fault takes about three
_MOST_TRIED = 12  # patches for one fault, before all that cannot have been requested is taken back
_LATE = 200  # characters: a reader notices a fault at or after the place where it was made, but may name its line
_LAST_COMMA = re.compile(r",\s*[\]}]")


def drop_last_commas(recovery: Recovery, pair: FilePair) -> None:
    """Take away each comma before a closing bracket at which the reader stops. No line of the original mends it."""
    text = pair.new.text
    for _ in range(_MOST_TRIED):
        if recovery.judgement.readable or (fault := fault_in(recovery.judgement, pair)) is None:
            return
        stop = len(text.removesuffix("\n")) + 1 - fault
        comma = text.rfind(",", 0, stop + 1)
        match = _LAST_COMMA.match(text, comma) if comma >= 0 else None
        if match is None or match.end() <= stop:
            return
        text = text[:comma] + text[comma + 1 :]
        recovery.judgement = recovery.judged({pair: text})


def mend(recovery: Recovery, pair: FilePair) -> None:
    """Mend a file's syntax, unless it was read in spite of its faults and that would cost a requested change."""
    if fault_in(recovery.judgement, pair) is None:
        return
    before, doubts = recovery.judgement, list(recovery.doubts)
    _mend_syntax(recovery, pair)
    if before.readable and recovery.losses(difference for _, difference in before.requested):
        recovery.judgement, recovery.doubts = before, doubts


def _mend_syntax(recovery: Recovery, pair: FilePair) -> None:
    """Take back as little of an unreadable file as makes it readable."""
    # Lines that are missing at the end were cut off, and not deleted, if the file cannot be read without them.
    completed = recovery.judged({pair: with_lost_end(pair.old.text, pair.new.text)})
    if fault_in(completed, pair) is None:
        recovery.judgement = completed
        return
    survey = recovery.survey(pair)
    for candidate in recovery.narrowed(survey):
        if not candidate.errors and not pair.own(difference for _, difference in candidate.collateral):
            recovery.judgement = candidate
            break
    else:
        _put_back(recovery, survey, _without_faults(recovery, survey))
    recovery.doubt_slips(survey)


def _without_faults(recovery: Recovery, survey: Survey) -> Texts:
    """Take back one patch for each fault, from the first to the last."""
    pair, texts, readings = survey.pair, survey.texts, 0
    # When no patch helps: the open words alone, and then nothing.
    open_words = filter(texts.changes_words, chain(*survey.open_pieces().values()))
    last_resorts = [texts.old, texts.applied(open_words)]
    while last_resorts and (fault := fault_in(recovery.judgement, pair)) is not None:
        for patch in _suspects(texts, len(texts.new) - fault, survey.scope) if readings < _MOST_READINGS else ():
            readings += 1
            text = texts.reverted([patch])
            candidate = recovery.judged({pair: text})
            if (fault_in(candidate, pair) or -1) < fault:
                break
        else:
            text = last_resorts.pop()
            candidate = recovery.judged({pair: text})
        texts, recovery.judgement = Texts(texts.old, text), candidate
    return texts


def _put_back(recovery: Recovery, survey: Survey, mended: Texts) -> None:
    """Give each open line what mending took from it without need. Doubt the words that cannot go back."""
    pair, texts = survey.pair, survey.texts
    kept = set(map(mended.replacement, mended.pieces()))
    in_place, tries = Cover(span for span, _ in kept), 0
    for line, pieces in survey.open_pieces().items():
        undone = [piece for piece in pieces if texts.replacement(piece) not in kept]
        if undone and not any(in_place.touches(piece.old) for piece in undone) and tries < _MOST_TRIED:
            tries, more = tries + 1, kept.union(map(texts.replacement, undone))
            candidate = recovery.judged({pair: splice(texts.old, more)})
            if fault_in(candidate, pair) is None:
                recovery.judgement, kept = candidate, more
                continue
        if any(texts.changes_words(piece) and not survey.scope.is_syntax(texts, piece) for piece in undone):
            recovery.doubt(pair, line.old)


def _suspects(texts: Texts, fault: int, scope: Scope) -> list[Patch]:
    """Return the patches that may have broken a file at an offset, the nearest first and the requested last."""

    def distance(patch: Patch) -> tuple[bool, int]:
        return patch.new[0] > fault + _LATE, max(patch.new[0] - fault, fault - patch.new[1] + 1, 0)

    def may_be_requested(patch: Patch) -> bool:
        return any(texts.changes_words(piece) and scope.holds(texts, piece) for piece in texts.by_words(patch))

    lines = sorted(texts.by_lines(), key=distance)[:_MOST_TRIED]
    nearest = dict.fromkeys(patch for line in lines for patch in (*islice(texts.by_words(line), _MOST_TRIED), line))
    return sorted(islice(nearest, 2 * _MOST_TRIED), key=may_be_requested)[:_MOST_TRIED]
