"""Finds the white space that shows only because of the page's styles.

The lines are laid out once more, with each element's `Trait`s. What a reading without styles would miss is a `Gap`:
white space that is kept as written, the lack of a space beside a block that stands in a line, and a space beside
generated content.
"""

from __future__ import annotations

import re
from typing import NamedTuple

import attrs

from docfidelity.core import Range
from docfidelity.domains.html.elements import BOXES, HIDDEN, PREFORMATTED, SPACE, TEXTLESS
from docfidelity.domains.html.parsing import Element, Page, Sort, Token, decoded
from docfidelity.domains.html.styles import NO_TRAITS, Trait

BEFORE, AT_END, LEADING = "space_before", "space_at_end", "leading_space"
"""The fields for the gap before an element, for the one inside its end, and for the one before a text."""

_KEEPING = Trait.KEEPS_SPACES | Trait.KEEPS_LINES
# With these, it matters on which side of a tag a space stands.
_FENCING = Trait.BOX | Trait.ABSENT | Trait.OPENS_WITH_CONTENT | Trait.ENDS_WITH_CONTENT
_PART = re.compile(f"(?P<space>[{SPACE}]+)|[^{SPACE}]+")
_EDGES = re.compile(f"(?P<space>[{SPACE}]+)|(?s:.*[^{SPACE}])")
_COLLAPSIBLE = "\0"  # stands for a run of white space that shows as one space at most


class Gap(NamedTuple):
    text: str
    span: Range


@attrs.define
class _Line:
    """What has come since the last thing that shows."""

    started: bool = False
    white: str = ""
    span: Range = (0, 0)
    """Of the last white space."""
    crosses_block: bool = False
    """Whether a reading without styles would end the line here."""
    crosses_styled: bool = False
    follows_generated: bool = False
    entered: Element | None = None
    """The first block that starts here without ending the line. The gap is that block's."""


class Spacing:
    def __init__(self, page: Page) -> None:
        self.before_text: dict[int, Gap] = {}
        """By the offset of the word or the template tag that follows."""
        self.of_element: dict[Element, dict[str, Gap]] = {}
        self._page, self._line, self._last_token = page, _Line(), -1
        if page.is_styled:
            self._content(page.root, NO_TRAITS)

    def _content(self, element: Element, keeping: Trait) -> None:
        for child in element.children:
            if isinstance(child, Element):
                self._element(child, keeping)
            elif child is None:
                for token in self._next_spaces() if element.name not in TEXTLESS else ():
                    self._text(token, keeping)
            else:
                self._last_token = child.number
                if child.sort is Sort.TEXT:
                    self._text(child, keeping)
                elif child.sort is Sort.ACTION:
                    self._word(child.start)

    def _next_spaces(self) -> list[Token]:
        """Return the tokens of the white space that the tree has next. It runs on over tags that say nothing."""
        tokens, spaces = self._page.tokens, []
        while self._last_token + 1 < len(tokens) and self._page.is_unplaced(token := tokens[self._last_token + 1]):
            self._last_token += 1
            if token.sort is Sort.TEXT:
                spaces.append(token)
        return spaces

    def _text(self, token: Token, keeping: Trait) -> None:
        text, offsets = decoded(self._page.text, token.start, token.end)
        for part in (_PART if keeping else _EDGES).finditer(text):
            if part["space"]:
                self._space(part[0], (offsets[part.start()], offsets[part.end()]), keeping)
            else:
                self._word(offsets[part.start()])

    def _space(self, white: str, span: Range, keeping: Trait) -> None:
        line = self._line
        if Trait.KEEPS_SPACES in keeping:
            line.white += white
        elif "\n" in white and not keeping and line.white.endswith((" ", "\t")):
            line.white += "\n"  # after a kept space, Chromium tells a line break from a space
        elif keeping and "\n" in white:
            line.white = line.white.removesuffix(_COLLAPSIBLE) + "\n" * white.count("\n")
        elif not line.white.endswith((_COLLAPSIBLE, "\n")):
            line.white += _COLLAPSIBLE
        line.span = span

    def _word(self, start: int) -> None:
        if gap := self._gap(start, ends_line=False):
            self.before_text[start] = gap

    def _gap(self, at: int, *, ends_line: bool) -> Gap | None:
        """Go on to something that shows, or to the end of the line. Return an unusual gap that is no block's."""
        line, self._line = self._line, _Line(started=not ends_line)
        white = line.white if line.started else line.white.removeprefix(_COLLAPSIBLE)
        white = white.removesuffix(_COLLAPSIBLE) if ends_line else white
        is_inner = line.started and not ends_line
        if line.follows_generated:
            is_unusual = bool(white)
        elif white:
            is_unusual = white != _COLLAPSIBLE and (white != " " or line.crosses_block or not is_inner)
        else:
            is_unusual = is_inner and line.crosses_styled
        if not is_unusual:
            return None
        gap = Gap(white.replace(_COLLAPSIBLE, " "), line.span if line.span[1] == at else (at, at))
        if line.entered:
            self.of_element.setdefault(line.entered, {})[BEFORE] = gap
        return None if line.entered else gap

    def _note(self, element: Element, field: str, *, ends_line: bool) -> None:
        tag = element.opening if field == BEFORE else element.closing
        if gap := self._gap(tag.start if tag else self._line.span[1], ends_line=ends_line):
            self.of_element.setdefault(element, {})[field] = gap

    def _element(self, element: Element, keeping: Trait) -> None:
        name, traits = element.name, element.traits
        if element.opening:
            self._last_token = element.opening.number
        keeping = (NO_TRAITS if Trait.COLLAPSES in traits else keeping) | (traits & _KEEPING)
        is_moved = bool(traits & (Trait.BOX | Trait.ABSENT))
        is_inline = Trait.INLINE in traits if element.is_block else not (is_moved or name in BOXES)
        if name == "br":
            self._note(element, BEFORE, ends_line=True)
        elif name in HIDDEN:
            self._apart(element, NO_TRAITS)
        elif is_inline and not is_moved and element.children and name not in PREFORMATTED:
            self._cross(element)
            self._line.entered = self._line.entered or (element if element.is_block else None)
            self._inside(element, keeping)
            self._cross(element)
        elif element.is_block and not (is_inline or is_moved):
            self._note(element, BEFORE, ends_line=True)
            self._apart(element, keeping)
        elif element.is_block and not is_inline and Trait.BOX not in traits and not keeping:
            self._apart(element, keeping)
            self._cross(element)
        else:
            self._cross(element)
            self._note(element, BEFORE, ends_line=False)
            # Where it may be either a box or inline, white space may show on both sides of each tag.
            self._apart(element, keeping, open_ended=is_inline)
            self._cross(element)
        self._last_token = max(self._last_token, element.last)

    def _cross(self, element: Element) -> None:
        """Pass the edge of an element that does not end the line."""
        self._line.crosses_block |= element.is_block
        self._line.crosses_styled |= element.is_block or bool(element.traits & _FENCING)

    def _apart(self, element: Element, keeping: Trait, *, open_ended: bool = False) -> None:
        """Lay out an element's content in lines of its own."""
        if element.name not in PREFORMATTED and element.name not in ("script", "style"):
            outer, self._line = self._line, _Line(started=open_ended, follows_generated=open_ended)
            self._inside(element, keeping, open_ended=open_ended)
            self._note(element, AT_END, ends_line=True)
            self._line = outer

    def _inside(self, element: Element, keeping: Trait, *, open_ended: bool = False) -> None:
        if Trait.OPENS_WITH_CONTENT in element.traits:
            self._note(element, BEFORE, ends_line=False)
            self._line.follows_generated = True
        self._content(element, keeping)
        if open_ended or Trait.ENDS_WITH_CONTENT in element.traits:
            self._line.follows_generated = True
            self._note(element, AT_END, ends_line=False)
