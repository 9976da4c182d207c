"""Carries differences into a workbook: into the grids of its sheets first, and then into all the rest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import deepcopy

from docfidelity.core import VALUE, Difference, Node, Side
from docfidelity.domains.spreadsheet.workbook.addresses import sheet_of
from docfidelity.domains.spreadsheet.workbook.book import scope_of
from docfidelity.domains.spreadsheet.workbook.cells import ROW
from docfidelity.domains.spreadsheet.workbook.edits import (
    SheetEdits,
    grid_edits,
    in_grid,
    partners,
    renamed_sheets,
    sheet_at,
    stale_results,
)
from docfidelity.domains.spreadsheet.workbook.features import ANCHOR, BOX_SETTINGS, PIVOT_SOURCE, box_cell, box_style
from docfidelity.domains.spreadsheet.workbook.references import area_of, column_number, in_row
from docfidelity.domains.spreadsheet.workbook.repair.copies import BookImporter
from docfidelity.domains.spreadsheet.workbook.repair.grid import (
    GridDraft,
    Rows,
    column_settings,
    write_columns,
)
from docfidelity.domains.spreadsheet.workbook.repair.references import move_references
from docfidelity.domains.spreadsheet.workbook.repair.upkeep import (
    cover_cells,
    keep_sheet_numbers,
    refresh_results,
    retitle_tables,
)
from docfidelity.domains.spreadsheet.workbook.sheet import FORMATTING, Sheet
from docfidelity.domains.spreadsheet.workbook.shift import Shift
from docfidelity.readers import office
from docfidelity.readers.office import Element, Origin, Part, name_of

# These are small, and have fields that no one path holds. They are carried whole.
_WHOLE = ("merge", "link", "validation", "highlight", "sparkline", "margin", "definition", "comment", "control")


def rebuild(original: Node, edited: Node, keep: Sequence[Difference], drop: Sequence[Difference]) -> Iterator[bytes]:
    """References follow rows and columns as in Excel. If that does not give what was asked, they stay as they are."""
    if original.kind == edited.kind == "workbook":
        for follow in (True, False):
            yield _BookCarrier(original, edited, drop, follow=follow).carried(keep)


class _BookCarrier(BookImporter):
    def __init__(self, original: Node, edited: Node, drop: Sequence[Difference], *, follow: bool) -> None:
        self._dropped = [part for leader in drop for part in leader.flatten()]
        super().__init__(original, edited, self._dropped, whole=not follow)
        self._original, self._follow = original, follow
        self._grids: dict[Sheet, GridDraft] = {}
        self._rows: dict[Sheet, Rows] = {}
        self._carried: set[Node] = set()
        self._takes_results = False

    def rows(self, sheet: Sheet) -> Rows:
        if sheet not in self._rows:
            self._rows[sheet] = Rows(sheet, self.draft.root(sheet.part.name))
        return self._rows[sheet]

    def _grid(self, sheet: Sheet, edits: SheetEdits | None = None) -> GridDraft:
        if sheet not in self._grids:
            node = next(node for node in self._original.children if sheet_of(node) is sheet)
            edits = edits or SheetEdits(sheet, self.partners[sheet])
            self._grids[sheet] = GridDraft(edits, node, self.rows(sheet), self.formats, self.convert)
        return self._grids[sheet]

    def apply(self, differences: Sequence[Difference]) -> None:
        self.partners = partners(self.old, self.new, [*differences, *self._dropped])
        self.counterparts |= {new.part: old.part.name for old, new in self.partners.items()}
        if self._follow and any(
            in_grid(one) and one.field is None and one.node.kind != FORMATTING for one in self._dropped
        ):
            # The edit's references also followed rows that are being restored. The draft's are moved anew.
            differences = [one for one in differences if not one.absorbed or one.old.span or one.new.span]
        edits = grid_edits(differences, self.partners)
        grids = {sheet: self._grid(sheet, own) for sheet, own in edits.items()}
        with keep_sheet_numbers(self, self.old):
            self._move(grids, renamed_sheets(differences))
            for grid in grids.values():
                grid.carry()
            super().apply([one for one in differences if not in_grid(one) and not self._is_worked_out(one)])
        for sheet, grid in grids.items():
            cover_cells(grid.rows)
            retitle_tables(self, sheet, grid)
        stale = stale_results(self.old, edits, differences)
        refresh_results(self, stale, grids, self.partners, certain=self.certain, everything=self._takes_results)

    def finish(self) -> None:
        # They hold the rows of whole sheets, and this object is freed only by the collector of cycles.
        self._grids.clear()
        self._rows.clear()

    def _is_worked_out(self, difference: Difference) -> bool:
        """Whether a difference only follows from rows that moved, and moving them has made it already."""
        return difference.absorbed and difference.field in ("empty_rows", "widths", "rows", "anchor", "results")

    def _move(self, grids: dict[Sheet, GridDraft], names: dict[str, str]) -> None:
        moving = {sheet.name.lower(): grid for sheet, grid in grids.items() if grid.moves}
        rows = {name: grid.row_axis for name, grid in moving.items() if grid.row_axis.moves}
        columns = {name: grid.column_axis for name, grid in moving.items() if grid.column_axis.moves}
        shift = Shift(rows, columns, names) if self._follow else Shift({}, {}, {})
        for sheet in self.old.sheets:
            grid, name = moving.get(sheet.name.lower()), sheet.name

            def rewrite(text: str, row: int, now: int, name: str = name) -> str:
                """The shift takes a row to the place that it had among the others. A sort takes it on from there."""
                axis = shift.rows.get(name.lower())
                return in_row(shift.formula(text, name) if shift else text, (axis and axis.at(row)) or row, now)

            if grid:
                self.rows(sheet).unshare()
                grid.move(rewrite)
            elif shift and any(shift.formula(text, name) != text for text in sheet.cells.formulas.values()):
                self.rows(sheet).unshare()
                for formula in self.rows(sheet).holder.iter("{*}f"):
                    formula.text = formula.text and shift.formula(formula.text, name)
        if shift:
            move_references(self, self.old, shift)

    # Nodes and fields

    def insert(self, origin: Origin, old: Side, new: Side) -> None:
        assert new.node
        if new.node.kind == "hidden":
            self._carry_hidden(sheet_of(old.parent), new.node, "rows", "columns")
        elif new.node.kind == "style":
            self.formats.named(new.node.get("name"))
        elif new.node.kind in _WHOLE:
            self._graft_whole(new.node, sheet_of(new.parent))
        else:
            super().insert(origin, old, new)

    def _graft_whole(self, node: Node, sheet: Sheet | None) -> None:
        origin = node.note(Origin)
        if (element := origin.element) is None:
            return  # a drawing that is no XML cannot be joined with the original's
        if name_of(element) == "cfRule" and element.getparent().get("sqref") is None:
            element = element.getparent()  # an extension's rule has its range in a sibling
        copy = self.graft(element, origin.part)
        if (scope := scope_of(element, self.new.package.main.root.findall("{*}sheets/*"))) is not None:
            names = [entry.get("name") for entry in self.draft.root(self.old.package.main.name).iterfind("{*}sheets/*")]
            own = next((old.name for old, new in self.partners.items() if new.name == scope.get("name")), None)
            copy.set("localSheetId", str(names.index(own if own in names else scope.get("name"))))
        if node.kind == "comment" and sheet and (box := _box(sheet, node)) and self._own_box(sheet, node) is None:
            self._new_box(*box)

    def _new_box(self, part: Part, shape: Element) -> None:
        copy = self.graft(shape, part)
        numbers = (one.get("id", "").rpartition("_s")[2] for one in copy.getparent())
        copy.set("id", f"_x0000_s{office.next_number(numbers, 1025)}")

    def _own_box(self, edited: Sheet, comment: Node) -> Element | None:
        name = self.draft.related(self.counterpart(edited.part), "vmlDrawing")
        shapes = self.draft.root(name).iterchildren("{*}shape") if name else ()
        return next((shape for shape in shapes if box_cell(shape) == comment.get("cell")), None)

    def _reworded(self, old: Node, new: Node) -> bool:
        """Write a comment's new words into its last run, if its formatting is to stay and the other runs still fit."""
        if old in self._carried or not any(one.node is old and one.field == "format" for one in self._dropped):
            return False
        origin = old.note(Origin)
        runs = self.draft.twin(origin.part, origin.element).findall("{*}text/{*}r/{*}t")
        head = "".join(run.text or "" for run in runs[:-1])
        words = "".join(one.text or "" for one in new.note(Origin).element.iter("{*}t"))
        if not runs or not words.startswith(head):
            return False
        runs[-1].text = words.removeprefix(head)
        runs[-1].set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        return True

    def _carry_box(self, edited: Sheet | None, comment: Node) -> None:
        """Give a comment's box the size and the place that it has in the edit. Its colours stay."""
        assert edited
        box, own = _box(edited, comment), self._own_box(edited, comment)
        if box is None or own is None:
            return  # a comment that went to another cell brings its box along
        style = {name: value for name, value in box_style(own).items() if name not in BOX_SETTINGS}
        style |= {name: value for name, value in box_style(box[1]).items() if name in BOX_SETTINGS}
        own.set("style", ";".join(f"{name}:{value}" for name, value in style.items()))
        if (anchor := own.find("{*}ClientData/{*}Anchor")) is not None:
            office.remove(anchor)
        if (anchor := box[1].find("{*}ClientData/{*}Anchor")) is not None:
            own.find("{*}ClientData").insert(0, deepcopy(anchor))

    def delete(self, node: Node) -> None:
        part = node.note(Origin).part
        sheet = next((one for one in self.old.sheets if part in (one.part, one.part.first("comments"))), None)
        if node.kind == "hidden":
            self._carry_hidden(sheet, Node("hidden"), "rows", "columns")
            return
        if sheet and node.kind == "comment" and (box := _box(sheet, node)):
            office.remove(self.draft.twin(*box))
        self._remove(node)

    def _remove(self, node: Node) -> None:
        if node.note(Origin).element is None:
            return
        origin = node.note(Origin) if node.kind == "highlight" else None
        holder = self.draft.twin(origin.part, origin.element.getparent()) if origin else None
        super().delete(node)
        if holder is not None and holder.find("{*}cfRule") is None:
            office.remove(holder)

    def carry_field(self, difference: Difference) -> None:
        old, new, field, sheet = difference.node, difference.new.node, difference.field, sheet_at(difference.place)
        assert new and field
        before, after = old.note(Origin), new.note(Origin)
        if (old.kind, field) == ("comment", "box"):
            self._carry_box(sheet_of(difference.new.parent), new)
        elif (old.kind, field) == ("comment", VALUE) and self._reworded(old, new):
            return
        elif old.kind in _WHOLE:
            if old not in self._carried:
                self._carried.add(old)
                self._graft_whole(new, sheet_of(difference.new.parent))
                self._remove(old)
        elif old.kind == "hidden":
            self._carry_hidden(sheet, new, field)
        elif old.kind == "sheet" and sheet and field in ("name", "state", "widths", "empty_rows"):
            self._carry_of_sheet(sheet, before, after, field)
        elif field == "default_sizes":
            office.remove(office.child_of(self.draft.root(before.part.name), "sheetFormatPr"))
        elif field == "results":
            self._takes_results = True
        elif field == "anchor":
            self.carry_paths(Origin(before.part, before.entry, ANCHOR), Origin(after.part, after.entry, ANCHOR), field)
        elif field == "source":
            own, other = (one.part.first("pivotCacheDefinition") for one in (before, after))
            if own and other:
                self.carry_paths(Origin(own, own.root, PIVOT_SOURCE), Origin(other, other.root, PIVOT_SOURCE), field)
        elif old.kind == "table" and len(old.get("columns")) != len(new.get("columns")):
            own_id = before.element.get("id")
            self.replace(before, after)
            self.draft.twin(before.part, before.element).set("id", own_id)
        else:
            super().carry_field(difference)
        if old.kind == "table" and field == "cells":
            self._fit_filter(self.draft.twin(before.part, before.element))

    def _fit_filter(self, table: Element) -> None:
        """A table's filter covers all of it but its row of totals."""
        if (own := table.find("{*}autoFilter")) is not None and len(area := area_of(table.get("ref"))) == 2:
            last = area[1]._replace(row=area[1].row - int(table.get("totalsRowCount", 0)))
            own.set("ref", f"{area[0]}:{last}")

    def _carry_of_sheet(self, sheet: Sheet, before: Origin, after: Origin, field: str) -> None:
        edited = self.partners[sheet]
        if field in ("name", "state"):
            self.draft.twin(self.old.package.main, before.entry).set(field, after.entry.get(field, "visible"))
        elif field == "widths":
            grid, own = self._grid(sheet), column_settings(self.rows(sheet).root)
            settings = {n: grid.converted_column(one) for n, one in column_settings(edited.part.root).items()}
            hidden = {
                n: {**settings.get(n, {}), "hidden": own.get(n, {}).get("hidden", "0")} for n in (*settings, *own)
            }
            write_columns(grid.rows.root, {n: _without_default(one) for n, one in hidden.items()})
        else:
            olds, news = sheet.cells.looks, edited.cells.looks
            for number in sorted({*olds, *news} - {*sheet.cells.values, *edited.cells.values}):
                for column in {*olds.get(number, ()), *news.get(number, ())}:
                    if olds.get(number, {}).get(column) != news.get(number, {}).get(column):
                        self._grid(sheet).carry_look((number, column), (number, column))

    def _carry_hidden(self, sheet: Sheet | None, hidden: Node, *fields: str) -> None:
        assert sheet
        rows = self.rows(sheet)
        if "rows" in fields:
            wanted = set(map(int, hidden.get("rows") or ()))
            for number in {*wanted, *(n for n, row in rows.by_number.items() if row.get("hidden"))}:
                rows.cell(number, ROW).attrib.pop("hidden", None)
                rows.cell(number, ROW).attrib.update({"hidden": "1"} if number in wanted else {})
        if "columns" in fields:
            wanted, own = set(map(column_number, hidden.get("columns") or ())), column_settings(rows.root)
            settings = {n: {**own.get(n, {}), "hidden": str(int(n in wanted))} for n in (*own, *wanted)}
            write_columns(rows.root, {n: _without_default(one) for n, one in settings.items()})


def _without_default(settings: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in settings.items() if (name, value) != ("hidden", "0")}


def _box(sheet: Sheet, comment: Node) -> tuple[Part, Element] | None:
    """Return the shape of VML that shows a comment."""
    for _, part in sheet.part.related("vmlDrawing"):
        root = office.parsed(part)
        for shape in () if root is None else root.iterchildren("{*}shape"):
            if box_cell(shape) == comment.get("cell"):
                return part, shape
    return None
