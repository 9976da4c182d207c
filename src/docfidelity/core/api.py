"""The public functions."""

from __future__ import annotations

from collections.abc import Iterable
from decimal import Decimal

import attrs

from docfidelity.core.display import Documents
from docfidelity.core.errors import PolicyError
from docfidelity.core.limits import DEFAULT_LIMITS, Limits, timed
from docfidelity.core.load.detect import detect_folder
from docfidelity.core.load.document import Document
from docfidelity.core.load.read import read_edited, read_original, sources_of
from docfidelity.core.model.values import number
from docfidelity.core.paths.index import unmatched
from docfidelity.core.paths.selector import Selector
from docfidelity.core.plugin.domain import Domain, Options
from docfidelity.core.results import Comparison, Problem
from docfidelity.core.runtime import working

Tolerance = float | int | str | Decimal | None
_MOST_KEPT = 2**20  # bytes or characters that a result keeps alive for its report; a notebook stores them in its file


def compare(
    original: object,
    edited: object,
    *,
    domain: str | Domain | None = None,
    name: str | None = None,
    ignore: str | Iterable[str] = (),
    tolerance: Tolerance = None,
    limits: Limits | None = None,
    encoding: str | None = None,
) -> Comparison:
    """List what an edit changed in a document's meaning, and score how much of it survived.

    A document is text or bytes, a `Path` to a file or folder, a mapping of file names to content, a parsed
    `Document`, or an rdkit, music21, pysrt, pydot, trimesh or lxml object. `name` gives bare content a file name, and
    `domain` is detected from the original if it is left out. `ignore` takes selectors of what may differ, and
    `tolerance` is how far apart two numbers may be and still count as equal. `encoding` is that of both
    sides' bytes, for a caller who knows it; only a byte order mark overrules it.

    An unreadable original raises `UnreadableDocument`. An unreadable edit is a result with an `invalid` change.
    """
    with timed(limits), working():  # both trees are gone before the collector runs again
        return _compare(
            parse(original, domain=domain, name=name, limits=limits, encoding=encoding),
            edited,
            ignore,
            tolerance,
            limits,
        )


def _compare(
    original: Document, edited: object, ignore: str | Iterable[str], tolerance: Tolerance, limits: Limits | None
) -> Comparison:
    options = make_options(original, ignore, tolerance, limits)
    edit = read_edited(edited, original, options.limits)
    comparison = original.handler.compare(original, edit, options)
    sides = original.contents(), edit.contents()
    if sum(len(content) for files in sides for content in files.values()) > _MOST_KEPT:
        sides = {}, {}
    return attrs.evolve(comparison, documents=Documents(*sides, original.handler, original.encoding))


def score(
    original: object,
    edited: object,
    *,
    domain: str | Domain | None = None,
    name: str | None = None,
    ignore: str | Iterable[str] = (),
    tolerance: Tolerance = None,
    limits: Limits | None = None,
    encoding: str | None = None,
) -> float:
    """Return how much of a document survived an edit, from 0 to 1. It is 1 only if the meaning is the same.

    The arguments are those of `compare`. The score is no gate: one wrong amount in 10,000 scores 0.9999.
    """
    return compare(
        original, edited, domain=domain, name=name, ignore=ignore, tolerance=tolerance, limits=limits, encoding=encoding
    ).score


def parse(
    document: object,
    *,
    domain: str | Domain | None = None,
    name: str | None = None,
    limits: Limits | None = None,
    encoding: str | None = None,
) -> Document:
    """Read a document once, to compare it many times or to list its paths."""
    with timed(limits):
        return read_original(document, domain, name, limits or DEFAULT_LIMITS, encoding)


def validate(
    document: object,
    *,
    domain: str | Domain | None = None,
    name: str | None = None,
    limits: Limits | None = None,
    encoding: str | None = None,
) -> tuple[Problem, ...]:
    """Return the invariants of its format that a document breaks. One that cannot be read at all raises."""
    with timed(limits):
        parsed = parse(document, domain=domain, name=name, limits=limits, encoding=encoding)
        with working(parsed.domain):
            return tuple(problem for _, problem in parsed.problems())


def detect(document: object, *, name: str | None = None, encoding: str | None = None) -> str:
    """Return the name of a document's domain, going by its file name first and then by its content."""
    if isinstance(document, Document):
        return document.domain
    sources = sources_of(document, name, DEFAULT_LIMITS, encoding)
    with working():
        return detect_folder(sources).domain.name


def make_options(
    original: Document, ignore: str | Iterable[str], tolerance: Tolerance, limits: Limits | None
) -> Options:
    """Check a caller's keywords against the original."""
    selectors = tuple(map(Selector, [ignore] if isinstance(ignore, str) else ignore))
    if selectors:
        with working():
            for selector in unmatched(selectors, original.root):
                selector.check(original.root)
    bound = None if tolerance is None else number(str(tolerance))
    if isinstance(bound, str) or (bound is not None and bound < 0):
        raise PolicyError(f"a tolerance is a number of 0 or more, not {tolerance!r}")
    return Options(ignore=selectors, tolerance=bound, limits=limits or DEFAULT_LIMITS)
