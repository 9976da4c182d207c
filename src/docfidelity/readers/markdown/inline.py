"""Inline Markdown as `Words`. The edges of a token take in the marks beside it, so that it can be spliced."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from docfidelity.core import Range, read_once, squeeze
from docfidelity.readers.markdown.parser import inline_parser
from docfidelity.readers.markdown.tags import markup, tag
from docfidelity.readers.prose.spacing import mark_spacing
from docfidelity.readers.prose.tokens import FORMULA, Atom, Styled, bare, code_atom, straightened
from docfidelity.readers.prose.words import Prose, Words

if TYPE_CHECKING:
    from markdown_it.token import Token

_MARKUP = re.compile(r"[\\`*_~\[<&$@{]|  \n|://|www\.")
# A definition, kramdown's attributes, an abbreviation, a snippet and a property work only at the start of a line.
_OWN_LINE = re.compile(r"\n[ \t]*+(?::[ \t]|\{:|\*\[[^\]\n]++\]:|--8<--|[\w-]++::[ \t])")
# Pandoc's line blocks and title blocks keep all their line ends.
_BY_LINES = re.compile(r"([|%])[ \t].*+\n\1")
# What starts an item of Pandoc's lists by letters. A capital with a dot needs two spaces, or it is an initial.
_LETTER = r"(?:\(?(?:[A-Za-z#]|[ivx]++|[IVX]++)\)|(?:[a-z#]|[ivx]++)\.|[A-Z]\. )[ \t]"
_LETTERED, _NEXT_LETTERED = re.compile(_LETTER), re.compile(rf"\n ?{_LETTER}")
_METADATA = re.compile(r"(?i)title:[ \t].*+\n\w++:[ \t]")  # how a page of Pelican or MultiMarkdown starts
# What TeX does not read as prose does: a comment, text, an escaped space, primes, dashes and dots.
_IN_FORMULA = re.compile(r"%.*+|\\text\w*+\{[^{}]*+\}|\\[\s\\%]|['\"`‘’“”…—]|(?<=-)-|(?<=\.)\.")
_EMAIL = re.compile(r"(?<![\w.+-])[A-Za-z0-9][A-Za-z0-9._+-]*+@[A-Za-z0-9-]++(?>\.[A-Za-z0-9-]++)++")
_URL = re.compile(r"""\b(?:https?://|www\.)[^\s<>"'\u2000-\U0010ffff]*[^\s<>"'\u2000-\U0010ffff.,;:!?)\]*_]""")
# Most paragraphs hold nothing but plain emphasis, code and links, which need no parser.
_PLAIN = r"[^\\`*_~\[\]<&${]"
_PIECE = re.compile(
    rf"""
    (?<![^\s(]) (?P<mark>\*\*?+|__?+) (?P<stressed>[^\W_]{_PLAIN}*+) (?<!\s) (?P=mark) (?![^\s.,:;)])
    | ` (?P<code>[^`\s][^`\n]*+) `(?!`)
    | (?<!!) \[ (?![\^]|http) (?P<label>{_PLAIN}++) \]    # a link whose target needs no escaping
        \( (?P<target> (?: https?://[a-z0-9.-]++(?=[/)]) | (?!//|\#) ) [A-Za-z0-9./?=#_+-]*+ ) \)
    """,
    re.VERBOSE,
)
_NOT_PLAIN = re.compile(r"[\\`*~\[\]<${]|&\S|(?<![^\W_])_|_(?![^\W_])")
_DANGLING = re.compile(r"(?<![\w\]])\[[^\[\]]++\]\[([^\[\]]++)\]")
_MARKS = {"em": "*", "strong": "**", "s": "~", "link": "^"}
_STAND_IN = "\ufffc "


class Link(Atom):
    """The target of a link, or an image. `definition` is where a reference's target is written."""

    definition: Range | None = None


def address(target: str, title: str | None = None) -> str:
    """Return what the text of a `Link` ends with."""
    return f'({target} "{title}")' if title else f"({target})"


class Inlines:
    """Reads the inline content of one file. With `breaks`, every line end is a hard break."""

    def __init__(self, prose: Prose, breaks: bool) -> None:
        self.prose = prose
        self.breaks = breaks
        self.references: dict[str, dict[str, Any]] = {}
        self.used: set[str] = set()
        # What the file points to, for the invariants.
        self.fragments: list[tuple[str, Range]] = []
        self.footnotes: list[tuple[str, Range]] = []
        self.dangling: list[tuple[str, Range]] = []

    def keeps_lines(self, content: str) -> bool:
        return bool(self.breaks or _BY_LINES.match(content) or _METADATA.match(content))

    def words(self, content: str, places: Sequence[int]) -> Words:
        """Read some content, given the offset in the source of each of its characters."""
        # Links and footnotes are looked up and noted for the whole file.
        if type(places) is not range or "[" in content:
            return self._words(content, places)
        key = content, self.breaks, self.prose.manner
        return self.prose.adopted(read_once(key, places.start, self._words, content, places))

    def _words(self, content: str, places: Sequence[int]) -> Words:
        has_breaks = "\n" in content and (
            self.keeps_lines(content) or _OWN_LINE.search(content) or _LETTERED.match(content)
        )
        if type(places) is range and not has_breaks and not _MARKUP.search(content):
            return self.prose.finish(*self.prose.scan(content, places.start))
        shown = _Shown(content, places, self)
        if not (has_breaks or "  \n" in content or _NOT_PLAIN.search(_PIECE.sub("-", content))):
            shown.take_simple()
            return shown.words()
        parser = inline_parser()
        for token in parser.inline.parse(content, parser, {"references": self.references}, []):
            shown.take(token)
        return shown.words()

    def html(self, content: str, places: Sequence[int]) -> Words:
        """Read a block of HTML, in which Markdown's marks mean nothing."""
        shown = _Shown(content, places, self)
        shown.take_html()
        return shown.words(beside_tags=False)


class _Shown:
    """The text as a reader sees it, with the place and the style of each character."""

    def __init__(self, content: str, places: Sequence[int], inlines: Inlines) -> None:
        self._content, self._places, self._inlines = content, places, inlines
        self._keeps_lines = inlines.keeps_lines(content)
        self._text: list[str] = []
        self._starts: list[int] = []
        self._ends: list[int] = []
        self._styles: list[tuple[int, str]] = [(0, "")]  # where each style starts
        self._atoms: dict[int, Atom] = {}
        self._open: list[str] = []
        self._style = ""
        self._link: Token | None = None
        self._lead: int | None = None
        self._at = 0

    def take(self, token: Token) -> None:
        kind = token.type
        if kind == "text":
            if not (self._link and self._link.markup == "autolink"):
                self._verbatim(token.content)
        elif kind == "text_special" and token.content == token.markup:
            self._verbatim(token.content)  # a backslash that escapes nothing
        elif kind == "text_special":
            self._add(token.content, *self._find(token.markup))
        elif kind in ("softbreak", "hardbreak"):
            start, end = self._at, self._find("\n")[1]
            if kind == "hardbreak" or self._keeps_lines or _needs_own_line(self._content, end - 1):
                self._atom(Atom("break", "\\"), start, end)
            else:
                self._add(" ", start, end)
        elif kind == "html_inline":
            self._atom(tag(token.content), *self._find(token.content))
        elif kind == "formula":
            outer, self._style = self._style, self._style + FORMULA
            self._formula(token.content)
            self._style = outer
        elif token.nesting:
            self._mark(token, _MARKS[kind.rpartition("_")[0]])
        elif token.map:
            self._element(token, *token.map)

    def take_html(self) -> None:
        for item, start, end in markup(self._content):
            self._verbatim(self._content[self._at : start])
            if isinstance(item, Atom):
                self._atom(item, start, end)
            else:
                self._add(item, start, end)
            self._at = end
        self._verbatim(self._content[self._at :])

    def take_simple(self) -> None:
        content = self._content
        for piece in _PIECE.finditer(content):
            start, end = piece.span()
            self._verbatim(content[self._at : start])
            if piece["code"]:
                self._atom(Atom("code", piece[0]), start, end)
                continue
            group = "stressed" if piece["mark"] else "label"
            self._style, self._lead, self._at = "*" * len(piece["mark"] or "") or "^", start, piece.start(group)
            self._verbatim(piece[group])
            self._style = ""
            if piece["mark"]:
                self._ends[-1] = self._at = end
            else:
                self._atom(Link("target", address(piece["target"])), self._at, end)
        self._verbatim(content[self._at :])

    def _formula(self, text: str) -> None:
        done = 0
        for piece in _IN_FORMULA.finditer(text):
            self._verbatim(text[done : piece.start()])
            self._atom(code_atom(piece[0].rstrip(" ") if piece[0][0] == "%" else piece[0]), *self._find(piece[0]))
            done = piece.end()
        self._verbatim(text[done:])

    def _element(self, token: Token, start: int, end: int) -> None:
        if token.type == "image":
            parts = (child.content or " " * child.type.endswith("break") for child in token.children or ())
            text = straightened(squeeze("".join(parts)))
            self._atom(self._target(token, "image", f"![{text}]", start, end), start, end)
        elif token.type == "exact":
            self._atom(Atom("code", token.content), start, end)
        elif token.type == "address":
            self._atom(Atom("url", token.content), start, end)
        elif token.type == "footnote":
            self._inlines.footnotes.append((token.content.lower(), self._span(start, end)))
            self._atom(Atom("footnote", f"[^{token.content.lower()}]"), start, end)
        else:
            self._atom(Atom("code", f"`{token.content}`"), start, end)

    def _mark(self, token: Token, mark: str) -> None:
        if token.nesting > 0:
            start, _ = self._find(token.markup if mark != "^" else "<" if token.markup else "[")
            self._lead = start if self._lead is None else self._lead
            self._link = token if mark == "^" else self._link
            self._open.append(mark)
        elif mark in self._open:
            self._open.remove(mark)
        self._style = "".join(sorted(set(self._open)))
        if token.nesting > 0:
            return
        if mark != "^":
            end = self._find(token.markup)[1]
            if self._ends:
                self._ends[-len(_STAND_IN) if self._text[-1] == _STAND_IN else -1] = end
        elif self._link and token.map:
            opening, self._link = self._link, None
            if opening.markup:
                url = self._content[token.map[0] + 1 : token.map[1] - 1]
                self._atom(Atom("url", url), *token.map)
            else:
                self._atom(self._target(opening, "target", "", *token.map), self._at, token.map[1])

    def _target(self, token: Token, kind: str, text: str, start: int, end: int) -> Link:
        target, title = str(token.attrs.get("href", token.attrs.get("src"))), squeeze(str(token.attrs.get("title", "")))
        link = Link(kind, text + address(target, title))
        if label := token.meta.get("label"):
            self._inlines.used.add(label)
            link.definition = self._inlines.references[label]["span"]
        if target.startswith("#"):
            self._inlines.fragments.append((target[1:], self._span(start, end)))
        return link

    def _find(self, text: str) -> Range:
        start = self._content.find(text, self._at)
        start = min(self._at, len(self._content) - 1) if start < 0 else start
        self._at = min(start + len(text), len(self._content))
        return start, self._at

    def _span(self, start: int, end: int) -> Range:
        return self._places[start], self._places[max(start, end - 1)] + 1

    def _verbatim(self, text: str) -> None:
        if not text:
            return
        start, end = self._find(text)
        if end - start < len(text):
            self._add(text, start, end)
            return
        if "][" in text:
            references = _DANGLING.finditer(self._content, start, end)
            self._inlines.dangling += [(one[1], self._span(*one.span())) for one in references]
        self._extend(text, range(start, end), range(start + 1, end + 1))

    def _atom(self, atom: Atom, start: int, end: int) -> None:
        self._atoms[len(self._starts)] = atom
        self._add(_STAND_IN, start, end)
        self._at = end

    def _add(self, text: str, start: int, end: int) -> None:
        self._extend(text, [start] * len(text), [end] * len(text))

    def _extend(self, text: str, starts: Sequence[int], ends: Sequence[int]) -> None:
        first = len(self._starts)
        self._text.append(text)
        self._starts += starts
        self._ends += ends
        if self._style != self._styles[-1][1]:
            self._styles.append((first, self._style))
        if self._lead is not None and text:
            self._starts[first], self._lead = self._lead, None

    def words(self, *, beside_tags: bool = True) -> Words:
        """Return the tokens. In a block of HTML, the space beside a tag is indentation and does not count."""
        text, atoms, prose = "".join(self._text), self._atoms, self._inlines.prose
        if "://" in text or "www." in text:
            text = _URL.sub(self._url, text)
        if "@" in text:
            text = _EMAIL.sub(self._url, text)
        for stray in re.finditer("`", text) if "`" in text else ():
            atoms[stray.start()] = Atom("code", "`")  # no old-fashioned quote here, but broken code
        items, edges = prose.scan(text.replace("`", "\ufffc"))
        firsts, lasts = edges[::2], edges[1::2]
        if atoms:
            items = [atoms.get(first, item) for first, item in zip(firsts, items, strict=True)]
        for (start, style), (end, _) in pairwise((*self._styles, (len(text), ""))):
            n = bisect_left(firsts, start)
            if n and lasts[n - 1] > start:
                items[n - 1] = _restyled(items[n - 1], style, start - firsts[n - 1])
            if style:
                stop = bisect_left(firsts, end)
                items[n:stop] = [Styled(style, item) for item in items[n:stop]]
        places, starts, ends = self._places, self._starts, self._ends
        edges[::2] = [places[starts[first]] for first in firsts]
        edges[1::2] = [places[ends[last - 1] - 1] + 1 for last in lasts]
        if beside_tags or not prose.spacing:
            return prose.finish(items, edges)
        mark_spacing(items, edges, free="html")
        return Words(items, array("I", edges), prose)

    def _url(self, url: re.Match[str]) -> str:
        """Make one token of a bare address, as if it stood in angle brackets."""
        self._atoms[url.start()] = Atom("url", url[0])
        self._ends[url.start()] = self._ends[url.end() - 1]
        return _STAND_IN.ljust(len(url[0]))


def _needs_own_line(content: str, line_end: int) -> bool:
    """Whether what follows a line end works only at the start of a line."""
    is_item = _NEXT_LETTERED.match(content, line_end) and _LETTERED.match(content)
    return bool(is_item or _OWN_LINE.match(content, line_end))


def _restyled(item: Any, style: str, offset: int) -> Styled:
    """Return a token whose style changes inside it. A quantity has many spellings, so there no offset counts."""
    marks = item.marks if type(item) is Styled else ""
    return Styled(f"{marks}{offset}{style}" if type(bare(item)) is str else max(marks, style), bare(item))
