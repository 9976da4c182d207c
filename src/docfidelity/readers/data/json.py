"""Reads JSON and JSON Lines into the tree of `docfidelity.readers.data`.

The standard reader has no positions and keeps only the last of a repeated key, so the structure is scanned here, and
it only decodes strings and the bulk that `packed` leaves unbuilt.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial
from types import MethodType
from typing import NamedTuple

from docfidelity.core import Node, Packed, Range, Source, Value, invalid, number
from docfidelity.core.errors import LimitExceeded, UnreadableDocument
from docfidelity.readers.data.comments import with_comments
from docfidelity.readers.data.packing import NEXT_ITEM, Mould, Unpackable, colons_in, decoded, id_name, is_deeper
from docfidelity.readers.data.tree import ARRAY, ITEM, OBJECT, Constant, as_item, container, scalar, stream

_SPACE = re.compile(r"[ \t\n]*+").match
_KEY = re.compile(r'"([^"\\\x00-\x1f]*+)"[ \t\n]*+:[ \t\n]*+(?!/)').match
_COMMA = re.compile(r"[ \t\n]*+,[ \t\n]*+(?![/\]}])").match
_NEXT_CONTAINER = re.compile(NEXT_ITEM + r"(?=[{\[])").match
_PLAIN_MEMBER = re.compile(
    r"""
    "([^"\\\x00-\x1f]*+)" [ \t\n]*+ : [ \t\n]*+
    ( "([^"\\\x00-\x1f]*+)" | true | false | null | -?+(?:0|[1-9][0-9]*+)(?>\.[0-9]++)?+ )
    [ \t\n]*+ (?: ,[ \t\n]*+(?=") | (\}) )
    """,
    re.VERBOSE,
).match
_TWO_LINES = re.compile(r"[ \t\n\x1e]*+([{\[].*+)\n[ \t\n\x1e]*+[{\[]").match
_ATOM = re.compile(r"(-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][+-]?[0-9]++)?)|true|false|null|NaN|-?Infinity").match
_COMMENT = re.compile(r"//(.*)|/\*((?s:.*?))\*/").match
_FOUND = re.compile(r"\w{1,20}|.").match
_WORDS: dict[str, Value] = {"true": True, "false": False, **{constant.value: constant for constant in Constant}}
_STRING_FAULTS = {"Unterm": "a string is never closed", "Invalid c": "a line break or control character in a string"}
# A long member near the root may hold the whole file, which differs anyway, so it is not packed. Members pair by name,
# so it does no harm if one is packed on one side only.
_TOP_LEVELS, _LONGEST_MEMBER = 2, 4000
_BEFORE_MOULD = 200  # records; making a mould costs about as much as reading so many does
_MOST_IN_MOULD, _LONGEST_SAMPLE = 50, 4000  # values and characters; larger records are seldom alike
_skim = json.JSONDecoder(parse_float=str, parse_int=str).scan_once  # type: ignore[attr-defined]
_decode_string = json.JSONDecoder().raw_decode


class Reading(NamedTuple):
    """The `meta` of a root."""

    packed: bool
    extension: tuple[str, Range] | None
    """The first thing in the file that the standard forbids, and its place."""
    standard: str = "JSON"


def read_json(source: Source, *, lenient: bool = True, packed: bool = False, several: bool = False) -> Node:
    """Return the tree of a file that holds one value, or raise `UnreadableDocument`.

    `lenient` accepts comments, trailing commas, NaN and Infinity. With `packed`, records are built only when someone
    looks at their children; compare such a tree only with another whose `meta.packed` is true, or after `unpacked`.
    With `several`, a file of more than one object or array is a `STREAM`.
    """
    return _read(source, _Scanner.sequence if several else _Scanner.document, lenient, packed)


def read_json_lines(source: Source, *, lenient: bool = True, packed: bool = False) -> Node:
    """Return a `STREAM` with an item for each value. A line that cannot be read is an `invalid` node."""
    return _read(source, _Scanner.lines, lenient, packed)


def is_json_lines(source: Source) -> bool:
    """Whether the first line is a whole object or array, and another value follows it."""
    if not (match := _TWO_LINES(source.text)):
        return False
    try:
        json.loads(match[1], parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True


def as_strict_as(old: Reading | None, new: Reading | None) -> Node | None:
    """Return an `invalid` node if an edit uses an extension that its original did without. For `like`."""
    if old and new and new.extension and not old.extension and old.standard == new.standard:
        what, span = new.extension
        return invalid(f"{what}, which {new.standard} does not allow", span)
    return None


def _read(source: Source, read: Callable[[_Scanner], Node], lenient: bool, packed: bool) -> Node:
    scanner = _Scanner(source, lenient, packed)
    try:
        root = read(scanner)
    except Unpackable:
        return _read(source, read, lenient, packed=False)
    scanner.keys_checked = True
    root.meta = Reading(packed, scanner.extension)
    return with_comments(root, source, scanner.comments)


class _Scanner:
    def __init__(self, source: Source, lenient: bool, packed: bool) -> None:
        self.source, self.text = source, source.text
        self.lenient, self.packed = lenient, packed
        self.several = False
        self.keys_checked = False
        """Whether the whole file is read, so that what is unpacked now was checked as a part of its record."""
        self.comments: list[tuple[str, Range]] = []
        self.extension: tuple[str, Range] | None = None
        # The search for one character is many times faster.
        has_escapes = packed and "\\" in self.text
        self._colons = [":", *(colon for colon in ("\\u003a", "\\u003A") if has_escapes and colon in self.text)]

    def document(self) -> Node:
        start = self._skip(0)
        root, end = self._value(start, None, start, 0)
        values = []
        # Tools such as jq print one value after another.
        while self.text.startswith(("{", "["), end := self._skip(end)) and self.several:
            self._extend("a second value", (end, end + 1))
            value, end = self._value(end, None, end, 0)
            values.append(value)
        if end < len(self.text):
            raise self._expected("the end of the file", end)
        return stream([as_item(value) for value in (root, *values)], self.source) if values else root

    def sequence(self) -> Node:
        self.several = True
        return self.document()

    def lines(self) -> Node:
        return stream(list(self._lines()), self.source)

    def _lines(self) -> Iterator[Node]:
        for line in self.source.nonblank_lines():
            start = line.end - len(line.text.lstrip(" \t\x1e"))
            try:
                if self.packed:
                    node, end = self._item(start, 1)
                    if end > line.end or self.text[end : line.end].strip(" \t"):
                        raise Unpackable
                    yield node
                elif value := _LineScanner(self, line.text, line.start).read(start - line.start):
                    yield value
            except LimitExceeded:
                raise
            except UnreadableDocument as error:
                if self.packed:
                    raise Unpackable from None
                yield invalid(error.reason, line.span)

    def _item(self, at: int, depth: int) -> tuple[Node, int]:
        if self.packed and self.text[at : at + 1] in "{[" and (packed := self._pack_alone(at, ITEM, at, depth)):
            return packed
        node, end = self._value(at, ITEM, at, depth)
        return as_item(node), end

    def _value(self, at: int, name: str | None, start: int, depth: int) -> tuple[Node, int]:
        """Read the value at `at`, whose node begins at `start`."""
        first = self.text[at : at + 1]
        value: Value
        if first == '"':
            value, end = self._string(at)
        elif first in ("{", "["):
            children, end = self._children(at, depth)
            return container(OBJECT if first == "{" else ARRAY, children, name, (start, end)), end
        elif match := _ATOM(self.text, at):
            end = match.end()
            value = number(match[1]) if match[1] else _WORDS[match[0]]
            if isinstance(value, str):
                raise self._error("a number's exponent is too large", at)
            if match[0][-1] in "Ny":
                self._extend(match[0], match.span())
        else:
            raise self._expected("a value", at)
        return scalar(value, name, (start, end), at), end

    def _children(self, opening: int, depth: int) -> tuple[list[Node], int]:
        text = self.text
        self.source.check_depth(depth + 1, opening)
        closer, read = ("}", self._member) if text[opening] == "{" else ("]", self._item)
        children: list[Node] = []
        at = self._skip(opening + 1)
        if text.startswith(closer, at):
            return children, at + 1
        while True:
            # Most members are plain, and one pattern reads such a one with its comma or the closing brace.
            while closer == "}" and (match := _PLAIN_MEMBER(text, at)):
                name, written, string, brace = match.groups()
                value: Value = string
                if string is None:
                    value = _WORDS[written] if written in _WORDS else Decimal(written)
                value_start, end = match.span(2)
                children.append(scalar(value, name, (at, end), value_start))
                at = match.end()
                if brace:
                    return children, at
            if closer == "]" and self.packed and text.startswith(("{", "["), at) and (run := self._run(at, depth + 1)):
                children += run
                at = run[-1].extent()[1]
            else:
                child, at = read(at, depth + 1)
                children.append(child)
            if match := _COMMA(text, at):
                at = match.end()
                continue
            at = self._skip(at)
            if text.startswith(",", at):
                comma, at = at, self._skip(at + 1)
                if not text.startswith(closer, at):
                    continue
                self._extend("a trailing comma", (comma, comma + 1))
            if not text.startswith(closer, at):
                raise self._expected(f"',' or '{closer}'", at)
            return children, at + 1

    def _member(self, start: int, depth: int) -> tuple[Node, int]:
        text = self.text
        if match := _KEY(text, start):
            name, at = match[1], match.end()
        elif text.startswith('"', start):
            name, at = self._string(start)
            if not text.startswith(":", at := self._skip(at)):
                raise self._expected("':'", at)
            at = self._skip(at + 1)
        else:
            raise self._expected("a key in double quotes", start)
        packs = self.packed and text.startswith("{", at) and (depth > _TOP_LEVELS or _is_short(text, at))
        packed = packs and self._pack_alone(at, name, start, depth, is_item=False)
        return packed or self._value(at, name, start, depth)

    def _pack_alone(
        self, at: int, name: str, start: int, depth: int, *, is_item: bool = True
    ) -> tuple[Node, int] | None:
        if node := self._pack(at, depth, is_item=is_item):
            end = node.extent()[1]
            if not self.keys_checked:
                self._check_keys(str(node.content), at, end)
            node.name, node.span = name, (start, end)
            return node, end
        return None

    def _pack(self, at: int, depth: int, *, is_item: bool) -> Packed | None:
        """Return the container at an offset, unless it is empty or nests too deeply."""
        data, content, end = decoded(self.text, at)
        room = self.source.limits.max_depth - depth
        if not data or (len(content) > 2 * room and is_deeper(data, room, content)):
            return None
        is_array = type(data) is list
        node = Packed(ARRAY if is_array else OBJECT, content, content.count("\n") + 1, partial(self._unpack, depth, at))
        node.span, node.name, node.weight, node.ordered = (at, end), ITEM, 0, is_array
        if is_item:
            key = id_name(data)
            node.key = key or ()
            if key and type(value := data[key]) in (str, int):
                node.known = {key: value if type(value) is str else Decimal(value)}
        return node

    def _run(self, at: int, depth: int) -> list[Packed]:
        """Return the items of an array from an offset on, for as long as they can be packed."""
        run: list[Packed] = []
        first, mould = at, None
        until_mould = patience = _BEFORE_MOULD
        while node := self._pack(at, depth, is_item=True):
            run.append(node)
            start, end = node.extent()
            until_mould -= 1
            if until_mould <= 0 and node.total <= _MOST_IN_MOULD and end - start <= _LONGEST_SAMPLE:
                mould = Mould(self.text[start:end])
                until_mould = patience = 4 * patience  # for the case that few records are like this one
            if mould and mould.order:
                end = self._add_fitting(run, end, depth, mould)
            if not (match := _NEXT_CONTAINER(self.text, end)):
                break
            at = match.end()
        if run and not self.keys_checked:
            self._check_keys("".join([str(node.content) for node in run]), first, run[-1].extent()[1])
        return run

    def _add_fitting(self, run: list[Packed], end: int, depth: int, mould: Mould) -> int:
        """Add the items after `end` for as long as they fit a mould, and return where the last one ends.

        Large files spend their time in this loop, so it calls as little Python as it can.
        """
        text, fits, template, order = self.text, mould.match, mould.template, mould.order
        kind, total, key = ARRAY if mould.is_array else OBJECT, template.count("\n") + 1, mould.id_name or ()
        unpack = partial(self._unpack, depth)
        while match := fits(text, end):
            start, end = span = match.span(1)
            node = Packed(kind, template % match.group(*order), total, MethodType(unpack, start))
            node.span, node.name, node.weight, node.ordered, node.key = span, ITEM, 0, mould.is_array, key
            if key and (written := match[mould.id_group]) not in _WORDS:
                node.known = {key: written[1:-1] if written[0] == '"' else Decimal(written)}
            run.append(node)
        return end

    def _check_keys(self, content: str, start: int, end: int) -> None:
        """Give up packing if the standard reader has dropped a repeated key."""
        if sum([self.text.count(colon, start, end) for colon in self._colons]) != colons_in(content):
            raise Unpackable

    def _unpack(self, depth: int, at: int) -> list[Node]:
        return self._children(at, depth)[0]

    def _string(self, at: int) -> tuple[str, int]:
        try:
            return _decode_string(self.text, at)
        except json.JSONDecodeError as error:
            reasons = (reason for start, reason in _STRING_FAULTS.items() if error.msg.startswith(start))
            raise self._error(next(reasons, "an unknown escape in a string"), error.pos) from None

    def _skip(self, at: int) -> int:
        while True:
            space = _SPACE(self.text, at)
            assert space
            at = space.end()
            if not (self.text.startswith("/", at) and (match := _COMMENT(self.text, at))):
                return at
            self._extend("a comment", match.span())
            self.comments.append((match[1] or re.sub(r"(?m)^[ \t]*+\*+", "", match[2] or ""), match.span()))
            at = match.end()

    def _extend(self, what: str, span: Range) -> None:
        if not self.lenient:
            raise self._error(f"{what}, which JSON does not allow", span[0])
        self.extension = self.extension or (what, span)

    def _expected(self, what: str, at: int) -> UnreadableDocument:
        match = _FOUND(self.text, at)
        if match is None:
            return self._error(f"the text ends where {what} should follow", len(self.text.rstrip()))
        return self._error(f"expected {what}, found {match[0]!r}", at)

    def _error(self, reason: str, at: int) -> UnreadableDocument:
        return self.source.error(reason, at)


class _LineScanner(_Scanner):
    """Scans one line by itself, so that an open bracket cannot swallow the lines after it."""

    def __init__(self, whole: _Scanner, text: str, offset: int) -> None:
        super().__init__(Source(text, whole.source.name, whole.source.limits), whole.lenient, packed=False)
        self._whole, self._offset = whole, offset

    def read(self, at: int) -> Node | None:
        node = None
        if (at := self._skip(at)) < len(self.text):
            node, end = self._item(at, 1)
            if (end := self._skip(end)) < len(self.text):
                raise self._expected("the end of the line", end)
            for below in node.walk():
                below.span = below.span and self._moved(below.span)
                below.spans = {name: self._moved(span) for name, span in below.field_spans().items()}
        self._whole.comments += [(text, self._moved(span)) for text, span in self.comments]
        if self.extension:
            self._whole._extend(self.extension[0], self._moved(self.extension[1]))
        return node

    def _moved(self, span: Range) -> Range:
        return span[0] + self._offset, span[1] + self._offset


def _is_short(text: str, at: int) -> bool:
    """Whether the object at an offset is sound, and ends soon."""
    try:
        _skim(text[at : at + _LONGEST_MEMBER], 0)
    except (ValueError, StopIteration, RecursionError):
        return False
    return True
