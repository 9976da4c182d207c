"""Sound code that the grammars refuse, and something plainer for them to read in its place.

The tokens are still cut from the real text. So a stand-in loses nothing, unless it is a mark that may be spare.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable

from tree_sitter import Node as Syntax

from docfidelity.readers.code.faults import unread_nodes
from docfidelity.readers.code.language import StandIns

_NAME, _NOTHING = "q", " "
_MOST_ROUNDS = 3  # each costs a parse, and one fault seldom hides more than one other


def _table(patterns: dict[str, str]) -> StandIns:
    return [(re.compile(pattern, re.VERBOSE | re.MULTILINE), filler) for filler, pattern in patterns.items()]


SCRIPT = _table(
    {
        "|": r"& (?! [A-Za-z]\w*+; | \#\w++; )  # in the text and the attributes of JSX",
        _NAME: r"""
            (?<=typeof[ ]) import\([^()\n]*+\) | \bimport\([^()\n]*+\) (?=\.[A-Z])    # the type of a module
            | \bin(?=(?:stanceof)?[_\d])                                              # a name that starts as a keyword
            | \busing(?=\s*+[(=.;,)]) | \babstract(?=\??:) | \b(?:class|for)(?==) | \bcatch(?=[ ]as[ ])
        """,
        _NOTHING: r"""
            (?<=export[ ]) type(?=\s*+\*) | (?<=import[ ]) defer(?=\s*+\*)
            | (?: (?<=<) | (?<=,[ ]) ) (?:in[ ]out|in|out) (?=[ ][A-Z])               # variance
            | (?<=["'][ ]) with[ ]*+\{[^{}\n]*+\}                                     # the attributes of an export
        """,
    }
)
GO = _table({_NAME: r"\bnew(?=\()  # takes a value too"})
RUST = _table({_NAME: r"\bstr(?=!)", _NOTHING: r"\bsafe(?=[ ](?:fn|static)[ ])", "+": "~"})
JAVA = _table(
    {
        _NAME: r"\b(?:super|this)(?=\()  # need not come first in a constructor",
        _NOTHING: r"""
            (?<=import[ ]) module(?=[ ]\w) | @\w++(?=[ ]*+\.\.\.)
            | (?: (?<=instanceof[ ]) | (?<=case[ ]) ) (?>\w++\.)++ (?=\w++\()         # a qualified record pattern
        """,
    }
)
PHP = _table({_NOTHING: r"\(void\)"})
SHELL = _table(
    {
        _NAME: r"""
            (?<==[ ]) --?\* | (?<=[\s|]) [@!?+*]\([^()\s]*+\)                         # patterns
            | \\[()] | \$(?=[/\s|]) | \b\d++\#(?=\$)                                  # plain signs, and a number's base
        """,
        ">": "<(?=>)",
    }
)
_VALUE = (
    r"""(?> "(?>[^"\\\n]|\\.)*+" | '(?>[^'\\\n]|\\.)*+' | \((?>[^(){}]|\([^(){}]*+\))*+\) | /(?!\*) | [^;{}()"'/\n] )"""
)
CSS = _table(
    {
        _NAME: rf"""
            (?<=[\w*]:) {_VALUE}++ (?=[;}}])                  # a value, which the lexer checks
            | (?<=@page[ ]) :\w++ | (?<=[ ]) &(?=[ ]*+[{{,]) | (?<=-) \*(?=:) | \*(?=[a-z-]++:)
            | (?: (?<=@plugin[ ]) | (?<=@source[ ]) | (?<=@utility[ ]) | (?<=@custom-variant[ ]) ) {_VALUE}++
        """,
        "0": r"(?<=\d) \. (?=\d++%\s*+[{,])  # in keyframes",
        _NOTHING: r"""(?<=;) ; | (?<=\}) ; | (?<=["'][ ]) [is](?=\])""",
    }
)


def reread(root: Syntax, text: str, stand_ins: StandIns, parse: Callable[[str], Syntax]) -> Syntax:
    """Parse again with stand-ins on the lines where the grammar has failed, for as long as that helps."""
    unread = _unread_lines(root, text)
    for _ in range(_MOST_ROUNDS):
        plainer = text
        for pattern, filler in stand_ins if unread else ():
            plainer = _filled(plainer, pattern, filler, unread)
        if plainer == text:
            break
        candidate = parse(plainer)
        remaining = _unread_lines(candidate, plainer)
        if _size(remaining) >= _size(unread):
            break
        root, text, unread = candidate, plainer, remaining
    return root


def _unread_lines(root: Syntax, text: str) -> list[tuple[int, int]]:
    """Return where the lines of each fault end and start, in order. The cause may lie in the next line."""
    lines = []
    for node in unread_nodes(root) if root.has_error else ():
        end = text.find("\n", text.find("\n", node.end_byte) + 1 or len(text))
        lines.append((len(text) if end < 0 else end, text.rfind("\n", 0, node.start_byte) + 1))
    return sorted(lines)


def _size(lines: list[tuple[int, int]]) -> int:
    return sum(end - start for end, start in lines)


def _filled(text: str, pattern: re.Pattern[str], filler: str, lines: list[tuple[int, int]]) -> str:
    def stand_in(match: re.Match[str]) -> str:
        n = bisect_left(lines, (match.start(), 0))
        return filler * len(match[0]) if n < len(lines) and lines[n][1] <= match.start() else match[0]

    return pattern.sub(stand_in, text)
