"""`Expect` without a value: something, or each thing, has to change."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence

from docfidelity.core.diff.difference import Difference
from docfidelity.core.load.document import Document
from docfidelity.core.model.values import show
from docfidelity.core.paths.selector import Selector, Target
from docfidelity.core.results import ChangeKind
from docfidelity.guard.policy.checks.base import Check, Edit, selects
from docfidelity.guard.policy.checks.survey import Survey
from docfidelity.guard.policy.rules import Expect, Shortfall

_CHANGES = frozenset({ChangeKind.MODIFIED, ChangeKind.INSERTED, ChangeKind.DELETED})  # a move leaves a record as it is


class ExpectCheck(Check[Expect]):
    selector: Selector

    def __init__(self, rule: Expect, original: Document) -> None:
        super().__init__(rule, original)
        self.inserts = rule.kinds == frozenset({ChangeKind.INSERTED})
        self.strict = False
        self.takes_comments = rule.each
        self.deletes_each = rule.each and rule.kinds == frozenset({ChangeKind.DELETED})
        self.keep = rule.keep
        existing = len(self.selector.existing(insertion=self.inserts).steps)
        self.new_steps = self.selector.steps[existing:]
        """The steps from the first insertion on. If there are any, the picks are the parents of what is to come."""
        self.explicit = bool(rule.kinds or self.new_steps)
        self.picks: list[Target] = []
        self.is_barred = False
        """Whether all that the selector picks is protected."""

    @property
    def needs_picks(self) -> bool:
        return self.rule.each

    def bind(self, picks: Sequence[Target], survey: Survey) -> None:
        # What is protected is exempt. If that is everything, the policy contradicts itself and nothing passes.
        self.picks = [pick for pick in picks if not survey.is_protected(pick)]
        self.is_barred = not self.picks
        self.picks = self.picks or list(picks)
        if self.new_steps:
            name = self.new_steps[0].name or ""
            self.picks = [pick for pick in self.picks if not pick.field and pick.place.node.fields.get(name) is None]

    def admitted(self, parts: Sequence[Difference], edit: Edit) -> list[Difference]:
        chosen = [part for part in self.of_kinds(parts) if selects(self.selector, part) or self.brings(part)]
        return chosen + self.titles(parts, chosen)

    def titles(self, parts: Sequence[Difference], chosen: Sequence[Difference]) -> list[Difference]:
        """Return the title of the one column whose cells come or go, where rows hold plain cells as in Markdown."""
        columns = {_column(part) for part in chosen if part.node.kind == "cell"} - {None}
        titles = (part for part in parts if part.place.parent and part.place.parent.node.kind == "header")
        once = {column: part for part in titles if (column := _column(part)) in columns}
        tables = {
            part.place.parent.parent.path for part in once.values() if part.place.parent and part.place.parent.parent
        }
        return [*once.values(), *(part for part in parts if part.field == "align" and part.place.path in tables)]

    def of_kinds(self, parts: Sequence[Difference]) -> list[Difference]:
        return [part for part in parts if not self.rule.kinds or part.kind in self.rule.kinds]

    def brings(self, part: Difference) -> bool:
        """Whether a difference is the new record in which the selector picks something, as `row[+]/price` does."""
        is_new_record = part.kind is ChangeKind.INSERTED and part.field is None and not part.sure
        wanted = is_new_record and len(self.new_steps) > 1 and self.new_steps[0].takes_node(part.place)
        return wanted and any(self.selector.within(part.place))

    def shortfalls(self, parts: Sequence[Difference], edit: Edit) -> list[Shortfall] | None:
        hits = [part for part in self.of_kinds(parts) if self.selector.covers(part.target) or self.brings(part)]
        if not self.rule.each:
            return None if hits else []
        if self.new_steps:
            return self.without_insertion(hits, edit) or (None if hits else [])
        return list(self._unchanged(hits, edit)) or (None if hits or any(edit.removed.values()) else [])

    def without_insertion(self, hits: Sequence[Difference], edit: Edit) -> list[Shortfall]:
        """Return the picked parents that gained nothing."""
        gained = {above.path for part in hits if part.kind is ChangeKind.INSERTED for above in part.place.lineage()}
        lacking = (
            pick for pick in self.picks if pick.place.path not in gained and not edit.is_removed(pick.place, self)
        )
        return [Shortfall(pick.path, f"must gain {self.new_steps[0].name or 'something'}") for pick in lacking]

    def _unchanged(self, hits: Sequence[Difference], edit: Edit) -> Iterator[Shortfall]:
        kinds = self.rule.kinds or _CHANGES
        hits = [hit for hit in hits if hit.kind in kinds]
        only_deletes = kinds == frozenset({ChangeKind.DELETED})
        gone = {hit.target.path for hit in self._losses(hits)}
        changed = set() if only_deletes else {path for hit in hits for path in _paths_to(hit)}
        picks = [pick for pick in self.picks if not edit.is_removed(pick.place, self)]
        # Unless deletion is asked for, or is all that happens, a dropped record is no reworded one.
        may_go = ChangeKind.DELETED in (self.rule.kinds or ()) or all(pick.path in gone for pick in picks)
        for pick in picks:
            if pick.path in gone and not may_go:
                yield Shortfall(pick.path, "must be changed, not deleted")
            elif pick.path not in gone and pick.path not in changed:
                yield Shortfall(pick.path, "is still there" if only_deletes else "is unchanged")

    def _losses(self, hits: Sequence[Difference]) -> Iterator[Difference]:
        """Yield the differences that empty a field, or delete a node that no new one stands in for."""
        inserted = (hit for hit in hits if hit.kind is ChangeKind.INSERTED and not self.rule.kinds)
        refilled = {hit.place.parent.path for hit in inserted if hit.place.parent}
        for hit in hits:
            if hit.field is not None:
                is_lost = hit.new.node is None or not show(hit.new.node.fields.get(hit.field))
            else:
                is_lost = hit.kind is ChangeKind.DELETED and not (
                    hit.place.parent and hit.place.parent.path in refilled
                )
            if is_lost:
                yield hit


def _column(part: Difference) -> Hashable:
    """Tell the column of a cell that came or went: by its table, and its position on the side that has it."""
    side, row = part.new if part.new.node else part.old, part.place.parent
    if not (part.came_or_went and row and row.parent and side.parent and side.node):
        return None
    return row.parent.path, part.kind, list(side.parent.children).index(side.node)


def _paths_to(difference: Difference) -> list[str]:
    return [difference.target.path, *(above.path for above in difference.place.lineage())]
