"""The invariants of RFC 7946, checked on plain data."""

from __future__ import annotations

from decimal import Decimal
from typing import Any, NamedTuple

import attrs

Steps = tuple[str | int, ...]
# How deep in `coordinates` a position lies.
DEPTHS = {"Point": 0, "MultiPoint": 1, "LineString": 1, "MultiLineString": 2, "Polygon": 2, "MultiPolygon": 3}
"""For each type of geometry, how many arrays enclose its positions."""
_NUMBERS = frozenset({int, float, Decimal})
_BOX_SLACK = 1e-6  # writers round a box to fewer digits than its positions


class Fault(NamedTuple):
    rule: str
    message: str
    steps: Steps
    """The way from the checked object to the fault."""


@attrs.define(init=False)
class Survey:
    """The faults of a feature or a geometry, and how far it reaches in each direction."""

    extent: list[Any]
    faults: list[Fault]

    def __init__(self, data: Any) -> None:
        self.faults = []
        positions = self._object(data, ())
        self.extent = _corners(positions)

    def _object(self, data: Any, steps: Steps) -> list[Any]:
        if not isinstance(data, dict):
            return []
        kind = data.get("type")
        positions: list[Any] = []
        if kind == "Feature":
            positions = self._object(data.get("geometry"), (*steps, "geometry"))
        elif kind == "GeometryCollection" and isinstance(parts := data.get("geometries"), list):
            positions = [one for n, part in enumerate(parts) for one in self._object(part, (*steps, "geometries", n))]
        elif isinstance(kind, str) and kind in DEPTHS:
            if data.get("coordinates") != []:
                self._coordinates(data.get("coordinates"), kind, DEPTHS[kind], (*steps, "coordinates"), positions)
        else:
            self.faults.append(Fault("known-type", f"{str(kind)[:40]!r} is no GeoJSON type", (*steps, "type")))
        if "bbox" in data and not encloses(data["bbox"], positions):
            self.faults.append(Fault("bbox-encloses", "the bbox does not enclose its geometry", (*steps, "bbox")))
        return positions

    def _coordinates(self, data: Any, kind: str, depth: int, steps: Steps, positions: list[Any]) -> None:
        if not depth:
            if not _are_numbers(data) or not 2 <= len(data) <= 3:
                self.faults.append(Fault("position", "a position is not two or three finite numbers", steps))
                return
            positions.append(data)
            if not (-180 <= data[0] <= 180 and -90 <= data[1] <= 90):
                what = "latitude is outside ±90" if -180 <= data[0] <= 180 else "longitude is outside ±180"
                self.faults.append(Fault("coordinate-range", f"a {what}", steps))
            return
        if not isinstance(data, list):
            self.faults.append(Fault("position", f"the coordinates do not nest as those of a {kind}", steps))
            return
        for n, part in enumerate(data):
            self._coordinates(part, kind, depth - 1, (*steps, n), positions)
        if depth == 1 and "Polygon" in kind:
            if len(data) < 4:
                self.faults.append(Fault("enough-positions", "a ring has fewer than four positions", steps))
            if data and data[0] != data[-1]:
                self.faults.append(Fault("ring-closed", "a ring does not end where it starts", (*steps, len(data) - 1)))
        elif depth == 1 and "Line" in kind and len(data) < 2:
            self.faults.append(Fault("enough-positions", "a line has fewer than two positions", steps))


def _are_numbers(data: Any) -> bool:
    return isinstance(data, list) and _NUMBERS.issuperset(map(type, data)) and all(-1e300 < n < 1e300 for n in data)


def _corners(positions: list[Any]) -> list[Any]:
    if len(positions) < 3:
        return positions
    axes = list(zip(*positions, strict=False))
    return [[min(axis) for axis in axes], [max(axis) for axis in axes]]


def encloses(box: Any, positions: list[Any]) -> bool:
    if box is None:
        return True
    if not _are_numbers(box) or len(box) not in (4, 6):
        return False
    half = len(box) // 2
    for axis in range(half):
        low, high = float(box[axis]) - _BOX_SLACK, float(box[half + axis]) + _BOX_SLACK
        values = (float(position[axis]) for position in positions if axis < len(position))
        # A box across the antimeridian has its west above its east.
        wraps = not axis and low > high
        if any(high < value < low if wraps else not low <= value <= high for value in values):
            return False
    return True
