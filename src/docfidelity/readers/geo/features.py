"""The features of KML, GeoJSON, GPX and TCX in one form: what is stated of each, and the positions of its shapes."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

from docfidelity.core import FREE, VALUE, Node, Value, show, squeeze
from docfidelity.readers.data.tree import member, to_python
from docfidelity.readers.times import instant

Fact = tuple[str, Any]
POINT, LINE = "point", "line"
_NUMERAL = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")
_SYNONYMS = {
    "name": "name title",
    "description": "description desc notes",
    "time": "time times coordtimes when timestamp",
    "begin": "begin timespan.begin",
    "end": "end timespan.end",
    "link": "link url href",
    "urlname": "urlname link.text",
    "author": "author author.name",
    "type": "type pointtype",
    "lat": "latitudedegrees",
    "lon": "longitudedegrees",
    "ele": "ele altitudemeters",
    "hr": "hr heart heartrate heartrates heartratebpm.value",
    "cad": "cad cads cadence runcadence",
    "power": "power powers watts powerinwatts",
    "atemp": "atemp atemps",
    "speed": "speed speeds",
}
_NAMES = {word: name for name, words in _SYNONYMS.items() for word in words.split()}
_TIMES = ("time", "begin", "end")
_KML_SHAPES = ("Point", "LineString", "LinearRing", "Polygon", "gx:Track", "Model")
_KML_LOOKS = ("Style", "StyleMap", "gx:CascadingStyle", "LookAt", "Camera", "Region")
_KML_OTHERS = ("GroundOverlay", "ScreenOverlay", "PhotoOverlay", "NetworkLink", "gx:Tour")
_NO_FACTS = ("comment", "bounds", "wpt", "rte", "trk", "rtept", "trkseg", "Lap", "Track", "CoursePoint", "Creator")


class Map(NamedTuple):
    """One file. The `meta` of a feature has the names of its folders."""

    format: str
    facts: dict[str, Value]
    """What the file states of itself."""
    features: list[Node]


def map_of(root: Node) -> Map:
    top = next((node for node in root.children if root.kind == "document" and node.kind in _READERS), None)
    return _READERS[top.kind](top) if top else _of_geojson(root)


def _stated(facts: Iterable[Fact]) -> dict[str, Value]:
    """Return facts by their usual names. KML has only text, so a number or a truth is the same as its text."""
    stated: dict[str, Value] = {}
    for label, value in _flattened(facts):
        name, text = _NAMES.get(label.lower(), label), squeeze(show(value))
        own = instant(text) if name in _TIMES else Decimal(text) if _NUMERAL.fullmatch(text) else text
        while stated.get(name, own) != own:
            name += "+"
        if text:
            stated[name] = own
    return stated


def _flattened(facts: Iterable[Fact]) -> Iterator[Fact]:
    for name, value in facts:
        if isinstance(value, str) and value[:1] in ("[", "{"):  # JSON, which the other formats can hold only as text
            with suppress(ValueError, RecursionError):
                value = json.loads(value, parse_float=Decimal)
        if isinstance(value, dict | list):
            inner = value.items() if isinstance(value, dict) else enumerate(value, 1)
            yield from _flattened((f"{name}.{key}", one) for key, one in inner)
        else:
            yield name, value


def _feature(origin: Node, facts: Iterable[Fact], shapes: Sequence[Node], folders: tuple[Value, ...] = ()) -> Node:
    return Node("feature", _stated(facts), shapes, origin.span, key="name", meta=folders)


def _position(origin: Node, numbers: Sequence[Any], facts: Iterable[Fact] = ()) -> Node:
    """A height of 0 is the same as none."""
    stated = _stated([*zip(("lon", "lat", "ele", "measure"), numbers, strict=False), *facts])
    return Node("position", stated | {"ele": stated.get("ele") or None}, span=origin.span, weight=0)


def _shape(kind: str, parts: Iterable[Node]) -> Node:
    return Node(kind, children=list(parts), weight=0)


def _ring(positions: list[Node]) -> Node:
    """GeoJSON prescribes which way round a ring runs and KML does not, so it is turned one way."""
    order = [(show(one.get("lon")), show(one.get("lat"))) for one in positions]
    sizes = [tuple(Decimal(text) if _NUMERAL.fullmatch(text) else 0 for text in pair) for pair in order]
    return _shape("ring", positions if sizes <= sizes[::-1] else positions[::-1])


def _leaves(holder: Node, skipped: Sequence[str] = _NO_FACTS) -> Iterator[Fact]:
    """Yield the values of the elements below one. A vague name is told by its parent's, as in `link.text`."""
    for node in holder.children:
        if node.kind in skipped:
            continue
        name = node.kind.rpartition(":")[2]
        if node.kind in ("Data", "SimpleData"):
            yield show(node.fields.get("name")), node.fields.get(VALUE, node.get(VALUE))
        elif node.kind == "email" and "domain" in node.fields:
            yield name, f"{node.get('id')}@{node.get('domain')}"
        else:
            is_vague = holder.kind in ("link", "author", "HeartRateBpm") and name not in ("email", "link")
            yield f"{holder.kind}.{name}" if is_vague else name, node.fields.get(VALUE)
            attributes = (one for one in node.fields.items() if one[0] not in (VALUE, "xmlns", "xsi:type", "schemaUrl"))
            yield from ((key if key == "href" else f"{name}.{key}", value) for key, value in attributes)
            yield from _leaves(node, skipped)


def _of_kml(top: Node) -> Map:
    document = next(top.walk("Document"), top)
    about = _stated((name, document.get(name)) for name in ("name", "description"))
    return Map("kml", about, list(_placemarks(Node("file", children=[top]), ())))


def _placemarks(holder: Node, folders: tuple[Value, ...]) -> Iterator[Node]:
    for node in holder.children:
        if node.kind == "Placemark":
            facts = _leaves(node, (*_KML_SHAPES, *_KML_LOOKS, "comment", "MultiGeometry", "gx:MultiTrack"))
            yield _feature(node, [("id", node.fields.get("id")), *facts], list(_kml_shapes(node)), folders)
        elif node.kind in _KML_OTHERS:
            yield node.replace(lane=FREE)
        else:
            yield from _placemarks(node, (*folders, show(node.get("name"))) if node.kind == "Folder" else folders)


def _kml_shapes(holder: Node) -> Iterator[Node]:
    def positions(shape: Node) -> list[Node]:
        vertices = ((node, node.fields.get(VALUE)) for node in shape.walk("vertex", "gx:coord"))
        return [_position(node, value if isinstance(value, tuple) else [value]) for node, value in vertices]

    for node in holder.children:
        if node.kind == "Polygon":
            rings = (
                ring
                for side in ("outer", "inner")
                for one in node.of_kind(f"{side}BoundaryIs")
                for ring in one.walk("LinearRing")
            )
            yield _shape("polygon", (_ring(positions(ring)) for ring in rings))
        elif node.kind == "gx:Track":
            track = _shape(LINE, positions(node))
            columns = [(show(one.get("name")), one.of_kind("gx:value")) for one in node.walk("gx:SimpleArrayData")]
            for name, cells in [("time", node.of_kind("when")), *columns]:
                if cells and not _spread(track.children, name, [cell.fields.get(VALUE) for cell in cells]):
                    track.fields = {**track.fields, name: f"{len(cells)} values for {len(track.children)} positions"}
            yield track
        elif node.kind == "Model":
            yield node
        elif node.kind in _KML_SHAPES:
            yield _shape(POINT if node.kind == "Point" else LINE, positions(node))
        elif node.kind in ("MultiGeometry", "gx:MultiTrack"):
            yield from _kml_shapes(node)


def _spread(positions: Sequence[Node], name: str, values: Sequence[Any]) -> bool:
    """Give each position its value of a column, if there are as many of both."""
    if len(values) != len(positions):
        return False
    for position, value in zip(positions, values, strict=True):
        position.fields = {**position.fields, **_stated([(name, value)])}
    return True


def _of_geojson(root: Node) -> Map:
    about = _stated((name, root.get(name)) for name in ("name", "description")) if member(root, "features") else {}
    features = list(map(_geojson_feature, root.walk("feature")))
    # Positions in another system mean something else, and no other format can say so.
    crs = member(root, "crs")
    foreign = [crs] if crs and not re.search("CRS84|4326", str(to_python(crs))) else []
    if root.kind == "object" and root.get("type") != "FeatureCollection":
        foreign.append(Node("type", {VALUE: root.get("type")}))
    bare = [_feature(root, (), list(_geojson_shapes(root)))] if root.kind == "geometry" else []
    return Map("geojson", about, [*foreign, *features, *bare])


def _geojson_feature(feature: Node) -> Node:
    shapes = [shape for geometry in feature.of_kind("geometry") for shape in _geojson_shapes(geometry)]
    members = {
        one.name: to_python(one) for one in feature.children if one.name not in (None, "type", "geometry", "bbox")
    }
    properties = members.pop("properties") if isinstance(members.get("properties"), dict) else {}
    columns = properties.pop("coordinateProperties") if isinstance(properties.get("coordinateProperties"), dict) else {}
    positions = [position for shape in shapes if shape.kind == LINE for position in shape.children]
    facts: list[Fact] = [(str(name), value) for name, value in members.items()]
    for name, value in (*properties.items(), *columns.items()):
        is_column = isinstance(value, list) and (name in columns or name.lower() in _NAMES)
        if not (is_column and _spread(positions, name, [one for _, one in _flattened([(name, value)])])):
            facts.append((name, value))
    return _feature(feature, facts, shapes)


def _geojson_shapes(geometry: Node) -> Iterator[Node]:
    def positions(holder: Node) -> list[Node]:
        return [_position(node, node.fields[VALUE]) for node in holder.walk("position")]

    parts = ((part, one) for part in geometry.walk("geometry") for one in part.children if one.name == "coordinates")
    for part, coordinates in parts:
        kind = show(part.get("type"))
        for one in coordinates.children if kind.startswith("Multi") else [coordinates]:
            if kind.endswith("Polygon"):
                yield _shape("polygon", (_ring(positions(ring)) for ring in one.children))
            else:
                yield _shape({"Point": POINT, "LineString": LINE}.get(kind.removeprefix("Multi"), kind), positions(one))


def _point(node: Node) -> Node:
    return _position(node, (node.fields.get("lon"), node.fields.get("lat")), _leaves(node))


def _waypoint(node: Node) -> Node:
    position = _point(node)
    facts = {name: value for name, value in position.fields.items() if name not in ("lon", "lat", "ele")}
    position.fields = {name: value for name, value in position.fields.items() if name not in facts}
    return _feature(node, facts.items(), [_shape(POINT, [position])])


def _of_gpx(top: Node) -> Map:
    features = []
    for node in top.children:
        if node.kind == "wpt":
            features.append(_waypoint(node))
        elif node.kind in ("rte", "trk"):
            runs = [list(map(_point, run.walk("rtept", "trkpt"))) for run in node.of_kind("trkseg") or [node]]
            facts = [("_gpxType", node.kind), *_leaves(node)]
            features.append(_feature(node, facts, [_shape(LINE, run) for run in runs if run]))
    return Map(f"gpx {top.fields.get('version')}", _stated(_leaves(top)), features)


def _of_tcx(top: Node) -> Map:
    features = [_waypoint(node) for node in top.walk("CoursePoint")]
    for node in top.walk("Activity", "Course"):
        facts = [(name, node.get(name)) for name in ("Name", "Notes")]
        features.append(_feature(node, facts, [_shape(LINE, map(_point, node.walk("Trackpoint")))]))
    return Map("tcx", {}, features)


_READERS = {
    **dict.fromkeys(("kml", "Document", "Folder", "Placemark"), _of_kml),
    "gpx": _of_gpx,
    "TrainingCenterDatabase": _of_tcx,
}
