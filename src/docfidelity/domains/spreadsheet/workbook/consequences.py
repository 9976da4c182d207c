"""One fault is one change: tells what merely follows from a change of a workbook as part of that change."""

from __future__ import annotations

from collections.abc import Mapping

from docfidelity.core import (
    ChangeKind,
    Difference,
    Node,
    Severity,
    grouped,
    show,
    standing,
    tell_with_cause,
)
from docfidelity.domains.spreadsheet.cells import Formula
from docfidelity.domains.spreadsheet.workbook.cells import RICH_TEXT, BookReading
from docfidelity.domains.spreadsheet.workbook.edits import (
    SheetEdits,
    cell_of,
    enters,
    in_grid,
    leaves,
    line_at,
    renamed_sheets,
    sheet_at,
    stale_results,
)
from docfidelity.domains.spreadsheet.workbook.references import area_of, areas, box_of
from docfidelity.domains.spreadsheet.workbook.results import Results
from docfidelity.domains.spreadsheet.workbook.sheet import Line, Sheet
from docfidelity.domains.spreadsheet.workbook.shift import Axis, Shift, column_axis
from docfidelity.domains.spreadsheet.workbook.styles import NUMBER_FORMAT
from docfidelity.readers import office
from docfidelity.readers.office import Markup

_FROM_CELLS = ("values", "categories", "name")
_REFERENCES = ("cells", "cell", "rule", "formula", "ranges", "location", "filter", "source")


def tell_consequences(
    differences: list[Difference], edits: Mapping[Sheet, SheetEdits], old: BookReading, new: BookReading
) -> None:
    for own in edits.values():
        _tell_columns(own)
        _tell_blanks(own)
        _tell_number_formats(own)
    _tell_shift(differences, edits, Shift(*_axes(edits), renamed_sheets(differences)))
    _tell_with_sheets(differences)
    _tell_with_merges(differences, edits)
    _tell_styles(differences, edits)
    _tell_results(differences, edits, old)


def is_stored_in_chart(difference: Difference) -> bool:
    """Whether a difference is of what a chart stores of the cells that it shows."""
    return difference.node.kind == "series" and difference.field in _FROM_CELLS and bool(difference.node.get("ranges"))


def looks_of(difference: Difference) -> dict[str, tuple[Markup | None, Markup | None]]:
    """Return how the formatting of each column differs."""
    if difference.field is not None:
        return {difference.field: (difference.before, difference.after)}
    old, new = (side.node.fields if side.node else {} for side in (difference.old, difference.new))
    return {label: (old.get(label), new.get(label)) for label in {*old, *new}}


def _tell_columns(edits: SheetEdits) -> None:
    """A column that came or went is one change, with its cells and their formatting."""
    old, new = edits.old, edits.new
    of_rows = (one for one in edits.cells if one.node.kind == "row" and one.kind is not ChangeKind.MODIFIED)
    cells = grouped(of_rows, lambda one: one.field)
    titles = {one.node.label: one for one in edits.columns if one.came_or_went}
    for name in {*titles, *(name for name in cells if name not in new.column_of)}:
        leader, *rest = [*([titles[name]] if name in titles else []), *cells.get(name, [])]
        count = sum((one.before, one.after) != ("", None) for one in cells.get(name, ()))
        leader.absorb(rest, f"column {name!r} {leader.kind}, with {count:,} cell{'s' * (count != 1)}")
        leader.severity = Severity.CRITICAL if count else leader.severity
    if edits.columns:
        stable = {old.label(column) for name, column in old.column_of.items() if name in new.column_of} | {"row"}
        edits.columns[0].absorb((one for one in edits.formats if stable.isdisjoint(looks_of(one))), counted=False)


def _tell_blanks(edits: SheetEdits) -> None:
    """A row that is written into an empty one, or cleared, changes the gap beside it."""
    beside: dict[tuple[bool, int], Difference] = {}
    for row in edits.rows if edits.blanks else ():
        for is_old, side in ((True, row.old), (False, row.new)):
            if side.node:
                number = side.node.note(Line).number
                beside |= dict.fromkeys([(is_old, number - 1), (is_old, number + 1), (not is_old, number)], row)
    for blank in edits.blanks:
        gaps = [(side is blank.old, side.node.note(Line)) for side in (blank.old, blank.new) if side.node]
        ends = [(is_old, end) for is_old, gap in gaps for end in (gap.number, gap.number + gap.size - 1)]
        if cause := next(filter(None, map(beside.get, ends)), None):
            cause.absorb([blank], counted=False)


def _tell_number_formats(edits: SheetEdits) -> None:
    """A date, a unit and the runs of a string are part of a cell's value, though its format holds them."""
    cells: dict[tuple[Node | None, str], Difference] = {}
    for one in edits.cells if edits.formats else ():
        if (line := line_at(one.place)) and (column := edits.new.column_of.get(one.field or "")):
            cells[line, edits.new.label(column)] = one
        elif line and (spot := cell_of(one)):
            cells[line, edits.old.label(spot[1])] = one
    for one in edits.formats if cells else ():
        causes = [_explaining(cells.get((line_at(one.place), label)), *looks) for label, looks in looks_of(one).items()]
        if causes and all(causes) and causes[0]:
            causes[0].absorb([one], counted=False)


def _explaining(cell: Difference | None, before: Markup | None, after: Markup | None) -> Difference | None:
    if cell is None:
        return None
    old, new = (dict(look.entries if look else ()) for look in (before, after))
    retyped = type(cell.before) is not type(cell.after) or _unit(cell.before) != _unit(cell.after)
    allowed = {RICH_TEXT, *([NUMBER_FORMAT] if retyped else [])}
    return cell if all(old.get(name) == new.get(name) for name in {*old, *new} - allowed) else None


def _unit(value: object) -> str | None:
    return value.relative.rpartition("\0")[2] if isinstance(value, Formula) else getattr(value, "unit", None)


def _axes(edits: Mapping[Sheet, SheetEdits]) -> tuple[dict[str, Axis], dict[str, Axis]]:
    rows, columns = {}, {}
    for old, own in edits.items():
        if own.rows:
            lost = [one.node.note(Line).number for one in own.rows if leaves(one, old)]
            gained = [one.new.node.note(Line).number for one in own.rows if one.new.node and enters(one, old)]
            rows[old.name.lower()] = Axis(old.cells.values, own.new.cells.values, lost, gained)
        if own.columns:
            columns[old.name.lower()] = column_axis(old.column_of, own.new.column_of)
    return rows, columns


def _tell_shift(differences: list[Difference], edits: Mapping[Sheet, SheetEdits], shift: Shift) -> None:
    """What only followed a row or a column that came or went, or a sheet's new name, is part of that change."""
    causes: dict[Sheet | None, list[Difference]] = {
        old: [*own.rows, *own.columns] for old, own in edits.items() if own.rows or own.columns
    }
    renames = [one for one in differences if one.node.kind == "sheet" and one.field == "name"]
    for difference in standing(differences):
        if in_grid(difference) and not isinstance(difference.before, Formula):
            continue  # a cell's text may look like an address, and its column be titled like a setting
        sheet, kind = sheet_at(difference.place), difference.node.kind
        own = edits.get(sheet) if sheet else None
        cause = None
        if shift and _follows(difference, shift, sheet.name if sheet else ""):
            named = {name.lower() for name, _ in areas(show(difference.before)) if name}
            elsewhere = (group[0] for old, group in causes.items() if old and old.name.lower() in named)
            cause = next(elsewhere, None) or [*causes.get(sheet, ()), *renames, None][0]
        elif own and not in_grid(difference) and _is_placed_by_cells(difference, own):
            cause = [*own.columns, *own.rows, *own.cells][0]
        elif own and kind == "table" and difference.field in ("columns", "format", "formulas"):
            cause = next(iter(own.columns), None) or _retitling(own, difference)
        elif is_stored_in_chart(difference):
            cause = next((one for own in edits.values() for one in (*own.cells, *own.rows)), None)
        office.tell_as_consequence(difference, cause)


def _retitling(edits: SheetEdits, table: Difference) -> Difference | None:
    """Return the change of a cell in a table's header. Any table but the topmost has that among the sheet's rows."""
    area = area_of(table.node.get("cells") or "") if table.field == "columns" else ()
    header = box_of(area)._replace(bottom=box_of(area).top) if area else None
    cells = (one for one in edits.cells if header and (spot := cell_of(one)) and header.holds(*spot))
    return next(cells, None)


def _is_placed_by_cells(difference: Difference, edits: SheetEdits) -> bool:
    """Whether a difference is of something that has to move when rows or columns do, and whose new place is plain."""
    field, moved = difference.field, bool(edits.rows or edits.columns)
    if field == "empty_columns":
        has_other_columns = edits.old.column_of.keys() != edits.new.column_of.keys()
        return bool(edits.columns) or (has_other_columns and bool(edits.cells or moved))
    if field == "widths":
        return bool(edits.columns)
    return moved and (field == "empty_rows" or (field == "anchor" and not edits.new.in_place))


def _follows(difference: Difference, shift: Shift, home: str) -> bool:
    if difference.came_or_went and difference.old.node:
        cells = difference.node.get("cells") or difference.node.get("cell")
        return bool(cells) and not any(areas(shift.formula(show(cells), home)))
    if difference.kind is not ChangeKind.MODIFIED or difference.field is None:
        return False
    before, after = difference.before, difference.after
    if difference.node.kind == "hidden":
        old, new = (" ".join(f"{one}:{one}" for one in side) for side in (before, after))
        return shift.explains(old, new, home)
    if difference.field not in _REFERENCES and not isinstance(before, Formula):
        return False
    if isinstance(before, frozenset) and isinstance(after, frozenset):
        return any({shift.formula(one, home, stretch=stretch) for one in before} == after for stretch in (False, True))
    return type(before) is type(after) and shift.explains(show(before), show(after), home)


def _tell_with_sheets(differences: list[Difference]) -> None:
    """The names that are local to a sheet come and go with it."""
    sheets = {one.node.get("name"): one for one in differences if one.node.kind == "sheet" and one.came_or_went}
    renames = {one.before: one for one in differences if one.node.kind == "sheet" and one.field == "name"}

    def cause(difference: Difference) -> Difference | None:
        if difference.node.kind != "definition":
            return None
        if difference.field == "sheet":
            return renames.get(difference.before)
        return sheets.get(difference.node.get("sheet")) if difference.came_or_went else None

    tell_with_cause(differences, cause)


def _tell_with_merges(differences: list[Difference], edits: Mapping[Sheet, SheetEdits]) -> None:
    """The formats of the cells that a merged range covers go out of sight with it, and come back."""
    for merge in (one for one in differences if one.node.kind == "merge" and one.came_or_went):
        sheet, area = sheet_at(merge.place), area_of(merge.node.fields["cells"] or "")
        for one in standing(edits[sheet].formats) if sheet in edits and sheet and area else ():
            line, box = line_at(one.place), box_of(area)
            spots = [(line.note(Line).number, sheet.labelled(label) or 0) for label in looks_of(one) if line and sheet]
            if all(box.holds(*spot) and spot != box[:2] for spot in spots):
                office.tell_as_consequence(one, merge)


def _tell_styles(differences: list[Difference], edits: Mapping[Sheet, SheetEdits]) -> None:
    """A new named style comes with the first cell that has it."""
    styles = {one.node.get("name"): one for one in differences if one.node.kind == "style" and one.old.node is None}
    for user in (one for own in edits.values() for one in own.formats) if styles else ():
        names = (dict(after.entries).get("style") for _, after in looks_of(user).values() if after)
        user.absorb([styles.pop(name) for name in names if name in styles], counted=False)


def _tell_results(differences: list[Difference], edits: Mapping[Sheet, SheetEdits], old: BookReading) -> None:
    """Results change with the cells that they are worked out from. The loss of all the others is one change."""
    if (told := next((one for one in differences if one.field == "results" and one.node.kind != "row"), None)) is None:
        return
    before, after = ((side or Results({})).values for side in (told.before, told.after))
    rearranged = {sheet.name.lower() for sheet, own in edits.items() if own.rearranges}
    gone = {show(one.node.get("name")).lower() for one in differences if one.node.kind == "sheet" and not one.new.node}
    explained = stale_results(old, edits, differences)
    kept = {address: value for address, value in before.items() if address not in explained and address[0] not in gone}
    # Where rows have moved, addresses no longer tell which result is which: only a sheet without any has lost them.
    untraceable = rearranged & {sheet for sheet, _, _ in after}
    lost = sum(address not in after and address[0] not in untraceable for address in kept)
    others = sum(address[0] not in untraceable and after.get(address, was) != was for address, was in kept.items())
    cause = next((one for one in standing(differences) if one is not told and one.severity is not Severity.MINOR), None)
    cause = cause or next((one for own in edits.values() for one in (*own.rows, *own.columns, *own.cells)), None)
    if cause and not lost and not others:
        cause.absorb([told], counted=False)
    elif lost:
        told.message = f"{lost:,} formula{'s' * (lost != 1)} lost the stored result, which shows until Excel calculates"
    else:
        told.message = f"the stored result of {others:,} formula{'s' * (others != 1)} changed"
