"""Content that gave way to a remark such as "... rest unchanged ..." is a critical loss."""

from __future__ import annotations

import re

from docfidelity.core import ChangeKind, Difference, Severity, grouped, standing

__all__ = ["tell_placeholders"]

_ELLIPSIS = re.compile(r"\.\.\.|…")
_EXCUSE = re.compile(r"\b(?:unchanged|omitted|as before|rest of|remaining|existing code)\b", re.IGNORECASE)
_LONGEST = 400  # characters of a record that may be a mere placeholder, with its markup
# What is left of a block that has lost its body.
_NO_BODY = frozenset({"directive", "else", "elif", "catch", "finally", "block"})


def tell_placeholders(differences: list[Difference]) -> list[Difference]:
    """A step of `review`: records lost beside a new placeholder are critical, and a gutted block is one fault."""
    for block, inside in grouped(differences, lambda difference: difference.new.parent).items():
        lost = [one for one in inside if one.kind is ChangeKind.DELETED and not (one.field or one.node.severity)]
        lost = [one for one in lost if one.node.weight >= 1 or one.node.children]
        emptied = bool(lost) and all(
            child.kind in _NO_BODY or (child.weight < 1 and not child.children) for child in block.children
        )
        stand_in = next((one for one in inside if _stands_in(one, emptied=emptied)), None) if lost else None
        if stand_in is None:
            continue
        for difference in lost:
            difference.severity = Severity.CRITICAL
        first, last = lost[0].old.span, lost[-1].old.span
        if emptied and first and last:
            lost[0].absorb([*lost, stand_in], f"the content of the {block.kind} was replaced by a remark")
            for part in lost[0].parts:
                part.follows = False
            lost[0].old = lost[0].old._replace(span=(first[0], last[1]))
        else:
            lost[0].absorb([stand_in])
    return standing(differences)


def _stands_in(difference: Difference, *, emptied: bool) -> bool:
    node, text = difference.new.node, difference.new.text or ""
    if node is None or difference.kind is ChangeKind.MOVED:
        return False
    if node.kind == "comment":
        return emptied or bool(_ELLIPSIS.search(text) or _EXCUSE.search(text))
    return len(text) < _LONGEST and bool(_ELLIPSIS.search(text) and _EXCUSE.search(text))
