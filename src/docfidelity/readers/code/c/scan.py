"""Goes through the tokens of C or C++, and knows where each statement starts and what sort of block holds it."""

from __future__ import annotations

import enum
import re

from docfidelity.readers.code.language import names

COMMENT = r"//(?>\\\n|.)*+|/\*(?s:.*?)(?:\*/|\Z)"
_RAW_STRING = r"""R"(?P<fence>[^\s()\\]{0,16})\((?s:.*?)(?:\)(?P=fence)"|\Z)"""
LITERAL = rf"""(?:u8|[uUL])?(?:{_RAW_STRING}|"(?>[^"\\\n]|\\[\s\S])*+"|'(?>[^'\\\n]|\\.)*+')"""
_TOKEN = re.compile(rf"(?P<comment>{COMMENT})|{LITERAL}|\d[\w'.]*+|\w++|::|->|&&|\+\+|--|[=!]=|\S")

TYPES = names("void char short int long float double signed unsigned bool auto")
TAGS = names("struct class union enum")
QUALIFIERS = names("""
    const volatile static extern inline register restrict typedef virtual explicit friend mutable constexpr consteval
    constinit thread_local typename noexcept override final __inline __inline__ __restrict __restrict__ __extension__
""")
_CONTROLS = names("if while for switch catch")
_LABELS = names("case default public private protected")
STATEMENTS = _CONTROLS | _LABELS | names("else do try return break continue goto throw namespace template using")
OPERATORS = names("and or xor not bitand bitor not_eq new delete sizeof co_return co_await co_yield requires")
KEYWORDS = TYPES | TAGS | QUALIFIERS | STATEMENTS | OPERATORS
STARS = ("*", "&", "&&")
DECLARING = TYPES | TAGS | QUALIFIERS | frozenset(STARS)
"""What a declaration has besides names."""
_WIDEST_INDENT = 1000
REACH = 60  # tokens of a statement's head, or of a template's arguments, that are looked at


class Scope(enum.Enum):
    FILE = enum.auto()
    """Or a namespace."""
    TYPE = enum.auto()
    FUNCTION = enum.auto()
    ENUM = enum.auto()
    VALUES = enum.auto()

    @property
    def declares(self) -> bool:
        return self is Scope.FILE or self is Scope.TYPE

    @property
    def lists(self) -> bool:
        return self is Scope.ENUM or self is Scope.VALUES


class Scan:
    """The text has no directives. Throughout, `n` is the position of a token."""

    def __init__(self, text: str) -> None:
        self._text = text
        matches = [match for match in _TOKEN.finditer(text) if match.lastgroup != "comment"]
        self.count = len(matches)
        # The empty tokens at the end spare every look ahead, and a look back from the start, a test of the bounds.
        self.tokens = [match[0] for match in matches] + [""] * 5
        self.spans = [match.span() for match in matches] + [(len(text), len(text))] * 5
        self.partners = _partners(self.tokens)
        """For each parenthesis, the position of the other."""
        self.passed_over: set[int] = set()
        self.start = 0
        """Where the statement, or the item of a list, starts that holds the current token."""
        self.scope = self.closed = Scope.FILE
        """The block that holds the current token, and the last one that ended."""
        self._outer: list[Scope] = []

    def step(self, n: int) -> None:
        """Go past a token."""
        token, first = self.tokens[n], self.tokens[self.start]
        if token == "{":
            self._outer.append(self.scope)
            self.scope = self._opened(self.head(n))
        elif token == "}" and self._outer:
            self.closed, self.scope = self.scope, self._outer.pop()
        if token == ":":
            ends = first in _LABELS or n == self.start + 1
        elif token == ")":
            ends = first in _CONTROLS and self.partners.get(n) in (self.start + 1, self.start + 2)
        else:
            ends = token in (";", "{", "}", "else", "do") or (token == "," and self.scope.lists)
        if ends:
            self.start = n + 1

    def _opened(self, head: list[str]) -> Scope:
        if not head:
            return Scope.VALUES if self.scope.lists else Scope.FUNCTION
        if head[-1] in ("=", ",", "(", "return"):
            return Scope.VALUES
        if ")" in head or head[-1] in ("]", "try"):
            return Scope.FUNCTION
        if not TAGS.isdisjoint(head):
            return Scope.ENUM if "enum" in head else Scope.TYPE
        return Scope.FILE if "namespace" in head or head[0] == "extern" else Scope.VALUES

    def head(self, n: int) -> list[str]:
        """Return the tokens of the statement before one."""
        return [self.tokens[at] for at in range(max(self.start, n - REACH), n) if at not in self.passed_over]

    def is_name(self, n: int) -> bool:
        return self.tokens[n].isidentifier() and self.tokens[n] not in KEYWORDS

    def starts_line(self, n: int) -> bool:
        return self._text.find("\n", self.spans[n - 1][1], self.spans[n][0]) >= 0

    def column(self, n: int) -> int:
        start = self.spans[n][0]
        return start - self._text.rfind("\n", max(start - _WIDEST_INDENT, 0), start)

    def after_call(self, name: int) -> int:
        """Return the position after a name and its arguments, if it has any."""
        return max(self.partners.get(name + 1, name), name) + 1

    def after_name(self, n: int) -> int:
        """Return the position after a name such as `a::b<c>::d`."""
        while True:
            n = self.after_template(n + 1)
            if self.tokens[n] != "::" or not self.tokens[n + 1].isidentifier():
                return n
            n += 1

    def after_template(self, n: int) -> int:
        """Return the position after the arguments of a template, if any start there."""
        depth = 0
        for at, token in enumerate(self.tokens[n : n + REACH] if self.tokens[n] == "<" else (), n):
            depth += (token == "<") - (token == ">")
            if not depth or token in (";", "{", "}"):
                return n if depth else at + 1
        return n


def _partners(tokens: list[str]) -> dict[int, int]:
    partners, opened = {}, []
    for n, token in enumerate(tokens):
        if token == "(":
            opened.append(n)
        elif token == ")" and opened:
            partners[n] = opener = opened.pop()
            partners[opener] = n
    return partners
