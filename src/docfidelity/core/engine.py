"""The shared engine: from two documents to a `Comparison`, through the stages `diff`, `assess` and `causes`."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from docfidelity.core.assess.fold import echoes, fold, is_echo
from docfidelity.core.assess.messages import to_change
from docfidelity.core.assess.score import tally
from docfidelity.core.assess.secrets import hide_copied_secrets
from docfidelity.core.assess.severity import severity_of
from docfidelity.core.assess.telling import grouped
from docfidelity.core.causes.attribute import explain
from docfidelity.core.diff import overlooked
from docfidelity.core.diff.difference import Difference
from docfidelity.core.diff.intern import Interner
from docfidelity.core.diff.walk import Walk
from docfidelity.core.limits import check_time
from docfidelity.core.load.document import Document
from docfidelity.core.model.readings import with_readings
from docfidelity.core.model.source import Source
from docfidelity.core.model.transcript import Transcript
from docfidelity.core.model.tree import File
from docfidelity.core.paths.index import SelectorIndex
from docfidelity.core.paths.place import Place
from docfidelity.core.plugin.breach import newly_broken
from docfidelity.core.plugin.domain import Options, capability
from docfidelity.core.plugin.hooks import Alignment, dispensable, graded_by, reviewed_by
from docfidelity.core.results import ChangeKind, Comparison, Problem, Severity, worst
from docfidelity.core.runtime import working

_NOWHERE = Source("")


def compare_documents(original: Document, edited: Document, options: Options) -> Comparison:
    """Compare two parsed documents. A hand-written `Domain` can return this from its `compare`."""
    if edited is original:
        return Comparison(1.0, original.domain)
    # Much is read only now, on both sides. The copy leaves the original as it is for other threads.
    with working(original.domain), with_readings(original.readings.copy(), keep=True):
        interner = original.interner().fork()
        weight, differences = _differences(original, edited, options, interner)
        if options.ignore:
            differences = _not_ignored(differences, options, original, interner)
        problems = _new_problems(original, edited)
        if not differences:
            return Comparison(1.0, original.domain, problems=problems)
        differences = sorted(_assessed(differences, original, interner), key=_document_order)
        with dispensable():
            _explain(differences, original, edited)
        changes = tuple(map(to_change, differences))
        if options.trace is not None:
            options.trace.extend(zip(changes, differences, strict=True))
        score, loss = tally(differences, weight, interner)
        return Comparison(score, original.domain, changes, problems, loss)


def _new_problems(original: Document, edited: Document) -> tuple[Problem, ...]:
    if not (broken := edited.problems()):
        return ()
    texts = [source for source in original.sources.values() if not source.binary]
    problems = newly_broken(original.problems(), broken)
    return tuple(attrs.evolve(problem, message=hide_copied_secrets(problem.message, texts)) for problem in problems)


def _differences(
    original: Document, edited: Document, options: Options, interner: Interner
) -> tuple[float, list[Difference]]:
    """Return the original's weight, and all differences."""
    alignment = Alignment(original, edited, interner)
    old, new = alignment.roots()
    top = Place(old)
    top.memo = original.memo
    walk = Walk(interner, options.tolerance, alignment)
    differences = walk.differences(top, original.main or _NOWHERE, new, edited.main or _NOWHERE)
    differences += overlooked.differences(top, original, edited, differences)
    return interner.total(original.root) + alignment.added_weight, differences


def _not_ignored(
    differences: list[Difference], options: Options, original: Document, interner: Interner
) -> list[Difference]:
    """Drop what the caller ignores, and the values that are derived from it.

    A derived value that is graver than its source stays: ignoring coordinates does not ignore an inverted molecule.
    """
    index = SelectorIndex(options.ignore)
    ignored = {difference for difference in differences if _is_ignored(difference, index)}
    for cause, derived in echoes(differences).items():
        if cause in ignored and not is_echo(cause):
            gravest = _severity(cause, original, interner)
            ignored.update(echo for echo in derived if worst(_severity(echo, original, interner), gravest) is gravest)
    return [difference for difference in differences if difference not in ignored]


def _is_ignored(difference: Difference, ignore: SelectorIndex) -> bool:
    if difference.kind is ChangeKind.INVALID:
        return False
    targets = [difference.target]
    if difference.destination:
        targets.append(difference.target._replace(place=difference.destination))
    return all(map(ignore.covers, targets))


def _assessed(differences: list[Difference], original: Document, interner: Interner) -> Iterator[Difference]:
    """Grade the differences, and yield them as their domains tell them."""

    def domain_name(difference: Difference) -> str | None:
        return None if difference.field in overlooked.FIELDS else original.handler_of(difference.old.source).name

    yield from (one for one in differences if one.field in overlooked.FIELDS)
    for group in grouped(differences, domain_name).values():
        for difference in group:
            difference.severity = _severity(difference, original, interner)
        yield from reviewed_by(original.handler_of(group[0].old.source), fold(group, interner))


def _severity(difference: Difference, original: Document, interner: Interner) -> Severity:
    check_time()
    domain = original.handler_of(difference.old.source)
    if severity := graded_by(domain, difference):
        return severity
    weight = max(interner.total(difference.node), isinstance(difference.node, File))
    return severity_of(difference, capability(domain, "rules") or {}, weight)


def _document_order(difference: Difference) -> tuple[str, int, int]:
    old, new = difference.old, difference.new
    source = old.source if old.source.name or old.node else new.source
    return source.name, old.position, new.position


def _explain(differences: list[Difference], original: Document, edited: Document) -> None:
    """Give the differences their likely causes, a file at a time."""
    in_transcripts: dict[tuple[Source, Source], list[Difference]] = {}
    for difference in differences:
        if isinstance(difference.old.source, Transcript) and isinstance(difference.new.source, Transcript):
            in_transcripts.setdefault((difference.old.source, difference.new.source), []).append(difference)
    for transcripts, group in in_transcripts.items():
        explain(group, *transcripts)
    if original.main and edited.main:
        if own := [difference for difference in differences if not isinstance(difference.node, File)]:
            explain(own, original.main, edited.main)
        return
    by_file: dict[str, list[Difference]] = {}
    for difference in differences:
        for name in dict.fromkeys(side.source.name for side in (difference.old, difference.new) if side.node):
            by_file.setdefault(name, []).append(difference)
    for name, group in by_file.items():
        old, new = original.sources.get(name), edited.sources.get(name)
        if old and new and old.content != new.content:
            explain(group, old, new)
