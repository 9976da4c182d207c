"""The rows and cells of one sheet in a draft, and how differences are carried into them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from docfidelity.core import ChangeKind, Difference, Node
from docfidelity.domains.spreadsheet.workbook.cells import ROW, numbered_cells
from docfidelity.domains.spreadsheet.workbook.edits import SheetEdits, enters, leaves, line_at, sheet_at
from docfidelity.domains.spreadsheet.workbook.features import column_run
from docfidelity.domains.spreadsheet.workbook.references import LAST_COLUMN, column_letters
from docfidelity.domains.spreadsheet.workbook.repair.formats import Formats
from docfidelity.domains.spreadsheet.workbook.sheet import BLANK, FORMATTING, Line, Sheet
from docfidelity.domains.spreadsheet.workbook.shift import Axis, column_axis
from docfidelity.readers import office
from docfidelity.readers.office import Element, name_of, namespace_of

_ROW_LOOK = ("ht", "customHeight", "outlineLevel", "collapsed", "customFormat")
_CONTENT = ("f", "v", "is")


class Rows:
    """The elements of a sheet's rows and cells by their numbers. One that is asked for is made if it is missing."""

    def __init__(self, sheet: Sheet, root: Element) -> None:
        self.sheet, self.root = sheet, root
        self.holder = office.child_of(root, "sheetData")
        self.by_number: dict[int, Element] = {}
        number = 0
        for row in self.holder.iterchildren("{*}row"):
            self.by_number[number := int(row.get("r", number + 1))] = row

    def find(self, number: int, column: int | None) -> Element | None:
        row = self.by_number.get(number)
        if row is None or column in (ROW, None):
            return row if column == ROW else None
        return next((cell for own, cell in numbered_cells(row) if own == column), None)

    def cell(self, number: int, column: int) -> Element:
        if (element := self.find(number, column)) is not None:
            return element
        if number not in self.by_number:
            self.by_number[number] = self.holder.makeelement(namespace_of(self.holder) + "row", r=str(number))
            self.put_in_order()
        row = self.by_number[number]
        if column != ROW:
            cells = dict(numbered_cells(row))
            cells[column] = row.makeelement(namespace_of(row) + "c")
            fill(row, number, cells)
        return self.find(number, column)

    def put_in_order(self) -> None:
        for number, row in self.by_number.items():
            if row.get("r") != str(number):
                row.set("r", str(number))
        self.holder[:] = [self.by_number[number] for number in sorted(self.by_number)]

    def unshare(self, groups: Iterable[str | None] | None = None) -> None:
        """Give each cell of some shared formulas, or of all, a formula of its own."""
        wanted = None if groups is None else set(groups)
        for number, row in self.by_number.items() if wanted != set() else ():
            for column, cell in numbered_cells(row):
                formula = cell.find("{*}f")
                if (
                    formula is not None
                    and formula.get("t") == "shared"
                    and (wanted is None or formula.get("si") in wanted)
                ):
                    spell_out(formula, self.sheet.cells.formulas[number, column])


def spell_out(formula: Element, text: str) -> None:
    formula.text = text
    for name in ("t", "si", "ref") if formula.get("t") == "shared" else ():
        formula.attrib.pop(name, None)


def fill(row: Element, number: int, cells: Mapping[int, Element]) -> None:
    """Make some cells those of a row with that number."""
    row.set("r", str(number))
    row.attrib.pop("spans", None)  # a mere hint, which might now be wrong
    for column, cell in cells.items():
        cell.set("r", f"{column_letters(column)}{number}")
    row[:] = [*(cells[column] for column in sorted(cells)), *(one for one in row if name_of(one) != "c")]


def rearranged(old: Sequence[Node], differences: Sequence[Difference], sheet: Sheet) -> list[Node]:
    """Return the original's children in their new order, with those of the edit that come or take another's place."""
    gone = {one.old.node for one in differences if one.field is None and sheet_at(one.place) is sheet}
    replaced = {one.old.node: one.new.node for one in differences if one.field is not None or one.replaces}
    following: dict[Node | None, list[tuple[int, Node]]] = {}
    for one in differences:
        if one.field is None and one.new.node and not one.replaces and not (one.destination and leaves(one, sheet)):
            is_own = one.kind is ChangeKind.MOVED and not one.destination
            order = one.new.node.note(Line).number if one.new.node.find_note(Line) else one.new.position
            following.setdefault(one.old.neighbour, []).append((order, one.node if is_own else one.new.node))
    result = []
    for node in (None, *old):
        if node and (replacement := replaced.get(node)):
            result.append(replacement)
        elif node and node not in gone:
            result.append(node)
        result += (one for _, one in sorted(following.get(node, ()), key=lambda pair: pair[0]))
    return result


class GridDraft:
    """`convert` makes a copy of a cell of the edit right for the draft, given its row and column in the edit."""

    def __init__(
        self, edits: SheetEdits, node: Node, own: Rows, formats: Formats, convert: Callable[..., None]
    ) -> None:
        self._edits, self._old, self._new = edits, edits.old, edits.new
        self.rows, self._formats, self._convert = own, formats, convert
        self._lines = [child for child in node.children if child.find_note(Line)]
        self.columns = self._columns(node)
        """The number of each column in the result, by its name."""
        self.numbers: dict[int, int] = {}
        """The number in the result of each row with content that stays, by its number in the original."""
        self._arrivals: dict[int, int] = {}
        self.rewritten: set[Element] = set()
        """The cells whose content is the edit's."""
        self.had_formulas: list[Element] = []
        self._cleared: list[int] = []
        if self._new.in_place:
            self._keep_numbers()
        else:
            self._number_rows()
        self.row_axis = self._row_axis()
        self.column_axis = column_axis(self._old.column_of, self.columns)

    @cached_property
    def edited(self) -> Rows:
        return Rows(self._new, self._new.part.parse())

    def _columns(self, node: Node) -> dict[str, int]:
        old, new, edits = self._old.column_of, self._new.column_of, self._edits
        columns = dict(old)
        if self._new.in_place:
            gone = {one.node.label for one in edits.columns if one.new.node is None}
            columns = {name: column for name, column in old.items() if name not in gone}
        elif edits.columns:
            titles = [title for header in node.of_kind("header") for title in header.of_kind("column")]
            names = [title.label for title in rearranged(titles, edits.columns, self._old)]
            gaps = {
                *(self._new.empty_columns() or ()),
                *(column_letters(new[name]) for name in new.keys() - {*names, *old}),
            }
            free = (column for column in range(1, LAST_COLUMN + 1) if column_letters(column) not in gaps)
            columns = dict(zip(names, free, strict=False))
        taken = set(columns.values())
        return columns | {
            name: column
            for name, column in new.items()
            if name not in old and column not in taken and name not in columns
        }

    def _keep_numbers(self) -> None:
        self.numbers = {number: number for number in self._old.cells.values}
        for one in self._edits.rows:
            number = one.node.note(Line).number
            if one.old.node and one.new.node is None and number in self._new.cells.looks:
                self._cleared.append(number)  # its formatting is still there
            elif one.old.node and one.kind is not ChangeKind.MOVED:
                del self.numbers[number]
            if one.new.node and one.kind is not ChangeKind.MOVED:
                number = one.new.node.note(Line).number
                self._arrivals[number] = number

    def _number_rows(self) -> None:
        own, number = set(self._lines), 1
        for node in rearranged(self._lines, [*self._edits.rows, *self._edits.blanks], self._old):
            line = node.note(Line)
            if node.kind != BLANK:
                (self.numbers if node in own else self._arrivals)[line.number] = number
            number += line.size

    def _row_axis(self) -> Axis:
        lost = [number for number in self._old.cells.values if number not in self.numbers]
        gained = list(self._arrivals.values())
        return Axis(list(self._old.cells.values), [*self.numbers.values(), *gained], lost, gained)

    @property
    def moves(self) -> bool:
        """Whether any row or column that stays is now elsewhere, or any is gone."""
        rows_stay = len(self.numbers) == len(self._old.cells.values) and all(a == b for a, b in self.numbers.items())
        return not (rows_stay and self._old.column_of.items() <= self.columns.items())

    def column_now(self, column: int) -> int | None:
        if column not in self._names:
            moved = self.column_axis.at(column)
            return None if moved != column and moved in self.columns.values() else moved
        return self.columns.get(self._names[column])

    @cached_property
    def _names(self) -> dict[int, str]:
        return {column: name for name, column in self._old.column_of.items()}

    def row_now(self, number: int) -> int | None:
        return self.numbers.get(number) if number in self._old.cells.values else self.row_axis.at(number)

    def move(self, rewrite: Callable[[str, int, int], str]) -> None:
        """Put the original's rows and columns in their new places. `rewrite` takes a formula, and both its rows."""
        columns_move = not self._old.column_of.items() <= self.columns.items()
        placed, taken = {}, {*self.numbers.values(), *self._arrivals.values()}
        for number, row in self.rows.by_number.items():
            now = self.row_now(number)
            if now is None or (number not in self.numbers and now in taken):
                continue
            placed[now] = row
            for formula in row.iter("{*}f"):
                formula.text = formula.text and rewrite(formula.text, number, now)
                if formula.get("ref"):  # the range of an array formula
                    formula.set("ref", rewrite(formula.get("ref"), number, now))
            if now != number or columns_move:
                cells = ((self.column_now(column), cell) for column, cell in numbered_cells(row))
                fill(row, now, {column: cell for column, cell in cells if column})
        self.rows.by_number = placed
        self.rows.put_in_order()
        if columns_move:
            settings = {self.column_now(column): own for column, own in column_settings(self.rows.root).items()}
            write_columns(self.rows.root, {column: own for column, own in settings.items() if column})

    def _bring_widths(self) -> None:
        """A new column has the width that the edit gave it."""
        own, edited = column_settings(self.rows.root), column_settings(self._new.part.root)
        names = (one.node.label for one in self._edits.columns if one.old.node is None)
        widths = {self.columns[name]: edited.get(self._new.column_of[name]) for name in names if name in self.columns}
        fresh = {column: self.converted_column(settings) for column, settings in widths.items() if settings}
        if any(own.get(column) != settings for column, settings in fresh.items()):
            write_columns(self.rows.root, own | fresh)

    def converted_column(self, settings: dict[str, str]) -> dict[str, str]:
        return settings | ({"style": str(self._formats.cell(int(settings["style"])))} if "style" in settings else {})

    def carry(self) -> None:
        """Bring in the edit's rows, cells and formatting, once the original's have moved."""
        for one in self._edits.rows:
            if one.new.node and one.new.parent and enters(one, self._old):
                self._bring_row(one.new.node.note(Line).number)
        if self._arrivals:
            self.rows.put_in_order()
        if self._edits.columns:
            self._bring_widths()
        spots = [spot for one in (*self._edits.cells, *self._edits.columns) for spot in self._spots(one)]
        spots += [((row, column), (row, None)) for row in self._cleared for column in self._old.cells.values[row]]
        shared = (self.rows.find(*own) for own, _ in spots)
        self.rows.unshare(one.get("si") for cell in shared if cell is not None for one in cell.iterfind("{*}f[@si]"))
        for one in self._edits.formats:
            for own, other in self._spots(one):
                self.carry_look(own, other)
        for own, other in spots:
            self._carry_content(own, other)

    def _column_from_edit(self, column: int) -> int | None:
        name = next((name for name, own in self._new.column_of.items() if own == column), None)
        return self.columns.get(name) if name else None if column in self.columns.values() else column

    def _bring_row(self, number: int) -> None:
        row, now = office.detached(self.edited.by_number[number]), self._arrivals[number]
        cells = {}
        for column, cell in list(numbered_cells(row)):
            self._convert(cell, self._new, (number, column), now)
            cells[self._column_from_edit(column)] = cell
        if row.get("s"):
            row.set("s", str(self._formats.cell(int(row.get("s")))))
        fill(row, now, {column: cell for column, cell in cells.items() if column})
        self.rows.by_number[now] = row

    def _spots(self, difference: Difference) -> list[tuple[tuple[int, int], tuple[int, int | None]]]:
        """Return the cells that a difference is about: each in the draft, and in the edit if that has its column."""
        node, line = difference.node, line_at(difference.place)
        edited = difference.new.node if node is line else difference.new.parent
        if not (line and edited and (number := self.numbers.get(line.note(Line).number))):
            return []
        if node.kind in ("row", "column"):
            name = difference.field if node.kind == "row" else node.label
            pairs = [(self.columns.get(name or ""), self._new.column_of.get(name or ""))]
            pairs = [] if difference.kind is ChangeKind.MOVED else pairs
        else:
            pairs = [self._both_columns(label) for label in self._labels(difference, line, edited)]
        return [((number, own), (edited.note(Line).number, other)) for own, other in pairs if own is not None]

    def _labels(self, difference: Difference, line: Node, edited: Node) -> set[str]:
        if difference.node.kind == FORMATTING and difference.field is None:
            return {label for node in (difference.old.node, difference.new.node) if node for label in node.fields}
        field = difference.field or ""
        sides = ((self._old, line), (self._new, edited)) if difference.node is line else ()
        columns = [(sheet, sheet.column_at(own, field)) for sheet, own in sides]
        return {sheet.label(column) for sheet, column in columns if column} or {field}

    def _both_columns(self, label: str) -> tuple[int | None, int | None]:
        old, new = self._old.labelled(label), self._new.labelled(label)
        if label == "row":
            return ROW, ROW
        own = self._column_from_edit(new) if new else None
        return own or (self.column_now(old) if old else None), new

    def carry_look(self, own: tuple[int, int], other: tuple[int, int | None]) -> None:
        element, model = self.rows.cell(*own), self.edited.find(*other)
        for name in ("s", *(_ROW_LOOK if own[1] == ROW else ())):
            element.attrib.pop(name, None)
            if model is not None and (value := model.get(name)) is not None:
                element.set(name, str(self._formats.cell(int(value))) if name == "s" else value)
        if own[1] != ROW and self._old.book.runs_of(element) != self._new.book.runs_of(model):
            self._carry_content(own, other)

    def _carry_content(self, own: tuple[int, int], other: tuple[int, int | None]) -> None:
        cell, model = self.rows.cell(*own), self.edited.find(*other)
        self.rewritten.add(cell)
        self.had_formulas += [cell] * (cell.find("{*}f") is not None)
        cell[:] = [child for child in cell if name_of(child) not in _CONTENT]
        for name in ("t", "cm", "vm"):
            cell.attrib.pop(name, None)
        if model is None or not len(model):
            return
        style, edited_style = int(cell.get("s", 0)), int(model.get("s", 0))
        self._convert(copy := office.detached(model), self._new, other, own[0], with_style=False)
        cell[:0] = [child for child in copy if name_of(child) in _CONTENT]
        cell.attrib.update({name: copy.get(name) for name in ("t", "cm", "vm") if copy.get(name) not in (None, "n")})
        is_number = copy.get("t", "n") == "n" or copy.find("{*}f") is not None
        old_kind, new_kind = self._old.book.styles.kind(style), self._new.book.styles.kind(edited_style)
        same_kind = (bool(old_kind.date), old_kind.unit) == (bool(new_kind.date), new_kind.unit)
        if is_number and not same_kind and self._old.book.styles.format_at(style) is not None:
            cell.set("s", str(self._formats.with_number_format(style, edited_style)))


def column_settings(root: Element) -> dict[int, dict[str, str]]:
    """Return the width, format and state of each column that has any."""
    settings: dict[int, dict[str, str]] = {}
    for one in root.iterfind("{*}cols/*"):
        own = {name: value for name, value in one.items() if name not in ("min", "max")}
        settings |= dict.fromkeys(column_run(one), own)
    return settings


def write_columns(root: Element, settings: Mapping[int, dict[str, str]]) -> None:
    holder = office.child_of(root, "cols")
    del holder[:]
    for column in sorted(column for column, own in settings.items() if own and column <= LAST_COLUMN):
        if settings.get(column - 1) != settings[column]:
            holder.append(
                holder.makeelement(namespace_of(holder) + "col", {"min": str(column), "max": "", **settings[column]})
            )
        holder[-1].set("max", str(column))
    if not len(holder):
        root.remove(holder)
