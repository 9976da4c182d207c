"""Finds the section that gains text when the next heading is deleted or demoted.

The comparison tells that as one change of the heading, and leaves the text where the original has it.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence

from docfidelity.core.diff.difference import Difference
from docfidelity.core.model.tree import Node
from docfidelity.core.model.values import number, show
from docfidelity.core.paths.place import Place
from docfidelity.core.results import ChangeKind


def arrivals(parts: Sequence[Difference]) -> Iterator[tuple[Difference, list[Place]]]:
    """Yield each change of a heading that hands blocks to an earlier section, with their places as insertions there."""
    deleted = {part.node for part in parts if part.kind is ChangeKind.DELETED and part.field is None}
    for part in parts:
        section, edited = part.place.parent, part.new.parent
        if not (section and section.parent and edited and part.node is _heading(section.node)):
            continue
        if part.node in deleted:
            blocks = edited.children
        elif _level(edited) > _level(section.node):
            blocks = [edited]
        else:
            continue
        places, level = [], math.inf
        for block in blocks:
            # What follows a subsection's heading can go no deeper than that.
            level = min(level, _level(block))
            host = _open_section(section.parent, section.index, level, deleted)
            places.append(Place(block, host, len(host.node.children), insertion=1))
        yield part, places


def _open_section(parent: Place, end: int, level: float, deleted: Collection[Node]) -> Place:
    """Return the deepest section that takes in a block of a level, which follows the first `end` children."""
    for index in reversed(range(end)):
        node = parent.node.children[index]
        if _heading(node) and node not in deleted:
            if _level(node) >= level:
                break
            return _open_section(Place(node, parent, index), len(node.children), level, deleted)
    return parent


def _heading(node: Node) -> Node | None:
    first = node.children[0] if node.kind == "section" and node.children else None
    return first if first and first.kind == "heading" else None


def _level(node: Node) -> float:
    """Return the level of a section, which Word states as the role `heading 2`. Other blocks lie below all levels."""
    fields = heading.fields if (heading := _heading(node)) else {}
    level = number(show(fields.get("role") or fields.get("level")).removeprefix("heading "))
    return math.inf if isinstance(level, str) else float(level)
