"""Reads XSPF, and JSPF, which is the same model in JSON. xspf-lib gives no places."""

from __future__ import annotations

from decimal import Decimal

from docfidelity.core import VALUE, Milliseconds, Node, Severity, Source, Value, number
from docfidelity.readers.data import ARRAY, OBJECT, entries, member, read_json
from docfidelity.readers.times import instant
from docfidelity.readers.xml import Converter, Dialect, Element, Xml, spaced

WORDED = ("title", "creator", "album", "meta")


def read_xspf(source: Source) -> Node:
    return Converter(Xml(source, roots=("playlist",)), _XSPF).document()


def read_jspf(source: Source) -> Node:
    root = read_json(source, lenient=False)
    playlist = member(root, "playlist")
    if playlist is None or playlist.kind != OBJECT:
        raise source.error('the JSON has no "playlist" object', 0)
    for node in root.walk():
        node.weight *= 0.1
    tracks = member(playlist, "track")
    _mark(playlist)
    for track in entries(tracks) if tracks and tracks.kind == ARRAY else ():
        for node in track.walk():
            node.weight = 0
        _mark(track)
        if location := member(track, "location"):
            location.severity = Severity.CRITICAL
        if (duration := member(track, "duration")) and type(count := duration.fields.get(VALUE)) is Decimal:
            duration.fields = {VALUE: Milliseconds(count)}
        track.kind, track.name, track.weight, track.key = "track", None, 1, ("title", "creator")
    return root


def _mark(holder: Node) -> None:
    if annotation := member(holder, "annotation"):
        annotation.severity = Severity.MINOR
    for pair in (*entries(member(holder, "meta")), *entries(member(holder, "link"))):
        pair.lane = tuple(child.name for child in pair.children)


def _milliseconds(text: str) -> Value:
    return count if isinstance(count := number(text), str) else Milliseconds(count)


def _track(converter: Converter, element: Element, node: Node) -> Node:
    node.key = "location" if node.get("location") else ("title", "creator")
    return node


def _related(converter: Converter, element: Element, node: Node) -> Node:
    node.lane = node.kind, node.fields.get("rel")
    return node


_XSPF = Dialect(
    prefixes={"http://www.videolan.org/vlc/playlist/ns/0/": "vlc"},
    types={
        "duration": _milliseconds,
        "trackNum": number,
        **dict.fromkeys(("location", "image", "info", "identifier", "link", "vlc:option", *WORDED), spaced),
        "date": instant,
    },
    keys={"meta": "rel", "link": "rel", "extension": "application"},
    weights={"track": 1},
    leaf_weight=0.1,
    unordered={"playlist", "track"},
    severities={"annotation": Severity.MINOR},
    finish={"track": _track, "meta": _related, "link": _related},
    standalone={"track"},
)
