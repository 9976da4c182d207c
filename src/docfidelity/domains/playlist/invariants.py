"""What players require of a playlist."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal

from docfidelity.core import VALUE, Breach, Node, show
from docfidelity.readers.xml import markup_breaches


def playlist_breaches(root: Node) -> Iterator[Breach]:
    if root.kind == "playlist":
        yield from _line_breaches(root)
        return
    yield from markup_breaches(root)
    for playlist in (node for node in root.children if node.kind == "playlist"):
        if (count := sum(node.kind == "trackList" for node in playlist.children)) != 1:
            yield Breach("one-track-list", f"the playlist has {count} trackList elements", playlist)
    for node in (node for track in root.walk("track") for node in track.children):
        if node.label not in ("duration", "trackNum") or (value := node.fields.get(VALUE)) is None:
            continue
        if not isinstance(value, Decimal) or value < 0 or value != value.to_integral_value():
            yield Breach("whole-number", f"the {node.label} {show(value)} is no whole number", node)


def _line_breaches(root: Node) -> Iterator[Breach]:
    tracks = [node for node in root.children if node.kind == "track"]
    target = root.get("EXT-X-TARGETDURATION")
    for track in tracks:
        location, duration, title = map(track.fields.get, ("location", "duration", "title"))
        if location is None and (duration is not None or title is not None):
            yield Breach("location-present", f"the track {title or show(duration)} has no location", track)
        rounded = duration.to_integral_value(ROUND_HALF_UP) if isinstance(duration, Decimal) else None
        if isinstance(target, Decimal) and rounded and rounded > target:
            yield Breach("target-duration", f"{location} is longer than the target duration", track)
    for node in root.children:
        if node.name == "numberofentries" and (declared := node.fields[VALUE]) != len(tracks):
            message = f"NumberOfEntries is {show(declared)}, but there are {len(tracks)}"
            yield Breach("entry-count", message, node, about=node.name)
