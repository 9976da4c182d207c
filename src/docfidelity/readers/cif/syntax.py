"""The syntax of CIF 1.1 and 2.0: blocks, save frames, items, loops and comments, each with its place.

gemmi reads the same files faster, but drops comments and gives no place for a row or a value.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

import attrs

from docfidelity.core import Range, Source, Value, number
from docfidelity.readers.syntax import Word

# A quote closes only before white space, and a semicolon opens and closes text only in the first column.
_ANY = r"""#.*|^;(?s:.*?)\n;|'.*?'(?!\S)|".*?"(?!\S)|\S+"""
_TRIPLE = "'''(?s:.*?)'''|" + '"""(?s:.*?)"""'
_TOKEN = {False: re.compile(rf"\s*+({_ANY})", re.M), True: re.compile(rf"\s*+({_TRIPLE}|{_ANY})", re.M)}
_PLAIN_LINE = re.compile(r"""[ \t]*+\n\s*+([^\n_#'";\[{]++)$""", re.M)
_IN_LIST = re.compile(r"""'[^'\n]*'|"[^"\n]*"|[\[\]{}:]|[^\s\[\]{}:]+""")
_KEYWORD = re.compile(r"(?i)_|data_|save_|(?:loop|global|stop)_$")
_MEASURED = re.compile(r"([+-]?(?:[0-9]{1,40}\.?[0-9]{0,40}|\.[0-9]{1,40})(?:[eE][+-]?[0-9]{1,4})?)\(([0-9]{1,20})\)")
_LONGEST_LIST = 200  # characters, in CIF 1.1, which has no lists but for the vectors of magnetic files


class Measured(NamedTuple):
    """A number with its standard uncertainty: 5.2584(8) is 5.2584 and 0.0008."""

    value: Decimal
    uncertainty: Decimal

    def __str__(self) -> str:
        return f"{self.value}({''.join(map(str, self.uncertainty.as_tuple().digits))})"


class Literal(NamedTuple):
    """A quoted ? or full stop. Bare, they mean unknown and not applicable."""

    text: str

    def __str__(self) -> str:
        return f"'{self.text}'"


class Item(NamedTuple):
    tag: Word
    value: Word | None


class Row(NamedTuple):
    """The values of one row as they are written."""

    values: list[str]
    start: int
    end: int


class Loop(NamedTuple):
    start: int
    tags: list[Word]
    rows: list[Row]

    @property
    def header(self) -> Range:
        return self.start, self.tags[-1].end


@attrs.define
class Block:
    """A data block, a save frame, or the file around them, which has no `head`."""

    head: Word | None
    end: int = 0
    parts: list[Item | Loop | Block] = attrs.Factory(list)
    comments: list[Word] = attrs.Factory(list)
    strays: list[Word] = attrs.Factory(list)
    """The runs of values, a line each, that follow no tag."""


def unquote(written: str) -> str:
    """Return a value without its quotes or semicolons."""
    if written[0] in "'\"":
        width = 3 if len(written) > 5 and written[:3] == written[-3:] == written[0] * 3 else 1
        return written[width:-width]
    return written[1:-2] if written[0] == ";" and "\n" in written else written


def scalar(written: str) -> Value:
    """Read a value as a number, a number with an uncertainty, a list or text."""
    if written[0] in "[{" and written[-1] in "]}":
        words = _IN_LIST.findall(written)
        return tuple(number(word[1:-1] if len(word) > 1 and word[0] == word[-1] in "'\"" else word) for word in words)
    text = unquote(written).strip()
    if text in ("?", "."):
        return text if text == written else Literal(text)
    if text.endswith(")") and (match := _MEASURED.fullmatch(text)):
        value = Decimal(match[1])
        return Measured(value, Decimal(f"{match[2]}e{value.as_tuple().exponent}"))
    return scalar(text) if text != written and text[:1] == "[" and text[-1] == "]" else number(text)


class Parser:
    def __init__(self, source: Source) -> None:
        self._source, self._text = source, source.text
        self._second = source.text.startswith("#\\#CIF_2")
        self._match = _TOKEN[self._second].match
        self._at = 0
        self._open = [Block(None)]

    def read(self) -> Block:
        """Return the whole file."""
        while token := self._next():
            word = token.text.lower()
            if word.startswith("data_") or (word.startswith("save_") and word != "save_"):
                del self._open[1 if word[0] == "d" else 2 :]
                self._open[-1].parts.append(block := Block(token))
                self._open.append(block)
            elif word.startswith("_"):
                self._open[-1].parts.append(Item(token, self._value()))
            elif word == "loop_":
                self._open[-1].parts.append(self._loop(token))
            elif word != "save_" or len(self._open) < 3:
                self._stray(token)
            for block in self._open:
                block.end = self._at
            if word == "save_":
                del self._open[2:]
        return self._open[0]

    def tokens(self, start: int, end: int) -> Iterator[Word]:
        """Yield the values in a stretch that has been read."""
        while (token := self._token(start)) and token.start < end:
            start = token.end
            if token.text[0] != "#":
                yield token

    def _token(self, at: int) -> Word | None:
        if not (match := self._match(self._text, at)):
            return None
        text, (start, end) = match[1], match.span(1)
        if text[0] in "'\"" and (len(text) == 1 or text[-1] != text[0]):
            raise self._source.error("a quote is not closed on its line", start)
        if text[0] == ";" and "\n" not in text and self._text[start - 1 : start] in "\n":
            raise self._source.error("a text field is not closed by a semicolon at the start of a line", start)
        if text[0] in "[{" and (self._second or text.count("[") > text.count("]")):
            end = max(end, self._list_end(start))
            text = self._text[start:end]
        return Word(text, start, end)

    def _list_end(self, start: int) -> int:
        depth = 0
        for match in _IN_LIST.finditer(self._text, start, len(self._text) if self._second else start + _LONGEST_LIST):
            depth += (match[0] in "[{") - (match[0] in "]}")
            if not depth:
                return match.end() if self._second or "\n" not in self._text[start : match.end()] else start
        if self._second:
            raise self._source.error("a list or table is not closed", start)
        return start

    def _peek(self) -> Word | None:
        while (token := self._token(self._at)) and token.text[0] == "#":
            self._open[-1].comments.append(token)
            self._at = token.end
        return token

    def _next(self) -> Word | None:
        if token := self._peek():
            self._at = token.end
        return token

    def _value(self) -> Word | None:
        if (token := self._peek()) is None or _KEYWORD.match(token.text):
            return None
        self._at = token.end
        return token

    def _stray(self, token: Word) -> None:
        """Take the rest of the line, which may be prose with an odd quote."""
        line_end = self._text.find("\n", token.end)
        self._at = line_end if line_end >= 0 else len(self._text)
        self._open[-1].strays.append(Word(self._text[token.start : self._at], token.start, self._at))

    def _loop(self, keyword: Word) -> Loop:
        tags, rows = [], []
        while (token := self._peek()) and token.text[0] == "_":
            tags.append(token)
            self._at = token.end
        if not tags:
            raise self._source.error("a loop has no tags", keyword.start)
        values: list[str] = []
        start = end = 0
        while True:
            if not values and (line := _PLAIN_LINE.match(self._text, self._at)):
                values = line[1].split()
                if len(values) == len(tags):
                    start, self._at = line.span(1)
                    rows.append(Row(values, start, start + len(line[1].rstrip())))
                    values = []
                    continue
                values = []
                pending = list(self.tokens(*line.span(1)))
                self._at = line.end()
            elif token := self._value():
                pending = [token]
            else:
                break
            for token in pending:
                start, end = start if values else token.start, token.end
                values.append(token.text)
                if len(values) == len(tags):
                    rows.append(Row(values, start, end))
                    values = []
        if values:
            rows = list(self._by_lines(rows[0].start if rows else start, end, len(tags)))
        return Loop(keyword.start, tags, rows)

    def _by_lines(self, start: int, end: int, width: int) -> Iterator[Row]:
        """Cut a loop whose values do not come out even at its line ends, so that one lost value shifts no other row."""
        row: list[Word] = []
        for _, group in groupby(self.tokens(start, end), lambda token: self._source.line_at(token.start)):
            line = list(group)
            if row and len(row) + len(line) > width:
                yield Row([token.text for token in row], row[0].start, row[-1].end)
                row = []
            row += line
        yield Row([token.text for token in row], row[0].start, row[-1].end)
