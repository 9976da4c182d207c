"""A Csound score, with carried fields and relative starts worked out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any, NamedTuple

from docfidelity.core import FREE, VALUE, Node, Range, Source, common_ends, operand, show
from docfidelity.domains.audiosyn import macros
from docfidelity.domains.audiosyn.macros import Macros, as_tokens, remark, value_of
from docfidelity.readers.syntax import Lexer, Token

_LEXER = Lexer(
    skip=r"(?>[^\S\n]|,)*+",
    number=rf"[-+]?{macros.NUMBER}",
    newline=r"\n\s*+",
    comment=macros.COMMENT,
    unclosed=r"/\*",
    string=macros.STRING,
    letter=r"[abBCdefimnqrstvxy](?![A-Za-z_])|[{}]",
    word=r"[^\W\d]\w*+",
    relative=rf"\^[-+]?{macros.NUMBER}",
    expression=r"\[(?>[^][\n]++|\[[^][\n]*+\])*+\]",
    macro=rf"{macros.MACRO}(?:\([^()\n]*+\))?",
    define=macros.DEFINE,
    directive=macros.DIRECTIVE,
)
_EXPRESSION = Lexer(macro=macros.MACRO, number=macros.NUMBER, name=r"\w++")
_KINDS = {"f": "table", "t": "tempo", "s": "end", "e": "end", "r": "repeat"}
# Statements that change the meaning of those after them.
_SEQUENTIAL = frozenset("bBCmnvxy")
_NAMED_AFTER = {"m": 1, "n": 1, "r": 2, "{": 2}


class _Previous(NamedTuple):
    values: list[Any]
    follows: bool
    """Whether its start was +, which is carried as it is."""


def read(source: Source, span: Range) -> Node:
    return _Score(source, span).node()


@lru_cache(maxsize=2048)
def _field_name(position: int) -> str:
    return ("instrument", "start", "duration")[position] if position < 3 else f"p{position + 1}"


@lru_cache(maxsize=64)
def _derived(count: int) -> dict[str, str]:
    return {_field_name(n): "section" for n in range(count)}


def _statements(source: Source, span: Range) -> Iterator[tuple[list[Token], list[Token]]]:
    """Yield the tokens of each statement with the comments on its lines, or a comment alone."""
    tokens: list[Token] = []
    comments: list[Token] = []
    later: list[Token] = []  # comments on lines of their own, which the statement may still go on after
    fresh = True
    for token in _LEXER.scan(source.text, *span):
        kind = token.kind
        if kind == "newline" or (token.text == "\\" and macros.continues(source.text, token.end)):
            fresh = kind == "newline"
            continue
        if kind == "comment":
            (later if fresh or not tokens else comments).append(token)
            continue
        if kind == "unclosed":
            raise source.error("a /* is never closed", token.start)
        if tokens and (kind != "number" or tokens[0].kind in ("define", "directive")):
            naming = not fresh and _NAMED_AFTER.get(tokens[0].text) == len(tokens)
            worded = not fresh and tokens[0].kind == "word"
            starts = kind in ("letter", "define", "directive") or (fresh and kind in ("word", "macro"))
            if (starts and not naming and not worded) or tokens[0].kind in ("define", "directive"):
                yield tokens, comments
                tokens, comments = [], []
        if later:
            yield [], later
            later = []
        tokens.append(token)
        fresh = False
    yield from ((tokens, comments), ([], later))


class _Score:
    def __init__(self, source: Source, span: Range) -> None:
        self.source, self.span = source, span
        self.macros = Macros(source, span)
        self.sections: list[Node] = []
        self.nodes: list[Node] = []
        self.loops: list[tuple[Node, list[Node]]] = []
        """Each open loop, with the nodes before it."""
        self.previous: _Previous | None = None
        self.sequential = False

    def node(self) -> Node:
        for tokens, comments in _statements(self.source, self.span):
            if not tokens:
                self.nodes += (remark(token, free=True) for token in comments)
            else:
                self._statement(tokens, comments)
        if self.loops:
            raise self.source.error("a { loop is never closed", (self.loops[-1][0].span or self.span)[0])
        self._end_section()
        return Node("score", children=self.sections, span=self.span, weight=0, lane=FREE)

    def _end_section(self) -> None:
        if self.nodes:
            self.sections.append(section(self._arranged()))
        self.nodes, self.previous, self.sequential = [], None, False

    def _arranged(self) -> list[Node]:
        if self.sequential or self.macros.order_counts:
            macros.order_all(self.nodes)
        return sorted(self.nodes, key=Node.extent)

    def _statement(self, tokens: list[Token], comments: list[Token]) -> None:
        first, letter = tokens[0], tokens[0].text
        if first.kind in ("define", "directive"):
            self.nodes += (self.macros.node(first), *(remark(token, free=True) for token in comments))
            return
        end = max(tokens[-1].end, comments[-1].end if comments else 0)
        if letter == "}" and self.loops and len(tokens) == 1:
            loop, outer = self.loops.pop()
            loop.children = [*loop.children, *self._arranged(), *map(remark, comments)]
            loop.span, self.nodes, self.previous = ((loop.span or self.span)[0], end), outer, None
            return
        if letter == "i":
            node = self._note(tokens)
        else:
            kind = "loop" if letter == "{" else _KINDS.get(letter, "control")
            node = Node(kind, {"letter": letter if kind in ("control", "end") else None, VALUE: _fields(tokens[1:])})
            if kind == "table" and len(tokens) > 2:
                node.fields = {"number": _value(tokens[1]), "start": _value(tokens[2]), VALUE: _fields(tokens[3:])}
                node.key, node.lane = "number", ("table", _value(tokens[1]), _value(tokens[2]))
            elif kind in ("tempo", "loop"):
                node.lane = "tempo" if kind == "tempo" else FREE
            unknown = first.kind != "letter" or any(token.text in (".", "+") for token in tokens)
            self.sequential = (
                self.sequential or unknown or letter in _SEQUENTIAL or (letter == "r" and self._has_notes())
            )
            self.previous = None
        node.span, node.children = (first.start, end), [remark(token) for token in comments] or ()
        self.nodes.append(node)
        if letter == "{":
            self.loops.append((node, self.nodes))
            self.source.check_depth(len(self.loops), first.start)
            self.nodes = []
        elif node.kind == "end" and not self.loops:
            self._end_section()
        elif node.kind == "end":
            self.sequential = True

    def _has_notes(self) -> bool:
        return any(node.kind == "note" for node in self.nodes)

    def _note(self, tokens: list[Token]) -> Node:
        values = [_value(token) for token in tokens[1:]]
        last = self.previous
        same = last is not None and bool(values) and _instrument(values[0]) in (".", _instrument(last.values[0]))
        carried = last.values if last and same else []
        if values[-1:] == ["!"]:
            del values[-1]
        else:
            values += ["."] * (len(carried) - len(values))
        follows = len(values) > 1 and (values[1] == "+" or (values[1] == "." and bool(last and same and last.follows)))
        if follows:
            known = len(carried) > 2 and isinstance(carried[1], Decimal) and isinstance(carried[2], Decimal)
            values[1] = carried[1] + abs(carried[2]) if known else "+"
        elif len(tokens) > 2 and tokens[2].kind == "relative" and last and len(last.values) > 1:
            step = operand(tokens[2].text[1:])
            if isinstance(step, Decimal) and isinstance(last.values[1], Decimal):
                values[1] = last.values[1] + step
        if "." in values:
            values = [carried[n] if value == "." and n < len(carried) else value for n, value in enumerate(values)]
        # What cannot be worked out depends on the note before it.
        self.sequential = self.sequential or any(type(v) is str and v[0] in ".+^" for v in values)
        if last and not same and 0 < len(values) < len(last.values):
            self.sequential = self.sequential or any(str(v)[0] in "$[" for v in (values[0], last.values[0]))
        self.previous = _Previous(values, follows) if values else None
        fields = {_field_name(n): value for n, value in enumerate(values)}
        spans = partial(_note_spans, self.source, tokens[0].end, tokens[-1].end, len(values))
        written = self.source.text[tokens[0].start : tokens[-1].end]
        return Node("note", fields, spans=spans, lane=FREE, derived=_derived(len(values)), meta=written)


def section(children: list[Node]) -> Node:
    spans = [node.span for node in children if node.span]
    return Node("section", children=children, span=(spans[0][0], max(span[1] for span in spans)), weight=0)


def _note_spans(source: Source, start: int, end: int, count: int) -> dict[str, Range]:
    """A field that is left off lies at the end of the line."""
    tokens = (token for token in _LEXER.scan(source.text, start, end) if token.kind not in ("comment", "newline"))
    spans = [token.span for token in tokens if token.text != "\\"]
    return {_field_name(n): spans[n] if n < len(spans) else (end, end) for n in range(count)}


def _instrument(value: Any) -> Any:
    """A fraction tells apart the notes of one instrument."""
    return int(value) if isinstance(value, Decimal) else value


def _value(token: Token) -> Any:
    if token.kind == "number":
        return _number(token.text)
    if token.kind == "expression":
        parts = (value_of(part) for part in _EXPRESSION.scan(token.text))
        return " ".join(_plain(part) if isinstance(part, Decimal) else show(part) for part in parts)
    return "<" if token.text == ">" else value_of(token)


_number = lru_cache(maxsize=4096)(operand)


def _plain(value: Decimal) -> str:
    text = show(value)
    return text.rstrip("0").rstrip(".") if "." in text and "E" not in text else text


def _fields(tokens: list[Token]) -> Any:
    return as_tokens(token._replace(text=_value(token)) if token.kind == "expression" else token for token in tokens)


def align(old: Node, new: Node) -> tuple[Node, Node]:
    new = _recut(old, new)
    if not old.children or len(old.children) != len(new.children):
        return old, new
    a, b = zip(*map(_pair_shifted, old.children, new.children), strict=True)
    return old.replace(children=a), new.replace(children=b)


def _pair_shifted(old: Node, new: Node) -> tuple[Node, Node]:
    """Pair the notes that an earlier edit has shifted, which may now look just like their neighbours did."""
    a, b = ([node for node in side.children if node.kind == "note"] for side in (old, new))
    tail = common_ends([node.find_note(str) for node in a], [node.find_note(str) for node in b])[1]
    shifted = [(a[-n], b[-n]) for n in range(1, tail + 1) if a[-n].fields != b[-n].fields]
    if not shifted or Counter(tuple(n.fields.values()) for n in a) == Counter(tuple(n.fields.values()) for n in b):
        return old, new
    # Equal content is matched before `pairing`, so each pair also shares a field that no other note has.
    marked = {
        node: [node.restated(fields={**node.fields, "shifted": n}, pairing=n)]
        for n, pair in enumerate(shifted)
        for node in pair
    }
    return old.substituted(marked), new.substituted(marked)


def _recut(old: Node, new: Node) -> Node:
    """Cut the edited sections as the original's are, so that a lost or added s is one change."""
    a, b = old.children, list(new.children)
    if abs(len(a) - len(b)) != 1:
        return new
    for n, (before, after) in enumerate(zip(a, b, strict=False)):
        size = len(before.children)
        if len(b) < len(a) and len(after.children) == size + len(a[n + 1].children) - 1 and size > 1:
            b[n : n + 1] = section(list(after.children[: size - 1])), section(list(after.children[size - 1 :]))
        elif len(b) > len(a) and len(after.children) + len(b[n + 1].children) == size + 1:
            b[n : n + 2] = [section([*after.children, *b[n + 1].children])]
        else:
            continue
        # Whatever the cut, the two scores must still differ by an s.
        return new.replace(children=b) if _ends(a) != _ends(b) else new
    return new


def _ends(sections: Any) -> int:
    return sum(node.kind == "end" for one in sections for node in one.children)
