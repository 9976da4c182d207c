"""Finds and locates the differences between the fields of two paired nodes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from docfidelity.core.diff.difference import Difference, Side
from docfidelity.core.diff.sequences import Hunk, common_ends, hunks
from docfidelity.core.model.source import Range, Source
from docfidelity.core.model.tree import Node
from docfidelity.core.model.values import Tokens, Value, exact, same, show
from docfidelity.core.paths.place import Place
from docfidelity.core.results import ChangeKind, worst

_BRIDGE = 2  # changed runs with no more than this many items between them read better as one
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
    changed = [h for h in hunks(map(exact, a), map(exact, b)) if not same(a[h[0] : h[1]], b[h[2] : h[3]], tolerance)]
    if not changed and before.structure != after.structure:
        changed = [(0, len(a), 0, len(b))]
    old_spans, new_spans = before.spans, after.spans
    for group in _grouped(changed, rewritten=2 * sum(h[1] - h[0] for h in changed) > len(a) or not old_spans):
        i1, i2, j1, j2 = group[0][0], group[-1][1], group[0][2], group[-1][3]
        difference = Difference(ChangeKind.MODIFIED, place, old, new, name, a[i1:i2], b[j1:j2])
        grades = [grade for h in group if (grade := before.grade(a[h[0] : h[1]], b[h[2] : h[3]]))]
        difference.suggested = worst(*grades) if grades else None
        if old_spans and new_spans:
            if i1 == i2 or j1 == j2:
                # With one neighbour on both sides, either span can replace the other and the spacing stays right.
                if i2 < len(a) and j2 < len(b):
                    i2, j2 = i2 + 1, j2 + 1
                else:
                    i1, j1 = max(i1 - 1, 0), max(j1 - 1, 0)
            difference.old = old._replace(span=_cover(old_spans[i1:i2]) or old.span)
            difference.new = new._replace(span=_cover(new_spans[j1:j2]) or new.span)
            difference.pinned = True
        else:
            difference.old, difference.new = narrowed(old, new)
        yield difference


def _grouped(changed: list[Hunk], *, rewritten: bool) -> list[list[Hunk]]:
    groups: list[list[Hunk]] = []
    for hunk in changed:
        if groups and (rewritten or hunk[0] - groups[-1][-1][1] <= _BRIDGE):
            groups[-1].append(hunk)
        else:
            groups.append([hunk])
    return groups


def _cover(spans: Sequence[Range]) -> Range | None:
    return (min(span[0] for span in spans), max(span[1] for span in spans)) if spans else None
