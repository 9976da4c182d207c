"""What a domain knows of its labels, and the values that such domains share."""

from __future__ import annotations

import re
import sys
from array import array
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any

import attrs

from docfidelity.core import VALUE, Node, Severity, Tokens, Value, squeeze
from docfidelity.readers.prose.quantities import Amount
from docfidelity.readers.prose.tokens import Atom
from docfidelity.readers.prose.words import SENTENCE, Prose, Words

_MEMBER = re.compile(r"(?>[^,;|·•(]++|\([^()]*+\)|\()++")
_SPACES = re.compile(r"[ \t\n]++")
_NO_MEMBER = re.compile(r"[,;] ?[,;]")
_LONGEST_KEPT = 500  # characters
_MOST_WORDS = 5  # in a member of a set; more make it prose, whose order counts


@attrs.frozen(eq=False, kw_only=True)
class Schema:
    """What a domain says of its entries and their labels."""

    record: str
    """The kind of a row or of a JSON object that is one entry."""
    prose: Prose
    role: Callable[[str], str]
    """What a label, a column or a property stands for, or nothing."""
    value: Callable[[str, Words], Value]
    """Reads the words under a role."""
    key: Callable[[Sequence[str]], tuple[str, ...]]
    """Chooses the labels that identify an entry."""
    is_record: Callable[[Node], bool]
    """Whether a JSON object is one entry."""
    sets: Collection[str]
    """The roles whose JSON lists have no order."""
    ordered: bool
    """Whether the order of the entries always counts."""

    def read(self, role: str, text: str) -> Value:
        """Read a cell or a JSON string. Short ones recur, down a column and on the other side of a comparison."""
        return (_read if len(text) > _LONGEST_KEPT else _read_short)(self, role, text)


def _read(schema: Schema, role: str, text: str) -> Value:
    words = schema.prose.words(text)
    # A program does not take " FULL_TIME" for the constant, nor "2031-03-01 " for a date.
    value = schema.value(role, words) if text == _SPACES.sub(" ", text).strip(" ") else words
    return value.as_written(text) if isinstance(value, Words) else value


_read_short = lru_cache(maxsize=2048)(_read)


def label_role(patterns: Mapping[str, str]) -> Callable[[str], str]:
    """Return a function that finds the first role whose pattern is in a label, read as lower-case words."""
    compiled = [(role, re.compile(rf"\b(?:{pattern})\b")) for role, pattern in patterns.items()]

    @lru_cache(maxsize=2048)
    def role(label: str) -> str:
        text = squeeze(re.sub(r"(?<=[a-z])(?=[A-Z])|[^\w#]|_", " ", label[:80])).lower()
        return next((name for name, pattern in compiled if pattern.search(text)), "")

    return role


def merged(words: Words, runs: Iterable[tuple[int, int, Any]]) -> Words:
    """Return the words with one token for each run, given in order as its start, its end and that token."""
    items: list[Any] = []
    edges, done = list[int](), 0
    for start, end, token in runs:
        items += (*words.items[done:start], token)
        edges.extend((*words.edges[2 * done : 2 * start + 1], words.edges[2 * end - 1]))
        done = end
    if not done:
        return words
    edges.extend(words.edges[2 * done :])
    return Words((*items, *words.items[done:]), array("I", edges), words.prose, words.located)


def words_of(nodes: Iterable[Node]) -> Words | None:
    """Return the sentences among some nodes as one run."""
    parts = [node.fields[VALUE] for node in nodes if node.kind == SENTENCE]
    return parts[0].joined(*parts[1:]) if parts[1:] else next(iter(parts), None)


def members(words: Words) -> frozenset[str] | Words:
    """Read a list such as `A,C,G` or `[sql, c++]` as a set. Prose, links and sums come back unchanged."""
    if not all(type(item) is str or (type(item) is Atom and item.kind == "code") for item in words.items):
        return words
    text = str(words)
    text = text[1:-1] if text[:1] + text[-1:] == "[]" and "[" not in text[1:] else text
    listed = [sys.intern(member) for part in _MEMBER.findall(text) if (member := part.strip(" '\""))]
    is_set = listed and all(member.count(" ") < _MOST_WORDS for member in listed) and not _NO_MEMBER.search(text)
    return frozenset(listed) if is_set else words


def thousands(value: Amount) -> Amount:
    """Read the point in `60.000 €` as grouping: no sum has three decimals, and it must not equal `60 €`."""
    grouped = isinstance(value, Decimal) and value.as_tuple().exponent == -3 and 1 <= value < 1000
    return Decimal(int(value * 1000)) if grouped else value


def grade_whole(node: Node, prose: Prose, is_critical: Callable[[Node], bool]) -> Severity:
    """Grade a node that was lost or invented whole. It is as grave as the gravest node or word in it."""
    inside = list(node.walk())
    words = [item for one in inside if isinstance(value := one.fields.get(VALUE), Tokens) for item in value.items]
    is_grave = any(map(is_critical, inside)) or prose.grade(words, ()) is Severity.CRITICAL
    return Severity.CRITICAL if is_grave else Severity.MAJOR
