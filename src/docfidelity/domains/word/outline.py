"""Nests the blocks of the body into sections and lists.

An edit is nested as its original is. So a heading that was lost, added or demoted moves nothing else.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count, takewhile

import attrs
from rapidfuzz.distance import Indel

from docfidelity.core import Node, hunks
from docfidelity.domains.word.blocks import ITEM, Blocks, Styles
from docfidelity.readers.office import Element, name_of

_ALIKE = 0.5  # two blocks in the same gap that share half their letters are one block, reworded
_LOOKAHEAD = 20  # how many blocks may have come or gone before a reworded one


@attrs.define(eq=False)
class Entry:
    """A block of the body, or, without an element, a heading that the edit dropped."""

    element: Element | None
    text: str
    kind: str
    level: int = 0
    """The level of the section that it opens, if it does."""
    in_list: int = 0
    """Which list it stands in, if any."""


def entries(body: Sequence[Element], styles: Styles) -> list[Entry]:
    listed: list[Entry] = []
    lists = count(1)
    for element in body:
        text = "".join(element.itertext("{*}t", with_tail=False)) if name_of(element) else ""
        role = styles.role(element) if name_of(element) == "p" else None
        running = listed[-1].in_list if listed else 0
        if role == ITEM:
            listed.append(Entry(element, text, "item", in_list=running or next(lists)))
        elif role and text.strip():
            listed.append(Entry(element, text, "heading", int(role.removeprefix("heading "))))
        elif name_of(element) in ("p", "tbl", "sdt"):
            listed.append(Entry(element, text, "paragraph" if name_of(element) == "p" else name_of(element)))
        else:
            listed.append(Entry(element, "", "other", in_list=running))
    return listed


def followed(old: Sequence[Entry], new: Sequence[Entry]) -> list[Entry]:
    """Give each block of the edit the place in the outline that it had in the original."""
    paired = dict(partners(old, new))
    for j, i in paired.items():
        new[j].kind, new[j].level, new[j].in_list = old[i].kind, old[i].level, old[i].in_list
    anchored = {j for j in paired if new[j].text}
    for j, entry in enumerate(new):
        if j not in paired and entry.level and not anchored.isdisjoint(_section(new, j)):
            entry.level = 0
    _join_lists(new, set(paired), max((entry.in_list for entry in old), default=0))
    dropped = _dropped_headings(old, new, {i: j for j, i in paired.items() if j in anchored})
    return [one for j, entry in enumerate(new) for one in (*dropped.get(j, ()), entry)]


def _form(entry: Entry) -> str:
    return "paragraph" if entry.kind in ("heading", "item") else entry.kind


def partners(old: Sequence[Entry], new: Sequence[Entry]) -> Iterator[tuple[int, int]]:
    """Yield the position of each edited block that has an original, with that one's."""
    before, after = ([(_form(entry), entry.text) for entry in side] for side in (old, new))
    i = j = 0
    for start, end, new_start, new_end in (*hunks(before, after), (len(old), len(old), len(new), len(new))):
        yield from zip(range(j, new_start), range(i, start), strict=True)
        in_step = end - start == new_end - new_start
        for j in range(new_start, new_end):
            for i in range(start, min(end, start + _LOOKAHEAD)):
                if _is_reworded(old[i], new[j], in_place=in_step and end - i == new_end - j):
                    yield j, i
                    start = i + 1
                    break
        i, j = end, new_end


def _is_reworded(old: Entry, new: Entry, *, in_place: bool) -> bool:
    if (in_place or old.kind == "item") and (old.kind, old.level) == (new.kind, new.level):
        return True
    alike = Indel.normalized_similarity(old.text[:500], new.text[:500]) > _ALIKE
    return _form(old) == _form(new) and alike and (old.kind == new.kind or in_place)


def _section(blocks: Sequence[Entry], heading: int) -> Iterator[int]:
    """Yield the positions of the blocks below a heading."""
    level = blocks[heading].level
    return takewhile(lambda n: not 0 < blocks[n].level <= level, range(heading + 1, len(blocks)))


def _join_lists(new: Sequence[Entry], paired: set[int], most: int) -> None:
    """Put each new block into the list that it stands in or beside."""
    following, upcoming = [0] * len(new), 0
    for j in reversed(range(len(new))):
        following[j], upcoming = upcoming, new[j].in_list if j in paired else upcoming
    last_paired = 0
    for j, entry in enumerate(new):
        before = new[j - 1].in_list if j else 0
        if j in paired:
            last_paired = entry.in_list
        elif last_paired and last_paired == following[j] and not entry.level:
            entry.in_list = last_paired
        elif entry.in_list:
            run_end = (
                next((n for n in range(j, len(new)) if n in paired or not new[n].in_list), None) if not before else j
            )
            entry.in_list = before or (following[j] if run_end in paired else 0) or most + entry.in_list


def _dropped_headings(old: Sequence[Entry], new: Sequence[Entry], kept: dict[int, int]) -> dict[int, list[Entry]]:
    """Return the headings that are gone while some of their section stays, by the edited block that they precede."""
    titles = {entry.text for entry in new if entry.kind == "heading"}
    dropped: dict[int, list[Entry]] = {}
    for i, entry in enumerate(old):
        if entry.level and i not in kept and entry.text not in titles:
            first = next((n for n in _section(old, i) if n in kept), None)
            if first is not None:
                dropped.setdefault(kept[first], []).append(Entry(None, entry.text, "heading", entry.level))
    return dropped


def nested(listed: Sequence[Entry], blocks: Blocks) -> list[Node]:
    top: list[Node] = []
    sections: list[tuple[int, list[Node]]] = []
    groups: list[Node] = []
    running, items = 0, top
    for entry in listed:
        if entry.level:
            while sections and sections[-1][0] >= entry.level:
                sections.pop()
            children: list[Node] = []
            groups.append(Node("section", children=children, key="heading", weight=0))
            (sections[-1][1] if sections else top).append(groups[-1])
            sections.append((entry.level, children))
            running = 0
        if entry.element is None:
            continue
        is_paragraph = _form(entry) == "paragraph"
        if not (node := blocks.paragraph(entry.element, entry.kind) if is_paragraph else blocks.block(entry.element)):
            continue
        siblings = sections[-1][1] if sections else top
        if entry.in_list and entry.in_list != running:
            items = []
            groups.append(Node("list", children=items, weight=0))
            siblings.append(groups[-1])
        running = entry.in_list
        (items if running else siblings).append(node)
    for group in reversed(groups):
        spans = [child.span for child in group.children if child.span]
        group.span = (spans[0][0], spans[-1][1]) if spans else None
    return top
