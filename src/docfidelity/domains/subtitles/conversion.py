"""Cues in the terms that SubStation shares with SubRip and WebVTT, to check a conversion between them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from docfidelity.core import Node, show

_STYLE = re.compile(r"\\([ibus])([01])(?![0-9])")
_OVERRIDE = re.compile(r"\{\\[^{}]*\}")


def across(old: Node, new: Node) -> tuple[list[Node], list[Node]] | None:
    """SubStation counts in hundredths of a second. Its styles and positions may go, but for italics and the like."""
    was_substation, is_substation = (any(node.kind == "format" for node in root.children) for root in (old, new))
    if was_substation == is_substation:
        return None
    olds, news = list(_cues(old)), list(_cues(new))
    for exact, rounded in zip(olds, news, strict=False) if is_substation else ():
        near = [
            name for name in ("start", "end") if abs(_milliseconds(exact, name) - _milliseconds(rounded, name)) < 10
        ]
        rounded.fields = {**rounded.fields, **{name: exact.fields[name] for name in near}}
    return olds, news


def _cues(root: Node) -> Iterator[Node]:
    for cue in root.of_kind("cue"):
        if cue.weight >= 1:
            text = _OVERRIDE.sub(_as_tags, show(cue.get("text"))).replace("\\N", "\n").replace("\\h", "\xa0")
            yield Node("cue", {"start": cue.get("start"), "end": cue.get("end"), "text": text}, span=cue.span)


def _as_tags(override: re.Match[str]) -> str:
    return "".join(f"<{'/' * (state == '0')}{style}>" for style, state in _STYLE.findall(override[0]))


def _milliseconds(cue: Node, field: str) -> int:
    parts = map(int, reversed(re.findall("[0-9]+", show(cue.get(field)))))
    return sum(count * unit for count, unit in zip(parts, (1, 1000, 60_000, 3_600_000), strict=False))
