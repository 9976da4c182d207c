"""Finds what is wrong with the syntax of a text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node as Syntax

from docfidelity.core import Range
from docfidelity.readers.code.spare import COMMENTS

_FENCE = re.compile(r"^```", re.MULTILINE)
_PAIRS = {"}": "{", ")": "(", "]": "["}
_DIRECTIVE = re.compile(
    r"""\#[ \t]*+(?:
        (?: include[ \t]*+(?:<[^>\n]*+>|"[^"\n]*+") | ifn?def[ \t]++\w++ | endif | else )
        (?>[ \t]|/\*.*?\*/)*+ (?P<more> [^\s/\\] )?
        | (?=[a-z])
    )""",
    re.VERBOSE,
)
_SHOWN = 30  # characters of code in a reason
_REACH = 200  # characters of a line that are looked at


class Fault(NamedTuple):
    reason: str
    span: Range
    sort: str
    """What the faults share that count as one kind, wherever they stand."""


def faults(root: Syntax, text: str) -> Iterator[Fault]:
    """Yield what the grammar could not read, and the fence of a reply, which some grammars take for strings."""
    if root.has_error:
        yield from _unread(root, text)
        yield from _unpaired(root)
    for fence in _FENCE.finditer(text):
        token = root.descendant_for_byte_range(fence.start(), fence.start() + 1)
        if token and token.type in ("`", "``"):
            yield Fault("a code fence stands in the code", fence.span(), "fence")


def crowded_directives(root: Syntax, text: str) -> Iterator[Fault]:
    """Yield the directives of C that share their line with code, which the grammars read as if they did not."""
    for match in _DIRECTIVE.finditer(text):
        token = root.descendant_for_byte_range(match.start(), match.start() + 1)
        before = text[max(0, match.start() - _REACH) : match.start()].rpartition("\n")[2].rstrip(" \t\f")
        if token and token.type.startswith("#") and (match["more"] or (before and not before.endswith("*/"))):
            yield Fault("a directive shares its line with code", match.span(), "directive")


def unread_nodes(root: Syntax) -> Iterator[Syntax]:
    """Yield what is missing from a tree that has an error, and what the grammar passed over."""
    stack = [root]
    while stack:
        node = stack.pop()
        faulty = [child for child in node.children if child.has_error or child.is_error]
        stack += reversed(faulty)
        if node.is_missing or node.is_error or not faulty:
            yield node


def _unread(root: Syntax, text: str) -> Iterator[Fault]:
    for node in unread_nodes(root):
        span = node.start_byte, node.end_byte
        if node.is_missing:
            yield Fault(f"{node.type!r} is missing", span, f"missing {node.type}")
        else:
            # From the start of its line, since a secret is known by the name before it.
            start = text.rfind("\n", 0, span[0]) + 1
            line = text[start : start + _REACH].partition("\n")[0].strip()[:_SHOWN]
            yield Fault(f"the syntax breaks in the code that starts with {line!r}", span, "error")


def unended_macro(statement: Syntax) -> Fault | None:
    """Rust needs a semicolon after `name!(...)` or `name![...]`, unless that gives a block its value."""
    if statement.type != "macro_invocation" or not (statement.text or b"").endswith((b")", b"]")):
        return None
    after, holder = statement.next_sibling, statement.parent
    while after and after.type in COMMENTS:
        after = after.next_sibling
    is_value = holder is not None and holder.type == "block" and after is not None and after.type == "}"
    if is_value or (after and after.type in (";", "empty_statement")):
        return None
    return Fault("';' is missing", (statement.end_byte, statement.end_byte), "missing ;")


def _unpaired(root: Syntax) -> Iterator[Fault]:
    """A bracket that is lost where the grammar had already failed makes no new error node, so brackets are counted."""
    counts: Counter[str] = Counter()
    last: dict[str, Range] = {}
    stack = [root]
    while stack:
        node = stack.pop()
        if node.child_count and node.has_error:
            stack += node.children
        elif not (node.child_count or node.is_named or node.is_missing):
            for sign in filter("{}()[]".__contains__, node.type):
                counts[sign] += 1
                last.setdefault(sign, (node.start_byte, node.end_byte))
    for closer, opener in _PAIRS.items():
        surplus = counts[opener] - counts[closer]
        sign = opener if surplus > 0 else closer
        for _ in range(abs(surplus)):
            yield Fault(f"a {sign!r} has no partner", last[sign], f"unpaired {sign}")
