"""Tools for code-like formats: scanners, grammars, infix expressions, shell words and comments."""

from docfidelity.readers.syntax.comments import align_comments
from docfidelity.readers.syntax.continuations import mender
from docfidelity.readers.syntax.expressions import Infix
from docfidelity.readers.syntax.grammars import KEYWORD, Grammar, Terminal
from docfidelity.readers.syntax.irregular import LAYOUT, find_irregular, note_irregular, separate_accents
from docfidelity.readers.syntax.lexing import (
    CLOSERS,
    Brackets,
    Cursor,
    Lexer,
    Token,
    Word,
    comment_text,
    packed_field,
    unexpected,
)
from docfidelity.readers.syntax.shell import shell_words

__all__ = [
    "CLOSERS",
    "KEYWORD",
    "LAYOUT",
    "Brackets",
    "Cursor",
    "Grammar",
    "Infix",
    "Lexer",
    "Terminal",
    "Token",
    "Word",
    "align_comments",
    "comment_text",
    "find_irregular",
    "mender",
    "note_irregular",
    "packed_field",
    "separate_accents",
    "shell_words",
    "unexpected",
]
