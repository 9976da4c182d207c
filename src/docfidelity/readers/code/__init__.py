"""Source code in twelve languages, on tree-sitter's grammars. There is one reader, and a language is a table.

    program = read_code(source, language_named("cart.js"))      # the root holds statements, definitions and comments
    program.note(Program).faults                                # what the grammar could not read

Give `grade` and `review` to the domain's `Format`. A fault never stops the reading: that part is compared as tokens.
"""

from __future__ import annotations

import re
from functools import partial
from typing import NamedTuple

from tree_sitter import Node as Syntax

from docfidelity.core import FREE, VALUE, Excerpt, Node, Seams, Source
from docfidelity.readers.code.aftermath import mark_if_broken
from docfidelity.readers.code.bodies import Reader
from docfidelity.readers.code.c import Habits, branch_faults, c_faults
from docfidelity.readers.code.css import css_tokens
from docfidelity.readers.code.faults import Fault, crowded_directives, faults
from docfidelity.readers.code.hooks import grade, review
from docfidelity.readers.code.language import Language
from docfidelity.readers.code.languages import CSS, JAVASCRIPT, LANGUAGES, language_named
from docfidelity.readers.code.misread import reread
from docfidelity.readers.code.naming import DEFINITIONS

__all__ = [
    "CSS",
    "JAVASCRIPT",
    "SEAMS",
    "Program",
    "css_tokens",
    "grade",
    "language_named",
    "likeliest_language",
    "read_code",
    "review",
]

_HOLDERS = frozenset({"class", "impl", "module", "namespace"})
_MOST_OPEN_COMMENTS = 100  # the grammars search the rest of the file for the end of each, which is quadratic
_FOREIGN_LETTER = re.compile(r"[^\W\x00-\x7f]")
_FOREIGN = re.compile(r"[^\x00-\x7f]")


class Program(NamedTuple):
    """The note on the root that `read_code` returns."""

    language: Language
    faults: list[Fault]
    is_parsed: bool
    """Whether the grammar read all of the text. It may not, although that has no fault."""
    habits: Habits | None
    """How C or C++ uses its macros."""


def read_code(source: Source, language: Language, masked: str | None = None, *, like: Node | None = None) -> Node:
    """Return the tree of a program.

    `masked` is a text as long to parse instead, such as one without template tags. `like` is the tree of an edit's
    original, which tells a macro that needs no semicolon from one that has lost it.
    """
    size = len(source.text)
    text = source.text if source.text.endswith("\n") else source.text + "\n"  # a directive needs its line end
    parse, parsed = partial(_parse, language=language), text if masked is None else masked.ljust(len(text), "\n")
    first_try = parse(parsed)
    root = reread(first_try, parsed, language.misread, parse)
    reader = Reader(source, text, language)
    records = reader.body([root] if root.is_error else root.children, root, 0)
    if rest := reader.unparsed(len(text)):
        records.append(rest)
    for fault in crowded_directives(root, text) if language.macros else ():
        reader.forgiven.append(fault)
        records.append(Node("unparsed", {VALUE: text[slice(*fault.span)]}, span=fault.span, lane=FREE))
    if language.macros:
        known = like.note(Program).habits if like else None
        unread, habits = c_faults(root, text, parse, known)
    elif language.hides_branches and "#el" in text:
        unread, habits = branch_faults(text, parse), None
    else:
        unread, habits = list(faults(root, text)), None
    every = [
        fault._replace(span=(min(fault.span[0], size), min(fault.span[1], size))) for fault in unread + reader.forgiven
    ]
    if like:
        mark_if_broken(records, every, like.note(Program).faults)
    program = Program(language, every, not first_try.has_error, habits)
    return Node("program", children=records, span=(0, size), weight=0, meta=program)


def likeliest_language(source: Source) -> Language:
    """Return the first language that reads the head of a text without a fault, or else the one that gets furthest."""
    head = source.head + "\n"
    reach: dict[Language, int] = {}
    for language in LANGUAGES:
        fault = next(faults(_parse(head, language), head), None)
        if fault is None:
            return language
        reach[language] = fault.span[0]
    return max(reach, key=reach.__getitem__)


def _holds_definitions(node: Node) -> bool:
    # How the parser gets over a fault depends on all that stands round it.
    program = node.find_note(Program)
    return program.is_parsed and not program.faults if program else node.kind in _HOLDERS


def _starts_definition(node: Node, text: str) -> bool:
    start = node.span[0] if node.span else 0
    return node.kind in DEFINITIONS and not text[text.rfind("\n", 0, start) + 1 : start].strip()


def _in_one_language(root: Node, original: Node, excerpt: Excerpt) -> bool:
    return root.note(Program).language is original.note(Program).language


SEAMS = Seams(within=_holds_definitions, at=_starts_definition, complete=_in_one_language)
"""The `seams` of a domain that reads with `read_code`."""


def _parse(text: str, language: Language) -> Syntax:
    """Parse an ASCII likeness of the text, so that the offsets of bytes are those of characters.

    A letter stands in for each other letter. A control code, which only strings and comments may hold, stands in
    for the rest. The tokens are then cut from the real text.
    """
    likeness = text if text.isascii() else _FOREIGN.sub("\x01", _FOREIGN_LETTER.sub("q", text))
    likeness = language.simplified(likeness) if language.simplified else likeness
    tail = likeness.rfind("*/") + 1
    if likeness.count("/*", tail) > _MOST_OPEN_COMMENTS:
        likeness = likeness[:tail] + likeness[tail:].replace("/*", "/?")
    return language.parse(likeness.encode("ascii"))
