"""Finds the lines of C and C++ that have lost their semicolon.

The grammars forgive many of these, since they take `f(a) g(b);` for a declaration with a macro as its type, and do not
ask what can be assigned to. The text has no directives, and no macros that stand for syntax.
"""

from __future__ import annotations

from collections.abc import Iterator

from docfidelity.readers.code.c.scan import DECLARING, OPERATORS, REACH, STATEMENTS, TAGS, TYPES, Scan, Scope
from docfidelity.readers.code.language import names

_SUFFIXES = names("const volatile noexcept override final mutable asm try throw")
_TAKE_TYPES = names("decltype typeof alignas")


def unended_lines(text: str) -> Iterator[int]:
    """Yield the offset at which each lacks its semicolon, or its comma."""
    scan = Scan(text)
    for n in range(scan.count + 1):
        if n and scan.tokens[n - 1] not in (";", "{", ",") and scan.starts_line(n) and _runs_on(scan, n):
            yield scan.spans[n - 1][1]
            scan.start = n
        elif _is_name_beside_string(scan, n):
            yield scan.spans[n - 1][1]
        scan.step(n)


def _is_name_beside_string(scan: Scan, n: int) -> bool:
    """Whether a token and the one before it are a name and a string. A suffix and `extern "C"` are sound."""
    tokens = scan.tokens
    if tokens[n].startswith('"'):
        return scan.is_name(n - 1) and tokens[n - 1] != "operator"
    is_apart = tokens[n - 1].endswith('"') and scan.spans[n - 1][1] < scan.spans[n][0]
    return is_apart and scan.is_name(n) and tokens[n - 2] not in ("extern", "operator")


def _runs_on(scan: Scan, n: int) -> bool:
    """Whether a token cannot go on from the one before it."""
    before, token = scan.tokens[n - 1], scan.tokens[n]
    if before == "}":
        if scan.closed is Scope.VALUES:
            return _starts_anew(scan, n)
        return scan.closed in (Scope.TYPE, Scope.ENUM) and _declares(scan, n)
    if n == scan.start:
        return False
    if token == "*":
        return scan.scope is Scope.FUNCTION and _is_assigned_to(scan, n) and _ends_operand(scan, n)
    if token in ("(", "}"):
        return before[0].isdigit() if token == "(" else scan.tokens[scan.start] == "return"
    if token in STATEMENTS and scan.is_name(n - 1) and token not in _SUFFIXES:
        return True
    return _starts_anew(scan, n) and _ends_operand(scan, n)


def _starts_anew(scan: Scan, n: int) -> bool:
    """Whether a token is a word that no operand and no declarator can have after it."""
    token, following = scan.tokens[n], scan.tokens[n + 1]
    if token == "const":
        return following.isidentifier() and following not in _SUFFIXES
    if token in _SUFFIXES:
        return scan.scope is Scope.FUNCTION and token in ("asm", "try", "throw")
    return token.isidentifier() and (token not in OPERATORS or token in ("new", "delete"))


def _ends_operand(scan: Scan, n: int) -> bool:
    """Whether the tokens before one end an operand or a whole declarator."""
    tokens, before = scan.tokens, scan.tokens[n - 1]
    if before == ")":
        opener = scan.partners.get(n - 1, 0)
        is_call = scan.is_name(opener - 1) and tokens[opener - 1] not in _TAKE_TYPES
        is_template = tokens[opener - 1] == ">" and scan.spans[opener - 1][1] == scan.spans[opener][0]
        return (is_call or (is_template and scan.scope is Scope.FUNCTION)) and not _has_old_parameters(
            scan, opener, n - 1
        )
    if before == "]":
        return tokens[n - 2] not in ("[", "]")  # `delete[]` and attributes have more after them
    if before in ("const", "noexcept", "override", "final"):
        return tokens[n - 2] in (")", "const", "noexcept")
    if scan.is_name(n - 1):
        return "=" in scan.head(n)[-2:] or _is_declared(scan, n)
    return before in ("++", "--") or before[0].isdigit() or (before[-1] in "\"'" and tokens[n - 2] != "extern")


def _has_old_parameters(scan: Scan, opener: int, closer: int) -> bool:
    """Before C89, the types of a function's parameters came after the list of their names."""
    inner = range(opener + 1, closer)
    are_names = all(scan.tokens[at] == "," if (at - opener) % 2 == 0 else scan.is_name(at) for at in inner)
    return scan.scope is Scope.FILE and are_names and scan.tokens[opener + 1] in scan.tokens[closer : closer + REACH]


def _is_declared(scan: Scan, end: int) -> bool:
    """Whether the statement so far is just a type and a name."""
    n, count, has_type = scan.start, 0, False
    while n < end:
        token = scan.tokens[n]
        if scan.is_name(n):
            n, count = scan.after_name(n), count + 1
        elif token in DECLARING:
            n, has_type = n + 1, has_type or token in TYPES
        else:
            return False
    return n == end and count + has_type == 2


def _declares(scan: Scan, n: int) -> bool:
    """Whether a declaration of its own starts at a token, and not a variable of the type that has just ended."""
    token = scan.tokens[n]
    if scan.is_name(n):
        return scan.tokens[scan.after_name(n)].isidentifier()
    return token in TYPES or token in TAGS or token in STATEMENTS or token in ("", "typedef", "static", "extern")


def _is_assigned_to(scan: Scan, star: int) -> bool:
    """Whether a line starts as `*a->b = ...` does."""
    n = star + 1
    while scan.is_name(n) or scan.tokens[n] in ("*", ".", "->", "++", "--"):
        n += 1
    return scan.tokens[n] == "="
