"""markdown-it, set up to keep all content and to say where inline elements lie."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

_FOOTNOTE = re.compile(r"\[\^([^\s\]]{1,200}+)\]")
_FORMULA = re.compile(r"\$\$[^$]{1,4000}+\$\$|\$(?=\S)[^$`]{1,1000}+(?<=[^\s\\])\$(?!\d)")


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
    return parser


@cache
def inline_parser() -> MarkdownIt:
    from markdown_it import rules_inline as rules

    parser = _parser(store_labels=True)
    ruler = parser.inline.ruler
    wrapped = {"link": rules.link, "image": rules.image, "backticks": rules.backtick, "autolink": rules.autolink}
    for name, rule in wrapped.items():
        ruler.at(name, _placed(rule))
    ruler.after("image", "footnote", _placed(_footnote))
    ruler.push("formula", _formula)
    return parser


def _placed(rule: Callable[[StateInline, bool], bool]) -> Callable[[StateInline, bool], bool]:
    """Make a rule note on its last token where its text starts and ends."""

    def placed(state: StateInline, silent: bool) -> bool:
        start = state.pos
        if state.src[start] not in "[!`<":
            return False
        count = len(state.tokens)
        found = rule(state, silent)
        if found and len(state.tokens) > count:
            state.tokens[-1].map = [start, state.pos]
        return found

    return placed


def _footnote(state: StateInline, silent: bool) -> bool:
    if found := _FOOTNOTE.match(state.src, state.pos, state.posMax):
        if not silent:
            state.push("footnote", "", 0).content = found[1]
        state.pos = found.end()
    return bool(found)


def _formula(state: StateInline, silent: bool) -> bool:
    """Keep TeX as it is written: its backslashes are no needless escapes."""
    found = _FORMULA.match(state.src, state.pos, state.posMax)
    if not found or not re.search(r"\\[A-Za-z{}\\,;!|]", found[0]):
        return False
    if not silent:
        state.push("text", "", 0).content = found[0]
    state.pos = found.end()
    return True
