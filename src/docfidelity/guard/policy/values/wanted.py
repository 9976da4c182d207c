"""The value that a place must end up with: whether a field has it, and how to write it over another."""

from __future__ import annotations

import datetime
import enum
import re
from abc import ABC, abstractmethod
from decimal import Decimal
from fractions import Fraction

from docfidelity.core.model.figures import figures_of
from docfidelity.core.model.source import Source
from docfidelity.core.model.tree import VALUE, Node
from docfidelity.core.model.values import Tokens, Value, number, show, squeeze
from docfidelity.core.paths.selector import spells
from docfidelity.guard.policy.rules import Scalar, Untyped
from docfidelity.guard.policy.values.formula import Amount, Moment, NotApplicable, Period, Result
from docfidelity.guard.policy.values.notation import (
    decimal_text,
    decimals_of,
    is_packed,
    with_numbers,
    with_text,
    written,
)
from docfidelity.guard.policy.values.times import find_time

_TYPED_KIND = "scalar"  # the values of JSON, YAML, TOML and HCL
_PADDING = re.compile(r"(?<![\d.,])0+(?=\d)|(?<=:\d\d)[.,]0+\b|(?<=[.,]\d)0+\b|(?<=[.,]\d\d)0+\b")


class Wanted(ABC):
    """`old` is the value that is there in the original, if any."""

    def __init__(self, old: Value) -> None:
        self.old = old

    @abstractmethod
    def is_at(self, node: Node, field: str | None, source: Source) -> bool: ...

    @abstractmethod
    def write(self, text: str, value: Value, *, quoted: bool) -> str | None:
        """Return the text of some value with this one in its stead, or None if it is not known how."""


def has_types(node: Node, source: Source) -> bool:
    return node.kind == _TYPED_KIND or (is_packed(source) and node.kind == "row")


def _changes_type(old: Value, new: Value, *, decimals_asked: bool) -> bool:
    """Whether a whole number is a float where the original had an integer, or the reverse, as in TOML or YAML."""
    if not (isinstance(old, Decimal) and isinstance(new, Decimal) and Decimal(old) == old.to_integral()):
        return False
    was_float, is_float = _is_whole_float(old), _is_whole_float(new)
    return was_float != is_float and Decimal(new) == new.to_integral() and not (is_float and decimals_asked)


def _is_whole_float(value: Decimal) -> bool:
    """Only in a format that has both kinds of number does a float differ from the integer of its value."""
    return value != Decimal(value) and "." in show(value)


def _is_quoted(value: Value) -> bool:
    return re.fullmatch(r"""(["'])(?:(?!\1).)*\1""", show(value)) is not None


class Literal(Wanted):
    """The value of `to`."""

    def __init__(self, old: Value, value: Scalar) -> None:
        super().__init__(old)
        self._value = value
        self._text = str(value) if isinstance(value, str) else show(value)

    def __str__(self) -> str:
        return repr(self._text) if isinstance(self._value, str) else self._text

    def is_at(self, node: Node, field: str | None, source: Source) -> bool:
        value = node.fields.get(field or VALUE)
        if value is not None and has_types(node, source) and not self._is_of_type(value):
            return False
        is_one_word = not isinstance(self.old, Tokens) or len(self.old.items) == 1
        is_string = is_one_word and _is_quoted(self.old) and not has_types(node, source)
        if is_string and isinstance(self._value, str) and not _is_quoted(self._text):
            return _is_quoted(value) and show(value)[1:-1] == self._text  # a string of a program stays one
        if spells(self._text, value) or (isinstance(value, int) and spells(self._text, Decimal(value))):
            return not isinstance(value, bool) or show(value) == self._text
        if isinstance(self._value, bool):
            return show(value).lower() == self._text
        if not isinstance(self._value, str) and (figures := figures_of(value)) and not isinstance(value, str):
            # A bare number sets an amount, which keeps its unit.
            was = figures_of(self.old)
            return figures.numbers == (Fraction(self._value),) and figures.unit == (was.unit if was else "")
        whole = None if field or not node.span else source.text[node.span[0] : node.span[1]]
        texts = written(node, field or VALUE, source), whole
        return any(text is not None and squeeze(text) == squeeze(self._text) for text in texts)

    def _is_of_type(self, value: Value) -> bool:
        is_text, was_text = isinstance(value, str), isinstance(self.old, str)
        if not isinstance(self._value, str):
            return not (is_text or _changes_type(self.old, value, decimals_asked="." in self._text))
        if isinstance(value, enum.Enum | datetime.date) or self._text[:1] in ("'", '"'):
            return True  # null and dates can only be given as text, and quotes say what they mean
        looks_typed = not isinstance(number(self._text), str) or self._text in ("true", "false")
        if isinstance(self._value, Untyped):
            return self.old is None or not looks_typed or is_text == was_text
        # Text sets a number where the original has one, unless that would lose a digit, as of "3.10".
        return is_text or (not was_text and not re.search(r"\.\d*0$", self._text))

    def write(self, text: str, value: Value, *, quoted: bool) -> str | None:
        figures, amount = figures_of(value), number(self._text)
        if figures and isinstance(amount, Decimal) and not isinstance(value, str) and not isinstance(self._value, str):
            return with_numbers(text, figures.numbers, [Fraction(amount)], 0)
        if isinstance(value, Tokens) and len(value.items) > 1:
            return None  # in running text, the value may be that of a few of the words
        if _is_quoted(value) and not _is_quoted(self._text) and isinstance(self._value, str):
            return with_text(text, show(value)[1:-1], self._text, quoted=False)
        return with_text(text, show(value), self._text, quoted=quoted and isinstance(self._value, str))


class _Number(Wanted):
    def __init__(self, old: Value, amount: Amount) -> None:
        super().__init__(old)
        self._amount = amount
        was = figures_of(old)
        self._unit = was.unit if was else amount.unit
        is_decimal = old is None or isinstance(old, Decimal | int)
        if is_decimal and any(decimals_of(one) is None for one in amount.numbers):
            raise ArithmeticError("its decimals never end, so it needs round(…, places)")

    def __str__(self) -> str:
        spelt = self.write(show(self.old), self.old, quoted=False)
        plain = " ".join(decimal_text(one, self._amount.places) for one in self._amount.numbers)
        return spelt or f"{plain} {self._unit}".rstrip()

    def is_at(self, node: Node, field: str | None, source: Source) -> bool:
        value = node.fields.get(field or VALUE)
        figures = figures_of(value)
        if figures is None or figures.numbers != self._amount.numbers:
            return False
        was_text = bool(self._unit) if self.old is None else isinstance(self.old, str)
        if has_types(node, source) and isinstance(value, str) != was_text:
            return False
        if has_types(node, source) and _changes_type(self.old, value, decimals_asked=self._amount.places > 0):
            return False
        # One cup becomes two cups.
        return figures.unit == self._unit or (
            len(self._unit) > 2 and is_plural(*sorted((figures.unit, self._unit), key=len))
        )

    def write(self, text: str, value: Value, *, quoted: bool) -> str | None:
        figures, (first, *more) = figures_of(value), self._amount.numbers
        if self._unit == "pi":
            times = {1: "", -1: "-"}.get(first.numerator, f"{first.numerator}*")
            return f"{times}pi" + f"/{first.denominator}" * (first.denominator > 1)
        if quoted and isinstance(value, Decimal | int) and not more and re.fullmatch(r"(?:\d+[A-Za-z])+", text):
            return decimal_text(first)  # a unit such as the d of a zone's 1d may take no fraction
        return figures and with_numbers(text, figures.numbers, self._amount.numbers, self._amount.places)


def is_plural(singular: str, plural: str) -> bool:
    stems = {"s": singular, "es": singular, "ies": singular.removesuffix("y"), "ves": singular.removesuffix("f")}
    return singular[-1:].isalpha() and any(plural == stem + ending for ending, stem in stems.items())


class _Time(Wanted):
    def __init__(self, old: Value, moment: Moment) -> None:
        super().__init__(old)
        self._seconds = moment.seconds
        if (text := moment.start.write(moment.seconds)) is None:
            raise ArithmeticError("the time is negative, finer than its notation, or on a date that reads two ways")
        self._text = text

    def __str__(self) -> str:
        return self._text

    def is_at(self, node: Node, field: str | None, source: Source) -> bool:
        shown = show(node.fields.get(field or VALUE))
        if all(text.startswith(("P", "-P")) for text in (shown, self._text)) and (length := find_time(shown)):
            return length.seconds == self._seconds
        return _plain_time(shown) == _plain_time(self._text)

    def write(self, text: str, value: Value, *, quoted: bool) -> str | None:
        if show(value) in text:
            return with_text(text, show(value), self._text, quoted=False)
        # The source may be in another zone than the value shown, so it moves by as much as that does.
        shown, spelt = find_time(show(value)), find_time(text)
        return shown and spelt and spelt.write(spelt.seconds + self._seconds - shown.seconds)


def _plain_time(text: str) -> str:
    """Return a time without padding, and with its month cut short, since "May" does not say how June is written."""
    return re.sub(r"(?<=\b[A-Za-z]{3})[a-z]+(?= \d)", "", _PADDING.sub("", text))


class _Text(Wanted):
    def __init__(self, old: Value, text: str) -> None:
        super().__init__(old)
        self.text = text

    def __str__(self) -> str:
        return repr(self.text)

    def is_at(self, node: Node, field: str | None, source: Source) -> bool:
        value = node.fields.get(field or VALUE)
        if has_types(node, source) and isinstance(self.old, str) and not isinstance(value, str):
            return False
        return spelling(node, field or VALUE, source) == self.text

    def write(self, text: str, value: Value, *, quoted: bool) -> str | None:
        return with_text(text, show(value), self.text, quoted=quoted)


class _Unchanged(Wanted):
    """A place to which a formula does not apply, such as an empty cell."""

    def __str__(self) -> str:
        return "left as it is" if show(self.old) else "empty"

    def is_at(self, node: Node, field: str | None, source: Source) -> bool:
        value = node.fields.get(field or VALUE)
        return show(value) == show(self.old) or (self.old is None and show(value) == "null")

    def write(self, text: str, value: Value, *, quoted: bool) -> str | None:
        return None


def spelling(node: Node, field: str, source: Source) -> str:
    """Return a value as text: as it is written, where the domain shows a date or a word's case in a way of its own."""
    value = node.fields.get(field)
    text = (written(node, field, source) or "").strip().strip("\"'")
    return text if text and (isinstance(value, datetime.date) or text.lower() == show(value).lower()) else show(value)


def wanted_of(old: Value, result: Result | NotApplicable) -> Wanted:
    """Return a formula's result as a value to look for. `ArithmeticError` says that no document could hold it."""
    if isinstance(result, NotApplicable):
        return _Unchanged(old)
    if isinstance(result, Moment):
        return _Time(old, result)
    if isinstance(result, Period):
        time = None if figures_of(old) else find_time(show(old))
        return _Time(old, Moment(result.seconds, time)) if time else _Number(old, Amount((result.seconds,)))
    return _Number(old, result) if isinstance(result, Amount) else _Text(old, result)
