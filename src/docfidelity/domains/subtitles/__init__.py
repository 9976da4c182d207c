"""Subtitles: SubRip, WebVTT and Advanced SubStation.

A cue is its times and its text, with markup and line breaks. Its place in the file counts only among cues that start
together. A consistent renumbering, the spelling of times, more blank lines between cues and
trailing spaces carry no meaning.

The readers are our own: pysrt and pysubs2 drop what they do not understand, and no library gives positions.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from operator import lt

from docfidelity.core import Breach, Format, Node, Seams, Source, newly_read
from docfidelity.domains.subtitles import blocks, substation, timing
from docfidelity.domains.subtitles.conversion import across

_HAS_SEAMS = "SubRip, in the order of time"  # the note on such a root
_WEBVTT = re.compile(r"\s*WEBVTT(?![^ \t\n])")
_SUBSTATION = re.compile(r"^\[(?:script info|v4\+? styles|events)\][ \t]*$", re.IGNORECASE | re.MULTILINE)
_SUBRIP = re.compile(r"\s*(?:\d+\s+)?\d+:\d\d:\d\d(?:[,.:]\d+)? *--> *\d+:\d\d")
# A player shows such a tag as text. \N, \n and \h are the escapes that stand outside braces.
_UNCLOSED_TAG = re.compile(r"\{\\[^{}]*(?:\{|$)|(?:^|\})[^{}]*\\[^Nnh{}][^{}]*\}")


def _read(source: Source) -> Node:
    note = None
    if _WEBVTT.match(source.head):
        nodes = blocks.read_webvtt(source)
    elif not _SUBRIP.match(source.head) and (source.suffix in (".ass", ".ssa") or _SUBSTATION.search(source.head)):
        nodes = substation.read(source)
    elif source.suffix == ".vtt":
        nodes = blocks.read_webvtt(source)
    else:
        nodes = blocks.read_subrip(source)
        note = _HAS_SEAMS if _in_order_of_time(nodes) else None
    if not note:
        timing.order_ties(nodes)
    return Node("document", children=nodes, span=(0, len(source.text)), weight=0, ordered=False, meta=note)


def _in_order_of_time(nodes: list[Node]) -> bool:
    """Cues that start together, and the counters of cues that are out of order, are read with regard to all others."""
    starts = [cue.fields["start"] for cue in nodes if cue.kind == "cue"]
    return all(map(lt, starts, starts[1:]))


def _sniff(source: Source) -> float:
    head = source.head
    script = _SUBSTATION.search(head) and re.search(r"^(?:ScriptType: *v4|Dialogue: .*\d:\d\d:\d\d)", head, re.M)
    return 0.95 if _WEBVTT.match(head) or _SUBRIP.match(head) or (script and head.lstrip()[0] in "[;") else 0


def _validate(root: Node) -> Iterator[Breach]:
    nodes = newly_read(root.children)
    styles = {_style_name(node.fields.get("name", "")) for node in nodes if node.kind == "style"}
    for cue in nodes:
        if cue.kind != "cue":
            continue
        start, end = cue.fields["start"], cue.fields["end"]
        if start[-9] > "5" or start[-6] > "5" or end[-9] > "5" or end[-6] > "5":
            yield Breach("time-in-range", f"the cue at {start} has 60 or more minutes or seconds", cue)
        if (end < start or len(start) != 12) and timing.milliseconds(end) < timing.milliseconds(start):
            yield Breach("end-after-start", f"the cue at {start} ends before it starts", cue, about=())
        style = cue.fields.get("style")
        if style and cue.fields["type"] == "Dialogue" and _style_name(style) not in styles:
            yield Breach("style-defined", f"the style {style} is not defined", cue)
        if style and _UNCLOSED_TAG.search(cue.fields["text"]):
            yield Breach("tags-closed", f"the cue at {start} has an override tag without one of its braces", cue)


def _style_name(name: str) -> str:
    name = name.lstrip("*")
    return "Default" if name.lower() == "default" else name


def _unwrap(root: Node) -> Node:
    """A cue's number only says where in its file it stands."""
    numbered = (cue for cue in root.children if "counter" in cue.fields)
    return root.substituted({cue: [cue.replace(fields={**cue.fields, "counter": None})] for cue in numbered})


DOMAIN = Format(
    "subtitles",
    _read,
    major={"header", "info", "style", "region", "line", "section", "format", "opaque"},
    minor={"cue.counter", "cue:moved", "header.numbered"},
    grade=timing.grade,
    review=timing.review,
    align=timing.align,
    across=across,
    unwrap=_unwrap,
    sniff=_sniff,
    validate=_validate,
    # A counter is judged by both of its neighbours.
    seams=Seams(
        within=lambda node: node.meta is _HAS_SEAMS,
        at=lambda node, text: node.kind == "cue",
        margin=2,
    ),
    preamble={"style", "region"},
)
