"""Cues in the terms that SubRip, WebVTT and SubStation share, to check a conversion between them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from docfidelity.core import FREE, Node, show

_TIMES = ("start", "end")
_STYLE = re.compile(r"\\([ibus])([01])(?![0-9])")
_OVERRIDE = re.compile(r"\{\\[^{}]*\}")
_ONE_FORMATS_TAG = re.compile(r"</?(?:c|font|lang)\b[^<>]*>|<[0-9:.]+>")
_OF_A_STYLE = ("name", "fontname", "fontsize", "bold", "italic")  # what both versions of SubStation write alike


def across(old: Node, new: Node) -> tuple[list[Node], list[Node]] | None:
    """Styles and positions may go, but for italics and the like. SubStation counts in hundredths of a second."""
    was, now = _format(old), _format(new)
    if was == now:
        return None
    is_styled = was.startswith("v4") and now.startswith("v4")
    olds, news = (list(_cues(root, is_styled=is_styled)) for root in (old, new))
    for before, after in zip(olds, news, strict=False):
        fields, speaker = dict(after.fields), before.get("voice")
        if now.startswith("v4"):
            near = (name for name in _TIMES if abs(_milliseconds(before, name) - _milliseconds(after, name)) < 10)
            fields |= {name: before.get(name) for name in near}
        # SubRip has no place for a speaker but the text, and SubStation does not show its own.
        if speaker and not after.get("voice") and (now == "srt" or was.startswith("v4")):
            fields |= {"voice": speaker, "text": show(after.get("text")).removeprefix(f"{speaker}: ")}
        after.fields = fields
    return olds, news


def _format(root: Node) -> str:
    if root.of_kind("format"):
        return "v4" if any("marked" in node.get("columns") for node in root.of_kind("format")) else "v4+"
    return "vtt" if root.of_kind("header") else "srt"


def _cues(root: Node, *, is_styled: bool) -> Iterator[Node]:
    for node in root.children:
        if node.kind == "cue" and node.weight >= 1:
            fields = {name: node.get(name) for name in (*_TIMES, "text", *["style"] * is_styled)}
            fields["voice"] = node.get("voice") or node.get("name") or None
            if not is_styled:
                text = _ONE_FORMATS_TAG.sub("", _OVERRIDE.sub(_as_tags, show(node.get("text"))))
                fields["text"] = text.replace("\\N", "\n").replace("\\h", "\xa0")
            yield Node("cue", fields, span=node.span, spans=node.spans)
        elif node.kind == "style" and is_styled:
            yield Node("style", {name: node.get(name) for name in _OF_A_STYLE}, span=node.span, lane=FREE)
        elif node.kind == "opaque":
            yield node.replace()


def _as_tags(override: re.Match[str]) -> str:
    return "".join(f"<{'/' * (state == '0')}{style}>" for style, state in _STYLE.findall(override[0]))


def _milliseconds(cue: Node, field: str) -> int:
    parts = map(int, reversed(re.findall("[0-9]+", show(cue.get(field)))))
    return sum(count * unit for count, unit in zip(parts, (1, 1000, 60_000, 3_600_000), strict=False))
