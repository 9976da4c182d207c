"""Counts that were put right, and items that were renumbered, follow from what came or went beside them."""

from __future__ import annotations

from docfidelity.core import ChangeKind, Difference, Node, operand
from docfidelity.readers.regrouping import fold_spills

ITEMS = frozenset({"LIN", "CNI", "GID", "EQD"})
_SIGNS = {ChangeKind.DELETED: -1, ChangeKind.INSERTED: 1}
_RIGHT, _NUMBERED = "right", "numbered"

_Causes = dict[tuple[Node, object], Difference]
"""For a block, the first difference in it that explains a right count, a renumbering, or a count's exact step."""


def review(differences: list[Difference]) -> list[Difference]:
    differences = fold_spills(differences)
    causes = _causes(differences)
    followers: dict[Difference, list[Difference]] = {}
    kept = []
    for found in differences:
        if cause := _cause(found, causes):
            followers.setdefault(cause, []).append(found)
        else:
            kept.append(found)
    return [found.absorb(followers.get(found, ()), counted=False) for found in kept]


def _causes(differences: list[Difference]) -> _Causes:
    causes: _Causes = {}
    for found in differences:
        if found.field is not None or found.kind not in _SIGNS or not (parent := found.place.parent):
            continue
        for place in parent.lineage():
            causes.setdefault((place.node, _RIGHT), found)
        if found.node.kind in ITEMS:
            causes.setdefault((parent.node, _NUMBERED), found)
        if message := parent.ancestor("message"):
            sign = _SIGNS[found.kind]
            causes.setdefault((message, ("UNT", sign * sum(1 for _ in found.node.walk()))), found)
            if found.node.kind == "LIN":
                causes.setdefault((message, ("CNT", sign)), found)
    return causes


def _cause(found: Difference, causes: _Causes) -> Difference | None:
    parent, new = found.place.parent, found.new.node
    if not (parent and new and found.kind is ChangeKind.MODIFIED):
        return None
    if found.field == "line" and new.kind in ITEMS and new.meta is True:
        return causes.get((parent.node, _NUMBERED))
    if found.field != "count" and (found.field, new.fields.get("qualifier")) != ("total", "2"):
        return None
    block = found.place.ancestor("message") or parent.node
    before, after = operand(str(found.before)), operand(str(found.after))
    step = None if isinstance(before, str) or isinstance(after, str) else after - before
    return causes.get((block, (new.kind, step))) or (causes.get((block, _RIGHT)) if new.meta is True else None)
