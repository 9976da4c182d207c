"""Plain text, and whatever no other domain claims.

Nothing is known of the format, so nothing is assumed: lines keep their order and their indentation.
Line ends, spaces at the end of a line, and blank lines at the end of the file carry no meaning.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from docfidelity.core import VALUE, Format, Node, Range, Severity, Source, Tokens

_TOKEN = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+(?:[.,]\d+)*|\s+|.")
# Words in a longer line would cost more memory than their places are worth.
_LONGEST_LINE = 200_000


class _Pieces(Tokens):
    __slots__ = ()

    def __str__(self) -> str:
        return "".join(self.items)

    def grade(self, removed: Sequence[Any], added: Sequence[Any]) -> Severity | None:
        changed = "".join((*removed, *added))
        return Severity.CRITICAL if re.search(r"\d", changed) else None if changed.strip() else Severity.MINOR


def _read(source: Source) -> Iterator[Node]:
    end = len(source.text.rstrip())
    for line in source.lines():
        if text := line.text.rstrip():
            short = len(text) <= _LONGEST_LINE
            value = _Pieces(_TOKEN.findall(text), partial(_spans, text, line.start)) if short else text
            yield Node("line", {VALUE: value}, span=line.span)
        elif line.start < end:
            yield Node("blank", span=(line.start, line.end + 1), weight=0.1, severity=Severity.MINOR)


def _spans(text: str, start: int) -> list[Range]:
    return [(start + found.start(), start + found.end()) for found in _TOKEN.finditer(text)]


DOMAIN = Format("text", _read)
