"""BibTeX and biblatex databases. A macro stands for its text if the file defines it, and else for its name."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

from docfidelity.core import (
    FREE,
    VALUE,
    Node,
    Source,
    Tokens,
    UnreadableDocument,
    comment,
    invalid,
    remembered,
    squeeze,
)

_NEXT = re.compile(r"%.*|@\s*+(?P<type>[A-Za-z][\w-]*+)\s*+(?P<opener>[{(])")
_AT_LINE_START = re.compile(r"\n[ \t]*+(?=@\w)")
_KEY = {"{": re.compile(r"\s*+([^\s,{}]*+)"), "(": re.compile(r"\s*+([^\s,)]*+)")}
_GAP = re.compile(r"[\s,]*+(%.*)?")
_NAME = r"""[^\s"#%'(),={}@]++"""
_FIELD = re.compile(rf"({_NAME})\s*+=\s*+")
_PIECE = re.compile(rf"""\{{([^{{}}]*+)\}}|"([^"{{}}]*+)"|({_NAME})""")
_JOIN = re.compile(r"\s*+#\s*+")
_DELIMITER = re.compile(r'[{}"]|\n(?=@\w+\s*[{(][^\s,{}]*,)')
_LINE = re.compile(r"\S(?:.*\S)?")
_IN_NAMES = re.compile(r"[{},]|(?<!\\)~|\s+|\\?[^{},~\s\\]+|\\~?")
_ACCENT = re.compile(r"""\\(["'`^~=.])\{([A-Za-z])\}""")
_LONGEST_MACRO = 300  # characters; a longer one stays a name, so that macros of macros cannot fill the memory
_FROM_MACROS = {VALUE: "bibliography"}
_PEOPLE = frozenset(("author", "editor", "translator", "bookauthor"))


class Macro(NamedTuple):
    name: str

    def __str__(self) -> str:
        return f"macro {self.name}"


def read(source: Source) -> Node:
    nodes = list(_Reader(source).records())
    return Node("bibliography", children=nodes, span=(0, len(source.text)), weight=0, ordered=False)


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source, self.text, self.at = source, source.text, 0
        self.used: set[str] = set()
        self.defined: dict[str, Node] = {}
        self.texts: dict[str, str] = {}
        """What each macro stands for, with the spaces at its ends."""
        self.joined: str | None = None
        """The last value that was read, if it is all text."""

    def records(self) -> Iterator[Node]:
        text = self.text
        while match := _NEXT.search(text, self.at):
            yield from self._remarks(self.at, match.start() if match["type"] else match.end())
            self.at = match.end()
            if match["type"]:
                try:
                    yield self._record(match)
                except UnreadableDocument as error:
                    if type(error) is not UnreadableDocument:
                        raise
                    following = _AT_LINE_START.search(text, match.end())
                    self.at = following.start() if following else len(text)
                    yield invalid(
                        error.reason, (match.start(), match.start() + len(text[match.start() : self.at].rstrip()))
                    )
        yield from self._remarks(self.at, len(text))

    def _remarks(self, start: int, end: int) -> Iterator[Node]:
        return (comment(line[0].lstrip("%"), line.span()) for line in _LINE.finditer(self.text, start, end))

    def _record(self, head: re.Match[str]) -> Node:
        kind, start, closer = head["type"].lower(), head.start(), "}" if head["opener"] == "{" else ")"
        if kind == "comment":
            self.at = self._closing(self.at - 1) if closer == "}" else self.text.find(")", self.at) + 1 or self.at
            return comment(self.text[head.end() : self.at - 1], (start, self.at))
        if kind == "preamble":
            self._skip([])
            value = self._value()
            return Node("preamble", {VALUE: value}, self._fields(closer), (start, self.at), lane="preamble")
        if kind == "string":
            children = self._fields(closer)
            name = children[0].name if children else None
            fields = {"name": name, "defined": "after its use" if name in self.used else None}
            node = Node("string", fields, children, (start, self.at), key="name")
            if earlier := self.defined.get(name or ""):
                # What a redefined macro means depends on where each entry stands.
                node.lane = earlier.lane = "string"
            self.defined[name or ""] = node
            self.texts.pop(name or "", None)
            if name and len(children) == 1 and self.joined is not None and len(self.joined) <= _LONGEST_MACRO:
                self.texts[name] = self.joined
            return node
        key = _KEY[head["opener"]].match(self.text, self.at)
        assert key is not None
        self.at = key.end()
        spans = {"citekey": key.span(1), "entrytype": head.span("type")}
        if not self.text[self.at : self.at + 200].lstrip().startswith((",", closer)):
            raise self.source.error(f"a comma is missing after the key {key[1][:40]}")
        children = self._fields(closer)
        fields = {"citekey": key[1], "entrytype": kind}
        return Node("entry", fields, children, (start, self.at), spans, key="citekey", ordered=False)

    def _skip(self, nodes: list[Node]) -> str:
        """Pass commas and comments, and return them."""
        start = self.at
        while gap := _GAP.match(self.text, self.at):
            self.at = gap.end()
            if not gap[1]:
                break
            nodes.append(comment(gap[1].lstrip("%"), gap.span(1), lane=FREE))
        return self.text[start : self.at]

    def _fields(self, closer: str) -> list[Node]:
        nodes: list[Node] = []
        names: set[str] = set()
        while True:
            parted = "," in self._skip(nodes) or not names
            if self.text.startswith(closer, self.at):
                self.at += 1
                return nodes
            if not (match := _FIELD.match(self.text, self.at)):
                rest = self.text[self.at : self.at + 30].partition("\n")[0]
                ended = rest.startswith("@") or not rest
                raise self.source.error("an entry is never closed" if ended else f"expected a field at {rest!r}")
            if not parted:
                raise self.source.error(f"a comma is missing before the field {match[1][:40]}")
            name, self.at = match[1].lower(), match.end()
            value = self._value()
            if name in _PEOPLE and type(value) is str:
                value = _names(value)
            spans = {VALUE: (match.end(), self.at)}
            # Of two fields of one name, the first counts.
            fields = {VALUE: value, "ignored": name in names or None}
            span = match.start(), self.at
            nodes.append(Node("field", fields, (), span, spans, name=name, weight=0, derived=_FROM_MACROS))
            names.add(name)

    def _value(self) -> Any:
        pieces: list[str | Macro] = []
        while True:
            piece: str | Macro
            if match := _PIECE.match(self.text, self.at):
                piece, self.at = match[match.lastindex or 0], match.end()
                if match[3] and not match[3].isdecimal():
                    piece = Macro(match[3].lower())
                    self.used.add(piece.name)
                    piece = self.texts.get(piece.name, piece)
            elif self.text.startswith(("{", '"'), self.at):
                start, self.at = self.at, self._closing(self.at)
                piece = _ACCENT.sub(r"\\\1\2", self.text[start + 1 : self.at - 1])
            else:
                raise self.source.error("a field has no value")
            if isinstance(piece, str) and pieces and isinstance(pieces[-1], str):
                pieces[-1] += piece
            else:
                pieces.append(piece)
            if not (join := _JOIN.match(self.text, self.at)):
                break
            self.at = join.end()
        self.joined = pieces[0] if len(pieces) == 1 and isinstance(pieces[0], str) else None
        if self.joined is not None:
            return unicodedata.normalize("NFC", re.sub(r"[ \t\n]+", " ", self.joined).strip(" "))
        return tuple(re.sub(r"\s+", " ", piece) if isinstance(piece, str) else piece for piece in pieces)

    def _closing(self, start: int) -> int:
        """Return the end of the braces or quotes that open at an offset."""
        depth, quoted = 0, self.text[start] == '"'
        for match in _DELIMITER.finditer(self.text, start + quoted):
            depth += (match[0] == "{") - (match[0] == "}")
            if depth < 0 or (match[0] == "\n" and self.text[max(start - 7, 0) : start].lower() != "comment"):
                break
            if not depth and match[0] == ('"' if quoted else "}"):
                return match.end()
        raise self.source.error(f"a {self.text[start]} is never closed")


@remembered
def _names(text: str) -> Tokens:
    return Tokens(_people(text))


def _people(text: str) -> Iterator[str]:
    """Yield each name as "von Last, Jr, First"."""
    parts: list[list[str]] = [[]]
    word, depth = "", 0
    for piece in (*_IN_NAMES.findall(text), " "):
        depth += (piece == "{") - (piece == "}")
        if depth > 0 or not (piece in ",~" or piece.isspace()):
            word += piece
            continue
        if word.lower() == "and":
            yield _name(parts)
            parts = [[]]
        elif word:
            parts[-1].append(word)
        if piece == ",":
            parts.append([])
        word = ""
    yield _name(parts)


def _name(parts: list[list[str]]) -> str:
    if len(parts) == 1 and len(words := parts[0]) > 1:
        last = next((n for n, word in enumerate(words) if _is_particle(word)), len(words) - 1)
        parts = [words[last:], words[:last]]
    return ", ".join(squeeze(" ".join(part)) for part in parts).removesuffix(", ")


def _is_particle(word: str) -> bool:
    """Whether a word starts in lower case, as "van" does. Braces hide the case, unless they hold an accent."""
    if word.startswith("{") and not word.startswith("{\\"):
        return False
    return next((letter for letter in re.sub(r"\\[A-Za-z][ {]", "", word) if letter.isalpha()), "").islower()
