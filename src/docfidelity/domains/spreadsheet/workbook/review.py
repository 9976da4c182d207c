"""Grades a workbook's differences, and places each by sheet and cell."""

from __future__ import annotations

from collections.abc import Hashable, Mapping

from docfidelity.core import (
    Difference,
    Place,
    Severity,
    standing,
    tell_as_one,
)
from docfidelity.domains.spreadsheet.workbook.consequences import is_stored_in_chart, looks_of, tell_consequences
from docfidelity.domains.spreadsheet.workbook.edits import (
    SheetEdits,
    book_of,
    cell_of,
    grid_edits,
    in_grid,
    is_cell,
    line_at,
    partners,
    sheet_at,
)
from docfidelity.domains.spreadsheet.workbook.references import column_letters
from docfidelity.domains.spreadsheet.workbook.saves import mark_losses
from docfidelity.domains.spreadsheet.workbook.sheet import FORMATTING, LINES, Line, Sheet
from docfidelity.readers import office

_CRITICAL = {("pivot", "values"), ("pivot", "fields"), ("pivot", "source")}
_LOOKS = """format style position anchor alt layout number_format page_setup view settings widths empty_rows
empty_columns default_sizes results unused_strings"""
_MINOR_FIELDS = frozenset(_LOOKS.split())
_MINOR_KINDS = ("style", "styles", "theme", "property", "format", "pivot_cache")


def is_content(difference: Difference) -> bool:
    """Whether a difference is of the rows, columns and cells that a CSV file has too."""
    return in_grid(difference) and difference.node.kind in (*LINES, "column")


def grade(difference: Difference) -> Severity | None:
    """Grade all but the content of cells, which is graded as in any table."""
    kind, field = difference.node.kind, difference.field
    if (kind, field) in _CRITICAL:
        return Severity.CRITICAL
    is_shape_name = field == "name" and "anchor" in difference.node.fields
    if kind in _MINOR_KINDS or is_shape_name or is_stored_in_chart(difference) or (kind, field) == ("pivot", "layout"):
        return Severity.MINOR
    if field in _MINOR_FIELDS or (kind == "paragraph" and field is None and not difference.node.children):
        return office.grade(difference) or Severity.MINOR
    if difference.came_or_went and kind not in ("sheet", "macros") and not difference.node.severity:
        return Severity.MAJOR
    return office.grade(difference)


def review(differences: list[Difference]) -> list[Difference]:
    """Review the differences of one workbook."""
    old, new = (book_of(side.source) for side in (differences[0].old, differences[0].new))
    if old is None or new is None:
        return differences
    edits = grid_edits(differences, partners(old, new, differences))
    tell_consequences(differences, edits, old, new)
    tell_as_one(differences, _formatting_fault, lambda group: f"the formatting of {len(group):,} places changed alike")
    for difference in standing(differences):
        difference.where = _cell_name(difference, edits)
    told = office.review(standing(differences), _place_name)
    mark_losses(told, old, new)
    return told


def _formatting_fault(difference: Difference) -> Hashable:
    """The same change of formatting in many rows is one act. Each part takes its row's span, to be judged by it."""
    if difference.node.kind != FORMATTING:
        return None
    difference.old, difference.new = (
        side._replace(span=side.parent.span if side.parent else None) for side in (difference.old, difference.new)
    )
    return sheet_at(difference.place), frozenset(looks_of(difference).items())


def _cell_name(difference: Difference, edits: Mapping[Sheet, SheetEdits]) -> str | None:
    """Return `sheet 'Stock', cell E5` or the like, in the original's rows and columns."""
    sheet = sheet_at(difference.place)
    if sheet is None or not in_grid(difference):
        return None
    line, node = line_at(difference.place) or difference.node, difference.node
    number = line.note(Line).number
    if node.kind == FORMATTING:
        cells = sorted(f"{label.removeprefix('new ')}{number}" for label in looks_of(difference) if label != "row")
        where = f"cell {cells[0]}" if len(cells) == 1 else f"row {number}"
        difference.message = difference.message or _formatting_message(difference)
    elif node.kind == "column" and difference.field is None:
        where = f"column {column_letters(sheet.column_of.get(node.label) or edits[sheet].new.column_of[node.label])}"
    elif is_cell(difference) and not difference.peers:
        spot = cell_of(difference)
        column = spot[1] if spot else edits[sheet].new.column_at(difference.new.node or node, difference.field or "")
        where = f"cell {column_letters(column or 1)}{number}"
    else:
        where = f"row {number}"
    return f"sheet {office.quoted(sheet.name)}, {where}"


def _formatting_message(difference: Difference) -> str:
    _, (before, after) = min(looks_of(difference).items(), key=lambda pair: pair[0])
    return f"formatting changed: {office.contrast(before, after)}"


def _place_name(place: Place) -> str | None:
    node = place.node
    if node.kind in ("paragraph", "sentence", "plot", "format", "file", "styles"):
        return None
    if node.get("name") is not None:
        return office.named(place).replace("attachment", "picture", 1)
    cells = node.get("cells") or node.get("cell")
    return f"{node.kind} at {office.quoted(cells)[1:-1]}" if cells else None
