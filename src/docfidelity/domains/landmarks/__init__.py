"""Placemarks, overlays and tours in KML and KMZ, and points of interest in GeoJSON.

XML layout carries no meaning, nor does the order of a feature's fields, the spelling of numbers, booleans and colours,
the wrapping of text, or an altitude of 0. A feature's folder is content. fastkml drops comments and refuses many files.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from docfidelity.core import VALUE, Breach, ChangeKind, Difference, Format, Node, Severity, Source, grouped
from docfidelity.domains.landmarks.coordinates import grade_vertex
from docfidelity.domains.landmarks.invariants import kml_breaches
from docfidelity.domains.landmarks.kml import FEATURES, RECORDS, read_kml, read_kmz
from docfidelity.readers import geojson
from docfidelity.readers.archives import is_zip
from docfidelity.readers.data import STREAM
from docfidelity.readers.geo import across, grade_move
from docfidelity.readers.xml import root_name

_GEOMETRY = ("Point", "LineString", "LinearRing", "Polygon", "MultiGeometry", "Model", "gx:Track", "gx:MultiTrack")
_OUTLINES = ("coordinates", "outerBoundaryIs", "innerBoundaryIs")
# The elements that hold a latitude and a longitude, for each of the two.
_CORNERS = {name: pair for pair in (("latitude", "longitude"), ("north", "east"), ("south", "west")) for name in pair}
_DEFAULTS = {"visibility": True, "extrude": False, "tessellate": False, "altitudeMode": "clampToGround"}
_JSON = re.compile(r"[\s\x1e]*+\{")


def _is_json(source: Source) -> bool:
    return not source.binary and bool(_JSON.match(source.head))


def _read(source: Source) -> Node:
    if is_zip(source):
        return read_kmz(source)
    if source.binary:
        raise source.error("neither KML nor KMZ")
    if not _is_json(source):
        return read_kml(source)
    root = geojson.read(source, grounded=True)
    if root.kind != STREAM and root.get("type") is None:
        raise source.error('the JSON has no "type", so it is no GeoJSON', 0)
    return root


def _grade(difference: Difference) -> Severity | None:
    if _is_json(difference.old.source):
        return geojson.grade(difference)
    kind, old, new = difference.node.kind, difference.old.parent, difference.new.parent
    if difference.field == VALUE:
        if kind in ("vertex", "gx:coord"):
            return grade_vertex(difference.before, difference.after)
        if kind in _CORNERS and old and new and old.kind in ("Location", "LatLonBox"):
            latitude, longitude = _CORNERS[kind]
            return grade_move((old.get(latitude), old.get(longitude)), (new.get(latitude), new.get(longitude)))
    elif kind == "vertex" and old and new:
        # One vertex more or fewer leaves a line nearly as it was, unless there is no line without it.
        fewer, more = sorted((len(old.children), len(new.children)))
        return Severity.MAJOR if fewer > 1 and more - fewer == 1 else Severity.CRITICAL
    elif difference.kind in (ChangeKind.DELETED, ChangeKind.INSERTED) and kind in _DEFAULTS:
        return Severity.MINOR if difference.node.fields.get(VALUE) == _DEFAULTS[kind] else None
    return None


def _review(differences: list[Difference]) -> None:
    geojson.review([one for one in differences if _is_json(one.old.source)])
    # A track writes a point's time and position apart, but a point that is lost or invented is one change.
    halves = [one for one in differences if one.kind in (ChangeKind.DELETED, ChangeKind.INSERTED)]
    tracks = grouped(halves, lambda one: (one.old.parent, one.kind, one.node.kind))
    for (track, change, kind), times in tracks.items():
        if kind == "when" and len(positions := tracks.get((track, change, "gx:coord"), [])) == len(times):
            for time, position in zip(times, positions, strict=True):
                position.absorb([time])


def _validate(root: Node) -> Iterator[Breach]:
    return geojson.validate(root) if root.find_note(geojson.Facts) else kml_breaches(root)


def _sniff(source: Source) -> float:
    if is_zip(source):
        return 0.9 if b"doc.kml" in source.data else 0
    name = root_name(source)
    return 0.95 if name == "kml" or (name in FEATURES and "/kml/2." in source.head[:1000]) else 0


DOMAIN = Format(
    "landmarks",
    _read,
    critical={*RECORDS, *_GEOMETRY, *_OUTLINES},
    major={f"{kind}:relocated" for kind in FEATURES},
    minor={*(f"{kind}:moved" for kind in (*FEATURES, *_GEOMETRY, "innerBoundaryIs")), "*.xsi:schemaLocation"},
    grade=_grade,
    review=_review,
    validate=_validate,
    like=lambda source, original: geojson.held_to(original, _read(source)),
    layout_characters="\x1e",
    sniff=_sniff,
    binary=True,
    preamble={"Style", "StyleMap", "Schema"},
    across=across,
)
