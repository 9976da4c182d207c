"""Listings with columns: ls -l, tar -tv, git ls-tree, du, checksums, dir, and mode, size and path."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from docfidelity.core import VALUE, Line, Node, Range, number, read_once, squeeze
from docfidelity.domains.filesystem.entries import DIRECTORY, entry, joined, remark

MODE = r"[-bcdDlnpsh?](?:[-r?][-w?][-xsStTl?]){3}[.+@]?"
SIZE = r"\d[\d.,]*+(?:[KkMGTPE]i?B?|B)?"
_MONTH = r"\d{0,2}[^\W\d]\S{0,8}+"
# `Mar 5 14:07`, `5 Mar 2023` or, on the second line, `2023-03-05 14:07:31.25 +0100` and its shorter forms.
_TIME = (
    rf"(?:{_MONTH}\s++\d\d?|\d\d?\.?\s++{_MONTH})\s++(?:\d\d?:\d\d(?::\d\d\s++\d{{4}})?|\d{{4}})"
    r"|(?:\d{4}-)?\d\d-\d\d(?:(?:\s++|[T+])\d\d:\d\d(?::\d\d(?:\.\d++)?)?(?:\s[-+]\d{4})?)?"
)
_PATH = r"\s++(?P<path>\S.*+)"
_HASH = r"(?P<hash>[0-9a-f]{32,128}+)"
LAYOUTS = {
    # `ls -l` and its kin: an inode, the mode, links, an owner and a group, a size or device numbers, a time, a path.
    "long": rf"(?:(?P<inode>\d++(?:\s++\d++)?)\s++)?(?P<mode>{MODE})\s++(?:(?P<links>\d++)\s++)?"
    r"(?:(?P<owner>[^\s/]++)(?:/|\s++)(?:(?P<group>\S++(?:\s++\S++){0,3}?)\s++)??)??"
    rf"(?P<size>\d++,\s++\d++|{SIZE})\s++(?P<time>{_TIME}){_PATH}",
    "git": rf"(?P<mode>[0-7]{{5,6}})\s++(?:(?P<object>blob|tree|commit)\s++)?{_HASH}"
    rf"(?: ++(?P<size>\d++|-)(?=\s++\S))?{_PATH}",
    "mode": rf"(?P<mode>[0-7]{{3,7}}|{MODE})\s++(?P<size>{SIZE}|-){_PATH}",
    "dir": r"(?:(?P<mode>[-dlarhs]{5,6})\s++)?(?P<time>\d++[-/.]\d++[-/.]\d++\s++\d\d?:\d\d(?:\s++[AP]M)?)"
    rf"(?:\s++(?P<size><[A-Z]++>|\d[\d.,]*+)(?=\s++\S))?{_PATH}",
    "checksum": _HASH + _PATH,
    "tagged checksum": rf"(?P<algorithm>[A-Z][\w-]++) ?\((?P<path>.+)\) ?= {_HASH}",
    "du": rf"(?P<size>{SIZE})(?:\s++(?P<time>\d{{4}}-\d\d-\d\d\s\d\d:\d\d))?{_PATH}",
}
PATTERNS = {name: re.compile(rf"\s*+{pattern}") for name, pattern in LAYOUTS.items()}
_HEADER = re.compile(r"\s*+Directory(?: of|:) (\S.*+)|(\S.*):")
_TOTAL = re.compile(rf"\s*+([^\W\d]++:?\s++{SIZE})\s*+")
_NOTE = re.compile(r"(?<=\S)\s{2,}+#\s++(.*+)")


def read(lines: Sequence[Line], layout: str) -> Iterator[Node]:
    pattern, directory = PATTERNS[layout], ""
    has_blocks = layout in ("long", "dir")
    for line in lines:
        text = line.text.rstrip()
        if match := pattern.fullmatch(text):
            yield read_once((line.text, directory, layout), line.start, _entry, line, match, directory, layout)
        elif has_blocks and not text.startswith("#") and (match := _HEADER.fullmatch(text)):
            directory = (match[1] or match[2]).removeprefix("./").removesuffix("/") or match[0][0]
            yield Node(DIRECTORY, {"path": directory}, span=line.span, key="path", weight=0.1)
        elif layout == "long" and (match := _TOTAL.fullmatch(text)):
            fields = {"path": directory or ".", VALUE: squeeze(match[1])}
            yield Node("total", fields, (), line.span, {VALUE: line.span}, "path", weight=0.1)
        else:
            yield remark(line)


def _entry(line: Line, match: re.Match[str], directory: str, layout: str) -> Node:
    fields: dict[str, Any] = {name: value for name, value in match.groupdict().items() if value is not None}
    spans = line.spans(match)
    for name in ("time", "size", "group", "inode"):
        if name in fields:
            fields[name] = squeeze(fields[name])
    if layout == "git" and "size" in fields and "object" not in fields:  # git ls-files --stage
        fields["stage"], spans["stage"] = fields.pop("size"), spans.pop("size")
    if (mode := fields.get("mode", "")).isdigit():
        fields["mode"] = mode = mode.lstrip("0").zfill(6)
    if (size := fields.get("size", "")).isdigit() and (size == "0" or size[0] != "0"):
        fields["size"] = number(size)
    elif size == "<DIR>":
        fields["type"], spans["type"] = DIRECTORY, spans["size"]
        del fields["size"]
    if layout == "mode" and (note := _NOTE.search(fields["path"])):
        split_off(fields, spans, "comment", note.start(), note.start(1))
    if mode.startswith(("l", "12")) and (arrow := fields["path"].find(" -> ")) > 0:
        split_off(fields, spans, "target", arrow, arrow + 4)
    fields["path"] = joined(directory, fields["path"])
    return entry(fields, line.span, spans)


def split_off(fields: dict[str, Any], spans: dict[str, Range], field: str, path_end: int, start: int) -> None:
    """Make the end of a path, as it is written, a field of its own."""
    written, (first, last) = fields["path"], spans["path"]
    fields["path"], spans["path"] = written[:path_end], (first, first + path_end)
    fields[field] = squeeze(written[start:]) if field == "comment" else written[start:]
    spans[field] = first + start, last
