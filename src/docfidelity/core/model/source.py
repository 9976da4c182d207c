"""One file of a document, as readers see it."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import accumulate, count
from typing import NamedTuple

from docfidelity.core.errors import LimitExceeded, UnreadableDocument
from docfidelity.core.limits import DEFAULT_LIMITS, Limits
from docfidelity.core.model.encoding import Decoded, charset, decode, encode
from docfidelity.core.results import Span

Range = tuple[int, int]
"""Half-open offsets in `Source.text`."""

_BLOCK = 2048  # characters. Counting the line ends in one takes under a microsecond, and a table of all lines far more
_XML_DECLARATION = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)""")
_KEPT_BYTE = re.compile("[\udc80-\udcff]")
_CONTROL_CODE = re.compile("[\x01-\x08\x0e-\x19]")


class Line(NamedTuple):
    """A line without its line end."""

    text: str
    start: int
    number: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def span(self) -> Range:
        return self.start, self.start + len(self.text)

    def spans(self, match: re.Match[str]) -> dict[str, Range]:
        """Return the place of each named group of a match against this line's text."""
        return group_spans(match, self.start)


def group_spans(match: re.Match[str], offset: int = 0) -> dict[str, Range]:
    """Return the place of each named group that took part in a match, moved by `offset`."""
    spans = ((name, match.span(name)) for name in match.re.groupindex)
    return {name: (start + offset, end + offset) for name, (start, end) in spans if start >= 0}


class Source:
    """A file's name and content.

    `text` has no byte order mark, and all its line ends are "\\n", so no reader has to think of either.
    Readers give places as offsets in `text`, and `locate` turns them into offsets in the file as it was saved.

    `encoding` is the encoding that the caller names, and `declared` the one that the file names in its format's way.
    `like` is the original of an edit, which is decoded as that was.
    """

    def __init__(
        self,
        content: str | bytes,
        name: str = "",
        limits: Limits = DEFAULT_LIMITS,
        declared: str | None = None,
        *,
        encoding: str | None = None,
        like: Source | None = None,
    ) -> None:
        self.content = content
        self.name = name
        self.limits = limits
        self.encoding: str | None = encoding or (like.encoding if like else None)
        self._declared = declared
        self._redeclared: dict[str | None, Source] = {}  # kept so that none is decoded twice
        self._like = like.decoded.encoding if like and like.decoded.legacy else None
        self._like_guessed = bool(like and like.guessed)
        if like and like.content == content and (like._declared, like.encoding) == (declared, self.encoding):
            self.decoded = like.decoded  # most files of an edited folder are as they were

    def __repr__(self) -> str:
        return f"Source(name={self.name!r}, size={len(self.content)})"

    @cached_property
    def decoded(self) -> Decoded:
        """The text with its own line ends, its encoding, and whether it had a byte order mark."""
        if isinstance(self.content, str):
            return Decoded(self.content.removeprefix("\ufeff"), "utf-8", self.content.startswith("\ufeff"))
        return decode(self.content, self.encoding or self._declaration(), self._like)

    @property
    def guessed(self) -> bool:
        """Whether the file is in a legacy encoding that nothing names. An edit that shows none has its original's."""
        if isinstance(self.content, str) or self.content.isascii():
            return self._like_guessed
        return self.decoded.legacy and self.decoded.encoding != (self.encoding or self._declaration())

    @cached_property
    def data(self) -> bytes:
        """The bytes as saved. Content that came as text is UTF-8."""
        return self.content if isinstance(self.content, bytes) else self.content.encode("utf-8", "surrogatepass")

    @cached_property
    def text(self) -> str:
        raw = self.decoded.text
        return raw.replace("\r\n", "\n").replace("\r", "\n") if "\r" in raw else raw

    @cached_property
    def binary(self) -> bool:
        """Whether the content is no text. A stray NUL does not make it so."""
        if isinstance(self.content, bytes) and self.content.startswith(b"PK\x03\x04"):
            return True  # a zip, which can be too large to seek an encoding for
        text = self.decoded.text
        head = text[:2000]
        if "\0" in text:
            # Even compressed data has a NUL in every 256 bytes.
            return text.count("\0") > max(2, len(text) / 1000) or _CONTROL_CODE.search(head) is not None
        # Random bytes hold one of these codes in 13.
        is_utf8 = self.decoded.encoding == "utf-8" and (head.isascii() or not _KEPT_BYTE.search(head))
        return not is_utf8 and len(_CONTROL_CODE.findall(head)) > len(head) / 40

    @cached_property
    def head(self) -> str:
        """The start of the text: enough to tell a format by."""
        return self.text[:16_000]

    @cached_property
    def suffix(self) -> str:
        """The name's last extension in lower case, with its dot, or nothing."""
        stem, dot, extension = self.name.rpartition("/")[2].rpartition(".")
        return dot + extension.lower() if stem else ""

    def declaring(self, declared: str | None) -> Source:
        """Return this file, to be decoded by the encoding that it declares."""
        if declared == self._declared:
            return self
        if declared not in self._redeclared:
            source = Source(self.content, self.name, self.limits, declared, encoding=self.encoding)
            source._like, source._like_guessed = self._like, self._like_guessed
            if "decoded" in vars(self) and source._declaration() == self._declaration():
                source.decoded = self.decoded
            self._redeclared[declared] = source
        return self._redeclared[declared]

    def encode(self, text: str) -> bytes:
        """Undo `decoded`, also for an edit. Raises `UnicodeEncodeError` if the encoding lacks a character."""
        own, encoding, bom = self.decoded
        if text == own:
            return self.data
        if not self.decoded.legacy or encode(own, encoding) == self.data:
            return encode(text, encoding, bom)
        # Shift-JIS and Big5 have two codes for some characters, so a line that stays takes its bytes from the file.
        saved = dict(zip(own.split("\n"), self.data.split(b"\n"), strict=False))
        return b"\n".join(saved.get(line) or encode(line, encoding) for line in text.split("\n"))

    def check_encoding(self) -> None:
        """Raise `UnreadableDocument` if a text file is not in the encoding that the caller named."""
        if self.encoding and isinstance(self.content, bytes) and not (self.decoded.bom or self.binary):
            try:
                self.content.decode(self.encoding)
            except UnicodeDecodeError as error:
                reason = f"the byte {self.content[error.start]:#04x} is not valid in the encoding {self.encoding}"
                raise self.error(reason, line=self.content.count(b"\n", 0, error.start) + 1) from None

    @property
    def pieces(self) -> Sequence[Range]:
        """The places that there is anything to read in: all of the text, unless this is an `Excerpt`."""
        return [(0, len(self.text))]

    def lines(self) -> Iterator[Line]:
        """Yield every line. Only "\\n" ends one, unlike in `str.splitlines`."""
        texts = self.text.split("\n")
        if not texts[-1]:
            texts.pop()
        # Twice as fast as calling the class.
        return map(partial(tuple.__new__, Line), zip(texts, self._line_starts, count(1)))

    def nonblank_lines(self) -> Iterator[Line]:
        return (line for line in self.lines() if line.text.strip())

    def line_at(self, offset: int) -> int:
        """Return the number, from 1, of the line that holds an offset."""
        text = self.text
        if not 0 <= offset <= len(text):
            offset = max(0, min(offset, len(text)))
        block = offset // _BLOCK
        return self._lines_at_blocks[block] + text.count("\n", block * _BLOCK, offset)

    def line_span(self, number: int) -> Range:
        """Return the place of a line, without its line end. A number out of range gives the nearest line."""
        number = max(1, min(number, len(self._line_starts) - 1))
        return self._line_starts[number - 1], self._line_starts[number] - 1

    def error(self, reason: str, offset: int | None = None, *, line: int = 0) -> UnreadableDocument:
        """Return the error to raise for a fault at an offset or on a line."""
        return UnreadableDocument(reason, self.name, line if offset is None else self.line_at(offset))

    def check_depth(self, depth: int, offset: int | None = None) -> None:
        """Raise `LimitExceeded` if the document nests too deeply."""
        if depth > self.limits.max_depth:
            reason = f"nested deeper than the limit of {self.limits.max_depth} (max_depth)"
            raise LimitExceeded(reason, self.name, 0 if offset is None else self.line_at(offset))

    def check_size(self, size: int, offset: int | None = None) -> None:
        """Raise `LimitExceeded` if the document, unpacked or expanded, would take too many bytes."""
        if size > self.limits.max_bytes:
            self.limits.check_size(size, self.name, 0 if offset is None else self.line_at(offset))

    def to_raw(self, offset: int) -> int:
        """Turn an offset in `text` into one in `decoded.text`."""
        return offset + bisect_left(self._crlfs, offset)

    def from_raw(self, offset: int) -> int:
        """Turn an offset in `decoded.text` into one in `text`, for formats that count their line ends."""
        return offset - bisect_left(range(len(self._crlfs)), offset, key=lambda n: self._crlfs[n] + n)

    def locate(self, span: Range | None) -> Span:
        """Return a place as callers see it."""
        if span is None:
            return Span(self.name, 0, 0, 0, 0)
        start, end = span
        # A caller who passed text will slice that text, byte order mark included.
        shift = isinstance(self.content, str) and self.decoded.bom
        first = self.line_at(start)
        last = first + self.text.count("\n", start, end - 1) if start < end else first
        if self._crlfs:
            start, end = self.to_raw(start), self.to_raw(end)
        return Span(self.name, first, last, start + shift, end + shift)

    def place(self, span: Span) -> Range:
        """Undo `locate`."""
        shift = isinstance(self.content, str) and self.decoded.bom
        return self.from_raw(span.start - shift), self.from_raw(span.end - shift)

    def _declaration(self) -> str | None:
        xml = _XML_DECLARATION.match(self.data, 0, 400)
        declared = charset(self._declared or (xml[1].decode() if xml else None))
        # A declaration that can be read byte by byte is not in UTF-16, and UTF-8 needs none.
        return None if declared is None or declared.startswith(("utf", "ascii")) else declared

    @cached_property
    def _lines_at_blocks(self) -> list[int]:
        text = self.text
        return list(accumulate([text.count("\n", at, at + _BLOCK) for at in range(0, len(text), _BLOCK)], initial=1))

    @cached_property
    def _line_starts(self) -> Sequence[int]:
        """Where each line starts, and last where one after them would. Built in pieces, to bound the memory."""
        text, starts = self.text, array("q", [0])
        while (start := starts[-1]) <= len(text):
            end = text.find("\n", start + 2**18)
            lines = text[start : end if end >= 0 else None].split("\n")
            starts.extend(accumulate([len(line) + 1 for line in lines], initial=starts.pop()))
        return starts

    @cached_property
    def _crlfs(self) -> list[int]:
        """The offsets in `text` of the line ends that were two characters."""
        return [match.start() - n for n, match in enumerate(re.finditer("\r\n", self.decoded.text))]
