"""Nests a menu's blocks under their headings, and says whose order counts."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise

from docfidelity.core import FREE, Node
from docfidelity.readers import markdown


def nested(blocks: list[Node]) -> list[Node]:
    heads = [n for n, block in enumerate(blocks) if block.kind == "heading"]
    for start, end in pairwise([0, *heads, len(blocks)]):
        arranged(blocks[start:end])
    return markdown.sections(blocks)


def arranged(blocks: list[Node]) -> list[Node]:
    """Free the order of a section's dishes, unless text between them may be a heading or a note on one of them."""
    places = [n for n, block in enumerate(blocks) if block.kind == "dish"]
    between = [one for one in blocks[places[0] : places[-1]] if one.kind not in ("dish", "rule")] if places else []
    for block in between:
        block.fields = {**block.fields, "place": "between dishes"}
    names = Counter(blocks[n].fields["name"] for n in places)
    for dish in (blocks[n] for n in places if not between):
        # Two dishes of one name are told apart only by where they stand.
        dish.lane = dish.lane or (FREE if names[dish.fields["name"]] == 1 else ("name", dish.fields["name"]))
    labels = Counter(block.name for block in blocks)
    for block in blocks:
        if block.kind == "field" and labels[block.name] == 1 and not places:
            block.lane = FREE
    return blocks
