"""Stories and other running prose, as plain text or as a Markdown manuscript.

Two texts are the same if they have the same words, marks and paragraphs. Wrapping, spacing, the shapes of quotes,
dashes and ellipses, and the marks chosen for emphasis or for a scene break carry no meaning.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from docfidelity.core import VALUE, Format, Node, Range, Source
from docfidelity.domains.fiction.verse import Lineation, with_line_ends
from docfidelity.readers import markdown
from docfidelity.readers.prose import PARAGRAPH, Names, Prose, across, is_scene_break, paragraph_spans, reflow
from docfidelity.readers.syntax import LAYOUT, note_irregular

# These stand apart even without blank lines round them. A lone dash or # may be a wrapped word.
_STARS = r"(?:\*[^\S\n]*+){2,}\*"
_APART = re.compile(rf"(?m)^[^\S\n]*+({_STARS})[^\S\n]*+$")
_APART_UNSPACED = re.compile(rf"(?m)^[^\S\n]*+({_STARS}|(?:CHAPTER|Chapter) (?:\d++|[IVXLC]++))[^\S\n]*+$")
_CHAPTER = re.compile(
    r"(?i:chapter|part|book)\s++(?:\d++|[IVXLC]++|[A-Z][A-Za-z-]++)\.?|[IVXLC]++\.?|(?i:prologue|epilogue)|第\w{1,6}[章回]"
)
_MARKDOWN_HEADING = re.compile(r"(?m)^#{1,6} \S")
_MARKDOWN = (".md", ".markdown")
_BROKEN_RULE = re.compile(r"[-*_—\s]++")
_SHORTEST = 100  # characters, below which nothing can be told of a text
_TOLD = re.compile(r"""[,?!]["”’']\s+(?:\w+\s+)?(?:said|asked|replied|answered|whispered|cried|shouted|told)\b""")
_TECHNICAL = re.compile(r"(?m)^```|^\||\]\(|^ *[-+] \w")
# Where a program or its user reads the lines, they must not be taken for wrapping.
_CODE = re.compile(
    r"""
    ^[ \t]*+ (?: \#[ \t]*+\S | // | /\* | >>> | \$\  | \.\.\  | ``` )   # a comment, a prompt, a directive, a fence
    | (?: :: | [{}] | \w\(.*\);? | \ \\ ) [ \t]*+$                   # how a line of code ends
    | ^(?:\ {4}|\t) [a-z./][\w./-]*+ \ (?:--?\w|install\b|\S*/)     # an indented command
    """,
    re.VERBOSE | re.MULTILINE,
)
_ODD = re.compile(r"[{}<>=|\\/@#$%^&+\[\]\t]")
_SENTENCE_END = re.compile(r"""[^\W\d][.!?]["'”’)_*]*(?:\s|$)|[。！？]""")
_LABELLED = re.compile(r"\s*(?:[-*+•]\s|\d+[.)]\s|[^\s:]+(?: [^\s:]+){0,2}:(?:\s|$))")


def _read(source: Source, original: Node | None = None) -> Node:
    names = Names(source.text)
    if source.suffix in _MARKDOWN or (source.suffix != ".txt" and _MARKDOWN_HEADING.search(source.text)):
        page = markdown.Page(source, Prose(names=names, spacing=True))
        return page.root(markdown.sections(_scene_break_or(block, source.text) for block in page.blocks()))
    text, prose = source.text, Prose(names=names, emphasis=True, spacing=True)
    lineation, like = Lineation.of(text), original.find_note(Lineation) if original else None
    blocks = [block for span in _block_spans(text) if (block := _block(text, span, prose, lineation, like))]
    return Node("document", children=blocks, span=(0, len(text)), weight=0, meta=lineation)


def _scene_break_or(block: Node, text: str) -> Node:
    empty_heading = block.kind == "heading" and not block.fields[VALUE].items
    ornament = block.kind == "paragraph" and is_scene_break(str(block.children[0].fields[VALUE])[:200])
    if not (block.kind == "rule" or empty_heading or (ornament and len(block.children) == 1)):
        return block
    scene_break = Node("scene_break", span=block.span, weight=0.1)
    if ornament and block.span and _BROKEN_RULE.fullmatch(text, *block.span):
        return note_irregular(scene_break, {"Markdown shows these marks as text, not as a rule": block.span})
    return scene_break


def _block_spans(text: str) -> Iterator[Range]:
    spans = paragraph_spans(text)
    for start, end in spans:
        for apart in (_APART if len(spans) > 1 else _APART_UNSPACED).finditer(text, start, end):
            yield from ((start, apart.start()), apart.span(1))
            start = apart.end()
        yield start, end


def _block(text: str, span: Range, prose: Prose, lineation: Lineation, like: Lineation | None) -> Node | None:
    written = text[slice(*span)]
    if is_scene_break(written):
        return Node("scene_break", span=span, weight=0.1)
    body, start = written.strip(), span[1] - len(written.lstrip())
    if not body:
        return None
    words = prose.words(body, start)
    if _CHAPTER.fullmatch(written):
        return Node("heading", {VALUE: words}, span=span)
    if lineation.is_verse(body, words, like):
        words = with_line_ends(words, body, start)
    return Node(PARAGRAPH, children=words.sentences(), span=words.span, weight=0, meta=reflow.PlainText(text))


def _sniff(source: Source) -> float:
    """Claim running prose: whole sentences, few digits and symbols, and hardly any lists or labels."""
    text = source.head.rstrip() + "\n"
    lines = [line for line in text.split("\n") if line.strip()]
    ends = len(_SENTENCE_END.findall(text))
    if len(text) < _SHORTEST or ends < len(text) / 500:
        return 0
    if source.suffix in _MARKDOWN or (not source.suffix and _MARKDOWN_HEADING.search(text)):
        return 0.55 if len(_TOLD.findall(text)) >= 2 and not _TECHNICAL.search(text) else 0
    if source.suffix not in ("", ".txt", ".text") or _CODE.search(text):
        return 0
    odd = len(_ODD.findall(text)) + len(re.findall(r"\d", text)) / 2
    if odd > len(text) / 25 or sum(bool(_LABELLED.match(line)) for line in lines) > len(lines) / 5:
        return 0
    # Without blank lines, short lines that each end a sentence are a list or a log, where lines matter.
    flowing = sum(len(line) > 120 or not _SENTENCE_END.search(line[-4:]) for line in lines) > len(lines) / 3
    return 0.55 if flowing or text.count("\n\n") > len(lines) / 3 else 0


DOMAIN = Format(
    "fiction",
    _read,
    major={*markdown.MAJOR, "scene_break"},
    minor={*markdown.MINOR, f"scene_break.{LAYOUT}"},
    like=_read,
    across=across,
    sniff=_sniff,
    layout_characters="\xa0\u202f",
    align=markdown.align,
    review=markdown.review,
)
