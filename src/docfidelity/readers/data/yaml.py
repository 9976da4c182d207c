"""Reads YAML into the tree of `docfidelity.readers.data`, from the events of ruamel.yaml. No object is constructed.

A custom tag is the field ``tag``, and a key that is no string has ``key_type``.
Aliases and merge keys are expanded into copies that lie at the alias: give `fold_aliases` to `Format.review`, so that
an edit of an anchor is still one change.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

from docfidelity.core import VALUE, Difference, Node, Range, Source, Value, show, tell_as_one, tell_with_cause
from docfidelity.core.errors import LimitExceeded, UnreadableDocument
from docfidelity.readers.data.comments import with_comments
from docfidelity.readers.data.tree import (
    ARRAY,
    OBJECT,
    SCALAR,
    as_item,
    container,
    scalar,
    stream,
)
from docfidelity.readers.data.yaml_scalars import Doubtful, resolve, resolve_tagged

_PROPERTIES = re.compile(r"(?>[&!]\S*+(?>\s++|#.*+)*+)*+")
_COMMENT = re.compile(r"(?<![^\s\]}\"',])#++(.*)")
_TAB_OR_COMMENT = re.compile(r"\t|#.*")
_CORE = "tag:yaml.org,2002:"
_NODE_BYTES = 1000  # about what an expanded node takes in memory by the time it has been compared
# Aliases of aliases double a tree with each line. Files that are written by hand stay below one node a character.
_NODES_AT_ANY_SIZE, _NODES_PER_CHARACTER = 5000, 5


class _Echo(NamedTuple):
    """The `meta` of a copy that an alias made."""

    origin: Node
    is_alias: bool


def read_yaml(source: Source, span: Range | None = None) -> Node:
    """Return the tree of a file, or of a part of it such as front matter, or raise `UnreadableDocument`.

    The root is the document's value, or a `STREAM` if there are several documents or none.
    """
    start, end = span or (0, len(source.text))
    # libyaml is twenty times faster, but it lacks some of YAML 1.2, and miscounts after a byte order mark.
    try:
        return _read(source, start, end, pure="\ufeff" in source.text)
    except LimitExceeded:
        raise
    except UnreadableDocument:
        return _read(source, start, end, pure=True)


def _read(source: Source, start: int, end: int, *, pure: bool) -> Node:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    text = source.text[start:end]
    yaml = YAML(typ="safe", pure=pure)
    if pure and "\t" in text:
        yaml.Scanner = _tab_scanner()
    # Without this, a block scalar at the end would depend on whether the editor saves a final newline.
    events = yaml.parse(text if text.endswith("\n") else text + "\n")
    builder = _Builder(source, events, start, end)
    try:
        documents = list(builder.documents())
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        at = mark.index if mark else getattr(error, "position", 0)
        reason = getattr(error, "problem", None) or getattr(error, "reason", "not YAML")
        context = getattr(error, "context", None)
        if context and "simple key" in context:
            at = error.context_mark.index  # type: ignore[attr-defined]
        at = start + min(at, len(text.rstrip()))
        raise source.error(f"{reason} ({context})" if context else reason, at) from None
    except (AssertionError, ValueError, OverflowError) as error:  # an unknown version, or an escape beyond Unicode
        raise source.error(f"not valid YAML: {error}", builder.reached) from None
    root = documents[0] if len(documents) == 1 else stream(list(map(_as_document, documents)), source)
    root = with_comments(root, source, builder.comments)
    root.span = start, end
    return root


def _as_document(node: Node) -> Node:
    """A Kubernetes object keeps its name deeper down, so it goes by its kind."""
    if not as_item(node).key and node.get("apiVersion") and node.get("kind"):
        node.key = "kind"
    return node


@cache
def _tab_scanner() -> Any:
    """Return a scanner that takes a tab for white space wherever it does not indent. That of ruamel refuses it."""
    from ruamel.yaml.scanner import Scanner

    class TabScanner(Scanner):
        def _blanks(self) -> tuple[str, str]:
            """Return the white space ahead, and the character after it."""
            length = 0
            while self.reader.peek(length) in " \t":
                length += 1
            return self.reader.prefix(length), self.reader.peek(length)

        def scan_to_next_token(self) -> None:
            super().scan_to_next_token()
            while self.reader.peek() == "\t":
                blanks, after = self._blanks()
                line_start = self.reader.pointer - self.reader.column
                if after not in "#\n" and self.reader.buffer[line_start : self.reader.pointer].strip(" ") == "":
                    return
                self.reader.forward(len(blanks))
                super().scan_to_next_token()

        def scan_plain_spaces(self, indent: Any, start_mark: Any) -> Any:
            blanks, after = self._blanks()
            self.reader.forward(len(blanks))
            return [blanks] if blanks and after != "\n" else super().scan_plain_spaces(indent, start_mark)

    return TabScanner


def fold_aliases(differences: list[Difference]) -> list[Difference]:
    """Tell a change of an anchor once, and likewise all that one changed alias brings with it."""
    in_aliases = list(filter(_alias_site, differences))
    if not in_aliases:
        return differences
    anchors = {(one.kind, one.field, one.old.node, one.new.node): one for one in differences if not _alias_site(one)}

    def anchor_of(echo: Difference) -> Difference | None:
        return anchors.get(
            (echo.kind, echo.field, _origin(echo.old.node, echo.field), _origin(echo.new.node, echo.field))
        )

    tell_with_cause(in_aliases, anchor_of)
    return tell_as_one(differences, _alias_site)


def _alias_site(difference: Difference) -> Hashable:
    """Return the side and the place of the alias that a difference lies in, if any."""
    for node in difference.old.node, difference.new.node:
        if node and node.find_note(_Echo):
            return difference.old.node is None, node.span
    return None


def written_at(node: Node) -> Range:
    """Return where a scalar's value is written, which for an alias is at its anchor."""
    return _anchored(node).field_spans()[VALUE]


def _origin(node: Node | None, field: str | None) -> Node | None:
    echo = node.find_note(_Echo) if node else None
    return echo.origin if echo and (field or not echo.is_alias) else node


def _anchored(node: Node) -> Node:
    echo = node.find_note(_Echo)
    return echo.origin if echo else node


def _copy(node: Node, span: Range, *, is_alias: bool = False) -> Node:
    origin = _anchored(node)
    children = [_copy(child, span) for child in node.children]
    spans = dict.fromkeys(node.fields, span)
    return node.replace(children=children, span=span, spans=spans, meta=_Echo(origin, is_alias))


def _flow(node: Node) -> str:
    """Write a key that is no plain string, in one spelling."""
    tag = f"{node.fields['tag']} " if "tag" in node.fields else ""
    if node.kind == SCALAR:
        value = node.fields[VALUE]
        return tag + (repr(value) if type(value) is str else show(value))
    if node.kind == ARRAY:
        return f"{tag}[{', '.join(map(_flow, node.children))}]"
    members = sorted(f"{child.name!r}: {_flow(child)}" for child in node.children)
    return f"{tag}{{{', '.join(members)}}}"


class _Builder:
    def __init__(self, source: Source, events: Iterator[Any], start: int, end: int) -> None:
        self._source, self._text, self._events = source, source.text, events
        self._start, self._end = start, end
        self._anchors: dict[str, Node | None] = {}
        self._extents: dict[Node, tuple[int, int]] = {}
        self._expanded = 0
        self._version_one = False
        self._has_tabs = "\t" in source.text
        self._key = ""
        """The key whose value is being read."""
        self.reached = start
        """Where the last scalar ended. A comment is any ``#`` between two scalars."""
        self.comments: list[tuple[str, Range]] = []

    def documents(self) -> Iterator[Node]:
        for event in self._events:
            if type(event).__name__ == "DocumentStartEvent":
                self._anchors, self._version_one = {}, event.version == (1, 1)
                node = self._node(next(self._events), 0)
                if node.span and node.span[0] < node.span[1]:
                    yield node
                else:
                    # A stray separator is a change, but it should not shift the paths of the other documents.
                    self.comments.append(("--- (an empty document)", self._span(event)))
        self._gap(self._end)

    def _gap(self, stop: int) -> None:
        if self._text.find("#", self.reached, stop) >= 0:
            self.comments += [(match[1], match.span()) for match in _COMMENT.finditer(self._text, self.reached, stop)]
        pieces = _TAB_OR_COMMENT.finditer(self._text, self.reached, stop) if self._has_tabs else ()
        if tab := next((piece for piece in pieces if piece[0] == "\t"), None):
            # YAML allows it, but PyYAML refuses the file, however many there are.
            self.comments.append(("(a tab between tokens)", tab.span()))
            self._has_tabs = False
        self.reached = max(self.reached, stop)

    def _span(self, event: Any) -> Range:
        return min(self._start + event.start_mark.index, self._end), min(self._start + event.end_mark.index, self._end)

    def _node(self, event: Any, depth: int) -> Node:
        kind, span = type(event).__name__, self._span(event)
        if kind == "AliasEvent":
            return self._alias(event.anchor, span, depth)
        if event.anchor:
            self._anchors[event.anchor] = None
        tag = None if event.tag is None else str(event.tag).replace(_CORE, "!!")
        if kind == "ScalarEvent":
            node = self._scalar(event, tag, *span)
        else:
            self._source.check_depth(depth + 1, span[0])
            is_map = kind == "MappingStartEvent"
            children, end = (self._members if is_map else self._items)(event.flow_style, depth + 1)
            node = container(OBJECT if is_map else ARRAY, children, None, (span[0], end))
            if tag not in (None, "!", "!!map", "!!seq"):
                node.fields = {"tag": tag}
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _scalar(self, event: Any, tag: str | None, start: int, end: int) -> Node:
        properties = _PROPERTIES.match(self._text, start, end)
        at = properties.end() if properties else start
        if event.style in ("|", ">"):
            header_end = self._text.find("\n", at, end)
            self._gap(end if header_end < 0 else header_end)
            end = at + len(self._text[at:end].rstrip())
        elif at < end:
            self._gap(at)
        if at < end:
            self.reached = end
        value: Value = event.value
        if tag is None and not event.style:
            value = resolve(event.value, self._key, version_one=self._version_one)
        elif tag in ("!", "!!str"):
            tag = None
        elif tag and (typed := resolve_tagged(event.value, tag)) is not None:
            value, tag = typed, None
        node = scalar(value, None, (start, end), at)
        if tag:
            node.fields = {VALUE: value, "tag": tag}
        return node

    def _alias(self, anchor: str, span: Range, depth: int) -> Node:
        if (target := self._anchors.get(anchor)) is None:
            fault = "lies inside its own anchor" if anchor in self._anchors else "names no anchor"
            raise self._source.error(f"the alias *{anchor} {fault}", span[0])
        size, height = self._extent(target)
        self._expanded += size
        if self._expanded > _NODES_AT_ANY_SIZE + _NODES_PER_CHARACTER * (self._end - self._start):
            reason = f"its aliases expand to over {self._expanded:,} values, many times its size"
            raise LimitExceeded(reason, self._source.name, self._source.line_at(span[0]))
        self._source.check_size(self._expanded * _NODE_BYTES, span[0])
        self._source.check_depth(depth + height, span[0])
        self._gap(span[0])
        self.reached = span[1]
        node = _copy(target, span, is_alias=True)
        node.fields = {name: value for name, value in target.fields.items() if name != "key_type"}
        node.name = node.key = node.lane = None
        self._extents[node] = size, height
        return node

    def _extent(self, node: Node) -> tuple[int, int]:
        """Return the number of nodes and of levels in a tree."""
        if not node.children:
            return 1, 0
        if node not in self._extents:
            sizes, heights = zip(*map(self._extent, node.children), strict=True)
            self._extents[node] = 1 + sum(sizes), 1 + max(heights)
        return self._extents[node]

    def _items(self, flow: bool, depth: int) -> tuple[list[Node], int]:
        items, end = [], self.reached
        while type(event := next(self._events)).__name__ != "SequenceEndEvent":
            item = as_item(self._node(event, depth))
            start, end = item.span or (end, end)
            if not flow:
                dash = start
                while dash > self._start and self._text[dash - 1] in " \t\n":
                    dash -= 1
                item.span = dash - 1 if self._text[dash - 1] == "-" else start, end
            items.append(item)
        return items, max(end, self._span(event)[1]) if flow and self._closes(event) else end

    def _members(self, flow: bool, depth: int) -> tuple[list[Node], int]:
        members: list[Node] = []
        merged: dict[str | None, Node] = {}
        end = self.reached
        while type(event := next(self._events)).__name__ != "MappingEndEvent":
            outer, key = self._key, self._node(event, depth)
            self._key = str(key.fields.get(VALUE))
            node, self._key = self._node(next(self._events), depth), outer
            assert key.span and node.span
            if node.span[0] == node.span[1]:
                # The parser puts an empty value wherever it happens to stand, which may be lines later.
                colon = re.compile(r"(?:[ \t]*+:)?").match(self._text, key.span[1])
                end = colon.end() if colon else key.span[1]
                node.spans = {VALUE: (end, end)}
            else:
                end = node.span[1]
            node.span = key.span[0], end
            parents = node.children if node.kind == ARRAY else [node]
            if self._text[slice(*key.span)] == "<<" and all(parent.kind == OBJECT for parent in parents):
                for child in (child for parent in parents for child in parent.children):
                    merged.setdefault(child.name, _copy(child, node.span) if child.find_note(_Echo) else child)
            else:
                members.append(self._named(node, key))
        if merged:
            own = {member.name for member in members}
            members += [child for name, child in merged.items() if name not in own]
            members.sort(key=Node.extent)
        return members, max(end, self._span(event)[1]) if flow and self._closes(event) else end

    def _closes(self, event: Any) -> bool:
        """Whether the end of a flow collection is a bracket. A pair in a flow sequence has none."""
        start, end = self._span(event)
        return start < end

    def _named(self, node: Node, key: Node) -> Node:
        assert key.span
        value = key.fields.get(VALUE)
        is_plain = key.kind == SCALAR and "tag" not in key.fields
        node.name = show(value) if is_plain else _flow(key)
        if is_plain and isinstance(value, str):
            # It is the rarer, quoted `"on"` that gets a mark. Nobody reads a key `y` as true.
            if type(value) is not str or len(value) < 2 or not isinstance(resolve(value), Doubtful):
                return node
            key_type = "text"
        else:
            key_type = "number" if isinstance(value, Decimal) else "boolean" if isinstance(value, bool) else "other"
        node.fields = {**node.fields, "key_type": key_type}
        node.spans = {**node.field_spans(), "key_type": key.span}
        return node
