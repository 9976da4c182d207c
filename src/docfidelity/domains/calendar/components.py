"""Content lines into a tree of components."""

from __future__ import annotations

import re
from collections import Counter
from functools import partial
from typing import Any, NamedTuple

from docfidelity.core import VALUE, Node, Packed, Range, Severity, Source, Value, invalid, opaque
from docfidelity.domains.calendar.properties import (
    DEFAULTS,
    HEAD,
    LISTS,
    MEMBER,
    PARAMETER,
    TIMES,
    UTC,
    Duration,
    Moment,
    Property,
    end_after,
    read_head,
    read_properties,
)
from docfidelity.readers.syntax import mender

_LINE = re.compile(r"\S[^\n]*+(?>\n++[ \t][^\n]*+)*+")
_FOLD = re.compile(r"\n++[ \t]")
_KINDS = {
    "VCALENDAR": "calendar",
    "VEVENT": "event",
    "VTODO": "todo",
    "VJOURNAL": "journal",
    "VFREEBUSY": "busy",
    "VTIMEZONE": "timezone",
    "VALARM": "alarm",
    "STANDARD": "standard",
    "DAYLIGHT": "daylight",
}
_OF_CALENDAR = re.compile("version|prodid|calscale|method|x-wr-")
_OF_ALARM = re.compile("action|trigger|description|summary|attendee|duration|repeat|attach|acknowledged|x-")
_DEPTHS = {"VCALENDAR": 0, "VALARM": 2, "STANDARD": 2, "DAYLIGHT": 2}  # any other component lies at depth 1
_OBSERVANCES = {"STANDARD", "DAYLIGHT"}
_INNER = {"VEVENT": ("alarm",), "VTODO": ("alarm",), "VTIMEZONE": ("standard", "daylight")}
_ENDS = {"event": "dtend", "todo": "due"}
# Names that the engine reads in its own way, or that a property's own value takes.
_RESERVED = {"invalid": "INVALID", "opaque": "OPAQUE", "file": "FILE", "address": "ADDRESS", "value": "value-type"}

Written = tuple[Property, Range]
"""A property and the place of its line. The members of a list share theirs."""


class Properties(list[Written]):
    """The note on a component: its properties, as they are written."""


class _Open(NamedTuple):
    name: str
    span: Range
    written: list[Written]
    children: list[Node]


def read(source: Source) -> list[Node]:
    mend = mender(source, rb"[\r\n]{1,4}[ \t]")
    stack = [top := _Open("", (0, 0), [], [])]
    known: dict[str, tuple[Property, ...]] = {}
    for match in _LINE.finditer(source.text):
        line, span = match[0], match.span()
        if (properties := known.get(line)) is None:
            text = _FOLD.sub("", line) if "\n" in line else line
            text = mend(text) if mend else text
            if parts := HEAD.match(text):
                properties = known[line] = read_properties(read_head(parts[1], parts[2]), text[parts.end() :])
            else:
                if text.strip("\x1a"):
                    top.children.append(opaque(text, span, lane="text"))
                continue
        name, value, parameters = properties[0]
        if name == "begin" and not parameters:
            name = str(value).strip().upper()
            if {name, top.name} <= _OBSERVANCES or (name == top.name and name in _KINDS):
                _abandon(stack, source)
            source.check_depth(len(stack), span[0])
            stack.append(top := _Open(name, span, [], []))
        elif name == "end" and not parameters:
            _close(stack, str(value).strip().upper(), span, source)
            top = stack[-1]
        else:
            for one in properties:
                top.written.append((one, span))
    while len(stack) > 1:
        _abandon(stack, source)
    if all(node.kind == "opaque" for node in stack[0].children):
        raise source.error("no BEGIN:VCALENDAR line", 0)
    outside = dict.fromkeys(span for _, span in stack[0].written)
    strays = [opaque(_FOLD.sub("", source.text[start:end]), (start, end), lane="text") for start, end in outside]
    return sorted(stack[0].children + strays, key=Node.extent)


def _close(stack: list[_Open], name: str, span: Range, source: Source) -> None:
    if not name or (stack[-1].name != name and all(one.name != name for one in stack)):
        _unopened(stack, name, span, source.text)
        return
    while stack[-1].name != name:
        _abandon(stack, source)
    closed = stack.pop()
    stack[-1].children.append(_component(closed, span[1], source.text))


def _unopened(stack: list[_Open], name: str, span: Range, text: str) -> None:
    """Give up a component that has an END alone, and keep it from spoiling the others."""
    top = stack[-1]
    as_deep = top.name not in _KINDS or max(_DEPTHS.get(top.name, 1), len(stack) - 2) >= _DEPTHS.get(name, 1)
    if name in _KINDS and len(stack) > 1 and as_deep:
        stack.pop()
        stack[-1].children.append(invalid(f"BEGIN:{top.name} is closed by END:{name}", (top.span[0], span[1])))
        return
    start, reason = _lost_start(top, name, span[0]), f"END:{name} has no BEGIN:{name}"
    lost = _Open(name, (start, start), [], [])
    while top.written and top.written[-1][1][0] >= start:
        lost.written.append(top.written.pop())
    while top.children and top.children[-1].extent()[0] >= start:
        lost.children.append(top.children.pop())
    if name != "VCALENDAR":
        top.children.append(invalid(reason, (start, span[1])))
        return
    # The entries of a calendar still count.
    lost.written.reverse()
    lost.children.reverse()
    damaged = lost.written.pop(0)[1] if lost.written and lost.written[0][0].value == name else span
    lost.children.append(invalid(reason, damaged))
    top.children.append(_component(lost, span[1], text))


def _lost_start(top: _Open, name: str, end: int) -> int:
    """Work out where a component began, whose BEGIN line is damaged or gone."""
    kinds = {*_KINDS.values(), "component"} - {"calendar"} if name == "VCALENDAR" else _INNER.get(name, ())
    closed = (node for node in reversed(top.children) if node.kind not in kinds and node.kind != "opaque")
    floor, start = next((node.extent()[1] for node in closed), 0), end
    own = name in _KINDS
    for one, (at, _) in reversed(top.written):
        if at < floor:
            break
        if one.value == name:
            return at
        if name == "VALARM":
            own = own and bool(_OF_ALARM.match(one.name))
        elif name != "VCALENDAR":
            own = own and not _OF_CALENDAR.match(one.name) and (top.name, one.name) != ("VTIMEZONE", "tzid")
        # An alarm has some properties in common with the event before it.
        if own and (name != "VALARM" or one.name in ("action", "trigger")):
            start = at
    return start


def _abandon(stack: list[_Open], source: Source) -> None:
    """Give up a component that never ends. The components in it still count."""
    lost = stack.pop()
    end = max([lost.span[1], *(span[1] for _, span in lost.written[-1:])])
    end = max([end, *(node.span[1] for node in lost.children[-1:] if node.span)])
    reason = f"BEGIN:{lost.name} has no END:{lost.name}"
    if not any(child.weight and child.kind not in ("invalid", "opaque") for child in lost.children):
        stack[-1].children.append(invalid(reason, (lost.span[0], end)))
        return
    if lost.children[-1].kind != "invalid":
        lost.children.append(invalid(reason, lost.span))
    stack[-1].children.append(_component(lost, end, source.text))


def _component(block: _Open, end: int, text: str) -> Node:
    kind = _KINDS.get(block.name, "component")
    key = ("tzid",) if kind == "timezone" else () if kind == "calendar" else ("uid", "recurrence-id")
    fields: dict[str, Value] = {}
    spans: dict[str, Range] = {}
    rest, measured = [], False
    for entry in block.written:
        name, value, parameters = entry[0]
        if name in key and name not in fields:
            fields[name], spans[name] = value, entry[1]
            for parameter, setting in parameters:
                fields[f"{name}.{parameter}"], spans[f"{name}.{parameter}"] = setting, entry[1]
        else:
            rest.append(entry)
            measured = measured or name == "duration"
    derived = _with_end(rest, _ENDS[kind]) if measured and kind in _ENDS else None
    about: dict[str, Any] = {
        "fields": fields,
        "span": (block.span[0], end),
        "spans": spans,
        "key": key or None,
        "name": block.name.lower() if kind == "component" else None,
        "weight": 0 if kind in ("calendar", "alarm", "standard", "daylight") else 1,
        "ordered": False,
        "severity": Severity.MAJOR if kind == "alarm" else None,
        "meta": Properties(block.written),
    }
    unpack = partial(_children, rest, block.children, derived, kind, text)
    if kind == "calendar" or any(not isinstance(child, Packed) or child.weight for child in block.children):
        return Node(kind, children=unpack(), **about)
    held: list[Value] = [entry[0] for entry in rest]
    held += [(c.kind, frozenset(c.fields.items()), c.content) for c in block.children if isinstance(c, Packed)]
    content = frozenset(held)
    node = Packed(kind, content if len(content) == len(held) else frozenset(Counter(held).items()), 0, unpack, **about)
    node.known = {name: fields.get(name) for name in key}
    return node


def _with_end(written: list[Written], end: str) -> Range | None:
    """Rewrite a DURATION as the end that it stands for, and return its place."""
    names = [one.name for one, _ in written]
    if end in names or names.count("duration") > 1:
        return None
    start = written[names.index("dtstart")][0].value if names.count("dtstart") == 1 else None
    at = names.index("duration")
    length, span = written[at]
    parameters = length.parameters
    if isinstance(start, Moment) and isinstance(length.value, Duration) and not (start.all_day or start.zone == UTC):
        # Summer time can move such an end off its time by the clock, and by how much depends on the days in it.
        parameters = (*parameters, ("lasts", f"{length.value.days} days and a time"))
    written[at] = Property(end, end_after(start, length.value), parameters), span
    return span


def _children(written: list[Written], inner: list[Node], derived: Range | None, owner: str, text: str) -> list[Node]:
    nodes, last = list(inner), None
    members: list[Range] = []
    for (name, value, parameters), span in written:
        own = "address" if name == "attendee" else VALUE
        fields = {own: value, **DEFAULTS.get(name, {}), **{_RESERVED.get(key, key): one for key, one in parameters}}
        if span != last:
            last, members = span, _members(text, span) if name in LISTS else []
        node = Node(_RESERVED.get(name, name), fields, (), members.pop() if members else span, weight=0, meta=span)
        node.spans = partial(_spans, text, span, name, own, node.span)
        node.key = own if name == "attendee" else None
        node.derived = {VALUE: owner} if span == derived else None
        nodes.append(node)
    return sorted(nodes, key=Node.extent)


def _members(text: str, line: Range) -> list[Range]:
    """Return the places of a list's members, last first. A lone member is its whole line."""
    head = HEAD.match(text, *line)
    spans = [match.span() for match in MEMBER.finditer(text, head.end(), line[1])] if head else []
    return spans[::-1] if len(spans) > 1 else []


def _spans(text: str, line: Range, name: str, own: str, member: Range | None) -> dict[str, Range]:
    if not (head := HEAD.match(text, *line)):
        return {own: line}
    # A time takes in its zone and type, and a DURATION may stand for it, so all of the line is its value.
    spans = {own: line if name in TIMES or name == "trigger" else (head.end(), line[1])}
    if member and member != line and name not in TIMES:
        spans[own] = member
    for match in PARAMETER.finditer(text, *head.span(2)):
        key = _FOLD.sub("", match[1]).strip().lower()
        spans[_RESERVED.get(key, key)] = match.span()
    return spans
