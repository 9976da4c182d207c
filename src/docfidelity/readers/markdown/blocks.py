"""The blocks of a Markdown file, as nodes with exact places."""

from __future__ import annotations

import enum
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs

from docfidelity.core import FREE, VALUE, Node, Range, Severity, Source, Tokens, comment, show, squeeze
from docfidelity.core.errors import UnreadableDocument
from docfidelity.readers.data.tree import OBJECT
from docfidelity.readers.data.yaml import read_yaml
from docfidelity.readers.markdown.inline import Inlines
from docfidelity.readers.markdown.parser import block_parser
from docfidelity.readers.markdown.tags import comment_text
from docfidelity.readers.prose.words import PARAGRAPH, Prose, Words

if TYPE_CHECKING:
    from markdown_it.token import Token

_WINDOW = 20_000  # the parser's tokens take fifty times the memory of their text, so it gets a piece at a time
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*+\n(?![ \t]*+\n)((?:.*+\n)*?)(?:\1|\.\.\.)[ \t]*+(?![^\n])")
_DERIVED = {"start": "list"}  # a lost first item also changes the first number
_TASK = re.compile(r"\[([ xX])\]\s+")
_ALERT = re.compile(r"\[!(\w+)\][ \t]*(?:\n\s*|$)")
_COMMENT = re.compile(r"<!--((?>[^-]++|-(?!->))*+)-->\s*+")
_PIPE = re.compile(r"(?<!\\)\|")
_PREFIX = re.compile(r"[\s>]*+")
_EXACT_HTML = re.compile(r"(?i)<(?:pre|textarea|script|style)\b|<[^<>]*white-space\s*:\s*(?:pre|break)")
_GRID = re.compile(r"\+(?>[-=:]{2,}+\+)++[ \t]*+\n")  # the top of a table that Pandoc reads by its columns
_MODULE = re.compile(r"""import\s++(?:[\w{*][\w\s{},*]{0,400}?\sfrom\s++)?["'“‘]|export\s++const\s++\w++\s*+=""")
# A line end counts where it ends a statement or a comment.
_CODE_TOKEN = re.compile(r""""[^"\n]*+"|'[^'\n]*+'|`[^`]*+`|//.*+|\w++|\S|(?<!;)\n(?=(?:im|ex)port\b)""")


class Lines(Tokens):
    """Lines that are compared exactly, such as code."""

    __slots__ = ()

    def __str__(self) -> str:
        return "\n".join(self.items)

    def grade(self, removed: Sequence[Any], added: Sequence[Any]) -> Severity | None:
        before, after = ([show(line).rstrip() for line in side] for side in (removed, added))
        continued = any(line.endswith("\\") for line in before)  # a space after it ends the command
        return Severity.MINOR if before == after and not continued else Severity.CRITICAL


@attrs.frozen(weakref_slot=False)
class _LevelMarks:
    """A heading's `spans`, in a fraction of the memory of a dictionary."""

    start: int
    end: int

    def __call__(self) -> dict[str, Range]:
        return {"level": (self.start, self.end)}


class State(enum.Enum):
    """The note on a block."""

    OPEN = "a code block whose fence is never closed"
    USED = "a definition that a link uses"


class Marker(NamedTuple):
    """The note on a list's item: its number, if it has one."""

    number: int | None


class Findings(NamedTuple):
    """The note on a root: what `validate` needs to know, each with its place."""

    fragments: list[tuple[str, Range]]
    footnotes: list[tuple[str, Range]]
    dangling: list[tuple[str, Range]]
    open_fences: list[Node]
    long_rows: list[Node]
    text: str


def settings(source: Source, span: Range, name: str) -> Node | None:
    """Return a part of a file as a named node, if it is a YAML mapping."""
    try:
        node = read_yaml(source, span)
    except UnreadableDocument:
        return None
    return node.replace(name=name) if node.kind == OBJECT else None


def _toml_settings(source: Source, span: Range, name: str) -> Node | None:
    from docfidelity.readers.data.toml import read_toml

    try:
        node = read_toml(Source("\n" * span[0] + source.text[slice(*span)], limits=source.limits))
    except UnreadableDocument:
        return None
    return node.replace(name=name)


def body_start(source: Source) -> int:
    """Return the offset at which a file's front matter ends, or 0."""
    match = _FRONT_MATTER.match(source.text)
    return match.end() if match and match[2].strip() else 0


class Page:
    """One Markdown file. `text` stands in for the source's, with parts blanked out but every offset kept.

    With `breaks` each line end in a paragraph counts, and with `steps` so does a list's being marked `*` or `1)`.
    """

    def __init__(
        self, source: Source, prose: Prose, *, text: str | None = None, breaks: bool = False, steps: bool = False
    ) -> None:
        self.source, self.prose, self.steps = source, prose, steps
        self.text = source.text if text is None else text
        self.inlines = Inlines(prose, breaks)
        self.front_matter, self.body = self._front_matter()
        self.footnotes: list[Node] = []
        self.open_fences: list[Node] = []
        self.long_rows: list[Node] = []
        self._definitions: dict[Range, tuple[str, dict[str, Any]]] = {}
        # A link may come before its definition, and in another part.
        self._whole = self._parse(self.body, len(self.text)) if "]:" in self.text else None

    def blocks(self, start: int | None = None, end: int | None = None) -> list[Node]:
        start, end = self.body if start is None else start, len(self.text) if end is None else end
        if self._whole:
            whole = (start, end) == (self.body, len(self.text))
            return (self._whole if whole else self._parse(start, end)).blocks()
        nodes: list[Node] = []
        for first, last in self.source.pieces:
            self._add_blocks(nodes, max(start, first), min(end, last))
        return nodes

    def _add_blocks(self, nodes: list[Node], start: int, end: int) -> None:
        window = _WINDOW
        while start < end:
            stop = self.text.find("\n\n", start + window, end) + 1 or end
            part = self._parse(start, stop)
            resume = end if stop == end else part.drop_last()
            window = _WINDOW if resume > start else 4 * (stop - start)
            for node in part.blocks():
                _append(nodes, node)
            start = resume

    def words(self, start: int, end: int) -> Words:
        return self.inlines.words(self.text[start:end], range(start, end))

    def root(self, children: Sequence[Node], *, used: bool = False) -> Node:
        """Return the root of a document, once all of its blocks have been read.

        With `used` it also holds the definitions that links use, which only this package's `align` can compare.
        """
        inlines, definitions = self.inlines, []
        for span, (label, target) in sorted(self._definitions.items()):
            state = State.USED if label in inlines.used and inlines.references[label]["span"] == span else None
            if used or not state:
                fields = {"label": label.lower(), "target": target["href"], "title": squeeze(target["title"]) or None}
                definitions.append(
                    Node("definition", fields, span=span, key="label", lane=FREE, weight=0.1, meta=state)
                )
        front = [self.front_matter] if self.front_matter else []
        meta = Findings(
            inlines.fragments, inlines.footnotes, inlines.dangling, self.open_fences, self.long_rows, self.text
        )
        nodes = [*front, *children, *self.footnotes, *definitions]
        return Node("document", children=nodes, span=(0, len(self.text)), weight=0, meta=meta)

    def _front_matter(self) -> tuple[Node | None, int]:
        if not (match := _FRONT_MATTER.match(self.source.text)) or not match[2].strip():
            return None, 0
        node = (settings if match[1] == "---" else _toml_settings)(self.source, match.span(2), "front_matter")
        if node is None:
            lines = list(re.finditer(r"(?m)^.*\S", self.source.text[: match.end(2)]))[1:]
            value = Tokens((line[0] for line in lines), [line.span() for line in lines])
            node = Node("front_matter", {VALUE: value})
        return node.replace(span=match.span(), severity=Severity.MAJOR), match.end()

    def _parse(self, start: int, end: int) -> _Part:
        text, depth = self.text[start:end], self.source.limits.max_depth + 1
        tokens: list[Token] = []
        env: dict[str, Any] = {}
        parser = block_parser(depth)
        parser.block.parse(text + "\n" * (not text.endswith("\n")), parser, env, tokens)
        part = _Part(self, tokens, [*accumulate((len(line) + 1 for line in text.split("\n")), initial=start)], end)
        repeated = ((definition["label"], definition) for definition in env.get("duplicate_refs", ()))
        for label, definition in (*env.get("references", {}).items(), *repeated):
            definition["span"] = part.span(definition["map"])
            self.inlines.references.setdefault(label, definition)
            if (
                self.inlines.references[label]["span"][1] != definition["span"][1]
                or self.inlines.references[label] is definition
            ):
                self._definitions[definition["span"]] = label, definition
        return part


class _Part:
    """Turns the parser's flat tokens into nodes. `lines` has the offset of each line."""

    def __init__(self, page: Page, tokens: list[Token], lines: list[int], end: int) -> None:
        self._page, self._text, self._tokens, self._lines, self._end = page, page.text, tokens, lines, end
        self._at = 0

    def blocks(self) -> list[Node]:
        self._at = 0
        return self._blocks(0)

    def drop_last(self) -> int:
        """Forget the last block, which may go on beyond this part, and return where it starts."""
        while self._tokens:
            token = self._tokens.pop()
            if token.level == 0 and token.map:
                return self._line(token.map[0])
        return self._lines[0]

    def span(self, lines: Sequence[int] | None, floor: int = 0) -> Range:
        """Return the place of some lines without the white space round them, starting no earlier than `floor`."""
        assert lines is not None
        start, end = max(floor, self._line(lines[0])), self._line(lines[1])
        text = self._text[start:end]
        return start + len(text) - len(text.lstrip()) if text.strip() else start, start + len(text.rstrip())

    def _line(self, number: int) -> int:
        return min(self._lines[min(number, len(self._lines) - 1)], self._end)

    def _blocks(self, floor: int) -> list[Node]:
        nodes: list[Node] = []
        while self._at < len(self._tokens):
            token = self._tokens[self._at]
            self._at += 1
            if token.nesting < 0:
                break
            if token.level + 1 > self._page.source.limits.max_depth:
                self._page.source.check_depth(token.level + 1, self.span(token.map)[0])
            for node in self._block(token, floor):
                _append(nodes, node)
        return nodes

    def _block(self, token: Token, floor: int) -> Sequence[Node]:
        kind = token.type
        if kind == "paragraph_open" and _MODULE.match(self._tokens[self._at].content):
            return [self._module()]
        if kind == "paragraph_open" and _GRID.match(self._tokens[self._at].content):
            self._at += 2
            return [self._code(self._tokens[self._at - 2], self.span(token.map, floor))]
        if kind == "paragraph_open":
            words = self._inline()
            return [Node(PARAGRAPH, children=words.sentences(), span=words.span, weight=0)] if words.items else []
        span = self.span(token.map, floor)
        if kind == "heading_open":
            fields = {VALUE: self._inline(), "level": int(token.tag[1])}
            marks = (
                self._text.find(token.markup, *span) if token.markup[0] == "#" else self._text.rfind("\n", *span) + 1
            )
            level = _LevelMarks(marks, marks + len(token.markup) if token.markup[0] == "#" else span[1])
            return [Node("heading", fields, span=span, spans=level)]
        if kind in ("bullet_list_open", "ordered_list_open"):
            return [self._list(token, span, floor)]
        if kind == "list_item_open":
            return [self._item(token, span)]
        if kind == "blockquote_open":
            alert, place = self._opening(_ALERT)
            children = self._blocks(self._text.find(">", *span) + 1)
            return [Node("quote", {"alert": alert}, children, span, {"alert": place}, weight=0 if children else 0.1)]
        if kind == "admonition_open":
            title = self._inline(closed=False)
            return [Node("admonition", {"title": title}, self._blocks(0), span)]
        if kind == "footnote_reference_open":
            label = token.meta["label"].lower()
            children = _hoisted(self._blocks(self._text.find("]:", *span) + 2))
            self._page.footnotes.append(
                Node("footnote", {"label": label}, children, span, key="label", weight=0, lane=FREE)
            )
            return []
        if kind == "table_open":
            return [self._table(token, span)]
        if kind == "html_block":
            return list(self._html(token, span))
        if kind == "hr":
            return [Node("rule", span=span, weight=0.1)]
        return [self._code(token, span)]

    def _places(self, content: str, lines: Sequence[int] | None) -> Sequence[int]:
        """Return the offset of each character of some content, from which container marks may have been taken."""
        assert lines is not None
        start, end = self._line(lines[0]), self._line(lines[1])
        if (at := self._text.rfind(content, start, end)) >= 0:
            return range(at, at + len(content))
        places: list[int] = []
        for number, line in enumerate(content.split("\n"), lines[0]):
            body, end = line.lstrip(), self._line(number + 1)
            at = max(self._text.rfind(body, self._line(number), end), self._line(number))
            places += [at] * (len(line) - len(body))
            places += (min(n, self._end - 1) for n in range(at, at + len(body) + 1))
        return places

    def _module(self) -> Node:
        """Read the `import` or `export` statements of MDX, which are no prose."""
        token = self._tokens[self._at]
        self._at += 2
        places, match = self._places(token.content, token.map), list(_CODE_TOKEN.finditer(token.content))
        spans = [(places[one.start()], places[one.end() - 1] + 1) for one in match]
        items = (f'"{one[0][1:-1]}"' if len(one[0]) > 1 and one[0][0] == "'" else one[0] for one in match)
        return Node("html", {VALUE: Tokens(items, spans)}, span=(spans[0][0], spans[-1][1]))

    def _inline(self, *, closed: bool = True) -> Words:
        token = self._tokens[self._at]
        self._at += 1 + closed
        skipped = token.meta.get("skipped", 0)
        return self._page.inlines.words(token.content[skipped:], self._places(token.content, token.map)[skipped:])

    def _opening(self, pattern: re.Pattern[str]) -> tuple[str | None, Range]:
        """Take a mark from the start of the paragraph that comes next, and return its name and its place."""
        opening, *rest = self._tokens[self._at : self._at + 2]
        if opening.type != "paragraph_open" or not (match := pattern.match(rest[0].content)):
            return None, (0, 0)
        rest[0].meta["skipped"] = match.end()
        places = self._places(rest[0].content, rest[0].map)
        return match[1].lower(), (places[0], places[match.end(1)] + 1)

    def _list(self, token: Token, span: Range, floor: int) -> Node:
        fields: dict[str, Any] = {"start": int(token.attrs.get("start", 1))} if token.tag == "ol" else {}
        if self._page.steps and token.markup in "*)":
            fields["stepwise"] = True
        return Node("list", fields, self._blocks(floor), span, weight=0, derived=_DERIVED)

    def _item(self, token: Token, span: Range) -> Node:
        marker = token.info + token.markup
        task, place = self._opening(_TASK)
        children = _hoisted(self._blocks(self._text.find(marker, *span) + len(marker)))
        node = Node(
            "item",
            children=children,
            span=span,
            weight=0 if children else 0.1,
            meta=Marker(int(token.info) if token.info else None),
        )
        if task:
            node.fields, node.spans = {"task": "done" if task == "x" else "open"}, {"task": place}
        return node

    def _table(self, token: Token, span: Range) -> Node:
        assert token.map
        first, last = token.map
        aligns = []
        while (inner := self._tokens[self._at]).type != "table_close":
            aligns += [str(inner.attrs.get("style", ":none")).partition(":")[2]] if inner.type == "th_open" else []
            self._at += 1
        self._at += 1
        rows = [self._row("row", self.span((n, n + 1)), len(aligns)) for n in range(first + 2, last)]
        header = self._row("header", self.span((first, first + 1), span[0]), len(aligns))
        fields = {"align": tuple(aligns) if set(aligns) != {"none"} else None}
        return Node("table", fields, [header, *rows], span, {"align": self.span((first + 1, first + 2))}, weight=0)

    def _row(self, kind: str, span: Range, columns: int) -> Node:
        text = self._text
        prefix = _PREFIX.match(text, *span)
        start = prefix.end() if prefix and self._tokens[self._at - 1].level else span[0]
        pipes = [match.start() for match in _PIPE.finditer(text, start, span[1])]
        bounds = list(zip([start, *(pipe + 1 for pipe in pipes)], [*pipes, span[1]], strict=True))
        bounds = bounds[1:] if pipes and pipes[0] == start else bounds
        while len(bounds) > columns and not text[slice(*bounds[-1])].strip():
            bounds.pop()
        cells = [self._cell(*bound) for bound in (*bounds, *[(span[1], span[1])] * (columns - len(bounds)))]
        row = Node(kind, children=cells, span=span)
        if len(cells) > columns:
            self._page.long_rows.append(row)
        return row

    def _cell(self, start: int, end: int) -> Node:
        content = self._text[start:end]
        places: Sequence[int] = range(start, end)
        if "\\|" in content:
            places = [at for at in places if not self._text.startswith("\\|", at)]
            content = content.replace("\\|", "|")
        lead = len(content) - len(content.lstrip())
        words = self._page.inlines.words(content.strip(), places[lead:])
        return Node("cell", {VALUE: words}, span=(start, end), spans={VALUE: (start, end)}, weight=0)

    def _exact(self, content: str, first: int) -> Lines:
        lines = content.removesuffix("\n").split("\n") if content else []
        starts = [self._line(n) for n in range(first, first + len(lines) + 1)]
        ends = [end - (self._text[end - 1] == "\n") for end in starts[1:]]
        return Lines(lines, [(start, max(start, end)) for start, end in zip(starts, ends, strict=False)])

    def _code(self, token: Token, span: Range) -> Node:
        assert token.map
        fenced = token.type == "fence"
        lines = self._exact(token.content, token.map[0] + fenced)
        node = Node("code", {"info": squeeze(token.info) or None, VALUE: lines}, span=span, spans={VALUE: span})
        if not fenced:
            node.span = self._line(token.map[0]), span[1]
        elif token.map[1] - token.map[0] < len(lines.items) + 2:
            node.meta = State.OPEN
            self._page.open_fences.append(node)
        return node

    def _html(self, token: Token, span: Range) -> Iterator[Node]:
        assert token.map
        content = token.content.strip()
        if _EXACT_HTML.search(content) and not _COMMENT.fullmatch(content):
            yield Node("html", {VALUE: self._exact(token.content, token.map[0])}, span=span)
            return
        places, at = self._places(content, token.map), 0
        while match := _COMMENT.match(content, at):
            yield comment(comment_text(match[1]), (places[at], places[match.end(1) + 2] + 1))
            at = match.end()
        if rest := content[at:]:
            words = self._page.inlines.html(rest, places[at:])
            yield Node("html", {VALUE: words}, span=words.span)


def _hoisted(blocks: list[Node]) -> list[Node]:
    return [*blocks[0].children, *blocks[1:]] if blocks and blocks[0].kind == PARAGRAPH else blocks


def _append(nodes: list[Node], node: Node) -> None:
    """Add a block. Two lists that only another mark parts become one, in which that place is a small difference."""
    last = nodes[-1] if nodes else node
    if last is node or not last.kind == node.kind == "list" or last.fields.keys() != node.fields.keys():
        nodes.append(node)
        return
    assert last.span and node.span and isinstance(last.children, list)
    head, *rest = node.children
    last.children += [head.replace(fields={**head.fields, "restart": node.fields.get("start", True)}), *rest]
    last.span = last.span[0], node.span[1]
