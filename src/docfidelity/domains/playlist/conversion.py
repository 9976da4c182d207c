"""A playlist's tracks in the terms that its formats share, to check a conversion between them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any
from urllib.parse import unquote

from docfidelity.core import VALUE, Node, show

_REMOTE = re.compile(r"(?!file:)[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_FILE_SCHEME = re.compile(r"\Afile://(?:localhost)?(?:/(?=[A-Za-z]:))?")


def across(old: Node, new: Node) -> tuple[list[Node], list[Node]] | None:
    """M3U and PLS hold a location, a length in seconds, and one line for the creator and the title."""
    if _is_plain(old) and _is_plain(new) and bool(old.of_kind("header")) == bool(new.of_kind("header")):
        return None
    if not (_is_plain(old) or _is_plain(new)):
        return list(_whole(old)), list(_whole(new))
    known = {show(value) for node in old.walk() for value in node.fields.values()}
    olds, news = list(_tracks(old, None)), list(_tracks(new, known))
    if _is_plain(new):
        _forgive_rounding(olds, news)
    return olds, news


def _is_plain(root: Node) -> bool:
    return root.kind == "playlist"


def _values(holder: Node) -> dict[str, Any]:
    """Return what a track or a playlist states, by name. JSPF has a list where XSPF repeats an element."""
    values: dict[str, list[Any]] = {}
    for child in holder.children:
        if child.kind != "comment" and child.label not in ("track", "trackList"):
            for node in child.walk():
                own = [node.name if node is not child and node.kind == "scalar" and node.name != "item" else None]
                own += [node.fields.get("rel"), node.fields.get("application"), node.fields.get(VALUE)]
                values.setdefault(child.label, []).extend(value for value in own if value is not None)
    return {name: own[0] if len(own) == 1 else tuple(own) for name, own in values.items() if own}


def _whole(root: Node) -> Iterator[Node]:
    for playlist in (node for node in root.children if node.label == "playlist"):
        about = {name: show(value) for name, value in _values(playlist).items()}
        yield Node("playlist", about, span=playlist.span)
    for track in root.walk("track"):
        yield Node("track", _values(track), span=track.span, key="location")


def _tracks(root: Node, known: set[str] | None) -> Iterator[Node]:
    """Yield the tracks. Of their other values, an edit's are kept unless they are `known` from the original."""
    for node in root.walk("track", "tag", "opaque"):
        if node.kind != "track":
            if node.kind == "opaque" or node.label.startswith("EXT-X-"):  # a stream cannot do without these
                yield node
            continue
        values = dict(node.fields) if _is_plain(root) else _values(node)
        creator, title = (values.pop(name, None) for name in ("creator", "title"))
        length = values.pop("duration", None)
        if isinstance(length, Decimal):
            length = None if length < 0 else length if _is_plain(root) else length / 1000
        if known is not None and show(creator) in known and show(title) in known:
            creator = None  # it was a tag of its own
        fields = {
            "location": _path(show(values.pop("location", None))),
            "title": " - ".join(show(name) for name in (creator, title) if name) or None,
            "duration": length,
        }
        if known is not None:
            fields |= {name: value for name, value in values.items() if show(value) not in known}
        yield Node("track", fields, span=node.span, key="location")


def _path(location: str) -> str:
    """XSPF names a file by a URI, and M3U by its path."""
    return location if _REMOTE.match(location) else unquote(_FILE_SCHEME.sub("", location)).replace("\\", "/")


def _forgive_rounding(olds: list[Node], news: list[Node]) -> None:
    for old, new in zip(olds, news, strict=False):
        exact, rounded = old.fields.get("duration"), new.fields.get("duration")
        if isinstance(exact, Decimal) and rounded in (math.floor(exact), math.ceil(exact)):
            new.fields = {**new.fields, "duration": exact}
