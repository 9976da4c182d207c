"""What decides whether an edit of JSON or YAML can be read in part."""

from __future__ import annotations

import re

from docfidelity.core import VALUE, Excerpt, Node, Packed, newly_read
from docfidelity.core.model.tree import COMMENT
from docfidelity.readers.data.tree import OBJECT

# Each starts with its mark, which makes the search a fast one.
_ALIAS = re.compile(r"\*(?<![^\s\[{,:]\*)\S")
_MERGE = re.compile(r"<<(?![\w'\"-])")


def is_self_contained(yaml: str) -> bool:
    """Whether nothing in a text of YAML bears on another place: no alias, merge key or directive.

    Nor may it have a tab, of which only the first is noted, or a byte order mark, which decides on the parser.
    """
    if "\t" in yaml or "\ufeff" in yaml or ("%" in yaml and (yaml.startswith("%") or "\n%" in yaml)):
        return False
    return not (("*" in yaml and _ALIAS.search(yaml)) or ("<" in yaml and _MERGE.search(yaml)))


def is_seam(node: Node, text: str) -> bool:
    """For `Seams.at`. A block scalar at the end of a record would take the blank after it for its own."""
    if type(node) is Packed:
        return True
    last = node
    while not last.is_closed and last.children:
        last = last.children[-1]
    value = last.field_spans().get(VALUE)
    return node.kind != COMMENT and not (value and text.startswith(("|", ">"), value[0]))


def fits_together(root: Node, excerpt: Excerpt) -> bool:
    """For `Seams.complete`: whether no key is repeated across a blank, and no comment speaks of a key in one."""
    if any(child.kind == COMMENT for child in root.children):
        text = excerpt.text
        edges = [edge for piece in excerpt.pieces for edge in piece][1:-1]
        if any(text[text.rfind("\n", 0, edge) + 1 : edge].strip() for edge in edges):
            return False
    stack = [root]
    while stack:
        children = (node := stack.pop()).children
        read = newly_read(children)
        if node.kind == OBJECT and len(read) < len(children):
            members = [child for child in children if child.kind != COMMENT]
            if len({member.name for member in members}) < len(members) or any(member.lane for member in members):
                return False
        stack += [child for child in read if not child.is_closed and child.children]
    return True
