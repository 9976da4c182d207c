"""Checks a conversion among KML, GeoJSON, GPX and TCX, or between the versions of GPX."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable

from docfidelity.core import FREE, Node, show
from docfidelity.readers.geo.features import LINE, POINT, Map, map_of

# How a feature is drawn. Each format has its own words for that, and converters add theirs.
_LOOKS = re.compile(
    r"""(?ix) style(?:Url|Hash|MapHash) | (?:stroke|fill|marker|icon|label)(?:-[\w-]+)? | visibility | open | extrude
    | tessellate | altitudeMode | drawOrder | balloonVisibility | Snippet\.maxLines | DisplayColor | _gpxType"""
)
_IN_TCX = frozenset({"lon", "lat", "ele", "time", "name", "description", "hr", "cad", "power"})


def across(old: Node, new: Node) -> tuple[list[Node], list[Node]] | None:
    """For `Format.across`. Styles, folders and laps may go. Every other property, time and position has to stay."""
    before, after = map_of(old), map_of(new)
    formats = {side.format.partition(" ")[0] for side in (before, after)}
    if formats == {"geojson"} and (old.kind == "stream") != (new.kind == "stream"):
        olds, news = ([one.replace(name=None) for one in root.walk("feature")] for root in (old, new))
        return (olds, news) if olds else None
    if before.format == after.format:
        return None

    def is_optional(name: str) -> bool:
        return bool(_LOOKS.fullmatch(name)) or ("tcx" in formats and name not in _IN_TCX)

    for feature in (*before.features, *after.features):
        _settle(feature, formats)
    twins: dict[Hashable, list[Node]] = {}
    for feature in reversed(before.features):
        twins.setdefault(_start(feature), []).append(feature)
    for feature in after.features:
        if twins.get(_start(feature)):
            twin = twins[_start(feature)].pop()
            _forgive_restated(twin, feature, is_workout="tcx" in formats)
            _drop_lone(twin, feature, is_optional)
    return [*_about(before, after, formats), *before.features], [*_about(after, before, formats), *after.features]


def _about(own: Map, other: Map, formats: set[str]) -> list[Node]:
    """Return what a file says of itself, as far as the other says it too. Both versions of GPX can say all of it."""
    facts = {name: value for name, value in own.facts.items() if name in other.facts or formats == {"gpx"}}
    return [Node("metadata", facts, lane=FREE)]


def _settle(feature: Node, formats: set[str]) -> None:
    kinds = {shape.kind for shape in feature.children}
    if formats & {"gpx", "tcx"}:  # these list their points apart from their lines
        feature.lane = POINT if kinds == {POINT} else FREE
    if "tcx" in formats and kinds == {LINE}:  # laps are no segments
        feature.children = [Node(LINE, children=list(feature.walk("position")), weight=0)]
    if kinds == {POINT} and feature.get("ele") is not None:  # a height may be a property of a flat point
        for position in feature.walk("position"):
            if position.get("ele") in (None, feature.get("ele")):
                position.fields = {**position.fields, "ele": feature.get("ele") or None}
                feature.fields = {**feature.fields, "ele": None}


def _start(feature: Node) -> Hashable:
    first = next(feature.walk("position"), feature)
    return first.get("lon"), first.get("lat"), tuple(shape.kind for shape in feature.children[:1])


def _forgive_restated(old: Node, new: Node, *, is_workout: bool) -> None:
    """Drop a property that only says what the other side says by a folder, or by the time of its first position."""
    for own, other in ((old, new), (new, old)):
        folders = other.find_note(tuple) or ()
        said = {*folders, "/".join(folders), " / ".join(folders)}
        start = next(other.walk("position"), other).get("time")
        own.fields = {
            name: value
            for name, value in own.fields.items()
            if other.fields.get(name) is not None or not (show(value) in said or (name, value) == ("time", start))
        }
    if is_workout and any(shape.kind == LINE for shape in old.children):  # an activity has no name
        _drop_lone(old, new, lambda name: name == "name", below=False)


def _drop_lone(old: Node, new: Node, is_optional: Callable[[str], bool], *, below: bool = True) -> None:
    """Drop the optional facts that only one side has."""
    for a, b in zip(old.walk(), new.walk(), strict=False) if below else [(old, new)]:
        if lone := set(filter(is_optional, a.fields.keys() ^ b.fields.keys())):
            for node in (a, b):
                node.fields = {name: value for name, value in node.fields.items() if name not in lone}
