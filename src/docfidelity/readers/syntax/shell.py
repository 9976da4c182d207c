"""Splits a shell command into words and operators. Nothing is expanded or run.

A word keeps its quotes, since they decide what the shell expands. Line continuations, and white space between words
and just inside parentheses, are dropped. ``"plain"`` becomes ``'plain'`` where the two mean the same. `shlex` would
drop the quotes and has no positions.
"""

from __future__ import annotations

import re
from functools import cache

from docfidelity.readers.syntax.lexing import Word

_CLOSERS = {"(": ")", "{": "}", '"': '"'}
_PLAIN_QUOTED = re.compile(r'"([^"\'$`\\!%]*+)"')
# Where one of these stands, a space beside an operator or a parenthesis may count, and so may the kind of quote.
_INTRICATE = re.compile(
    r"""
    =~ | [@?*+!]\(       # a regular expression, an extended pattern
    | \{\w++\}[<>] | ;&  # a named descriptor, a case that falls through
    | (?<![^\s=])\$"     # a string to translate
    | [&|<>;]\\\n[&|<>;]  # an operator that a continuation cuts in two
    """,
    re.VERBOSE,
)


def shell_words(
    text: str, start: int = 0, end: int | None = None, *, escape: str = "\\", whole_references: bool = False
) -> list[Word]:
    """Return the words and operators of ``text[start:end]``, with their offsets in `text`.

    A line end that is not escaped is the word "\\n", once for a run of blank lines. A quote that is never closed runs
    to the end. With `whole_references`, ``$(...)`` stays in one word with its inner spaces, as in a makefile.
    """
    end = len(text) if end is None else end
    piece = _pieces(escape).match
    continuation = escape + "\n"
    intricate = bool(_INTRICATE.search(text, start, end))
    words: list[Word] = []
    at = first = last = start
    parts: list[str] = []
    while at <= end:
        match = piece(text, at, end)
        kind, stop = (match.lastgroup, match.end()) if match else (None, end + 1)
        kind = "plain" if intricate and kind == "operator" else kind
        if kind in (None, "space", "operator", "newline"):
            if parts:
                words.append(Word("".join(parts), first, last))
                parts = []
            if kind == "operator" or (kind == "newline" and words and words[-1].text != "\n"):
                words.append(Word(text[at:stop], at, stop))
        elif kind != "continuation":
            if kind == "opening" and (whole_references or text[at:stop] != "$("):
                stop = _nested_end(text, stop, end, escape)
            part = text[at:stop]
            if kind == "opening":
                part = part.replace(continuation, "")
                part = f"'{plain[1]}'" if not intricate and (plain := _PLAIN_QUOTED.fullmatch(part)) else part
            first, last = first if parts else at, stop
            parts.append(part)
        at = stop
    words = words[:-1] if words and words[-1].text == "\n" else words
    return words if whole_references or intricate or text.find("(", start, end) < 0 else _closed_up(words)


def _closed_up(words: list[Word]) -> list[Word]:
    """Drop the white space just inside parentheses, unless it keeps two of them apart."""
    runs: list[list[Word]] = []
    for word in words:
        last = runs[-1][-1].text if runs else ""
        opens = last.endswith("(") and last[-2:-1] not in ("\\", "<", ">") and word.text[0] not in "(#\n;&|<>"
        closes = word.text[0] == ")" and last[-1:] not in ")\n;&|<>"
        runs[-1].append(word) if opens or closes else runs.append([word])
    return [Word("".join(word.text for word in run), run[0].start, run[-1].end) for run in runs]


@cache
def _pieces(escape: str) -> re.Pattern[str]:
    mark = re.escape(escape)
    return re.compile(
        rf"""(?P<space>[ \t]++)|(?P<newline>\n)|(?P<continuation>{mark}\n)
        |(?P<operator>(?:(?<![^\s;&|])[0-9]{{1,9}})?(?:<<[<-]?|>>|[<>]&|>\||<>|[<>]\(?)|&&|\|[|&]?|;;?|&>{{0,2}})
        |(?P<opening>"|\$[({{])
        |(?P<plain>[^ \t\n"'$;&|<>{mark}]++|\$'(?>[^'\\]|\\.)*+'|'[^']*+'?|{mark}.|\$\$(?![({{])|.)""",
        re.VERBOSE | re.DOTALL,
    )


def _nested_end(text: str, at: int, end: int, escape: str) -> int:
    """Return the offset after the mark that closes the quote or bracket just before `at`."""
    waiting = [_CLOSERS[text[at - 1]]]
    for match in _marks(escape).finditer(text, at, end):
        mark = match[0]
        if mark == waiting[-1]:
            waiting.pop()
            if not waiting:
                return match.end()
        elif mark in ("$(", "${") or (waiting[-1] != '"' and mark in ("(", "{") and _CLOSERS[mark] == waiting[-1]):
            waiting.append(_CLOSERS[mark[-1]])
    return end


@cache
def _marks(escape: str) -> re.Pattern[str]:
    return re.compile(rf'{re.escape(escape)}["$\\`]|\$?[({{]|[)}}"]')
