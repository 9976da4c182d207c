"""The vocabularies of GPX 1.0 and 1.1, their common extensions, and TCX. A value is typed by its name, not its look."""

from __future__ import annotations

from docfidelity.core import Node, number
from docfidelity.readers.times import instant
from docfidelity.readers.xml import Converter, Dialect, Element, boolean, spaced

_GARMIN = "http://www.garmin.com/xmlschemas/"
_SECOND_VERSION = f"{_GARMIN}TrackPointExtension/v2"
_PREFIXES = {
    f"{_GARMIN}TrackPointExtension/v1": "gpxtpx",
    _SECOND_VERSION: "gpxtpx",
    f"{_GARMIN}GpxExtensions/v3": "gpxx",
    f"{_GARMIN}WaypointExtension/v1": "wptx1",
    f"{_GARMIN}TrackStatsExtension/v1": "gpxtrkx",
    f"{_GARMIN}PowerExtension/v1": "pwr",
    f"{_GARMIN}ActivityExtension/v2": "tpx",
    "http://www.cluetrust.com/XML/GPXDATA/1/0": "gpxdata",
    "http://www.opencpn.org": "opencpn",
}
_GPX_NUMBERS = {
    "": "lat lon minlat minlon maxlat maxlon ele magvar geoidheight sat hdop vdop pdop ageofdgpsdata dgpsid course"
    " speed number power hr heartrate cad cadence distance atemp temperature accuracy",
    "gpxtpx:": "hr cad atemp wtemp depth speed course bearing",
    "gpxx:": "Proximity Temperature Depth",
    "wptx1:": "Proximity Temperature Depth Samples",
    "gpxtrkx:": "Distance TimerTime TotalElapsedTime MovingTime StoppedTime MovingSpeed MaxSpeed MaxElevation"
    " MinElevation Ascent Descent Calories",
    "pwr:": "PowerInWatts",
    "gpxdata:": "hr cadence temp distance speed altitude",
    "opencpn:": "planned_speed arrival_radius rte_properties.planned_speed waypoint_range_rings.step",
}
_TCX_NUMBERS = {
    "": "LatitudeDegrees LongitudeDegrees AltitudeMeters DistanceMeters TotalTimeSeconds MaximumSpeed Calories Cadence"
    " Value Seconds Meters Low High",
    "tpx:": "Speed RunCadence Watts AvgSpeed MaxBikeCadence AvgRunCadence MaxRunCadence Steps AvgWatts MaxWatts",
}


def _point(converter: Converter, element: Element, node: Node) -> Node:
    if node.get(node.key_names[0]) is None:
        node.key = ("lat", "lon")
    return node


def _versioned(converter: Converter, element: Element, node: Node) -> Node:
    """Both versions of Garmin's extension go by one prefix, but a program may know only one of them."""
    if element.tag.startswith(f"{{{_SECOND_VERSION}}}"):
        node.fields = {**node.fields, "xmlns": _SECOND_VERSION}
    return node


def _numbers(table: dict[str, str]) -> list[str]:
    return [prefix + name for prefix, names in table.items() for name in names.split()]


GPX = Dialect(
    prefixes=_PREFIXES,
    types={
        **dict.fromkeys(_numbers(_GPX_NUMBERS), number),
        **dict.fromkeys(("time", "opencpn:planned_departure"), instant),
        **dict.fromkeys(("name", "cmt", "desc"), spaced),
        "gpxx:IsAutoNamed": boolean,
    },
    keys={"wpt": "name", "rte": "name", "trk": "name", "rtept": "name", "trkpt": "time"},
    weights={"wpt": 1, "rtept": 1, "trkpt": 1, "gpx": 0, "rte": 0, "trk": 0, "trkseg": 0},
    leaf_weight=0.1,
    unordered={"gpx", "metadata", "author", "link", "copyright", "wpt", "rte", "rtept", "trk", "trkseg", "trkpt"}
    | {"extensions", "gpxtpx:TrackPointExtension", "gpxx:WaypointExtension", "wptx1:WaypointExtension"},
    lanes={name: name for name in ("wpt", "rte", "trk", "rtept", "trkpt")},
    finish={**dict.fromkeys(("wpt", "rtept", "trkpt"), _point), "gpxtpx:TrackPointExtension": _versioned},
    standalone={"wpt", "rtept", "trkpt"},
)

_TCX_KEYS = {"Activity": "Id", "Lap": "StartTime", "Course": "Name", "CoursePoint": "Name", "Trackpoint": "Time"}
TCX = Dialect(
    prefixes=_PREFIXES,
    types={**dict.fromkeys(_numbers(_TCX_NUMBERS), number), **dict.fromkeys(("Time", "Id", "StartTime"), instant)},
    keys=_TCX_KEYS,
    weights={"Trackpoint": 1, "CoursePoint": 1},
    leaf_weight=0.1,
    unordered={*_TCX_KEYS, "Position", "Extensions", "tpx:TPX", "tpx:LX"},
    lanes={name: name for name in _TCX_KEYS},
    standalone={"Trackpoint", "CoursePoint"},
)
