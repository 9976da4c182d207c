"""Reads two-line element sets by column."""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import partial

from docfidelity.core import Line, Node, Range, Source, Value, comment, invalid, number, opaque, remembered, squeeze
from docfidelity.domains.satellite.elements import SET, catalogue_number, days_in
from docfidelity.readers.syntax import LAYOUT

MISSING = "missing"
ELEMENT_LINE = re.compile(r"[ \t]*+([12])[ \t]++[0-9A-Z]{0,4}[0-9](?![0-9]).{30}")
_END = r"(?P<checksum>.)?(?P<extra>.*)"
_COLUMNS = {
    "1": re.compile(
        rf"""
        1[ ](?P<number>.{{5}})(?P<classification>.)[ ](?P<designator>.{{8}})[ ]
        (?P<epoch>.{{5}}\..{{8}})[ ](?P<mean_motion_dot>.{{10}})[ ]
        (?P<mean_motion_ddot>.{{8}})[ ](?P<bstar>.{{8}})[ ]
        (?P<ephemeris_type>.)[ ](?P<set_number>.{{4}}){_END}
        """,
        re.VERBOSE,
    ),
    "2": re.compile(
        rf"""
        2[ ](?P<number2>.{{5}})[ ](?P<inclination>.{{8}})[ ](?P<node>.{{8}})[ ]
        (?P<eccentricity>.{{7}})[ ](?P<perigee>.{{8}})[ ](?P<mean_anomaly>.{{8}})[ ]
        (?P<mean_motion>..\..{{8}})(?P<revolution>.{{5}}){_END}
        """,
        re.VERBOSE,
    ),
}
# Web pages and mail collapse runs of spaces.
_COLLAPSED = {
    "1": re.compile(
        r"""
        \s*+1\s++(?P<number>\w{0,4}\d)(?P<classification>[A-Z]?)\s++
        (?:(?P<designator>\d{5}[A-Z]{0,3})\s++)?(?P<epoch>\d{5}\.\d++)\s++
        (?P<mean_motion_dot>\S++)\s++(?P<mean_motion_ddot>\S++)\s++(?P<bstar>\S++)\s++
        (?P<ephemeris_type>\d)\s++(?P<set_number>\d{1,4})(?P<checksum>\d)(?P<extra>(?:\s.*)?)
        """,
        re.VERBOSE,
    ),
    "2": re.compile(
        r"""
        \s*+2\s++(?P<number2>\w{1,5})\s++(?P<inclination>\S++)\s++(?P<node>\S++)\s++
        (?P<eccentricity>\d{7})\s++(?P<perigee>\S++)\s++(?P<mean_anomaly>\S++)\s++
        (?P<mean_motion>\d++\.\d{8})\s*+(?P<revolution>\d{1,5})
        (?P<checksum>\d)(?P<extra>(?:\s.*)?)
        """,
        re.VERBOSE,
    ),
}
_WORTH = bytes(code - 48 if 48 <= code <= 57 else code == ord("-") for code in range(256))
_POWER = re.compile(r"([-+]?)([ 0-9]{1,7}?)([-+ ][0-9])")
_DESIGNATOR = re.compile(r"([0-9]{2})([ 0-9]{2}[0-9]) *([A-Z]{0,3})")
_EPOCH = re.compile(r"([0-9]{2})([0-9]{3}\.[0-9]{1,8})")


def read_tle(source: Source) -> Iterator[Node]:
    waiting: list[Line] = []
    first: Line | None = None
    for line in source.nonblank_lines():
        match = ELEMENT_LINE.match(line.text)
        if not match and line.text.lstrip().startswith("#"):
            if text := line.text.strip("# \t"):
                yield comment(text, line.span)
            continue
        if first and match and match[1] == "2":
            yield _element_set(waiting.pop() if waiting else None, first, line)
        elif first:
            yield invalid("line 1 of an element set has no line 2 after it", ((*waiting, first)[0].start, first.end))
            waiting.clear()
        elif match and match[1] == "2":
            yield invalid("line 2 of an element set has no line 1 before it", ((*waiting, line)[0].start, line.end))
            waiting.clear()
        first = line if match and match[1] == "1" else None
        if not match:
            yield from (opaque(squeeze(one.text), one.span) for one in waiting)
            waiting = [line]
    if first:
        yield invalid("line 1 of an element set has no line 2 after it", ((*waiting, first)[0].start, first.end))
    else:
        yield from (opaque(squeeze(one.text), one.span) for one in waiting)


def checksum(text: str) -> str:
    return str(sum(text.encode("ascii", "replace").translate(_WORTH)) % 10)


@remembered
def _fields(mark: str, line: str) -> dict[str, Value]:
    """Return the fields of line 1 or 2, or none if they are not in their columns."""
    if not (match := _match(mark, line)):
        return {}
    fields: dict[str, Value] = {}
    written = match.groupdict("")
    digit, extra = written.pop("checksum"), written.pop("extra")
    for name, text in written.items():
        fields[name] = _READERS.get(name, number)(text if name == "eccentricity" else text.strip())
    if digit != checksum(line[: match.start("extra") - len(digit)]):
        fields[f"checksum{mark}"] = digit.strip() or MISSING
    if extra:
        fields[f"extra{mark}"] = tuple(map(number, extra.split()))
    if match.re is _COLLAPSED[mark]:
        fields[f"misaligned{mark}"] = True
    return fields


def _match(mark: str, line: str) -> re.Match[str] | None:
    text = line.rstrip()
    return _COLUMNS[mark].fullmatch(text) or _COLLAPSED[mark].fullmatch(text)


def _element_set(title: Line | None, *lines: Line) -> Node:
    fields: dict[str, Value] = {"name": title.text.strip().removeprefix("0 ").lstrip()} if title else {}
    span = (title or lines[0]).start, lines[1].end
    for mark, line in zip("12", lines, strict=True):
        if not (of_line := _fields(mark, line.text)):
            return invalid(f"the fields of line {mark} of an element set are not in their columns", span)
        fields |= of_line
    own = [title, *lines] if title else lines
    if own[-1].number - own[0].number >= len(own):
        fields[LAYOUT] = "its lines do not follow each other"
    if fields["number2"] == fields["number"]:
        del fields["number2"]
    return Node(SET, fields, span=span, spans=partial(_spans, title, lines))


def _spans(title: Line | None, lines: Sequence[Line]) -> dict[str, Range]:
    spans = {"name": title.span} if title else {}
    for mark, line in zip("12", lines, strict=True):
        if match := _match(mark, line.text):
            own = {"checksum": f"checksum{mark}", "extra": f"extra{mark}"}
            spans |= {own.get(name, name): span for name, span in line.spans(match).items()}
            spans[f"misaligned{mark}"] = line.span
    return spans


def _year(digits: str) -> int:
    return int(digits) + (1900 if digits >= "57" else 2000)


def _designator(text: str) -> str | None:
    match = _DESIGNATOR.fullmatch(text)
    return f"{_year(match[1])}-{match[2].replace(' ', '0')}{match[3]}" if match else text or None


def _epoch(text: str) -> str:
    """Eight decimals of a day are a whole number of microseconds, so this is exact."""
    match = _EPOCH.fullmatch(text.rjust(14).replace(" ", "0") if text[-9:-8] == "." else text)
    if not match or not 1 <= (day := Decimal(match[2])) < days_in(year := _year(match[1])) + 1:
        return text
    moment = datetime.datetime(year, 1, 1) + datetime.timedelta(microseconds=int((day - 1) * 86_400_000_000))
    return moment.isoformat(timespec="microseconds").rstrip("0").rstrip(".")


def _power(text: str) -> Decimal | str:
    """Read -39202-4 as -0.39202e-4."""
    if not (match := _POWER.fullmatch(text)):
        return text if text.strip("0") else Decimal(0)
    return Decimal(f"{match[1]}0.{match[2].replace(' ', '0').zfill(5)}e{match[3].strip()}")


def _count(text: str) -> Decimal | str:
    return number(text) if text else "blank"


def _eccentricity(text: str) -> Decimal | str:
    """The point is implied before the first column, so a space on either side is a zero."""
    digits = text.replace(" ", "0")
    return Decimal("0." + digits) if digits.isascii() and digits.isdigit() and text.strip() else text


_READERS: dict[str, Callable[[str], Value]] = {
    "number": catalogue_number,
    "number2": catalogue_number,
    "classification": lambda text: text or None,
    "designator": _designator,
    "epoch": _epoch,
    "mean_motion_ddot": _power,
    "bstar": _power,
    "ephemeris_type": _count,
    "set_number": _count,
    "revolution": _count,
    "eccentricity": _eccentricity,
}
