"""Reads the source of a cell: as Python among IPython's magics, as Markdown, or as exact lines."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from docfidelity.core import VALUE, Node, Range, Severity, Source, Tokens, UnreadableDocument
from docfidelity.domains.notebook.strings import Text
from docfidelity.readers.embedded import embedded
from docfidelity.readers.markdown import read_markdown
from docfidelity.readers.prose import Prose
from docfidelity.readers.python import Names, read_module

PYTHON, MARKDOWN, LINES = "python", "markdown", "lines"
_PROSE = Prose(spacing=True)
_CELL_MAGIC = re.compile(r"\s*(%%(\w+).*)")
_RUN_AS_PYTHON = ("time", "timeit", "capture", "prun", "debug")
_MAY_BE_IPYTHON = re.compile("[%!?;]")
_MAGIC = re.compile(
    r"""[ \t]*+(?P<magic>
        (?:(?P<targets>\w[\w.]*+(?>[ \t]*+,[ \t]*+\w[\w.]*+)*+)[ \t]*+=[ \t]*+)? [%!?] (?>\\\n|.)*+
        | [\w.*]++\?\??(?=[ \t]*+(?:\n|\Z))
    )""",
    re.VERBOSE,
)
_SIGN = re.compile(
    r"""(?P<comment>\#.*) | \\\n | \S(?<!["']) | \n
    | "{3}(?>[^"\\]|\\[\s\S]|"(?!""))*+"{3} | '{3}(?>[^'\\]|\\[\s\S]|'(?!''))*+'{3}
    | "(?>[^"\\\n]|\\[\s\S])*+" | '(?>[^'\\\n]|\\[\s\S])*+'
    """,
    re.VERBOSE,
)
_PIECE = re.compile(r"\w+|[ \t]+|.", re.DOTALL)


class Content(NamedTuple):
    """A source as it was read. The places are those in the notebook's file."""

    form: str
    root: Node
    text: Text
    names: Names | None = None
    fault: tuple[str, Range] | None = None
    """Why a code cell is no Python, and where."""
    locate: Callable[[int], int] = int
    """Turns a place in `names`, which is one in the cell's own text, into one in the file."""


class _Pieces(Tokens):
    __slots__ = ()

    def __str__(self) -> str:
        return "".join(self.items)


def words_of(text: Text) -> Tokens:
    """Return a whole source as one run of words, signs and white space."""
    spans = [piece.span() for piece in _PIECE.finditer(text.text.removesuffix("\n"))]
    return _Pieces((text.text[slice(*span)] for span in spans), spans).moved(text.locate)


def read_lines(text: Text) -> Content:
    nodes = []
    for line in re.finditer(r"[^\n]*\n|[^\n]+", text.text):
        start, end = line.start(), line.end() - line[0].endswith("\n")
        spans = [piece.span() for piece in _PIECE.finditer(text.text, start, end)]
        value = _Pieces((text.text[slice(*span)] for span in spans), spans)
        nodes.append(Node("line", {VALUE: value}, span=(start, end), weight=1 if spans else 0.1))
    return Content(LINES, embedded(Node(LINES, children=nodes, weight=0), text.locate), text)


def read_prose(text: Text, notebook: Source) -> Content:
    source = Source(text.text, limits=notebook.limits)
    try:
        root = read_markdown(source, _PROSE)
    except UnreadableDocument:
        return read_lines(text)
    if source.decoded.bom or any(root.walk("invalid")):
        return read_lines(text)
    return Content(MARKDOWN, embedded(root, _locator(text, source)), text)


def read_python(text: Text, notebook: Source) -> Content:
    source = Source(text.text, limits=notebook.limits)
    cell_magic = _CELL_MAGIC.match(source.text)
    if source.decoded.bom or (cell_magic and cell_magic[2] not in _RUN_AS_PYTHON):
        return read_lines(text)

    locate = _locator(text, source)
    magics, semicolon = _scan(source.text) if _MAY_BE_IPYTHON.search(source.text) else ([], None)
    code = Source(_without_magics(source.text, magics), limits=notebook.limits) if magics else source
    try:
        root, names = read_module(code)
    except (SyntaxError, ValueError) as error:
        start, end = source.line_span(getattr(error, "lineno", None) or 1)
        reason = re.sub(r" \(detected at line \d+\)| on line \d+", "", getattr(error, "msg", "it is no text"))
        return read_lines(text)._replace(fault=(reason, (locate(start), locate(end))))
    if magics:
        root = _with_magics(root, {magic.start("magic"): magic for magic in magics})
        bound = [name for magic in magics for name in re.findall(r"\w+", magic["targets"] or "")]
        names.bound.update(dict.fromkeys([*bound, *(cell_magic[1].split()[1:] if cell_magic else ())], 0))
    if semicolon:
        silence = Node("semicolon", span=semicolon, weight=0.1, lane="semicolon", severity=Severity.MAJOR)
        root = root.replace(children=[*root.children, silence])
    return Content(PYTHON, embedded(root, locate), text, names, locate=locate)


def _locator(text: Text, source: Source) -> Callable[[int], int]:
    """Return what turns an offset in a cell's text, whose line ends the reader has unified, into one in the file."""
    return (lambda offset: text.locate(source.to_raw(offset))) if "\r" in text.text else text.locate


def _scan(text: str) -> tuple[list[re.Match[str]], Range | None]:
    """Return the magics, which start where a statement may, and the place of a last `;`, which hides the result."""
    magics: list[re.Match[str]] = []
    last: re.Match[str] | None = None
    at = depth = 0
    starts_statement = True
    while at < len(text):
        if starts_statement and (magic := _MAGIC.match(text, at)):
            magics.append(magic)
            at, last = magic.end(), None
        if not (sign := _SIGN.search(text, at)):
            break
        at, depth = sign.end(), depth + (sign[0] in "([{") - (sign[0] in ")]}")
        starts_statement = sign[0] == "\n" and depth <= 0
        last = last if sign["comment"] or sign[0] == "\n" else sign
    return magics, last.span() if last and last[0] == ";" else None


def _without_magics(text: str, magics: list[re.Match[str]]) -> str:
    """Put a number as long in the place of each magic."""
    parts: list[str] = []
    at = 0
    for magic in magics:
        parts += text[at : magic.start("magic")], "0" * len(magic["magic"])
        at = magic.end()
    return "".join(parts) + text[at:]


def _with_magics(node: Node, magics: dict[int, re.Match[str]]) -> Node:
    if node.kind == "expression" and node.span and (magic := magics.get(node.span[0])):
        written = magic["magic"].rstrip(" \t")
        span = node.span[0], node.span[0] + len(written)
        if magic["targets"]:
            written = re.sub(r"[ \t]", "", magic["targets"]) + " = " + written.partition("=")[2].lstrip()
        return Node("magic", {VALUE: written}, span=span, spans={VALUE: span})
    return node.replace(children=[_with_magics(child, magics) for child in node.children]) if node.children else node
