"""SubRip and WebVTT, whose cues are blocks under a line of times."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from docfidelity.core import VALUE, Node, Range, Source, comment, invalid, opaque, squeeze
from docfidelity.domains.subtitles.timing import MISSING, clock
from docfidelity.readers.syntax import LAYOUT

_TIME = r"-?(?:\d{1,6}:)?\d\d?:\d\d?(?:[,.](?:1000|\d{0,3})|:\d{3})?"
_INDENTED = re.compile(r"(?m)^ |\t(?!$)")
_SUBRIP_TIME = re.compile(r"-?\d+:\d+:\d+[,.:]\d+")
_USUAL_HEAD = re.compile(r"(?<=\n\n)[0-9]+\n[0-9]+:[0-9]+:[0-9]+,[0-9]+ --> [0-9]+:[0-9]+:[0-9]+,[0-9]+")
_WEBVTT_TIME = re.compile(r"(?:\d+:)?\d\d:\d\d\.\d{3}")
_TIMES = rf"[ \t]*(?P<start>{_TIME})[ \t]*-->[ \t]*(?P<end>{_TIME})(?:[ \t]+(?P<settings>\S.*)?)?$"
# Joined files keep their byte order marks. A blank line may follow a counter only if one goes before it too.
_COUNTER = r"(?:(?<!.\n)(?=\d+\n\n)|(?!.*\n\n))\ufeff?[ \t]*+(?P<counter>\d{1,12})[ \t]*\n\n?"
_IDENTIFIER = r"(?:(?<=\n\n)|(?<=\n[ \t]\n))(?P<counter>(?!.*-->).+)\n"
_SUBRIP_HEAD = re.compile(rf"^(?:{_COUNTER})?{_TIMES}", re.MULTILINE | re.ASCII)
_WEBVTT_HEAD = re.compile(rf"^(?:{_IDENTIFIER})?{_TIMES}", re.MULTILINE | re.ASCII)
_USUAL_TIME = r"[0-9]{2}:[0-9]{2}:[0-9]{2},[0-9]{3}"
_USUAL_LINE = r"[^\n>]++(?<![ \t])"
# A SubRip cue in which nothing is odd, before another. Like any head, the match ends with the times.
_USUAL_CUE = re.compile(
    rf"""
    (?<=\n\n) (?P<counter>[0-9]{{1,12}}+) \n (?P<start>{_USUAL_TIME}) [ ]-->[ ] (?P<end>{_USUAL_TIME})
    (?= \n ({_USUAL_LINE} (?>\n{_USUAL_LINE})*+) (\n\n++)
        [0-9]{{1,12}}+ \n {_USUAL_TIME} [ ]-->[ ] {_USUAL_TIME} \n )
    """,
    re.VERBOSE,
)
_TEXT, _GAP = 4, 5  # its unnamed groups
_ARROW = r"[ \t]*(?:[-–—=]{1,3} ?>|→).*"
# Hours and minutes alone, as in "10:30 -> 11:00", may be a cue's text.
_BAD_TIMES = rf"[ \t]*[\d?-]\S{{0,5}}:\S{{1,4}}[:,.]\S{{0,12}}{_ARROW}"
# What ends a cue's text early: a cue whose times are broken, or a counter that has lost them.
_SUBRIP_STRAY = re.compile(rf"\n(?:\d+[ \t]*\n)?({_BAD_TIMES})|\n[ \t]*\n\d+[ \t]*$", re.MULTILINE)
_WEBVTT_STRAY = re.compile(rf"\n\n|\n[ \t]+\n(?=NOTE\s)|\n{_BAD_TIMES}")
_BROKEN = re.compile(rf"^[ \t]*[\d?-]\S{{0,5}}:\S{{1,16}}{_ARROW}", re.MULTILINE)
_PARAGRAPH = re.compile(r"\S.*(?:\n.*\S.*)*")
_KEYWORD = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?!\S)")
_VOICE = re.compile(r"<v[ \t]+([^>\n]+)>")
_STAMP = re.compile(r"<((?:\d{1,6}:)?\d\d:\d\d\.\d{3})>", re.ASCII)
_PERCENTAGE = re.compile(r"(?<=:)(\d++)(?:\.(\d++))?(?=%)")
_ENTITY = re.compile(r"&amp;(?=\s)|&(?!amp;)#?\w{1,30};")
_CSS = re.compile(r""""[^"\n]*"|'[^'\n]*'|\s*([{};,])\s*|(?<=:)\s+|(\s+)""")
_UNREADABLE = "a cue's times must read like 00:01:02,500 --> 00:01:04,000"


def read_subrip(source: Source) -> list[Node]:
    nodes = _blocks(source, _SUBRIP_HEAD, _SUBRIP_STRAY)
    if nodes and all(node.kind == "opaque" for node in nodes):
        raise source.error(f"no subtitles found: {_UNREADABLE}", len(source.text) - len(source.text.lstrip()))
    _mark_counters([node for node in nodes if node.kind == "cue"])
    return nodes


def read_webvtt(source: Source) -> list[Node]:
    nodes = _blocks(source, _WEBVTT_HEAD, _WEBVTT_STRAY)
    cues = [node for node in nodes if node.kind == "cue"]
    if not cues and not any(node.kind == "header" for node in nodes):
        raise source.error("a WebVTT file starts with the line WEBVTT", 0)
    # Numbers are mere counters, unless a style sheet picks cues by them.
    counters = [cue.find_note(str) for cue in cues]
    numbered = any(counters) and "#\\3" not in source.text
    numbered = numbered and all(text is None or (text.isdecimal() and len(text) < 13) for text in counters)
    if numbered:
        _mark_counters(cues)
        if nodes[0].kind == "header":
            nodes[0].fields = {**nodes[0].fields, "numbered": True}
    for cue in cues:
        _read_markup(cue, None if numbered else cue.find_note(str))
    return nodes


def _blocks(source: Source, heads: re.Pattern[str], stray: re.Pattern[str]) -> list[Node]:
    text, webvtt = source.text, heads is _WEBVTT_HEAD
    matches = [head for piece in source.pieces for head in _heads(heads, text, *piece)]
    starts = [*(head.start() for head in matches), len(text)]
    nodes = list(_other_blocks(text, 0, starts[0], webvtt))
    for head, limit in zip(matches, starts[1:], strict=True):
        if head.re is _USUAL_CUE:
            nodes.append(_usual_cue(head))
            continue
        counter, start, end, settings = head.groups()
        at = head.end()
        body = text[at:limit].rstrip(" \t\n")
        rest = stray.search(body) if ">" in body or "\n\n" in body or " \n" in body else None
        if rest:
            body = body[: rest.start()].rstrip(" \t\n")
        stop = at + len(body)
        if " \n" in body or "\t\n" in body:
            body = "\n".join(line.rstrip(" \t") for line in body.split("\n"))
        fields: dict[str, Any] = {
            "start": start if len(start) == 12 and start[8] == "," else clock(start, fraction=webvtt),
            "end": end if len(end) == 12 and end[8] == "," else clock(end, fraction=webvtt),
            "text": body.lstrip("\n"),
        }
        if flaw := _flaw(head, body, webvtt):
            fields[LAYOUT] = flaw
        if settings:
            fields["settings"] = " ".join(sorted(settings.split(), key=lambda setting: setting.partition(":")[0]))
        spans = partial(_spans, head, stop, webvtt)
        nodes.append(Node("cue", fields, (), (head.start(), stop), spans, "start", meta=counter and counter.strip()))
        if rest:
            nodes.extend(_other_blocks(text, stop, limit, webvtt))
    return nodes


def _heads(heads: re.Pattern[str], text: str, at: int, end: int) -> Iterator[re.Match[str]]:
    """Yield the head of each cue. One usual cue leads to the next, which spares the search."""
    while head := heads.search(text, at, end):
        at = head.start()
        while heads is _SUBRIP_HEAD and (usual := _USUAL_CUE.match(text, at, end)):
            yield usual
            at = usual.end(_GAP)
        if at == head.start():
            yield head
            at = head.end()


def _usual_cue(head: re.Match[str]) -> Node:
    counter, start, end, text, _ = head.groups()
    fields, stop = {"start": start, "end": end, "text": text}, head.end(_TEXT)
    return Node("cue", fields, (), (head.start(), stop), partial(_spans, head, stop, False), "start", meta=counter)


def _flaw(head: re.Match[str], body: str, webvtt: bool) -> str | None:
    """Name what makes players drop or misread a cue that we read all the same."""
    text, at = head.string, head.start()
    if not webvtt and _USUAL_HEAD.fullmatch(text, at, head.end()) and not body.startswith("\n\n"):
        return None
    line_before = text[text.rfind("\n", 0, max(at - 1, 0)) + 1 : max(at - 1, 0)]
    if line_before if webvtt else line_before.strip(" \t"):
        return "no blank line before it"
    if "\n\n" in head[0] or body.startswith("\n\n"):
        return "a blank line inside it"
    if not webvtt and _INDENTED.search(text, at, head.end("end")):
        return "a tab or an indent before its text"
    is_sound = (_WEBVTT_TIME if webvtt else _SUBRIP_TIME).fullmatch
    return None if is_sound(head["start"]) and is_sound(head["end"]) else "times in a form that players refuse"


def _spans(head: re.Match[str], stop: int, webvtt: bool) -> dict[str, Range]:
    spans = {name: head.span(name) for name in head.re.groupindex if head[name]}
    spans[LAYOUT] = max(head.start() - 1, 0), stop
    spans["text"] = min(head.end() + 1, stop), stop
    if webvtt and head["counter"]:
        spans["id"] = spans["counter"]
    if webvtt and (voice := _voice(head.string[spans["text"][0] : stop])):
        at = spans["text"][0]
        spans["voice"] = at + voice.start(1), at + voice.end(1)
        spans["text"] = at + voice.end(), stop - 4 * head.string.endswith("</v>", 0, stop)
    return spans


def _voice(text: str) -> re.Match[str] | None:
    """Find the voice that speaks a whole cue."""
    voice = _VOICE.match(text)
    return voice if voice and text.count("<v") == 1 and "</v>" not in text[:-1] else None


def _read_markup(cue: Node, identifier: str | None) -> None:
    fields = dict(cue.fields)
    text = fields["text"]
    if voice := _voice(text):
        fields["voice"], text = squeeze(voice[1]), text[voice.end() :]
    text = text.removesuffix("</v>") if "<v" in fields["text"] else text
    text = _STAMP.sub(lambda stamp: f"<{clock(stamp[1], fraction=True).replace(',', '.')}>", text)
    if "settings" in fields:
        fields["settings"] = _PERCENTAGE.sub(_plain_percentage, fields["settings"])
    fields["text"] = _ENTITY.sub(_character, text)
    cue.fields = {**fields, "id": identifier} if identifier else fields


def _plain_percentage(figure: re.Match[str]) -> str:
    return f"{figure[1].lstrip('0') or 0}.{figure[2] or ''}".rstrip("0").rstrip(".")


def _character(entity: re.Match[str]) -> str:
    """Write out a reference, unless its character would then start a tag or another reference."""
    character = html.unescape(entity[0])
    if character == "&" and not entity.string[entity.end() : entity.end() + 1].isspace():
        return "&amp;"
    return character.replace("<", "&lt;")


def _other_blocks(text: str, start: int, end: int, webvtt: bool) -> Iterator[Node]:
    for block in _PARAGRAPH.finditer(text, start, end):
        span = block.span()
        keyword = _KEYWORD.match(block[0]) if webvtt else None
        if not keyword:
            broken = _BROKEN.search(block[0])
            yield invalid(_UNREADABLE, span) if broken else opaque(block[0], span)
            continue
        body = block[0][keyword.end() :]
        if keyword[0] == "NOTE":
            yield comment(body, span)
        elif keyword[0] == "WEBVTT":
            fields = {"text": squeeze(body), LAYOUT: "not at the start of the file" if span[0] else None}
            yield Node("header", fields, span=span, spans={"text": span}, weight=0.1)
        elif keyword[0] == "STYLE":
            rules = _CSS.sub(lambda part: part[1] or (" " if part[2] else part[0].strip()), body.strip())
            yield Node("style", {VALUE: rules.replace(";}", "}")}, span=span, spans={VALUE: span}, lane="style")
        else:
            settings: dict[str, str] = {}
            for name, _, value in (setting.partition(":") for setting in body.split()):
                settings[name] = f"{settings[name]} {value}" if name in settings else value
            yield Node("region", settings, span=span, key="id")


def _mark_counters(cues: list[Node]) -> None:
    """Give a `counter` field to the cues that lack one, or whose own follows on from neither neighbour's."""
    odd = _out_of_run(cues)
    if odd:
        odd &= _out_of_run(sorted(cues, key=lambda cue: cue.fields["start"]))
    for cue in odd:
        cue.fields = {**cue.fields, "counter": cue.find_note(str) or MISSING}


def _out_of_run(cues: list[Node]) -> set[Node]:
    numbers = [-9, *(int(cue.find_note(str) or -5) for cue in cues), -9]
    return {
        cue
        for cue, before, own, after in zip(cues, numbers, numbers[1:], numbers[2:], strict=False)
        if before + 1 != own != after - 1 and (own < 0 or len(cues) > 1)
    }
