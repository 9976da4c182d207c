"""Formulas such as `round(old * 1.05, 2)`: parsed by a grammar and worked out exactly. Nothing is ever executed."""

from __future__ import annotations

import datetime
import inspect
import math
import operator
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, NamedTuple

from docfidelity.core.errors import PolicyError, suggestion
from docfidelity.core.model.figures import figures_of
from docfidelity.core.model.values import Milliseconds, Value, show
from docfidelity.guard.policy.values.notation import decimal_text
from docfidelity.guard.policy.values.times import Time, find_time

OLD = "old"
_LONGEST, _DEEPEST = 1000, 12  # characters and brackets; the parser recurses, and a model may write anything
_MOST_PLACES = 30
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_SECONDS_IN = {
    **dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), Fraction(1)),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), Fraction(60)),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), Fraction(3600)),
    **dict.fromkeys(("d", "day", "days"), Fraction(86_400)),
    "ms": Fraction(1, 1000),
}


class NotApplicable(Exception):
    """A value is not of the sort that the formula needs, such as a price that reads "on request"."""


class WholeDay(NotApplicable):
    """A date has no time of day that could move, as with an all-day event."""


class Amount(NamedTuple):
    """A number with its unit, or the several of a range or a point."""

    numbers: tuple[Fraction, ...]
    unit: str = ""
    places: int = 0
    """How many decimals to write at least."""


class Period(NamedTuple):
    """A length of time."""

    seconds: Fraction


class Moment(NamedTuple):
    """A time, with the one that it was worked out from, in whose notation it is written."""

    seconds: Fraction
    start: Time


class _Field(NamedTuple):
    """A value of the document. What it is combined with decides whether it is read as a number, a time or text."""

    value: Value


Result = Amount | Period | Moment | str
_Operand = Result | _Field


class _Name(NamedTuple):
    name: str


class _Call(NamedTuple):
    function: str
    arguments: tuple[_Term, ...]


_Term = Amount | str | _Name | _Call


class Formula:
    """A parsed formula. `names` are the fields that it reads, `old` among them if it does."""

    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise PolicyError(f"a formula is a string, not {text!r}")
        self._term = _parse(text)
        self.names = list(dict.fromkeys(term.name for term in _terms(self._term) if isinstance(term, _Name)))

    def evaluate(self, field: Callable[[str], Value]) -> Result:
        """Work the formula out for one record, or raise `NotApplicable` or `ZeroDivisionError`."""
        result = _evaluate(self._term, field)
        if isinstance(result, _Field):
            return _text(result) if isinstance(result.value, str) or not figures_of(result.value) else _amount(result)
        return result


def _terms(term: _Term) -> Iterator[_Term]:
    stack = [term]
    while stack:
        yield (term := stack.pop())
        stack.extend(reversed(term.arguments) if isinstance(term, _Call) else ())


def _evaluate(term: _Term, field: Callable[[str], Value]) -> _Operand:
    if isinstance(term, _Name):
        return _Field(field(term.name))
    if not isinstance(term, _Call):
        return term
    arguments = [_evaluate(argument, field) for argument in term.arguments]
    if term.function in _ARITHMETIC:
        return _calculate(term.function, *arguments)
    return _FUNCTIONS[term.function](*arguments)


def _calculate(sign: str, left: _Operand, right: _Operand) -> Result:
    is_shift = isinstance(left, str) and isinstance(right, Period) and find_time(left) is not None
    if sign == "+" and (isinstance(left, str) or isinstance(right, str)) and not is_shift:
        return _text(left) + _text(right)
    a, b = _measured(left, right), _measured(right, left)
    if isinstance(a, Amount) or isinstance(b, Amount):
        return _with_amount(sign, a, b)
    seconds = _ARITHMETIC[sign](a.seconds, b.seconds)
    moments = [one for one in (a, b) if isinstance(one, Moment)]
    if sign == "/":
        return Amount((seconds,))
    if sign == "*" or (sign == "+" and len(moments) == 2):
        raise NotApplicable(f"two times cannot be joined by {sign}")
    if len(moments) == 1 and moments[0].start.is_day and 0 < abs(seconds - moments[0].seconds) < _SECONDS_IN["day"]:
        raise WholeDay("a date without a time of day moves by whole days")
    return moments[0]._replace(seconds=seconds) if len(moments) == 1 else Period(seconds)


def _with_amount(sign: str, a: Amount | Period | Moment, b: Amount | Period | Moment) -> Result:
    if isinstance(a, Amount) and isinstance(b, Amount):
        if sign in "+-" and (a.unit == "pi") != (b.unit == "pi"):
            raise NotApplicable("a multiple of pi can only be multiplied or divided")
        count = max(len(a.numbers), len(b.numbers))
        if {len(a.numbers), len(b.numbers)} - {1, count}:
            raise NotApplicable("the two values do not hold equally many numbers")
        left, right = (one.numbers * (count // len(one.numbers)) for one in (a, b))
        # Of "3 kg" at "$2", the result is money. A ratio of two like amounts has no unit.
        unit = "" if sign == "/" and a.unit == b.unit else max(a.unit, b.unit, key=_rank_of_unit)
        return Amount(tuple(map(_ARITHMETIC[sign], left, right)), unit, max(a.places, b.places))
    time, amount = (b, a) if isinstance(a, Amount) else (a, b)
    assert isinstance(amount, Amount) and not isinstance(time, Amount)
    if sign in "+-":
        if isinstance(time, Moment):
            raise NotApplicable("a time moves by seconds(n), minutes(n), hours(n) or days(n), not by a bare number")
        if (length := _SECONDS_IN.get(amount.unit.lower())) is None:
            raise NotApplicable("a value is no time")
        as_number = Amount((time.seconds / length,))
        return _with_amount(sign, *((amount, as_number) if amount is a else (as_number, amount)))
    if sign == "/" and amount is a:
        raise NotApplicable("a number cannot be divided by a time")
    return time._replace(seconds=_ARITHMETIC[sign](time.seconds, _single(amount)))


def _rank_of_unit(unit: str) -> tuple[bool, bool]:
    return unit not in ("", "%"), not unit.islower()


def _measured(operand: _Operand, other: _Operand) -> Amount | Period | Moment:
    if isinstance(operand, Amount | Period | Moment):
        return operand
    value = operand.value if isinstance(operand, _Field) else operand
    # Digits such as 224700 are a time only if the format does not hold them as a number, and a period is added.
    is_duration = show(value).startswith(("P", "-P"))
    may_be_time = not isinstance(value, Decimal | int) and (isinstance(other, Period) or is_duration)
    if isinstance(value, Milliseconds) and isinstance(other, Period):
        return Amount((Fraction(value),), "ms")
    is_number = figures_of(value) is not None and not may_be_time
    exact = isinstance(other, Period) and other.seconds % 60 != 0
    if not is_number and (time := find_time(show(value), to_the_second=exact)):
        return Moment(time.seconds, time)
    return _amount(operand)


def _amount(operand: _Operand) -> Amount:
    if isinstance(operand, Amount):
        return operand
    if isinstance(operand, Period):
        return Amount((operand.seconds,))
    value = operand.value if isinstance(operand, _Field) else _text(operand)
    if (figures := figures_of(value)) is None:
        raise NotApplicable("a value is no number")
    decimals = show(value).partition(".")[2]
    return Amount(figures.numbers, figures.unit, len(decimals) - len(decimals.lstrip("0123456789")))


def _single(operand: _Operand) -> Fraction:
    first, *more = _amount(operand).numbers
    if more:
        raise NotApplicable("a value holds several numbers")
    return first


def _text(operand: _Operand) -> str:
    if isinstance(operand, _Field):
        if operand.value is None:
            raise NotApplicable("a field is absent")
        return show(operand.value)
    if isinstance(operand, Moment):
        if (written := operand.start.write(operand.seconds)) is None:
            raise NotApplicable("the time cannot be written")
        return written
    if isinstance(operand, str):
        return operand
    amount = _amount(operand)
    return " ".join(decimal_text(number, amount.places) for number in amount.numbers)


def _round(x: _Operand, places: _Operand = Amount((Fraction(0),))) -> Result:  # noqa: B008
    count = _single(places)
    if count.denominator != 1 or abs(count) > _MOST_PLACES:
        raise NotApplicable(f"round takes a whole number of places, up to {_MOST_PLACES}")
    step = Fraction(10) ** -int(count)

    def half_up(number: Fraction) -> Fraction:
        return math.floor(abs(number) / step + Fraction(1, 2)) * step * (-1 if number < 0 else 1)

    if isinstance(x, Period | Moment):
        return x._replace(seconds=half_up(x.seconds))
    amount = _amount(x)
    return Amount(tuple(map(half_up, amount.numbers)), amount.unit, max(int(count), 0))


def _date(x: _Operand, from_format: _Operand, to_format: _Operand) -> str:
    text, reading = _text(x).strip(), _text(from_format)
    # A domain shows the dates that it understands in ISO form, however they are written.
    is_date = isinstance(x, _Field) and isinstance(x.value, datetime.date)
    try:
        moment = datetime.datetime.fromisoformat(text) if is_date else datetime.datetime.strptime(text, reading)
        return moment.strftime(_text(to_format))
    except Exception as error:  # strptime raises re.error too, for a directive that is repeated
        raise NotApplicable(f"a value is no date in the format {reading}") from error


def _period(unit: int) -> Callable[[_Operand], Period]:
    return lambda n: Period(_single(n) * unit)


_FUNCTIONS: dict[str, Callable[..., Result]] = {
    "round": _round,
    "date": _date,
    "upper": lambda x: _text(x).upper(),
    "lower": lambda x: _text(x).lower(),
    "seconds": _period(1),
    "minutes": _period(60),
    "hours": _period(3600),
    "days": _period(86_400),
}


@lru_cache(maxsize=1024)
def _parse(text: str) -> _Term:
    import pyparsing

    depths = (text.count("(", 0, end) - text.count(")", 0, end) for end in range(len(text)))
    if len(text) > _LONGEST or max(depths, default=0) > _DEEPEST or sum(map(text.count, _ARITHMETIC)) > 100:
        raise PolicyError(f"formula {text[:40]!r}… is too long or too deeply nested")
    try:
        term: _Term = _grammar().parse_string(text, parse_all=True)[0]
    except pyparsing.ParseBaseException as error:
        example = "round(old * 1.05, 2), qty * `unit price` or old + seconds(2)"
        raise PolicyError(f"formula {text!r} is malformed at column {error.column}; write, say, {example}") from None
    for call in (one for one in _terms(term) if isinstance(one, _Call) and one.function not in _ARITHMETIC):
        if call.function not in _FUNCTIONS:
            hint = suggestion(call.function, _FUNCTIONS) or f"; there is {', '.join(_FUNCTIONS)}"
            raise PolicyError(f"formula {text!r} has an unknown function {call.function!r}{hint}")
        signature = inspect.signature(_FUNCTIONS[call.function])
        try:
            signature.bind(*call.arguments)
        except TypeError:
            raise PolicyError(
                f"formula {text!r} must call {call.function}({', '.join(signature.parameters)})"
            ) from None
    return term


def _chain(tokens: Any) -> list[_Term]:
    term: _Term = tokens[0]
    for sign, operand in zip(tokens[1::2], tokens[2::2], strict=True):
        term = _Call(sign, (term, operand))
    return [term]


@cache
def _grammar() -> Any:
    import pyparsing as pp

    formula = pp.Forward()
    opening, closing = pp.Suppress("("), pp.Suppress(")")
    word = r"[^\W\d]\w*"
    number = pp.Regex(r"[0-9]+\.?[0-9]*|\.[0-9]+").set_parse_action(lambda t: [Amount((Fraction(t[0]),))])
    text = pp.QuotedString('"', esc_char="\\") | pp.QuotedString("'", esc_char="\\")
    name = (pp.QuotedString("`") | pp.Regex(rf"{word}(?:\.{word})*")).set_parse_action(lambda t: [_Name(t[0])])
    call = pp.Regex(word) + opening - pp.Opt(pp.DelimitedList(formula)) - closing
    call.set_parse_action(lambda t: [_Call(t[0], tuple(t[1:]))])
    atom = number | text | call | name | opening - formula - closing
    negated = (pp.Suppress("-") + atom).set_parse_action(lambda t: [_Call("*", (t[0], Amount((Fraction(-1),))))])
    factor = negated | pp.Opt(pp.Suppress("+")) + atom
    product = (factor + (pp.one_of("* /") - factor)[...]).set_parse_action(_chain)
    formula <<= (product + (pp.one_of("+ -") - product)[...]).set_parse_action(_chain)
    return formula.parse_with_tabs()
