"""Pairs the files of an original and an edit, and saves a text as one of them was saved."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from docfidelity.core.diff.difference import Difference
from docfidelity.core.diff.lines import lines_of
from docfidelity.core.diff.sequences import hunks
from docfidelity.core.load.document import Document
from docfidelity.core.model.source import Source
from docfidelity.core.model.tree import File
from docfidelity.guard.patches import Region, Texts

Contents = Mapping[str, str | bytes]
LINE_END = re.compile(r"\r\n|\r|\n")


class FilePair(NamedTuple):
    """One file, as the original and as the edit have it."""

    old: Source
    new: Source

    @property
    def is_text(self) -> bool:
        return not (self.old.binary or self.new.binary)

    @property
    def texts(self) -> Texts:
        return Texts(self.old.text, self.new.text)

    def own(self, differences: Iterable[Difference]) -> list[Difference]:
        """Return the differences that lie in this file, on either side."""
        return [
            one for one in differences if one.old.source.name == self.old.name or one.new.source.name == self.new.name
        ]

    def region(self, differences: Iterable[Difference]) -> Region:
        """Return where some differences lie in this file."""
        own = self.own(differences)
        return Region(
            (one.old.span for one in own if one.old.source.name == self.old.name),
            (one.new.span for one in own if one.new.source.name == self.new.name),
        )


def is_rename(difference: Difference) -> bool:
    return isinstance(difference.node, File) and difference.field == "name"


def file_pairs(original: Document, edited: Document, differences: Iterable[Difference]) -> list[FilePair]:
    """Return the files that both sides have, by their names or as the differences say that they were renamed."""
    if original.main and edited.main:
        return [FilePair(original.main, edited.main)]
    names = {name: name for name in original.sources}
    names.update((one.old.source.name, one.new.source.name) for one in differences if is_rename(one))
    present = ((old, new) for old, new in names.items() if old in original.sources and new in edited.sources)
    return [FilePair(original.sources[old], edited.sources[new]) for old, new in present]


def save_like(model: Source, text: str) -> str | bytes:
    """Return a text with the last newline, line ends, byte order mark and encoding of another.

    It stays `str` if that other was given as one, or if the encoding lacks one of its characters.
    """
    text = with_last_newline(model, text)
    if text == model.text:
        return model.content
    return encode_like(model, with_line_ends(model, text))


def with_last_newline(model: Source, text: str) -> str:
    if not (text and model.text):
        return text
    return text.removesuffix("\n") + "\n" if model.text.endswith("\n") else text.rstrip("\n")


def encode_like(model: Source, text: str) -> str | bytes:
    """Return a text with the byte order mark and encoding of another, where that can be done."""
    if isinstance(model.content, str):
        return "\ufeff" * model.decoded.bom + text
    try:
        return model.encode(text)
    except UnicodeError:
        return text


def with_line_ends(model: Source, text: str) -> str:
    """Give each line that stays the end that it has in `model`, and a new line that of the line that it replaces."""
    if "\r" not in model.decoded.text:
        return text
    ends = LINE_END.findall(model.decoded.text)
    counts = Counter(ends)
    usual = counts.most_common(1)[0][0]
    if len(counts) == 1:
        return text.replace("\n", usual)
    ends.append(usual)  # for a last line that has none
    lines = lines_of(text)
    for i1, i2, j1, j2 in reversed(hunks(lines_of(model.text), lines)):
        beside = ends[min(i1, len(ends) - 1)] if i1 < i2 else usual
        ends[i1:i2] = (ends[i1:i2] + [beside] * (j2 - j1))[: j2 - j1]
    for n in range(1, min(len(lines), len(ends))):
        if lines[n] == ends[n] == "\n" and ends[n - 1] == "\r":
            ends[n] = "\r"  # or the two would read as one line end, and the empty line be lost
    return "".join(line.replace("\n", end) for line, end in zip(lines, ends, strict=False))


def as_bytes(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else content.encode("utf-8", "surrogatepass")
