"""Carries differences into one paragraph: first the marks that go, then the words, then the marks that come."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby

import attrs

from docfidelity.core import Range, Side
from docfidelity.readers.office.following import narrow_patches, patches, traced_back
from docfidelity.readers.office.package import Element
from docfidelity.readers.office.repair.passage import Passage, Unit, look_of, shell
from docfidelity.readers.office.text import Mark, Piece, Text, placed

Copier = Callable[[Element], Element]


@attrs.define(eq=False)
class Rewording:
    """What is to change in a paragraph of the original, `old`, towards its form in the edit, `new`."""

    old: Text
    new: Text
    lost_marks: list[Mark] = attrs.Factory(list)
    gained_marks: list[Mark] = attrs.Factory(list)
    _splices: list[tuple[int, int, int, str]] = attrs.Factory(list)
    """Where each stretch of the old string lies, where its replacement starts in the new one, and that replacement."""

    def replace(self, old: Side, new: Side) -> None:
        """Take a run of words, with the spaces beside it, since a comma and a word are spaced differently."""
        (start, end), (new_start, new_end) = _with_spaces(old, self.old), _with_spaces(new, self.new)
        self._splices.append((start, end, new_start, self.new.string[new_start:new_end]))

    def delete(self, sentence: Range) -> None:
        start, end = _within(sentence, self.old)
        self._splices.append((start - (self._padded(self.old)[start] == " "), end, -1, ""))

    def insert(self, sentence: Range, after: Range | None) -> None:
        start, end = _within(sentence, self.new)
        at = _within(after, self.old)[1] if after else -1
        gap = " " if self._padded(self.new)[start] == " " else ""
        self._splices.append((at, at, start, gap + self.new.string[start:end]))

    def _padded(self, text: Text) -> str:
        """Return a string in which the first sentence has a space before it too, unless the script has no spaces."""
        return (" " if " " in self.old.string + self.new.string else "\0") + text.string

    def _target(self) -> str:
        padded, result, done = self._padded(self.old), [], 0
        for start, end, _, replacement in sorted(self._splices):
            result += [padded[done : start + 1], replacement]
            done = max(done, end + 1)
        target = "".join([*result, padded[done:]])
        return target.removeprefix(" ") if padded[0] == " " else target.replace("\0", "")

    def apply(self, twin: Copier, copy: Copier, *, whole: bool) -> None:
        """Change the paragraph. With `whole`, any change of its words takes all the words of the edit."""
        passage = Passage(self.old, twin)
        for mark in self.lost_marks:
            _take_off(passage, mark, twin)
        target = self.new.string if whole and self._splices else self._target()
        from_edit = patches(self.new.string, target)
        pieces = [piece for piece in self.new.pieces for _ in piece.text]

        def starts_run(position: int) -> bool:
            at = traced_back(position, from_edit)[0]
            return 0 < at < len(pieces) and pieces[at - 1].run is not pieces[at].run

        def piece_at(position: int) -> Piece | None:
            at = traced_back(position, from_edit)[0]
            return pieces[at] if at < len(pieces) else None

        for patch in reversed(narrow_patches(self.old.string, target, starts_run)):
            characters = []
            for piece, positions in groupby(range(patch.new_start, patch.new_end), piece_at):
                characters += passage.written_like(patch, "".join(target[at] for at in positions), piece)
            passage.replace(patch.start, patch.end, characters)
        _Gains(passage, self.new, target, copy).put_on(self.gained_marks)
        passage.write()


def _within(span: Range, text: Text) -> Range:
    return span[0] - text.start, span[1] - text.start


def _with_spaces(side: Side, text: Text) -> Range:
    if side.span is None or side.node is None or side.node.span is None:
        return 0, len(text.string)
    (start, end), (first, last) = _within(side.span, text), _within(side.node.span, text)
    start -= start > first and text.string[start - 1] == " "
    end += end < min(last, len(text.string)) and text.string[end] == " "
    return max(start, 0), min(end, len(text.string))


def _take_off(passage: Passage, mark: Mark, twin: Copier) -> None:
    own = {twin(piece.element) for piece in (*mark.opening, *mark.closing)}
    wrappers = set(map(twin, mark.wrappers))
    if own:
        passage.points = [[unit for unit in points if unit.element not in own] for points in passage.points]
    for unit in passage.units() if wrappers else ():
        unit.wrappers = tuple(wrapper for wrapper in unit.wrappers if wrapper not in wrappers)
    if mark.properties:
        passage.restyle(mark.start, mark.end, mark.properties, {})


class _Gains:
    """Puts marks of the edit on a passage whose string is `target`."""

    def __init__(self, passage: Passage, new: Text, target: str, copy: Copier) -> None:
        self._passage, self._new, self._copy = passage, new, copy
        self._changes = patches(target, new.string)
        self._copies: dict[Element, Element] = {}

    def put_on(self, marks: list[Mark]) -> None:
        for mark in marks:
            self._copies |= {wrapper: self._copy(shell(wrapper)) for wrapper in mark.wrappers}
        for mark in marks:
            self._cover(mark)
        gained = {piece.element for mark in marks for piece in (*mark.opening, *mark.closing)}
        for at, piece in placed(self._new):
            if not piece.text and piece.element in gained:
                self._insert(traced_back(at, self._changes)[-1], piece)

    def _cover(self, mark: Mark) -> None:
        start, end = traced_back(mark.start, self._changes)[0], traced_back(mark.end, self._changes)[-1]
        if mark.properties:
            look = look_of(next(piece.run for at, piece in placed(self._new) if piece.text and at >= mark.start))
            added = {name: look[name] if name[0] == "@" else self._copy(look[name]) for name in mark.properties}
            self._passage.restyle(start, end, (), added)
        if mark.wrappers:
            wrapper = mark.wrappers[0]
            depth = next(piece.wrappers.index(wrapper) for piece in self._new.pieces if wrapper in piece.wrappers)
            self._passage.wrap(start, end, self._copies[wrapper], depth)
            for unit in self._passage.points[start] if start == end else ():  # such as a link on a picture
                unit.wrappers = (*unit.wrappers, self._copies[wrapper]) if unit.run is not None else unit.wrappers

    def _insert(self, at: int, piece: Piece) -> None:
        run = None
        if piece.run is not None:
            if piece.run not in self._copies:
                self._copies[piece.run] = self._copy(shell(piece.run))
            run = self._copies[piece.run]
        wrappers = tuple(self._copies[wrapper] for wrapper in piece.wrappers if wrapper in self._copies)
        beside = self._passage.characters[max(0, at - 1) : at + 1]
        if piece.wrappers and len(beside) == 2 and beside[0].wrappers == beside[1].wrappers:
            wrappers = beside[0].wrappers
        self._passage.points[at].append(Unit("", self._copy(piece.element), run, wrappers))
