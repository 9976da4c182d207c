"""Turns the text of a JSON container into the `content` of a `Packed` node: one spelling for all that mean the same."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from itertools import count
from typing import Any

from docfidelity.core import number
from docfidelity.readers.data.tree import ID_NAMES

NEXT_ITEM = r"[ \t\n]*+,\n?+ *+[ \t\n]*+"
"""A comma with its white space. Spaces are sought apart, which is three times as quick on the blanks of an excerpt."""
_STRING = r'"(?>[^"\\]++|\\.)*+"'
_KEY_OR_VALUE = re.compile(rf"{_STRING}\s*+:|(?P<value>{_STRING}|[\w.+-]++)")
# The values that `encode` writes just as they stand. A float keeps 15 digits, and takes an exponent below 0.0001.
_SPELT_AS_ENCODED = r"""(
    "[^"\\\x00-\x1f]*+"
  | -?+ [1-9][0-9]{0,17}+ (?![.0-9])
  | -?+ (?: [1-9][0-9]{0,6}+ | 0(?!\.0000) ) \.[0-9]{1,8}+ (?<!0)
  | 0 | true | false | null
)"""


class Unpackable(Exception):
    """The file holds something that only the full scan can keep or explain."""


def _real(text: str) -> object:
    """Return one encodable stand-in for all spellings of a number. A float stands for its shortest digits."""
    if len(text) < 16 and "e" not in text and "E" not in text:
        value = float(text)
        return int(value) if value.is_integer() else value
    if not (value := float(text)).is_integer() and repr(value) == text:
        return value
    if isinstance(exact := number(text), str):
        raise Unpackable
    sign, digits, _ = exact.as_tuple()
    significant = "".join(map(str, digits)).rstrip("0")
    if not significant or len(significant) - 1 <= exact.adjusted() < 400:
        return int(exact)
    if Decimal(repr(value)) == exact:
        return value
    # No document can spell this, since NaN is never packed.
    return {f"{'-' * sign}{significant}e{exact.adjusted()}": math.nan}


def _refuse(_: str) -> None:
    raise Unpackable


def _encoder() -> Callable[[Any, int], Iterable[str]]:
    """Return what writes data with sorted keys, and with a line end for each comma, so that leaves can be counted."""
    plain = json.JSONEncoder(sort_keys=True, separators=("\n", ":"), check_circular=False, ensure_ascii=False)
    try:
        # `JSONEncoder.encode` builds this anew on each call, which takes as long as encoding a record does.
        make = json.encoder.c_make_encoder  # type: ignore[attr-defined]
        return make(None, None, json.encoder.encode_basestring, None, ":", "\n", True, False, True)  # type: ignore[no-any-return]
    except (AttributeError, TypeError):
        return lambda data, _: plain.iterencode(data)


_scan = json.JSONDecoder(parse_float=_real, parse_constant=_refuse).scan_once  # type: ignore[attr-defined]
_encode = _encoder()


def decoded(text: str, at: int) -> tuple[Any, str, int]:
    """Return the data that starts at an offset, its content, and where it ends."""
    try:
        data, end = _scan(text, at)
        return data, "".join(_encode(data, 0)), end
    except (ValueError, StopIteration, RecursionError):
        raise Unpackable from None


def colons_in(content: str) -> int:
    """Return how many colons a content has taken from the text. Each repeated key that was dropped takes one away."""
    return content.count(":") - (content.count('":NaN}') if "NaN" in content else 0)


def id_name(data: Any) -> str | None:
    """Return the name of the member that identifies a record, if it has one."""
    for name in ID_NAMES if type(data) is dict else ():
        if name in data and type(data[name]) not in (dict, list):
            return name
    return None


def is_deeper(data: Any, room: int, content: str) -> bool:
    """Whether data nests more than `room` levels."""
    if content.count("[") + content.count("{") <= room:
        return False
    level = [data]
    for _ in range(room):
        below = (item for held in level for item in (held.values() if type(held) is dict else held))
        if not (level := [item for item in below if type(item) in (dict, list)]):
            return False
    return True


class Mould:
    """Fits the records that are written just like a sample but for their values, as a program's output is.

    `match` takes such a record with the comma before it, and has the record as group 1. Its content is then
    ``template % match.group(*order)``, which is twice as quick as `decoded`.
    """

    def __init__(self, sample: str) -> None:
        frame, _ = _cut(sample)
        # A record whose values are the numbers of their groups shows where each group goes.
        data, content, _ = decoded("".join(map("{}{}".format, frame[:-1], count(2))) + frame[-1], 0)
        content_frame, groups = _cut(content)
        record = f"(?x:{_SPELT_AS_ENCODED})".join(map(re.escape, frame))
        self.match = re.compile(f"{NEXT_ITEM}({record})").match
        self.template = "%s".join(part.replace("%", "%%") for part in content_frame)
        self.order = tuple(map(int, groups))
        self.is_array = type(data) is list
        self.id_name = id_name(data)
        self.id_group: int = data[self.id_name] if self.id_name else 0


def _cut(text: str) -> tuple[list[str], list[str]]:
    """Return what stands round the plain values of sound JSON, and those values."""
    values = [match for match in _KEY_OR_VALUE.finditer(text) if match["value"]]
    starts, ends = [0, *(value.end() for value in values)], [*(value.start() for value in values), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)], [value[0] for value in values]
