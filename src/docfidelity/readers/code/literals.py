"""Lexers for strings, numbers, JSX and macros: text that the grammars hide, or that has several spellings."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

from tree_sitter import Node as Syntax

from docfidelity.core import Range
from docfidelity.readers.code.language import Lexer, Operative, Piece, Remark, names, text_of

_HOLES = names("""
    template_substitution template_type interpolation
    command_substitution process_substitution arithmetic_expansion
""")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_INDENT = re.compile(r"\n([ \t]*)(?=[^ \t\n])")
_HEXADECIMAL = re.compile(r"0[xX][0-9a-fA-F]+")
_DECIMAL = re.compile(r"([-+]?)([0-9]*)\.([0-9]+?)0*([eE][-+]?[0-9]+)?")
_WHOLE_POWER = re.compile(r"[0-9]+E[-+]?[0-9]+")
_QUOTE_OR_ESCAPE = re.compile(r"""\\(['"])|(\\.)""", re.DOTALL)
_IDENTIFIER = re.compile(r"[A-Za-z_$][\w$]*", re.ASCII)
_COLON = re.compile(r"\s*:")
_JSX_PART = re.compile(r"[^ \t\n]+|[ \t\n]+")
_JSX_SPACE = re.compile(r"""\{\s*(?:" "|' ')\s*\}""", re.ASCII)
_CSHARP_STRING = re.compile('[$@]"|"""')
_MACRO_TOKEN = re.compile(
    r"""
    (?P<layout> [ \t\n\f\v]+ | \\\n )
    | (?P<remark> //.* | /\*(?s:.*?)\*/ )
    | (?P<operative>
        (?:u8|[uUL])?R?(?: "(?>[^"\\\n]|\\[\s\S])*+" | '(?>[^'\\\n]|\\[\s\S])*+' )\w*
        | \.?[0-9](?>[eEpP][-+]|[\w.]|'\w)*+
        | <=> | ->\*? | \+\+ | -- | && | \|\| | (?:<<|>>|[-+*/%&|^<>=!])=? | [~?]
    )
    | (?>[\w$]|\\\n(?=\w))++ | \#\# | :: | \.\.\. | .
    """,
    re.VERBOSE,
)
# The operator that opens a here-document stands on the line before it, unless other here-documents come between.
_HEREDOC_REACH = 20_000

Margin = Callable[[Syntax, str, str], str]
"""Given a node, the file's text and the node's literal text, returns a pattern for what each line loses."""


def verbatim(margin: Margin | None = None, extent: Callable[[Syntax, str], Range] | None = None) -> Lexer:
    """Return a lexer for text that counts to the last space, but for the code in its holes. Each line is a token."""

    def lexer(node: Syntax, text: str) -> Iterator[Piece | Syntax]:
        start, end = extent(node, text) if extent else (node.start_byte, node.end_byte)
        holes = [child for child in node.children if child.type in _HOLES]
        starts, ends = [start, *(hole.end_byte for hole in holes)], [*(hole.start_byte for hole in holes), end]
        stretches = list(zip(starts, ends, strict=True))
        stripped = margin and margin(node, text, "x".join(text[first:last] for first, last in stretches))
        for index, stretch in enumerate(stretches):
            for line in _LINE.finditer(text, *stretch):
                content = line[0]
                if stripped and text[line.start() - 1] == "\n":
                    content = re.sub(f"^{stripped}", "", content)
                if content:
                    yield Piece(Operative(content), line.end() - len(content), line.end())
            yield from holes[index : index + 1]

    return lexer


exact = verbatim()


def common_margin(node: Syntax, text: str, literal: str) -> str:
    """Java strips the least indentation of a text block's lines, the closing one included."""
    return _up_to(min(map(len, _INDENT.findall(literal)), default=0))


def closing_margin(node: Syntax, text: str, literal: str) -> str:
    """PHP and C# strip the indentation of the closing line."""
    multiline = literal.lstrip("$").startswith(('"""', "<<<", "b<<<"))
    indents = _INDENT.findall(literal) if multiline else []
    return _up_to(len(indents[-1])) if indents else ""


def ruby_margin(node: Syntax, text: str, literal: str) -> str:
    """`<<~` strips the least indentation of the content. After `<<~` and `<<-`, the closing line may have any."""
    content, _, closing = literal.rpartition("\n")
    name = re.escape(closing.strip())
    style = _opening(rf"""<<([~-]?)["'`]?{name}(?!\w)""", node, text)
    closing_indent = rf"[ \t]*(?={name}\Z)"
    if style == "~":
        return f"(?:{closing_indent}|{common_margin(node, text, content)})"
    return closing_indent if style else ""


def shell_margin(node: Syntax, text: str, literal: str) -> str:
    """`<<-` strips all tabs."""
    parent = node.parent
    return r"\t*" if parent and any(child.type == "<<-" for child in parent.children) else ""


def _opening(pattern: str, node: Syntax, text: str) -> str:
    matches = re.compile(pattern).findall(text, max(0, node.start_byte - _HEREDOC_REACH), node.start_byte)
    return str(matches[-1]) if matches else ""


def _up_to(width: int) -> str:
    return rf"[ \t]{{0,{width}}}"


def shell_heredoc_extent(node: Syntax, text: str) -> Range:
    """The grammar skips the white space at both ends of the body."""
    before, after = node.prev_sibling, node.next_sibling
    line_end = text.find("\n", before.end_byte, node.start_byte) if before else -1
    return node.start_byte if line_end < 0 else line_end + 1, after.start_byte if after else node.end_byte


def php_output_extent(node: Syntax, text: str) -> Range:
    """All that stands outside the tags is printed, though the grammar skips its white space."""
    start = node.start_byte if node.prev_sibling else 0
    if node.type == "text_interpolation" and node.children[-1].type == "php_tag":
        return node.start_byte, node.end_byte
    if node.type == "php_tag":
        return start, node.end_byte
    end = node.end_byte
    while text[end : end + 1] in (" ", "\t", "\n", "\f", "\v"):
        end += 1
    return node.start_byte if node.type == "text_interpolation" else start, end


def number(node: Syntax, text: str) -> Iterator[Piece]:
    yield Piece(Operative(spelled_number(text_of(node, text))), node.start_byte, node.end_byte)


def spelled_number(written: str) -> str:
    """Return a number without separators and spare zeros. `0600` stays apart from `600`, and `1.0` from `1`."""
    digits = re.sub("[_']", "", written)
    if hexadecimal := _HEXADECIMAL.match(digits):
        return hexadecimal[0].lower() + digits[hexadecimal.end() :]
    if decimal := _DECIMAL.fullmatch(digits):
        sign, whole, fraction, exponent = decimal.groups("")
        return f"{sign}{whole or 0}.{fraction}{exponent.lower()}"
    digits = digits.lower() if _WHOLE_POWER.fullmatch(digits) else digits
    return "0" + digits if digits.startswith(".") else digits


def requoted(written: str) -> str:
    """Return a string of JavaScript or CSS in double quotes, with no backslash before a quote."""
    if len(written) < 2 or written[0] != written[-1]:
        return written
    return '"' + _QUOTE_OR_ESCAPE.sub(lambda escape: escape[1] or escape[2], written[1:-1]) + '"'


def script_string(node: Syntax, text: str) -> Iterator[Piece]:
    written = text_of(node, text)
    # Finding a node's parent takes as long as the tree is deep.
    parent = node.parent if "\\" in written or _COLON.match(text, node.end_byte) else None
    spelled: str = Operative(requoted(written))
    if parent and parent.type == "jsx_attribute":
        spelled = Operative(f'"{written[1:-1]}"')  # a backslash is no escape there
    elif parent and parent.child_by_field_name("key") == node and _IDENTIFIER.fullmatch(written[1:-1]):
        spelled = written[1:-1]
    yield Piece(spelled, node.start_byte, node.end_byte)


def jsx_element(node: Syntax, text: str) -> Iterator[Piece | Syntax]:
    """Yield the tags and expressions of an element, and the text between them as it renders."""
    at = node.start_byte
    for child in node.children:
        is_text = child.type in ("jsx_text", "html_character_reference")
        if not (is_text or _JSX_SPACE.fullmatch(text, child.start_byte, child.end_byte)):
            yield from _jsx_text(text, at, child.start_byte)
            yield child
            at = child.end_byte
    yield from _jsx_text(text, at, node.end_byte)


def _jsx_text(text: str, start: int, end: int) -> Iterator[Piece]:
    """Yield the words, and a space at either end. One with a line break renders only between two words."""
    rendered: list[Piece] = []
    for explicit in (*_JSX_SPACE.finditer(text, start, end), None):
        stop = explicit.start() if explicit else end
        for part in _JSX_PART.finditer(text, start, stop):
            if part[0][0] not in " \t\n":
                rendered.append(Piece(Operative(part[0]), *part.span()))
            elif "\n" not in part[0]:
                rendered.append(Piece(" ", *part.span()))
        if explicit:
            rendered.append(Piece(" ", *explicit.span()))
            start = explicit.end()
    words = [piece for piece in rendered if piece.text != " "]
    if rendered and rendered[0].text == " ":
        yield rendered[0]
    yield from words
    if words and rendered[-1].text == " ":
        yield rendered[-1]


def directive_name(node: Syntax, text: str) -> Iterator[Piece]:
    """`#  undef` is `#undef`."""
    yield Piece("".join(text_of(node, text).split()), node.start_byte, node.end_byte)


def later_branches(node: Syntax, text: str) -> Iterable[Piece | Syntax]:
    """The grammar of C# gives all from `#elif` or `#else` on as one leaf. With a string unlike C's, it is exact."""
    has_own_strings = _CSHARP_STRING.search(text, node.start_byte, node.end_byte)
    return exact(node, text) if has_own_strings else macro_body(node, text)


def macro_body(node: Syntax, text: str) -> Iterator[Piece]:
    """The C grammars give the rest of a directive as one leaf."""
    for token in _MACRO_TOKEN.finditer(text, node.start_byte, node.end_byte):
        if token.lastgroup != "layout":
            sort = {"remark": Remark, "operative": Operative}.get(token.lastgroup or "", str)
            yield Piece(sort(token[0]), *token.span())
