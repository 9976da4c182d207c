"""What `Regroup` and `Convert` share: the edit's files are new, so both sides are first made comparable."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs

from docfidelity.core.format import Format
from docfidelity.core.limits import Limits
from docfidelity.core.load.document import Document
from docfidelity.core.load.inputs import Files
from docfidelity.core.model.source import Source
from docfidelity.core.model.tree import Node, invalid
from docfidelity.core.paths.place import Place
from docfidelity.core.results import Problem
from docfidelity.guard.policy.checks.base import Baseline, Check, R
from docfidelity.guard.policy.rules import Shortfall


class Recast(NamedTuple):
    """An edit of new files, and what to compare it with."""

    baseline: Baseline
    edited: Document
    parts: Sequence[Document] = ()
    """The edit's files as their domain reads them, if `edited` is only a list of their records."""
    shortfalls: Sequence[Shortfall] = ()
    remarks: Sequence[Problem] = ()


class Recasting(Check[R]):
    """A rule under which the edit's files are new ones, which cannot be compared with the original's as they stand."""

    @property
    def model(self) -> Source:
        """The file as which the edit's files are decoded."""
        return next(iter(self.original.sources.values()))

    @property
    def names(self) -> tuple[str, ...]:
        """The names, or glob patterns, of the files that an editor has to return."""
        return ()

    def joined(self, other: Recasting[Any] | None) -> Recasting[Any]:
        """Return the one check that does the work of this one and an earlier one."""
        raise NotImplementedError

    def new_problems(self, recast: Recast, limits: Limits) -> list[Problem]:
        """Return the invariants that the new files break, and the original does not."""
        known = {problem.rule for _, problem in self.original.problems()}
        broken = [problem for part in recast.parts for _, problem in part.problems() if problem.rule not in known]
        return [*broken, *recast.remarks]

    def recast(self, baseline: Baseline, files: Files, limits: Limits) -> Recast:
        raise NotImplementedError


_RECORDS = Format("records", lambda source: (), patterns=())


def listed(
    baseline: Baseline,
    olds: Sequence[tuple[Node, Place]],
    news: Sequence[tuple[Node, Place]],
    parts: Sequence[Document],
    shortfalls: Sequence[Shortfall] = (),
    others: Sequence[Source] = (),
) -> Recast:
    """Return the two sides as plain lists of records. Each record comes with the place that it was read from."""
    origins = dict(olds)
    holder = Counter(place.parent for _, place in olds).most_common(1)

    def locate(place: Place) -> Place:
        if place.parent is None:
            return baseline.locate((holder and holder[0][0]) or Place(baseline.document.root))
        if place.node in origins:
            return baseline.locate(origins[place.node])
        return Place(place.node, locate(place.parent), place.index, place.insertion)

    sources = {name: source for part in parts for name, source in part.sources.items()}
    sources |= {source.name: source for source in others}
    old, new = (Node("document", children=[node for node, _ in side], weight=0) for side in (olds, news))
    document = Document(_RECORDS, baseline.document.sources, old)
    flat = attrs.evolve(baseline, document=document, locate=locate, flat=True)
    return Recast(flat, Document(_RECORDS, sources, new), parts, shortfalls)


def unreadable(baseline: Baseline, files: Files, name: str, reason: str, line: int = 0) -> Recast:
    """Return an edit that is one fault, in one of its files."""
    like = next(iter(baseline.document.sources.values()))
    sources = {file: Source(content, file, like=like) for file, content in files.items()}
    source = sources.get(name) or Source("", name)
    fault = invalid(
        f"{name}: {reason}" if len(files) > 1 and name else reason, None if source.binary else source.line_span(line)
    )
    document = Document(_RECORDS, baseline.document.sources, Node("document"))
    return Recast(Baseline(document, flat=True), Document(_RECORDS, sources, fault, main=source))
