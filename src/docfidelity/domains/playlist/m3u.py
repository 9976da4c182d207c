"""Reads M3U, extended M3U and HLS. The m3u8 package gives no places, and drops tags that it does not know.

A track holds its location and the tags that describe it alone. A tag that holds for all later tracks stands between
them, so that its position counts and it outlives the track that follows it.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from itertools import groupby
from typing import Any

from docfidelity.core import FREE, VALUE, Line, Node, Range, Source, Value, comment, number, remembered
from docfidelity.readers.syntax import LAYOUT
from docfidelity.readers.times import instant

_TAG = re.compile(r"#(EXT[A-Z0-9_-]++|[A-Z][A-Z0-9_-]++(?=:))[ \t]*+:?[ \t]*+")
_INFO = re.compile(r'(?P<duration>[^\s,"=]*+(?!=))?(?P<attributes>(?>[^",]++|"[^"]*+"|")*+),?[ \t]*+(?P<title>.*)')
_PAIR = re.compile(r"""([^\s="]++)=(?:"([^"]*+)"|('[^']*+'|\S*+))|\S++""")
_ATTRIBUTE = re.compile(r'[ \t]*+([A-Z0-9-]++)=("[^"]*+"|[^",]*+)[ \t]*+(?:,|$)')
_QUOTED = re.compile(r'"[^"]*+"')
_HEX = re.compile(r"0[xX][0-9a-fA-F]+")


def _hls(names: str) -> set[str]:
    return {f"EXT-X-{name}" for name in names.split()}


_WHOLE_NUMBERS = _hls("VERSION TARGETDURATION MEDIA-SEQUENCE DISCONTINUITY-SEQUENCE BITRATE")
_OF_PLAYLIST = {"PLAYLIST", "EXTENC"} | _hls(
    "VERSION TARGETDURATION MEDIA-SEQUENCE DISCONTINUITY-SEQUENCE ENDLIST PLAYLIST-TYPE I-FRAMES-ONLY ALLOW-CACHE START"
    " INDEPENDENT-SEGMENTS SERVER-CONTROL PART-INF SESSION-DATA SESSION-KEY CONTENT-STEERING"
)
_RENDITIONS = _hls("MEDIA I-FRAME-STREAM-INF")
_AT_START = _hls("MEDIA-SEQUENCE DISCONTINUITY-SEQUENCE")
_OF_TRACK = {"EXTINF", "EXTVLCOPT", "KODIPROP", "EXTHTTP", "EXTBYT", "EXTBIN"} | _hls(
    "STREAM-INF BYTERANGE PROGRAM-DATE-TIME GAP PART TILES"
)
# Between two tracks, these have no order among the other tags.
_LOOSE = {"EXTALB", "EXTART", "EXTGENRE", "EXTIMG", "EXTALBUMARTURL"} | _hls("DISCONTINUITY BITRATE DATERANGE")


def read_m3u(source: Source) -> Node:
    children: list[Node] = []
    for _, run in groupby(_entries(source), key=lambda node: node.kind == "tag"):
        children += sorted(run, key=lambda node: node.label if node.name in _LOOSE else "")
    return Node("playlist", {}, children, (0, len(source.text)), weight=0)


def _entries(source: Source) -> Iterator[Node]:
    parts: list[Node] = []
    described, started, key = False, False, None
    for line in source.nonblank_lines():
        text = line.text.strip(" \t")
        line = Line(text, line.start + line.text.index(text), line.number)
        if not text.startswith("#"):
            yield _track(parts, line, key)
            parts, described, started = [], False, True
            continue
        node = _tag(tag, line) if (tag := _TAG.match(text)) else comment(text[1:], line.span)
        name = node.label
        if name == "EXTINF" and described:
            yield _track(parts, None, key)
            parts = []
        if tag and (flaw := _flaw(tag, line)):
            node.fields = {**node.fields, LAYOUT: flaw}
        if started and name in _AT_START:
            node.fields = {**node.fields, "after-first-segment": True}
        described = described or name == "EXTINF"
        key = node.fields if name == "EXT-X-KEY" else key
        if name in _OF_TRACK or (parts and node.lane is None and not name.startswith("EXT-")):
            if node.kind == "tag":
                node.lane, node.weight = name, 0
            parts.append(node)
        else:
            yield node
    if parts:
        yield _track(parts, None, key)


def _track(parts: list[Node], location: Line | None, key: object) -> Node:
    """Return a track. Its `meta` is the decryption key in force."""
    fields: dict[str, Any] = {"location": location.text} if location else {}
    spans: dict[str, Range] = {"location": location.span} if location else {}
    places = [span for node in (*parts[:1], *parts[-1:], location) if node and (span := node.span)]
    for info in (node for node in parts if node.name == "EXTINF"):
        fields.update(info.fields)
        spans.update(info.field_spans())
    children = [node for node in parts if node.name != "EXTINF"]
    return Node("track", fields, children, (places[0][0], places[-1][1]), spans, "location", ordered=False, meta=key)


def _tag(match: re.Match[str], line: Line) -> Node:
    name, start = match[1], line.start + match.end()
    fields: dict[str, Value] = {}
    spans: dict[str, Range] = {}
    for n, (field, value, (first, last)) in enumerate(_values(name, line.text[match.end() :])):
        field = f"{field}#{n}" if field in fields or field == "location" else field
        fields[field], spans[field] = value, (start + first, start + last)
    lane: Hashable = FREE if name in _OF_PLAYLIST else name if name in _RENDITIONS else None
    return Node("tag", fields, (), line.span, spans, name=name, weight=1 if name in _RENDITIONS else 0.1, lane=lane)


@remembered
def _values(name: str, text: str) -> list[tuple[str, Value, Range]]:
    values: list[tuple[str, Value, Range]] | None = None
    if name == "EXTINF":
        values = list(_info(text))
    elif name == "EXTM3U":
        values = list(_pairs(text, 0, len(text)))
    elif name.startswith("EXT-X-"):
        values = _attributes(text)
    if values is None:
        read = _whole if name in _WHOLE_NUMBERS else instant if name == "EXT-X-PROGRAM-DATE-TIME" else str
        values = [(VALUE, read(text), (0, len(text)))] if text else []
    return values


def _whole(text: str) -> Value:
    """Players refuse 6.0 where they expect 6."""
    return number(text) if text.isdigit() else text


def _flaw(tag: re.Match[str], line: Line) -> str | None:
    """Name what makes players skip a tag that we read all the same."""
    name, rest = tag[1], line.text[tag.end(1) :]
    if name == "EXTM3U":
        return "it is not the first line" if line.start else None
    if rest and not rest.startswith(":"):
        return "no colon right after its name"
    if name == "EXTINF" and "," not in rest:
        return "no comma after its duration"
    return "a space outside quotes" if name.startswith("EXT-X-") and " " in _QUOTED.sub("", rest) else None


def _info(text: str) -> Iterator[tuple[str, Value, Range]]:
    match = _INFO.match(text)
    assert match is not None
    yield "duration", number(match["duration"] or ""), (0, match.start("attributes"))
    yield "title", match["title"] or None, match.span("title")
    yield from _pairs(text, *match.span("attributes"))


def _pairs(text: str, start: int, end: int) -> Iterator[tuple[str, Value, Range]]:
    """Yield the attributes that IPTV lists write, such as `tvg-id="one"`."""
    for match in _PAIR.finditer(text, start, end):
        group = match.lastindex or 0
        yield match[1] or "text", match[group], match.span(group)


def _attributes(text: str) -> list[tuple[str, Value, Range]] | None:
    """Read an HLS attribute list, if the text is one. Quotes are kept: NONE and "NONE" differ."""
    values: list[tuple[str, Value, Range]] = []
    at = 0
    while at < len(text):
        if not (match := _ATTRIBUTE.match(text, at)):
            return None
        name, value, at = match[1], match[2].rstrip(" \t"), match.end()
        read = _whole if name.endswith("BANDWIDTH") else number
        if name.endswith("-DATE"):
            value = f'"{instant(value[1:-1])}"' if value.startswith('"') else value
        values.append((name, value.lower() if _HEX.fullmatch(value) else read(value), match.span(2)))
    return values
