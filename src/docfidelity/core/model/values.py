"""The values that fields hold, and how they are read, shown and told apart."""

from __future__ import annotations

import copy
import datetime
import decimal
import hashlib
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from docfidelity.core.model.source import Range
from docfidelity.core.results import Severity

Value = Hashable
"""Text, an exact number, a boolean, a date, `Tokens`, or a tuple or frozenset of those. None means absent."""

ARITHMETIC = decimal.Context(prec=400, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)
"""The context in force while a domain runs. Sums and products of a few `operand`s are exact in it."""

_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,15})?")
_DAY = re.compile(r"([0-9]{4})([-/.])([0-9]{1,2})\2([0-9]{1,2})")
PLAIN = frozenset({str, int, Decimal, Fraction, bytes, datetime.date})
"""The types for which `==` already means the same content."""
_DECEPTIVE = (bool, tuple, frozenset, float, Decimal)  # the types for which `==` may not mean the same content


def number(text: str) -> Decimal | str:
    """Read a decimal number exactly. Other text comes back unchanged, so that it is still compared."""
    return Decimal(text) if _NUMBER.fullmatch(text) else text


def operand(text: str) -> Decimal | str:
    """Like `number`, but one too long or too large to calculate with, such as 1e999999, stays text."""
    value = number(text)
    return text if isinstance(value, Decimal) and (len(text) > 60 or abs(value.adjusted()) > 60) else value


def day(text: str) -> datetime.date | str:
    """Read a date that is written year first. Other text comes back unchanged."""
    if match := _DAY.fullmatch(text):
        try:
            return datetime.date(int(match[1]), int(match[3]), int(match[4]))
        except ValueError:
            return text
    return text


class Milliseconds(Decimal):
    """A length of time that its format writes as a bare count of milliseconds. It equals that number."""

    __slots__ = ()


def squeeze(text: str) -> str:
    """Return the text with each run of white space as one space, and none at the ends."""
    return " ".join(text.split())


class Tokens:
    """A field that is a sequence, such as words or path segments. Each run of changed items is a change of its own.

    `spans` has one place for each item. It may be a function, which is called only if the field differs.
    """

    __slots__ = ("_hash", "_spans", "items")
    structure: Hashable = None
    """What else must be equal, such as how the items nest. Where it alone differs, the whole field is one change."""

    def __init__(
        self, items: Iterable[Value], spans: Sequence[Range] | Callable[[], Sequence[Range]] | None = None
    ) -> None:
        self.items: tuple[Any, ...] = tuple(items)
        self._spans = spans
        self._hash = hash(self.items)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tokens) or self.items != other.items or self.structure != other.structure:
            return False
        return (all_plain(self.items) and all_plain(other.items)) or exact(self.items) == exact(other.items)

    def __hash__(self) -> int:
        return self._hash

    def __str__(self) -> str:
        return " ".join(map(show, self.items))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.items!r})"

    @property
    def spans(self) -> Sequence[Range] | None:
        return self._spans() if callable(self._spans) else self._spans

    def moved(self, locate: Callable[[int], int]) -> Tokens:
        """Return the same tokens as they stand in another text. `locate` turns each offset into one there.

        A subclass that works out `spans` in its own way has to override this too.
        """
        twin = copy.copy(self)
        twin._spans = lambda: [(locate(start), locate(end)) for start, end in self.spans or ()]
        return twin

    def grade(self, removed: Sequence[Any], added: Sequence[Any]) -> Severity | None:
        """Say how grave it is that these items replaced those. None leaves it to the domain's rules."""
        return None


def is_plain_type(kind: type) -> bool:
    """Whether `exact` returns every value of a type as it is."""
    return not issubclass(kind, _DECEPTIVE)


def all_plain(values: Iterable[Value]) -> bool:
    """Whether `==` on each of these values already means the same content."""
    return PLAIN.issuperset(map(type, values))


def exact(value: Value) -> Value:
    """Return a stand-in for which `==` means the same content: True is not 1, and NaN is NaN."""
    if not isinstance(value, _DECEPTIVE):
        return value
    if isinstance(value, tuple):
        return value if PLAIN.issuperset(map(type, value)) else tuple(map(exact, value))
    if isinstance(value, bool):
        return (bool, value)
    if isinstance(value, frozenset):
        return value if all_plain(value) else frozenset(map(exact, value))
    return value if value == value else (float, "nan")


def same(a: Value, b: Value, tolerance: Decimal | None = None) -> bool:
    """Whether two values mean the same, or are numbers no further apart than `tolerance`."""
    if (type(a) is type(b) in PLAIN and a == b) or exact(a) == exact(b):
        return True
    if not tolerance:
        return False
    if isinstance(a, Tokens) and isinstance(b, Tokens) and a.structure == b.structure:
        a, b = a.items, b.items
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(same(x, y, tolerance) for x, y in zip(a, b, strict=True))
    x, y = _decimal(a), _decimal(b)
    return x is not None and y is not None and ARITHMETIC.subtract(x, y).copy_abs() <= tolerance


def _decimal(value: Value) -> Decimal | None:
    if isinstance(value, Fraction):
        return ARITHMETIC.divide(value.numerator, value.denominator)
    if isinstance(value, Decimal | int) and not isinstance(value, bool) and Decimal(value).is_finite():
        return Decimal(value)
    return None


def show(value: Value) -> str:
    """Write a value for people, the same way in every process."""
    if type(value) is str:
        return value
    if isinstance(value, Decimal):
        text = str(value)
        return format(value, "f") if "E" in text.upper() and abs(value.adjusted()) < 40 else text
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int) and value.bit_length() > 4000:
        return hex(value)
    if isinstance(value, frozenset):
        return ", ".join(sorted(map(show, value)))
    if isinstance(value, tuple) and type(value).__str__ is object.__str__:
        return " ".join(show(item) for item in value if item is not None)
    if isinstance(value, bytes):
        return f"{len(value):,} bytes, SHA-256 {hashlib.sha256(value).hexdigest()[:12]}"
    return "" if value is None else str(value)
