"""The tree that a browser builds, made of tokens that know their place in the text.

No conforming parser keeps the place of text, a stray tag or a template's tags. So turbohtml only cuts the text into
tokens, and then builds the tree of a skeleton in which a number stands for each. All content comes from the text.
"""

from __future__ import annotations

import enum
import html
import re
import sys
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, pairwise
from typing import NamedTuple

import turbohtml

from docfidelity.core import Range, Source
from docfidelity.domains.html import styles, templates
from docfidelity.domains.html.elements import BLOCKS, BOXES, IMPLIED, RAW_TEXT, SPACE
from docfidelity.domains.html.styles import NO_TRAITS, Trait

# The attributes by which a browser decides where an element goes.
_STRUCTURAL = ("type", "encoding", "color", "face", "size")
_STYLING = frozenset(["class", "style", "hidden", "xml:space"])
_TABLE_PARTS = ("tr", "td", "th", "tbody", "thead", "tfoot", "caption")
_FOREIGN_TEXT = ("tspan", "textPath", "a")
_UNSAFE = re.compile(r"[^\w:.+/-]")
_PART = re.compile(r"\[([0-9]+)\]|[^\[]+|\[")
_NO_SPACE = re.compile(f"[^{SPACE}]")
_REFERENCE = re.compile(r"&(?:#[0-9]{1,20};?|#[xX][0-9a-fA-F]{1,20};?|[A-Za-z][A-Za-z0-9]{0,31};?)")
_HTML = turbohtml.Namespace.HTML


class Sort(enum.Enum):
    TEXT = enum.auto()
    START = enum.auto()
    END = enum.auto()
    COMMENT = enum.auto()
    DOCTYPE = enum.auto()
    ACTION = enum.auto()


_SORTS = {
    turbohtml.TokenType.START_TAG: Sort.START,
    turbohtml.TokenType.END_TAG: Sort.END,
    turbohtml.TokenType.DOCTYPE: Sort.DOCTYPE,
}


class Token(NamedTuple):
    number: int
    sort: Sort
    start: int
    end: int
    name: str = ""
    attributes: tuple[tuple[str, str], ...] = ()
    """Decoded, without repeats, and with template tags masked."""
    self_closing: bool = False

    @property
    def span(self) -> Range:
        return self.start, self.end


class Element:
    """An element. A child that is None is white space, and one that is a tag is a tag that the parser ignored."""

    __slots__ = ("children", "closing", "is_foreign", "last", "name", "opening", "traits")

    def __init__(self, name: str, opening: Token | None, closing: Token | None, *, is_foreign: bool) -> None:
        self.name, self.opening, self.closing, self.is_foreign = name, opening, closing, is_foreign
        self.children: list[Child] = []
        self.last = closing.number if closing else opening.number if opening else -1
        """The number of the last token that belongs to it."""
        self.traits = NO_TRAITS

    @property
    def is_block(self) -> bool:
        """Whether it ends a line, unless a style says otherwise."""
        return self.name in BLOCKS or (self.is_foreign and self.name not in BOXES and self.name not in _FOREIGN_TEXT)


Child = Element | Token | None


class Page:
    def __init__(self, source: Source) -> None:
        self.source, self.text = source, source.text
        self.masked = templates.masked(source.text)
        self.tokens: list[Token] = []
        self._tokenize()
        self.rules = [
            rule
            for tag, sheet in pairwise(self.tokens)
            if tag.name == "style" and tag.sort is Sort.START and sheet.sort is Sort.TEXT
            for rule in styles.rules(self.masked[sheet.start : sheet.end])
        ]
        first = next((token.name for token in self.tokens if token.sort is Sort.START), "")
        self.is_rows = first in _TABLE_PARTS
        """Whether it is a fragment of a table."""
        tree = _Tree(self, set())
        if ignored := {token.number for token in self.tokens if self._is_lost(token, tree.placed)}:
            tree = _Tree(self, ignored)
        self.root, self._placed = tree.root, tree.placed
        self.is_styled = tree.is_styled
        """Whether any element has a trait."""
        self.is_in_order = tree.is_in_order
        """Whether the parser has moved and repeated nothing, as it does to mend tags."""

    def _tokenize(self) -> None:
        line_starts = array("I", accumulate((len(line) + 1 for line in self.masked.split("\n")), initial=0))
        tokens, at, size = self.tokens, 0, len(self.text)
        for token in turbohtml.tokenize(self.masked, capture_source=True):
            if (kind := token.type) is not turbohtml.TokenType.TEXT and (written := token.source):
                start = line_starts[token.line - 1] + token.col
                if at < start:
                    self._add_text(at, start)
                at, name = min(start + len(written), size), sys.intern(token.tag or "")
                sort = _SORTS.get(kind) or Sort.COMMENT
                tokens.append(Token(len(tokens), sort, start, at, name, tuple(token.attrs or ()), token.self_closing))
        self._add_text(at, size)

    def _add_text(self, start: int, end: int) -> None:
        tokens = self.tokens
        is_raw = bool(tokens) and tokens[-1].name in RAW_TEXT and tokens[-1].sort is Sort.START
        if self.masked is not self.text and not is_raw:
            for tag in templates.TAG.finditer(self.text, start, end):
                if self.masked[tag.start()] != "q":
                    continue
                if start < tag.start():
                    tokens.append(Token(len(tokens), Sort.TEXT, start, tag.start()))
                tokens.append(Token(len(tokens), Sort.ACTION, *tag.span()))
                start = tag.end()
        if start < end:
            tokens.append(Token(len(tokens), Sort.TEXT, start, end))

    def is_space(self, token: Token) -> bool:
        return token.sort is Sort.TEXT and not _NO_SPACE.search(self.text, token.start, token.end)

    def is_unplaced(self, token: Token) -> bool:
        """Whether a token is white space, or an end tag that ends nothing and may be left out."""
        return not self._placed[token.number]

    def _is_lost(self, token: Token, placed: bytearray) -> bool:
        """Whether the tree lacks a token, or what a broken end tag has swallowed."""
        if placed[token.number] or self.is_space(token):
            return bool(token.attributes) and token.sort is Sort.END
        return token.sort is not Sort.END or token.name not in IMPLIED or bool(token.attributes)


class _Tree:
    """Builds the tree. A comment marks the place of each token that the parser is known to ignore."""

    def __init__(self, page: Page, ignored: set[int]) -> None:
        self._page, self._tokens = page, page.tokens
        self.placed = bytearray(len(page.tokens))
        self.is_styled, self.is_in_order, self._last_placed = False, True, -1
        self._elements: dict[turbohtml.Node, Element] = {}
        """For the rules to pick from, if there are any."""
        parts = ["<table>" if page.is_rows else ""]
        for token in page.tokens:
            mark = f"<!--{token.number}-->" if token.number in ignored else ""
            parts.append(mark + self._skeleton(token))
        self._ends = array("I", accumulate(map(len, parts)))[1:]
        """Where each token ends in the skeleton."""
        skeleton = "".join(parts)
        del parts
        document = turbohtml.parse(skeleton, source_locations=True, allow_declarative_shadow_roots=False)
        self.root = Element("", None, None, is_foreign=False)
        self._fill(self.root, document, 0)
        self._apply_rules(document)
        self._elements.clear()

    def _skeleton(self, token: Token) -> str:
        sort = token.sort
        if sort is Sort.TEXT:
            return " " if self._page.is_space(token) else f"[{token.number}]"
        if sort is Sort.END:
            return f"</{_safe(token.name)}>"
        if sort is Sort.START:
            kept = [f' {key}="{_safe(value)}"' for key, value in token.attributes if key in _STRUCTURAL]
            return f'<{_safe(token.name)} n="{token.number}"{"".join(kept)}{"/" * token.self_closing}>'
        written = self._page.masked[token.start : token.end] if sort is Sort.DOCTYPE else ""
        return f"<!--{token.number}-->{written}"

    def _fill(self, element: Element, built: turbohtml.Node, depth: int) -> None:
        self._page.source.check_depth(depth, element.opening and element.opening.start)
        for node in built.children:
            if type(node) is turbohtml.Element:
                child = self._element(node)
                self._fill(child, node, depth + 1)
                if child.closing:
                    self._place(child.closing.number)
                element.children.append(child)
                element.last = max(element.last, child.last)
            elif type(node) is turbohtml.Text:
                for number in _PART.findall(node.data):
                    self._add_token(element, number)
            elif type(node) is turbohtml.Comment:
                self._add_token(element, node.data)
            elif type(node) is turbohtml.DocumentFragment:
                self._fill(element, node, depth)
                self._apply_rules(node)

    def _add_token(self, element: Element, written_number: str) -> None:
        if written_number.isdecimal() and (number := int(written_number)) < len(self._tokens):
            self._place(number)
            element.children.append(self._tokens[number])
            element.last = max(element.last, number)
        else:
            element.children.append(None)

    def _place(self, number: int) -> None:
        self.placed[number] = True
        self.is_in_order = self.is_in_order and number > self._last_placed
        self._last_placed = number

    def _element(self, node: turbohtml.Element) -> Element:
        number, location = node.attr("n"), node.source_location
        opening = self._tokens[int(number)] if number else None
        end_tag = location and location.end_tag
        closing = self._tokens[bisect_left(self._ends, end_tag.end_offset)] if end_tag else None
        closing = closing if closing and closing.sort is Sort.END else None
        element = Element(sys.intern(node.tag), opening, closing, is_foreign=node.namespace is not _HTML)
        if opening:
            self._place(opening.number)
            if opening.attributes:
                self._style(element, node, opening)
        if element.name in styles.OF_ELEMENT:
            self._add_traits(element, styles.OF_ELEMENT[element.name])
        if self._page.rules:
            self._elements[node] = element
        return element

    def _style(self, element: Element, node: turbohtml.Element, tag: Token) -> None:
        """Apply what an element's attributes say, and give them to the parser's node for the selectors to test."""
        attributes = dict(tag.attributes)
        if "qqqq" in attributes.get("class", ""):  # it may have any class that a branch of the template names
            attributes["class"] = " ".join(re.findall(r"[\w:-]+", self._page.text[tag.start : tag.end]))
        if not _STYLING.isdisjoint(attributes):
            self._add_traits(element, styles.own_traits(attributes))
        for name, value in attributes.items() if self._page.rules else ():
            with suppress(ValueError):  # a name that no selector could spell either
                node.attrs[name] = value

    def _apply_rules(self, holder: turbohtml.Node) -> None:
        for rule in self._page.rules:
            with suppress(turbohtml.SelectorSyntaxError):  # as a browser does
                for node in holder.select(rule.selector):
                    self._add_traits(self._elements[node], rule.traits)

    def _add_traits(self, element: Element, traits: Trait) -> None:
        if traits:
            element.traits |= traits
            self.is_styled = True


def _safe(name: str) -> str:
    return name if name.isalnum() else _UNSAFE.sub("_", name)


def decoded(text: str, start: int, end: int) -> tuple[str, Sequence[int]]:
    """Return a text without its character references, and the offset of each character and of its end."""
    if text.find("&", start, end) < 0:
        return text[start:end], range(start, end + 1)
    parts: list[str] = []
    offsets = array("I")
    for reference in _REFERENCE.finditer(text, start, end):
        characters = html.unescape(reference[0]) or reference[0]
        parts += text[start : reference.start()], characters
        offsets.extend(range(start, reference.start()))
        offsets.extend(
            range(*reference.span()) if characters == reference[0] else [reference.start()] * len(characters)
        )
        start = reference.end()
    offsets.extend(range(start, end + 1))
    return "".join(parts) + text[start:end], offsets


def is_quirky(doctype: str) -> bool:
    """Whether a document type makes a browser imitate old ones. Only then does a table stay inside a paragraph."""
    return turbohtml.parse(f"{doctype}<p><table>").select_one("p > table") is not None
