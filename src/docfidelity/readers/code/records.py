"""Reads one record: a statement or a member, with its tokens and the records of its blocks.

Expressions nest far more deeply than blocks, so only blocks are read by recursion.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node as Syntax

from docfidelity.core import Node, Range
from docfidelity.readers.code.clauses import Clause, record_node
from docfidelity.readers.code.comments import DIRECTIVE, comment_nodes
from docfidelity.readers.code.faults import Fault
from docfidelity.readers.code.language import SPACE, Gap, Misplaced, Operative, Piece, Remark, names
from docfidelity.readers.code.naming import naming
from docfidelity.readers.code.spare import COMMENTS, PARENTHESIZED, spare_among
from docfidelity.readers.code.tokens import Run

if TYPE_CHECKING:
    from docfidelity.readers.code.bodies import Reader

_CONSTANTS = names("true false null nil undefined null_literal boolean boolean_literal nullptr number raw_string")
_OPERATING = re.compile(r"binary|unary|update|assign|range_expr|ternary|conditional|parenthesized_expr|(?:inc|dec)_st")
_TESTING = ("if", "while", "do_statement", "unless", "until", "elsif", "elif", "else_if", "preproc_")
# What only goes on from something else. Where that is lost, the grammars read a keyword as a name.
_DEPENDENT = names("then else elif fi do done esac }")
_MODIFIERS = names("public private protected static final abstract readonly export async mut pub")
SUSPECTS = _DEPENDENT | _MODIFIERS
"""The tokens that may be misplaced in any language."""
_NAMING_ANYTHING = names("import_specifier export_specifier keyword_parameter method singleton_method alias undef")
_IMPLIED = {"{": "}", "(": ")"}
_STRING_REACH = 100  # tokens after a loose quote that may really be the words of a string


class _Leave(NamedTuple):
    """The end of a node, which began at token `first` of a run."""

    run: Run
    first: int
    sort: int
    outer: Run | None
    """The run to go back to, where the node is a field of its own."""


class _Block(NamedTuple):
    members: Sequence[Syntax]
    closer: Syntax | None
    """The bracket that the block's start implies."""


class _Spare(NamedTuple):
    token: Syntax


_MOST_MARKS = 12  # between a comment and the word before it
_Task = Syntax | Piece | _Leave | _Block | _Spare


class Record:
    def __init__(self, reader: Reader, group: list[Syntax], parent: Syntax, depth: int) -> None:
        self._reader, self._language, self._text, self._depth = reader, reader.language, reader.text, depth
        own = (node for node in group if node.type not in self._language.prefixes and node.type not in COMMENTS)
        self._node = next(own, group[0])
        self._naming = naming(self._node, self._language, self._text)
        self._fields = dict(self._naming.fields)
        self._clauses = [Clause()]
        self._run = self._clauses[0].main
        self.comments: list[Range] = []
        """Those since the last token. What is left of them at the end is not the record's own."""
        self._end = group[0].start_byte
        self._stack: list[tuple[_Task, Syntax]] = [(node, parent) for node in reversed(group)]
        self._previous = None if self._text[group[0].start_byte - 1] in SPACE else group[0].start_byte
        """The end of the token before, unless white space between two records comes next."""
        self._unread = len(group) > 1 and (holder := group[0].parent) is not None and holder.is_error
        """Whether the grammar has failed here, so that the tree says nothing of what white space means."""

    def read(self) -> Node:
        while self._stack:
            task, parent = self._stack.pop()
            if isinstance(task, Syntax):
                self._enter(task, parent)
            elif isinstance(task, _Leave):
                self._leave(task)
            elif isinstance(task, Piece):
                self._piece(task)
            elif isinstance(task, _Spare):
                self._skip(task.token, parent)
            else:
                self._block(task, parent)
        start, trimmed = self._clauses[0].start, self._reader.trimmed
        span = trimmed(self._node.start_byte if start is None else start, self._end)
        return record_node(self._clauses, self._naming, span, self._text, trimmed)

    def _enter(self, node: Syntax, parent: Syntax) -> None:
        sort = node.type
        if sort in COMMENTS and node != self._node:
            self._advance(node.start_byte)
            self.comments.append(self._reader.comment(node))
            return
        outer = self._divert(node) if self._fields else None
        if (check := self._language.checks.get(sort)) and (reason := check(node, parent, self._text)):
            self._reader.refuse(reason, node)
        lexer = self._language.lexers.get(sort) if node.is_named and not node.is_missing else None
        if not (lexer or node.child_count):
            self._leaf(node, parent)
            self._run = outer or self._run
            return
        self._unread = self._unread or sort == "ERROR"
        # A definition's own type shows in its kind.
        shown = -1 if self._naming.fields and node == self._node else node.kind_id
        self._stack.append((_Leave(self._run, len(self._run.items), shown, outer), parent))
        tasks = self._lexed(node, parent, list(lexer(node, self._text))) if lexer else self._below(node, parent)
        self._stack += [(task, node) for task in reversed(tasks)]

    def _divert(self, node: Syntax) -> Run | None:
        """Start the field that a node makes, if it makes one, and return the run to go back to."""
        field, clause = self._fields.pop(node.id, None), self._clauses[-1]
        if field is None or field in clause.runs or self._run is not clause.main:
            return None
        self._advance(node.start_byte)
        clause.main.shape.append((field, len(clause.main.items)))
        self._run = clause.runs[field] = Run()
        return clause.main

    def _lexed(self, node: Syntax, parent: Syntax, parts: list[Piece | Syntax]) -> list[_Task]:
        """A lexer answers for all the text that it passes over. An empty piece moves the reader past that."""
        start = min([node.start_byte, *(part.start for part in parts[:1] if isinstance(part, Piece))])
        self._approach(start, parent)
        tasks: list[_Task] = []
        for part in parts:
            if isinstance(part, Piece):
                tasks.append(part)
            else:
                tasks += [Piece("", part.start_byte, part.start_byte), _Spare(part) if _is_semicolon(part) else part]
        return [*tasks, Piece("", node.end_byte, node.end_byte)]

    def _below(self, node: Syntax, parent: Syntax) -> list[_Task]:
        language, sort, children = self._language, node.type, node.children
        if sort.startswith(_TESTING) and (condition := node.child_by_field_name("condition")):
            self._fields[condition.id] = "condition"
        head, block, tail = self._parted(node, children) if sort in language.bodies else (children, None, [])
        spare = spare_among([*head, *tail] if tail else head, node, parent, language, self._text)
        branches = self._branches(node) if sort in language.branches else ()
        if not (block or spare or branches):
            return list(children)

        def task(child: Syntax) -> _Task:
            return _Spare(child) if child.id in spare else _Block([child], None) if child in branches else child

        return [*map(task, head), *([block] if block else []), *map(task, tail)]

    def _parted(self, node: Syntax, children: list[Syntax]) -> tuple[list[Syntax], _Block | None, list[Syntax]]:
        """Return the children before a block's members, the block, and the children after it."""
        language, openers = self._language, self._language.bodies[node.type]
        openings = (n for n, child in enumerate(children) if not openers or child.type in openers.split(" "))
        opener = next(openings, None)
        if opener is None or (language.is_body and not language.is_body(node)):
            return children, None, []
        # The name that `#ifdef` tests is the one opener that is no mark.
        is_member = children[opener].is_named and openers != "identifier"
        first, last = opener + (not is_member), len(children)
        if last > first and children[-1].type == _IMPLIED.get(children[opener].type) and not children[-1].is_missing:
            return children[:first], _Block(children[first:-1], children[-1]), []
        if last > first and not children[-1].is_named and children[-1].type not in (",", ";", *language.suffixes):
            last -= 1
        return children[:first], _Block(children[first:last], None), children[last:]

    def _branches(self, node: Syntax) -> list[Syntax]:
        """Return the statements that stand in the place of a block. The `if` after an `else` goes on the chain."""
        otherwise = node.child(node.child_count - 1) if node.type == "else_clause" else None
        otherwise = otherwise or node.child_by_field_name("alternative")
        branches = [node.child_by_field_name("consequence"), node.child_by_field_name("body")]
        if otherwise and otherwise.type != "if_statement":
            branches.append(otherwise)
        blocks = ("compound_statement", "statement_block")
        return [one for one in branches if one and one.type.endswith("_statement") and one.type not in blocks]

    def _leave(self, leave: _Leave) -> None:
        run, first, last = leave.run, leave.first, len(leave.run.items)
        if run is not self._run:
            # The node holds a block. Only its start is noted, so that a further clause changes nothing before it.
            if 0 < first < last and run.shape[-1:] != [first]:
                run.shape.append(first)
        elif last - first > 1 and run.closed != (first, last) and leave.sort >= 0:
            run.closed = first, last
            run.shape.append((first, last, leave.sort))
        if leave.outer is self._clauses[-1].main:
            self._run = self._clauses[-1].main

    def _block(self, block: _Block, node: Syntax) -> None:
        self._flush_comments()
        clause = self._clauses[-1]
        records = self._reader.body(block.members, node, self._depth + 1)
        clause.children += records
        if records and (span := records[0].span) and clause.start is None:
            clause.start = span[0]
        self._previous = None
        if block.closer:
            if stray := self._reader.unparsed(block.closer.start_byte):
                clause.children.append(stray)
            self._reader.at = self._previous = block.closer.end_byte
        clause.end = self._end = self._reader.at
        self._clauses.append(Clause())
        self._run = self._clauses[-1].main

    def _leaf(self, node: Syntax, parent: Syntax) -> None:
        sort, start = node.type, node.start_byte
        if node.is_missing:
            if sort != ";" or self._language.optional_semicolons:  # else the lack of a terminator shows it
                self._piece(Piece(f"<missing {sort}>", start, start))
        elif sort in self._language.closers and not (node.is_named or parent.is_error):
            self._skip(node, parent)
        elif (written := self._text[start : node.end_byte]).strip(SPACE):
            self._approach(start, parent)
            if written in self._reader.suspects and self._is_misplaced(node, written, parent):
                written = Misplaced(written)
            elif sort in _CONSTANTS or (not node.is_named and sort not in "=,;" and _operates(written, parent.type)):
                written = Operative(written)
            elif sort.startswith("#"):
                written = sort  # `#  define`
            self._piece(Piece(written, start, node.end_byte))

    def _is_misplaced(self, token: Syntax, written: str, parent: Syntax) -> bool:
        if parent.type.startswith(("token_", "jsx_")):
            return False
        if parent.type == "command_name":
            return written in _DEPENDENT
        if not token.is_named:
            return written in _MODIFIERS and self._run.items[-1:] == [written]
        is_member = self._run.items[-1:] in (["."], ["&."], ["::"]) or parent.type in _NAMING_ANYTHING
        return written in self._language.reserved and token.type in ("identifier", "type_identifier") and not is_member

    def _skip(self, token: Syntax, parent: Syntax) -> None:
        self._advance(token.start_byte)
        if len(self._clauses) == 1 and self._clauses[0].start is None:
            self._clauses[0].start = token.start_byte
        offsets, opening = self._run.offsets, parent.start_byte + 1
        if token.type == ")" and offsets[-2:] == [opening, token.start_byte] and parent.type in PARENTHESIZED:
            offsets[-2:] = parent.start_byte, parent.end_byte  # one token in spare parentheses is written with them
        # A semicolon at the start of a line guards the next statement.
        if token.type != ";" or not (self.comments or "\n" in self._text[self._end : token.start_byte]):
            self._flush_comments()
            self._end = token.end_byte
        self._reader.at = self._previous = token.end_byte

    def _advance(self, offset: int) -> None:
        for piece in self._reader.stray(offset):
            self._piece(piece)

    def _approach(self, start: int, parent: Syntax) -> None:
        """Read up to a token, and note the white space before it if that means something."""
        self._advance(start)
        language, previous = self._language, self._previous
        if previous is None or previous > start:
            return
        run = self._run
        in_string = self._unread and '"' in run.items[-_STRING_REACH:]
        if in_string or (self._unread and language.spaced):
            gap = self._text[previous:start]
            run.shape.append((len(run.items), "\n" if "\n" in gap else gap if in_string else bool(gap)))
        elif language.gap and (meaning := language.gap(self._text, previous, start, parent)) is not Gap.LAYOUT:
            run.shape.append((len(run.items), "gap"))
            if meaning is Gap.ILLEGAL:
                reason = "a line may not end here" if previous < start else "a space is missing"
                self._reader.forgiven.append(Fault(reason, (previous, start), reason))

    def _piece(self, piece: Piece) -> None:
        reader, clause = self._reader, self._clauses[-1]
        reader.at = max(reader.at, piece.end)
        if type(piece.text) is Remark:
            self.comments.append(reader.trimmed(piece.start, piece.end))
        elif piece.text:
            if self.comments:
                self._flush_comments()
            start, end = min(piece.start, reader.size), min(piece.end, reader.size)
            clause.start = start if clause.start is None else clause.start
            if type(piece.text) is Misplaced:
                reader.forgiven.append(Fault(f"{piece.text!r} cannot stand here", (start, end), piece.text))
            self._run.items.append(reader.spellings.setdefault((type(piece.text), piece.text), piece.text))
            self._run.offsets += start, end
            self._previous = self._end = piece.end

    def _flush_comments(self) -> None:
        if self.comments:
            clause, nodes = self._clauses[-1], comment_nodes(self._text, self.comments)
            clause.start = self.comments[0][0] if clause.start is None else clause.start
            clause.children += map(self._anchored, nodes)
            if any(node.kind == DIRECTIVE for node in nodes):
                self._run.shape.append((len(self._run.items), DIRECTIVE))
            self.comments = []

    def _anchored(self, node: Node) -> Node:
        """Note the word that a comment inside a statement follows. Formatters move one only across marks."""
        if node.kind != DIRECTIVE:
            words = (word for word in map(str, reversed(self._run.items[-_MOST_MARKS:])) if any(map(str.isalnum, word)))
            node.fields = {**node.fields, "after": next(words, None)}
            node.derived = {"after": self._naming.kind}
        return node


def _is_semicolon(node: Syntax) -> bool:
    return node.type == ";" and not node.is_missing


def _operates(token: str, parent: str) -> bool:
    """Whether a keyword or a sign is an operator. A macro's arguments are not parsed, so there any sign may be."""
    if parent.startswith("token_"):
        return token[0] in "+-*/%<>=!&|^"
    return _OPERATING.search(parent) is not None
