"""What python-docx and python-pptx drop when a paragraph, a cell or a shape is given new text as a whole.

They leave bare runs, without the words that they never showed. Nobody asked for that, whatever a wildcard allows, so
those losses are evident accidents.
"""

from __future__ import annotations

from functools import cache

from docfidelity.core import VALUE, ChangeKind, Difference, Node, Side, grouped
from docfidelity.readers.office.following import is_cut_out
from docfidelity.readers.office.origins import origin_of
from docfidelity.readers.office.package import Element, name_of
from docfidelity.readers.office.text import PLACE

_OF_PARAGRAPHS = ("format", "style", "level", "numbering", "role")
_UNSEEN = ("sdt", "ins", "moveTo", "fldSimple", "smartTag", "customXml")
"""The elements whose words python-docx leaves out of a paragraph's text."""


def mark_flattening(differences: list[Difference]) -> None:
    """Mark what reworded paragraphs lost by being flattened, and what the others in their cell or shape did."""
    wordings = grouped((one for one in differences if one.node.kind == "sentence" or one.field == VALUE), _paragraph)
    reworded = wordings.keys() - {None}
    holders = {paragraph.getparent() for paragraph in reworded}
    holders |= {_paragraph(one).getparent() for one in differences if _is_new_paragraph(one)}
    is_bare = cache(_is_bare)
    for difference in differences:
        if difference.kind is not ChangeKind.DELETED or (paragraph := _paragraph(difference)) is None:
            continue
        origin, holder = origin_of(difference.node), paragraph.getparent()
        is_mark = origin is not None and origin.mark is not None and difference.field is None
        if is_mark and paragraph in reworded and is_bare(paragraph, but_for="pPr"):
            difference.sure = True
            for wording in _overlooking(difference, wordings[paragraph]):
                wording.sure = True
        elif is_mark or (difference.field or "").removeprefix("paragraph_") in _OF_PARAGRAPHS:
            is_replaced = holder in holders and name_of(holder) in ("tc", "txBody")
            difference.sure |= is_replaced and all(is_bare(one) for one in holder.iterchildren("{*}p"))


def _overlooking(mark: Difference, wordings: list[Difference]) -> list[Difference]:
    """Return the changes of wording that cut out the words of a lost control, tracked insertion or the like."""
    own, old, new = map(origin_of, (mark.node, mark.old.parent, mark.new.parent))
    if not (own and own.mark and old and old.text and new and new.text):
        return []
    is_unseen = any(name_of(wrapper) in _UNSEEN for wrapper in own.mark.wrappers)
    if not (is_unseen and is_cut_out(mark.node.fields[PLACE], old.text.string, new.text.string)):
        return []
    return [wording for wording in wordings if overlap(wording.old, mark.old)]


def overlap(one: Side, other: Side) -> bool:
    return bool(one.span and other.span and one.span[0] < other.span[1] and other.span[0] < one.span[1])


def _paragraph(difference: Difference) -> Element:
    """Return the edit's paragraph that a difference is of, or lies directly in."""
    nodes: list[Node | None] = [difference.new.node, difference.new.parent]
    origins = (origin for node in nodes if (origin := origin_of(node)) and origin.text)
    return next((origin.text.element for origin in origins if origin.text), None)


def _is_new_paragraph(difference: Difference) -> bool:
    return difference.old.node is None and difference.node.kind == "paragraph" and _paragraph(difference) is not None


def _is_bare(paragraph: Element, but_for: str = "") -> bool:
    """Whether a paragraph holds nothing but one run for each of its lines, without properties."""
    children = [child for child in paragraph if name_of(child) not in (but_for, "endParaRPr")]
    names = [name_of(child) for child in children]
    plain = all(name_of(inner) in ("t", "tab", "br") for child in children for inner in child)
    return plain and set(names) <= {"r", "br"} and names.count("r") <= names.count("br") + 1
