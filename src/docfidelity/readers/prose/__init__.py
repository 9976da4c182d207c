"""Running text: words, sentences and paragraphs, what they state, and the quantities in them."""

from docfidelity.readers.prose import reflow, wording
from docfidelity.readers.prose.conversion import across
from docfidelity.readers.prose.paragraphs import ends_sentence, is_scene_break, paragraph_spans
from docfidelity.readers.prose.quantities import (
    CURRENCY_SIGNS,
    FIGURES,
    MEASURES,
    MONEY,
    Amount,
    Notation,
    Quantity,
    amount,
    duration,
    money,
    unit,
)
from docfidelity.readers.prose.speakers import NAME, spelled
from docfidelity.readers.prose.tokens import ODD_AFTER, ODD_BEFORE, Atom, Styled, bare
from docfidelity.readers.prose.wording import Names
from docfidelity.readers.prose.words import PARAGRAPH, SENTENCE, Prose, Words

__all__ = [
    "CURRENCY_SIGNS",
    "FIGURES",
    "MEASURES",
    "MONEY",
    "NAME",
    "ODD_AFTER",
    "ODD_BEFORE",
    "PARAGRAPH",
    "SENTENCE",
    "Amount",
    "Atom",
    "Names",
    "Notation",
    "Prose",
    "Quantity",
    "Styled",
    "Words",
    "across",
    "amount",
    "bare",
    "duration",
    "ends_sentence",
    "is_scene_break",
    "money",
    "paragraph_spans",
    "reflow",
    "spelled",
    "unit",
    "wording",
]
