"""Finds the labelled fields in plain text. All else stays prose."""

from __future__ import annotations

import re
from collections.abc import Iterator

from docfidelity.core import VALUE, Line, Node, Source
from docfidelity.domains.jobboard.postings import (
    PARTS,
    RULE,
    board,
    field_node,
    grouped_postings,
    posting_node,
    title_words,
)
from docfidelity.domains.jobboard.vocabulary import PROSE, SCHEMA, Pay, role, typed
from docfidelity.readers.listings import BULLET, drawn_table, is_rule, text_root
from docfidelity.readers.prose import PARAGRAPH, ends_sentence

_LABEL = re.compile(
    r"""
    \s*+ ( (?:[☀-➿🌀-🫿]\ufe0f?\ *+)?                                      # a label may have an emoji,
        ([^\W\d_])[\w/&'()-]*+ (?:\ \#?[\w/&'(][\w/&'()-]*+){0,3} )        # and has up to four words
    (?: [ .]*+ [:：] (?: \s++ | $ | (?=[^\s/\\]) )                         # a colon, but not that of an address
        | (?P<loose> \t\s*+ | \ ++[-–=]\ ++ ) )
    """,
    re.VERBOSE,
)
_PLAIN_LABEL = re.compile(
    r"(?i)(?:job )?(?:id|title|type)|position|company|employer|location|salary|pay|skills|posted|deadline|apply"
)
_NEXT_LABEL = re.compile(r"\s[|·•]\s|;\s|\t|  ")
_NUMBER = re.compile(r"\s*+(?=[0-9]{1,3}[.)]\s)")
_FULL_LINE = 45  # characters


def read_text(source: Source) -> Node:
    blocks: list[Node] = []
    lines = list(source.lines())
    at = 0
    while at < len(lines):
        line, end = lines[at], at + 1
        if is_rule(line.text):
            blocks.append(Node(RULE, span=line.span, weight=0))
        elif table := drawn_table(lines, at, SCHEMA):
            blocks.append(table[0])
            end = table[1]
        elif fields := _fields_in(line):
            blocks += fields
        elif line.text.strip():
            bullet = BULLET.match(line.text) or _NUMBER.match(line.text)
            start = bullet.end() if bullet else 0
            label = _label(line.text, start)
            start = label.end() if label else start
            parts = [PROSE.words(line.text[start:], line.start + start)]
            kind = role(label[1]) if label else "item" if bullet else "text"
            while (
                end < len(lines)
                and parts[0].items
                and _goes_on(kind, lines[at].text, lines[end - 1].text, lines[end].text)
            ):
                parts.append(PROSE.words(lines[end].text, lines[end].start))
                end += 1
            words, span = parts[0].joined(*parts[1:]) if parts[1:] else parts[0], (line.start, lines[end - 1].end)
            if label:
                blocks.append(field_node(label[1], words, span))
            else:
                blocks.append(Node("item" if bullet else PARAGRAPH, {}, typed(words).sentences(), span, weight=0))
        at = end
    grouped = [block for block in grouped_postings(blocks) if block.kind != RULE]
    return text_root(source, board(list(_unlabelled(grouped))))


def _fields_in(line: Line) -> list[Node]:
    """Return the fields of a line that has several, such as `Company: Acme | Location: Leeds`."""
    if line.text.count(":") < 2 or not (first := _label(line.text)):
        return []
    labels, ends = [first], []
    for gap in _NEXT_LABEL.finditer(line.text, first.end()):
        if gap.start() > labels[-1].end() and (label := _label(line.text, gap.end())) and role(label[1]):
            labels.append(label)
            ends.append(gap.start())
    return [
        field_node(
            label[1],
            PROSE.words(line.text[label.end() : end], line.start + label.end()),
            (line.start + label.start(1), line.start + end),
        )
        for label, end in zip(labels, [*ends, len(line.text)], strict=True)
        if ends
    ]


def _unlabelled(blocks: list[Node]) -> Iterator[Node]:
    """Make a posting of short lines that stand together, if one below the first is the pay."""
    runs: list[list[Node]] = []
    for block in blocks:
        above = runs[-1][-1] if runs else block
        touching = above.span and block.span and block.span[0] == above.span[1] + 1
        if touching and above.kind == block.kind == PARAGRAPH:
            runs[-1].append(block)
        else:
            runs.append([block])
    for head, *rest in runs:
        firsts = [type(block.children[0].fields[VALUE].items[0]) for block in rest]
        yield from (
            [posting_node(head, rest)] if rest[1:] and firsts.count(Pay) == 1 and title_words(head) else [head, *rest]
        )


def _label(text: str, start: int = 0) -> re.Match[str] | None:
    match = _LABEL.match(text, start)
    if not match or not (match[2].isupper() or (" " not in match[1] and role(match[1]))):
        return None
    if match["loose"]:
        # Without a colon, only a word that is known can be told from a title before its company.
        return match if _PLAIN_LABEL.fullmatch(match[1]) else None
    return match if match[0][-1].isspace() or match.end() == len(text) or role(match[1]) else None


def _goes_on(kind: str, first: str, above: str, line: str) -> bool:
    """Whether a line is the wrapped rest of the one above."""
    text = line.strip()
    if not text or is_rule(line) or BULLET.match(line) or _NUMBER.match(line) or _label(line):
        return False
    if re.match(r"\[[\w#-]*[0-9]", text):
        return False
    indented = len(line) - len(line.lstrip()) > len(first) - len(first.lstrip())
    if indented or text[0].islower() or above.rstrip().endswith(","):
        return True
    # A wrapped line is nearly full, and a short line after a full stop may be the next title.
    wrapped = len(above) > _FULL_LINE and (len(text) > _FULL_LINE or ends_sentence(text) or not ends_sentence(above))
    listed = first.lstrip().startswith("[") or sum(first.count(f" {mark} ") for mark in (*PARTS, "-")) > 1
    return kind in ("text", "description") and wrapped and not listed
