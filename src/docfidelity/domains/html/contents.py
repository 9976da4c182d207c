"""What is no running text: scripts, style sheets, preformatted lines, comments, template tags, the document type."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from docfidelity.core import VALUE, Node, Range, Severity, Source, Tokens, UnreadableDocument
from docfidelity.domains.html import templates
from docfidelity.domains.html.attributes import attributes
from docfidelity.domains.html.elements import SPACE
from docfidelity.domains.html.parsing import Element, Page, Sort, Token, decoded, is_quirky
from docfidelity.readers.code import CSS, JAVASCRIPT, Program, read_code
from docfidelity.readers.data import read_json
from docfidelity.readers.embedded import embedded

_WORD = re.compile(f"[^{SPACE}]+")
_INDENT = re.compile(r"\n([ \t]*+)\S")
_SCRIPT_TYPE = re.compile(r"|module|(?:text|application)/(?:x-)?(?:(?:java|ecma)script|babel|jsx)")
# Outlook's and Internet Explorer's conditions, a server's includes, Knockout's bindings and WordPress's blocks.
_READ_BY_TOOLS = re.compile(r"<!(?:--)?(?:<!)?\[|<!--#|<!--\s*/?(?:ko\b|wp:)|<!-->|<\?")
_ALMOST_STANDARD = re.compile(r"(?i)xhtml 1\.0 (?:transitional|frameset)|html 4\.01 (?:transitional|frameset)")


class Lines(Tokens):
    """Text in which every character counts."""

    __slots__ = ()

    def __str__(self) -> str:
        return "".join(self.items)

    def grade(self, removed: Sequence[Any], added: Sequence[Any]) -> Severity | None:
        return Severity.CRITICAL


class Doctype(NamedTuple):
    text: str
    mode: str

    def __str__(self) -> str:
        return self.text


class Fault(NamedTuple):
    reason: str
    span: Range


def _words(text: str, start: int, end: int, pattern: re.Pattern[str] = _WORD) -> Tokens:
    spans = [word.span() for word in pattern.finditer(text, start, end)]
    return Tokens((text[slice(*span)] for span in spans), spans)


def token_node(page: Page, token: Token) -> Node:
    """Return the node of a token that is no text and no element's tag."""
    text, span, written = page.text, token.span, page.text[token.start : token.end]
    if token.sort is Sort.DOCTYPE:
        spelled = re.sub(r"(?i)^<!doctype\s*\w*\s*\w*", lambda start: start[0].lower(), written).replace("'", '"')
        mode = "quirks" if is_quirky(written) else "limited" if _ALMOST_STANDARD.search(written) else "standard"
        return Node(
            "doctype",
            {VALUE: Doctype(" ".join(_WORD.findall(spelled[:-1])) + ">", mode)},
            (),
            span,
            {VALUE: span},
            weight=0.1,
        )
    if token.sort in (Sort.START, Sort.END):
        own = attributes(page, token)
        fields = {VALUE: f"<{'/' * (token.sort is Sort.END)}{token.name}>", **own.fields}
        return Node("stray", fields, (), span, {VALUE: span, **own.spans}, severity=Severity.MAJOR)
    if token.sort is Sort.ACTION and not templates.is_comment(written):
        parts = templates.tokens(written)
        spans = [(token.start + part.start(), token.start + part.end()) for part in parts]
        return Node("action", {VALUE: Tokens(map(templates.spelled, parts), spans)}, span=span)
    if _READ_BY_TOOLS.match(written):
        return Node("directive", {VALUE: _words(text, *span)}, span=span, severity=Severity.MAJOR)
    opener = re.match(r"<!--|\{#|", written)
    size = opener.end() if opener else 0
    closer = "-->" if size == 4 else "#}" * bool(size)
    words = _words(text, token.start + size, token.end - len(closer) * written[size:].endswith(closer))
    fields = {VALUE: words, "template": token.sort is Sort.ACTION or None}
    return Node("comment", fields, span=span, weight=0.1, severity=Severity.MINOR)


def _inside(page: Page, element: Element) -> Sequence[Token]:
    """Return the tokens between an element's tags."""
    if not element.opening:
        return ()
    return page.tokens[element.opening.number + 1 : element.closing.number if element.closing else element.last + 1]


def preformatted(page: Page, element: Element) -> Lines | None:
    """Return the lines of an element, with the tags among them."""
    lines: list[str] = []
    spans: list[Range] = []
    for piece, (start, end) in _pieces(page, element):
        if lines and not lines[-1].endswith("\n"):
            lines[-1], spans[-1] = lines[-1] + piece, (spans[-1][0], end)
        else:
            lines.append(piece)
            spans.append((start, end))
    skipped = lines[:1] == ["\n"]  # by every browser
    return Lines(lines[skipped:], spans[skipped:]) if lines[skipped:] else None


def _pieces(page: Page, element: Element) -> Iterator[tuple[str, Range]]:
    for token in _inside(page, element):
        if token.sort is Sort.TEXT:
            text, offsets = decoded(page.text, *token.span)
            for line in re.finditer(r".*\n|.+", text):
                # Escaped again, so that text is never taken for a tag.
                yield line[0].replace("&", "&amp;").replace("<", "&lt;"), (offsets[line.start()], offsets[line.end()])
        elif token.sort in (Sort.START, Sort.END):
            fields = sorted(attributes(page, token).fields.items())
            written = "".join(f" {name[1:]}={str(value)!r}" for name, value in fields)
            yield f"<{'/' * (token.sort is Sort.END)}{token.name}{written}>", token.span
        else:
            yield templates.respaced(page.text[token.start : token.end]), token.span


def program(page: Page, element: Element, type_name: str) -> tuple[list[Node], list[Fault]]:
    """Return the records of a script or a style sheet, and its syntax errors."""
    inside = _inside(page, element)
    if not inside:
        return [], []
    start, end = inside[0].start, inside[-1].end
    source, masked = Source(page.text[start:end], limits=page.source.limits), page.masked[start:end]
    is_plain = masked == source.text
    if element.name == "style" or _SCRIPT_TYPE.fullmatch(type_name):
        root = read_code(source, CSS if element.name == "style" else JAVASCRIPT, None if is_plain else masked)
        faults = [Fault(one.reason, (start + one.span[0], start + one.span[1])) for one in root.note(Program).faults]
        return list(embedded(root, start.__add__).children), faults if is_plain else []
    is_json = type_name.endswith(("json", "importmap", "speculationrules"))
    if is_json:
        with suppress(UnreadableDocument):
            return [embedded(read_json(source, lenient=False), start.__add__)], []
    # A template or a program in another language may heed indentation, but for what all its lines share.
    margin = min((len(indent) for indent in _INDENT.findall(page.text, start, end)), default=0)
    lines = _words(page.text, start, end, re.compile(rf"(?:(?<=\n[ \t]{{{margin}}})[ \t]*+)?\S(?:.*\S)?"))
    faults = [Fault("it is no JSON", (start, end))] if is_json and is_plain and lines.items else []
    return [Node("lines", {VALUE: lines}, span=(start, end))] if lines.items else [], faults
