"""Stories and other running prose, as plain text or as a Markdown manuscript.

Two texts are the same if they have the same words, marks and paragraphs. Wrapping, spacing, the shapes of quotes,
dashes and ellipses, and the marks chosen for emphasis or for a scene break carry no meaning.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from docfidelity.core import VALUE, Format, Node, Source
from docfidelity.readers import markdown
from docfidelity.readers.wording import Names
from docfidelity.readers.words import Prose, paragraph_spans

_SCENE_BREAK = re.compile(r"(?:[*#~=_•·⁂❦◆◇§＊—-]\s*+)++")
_BREAK_LINE = re.compile(r"(?m)^[^\S\n]*+(?:(?:\*[^\S\n]*+){3,}+|#[^\S\n]*+|-{3,}+[^\S\n]*+)$")
_CHAPTER = re.compile(
    r"(?i:chapter|part|book)\s++(?:\d++|[IVXLC]++|[A-Z][A-Za-z-]++)\.?|[IVXLC]++\.?|(?i:prologue|epilogue)|第\w{1,6}[章回]"
)
_MARKDOWN_HEADING = re.compile(r"(?m)^#{1,6} \S")
_ODD = re.compile(r"[\d{}<>=|\\/@#$%^&+\[\]\t]")
_SENTENCE_END = re.compile(r"""[^\W\d][.!?]["'”’)_*]*(?:\s|$)|[。！？]""")
_LABELLED = re.compile(r"\s*(?:[-*+•]\s|\d+[.)]\s|[^\s:]+(?: [^\s:]+){0,2}:(?:\s|$))")


def _read(source: Source) -> Node:
    names = Names(source.text)
    named = source.suffix in (".md", ".markdown")
    if named or (source.suffix != ".txt" and _MARKDOWN_HEADING.search(source.text)):
        page = markdown.Page(source, Prose(names=names))
        return page.root(markdown.sections(map(_scene_break_or, page.blocks())))
    blocks = list(_plain(source.text, Prose(names=names, emphasis=True)))
    return Node("document", children=blocks, span=(0, len(source.text)), weight=0)


def _scene_break_or(block: Node) -> Node:
    empty_heading = block.kind == "heading" and not block.fields[VALUE].items
    ornament = block.kind == "paragraph" and _SCENE_BREAK.fullmatch(str(block.children[0].fields[VALUE])[:200])
    if block.kind == "rule" or empty_heading or (ornament and len(block.children) == 1):
        return Node("scene_break", span=block.span, weight=0.1)
    return block


def _plain(text: str, prose: Prose) -> Iterator[Node]:
    for start, end in paragraph_spans(text):
        # A row of stars parts scenes even without blank lines round it. A lone dash or # may be a wrapped word.
        for found in _BREAK_LINE.finditer(text, start, end):
            if "*" in found[0]:
                yield from _block(text, start, found.start(), prose)
                yield Node("scene_break", span=found.span(), weight=0.1)
                start = found.end()
        yield from _block(text, start, end, prose)


def _block(text: str, start: int, end: int, prose: Prose) -> Iterator[Node]:
    body = text[start:end]
    if _SCENE_BREAK.fullmatch(body):
        yield Node("scene_break", span=(start, end), weight=0.1)
    elif _CHAPTER.fullmatch(body):
        yield Node("heading", {VALUE: prose.words(body, start)}, span=(start, end))
    elif body.strip():
        yield prose.paragraph(body, start)


def _sniff(source: Source) -> float:
    """Claim running prose: whole sentences, few digits and symbols, and hardly any lists or labels."""
    text = source.head
    lines = [line for line in text.split("\n") if line.strip()]
    ends = len(_SENTENCE_END.findall(text))
    if source.suffix not in ("", ".txt", ".text") or len(text) < 150 or not 2 <= ends >= len(text) / 500:
        return 0
    if len(_ODD.findall(text)) > len(text) / 25 or sum(bool(_LABELLED.match(line)) for line in lines) > len(lines) / 5:
        return 0
    if not source.suffix and _MARKDOWN_HEADING.search(text):
        return 0.5
    # Without blank lines, short lines that each end a sentence are a list or a log, where lines matter.
    flowing = sum(len(line) > 120 or not _SENTENCE_END.search(line[-4:]) for line in lines) > len(lines) / 3
    return 0.55 if flowing or text.count("\n\n") > len(lines) / 3 else 0


DOMAIN = Format(
    "fiction",
    _read,
    major={*markdown.MAJOR, "scene_break"},
    minor=markdown.MINOR,
    sniff=_sniff,
    align=markdown.align,
    review=markdown.review,
)
