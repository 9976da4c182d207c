"""Reads a time in whatever notation a domain has for it, and writes another time in the same notation."""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

_DAY = 86_400
_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTHS = tuple(name[:3] for name in _MONTH_NAMES)
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_LEAP_YEAR = 2000  # stands in for a year that is not written, and gives the century of a short one

_SECONDS = r"(?P<second>[0-5]\d)(?:[.,](?P<fraction>\d{1,12}))?"
_CLOCK = rf"(?P<hour>\d{{1,3}}):(?P<minute>[0-5]\d)(?::{_SECONDS})?(?: ?(?P<half>[AaPp])[Mm]\b)?"
_COMPACT_CLOCK = rf"(?P<hour>[0-2]\d)(?P<minute>[0-5]\d)(?:{_SECONDS})?"
_COMPACT_DAY = r"(?P<month>[01]\d)(?P<day>[0-3]\d)"
_MONTH = rf"\b(?P<month_name>{'|'.join((*_MONTH_NAMES, *_MONTHS))})\b"
_NAMED_DAY = rf"(?P<day>\d\d?)[ -]{_MONTH}[ -](?P<year>\d{{4}}|\d\d)"
_YEAR_LAST = rf"[-/.](?P<year>\d{{4}})(?:,? +{_CLOCK})?"
_NOTATIONS = [
    re.compile(rf"(?<!\d){pattern}(?!\d)", re.IGNORECASE | re.ASCII)
    for pattern in (
        rf"(?P<year>\d{{4}})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?:(?:T| +){_CLOCK})?",
        rf"(?=\d\d?\.|1[3-9]|[23]\d)(?P<day>\d\d?)[-/.](?P<month>\d\d?){_YEAR_LAST}",
        rf"(?P<month>\d\d?)[-/](?P<day>1[3-9]|[23]\d){_YEAR_LAST}",
        rf"(?P<doubtful>)(?P<day>\d\d?)[-/](?P<month>\d\d?){_YEAR_LAST}",  # 01/02/2031 may be in either month
        rf"(?:(?P<weekday>{'|'.join(_WEEKDAYS)}),? )?{_NAMED_DAY}(?: +{_CLOCK})?",
        rf"{_MONTH} (?P<day>\d\d?),? (?P<year>\d{{4}})(?:,? +{_CLOCK})?",
        r"(?<![\d:])(?P<minute>\d{1,3}):(?P<second>[0-5]\d)[.,](?P<fraction>\d{1,12})",  # WebVTT, lyrics
        rf"(?<![\d:]){_CLOCK}",
        rf"(?P<year>(?:19|20)\d\d){_COMPACT_DAY}(?:T?{_COMPACT_CLOCK})?",  # iCalendar, ADIF, EDIFACT
        rf"(?P<year>\d\d){_COMPACT_DAY}(?P<hour>[0-2]\d)(?P<minute>[0-5]\d)",  # NOTAM
        r"(?P<day>[0-3]\d)(?P<hour>[0-2]\d)(?P<minute>[0-5]\d)(?=Z)",  # METAR
        rf"(?<![\w./+-]){_COMPACT_CLOCK}(?=(?: ?(?:Z|UTC))?\W*$)",
    )
]
_SHORT_SPAN = re.compile(r"(?P<minute>\d{1,3}):(?P<second>[0-5]\d)")
_DURATION = re.compile(r"(?:(?<!\w)-)?\bP(?=T?\d)(?:(\d+)W)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?\b")
_DURATION_UNITS = (7 * _DAY, _DAY, 3600, 60, 1)


class Time(NamedTuple):
    """A time that stands in a text."""

    seconds: Fraction
    """Since the year 1 if it has a date, and else since midnight or the start."""
    write: Callable[[Fraction], str | None]
    """Returns the same text with another time, or None if the notation cannot hold that."""
    is_day: bool = False
    """Whether it is a date without a time of day."""


def find_time(text: str, *, to_the_second: bool = False) -> Time | None:
    """Return the time in a text. `3:45` is minutes and seconds if it has to be exact `to_the_second`."""
    if duration := _DURATION.search(text):
        seconds = sum(int(count or 0) * unit for count, unit in zip(duration.groups(), _DURATION_UNITS, strict=True))
        sign = -1 if duration[0].startswith("-") else 1  # as of an alarm before its event
        return Time(Fraction(sign * seconds), lambda other: _write_duration(duration, other))
    short = _SHORT_SPAN.fullmatch(text.strip()) and _SHORT_SPAN.search(text) if to_the_second else None
    match = short or next(filter(None, (notation.search(text) for notation in _NOTATIONS)), None)
    if match is None:
        return None
    try:
        parts = _parts(match)
        return Time(_read(parts), lambda other: _write_all(match, other), "day" in parts and "hour" not in parts)
    except ValueError:  # no such day
        return None


def _parts(match: re.Match[str]) -> dict[str, str]:
    return {name: text for name, text in match.groupdict().items() if text is not None}


def _read(parts: dict[str, str]) -> Fraction:
    hour, minute, second = (int(parts.get(name, 0)) for name in ("hour", "minute", "second"))
    if "half" in parts:
        hour = hour % 12 + 12 * (parts["half"] in "Pp")
    seconds = hour * 3600 + minute * 60 + second + Fraction(f"0.{parts.get('fraction', 0)}")
    if "day" not in parts:
        return seconds
    year = int(parts["year"]) if len(parts.get("year", "")) == 4 else _LEAP_YEAR + int(parts.get("year", 0))
    month = _MONTHS.index(parts["month_name"][:3].lower()) + 1 if "month_name" in parts else int(parts.get("month", 1))
    return datetime.date(year, month, int(parts["day"])).toordinal() * _DAY + seconds


def _write_all(first: re.Match[str], time: Fraction) -> str | None:
    """Write another time, and move any later ones in the same notation along, as in `9:00-17:00`."""
    text, shift = first.string, time - _read(_parts(first))
    later = [match for match in first.re.finditer(text, first.end()) if text[match.start() - 1] != "+"]
    for match in reversed([first, *later]):
        try:
            written = _write(match, _read(_parts(match)) + shift)
        except ValueError:
            return None
        if written is None:
            return None
        text = text[: match.start()] + written + text[match.end() :]
    return text


def _write(match: re.Match[str], time: Fraction) -> str | None:
    parts = _parts(match)
    # A time of day goes round at midnight. A clock with seconds may be a running time, as in 25:10:00.
    if "day" not in parts and "hour" in parts and (":" not in match[0] or "second" not in parts or "half" in parts):
        time %= _DAY
    days, rest = divmod(time, _DAY) if "day" in parts else (0, time)
    hour, rest = divmod(rest, 3600) if "hour" in parts else (0, rest)
    minute, rest = divmod(rest, 60) if "minute" in parts else (0, rest)
    second, rest = divmod(rest, 1) if "second" in parts else (0, rest)
    fraction, rest = divmod(rest * 10 ** len(parts["fraction"]), 1) if "fraction" in parts else (0, rest)
    if rest or time < 0 or ("day" in parts and not 0 < days <= datetime.date.max.toordinal()):
        return None
    if parts.pop("doubtful", None) is not None and days != _read(parts) // _DAY:
        return None
    date = datetime.date.fromordinal(days or 1)
    year = date.year if len(parts.get("year", "")) == 4 else date.year % 100
    numbers = {"year": year, "month": date.month, "day": date.day, "minute": minute, "second": second}
    numbers |= {"hour": (hour % 12 or 12) if "half" in parts else hour, "fraction": fraction}
    month = (_MONTH_NAMES if len(parts.get("month_name", "")) > 3 else _MONTHS)[date.month - 1]
    words = {"month_name": month, "weekday": _WEEKDAYS[date.weekday()], "half": "ap"[hour >= 12]}
    text = match.string[: match.end()]
    for name in sorted(parts, key=match.start, reverse=True):
        was = parts[name]
        if name in words:
            written = words[name].upper() if was.isupper() else words[name].title() if was.istitle() else words[name]
        else:
            is_padded = name != "day" or "month_name" not in parts or was.startswith("0") or "-" in match[0]
            written = str(numbers[name]).zfill(len(was) * is_padded)
        text = text[: match.start(name)] + written + text[match.end(name) :]
    return text[match.start() :]


def _write_duration(match: re.Match[str], time: Fraction) -> str | None:
    if (time < 0 and not match[0].startswith("-")) or time.denominator != 1:
        return None
    sign, time = "-" * (time < 0), abs(time)
    days, rest = divmod(int(time), _DAY) if match[1] or match[2] else (0, int(time))
    counts = {"H": rest // 3600, "M": rest % 3600 // 60, "S": rest % 60}
    clock = "".join(f"{count}{unit}" for unit, count in counts.items() if count)
    written = (f"{days}D" if days else "") + (f"T{clock}" if clock else "") or "T0S"
    return f"{match.string[: match.start()]}{sign}P{written}{match.string[match.end() :]}"
