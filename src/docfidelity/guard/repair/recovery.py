"""An edit while its damage is being undone, and the doubts that this has raised."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from docfidelity.core.diff.difference import Difference
from docfidelity.core.model.source import Range
from docfidelity.core.results import ChangeKind, Span
from docfidelity.guard.judge import Judge, Judgement
from docfidelity.guard.patches import Cover, Patch
from docfidelity.guard.repair.survey import Survey
from docfidelity.guard.repair.target import is_whole_file, written_parts
from docfidelity.guard.saving import FilePair, file_pairs, save_like

_STRUCTURAL = ("syntax", "fence-closed")  # the invariants whose breach changes how the rest of a file is read


class Recovery:
    """`judgement` is that of the edit as it now stands.

    `doubts` are the allowed places of the original where text is undone that may have been a requested change.
    """

    def __init__(self, judge: Judge, judgement: Judgement) -> None:
        self.judge, self.judgement = judge, judgement
        self.doubts: list[Span] = []
        self.surveys: dict[FilePair, Survey] = {}
        self._damaged_files = max(1, len(self.damaged()))

    def damaged(self) -> list[FilePair]:
        pairs = file_pairs(self.judge.original, self.judgement.edited, self.judgement.differences)
        return [pair for pair in pairs if pair.is_text and (self.damage(pair) or fault_in(self.judgement, pair))]

    def damage(self, pair: FilePair) -> list[Difference]:
        return pair.own(difference for _, difference in self.judgement.collateral)

    def survey(self, pair: FilePair) -> Survey:
        if pair not in self.surveys:
            self.surveys[pair] = Survey(self.judge, self.judgement, pair, self._damaged_files)
        return self.surveys[pair]

    def judged(self, texts: Mapping[FilePair, str]) -> Judgement:
        given = self.judgement.edited.contents()
        contents = given | {pair.new.name: save_like(pair.old, text) for pair, text in texts.items()}
        return self.judgement if contents == given else self.judge(contents)

    def doubt(self, pair: FilePair, span: Range) -> None:
        self.doubts.append(located(pair, span))

    def narrowed(self, survey: Survey, kept: Sequence[Patch] = ()) -> Iterator[Judgement]:
        """Judge the original with less and less of the edit's lines that have open text."""
        open_lines = survey.open_pieces()
        with_marks = [*open_lines, *survey.marks_beside(open_lines)]
        pieces = list(chain(*open_lines.values()))
        content = (
            piece for piece in pieces if piece in survey.shown or not survey.scope.is_syntax(survey.texts, piece)
        )
        versions = (survey.texts.applied({*own, *kept}) for own in (with_marks, open_lines, pieces, content))
        return (self.judged({survey.pair: text}) for text in dict.fromkeys(versions))

    def losses(self, earlier: Iterable[Difference]) -> list[Span]:
        """Locate each change that was requested before some damage was undone, and of which nothing is left."""
        kept = list(written_parts(difference for _, difference in self.judgement.requested))
        texts = {(part.kind, part.new.text) for part in kept if part.new.text}
        by_file: dict[str, list[Range]] = {}
        for part in kept:
            by_file.setdefault(part.old.source.name, []).append(old_span(part))
        places = {name: Cover(spans) for name, spans in by_file.items()}
        deleted = {part.old.span for part in kept if part.kind is ChangeKind.DELETED}
        losses = []
        for difference in earlier:
            place = places.get(difference.old.source.name)
            is_left = place and place.touches(old_span(difference), slack=1)
            if difference.kind is ChangeKind.MOVED and difference.old.span in deleted:
                is_left = False  # half of a move is a loss
            if not is_left and (difference.kind, difference.new.text) not in texts:
                losses.append(difference.old.source.locate(old_span(difference)))
        return losses

    def doubt_slips(self, survey: Survey) -> None:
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
                    self.doubt(survey.pair, line.old)


def fault_in(judgement: Judgement, pair: FilePair) -> int | None:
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


def located(pair: FilePair, span: Range) -> Span:
    size = len(pair.old.text)  # patches count a last newline that the file may lack
    return pair.old.locate((min(span[0], size), min(span[1], size)))


def old_span(difference: Difference) -> Range:
    return difference.old.span or (difference.old.position,) * 2


def _is_slip(old: str, new: str) -> bool:
    """Whether a line was dropped, or has one other letter or digit."""
    return not new or (len(old) == len(new) and sum(map(operator.ne, old, new)) == 1)


def _value_span(difference: Difference) -> Range | None:
    """Return all of the value in which a difference lies, if that has several lines."""
    node = difference.old.node
    span = node and difference.field and (node.field_spans().get(difference.field) or node.span)
    return span if span and "\n" in difference.old.source.text[span[0] : span[1]] else None
