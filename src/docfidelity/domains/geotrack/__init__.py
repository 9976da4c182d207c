"""GPS tracks, routes and waypoints in GPX, and workouts in Garmin's TCX.

XML layout, the order of a point's fields and the spelling of numbers and instants carry no meaning. Points keep their
order, and the boundary between two segments is content: it records a gap.
"""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise
from typing import Any

from docfidelity.core import VALUE, Breach, ChangeKind, Difference, Format, Node, Severity, Source, show
from docfidelity.domains.geotrack.dialects import GPX, TCX
from docfidelity.domains.geotrack.segments import regroup
from docfidelity.readers.geo import across, fold_axes, grade_move, range_breaches
from docfidelity.readers.times import Instant
from docfidelity.readers.xml import Converter, Xml, local, markup_breaches, root_name

_DIALECTS = {"gpx": GPX, "TrainingCenterDatabase": TCX}
_POINTS = ("wpt", "rtept", "trkpt")
_TRACK_POINTS = ("trkpt", "Trackpoint")
_DEGREES = ("LatitudeDegrees", "LongitudeDegrees")


def _read(source: Source) -> Node:
    xml = Xml(source, roots=_DIALECTS)
    return Converter(xml, _DIALECTS.get(local(xml.root), GPX)).document()


def _position(node: Node | None) -> tuple[Any, Any]:
    if node is None:
        return None, None
    if "lat" in node.fields or "lon" in node.fields:
        return node.fields.get("lat"), node.fields.get("lon")
    return node.get(_DEGREES[0]), node.get(_DEGREES[1])


def _grade(difference: Difference) -> Severity | None:
    if difference.field in ("lat", "lon"):
        return grade_move(_position(difference.old.node), _position(difference.new.node))
    if difference.node.kind in _DEGREES and difference.field == VALUE:
        return grade_move(_position(difference.old.parent), _position(difference.new.parent))
    if difference.field == VALUE and show(difference.before).split() == show(difference.after).split():
        return Severity.MINOR
    if difference.node.kind == "trkseg" and not difference.node.children:
        return Severity.MAJOR
    return None


def _review(differences: list[Difference]) -> list[Difference]:
    """One lost track point leaves the line nearly as it was. Several in a row lose a stretch of the way."""
    lost = [d for d in differences if d.kind is ChangeKind.DELETED and not d.field and d.node.kind in _TRACK_POINTS]
    for first, second in pairwise(lost):
        if first.old.parent is second.old.parent and first.place.index + 1 == second.place.index:
            first.severity = second.severity = Severity.CRITICAL
    return fold_axes(differences, "lat", "lon")


def _validate(root: Node) -> Iterator[Breach]:
    yield from markup_breaches(root)
    points: list[Node] = []
    bounds = None
    for node in root.walk(*_POINTS, "Position", "time", "Time", "trkseg", "Track", "bounds"):
        if node.kind in ("time", "Time"):
            if (time := node.fields.get(VALUE)) and type(time) is not Instant and "xmlns" not in node.fields:
                yield Breach("time-format", f"{show(time)} is no ISO 8601 time", node)
        elif node.kind in ("trkseg", "Track"):
            yield from _backwards(node)
        elif node.kind == "bounds":
            bounds = bounds or node
        elif breaches := list(range_breaches(*_position(node), node)):
            yield from breaches
        else:
            points.append(node)
    if bounds:
        yield from _outside(bounds, points)


def _backwards(segment: Node) -> Iterator[Breach]:
    times = ((point, point.get("time") or point.get("Time")) for point in segment.children)
    for (_, earlier), (point, later) in pairwise(pair for pair in times if type(pair[1]) is Instant):
        if later.precedes(earlier):
            yield Breach("time-order", f"the time runs back from {earlier} to {later}", point)


def _outside(bounds: Node, points: list[Node]) -> Iterator[Breach]:
    edges: list[Any] = [bounds.fields.get(name) for name in ("minlat", "maxlat", "minlon", "maxlon")]
    if not all(isinstance(edge, Decimal) for edge in edges):
        yield Breach("bounds-enclose", "the bounds are not four numbers", bounds)
        return
    south, north, west, east = edges
    slack = Decimal("0.000001")  # writers round the bounds to fewer places than the points
    for point in points:
        lat, lon = _position(point)
        beyond = (lon + slack < west, lon - slack > east)
        if lat + slack < south or lat - slack > north or (any(beyond) if west <= east else all(beyond)):
            yield Breach("bounds-enclose", f"the point {show(lat)}, {show(lon)} lies outside the bounds", point)


def _sniff(source: Source) -> float:
    return 0.95 if root_name(source) in _DIALECTS else 0


DOMAIN = Format(
    "geotrack",
    _read,
    critical={"wpt", "rte", "trk", "trkseg", "rtept", "rtept:moved", "rtept:relocated", "Position"}
    | {"Activity", "Course", "CoursePoint", "CoursePoint:moved", "Lap", "Track"},
    major=_TRACK_POINTS,
    minor={"wpt:moved", "rte:moved", "trk:moved", "gpx.creator", "*.xsi:schemaLocation"},
    grade=_grade,
    review=_review,
    align=regroup,
    validate=_validate,
    across=across,
    sniff=_sniff,
)
