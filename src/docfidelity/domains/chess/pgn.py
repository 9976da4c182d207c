"""Portable Game Notation, in its lenient import form. A game's moves become nodes only once it differs."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any, NamedTuple

import attrs

from docfidelity.core import FREE, VALUE, Node, Packed, Range, Source, comment, opaque, squeeze
from docfidelity.domains.chess.board import START, Position, read_move, read_position
from docfidelity.readers.syntax import note_irregular

_TOKEN = re.compile(
    r"""\s*+(?:
    (?P<result>1[-–]0|0[-–]1|1/2[-–]1/2|½[-–]½|\*)(?![\w-])
    |(?P<turn>(?:(?P<number>[1-9]\d{0,5})(?![\d/-])\s*+(?P<dots>(?>[.…]\s*+)*+))?
        (?P<move>(?:[KQRBNP♔-♟]?[a-h1-8x:@×-]{0,5}[a-h][1-8](?:[=/]?[QRBNqrbn]|\([QRBN]\))?
            |[O0o](?:[-–]?[O0o]){1,2}|--|Z0|[^\W\d]{1,3}[1-8]?x?[a-h]?\d)(?!\w))
        (?:\s*e\.p\.)?(?P<sign>\+\+|\+(?![-/=])|\#)?)
    |(?P<comment>\{[^}]*+\}|;.*|^%.*)
    |(?P<glyph>\$\d{1,3}|[!?]{1,2}|[-+=]/?[-+=]|[=±∓⩲⩱∞□])
    |(?P<tag>\[\s*(?P<name>\w[\w+\#=:-]*)\s*"(?P<value>(?:\\.|[^\\\n]){0,4000}?)"\s*\]|^\[.*)
    |(?P<open>\()|(?P<close>\))|(?P<unclosed>\{)
    |(?P<word>[^\s{};()$]+|\S)|\Z)""",
    re.VERBOSE | re.MULTILINE | re.ASCII,
)
_SYMBOLS = {
    1: "!", 2: "?", 3: "!!", 4: "??", 5: "!?", 6: "?!", 7: "□", 10: "=", 13: "∞", 14: "+= +/= ⩲", 15: "=+ =/+ ⩱",
    16: "+/- ±", 17: "-/+ ∓", 18: "+-", 19: "-+",
}  # fmt: skip
_GLYPHS = {symbol: f"${code}" for code, symbols in _SYMBOLS.items() for symbol in symbols.split()}
_UNKNOWN = {"Date": "????.??.??", "Result": "*", **dict.fromkeys(("Event", "Site", "Round", "White", "Black"), "?")}
_VARIANTS = re.compile(r"(?i)|standard|normal|classical|chess|from ?position|chess ?960|fischer.*|three-?check|king.*")

_STANDARD_TAG = re.compile(r'(?m)^\[\S+[ \t]+".*"\][ \t]*$')
_BLANK_LINE = re.compile(r"\n[ \t]*(?=\n)")

Fault = tuple[str, str, Range]
"""A broken rule, its message and its place."""


class Faults(list[Fault]):
    """The note on a game or a position."""


class Written(NamedTuple):
    """The note on a move: how each of these fields is spelled."""

    san: str
    number: str | None
    sign: str | None


@attrs.define(eq=False)
class _Part:
    """A game, a variation, a move or a stray word."""

    kind: str
    fields: dict[str, Any]
    start: int
    end: int
    spans: dict[str, Range] | None = None
    parts: list[_Part] | None = None
    token: re.Match[str] | None = None

    def note(self, name: str, text: str, span: Range) -> None:
        self.spans = self.spans or {}
        self.spans[name] = self.spans.get(name, span)[0], span[1]
        self.fields[name] = f"{self.fields[name]} {text}" if name in self.fields else text
        self.end = span[1]

    def content(self) -> Hashable:
        if len(self.fields) == 1 and not self.parts and (move := self.fields.get("san")):
            return str(move)
        return self.kind, *sorted(self.fields.items()), *(part.content() for part in self.parts or ())

    def weight(self) -> float:
        return (self.kind != "variation") + sum(part.weight() for part in self.parts or ())

    def node(self) -> Node:
        spans, written = self.spans or {}, None
        if token := self.token:
            spans |= {"san": token.span("move"), "number": token.span("number"), "sign": token.span("sign")}
            spans = {name: span for name, span in spans.items() if span[0] >= 0}
            written = Written(*token.group("move", "number", "sign"))
        children = [part.node() for part in self.parts or ()]
        weight = float(self.kind != "variation")
        return Node(self.kind, self.fields, children, (self.start, self.end), spans, weight=weight, meta=written)


@attrs.define
class _Line:
    """The main line or a variation, as far as it has been read."""

    owner: _Part
    moves: list[_Part]
    position: Position | None
    ply: int
    before: Position | None = None
    last: _Part | None = None
    slip: int = 0
    """By how many half-moves the last written number was off. One gap is then one fault."""


def read(source: Source) -> Iterator[Node]:
    at, games = 0, 0
    while source.text[at : at + 1] and (first := _TOKEN.match(source.text, at)) and (kind := first.lastgroup):
        game = _Game(source, at, follows_a_game=games > 0)
        if game.is_real:
            games += 1
            yield game.node()
            at = game.part.end
            continue
        # What stands between games is kept, a comment or a line at a time.
        start, stop = first.start(kind), game.part.end
        if game.part.parts:
            yield opaque(source.text[start:stop], (start, stop), lane=FREE)
        else:
            yield comment(game.part.fields.get("comment", ""), (start, stop), lane=FREE)
        at = max(stop, first.end())
    if at and not games:
        raise source.error('no game found: PGN has tags such as [White "..."], then moves', 0)


class _Game:
    def __init__(self, source: Source, at: int, *, follows_a_game: bool = False) -> None:
        self.source, self.at, self.follows_a_game = source, at, follows_a_game
        self.part = _Part("game", {}, at, at, {}, [])
        self.faults = Faults()
        self.irregular: dict[str, Range] = {}
        self.is_real = False
        self._read()

    def node(self) -> Node:
        part = self.part
        moves = part.parts or []
        fields = {name: value for name, value in part.fields.items() if value != _UNKNOWN.get(name)}
        content = tuple([move.content() for move in moves])
        total = sum([move.weight() if move.parts else 1 for move in moves])
        unpack = partial(_moves, self.source, self.at)
        span = part.start, part.end
        game = Packed("game", content, total, unpack, fields=fields, span=span, spans=part.spans, meta=self.faults)
        return note_irregular(game, self.irregular)

    def _read(self) -> None:
        game, lines = self.part, list[_Line]()
        for match in _TOKEN.finditer(self.source.text, self.at):
            kind = match.lastgroup
            if not kind or (kind == "tag" and self._starts_another(match, bool(lines))):
                break
            span = match.span(kind)
            if kind != "turn" or "\n" in match[0] or not match[0].isascii() or "o" in match[0]:
                for what in self._irregularities(match, kind, moved=bool(lines)):
                    self.irregular.setdefault(what, (match.start(), span[1]))
            if game.end == self.at:
                game.start = span[0]
            if kind == "tag":
                self._tag(match, span)
                continue
            if kind == "comment" and not lines:
                game.note("comment", _words(match[kind]), span)
                continue
            lines = lines or [self._main_line()]
            line = lines[-1]
            game.end = span[1]
            if kind == "turn":
                self._move(match, line)
            elif kind == "result" and len(lines) == 1:
                game.note("result", match[kind].replace("½", "1/2").replace("–", "-"), span)
                self.is_real = True
                break
            else:
                self._annotation(kind, match[kind], span, lines)
        for line in lines[1:]:
            self.faults.append(("brackets-balance", "a variation is never closed", (line.owner.start, game.end)))
            line.owner.fields["closed"], line.owner.end = "no", game.end
        self._check_result(lines[0].position if lines else None)

    def _irregularities(self, token: re.Match[str], kind: str, *, moved: bool) -> Iterator[str]:
        """Yield what programs that read by lines and know only the standard notation, as python-chess, get wrong."""
        text, (start, end) = token.string, token.span(kind)
        blank_lines = len(_BLANK_LINE.findall(text, token.start(), start if kind == "comment" else end))
        if token.start() == self.at:
            if kind == "tag" and self.follows_a_game and not blank_lines and not text.endswith("\n\n", 0, start):
                yield "no blank line above it"
        elif blank_lines > (0 if moved else 1):
            yield "a blank line that ends it early"
        if kind == "tag" and not _STANDARD_TAG.match(text, start):
            yield "a tag that is not a line of its own"
        elif kind == "turn" and (not token["move"].isascii() or token["move"].startswith("o")):
            yield "a move in other than the standard's characters"
        elif kind == "result" and not token[kind].isascii():
            yield "a result in other than the standard's characters"
        elif kind == "glyph" and token[kind][0] not in "$!?":
            yield "a symbol for a numbered glyph"

    def _starts_another(self, tag: re.Match[str], moved: bool) -> bool:
        begun = self.part.end > self.at
        return moved or (begun and not self.is_real) or (tag["name"] == "Event" and "Event" in self.part.fields)

    def _tag(self, match: re.Match[str], span: Range) -> None:
        name = match["name"] or "tag"
        while name in self.part.fields or name in ("comment", "result"):
            name += "+"
        value = re.sub(r'\\([\\"])', r"\1", match["value"]) if match["name"] else match["tag"]
        self.part.note(name, value.strip(), span)
        self.is_real = True

    def _main_line(self) -> _Line:
        game = self.part
        fen = game.fields.get("FEN", START)
        position = read_position(fen) if _VARIANTS.fullmatch(variant := game.fields.get("Variant", "")) else None
        if position is None and _VARIANTS.fullmatch(variant):
            self.faults.append(("position-valid", f"{fen} is not a position", (game.spans or {})["FEN"]))
        words = fen.split()
        number = int(words[5]) if re.fullmatch("[1-9][0-9]{0,5}", "".join(words[5:6])) else 1
        assert game.parts is not None
        return _Line(game, game.parts, position, 2 * number - 2 + (words[1:2] == ["b"]))

    def _move(self, match: re.Match[str], line: _Line) -> None:
        number, text, sign = match.group("number", "move", "sign")
        written, span = read_move(text), match.span("turn")
        fields = {"san": written.text}
        line.before = line.position
        if line.position:
            if played := line.position.play(written):
                fields["san"], line.position = played
                wrong = sign and not (line.position.is_mate() if sign == "#" else line.position.in_check())
                if wrong or ("x" in written.text and "x" not in played[0]):
                    fields["sign"] = sign if wrong else "x"
                    self.faults.append(("sign-true", f"{text}{sign or ''} is not what its sign says", span))
            else:
                self.faults.append(("move-legal", f"{text} is illegal or ambiguous here", span))
                line.position = None
        if number and int(number) != line.ply // 2 + 1:
            slip = 2 * int(number) - 2 + (match["dots"].strip() not in (".", "")) - line.ply
            if slip != line.slip:
                fields["number"], line.slip = number, slip
                self.faults.append(("move-number", f"{text} is numbered {number}, not {line.ply // 2 + 1}", span))
        elif number:
            line.slip = 0
        line.ply += 1
        line.last = _Part("move", fields, *span, token=match)
        line.moves.append(line.last)
        self.is_real = self.is_real or line.position is not None or bool(number)

    def _annotation(self, kind: str, text: str, span: Range, lines: list[_Line]) -> None:
        line = lines[-1]
        last = line.last
        if kind == "unclosed":
            raise self.source.error("a comment is never closed: } is missing", span[0])
        if kind == "comment":
            if words := _words(text):
                (last or line.owner).note("afterword" if last and last.parts else "comment", words, span)
        elif kind == "glyph" and last and len(last.fields.get("glyphs", "")) < 100:
            last.note("glyphs", _GLYPHS.get(text, text), span)
            last.fields["glyphs"] = " ".join(sorted(last.fields["glyphs"].split()))
        elif kind == "open" and last:
            self.source.check_depth(2 * len(lines), span[0])
            moves: list[_Part] = []
            variation = _Part("variation", {}, *span, parts=moves)
            last.parts = last.parts or []
            last.parts.append(variation)
            lines.append(_Line(variation, moves, line.before, line.ply - 1, slip=line.slip))
        elif kind == "close" and len(lines) > 1:
            lines.pop().owner.end = span[1]
            (lines[-1].last or line.owner).end = span[1]
        elif not re.fullmatch(r"\.{2,3}|…", text) and not _is_own_number(text, line):
            if kind in ("open", "close"):
                self.faults.append(("brackets-balance", f"a {text} has no place here", span))
            line.moves.append(_Part("word", {VALUE: text}, *span))

    def _check_result(self, final: Position | None) -> None:
        fields, spans = self.part.fields, self.part.spans or {}
        token, tag = fields.get("result"), fields.get("Result")
        where = spans.get("result", (self.part.start, self.part.end))
        if tag and tag != (token or "*"):
            self.faults.append(("result-agrees", f"the Result tag is {tag}, but the moves end with {token}", where))
        if final and token in ("1-0" if final.white else "0-1", "1/2-1/2") and final.is_mate():
            self.faults.append(("result-agrees", f"the game ends in mate, which {token} contradicts", where))


def _is_own_number(text: str, line: _Line) -> bool:
    """Whether a word is the right number for the next move, which a comment may part from it."""
    return text.endswith(".") and text.rstrip(".") == str(line.ply // 2 + 1)


def _moves(source: Source, at: int) -> list[Node]:
    return [move.node() for move in _Game(source, at).part.parts or ()]


def _words(text: str) -> str:
    return squeeze((text[1:-1] if text[0] == "{" else text[1:]).replace("][%", "] [%"))
