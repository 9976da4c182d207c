"""Groups labelled fields, and the prose round them, into postings."""

from __future__ import annotations

import re
import sys
from collections import Counter
from collections.abc import Sequence

from docfidelity.core import FREE, VALUE, Node, Range, span_over
from docfidelity.domains.jobboard.vocabulary import Pay, is_posting, key_of, role, typed, value_of
from docfidelity.readers.listings import words_of
from docfidelity.readers.prose import PARAGRAPH, SENTENCE, Words, bare

FIELD, POSTING, RULE = "field", "posting", "rule"
_OPENING = re.compile(r"job #?[0-9]+")
_ID = re.compile(r"(?=.*[0-9])[\w#-]+")
PARTS = ("|", "—", "–", "·", "@")
_LONGEST_TITLE = 16  # tokens


def field_node(label: str, words: Words, span: Range | None) -> Node:
    fields = {VALUE: value_of(role(label), words)} if words.items else {}
    spans = {VALUE: words.span} if words.span and not isinstance(fields[VALUE], Words) else None
    return Node(
        FIELD, fields, (), span, spans, name=sys.intern(label.lower()), weight=0, ordered=role(label) != "skills"
    )


def title_words(block: Node) -> Words | None:
    if block.kind == "heading":
        return typed(block.fields[VALUE])
    words = words_of(block.children) if block.kind == PARAGRAPH else None
    return words if words and len(words.items) <= _LONGEST_TITLE and bare(words.items[-1]) not in (".", "!") else None


def _id_end(words: Words | None) -> int:
    """Return where the title begins behind an id in square brackets, or 0."""
    items = [bare(item) for item in words.items[:8]] if words else []
    end = items.index("]") if items[:1] == ["["] and "]" in items else 0
    return (
        end + 1 if end and all(type(one) is str for one in items[:end]) and _ID.fullmatch("".join(items[1:end])) else 0
    )


def _has_id(block: Node) -> bool:
    return block.kind == PARAGRAPH and _id_end(block.children[0].fields[VALUE]) > 0


def _is_total(block: Node) -> bool:
    return block.kind == FIELD and role(block.label) == "total"


def grouped_postings(blocks: Sequence[Node]) -> list[Node]:
    """Cut at rules, at ids and where a label comes again, and make a posting of each part that has a job's fields."""
    groups: list[list[Node]] = [[]]
    seen: set[str] = set()
    for block in blocks:
        group = groups[-1]
        if (
            block.kind == RULE
            and len(group) == 1
            and title_words(group[0])
            and not _has_id(group[0])
            and len(groups) > 1
        ):
            group.append(block)  # it underlines a title
        elif block.kind == RULE:
            groups += [[block], []]
            seen = set()
        elif _has_id(block) or (block.kind == FIELD and _OPENING.fullmatch(block.label)) or _is_total(block):
            groups.append([block])
            seen = set()
        elif (
            block.kind == FIELD
            and block.label in seen
            and role(block.label) not in ("", "description")
            and not _has_id(group[0])
        ):
            cut = len(group) - (group[-1].kind == RULE)
            cut = cut - 1 if cut and title_words(group[cut - 1]) else len(group)
            groups[-1:] = [group[:cut], [*group[cut:], block]]
            seen = {block.label}
        else:
            group.append(block)
            seen.update([block.label] if block.kind == FIELD else ())
    return [node for group in groups if group for node in _group(group)]


def _group(blocks: list[Node]) -> list[Node]:
    roles = {role(block.label) for block in blocks if block.kind == FIELD}
    if _has_id(blocks[0]):
        return [posting_node(blocks[0], blocks[1:])]
    if not is_posting(roles):
        return list(map(_one_line, _under_labels(blocks)))
    first = next(n for n, block in enumerate(blocks) if block.kind == FIELD)
    at = next((n for n in reversed(range(first)) if title_words(blocks[n])), None)
    if at is None or "title" in roles:
        return [*blocks[:first], posting_node(None, blocks[first:])]
    return [*blocks[:at], posting_node(blocks[at], blocks[at + 1 :])]


def _one_line(block: Node) -> Node:
    """Make a posting of a line such as `Welder | Acme | Leeds | £15/hour`."""
    if block.kind == "list":
        return block.replace(children=list(map(_one_line, block.children)))
    words = words_of(block.children) if block.kind in ("item", PARAGRAPH) else None
    if words is None or bare(words.items[-1]) == ".":
        return block
    numbered = str(bare(words.items[0])).isdecimal()
    if any(child.kind != SENTENCE for child in block.children) or len(block.children) > 1 + numbered:
        return block
    items = list(map(bare, words.items))
    parts = sum(
        item in PARTS or (item == "-" and words.edges[2 * n] != words.edges[2 * n - 1]) for n, item in enumerate(items)
    )
    if Pay in map(type, items):
        parts += 1 + (len(items) <= 2 * _LONGEST_TITLE and _ends_in_pay(items))
    if parts < 2:
        return block
    return Node(POSTING, {**block.fields, "summary": words}, span=block.span)


def _ends_in_pay(items: list[object]) -> bool:
    """Whether the pay comes last and is set off, as in `Welder, Acme, £30,000` or `Welder (Leeds) £30,000`."""
    return len(items) > 2 and type(items[-1]) is Pay and items[-2] in (",", ")")


def posting_node(head: Node | None, blocks: Sequence[Node]) -> Node:
    fields = {}
    if head is not None and (words := words_of(head.children) if head.kind == PARAGRAPH else title_words(head)):
        cut = _id_end(words)
        fields = {"id": words.part(1, cut - 1), "title": words.part(cut)} if cut else {"title": words}
    # In plain text a rule is decoration, and has no weight.
    children = _freed(_under_labels([block for block in blocks if block.kind != RULE or block.weight]))
    key = key_of([*fields, *(child.label for child in children if child.kind == FIELD)])
    return Node(POSTING, fields, children, span_over([head, *blocks] if head else blocks), key=key or None)


def _under_labels(blocks: Sequence[Node]) -> list[Node]:
    """Put what follows a label without a value under that label, and likewise the bullets after `Requirements: ...`."""
    result: list[Node] = []
    held: list[Node] = []
    kinds: tuple[str, ...] = ()
    for block in blocks:
        if block.kind in kinds:
            owner = result[-1]
            held.append(block)
            owner.children, owner.span = held, owner.span and block.span and (owner.span[0], block.span[1])
            block.ordered = owner.ordered or block.kind != "list"
            continue
        result.append(block)
        held, kinds = [], ()
        if block.kind == FIELD and not block.children:
            lists = ("item", "list") if role(block.label) in ("", "description", "skills") else ()
            kinds = lists if block.fields else (PARAGRAPH, "item", "list")
    return result


def _freed(blocks: list[Node]) -> list[Node]:
    labels = Counter(block.label for block in blocks)
    for block in blocks:
        if block.kind == FIELD:
            block.lane = FREE if labels[block.label] == 1 else ("label", block.label)
    return blocks


def board(blocks: list[Node]) -> list[Node]:
    """Free the order of the fields above the first posting. One further down may speak of the postings after it."""
    first = next((n for n, block in enumerate(blocks) if block.kind in (POSTING, "section")), len(blocks))
    for block in blocks:
        block.weight = 1 if block.kind == FIELD else block.weight
    later = {block.label for block in blocks[first:]}
    _freed([block for block in blocks[:first] if block.label not in later])
    for block in blocks[first:]:
        if block.kind == FIELD:
            block.fields = {**block.fields, "place": "below a posting"}
    return blocks
