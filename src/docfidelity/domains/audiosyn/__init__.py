"""Csound: the unified file, orchestras, scores and files of opcodes.

Spacing, the spelling of numbers and comments, the two syntaxes of a call, and a carried field against its value mean
nothing. Nor does the order of header settings, of numbered instruments, or of the notes of one section.

The reader is our own: Csound has no parser but the program that runs the document.
"""

from __future__ import annotations

import re

from docfidelity.core import FREE, Difference, Format, Node, Source
from docfidelity.domains.audiosyn import invariants, orchestra, score, unified

_UNIFIED = re.compile(r"^[ \t]*<Cs(?:oundSynthesi[sz]er|Instruments|Score)\b", re.MULTILINE)
_BLOCK = re.compile(r"^[ \t]*(?:instr[ \t]+[\w$+]|opcode[ \t]+\w+[ \t]*[,(])", re.MULTILINE)
_BLOCK_END = re.compile(r"^[ \t]*end(?:in|op)\b", re.MULTILINE)
_EVENT = re.compile(r'^[ \t]*[if][ \t]*(?:-?[\d.]+|"\w+")[ \t]+[-+.\d^\[]\S*[ \t]+[-.\d\[]', re.MULTILINE)
_COMMENT = re.compile(r";.*|/\*[\s\S]*?(?:\*/|\Z)")
_SCORE_LINE = re.compile(r"[a-z](?![A-Za-z_])|[-\d.#${}]|end")
_NOTE = re.compile(r'^[ \t]*i[ \t]*[\d"]', re.MULTILINE)


def _read(source: Source) -> Node:
    whole = 0, len(source.text)
    if _UNIFIED.search(source.text) or (source.suffix == ".csd" and "<Cs" in source.text):
        parts = unified.read(source)
    elif source.suffix == ".csd" and source.text.strip():
        raise source.error("no <CsoundSynthesizer> or <CsInstruments> tag", 0)
    elif source.suffix == ".sco" or (source.suffix not in (".orc", ".udo") and _is_score(source.head)):
        parts = [score.read(source, whole)]
    else:
        parts = [orchestra.read(source, whole)]
    return Node("document", children=parts, span=whole, weight=0)


def _is_score(head: str) -> bool:
    return bool(_EVENT.search(head)) and not _BLOCK.search(head)


def _sniff(source: Source) -> float:
    head = source.head
    if "```" in head:
        return 0
    if _UNIFIED.search(head) or (_BLOCK.search(head) and _BLOCK_END.search(head)):
        return 0.85
    lines = [line for line in map(str.strip, _COMMENT.sub("", head).split("\n")) if line]
    scored = sum(bool(_SCORE_LINE.match(line)) for line in lines) > 0.9 * len(lines)
    return 0.7 if scored and _NOTE.search(head) and _EVENT.search(head) else 0


def _across(old: Node, new: Node) -> tuple[list[Node], list[Node]]:
    """A unified file is an orchestra and a score between tags. Only it has a place for options."""

    def parts(root: Node) -> list[Node]:
        files = root.of_kind("file") or [root]
        own = (part.replace(source=file.source, lane=FREE) for file in files for part in file.children)
        return [part for part in own if part.kind not in ("tag", "options")]

    return parts(old), parts(new)


def _review(differences: list[Difference]) -> None:
    """A value that a note carries over from another is still its own, so leave to edit one does not cover it."""
    for cause in (one for one in differences if one.node.kind == "note"):
        for echo in cause.parts:
            echo.follows = echo.node is cause.node


DOMAIN = Format(
    "audiosyn",
    _read,
    critical={"note.*", "instrument"},
    major={"statement", "setting", "end", "tempo"},
    review=_review,
    sniff=_sniff,
    align_pairs={"score": score.align},
    validate_folder=invariants.validate,
    validate=invariants.validate,
    across=_across,
)
