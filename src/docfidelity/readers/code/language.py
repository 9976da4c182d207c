"""What the reader needs to know of a language, beyond its grammar."""

from __future__ import annotations

import enum
import importlib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import attrs
import tree_sitter
from tree_sitter import Node as Syntax

SPACE = " \t\n\f\v"


class Operative(str):
    """A token that a program computes with: a constant, an operator, or a bracket that groups operands."""

    __slots__ = ()


class Remark(str):
    """A comment that a lexer found inside a leaf, such as a macro's body."""

    __slots__ = ()


class Misplaced(str):
    """A token that the grammar accepts where the language does not."""

    __slots__ = ()


class Piece(NamedTuple):
    """A token in its one canonical spelling, and where it is written."""

    text: str
    start: int
    end: int


class Gap(enum.Enum):
    """What the white space between two tokens of a record means, where the grammar does not show it."""

    LAYOUT = enum.auto()
    COUNTS = enum.auto()
    ILLEGAL = enum.auto()


Lexer = Callable[[Syntax, str], Iterable[Piece | Syntax]]
"""Given a node and the file's text, yields all its content in order: tokens, and nodes that are read as code."""
StandIns = Sequence[tuple[re.Pattern[str], str]]
"""Patterns, each with the character to fill its matches with."""


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


def groups(**members: str) -> dict[str, str]:
    """Map each name in the values to its keyword."""
    return {member: group for group, text in members.items() for member in text.split()}


def levels(text: str) -> dict[str, int]:
    """Rank binary operators. The loosest come first, and a comma parts one level from the next."""
    return {operator: rank for rank, level in enumerate(text.split(",")) for operator in level.split()}


@attrs.frozen(eq=False, kw_only=True)
class Language:
    """One language. Sets and keys are types of node in its tree-sitter grammar, unless they say otherwise."""

    name: str
    grammar: str
    """The function that returns the grammar, as `module.function`."""

    bodies: Mapping[str, str]
    """What holds records, with the token after which those start, or the type of the first. "" is any first child."""
    is_body: Callable[[Syntax], bool] | None = None
    """Says which of the `bodies` hold records where they stand, if not all do."""
    branches: frozenset[str] = frozenset()
    """Statements whose branch is a record, with or without braces."""
    flattened: frozenset[str] = frozenset()
    """Mere lists of records, inside a body."""
    prefixes: frozenset[str] = frozenset()
    """What stands in a body, yet belongs to the next record."""
    suffixes: frozenset[str] = frozenset()
    """What belongs to the record before it."""
    wrappers: frozenset[str] = frozenset()
    """What takes its kind and its name from its last child."""
    kinds: Mapping[str, str] = attrs.Factory(dict)
    """The step in a path, where it is not the type without its last word."""
    qualifier: Callable[[Syntax, str], str] | None = None
    """Returns what goes before a definition's own name."""

    simplified: Callable[[str], str] | None = None
    """Returns a text as long, with something plainer in the place of what the grammar would misread."""
    misread: StandIns = ()
    """The same for what cannot be told by a pattern alone. These apply only where the grammar has failed."""
    lexers: Mapping[str, Lexer] = attrs.Factory(dict)
    """What the grammar's leaves do not show in full, or show in several spellings."""
    gap: Callable[[str, int, int, Syntax], Gap] | None = None
    """Judges `text[start:end]`, which stands before a token. It is also given that token's parent."""
    spaced: bool = False
    """Whether white space can change the tree, so that it counts wherever the grammar has failed."""
    continues_lines: bool = False
    """Whether a backslash joins lines."""
    optional_semicolons: bool = False
    """Whether a line break does as well as a semicolon."""
    closers: frozenset[str] = frozenset()
    """The keywords that only end a block, and that its start implies."""
    telling_commas: frozenset[str] = frozenset()
    """Lists in which a comma after the only item makes a difference."""

    checks: Mapping[str, Callable[[Syntax, Syntax, str], str | None]] = attrs.Factory(dict)
    """Given a node, its parent and the text, these return an error that the grammar forgives."""
    reserved: frozenset[str] = frozenset({"else"})
    """Keywords that the grammar reads as a name where what they go on from is lost."""

    precedence: Mapping[str, int] = attrs.Factory(dict)
    slots: frozenset[str] = frozenset()
    """What takes a whole expression, so that parentheses round one say nothing."""
    casts: bool = False
    """Whether a name in parentheses may be a cast, or a macro that needs them."""
    macros: bool = False
    """Whether it has C's preprocessor."""
    hides_branches: bool = False
    """Whether the grammar reads only the first branch of an `#if`."""

    def parse(self, data: bytes) -> Syntax:
        return tree_sitter.Parser(_grammar(self.grammar)).parse(data).root_node


@cache
def _grammar(path: str) -> tree_sitter.Language:
    module, _, function = path.partition(".")
    return tree_sitter.Language(getattr(importlib.import_module(module), function)())


def text_of(node: Syntax, text: str) -> str:
    return text[node.start_byte : node.end_byte]
