"""Atom serials, which mean nothing as long as they rise."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

_HYBRID = re.compile(r"[A-Z][0-9A-Z]{4}|[a-z][0-9a-z]{4}")


def out_of_order(serials: Sequence[str]) -> Iterator[int]:
    """Yield the place of each serial that is no number, repeats, or breaks the rising order."""
    values = list(map(_value, serials))
    for at, value in enumerate(values):
        if value < 0:
            yield at
        elif at and value <= values[at - 1]:
            leapt = value < values[at - 1] and (at == 1 or values[at - 2] < value)
            yield at - 1 if leapt else at


def _value(serial: str) -> int:
    if serial.isdecimal() and len(serial) < 18:
        return int(serial)
    # Hybrid-36 goes on from 99999 with A0000, and from ZZZZZ with a0000.
    return int(serial, 36) + 36**5 * serial[0].islower() if _HYBRID.fullmatch(serial) else -1
