"""Decodes the rows of an inline BINARY or BINARY2 stream, and finds them in its base64 text."""

from __future__ import annotations

import base64
import math
import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from itertools import accumulate, pairwise

from docfidelity.core import VALUE, Node, Range, Value
from docfidelity.domains.starcatalog.columns import NULL, TEXT, Column, key_of
from docfidelity.readers.xml import Element, Xml, text_of

# For each datatype, the struct code of a unit and the units in an item.
_CODES = {
    **dict.fromkeys(("boolean", "bit", "char", "unsignedByte"), ("B", 1)),
    "unicodeChar": ("H", 1),
    "short": ("h", 1),
    "int": ("i", 1),
    "long": ("q", 1),
    "float": ("f", 1),
    "double": ("d", 1),
    "floatComplex": ("f", 2),
    "doubleComplex": ("d", 2),
}
_ARRAYSIZE = re.compile(r"(?:[0-9]{1,9}x){0,9}[0-9]{0,9}\*?")
_RUN = re.compile(r"[^ \t\n\r]+")


class Stream:
    def __init__(self, xml: Xml, element: Element) -> None:
        runs = list(_RUN.finditer(text_of(element)))
        self._places = xml.locate(xml.content_span(element), [run.span() for run in runs])
        self._counts = list(accumulate((len(run[0]) for run in runs), initial=0))
        try:
            self._data = base64.b64decode("".join(run[0] for run in runs), validate=True)
        except ValueError as error:
            faults = (p for run, p in zip(runs, self._places, strict=True) if re.search(r"[^A-Za-z0-9+/=]", run[0]))
            raise xml.source.error(f"the stream is not base64: {error}", next(faults, self._places[-1])[0]) from None

    def rows(self, columns: list[Column], *, flagged: bool) -> Iterator[Node]:
        """Yield each row, then a `remainder` if bytes are left. With `flagged`, a row starts with its null flags."""
        data, at, key = self._data, 0, key_of(columns)
        layouts = [_Layout(column) for column in columns]
        names, width = [column.name for column in columns], (len(columns) + 7) // 8 * flagged
        while at < len(data):
            nulls, marks, fields = int.from_bytes(data[at : at + width]), [at + width], {}
            for n, layout in enumerate(layouts):
                if not (cell := layout.read(data, marks[-1])):
                    break
                fields[names[n]] = NULL if flagged and nulls >> (8 * width - 1 - n) & 1 else cell[0]
                marks.append(cell[1])
            if len(fields) < len(names) or marks[-1] == at:
                yield Node("remainder", {VALUE: data[at:]}, span=self._span(at, len(data)))
                return
            yield Node("row", fields, (), self._span(at, marks[-1]), partial(self._spans, names, marks), key)
            at = marks[-1]

    def _spans(self, names: list[str], marks: list[int]) -> dict[str, Range]:
        return {name: self._span(*cell) for name, cell in zip(names, pairwise(marks), strict=True)}

    def _span(self, start: int, end: int) -> Range:
        return self._place(start * 4 // 3), self._place((max(end, start + 1) * 4 - 1) // 3) + 1

    def _place(self, character: int) -> int:
        n = bisect_right(self._counts, character, hi=len(self._places)) - 1
        return min(self._places[n][0] + character - self._counts[n], self._places[n][1] - 1)


def decodable(columns: list[Column]) -> bool:
    """Whether the size of every cell can be known."""
    return all(c.datatype in _CODES and _ARRAYSIZE.fullmatch(c.arraysize) and _count(c) for c in columns)


def _count(column: Column) -> int:
    """Return the number of items in a cell, or in each step of its last dimension if that varies."""
    sizes = column.arraysize.split("x")
    return math.prod(int(size) for size in sizes if size.isdecimal())


class _Layout:
    def __init__(self, column: Column) -> None:
        self._column = column
        self._code, units = _CODES[column.datatype]
        self._units, self._size = units * _count(column), struct.calcsize(f">{self._code}")
        self._varies = column.arraysize.endswith("*")

    def read(self, data: bytes, at: int) -> tuple[Value, int] | None:
        """Return a cell's value and its end, or None if the data ends first."""
        column, units = self._column, self._units
        if self._varies:
            units, at = units * int.from_bytes(data[at : at + 4]), at + 4
        end = at + ((units + 7) // 8 if column.datatype == "bit" else units * self._size)
        if end > len(data):
            return None
        raw = data[at:end]
        if column.datatype in TEXT:
            text = raw.decode("utf-16-be" if self._size == 2 else "utf-8", "backslashreplace")
            return column.read(text.rstrip("\0") if "x" in column.arraysize else text.partition("\0")[0]), end
        if column.datatype == "boolean":
            return column.read(" ".join(re.sub("[\0 ]", "?", raw.decode("latin-1")))), end
        if column.datatype == "bit":
            # Writers disagree on which bit of its byte a lone flag is.
            return (
                column.read(f"{int.from_bytes(raw):0{8 * len(raw)}b}"[:units]) if column.arraysize else any(raw)
            ), end
        values = struct.unpack(f">{units}{self._code}", raw)
        return column.cell(_real(v, self._code == "f") if type(v) is float else Decimal(v) for v in values), end


def _real(value: float, single: bool) -> Value:
    """Return the shortest decimal that names a binary number, which is what a writer puts in a text cell."""
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "+Inf" if value > 0 else "-Inf"
    if single and abs(value) < 3e38:
        for digits in range(6, 10):
            text = f"{value:.{digits}g}"
            if struct.unpack(">f", struct.pack(">f", float(text)))[0] == value:
                return Decimal(text)
    return Decimal(repr(value))
