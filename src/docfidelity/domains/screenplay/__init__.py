"""Scripts: Fountain, Final Draft, and plays as plain text or Markdown.

Two scripts are the same if the same characters say the same words among the same directions. In a play, wrapping and
the shape of a direction's brackets carry no meaning; in Fountain, indented speeches and needless forcing marks.

screenplain and jouvence are not used: neither gives positions, and the first drops notes and the boneyard.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from docfidelity.core import FREE, VALUE, Breach, Difference, Format, Node, Severity, Source
from docfidelity.domains.screenplay import finaldraft, fountain, play
from docfidelity.domains.screenplay.conversion import across
from docfidelity.domains.screenplay.elements import CHARACTER, DIRECTION, SPEECH
from docfidelity.readers import markdown
from docfidelity.readers.markdown import renest
from docfidelity.readers.prose import bare, reflow
from docfidelity.readers.xml import looks_like_xml, root_name

_SLUG = re.compile(r"(?m)^[ \t]*+(?:\d++[A-Z]?\.?[ \t]++|\.)?(?:INT|EXT|EST|I/E)(?:\.?/(?:EXT|INT))?[. ] {0,2}[A-Z]")
_TITLE_PAGE = re.compile(rf"\s*+{fountain.TITLE_KEY}")
_OWN_LINE = re.compile(r"\n[ \t]*+\n[ \t]*+@?[A-Z][A-Z0-9 .'’#-]{0,40}+(?:\([^\n]{1,30}\))?[ ^]*+\n[ \t]*+\S")
_INLINE = re.compile(r"(?m)^[ \t]*+[A-Z][A-Z .'’]{0,40}+(?:\([^()\n]{1,60}\))?: \S")
_THEATRE = re.compile(
    r"""
    ^[#*_ ]*+ (?: (?i:act|scene)\ (?:[IVX\d]+|(?i:one|two))\b
        | SCENE\b | CURTAIN | (?i:characters|dramatis) | FIRST\ ACT )
    | [\[(]_? (?i:enter|exit|exeunt|aside)\b    # a stage direction
    """,
    re.MULTILINE | re.VERBOSE,
)
_ASIDE = re.compile(
    r"(?m)^[*_]?[(\[][*_]?[A-Z][^\W\d]*+ [^\W\d]|[:.] ++[(\[][A-Za-z][a-z]++[ .)\]]|[A-Z] \([a-z ]++\):"
)
_EVERYONE = frozenset({"all", "both", "voice", "voices", "chorus", "together"})


def _read(source: Source) -> Node:
    if source.suffix == ".fdx" or (looks_like_xml(source) and root_name(source) == "FinalDraft"):
        return finaldraft.read(source)
    return fountain.read(source) if _is_fountain(source) else play.read(source)


def _is_fountain(source: Source) -> bool:
    if source.suffix in (".fountain", ".spmd"):
        return True
    text = source.head
    return bool(_SLUG.search(text) or _TITLE_PAGE.match(text)) and len(_OWN_LINE.findall(text)) > len(
        _INLINE.findall(text)
    )


def _sniff(source: Source) -> float:
    text = source.head
    if looks_like_xml(source):
        return 0.95 if root_name(source) == "FinalDraft" else 0
    if source.suffix not in ("", ".txt", ".text", ".md", ".markdown") or "```" in text:
        return 0
    if _SLUG.search(text) and (_OWN_LINE.search(text) or _INLINE.search(text)):
        return 0.8
    staged, asides = _THEATRE.search(text), len(_ASIDE.findall(text))
    if not staged and asides < 2:
        return 0
    counts = play.cue_counts(text)
    speeches = [count for count in counts.values() if count > 1]
    if len(speeches) < 2 or sum(speeches) < len(text) / 1500:
        return 0
    return 0.78 if staged else 0.58


def _align(old: Node, new: Node) -> tuple[Node, Node]:
    """Nest the scenes alike. What has no place in the order, such as a title page, stays outside them."""
    bodies = [root.replace(children=[node for node in root.children if node.lane != FREE]) for root in (old, new)]
    if (nested := list(renest(*bodies))) != bodies:
        sides = (
            (root, [*body.children, *(node for node in root.children if node.lane == FREE)])
            for root, body in zip((old, new), nested, strict=True)
        )
        old, new = (root.restated(children=sorted(nodes, key=lambda node: node.extent()[0])) for root, nodes in sides)
    return reflow.align(old, new)


def _grade(difference: Difference) -> Severity | None:
    if difference.field == "speaker" and difference.before.casefold() == difference.after.casefold():
        return Severity.MINOR
    if difference.replaces and difference.new.node and difference.new.node.kind != difference.node.kind:
        return Severity.CRITICAL if SPEECH in (difference.node.kind, difference.new.node.kind) else Severity.MAJOR
    return Severity.MINOR if (difference.field or "").startswith("@") else None


def _fold_retyped(differences: list[Difference]) -> None:
    """An element of another type may have another parent too, as action retyped as dialogue has. That is one change."""
    for element, others in reflow.relabelled(differences):
        old, new = (element, others[0]) if element.old.node else (others[0], element)
        element.absorb(others, f"{old.node.kind} became {new.node.kind}", counted=False)


def _validate(root: Node) -> Iterator[Breach]:
    cast = {word for node in root.walk(CHARACTER) for word in node.fields["name"].casefold().split()}
    strangers = set()
    for node in root.walk(SPEECH):
        name = node.fields["speaker"]
        if cast and name not in strangers and (cast | _EVERYONE).isdisjoint(name.casefold().split()[-1:]):
            strangers.add(name)
            yield Breach("speaker-in-cast", f"{name} is not in the cast", node, warning=True)
    numbers = set()
    for node in root.walk("heading"):
        if (number := node.fields.get("number")) in numbers:
            yield Breach("scene-number-unique", f"the scene number {number} is used twice", node, warning=True)
        numbers |= {number} - {None}
    for node in root.walk(SPEECH, "paragraph", "action"):
        marks = Counter(bare(item) for part in node.walk("sentence") for item in part.fields[VALUE].items)
        if marks["("] > marks[")"] or marks["["] > marks["]"]:
            yield Breach("bracket-closed", "a bracket is never closed", node, warning=True)


_ELEMENTS = ("paragraph", "action", "transition", "lyric", "centred", "synopsis", "shot", "element", "dialogue")

DOMAIN = Format(
    "screenplay",
    _read,
    critical={"speech.speaker", SPEECH},
    major={*markdown.MAJOR, *_ELEMENTS, DIRECTION, CHARACTER, "cast"},
    minor={*markdown.MINOR, "speech.style", "heading.crowded", "page_break"},
    grade=_grade,
    across=across,
    sniff=_sniff,
    align=_align,
    review=(_fold_retyped, markdown.review),
    validate=_validate,
)
