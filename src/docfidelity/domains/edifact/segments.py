"""ISO 9735 syntax: separators, the release character, and names for the positions that matter most."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from docfidelity.core import VALUE, Range, Source, Value, remembered

OPAQUE, UNTERMINATED = "opaque", "unterminated"

# Elements are separated by + and components by :, as in a message. Other positions are named by number.
_LAYOUTS = {
    "UNB": "syntax:version+sender:sender_code+recipient:recipient_code+date:time+reference",
    "UNG": "type+sender:sender_code+recipient:recipient_code+date:time+reference",
    "UNH": "reference+type:version:release:agency:association",
    "UNT": "count+reference",
    "UNE": "count+reference",
    "UNZ": "count+reference",
    "UNS": "section",
    "BGM": "code:::name+number+function",
    "DTM": "qualifier:date:format",
    "RFF": "qualifier:reference:line",
    "NAD": "qualifier+party::agency+address+name+street+city+region+postcode+country",
    "PNA": "qualifier+party",
    "LOC": "qualifier+place::agency:name",
    "CTA": "qualifier+contact:name",
    "COM": "address:channel",
    "FII": "qualifier+account:holder::currency+bank",
    "CUX": "qualifier:currency+:target_currency+exchange_rate",
    "LIN": "line+action+article:scheme",
    "PIA": "qualifier+article:scheme+article_2+article_3+article_4+article_5",
    "GIN": "qualifier+identity",
    "IMD": "format++:::text",
    "FTX": "qualifier+++text",
    "QTY": "qualifier:quantity:unit",
    "QVR": "variance",
    "EQN": "units",
    "DIM": "qualifier+unit:length:width:height",
    "MOA": "qualifier:amount:currency",
    "PRI": "qualifier:price:::basis:unit",
    "MEA": "qualifier+dimension+unit:measure:minimum:maximum",
    "PCD": "qualifier:percentage",
    "RNG": "qualifier+unit:minimum:maximum",
    "CNT": "qualifier:total:unit",
    "TAX": "qualifier+type+++:::rate+category",
    "ALC": "qualifier",
    "PAT": "qualifier",
    "TDT": "qualifier+journey+mode++carrier",
    "DOC": "code+number",
    "CNI": "line+consignment",
    "GID": "line+packages:packaging",
    "PAC": "packages++packaging",
    "EQD": "qualifier+container",
    "SGP": "container+packages",
}
_NUMERIC = frozenset(
    {"quantity", "amount", "price", "basis", "measure", "minimum", "maximum", "percentage", "total", "rate"}
)
_NUMBER = re.compile(r"-?(?:[0-9]{1,40}(?:[.,][0-9]{0,40})?|[.,][0-9]{1,40})")
_TAG = re.compile(r"[A-Z][A-Z0-9]{2}")
_OPENING = re.compile(r"(?m)^[ \t]*(?=UNA[^\w\n]{2}|UN[BGH][+\x1d])")
_BARE = re.compile(r"\s*(?!ISA)[A-Z]{3}\+")
_X12 = re.compile(r"\s*ISA\W")
_ADVICE = re.compile(r"UNA([^\w\n])([^\w\n])[^\w\n]([^\w\n])([^\w\n])(\W)")
_BLANK = r"[ \t\n\x1a]*+"
_INDENT = re.compile(_BLANK)


class Syntax(NamedTuple):
    component: str = ":"
    element: str = "+"
    release: str = "?"
    repetition: str = "*"
    terminator: str = "'"


class Segment(NamedTuple):
    """A segment's meaning, which all that are written alike share."""

    tag: str
    content: tuple[Any, ...]
    """The tag, then the name and the value of each component in turn. A dictionary would take twice the memory."""
    syntax: Syntax

    @property
    def fields(self) -> dict[str, Value]:
        return dict(zip(self.content[1::2], self.content[2::2], strict=True))

    def spans(self, text: str, span: Range) -> dict[str, Range]:
        return {name: place for name, _, place in _components(text, span, self.syntax, self.tag)}


Placed = tuple[Segment, int, int]


def scan(source: Source) -> Iterator[Placed]:
    text = source.text
    opening = None if _BARE.match(text) else _OPENING.search(text)
    if not opening and not _BARE.match(text):
        fault = "this is ANSI X12, which the text domain can compare" if _X12.match(text) else "no segment"
        raise source.error(f"{fault}: EDIFACT starts with UNA, UNB or UNH", 0)
    at = opening.end() if opening else 0
    syntax, advised = Syntax(repetition=""), None
    if text[:at].strip():
        yield _other(OPAQUE, text[:at], syntax), 0, len(text[:at].rstrip())
    while (at := _end(_INDENT, text, at)) < len(text):
        if advice := _ADVICE.match(text, at):
            # A blank says that there is no such character.
            syntax = advised = Syntax(*(mark.replace(" ", "") for mark in advice.groups()))
            marks = list(filter(None, syntax))
            if len(set(marks)) < len(marks) or not (syntax.component and syntax.element and syntax.terminator):
                raise source.error("UNA leaves out a separator, or gives one character two roles", at)
            at = advice.end()
            continue
        if text.startswith("UNB", at):
            syntax, advised = _interchange_syntax(text[at : at + 12], advised, syntax), None
        for placed in segments(text, (at, len(text)), syntax):
            if placed[1] > at and text.startswith(("UNA", "UNB"), placed[1]):
                at = placed[1]
                break
            yield placed
        else:
            return


def segments(text: str, span: Range, syntax: Syntax) -> Iterator[Placed]:
    """Yield the segments of a stretch of text that is all in one syntax."""
    known: dict[str, Segment] = {}
    for match in _patterns(syntax)[0].finditer(text, *span):
        written, closed = match.groups()
        start = match.start(1)
        if closed or (written and match.end() == len(text) and syntax.terminator == "\n"):
            yield known.get(written) or known.setdefault(written, _segment(written, syntax)), start, match.end()
        else:
            if written:
                yield _other(UNTERMINATED, written, syntax), start, start + len(written.rstrip())
            return


def _interchange_syntax(head: str, advised: Syntax | None, previous: Syntax) -> Syntax:
    syntax = advised or Syntax(":", "+", "?", "*", "'")
    if not advised and head[3:4] != "+":
        syntax = Syntax("\x1f", "\x1d", "", "\x1e", "\x1c") if head[3:4] == "\x1d" else previous
    # Before version 4 the fifth place of UNA was reserved, and an asterisk was text.
    return syntax if head[9:10] == "4" else syntax._replace(repetition="")


def _end(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at


@lru_cache(maxsize=32)
def _patterns(syntax: Syntax) -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    """Return the patterns of a segment, of a component with its separator, and of a released character."""
    release = re.escape(syntax.release)
    released = rf"{release}\n*+([^\n])" if release else "(?!)()"
    unnamed = rf"{release}\n*+[^\n]" if release else "(?!)"
    dangling = rf"{release}\n*+\Z" if release else "(?!)"
    separators = re.escape(syntax.component + syntax.element + syntax.repetition)
    terminator = re.escape(syntax.terminator)
    return (
        re.compile(rf"{_BLANK}((?>[^{release}{terminator}]++|{unnamed}|{dangling})*+)({terminator}?)"),
        re.compile(rf"((?>[^{release}{separators}{terminator}]++|{unnamed})*+)([{separators}]?)"),
        re.compile(released),
    )


@lru_cache(maxsize=4096)
def _name(tag: str, element: int, component: int) -> str:
    elements = _LAYOUTS.get(tag, "").split("+")
    names = elements[element - 1].split(":") if 0 < element <= len(elements) else []
    return "".join(names[component - 1 : component]) or f"{element}.{component}"


def _components(text: str, span: Range, syntax: Syntax, tag: str) -> Iterator[tuple[str, str, Range]]:
    """Yield the name, the text and the place of each component that is not empty, but for the tag."""
    _, pattern, released = _patterns(syntax)
    element, repeat, component = 0, 1, 1
    for match in pattern.finditer(text, *span):
        value, separator = match.groups()
        if (value := value.replace("\n", "")) and (element or component > 1 or repeat > 1):
            name = _name(tag, element, component) if repeat == 1 else f"{element}.{component}:{repeat}"
            if syntax.release in value:
                value = released.sub(r"\1", value)
            yield name, value, match.span(1)
        if not separator:
            return
        if separator == syntax.element:
            element, repeat, component = element + 1, 1, 1
        elif separator == syntax.component:
            component += 1
        else:
            repeat, component = repeat + 1, 1


@remembered
def _segment(written: str, syntax: Syntax) -> Segment:
    joined = written.replace("\n", "")
    tag = joined[:3]
    if not _TAG.fullmatch(tag) or joined[3:4] not in ("", syntax.element, syntax.component):
        return _other(OPAQUE, joined + syntax.terminator, syntax)
    content: list[Value] = [tag := sys.intern(tag)]
    for name, value in _values(joined, syntax, tag):
        numeric = name in _NUMERIC and _NUMBER.fullmatch(value)
        content += name, Decimal(value.replace(",", ".")) if numeric else value
    return Segment(tag, tuple(content), syntax)


def _values(text: str, syntax: Syntax, tag: str) -> list[tuple[str, str]]:
    """Return the components without their places. Most segments can simply be split."""
    if syntax.release in text or (syntax.repetition and syntax.repetition in text) or text[3:4] != syntax.element:
        return [(name, value) for name, value, _ in _components(text, (0, len(text)), syntax, tag)]
    return [
        (_name(tag, e, c), value)
        for e, element in enumerate(text[4:].split(syntax.element), 1)
        if element
        for c, value in enumerate(element.split(syntax.component), 1)
        if value
    ]


def _other(tag: str, text: str, syntax: Syntax) -> Segment:
    text = text.replace("\n", "").strip()
    return Segment(tag, (tag, VALUE, text), syntax)
