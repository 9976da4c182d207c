"""Builds cells and metadata from a notebook's JSON. A member that is not understood stays as data."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from docfidelity.core import FREE, VALUE, Node, Range, Severity, Source, Value, show
from docfidelity.domains.notebook.outputs import attachment_node, output_nodes
from docfidelity.domains.notebook.schema import FIRST_WITH_IDS
from docfidelity.domains.notebook.sources import Content, read_lines, read_prose, read_python
from docfidelity.domains.notebook.strings import Text, pieces
from docfidelity.readers.data import ARRAY, NULL, OBJECT, SCALAR, member, read_json

# What a front end writes of its own accord, on a run or a save.
_VOLATILE = {"collapsed", "scrolled", "jupyter", "trusted", "execution", "ExecuteTime", "executionInfo", "outputId"}
_VOLATILE |= {"language_info", "display_name", "widgets", "signature", "interpreter"}
_SETTING, _TRACE = 0.1, 0.01  # the weights of metadata, and of what a run leaves


class Notebook(NamedTuple):
    """The note on the root."""

    data: Node
    is_python: bool
    minor: Value
    has_ids: bool
    is_upgraded: bool
    """Whether an edit has raised the minor version, so that its new ids are no change."""


class Cell(NamedTuple):
    """The note on a cell."""

    content: Content
    rest: list[Node]
    """The children that are not of its source."""


class _Members:
    """The members of an object, less those that have been taken."""

    def __init__(self, node: Node) -> None:
        self._node, self._taken = node, set[Node]()
        self.by_name = {part.name: part for part in node.children} if node.kind == OBJECT else {}

    def take(self, name: str, kind: str) -> Node | None:
        part = self.by_name.get(name)
        if part is None or part.kind != kind:
            return None
        self._taken.add(part)
        return part

    def take_text(self, name: str) -> list[Node] | None:
        part = self.by_name.get(name)
        strings = pieces(part)
        if part and strings is not None:
            self._taken.add(part)
        return strings

    def rest(self) -> list[Node]:
        if len(self._taken) == len(self._node.children):
            return []
        return [_setting(part) for part in self._node.children if part not in self._taken]


def read_notebook(source: Source, original: Notebook | None = None) -> Node:
    data = read_json(source, lenient=False)
    members = _Members(data)
    sheets = members.take("worksheets", ARRAY)
    holders = [_Members(sheet) for sheet in sheets.children] if sheets else [members]
    lists = [holder.take("cells", ARRAY) for holder in holders]
    if not (sheets or any(lists)) or not all(lists):
        raise source.error("it is no notebook: the JSON has no list of cells", 0)
    cells = [cell for cells in lists if cells for cell in cells.children]
    minor = members.take("nbformat_minor", SCALAR)
    has_ids = any(member(cell, "id") for cell in cells)
    version = minor and minor.fields[VALUE]
    upgraded = original is not None and _is_upgrade(original.minor, version, cells)
    notebook = Notebook(data, _is_python(data), version, has_ids, upgraded)
    reader = _CellReader(
        source,
        is_python=(original or notebook).is_python,
        keeps_ids=not (upgraded and original and not original.has_ids),
    )
    children = [*map(reader.cell, cells), *members.rest()]
    if sheets:
        children += [
            Node("worksheet", children=holder.rest(), span=sheet.span, weight=0, lane=FREE)
            for holder, sheet in zip(holders, sheets.children, strict=True)
        ]
    fields = {"nbformat_minor": original.minor if original and upgraded else notebook.minor}
    spans = {"nbformat_minor": minor.field_spans()[VALUE]} if minor else None
    return Node("notebook", fields, in_file_order(children), data.span, spans, weight=0, meta=notebook)


def _is_upgrade(before: Value, after: Value, cells: list[Node]) -> bool:
    if not (isinstance(before, Decimal) and isinstance(after, Decimal) and before < after):
        return False
    return after < FIRST_WITH_IDS or (after == FIRST_WITH_IDS and all(member(cell, "id") for cell in cells))


def _is_python(data: Node) -> bool:
    metadata = member(data, "metadata")
    kernel, about = member(metadata, "kernelspec"), member(metadata, "language_info")
    names = (kernel and kernel.get("language"), about and about.get("name"), kernel and kernel.get("name"))
    return "python" in show(next(filter(None, names), "python")).lower()


def in_file_order(nodes: list[Node]) -> list[Node]:
    """Sort nodes by where they are written, but keep the order of those without a lane, which is their meaning."""
    own = [node for node in nodes if node.lane is None]
    start = next((node.span[0] for node in own if node.span), 0)
    others = sorted((node for node in nodes if node.lane is not None), key=Node.extent)
    before = [node for node in others if node.span and node.span[0] < start]
    return [*before, *own, *others[len(before) :]]


def _setting(node: Node, *, volatile: bool = False) -> Node:
    """Return a member as metadata, which weighs little."""
    volatile = volatile or node.name in _VOLATILE
    return node.replace(
        children=[_setting(child, volatile=volatile).replace(lane=child.lane) for child in node.children],
        weight=0 if node.kind != SCALAR else _TRACE if volatile else _SETTING,
        lane=node.lane or FREE,
        severity=Severity.MINOR if volatile else Severity.MAJOR,
    )


class _CellReader:
    def __init__(self, source: Source, *, is_python: bool, keeps_ids: bool) -> None:
        self._source, self._is_python, self._keeps_ids = source, is_python, keeps_ids

    def cell(self, data: Node) -> Node:
        if data.kind != OBJECT:
            return _setting(data).replace(lane=None)
        members = _Members(data)
        fields: dict[str, Value] = {}
        spans: dict[str, Range] = {}
        for name, part in ("id", members.take("id", SCALAR)), ("type", members.take("cell_type", SCALAR)):
            if part and (name != "id" or self._keeps_ids):
                fields[name], spans[name] = part.fields[VALUE], part.field_spans()[VALUE]
        needed = ("metadata", "source", "outputs") if fields.get("type") == "code" else ("metadata", "source")
        if lacks := [name for name in needed if name not in members.by_name]:
            fields["lacks"] = tuple(lacks)
        text = Text(self._source.text, members.take_text("source") or members.take_text("input") or [])
        content = self._content(text, fields.get("type"))
        rest = [*self._results(members), *self._metadata(members), *members.rest()]
        children = in_file_order([*content.root.children, *rest])
        return Node("cell", fields, children, data.span, spans, key="id", weight=0.5, meta=Cell(content, rest))

    def _content(self, text: Text, cell_type: Value) -> Content:
        if text.text and cell_type in ("markdown", "heading"):
            return read_prose(text, self._source)
        if cell_type == "code" and self._is_python and text.text:
            return read_python(text, self._source)
        return read_lines(text)

    def _results(self, members: _Members) -> Iterator[Node]:
        counter = members.take("execution_count", SCALAR) or members.take("prompt_number", SCALAR)
        count = counter.fields[VALUE] if counter else NULL
        if counter:
            own = SCALAR, counter.fields, (), counter.span, counter.spans
            yield Node(*own, name="execution_count", weight=_TRACE, lane=FREE, severity=Severity.MINOR)
        if (outputs := members.take("outputs", ARRAY)) and outputs.children:
            yield from output_nodes(outputs.children, count)
        if attachments := members.take("attachments", OBJECT):
            yield from map(attachment_node, attachments.children)

    def _metadata(self, members: _Members) -> Iterator[Node]:
        if metadata := members.take("metadata", OBJECT):
            inner = _Members(metadata)
            tags = inner.by_name.get("tags")
            if tags and tags.span and tags.kind == ARRAY and (names := inner.take_text("tags")):
                value = frozenset(name.fields[VALUE] for name in names)
                yield Node("tags", {VALUE: value}, span=tags.span, spans={VALUE: tags.span}, lane=FREE)
            yield Node(OBJECT, {}, inner.rest(), metadata.span, name="metadata", weight=0, ordered=False, lane=FREE)
