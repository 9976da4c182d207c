"""Scores a round trip against its seed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from numbers import Real
from pathlib import PurePosixPath

import attrs
from rapidfuzz.distance import Indel

from docfidelity.core.api import compare, make_options
from docfidelity.core.errors import DocFidelityError, PolicyError
from docfidelity.core.load.document import Document
from docfidelity.core.model.source import Source
from docfidelity.core.plugin.domain import EditPair
from docfidelity.core.results import Comparison, Loss
from docfidelity.guard.editor import Content
from docfidelity.relay.environment import Environment
from docfidelity.relay.identity import name_of, scorer_name
from docfidelity.relay.runs import Leniency, Step
from docfidelity.relay.steps import fits, is_gone

Scorer = Callable[[Environment, Content], float]
"""Gets the environment and the files that came back from a round trip, and returns a score from 0 to 1."""

_SAMPLE = 5000  # characters by which a renamed file is recognised


def leniency_after(environment: Environment, edits: Iterable[EditPair]) -> Leniency:
    """Return the leniency once these edits were made. What one of them rounded stays rounded in later round trips."""
    holders: list[Environment | EditPair] = [environment, *edits]
    selectors = [one.ignore for one in holders]
    ignore = {text for one in selectors for text in ([one] if isinstance(one, str) else one)}
    tolerances = [str(one.tolerance) for one in holders if one.tolerance is not None]
    return Leniency(sorted(ignore), max(tolerances, key=Decimal, default=None))


def check_leniency(environment: Environment, seed: Document) -> None:
    """Raise for a malformed selector or tolerance, before any call is paid for."""
    holders: list[Environment | EditPair] = [environment, *environment.edits]
    try:
        for holder in holders:
            make_options(seed, holder.ignore, holder.tolerance, None)
    except PolicyError as error:
        raise PolicyError(f"{environment.name}: {error}") from None


def scored(step: Step, seed: Document, demanded: Sequence[str]) -> Step:
    """Return a backward step with its comparison and that one's score."""
    files = _under_seed_names(step.files, seed, demanded)
    comparison = compare(seed, files, ignore=step.leniency.ignore, tolerance=step.leniency.tolerance)
    if is_gone(files):
        comparison = as_deleted(comparison)
    return attrs.evolve(step, score=comparison.score, comparison=comparison, scorer=None)


def as_deleted(comparison: Comparison) -> Comparison:
    """Count all the loss as deletion. To a reader, a document of which nothing is left is merely unreadable."""
    return attrs.evolve(comparison, loss=Loss(deleted=1 - comparison.score))


def scored_by(scorer: Scorer, step: Step, environment: Environment) -> Step:
    """Return a backward step with the score of a caller's function. It keeps its comparison."""
    score: object = 0.0 if is_gone(step.files) else scorer(environment, step.files)
    if not isinstance(score, Real | Decimal) or not 0 <= float(score) <= 1:
        raise DocFidelityError(f"the scorer {name_of(scorer)} returned {score!r}, not a number from 0 to 1")
    return attrs.evolve(step, score=float(score), scorer=scorer_name(scorer))


def _under_seed_names(files: Content, seed: Document, demanded: Sequence[str]) -> Content:
    """Give each file whose name the way back demanded the name of the seed's file that it stands for."""
    foreign = [name for name in files if name not in seed.sources and any(fits(name, one) for one in demanded)]
    lacking = [name for name in seed.sources if name not in files]

    def likeness(pair: tuple[str, str]) -> tuple[bool, float]:
        name, own = pair
        texts = Source(files[name]).text[:_SAMPLE], seed.sources[own].text[:_SAMPLE]
        return PurePosixPath(name).suffix == PurePosixPath(own).suffix, Indel.normalized_similarity(*texts)

    names: dict[str, str] = {}
    for name, own in sorted(((name, own) for name in foreign for own in lacking), key=likeness, reverse=True):
        if name not in names and own not in names.values():
            names[name] = own
    return {names.get(name, name): content for name, content in files.items()}
