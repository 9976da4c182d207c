"""Keeps one slip from showing as many.

A lost octave mark moves every later note, and a lost bar line joins two bars. The engine pairs by content, and among
a few distinct notes it would find wrong partners. So the edit is first lined up with the original as it is written.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import attrs

from docfidelity.core import ChangeKind, Difference, Node, Packed, Place, Side, Source, hunks
from docfidelity.domains.musicsheet.events import (
    Event,
    Item,
    Placed,
    Timed,
    Voice,
    as_node,
    containers,
    leaves,
    span_of,
)

SETTINGS = ("field", "key", "transpose", "relative", "fixed", "divisions", "document")
"""The kinds of node that are meant to alter the notes after them."""


class _Shifted(NamedTuple):
    """The `meta` of an original's part: the edit's form of each note that was lined up, by the original's offset."""

    notes: dict[int, Placed]


def align(old: Node, new: Node) -> tuple[Node, Node]:
    before, after = dict(_parts(old)), dict(_parts(new))
    for name in before.keys() & after.keys():
        # An ABC note follows from its key, unit length and earlier accidentals, all of which are compared themselves.
        before[name], after[name] = _lined_up(before[name], after[name], chained=after[name].kind != "tune")
    return old.replace(children=list(before.values())), new.replace(children=list(after.values()))


def restore(differences: Sequence[Difference]) -> None:
    """Give each cause the echoes that `align` took out, at no cost in score, so that a guard sees every moved note."""
    holders = {place.node: place for one in differences for place in one.place.lineage() if not place.insertion}
    for holder in holders.values():
        for index, part in enumerate(holder.node.children):
            if shifted := part.find_note(_Shifted):
                own = [one for one in differences if any(place.node is holder.node for place in one.place.lineage())]
                _restore(Place(part, holder, index), shifted, sorted(own, key=_position))


def _restore(part: Place, shifted: _Shifted, differences: list[Difference]) -> None:
    told = {(one.node.span, one.field) for difference in differences for one in difference.flatten()}
    causes = {name: _causes(differences, name, part.node) for name in ("pitch", "duration")}
    echoes: dict[Difference, list[Difference]] = {}
    for place in _events(part):
        old = place.node
        new = as_node(shifted.notes[start]) if (start := span_of(old)[0]) in shifted.notes else old
        for name, own in causes.items():
            if old.get(name) != new.get(name) and (old.span, name) not in told:
                cause = own[max(bisect_right(own, start, key=_position) - 1, 0)]
                sides = _side(cause.old.source, old, name), _side(cause.new.source, new, name)
                echo = Difference(
                    ChangeKind.MODIFIED, place, *sides, name, old.get(name), new.get(name), cause.severity
                )
                echoes.setdefault(cause, []).append(echo)
    for cause, followers in echoes.items():
        cause.absorb(followers, counted=False)


def _causes(differences: list[Difference], field: str, part: Node) -> list[Difference]:
    """Return the differences that most likely moved a field. In ABC a changed key or unit length comes first."""
    setting = "key" if field == "pitch" else "unit"
    inside = [one for one in differences if one.place.ancestor(part.kind) in (part, None)]
    settings = [one for one in inside if part.kind == "tune" and one.node.name == setting]
    alike = [one for one in inside if one.field in (None, field) or one.node.kind in SETTINGS]
    return settings or alike or differences


def _position(difference: Difference) -> int:
    return difference.old.position


def _side(source: Source, note: Node, field: str) -> Side:
    return Side(source, note, note.field_spans().get(field) or note.span)


def _events(place: Place) -> Iterator[Place]:
    if place.node.find_note(Event):
        yield place
    for child in place.children():
        yield from _events(child)


def _parts(root: Node) -> Iterator[tuple[Hashable, Node]]:
    seen: Counter[Hashable] = Counter()
    for child in root.children:
        name = child.kind, child.key_values
        seen[name] += 1
        yield (name, seen[name]), child


def _lined_up(old: Node, new: Node, *, chained: bool) -> tuple[Node, Node]:
    if isinstance(old, Packed) and isinstance(new, Packed) and old.content == new.content:
        return old, new
    placed, b = leaves([old]), leaves([new])
    a = [event for event, _ in placed]
    meanings = [event.meaning for event in a]
    if meanings == [event.meaning for event, _ in b]:
        return old, new
    edit, shifted = _Edit(), _Shifted({})
    differing: set[str] = set()
    i = j = 0
    for i1, i2, j1, j2 in (*hunks((e.written for e in a), (e.written for e, _ in b)), (len(a), len(a), len(b), len(b))):
        for (original, offset), (event, start) in zip(placed[i:i1], b[j:j1], strict=True):
            if original.meaning == event.meaning:
                if differing:
                    differing -= event.fields.keys()
            elif echoes := _echoes(original, event, differing, chained):
                edit.events[start] = attrs.evolve(event, fields={**event.fields, **echoes})
                shifted.notes[offset] = event, start
        if i2 - i1 == j2 - j1:
            for original, (event, _) in zip(a[i1:i2], b[j1:j2], strict=True):
                _echoes(original, event, differing, chained)
        if j1 == j2 < len(b) and [event.kind for event in a[i1:i2]] == ["barline"]:
            edit.cuts.add(b[j2][1])
        elif i1 == i2 and [event.kind for event, _ in b[j1:j2]] == ["barline"]:
            edit.joins.add(b[j1][1])
        i, j = i2, j2
    if edit.events and (chained or _fields(old) == _fields(new)):
        # The last echo stays, so that a slip shows even where its cause has no node.
        start, mended = edit.events.popitem()
        event = next(event for event, at in b if at == start)
        edit.events[start] = attrs.evolve(event, fields={**event.fields, "beam": mended.fields.get("beam")})
    if not (edit.events or edit.cuts or edit.joins):
        return old, new
    lined_up = old.replace(meta=shifted) if shifted.notes else old, new.restated(children=edit.apply(new).children)
    if not chained and _settings(old) != _settings(new):
        return lined_up
    # Whatever the alignment, a changed voice must never come out equal.
    return (old, new) if meanings == [edit.events.get(start, event).meaning for event, start in b] else lined_up


def _fields(tune: Node) -> list[object]:
    return [node.fields for node in containers(tune.replace(), ("field",)) if node.name in ("unit", "key")]


def _settings(tune: Node) -> list[object]:
    """Return the unit lengths of an ABC tune, and what the file's own header sets for it."""
    inherited = tune.content[1:] if isinstance(tune, Packed) and isinstance(tune.content, tuple) else None
    return [inherited, *(node.fields for node in containers(tune.replace(), ("field",)) if node.name == "unit")]


def _echoes(old: Event, new: Event, differing: set[str], chained: bool) -> dict[str, object]:
    """Return the original's values for the fields that only follow an earlier difference, and note this one."""
    echoes = {}
    for name in ("pitch", "duration"):
        if name in old.fields and name in new.fields:
            if old.fields[name] == new.fields[name]:
                differing.discard(name)
                continue
            inherited = name == "pitch" or name not in new.spans
            if not chained or (name in differing and inherited):
                echoes[name] = old.fields[name]
            differing.add(name)
    if "duration" in echoes and not chained:
        echoes["beam"] = old.fields.get("beam")  # only short notes have one
    return echoes


@attrs.define
class _Edit:
    """Events to replace, and those before which or after which the original ends a bar otherwise, by offset."""

    events: dict[int, Event] = attrs.field(factory=dict)
    cuts: set[int] = attrs.field(factory=set)
    joins: set[int] = attrs.field(factory=set)

    def apply(self, node: Node) -> Node:
        if node.find_note(Event):
            start = span_of(node)[0]
            return as_node((self.events[start], start)) if start in self.events else node
        voice = Voice()
        for child in node.children:
            if child.kind != "bar":
                voice.bars.append(self.apply(child))
            elif voice.items or any(self._touches(placed) for placed in leaves([child])):
                self._regroup(child.note(Timed).items, voice)
            else:
                voice.bars.append(child)
        voice.end_bar(None)
        return node.replace(children=voice.bars) if voice.bars else node

    def _touches(self, placed: Placed) -> bool:
        return placed[1] in self.events or placed[1] in self.cuts or placed[1] in self.joins

    def _regroup(self, items: Sequence[Item], voice: Voice) -> None:
        for item in items:
            if (inner := leaves([item])) and inner[0][1] in self.cuts:
                voice.end_bar(None)
            voice.items.append(
                self.apply(item) if isinstance(item, Node) else (self.events.get(item[1], item[0]), item[1])
            )
        if span_of(items[-1])[0] not in self.joins:
            voice.end_bar(None)
