"""Lists of offers, such as dishes or jobs, which people keep as text, as Markdown, as a table or as JSON.

A domain says in a `Schema` what its labels mean. Tables and JSON are then read here, and the domain reads the prose.
"""

from docfidelity.readers.listings.conversion import across
from docfidelity.readers.listings.schema import Schema, grade_whole, label_role, members, merged, thousands, words_of
from docfidelity.readers.listings.structured import (
    TABLE,
    align,
    drawn_table,
    fold_headers,
    layout_of,
    read,
    reshaped,
    table_of,
    titles_of,
)
from docfidelity.readers.listings.text import BULLET, is_rule, text_root

__all__ = [
    "BULLET",
    "TABLE",
    "Schema",
    "across",
    "align",
    "drawn_table",
    "fold_headers",
    "grade_whole",
    "is_rule",
    "label_role",
    "layout_of",
    "members",
    "merged",
    "read",
    "reshaped",
    "table_of",
    "text_root",
    "thousands",
    "titles_of",
    "words_of",
]
