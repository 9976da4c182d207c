"""The text of HCL's quoted strings and here-documents."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from docfidelity.domains.infra.expressions import LITERAL, OTHER, Expression, Piece, quoted

ESCAPES = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "\\": "\\"}
_INDENT = re.compile(r"[^\S\n]*+")


class Text(NamedTuple):
    """Literal text. It holds no line end, except as its last character."""

    text: str
    start: int
    end: int


def dedented(parts: list[Any]) -> list[Any]:
    """Take the common indentation from the lines of a ``<<-`` here-document. Blank lines stay as they are."""
    widths: dict[int, int] = {}
    for n, part in enumerate(parts):
        if n and not (type(parts[n - 1]) is Text and parts[n - 1].text.endswith("\n")):
            continue
        if type(part) is not Text:
            return parts
        if (indent := _INDENT.match(part.text)) and part.text[indent.end() :] != "\n":
            widths[n] = indent.end()
    cut = min(widths.values(), default=0)
    return [Text(p.text[cut:], p.start + cut, p.end) if n in widths else p for n, p in enumerate(parts)]


def template(parts: list[Any], start: int, end: int) -> Expression:
    """Return one form for a quoted string and the here-document of the same text."""
    if all(type(part) is Text for part in parts):
        return Expression(LITERAL, [], start, end, "".join(part.text for part in parts))
    inner: list[Any] = []
    for is_text, run in groupby(parts, key=lambda part: type(part) is Text):
        items = list(run)
        inner += _lines(items) if is_text else items
    return Expression(OTHER, [Piece('"', start, start + 1), *inner, Piece('"', end - 1, end)], start, end)


def _lines(run: list[Text]) -> Iterator[Piece]:
    first = 0
    for n, part in enumerate(run, 1):
        if part.text.endswith("\n") or n == len(run):
            if text := "".join(one.text for one in run[first:n]):
                yield Piece(quoted(text), run[first].start, part.end)
            first = n
