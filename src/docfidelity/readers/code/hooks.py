"""How differences in code are graded and told."""

from __future__ import annotations

from collections.abc import Sequence

from docfidelity.core import VALUE, ChangeKind, Difference, Severity, Side
from docfidelity.readers.code.aftermath import tell_aftermath
from docfidelity.readers.code.language import SPACE, Operative
from docfidelity.readers.code.naming import DEFINITIONS
from docfidelity.readers.code.tokens import Code
from docfidelity.readers.placeholders import tell_placeholders

_VALUES = frozenset({"variable", "const", "static", "field", "property", "variant"})
_SCOPES = frozenset({"program", "class", "struct", "enum", "interface", "impl", "module", "namespace", "record"})


def grade(difference: Difference) -> Severity | None:
    """Grade a difference in the records of a program. Comments and directives carry their own grade."""
    node = difference.node
    if node.severity:
        return Severity.MAJOR if difference.replaces else None
    if difference.field is None:
        if difference.kind is ChangeKind.MOVED:
            return Severity.MAJOR
        holder = difference.place.parent
        is_member = node.kind in _VALUES and holder is not None and holder.node.kind in _SCOPES
        return Severity.CRITICAL if node.kind in DEFINITIONS or is_member else Severity.MAJOR
    parted = node.kind == "return" and difference.kind is ChangeKind.DELETED and difference.field != "terminator"
    if parted or difference.field.endswith("condition") or _is_rearranged(difference):
        return Severity.CRITICAL
    return difference.suggested or Severity.MAJOR


def _codes(difference: Difference) -> tuple[Code, Code] | None:
    old, new, field = difference.old.node, difference.new.node, difference.field
    before, after = (old.fields.get(field), new.fields.get(field)) if old and new and field else (None, None)
    return (before, after) if isinstance(before, Code) and isinstance(after, Code) else None


def _is_rearranged(difference: Difference) -> bool:
    """The same tokens in another order, or otherwise nested, are operands that traded places or were grouped anew."""
    codes = _codes(difference)
    if not codes or difference.field == "signature" or len(codes[0].items) != len(codes[1].items):
        return False
    return codes[0].counts == codes[1].counts


def review(differences: list[Difference]) -> list[Difference]:
    """Word a change of spacing alone or of one operator, and tell what gave way to a placeholder as one change."""
    for difference in differences:
        if (codes := _codes(difference)) and codes[0].items == codes[1].items and difference.old.text:
            spaced = "the same tokens, spaced or grouped so that they read differently"
            difference.message = f"{difference.node.label} now has {spaced}"
        elif codes and " " in (*difference.before, *difference.after):
            difference.old, difference.new = _with_spaces(difference.old), _with_spaces(difference.new)
        elif codes and difference.field == VALUE and _is_operator(difference.before) and _is_operator(difference.after):
            signs = f"from '{difference.before[0]}' to '{difference.after[0]}'"
            difference.message = f"operator in {difference.node.label} changed {signs}"
    return tell_aftermath(tell_placeholders(differences))


def _is_operator(tokens: Sequence[str]) -> bool:
    """Whether the tokens that changed are one operator."""
    return len(tokens) == 1 and type(tokens[0]) is Operative and not tokens[0].strip("+-*/%<>=!&|^~?")


def _with_spaces(side: Side) -> Side:
    """A space in JSX comes and goes with the line break beside it."""
    start, end = side.span or (0, 0)
    while start and side.source.text[start - 1] in SPACE:
        start -= 1
    return side._replace(span=side.span and (start, end))
