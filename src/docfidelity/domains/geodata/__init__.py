"""GeoJSON: a collection, a feature, a bare geometry, or one feature a line.

White space, the order of members, escapes and the spelling of numbers carry no meaning. Every digit of a coordinate
does, and so does the order of features, which is the order of drawing.
"""

from __future__ import annotations

import re

from docfidelity.core import Format, Source
from docfidelity.readers import geojson
from docfidelity.readers.geo import across

_OPENING = re.compile(r"[\s\x1e]*+(?:\[\s*+)?(?=\{)")
_TOKEN = re.compile(r'"((?>[^"\\]++|\\.)*+)(?:"(\s*+:\s*+(?:"(\w++)")?)?|\Z)|[{}]')
_CONTENT = {"FeatureCollection": "features", "Feature": "geometry", "GeometryCollection": "geometries"}


def _sniff(source: Source) -> float:
    """Look only at the first object's own members, since other JSON may embed GeoJSON."""
    if not (opening := _OPENING.match(source.head)):
        return 0.0
    members: dict[str, str | None] = {}
    depth = 0
    for match in _TOKEN.finditer(source.head, opening.end()):
        depth += (match[0] == "{") - (match[0] == "}")
        if not depth:
            break
        if depth == 1 and match[2]:
            members[match[1]] = match[3]
    kind = members.get("type") or ""
    if kind in _CONTENT or kind in geojson.DEPTHS:
        return 0.9 if depth or _CONTENT.get(kind, "coordinates") in members else 0.0
    # With sorted keys the type comes last, and may lie beyond the head.
    unfinished = depth and not kind and '"coordinates"' in source.head
    return 0.7 if unfinished and not members.keys().isdisjoint((*_CONTENT.values(), "coordinates")) else 0.0


DOMAIN = Format(
    "geodata",
    geojson.read,
    grade=geojson.grade,
    review=geojson.review,
    layout_characters="\x1e",
    across=across,
    sniff=_sniff,
    validate=geojson.validate,
    like=lambda source, original: geojson.held_to(original, geojson.read(source)),
)
