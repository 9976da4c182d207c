"""A play as it is printed or typed: `NAME: words`, `Name.  words`, or a name on a line of its own."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from docfidelity.core import VALUE, Node, Range, Source, span_over
from docfidelity.domains.screenplay.elements import CHARACTER, DIRECTION, speech, spoken
from docfidelity.readers import markdown
from docfidelity.readers.markdown import HEADING, SCENE
from docfidelity.readers.prose import NAME, Prose, Words, ends_sentence, is_scene_break, spelled

_MARK = r"[*_]{0,3}+"
_WHO = rf"(?P<mark>{_MARK})(?P<speaker>(?:\d(?i:st|nd|rd|th)? )?{NAME}|[\u3040-\u9fff]{{1,8}}+){_MARK}"
_MANNER = rf"(?:\s*+(?P<manner>{_MARK}[(\[][^()\[\]]{{1,300}}+[)\]]{_MARK}))?"
_STYLE = rf"(?P<style>[:.](?={_MARK}(?:\s|$))|：|(?=[ \t]*+(?:\n|$)))"
_CUE = re.compile(rf"{_WHO}{_MANNER}{_STYLE}(?:[*_]{{1,3}}+(?=\s|$))?")
_COUNT = r"(?:\d++|[IVXLC]++|(?i:one|two|three|four|five|six|seven|eight|nine|ten))"
_DIVISION = re.compile(
    rf"(?:(?P<act>(?i:act) ++{_COUNT}|(?i:(?:first|second|third|fourth|fifth) ++act|prologue|epilogue))"
    rf"|(?i:scene)(?: ++{_COUNT})?)[.:]?"
)
_SET_SCENE = re.compile(
    rf"(?:(?i:act)\s++{_COUNT}[.,:]?\s++)?(?:SCENE|Scene)\s++{_COUNT}"
    r"(?:\s*+[.:–—-]++(?>\s*+\S++){0,30}+)?"
)
_UNDERLINED = re.compile(r"(.++)\n(?:(=)={2,}+|-{3,}+)")
_CAST = re.compile(
    r"(?i)[#*_ ]*+(?:the +)?"
    r"(?:characters|cast(?: +of +characters)?|dramatis +person(?:ae|æ)|persons(?: .{1,20})?)\W*+"
)
_HASHES = re.compile(r"(#{1,6})[ \t]++(.*[^#\s])[#\s]*+")
_ROLE = re.compile(rf"(?P<bullet>[-*+•] ++)?{_WHO}(?:[:,]|[ ](?:--?|[–—])|—|(?= \()|$){_MARK}")
_NO_NAME = re.compile(r"(?i)(?:act|scene|enter|exit|exeunt|curtain|the end|time|place|setting|note|blackout)\b")
_NOTHING_MORE = re.compile(r"[^\S\n]*+(?>\n[^\S\n]*+)?+(?:\n|\Z)")
_LINE = re.compile(r"\S(?:[^\n]*\S)?")


class _Line(NamedTuple):
    start: int
    end: int
    spaced: bool
    cue: re.Match[str] | None


def read(source: Source) -> Node:
    return _Play(source).root()


def cue_counts(text: str) -> Counter[str]:
    """Return how many lines each likely speaker opens."""
    return Counter(_name(line.cue) for line in _lines(text, 0) if line.cue and _is_plain_cue(line))


def _is_plain_cue(line: _Line) -> bool:
    cue = line.cue
    assert cue
    if cue["speaker"].isupper() or cue["style"] not in (".", ""):
        return True
    if not (cue["style"] or len(cue["mark"]) > 1):
        return False
    return line.spaced and not _NOTHING_MORE.match(cue.string, cue.end())


def _lines(text: str, start: int) -> Iterator[_Line]:
    end = -1
    for match in _LINE.finditer(text, start):
        at = match.start()
        cue = _CUE.match(text, at, at + 500)
        if cue and (_NO_NAME.match(cue["speaker"]) or _DIVISION.fullmatch(cue["speaker"]) or _CAST.fullmatch(cue[0])):
            cue = None
        yield _Line(at, match.end(), end < 0 or text.count("\n", end, at) > 1, cue)
        end = match.end()


def _name(cue: re.Match[str]) -> str:
    return spelled(cue["speaker"]).casefold()


class _Play:
    def __init__(self, source: Source) -> None:
        self._text = source.text.replace("\xa0", " ")
        self._page = markdown.Page(source, Prose(spacing=True)) if source.suffix in (".md", ".markdown") else None
        self._prose = Prose(emphasis=True, spacing=True)
        self._lines = list(_lines(self._text, self._page.body if self._page else 0))
        cues = [line for line in self._lines if line.cue and _is_plain_cue(line)]
        self._spaced = 2 * sum(line.spaced for line in cues) > len(cues)
        styles = Counter(
            (line.cue["style"], _name(line.cue)) for line in cues if line.cue and (line.spaced or not self._spaced)
        )
        votes: Counter[str] = Counter()
        for (style, _), count in styles.items():
            votes[style] += count * count  # names that come again say more than a list of different ones
        self._style = max(votes, key=votes.__getitem__, default=":")
        self._known = {name for (style, name), count in styles.items() if count > 1 and style == self._style}
        self._cast: set[str] = set()

    def root(self) -> Node:
        nodes: list[Node] = []
        for listed, group in groupby(self._elements(), lambda node: node.kind == CHARACTER):
            members = list(group)
            nodes += [Node("cast", {}, members, span_over(members), weight=0, ordered=False)] if listed else members
        nested = markdown.sections(nodes)
        if self._page:
            return self._page.root(nested)
        return Node("document", children=nested, span=(0, len(self._text)), weight=0)

    def _words(self, start: int, end: int) -> Words:
        return self._page.words(start, end) if self._page else self._prose.words(self._text[start:end], start)

    def _elements(self) -> Iterator[Node]:
        listed: set[str] | None = None  # the names under the heading of the cast, while it lasts
        prose = False
        for lines, cue in self._pieces():
            span = start, end = lines[0].start, lines[-1].end
            if heading := self._heading(start, end):
                listed, prose = set() if _CAST.fullmatch(self._text, start, end) else None, False
                yield heading
            elif listed is not None and (roles := self._roles(lines, listed, bare=not prose)):
                yield from roles
            elif cue:
                listed = None
                yield self._speech(cue, span)
            else:
                prose = True
                if listed is not None:
                    self._cast.update(self._text[start:end].casefold().replace(",", " ").split())
                yield from self._passage(start, end)

    def _pieces(self) -> Iterator[tuple[list[_Line], re.Match[str] | None]]:
        """Yield the lines of each speech, heading or other paragraph, with its cue."""
        held: list[_Line] = []
        cue = None
        for n, line in enumerate(self._lines):
            if cue and line.start < cue.end():
                held.append(line)
                continue
            if self._page and len(held) == 1 and not cue and _UNDERLINED.fullmatch(self._text, held[0].start, line.end):
                yield [*held, line], None
                held = []
                continue
            fresh = line.spaced or not held or self._is_heading(held[0])
            waiting = bool(cue and held[-1].end <= cue.end())
            closed = fresh or ends_sentence(self._text[max(held[-1].start, held[-1].end - 12) : held[-1].end])
            opens = self._opens(line, n, fresh, closed) and (fresh or not waiting)
            aside = not self._spaced and closed and not waiting and self._is_direction(line)
            apart = opens or aside or self._is_heading(line, closed and not self._spaced)
            if held and (apart or (fresh and not waiting)):
                yield held, cue
                held = []
            cue = cue if held else line.cue if opens else None
            held.append(line)
        if held:
            yield held, cue

    def _is_direction(self, line: _Line) -> bool:
        return self._text[line.start] in "([" and self._text[line.end - 1] in ")]" and line.end - line.start > 2

    def _is_heading(self, line: _Line, possible: bool = True) -> bool:
        if line.end - line.start > 200:
            return False
        text = self._text[line.start : line.end]
        named = (
            (possible or line.spaced) and not text[0].islower() and (_DIVISION.fullmatch(text) or _CAST.fullmatch(text))
        )
        return bool(named or _HASHES.fullmatch(text))

    def _opens(self, line: _Line, n: int, fresh: bool, closed: bool) -> bool:
        if (cue := line.cue) is None:
            return False
        name, style, capitals = _name(cue), cue["style"], cue["speaker"].isupper() and len(cue["speaker"]) > 1
        capitals = capitals or (len(cue["mark"]) > 1 and not style)  # bold sets a name apart as well
        known = name in self._known or (style == self._style and self._cast.issuperset(name.split()))
        is_last = n + 1 == len(self._lines)
        if cue.end() >= line.end and is_last:
            return False
        if not style and not (capitals and (known or not (is_last or self._lines[n + 1].spaced))):
            return False
        if fresh:
            return (
                known
                or (style == self._style and (capitals or style in (":", "：")))
                or (capitals and bool(cue["manner"]))
            )
        if style != self._style or (style == "." and (self._spaced or not capitals)):
            return False
        return (known or capitals) and closed if self._spaced else known or closed

    def _heading(self, start: int, end: int) -> Node | None:
        if self._page and (match := _UNDERLINED.fullmatch(self._text, start, end)):
            return Node(HEADING, {VALUE: self._words(*match.span(1)), "level": 1 if match[2] else 2}, span=(start, end))
        if _SET_SCENE.fullmatch(self._text, start, end):
            return Node(HEADING, {VALUE: self._words(start, end), "level": SCENE}, span=(start, end))
        if not self._is_heading(_Line(start, end, True, None)):
            return None
        if match := _HASHES.fullmatch(self._text, start, end):
            return Node(HEADING, {VALUE: self._words(*match.span(2)), "level": len(match[1])}, span=(start, end))
        division = _DIVISION.fullmatch(self._text, start, end)
        level = SCENE if division and not division["act"] else 1
        return Node(HEADING, {VALUE: self._words(start, end), "level": level}, span=(start, end))

    def _roles(self, lines: list[_Line], listed: set[str], *, bare: bool) -> list[Node]:
        """Read bullets as the cast, and with `bare` also `NAME: description` for a new name. Other lists are prose."""
        starts = [
            (n, match)
            for n, line in enumerate(lines)
            if (match := _ROLE.match(self._text, line.start, min(line.end, line.start + 200)))
            if match["bullet"] or (bare and ":" in match[0] and match["speaker"].isupper())
            if match["bullet"] or _name(match) not in listed
        ]
        if not starts or starts[0][0]:
            return []
        nodes = []
        for (_, match), following in zip(starts, [*(n for n, _ in starts[1:]), len(lines)], strict=True):
            span = match.start(), lines[following - 1].end
            words = self._words(match.end(), span[1])
            fields = {"name": spelled(match["speaker"]), "description": words if words.items else None}
            nodes.append(Node(CHARACTER, fields, span=span, spans={"name": match.span("speaker")}, key="name"))
            listed.add(_name(match))
            self._cast.update(_name(match).split())
        return nodes

    def _speech(self, cue: re.Match[str], span: Range) -> Node:
        start, end = cue.span("manner")
        if cue["mark"] and (cue["manner"] or "")[:1] in ("(", "["):  # the mark that ends it is the name's
            end = start + len(cue["manner"].removesuffix(cue["mark"]))
        parts = spoken(self._words(start, end)) if cue["manner"] else []
        parts += spoken(self._words(cue.end(), max(cue.end(), span[1])))
        fields = {"speaker": spelled(cue["speaker"]), "style": cue["mark"].replace("_", "*") or None}
        return speech(fields, {"speaker": cue.span("speaker"), "style": cue.span()}, parts, span)

    def _passage(self, start: int, end: int) -> list[Node]:
        text = self._text[start:end]
        if is_scene_break(text):
            return [Node("rule", span=(start, end), weight=0.1)]
        if text.lstrip("*_")[:1] in ("(", "["):
            parts = spoken(self._words(start, end))
            if parts and all(part.kind == DIRECTION for part in parts):
                return parts
        return self._page.blocks(start, end) if self._page else [self._prose.paragraph(text, start)]
