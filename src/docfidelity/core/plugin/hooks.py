"""Calls a domain's hooks during a comparison, and sees to it that none of them loses a difference.

A hook only makes the report better. So where one fails, the comparison goes on as if the domain had none.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from docfidelity.core.assess.telling import standing
from docfidelity.core.diff.conservation import hidden_by
from docfidelity.core.diff.difference import Difference
from docfidelity.core.diff.intern import Interner
from docfidelity.core.diff.pairing import Key
from docfidelity.core.errors import LimitExceeded, MissingExtra
from docfidelity.core.model.source import Source
from docfidelity.core.model.tree import INVALID, File, Node
from docfidelity.core.plugin.domain import Domain, capability
from docfidelity.core.results import ChangeKind, Severity

if TYPE_CHECKING:
    from docfidelity.core.load.document import Document

Aligner = Callable[[Node, Node], tuple[Node, Node]]
Reviewer = Callable[[list[Difference]], Iterable[Difference] | None]

_STRICT: ContextVar[bool] = ContextVar("strict_hooks", default=False)


@contextmanager
def strict_hooks(*, strict: bool = True) -> Iterator[None]:
    """Within this, a hook that fails or loses a difference fails the comparison. For tests of a domain."""
    token = _STRICT.set(strict)
    try:
        yield
    finally:
        _STRICT.reset(token)


@contextmanager
def dispensable() -> Iterator[None]:
    """Go on after this block if it fails, unless a limit or a missing extra stopped it."""
    try:
        yield
    except Exception as error:
        if _STRICT.get() or isinstance(error, LimitExceeded | MissingExtra):
            raise


class Alignment:
    """Guides one walk over two documents by their domains' `pair_by`, `align` and `align_pairs`."""

    def __init__(self, original: Document, edited: Document, interner: Interner) -> None:
        self._original = original
        self._edited = edited
        self._interner = interner
        self.added_weight = 0.0
        """What the original has gained by being aligned, such as atoms that were built only now."""

    def roots(self) -> tuple[Node, Node]:
        original, edited = self._original, self._edited
        align = capability(original.handler, "align")
        if not (align and original.is_one_tree):
            return original.root, edited.root
        old, new = self._aligned(align, original.body, edited.body)
        return original.with_extras(old), edited.with_extras(new)

    def keys(self, source: Source) -> Mapping[str, Sequence[Key]]:
        return capability(self._original.handler_of(source), "pair_by") or {}

    def align_files(self, old: File, new: File) -> tuple[Node, Node]:
        assert old.source and new.source
        domain = self._original.handler_of(old.source)
        aligned_already = self._original.is_one_tree and domain is self._original.handler
        align = capability(domain, "align")
        if not align or aligned_already or domain is not self._edited.handler_of(new.source):
            return old.root, new.root
        return self._aligned(align, old.root, new.root)

    def align_nodes(self, source: Source, old: Node, new: Node) -> tuple[Node, Node]:
        domain = self._original.handler_of(source)
        aligners = capability(domain, "align_pairs")
        if aligners and old.kind == new.kind and old.kind in aligners:
            return self._aligned(aligners[old.kind], old, new)
        return old, new

    def _aligned(self, align: Aligner, old: Node, new: Node) -> tuple[Node, Node]:
        if new.kind == INVALID:
            return old, new
        with dispensable():
            left, right = align(old, new)
            is_original = self._original.interner().knows
            if right.kind != INVALID and (loss := hidden_by((old, new), (left, right), self._interner, is_original)):
                raise ValueError(f"`align` lost a difference: {loss}; see Node.restated")
            self.added_weight += self._interner.total(left) - self._interner.total(old)
            return left, right
        return old, new


def graded_by(domain: Domain, difference: Difference) -> Severity | None:
    """Return what the domain's `grade` says, if it says anything."""
    grade = capability(domain, "grade")
    of_whole_file = isinstance(difference.node, File) and difference.field in (None, "name")
    if not grade or of_whole_file or difference.kind is ChangeKind.INVALID:
        return None
    # A plain `try`, since this runs once for each difference.
    try:
        severity = grade(difference)
        return Severity(severity) if severity else None
    except Exception:
        with dispensable():
            raise
    return None


def reviewed_by(domain: Domain, differences: list[Difference]) -> list[Difference]:
    """Return the differences as the domain's `review` tells them. Each is in the result, alone or as a part."""
    review = capability(domain, "review") or ()
    for step in [review] if callable(review) else review:
        returned: list[Difference] = []
        with dispensable():
            returned = standing(step(list(differences)) or ())
        told = list(dict.fromkeys([*returned, *standing(differences)]))
        held = {part for leader in told for part in leader.flatten()}
        differences = told + [difference for difference in differences if difference not in held]
    return differences
