"""A CIF file as a tree: blocks, items named by their tags, and loops as tables of rows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, partial
from itertools import zip_longest

from docfidelity.core import (
    VALUE,
    Breach,
    Difference,
    Node,
    Packed,
    Range,
    Source,
    Tokens,
    Value,
    comment,
    opaque,
    squeeze,
    tell_as_one,
)
from docfidelity.core.diff.sequences import common_ends
from docfidelity.readers.blocks.headers import fold_at_headers
from docfidelity.readers.cif.syntax import Block, Item, Literal, Loop, Parser, Row, scalar, unquote
from docfidelity.readers.syntax import Word

ALIASES = "@aliases"
"""The tags of a block that are read as others, though a program that looks for those will not find them."""
NULL = ("?", ".")
"""The values that mean unknown and inapplicable."""
BLOCK_HEAD = re.compile(r"(?im)^[ \t]*data_\S*[ \t]*(?:$|#|_|loop_)")
"""Matches the `data_` line that opens a block."""
_HEADER = re.compile(r"(?im)^[ \t]*+(?>(?:loop_|_\S++)[ \t]*+)++$")
_TAG_LINE = re.compile(r"(?m)^[ \t]*_[A-Za-z\[]\S+(?:[ \t]*$|[ \t]+[^\s=])")
# Version 1.10 is not 1.1, and the entry 1E10 is no number.
_NAMING = re.compile(
    r"[._](?:id|label|version|code|coden_[a-z]+|doi|symbol|phone|fax|accession|site_symmetry)(?:_?[0-9]|_[adh]|_number)?$"
)
# The tags whose values are running text.
_PROSE = re.compile(
    r"""
    title|details|descri|[._]name|comment|abstract|address|remark|keywords
    |publ_section|source|method|[._]text$|footnote|scheme|treatment|formula_(?!units|weight)
    |_(?:refinement|solution|reduction|collection|graphics)$  # the programs that were used
    """,
    re.VERBOSE,
)
_SPACES = re.compile("[ \n]+")
_WORDY = re.compile(r"\w")
_FILLED_LINES = re.compile(r"(?m)^.*\S")


def looks_like_cif(source: Source) -> bool:
    """Whether a file opens a data block near its start, and has a tag in it."""
    head = BLOCK_HEAD.search(source.head)
    if not head or not _TAG_LINE.search(source.head, head.start()):
        return False
    return sum(bool(line.strip()) and line.lstrip()[0] != "#" for line in source.head[: head.start()].split("\n")) < 4


class Reader:
    """Builds the tree. A domain overrides what its dictionary knows better."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._parser = Parser(source)
        self._converters: dict[Callable[[str], Value], Callable[[str], Value]] = {}

    def tag(self, written: str) -> str:
        return written.lower()

    def category(self, tags: Sequence[str]) -> str:
        """Return the name of a loop, whatever the order of its columns."""
        if dotted := Counter(tag[1 : tag.index(".")] for tag in sorted(tags) if "." in tag):
            return dotted.most_common(1)[0][0]
        first = min(tags)
        return first[: common_ends(first, max(tags))[0]].rpartition("_")[0][1:] or first[1:]

    def column(self, category: str, tag: str) -> str:
        return tag[len(category) + 2 :] if tag.startswith((f"_{category}.", f"_{category}_")) else tag

    def converter(self, tag: str) -> Callable[[str], Value]:
        """Return the function that reads the values of a tag."""
        return _name if _NAMING.search(tag) else _prose if _PROSE.search(tag) else _data

    def finish(self, block: Node) -> None:
        """Give the rows of a block their keys, and say which tables have no order."""

    def read(self) -> Node:
        whole = self._parser.read()
        if whole.strays and not whole.parts:
            raise self._source.error("no data block and no tag, so this is no CIF file", whole.strays[0].start)
        return self._block(whole)

    def _block(self, block: Block) -> Node:
        children = [
            self.item(part)
            if isinstance(part, Item)
            else self.table(part)
            if isinstance(part, Loop)
            else self._block(part)
            for part in block.parts
        ]
        children += [comment(note.text.strip("#"), note.span) for note in block.comments if _WORDY.search(note.text)]
        children += [opaque(squeeze(stray.text), stray.span) for stray in block.strays]
        children.sort(key=Node.extent)
        node = Node("document", {}, children, (0, len(self._source.text)), weight=0, ordered=False, meta=self)
        if head := block.head:
            node.kind, node.key = "block" if head.text[0] in "dD" else "frame", "name"
            node.fields, node.spans = {"name": head.text[5:].lower()}, {"name": head.span}
            node.span = head.start, max([block.end, *(note.end for note in block.comments[-1:])])
        tags = [token for part in block.parts if not isinstance(part, Block) for token in _tag_tokens(part)]
        if aliases := frozenset(text for token in tags if self.tag(text := token.text.lower()) != text):
            node.fields = {**node.fields, ALIASES: aliases}
        node.derived = {ALIASES: node.kind}
        self.finish(node)
        return node

    def item(self, item: Item) -> Node:
        tag, token = self.tag(item.tag.text), item.value
        if token is None:
            return Node("item", span=item.tag.span, name=tag, meta=item)
        value, span = self.converter(tag)(token.text), (item.tag.start, token.end)
        if isinstance(value, Tokens):
            return Packed("item", value, 0, partial(self._lines, token), span=span, name=tag, meta=item)
        return Node("item", {VALUE: value}, (), span, {VALUE: token.span}, name=tag, meta=item)

    def _lines(self, token: Word) -> list[Node]:
        inner = unquote(token.text)
        at = token.start + token.text.index(inner, 1)
        return [
            Node("line", {VALUE: match[0]}, span=(at + match.start(), at + match.end()), weight=0)
            for match in _FILLED_LINES.finditer(inner)
        ]

    def table(self, loop: Loop) -> Node:
        tags = [self.tag(token.text) for token in loop.tags]
        category = self.category(tags)
        columns, seen = [], Counter[str]()
        for name in (self.column(category, tag) for tag in tags):
            seen[name] += 1
            columns.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
        convert = [self._converters.setdefault(one, cache(one)) for one in map(self.converter, tags)]
        rows, spans = [], partial(self._value_spans, columns)
        for values, start, end in loop.rows:
            fields = {name: read(value) for name, read, value in zip(columns, convert, values, strict=False)}
            rows.append(row := Node("row", fields, (), (start, end), partial(spans, start, end)))
            if len(values) != len(columns):
                fields["(surplus)"], row.meta = " ".join(values[len(columns) :]) or "too few values", len(values)
        span = loop.start, loop.rows[-1].end if rows else loop.header[1]
        # The values as written are needed again only to turn a single row into items.
        kept = loop._replace(rows=loop.rows if len(rows) == 1 else [])
        header = {} if rows else {"columns": frozenset(columns)}
        return Node("table", header, rows, span, name=category, weight=0 if rows else 1, meta=kept)

    def _value_spans(self, columns: list[str], start: int, end: int) -> dict[str, Range]:
        return {name: token.span for name, token in zip(columns, self._parser.tokens(start, end), strict=False)}

    def tags_of(self, table: Node) -> list[str]:
        return [self.tag(token.text) for token in table.note(Loop).tags]

    def as_items(self, table: Node) -> list[Node]:
        (row,) = table.note(Loop).rows
        values = self._parser.tokens(row.start, row.end)
        nodes = [self.item(Item(*pair)) for pair in zip_longest(table.note(Loop).tags, values)]
        for node in nodes:
            node.span = value.span if (value := node.note(Item).value) else None
        return nodes

    def as_table(self, items: list[Node]) -> Node:
        tags, values = zip(*(node.note(Item) for node in items), strict=True)
        row = Row([value.text for value in values], tags[0].start, values[-1].end)
        table = self.table(Loop(row.start, list(tags), [row]))
        (node,) = table.children
        node.spans = dict(zip(node.fields, (value.span for value in values), strict=True))
        return table


def _tag_tokens(part: Item | Loop) -> list[Word]:
    return [part.tag] if isinstance(part, Item) else part.tags


def _name(written: str) -> Value:
    text = _unwrapped(written)
    return Literal(text) if text in NULL and text != written else text


def _prose(written: str) -> Value:
    text = _unwrapped(written)
    return scalar(written) if " " not in text else text


def _unwrapped(written: str) -> str:
    return _SPACES.sub(" ", unquote(written)).strip(" ")


def _data(written: str) -> Value:
    """Read a value. One of several lines, such as an embedded file, is compared line by line."""
    if "\n" in written and written[0] not in "[{" and len(lines := _FILLED_LINES.findall(unquote(written))) > 1:
        return Tokens(lines)
    return scalar(written)


def align(old: Node, new: Node) -> tuple[Node, Node]:
    """Give one shape to the tags that one side has in a loop and the other as plain items."""
    if not (old.find_note(Reader) and new.find_note(Reader)):
        return old, new
    sides = [list(old.children), list(new.children)]
    blocks = [{n: node for n, node in enumerate(side) if node.find_note(Reader)} for side in sides]
    named = {node.get("name"): n for n, node in blocks[1].items()}
    for i, block in blocks[0].items():
        j = next(iter(blocks[1])) if len(blocks[0]) == len(blocks[1]) == 1 else named.get(block.get("name"))
        if j is not None:
            sides[0][i], sides[1][j] = align(block, blocks[1][j])
    readers = old.note(Reader), new.note(Reader)
    reshaped = False
    for mine, other in ((0, 1), (1, 0)):
        items = {node.label: node for node in sides[other] if node.kind == "item" and node.note(Item).value}
        shared = {node.name for node in sides[other] if node.kind == "table"}
        for table in [node for node in sides[mine] if node.kind == "table" and node.name not in shared]:
            loose = [items.pop(tag) for tag in readers[mine].tags_of(table) if tag in items]
            if not (loose and table.children) or table.children[0].find_note(int) is not None:
                continue
            reshaped = True
            if mine and len(table.children) == 1:
                at = sides[mine].index(table)
                sides[mine][at : at + 1] = readers[mine].as_items(table)
            else:
                twin = readers[other].as_table(sorted(loose, key=Node.extent))
                twin.ordered, twin.children[0].key = table.ordered, table.children[0].key
                sides[other] = [*(node for node in sides[other] if node not in loose), twin]
    rebuilt = Node.restated if reshaped else Node.replace
    return rebuilt(old, children=sides[0]), rebuilt(new, children=sides[1])


def subject(difference: Difference) -> str:
    """Return the tag that a difference is about, with underscores for its dots. For a whole row it is the loop's."""
    if table := difference.place.ancestor("table"):
        return f"_{table.name}_{difference.field}" if difference.field else f"_{table.name}"
    return item.label.replace(".", "_") if (item := difference.place.ancestor("item")) else ""


def review(differences: list[Difference]) -> list[Difference]:
    """Tell as one change what a loop's header did to its rows, and what a lost or added value did to its row."""
    return tell_as_one(fold_at_headers(differences, _HEADER), _row_or_column)


def _row_or_column(cell: Difference) -> Hashable:
    row, new_row, table, new_table = cell.old.node, cell.new.node, cell.old.parent, cell.new.parent
    if not (cell.field and row and new_row and table and new_table and row.kind == "row"):
        return None
    if row.find_note(int) or new_row.find_note(int):
        return row
    return (table, cell.field) if None in (cell.before, cell.after) and _tags(table) != _tags(new_table) else None


def _tags(table: Node) -> list[str]:
    return [token.text.lower() for token in table.note(Loop).tags]


def blocks(root: Node) -> Iterator[Node]:
    """Yield the root and every block and frame below it."""
    yield root
    for child in root.children:
        if child.kind in ("block", "frame"):
            yield from blocks(child)


def tables(block: Node) -> dict[str, Sequence[Node]]:
    """Return the rows of each loop of a block."""
    return {node.label: node.children for node in block.children if node.kind == "table"}


def syntax_breaches(block: Node) -> Iterator[Breach]:
    """Yield the breaches of CIF's own rules in a block, such as a value without a tag."""
    seen = set()
    for node in block.children:
        if node.kind == "opaque":
            yield Breach("value-has-tag", f"no tag stands before {node.fields[VALUE][:40]!r}", node)
        elif node.kind == "item" and not node.note(Item).value:
            yield Breach("tag-has-value", f"{node.name} has no value", node)
        elif node.kind == "table" and (row := next((row for row in node.children if row.find_note(int)), None)):
            message = f"a row of {node.name} has {row.note(int)} values for {len(node.note(Loop).tags)} tags"
            yield Breach("loop-is-whole", message, row, about=node.name)
        for token in (
            [node.note(Item).tag] if node.kind == "item" else node.note(Loop).tags if node.kind == "table" else ()
        ):
            if (tag := block.note(Reader).tag(token.text)) in seen:
                yield Breach("tag-is-unique", f"{tag} occurs twice in one block", node, span=token.span)
            seen.add(tag)
