"""Cuts a bulletin into reports and the text between them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from docfidelity.core import VALUE, Node, Packed, Range, Source, Tokens, Value, read_once
from docfidelity.domains.weather.groups import GROUP, PHENOMENA, UNKNOWN, label, periods

_GAP = r"[\s\x01-\x03]++"
_END = r"(?![^\s=\x01-\x03])"
_KEYWORD, _MODIFIER = "METAR|SPECI|TAF", "COR|AMD|RTD|CC[A-Z]"
_NO_STATION = rf"(?:{PHENOMENA}|VC|RE){{2}}|AUTO|NEXT|TILL|FROM|TIME|DATE|WIND|FCST|LAST|THRU|AMDS|OBSN|DATA"
_WMO_HEADING = r"(?:[0-9]{3,5}\s++)?[A-Z]{4}(?:[0-9]{2})?[ \t]++[A-Z]{4}[ \t]++[0-9]{6}(?<=[0-9]{2} [A-Z]{4} [0-9]{6})"
# A national code of three characters is a station only before an unmistakable report.
_NATIONAL = rf"(?!TAF|AFT|TIL|{_MODIFIER})[A-Z0-9]{{3}}(?=\s++[0-9]{{6}}Z\s++(?:AUTO|[0-9]{{4}}/|\w{{5,8}}KT))"
START = re.compile(
    rf"""
    (?<![^\s=\x01-\x03])(?:(?P<heading>(?-x:{_WMO_HEADING})){_END}  # a bulletin's heading
    # or a report, perhaps with an archive's stamp
    |(?:(?P<filed>[0-9]{{4}}/[0-9]{{2}}/[0-9]{{2}}[ ][0-9]{{2}}:[0-9]{{2}}|(?m:^)20[0-9]{{10}})\s++)?
    (?P<before>(?:{_KEYWORD}){_GAP}(?:(?:{_KEYWORD}|{_MODIFIER}){_GAP}){{0,5}})?
    (?(before)|(?!{_NO_STATION}))(?P<station>[A-Z][A-Z0-9]{{3}}|{_NATIONAL})\s++
    (?P<between>(?:(?:{_KEYWORD}|{_MODIFIER})\s++){{0,3}})
    (?=(?:[0-9]{{6}}Z?|[0-9]{{4}}Z|[0-9]{{4}}/[0-9]{{4}}|NIL){_END}  # a time must follow
    |(?(before)(?:[0-9]{{4}}|AUTO|VRB[0-9])|(?!))))  # or, after a keyword, any first group
    """,
    re.VERBOSE,
)
_TIME = re.compile(r"[0-9]{4,6}Z")
_VALIDITY = re.compile(r"[0-9]{4}/[0-9]{4}|[0-9]{6}")
_FLAGS = {"COR": "corrected", "AMD": "amended", "RTD": "delayed", "AUTO": "auto", "NIL": "nil", "CNL": "cancelled"}
_FLAGS |= {f"CC{letter}": "corrected" for letter in "ABCDEFGH"}
_KINDS = frozenset(_KEYWORD.split("|"))
_PIECE = re.compile(r"[^\s\x01-\x03]+")
_NEW_LINE = re.compile(r"(\n[\s\x01-\x03]*+)([^\n]*+)")
_HEADING = re.compile(
    rf"END OF\b|NNNN|[#*_-]{{3}}|#|[A-Za-z ]+:(?:\s|\Z)|(?:{_KEYWORD})S?\b|[0-9]{{4}}[/-][0-9]{{2}}[/-]"
)
_SHARED_TIME = re.compile(r"(?m)^(METAR|SPECI) [0-9]{4,6}Z?\s*\Z")


class Body(NamedTuple):
    """The note on a report: its groups after the heading, and whether it gives times as bare hours."""

    groups: tuple[str, ...]
    hours: bool


def read(source: Source) -> list[Node]:
    text = source.text
    starts = list(_starts(text))
    if all(match["heading"] for match in starts):
        raise source.error('no report: one starts like "METAR EGLL 170550Z" or "TAF EGLL 170500Z"', 0)
    # Feeds end each line with two returns, so there it takes more to make a blank line.
    blank = 3 if "\r\r" in source.decoded.text[:4000] else 2
    nodes: list[Node] = []
    shared: list[str] = []
    # The keywords on lines of their own that no report has taken up. They are kept as headings.
    idle: list[re.Match[str]] = []
    section = at = 0
    opens = False
    for match, limit in zip(starts, [*(one.start() for one in starts[1:]), len(text)], strict=True):
        if match["heading"]:
            shared, opens = [], True
            continue
        if heading := _heading(text, at, match.start()):
            nodes.append(heading)
            if keyword := _SHARED_TIME.search(text, at, match.start()):
                shared, opens = [keyword[1]], False
        start, words = match.start(), [*_PIECE.finditer(text, *match.span("before"))] if match["before"] else []
        # Keywords on a line of their own, or first in a collective, hold for all the reports that follow.
        line_end = text.rfind("\n", *match.span("before")) if words else -1
        if line_end >= 0 or (words and opens):
            shared = [word[0] for word in words if line_end < 0 or word.start() < line_end]
            if line_end >= 0 and not match["filed"]:
                section = len(idle)
                idle += [word for word in words if word.start() < line_end]
                words = [word for word in words if word.start() > line_end]
                start = words[0].start() if words else match.start("station")
        words += _PIECE.finditer(text, *match.span("between"))
        stop, at = _end(text, match.end(), limit, blank)
        opens = False
        key = text[match.start() : at], start - match.start(), stop - start, match.groups(), *shared
        nodes.append(report := read_once(key, match.start(), _report, text, match, words, shared, (start, at), stop))
        if len(idle) > section:
            idle[section:] = [word for word in idle[section:] if word[0] not in report.fields.values()]
    nodes += filter(None, (_heading(text, *span) for span in (*(word.span() for word in idle), (at, len(text)))))
    return sorted(nodes, key=Node.extent) if idle else nodes


def _starts(text: str) -> Iterator[re.Match[str]]:
    """Yield what opens a report or a collective. In mid-line, a bare station needs an unmistakable time."""
    for match in START.finditer(text):
        sure = match["heading"] or match["before"] or text[match.end() + 6 : match.end() + 7] == "Z"
        if sure or text[max(0, match.start() - 80) : match.start()].rstrip(" \t\x01\x02\x03")[-1:] in ("", "\n", "="):
            yield match


def _end(text: str, start: int, limit: int, blank: int) -> tuple[int, int]:
    """Return where a report's groups end, and where its text does."""
    mark = text.find("=", start, limit)
    if mark >= 0 and not text.startswith("===", mark):
        return mark, mark + 1 + text.startswith("==", mark)
    stop = limit if mark < 0 else mark
    for line in _NEW_LINE.finditer(text, start, stop):
        if line[2] and _is_heading(line[2], line[1].count("\n") >= blank, text, start, line.start()):
            stop = line.start()
            break
    stop = start + len(text[start:stop].rstrip(" \t\n\x01\x02\x03"))
    return stop, stop


def _is_heading(line: str, after_blank: bool, text: str, start: int, at: int) -> bool:
    """Whether a line after a report that has no closing sign is no longer part of it."""
    labels = [label(word) for word in GROUP.findall(line)]
    if not labels or labels[0] != UNKNOWN:
        return False
    if _HEADING.match(line):
        return True
    if any(one != UNKNOWN for one in labels) and not after_blank:
        return False
    return after_blank or (line != line.upper() and text.find("RMK", start, at) < 0)


def _heading(text: str, start: int, end: int) -> Node | None:
    words = [match for match in _PIECE.finditer(text, start, end) if match[0].strip("=")]
    if not words:
        return None
    value = Tokens([word[0] for word in words], [word.span() for word in words])
    return Node("heading", {VALUE: value}, span=(words[0].start(), words[-1].end()), weight=0.1, lane="heading")


def _report(
    text: str, match: re.Match[str], words: list[re.Match[str]], shared: list[str], span: Range, stop: int
) -> Node:
    groups = [group if group.isalnum() else " ".join(group.split()) for group in GROUP.findall(text, match.end(), stop)]
    keywords = [word[0] for word in words]
    inherited = _KINDS.isdisjoint(keywords)
    fields: dict[str, Value] = {"station": match["station"]}
    if match["filed"]:
        fields["filed"] = match["filed"]
    named: list[str] = []
    for group in groups:
        name = _FLAGS.get(group) or (
            "time" if _TIME.fullmatch(group) else "validity" if _VALIDITY.fullmatch(group) else ""
        )
        if not name or name in fields:
            break
        fields[name] = group
        named.append(name)
    rest = tuple(groups[len(named) :])
    if inherited:
        forecast = "validity" in fields and ("time" in fields or "/" in str(fields["validity"]) or "TAF" in shared)
        # Keywords of another kind belong to an earlier section.
        fits = "nil" in fields or forecast == ("TAF" in shared)
        keywords = [*(shared if shared and fits else ["TAF" if forecast else "METAR"]), *keywords]
    for keyword in keywords:
        fields["type" if keyword in _KINDS else _FLAGS.get(keyword, keyword)] = keyword
    if fields["type"] != "TAF" and "time" not in fields and "validity" in fields:
        fields["time"], named[named.index("validity")] = fields.pop("validity"), "time"
    hours = "/" not in str(fields.get("validity", "/"))
    places = partial(_places, text, match.end(), stop)
    unpack = partial(_children, rest, len(named), places, "period" if fields["type"] == "TAF" else "trend", hours=hours)
    spans = partial(_spans, match, words, named, places)
    key = "station", "time" if "time" in fields else "validity", "type"
    report = Packed("report", rest, 0, unpack, fields=fields, span=span, spans=spans, key=key, meta=Body(rest, hours))
    report.known = {name: fields.get(name) for name in key}
    return report


def _places(text: str, start: int, end: int) -> list[Range]:
    return [match.span() for match in GROUP.finditer(text, start, end)]


def _spans(
    match: re.Match[str], words: list[re.Match[str]], named: list[str], places: partial[list[Range]]
) -> dict[str, Range]:
    earlier = _PIECE.finditer(match.string, *match.span("before")) if match["before"] else ()
    spans = {"type" if word[0] in _KINDS else _FLAGS.get(word[0], word[0]): word.span() for word in (*earlier, *words)}
    return {**spans, "station": match.span("station"), **dict(zip(named, places(), strict=False))}


def _children(
    groups: tuple[str, ...], skipped: int, places: partial[list[Range]], kind: str, *, hours: bool
) -> list[Node]:
    spans = places()[skipped:]

    def leaves(start: int, end: int) -> list[Node]:
        return [Node(label(groups[n]), {VALUE: groups[n]}, span=spans[n], weight=0) for n in range(start, end)]

    first, *later = periods(groups, hours=hours)
    nodes = leaves(0, first.end)
    for start, timed, body, end in later:
        parts = {"change": (start, timed), "time": (timed, body)}
        fields = {name: " ".join(groups[a:b]) for name, (a, b) in parts.items() if a < b}
        own = {name: (spans[a][0], spans[b - 1][1]) for name, (a, b) in parts.items() if a < b}
        span = spans[start][0], spans[end - 1][1]
        nodes.append(Node(kind, fields, leaves(body, end), span, own, ("change", "time"), weight=0))
    if (start := (later[-1] if later else first).end) < len(groups):
        words = Tokens(groups[start:], spans[start:])
        nodes.append(Node("remarks", {VALUE: words}, span=(spans[start][0], spans[-1][1]), weight=0))
    return nodes
