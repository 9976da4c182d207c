"""GEDCOM lines into records. A record keeps its links apart from the rest, so that ids can be renumbered cheaply."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from operator import attrgetter
from typing import Any, NamedTuple

import attrs

from docfidelity.core import VALUE, Node, Packed, Range, Source, Value
from docfidelity.readers.syntax import LAYOUT, mender, separate_accents

OPAQUE = "opaque"
MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"

_LINE = re.compile(r"([0-9]{1,3})[ \t]++(?:@([^@\n]++)@[ \t]*+)?(\w++)(?:[ \t]([^\n]*+)|(?![^\n]))|[^\s\x1a][^\n]*+")
_POINTER = re.compile(r" *@([^@#\n][^@\n]*)@")
_DATE_WORD = re.compile(
    rf"""[0-9]+(?:/[0-9]+)?  # a day or a year, which may be dual: 1699/00
    |@\#D[A-Z _]+@  # a calendar, before version 7
    |(?:ABT|ABOUT|CAL|EST|BEF|BEFORE|AFT|AFTER|BET|BETWEEN|AND|FROM|TO|INT|BCE?|B\.C
        |GREGORIAN|JULIAN|HEBREW|FRENCH_R
        |{MONTHS.replace(" ", "|")}
        |JANUARY|FEBRUARY|MARCH|APRIL|JUNE|JULY|AUGUST|SEPT|SEPTEMBER|OCTOBER|NOVEMBER|DECEMBER
        |VEND|BRUM|FRIM|NIVO|PLUV|VENT|GERM|FLOR|PRAI|MESS|THER|FRUC|COMP  # the French months
        |TSH|CSH|KSL|TVT|SHV|ADR|ADS|NSN|IYR|SVN|TMZ|AAV|ELL  # the Hebrew months
    )\.?""",
    re.VERBOSE,
)
_DATE_TOKEN = re.compile(r"@#[^@]*+@|\S+")
_DAY = re.compile(r"(?<!\S)0(?=[1-9] (?!AND|TO)[A-Z]{3})")
_VERSION_7 = re.compile(r"1 GEDC\s+2 VERS 7")
_ANSEL = re.compile(r"1 CHAR ANSEL")
_LEADING_AT = re.compile(r"(?m)^@@")  # the only one that version 7 doubles
_KEYWORDS = frozenset({"SEX", "PEDI", "RESN"})
_TAG = attrgetter("tag")

Shape = tuple[str, Any, Any, tuple["Shape", ...]]
"""A tag, its text (True for a pointer), what is odd about its line, and the shapes below it, sorted by tag."""


class Pointer(NamedTuple):
    target: str

    def __str__(self) -> str:
        return f"@{self.target}@"


@attrs.define(eq=False)
class _Structure:
    level: int
    tag: str
    id: str | None
    pieces: list[str]
    start: int
    end: int
    text_span: Range
    below: list[_Structure]
    jumped: bool = False
    irregular: str | None = None
    """What programs misread or refuse in its line, or in one that continues it."""


@attrs.define(eq=False)
class Record:
    id: str | None
    shape: Shape
    roles: tuple[str, ...]
    """For each pointer, the tags that lead to it, such as "BIRT/SOUR"."""
    targets: tuple[str, ...]
    span: Range
    jumps: list[Range]
    """The lines whose level is more than one above their parent's."""
    reader: Reader

    @property
    def tag(self) -> str:
        return self.shape[0]

    def node(self, labels: Mapping[str, str]) -> Node:
        """Return the record's node, with the ids that `labels` has replaced."""
        tag, text, irregular, below = self.shape
        targets = tuple(labels.get(target, target) for target in self.targets) if labels else self.targets
        fields = {"id": self.id and labels.get(self.id, self.id), VALUE: Pointer(targets[0]) if text is True else text}
        fields[LAYOUT] = irregular
        content = below, targets[text is True :]
        unpack = partial(self._children, labels)
        weight = 0.1 if tag in ("HEAD", "TRLR") else 1
        lane = OPAQUE if tag == OPAQUE else None
        node = Packed(tag, content, 0, unpack, fields=fields, span=self.span, spans=self._spans, key="id", meta=self)
        node.weight, node.lane = weight, lane
        node.known = fields
        return node

    def _structure(self) -> _Structure:
        return next(self.reader.structures(*self.span))[0]

    def _children(self, labels: Mapping[str, str]) -> list[Node]:
        return [self.reader.node(one, labels) for one in self._structure().below]

    def _spans(self) -> dict[str, Range]:
        own = self._structure()
        at = self.reader.source.text.find("@", own.start)
        return {VALUE: own.text_span, "id": (at, at + len(own.id) + 2) if own.id else own.text_span}


class Reader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._mend: Callable[[str], str] | None = mender(source, rb"[\r\n]{1,4}[ \t]{0,99}[0-9]{1,2} CONC ?")
        self._has_tabs = "\t" in source.text
        is_ansel = source.decoded.legacy or _ANSEL.search(source.head)  # which has no other accents
        self._has_separate_accents = not is_ansel and separate_accents(source.text) is not None
        self._escapes_every_at = not _VERSION_7.search(source.head)
        self._leaves: dict[tuple[str, str], Shape] = {}

    def records(self) -> Iterator[Record]:
        for top, jumps in self.structures(0, len(self.source.text)):
            roles: list[str] = []
            targets: list[str] = []
            shape = self._shape(top, "", roles, targets, top.irregular)
            yield Record(top.id, shape, tuple(roles), tuple(targets), (top.start, top.end), jumps, self)

    def structures(self, start: int, end: int) -> Iterator[tuple[_Structure, list[Range]]]:
        """Yield each structure of level 0, with the lines in it whose level jumps."""
        stack: list[_Structure] = []
        jumps: list[Range] = []
        last = start
        for match in _LINE.finditer(self.source.text, start, end):
            digits, label, tag, text = match.groups("")
            first, stop = match.span()
            if not digits or not (stack or int(digits) == 0):
                # Exporters leave bare line breaks in notes. Such a line stays with the one before it.
                stray = _Structure(0, OPAQUE, None, [match[0]], first, stop, (first, stop), [])
                if stack:
                    stack[-1].below.append(stray)
                else:
                    yield stray, []
                last = stop
                continue
            irregular = None
            if tag != tag.upper():
                irregular = f"the tag is written {tag}"
            elif self._has_tabs and "\t" in match[0][: len(match[0]) - len(text) if text else match.end(3) - first]:
                irregular = "a tab for a space"
            elif self._has_separate_accents:
                irregular = separate_accents(text)
            level, tag = int(digits), tag.upper()
            while stack and stack[-1].level >= level:
                closed = stack.pop()
                closed.end = last
                if not stack:
                    yield closed, jumps
                    jumps = []
            last = stop
            one = _Structure(level, tag, label or None, [text], first, stop, (stop - len(text), stop), [])
            one.irregular = irregular
            if stack:
                parent = stack[-1]
                if level > parent.level + 1:
                    one.jumped = True
                    jumps.append((first, stop))
                elif tag in ("CONC", "CONT") and not label:
                    parent.pieces.append(text if tag == "CONC" else f"\n{text}")
                    parent.irregular = parent.irregular or irregular
                    parent.text_span = parent.text_span[0], stop
                    continue
                parent.below.append(one)
                if level > 20:
                    self.source.check_depth(len(stack), first)
            stack.append(one)
        for closed in stack:
            closed.end = last
        if stack:
            yield stack[0], jumps

    def node(self, one: _Structure, labels: Mapping[str, str]) -> Node:
        value = self._value(one.tag, "".join(one.pieces))
        if isinstance(value, Pointer):
            value = Pointer(labels.get(value.target, value.target))
        fields = {VALUE: value, "id": one.id, "level": one.level if one.jumped else None, LAYOUT: one.irregular}
        spans = {VALUE: one.text_span, "level": (one.start, one.start + len(str(one.level)))}
        children = [self.node(below, labels) for below in one.below]
        return Node(one.tag, fields, children, (one.start, one.end), spans, weight=0, lane=one.tag)

    def _shape(self, one: _Structure, role: str, roles: list[str], targets: list[str], odd: Value) -> Shape:
        value = self._value(one.tag, "".join(one.pieces))
        if isinstance(value, Pointer):
            roles.append(role)
            targets.append(value.target)
            value = True
        below = []
        for child in sorted(one.below, key=_TAG):
            tag, text = child.tag, "".join(child.pieces)
            odd_line = child.id or child.jumped or child.irregular
            oddity = (child.id, child.level if child.jumped else None, child.irregular) if odd_line else None
            if child.below or oddity or "@" in text:
                below.append(self._shape(child, f"{role}/{tag}" if role else tag, roles, targets, oddity))
            elif leaf := self._leaves.get((tag, text)):
                below.append(leaf)
            else:
                below.append(self._leaves.setdefault((tag, text), (tag, self._value(tag, text), None, ())))
        return one.tag, value, odd, tuple(below)

    def _value(self, tag: str, text: str) -> Value:
        text = (self._mend(text) if self._mend else text).rstrip(" \t")
        if not text.isascii():
            # ANSEL has only separate accents.
            text = unicodedata.normalize("NFC", text)
        if "@" in text and tag != OPAQUE:
            if match := _POINTER.fullmatch(text):
                return Pointer(match[1])
            text = text.replace("@@", "@") if self._escapes_every_at else _LEADING_AT.sub("@", text)
        if tag in ("DATE", "SDATE"):
            return _date(text) or None
        return (text.strip().upper() if tag in _KEYWORDS else text) or None


@lru_cache(maxsize=4096)
def _date(text: str) -> str:
    date, bracket, phrase = text.partition("(")
    words = _DATE_TOKEN.findall(date.upper())
    if not words or not all(map(_DATE_WORD.fullmatch, words)):
        return text
    words = [word for word in words if word not in ("@#DGREGORIAN@", "GREGORIAN")] or words  # the default calendar
    return _DAY.sub("", " ".join(words)) + (bracket and f" ({phrase}")


def read(source: Source) -> Node:
    records = list(Reader(source).records())
    if all(record.tag == OPAQUE for record in records):
        raise source.error('no record: GEDCOM starts with the line "0 HEAD"', 0)
    children = [record.node({}) for record in records]
    return Node("document", children=children, span=(0, len(source.text)), weight=0, ordered=False)
