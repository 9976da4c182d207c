"""Cuts a bulletin into notices, and a notice into its items."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from docfidelity.core import VALUE, Node, Range, Severity, Source, Tokens, Value, read_once, squeeze

_NUMBER = r"[A-Z]{0,2}[0-9]{1,5}/[0-9]{2,4}(?:[A-Z][0-9]{2})?"
_PART = r"PART\s+[0-9]+\s+OF\s+[0-9]+"
_Q_LINE = r"Q\)\s*+\w*+\s*+/"
_A_LINE = r"A\)\s*+(?:[A-Z0-9]{3,4}[\s/,]++){1,40}?B\)\s*+[0-9]{6}"
_TYPE = rf"NOT\w++|[A-Za-z]{{6}}(?=\s++(?:{_NUMBER}\s++)?{_Q_LINE})"  # a damaged one is known by item Q
START = re.compile(
    rf"""
    (?<![^\s)\x02])(?=[(!0-9A-Z])  # at the start of a word
    (?:(?P<open>\(\s*+)?  # ICAO's form
    (?:(?P<number>{_NUMBER})\s++(?:(?P<early>{_PART})\s++)?
    (?:(?P<type>{_TYPE})(?:\s++(?P<replaces>{_NUMBER}))?\s*+)?
    (?:(?P<part>{_PART})\s*+)?)?
    (?={_Q_LINE}|{_A_LINE}|(?(type)[QABE]\)|(?!)))  # with an item after it
    # the domestic form of the United States
    |!(?P<office>[A-Z0-9]{{3,4}})\s++(?P<serial>[0-9]{{1,2}}/[0-9]{{3,5}})\s++(?P<locations>\S++)
    |(?P<snow>(?:SW[A-Z]{{2}}[0-9]{{4}}\s++[A-Z]{{4}}\s++[0-9]{{8}}(?:\s++COR)?\s*+)?\(?SNOWTAM\s++[0-9]{{4}}\b))
    """,
    re.VERBOSE,
)
_ITEM = re.compile(r"(?:(?<![^\s0-9])|(?<=\()(?=Q))([QA-G])\)")
_LIMIT = (
    r"(?:SFC|GND|SURFACE|GROUND|MSL|UNL(?:IMITED|TD)?|FL\s*+[0-9]++|[0-9][0-9,.]*+\s*+(?:FT|FEET|M|KM|METERS|METRES)?)"
)
_LIMIT += r"(?>\s*+(?:AGL|AMSL|MSL|SFC|GND|ASFC|ALT|STD|QNH|QFE))?+\.?"
_LIMITS = re.compile(
    rf"(?<!\S)(?=[FG]\))(?:F\)\s*+(?P<floor>{_LIMIT})\s*+)?(?:G\)\s*+(?P<ceiling>{_LIMIT}))?(?<!\))"
    r"(?=[ \t]*+(?:\n|\Z)|\s*+(?:CREATED|SOURCE):|(?<=\s)\Z)"
)
_FOOTER = re.compile(
    r"""
    (?<!\S)(?:CREATED:\s*+(?P<created>[0-9]{1,2}\s+\w+\s+[0-9]{4}\s+[0-9:]++|[^\n]*+)
    |SOURCE:\s*+(?P<source>\S++)(?=[ \t]*+(?:\n|\Z|CREATED:)))
    """,
    re.VERBOSE,
)
_OUTSIDE = re.compile(
    r"\n[ \t]*+(?:\n[ \t]*+(?:[=#*_-]{3}|#+ |[^\n]++\n===)|END OF (?:\w+ )?(?:BULLETIN|BRIEFING|REPORT|PIB)\b|NNNN\b)"
)
_CLOSING = re.compile(r"\)(?=[ \t]*+(?:(\n[ \t]*+\n|\s*+\Z|\s*+CREATED:|\s*+NNNN)|\n))")
_LIST_MARK = re.compile(r"(?<![^\n)])[ \t]*+(?:[A-Z]|[0-9]{1,2})\)|\s[FG]\)")
_BRACKET = re.compile(r"[()]")
_VALIDITY = re.compile(r"(?<!\S)(?P<start>[0-9]{10})\s*+-\s*+(?P<end>[0-9]{10}(?:\s*+EST)?|PERM)\b")
_IN_PARTS = re.compile(rf"{_PART}\Z")
_WORD = re.compile(r"[A-Z]\)(?=\w)|\S+")  # the space after a list's letter is as free as after an item's
_QUALIFIERS = re.compile(r"(?:\s*+((?>\s*+[^/\s]++)*+)\s*+(?:/|\Z))" * 7 + r"\s*+(.*+)", re.DOTALL)
_LIMIT_PIECE = re.compile(r"[0-9][0-9,.]*|FT|AMSL|AGL|MSL|M|[A-Z]+|\S")
QUALIFIERS = ("fir", "code", "traffic", "purpose", "scope", "lower", "upper", "centre")
_NAMES = {"A": "locations", "B": "start", "C": "end", "D": "schedule", "E": "text", "F": "floor", "G": "ceiling"}
_WEIGHTY = re.compile(
    r"""
    [0-9]  # a figure
    |\b(?:NO|NOT|NON|NIL|NEVER|CANNOT|WITHOUT|EXC|EXCEPT|U/S|UN(?:AVBL|AVAILABLE|USABLE|SERVICEABLE|LGTD)  # a negation
    |FT|M|NM|KM|AGL|AMSL|MSL|[KM]HZ)\b  # a unit
    |N['’]T\b
    """,
    re.IGNORECASE | re.VERBOSE,
)

_AERODROME = re.compile(r"(?:SW[A-Z]{2}|SNOWTAM )[0-9]{4} (?:A\) )?([A-Z]{4})\b")
_SCHEDULE = re.compile(r"\b(?:DLY|MON|TUE|WED|THU|FRI|SAT|SUN|SR|SS)\b")


class _Words(Tokens):
    __slots__ = ()

    def grade(self, removed: Sequence[Any], added: Sequence[Any]) -> Severity | None:
        return Severity.CRITICAL if _WEIGHTY.search(" ".join((*removed, *added))) else None


class _DomesticWords(_Words):
    """A domestic notice has no item D: its schedule is part of its text."""

    __slots__ = ()

    def grade(self, removed: Sequence[Any], added: Sequence[Any]) -> Severity | None:
        return Severity.CRITICAL if _SCHEDULE.search(" ".join((*removed, *added))) else super().grade(removed, added)


class _SnowWords(_Words):
    __slots__ = ()

    def grade(self, removed: Sequence[Any], added: Sequence[Any]) -> Severity | None:
        places = _AERODROME.findall(" ".join(self.items[:12]))
        return (
            Severity.CRITICAL if any(word in places for word in (*removed, *added)) else super().grade(removed, added)
        )


def read(source: Source) -> list[Node]:
    text = source.text
    starts = list(_starts(text))
    if not starts:
        raise source.error('no notice: one starts like "A1234/24 NOTAMN", with its item Q, or with "!"', 0)
    nodes, at = [], 0
    for match, limit in zip(starts, [*(one.start() for one in starts[1:]), len(text)], strict=True):
        nodes += _outside(text, at, match.start())
        key = text[match.start() : limit], match.groups()
        nodes.append(node := read_once(key, match.start(), _notice, text, match, limit))
        at = node.span[1] if node.span else limit
    return nodes + _outside(text, at, len(text))


def _starts(text: str) -> Iterator[re.Match[str]]:
    """Yield the matches that open a notice. Items Q and A do so only if the notice before them has had its own."""
    last = None
    for match in START.finditer(text):
        if last and match.end() == last.end():
            continue
        headless = not (match["number"] or match["office"] or match["snow"])
        if last and headless and not (last["office"] or last["snow"]):
            letters = set(_ITEM.findall(text, last.end(), min(match.start(), last.end() + 2000)))
            if not letters & {text[match.end()], "E"}:
                continue
        yield (last := match)


def _outside(text: str, start: int, end: int) -> list[Node]:
    if not text[start:end].strip():
        return []
    span = _trimmed(text, start, end)
    return [Node("text", {VALUE: _words(Tokens, text, span)}, span=span, weight=0.1, lane="text")]


def _notice(text: str, match: re.Match[str], limit: int) -> Node:
    spans = {name: match.span(name) for name, value in match.groupdict().items() if value}
    outside = _OUTSIDE.search(text, match.end(), limit)
    start, end = _trimmed(text, match.start(), outside.start() if outside else limit)
    if match["snow"]:
        words = _words(_SnowWords, text, (start, end))
        return Node("snowtam", {VALUE: words}, span=(start, end))
    if match["office"]:
        spans["number"] = spans.pop("serial")
        end = _domestic(text, match.end(), end, spans)
    else:
        if "early" in spans and "part" not in spans:
            spans["part"] = spans.pop("early")
        end = _international(text, match.end(), _trimmed(text, match.end(), limit)[1], end, spans)
    fields = {name: _value(name, text, span) for name, span in spans.items()}
    if match["office"]:
        fields["text"] = _words(_DomesticWords, text, spans["text"])
    return Node("notice", fields, (), (start, end), spans, ("number", "part"))


def _domestic(text: str, start: int, end: int, spans: dict[str, Range]) -> int:
    if times := list(_VALIDITY.finditer(text, start, end)):
        last = times[-1]
        spans |= {"text": _trimmed(text, start, last.start()), "start": last.span("start"), "end": last.span("end")}
        if not text[last.end() : end].partition("\n")[0].strip():
            return last.end()
        spans["postscript"] = _trimmed(text, last.end(), end)
    else:
        spans["text"] = _trimmed(text, start, end)
    return end


def _international(text: str, start: int, limit: int, end: int, spans: dict[str, Range]) -> int:
    """Find the items of a notice, and return its end. `end` is where text that looks like a heading begins."""
    opening = spans.pop("open", None)
    marks: dict[str, re.Match[str]] = {}
    for mark in _ITEM.finditer(text, start, limit):
        marks.setdefault(mark[1], mark)
        if mark[1] == "E":
            break
    ordered = list(marks.values())
    tail = ordered[-1].end() if ordered else start
    end = limit if end < tail else end
    if (footer := _FOOTER.search(text, tail, limit)) and footer.start() > end:
        end = limit
    stop, finish = end, None
    if opening and (closing := _closing(text, tail, end)) is not None:
        stop, finish = closing, closing + 1
    elif opening:
        spans["unclosed"] = _trimmed(text, opening[0], end)
    footers = _footers(text, tail, end)
    if footers:
        inside = footers[0].start() < stop
        finish = max(finish or 0, footers[-1].end())
        last = stop if inside and footers[-1].start() < stop else finish
        stop = min(stop, footers[0].start())
        spans |= {one.lastgroup: (one.start(one.lastgroup), min(one.end(), last)) for one in footers if one.lastgroup}
    if limits := _limits(text, tail, stop, whole=finish is not None):
        spans |= {name: limits.span(name) for name, value in limits.groupdict().items() if value}
        stop, finish = limits.start(), finish or limits.end()
    for mark, after in zip(ordered, [*(one.start() for one in ordered[1:]), stop], strict=False):
        span = _trimmed(text, mark.end(), after)
        spans |= _qualifiers(text, span) if mark[1] == "Q" else {_NAMES[mark[1]]: span}
    if "locations" in spans and "part" not in spans and (part := _IN_PARTS.search(text, *spans["locations"])):
        spans |= {"part": part.span(), "locations": _trimmed(text, spans["locations"][0], part.start())}
    return _trimmed(text, start, finish or end)[1]


def _closing(text: str, start: int, end: int) -> int | None:
    """Find the bracket that closes the notice: the first before a break that nothing in item E opened."""
    last, at, depth = None, start, 0
    for match in _CLOSING.finditer(text, start, end):
        for bracket in _BRACKET.findall(_LIST_MARK.sub("", text[at : match.end()])):
            # One that closes nothing, as in a list run into one line, leaves no debt for the next pair.
            depth = max(depth, 0) + (1 if bracket == "(" else -1)
        last, at = match.start(), match.end()
        if match[1] is not None and depth < 0:
            break
        depth = max(depth, 0)
    return last


def _footers(text: str, start: int, end: int) -> list[re.Match[str]]:
    """Return the footers: CREATED and SOURCE in either order, or one that is not in the middle of item E."""
    footers = list(_FOOTER.finditer(text, start, end))[-2:]
    if len(footers) == 2 and (
        footers[0].lastgroup == footers[1].lastgroup or text[footers[0].end() : footers[1].start()].strip()
    ):
        del footers[0]
    if len(footers) == 1 and footers[0].lastgroup == "source" and text[footers[0].end() : end].strip():
        return []
    return footers


def _limits(text: str, start: int, end: int, *, whole: bool) -> re.Match[str] | None:
    """Find items F and G. Unless the pair is unmistakable, nothing may follow them."""
    for match in reversed([one for one in _LIMITS.finditer(text, start, end) if one.lastgroup]):
        paired = match["floor"] and match["ceiling"]
        if not text[match.end() : end].strip() or (paired and not whole):
            return match
    return None


def _qualifiers(text: str, span: Range) -> dict[str, Range]:
    match = _QUALIFIERS.match(text, *span)
    spans = {name: match.span(n) for n, name in enumerate(QUALIFIERS, 1) if match and match[n]}
    first, last = spans.get("centre", (0, 0))
    if last - first > 3 and text[last - 3 : last].isdigit() and text[first : last - 3].rstrip()[-1] in "EW":
        spans |= {"centre": _trimmed(text, first, last - 3), "radius": (last - 3, last)}
    return spans


def _value(name: str, text: str, span: Range) -> Value:
    if name == "unclosed":
        return "the closing bracket is missing"
    written = text[span[0] : span[1]]
    if name in QUALIFIERS:
        return "".join(written.split())
    if name in ("text", "schedule", "postscript"):
        return _words(Tokens if name == "schedule" else _Words, text, span)
    if name in ("floor", "ceiling"):
        return " ".join(_LIMIT_PIECE.findall("".join(written.split())))
    if name == "type" and len(written) == 6:
        return written.removeprefix("NOTAM")
    return squeeze(written.replace("EST", " EST") if name == "end" else written)


def _words(kind: type[Tokens], text: str, span: Range) -> Tokens:
    return kind(_WORD.findall(text, *span), partial(_word_spans, text, span))


def _word_spans(text: str, span: Range) -> list[Range]:
    return [match.span() for match in _WORD.finditer(text, *span)]


def _trimmed(text: str, start: int, end: int) -> Range:
    written = text[start:end].lstrip()
    first = max(start, end - len(written)) if written else start
    return first, first + len(written.rstrip())
