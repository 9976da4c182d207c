"""Prose as tokens, sentences and paragraphs, and how grave a change of wording is.

    PROSE = Prose(notation=MONEY, wording=Severity.MINOR)
    PROSE.words(text, start)         # a field's value; `start` is the text's offset in the source, or None
    PROSE.sentences(text, start)     # `sentence` nodes of weight 1
    PROSE.paragraph(text, start)     # a `paragraph` node of weight 0 that holds them
    paragraph_spans(source.text)     # where the paragraphs of plain text lie

Template tags and code in backticks are exact. In the rest, wrapping, the shapes of quotes, `--` and `—`, `...` and
`…`, `_x_` and `*x*`, and Unicode normal forms make no difference. Scripts without spaces have a token a character.
A domain with sentences should pass `reflow.align` and `reflow.review` to its `Format`. One with tokens of its own
can grade them with `PROSE.grade(removed, added)`.
"""

from __future__ import annotations

import re
import unicodedata
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import attrs

from docfidelity.core import VALUE, Node, Range, Severity, Tokens, read_once, show
from docfidelity.readers.prose import wording
from docfidelity.readers.prose.quantities import Notation, Quantity
from docfidelity.readers.prose.spacing import mark_spacing
from docfidelity.readers.prose.tokens import FORMULA, TEMPLATE_TAG, Atom, Styled, bare, code_atom, scan, straightened
from docfidelity.readers.prose.wording import Names

SENTENCE, PARAGRAPH = "sentence", "paragraph"
"""The kinds of the nodes of running text."""

_FULL_WIDTH_STOPS = frozenset("。！？")
_STOPS = frozenset(".!?।؟") | _FULL_WIDTH_STOPS
_CLOSERS = frozenset("\"')]»」』）") | _STOPS
_ABBREVIATIONS = frozenset(
    ("Mr", "Mrs", "Ms", "Dr", "St", "Prof", "Rev", "Hon", "Capt", "Col", "Gen", "Lt", "Sgt", "Mme", "No", "Fig", "vs")
)
# Old texts write quotes as `this', so code in backticks has no apostrophe before a space.
_CODE = re.compile(rf"{TEMPLATE_TAG}|(?<![\w`])`(?>[^`']|'(?![\s.,;])){{1,300}}+`(?![\w`])")
_ODD_SPACE = re.compile(r"[\t\n]|  ")
_EMPHASIS = {"*": "*", "_": "*", "**": "**", "__": "**", "***": "***", "___": "***"}


class Words(Tokens):
    """A run of prose tokens. `edges` holds the start and the end of each, in the source if it is `located`."""

    __slots__ = ("edges", "located", "prose")

    def __init__(self, items: Iterable[Any], edges: Sequence[int], prose: Prose, located: bool = True) -> None:
        self.items = tuple(items)
        self._hash = hash(self.items)
        self.edges = edges
        self.prose = prose
        self.located = located

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tokens) and self.items == other.items

    def __hash__(self) -> int:
        return self._hash

    def __str__(self) -> str:
        parts = []
        for n, item in enumerate(map(bare, self.items)):
            if not (isinstance(item, Atom) and item.kind == "target"):
                parts.append(" " * (n > 0 and self.edges[2 * n] != self.edges[2 * n - 1]) + show(item))
        return "".join(parts)

    @property
    def spans(self) -> Sequence[Range] | None:
        return list(zip(self.edges[::2], self.edges[1::2], strict=True)) if self.located else None

    @property
    def span(self) -> Range | None:
        return (self.edges[0], self.edges[-1]) if self.located and self.items else None

    def grade(self, removed: Sequence[Any], added: Sequence[Any]) -> Severity | None:
        return self.prose.grade(removed, added, self.items)

    def moved(self, locate: Callable[[int], int]) -> Words:
        return Words(self.items, array("I", map(locate, self.edges)), self.prose) if self.located else self

    def part(self, start: int, end: int | None = None) -> Words:
        """Return the tokens from one position to another."""
        end = len(self.items) if end is None else end
        return Words(self.items[start:end], self.edges[2 * start : 2 * end], self.prose, self.located)

    def joined(self, *others: Words) -> Words:
        """Return these tokens and then the others."""
        parts = (self, *others)
        edges = array("I", [edge for part in parts for edge in part.edges])
        return Words([item for part in parts for item in part.items], edges, self.prose, self.located)

    def spaced(self) -> Words:
        """Return the tokens with their unusual spacing marked, for a domain that first reads them without it."""
        items = list(self.items)
        mark_spacing(items, self.edges)
        return Words(items, self.edges, self.prose, self.located)

    def as_written(self, text: str, start: int = 0) -> Words:
        """Return the words of data, such as a cell, in which white space and the shapes of marks count."""
        items: list[Any] = []
        edges: list[int] = []
        done = start
        end = start + len(text)
        for item, first, last in zip(
            (*self.items, None), (*self.edges[::2], end), (*self.edges[1::2], end), strict=True
        ):
            gap, written = text[done - start : first - start], text[first - start : last - start]
            if gap.isspace() and (gap != " " or not items or item is None):
                items.append(Atom("break", gap))
                edges += done, first
            if item is not None:
                if type(bare(item)) is str:
                    folded = not (written.isascii() and written[0].isalnum())
                else:
                    folded = _ODD_SPACE.search(written) is not None
                items.append(item if not folded else item._replace(item=written) if type(item) is Styled else written)
                edges += first, last
            done = last
        return Words(items, array("I", edges), self.prose, self.located)

    def sentences(self, span: Range | None = None) -> list[Node]:
        """Return a node for each sentence. `span` stands in where the words are not located."""
        if not self.items:
            return []
        cuts = list(_sentence_starts(self.items, self.edges))
        parts = [self.part(a, b) for a, b in pairwise((0, *cuts, len(self.items)))] if cuts else [self]
        return [Node(SENTENCE, {VALUE: part}, span=part.span or span) for part in parts]


@attrs.frozen(eq=False, kw_only=True)
class Prose:
    """How a domain reads and grades words. A negation is always critical; case, marks and emphasis are minor."""

    notation: Notation | None = None
    """Makes one token of each quantity, so that its spelling is free. Without one, numbers stay as written."""
    wording: Severity | None = Severity.MAJOR
    """The grade of other words. None leaves them to the domain's tables."""
    numbers: Severity = Severity.CRITICAL
    """The grade of a number or its unit. A quantity that the notation found is always critical."""
    dates: Severity = Severity.CRITICAL
    """The grade of a month, a weekday, and a word with digits in it such as `Q3`."""
    names: Names | None = None
    """`Names(source.text)` makes a lost or replaced name critical."""
    opposites: Sequence[tuple[frozenset[str], frozenset[str]]] = ()
    """Sets of lower-case words. To replace one of a set by one of its opposite is critical."""
    emphasis: bool = False
    """Whether `_x_` and `*x*` mark emphasis."""
    underline: bool = False
    """Whether `_x_` is then a style of its own."""
    spacing: bool = False
    """Whether a space beside a mark counts, so that `well-known` is not `well - known`."""

    def words(self, text: str, start: int | None = None) -> Words:
        """Return a text's tokens. `start` is its offset in the source, if it stands there letter for letter."""
        return self.adopted(read_once((text, start is None, self.manner), start or 0, self._words, text, start))

    @property
    def manner(self) -> tuple[object, ...]:
        """All that bears on how a text is cut into tokens. The rest only grades them."""
        return type(self), self.notation, self.emphasis, self.underline, self.spacing

    def adopted(self, words: Words) -> Words:
        """Return words that were read in the same manner, perhaps for another file, to be graded by this."""
        return words if words.prose is self else Words(words.items, words.edges, self, words.located)

    def _words(self, text: str, start: int | None) -> Words:
        items, edges = self._with_code(text, start or 0) if "{" in text or "`" in text else self.scan(text, start or 0)
        if self.emphasis and ("*" in text or "_" in text):
            items, edges = _emphasised(items, edges, {**_EMPHASIS, "_": "_"} if self.underline else _EMPHASIS)
        if self.spacing:
            mark_spacing(items, edges, text, start or 0)
        return Words(items, array("I", edges), self, start is not None)

    def finish(self, items: list[Any], edges: list[int], *, located: bool = True) -> Words:
        """Return scanned tokens as words, once they have their styles and their final edges."""
        if self.spacing:
            mark_spacing(items, edges)
        return Words(items, array("I", edges), self, located)

    def sentences(self, text: str, start: int | None = None, span: Range | None = None) -> list[Node]:
        """Return a text's sentences. `span` is where they lie if there is no `start`."""
        return self.words(text, start).sentences(span)

    def paragraph(self, text: str, start: int | None = None, span: Range | None = None) -> Node:
        words = self.words(text, start)
        return Node(PARAGRAPH, children=words.sentences(span), span=span or words.span, weight=0)

    def scan(self, text: str, start: int = 0) -> tuple[list[Any], list[int]]:
        """Return the tokens of a text, without regard to emphasis, and the start and the end of each."""
        if "`" in text or not text.isascii():
            text = straightened(text)
        if self.notation is None:
            return scan(text, start)
        items: list[Any] = []
        edges: list[int] = []
        done = 0
        for quantity, first, last in self.notation.find(text):
            before, places = scan(text[done:first], start + done)
            items += (*before, quantity)
            edges += (*places, start + first, start + last)
            done = last
        rest, places = scan(text[done:], start + done)
        return items + rest, edges + places

    def _with_code(self, text: str, start: int) -> tuple[list[Any], list[int]]:
        items: list[Any] = []
        edges: list[int] = []
        done = 0
        for code in _CODE.finditer(text):
            before, places = self.scan(text[done : code.start()], start + done)
            items += (*before, code_atom(code[0]))
            edges += (*places, start + code.start(), start + code.end())
            done = code.end()
        rest, places = self.scan(text[done:], start + done)
        return items + rest, edges + places

    def grade(self, removed: Sequence[Any], added: Sequence[Any], context: Sequence[Any] = ()) -> Severity | None:
        """Say how grave it is that some tokens replaced others. `context` is the old run that held them."""
        # A domain may also grade lines of code, among which some are empty.
        removed, added = ([item for item in side if item != ""] for side in (removed, added))
        old, new = [bare(item) for item in removed], [bare(item) for item in added]
        old_words, new_words = ([item for item in side if type(item) is str] for side in (old, new))
        old_plain, new_plain = wording.spelled_out(old_words), wording.spelled_out(new_words)
        if wording.negations(old_plain) != wording.negations(new_plain) or self._reverses(old_plain, new_plain):
            return Severity.CRITICAL
        before, after = _stated(old, context), _stated(new, context, replacing=old)
        grades: list[Severity | None] = []
        if before["number"] != after["number"] or before["unit"] != after["unit"]:
            typed = any(isinstance(item, Quantity) for item in (*old, *new))
            one_sided = not (before["number"] and after["number"]) and before["unit"] == after["unit"]
            if typed:
                return Severity.CRITICAL
            doubtful = one_sided and wording.is_doubtful_number([*old_words, *new_words], map(bare, context))
            grades.append(self.wording if doubtful else self.numbers)
        if before["code"] != after["code"] or wording.dates(old_words) != wording.dates(new_words):
            grades.append(self.dates)
        if wording.spelled_out(before["word"]) != wording.spelled_out(after["word"]):
            if self.names and self.names.among(old_words) - {word.removesuffix("'s") for word in new_words}:
                return Severity.CRITICAL
            grades.append(self.wording)
        if _substance(removed) != _substance(added):
            grades.append(Severity.MAJOR)
        ranked = (Severity.CRITICAL, Severity.MAJOR, None)
        return next((grade for grade in ranked if grade in grades), Severity.MINOR)

    def _reverses(self, old: list[str], new: list[str]) -> bool:
        gone, come = set(old) - set(new), set(new) - set(old)
        return any((gone & a and come & b) or (gone & b and come & a) for a, b in self.opposites)


def _stated(items: list[Any], context: Sequence[Any], replacing: Sequence[Any] = ()) -> dict[str, list[Any]]:
    """Sort what tokens state by kind. A word such as `hours` is a unit only where it follows a number."""
    stated: dict[str, list[Any]] = {"number": [], "unit": [], "code": [], "word": []}
    counted: set[Any] | None = None  # what follows a number
    for kind, value in wording.statement(items):
        if kind == "word" and value in ("C", "F", "K") and "°" in map(bare, (*context, *items)):
            kind = "unit"
        elif kind == "word" and (known := wording.unit_of(str(value))):
            if counted is None:
                counted = {b for a, b in pairwise([*map(bare, context), None, *items, None]) if wording.is_numeral(a)}
            sign = not str(value)[-1].isalpha() and bool(counted)
            if sign or value in counted or (replacing and replacing[0] in counted):
                kind, value = "unit", known
        stated[kind].append(value)
    return stated


def _substance(items: Sequence[Any]) -> tuple[list[Any], bool]:
    """Return what is more than punctuation or emphasis, and yet no word: atoms, symbols, formulas, striking out."""
    substantial = [
        item
        for styled, item in zip(items, map(bare, items), strict=True)
        if (type(styled) is Styled and FORMULA in styled.marks)
        or (isinstance(item, Atom) and item.kind not in ("break", "comment"))
        or (type(item) is str and item[0] not in "°|~" and unicodedata.category(item[0]) in ("So", "Sm"))
    ]
    return substantial, any(type(item) is Styled and "~" in item.marks for item in items)


def _emphasised(items: list[Any], edges: list[int], styles: dict[str, str]) -> tuple[list[Any], list[int]]:
    """Turn each pair of marks into the style of the tokens between, whose outer edges then take the marks in."""
    opened: dict[str, int] = {}
    used: set[int] = set()
    for n, item in enumerate(items):
        if type(item) is not str or item not in styles:
            continue
        if item in opened and edges[2 * n - 1] == edges[2 * n]:
            first = opened.pop(item)
            if inside := [k for k in range(first + 1, n) if k not in used]:
                for k in inside:
                    marks = items[k].marks if type(items[k]) is Styled else ""
                    items[k] = Styled("".join(sorted(marks + styles[item])), bare(items[k]))
                edges[2 * inside[0]], edges[2 * inside[-1] + 1] = edges[2 * first], edges[2 * n + 1]
                used.update((first, n))
                opened = {mark: at for mark, at in opened.items() if at < first}
        elif n + 1 < len(items) and edges[2 * n + 1] == edges[2 * n + 2]:
            opened[item] = n
    kept = [n for n in range(len(items)) if n not in used]
    return [items[n] for n in kept], [edge for n in kept for edge in edges[2 * n : 2 * n + 2]]


def _sentence_starts(items: Sequence[Any], edges: Sequence[int]) -> Iterator[int]:
    """Yield where each sentence but the first starts. White space counts only where wrapping cannot change it."""
    count, done = len(items), 0
    if Styled not in map(type, items) and _STOPS.isdisjoint(items[:-1]):
        return
    for n in [n for n, item in enumerate(items) if item in _STOPS or (type(item) is Styled and item.item in _STOPS)]:
        if n < done:
            continue
        stop, done = bare(items[n]), n + 1
        wide = stop in _FULL_WIDTH_STOPS
        while done < count and (mark := bare(items[done])) in _CLOSERS:
            if not wide and mark in "\"'" and edges[2 * done] != edges[2 * done - 1]:
                break
            done += 1
        if done == count or not n:
            continue
        last, following = bare(items[n - 1]), bare(items[done])
        short = stop == "." and type(last) is str and (len(last) == 1 or last in _ABBREVIATIONS) and last.isalpha()
        goes_on = type(following) is str and (following[0].islower() or following in ",;:—")
        if wide or not (short or goes_on or edges[2 * done] == edges[2 * done - 1]):
            yield done
