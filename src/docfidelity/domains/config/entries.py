"""What the lines of a configuration file are, in any dialect."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from docfidelity.core import Range, Source, Value

BLANK = " \t\f"


class Header(NamedTuple):
    name: str
    span: Range
    name_span: Range


class Setting(NamedTuple):
    fields: Mapping[str, Value]
    """`name`, and `value` unless the key stands alone."""
    span: Range
    spans: Mapping[str, Range]


class Remark(NamedTuple):
    """A comment, from its marker to the end of its line."""

    span: Range


class Unread(NamedTuple):
    span: Range


Entry = Header | Setting | Remark | Unread


class Dialect(NamedTuple):
    name: str
    entries: Callable[[Source], Iterator[Entry]]
    """Yields the entries in the order of their starts."""
    ordered_sections: bool = False
    repeats_keys: bool = False
    """Whether a key may well stand twice in a section."""
    bare_keys: bool = False
    """Whether all readers take a key without a value."""


def stripped(text: str, start: int, end: int) -> Range:
    """Return a span without the white space at its ends."""
    end = start + len(text[start:end].rstrip(BLANK))
    return end - len(text[start:end].lstrip(BLANK)), end
