"""Finds the labelled fields in Markdown. All else stays prose."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from docfidelity.core import FREE, VALUE, Node, Source
from docfidelity.domains.jobboard.postings import FIELD, POSTING, board, field_node, grouped_postings, posting_node
from docfidelity.domains.jobboard.vocabulary import PROSE, SCHEMA, is_posting, role, typed
from docfidelity.readers import markdown
from docfidelity.readers.listings import reshaped, table_of, words_of
from docfidelity.readers.prose import PARAGRAPH, SENTENCE, Atom, Styled, Words, bare

_SEPARATOR = re.compile(r"(?m)(^[-* ]*+\w[\w ]{0,30}\**:.*\n)(-{3,})(?=[ \t]*$)")


def read_markdown(source: Source) -> Node:
    # Dashes under a labelled line part two postings, and make no heading of it.
    head = markdown.Page(source, PROSE).body if source.text.startswith("---") else 0
    body = _SEPARATOR.sub(lambda match: match[1] + "_" * len(match[2]), source.text[head:])
    page = markdown.Page(source, PROSE, text=source.text[:head] + body)
    if page.front_matter and page.front_matter.children:
        (page.front_matter,) = reshaped(page.front_matter.replace(severity=None), SCHEMA)
    blocks = [node for block in page.blocks() for node in _block(block, page.text)]
    return page.root(board(_sections(markdown.sections(blocks))))


def _block(block: Node, text: str) -> Iterator[Node]:
    if block.kind == "table" and (nodes := _sheet(block)):
        yield from nodes
        return
    if block.kind == "table" and any(role(str(cell.fields[VALUE])) for cell in block.children[0].children):
        yield table_of(block, SCHEMA)
        return
    if block.kind == PARAGRAPH and (nodes := _labelled(block, text)):
        yield from nodes
        return
    if block.kind == "list" and not block.fields:
        items = [[] if item.fields else _labelled(item, text) for item in block.children]
        if all(nodes and nodes[0].kind == FIELD for nodes in items) and any(role(nodes[0].label) for nodes in items):
            for item, nodes in zip(block.children, items, strict=True):
                nodes[-1].children = [_typed(child) for child in item.children if child.kind != SENTENCE]
                if len(nodes) == 1:
                    nodes[0].span = item.span
                yield from nodes
            return
        postings = [posting for item in block.children if (posting := _listed(item, text))]
        if len(postings) == len(block.children):
            yield from postings
            return
    yield _typed(block)


def _sheet(table: Node) -> list[Node]:
    """Return the fields of a table with the labels in the first of its two columns."""
    rows = [[cell.fields[VALUE] for cell in row.children] for row in table.children]
    if any(len(row) != 2 for row in rows) or not all(row[0].items for row in rows[1:]):
        return []
    labels = [str(row[0]).rstrip(":") for row in rows]
    if role(str(rows[0][1])) not in ("", "description") or not is_posting(set(map(role, labels))):
        return []
    cells = zip(labels, rows, table.children, strict=True)
    fields = [field_node(label, row[1], node.span) for label, row, node in cells if label or row[1].items]
    if set(table.fields["align"] or ()) - {"none"}:
        fields.append(Node("columns", table.fields, span=table.field_spans().get("align"), weight=0.1, lane=FREE))
    return fields


def _listed(item: Node, text: str) -> Node | None:
    """Return the posting that a list item names, if its fields are a list below it."""
    below = [child for child in item.children if child.kind != SENTENCE]
    if item.fields or len(below) != 1 or below[0].kind != "list" or below[0] is item.children[0]:
        return None
    fields = list(_block(below[0], text))
    if not is_posting({role(node.label) for node in fields if node.kind == FIELD}):
        return None
    head = Node(PARAGRAPH, {}, [child for child in item.children if child.kind == SENTENCE], item.span)
    return posting_node(_typed(head), fields)


def _typed(block: Node) -> Node:
    for node in block.walk():
        if isinstance(words := node.fields.get(VALUE), Words):
            node.fields = {**node.fields, VALUE: typed(words)}
    return block


def _labelled(block: Node, text: str) -> list[Node]:
    """Cut a paragraph at its labels. Line ends play no part, so wrapping changes nothing."""
    words = words_of(block.children)
    if words is None or not (labels := list(_labels(words, text))):
        return []
    first = labels[0][0]
    if first and len(labels) < 2:
        return []
    lead = _unbroken(words.part(0, first))
    nodes = [Node(PARAGRAPH, {}, typed(lead).sentences(), lead.span, weight=0)] if lead.items else []
    for (start, colon), (end, _) in pairwise([*labels, (len(words.items), 0)]):
        value = _unbroken(words.part(colon + 1, end))
        span = words.edges[2 * start], value.edges[-1] if value.items else words.edges[2 * colon + 1]
        nodes.append(field_node(str(words.part(start, colon)), value, span))
    return nodes


def _unbroken(words: Words) -> Words:
    last = bare(words.items[-1]) if words.items else None
    return (
        words.part(0, len(words.items) - 1)
        if last in ("|", "·") or (type(last) is Atom and last.kind == "break")
        else words
    )


def _labels(words: Words, text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and the colon of each label: words in bold, or known ones that begin with a capital."""
    items, done = words.items, 0
    for colon in (at for at, item in enumerate(items) if bare(item) == ":" and at):
        start = colon
        while start > max(done, colon - 6) and _is_bold(items[start - 1]):
            start -= 1
            if text[words.edges[2 * start]] in "*_":
                break
        if start == colon:
            last = items[colon - 1]
            two = colon - 2 >= done and items[colon - 2] in (
                "Job",
                "Employment",
                "Date",
                "Closing",
                "Start",
                "Last",
                "Total",
            )
            start = colon - 1 - two
            known = type(last) is str and str(items[start])[0].isupper() and role(str(words.part(start, colon)))
            if not known or start < done:
                continue
        if str(bare(items[start]))[0].isalpha():
            yield start, colon
            done = colon + 1


def _is_bold(item: object) -> bool:
    return type(item) is Styled and item.marks == "**" and type(item.item) is str


def _sections(blocks: Sequence[Node]) -> list[Node]:
    """Make a posting of each section that has the fields of one job."""
    result = []
    for block in blocks:
        if block.kind != "section":
            result.append(block)
            continue
        heading, *body = block.children
        roles = Counter(role(node.label) for node in body if node.kind == FIELD)
        labels = Counter(node.label for node in body if node.kind == FIELD and role(node.label))
        single = is_posting(set(roles)) and max(labels.values()) == 1
        own, below = ([node for node in body if (node.kind == "section") is wanted] for wanted in (False, True))
        below = _sections(below)
        if single and not any(node.kind == POSTING for one in (*own, *below) for node in one.walk()):
            posting = posting_node(heading, [*own, *below])
            posting.fields = {**posting.fields, "depth": heading.fields["level"]}
            result.append(posting)
        else:
            result.append(block.replace(children=[heading, *board([*grouped_postings(own), *below])]))
    loose = sum(block.kind != "section" for block in blocks)
    return [*grouped_postings(result[:loose]), *result[loose:]]
