"""Slide decks: PowerPoint, and Markdown for Marp, Slidev, reveal.js, remark, presenterm, Pandoc and Quarto.

Two decks in Markdown are the same if they are the same Markdown, but for the spelling of rulers, fences and position
marks, the order and quoting of settings, how directives are shared among comments, and the wrapping of notes. In
PowerPoint, runs, the ids of shapes and the names of parts carry no meaning.
"""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal

from docfidelity.core import Breach, Difference, Format, Node, Severity, Source, Transcript
from docfidelity.domains.slides import boundaries, powerpoint
from docfidelity.domains.slides.conversion import across
from docfidelity.domains.slides.deck import SLIDE, Unclosed, read
from docfidelity.domains.slides.dialects import sniff
from docfidelity.readers import markdown, office
from docfidelity.readers.prose import reflow


def _read(source: Source, original: Node | None = None) -> Node:
    is_binary = source.binary or source.suffix.startswith((".ppt", ".pot", ".pps"))
    return powerpoint.read_presentation(source, original) if is_binary else read(source)


def _sniff(source: Source) -> float:
    return office.sniff_package(source, "presentation") if source.binary else sniff(source)


def _in_powerpoint(difference: Difference) -> bool:
    return isinstance(difference.old.source, Transcript)


def _grade(difference: Difference) -> Severity | None:
    return powerpoint.grade(difference) if _in_powerpoint(difference) else None


def _review_powerpoint(differences: list[Difference]) -> list[Difference]:
    return powerpoint.review(list(filter(_in_powerpoint, differences)))


def _align(old: Node, new: Node) -> tuple[Node, Node]:
    if powerpoint.is_presentation(old) or powerpoint.is_presentation(new):
        return office.align_content(old, new)
    return reflow.align(*boundaries.align(old, new))


def _validate(root: Node) -> Iterator[Breach]:
    if powerpoint.is_presentation(root):
        yield from powerpoint.validate(root)
        return
    yield from markdown.validate(root)
    count = sum(node.kind == SLIDE for node in root.children)
    for front in (node for node in root.children if node.name == "front_matter"):
        if isinstance(total := front.get("total_slides"), Decimal) and total != count:
            yield Breach("total-slides", f"total_slides is {total}, but there are {count}", front, warning=True)
    for fence in root.walk("div"):
        if fence.find_note(Unclosed):
            yield Breach("div-closed", "a ::: fence is never closed", fence, warning=True)


DOMAIN = Format(
    "slides",
    _read,
    like=_read,
    critical={SLIDE, "cell:moved", "macros", "macros.value"},
    major={
        *markdown.MAJOR,
        *office.MAJOR,
        "paragraph",
        "notes",
        "table",
        "image",
        "chart",
        "scalar",
        "object",
        "array",
    },
    minor={
        *markdown.MINOR,
        *powerpoint.MINOR,
        "*.position",
        "*.size",
        "placement",
        "pause",
        "table_mark",
        "list.stepwise",
    },
    grade=_grade,
    sniff=_sniff,
    align=_align,
    pair_by={SLIDE: [powerpoint.creation_id, powerpoint.apart_from_title]},
    align_pairs={
        SLIDE: powerpoint.align_slides,
        **dict.fromkeys(
            ("group", "shape", "diagram", "notes", "table", "row", "cell", "paragraph", "heading"), office.align_content
        ),
    },
    review=(markdown.review, _review_powerpoint),
    validate=_validate,
    rebuild=powerpoint.rebuild,
    overwrite=office.overwrite,
    binary=True,
    preamble={"slide_break"},
    across=across,
)
