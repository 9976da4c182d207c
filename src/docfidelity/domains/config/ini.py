"""The dialects with sections and plain values: INI as configparser reads it, EditorConfig and systemd's units."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator

from docfidelity.core import VALUE, Line, Range, Source, Tokens, Value
from docfidelity.domains.config.entries import BLANK, Dialect, Entry, Header, Remark, Setting, Unread, stripped

_HEADER = re.compile(r"\[(?P<name>[^\]]+|.+)\](?:[ \t]*(?P<remark>[#;].*))?")
_INI_SETTING = re.compile(r"(?P<name>[^=:\[][^=:]*+)[=:](?P<value>.*)|(?P<bare>[\w.-]+)")
_PLAIN_SETTING = re.compile(r"(?P<name>[^=\[][^=]*+)=(?P<value>.*)|(?P<bare>[\w.-]+)")
_SETTING = re.compile(r"(?P<name>[\w.-]++[ \t]*+)=(?P<value>.*)")


class _Lines(Tokens):
    """A value of several lines."""

    __slots__ = ()

    def __str__(self) -> str:
        return "\n".join(self.items)


def _content(source: Source) -> Iterator[tuple[Line, Range]]:
    """Yield each line that is not blank, and the place of its text."""
    for line in source.lines():
        start, end = stripped(source.text, *line.span)
        if start < end:
            yield line, (start, end)


def _other(text: str, span: Range) -> list[Entry]:
    """Read a line that is no setting."""
    if header := _HEADER.fullmatch(text, *span):
        remarks = [Remark(header.span("remark"))] if header["remark"] else []
        return [Header(header["name"], (span[0], header.end("name") + 1), header.span("name")), *remarks]
    return [Unread(span)]


def _setting(name: str, name_span: Range, value: Value, value_span: Range, **more: Range | None) -> Setting:
    flags = {flag: span for flag, span in more.items() if span}
    fields = {"name": sys.intern(name), VALUE: value, **dict.fromkeys(flags, True)}
    return Setting(fields, (name_span[0], value_span[1]), {"name": name_span, VALUE: value_span, **flags})


def _ini(source: Source) -> Iterator[Entry]:
    text, lines = source.text, list(_content(source))
    index = 0
    while index < len(lines):
        line, span = lines[index]
        index += 1
        match = _INI_SETTING.fullmatch(text, *span)
        if text[span[0]] in "#;":
            yield Remark(span)
        elif not match:
            yield from _other(text, span)
        elif match["bare"]:
            yield Setting({"name": match["bare"]}, span, {"name": span})
        else:
            following = _continuation(text, lines, index, depth=span[0] - line.start)
            index += len(following)
            remarks = [Remark(place) for _, place in following if text[place[0]] in "#;"]
            value, value_span = _ini_value(text, (line, stripped(text, *match.span("value"))), following)
            name_span = stripped(text, *match.span("name"))
            indented = (line.start, span[0]) if line.start < span[0] else None
            yield _setting(text[slice(*name_span)], name_span, value, value_span, indented=indented)
            yield from remarks


def _continuation(text: str, lines: list[tuple[Line, Range]], first: int, depth: int) -> list[tuple[Line, Range]]:
    """Return the lines that are indented further than their key, and the comments among them."""
    last = first
    for index in range(first, len(lines)):
        line, (start, _) = lines[index]
        if text[start] not in "#;":
            if start - line.start <= depth:
                break
            last = index + 1
    return lines[first:last]


def _ini_value(text: str, first: tuple[Line, Range], following: list[tuple[Line, Range]]) -> tuple[Value, Range]:
    spans, number = [first[1]], first[0].number
    for line, span in following:
        spans += [(line.start, line.start)] * (line.number - number - 1)  # configparser keeps a value's blank lines
        spans += [] if text[span[0]] in "#;" else [span]
        number = line.number
    items = [text[start:end] for start, end in spans]
    return _Lines(items, spans) if following else items[0], (spans[0][0], spans[-1][1])


def _editorconfig(source: Source) -> Iterator[Entry]:
    text = source.text
    for _, span in _content(source):
        if text[span[0]] in "#;":
            yield Remark(span)
        elif match := _SETTING.fullmatch(text, *span):
            name, value = stripped(text, *match.span("name")), stripped(text, *match.span("value"))
            yield _setting(text[slice(*name)].lower(), name, text[slice(*value)], value)
        else:
            yield from _other(text, span)


def _plain_ini(source: Source) -> Iterator[Entry]:
    """As PHP, MySQL and npm read it: only `=` ends a name, and a value is one line."""
    text = source.text
    for _, span in _content(source):
        if text[span[0]] in "#;":
            yield Remark(span)
        elif not (match := _PLAIN_SETTING.fullmatch(text, *span)):
            yield from _other(text, span)
        elif match["bare"]:
            yield Setting({"name": match["bare"]}, span, {"name": span})
        else:
            name, value = stripped(text, *match.span("name")), stripped(text, *match.span("value"))
            yield _setting(text[slice(*name)], name, text[slice(*value)], value)


def _systemd(source: Source) -> Iterator[Entry]:
    text, lines = source.text, source.lines()
    for line in lines:
        start, end = span = stripped(text, *line.span)
        if start == end:
            continue
        if text[start] in "#;":
            yield Remark(span)
        elif match := _SETTING.fullmatch(text, *span):
            name, (start, end) = stripped(text, *match.span("name")), stripped(text, *match.span("value"))
            value, remarks, last = text[start:end], [], line
            while _is_continued(last.text) and (following := next(lines, None)):
                place = stripped(text, *following.span)
                if following.text.lstrip(BLANK).startswith(("#", ";")):
                    remarks.append(Remark(place))
                else:
                    value, end, last = _joined(value[:-1], following.text), place[1], following
            yield _setting(text[slice(*name)], name, value.strip(BLANK), (start, end))
            yield from remarks
        else:
            yield from _other(text, span)


def _is_continued(line: str) -> bool:
    return (len(line) - len(line.rstrip("\\"))) % 2 == 1


def _joined(value: str, following: str) -> str:
    """The backslash becomes a space. Only within quotes does it matter how many there are."""
    if value.count('"') % 2:
        return f"{value} {following}"
    return f"{value.rstrip(BLANK)} {following.lstrip(BLANK)}"


INI = Dialect("INI", _ini)
PLAIN_INI = Dialect("INI", _plain_ini, bare_keys=True)
EDITORCONFIG = Dialect("EditorConfig", _editorconfig, ordered_sections=True, repeats_keys=True)
SYSTEMD = Dialect("systemd", _systemd, repeats_keys=True)
