"""The rules of one step: which edit comes next, and what counts as its result."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from docfidelity.core.model.source import Source
from docfidelity.core.plugin.domain import EditPair
from docfidelity.guard.editor import Content


def schedule(edits: Sequence[EditPair], seed: int) -> Iterator[EditPair]:
    """Yield one shuffle of the edits after another, so that a longer relay begins like a shorter one."""
    rng = random.Random(seed)
    while True:
        yield from rng.sample(edits, len(edits))


def fits(name: str, required: str) -> bool:
    return name == required or fnmatchcase(name, required)


def missing_names(files: Content, required: Sequence[str]) -> tuple[str, ...]:
    return tuple(one for one in required if not any(fits(name, one) for name in files))


def without(files: Content, distractors: Content) -> dict[str, str | bytes]:
    return {name: content for name, content in files.items() if name not in distractors}


def differs(before: Content, after: Content) -> bool:
    """Whether an editor did anything. A new name, other line ends or another final newline are nothing."""
    old, new = (sorted(Source(content).text.strip() for content in files.values()) for files in (before, after))
    return old != new


def is_gone(files: Content) -> bool:
    """Whether nothing of a document is left."""
    return not any(content.strip() for content in files.values())


def size_of(files: Content) -> int:
    return sum(map(len, files.values()))
