"""Playlists: XSPF, JSPF, M3U with HLS, and PLS.

Layout carries no meaning, nor does the order of a track's fields or a tag's attributes, or the spelling of lengths and
instants. Tracks keep their order, and each play counts. A location is compared as written, and is never opened.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from decimal import Decimal

from docfidelity.core import VALUE, ChangeKind, Difference, Format, Node, Severity, Source, show
from docfidelity.domains.playlist.conversion import across
from docfidelity.domains.playlist.invariants import playlist_breaches
from docfidelity.domains.playlist.m3u import read_m3u
from docfidelity.domains.playlist.pls import read_pls
from docfidelity.domains.playlist.xspf import WORDED, read_jspf, read_xspf
from docfidelity.readers.xml import looks_like_xml, root_name

_PLS = re.compile(r"(?>\s++|[;#].*+)*+\[playlist\][ \t]*$", re.IGNORECASE | re.MULTILINE)
_JSON = re.compile(r'\s*\{\s*"')
_JSPF = re.compile(r'\s*\{\s*"playlist"\s*:\s*\{')
_MEDIA = re.compile(r"\.(?:mp[34]|m4[abv]|flac|og[ag]|opus|wav|aac|wma|aiff?|mkv|avi)\s*$", re.IGNORECASE)
_BY_SUFFIX: dict[str, Callable[[Source], Node]] = {".xspf": read_xspf, ".jspf": read_jspf, ".pls": read_pls}
# What decides which bytes are played, and how they are decrypted.
_ESSENTIAL = ("EXT-X-KEY", "EXT-X-SESSION-KEY", "EXT-X-MAP", "EXT-X-BYTERANGE")


def _read(source: Source) -> Node:
    if looks_like_xml(source):
        return read_xspf(source)
    if _JSON.match(source.head):
        return read_jspf(source)
    if _PLS.match(source.head):
        return read_pls(source)
    return (read_m3u if source.head.lstrip().startswith("#EXT") else _BY_SUFFIX.get(source.suffix, read_m3u))(source)


def _grade(difference: Difference) -> Severity | None:
    old, new = difference.old.node, difference.new.node
    if difference.node.kind == "tag" and (difference.node.name in _ESSENTIAL or difference.field == "URI"):
        return Severity.CRITICAL
    respaced = difference.field == VALUE and show(difference.before).split() == show(difference.after).split()
    if respaced and difference.node.kind in WORDED:
        return Severity.MINOR
    if (
        difference.kind is ChangeKind.MOVED
        and old
        and new
        and old.kind == "track"
        and old.find_note(dict) != new.find_note(dict)
    ):
        return Severity.CRITICAL
    return None


def _review(differences: list[Difference]) -> None:
    """In PLS, a track that is lost or invented also changes the count, or leaves a hole in the numbers."""
    tracks = (
        one for one in differences if one.node.kind == "track" and not one.field and one.kind is not ChangeKind.MOVED
    )
    if track := next(tracks, None):
        track.absorb(filter(_is_bookkeeping, differences), counted=False)


def _is_bookkeeping(difference: Difference) -> bool:
    """Whether it is a hole before a track that kept its own number, or a count that follows the tracks."""
    old, new = difference.old, difference.new
    if difference.field == "skipped-numbers":
        return old.node_text.partition("=")[0].lower() == new.node_text.partition("=")[0].lower()
    if not (difference.node.name == "numberofentries" and difference.field and old.parent and new.parent):
        return False
    was, now = (len(side.of_kind("track")) for side in (old.parent, new.parent))
    stated = difference.before
    return difference.after in (now, stated + now - was if isinstance(stated, Decimal) else now)


def _sniff(source: Source) -> float:
    head = source.head
    if looks_like_xml(source):
        return 0.95 if root_name(source) == "playlist" and ("xspf.org" in head or "trackList" in head) else 0
    if _JSPF.match(head):
        return 0.8 if re.search(r'"track"\s*:\s*\[', head) else 0
    if head.lstrip().startswith(("#EXTM3U", "#EXTINF:", "#EXT-X-")):
        return 0.95
    if _PLS.match(head):
        return 0.95 if re.search(r"(?im)^[ \t]*(?:file[0-9]+|numberofentries)[ \t]*=", head) else 0
    lines = [line for line in head.split("\n")[:40] if line.strip() and not line.startswith("#")]
    return 0.5 if len(lines) > 1 and all(map(_MEDIA.search, lines)) else 0


DOMAIN = Format(
    "playlist",
    _read,
    critical={"location", "location.value", "track.location"},
    minor={"track.skipped-numbers", "*.xsi:schemaLocation"},
    grade=_grade,
    review=_review,
    validate=playlist_breaches,
    sniff=_sniff,
    across=across,
)
