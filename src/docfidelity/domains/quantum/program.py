"""Cuts a program into statements, and nests those that have a body."""

from __future__ import annotations

import re

from docfidelity.core import Node, Range, Source, Tokens, comment, read_once
from docfidelity.domains.quantum.expressions import LEXER, Speller
from docfidelity.domains.quantum.statements import Statement, read_plain_call, read_statement
from docfidelity.readers.syntax import Brackets, Token, comment_text, unexpected

GAP = r"(?>\s++|//.*|/\*(?s:.*?)\*/)*+"
_VERSION = re.compile(rf'{GAP}(?:OPENQASM{GAP}2\b|include\s*+"qelib1\.inc"(?!(?s:.*)\nqubit[ \[]))')
_NEXT = re.compile(
    r"""
    \s*+(?:(?P<comment>//.*|/\*(?s:.*?)\*/)
    |(?P<pragma>\#?pragma\b.*)|(?P<annotation>@.*)
    |(?P<close>\}|\Z)
    |(?P<plain>(?>[^;{}"'/]++|/(?![/*])){1,50}+;)|)  # a statement with no string, comment or block
    """,
    re.VERBOSE,
)
_WORD = re.compile(r'(?>"[^"]*+"|\S)++')
_ELSE = re.compile(rf"{GAP}else\b")
_SINGLE_BODY = ("if", "else", "while", "for")
_WITH_BODY = (*_SINGLE_BODY, "block", "gate", "def", "defcal", "cal", "box", "switch", "case", "default")


class Program:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._old = bool(_VERSION.match(source.text))
        self._speller = Speller(source, old=self._old)
        self._at = 0
        self._known: dict[str, Statement] = {}  # circuits repeat their statements

    def read(self) -> list[Node]:
        nodes = self._statements(0)
        if self._at < len(self._source.text):
            raise self._source.error("'}' closes nothing", self._at)
        return nodes

    def _statements(self, depth: int, *, single: bool = False, after_if: bool = False) -> list[Node]:
        """Read up to a closing brace or the end of the text, or with `single` only one statement."""
        self._source.check_depth(depth, self._at)
        nodes: list[Node] = []
        while match := _NEXT.match(self._source.text, self._at):
            kind = match.lastgroup
            start, end = match.span(kind) if kind else (match.end(), match.end())
            if kind == "close":
                self._at = start
                if single:
                    raise self._source.error("a statement is missing", start)
                break
            self._at = end
            if kind == "comment":
                nodes.append(_comment(Token(kind, match[kind], start, end)))
            elif kind in ("pragma", "annotation"):
                text = " ".join(_WORD.findall(match[kind].removeprefix("#").removeprefix("pragma")))
                nodes.append(Node(kind, {"value": text}, span=(start, end)))
            else:
                known = (self._known.get(match[kind]) or self._plain_call(match[kind])) if kind else None
                nodes += [_node(known, start, end)] if known else self._statement(start, depth, after_if)
                if single:
                    break
        return nodes

    def _plain_call(self, text: str) -> Statement | None:
        if statement := read_plain_call(text, self._speller):
            self._known[text] = statement
        return statement

    def _statement(self, start: int, depth: int, after_if: bool) -> list[Node]:
        remarks: list[Token] = []
        tokens, ender = self._head(start, remarks)
        comments = [_comment(token) for token in remarks if token.start < self._at]
        if tokens:
            statement = read_once((self._source.text[start : self._at], self._old), start, self._read, tokens)
            if statement.shape.fault and (cut := self._unended(tokens, remarks)):
                return cut
            node = _node(statement, start, self._at)
        else:
            node = Node("block" if ender == "{" else "empty", span=(start, self._at), weight=0)
        if node.kind != "statement" and (ender != ";") != (node.kind in _WITH_BODY):
            raise self._source.error(f"unexpected {ender or 'statement'!r} after {tokens[-1].text[:40]!r}", start)
        if node.kind == "else" and not after_if:
            raise self._source.error("an 'else' follows no 'if'", start)
        if ender == ";":
            if tokens and not comments:
                self._known[self._source.text[start : self._at]] = statement
            return [node, *comments]
        if tokens and tokens[0].text in ("cal", "defcal"):
            self._calibration(node, comments)
            return [node]
        opened = self._at
        body = [*comments, *self._statements(depth + 1, single=not ender)]
        if ender:
            if self._at == len(self._source.text):
                raise self._source.error("'{' is never closed", opened - 1)
            self._at += 1
        if node.kind == "if" and _ELSE.match(self._source.text, self._at):
            body += self._statements(depth + 1, single=True, after_if=True)
        node.children, node.span = body, (start, self._at)
        return [node]

    def _read(self, tokens: list[Token]) -> Statement:
        return read_statement(self._source, tokens, self._speller, old=self._old)

    def _unended(self, tokens: list[Token], remarks: list[Token]) -> list[Node]:
        """Read a first line that lacks only its `;` by itself, so that it does not spoil the next statement."""
        line_end = self._source.text.find("\n", tokens[0].start, tokens[-1].start)
        line = [token for token in tokens if token.end <= line_end]
        if len(line) < 2 or line[-1].text in (",", "@") or self._source.text[self._at - 1] != ";":
            return []
        statement = self._read(line)
        if statement.shape.fault or statement.kind in _WITH_BODY:
            return []
        start, self._at = line[0].start, line[-1].end
        statement.fields["semicolon"] = "missing"
        statement.spans += line[-1].start - start, self._at - start
        statement.shape = statement.shape._replace(fault="it has no ';'")
        return [_node(statement, start, self._at), *(_comment(one) for one in remarks if one.start < self._at)]

    def _head(self, start: int, remarks: list[Token]) -> tuple[list[Token], str]:
        """Take the tokens up to a `;` or a body, and return which of `;`, `{` or nothing came after them."""
        tokens: list[Token] = []
        brackets = Brackets(self._source)
        for token in LEXER.code(self._source.text, remarks, start):
            if token.kind == "unclosed":
                raise unexpected(self._source, token)
            if not brackets.open:
                if token.text == ";" or (token.text == "{" and not (tokens and tokens[-1].text in ("=", "in"))):
                    self._at = token.end
                    return tokens, token.text
                if tokens and tokens[0].text in _SINGLE_BODY and self._is_whole(tokens, token):
                    self._at = tokens[-1].end
                    return tokens, ""
                if token.text == "}":
                    break
            brackets.feed(token)
            tokens.append(token)
        brackets.finish()
        raise self._source.error("the statement has no ';'", tokens[-1].start if tokens else start)

    def _is_whole(self, head: list[Token], following: Token) -> bool:
        """Whether the head of a branch or loop is complete, so that a body without braces follows."""
        word, last = head[0].text, head[-1]
        if self._old and word != "if":
            return False
        if word != "for":
            return word == "else" or last.text == ")"
        ended = last.text in ")]}" or (last.kind != "mark" and last.text != "in")
        return ended and following.kind == "name" and any(token.text == "in" for token in head[:200])

    def _calibration(self, node: Node, comments: list[Node]) -> None:
        """Its body is in a language that the machine's maker chooses, so it stays as tokens."""
        remarks: list[Token] = []
        body, depth = [], 1
        for token in LEXER.code(self._source.text, remarks, self._at):
            if not (depth := depth + (token.text == "{") - (token.text == "}")):
                break
            body.append(token)
        else:
            raise self._source.error("'{' is never closed", self._at - 1)
        assert node.span is not None
        node.spans = {**node.field_spans(), "body": (self._at - 1, token.end)}
        node.fields = {**node.fields, "body": Tokens(map(self._speller.word, body), [one.span for one in body])}
        node.children, node.span = [*comments, *map(_comment, remarks)], (node.span[0], token.end)
        self._at = token.end


def _comment(token: Token) -> Node:
    return comment(comment_text(token.text), token.span, lane="comments")


class _Places:
    """A node's `spans`, in a quarter of the memory of a `partial`."""

    __slots__ = ("start", "statement")

    def __init__(self, statement: Statement, start: int) -> None:
        self.statement, self.start = statement, start

    def __call__(self) -> dict[str, Range]:
        start, offsets = self.start, self.statement.spans
        return {
            name: (start + offsets[2 * n], start + offsets[2 * n + 1]) for n, name in enumerate(self.statement.fields)
        }


def _node(statement: Statement, start: int, end: int) -> Node:
    spans = _Places(statement, start)
    return Node(statement.kind, statement.fields, (), (start, end), spans, statement.key, meta=statement.shape)
