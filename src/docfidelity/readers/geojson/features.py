"""Turns the JSON tree into features, geometries and positions. A feature is built only if it differs."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

from docfidelity.core import VALUE, Breach, Node, Packed, Range, Source, number, read_once, show
from docfidelity.readers.data.json import Reading, as_strict_as, is_json_lines, read_json, read_json_lines
from docfidelity.readers.data.tree import ARRAY, OBJECT, SCALAR, STREAM, entries, member, repeated_keys, to_python
from docfidelity.readers.geojson.rules import DEPTHS, Steps, Survey, encloses

FEATURE, GEOMETRY, POSITION, RING = "feature", "geometry", "position", "ring"
_KEYS = ("id", "ID", "Id", "fid", "FID", "OBJECTID", "GEOID", "name", "NAME", "Name", "title")
_FLAT = re.compile(r"\[[-+\d.eE,\s]++\]")
_LONGITUDE_FIRST = re.compile(r"CRS84|4326")


class _Feature(NamedTuple):
    """The note on a feature."""

    survey: Survey
    id: str | None


class Facts(NamedTuple):
    """The `meta` of a root."""

    reading: Reading
    raw: Node
    data: Any
    """The root as plain data, without its features."""


def read(source: Source, *, grounded: bool = False) -> Node:
    """Read a collection, a feature, a geometry or a sequence. If `grounded`, a height of 0 is the same as none."""
    first_is_whole = not re.match(r"[\s\x1e]*+\{[ \t]*+\n", source.head)
    if is_json_lines(source) or (first_is_whole and source.suffix in (".geojsonl", ".geojsons")):
        raw = read_json_lines(source, packed=True)
    else:
        # A record separator is white space between values.
        spaced = re.sub("(?m)^\x1e", " ", source.text) if "\x1e" in source.text else None
        raw = read_json(
            source if spaced is None else Source(spaced, source.name, source.limits), packed=True, several=True
        )
    builder = _Builder(source.text, grounded)
    data: Any = None
    if raw.kind in (ARRAY, STREAM):
        root = builder.features(raw)
    elif (listed := member(raw, "features")) and listed.kind == ARRAY:
        root = raw.replace(children=[builder.features(n) if n is listed else builder.part(n) for n in raw.children])
        data = {node.name: builder.plain(node) for node in entries(raw) if node is not listed}
    else:
        is_feature = raw.get("type") == "Feature"
        root = raw.replace(kind=FEATURE, children=builder.members(raw)) if is_feature else builder.geometry(raw)
        root.weight, data = 1, builder.plain(raw)
    root.meta = Facts(raw.note(Reading), raw, data)
    return root


class _Builder:
    def __init__(self, text: str, grounded: bool) -> None:
        self._text, self._grounded = text, grounded

    def plain(self, raw: Node) -> Any:
        if type(raw) is not Packed:
            if raw.kind == OBJECT:
                return {child.name: self.plain(child) for child in entries(raw)}
            return to_python(raw) if raw.kind == SCALAR else [self.plain(child) for child in entries(raw)]
        assert raw.span
        text = self._text[slice(*raw.span)]
        return json.loads(f"{{{text}}}")[raw.name] if text[0] == '"' else json.loads(text)

    def features(self, raw: Node) -> Node:
        return raw.replace(children=[self._known(n) if n.kind == OBJECT else n for n in raw.children], weight=0)

    def _known(self, raw: Node) -> Node:
        start, end = raw.extent()
        if type(raw) is not Packed:
            return self._feature(raw)
        return read_once((self._text[start:end], self._grounded), start, self._feature, raw)

    def _feature(self, raw: Node) -> Node:
        data = self.plain(raw)
        # Where the reader could not pack, the feature equals no other at a glance, and is compared in full.
        content = raw.content if type(raw) is Packed else object()
        node = Packed(FEATURE, content, 0, partial(self.members, raw), span=raw.span, ordered=False)
        properties = data.get("properties")
        own = {"id": data.get("id")}
        for key, holder in (("id", own), *((key, properties) for key in _KEYS if isinstance(properties, dict))):
            if type(value := holder.get(key)) in (str, int, Decimal):
                node.key, node.known = key, {key: Decimal(value) if type(value) is int else value}
                break
        node.meta = _Feature(Survey(data), show(own["id"]) if type(own["id"]) in (str, int, Decimal) else None)
        return node

    def members(self, raw: Node) -> list[Node]:
        if any(child.name == "coordinates" for child in raw.children):
            return self._shape(raw)
        return [self.geometry(child) if child.name == GEOMETRY else self.part(child) for child in raw.children]

    def part(self, raw: Node) -> Node:
        """Return what belongs to a record, and so weighs nothing itself."""
        if raw.kind == "comment":
            return raw
        if type(raw) is Packed:
            return _later(raw, raw.kind, lambda: list(map(self.part, raw.children)), raw.key)
        children = list(map(self.part, raw.children))
        return Node(raw.kind, raw.fields, children, raw.span, raw.spans, raw.key, raw.name, 0, raw.ordered, raw.lane)

    def geometry(self, raw: Node) -> Node:
        if raw.kind != OBJECT:
            return self.part(raw)
        key = None if raw.key is None else ()
        if type(raw) is Packed:
            return _later(raw, GEOMETRY, partial(self._shape, raw), key)
        return raw.replace(kind=GEOMETRY, children=self._shape(raw), weight=0, key=key)

    def _shape(self, raw: Node) -> list[Node]:
        shape = show(raw.get("type"))
        children = []
        for child in raw.children:
            if child.name == "coordinates" and child.kind == ARRAY:
                children.append(self._coordinates(child, "Polygon" in shape, DEPTHS.get(shape, 0)))
                children[-1].name, children[-1].lane = child.name, child.lane
            elif child.name == "geometries" and child.kind == ARRAY:
                children.append(child.replace(children=list(map(self.geometry, child.children)), weight=0))
            else:
                children.append(self.part(child))
        return children

    def _coordinates(self, raw: Node, has_rings: bool, depth: int) -> Node:
        assert raw.span
        if type(raw) is Packed and _FLAT.fullmatch(self._text, *raw.span):
            numbers = tuple(number(n.strip()) for n in self._text[raw.span[0] + 1 : raw.span[1] - 1].split(","))
            return self._position(numbers, raw.span, raw.span)
        kind = "line" if not has_rings else RING if depth == 1 else "polygon"
        below = partial(self._parts, raw, has_rings, depth - 1)
        if type(raw) is Packed and str(raw.content).startswith("[["):
            return Packed(kind, raw.content, 0, below, span=raw.span, weight=0)
        if raw.children and all(child.kind == SCALAR for child in raw.children):
            place = self._text.rindex("[", raw.span[0], raw.children[0].span[0]), raw.span[1]  # type: ignore[index]
            numbers = tuple(child.fields[VALUE] for child in raw.children)
            return self._position(numbers, raw.span, place)
        return Node(kind, children=below(), span=raw.span, weight=0)

    def _position(self, numbers: tuple[Any, ...], span: Range, place: Range) -> Node:
        if self._grounded and len(numbers) == 3 and isinstance(numbers[2], Decimal) and not numbers[2]:
            numbers = numbers[:2]
        return Node(POSITION, {VALUE: numbers}, (), span, {VALUE: place}, weight=0)

    def _parts(self, raw: Node, has_rings: bool, depth: int) -> list[Node]:
        return [self._coordinates(n, has_rings, depth) if n.kind == ARRAY else self.part(n) for n in raw.children]


def _later(raw: Packed, kind: str, build: Callable[[], list[Node]], key: str | tuple[str, ...] | None) -> Node:
    return Packed(kind, raw.content, 0, build, span=raw.span, name=raw.name, key=key, weight=0, ordered=raw.ordered)


def held_to(original: Node, edited: Node) -> Node:
    """For `like`: refuse an edit that leaves standard JSON where its original did not."""
    before, after = original.find_note(Facts), edited.find_note(Facts)
    return (before and after and as_strict_as(before.reading, after.reading)) or edited


def validate(root: Node) -> Iterator[Breach]:
    """The `validate` of a GeoJSON tree."""
    if not (facts := root.find_note(Facts)):
        return
    if not facts.reading.packed:
        yield from repeated_keys(facts.raw)
    data = facts.data if isinstance(facts.data, dict) else {}
    listed = root if root.kind in (ARRAY, STREAM) else member(root, "features")
    surveyed: list[tuple[Node, Survey, str | None]]
    if listed and listed.kind in (ARRAY, STREAM):
        surveyed = [(node, *node.note(_Feature)) for node in listed.children if node.kind == FEATURE]
    else:
        surveyed = [(root, Survey(data), None)]
    projected = data.get("crs") is not None and not _LONGITUDE_FIRST.search(str(data["crs"]))
    ids = set()
    for node, survey, name in surveyed:
        for rule, message, steps in survey.faults:
            if not (projected and rule == "coordinate-range"):
                yield Breach(rule, message, root, span=_follow(node, steps).span)
        if name is not None and name in ids:
            yield Breach("unique-ids", f"two features have the id {name}", node)
        ids.add(name)
    corners = [corner for _, survey, _ in surveyed for corner in survey.extent]
    if listed and "bbox" in data and not encloses(data["bbox"], corners):
        yield Breach("bbox-encloses", "the bbox does not enclose all features", _follow(root, ("bbox",)))


def _follow(node: Node, steps: Steps) -> Node:
    """Return the node at the end of the steps, or the last one that is there."""
    for step in steps:
        if isinstance(step, int):
            below = node.children[step] if step < len(node.children) else None
        else:
            below = next((child for child in reversed(node.children) if child.name == step), None)
        if below is None:
            break
        node = below
    return node
