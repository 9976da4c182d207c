"""Spares a reader the records of an edit that it has already read in the original.

Unlike `Seams`, this needs no plan and no witnesses, so it pays on a file of a few records too. The reader still cuts
the whole edit into records, and says itself what each one's reading depends on.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, TypeVarTuple

from docfidelity.core.model.reused import Reuse, Reused
from docfidelity.core.model.tree import Node
from docfidelity.core.model.values import Tokens

Readings = dict[Hashable, Any]
"""What the readers' functions returned for an original, by the function and the key."""

# Enough for a small file. Unlike a node, a value may be no part of the tree: a chess position takes 1 KB for each move.
_MOST_REMEMBERED = 2000
_UNREAD: Any = object()
_Reading = TypeVar("_Reading")
_Arguments = TypeVarTuple("_Arguments")
# The readings, and whether they are being kept or used. An edit adds none, so threads can share an original's.
_CURRENT: ContextVar[tuple[Readings, bool] | None] = ContextVar("readings", default=None)


@contextmanager
def with_readings(readings: Readings, *, keep: bool) -> Iterator[None]:
    """Within this, `read_once` fills the readings of an original or, without `keep`, takes from them."""
    token = _CURRENT.set((readings, keep))
    try:
        yield
    finally:
        _CURRENT.reset(token)


def read_once(key: Hashable, start: int, read: Callable[[*_Arguments], _Reading], *arguments: *_Arguments) -> _Reading:
    """Return `read(*arguments)` for a record at the offset `start`, or in an edit the original's, moved there.

    `key` is the record's text, with all else that its reading depends on, apart from where it stands. `read` returns a
    node, `Tokens` or a list of those, which are moved, or else something that holds no place. It has no other effect,
    no note in `meta` holds a place or a node, and nothing changes the result afterwards. A field's place before `start`
    is not moved, so it belongs in the key.
    """
    current = _CURRENT.get()
    if current is None:
        return read(*arguments)
    readings, keep = current
    if keep:
        reading = read(*arguments)
        readings[read.__qualname__, key] = reading, start
    elif known := readings.get((read.__qualname__, key)):
        reading = _moved(known[0], Reuse(start - known[1], None, known[1]))
    else:
        reading = read(*arguments)
    return reading


def remembered(read: Callable[[*_Arguments], _Reading]) -> Callable[[*_Arguments], _Reading]:
    """Like `functools.lru_cache`, but what is kept lives as long as the original, and serves only it and its edits.

    The function depends on nothing but its arguments, and nothing changes its result afterwards.
    """

    def remembering(*arguments: *_Arguments) -> _Reading:
        current = _CURRENT.get()
        if current is None:
            return read(*arguments)
        readings, keep = current
        reading: _Reading = readings.get((read, arguments), _UNREAD)
        if reading is _UNREAD:
            reading = read(*arguments)
            if keep and len(readings) < _MOST_REMEMBERED:
                readings[read, arguments] = reading
        return reading

    return wraps(read)(remembering)


def _moved(reading: Any, reuse: Reuse) -> Any:
    if isinstance(reading, Node):
        return Reused(reading, reuse)
    if isinstance(reading, Tokens):
        return reading.moved(reuse.shift.__add__) if reuse.shift else reading
    return [_moved(part, reuse) for part in reading] if type(reading) is list else reading
