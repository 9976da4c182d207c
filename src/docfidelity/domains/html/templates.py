"""The tags of Jinja, Django, Liquid, Handlebars, Go, ERB and PHP, which may stand anywhere in a page."""

from __future__ import annotations

import re
from collections.abc import Iterator

from docfidelity.core import Range

# A tag is at most 4,000 characters long, so that a page of openers that never close costs little.
TAG = re.compile(
    r"""
    \{\{!--(?s:.{0,4000}?)--\}\} | \{\#(?s:.{0,4000}?)\#\}
    | \{\{\{(?>[^{}]|\{(?!\{)[^{}]*+\}){0,4000}+\}\}\} | \{\{(?>"[^"\n]*+"|[^{}]|\{(?!\{)[^{}]*+\}){0,4000}+\}\}
    | \{%(?>[^%{]|%(?!\})|\{(?!%)){0,4000}+%\}
    | <%(?s:.{0,4000}?)%> | <\?(?:php|=)(?s:.{0,4000}?)\?>
    | \A---\n(?s:.{0,4000}?)(?<=\n)---(?=\n|\Z)    # the front matter of a site generator
    """,
    re.VERBOSE,
)
# In Go and Liquid, `.a .b` is not `.a.b`, nor `a - b` `a-b`.
_TOKEN = re.compile(
    r"""
    \A\{(?:\{\{?|%)[-+~]?[\#^]? | [-+~]?(?:%\}|\}\}\}?)\Z
    | "(?>[^"\\]|\\.)*+" | '(?>[^'\\]|\\.)*+' | `[^`]*+`
    | (?>[\w.$@/]|-(?![%}]))++ | [=!<>:]= | \*\* | && | \|\| | [^ \t\n]
    """,
    re.VERBOSE,
)
_LINE = re.compile(r"\S(?:.*\S)?")
_INDENTED_LINE = re.compile(r".+|(?<=\n)\n")
_COMMENT = re.compile(r"\{#|\{\{[-~]?\s*(?:!|/\*)|<%#")
_KEYWORD = re.compile(r"(?:\{%[-+]?|\{\{[-~]?|<%-?|<\?php)\s*([#/^]?\w*)")
_CONDITIONS = frozenset(["if", "elif", "elsif", "elseif", "else", "unless", "when", "case", "#if", "#unless"])
_SIGNS = frozenset(["=", "==", "!=", "<", "<=", ">", ">=", "|"])
_GO_BLOCKS = frozenset(["if", "range", "with", "define", "block"])
_BLOCKS = frozenset(["if", "for", "block", "macro", "call", "filter", "with", "unless", "case", "capture", "raw"])


def masked(text: str) -> str:
    """Return a text as long, with a word in the place of each tag. What stands in a `raw` block is no tag."""
    is_raw = False

    def mask(tag: re.Match[str]) -> str:
        nonlocal is_raw
        keyword = _keyword(tag[0]) if tag[0].startswith("{%") else ""
        is_text = is_raw and keyword not in ("endraw", "endverbatim")
        is_raw = is_text or keyword in ("raw", "verbatim")
        return tag[0] if is_text else "q" * len(tag[0])

    return TAG.sub(mask, text)


def tokens(tag: str) -> list[re.Match[str]]:
    """Cut a tag into its tokens. A program's lines stay whole, since a line break may end a comment."""
    if tag.startswith("{"):
        return list(_TOKEN.finditer(tag))
    has_long_string = "<<" in tag or any(line.count('"') % 2 or line.count("'") % 2 for line in tag.split("\n"))
    return list((_INDENTED_LINE if has_long_string or tag.startswith("-") else _LINE).finditer(tag))


def spelled(token: re.Match[str]) -> str:
    """Return a token, with the spaces beside it where Django reads `a == b`, `c=d` and `e|f:g` in no other way."""
    tag, (start, end) = token.string, token.span()
    may_be_django = "(" not in tag
    if may_be_django and (token[0] == ":" or (token[0] in _SIGNS and tag.startswith("{%"))):
        return " " * tag[start - 1].isspace() + token[0] + " " * tag[end : end + 1].isspace()
    return token[0]


def respaced(text: str) -> str:
    """Return a text with its tags spaced in one way."""
    return TAG.sub(lambda tag: " ".join(map(spelled, tokens(tag[0]))), text)


def is_comment(tag: str) -> bool:
    return _COMMENT.match(tag) is not None


def _keyword(tag: str) -> str:
    keyword = _KEYWORD.match(tag)
    return keyword[1] if keyword else ""


def is_condition(tag: str) -> bool:
    return _keyword(tag) in _CONDITIONS


def prints(tag: str) -> bool:
    """Whether a tag stands for text, and not for control."""
    keyword = _keyword(tag)
    controls = keyword.startswith(("#", "/", "^")) or keyword in _GO_BLOCKS or keyword in ("else", "end")
    return tag.startswith(("{{", "<%=", "<?=")) and not controls and not is_comment(tag)


def unpaired_blocks(text: str) -> Iterator[tuple[str, Range]]:
    """Yield each block without its end, and each end without its block."""
    tags = [(_keyword(tag[0]), tag) for tag in TAG.finditer(text) if tag[0][0] == "{" and not is_comment(tag[0])]
    ended = {keyword.removeprefix("end") for keyword, _ in tags if keyword.startswith("end")} - {"set"}
    opened: dict[str, list[Range]] = {}
    for keyword, tag in tags:
        name, opens = _role(keyword, tag[0], ended)
        if name and opens:
            opened.setdefault(name, []).append(tag.span())
        elif name and opened.get(name):
            opened[name].pop()
        elif name:
            yield f"{keyword!r} ends no block", tag.span()
    for name, spans in opened.items():
        yield from ((f"the {name} block has no end", span) for span in spans)


def _role(keyword: str, tag: str, ended: set[str]) -> tuple[str, bool]:
    """Return the block that a tag opens or ends, if any, and whether it opens it."""
    if tag.startswith("{%"):
        name = keyword.removeprefix("end")
        return name if name in _BLOCKS or name in ended else "", name == keyword
    if keyword.startswith(("#", "^", "/")):
        return keyword[1:], keyword[0] != "/"
    takes_argument = len(tokens(tag)) > 3
    return "template" if keyword == "end" or (keyword in _GO_BLOCKS and takes_argument) else "", keyword != "end"
