"""Humdrum: a row for each moment, and a column, or spine, for each voice."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from docfidelity.core import FREE, VALUE, Line, Node, Source, comment, squeeze
from docfidelity.domains.musicsheet.events import STEPS, pitch_name

_REFERENCE = re.compile(r"!!!++\s*+([^:\s][^:]*+):(.*)")
_CELL = re.compile(r"[^\t]+")
_PITCH = re.compile(r"(([A-Ga-g])\2{0,5})(#{1,3}|-{1,3})?")
_RHYTHM = re.compile(r"\d+(?:%\d+)?\.*")


def read(source: Source) -> Node:
    return Node("document", children=list(_rows(source)), span=(0, len(source.text)), weight=0)


def _rows(source: Source) -> Iterator[Node]:
    spines: list[str] = []
    for line in source.nonblank_lines():
        if match := _REFERENCE.fullmatch(line.text):
            name = match[1].strip()
            yield Node("field", {VALUE: squeeze(match[2])}, span=line.span, name=name, weight=0.5, lane=(name,))
        elif line.text.startswith("!"):
            yield comment(line.text.replace("!", " "), line.span, lane=FREE)
        else:
            cells = list(_CELL.finditer(line.text.rstrip()))
            if not spines and line.text.startswith("**"):
                spines = [cell[0] for cell in cells]
            if len(cells) != len(spines):
                raise source.error(f"{len(cells)} columns, where {len(spines)} spines are open", line.start)
            children = [_cell(cell, spine, line) for cell, spine in zip(cells, spines, strict=True)]
            yield Node("row", children=children, span=line.span, weight=0)
            if line.text.startswith("*"):
                spines = spines_after([cell[0] for cell in cells], spines)


def spines_after(cells: list[str], spines: list[str]) -> list[str]:
    """Return the spines that are open after a row has split, joined, added, swapped or ended some."""
    swapped = [spine for cell, spine in zip(cells, spines, strict=True) if cell == "*x"]
    result: list[str] = []
    for n, (cell, spine) in enumerate(zip(cells, spines, strict=True)):
        if cell == "*-" or (cell == "*v" and cells[n - 1 : n] == ["*v"]):
            continue
        spine = cell if cell.startswith("**") else swapped.pop() if cell == "*x" else spine
        result += [spine] * (1 + (cell in ("*^", "*+")))
    return result


def _cell(cell: re.Match[str], spine: str, line: Line) -> Node:
    text, span = cell[0], (line.start + cell.start(), line.start + cell.end())
    if text == "." or text[0] in "*=":
        return Node({"*": "setting", "=": "barline", ".": "held"}[text[0]], {VALUE: text}, span=span, weight=0)
    if spine != "**kern":
        return Node("token", {VALUE: text}, span=span)
    fields = _notes(text)
    return Node("note" if fields["pitch"] else "rest", fields, span=span)


@lru_cache(maxsize=4096)
def _notes(text: str) -> dict[str, Any]:
    pitches = []
    for letters, letter, signs in _PITCH.findall(text):
        octave = 3 + len(letters) if letter.islower() else 4 - len(letters)
        pitches.append(pitch_name(STEPS.index(letter.upper()), signs.count("#") - signs.count("-"), octave))
    # The order of one note's signs is free.
    marks = ["".join(sorted(_RHYTHM.sub("", _PITCH.sub("", note)))) for note in text.split()]
    rhythms = ["+".join(_RHYTHM.findall(note)) for note in text.split()]
    return {"pitch": " ".join(pitches) or None, "rhythm": " ".join(rhythms), "marks": " ".join(marks)}
