"""Takes the macros that stand for syntax out of C and C++, so that the rest can be judged.

Nothing is expanded. A name is taken for such a macro where it looks like one and no ordinary name could stand:
`API int f()`, `"%" PRId64`, `EACH(item, list) {`, or `DECLARE(a)` without a semicolon. A lost semicolon or comma
looks the same, so an edit is held to its original's `Uses`.
"""

from __future__ import annotations

import enum
import re
from itertools import pairwise
from typing import NamedTuple

from docfidelity.core import Range
from docfidelity.readers.code.c.scan import DECLARING, KEYWORDS, REACH, STARS, STATEMENTS, TAGS, TYPES, Scan
from docfidelity.readers.code.language import names

_MACRO = re.compile(r"(?!NULL\Z)(?:\w*_[A-Z]{3}\w*|_*[A-Z][A-Z0-9_]{2,}|_[A-Z_]\w+|(?:PRI|SCN)[a-zX]\w+)")
_RESERVED_FUNCTION = re.compile(
    r"\b__(?!declspec)[a-z]\w*+(?=\s*+\((?!\())"
)  # unlike `__init` and `__attribute__((a))`
_LOOP = re.compile(r"each|iter|loop")
_COMPARISONS = names("== != < <= > >=")
_AFTER_PARAMETERS = names("const noexcept override final & &&")
_OPEN_STATEMENTS = ("", "}", "~", "::", "*", "(", "++", "--")  # as words do


class _Use(enum.Enum):
    PREFIX = enum.auto()
    """It stands for a statement, the head of a loop, or an attribute before a name."""
    SUFFIX = enum.auto()
    """It stands after a declarator."""
    PLAIN = enum.auto()
    """It is the type of a declaration, or a semicolon or a comma follows it."""
    JOINED = enum.auto()
    """It touches a string."""
    LISTED = enum.auto()
    """A comma parts it from a string."""
    EMPTY = enum.auto()
    """One of its arguments is left out."""


Uses = frozenset[tuple[str, _Use]]
"""How a file uses each name that may be a macro."""


class _Name(NamedTuple):
    """A name in a declaration, by the positions of its first token and of the one after it."""

    first: int
    stop: int
    is_starred: bool


class Macros:
    """Scans a text without directives. `defined` has the body of each macro that the file itself defines."""

    def __init__(self, text: str, defined: dict[str, str], like: Uses | None) -> None:
        self._scan, self._defined, self._like = Scan(text), defined, like
        self._tokens, self._taken = self._scan.tokens, self._scan.passed_over
        self._macros = {token for token in set(self._tokens) if token in defined or _MACRO.fullmatch(token)}
        self._macros -= KEYWORDS | set(_RESERVED_FUNCTION.findall(text))
        self.uses: set[tuple[str, _Use]] = set()
        self.replacements: list[tuple[Range, str]] = []
        """What to put in some places, padded with spaces."""
        for n in range(self._scan.count):
            if n not in self._taken:
                self._read(n)

    def _read(self, n: int) -> None:
        scan, token = self._scan, self._tokens[n]
        if n == scan.start and scan.is_name(n):
            self._statement(n)
        if n in self._taken:
            scan.start = scan.after_call(n) + (self._tokens[scan.after_call(n)] == ":")
            return
        if token.isidentifier() and (n == scan.start or self._tokens[n - 1] in ("(", ",", ">", '"C"')):
            self._declaration(n)
        if token in self._macros and n not in self._taken:
            self._elsewhere(n)
        elif token == "(":
            self._arguments(n)
        scan.step(n)

    def _may(self, n: int, use: _Use = _Use.PREFIX, unless: _Use = _Use.PLAIN) -> bool:
        """Whether a name may be used so. It may not if the original uses it only in the other way."""
        return self._is_known(n, use) or (self._tokens[n], unless) not in (self._like or ())

    def _is_known(self, n: int, use: _Use = _Use.PREFIX) -> bool:
        """Whether the original uses a name so too, or its definition is a whole statement."""
        name = self._tokens[n]
        return self._like is None or (name, use) in self._like or self._defined.get(name, "").endswith((";", "}", "{"))

    def _take(self, first: int, stop: int, stand_in: str = "", use: _Use | None = _Use.PREFIX) -> None:
        """Put something else in the place of some tokens."""
        start, end = self._scan.spans[first][0], self._scan.spans[stop - 1][1]
        if len(stand_in) <= end - start:
            self.replacements.append(((start, end), stand_in))
        self._taken.update(range(first, stop))
        if use:
            self.uses.add((self._tokens[first], use))

    def _statement(self, n: int) -> None:
        """Take a macro that is a whole statement, the head of one, or a label."""
        scan, name, after = self._scan, self._tokens[n], self._scan.after_call(n)
        follower, is_call, is_macro = self._tokens[after], after > n + 1, name in self._macros
        if not (is_macro or is_call) or not self._may(n):
            return
        if scan.scope.lists:
            if is_macro and is_call and (follower == "}" or follower.isidentifier()):
                self._take(n, after)
        elif scan.scope.declares:
            if is_macro and is_call and follower == "{":
                self._take(n, after, "q q()")
            elif is_macro and self._stands_alone(after) and not self._lacks_type(after):
                self._take(n, after)
        elif not is_macro:
            if (follower == "{" and self._is_known(n)) or (_LOOP.search(name) and self._is_body(after)):
                self._take(n, after)
        elif is_call and follower == ":":
            self._take(n, after + 1)
        elif (is_call and self._is_body(after)) or follower == "{" or (self._stands_alone(after) and self._is_known(n)):
            self._take(n, after)

    def _stands_alone(self, after: int) -> bool:
        follower = self._tokens[after]
        if follower in ("", "}") or follower in STATEMENTS:
            return True
        return (follower in _OPEN_STATEMENTS or follower.isidentifier()) and self._scan.starts_line(after)

    def _is_body(self, n: int) -> bool:
        """Whether the body of a loop starts at a token: a block, or a statement on the same line or further in."""
        scan = self._scan
        is_variable = self._tokens[n + 1] in ("=", ";") and not scan.starts_line(n)  # as in `LIST_OF(int) a;`
        if is_variable or not self._tokens[n].isidentifier():
            return self._tokens[n] == "{"
        return scan.column(n) > scan.column(scan.start)

    def _lacks_type(self, n: int) -> bool:
        """Whether a declaration starts with its name, so that the macro on the line before is its type."""
        is_name = self._scan.is_name(n) and self._tokens[n] not in self._macros
        return self._tokens[n] == "*" or (is_name and self._tokens[n + 1] in ("(", "=", ";", "["))

    def _declaration(self, n: int) -> None:
        """A declaration has a type and a name. Take the macros that it has beyond those."""
        declared, keywords, follower = self._declared(n)
        has_type = not TYPES.isdisjoint(keywords) or "explicit" in keywords  # a constructor needs none
        defines_type = not TAGS.isdisjoint(keywords) and follower in ("{", ":")
        surplus = len(declared) + has_type - (1 if defines_type else 2)
        is_product = keywords.issubset(STARS) and not any(a.stop == b.first for a, b in pairwise(declared))
        if surplus > 0 and not is_product:
            spare = [name for name in declared if self._is_attribute(name, is_first=name is declared[0])]
            # Between a star and the name, no type can stand.
            spare.sort(key=lambda name: (name is declared[-1], not name.is_starred, not self._is_known(name.first)))
            for name in spare[:surplus]:
                self._take(name.first, name.stop)
        elif not surplus and len(declared) == 2 and self._tokens[declared[0].first] in self._macros:
            self.uses.add((self._tokens[declared[0].first], _Use.PLAIN))
        kept = [name for name in declared if name.first not in self._taken]
        if len(kept) > 1 and not has_type and self._is_called_type(kept[0]):
            self._take(kept[0].first, kept[0].stop, "q")

    def _is_called_type(self, name: _Name) -> bool:
        """Whether a name is a type such as `LIST_OF(int)`, and no statement that has lost its semicolon."""
        goes_on = self._scan.scope.declares or not self._scan.starts_line(name.stop)
        return self._tokens[name.stop - 1] == ")" and goes_on and self._may(name.first)

    def _declared(self, n: int) -> tuple[list[_Name], set[str], str]:
        """Return the names from a token on, the keywords and stars among them, and the token after them."""
        declared, keywords = list[_Name](), set[str]()
        for _ in range(REACH):
            if self._scan.is_name(n) and n not in self._taken:
                declared.append(_Name(n, n := self._after_name(n), not keywords.isdisjoint(STARS)))
            elif self._tokens[n] in DECLARING:
                keywords.add(self._tokens[n])
                n += 1
            else:
                break
        return declared, keywords, self._tokens[n]

    def _is_attribute(self, name: _Name, *, is_first: bool) -> bool:
        scan, first = self._scan, name.first
        if name.stop not in (first + 1, scan.after_call(first)):
            return False
        if scan.starts_line(name.stop) and not scan.scope.declares:
            return False
        if self._tokens[first] in self._macros:
            return self._may(first)
        # zlib has `local void f()`.
        return is_first and not scan.starts_line(name.stop) and self._is_known(first)

    def _after_name(self, n: int) -> int:
        """In a declaration, a macro with arguments is one name."""
        after = self._scan.after_call(n)
        follower = self._tokens[after]
        goes_on = self._scan.is_name(after) or (follower in DECLARING and follower not in _AFTER_PARAMETERS)
        return after if self._tokens[n] in self._macros and after > n + 1 and goes_on else self._scan.after_name(n)

    def _elsewhere(self, n: int) -> None:
        """Take a macro beside a string, round a declarator or as a condition. Note any other use."""
        tokens, after = self._tokens, self._scan.after_call(n)
        name, before, follower = tokens[n], tokens[n - 1], tokens[after]
        if (before.endswith('"') and tokens[n - 2] != "extern") or follower.endswith('"'):
            is_statement = self._scan.starts_line(n) and after > n + 1 and not self._is_known(n, _Use.JOINED)
            if self._may(n, _Use.JOINED, unless=_Use.LISTED) and not is_statement:
                self._take(n, after, '""', _Use.JOINED)
        elif self._follows_declarator(n):
            is_new = self._may(n, _Use.SUFFIX) and self._may(n, _Use.SUFFIX, unless=_Use.PREFIX)
            if is_new or not self._scan.starts_line(n):
                self._take(n, after, use=_Use.SUFFIX)
        elif (before, follower, *tokens[after + 2 : after + 4]) == ("(", "*", ")", "("):
            self._take(n, after)  # `(WINAPI *handler)(int)`
        elif (tokens[n - 2] == "namespace" and before != "{") or (before == "namespace" and follower.isidentifier()):
            self._take(n, after)
        elif before in ("if", "while") and after > n + 1:
            self._take(n, after, "(q)", use=None)
        elif follower in (";", ","):
            self.uses.add((name, _Use.PLAIN))
        if (before == "," and tokens[n - 2].endswith('"')) or (follower == "," and tokens[after + 1].endswith('"')):
            self.uses.add((name, _Use.LISTED))

    def _follows_declarator(self, n: int) -> bool:
        scan = self._scan
        if not scan.scope.declares or not (
            self._tokens[n - 1] in (")", "]", "const", "noexcept") or n - 1 in self._taken
        ):
            return False
        follower, head = self._tokens[scan.after_call(n)], scan.head(n)
        is_last = follower in (";", "{", "=", ":") or follower in self._macros
        return is_last and ("=" not in head or "operator" in head) and (")" in head or "]" in head)

    def _arguments(self, opener: int) -> None:
        """A macro may be given a type, an operator, statements or nothing. Put a name in the place of each."""
        scan, tokens = self._scan, self._tokens
        if not scan.is_name(opener - 1) or opener not in scan.partners:
            return
        is_macro, closer = tokens[opener - 1] in self._macros, scan.partners[opener]
        first = n = opener + 1
        while first <= closer:
            if n < closer and tokens[n] != ",":
                n = max(scan.partners.get(n, n), n) + 1
                continue
            argument = tokens[first : min(n, first + REACH)]
            if argument and (_is_type_or_comparison(argument) or (is_macro and _is_no_expression(argument))):
                self._take(first, n, "q", use=None)
            elif is_macro and not argument and closer > opener + 1 and self._is_known(opener - 1, _Use.EMPTY):
                comma = n if n < closer else n - 1
                self._take(comma, comma + 1, use=None)
                self.uses.add((tokens[opener - 1], _Use.EMPTY))
            first = n = n + 1


def _is_type_or_comparison(tokens: list[str]) -> bool:
    """Whether an argument is a bare comparison, or a type that no expression looks like, as `char *` is."""
    if not tokens[0].isidentifier():
        return "".join(tokens) in _COMPARISONS
    own = [token for token in tokens if token not in KEYWORDS and token not in STARS]
    if not all(map(str.isidentifier, own)) or tokens == ["void"]:
        return False
    is_built_in = not TYPES.isdisjoint(tokens)
    return len(own) + is_built_in == 1 and (is_built_in or tokens[0] in TAGS or tokens[-1] in STARS)


def _is_no_expression(tokens: list[str]) -> bool:
    is_operator = not any(sign.isalnum() or sign in "\"'_" for token in tokens for sign in token)
    return is_operator or tokens[0] in KEYWORDS or (";" in tokens and "{" not in tokens)
