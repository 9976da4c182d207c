"""Text that a notebook holds as one JSON string or as a list of them."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right

from docfidelity.core import VALUE, Node, Range
from docfidelity.readers.data import ARRAY

# Two escapes make one character if they are the halves of a surrogate pair.
_ESCAPE = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.")


def pieces(node: Node | None) -> list[Node] | None:
    """Return the strings of a member, or None if it is anything else."""
    if node is None:
        return None
    parts = list(node.children) if node.kind == ARRAY else [node]
    return parts if all(type(part.fields.get(VALUE)) is str for part in parts) else None


def joined(node: Node | None) -> str | None:
    parts = pieces(node)
    return None if parts is None else "".join(part.fields[VALUE] for part in parts)


class Text:
    """The source of a cell, and where each of its characters is written."""

    __slots__ = ("_inner", "_outer", "text")

    def __init__(self, file: str, parts: list[Node]) -> None:
        self.text = "".join([part.fields[VALUE] for part in parts])
        # Both offsets of the start of each stretch that is written letter for letter.
        self._inner, self._outer = array("I"), array("I")
        inner = 0
        for part in parts:
            start, end = part.field_spans()[VALUE]
            outer = start + 1
            self._inner.append(inner)
            self._outer.append(outer)
            for escape in _ESCAPE.finditer(file, outer, end - 1):
                inner, outer = inner + escape.start() - outer + 1, escape.end()
                self._inner.append(inner)
                self._outer.append(outer)
            inner += end - 1 - outer

    def locate(self, offset: int) -> int:
        offset = min(offset, len(self.text))
        at = bisect_right(self._inner, offset) - 1
        return self._outer[at] + offset - self._inner[at]

    def place(self, span: Range) -> Range:
        return self.locate(span[0]), self.locate(span[1])
