"""Points of interest in GeoJSON. The tree is JSON's, with features as placemarks and positions as vertices."""

from __future__ import annotations

from docfidelity.core import VALUE, Node, Severity, Source
from docfidelity.domains.landmarks.coordinates import Vertex
from docfidelity.readers.data import ARRAY, SCALAR, entries, member
from docfidelity.readers.json import read_json


def read_geojson(source: Source) -> Node:
    root = read_json(source, lenient=False)
    if root.get("type") is None:
        raise source.error('the JSON has no "type", so it is no GeoJSON', 0)
    for node in root.walk():
        node.weight *= 0.1
    features = member(root, "features")
    for feature in entries(features) if features else [root]:
        for node in feature.walk():
            node.weight = 0
        _geometry(member(feature, "geometry") or feature)
        feature.kind, feature.name, feature.weight, feature.key = "Placemark", None, 1, "id"
    return root


def _geometry(geometry: Node) -> None:
    for part in entries(member(geometry, "geometries")):
        _geometry(part)
    if shape := member(geometry, "type"):
        shape.severity = Severity.CRITICAL
    coordinates = member(geometry, "coordinates")
    for node in coordinates.walk(ARRAY) if coordinates else ():
        if 2 <= len(node.children) <= 3 and all(child.kind == SCALAR for child in node.children):
            position = Vertex(*(child.fields[VALUE] for child in node.children))
            node.kind, node.fields, node.children = "vertex", {VALUE: position}, ()
            node.spans = {VALUE: node.span} if node.span else None
    if coordinates and geometry.get("type") in ("Polygon", "MultiPolygon"):
        for ring in coordinates.walk(ARRAY):
            if ring.children and all(child.kind == "vertex" for child in ring.children):
                ring.kind = "LinearRing"
