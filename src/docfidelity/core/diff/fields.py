"""Finds and locates the differences between the fields of two paired nodes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal

from docfidelity.core.diff.difference import Difference, Side
from docfidelity.core.diff.runs import Runs, joined
from docfidelity.core.diff.sequences import common_ends
from docfidelity.core.model.source import Range, Source
from docfidelity.core.model.tree import Node
from docfidelity.core.model.values import Tokens, Value, same, show
from docfidelity.core.paths.place import Place
from docfidelity.core.results import ChangeKind, worst

_LONG = 3  # line ends; a shorter span is shown whole


def field_differences(place: Place, old: Side, new: Side, tolerance: Decimal | None) -> Iterator[Difference]:
    a, b = old.node, new.node
    assert a is not None and b is not None
    spans = None
    old_fields, new_fields = a.fields, b.fields
    for name in {**old_fields, **new_fields}:
        before, after = old_fields.get(name), new_fields.get(name)
        if before is after or (type(before) is str and before == after) or same(before, after, tolerance):
            continue
        spans = spans or (a.field_spans(), b.field_spans())
        here = None if before is None else spans[0].get(name) or _find(old.source, a, before)
        there = None if after is None else spans[1].get(name) or _find(new.source, b, after)
        kind = ChangeKind.INSERTED if before is None else ChangeKind.DELETED if after is None else ChangeKind.MODIFIED
        left, right = Side(old.source, a, here, old.parent), Side(new.source, b, there, new.parent)
        if isinstance(before, Tokens) and isinstance(after, Tokens):
            yield from _runs(place, left, right, name, before, after, tolerance)
            continue
        whole = Difference(kind, place, *narrowed(left, right), name, before, after)
        whole.pinned = (before is None or name in spans[0]) and (after is None or name in spans[1])
        if isinstance(before, Tokens):
            whole.suggested = before.grade(before.items, ())
        elif isinstance(after, Tokens):
            whole.suggested = after.grade((), after.items)
        yield whole


def narrowed(old: Side, new: Side) -> tuple[Side, Side]:
    """Cut the lines that two long spans share from both their ends."""
    if not (old.span and new.span):
        return old, new
    if old.source.text.count("\n", *old.span) < _LONG and new.source.text.count("\n", *new.span) < _LONG:
        return old, new
    a, b = old.text, new.text
    if not (a and b) or a == b:
        return old, new
    head, tail = common_ends(a, b)
    head = a.rfind("\n", 0, head) + 1
    line_end = a.find("\n", len(a) - tail)
    tail = len(a) - line_end if line_end >= 0 else 0
    return (
        old._replace(span=(old.span[0] + head, old.span[1] - tail)),
        new._replace(span=(new.span[0] + head, new.span[1] - tail)),
    )


def _find(source: Source, node: Node, value: Value) -> Range | None:
    """Locate a field that has no span of its own: by its text if that occurs once, else as its node's head."""
    if node.span is None:
        return None
    if isinstance(value, Tokens) and (spans := value.spans):
        return spans[0][0], spans[-1][1]
    start, end = node.span
    shown = show(value)
    ends = [end]
    if node.children and (first := node.children[0].span) and start < first[0] < end:
        ends.insert(0, first[0])
    for stop in ends:
        text = source.text[start : min(stop, start + 20_000)]
        if shown and shown in text:
            if text.count(shown) == 1:
                at = start + text.index(shown)
                return at, at + len(shown)
            whole_words = list(re.finditer(rf"(?<![\w.]){re.escape(shown)}(?![\w.])", text))
            if len(whole_words) == 1:
                return start + whole_words[0].start(), start + whole_words[0].end()
    return node.span


def _runs(
    place: Place, old: Side, new: Side, name: str, before: Tokens, after: Tokens, tolerance: Decimal | None
) -> Iterator[Difference]:
    a, b = before.items, after.items
    runs = Runs(before, after, (old.source.text, new.source.text), tolerance)
    for group in runs.groups():
        i1, i2, j1, j2 = hunk = joined(group)
        difference = Difference(ChangeKind.MODIFIED, place, old, new, name, a[i1:i2], b[j1:j2])
        grades = [grade for h in group if (grade := before.grade(a[h[0] : h[1]], b[h[2] : h[3]]))]
        difference.suggested = worst(*grades) if grades else None
        if spans := runs.locate(hunk):
            difference.point_at(spans[0] or old.span, spans[1] or new.span)
            difference.pinned = True
        else:
            difference.old, difference.new = narrowed(old, new)
        yield difference
