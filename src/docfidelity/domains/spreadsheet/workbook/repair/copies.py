"""Makes copies of an edit's cells and elements right for the original workbook, whose indexes are its own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lxml import etree

from docfidelity.core import Difference, Node
from docfidelity.domains.spreadsheet.workbook.book import DIFFERENTIAL_FORMATS
from docfidelity.domains.spreadsheet.workbook.cells import BookReading, Spot, numbered_cells
from docfidelity.domains.spreadsheet.workbook.edits import (
    in_grid,
)
from docfidelity.domains.spreadsheet.workbook.references import in_row
from docfidelity.domains.spreadsheet.workbook.repair.formats import Formats
from docfidelity.domains.spreadsheet.workbook.repair.grid import (
    Rows,
    spell_out,
)
from docfidelity.domains.spreadsheet.workbook.sheet import FORMATTING, Sheet
from docfidelity.readers import office
from docfidelity.readers.office import Carrier, Element, Part, name_of


class BookImporter(Carrier):
    """`dropped` are the edit's differences that are not to be carried."""

    old: BookReading
    new: BookReading

    def __init__(self, original: Node, edited: Node, dropped: Sequence[Difference], *, whole: bool) -> None:
        super().__init__(original, edited, whole=whole)
        self.formats = Formats(self, self.old.styles, self.new.styles)
        self.partners: dict[Sheet, Sheet] = {}
        self.certain = not any(in_grid(one) and one.node.kind != FORMATTING for one in dropped)
        """Whether all the edit's cells are kept, so that the results which it worked out from them are right."""

    def convert(self, cell: Element, sheet: Sheet, spot: Spot, row: int, *, with_style: bool = True) -> None:
        """Make a copy of the edit's cell at `spot` right for a row of the draft. It takes its string with it."""
        if with_style and cell.get("s"):
            cell.set("s", str(self.formats.cell(int(cell.get("s")))))
        if not self.old.package.main.first("sheetMetadata"):
            etree.strip_attributes(cell, "cm", "vm")
        value, formula = cell.find("{*}v"), cell.find("{*}f")
        if formula is not None:
            spell_out(formula, in_row(sheet.cells.formulas[spot], spot[0], row))
            if formula.get("ref"):  # the range of an array formula
                formula.set("ref", in_row(formula.get("ref"), spot[0], row))
            # A new result may have been worked out from a cell that is being restored.
            olds = (old.cells.results.get(spot) for old, new in self.partners.items() if new is sheet)
            is_sound = self.certain or sheet.cells.results.get(spot) in olds
            if value is not None and not (is_sound and spot in sheet.cells.results):
                cell.remove(value)
                cell.attrib.pop("t", None)
        elif cell.get("t") == "s" and (shared := self.new.shared_item(cell)) is not None:
            item = office.detached(shared)
            item.tag = office.namespace_of(cell) + "is"
            for guide in item.iterfind("{*}phoneticPr"):
                guide.set("fontId", "0")  # it named a font by the edit's number
            cell.replace(value, item)
            cell.set("t", "inlineStr")

    def adapt(self, copy: Element, source: Part, into: str) -> None:
        sheet = next((one for one in self.new.sheets if one.part is source), None)
        if sheet and copy is self.draft.root(into):
            self._adapt_cells(copy, sheet)
        for element in copy.iter("*"):
            name = name_of(element)
            for key in DIFFERENTIAL_FORMATS if name not in ("c", "v", "f", "row") else ():
                if (index := element.get(key)) is not None:
                    element.set(key, self.formats.differential(index))
            if name == "table" and element.get("id"):
                self._number(element, "id", [root for root in self._tables() if root is not element])
            elif name == "sheet" and element.get("sheetId"):
                self._number(element, "sheetId", self.draft.root(into).findall("{*}sheets/*"))
            elif name == "cNvPr" and copy is not self.draft.root(into):
                self._number(element, "id", list(self.draft.root(into).iter(element.tag)))
            elif name == "sheetView":
                element.attrib.pop("tabSelected", None)  # two selected sheets would be edited together
            elif name == "comment" and name_of(source.root) == "comments" and copy is element:
                element.set("authorId", self._author(element, source, into))

    def _tables(self) -> Iterator[Element]:
        yield from (root for _, root in self.draft.opened() if name_of(root) == "table")
        yield from (part.root for sheet in self.old.sheets for _, part in sheet.part.related("table"))

    def _number(self, element: Element, key: str, others: list[Element]) -> None:
        if element.get(key) in (taken := [other.get(key) for other in others]):
            element.set(key, str(office.next_number(taken)))

    def _adapt_cells(self, root: Element, sheet: Sheet) -> None:
        if root.find("{*}sheetData") is not None:
            for number, row in Rows(sheet, root).by_number.items():
                for column, cell in numbered_cells(row):
                    self.convert(cell, sheet, (number, column), number)
        for key, path in (("s", "{*}sheetData/*[@s]"), ("style", "{*}cols/*[@style]")):
            for element in root.iterfind(path):
                element.set(key, str(self.formats.cell(int(element.get(key)))))

    def _author(self, comment: Element, source: Part, into: str) -> str:
        names = [author.text for author in source.root.iterfind("{*}authors/*")]
        name = [*names[int(comment.get("authorId", 0)) :], None][0]
        authors = office.child_of(self.draft.root(into), "authors")
        if name not in [author.text for author in authors]:
            etree.SubElement(authors, office.namespace_of(authors) + "author").text = name
        return str([author.text for author in authors].index(name))

    def keeps(self, child: Element) -> bool:
        return name_of(child) in ("authors", "shapelayout", "shapetype")
