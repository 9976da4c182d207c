"""Python as tokens: finds comments, locates the items of a field, and reads what the interpreter cannot parse."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from keyword import iskeyword
from typing import Any

from docfidelity.core import VALUE, Node, Range, Severity, Source, Tokens, comment, common

# A literal after its prefix, in each of the four kinds of quotes. Only triple quotes hold a bare line break.
_STRING = (
    r'"""(?>[^"\\]++|\\[\s\S]|"(?!""))*+"""'
    r"|'''(?>[^'\\]++|\\[\s\S]|'(?!''))*+'''"
    r'|"(?!"")(?>[^"\\\n]++|\\[\s\S])*+"'
    r"|'(?!'')(?>[^'\\\n]++|\\[\s\S])*+'"
)
# Since Python 3.12, a replacement field may hold strings in the quotes of its own f-string.
FIELD = rf"""\{{(?>[^{{}}"'\n]++|(?<!:)(?:{_STRING})|\{{[^{{}}"'\n]*+\}})*+\}}"""
_NESTING = "|".join(
    rf"{q}(?:(?<=[fFtT].)|(?<=[fFtT][rR].))(?<!\w\w\w.)(?<![^\WrR][fFtT].)(?!{q}{q})"
    rf"(?>[^{q}\\{{\n]++|\\[^{{]|\\|\{{\{{|{FIELD})*+{q}"
    for q in "\"'"
)
STRING = f"{_NESTING}|{_STRING}"
_COMMENT = re.compile(rf"""(?=["'#])(?:{STRING}|(#.*))""")
_STRING_TOKEN = rf"(?:[rRbBuUfFtT]{{1,2}})?(?:{STRING})"
_NUMBER_TOKEN = r"0[xXoObB]\w++|(?:[0-9][0-9_]*+\.?[0-9_]*+|\.[0-9][0-9_]*+)(?:[eE][-+]?[0-9_]++)?[jJlL]?"
_OPERATOR = r"\.\.\.|->|<>|(?:\*\*|//|<<|>>|[-+*/%&|^@<>=:])=?|!=|[()\[\]{},.;~]"
_TOKEN = re.compile(
    rf"(?P<comment>#.*)|(?P<string>{_STRING_TOKEN})|(?P<newline>\n)|(?P<join>\\\n)|(?P<number>{_NUMBER_TOKEN})"
    rf"|(?P<word>\w++|{_OPERATOR})|(?P<stray>\S)"
)
_COMPUTING = re.compile(r"[-+*/%@<>&|^~]+=?|[=!]=|and|or|not|in|is|True|False|None|<number>|<string>")
_PLAIN_STRING = re.compile(r"""(\w*+)(["'])([^"'\n]*+)\2""")
_LEADING = frozenset({"print", "exec", "match", "case"})
_PAIRS = {")": "(", "]": "[", "}": "{"}


class Hint(str):
    """An item of an annotation. The program does not compute with it."""

    __slots__ = ()


class Tested(str):
    """An item of a condition inside an expression."""

    __slots__ = ()


class Code(Tokens):
    """An expression as canonical tokens, which are looked for in `region` of the text if they differ."""

    __slots__ = ("_region", "_text")

    def __init__(self, items: Sequence[Any], text: str, region: Range) -> None:
        super().__init__(items)
        self._text, self._region = text, region

    def __str__(self) -> str:
        spans = self._written()
        return self._text[spans[0][0] : spans[-1][1]]

    @property
    def span(self) -> Range:
        spans = self.spans
        return spans[0][0], spans[-1][1]

    @property
    def spans(self) -> Sequence[Range]:
        return super().spans or self._written()

    def moved(self, locate: Callable[[int], int]) -> Code:
        twin = Code(self.items, self._text, self._region)  # a notebook moves every one, and a copy is slow
        twin._spans = lambda: [(locate(start), locate(end)) for start, end in self.spans]
        return twin

    def _written(self) -> Sequence[Range]:
        shapes: list[str] = []
        places: list[Range] = []
        for match in _TOKEN.finditer(self._text, *self._region):
            kind = match.lastgroup or ""
            if kind == "string" and shapes[-1:] == ["<string>"]:
                places[-1] = places[-1][0], match.end()
            elif kind not in ("comment", "newline", "join"):
                shapes.append(f"<{kind}>" if kind in ("string", "number") else match[0])
                places.append(match.span())
        partner = dict(common(map(_shape, self.items), shapes))
        at = self._region[0]
        spans = []
        for n in range(len(self.items)):
            # Brackets that the text does without have no width.
            spans.append(places[partner[n]] if n in partner else (at, at))
            at = spans[-1][1]
        return spans

    def grade(self, removed: Sequence[Any], added: Sequence[Any]) -> Severity | None:
        return Severity.CRITICAL if any(map(_computes, (*removed, *added))) else None


def _shape(item: object) -> str:
    if not isinstance(item, str) or item[0].isdigit():
        return "<number>"
    return "<string>" if item[-1] in "'\"" else item


def _computes(item: object) -> bool:
    return type(item) is Tested or (type(item) is not Hint and _COMPUTING.fullmatch(_shape(item)) is not None)


def comment_spans(text: str, piece: Range) -> list[Range]:
    return [match.span() for match in _COMMENT.finditer(text, *piece) if match.lastindex] if "#" in text else []


def token_tree(source: Source) -> Node:
    """Return logical lines, nested by indentation. Raises if the text is not even made of Python's tokens."""
    root = Node("module", children=[], span=(0, len(source.text)), weight=0)
    blocks: list[tuple[int, Node]] = [(-1, root)]
    for node in _logical_lines(source):
        assert node.span
        parent = blocks[-1][1]
        if node.kind == "line":
            margin = source.text[source.text.rfind("\n", 0, node.span[0]) + 1 : node.span[0]]
            indent = len(margin.expandtabs())
            while blocks[-1][0] >= indent:
                blocks.pop()
            parent = blocks[-1][1]
            if parent is not root and parent.fields[VALUE].items[-1] != ":":
                raise source.error("unexpected indent", node.span[0])
            for _, outer in blocks[1:]:
                outer.span = outer.span and (outer.span[0], node.span[1])
            blocks.append((indent, node))
            source.check_depth(len(blocks), node.span[0])
        else:
            parent = root
        assert isinstance(parent.children, list)
        parent.children.append(node)
    return root


def _spelled(tokens: list[str]) -> list[str]:
    """Undo what a formatter does where that is safe without a grammar: quotes, and a comma after the last item."""
    spelled: list[str] = []
    spare: list[bool] = []  # for each open bracket, whether a last comma in it could not make a tuple of one
    for token, following in zip(tokens, [*tokens[1:], ""], strict=True):
        if token in ("(", "[", "{"):
            last = spelled[-1] if spelled else "="
            named = last in _PAIRS or (last.isidentifier() and not iskeyword(last) and last not in _LEADING)
            spare.append(token == "{" or named == (token == "("))
        elif token in _PAIRS:
            spare.pop()
        elif token == "," and spare:
            if spare[-1] and following in _PAIRS:
                continue
            spare[-1] = spare[-1] or "lambda" not in tokens
        elif plain := _PLAIN_STRING.fullmatch(token):
            token = f'{plain[1]}"{plain[3]}"'
        spelled.append(token)
    return spelled


def _logical_lines(source: Source) -> Iterator[Node]:
    text = source.text + "\n"
    tokens: list[re.Match[str]] = []
    brackets: list[re.Match[str]] = []
    for match in _TOKEN.finditer(text):
        kind, token = match.lastgroup, match[0]
        if kind == "stray" and not (token == "`" and not text.startswith("``", match.start())):
            raise source.error(f"unexpected {token!r}", match.start())
        if token in _PAIRS and (not brackets or brackets.pop()[0] != _PAIRS[token]):
            raise source.error(f"unmatched {token!r}", match.start())
        if token in ("(", "[", "{"):
            brackets.append(match)
        if kind == "comment":
            yield comment(token.lstrip("#"), match.span(), lane="comment")
        elif kind not in ("newline", "join"):
            tokens.append(match)
        elif kind == "newline" and tokens and not brackets:
            span = tokens[0].start(), tokens[-1].end()
            yield Node("line", {VALUE: Code(_spelled([one[0] for one in tokens]), source.text, span)}, [], span)
            tokens = []
    if brackets or tokens:
        raise source.error("the last statement never ends", (brackets or tokens)[0].start())
