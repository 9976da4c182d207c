"""A regular-expression scanner for code-like formats, and a cursor for reading its tokens by hand.

_LEXER = Lexer(comment=r"#.*", string=r'"(?>[^"\\\\\\n]|\\\\.)*+"', word=r"\\w+", mark=r"[<>=!]=")
comments = []
cursor = Cursor(source, _LEXER.code(source.text, comments))
name = cursor.expect_kind("word", "a name")
"""

from __future__ import annotations

import re
import sys
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from docfidelity.core import Range, Source, Tokens
from docfidelity.core.errors import UnreadableDocument

MARK, END = "mark", "end"
CLOSERS = {"(": ")", "[": "]", "{": "}"}
"""The closing bracket for each opening one."""
_CLOSING = frozenset(CLOSERS.values())
_STARS = re.compile(r"(?m)^[ \t]*\*+(?=\s|$)")


class Word(NamedTuple):
    """A piece of text with its place, where its kind does not matter."""

    text: str
    start: int
    end: int

    @property
    def span(self) -> Range:
        return self.start, self.end


class Token(NamedTuple):
    """A piece of text of one kind, with its place."""

    kind: str
    text: str
    start: int
    end: int

    @property
    def span(self) -> Range:
        return self.start, self.end


class Lexer:
    """Cuts text into tokens. Each keyword is a kind and its pattern, which holds no named group; the first wins.

    `skip` matches what lies between tokens. A character that no pattern takes is a `mark`, so nothing is lost.
    """

    def __init__(self, *, skip: str = r"\s*+", flags: int = 0, **kinds: str) -> None:
        kinds[MARK] = f"{kinds[MARK]}|(?s:.)" if MARK in kinds else "(?s:.)"
        choices = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in kinds.items())
        # Matching the end of the text keeps a search from trying each of the last spaces in turn.
        self._pattern = re.compile(rf"(?>{skip})(?:{choices}|\Z)", flags)

    def scan(self, text: str, start: int = 0, end: int | None = None) -> Iterator[Token]:
        """Yield the tokens of `text[start:end]`, with offsets in `text`."""
        new = tuple.__new__
        for match in self._pattern.finditer(text, start, len(text) if end is None else end):
            if kind := match.lastgroup:
                yield new(Token, (kind, match[kind], match.start(kind), match.end()))

    def code(self, text: str, comments: list[Token], start: int = 0, end: int | None = None) -> Iterator[Token]:
        """Like `scan`, but tokens of the kind `comment` go to `comments` instead."""
        for token in self.scan(text, start, end):
            if token.kind == "comment":
                comments.append(token)
            else:
                yield token


class Cursor:
    """A place in a list of tokens. Past the last one stands a token of the kind `end`, with no text."""

    def __init__(self, source: Source, tokens: Iterable[Token]) -> None:
        self.source = source
        self.tokens = list(tokens)
        self.at = 0
        stop = self.tokens[-1].end if self.tokens else 0
        self._end = Token(END, "", stop, stop)

    def __bool__(self) -> bool:
        return self.at < len(self.tokens)

    @property
    def last(self) -> Token:
        """The token that was taken last."""
        return self.tokens[self.at - 1] if self.at else self._end

    def peek(self, ahead: int = 0) -> Token:
        at = self.at + ahead
        return self.tokens[at] if at < len(self.tokens) else self._end

    def take(self) -> Token:
        token = self.peek()
        self.at += token is not self._end
        return token

    def accept(self, *texts: str) -> Token | None:
        """Take the next token if it is written as one of these."""
        return self.take() if self.peek().text in texts else None

    def expect(self, text: str) -> Token:
        if self.peek().text != text:
            raise self.error(repr(text))
        return self.take()

    def expect_kind(self, kind: str, wanted: str) -> Token:
        if self.peek().kind != kind:
            raise self.error(wanted)
        return self.take()

    def group(self) -> list[Token]:
        """Take one token or, if it opens a bracket, all up to the one that closes it."""
        first = self.at
        brackets = Brackets(self.source)
        while self and brackets.feed(self.take()):
            pass
        brackets.finish()
        return self.tokens[first : self.at]

    def error(self, wanted: str) -> UnreadableDocument:
        """Return the error to raise where something else was wanted than the next token."""
        return unexpected(self.source, self.peek(), wanted)


class Brackets:
    """Follows the nesting of marks. A bracket without its partner, or nesting past the limit, is an error."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.open: list[Token] = []

    def feed(self, token: Token) -> int:
        """Return the depth after a token."""
        if token.kind == MARK:
            if token.text in CLOSERS:
                self.open.append(token)
                self._source.check_depth(len(self.open), token.start)
            elif token.text in _CLOSING:
                if not self.open:
                    raise self._source.error(f"{token.text!r} closes nothing", token.start)
                if CLOSERS[(opener := self.open.pop()).text] != token.text:
                    where = f"{opener.text!r} on line {self._source.line_at(opener.start)}"
                    raise self._source.error(f"{token.text!r} does not close the {where}", token.start)
        return len(self.open)

    def finish(self) -> None:
        if self.open:
            raise self._source.error(f"{self.open[-1].text!r} is never closed", self.open[-1].start)


def unexpected(source: Source, token: Token, wanted: str = "") -> UnreadableDocument:
    """Return the error for a token out of place. The kind `unclosed` is for a quote or the like that has no end."""
    if token.kind == "unclosed":
        return source.error(f"{token.text[:20]!r} is never closed", token.start)
    seen = "end of the text" if token.kind == END else repr(token.text[:40])
    return source.error(f"unexpected {seen}" + (f"; expected {wanted}" if wanted else ""), token.start)


def packed_field(words: Sequence[tuple[str, int, int]]) -> Tokens:
    """Return one or more (text, start, end) as a field in which each changed run is located. The spans are packed."""
    texts, starts, ends = zip(*words, strict=True)
    return Tokens(map(sys.intern, texts), partial(_unpacked, array("q", starts + ends).tobytes()))


def _unpacked(packed: bytes) -> list[Range]:
    offsets = array("q", packed)
    return list(zip(offsets, offsets[len(offsets) // 2 :], strict=False))


def comment_text(text: str) -> str:
    """Return a `#`, `//` or `/* */` comment without its markers, or the stars that line a block."""
    if text.startswith("/*"):
        return _STARS.sub("", text[2:].removesuffix("*/"))
    return text[2:] if text.startswith("//") else text[1:]
