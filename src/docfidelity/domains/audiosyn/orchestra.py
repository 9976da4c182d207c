"""A Csound orchestra. Both ways to write a call give the same outputs, opcode and arguments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from docfidelity.core import FREE, VALUE, Node, Range, Source, Value, read_once, show
from docfidelity.domains.audiosyn import macros
from docfidelity.domains.audiosyn.macros import Macros, as_tokens, remark, value_of
from docfidelity.readers.syntax import LAYOUT, Lexer, Token

_LEXER = Lexer(
    skip=r"[^\S\n]*+",
    newline=r"\n\s*+",
    comment=macros.COMMENT,
    unclosed=r"/\*",
    name=r"(?:0dbfs|[^\W\d]\w*+)(?::[aikSf](?>\[\])*+(?=\())?",
    number=rf"0[xX][0-9A-Fa-f]++|{macros.NUMBER}",
    string=rf"{macros.STRING}|\{{\{{[\s\S]*?(?:\}}\}}|\Z)",
    macro=macros.MACRO,
    define=macros.DEFINE,
    directive=r"\#(?=[ \t]*+(?:include|undef|ifn?def|else|end|define))" + macros.DIRECTIVE[2:],
    mark=r"[-+*/<>=!]=|&&|\|\||<<|>>",
)
_GOES_ON = frozenset((",", "(", "+", "-", "*", "/", "&&", "||", "?", ":"))
_VARIABLE = re.compile(r"g?[aikSfw]\w*|p\d+|\$\w+")
# Opcodes without outputs whose names look like variables.
_NO_OUTPUT = re.compile(
    r"[ik]goto|alwayson|fout(?:k|ir?)?|fprintk?s|ft(?:free|print|set|slicei?|(?:save|load)k?)|ficlose"
)
_SETTINGS = frozenset(("sr", "kr", "ksmps", "nchnls", "nchnls_i", "0dbfs", "A4"))
_CONDITIONS = frozenset(("if", "elseif", "while", "until"))
_ENDS = {"instrument": "endin", "opcode": "endop"}
_ASSIGNS = frozenset(("=", "+=", "-=", "*=", "/="))


class Names(list[Value]):
    """The note on an instrument: the names and numbers that it answers to."""


class Facts(NamedTuple):
    """The `meta` of an orchestra."""

    includes: bool


def read(source: Source, span: Range) -> Node:
    preprocessor = Macros(source, span)
    top: list[Node] = []
    block: Node | None = None
    inner: list[Node] = []
    used: set[str] = set()
    for line, comments in _lines(source, span):
        word = line[0].text if line else ""
        if word in ("instr", "opcode"):
            if block:
                _finish(block, inner, None)
            block, inner = _open(line, used), []
            top.append(block)
        elif block and word in _ENDS.values() and len(line) == 1:
            _finish(block, inner, line[0])
            block = None
        elif line:
            if line[0].kind in ("define", "directive"):
                node = preprocessor.node(line[0])
                node.lane = None if block else node.lane
            elif block:
                node = read_once(source.text[line[0].start : line[-1].end], line[0].start, _statement, line)
            else:
                node = _statement(line, top=True)
            used.add(node.fields.get("opcode", ""))
            (inner if block else top).append(node)
        (inner if block else top).extend(remark(token, free=not block) for token in comments)
    if block:
        _finish(block, inner, None)
    numbers = [n for node in top if node.kind == "instrument" for n in node.note(Names)]
    if preprocessor.order_counts or len(set(numbers)) < len(numbers):
        macros.order_all(node for node in top if node.kind != "setting")
    return Node("orchestra", children=top, span=span, weight=0, lane=FREE, meta=Facts(preprocessor.includes))


def _lines(source: Source, span: Range) -> Iterator[tuple[list[Token], list[Token]]]:
    """Yield the tokens of each statement or label, and the comments that go with it."""
    line: list[Token] = []
    comments: list[Token] = []
    continued = False
    for token in _LEXER.scan(source.text, *span):
        kind, text = token.kind, token.text
        if kind == "comment":
            comments.append(token)
        elif kind == "newline":
            if not (continued or (line and line[-1].text in _GOES_ON) or source.text.startswith(")", token.end)):
                yield line, comments
                line, comments = [], []
            continued = False
        elif text == "\\" and macros.continues(source.text, token.end):
            continued = True
        elif kind == "unclosed" or (text.startswith("{{") and not text.endswith("}}")):
            raise source.error(f"a {text[:2]} is never closed", token.start)
        elif kind in ("define", "directive"):
            yield from ((line, comments), ([token], []))
            line, comments = [], []
        else:
            line.append(token)
            if text == ":" and len(line) == 2 and not source.text[token.end : token.end + 1].isalpha():
                yield line, comments
                line, comments = [], []
    yield line, comments


def _open(line: list[Token], used: set[str]) -> Node:
    span = line[0].start, line[-1].end
    if line[0].text == "opcode":
        name = line[1].text if len(line) > 1 else ""
        fields = {
            "name": name,
            "types": "".join(token.text for token in line[2:]).removeprefix(","),
            "defined": "after its use" if name in used else None,
        }
        return Node("opcode", fields, span=span, key="name", weight=0, lane=("opcode", name))
    names = [value_of(token) for token in line[1:] if token.text not in (",", "+")]
    # Named instruments are numbered in the order in which they stand, and run in that order.
    lane = FREE if all(isinstance(name, Decimal) for name in names) else "named"
    fields = {"name": " ".join(show(value_of(token)) for token in line[1:] if token.text != ",")}
    if sum(token.text == "," for token in line) != max(len(names) - 1, 0):
        fields[LAYOUT] = "its names are not parted by one comma each"
    spans = {"name": (line[1].start, span[1])} if names else None
    return Node("instrument", fields, (), span, spans, key="name", weight=0, lane=lane, meta=Names(names))


def _finish(block: Node, inner: list[Node], end: Token | None) -> None:
    assert block.span is not None
    stop = end.end if end else max(node.span[1] for node in (block, *inner) if node.span)
    block.children, block.span = inner, (block.span[0], stop)
    if not end or end.text != _ENDS[block.kind]:
        block.fields = {**block.fields, "end": end.text if end else "missing"}
        block.spans = {**block.field_spans(), "end": end.span if end else (stop, stop)}


def _statement(line: list[Token], *, top: bool = False) -> Node:
    span, word = (line[0].start, line[-1].end), line[0].text
    if len(line) == 2 and line[1].text == ":":
        return Node("label", {VALUE: word}, span=span, weight=0.5)
    if top and word in _SETTINGS and len(line) > 2 and line[1].text == "=":
        value = value_of(line[2]) if len(line) == 3 else as_tokens(line[2:])
        spans = {VALUE: (line[2].start, span[1])}
        return Node("setting", {VALUE: value}, (), span, spans, name=word, lane=(word,))
    at = 0 if word in _CONDITIONS else _outputs_end(line)
    outputs, opcode, arguments = line[:at], line[at], line[at + 1 :]
    if opcode.text == "=" and len(arguments) > 2 and arguments[0].kind == "name" and _is_enclosed(arguments[1:]):
        opcode, arguments = arguments[0], arguments[1:]
    name = opcode.text.removesuffix(f":{word.removeprefix('g')[:1]}") if outputs else opcode.text
    if word in _CONDITIONS:
        ends = (n for n, token in enumerate(arguments) if token.text == "do" or token.text.endswith(("then", "goto")))
        end = next(ends, len(arguments))
        arguments = _unwrapped(arguments[:end]) + arguments[end:]
    elif opcode.kind != "macro":
        arguments = [token for argument in _split(_unwrapped(arguments)) for token in _unwrapped(argument)]
    fields: dict[str, Any] = {
        "outputs": " ".join(show(value_of(token)) for token in outputs if token.text != ",") or None,
        "opcode": name.removesuffix(".") if opcode.kind == "macro" else name,
        "arguments": as_tokens(arguments),
    }
    spans = {"opcode": opcode.span, **({"outputs": (span[0], outputs[-1].end)} if outputs else {})}
    return Node("statement", fields, (), span, spans)


def _outputs_end(line: list[Token]) -> int:
    """Return the position of the opcode. Outputs are the names before it that commas join."""
    at = 0
    while at < len(line) and line[at].kind in ("name", "macro"):
        at += 1
        while (
            at < len(line) and (line[at].kind == "macro" or line[at].text == ":") and line[at].start == line[at - 1].end
        ):
            at += 1 + (line[at].text == ":")
        while at < len(line) and line[at].text == "[":
            at = _closing(line, at) + 1
        if at >= len(line) or line[at].text != ",":
            break
        at += 1
    if not 0 < at < len(line):
        return 0
    word = line[0].text
    typed = line[1].text == ":"
    named = (
        line[at].kind in ("name", "macro") and (typed or _VARIABLE.fullmatch(word)) and not _NO_OUTPUT.fullmatch(word)
    )
    return at if named or line[at].text in _ASSIGNS else 0


def _closing(tokens: list[Token], start: int) -> int:
    depth = 0
    for n in range(start, len(tokens)):
        depth += (tokens[n].text in ("(", "[")) - (tokens[n].text in (")", "]"))
        if not depth:
            return n
    return len(tokens)


def _is_enclosed(tokens: list[Token]) -> bool:
    return bool(tokens) and tokens[0].text == "(" and tokens[-1].text == ")" and _closing(tokens, 0) == len(tokens) - 1


def _unwrapped(tokens: list[Token]) -> list[Token]:
    """Drop parentheses that hold a whole list, argument or condition."""
    return tokens[1:-1] if _is_enclosed(tokens) else tokens


def _split(tokens: list[Token]) -> Iterator[list[Token]]:
    """Yield each argument, and each comma between them."""
    start = depth = 0
    for n, token in enumerate(tokens):
        depth += (token.text in ("(", "[")) - (token.text in (")", "]"))
        if token.text == "," and not depth:
            yield from (tokens[start:n], [token])
            start = n + 1
    yield tokens[start:]
