"""One content line: its name, its parameters and its typed values."""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from docfidelity.core import Value, number, remembered
from docfidelity.readers.syntax import LAYOUT

UTC = "UTC"
LISTS = frozenset({"exdate", "rdate", "categories", "resources", "freebusy"})
TIMES = frozenset(
    {"dtstart", "dtend", "due", "completed", "recurrence-id", "exdate", "rdate", "freebusy", "acknowledged"}
)
DEFAULTS: dict[str, dict[str, Value]] = {
    "attendee": {"cutype": "INDIVIDUAL", "role": "REQ-PARTICIPANT", "partstat": "NEEDS-ACTION", "rsvp": "FALSE"},
    "trigger": {"related": "START"},
    "related-to": {"reltype": "PARENT"},
    "freebusy": {"fbtype": "BUSY"},
}
MEMBER = re.compile(r"(?>[^,\\]|\\[\s\S]?)++")
# RFC 5545 wants quotes round a parameter that holds a separator. Many writers use a backslash instead.
_PROTECTED = r'"[^"]*+"|\\[\\;:,]'
PARAMETER = re.compile(rf';([^=;:"]*+)(?:=((?>{_PROTECTED}|[^;:])*+))?')
HEAD = re.compile(rf"([^\s;:]++[ \t]*+)((?>;(?>{_PROTECTED}|[^;:])*+)*+):")

_PARAMETER_VALUE = re.compile(rf"(?>{_PROTECTED}|[^,])++")
_BACKSLASHED = re.compile(r"\\([\\;:,])")
_STATUS_PART = re.compile(r"(?:^|;)((?>[^;\\]|\\.?)*+)")
_CARET = re.compile(r"\^([n'^])")
_ESCAPE = re.compile(r"\\([\\;,nN])")
_MOMENT = re.compile(r"[0-9]{8}(?:T[0-9]{6}Z?)?")
_DURATION = re.compile(
    r"([+-]?)P(?=.)(?:(\d{1,9})W)?(?:(\d{1,9})D)?(?:T(?:(\d{1,9})H)?(?:(\d{1,9})M)?(?:(\d{1,9})S)?)?"
)
_ORDINAL = re.compile(r"^\+?0*(?=[0-9])|(?<=^-)0+(?=[0-9])")
# A comma in one of these is text, though many writers leave out the quotes that it calls for.
_SINGLE = frozenset({"cn", "tzid", "label", "altrep", "dir", "filename", "x-title", "x-address"})
_SETS = frozenset({"member", "delegated-from", "delegated-to", "display", "feature", "type"})
_CASELESS = frozenset(
    {"value", "role", "partstat", "cutype", "rsvp", "range", "related", "reltype", "fbtype", "encoding", "fmttype"}
    | {"language", "charset", "display", "feature"}
)


class Moment(NamedTuple):
    """A date, or a time that is floating, in UTC or in a named zone."""

    digits: str
    zone: str | None = None

    def __str__(self) -> str:
        return self.digits + ("Z" if self.zone == UTC else f" {self.zone}" if self.zone else "")

    @property
    def all_day(self) -> bool:
        return len(self.digits) == 8

    def clock(self) -> datetime.datetime | None:
        """Return the time on the zone's own clock, or None if there is no such date."""
        try:
            # A leap second is legal here, but not in datetime.
            return datetime.datetime.fromisoformat(self.digits[:13] + self.digits[13:].replace("60", "59"))
        except ValueError:
            return None


class Duration(NamedTuple):
    """Days follow the clock across a change to summer time, and seconds do not."""

    days: int
    seconds: int

    def __str__(self) -> str:
        minutes, seconds = divmod(abs(self.seconds), 60)
        parts = zip((*divmod(minutes, 60), seconds), "HMS", strict=True)
        time = "".join(f"{count}{unit}" for count, unit in parts if count)
        days = f"{abs(self.days)}D" if self.days else ""
        return "-" * (self.days < 0 or self.seconds < 0) + "P" + (days + (time and f"T{time}") or "T0S")


class Period(NamedTuple):
    start: Value
    end: Value

    def __str__(self) -> str:
        return f"{self.start}/{self.end}"


class Property(NamedTuple):
    name: str
    value: Value
    parameters: tuple[tuple[str, Value], ...] = ()
    """Sorted by name, without those that only spell out a default or that the value has taken in."""


class Head(NamedTuple):
    """All of a line but its value."""

    name: str
    parameters: tuple[tuple[str, Value], ...]
    plain: bool
    """Whether the value can be read without a look at the parameters."""


@lru_cache(maxsize=1024)
def read_head(name: str, written: str) -> Head:
    settings: dict[str, set[Value]] = {}
    if name != name.rstrip():
        settings[LAYOUT] = {"a space after its name"}
    name = name.rstrip().lower()
    for key, text in PARAMETER.findall(written):
        if not key or key != key.strip():
            settings[LAYOUT] = {"a parameter with no name, or with a space beside it"}
        if (key := key.strip().lower()) or text:
            if key in _SINGLE and "," in re.sub(_PROTECTED, "", text):
                settings[LAYOUT] = {"a comma outside quotes, at which readers cut the parameter"}
            members = [text] if key in _SINGLE else _PARAMETER_VALUE.findall(text) or [""]
            values = tuple(_unquote(one).upper() if key in _CASELESS else _unquote(one) for one in members)
            settings.setdefault(key, set()).update(values if key in _SETS or len(values) == 1 else [values])
    parameters = {key: v.pop() if len(v) == 1 else frozenset(v) for key, v in settings.items()}
    default_type = _TYPES.get(name, "DATE-TIME" if name in TIMES else "TEXT")
    for key, default in {**DEFAULTS.get(name, {}), "value": default_type, "encoding": "8BIT"}.items():
        if parameters.get(key) == default:
            del parameters[key]
    plain = name not in TIMES and "value" not in parameters
    return Head(name, tuple(sorted(parameters.items())), plain)


@remembered
def read_properties(head: Head, text: str) -> tuple[Property, ...]:
    """Return the property of a line, or one for each member of a list."""
    if head.name in LISTS:
        return tuple(_property(head, member) for member in MEMBER.findall(text) or [""])
    return (_property(head, text),)


def _property(head: Head, text: str) -> Property:
    name, parameters, plain = head
    if plain:
        return Property(name, _READERS.get(name, _text)(text), parameters)
    if not parameters:
        return Property(name, _time(text, None))
    rest = dict(parameters)
    declared = rest.get("value")
    if name not in TIMES and declared not in ("DATE", "DATE-TIME", "PERIOD"):
        return Property(name, _BY_TYPE.get(declared, _READERS.get(name, _text))(text), parameters)
    zone = rest.get("tzid")
    value = _time(text, zone if isinstance(zone, str) else None)
    start = value.start if isinstance(value, Period) else value
    if isinstance(start, str) and zone:
        return Property(name, f"{value} {rest.pop('tzid')}", tuple(rest.items()))
    if isinstance(start, Moment):
        if start.zone == zone:
            rest.pop("tzid", None)
        if declared == ("PERIOD" if value is not start else "DATE" if start.all_day else "DATE-TIME"):
            del rest["value"]
    return Property(name, value, tuple(rest.items()))


def end_after(start: Value, length: Value) -> Value:
    """Return the end by the clock of what lasts that long, or the length if there is none."""
    if not (isinstance(start, Moment) and isinstance(length, Duration) and (clock := start.clock())):
        return length
    if start.all_day and length.seconds:
        return length
    try:
        end = clock + datetime.timedelta(length.days, length.seconds)
    except OverflowError:
        return length
    return Moment(end.isoformat().replace("-", "").replace(":", "")[: len(start.digits)], start.zone)


def _time(text: str, zone: str | None) -> Value:
    written = text.strip()
    if _MOMENT.fullmatch(written):
        return Moment(written[:-1], UTC) if written[-1] == "Z" else Moment(written, zone)
    first, slash, last = written.partition("/")
    if slash and _MOMENT.fullmatch(first) and "/" not in last and last == last.lstrip():
        start = _time(first, zone)
        return Period(start, _time(last, zone) if _MOMENT.fullmatch(last) else end_after(start, _duration(last)))
    return text


def _duration(text: str) -> Value:
    if not (match := _DURATION.fullmatch(text.strip().upper())):
        return _time(text, None)
    weeks, days, hours, minutes, seconds = (int(count or 0) for count in match.groups()[1:])
    sign = -1 if match[1] == "-" else 1
    return Duration(sign * (7 * weeks + days), sign * (3600 * hours + 60 * minutes + seconds))


def _rule(text: str) -> str:
    parts = []
    for part in filter(None, text.upper().strip().split(";")):
        name, equals, value = part.partition("=")
        if name.startswith("BY") or name in ("COUNT", "INTERVAL"):
            value = ",".join(sorted({_ORDINAL.sub("", member) for member in value.split(",")}))
        parts.append(name + equals + value)
    spelled = (part for part in parts if part not in ("INTERVAL=1", "WKST=MO"))
    return ";".join(sorted(spelled, key=lambda part: (not part.startswith("FREQ"), part)))


def _text(text: str) -> str:
    return _ESCAPE.sub(lambda match: "\n" if match[1] in "nN" else match[1], text) if "\\" in text else text


def _unquote(text: str) -> str:
    text = text[1:-1] if len(text) > 1 and text[0] == text[-1] == '"' else _BACKSLASHED.sub(r"\1", text)
    return _CARET.sub(lambda match: {"n": "\n", "'": '"', "^": "^"}[match[1]], text) if "^" in text else text


def _address(text: str) -> str:
    text = text.strip()
    if text[:7].lower() != "mailto:":
        return text
    local, at, domain = text[7:].rpartition("@")
    return f"mailto:{local}@{domain.lower()}" if at else f"mailto:{domain}"


def _keyword(text: str) -> str:
    return text.strip().upper()


def _number(text: str) -> Decimal | str:
    return number(text.strip())


def _integer(text: str) -> Decimal | str:
    return _number(text) if text.strip().lstrip("+-").isdigit() else text


def _offset(text: str) -> str:
    text = text.strip()
    return text.removesuffix("00") if len(text) == 7 else text


def _request_status(text: str) -> Value:
    return tuple(map(_text, _STATUS_PART.findall(text)))


def _position(text: str) -> Value:
    return tuple(map(_number, _text(text).split(";")))


_KINDS: list[tuple[str, Callable[[str], Value], str]] = [
    ("TEXT", _keyword, "status class transp action method calscale busytype"),
    ("TEXT", _request_status, "request-status"),
    ("INTEGER", _integer, "sequence priority percent-complete repeat"),
    ("DURATION", _duration, "duration trigger"),
    ("RECUR", _rule, "rrule exrule"),
    ("CAL-ADDRESS", _address, "attendee organizer"),
    ("URI", str.strip, "url tzurl attach source conference image"),
    ("UTC-OFFSET", _offset, "tzoffsetfrom tzoffsetto"),
    ("FLOAT", _position, "geo"),
    ("DATE-TIME", _keyword, "dtstamp created last-modified"),
]
_TYPES = {name: kind for kind, _, names in _KINDS for name in names.split()}
_READERS = {name: read for _, read, names in _KINDS for name in names.split()}
_BY_TYPE: dict[Value, Callable[[str], Value]] = {
    "INTEGER": _integer,
    "FLOAT": _number,
    "BOOLEAN": _keyword,
    "DURATION": _duration,
    "RECUR": _rule,
    "URI": str.strip,
}
