"""Word documents (.docx).

Two documents are the same if their words are the same prose, with the same formatting, however they are cut into runs.
The traces of editing, the ids of notes and relationships, and the names of parts carry no meaning.
"""

from __future__ import annotations

from functools import partial

from docfidelity.core import Format, Node
from docfidelity.domains.word.document import read_document
from docfidelity.domains.word.invariants import validate
from docfidelity.domains.word.redline import redline
from docfidelity.domains.word.repair import rebuild
from docfidelity.domains.word.review import grade, review
from docfidelity.readers import office

_HOLDERS = (
    "section list table row cell control text_box header footer footnote endnote comment diagram paragraph heading item"
)
_MAJOR = """item list control text_box footnote endnote footnote_reference endnote_reference header footer equation
insertion deletion field_end"""
_MINOR = """style style.* list_definition list_definition.* list_instance list_instance.* settings settings.value
page_setup page_setup.* document.background bookmark bookmark.* bookmark_end break break.* comment_range
comment_range.* comment_range_end comment_reference comment_reference.* range range.* range_end tag tag.*"""


def _across(old: Node, new: Node) -> tuple[list[Node], list[Node]]:
    """A document and a template differ only in the type that they state."""
    olds, news = ([one for one in root.children if one.get("name") != "content type"] for root in (old, new))
    return [old.replace(children=olds)], [new.replace(children=news)]


def _style_name(style: Node) -> str:
    """LibreOffice gives the names of Word's own styles capitals."""
    return str(style.get("name")).lower()


DOMAIN = Format(
    "word",
    read_document,
    like=read_document,
    critical={"section", "macros", "macros.value"},
    major={*office.MAJOR, *_MAJOR.split()},
    minor={*office.MINOR, *_MINOR.split()},
    grade=grade,
    review=review,
    sniff=partial(office.sniff_package, expected="document"),
    validate=validate,
    pair_by={"style": [_style_name]},
    align=office.align_content,
    align_pairs=dict.fromkeys(_HOLDERS.split(), office.align_content),
    rebuild=rebuild,
    overwrite=office.overwrite,
    redline=redline,
    preamble=("header", "footer"),
    binary=True,
    across=_across,
)
