"""Judges the syntax of C and C++, whose grammars know no preprocessor and forgive too much.

A file is judged as a compiler might see it: without directives, with one branch of each `#if` at a time, and without
the macros that stand for syntax. That text serves only to find faults. All content is read from the real one.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable
from typing import NamedTuple

from tree_sitter import Node as Syntax

from docfidelity.readers.code.c.conditionals import Conditionals, overwritten
from docfidelity.readers.code.c.macros import Macros, Uses
from docfidelity.readers.code.c.scan import KEYWORDS
from docfidelity.readers.code.c.semicolons import unended_lines
from docfidelity.readers.code.faults import Fault, faults

__all__ = ["Habits", "branch_faults", "c_faults"]

# What is sound in C, C++ or Qt's dialect, and unknown to the grammars. The text of each group may be left out.
_BEYOND_THE_GRAMMAR = re.compile(
    r"""
    \( ( [\w:<>]++(?<=::) ) \*\w*+\) | (?:->|\.) (\*) (?=\w)            # a pointer to a member, and its use
    | \w (\s*+=\s*+\{\s*+\}) (?=\s*+[,)]) | [*&] ([ ]++=[ ]*+nullptr)     # some default arguments
    | \) (\s*+=\s*+delete) \s*+;
    | \boperato (r\s*+[-+*/=!<>\[\]]++) (?=\s*+\()                      # a call of an operator, as a plain name
    | \benum (\s*+:[\w:\s]++) \{ | [;{]\s*+(\w++[ ]++:[ ]*+\d++;)       # an enum and a bit-field without a name
    | \bnew\s[\w:<> ]++ (\*++) \s*+\[                                   # an array of pointers
    | \b ((?:extern\s++)?template) \s++(?:class|struct)\s               # an explicit instantiation
    | \b(?:public|protected|private) (\s++(?:slots|Q_SLOTS)) \s*+:
    | \b((?:signals|Q_SIGNALS)\s*+:)(?!:) | \b(emit)[ ]\w
    """,
    re.VERBOSE,
)
_NEXT_WORD = re.compile(r"\s*+([A-Za-z_]\w*+)")
_OBJECTIVE_C = re.compile(r"^@(?:interface|protocol|class|end)\b", re.MULTILINE)


class Habits(NamedTuple):
    """What an original shows of its dialect. An edit is judged by that."""

    macros: Uses
    is_objective_c: bool
    """Its headers end in `.h` too. Only their brackets are checked."""


def c_faults(
    root: Syntax, text: str, parse: Callable[[str], Syntax], like: Habits | None
) -> tuple[list[Fault], Habits]:
    """Return a file's faults, and its habits. `like` are those of an edit's original."""
    conditionals = Conditionals(text)
    code = conditionals.without_directives(text)
    macros = Macros(code, conditionals.defined, like.macros if like else None)
    code = overwritten(code, macros.replacements)
    code = overwritten(code, [(match.span(match.lastindex or 0), "") for match in _BEYOND_THE_GRAMMAR.finditer(code)])
    # A fault that several choices share counts once.
    distinct = Counter(Fault(reason, span, reason) for reason, span in conditionals.unpaired)
    for choice in conditionals.choices(code):
        distinct |= Counter(Fault("a ';' or a ',' is missing", (at, at), "unended") for at in unended_lines(choice))
        distinct |= Counter(faults(parse(choice), text) if root.has_error else ())
    every = sorted(distinct.elements(), key=lambda fault: fault.span)
    habits = Habits(frozenset(macros.uses), _OBJECTIVE_C.search(code) is not None)
    if (like or habits).is_objective_c:
        every = [fault for fault in every if fault.sort.startswith("unpaired")]
    return _once_each(every, code), habits


def branch_faults(text: str, parse: Callable[[str], Syntax]) -> list[Fault]:
    """Return the faults in all branches of the conditionals of C#, which has no macros."""
    conditionals = Conditionals(text)
    distinct = Counter(faults(parse(text), text))
    for choice in conditionals.choices(conditionals.without_directives(text)):
        distinct |= Counter(faults(parse(choice), text))
    return list(distinct.elements())


def _once_each(every: list[Fault], code: str) -> list[Fault]:
    """Faults of one sort before the same name are one, so that an edit may use again what the original is misread in.

    A missing semicolon that the grammar has noticed too is one as well.
    """
    unended = [*(fault.span[0] for fault in every if fault.sort == "unended"), len(code) + 1]
    firsts: dict[Hashable, Fault] = {}
    for n, fault in enumerate(every):
        word = _NEXT_WORD.match(code, fault.span[0])
        is_at_name = word and word[1] not in KEYWORDS and not fault.sort.startswith("unpaired")
        holds_unended = unended[bisect_left(unended, fault.span[0])] <= fault.span[1]
        if not (holds_unended and fault.sort in ("missing ;", "error")):
            firsts.setdefault((fault.sort, word[1]) if word and is_at_name else n, fault)
    return list(firsts.values())
