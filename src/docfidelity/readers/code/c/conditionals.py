"""Stands in for C's preprocessor, as far as syntax goes: which lines a compiler may see together."""

from __future__ import annotations

import re
from collections.abc import Iterator

import attrs

from docfidelity.core import Range
from docfidelity.readers.code.c.scan import COMMENT, LITERAL

_DIRECTIVE = re.compile(
    rf"""
    {COMMENT} | {LITERAL} | \d[\w']*+
    | ^[ \t]*+ (?P<line> \#[ \t]*+ (?P<keyword> \w*+ )
        (?P<rest> (?> \\\n | /\*(?s:.*?)(?:\*/|\Z) | //.* | "(?>[^"\\\n]|\\.)*+" | . )*+ ) )
    """,
    re.VERBOSE | re.MULTILINE,
)
_NOISE = re.compile(rf"{COMMENT}|[\s\\()]|\bdefined\b")
_NAME = re.compile(r"\w+")
_MOST_CHOICES = 24  # each costs a parse, and only a long chain of `#elif` needs more
_MOST_TESTS = 100  # that lead to one branch; it keeps the work linear

_Outcomes = dict[str, bool]


@attrs.define
class _Branch:
    opening: Range
    needs: _Outcomes | None
    """What each test must give for a compiler to see the branch. None if none ever does."""
    otherwise: _Outcomes | None
    """The same for the rest of its chain."""
    is_last: bool = False
    end: int = 0


class Conditionals:
    def __init__(self, text: str) -> None:
        self._directives: list[Range] = []
        self._branches: list[_Branch] = []
        self._open = [_Branch((0, 0), {"0": False, "1": True}, None, is_last=True)]
        self.defined: dict[str, str] = {}
        """The body of each macro."""
        self.unpaired: list[tuple[str, Range]] = []
        for directive in _DIRECTIVE.finditer(text):
            if directive["line"]:
                self._read(directive)
        for branch in self._open[1:]:
            branch.end = len(text)
            self.unpaired.append(("an #if has no #endif", branch.opening))

    def _read(self, directive: re.Match[str]) -> None:
        keyword, rest, span = directive["keyword"], directive["rest"], directive.span("line")
        self._directives.append(span)
        if keyword == "define" and (name := _NAME.search(rest)):
            self.defined[name[0]] = _NOISE.sub("", rest[name.end() :])
        elif keyword in ("if", "ifdef", "ifndef"):
            self._begin(directive, self._open[-1].needs)
        elif keyword in ("elif", "elifdef", "elifndef", "else", "endif"):
            if len(self._open) == 1 or (self._open[-1].is_last and keyword != "endif"):
                self.unpaired.append((f"an #{keyword} has no #if", span))
                return
            ended = self._open.pop()
            ended.end = span[0]
            if keyword != "endif":
                self._begin(directive, ended.otherwise)

    def _begin(self, directive: re.Match[str], given: _Outcomes | None) -> None:
        keyword, span = directive["keyword"], directive.span("line")
        if keyword == "else":
            branch = _Branch(span, given, None, is_last=True)
        else:
            test = _NOISE.sub("", directive["rest"])
            is_negated = re.fullmatch(r"!\w+", test) is not None
            test, holds = test[is_negated:], is_negated == keyword.endswith("ndef")
            branch = _Branch(span, _with(given, test, holds), _with(given, test, not holds))
        self._branches.append(branch)
        self._open.append(branch)

    def without_directives(self, text: str) -> str:
        return overwritten(text, [(span, "") for span in self._directives])

    def choices(self, text: str) -> Iterator[str]:
        """Yield a text with one branch of each chain and spaces for the others, until each has been in one."""
        unseen = [branch.needs for branch in self._branches if branch.needs]
        for _ in range(_MOST_CHOICES):
            outcomes: _Outcomes = {}
            for needs in (*unseen, *(branch.needs for branch in self._branches if branch.needs)):
                if all(outcomes.get(test, outcome) == outcome for test, outcome in needs.items()):
                    outcomes.update(needs)
            left_out = [one for one in self._branches if not (one.needs and one.needs.items() <= outcomes.items())]
            yield overwritten(text, [((branch.opening[1], branch.end), "") for branch in left_out])
            if not (unseen := [needs for needs in unseen if not needs.items() <= outcomes.items()]):
                return


def _with(given: _Outcomes | None, test: str, outcome: bool) -> _Outcomes | None:
    is_possible = given is not None and given.get(test, outcome) == outcome and len(given) < _MOST_TESTS
    return {**given, test: outcome} if given and is_possible else None


def overwritten(text: str, replacements: list[tuple[Range, str]]) -> str:
    """Return a text with others in some places, padded with spaces. Of two places that overlap, the first holds."""
    parts: list[str] = []
    done = 0
    for (start, end), replacement in sorted(replacements):
        if start >= done:
            lines = text[start + len(replacement) : end].split("\n")
            parts += text[done:start], replacement, "\n".join([" " * len(line) for line in lines])
            done = end
    return "".join([*parts, text[done:]])
