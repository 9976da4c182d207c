"""Judges edits of one original by one policy."""

from __future__ import annotations

from typing import Literal

import attrs

from docfidelity.core.assess.messages import to_change
from docfidelity.core.diff.difference import Difference, Side
from docfidelity.core.errors import PolicyError
from docfidelity.core.load.document import Document
from docfidelity.core.load.read import read_edited
from docfidelity.core.model.source import Source
from docfidelity.core.model.tree import Node
from docfidelity.core.paths.place import Place
from docfidelity.core.paths.selector import Selector
from docfidelity.core.plugin.domain import Options
from docfidelity.core.results import Change, ChangeKind, Comparison, Problem, ProblemSeverity, Span
from docfidelity.core.runtime import working
from docfidelity.guard.policy.binding import Rules, Ruling
from docfidelity.guard.policy.echoes import detach_false_echoes
from docfidelity.guard.policy.rules import Requirement

Finding = tuple[Change, Difference]
Layout = Literal["restore", "accept", "reject"]


@attrs.frozen(eq=False)
class Judgement:
    """A verdict together with the trees behind it."""

    edited: Document
    comparison: Comparison
    findings: list[Finding]
    requested: list[Finding]
    collateral: list[Finding]
    missing: tuple[Requirement, ...]
    ruling: Ruling

    @property
    def differences(self) -> list[Difference]:
        return [difference for _, difference in self.findings]

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.comparison.problems if problem.severity is ProblemSeverity.ERROR]

    @property
    def readable(self) -> bool:
        return all(change.kind is not ChangeKind.INVALID for change in self.comparison.changes)

    @property
    def ok(self) -> bool:
        return not (self.collateral or self.missing or self.errors)


@attrs.frozen(eq=False)
class Judge:
    """Sorts the changes of an edit by a policy."""

    original: Document
    rules: Rules
    options: Options
    layout: Layout = "restore"

    def __call__(self, document: object) -> Judgement:
        with working():
            return self.of(read_edited(document, self.original, self.options.limits))

    def of(self, edited: Document) -> Judgement:
        """Judge an edit that is already read."""
        with working():
            comparison, findings = self._compare(self.original, edited)
            told = [difference for _, difference in findings]
            if hidden := detach_false_echoes(self.original, edited, told, self._differences):
                findings += [(to_change(difference), difference) for difference in hidden]
                comparison = attrs.evolve(comparison, changes=tuple(change for change, _ in findings))
            ruling = self.rules.rule_on(edited, [difference for _, difference in findings])
            requested: list[Finding] = []
            collateral: list[Finding] = []
            for finding in findings:
                (requested if ruling.requested(finding[1]) else collateral).append(finding)
        return Judgement(edited, comparison, findings, requested, collateral, ruling.missing, ruling)

    def between(self, one: Document, other: Document) -> list[Difference]:
        """Return the differences between two edits."""
        return [difference for _, difference in self._compare(one, other)[1]]

    def _differences(self, document: object) -> list[Difference]:
        return self.between(self.original, read_edited(document, self.original, self.options.limits))

    def _compare(self, original: Document, edited: Document) -> tuple[Comparison, list[Finding]]:
        trace: list[Finding] = []
        comparison = self.original.handler.compare(original, edited, attrs.evolve(self.options, trace=trace))
        traced = {id(change): difference for change, difference in trace}
        return comparison, [
            (change, traced.get(id(change)) or _from_path(change, original, edited)) for change in comparison.changes
        ]


def _from_path(change: Change, original: Document, edited: Document) -> Difference:
    """Rebuild the difference behind a change of a domain that does its own comparing."""
    place, field = Place(original.root), None
    try:
        if change.kind is ChangeKind.INSERTED:
            parent, _, step = change.path.rpartition("/")
            host = next(Selector(parent or ".").find(original.root), None)
            label, _, count = step.removesuffix("]").partition("[+")
            place = Place(Node(label), host.place if host else place, 0, int(count or 1))
        elif target := next(Selector(change.path).find(original.root), None):
            place, field = target.place, target.field
    except (PolicyError, ValueError):
        pass  # left at the root, only a policy that allows everything admits it
    after = None if change.after is None else Node(place.node.kind, {field or "value": change.after})
    old = _side(original, change.original, None if place.insertion else place.node)
    return Difference(change.kind, place, old, _side(edited, change.edited, after), field, change.before, change.after)


def _side(document: Document, span: Span | None, node: Node | None) -> Side:
    source = document.main or document.sources.get(span.file if span else "") or Source("")
    return Side(source, node, (source.from_raw(span.start), source.from_raw(span.end)) if span and span.line else None)
