"""Undoes, in the text of an edit, the damage that hides its changes: accidents, broken syntax and broken keys."""

from __future__ import annotations

import operator
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from docfidelity.core.causes import symptoms
from docfidelity.core.diff.difference import Difference
from docfidelity.core.diff.lines import words
from docfidelity.core.load.document import Document
from docfidelity.core.model.source import Range
from docfidelity.core.results import Cause, ChangeKind, ProblemSeverity, Span
from docfidelity.guard.judge import Judge, Judgement
from docfidelity.guard.patches import Cover, Patch, Texts, splice
from docfidelity.guard.policy.lines import named_lines, split
from docfidelity.guard.repair.accidents import with_lost_end, without_accidents
from docfidelity.guard.repair.audit import Audit
from docfidelity.guard.repair.scope import Scope
from docfidelity.guard.repair.survey import Survey, is_allowed, is_plain
from docfidelity.guard.repair.target import is_whole_file, written_parts
from docfidelity.guard.saving import FilePair, file_pairs, save_like

_MOST_READINGS = 60  # of one broken file; a fault takes about three
_MOST_TRIED = 12  # patches for one fault, before all that cannot have been requested is taken back
_LATE = 200  # characters: a reader notices a fault at or after the place where it was made, but may name its line
_LAST_COMMA = re.compile(r",\s*[\]}]")
_STRUCTURAL = ("syntax", "fence-closed")  # the invariants whose breach changes how the rest of a file is read
_FEWEST_WORDS = 3  # on a shorter line, one other word makes another record


class Recovery:
    """An edit, made as clear as it can be.

    `doubts` are the allowed places of the original where text is undone that may have been a requested change.
    """

    def __init__(self, judge: Judge, judgement: Judgement) -> None:
        self._judge = judge
        self.judgement = judgement
        self.doubts: list[Span] = []
        self._surveys: dict[FilePair, Survey] = {}
        self._damaged_files = max(1, len(self._damaged()))
        self._undo_accidents()
        self._keep_named_lines()
        for step in (self._drop_last_commas, self._mend, self._disentangle, self._uncover, self._doubt_what_is_hidden):
            for pair in self._damaged():
                step(pair)

    def narrow(self) -> bool:
        """Undo all that is not open, for an edit whose damage distorts its requested changes. Say if that helped."""
        before = self.judgement
        for survey in map(self._survey, self._damaged()):
            open_lines = survey.open_pieces()
            if survey.try_alone(
                line for line in survey.lines if survey.wanted.touches(line) and line not in open_lines
            ):
                self.judgement = min(self._narrowed(survey), key=_badness)
        if self.judgement is before or self.judgement.collateral:
            return False
        self.doubts += self._losses(difference for _, difference in before.requested)
        return True

    def audited(self, result: Document) -> Iterator[Span]:
        """Locate where a result lacks a line that proved to be allowed, or alters one that the reply left alone."""
        for pair, survey in self._surveys.items():
            if built := result.main or result.sources.get(pair.old.name):
                audit = Audit(survey.texts, Texts(pair.old.text, built.text))
                yield from (_located(pair, span) for span in (*audit.undone(survey.proven), *audit.displaced()))

    def _undo_accidents(self) -> None:
        reply = self.judgement
        struck = [pair for pair in self._damaged() if any(difference.cause for difference in self._damage(pair))]
        fills = not any(map(self._asks_for_placeholders, struck))
        self.judgement = self._judged(
            {pair: without_accidents(pair, self._damage(pair), fills=fills) for pair in struck}
        )
        named = {one for _, one in reply.requested if one.sure}  # the policy asks for these very accidents
        if fills and any(one.cause is Cause.PLACEHOLDER and one not in named for one in reply.differences):
            self._doubt_fillings(reply)

    def _keep_named_lines(self) -> None:
        """Where the policy names only lines, take the edit's version of those, if that passes by itself.

        Damage elsewhere can make the comparison pair one of them with a line far away.
        """
        rules = [rule for _, rule in self._judge.rules.scopes]
        if not (rules and all(rule and rule.lines for rule in rules)):
            return
        named, versions = named_lines(self._judge.original, rules), {}
        for pair in (pair for pair in self._damaged() if pair.old.name in named):
            inside, outside = split(pair.texts, named[pair.old.name])
            places = Cover(
                (pair.old.line_span(first)[0], pair.old.line_span(last)[1]) for first, last in named[pair.old.name]
            )
            if not any(places.touches(line.old) for line in outside):
                versions[pair] = pair.texts.applied(inside)
        candidate = self._judged(versions)
        if not (candidate.collateral or candidate.errors) and _warnings(candidate) <= _warnings(self.judgement):
            self.judgement = candidate

    def _asks_for_placeholders(self, pair: FilePair) -> bool:
        """Whether the policy names what a file's placeholders do, as it would for "replace the body by a stub"."""
        marks = Cover(symptoms.placeholders(pair.old.text, pair.new.text))
        stubs = [line for line in pair.texts.by_lines() if marks.touches(line.new)] if marks else []
        return bool(stubs) and is_allowed(self._judge, pair, stubs)

    def _doubt_fillings(self, unfilled: Judgement) -> None:
        """Doubt what placeholders were taken to stand for, where the edit also deleted or moved records."""
        before, now = ([one for _, one in edit.requested if one.field is None] for edit in (unfilled, self.judgement))
        self.doubts += self._losses(one for one in before if one.kind in (ChangeKind.DELETED, ChangeKind.MOVED))
        # A placeholder's position does not tell what it stands for if records moved, or if nothing is missing there.
        brought_nothing = _lines_in(self.judgement) <= _lines_in(unfilled)
        if brought_nothing or any(one.kind is ChangeKind.MOVED for one in (*before, *now)):
            self.doubts += (one.old.source.locate(one.old.span) for one in now if one.kind is ChangeKind.DELETED)

    def _losses(self, earlier: Iterable[Difference]) -> list[Span]:
        """Locate each change that was requested before some damage was undone, and of which nothing is left."""
        kept = list(written_parts(difference for _, difference in self.judgement.requested))
        texts = {(part.kind, part.new.text) for part in kept if part.new.text}
        by_file: dict[str, list[Range]] = {}
        for part in kept:
            by_file.setdefault(part.old.source.name, []).append(_old_span(part))
        places = {name: Cover(spans) for name, spans in by_file.items()}
        deleted = {part.old.span for part in kept if part.kind is ChangeKind.DELETED}
        losses = []
        for difference in earlier:
            place = places.get(difference.old.source.name)
            is_left = place and place.touches(_old_span(difference), slack=1)
            if difference.kind is ChangeKind.MOVED and difference.old.span in deleted:
                is_left = False  # half of a move is a loss
            if not is_left and (difference.kind, difference.new.text) not in texts:
                losses.append(difference.old.source.locate(_old_span(difference)))
        return losses

    def _damaged(self) -> list[FilePair]:
        pairs = file_pairs(self._judge.original, self.judgement.edited, self.judgement.differences)
        return [pair for pair in pairs if pair.is_text and (self._damage(pair) or _fault(self.judgement, pair))]

    def _damage(self, pair: FilePair) -> list[Difference]:
        return pair.own(difference for _, difference in self.judgement.collateral)

    def _survey(self, pair: FilePair) -> Survey:
        if pair not in self._surveys:
            self._surveys[pair] = Survey(self._judge, self.judgement, pair, self._damaged_files)
        return self._surveys[pair]

    def _judged(self, texts: Mapping[FilePair, str]) -> Judgement:
        given = self.judgement.edited.contents()
        contents = given | {pair.new.name: save_like(pair.old, text) for pair, text in texts.items()}
        return self.judgement if contents == given else self._judge(contents)

    def _doubt(self, pair: FilePair, span: Range) -> None:
        self.doubts.append(_located(pair, span))

    def _narrowed(self, survey: Survey, kept: Sequence[Patch] = ()) -> Iterator[Judgement]:
        """Judge the original with less and less of the edit's lines that have open text."""
        open_lines = survey.open_pieces()
        with_marks = [*open_lines, *survey.marks_beside(open_lines)]
        pieces = list(chain(*open_lines.values()))
        content = (
            piece for piece in pieces if piece in survey.shown or not survey.scope.is_syntax(survey.texts, piece)
        )
        versions = (survey.texts.applied({*own, *kept}) for own in (with_marks, open_lines, pieces, content))
        return (self._judged({survey.pair: text}) for text in dict.fromkeys(versions))

    def _drop_last_commas(self, pair: FilePair) -> None:
        """Take away each comma before a closing bracket at which the reader stops. No line of the original mends it."""
        text = pair.new.text
        for _ in range(_MOST_TRIED):
            if self.judgement.readable or (fault := _fault(self.judgement, pair)) is None:
                return
            stop = len(text.removesuffix("\n")) + 1 - fault
            comma = text.rfind(",", 0, stop + 1)
            match = _LAST_COMMA.match(text, comma) if comma >= 0 else None
            if match is None or match.end() <= stop:
                return
            text = text[:comma] + text[comma + 1 :]
            self.judgement = self._judged({pair: text})

    def _mend(self, pair: FilePair) -> None:
        """Mend a file's syntax, unless it was read in spite of its faults and that would cost a requested change."""
        if _fault(self.judgement, pair) is None:
            return
        before, doubts = self.judgement, list(self.doubts)
        self._mend_syntax(pair)
        if before.readable and self._losses(difference for _, difference in before.requested):
            self.judgement, self.doubts = before, doubts

    def _mend_syntax(self, pair: FilePair) -> None:
        """Take back as little of an unreadable file as makes it readable."""
        # Lines that are missing at the end were cut off, and not deleted, if the file cannot be read without them.
        completed = self._judged({pair: with_lost_end(pair.old.text, pair.new.text)})
        if _fault(completed, pair) is None:
            self.judgement = completed
            return
        survey = self._survey(pair)
        for candidate in self._narrowed(survey):
            if not candidate.errors and not pair.own(difference for _, difference in candidate.collateral):
                self.judgement = candidate
                break
        else:
            self._put_back(survey, self._without_faults(survey))
        self._doubt_slips(survey)

    def _doubt_slips(self, survey: Survey) -> None:
        """Doubt a slip beside another change in one long value, where damage hid it and there are slips outside it too.

        The policy would admit it, but no verdict has shown it to anybody, and it is more likely damage than not.
        """
        open_lines, texts = survey.open_pieces(), survey.texts
        if not any(_is_slip(*texts.of(line)) for line in survey.lines if line not in open_lines):
            return
        seen = {one.old.span for one in survey.requested}
        values = {_value_span(one) for _, one in self.judgement.requested if one.old.span not in seen}
        for start, end in filter(None, values):
            inside = [line for line in open_lines if line.old[0] < end and start < line.old[1]]
            for line in inside if len(inside) > 1 else ():
                if _is_slip(*texts.of(line)):
                    self._doubt(survey.pair, line.old)

    def _without_faults(self, survey: Survey) -> Texts:
        """Take back one patch for each fault, from the first to the last."""
        pair, texts, readings = survey.pair, survey.texts, 0
        # When no patch helps: the open words alone, and then nothing.
        open_words = filter(texts.changes_words, chain(*survey.open_pieces().values()))
        last_resorts = [texts.old, texts.applied(open_words)]
        while last_resorts and (fault := _fault(self.judgement, pair)) is not None:
            for patch in _suspects(texts, len(texts.new) - fault, survey.scope) if readings < _MOST_READINGS else ():
                readings += 1
                text = texts.reverted([patch])
                candidate = self._judged({pair: text})
                if (_fault(candidate, pair) or -1) < fault:
                    break
            else:
                text = last_resorts.pop()
                candidate = self._judged({pair: text})
            texts, self.judgement = Texts(texts.old, text), candidate
        return texts

    def _put_back(self, survey: Survey, mended: Texts) -> None:
        """Give each open line what mending took from it without need. Doubt the words that cannot go back."""
        pair, texts = survey.pair, survey.texts
        kept = set(map(mended.replacement, mended.pieces()))
        in_place, tries = Cover(span for span, _ in kept), 0
        for line, pieces in survey.open_pieces().items():
            undone = [piece for piece in pieces if texts.replacement(piece) not in kept]
            if undone and not any(in_place.touches(piece.old) for piece in undone) and tries < _MOST_TRIED:
                tries, more = tries + 1, kept.union(map(texts.replacement, undone))
                candidate = self._judged({pair: splice(texts.old, more)})
                if _fault(candidate, pair) is None:
                    self.judgement, kept = candidate, more
                    continue
            if any(texts.changes_words(piece) and not survey.scope.is_syntax(texts, piece) for piece in undone):
                self._doubt(pair, line.old)

    def _disentangle(self, pair: FilePair) -> None:
        """Undo each slip of one word that reads as a lost and an invented record, of which one is allowed."""
        survey = self._survey(pair)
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
            self.judgement = min(self.judgement, self._judged({pair: survey.texts.reverted(slips)}), key=_badness)

    def _uncover(self, pair: FilePair) -> None:
        """Undo the damage outside allowed places, such as to a record's key, if changes inside them hide behind it."""
        survey = self._survey(pair)
        if not (survey.hides_something() or survey.misplaces_something() or survey.phantoms):
            return
        warned, phantoms = _warnings(self.judgement), Counter(map(_gist, survey.phantoms))
        harmless = [piece for piece in survey.pieces if not survey.spoilt.touches(piece)]
        requested = [piece for piece in harmless if survey.wanted.touches(piece, slack=1)]
        bookkeeping = [line for line in survey.lines if not survey.spoilt.touches(line)]
        for candidate in chain(self._narrowed(survey, requested), self._narrowed(survey, requested + bookkeeping)):
            # Lines are aligned with no regard to records, so what the tree had found must still stand.
            # A warning that the reply did not earn shows that only half of some change was taken.
            if _outline(self.judgement) - phantoms <= _outline(candidate) and _warnings(candidate) <= warned:
                self.judgement = min(self.judgement, candidate, key=_badness)
            if not any(_badness(self.judgement)):
                break
        for difference in survey.replaced_records():
            self._doubt(pair, difference.old.span or (0, 0))
        self._doubt_slips(survey)

    def _doubt_what_is_hidden(self, pair: FilePair) -> None:
        """Note the phantoms, and the open words that the policy has not judged since they are in something larger."""
        survey = self._survey(pair)
        # Lines that moved, or an allowed change elsewhere, can account for a change to text that was not touched.
        if not survey.moved and all(map(survey.wanted.touches, survey.shown)):
            for phantom in survey.phantoms:
                self._doubt(pair, _old_span(phantom))
        records = [difference for difference in survey.damage if difference.field is None]
        lost = Cover(one.old.span for one in records if one.kind is ChangeKind.DELETED)
        strays = Cover(one.new.span for one in records if one.old.node is None and not one.sure)
        opaque = pair.region(
            one for one in survey.damage if one.replaces or (one.sure and one.old.span and one.new.span)
        )
        for piece in survey.pieces:
            is_lost, is_stray = lost.touches(piece.old, slack=1), strays.touches(piece.new, slack=1)
            hidden = (
                opaque.touches(piece) or (is_lost and is_stray) or (piece in survey.shown and not (is_lost or is_stray))
            )
            if not hidden or survey.wanted.touches(piece) or piece in survey.moved:
                continue
            if survey.texts.changes_words(piece) and survey.is_open(piece):
                self._doubt(pair, piece.old)


def _located(pair: FilePair, span: Range) -> Span:
    size = len(pair.old.text)  # patches count a last newline that the file may lack
    return pair.old.locate((min(span[0], size), min(span[1], size)))


def _lines_in(edit: Judgement) -> Counter[str]:
    texts = (source.text for source in edit.edited.sources.values() if not source.binary)
    return Counter(line for text in texts for line in text.split("\n") if words(line))


def _old_span(difference: Difference) -> Range:
    return difference.old.span or (difference.old.position,) * 2


def _is_slip(old: str, new: str) -> bool:
    """Whether a line was dropped, or has one other letter or digit."""
    return not new or (len(old) == len(new) and sum(map(operator.ne, old, new)) == 1)


def _value_span(difference: Difference) -> Range | None:
    """Return all of the value in which a difference lies, if that has several lines."""
    node = difference.old.node
    span = node and difference.field and (node.field_spans().get(difference.field) or node.span)
    return span if span and "\n" in difference.old.source.text[span[0] : span[1]] else None


def _badness(judgement: Judgement) -> tuple[bool, int, int]:
    return not judgement.readable, len(judgement.collateral), len(judgement.errors)


def _warnings(judgement: Judgement) -> set[str]:
    return {problem.rule for problem in judgement.comparison.problems if problem.severity is ProblemSeverity.WARNING}


def _outline(judgement: Judgement) -> Counter[Hashable]:
    return Counter(_gist(difference) for _, difference in judgement.requested)


def _gist(difference: Difference) -> Hashable:
    return difference.kind, difference.old.span, difference.new.text


def _fault(judgement: Judgement, pair: FilePair) -> int | None:
    """Return how far before its end a file becomes unreadable, which taking back earlier text does not alter."""
    for _, difference in judgement.collateral:
        new = difference.new
        if difference.kind is ChangeKind.INVALID and is_whole_file(difference) and new.source.name == pair.new.name:
            return len(new.source.text.removesuffix("\n")) + 1 - new.position
    # A reader that goes on past a lost bracket takes what follows for something else, which hides as much.
    source = judgement.edited.sources.get(pair.new.name)
    spans = [problem.span for problem in judgement.errors if problem.rule in _STRUCTURAL and problem.span]
    starts = [span.start for span in spans if span.file == pair.new.name]
    if source is None or not starts:
        return None
    return max(1, len(source.text.removesuffix("\n")) + 1 - source.from_raw(min(starts)))


def _suspects(texts: Texts, fault: int, scope: Scope) -> list[Patch]:
    """Return the patches that may have broken a file at an offset, the nearest first and the requested last."""

    def distance(patch: Patch) -> tuple[bool, int]:
        return patch.new[0] > fault + _LATE, max(patch.new[0] - fault, fault - patch.new[1] + 1, 0)

    def may_be_requested(patch: Patch) -> bool:
        return any(texts.changes_words(piece) and scope.holds(texts, piece) for piece in texts.by_words(patch))

    lines = sorted(texts.by_lines(), key=distance)[:_MOST_TRIED]
    nearest = dict.fromkeys(patch for line in lines for patch in (*islice(texts.by_words(line), _MOST_TRIED), line))
    return sorted(islice(nearest, 2 * _MOST_TRIED), key=may_be_requested)[:_MOST_TRIED]
