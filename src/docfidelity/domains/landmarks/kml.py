"""The vocabulary of KML, and its zipped form. A value is typed by its name or its schema, never by its look."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import attrs

from docfidelity.core import VALUE, Node, Severity, Source, Value, number, remembered
from docfidelity.domains.landmarks.coordinates import vertex, with_vertices
from docfidelity.readers.archives import unzip
from docfidelity.readers.times import instant
from docfidelity.readers.xml import Converter, Dialect, Element, Xml, boolean, spaced, text_of, verbatim

RECORDS = ("Placemark", "GroundOverlay", "ScreenOverlay", "PhotoOverlay", "NetworkLink", "gx:Tour")
FEATURES = (*RECORDS, "Document", "Folder")

_NAMESPACES = (
    "",
    *(f"http://www.opengis.net/kml/{version}" for version in ("2.2", "2.3")),
    *(f"http://earth.google.com/kml/{version}" for version in ("2.0", "2.1", "2.2")),
)
_NUMBERS = (
    "longitude latitude altitude heading tilt roll range north south east west rotation scale width drawOrder x y z"
    " minAltitude maxAltitude minLodPixels maxLodPixels minFadeExtent maxFadeExtent refreshInterval viewRefreshTime"
    " viewBoundScale leftFov rightFov bottomFov topFov near tileSize maxWidth maxHeight maxLines maxSnippetLines"
    " minRefreshPeriod maxSessionLength gx:duration gx:drawOrder gx:altitudeOffset gx:horizFov gx:outerWidth"
    " gx:physicalWidth gx:delayedStart gx:x gx:y gx:w gx:h"
)
_BOOLEANS = (
    "visibility open extrude tessellate fill outline refreshVisibility flyToView gx:balloonVisibility gx:interpolate"
    " gx:labelVisibility"
)
_UNORDERED = (
    "kml Point LineString LinearRing Polygon Model Location Orientation Scale Alias gx:Track LookAt Camera Region Lod"
    " LatLonBox LatLonAltBox ViewVolume ImagePyramid Link Url Icon ItemIcon TimeSpan ExtendedData Data SchemaData"
    " Schema Style StyleMap Pair IconStyle LabelStyle LineStyle PolyStyle BalloonStyle ListStyle gx:FlyTo"
    " NetworkLinkControl atom:author"
)
_NAMED = ("Data", "SimpleData", "SimpleField", "gx:SimpleArrayData", "gx:SimpleArrayField")
_FIELD_TYPES: dict[str, Callable[[str], Value]] = {
    **dict.fromkeys(("int", "uint", "short", "ushort", "float", "double"), number),
    "bool": boolean,
}
_KEEPS_SPACE = re.compile(r"(?i)<(?:pre|script|textarea)\b|white-space\s*:\s*(?:pre|break)")  # in a balloon's HTML
_Types = dict[tuple[str, str], Callable[[str], Value]]


def read_kml(source: Source) -> Node:
    xml = Xml(source, roots=("kml", *FEATURES))
    return Converter(xml, _dialect(*_declared_types(xml).items())).document()


@remembered
def _dialect(*declared: tuple[tuple[str, str], Callable[[str], Value]]) -> Dialect:
    typed = partial(_typed, dict(declared))
    finish: dict[str, Any] = {**_KML.finish, "SimpleData": typed, "gx:value": typed}
    return attrs.evolve(_KML, finish=finish)


def read_kmz(source: Source) -> Node:
    """Return the tree of the main document, which is the first at the top level, with a node for each other member."""
    members = unzip(source)
    documents = [member for member in members.values() if member.suffix == ".kml"]
    if not documents:
        raise source.error("the zip file holds no KML document")
    main = min(documents, key=lambda member: (member.name.lower() != "doc.kml", "/" in member.name))
    root = read_kml(main)
    others = [_member(member) for member in members.values() if member is not main]
    return root.replace(children=[*root.children, *others], source=main)


def _member(source: Source) -> Node:
    if source.suffix != ".kml":
        return Node("member", {"name": source.name, "content": source.data}, key="name", source=source)
    return read_kml(source).replace(kind="member", fields={"name": source.name}, key="name", source=source)


def _declared_types(xml: Xml) -> _Types:
    return {
        (schema.get("id") or schema.get("name") or "", field.get("name") or ""): kind
        for schema in xml.root.iter("{*}Schema")
        for field in schema.iterchildren("{*}SimpleField", "{*}SimpleArrayField")
        if (kind := _FIELD_TYPES.get((field.get("type") or "").removeprefix("xsd:")))
    }


def _typed(types: _Types, converter: Converter, element: Element, node: Node) -> Node:
    holder = element if node.kind == "SimpleData" else element.getparent()
    if holder is not None and (data := holder.getparent()) is not None and (text := node.fields.get(VALUE)):
        schema = (data.get("schemaUrl") or "").removeprefix("#")
        if kind := types.get((schema, holder.get("name") or "")):
            node.fields = {**node.fields, VALUE: kind(text)}
    return node


def _feature(converter: Converter, element: Element, node: Node) -> Node:
    node.key = "id" if "id" in node.fields else "name"
    return node


def _altitude(converter: Converter, element: Element, node: Node) -> Node | None:
    return None if node.fields == {VALUE: 0} and not node.children else node


def _balloon(converter: Converter, element: Element, node: Node) -> Node:
    if VALUE in node.fields and _KEEPS_SPACE.search(text := text_of(element)):
        node.fields = {**node.fields, VALUE: text.strip()}
    return node


def _numbers(text: str) -> Value:
    return tuple(map(number, text.split(" ")))


_KML = Dialect(
    prefixes={
        **dict.fromkeys(_NAMESPACES, ""),
        "http://www.google.com/kml/ext/2.2": "gx",
        "http://www.w3.org/2005/Atom": "atom",
        "urn:oasis:names:tc:ciq:xsdschema:xAL:2.0": "xal",
    },
    types={
        **dict.fromkeys(_NUMBERS.split(), number),
        **dict.fromkeys(_BOOLEANS.split(), boolean),
        **dict.fromkeys(("color", "bgColor", "textColor", "gx:outerColor"), str.lower),
        **dict.fromkeys(("when", "begin", "end", "expires"), instant),
        **dict.fromkeys(("value", "SimpleData", "gx:value", "href"), spaced),
        "coordinates": verbatim,
        "gx:coord": partial(vertex, separator=" "),
        "gx:angles": _numbers,
    },
    keys={**dict.fromkeys(_NAMED, "name"), **dict.fromkeys(("Style", "StyleMap", "Schema"), "id"), "Pair": "key"},
    weights=dict.fromkeys(RECORDS, 1),
    leaf_weight=0.1,
    unordered={*FEATURES, *_UNORDERED.split()},
    mixed={"description", "text"},
    lanes=dict.fromkeys(FEATURES, "feature"),
    severities=dict.fromkeys(("Style", "StyleMap", "styleUrl", "gx:CascadingStyle", "open"), Severity.MINOR),
    finish={
        **dict.fromkeys(FEATURES, _feature),
        **dict.fromkeys(("description", "text"), _balloon),
        "coordinates": with_vertices,
        "altitude": _altitude,
    },
    standalone={*RECORDS, "Style", "StyleMap"},
)
