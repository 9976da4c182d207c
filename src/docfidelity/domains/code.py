"""Source code: JavaScript, TypeScript, Go, Rust, Java, C, C++, C#, Ruby, PHP, shell and CSS. Nothing is run.

What a formatter changes carries no meaning: white space that leaves the syntax tree as it was, optional semicolons,
a last comma, spare parentheses, the spelling of numbers, and where comments wrap. Equivalent code is still a change.
"""

from __future__ import annotations

from collections.abc import Iterator

from docfidelity.core import Breach, Format, Node, Source
from docfidelity.readers import code
from docfidelity.readers.code import Program, language_named, likeliest_language, read_code


def _read(source: Source) -> Node:
    return read_code(source, language_named(source.name, source.head) or likeliest_language(source))


def _read_like(source: Source, original: Node) -> Node:
    return read_code(source, language_named(source.name) or original.note(Program).language, like=original)


def _sniff(source: Source) -> float:
    return 0.9 if language_named("", source.head) else 0.0


def _validate(root: Node) -> Iterator[Breach]:
    for fault in root.note(Program).faults:
        yield Breach("syntax", fault.reason, root, span=fault.span, about=fault.sort)


DOMAIN = Format(
    "code",
    _read,
    like=_read_like,
    grade=code.grade,
    review=code.review,
    sniff=_sniff,
    validate=_validate,
    seams=code.SEAMS,
    preamble={"package", "import", "include"},
)
