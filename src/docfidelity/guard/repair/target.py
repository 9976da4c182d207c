"""What a repair has to arrive at, and the test of whether a candidate has."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence

from docfidelity.core.diff.difference import Difference
from docfidelity.core.diff.intern import Interner
from docfidelity.core.diff.overlooked.comments import COMMENTS
from docfidelity.core.model.transcript import Transcript
from docfidelity.core.model.tree import COMMENT, File
from docfidelity.core.model.values import exact
from docfidelity.core.results import ChangeKind
from docfidelity.guard.judge import Judge, Judgement


def written_parts(differences: Iterable[Difference]) -> Iterator[Difference]:
    """Yield the differences and all that they absorbed, but for consequences that have no text of their own."""
    for leader in differences:
        yield from (part for part in leader.flatten() if part is leader or part.counted or _is_written(part))


def is_whole_file(difference: Difference) -> bool:
    return difference.place.parent is None or isinstance(difference.node, File)


def _is_written(part: Difference) -> bool:
    # A derived field has no span of its own, and so is located at its node, where something else may have changed.
    is_derived = part.field in (part.node.derived or ())
    return part.old.text != part.new.text and (part.pinned or not is_derived)


class Target:
    """The original with the differences `keep` of an edit, and without its differences `drop`."""

    def __init__(self, judge: Judge, edit: Judgement, keep: Sequence[Difference], drop: Sequence[Difference]) -> None:
        self._judge, self.edit = judge, edit
        self.keep, self.drop = keep, drop
        self._interner = Interner()

    def is_reached(self, candidate: Judgement) -> bool:
        """Whether a candidate differs from the original by just `keep`, or from the edit by just `drop`.

        Either proves it. One of them can fail where a value depends on its surroundings, or where two records swapped
        places and either can be said to have moved. Only the second shows where a new record stands, so it alone
        counts where it can, which is with nothing to drop.
        """
        if not candidate.readable:
            return False
        parts = [part for part in written_parts(self.keep) if not isinstance(part.old.source, Transcript)]
        places_records = not self.drop and any(part.field is None for part in parts)
        shows_keep = not places_records and self._placed(candidate.differences) == self._placed(self.keep)
        if shows_keep and not any(part.node.kind == COMMENT for part in parts):
            return True
        rest = self._judge.between(candidate.edited, self.edit.edited)
        if self._contents(rest) == self._contents(self.drop):
            return True
        # Comments are paired by their text wherever they stand, so one can be rewritten on another's line.
        return shows_keep and not any(difference.field == COMMENTS for difference in rest)

    def is_part(self, candidate: Judgement) -> bool:
        """Whether a candidate has no difference but some of `keep`."""
        return self._placed(candidate.differences) <= self._placed(self.keep)

    def lacking(self, candidate: Judgement) -> list[Difference]:
        """Return those of `keep` that a candidate does not show."""
        absent = self._placed(self.keep) - self._placed(candidate.differences)
        return [one for one in self.keep if any(key in absent for key in self._placed([one]))]

    def _contents(self, differences: Iterable[Difference]) -> Counter[Hashable]:
        return Counter(map(self._content, written_parts(differences)))

    def _placed(self, differences: Iterable[Difference]) -> Counter[Hashable]:
        """Count differences by their whole content and by their place in the original."""
        return Counter((self._content(part), _place(part)) for part in written_parts(differences))

    def _content(self, part: Difference) -> Hashable:
        if part.field is not None or part.renamed:
            return part.kind, part.field, exact(part.before), exact(part.after)
        if part.kind is ChangeKind.MOVED:
            return part.kind, part.node.kind  # what changed in it is a difference of its own
        return part.kind, *(node and self._interner.id(node) for node in (part.old.node, part.new.node))


def _place(part: Difference) -> Hashable:
    """Return a difference's place in the original. Which of several equal records was deleted is left open."""
    if isinstance(part.old.source, Transcript) and part.field is None and part.new.node:
        # A rebuilt file need not equal the edit, so this has to show what a record that came or moved now follows.
        neighbour = part.old.neighbour if part.new.node.weight or part.new.node.children else None
        return part.old.source.name, part.old.parent and part.old.parent.span, neighbour and neighbour.span
    if part.field is None and part.kind in (ChangeKind.INSERTED, ChangeKind.DELETED):
        return part.old.source.name, part.old.parent and part.old.parent.span
    return part.old.source.name, part.old.span or part.node.span
