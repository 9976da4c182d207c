"""Which tool a deck was written for. A wrong guess costs a good location, never a missed change."""

from __future__ import annotations

import enum
import re

from docfidelity.core import Source


class Dialect(enum.Enum):
    MARP = enum.auto()
    SLIDEV = enum.auto()
    PRESENTERM = enum.auto()
    REMARK = enum.auto()
    PLACED = enum.auto()
    """A deck exported from PowerPoint, with marks such as `[@(2,1) | 40pt]`."""
    PANDOC = enum.auto()
    PLAIN = enum.auto()


_FRONT = re.compile(r"---[ \t]*+\n((?:.*+\n)*?)---")
_IN_FRONT = {
    Dialect.MARP: r"(?m)^(?:marp: *+['\"]?true|_?paginate: *+(?:true|false|hold|skip)|headingDivider:)",
    Dialect.PLACED: r"(?m)^total_slides:",
    Dialect.PANDOC: r"(?m)(?:^format:|^output:|^ ++)\s{0,12}(?:\w+::)?(?:revealjs|beamer|pptx|\w+_presentation)\b",
    Dialect.REMARK: r"\bmoon_reader\b",
    Dialect.SLIDEV: r"(?m)^(?:drawings|highlighter|colorSchema|comark|mdc):|^theme: *+['\"]?(?:seriph|apple-basic)",
}
_IN_BODY = {
    Dialect.PRESENTERM: r"(?m)^<!--\s*+(?:end_slide\s*+-->|column_layout:)",
    Dialect.PLACED: r"@\( *+\d++ *+, *+\d++ *+\)[^\[\]\n]{0,12}\]",
    Dialect.SLIDEV: r"(?m)\n---\n(?:layout|transition|class|src|level|background):.*+\n(?:.++\n){0,12}?---$|^<v-click",
    Dialect.REMARK: r"(?m)^\?\?\?$|(?:\A|^---\n)class: *+(?:center|middle|inverse)",
    Dialect.PANDOC: r"(?m)^:{3,}+ *+\{?\.?(?:notes|incremental)\b",
    Dialect.MARP: r"(?m)^<!--\s*+(?:_class|_?paginate|_backgroundColor):|^!\[bg[ \]]",
}
_REVEAL = re.compile(r"(?m)<!-- *+\.(?:slide|element):|^(?:revealOptions|verticalSeparator):")
_HIDDEN = re.compile(r"(?ms)^[ \t]*+(```|~~~).*?(?:^[ \t]*+\1|\Z)|`[^`\n]++`")
_NAMED_A_DECK = re.compile(r"(?i)slide|deck|present|talk|lecture|pitch|keynote")
_SAID_IN_A_DECK = re.compile(r"(?im)^#+ *(?:slide \d|agenda\b|thank you\b|thanks!|questions\?|q ?& ?a\b)|^notes?:$")


def dialect_of(source: Source) -> Dialect:
    if front := _FRONT.match(source.head):
        for dialect, pattern in _IN_FRONT.items():
            if re.search(pattern, front[1]):
                return dialect
    body = without_code(source.head)
    signed = next((dialect for dialect, pattern in _IN_BODY.items() if re.search(pattern, body)), None)
    return signed or (Dialect.PANDOC if source.suffix in (".qmd", ".rmd") else Dialect.PLAIN)


def without_code(text: str) -> str:
    """Return the text in which to look for a tool's marks. It also lacks the spaces at the ends of lines."""
    return _HIDDEN.sub("", "\n".join(line.rstrip(" \t") for line in text.split("\n")))


def sniff(source: Source) -> float:
    if dialect_of(Source(source.head)) is not Dialect.PLAIN or _REVEAL.search(without_code(source.head)):
        return 0.8
    # Forms and notes have rulers too. So something must speak of a talk, and the pieces be short and mostly titled.
    if not (_NAMED_A_DECK.search(source.name) or _SAID_IN_A_DECK.search(source.head)):
        return 0
    front = _FRONT.match(source.head)
    pieces = re.split(r"\n\n-{3,}+\n", without_code(source.head[front.end() if front else 0 :]))
    titled = sum(piece.lstrip().startswith("#") for piece in pieces)
    return 0.56 if len(pieces) > 3 and 3 * titled > 2 * len(pieces) and max(map(len, pieces)) < 900 else 0
