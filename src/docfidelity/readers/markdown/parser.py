"""markdown-it, set up to keep all content and to say where inline elements lie."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from docfidelity.readers.markdown.tags import CODE_ELEMENT, code_element
from docfidelity.readers.prose.tokens import TEMPLATE_TAG, Atom, code_atom

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.rules_inline import StateInline

_FOOTNOTE = re.compile(r"\[\^([^\s\]]{1,200}+)\]")
_FORMULA = re.compile(r"\$\$[^$]{1,4000}+\$\$|\$(?=\S)[^$`]{1,1000}+(?<=[^\s\\])\$(?!\w)")
_TEX = re.compile(r"^\$\$|\\[A-Za-z{}\\,;!|]|[\^=]|\b[A-Za-z]_|\b[a-z]'*\(")
_TEMPLATE_TAG = re.compile(TEMPLATE_TAG)
_ATTRIBUTES = re.compile(r'\{[^{}"`]{0,300}+"[^{}`]{0,300}+\}')  # Pandoc's, or an expression of MDX
_ESCAPE = re.compile(r"\\([^\w\s]|_)")
_OWN_ADDRESS = re.compile(r"\[(https?://[^\s\[\]()]++)\]\(\1\)")
_DISPLAY = re.compile(r"\$\$[ \t]*+\n(?>[ \t]*+[^\s$].*+\n){1,200}+[ \t]*+\$\$[ \t]*+(?=\n)")
# What opens a listing in Jekyll, Hugo, Hexo and Pandoc's raw TeX. Its name ends it too.
_LISTING = re.compile(
    r"(?:(?:\{%-?|\{\{[<%])[ \t]*+(highlight|codeblock|mermaid)\b.*\}|\\begin\{([Vv]erbatim|lstlisting|minted)\}.*+)"
    r"[ \t]*+\n"
)
# The top of a table that Pandoc reads by its columns: perhaps a line of titles, dashes for each column, and a row.
_COLUMNS = re.compile(r"(?:(?![-*+#][ #]|\d++[.)] ).++\n[ \t]*+)?--++(?>[ \t]++--++)++[ \t]*+\n[ \t]*+\S")
# A wiki's link names a page, spaces and all. With single spaces its words say as much.
_SPACED_WIKI_LINK = re.compile(r"\[\[(?=[^\[\]]{0,200}?(?:  |[\t\n]))[^\[\]]{1,200}+\]\](?![(\[])")
_BULLET = re.compile(r"[-*+] \w")
_ADMONITION = re.compile(r"""(?:!!!|\?\?\?\+?)[ \t]++\w|===[!+]{0,2}[ \t]++["']""")


def _parser(**options: object) -> MarkdownIt:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    # Nothing is rendered, so no scheme is unsafe.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    return parser


@cache
def block_parser(depth: int) -> MarkdownIt:
    from mdit_py_plugins.footnote.index import footnote_def

    parser = _parser(maxNesting=depth)
    parser.block.ruler.before("reference", "footnote_def", footnote_def, {"alt": ["paragraph", "reference"]})
    parser.block.ruler.before("fence", "display", _display, {"alt": ["paragraph", "reference", "blockquote"]})
    parser.block.ruler.before("fence", "listing", _listing, {"alt": ["paragraph", "reference", "blockquote"]})
    parser.block.ruler.before("fence", "admonition", _admonition)
    parser.block.ruler.before("fence", "colons", _colons, {"alt": ["paragraph", "reference", "blockquote"]})
    parser.block.ruler.before("hr", "columns", _columns)
    parser.block.ruler.after("code", "plain", _plain)
    return parser


def _plain(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Read a paragraph whose lines all start with a letter, without asking a dozen rules about each of them."""
    last = line
    while last < state.lineMax and (start := state.bMarks[last] + state.tShift[last]) < state.eMarks[last]:
        if not state.src[start].isalpha():
            if last > line and 0 <= state.sCount[last] == state.listIndent and _BULLET.match(state.src, start):
                break
            return False
        last += 1
    state.line = last
    _push_text(state, "paragraph", state.getLines(line, last, state.blkIndent, False).strip(), [line, last])
    state.push("paragraph_close", "", -1)
    return True


def _display(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Make a paragraph by itself of a displayed formula, in which `+` starts no list."""
    match = _DISPLAY.match(state.src, state.bMarks[line] + state.tShift[line])
    if not match or state.is_code_block(line) or (last := line + match[0].count("\n")) >= end:
        return False
    if not silent:
        state.line = last + 1
        _push_text(state, "paragraph", match[0].rstrip(), [line, state.line])
        state.push("paragraph_close", "", -1)
    return True


def _listing(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Read the lines between a site generator's tags for code as a fenced block. The tags are its `info`."""
    opening = _LISTING.match(state.src, state.bMarks[line] + state.tShift[line])
    if not opening or state.is_code_block(line):
        return False
    closing = re.compile(rf"(?:end|/ *|\\end\{{){opening[1] or opening[2]}\b")
    if closing.search(opening[0]):
        return False
    if not silent:
        last = next(
            (n for n in range(line + 1, end) if closing.search(state.src, state.bMarks[n], state.eMarks[n])), end
        )
        state.line = min(last + 1, end)
        token = state.push("fence", "", 0)
        token.info = opening[0] + state.getLines(last, state.line, 0, False)
        token.content, token.map = state.getLines(line + 1, last, state.sCount[line], True), [line, state.line]
    return True


def _columns(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Read Pandoc's simple table as exact lines, since the place of a word says which cell it is in."""
    if not _COLUMNS.match(state.src, state.bMarks[line] + state.tShift[line]):
        return False
    ends = (n for n in range(line + 1, end) if state.isEmpty(n) or state.sCount[n] < state.blkIndent)
    state.line = next(ends, end)
    token = state.push("code_block", "", 0)
    token.content, token.map = state.getLines(line, state.line, state.blkIndent, True), [line, state.line]
    return True


def _admonition(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Read MkDocs' `!!! note` and `=== "Tab"`, whose indented body would otherwise be code."""
    start = state.bMarks[line] + state.tShift[line]
    if not _ADMONITION.match(state.src, start):
        return False
    indent, last = state.sCount[line] + 4, line
    for n in range(line + 1, end):
        if not state.isEmpty(n):
            if state.sCount[n] < indent:
                break
            last = n
    if last == line:
        return False
    _push_text(state, "admonition", state.src[start : state.eMarks[line]].rstrip(), [line, last + 1])
    outer = state.blkIndent, state.lineMax
    state.blkIndent, state.lineMax = indent, last + 1
    state.md.block.tokenize(state, line + 1, last + 1)
    (state.blkIndent, state.lineMax), state.line = outer, last + 1
    state.push("admonition_close", "", -1)
    return True


def _colons(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Make a block by itself of a `:::` line, which works only on a line of its own."""
    start = state.bMarks[line] + state.tShift[line]
    if not state.src.startswith(":::", start) or state.is_code_block(line):
        return False
    if not silent:
        state.line = line + 1
        _push_text(state, "admonition", state.src[start : state.eMarks[line]].rstrip(), [line, state.line])
        state.push("admonition_close", "", -1)
    return True


def _push_text(state: StateBlock, kind: str, text: str, lines: list[int]) -> None:
    state.push(f"{kind}_open", "", 1).map = lines
    token = state.push("inline", "", 0)
    token.content, token.map = text, [lines[0], lines[0] + text.count("\n") + 1]


@cache
def inline_parser() -> MarkdownIt:
    from markdown_it import rules_inline as rules

    parser = _parser(store_labels=True)
    ruler = parser.inline.ruler
    wrapped = {"link": rules.link, "image": rules.image, "backticks": rules.backtick, "autolink": rules.autolink}
    for name, rule in wrapped.items():
        ruler.at(name, _placed(rule))
    ruler.after("image", "footnote", _placed(_footnote))
    ruler.before("link", "address", _placed(_address))
    ruler.before("escape", "exact", _exact)
    ruler.push("formula", _formula)
    return parser


def _placed(rule: Callable[[StateInline, bool], bool]) -> Callable[[StateInline, bool], bool]:
    """Make a rule note on its last token where its text starts and ends."""

    def placed(state: StateInline, silent: bool) -> bool:
        start = state.pos
        if state.src[start] not in "[!`<":
            return False
        count = len(state.tokens)
        match = rule(state, silent)
        if match and len(state.tokens) > count:
            state.tokens[-1].map = [start, state.pos]
        return match

    return placed


def _footnote(state: StateInline, silent: bool) -> bool:
    if match := _FOOTNOTE.match(state.src, state.pos, state.posMax):
        if not silent:
            state.push("footnote", "", 0).content = match[1]
        state.pos = match.end()
    return bool(match)


def _address(state: StateInline, silent: bool) -> bool:
    """Read a link whose text is its own target, which is what a bare address means."""
    if match := _OWN_ADDRESS.match(state.src, state.pos, state.posMax):
        if not silent:
            state.push("address", "", 0).content = match[1]
        state.pos = match.end()
    return bool(match)


def _exact(state: StateInline, silent: bool) -> bool:
    """Keep as one token what a program reads: a template's tag, attributes in braces, a page's name, or `<code>`."""
    where = state.src, state.pos, state.posMax
    if state.src[state.pos] not in "{$<[":
        return False
    if match := _TEMPLATE_TAG.match(*where):
        atom = code_atom(match[0])
    elif match := _ATTRIBUTES.match(*where):
        atom = code_atom(_ESCAPE.sub(r"\1", match[0]))
    elif match := _SPACED_WIKI_LINK.match(*where):
        atom = Atom("code", match[0])
    elif match := CODE_ELEMENT.match(*where):
        atom = code_element(_ESCAPE.sub(r"\1", match[0]))
    else:
        return False
    if not silent:
        token = state.push("exact", "", 0)
        token.content, token.map = atom.text, list(match.span())
    state.pos = match.end()
    return True


def _formula(state: StateInline, silent: bool) -> bool:
    """Keep TeX as it is written: its backslashes are no needless escapes."""
    match = _FORMULA.match(state.src, state.pos, state.posMax)
    if not match or not _TEX.search(match[0]):
        return False
    if not silent:
        state.push("formula", "", 0).content = match[0]
    state.pos = match.end()
    return True
