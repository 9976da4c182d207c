"""GeoJSON: a collection, a feature, a bare geometry, or one feature a line.

White space, the order of members, escapes and the spelling of numbers carry no meaning. Every digit of a coordinate
does, and so does the order of features, which is the order of drawing.

The `geojson` package was passed over because it rounds coordinates as it loads them.
"""

from __future__ import annotations

import re

from docfidelity.core import Format, Node, Source
from docfidelity.domains.geodata import changes, features
from docfidelity.domains.geodata.rules import DEPTHS
from docfidelity.readers.data import fold_comments
from docfidelity.readers.json import as_strict_as

_OPENING = re.compile(r"[\s\x1e]*+(?:\[\s*+)?(?=\{)")
_TOKEN = re.compile(r'"((?:[^"\\]++|\\.)*+)(?:"(\s*+:\s*+(?:"(\w++)")?)?|\Z)|[{}]')
_CONTENT = {"FeatureCollection": "features", "Feature": "geometry", "GeometryCollection": "geometries"}


def _sniff(source: Source) -> float:
    """Look only at the first object's own members, since other JSON may embed GeoJSON."""
    if not (opening := _OPENING.match(source.head)):
        return 0.0
    members: dict[str, str | None] = {}
    depth = 0
    for found in _TOKEN.finditer(source.head, opening.end()):
        depth += (found[0] == "{") - (found[0] == "}")
        if not depth:
            break
        if depth == 1 and found[2]:
            members[found[1]] = found[3]
    kind = members.get("type") or ""
    if kind in _CONTENT or kind in DEPTHS:
        return 0.9 if depth or _CONTENT.get(kind, "coordinates") in members else 0.0
    # With sorted keys the type comes last, and may lie beyond the head.
    unfinished = depth and not kind and '"coordinates"' in source.head
    return 0.7 if unfinished and not members.keys().isdisjoint((*_CONTENT.values(), "coordinates")) else 0.0


def _align(old: Node, new: Node) -> tuple[Node, Node]:
    return old, as_strict_as(old.meta.reading, new.meta.reading) or new


DOMAIN = Format(
    "geodata",
    features.read,
    grade=changes.grade,
    review=lambda differences: changes.review(fold_comments(differences)),
    sniff=_sniff,
    validate=features.validate,
    align=_align,
)
