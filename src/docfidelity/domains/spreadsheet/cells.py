"""Reads the cells of a CSV column as numbers or as text. The whole column decides, never one cell."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence, Set
from decimal import Decimal
from functools import cache

import attrs

from docfidelity.core import Value

TEXT, POINT, COMMA = "text", ".", ","

_GROUPING = {POINT: "[, '\u00a0\u202f]", COMMA: "[. '\u00a0\u202f]"}
_TWO_GROUPS = {POINT: ",[0-9]{3},", COMMA: r"\.[0-9]{3}\."}
_CURRENCY = r"[A-Z]{0,2}[$¢-¥\u20a0-\u20bf]"
_LEADING_ZERO = re.compile(r"\n *+-?0[0-9]++ *+$", re.MULTILINE)
_DIALLING_CODES = re.compile(r"\n?(?:\+[1-9][0-9]{0,3}\n++){2,}")
# Where one cell is a version or a section such as 1.2.3, 1.10 is not 1.1.
_OUTLINE = re.compile(r"\nv?[0-9]{1,3}(?:\.[0-9]{1,2}){2,}$", re.MULTILINE)
_PLAIN = re.compile(r"(?>-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?\n)*+")
# A telephone number, or a code such as the airport 0E0. Programs write an exponent with a sign or after a fraction.
_CODE = re.compile(r"\+[0-9 ]{7,}|[0-9]+E[0-9]+|[0-9]{3,}e[0-9]+|0e[0-9]+")


@attrs.frozen
class Measure:
    """A number with a currency or percent sign."""

    number: Decimal
    unit: str
    text: str = attrs.field(eq=False)

    def __str__(self) -> str:
        return self.text


@attrs.frozen
class Formula:
    """A workbook's formula. It stays the same when it moves with its row and its references to that row follow."""

    relative: str
    text: str = attrs.field(eq=False)

    def __str__(self) -> str:
        return self.text


@cache
def _numbers(mark: str) -> re.Pattern[str]:
    thousands = rf"[1-9][0-9]{{0,2}}(?P<group>{_GROUPING[mark]})[0-9]{{3}}(?:(?P=group)[0-9]{{3}})*"
    bare_point = r"\." if mark == POINT else "(?!)"  # Fortran writes 50. for 50
    return re.compile(
        rf"""
        ^[ ]*+(?P<sign>[-+]?)(?:(?P<before>{_CURRENCY})[ ]?(?P<inner>-?))?
        (?=[{mark}]?[0-9])(?P<whole>{thousands}|0|[1-9][0-9]*+|)
        (?:[{mark}](?P<part>[0-9]++)|{bare_point})?(?P<power>[eE][-+]?[0-9]{{1,9}})?
        (?:[ \u00a0]?(?P<after>%|{_CURRENCY}))?[ ]*+$
        """,
        re.MULTILINE | re.VERBOSE,
    )


def is_numeric(text: str) -> bool:
    return bool(_numbers(POINT).fullmatch(text) or _numbers(COMMA).fullmatch(text))


def evidence(cells: Set[str]) -> str | None:
    """Return how a column has to be read, or None where either decimal mark would do, as for 7 or 1,234."""
    text = "\n".join(cells)
    if _LEADING_ZERO.search("\n" + text) or _DIALLING_CODES.fullmatch(text + "\n"):
        return TEXT
    if not (re.search(r"\.[0-9]", text) or re.search(",[0-9]", text)):
        return None
    if "," not in text and _PLAIN.fullmatch(text + "\n"):
        return POINT if re.search(r"\.(?![0-9]{3}$)|^-?(?:0|[0-9]{4,})\.", text, re.MULTILINE) else None
    if _OUTLINE.search("\n" + text):
        return TEXT
    points, commas = ({match[0] for match in _numbers(mark).finditer(text)} for mark in (POINT, COMMA))
    lead = len(points) - len(commas)
    return POINT if lead > 0 else COMMA if lead < 0 else None


def may_show(cells: Iterable[str], mark: str) -> bool:
    """Whether any of some cells could be evidence of that decimal mark."""
    text = "\n".join(cells)
    # A number that only one mark can read has that mark, or else two of the other between its thousands.
    has_mark = re.search(",[0-9]", text) if mark == COMMA else POINT in text
    return bool(has_mark or re.search(_TWO_GROUPS[mark], text))


def readings(columns: Sequence[Set[str]], separator: str) -> list[str]:
    """Return each column's reading. An open question about a comma goes to the other columns, then the separator."""
    shown = list(map(evidence, columns))
    lead = shown.count(COMMA) - shown.count(POINT)
    commas = lead > 0 or (lead == 0 and separator == ";")
    return [
        reading or (COMMA if commas and any(map(_numbers(COMMA).fullmatch, _with_commas(cells))) else POINT)
        for reading, cells in zip(shown, columns, strict=True)
    ]


def _with_commas(cells: Iterable[str]) -> Iterable[str]:
    return (cell for cell in cells if "," in cell)


def grouped(cells: Iterable[str], reading: str) -> set[str]:
    """Return the numbers that have a thousands separator. Most programs take them for text."""
    text = "" if reading == TEXT else "\n".join(set(cells))
    if not text or not re.search(f"{_GROUPING[reading]}(?<=[0-9].)[0-9]", text):
        return set()
    return {match[0] for match in _numbers(reading).finditer(text) if match["group"]}


def values(cells: Sequence[str], reading: str) -> Sequence[Value]:
    if reading == TEXT:
        return cells
    distinct = set(cells)
    text = "\n".join(distinct)
    known: dict[str, Value]
    if reading == POINT and text.count("\n") < len(distinct) and _PLAIN.fullmatch(text + "\n"):
        known = dict(zip(distinct, map(Decimal, distinct), strict=True))
    else:
        known = {one[0]: _value(one) for one in map(_numbers(reading).fullmatch, distinct) if one}
    return list(map(known.get, cells, cells)) if known else cells


def _value(match: re.Match[str]) -> Value:
    sign, before, inner, whole, group, part, power, after = match.groups("")
    if (sign and inner) or (before and after) or _CODE.fullmatch(match[0].strip()):
        return match[0]
    number = Decimal(f"{sign or inner}{whole.replace(group, '') or 0}.{part}{power}")
    return Measure(number, before or after, match[0].strip()) if before or after else number
