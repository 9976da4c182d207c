"""A policy tied to one original: sorts an edit's differences into requested and collateral, and says what it lacks."""

from __future__ import annotations

import copy
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from typing import Any

import attrs

from docfidelity.core.assess.messages import clip
from docfidelity.core.assess.secrets import hide_secrets, secrets_in
from docfidelity.core.diff.difference import Difference
from docfidelity.core.errors import PolicyError
from docfidelity.core.load.document import Document
from docfidelity.core.model.source import Source
from docfidelity.core.model.tree import COMMENT, VALUE
from docfidelity.core.model.values import show
from docfidelity.core.paths.index import SelectorIndex
from docfidelity.core.paths.place import ROOT_PATH, Memo, Place
from docfidelity.core.paths.selector import Selector, Target
from docfidelity.core.results import ChangeKind
from docfidelity.guard.policy.checks import keep
from docfidelity.guard.policy.checks.allow import AllowCheck, LineIndex
from docfidelity.guard.policy.checks.base import Baseline, Check, Edit
from docfidelity.guard.policy.checks.convert import ConvertCheck
from docfidelity.guard.policy.checks.expect import ExpectCheck
from docfidelity.guard.policy.checks.order import SortedCheck, UniqueCheck
from docfidelity.guard.policy.checks.recasting import Recasting
from docfidelity.guard.policy.checks.regroup import RegroupCheck
from docfidelity.guard.policy.checks.replace import ReplaceCheck
from docfidelity.guard.policy.checks.survey import Survey
from docfidelity.guard.policy.checks.value import ValueCheck
from docfidelity.guard.policy.lines import EditedLines, named_lines
from docfidelity.guard.policy.rules import (
    Allow,
    Convert,
    Expect,
    Regroup,
    Replace,
    Requirement,
    Shortfall,
    Sorted,
    Unique,
)
from docfidelity.guard.policy.sections import arrivals
from docfidelity.guard.policy.values.notation import Patch

_CHECKS: dict[type, Callable[[Any, Document], Check[Any]]] = {
    Allow: AllowCheck,
    Expect: lambda rule, original: (ValueCheck if rule.has_value else ExpectCheck)(rule, original),
    Replace: ReplaceCheck,
    Sorted: SortedCheck,
    Unique: UniqueCheck,
    Regroup: RegroupCheck,
    Convert: ConvertCheck,
}
_HEADER = "header"
_COUNT = re.compile(r"(?i:(?<![a-z])(?:count|total|number ?of|nrows))|[a-z](?:Count|Total)")


@contextmanager
def about(rule: object) -> Iterator[None]:
    """Mark a `PolicyError` with the rule that it is about."""
    try:
        yield
    except PolicyError as error:
        error.rule = rule
        raise


class Rules:
    """The rules of a policy, each checked against the original."""

    def __init__(
        self, original: Document, allow: Iterable[Allow], protect: Iterable[str], require: Iterable[Requirement]
    ) -> None:
        self.baseline = Baseline(original)
        self.checks: list[Check[Any]] = []
        self.protected: list[Selector] = []
        for rule in (*allow, *require):
            with about(rule):
                make = next(_CHECKS[cls] for cls in type(rule).__mro__ if cls in _CHECKS)
                self.checks.append(make(rule, original))
        for text in protect:
            with about(text):
                self.protected.append(Selector(text))
        self._protection = SelectorIndex(self.protected)
        self._bind(original)
        self._by_lines = LineIndex(self.checks)
        self._by_path = [check for check in self.checks if check.goes_by_path and check not in self._by_lines]
        self._reaches = SelectorIndex([check.reach or Selector(ROOT_PATH) for check in self._by_path])
        self._by_field: dict[str, list[Check[Any]]] = {}
        for check in self.checks:
            for path in check.fields if isinstance(check, ReplaceCheck) else ():
                self._by_field.setdefault(path, []).append(check)
        self._sorts = [check for check in self.checks if isinstance(check, SortedCheck)]

        self.recasting: Recasting[Any] | None = None
        """The rule under which the edit's files are new ones, if there is one."""
        for check in self.checks:
            if isinstance(check, Recasting):
                with about(check.rule):
                    self.recasting = check.joined(self.recasting)
        self.allows_anything = bool(self.checks)
        self.keeps_order = bool(self._sorts)

    def _bind(self, original: Document) -> None:
        """Find what each selector picks, and raise `PolicyError` for one that picks nothing."""
        top = Place(original.root)
        top.memo = Memo(lambda _: True)
        for selector, picks in zip(self.protected, self._existing(top, self.protected, ()), strict=True):
            with about(selector.text):
                _ensure(selector, picks, original, insertion=False)
        deleting = [check.selector for check in self.checks if isinstance(check, ExpectCheck) and check.deletes_each]
        survey = Survey(original, self._is_protected, SelectorIndex(deleting).covers)
        placed = [(check, check.selector) for check in self.checks if check.selector]
        existing = [selector.existing(insertion=check.inserts) for check, selector in placed]
        needed = [n for n, (check, _) in enumerate(placed) if check.needs_picks]
        for (check, selector), picks in zip(placed, self._existing(top, existing, needed), strict=True):
            with about(check.rule):
                _ensure(selector, picks, original, insertion=check.inserts)
                if check.needs_picks:
                    check.bind(picks, survey)

    @staticmethod
    def _existing(top: Place, selectors: Sequence[Selector], needed: Iterable[int]) -> list[list[Target]]:
        return SelectorIndex([selector.existing() for selector in selectors]).find(top, wholly=set(needed))

    @property
    def scopes(self) -> list[tuple[Selector | None, Allow | None]]:
        """Where a change may be that the baseline does not hold: each selector, with its rule if that is an `Allow`."""
        return [
            (check.selector, check.rule_in(self.baseline) if isinstance(check, AllowCheck) else None)
            for check in self.checks
            if check.is_open_in(self.baseline)
        ]

    def on(self, baseline: Baseline) -> Rules:
        """Return the same rules for edits that are compared with a document made from the original."""
        rules = copy.copy(self)
        rules.baseline = baseline
        return rules

    def locate(self, place: Place) -> Place:
        """Return the original's place, which selectors read, for one of the document that edits are compared with."""
        return self.baseline.locate(place)

    def orders(self, place: Place) -> bool:
        """Whether a record's position among its siblings is asked for."""
        return any(check.picks(self.locate(place)) for check in self._sorts)

    def rule_on(self, edited: Document, differences: Sequence[Difference]) -> Ruling:
        base = self.baseline.document
        lines = EditedLines(base, edited, differences, named_lines(base, (rule for _, rule in self.scopes)))
        return Ruling(self, Edit(edited, self.baseline, differences, lines.within, self.keeps_order), differences)

    def near(self, part: Difference) -> list[Check[Any]]:
        """Return the checks that a difference may concern."""
        positions = self._reaches.near(part.target, below=part.field is None)
        writers = (one.owner for one in self.baseline.written_at(part) if isinstance(one.owner, ReplaceCheck))
        by_path = map(self._by_path.__getitem__, positions)
        by_field = self._by_field.get(part.target.path, ()) if self._by_field else ()
        return list(dict.fromkeys([*by_path, *self._by_lines.near(part, self.baseline), *writers, *by_field]))

    def _is_protected(self, target: Target) -> bool:
        return any(self.protected[n].covers(target) for n in self._protection.near(target))

    def protects(self, part: Difference) -> bool:
        """Whether a difference changes something protected, or takes it away or brings it with an ancestor."""
        if not self.protected:
            return False
        if self.baseline.is_foreign:
            return True
        if part.field is not None or (part.kind is ChangeKind.MOVED and not part.destination):
            return self._is_protected(part.target)
        places = [part.place, *([part.destination] if part.destination else [])]
        if part.new.node and part.kind is ChangeKind.MODIFIED:
            places.append(Place(part.new.node, part.place.parent, part.place.index, 1))
        return self.protects_within(places)

    def protects_within(self, places: Iterable[Place]) -> bool:
        """Whether anything at or below one of the places is protected."""
        near = (
            (self.protected[n], place) for place in places for n in self._protection.near(Target(place), below=True)
        )
        return any(selector.reaches_into(place) for selector, place in near)


def _ensure(selector: Selector, picks: Sequence[Target], original: Document, *, insertion: bool) -> None:
    if not picks:
        selector.check(original.root, insertion=insertion)
    selector.check_exceptions(original.root)


class Ruling:
    """What the rules say of one edit. `missing` has the requirements that it does not meet."""

    def __init__(self, rules: Rules, edit: Edit, differences: Sequence[Difference]) -> None:
        self._rules, self._edit = rules, edit
        self._located = {
            _key(part): _located(part, rules, sure=difference.sure)
            for difference in differences
            for part in difference.flatten()
        }
        arriving = arrivals(list(self._located.values())) if rules.protected else ()
        self._intruders = {part for part, places in arriving if rules.protects_within(places)}
        near: dict[Check[Any], list[Difference]] = {check: [] for check in rules.checks}
        for part in self._located.values():
            for check in rules.near(part):
                near[check].append(part)
        self._admitters: dict[Difference, list[Check[Any]]] = {}
        admitted = {check: check.admitted(parts, edit) for check, parts in near.items() if parts}
        for check, parts in admitted.items():
            for part in dict.fromkeys(parts):
                self._admitters.setdefault(part, []).append(check)
        self._unkept: set[Difference] = set()
        unkept = {check: self._hold_to_keep(check, parts, edit) for check, parts in admitted.items() if check.keep}
        for part, checks in self._admitters.items():
            if part.kind is ChangeKind.DELETED and part.field is None and not rules.protects(part):
                edit.removed[part.place.path] = [check for check in checks if not check.is_wildcard]
        self._remove_comments(edit)
        self._follow_counts(edit)
        missing = []
        for check, parts in near.items():
            shortfalls = check.shortfalls(parts, edit)
            if isinstance(check.rule, Requirement) and (shortfalls is not None or unkept.get(check)):
                missing.append(attrs.evolve(check.rule, shortfalls=(*(shortfalls or ()), *unkept.get(check, ()))))
        self.missing: tuple[Requirement, ...] = tuple(missing)
        self.corrections: list[tuple[Source, Patch]] = edit.corrections
        self.advice = [one for check, own in unkept.items() if isinstance(check.rule, Allow) for one in own]
        """Why changes are collateral that lie in an allowed place."""

    def _remove_comments(self, edit: Edit) -> None:
        """Admit the loss of the comments inside a record that has to go, or at the end of its line."""
        deleted = [part for part in self._located.values() if part.kind is ChangeKind.DELETED and part.field is None]
        removers: list[Check[Any]] = []
        file, end = None, 0
        for part in sorted(deleted, key=lambda part: (part.old.source.name, part.old.position)):
            source, span = part.old.source, part.old.span
            if required := [one for one in edit.removed.get(part.place.path, ()) if one.takes_comments]:
                removers, file, end = required, source, source.line_span(source.line_at(span[1] - 1))[1] if span else 0
            elif part.node.kind == COMMENT and span and source is file and span[0] < end:
                self._admitters.setdefault(part, []).extend(removers)

    def _follow_counts(self, edit: Edit) -> None:
        """Admit a stated number of records that was right, and follows those that were asked to come or go."""
        stated = [part for part in self._located.values() if part not in self._admitters and _states_count(part)]
        growth: Counter[str] = Counter()
        askers: dict[str, list[Check[Any]]] = {}
        for part, checks in self._admitters.items() if stated else ():
            if checks and part.came_or_went:
                growth[part.node.label] += 1 if part.kind is ChangeKind.INSERTED else -1
                askers[part.node.label] = checks
        counts = Counter(node.label for node in edit.baseline.document.root.walk()) if growth else growth
        for part, label in product(stated, growth):
            if (show(part.before), show(part.after)) == (str(counts[label]), str(counts[label] + growth[label])):
                self._admitters[part] = askers[label]

    def _hold_to_keep(self, check: Check[Any], parts: Iterable[Difference], edit: Edit) -> list[Shortfall]:
        """Withdraw a check's leave from the differences that do not keep what it names."""
        # To an `Allow`, keeping is a condition, and what another rule admits without it is none of its business.
        free = isinstance(check.rule, Allow)
        own = [part for part in parts if not free or all(map(_rewords, self._admitters[part]))]
        shortfalls = []
        for breach in keep.breaches(own, check.keep):
            for part in breach.differences:
                self._admitters[part] = [other for other in self._admitters[part] if not (free or other is check)]
                self._unkept.add(part)
            edit.corrections.extend(keep.restored_numbers(breach) if "numbers" in check.keep else ())
            first = breach.differences[0]
            fault = (
                "must keep what it holds"
                if any(map(secrets_in, breach.differences))
                else clip(hide_secrets(str(breach)), 160)
            )
            shortfalls.append(Shortfall(keep.holder(first).path, fault))
        return shortfalls

    def requested(self, difference: Difference) -> bool:
        """Whether a difference of this edit, with all that it stands for, was asked for."""
        parts = [self._located[_key(part)] for part in difference.flatten()]
        if any(part.kind is ChangeKind.INVALID or self._rules.protects(part) for part in parts):
            return False
        if not self._intruders.isdisjoint(parts):
            return False
        refused = [part for part in parts if not self._admitters.get(part)]
        if not refused:
            return True
        if gap := difference.gap:
            whole = attrs.evolve(parts[0], place=self._rules.locate(gap), field=None, parts=())
            allowing = (check for check in self._rules.near(whole) if isinstance(check, AllowCheck))
            return any(check.admitted([whole], self._edit) for check in allowing)
        if self._unkept.intersection(refused):
            return False
        leader = parts[0]
        if checks := self._admitters.get(leader):
            # A place that is named stands for its consequences, but not for all else that is told with it.
            reach = {self._located[_key(part)] for part in difference.reach}
            if not all(check.strict for check in checks):
                return reach.isdisjoint(refused)
            return all((_follows(part, leader) and part not in reach) or _is_heading(part) for part in refused)
        cells = [part for part in parts if part.counted and not _is_heading(part)]
        asked = (any(check.explicit for check in self._admitters.get(cell, ())) for cell in cells)
        return _is_heading(leader) and bool(cells) and all(asked)


def _rewords(check: Check[Any]) -> bool:
    """Whether a check admits a change of wording, and not one in particular."""
    rule = check.rule
    return bool(check.keep) or (isinstance(rule, Expect) and rule.each and not (check.explicit or rule.has_value))


def _states_count(part: Difference) -> bool:
    name = part.node.label if part.field == VALUE else part.field
    holder = part.place.parent if part.field == VALUE else part.place
    in_record = holder is not None and any(above.node.weight for above in holder.lineage() if above.parent)
    return part.kind is ChangeKind.MODIFIED and not in_record and _COUNT.search(name or "") is not None


def _key(part: Difference) -> Hashable:
    """Tell a difference from the others, whichever parts it is given."""
    return part.place, part.kind, part.field, part.old.span, part.new.span, id(part.before), id(part.after)


def _located(part: Difference, rules: Rules, *, sure: bool) -> Difference:
    place = rules.locate(part.place)
    if place is part.place and part.sure >= sure:
        return part
    destination = part.destination and rules.locate(part.destination)
    return attrs.evolve(part, place=place, destination=destination, sure=sure or part.sure)


def _follows(part: Difference, leader: Difference) -> bool:
    """Whether a part only repeats the difference that stands for it."""
    return not part.counted or (part.old.span, part.new.span) == (leader.old.span, leader.new.span) != (None, None)


def _is_heading(part: Difference) -> bool:
    """Whether a difference is the title of a column that came or went."""
    came_or_went = part.kind in (ChangeKind.INSERTED, ChangeKind.DELETED)
    return came_or_went and part.place.parent is not None and part.place.parent.node.kind == _HEADER
