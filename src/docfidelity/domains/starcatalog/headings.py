"""Cells take their names and types from the fields, so a change to a field shows in every row. It is one change."""

from __future__ import annotations

from functools import partial

from docfidelity.core import ChangeKind, Difference, Node, Range

_HOLDERS = ("document", "VOTABLE", "RESOURCE", "TABLE", "DATA")


def keep_names(old: Node, new: Node) -> tuple[Node, Node]:
    """Give the cells of each renamed column the name that they have in the original."""
    was, now = _data(old), _data(new)
    if len(was) != len(now):
        return old, new
    swaps = {b: _renamed(b, names) for a, b in zip(was, now, strict=True) if (names := _renames(a, b))}
    return old, _swapped(new, swaps) if swaps else new


def _data(node: Node) -> list[Node]:
    if node.kind == "DATA":
        return [node] if node.meta else []
    return [data for child in node.children if child.kind in _HOLDERS for data in _data(child)]


def _renames(old: Node, new: Node) -> dict[str, str]:
    was, now = ([column.name for column in data.meta] for data in (old, new))
    kept = set(was) & set(now)
    pairs = zip(was, now, strict=True) if len(was) == len(now) else ()
    return {b: a for a, b in pairs if a not in kept and b not in kept}


def _renamed(data: Node, names: dict[str, str]) -> Node:
    def row(node: Node) -> Node:
        fields = {names.get(name, name): value for name, value in node.fields.items()}
        key = tuple(names.get(name, name) for name in node.key_names) or None
        return node.replace(fields=fields, key=key, spans=partial(spans, node))

    def spans(node: Node) -> dict[str, Range]:
        return {names.get(name, name): span for name, span in node.field_spans().items()}

    return data.replace(children=[row(node) if node.kind == "row" else node for node in data.children])


def _swapped(node: Node, swaps: dict[Node, Node]) -> Node:
    if node.kind == "DATA" or node.kind not in _HOLDERS:
        return swaps.get(node, node)
    return node.replace(children=[_swapped(child, swaps) for child in node.children])


def fold_columns(differences: list[Difference]) -> list[Difference]:
    """Tell the cells that came or went with a field, or that only read differently under it, as part of its change."""
    fields: dict[Node | None, list[Difference]] = {}
    for found in differences:
        if (
            found.node.kind == "FIELD" and found.field in (None, "datatype", "arraysize")
        ) or found.node.kind == "VALUES":
            fields.setdefault(found.place.ancestor("TABLE"), []).append(found)
    if not fields:
        return differences
    whole = {
        (table, found.kind, found.node.get("name") or found.node.get("ID")): found
        for table, changes in fields.items()
        for found in changes
        if found.field is None
    }
    echoes: dict[Difference, list[Difference]] = {}
    for found in differences:
        if found.node.kind != "row" or not found.field or (table := found.place.ancestor("TABLE")) not in fields:
            continue
        if cause := whole.get((table, found.kind, found.field)) or (fields[table][0] if _untouched(found) else None):
            echoes.setdefault(cause, []).append(found)
    for cause, cells in echoes.items():
        message = "the field moved without its cells" if cause.kind is ChangeKind.MOVED else None
        cause.absorb(cells, message, counted=cause.field is None)
    folded = {cell for cells in echoes.values() for cell in cells}
    return [found for found in differences if found not in folded]


def _untouched(found: Difference) -> bool:
    """Whether the row of a differing cell is written as it was."""
    old, new = (side._replace(span=side.node.span if side.node else None).text or "" for side in (found.old, found.new))
    return old == new or "".join(old.split()) == "".join(new.split())
