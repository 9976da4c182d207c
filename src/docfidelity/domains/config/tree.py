"""Builds sections, keys and comments from the entries of any dialect."""

from __future__ import annotations

import re
import sys
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import attrs

from docfidelity.core import FREE, VALUE, Node, Range, Severity, Source, Tokens, as_original
from docfidelity.domains.config.entries import Dialect, Entry, Header, Remark, Setting, Unread

_WORD = re.compile(r"[^ \t\f]+")


class Manner(NamedTuple):
    """How a file is read. It is the note on its root, and its edit is read alike."""

    dialect: Dialect
    bare_keys: bool
    ordered: bool
    """A line that is not understood, such as an include or a shell's `if`, may give any order a meaning."""
    names: frozenset[object]
    """The keys that the original sets."""


@attrs.frozen(weakref_slot=False)
class _Places:
    """The `spans` of a section or of a plain key, in a fraction of the memory of a dictionary."""

    name_start: int
    name_end: int
    value_start: int | None = None
    value_end: int = 0

    def __call__(self) -> dict[str, Range]:
        name = {"name": (self.name_start, self.name_end)}
        return name if self.value_start is None else {**name, VALUE: (self.value_start, self.value_end)}


def read_config(source: Source, dialect: Dialect, like: Manner | None = None) -> Node:
    entries = list(dialect.entries(source))
    manner = like or Manner(
        dialect,
        bare_keys=dialect.bare_keys or any(map(_is_bare, entries)),
        ordered=any(isinstance(entry, Unread) for entry in entries),
        names=frozenset(entry.fields["name"] for entry in entries if isinstance(entry, Setting)),
    )
    root = Node("config", children=[], span=(0, len(source.text)), weight=0, meta=manner)
    sections: list[Node] = []
    members: list[Node] = []
    groups = [members]
    for node in _nodes(source.text, entries, manner):
        if node.kind == "section":
            # A comment right above a header speaks of that section, unless it opens the file.
            owned = bool(members) and _is_above(source.text, members[-1], node)
            members = [members.pop()] if owned else []
            sections.append(node)
            groups.append(members)
        else:
            members.append(node)
    for section, children in zip(sections, groups[1:], strict=True):
        spans = [node.span for node in (section, *children) if node.span]
        section.children = sorted([*section.children, *children], key=Node.extent)
        section.span = min(span[0] for span in spans), max(span[1] for span in spans)
    root.children = [*groups[0], *sections]
    return root


def _is_bare(entry: Entry) -> bool:
    return isinstance(entry, Setting) and entry.fields.get(VALUE) is None


def _is_above(text: str, member: Node, section: Node) -> bool:
    if member.kind != "comment" or not (member.span and section.span and member.span[0]):
        return False
    return text.count("\n", member.span[1], section.span[0]) == 1


def _nodes(text: str, entries: Sequence[Entry], manner: Manner) -> Iterator[Node]:
    """Yield a node for each entry. Comment lines in a row are one, and one on the lines of a setting is its child."""
    last: Node | None = None
    run: list[Range] = []
    for entry in entries:
        is_remark = isinstance(entry, Remark)
        if run and not (is_remark and text.count("\n", run[-1][1], entry.span[0]) == 1):
            yield _comment(text, run)
            run = []
        if not is_remark:
            yield (last := _node(text, entry, manner))
        elif last and last.span and text.find("\n", last.span[1], entry.span[0]) < 0:
            last.children = [*last.children, _comment(text, [entry.span])]
            last.span = last.span[0], max(last.span[1], entry.span[1])
        else:
            run.append(entry.span)
    if run:
        yield _comment(text, run)


def _node(text: str, entry: Entry, manner: Manner) -> Node:
    lane: Hashable
    if isinstance(entry, Header):
        lane = None if manner.ordered or manner.dialect.ordered_sections else ("section", entry.name)
        places = _Places(*entry.name_span)
        return Node("section", {"name": entry.name}, (), entry.span, places, key="name", weight=0, lane=lane)
    if isinstance(entry, Setting) and (manner.bare_keys or not _is_bare(entry)):
        lane = None if manner.ordered else sys.intern(f"key {entry.fields['name']}".lower())
        spans = {name: span for name, span in entry.spans.items() if name in entry.fields}
        usual = _Places(*spans["name"], *spans[VALUE]) if spans.keys() == {"name", VALUE} else None
        return Node("key", entry.fields, (), entry.span, usual or spans, key="name", lane=lane)
    line_start = text.rfind("\n", 0, entry.span[0]) + 1
    start = entry.span[0] if text[line_start : entry.span[0]].strip() else line_start
    return Node("opaque", {VALUE: text[start : entry.span[1]]}, span=(start, entry.span[1]))


def _comment(text: str, lines: Sequence[Range]) -> Node:
    span = lines[0][0], lines[-1][1]
    if span[0] == 0 and text.startswith("#!"):
        return Node("directive", {VALUE: text[: span[1]]}, span=span, lane=FREE, severity=Severity.MAJOR)
    spans = [word.span() for start, end in lines for word in _WORD.finditer(text, start + 1, end)]
    words = Tokens((text[start:end] for start, end in spans), spans)
    return Node("comment", {VALUE: words}, span=span, weight=0.1, lane=FREE, severity=Severity.MINOR)


def with_comments_placed(old: Node, new: Node) -> tuple[Node, Node]:
    """Where the keys of a file or a section keep their order, mark each comment that now stands above another one."""
    olds, news = ({_name(node): node for node in root.of_kind("section")} | {None: root} for root in (old, new))
    placed: dict[Node, list[Node]] = {}
    for name in olds.keys() & news.keys():
        if as_original(news[name]) is olds[name] or not (kept := _kept_in_order(olds[name], news[name])):
            continue
        before, after = _comments(olds[name], kept), _comments(news[name], kept)
        for text in before.keys() & after.keys():
            if len(before[text]) == len(after[text]) and [*before[text].values()] != [*after[text].values()]:
                for node, key in (before[text] | after[text]).items():
                    placed[node] = [node.restated(fields={**node.fields, "above": key})]
    return old.substituted(placed), new.substituted(placed)


def _name(node: Node) -> str | None:
    return as_original(node).fields.get("name")


def _kept_in_order(old: Node, new: Node) -> set[str | None]:
    """Return the names of the keys that stand as often on both sides, or none if their order has changed."""
    before, after = (list(map(_name, holder.of_kind("key"))) for holder in (old, new))
    kept = {name for name, _ in Counter(before).items() & Counter(after).items()}
    return kept if [*filter(kept.__contains__, before)] == [*filter(kept.__contains__, after)] else set()


def _comments(holder: Node, keys: set[str | None]) -> dict[Tokens, dict[Node, str | None]]:
    """Return the comments by their words, each with the name of the next of these keys."""
    comments: dict[Tokens, dict[Node, str | None]] = {}
    below = None
    for node in reversed(holder.children):
        if node.kind == "key" and _name(node) in keys:
            below = _name(node)
        elif node.kind == "comment":
            comments.setdefault(node.fields[VALUE], {})[node] = below
    return comments
