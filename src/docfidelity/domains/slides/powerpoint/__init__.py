"""PowerPoint decks (.pptx). The list of slides decides what the deck holds, and in which order."""

from docfidelity.domains.slides.powerpoint.presentation import (
    align_slides,
    apart_from_title,
    creation_id,
    is_presentation,
    read_presentation,
    validate,
)
from docfidelity.domains.slides.powerpoint.repair import rebuild
from docfidelity.domains.slides.powerpoint.review import MINOR, grade, review

__all__ = [
    "MINOR",
    "align_slides",
    "apart_from_title",
    "creation_id",
    "grade",
    "is_presentation",
    "read_presentation",
    "rebuild",
    "review",
    "validate",
]
