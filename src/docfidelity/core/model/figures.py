"""Finds the numbers in a value of any domain, such as `$1,200.00`, `1.5 cup` or a point, so that rules can use them."""

from __future__ import annotations

import re
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import attrs

from docfidelity.core.model.values import Tokens, Value, show

CURRENCY = "$¢-¥\u20a0-\u20bf"
"""The currency signs, for a character class."""

NUMERAL = re.compile(
    rf"""
    (?P<sign>(?<![\w)%])[-−+])?
    (?P<currency>[{CURRENCY}]\ ?)?
    (?P<inner>(?<=[{CURRENCY}])-)?
    (?P<digits>
        (?:[0-9]{{1,9}}\ )?[0-9]{{1,4}}/[1-9][0-9]{{0,3}}(?![0-9/])                # 1 1/2
      | [1-9][0-9]{{0,2}}(?:,[0-9]{{3}})+(?![0-9])(?:\.[0-9]+)?                    # 1,200.50
      | [1-9][0-9]{{0,2}}(?:[.'\u00a0\u202f][0-9]{{3}})+,[0-9]+                    # 1.200,50
      | (?:[0-9]+(?:[.,][0-9]+)?|(?<!\w)\.[0-9]+)(?:[eE][-+]?[0-9]{{1,2}}(?![0-9]))?
    )
    (?P<uncertainty>\([0-9]+\))?
    """,
    re.VERBOSE,
)
_BETWEEN = re.compile(r"[\s,–-]*|\s+to\s+")
# 600 ml (1 pint) and 200 g / 7 oz; 1 (15 oz) can and 2 x 400 g; 60 g 70% chocolate
_SECOND_NUMBER = re.compile(r"\s*(?:(?P<other_unit>[^\W\d]+\s*[(/])|(?P<size>[(x×])|[^\W\d]+)\s*")
_OF_PI = re.compile(r"(?P<sign>-)?(?:(?P<times>\d{1,9}(?:\.\d{1,9})?)\*)?(?:pi|π)(?:/(?P<over>[1-9]\d{0,8}))?")
_BEFORE_AMOUNT = re.compile(rf"\s*(?:[A-Z]{{0,2}}[{CURRENCY}]\s*|[A-Z]{{3}}\s+)?")
_AFTER_AMOUNT = re.compile(r"\s*\S*\s*")
_MOST_DIGITS = 200  # exact arithmetic on 1e999999 would take the machine's memory


class Figures(NamedTuple):
    """The numbers of a value, and what is written before the first and after the last."""

    numbers: tuple[Fraction, ...]
    before: str = ""
    after: str = ""

    @property
    def unit(self) -> str:
        return "".join((self.before + self.after).split())


def figures_of(value: Value) -> Figures | None:
    """Return the one number of a value, or those of a range or a point. Other values have none."""
    if isinstance(value, Tokens) and len(value.items) == 1:
        return figures_of(value.items[0])
    if (exact := _exact(value)) is not None:
        return Figures((exact,))
    cls: type = type(value)
    if attrs.has(cls):
        members = [getattr(value, field.name) for field in attrs.fields(cls) if field.eq]
        if len(numbers := [exact for member in members if (exact := _exact(member)) is not None]) == 1:
            return Figures(tuple(numbers), "", "".join(member for member in members if isinstance(member, str)))
    shown = show(value)
    if isinstance(value, tuple) and "(" not in shown:
        numbers = [exact for member in value if (exact := _exact(member)) is not None]
        if numbers and len(numbers) == len(value):
            return Figures(tuple(numbers))
    return _in_text(shown)


def magnitude(value: Value) -> Fraction | None:
    """Return the number that a value is, with or without a currency or a unit. A code such as `A12` is none."""
    figures = figures_of(value)
    if figures is None or len(figures.numbers) > 1:
        return None
    is_amount = _BEFORE_AMOUNT.fullmatch(figures.before) and _AFTER_AMOUNT.fullmatch(figures.after)
    return figures.numbers[0] if is_amount else None


def order(a: Value, b: Value) -> int:
    """Return -1, 0 or 1: by value where both read as numbers, and else by the text shown."""
    x, y = magnitude(a), magnitude(b)
    if x is not None and y is not None:
        return (x > y) - (x < y)
    return (show(a) > show(b)) - (show(a) < show(b))


def decimal_mark(digits: str) -> str:
    """Return the mark before the decimals of a `NUMERAL`. A comma before exactly three digits groups them."""
    grouped = re.fullmatch(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?", digits)
    return "," if "," in digits and not grouped else "."


def read_numeral(numeral: re.Match[str]) -> Fraction:
    """Return the value of a match of `NUMERAL`."""
    digits = numeral["digits"]
    if "/" in digits:
        size = sum(map(Fraction, digits.split()), Fraction())
    else:
        mark = decimal_mark(digits)
        size = Fraction(Decimal(re.sub(rf"[^0-9eE+{mark}-]", "", digits).replace(",", ".")))
    return -size if (numeral["sign"] or numeral["inner"] or "+") != "+" else size


def _exact(value: Value) -> Fraction | None:
    if isinstance(value, Decimal):
        return Fraction(value) if value.is_finite() and abs(value.adjusted()) < _MOST_DIGITS else None
    return Fraction(value) if isinstance(value, int | Fraction) and not isinstance(value, bool) else None


def _in_text(text: str) -> Figures | None:
    if angle := _OF_PI.fullmatch(text):
        share = Fraction(angle["times"] or 1) / int(angle["over"] or 1)
        return Figures((-share if angle["sign"] else share,), "", "pi")
    numerals = list(NUMERAL.finditer(text)) if len(text) < _MOST_DIGITS else []
    if not numerals:
        return None
    if re.search(r"[^\W\d]\s*[/^]\s*$", text[: numerals[0].start()]):  # a divisor or a power is not the size
        return None
    gaps = [text[a.end() : b.start()] for a, b in pairwise(numerals)]
    if len(numerals) == 2 and (measured := _measured(text, *numerals)):
        return measured
    # Three numbers with dashes between them are a date or a telephone number, and no range.
    if not all(map(_BETWEEN.fullmatch, gaps)) or (len(gaps) > 1 and "-" in "".join(gaps)):
        return None
    first, last = numerals[0], numerals[-1]
    before = text[: first.start()] + (first["currency"] or "")
    return Figures(tuple(map(read_numeral, numerals)), before, text[last.end("digits") :])


def _measured(text: str, first: re.Match[str], second: re.Match[str]) -> Figures | None:
    """Read an amount with a second number: itself in another unit, or a size that belongs to the thing counted."""
    before, gap, after = text[: first.start()], text[first.end() : second.start()], text[second.end() :]
    if not (form := _SECOND_NUMBER.fullmatch(gap)) or not re.match(r"\s*(?:%|[^\W\d])", after):
        return None
    if form["other_unit"]:
        return Figures((read_numeral(first), read_numeral(second)), before, gap + after.strip(" )"))
    return (
        Figures((read_numeral(first),), before, text[first.end() :])
        if form["size"] or after.lstrip()[:1] == "%"
        else None
    )
