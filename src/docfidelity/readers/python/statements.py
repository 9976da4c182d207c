"""Reads a module into statements and blocks, with the interpreter's own parser."""

from __future__ import annotations

import ast
import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from docfidelity.core import VALUE, Node, Range, Source, starts_line
from docfidelity.readers.python.expressions import OPERATORS, Writer, parameter_rows
from docfidelity.readers.python.lexing import Code, comment_spans
from docfidelity.readers.python.names import Names, Scope
from docfidelity.readers.python.parsing import parse_quietly
from docfidelity.readers.python.prose import comment_node, docstring_node

# A syntax tree takes a hundred times the memory of its text, so a long module is parsed in pieces.
_PIECE = 30_000
_BOUNDARY = re.compile(r"\n(?<=[^\\]\n)(?=[A-Za-z_@])(?!el(?:se|if)\b|except\b|finally\b)")
_BETWEEN = re.compile(r"(?>[\s;\\]++|#.*+)*+")
_MODULE_NAME = re.compile(r"from\s*+(.*?)\s*\bimport\b")
_DEFINED_NAME = re.compile(r"(?:def|class)[\s\\]++([^\s(:\[\\]++)")
_COMMENT = re.compile("#.*")
_TO_COMMENT = re.compile(r"[ \t\f;]*+")
_Fields = dict[str, Any]


def read_module(source: Source) -> tuple[Node, Names]:
    """Return the tree of a module and its names. Raises `SyntaxError`."""
    reader = _Reader(source)
    statements = (statement for piece in source.pieces for tree in reader.trees(*piece) for statement in tree.body)
    children = [node for statement in statements for node in reader.top_statement(statement)]
    children += reader.comments_before(len(source.text))
    return Node("module", children=children, span=(0, len(source.text)), weight=0), reader.names


def starts_statement(node: Node, text: str) -> bool:
    """For `Seams.at`: whether a child of a module starts a logical line."""
    if not (node.span and starts_line(node, text)):
        return False
    return not text.endswith("\\\n", 0, node.span[0])


class _Reader:
    def __init__(self, source: Source) -> None:
        self._text, self._is_ascii = source.text, source.text.isascii()
        self._comments = deque(span for piece in source.pieces for span in comment_spans(source.text, piece))
        self._lines: list[str] = []
        self._starts: list[int] = []
        self._module = Scope()
        self._writer = Writer(source.text, self._span, self._module)
        self.names = Names({}, {}, self._module.attributes)

    def trees(self, start: int, stop: int) -> Iterator[ast.Module]:
        text, size = self._text, _PIECE
        while start < stop:
            boundary = _BOUNDARY.search(text, start + size, stop)
            end = boundary.end() if boundary else stop
            try:
                tree = parse_quietly(text[start:end])
            except SyntaxError as error:
                if not boundary:
                    error.lineno = (error.lineno or 1) + text.count("\n", 0, start)
                    raise
                size *= 2  # the cut may have been inside a string or after a decorator
                continue
            self._lines = text[start:end].split("\n")
            self._starts = list(accumulate((len(line) + 1 for line in self._lines), initial=start))
            yield tree
            start, size = end, _PIECE

    def top_statement(self, statement: ast.stmt) -> list[Node]:
        """Read a statement of the module itself, and note the names that it is the first to bind or to use."""
        nodes, module, (bound, used, _) = self.statements([statement]), self._module, self.names
        for name in module.bound:
            if name not in bound:
                bound[name] = self._start(statement)
        module.bound.clear()
        for uses in (module.used, module.passing):
            for name, use in uses.items():
                if name not in used:
                    used[name] = self._use(name, use)
            uses.clear()
        return nodes

    def _use(self, name: str, node: ast.AST) -> Range:
        """Locate a name. Inside an f-string, older interpreters give no reliable column."""
        start, end = self._span(node)
        line = min(node.lineno, len(self._lines))  # type: ignore[attr-defined]
        return (start, end) if self._text[start:end] == name else (self._starts[line - 1], self._starts[line] - 1)

    def _offset(self, line: int, column: int) -> int:
        text = self._lines[min(line, len(self._lines)) - 1]
        if not text.isascii():
            column = len(text.encode()[:column].decode(errors="ignore"))
        return self._starts[min(line, len(self._lines)) - 1] + column

    def _span(self, node: Any) -> Range:
        if self._is_ascii and node.end_lineno <= len(self._lines):  # then columns count characters
            starts = self._starts
            return starts[node.lineno - 1] + node.col_offset, starts[node.end_lineno - 1] + node.end_col_offset
        return self._offset(node.lineno, node.col_offset), self._offset(node.end_lineno, node.end_col_offset)

    def _start(self, node: Any) -> int:
        if decorators := getattr(node, "decorator_list", None):
            return self._text.rindex("@", 0, self._span(decorators[0])[0])
        return self._offset(node.lineno, node.col_offset)

    def _column(self, at: int) -> int:
        return len(self._text[self._text.rfind("\n", 0, at) + 1 : at].expandtabs())

    def _next_code(self, at: int) -> int:
        gap = _BETWEEN.match(self._text, at)
        return gap.end() if gap else at

    def comments_before(self, stop: int, column: int = 0) -> list[Node]:
        """Take the comments up to an offset as one, unless some are indented less than `column`."""
        comments, lines = self._comments, []
        while comments and comments[0][0] < stop and (not column or self._column(comments[0][0]) >= column):
            lines.append(comments.popleft())
        node = comment_node(self._text, lines) if lines else None
        return [node] if node else []

    def _code(self, *parts: Any, region: Range | None = None) -> Code | None:
        """Return the tokens of the parts, after any that the writer already holds."""
        writer = self._writer
        writer.write(*parts)
        items, writer.out = writer.out, []
        return Code(items, self._text, region or self._span(parts[0])) if items else None

    def _annotation(self, node: ast.expr | None) -> Code | None:
        self._writer.annotation(None, node)
        return self._code(region=self._span(node)) if node else None

    def statements(self, body: Sequence[ast.stmt]) -> list[Node]:
        nodes: list[Node] = []
        for statement in body:
            start = self._start(statement)
            if self._comments and self._comments[0][0] < start:
                nodes += self.comments_before(start)
            if isinstance(statement, ast.Match) or hasattr(statement, "body"):
                nodes.append(self._compound(statement, start))
            else:
                nodes += self._simple(statement)
                self._annex(nodes[-1], self._span(statement)[1])
        return nodes

    def _annex(self, node: Node, end: int) -> None:
        """Give a simple statement the comments inside it and at the end of its line."""
        if self._comments and node.span:
            gap = _TO_COMMENT.match(self._text, end)
            if notes := self.comments_before((gap.end() if gap else end) + 1):
                node.children = [*node.children, *notes]
                node.span = node.span[0], max(node.span[1], _end(notes))

    def _simple(self, node: Any) -> list[Node]:
        span, code, bound = self._span(node), self._code, self._writer.scope.bound
        kind = type(node).__name__.lower()
        fields: _Fields = {}
        match node:
            case ast.Expr(value=ast.Constant(value=str(text))):
                return [docstring_node(text, self._text, span)]
            case ast.Expr():
                kind = "call" if isinstance(node.value, ast.Call) else "expression"
                fields = {VALUE: code(node.value)}
            case ast.Assign() | ast.AnnAssign() | ast.AugAssign():
                return [self._assignment(node, span)]
            case ast.Return():
                fields = {VALUE: node.value and code(node.value)}
            case ast.Raise():
                fields = {VALUE: node.exc and code(node.exc, node.cause and "from", node.cause, region=span)}
            case ast.Assert():
                fields = {"condition": code(node.test), "message": node.msg and code(node.msg)}
            case ast.Delete():
                kind, fields = "del", {VALUE: code(list(_flattened(node.targets)), region=span)}
            case ast.Global() | ast.Nonlocal():
                self._module.bound.update(node.names if kind == "global" else ())
                fields = {VALUE: frozenset(node.names)}
            case ast.Import():
                bound.update(alias.asname or alias.name.partition(".")[0] for alias in node.names)
                spans = [span] if len(node.names) == 1 else map(self._span, node.names)
                return [
                    Node("import", {"module": alias.name, "as": alias.asname}, span=place, key="module")
                    for alias, place in zip(node.names, spans, strict=True)
                ]
            case ast.ImportFrom():
                return [self._from_import(node, span)]
            case _ if node._fields:
                fields = {VALUE: code(node)}
        return [Node(kind, fields, span=span)]

    def _assignment(self, node: Any, span: Range) -> Node:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        region = span[0], self._span(targets[-1])[1]
        target = self._code(targets[0], *(part for other in targets[1:] for part in ("=", other)), region=region)
        assert target
        plain = len(targets) == 1 and _is_dotted(targets[0])
        fields: _Fields = {"name": "".join(target.items)} if plain else {"target": target}
        if isinstance(node, ast.AugAssign):
            fields["operator"] = OPERATORS[type(node.op)][0] + "="
        elif isinstance(node, ast.AnnAssign):
            fields["annotation"] = self._annotation(node.annotation)
        fields[VALUE] = node.value and self._code(node.value)
        return Node("assign", fields, span=span, spans={"name": region} if plain else None, key="name")

    def _from_import(self, node: ast.ImportFrom, span: Range) -> Node:
        bound = [alias.asname or alias.name for alias in node.names]
        self._writer.scope.bound.update(bound)
        names = [
            Node("name", {"name": alias.name, "as": alias.asname}, span=self._span(alias), key="name")
            for alias in node.names
        ]
        written = _MODULE_NAME.match(self._text, *span)
        spans = {"module": written.span(1)} if written else None
        fields = {"module": "." * node.level + (node.module or "")}
        return Node("from", fields, names, span, spans, key="module", weight=0, ordered=len(set(bound)) < len(bound))

    def _clause(self, kind: str, fields: _Fields, start: int, body: Sequence[ast.stmt]) -> Node:
        """Return a header with its block, and with the comments after it that are indented as far."""
        children = self.statements(body)
        end = max(_end(children), self._span(body[-1])[1])
        if self._comments and self._comments[0][0] < (stop := self._next_code(end)):
            # If the block is on the header's line, a formatter may yet move it to its own.
            first = self._start(body[0])
            inline = self._text[self._text.rfind("\n", 0, first) + 1 : first].strip()
            children += self.comments_before(stop, self._column(start) + 1 if inline else self._column(first))
        return Node(kind, fields, children, (start, max(end, _end(children))))

    def _add_clause(self, node: Node, kind: str, fields: _Fields, body: Sequence[ast.stmt]) -> None:
        assert node.span and isinstance(node.children, list)
        if body:
            start = self._next_code(node.span[1])
            node.children += self.comments_before(start)
            node.children.append(self._clause(kind, fields, start, body))
            node.span = node.span[0], _end(node.children)

    def _compound(self, node: Any, start: int) -> Node:
        if isinstance(node, ast.Match):
            return self._match(node, start)
        code, kind = self._code, type(node).__name__.lower()
        header = self._span(node)[0], self._start(node.body[0])
        fields: _Fields = {"async": kind.startswith("async") or None}
        kind = kind.removeprefix("async").removesuffix("star")
        if kind in ("functiondef", "classdef"):
            return self._definition(node, fields, start, header)
        if kind in ("if", "while"):
            fields = {"condition": code(node.test)}
        elif kind == "for":
            fields |= {"target": code(node.target), "in": code(node.iter)}
        elif kind == "with":
            fields["items"] = code(node.items, region=header)
        result = self._clause(kind, fields, start, node.body)
        while kind == "if" and len(node.orelse) == 1 and isinstance(node.orelse[0], ast.If):
            node = node.orelse[0]
            self._add_clause(result, "elif", {"condition": code(node.test)}, node.body)
        for handler in getattr(node, "handlers", ()):
            self._writer.scope.bound.add(handler.name or "_")
            caught = {"type": handler.type and code(handler.type), "as": handler.name}
            self._add_clause(result, "except", {**caught, "group": isinstance(node, ast.TryStar) or None}, handler.body)
        self._add_clause(result, "else", {}, getattr(node, "orelse", ()))
        self._add_clause(result, "finally", {}, getattr(node, "finalbody", ()))
        return result

    def _match(self, node: ast.Match, start: int) -> Node:
        result = Node("match", {"subject": self._code(node.subject)}, [], (start, start))
        for case in node.cases:
            if not result.children:
                result.span = start, self._text.rindex("case", start, self._span(case.pattern)[0])
            fields = {"pattern": self._code(case.pattern), "condition": case.guard and self._code(case.guard)}
            self._add_clause(result, "case", fields, case.body)
        return result

    def _definition(self, node: Any, fields: _Fields, start: int, header: Range) -> Node:
        writer, outer = self._writer, self._writer.scope
        inner = Scope(attributes=outer.attributes)
        is_class = isinstance(node, ast.ClassDef)
        head: list[Node] = []
        for expression in node.decorator_list:
            place = self._span(expression)
            at = self._text.rindex("@", 0, place[0])
            head += self.comments_before(at)
            head.append(Node("decorator", {VALUE: self._code(expression)}, span=(at, place[1]), weight=0))
        outer.bound.add(node.name)
        named = _DEFINED_NAME.search(self._text, *header)
        assert named
        spans, region = {"name": named.span(1)}, (named.end(), header[1])
        fields |= {"name": node.name, "type_parameters": self._code(getattr(node, "type_params", []), region=region)}
        if is_class:
            fields["bases"] = self._code([*node.bases, *node.keywords], region=region)
        else:
            head.append(self._parameters(node, inner, named.end()))
            fields["returns"] = self._annotation(node.returns)
        writer.scope = inner
        result = self._clause("class" if is_class else "function", fields, start, node.body)
        writer.scope = outer
        inner.close_into(outer, is_class=is_class)
        result.children, result.key, result.spans = [*head, *result.children], "name", spans
        return result

    def _parameters(self, node: Any, inner: Scope, after_name: int) -> Node:
        for type_parameter in getattr(node, "type_params", ()):
            after_name = self._span(type_parameter)[1]
        opening = self._skip(after_name, "]),")
        at, parameters = opening + 1, []
        for mark, argument, default in parameter_rows(node.args):
            start = self._skip(at, ",")
            fields: _Fields = {"name": argument.arg if argument else mark, "mark": argument and mark}
            spans = {"mark" if argument else "name": (start, start + len(mark))} if mark else {}
            at = start + len(mark or "")
            if argument:
                inner.bound.add(argument.arg)
                name_at, at = self._span(argument)
                spans["name"] = name_at, name_at + len(argument.arg)
                fields["annotation"] = self._annotation(argument.annotation)
            if default:
                fields["default"] = self._code(default)
                # The interpreter leaves the brackets round a default out of its place.
                first, end = self._span(default)
                for _ in range(_COMMENT.sub("", self._text[at:first]).count("(")):
                    end = self._next_code(end) + 1
                at = end
            parameters.append(Node("parameter", fields, span=(start, at), spans=spans, key="name", weight=0))
        return Node("parameters", children=parameters, span=(opening, self._skip(at, ",") + 1), weight=0)

    def _skip(self, at: int, marks: str) -> int:
        """Return where the next code starts that is none of some marks."""
        while (mark := self._text[(at := self._next_code(at)) : at + 1]) and mark in marks:
            at += 1
        return at


def _end(nodes: Sequence[Node]) -> int:
    return nodes[-1].span[1] if nodes[-1].span else 0


def _flattened(targets: Sequence[ast.expr]) -> Iterator[ast.expr]:
    """``del (a, b)`` is ``del a, b``."""
    for target in targets:
        yield from _flattened(target.elts) if isinstance(target, ast.Tuple) else [target]


def _is_dotted(node: ast.expr) -> bool:
    while isinstance(node, ast.Attribute):
        node = node.value
    return isinstance(node, ast.Name)
