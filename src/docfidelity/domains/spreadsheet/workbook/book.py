"""Builds the tree of a whole workbook: its sheets, then its names, styles and other parts."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from openpyxl.styles.colors import COLOR_INDEX

from docfidelity.core import FREE, VALUE, Breach, Node, Source, show
from docfidelity.domains.spreadsheet.grid import Grid, build, guess
from docfidelity.domains.spreadsheet.workbook.addresses import SheetOrigin, sheet_of
from docfidelity.domains.spreadsheet.workbook.cells import BookReading
from docfidelity.domains.spreadsheet.workbook.features import IN_SHEET, PIVOT_CACHE, Features, widths
from docfidelity.domains.spreadsheet.workbook.references import column_letters, relative
from docfidelity.domains.spreadsheet.workbook.results import Results
from docfidelity.domains.spreadsheet.workbook.sheet import Sheet
from docfidelity.readers import office
from docfidelity.readers.office import Division, Element, Markup, Origin, Package
from docfidelity.readers.tables import Row, Rows

_VIEW = "pane @showGridLines @showRowColHeaders @showOutlineSymbols @showZeros @showFormulas @rightToLeft"
_WORKBOOK = Division(
    "settings",
    "sheets definedNames extLst/+workbookPr extLst/+extCalcPr",
    echoes="results unused_strings",
    protection="workbookProtection fileSharing",
    calculation="calcPr workbookPr/@date1904",
    links="externalReferences",
)
_SHEET = Division(
    "settings",
    f"sheetData cols sheetViews sheetFormatPr/@outlineLevelRow sheetFormatPr/@outlineLevelCol {IN_SHEET}",
    echoes="empty_columns",
    protection="sheetProtection protectedRanges",
    filter="autoFilter sortState",
    controls="controls oleObjects AlternateContent",
    page_setup="printOptions pageMargins pageSetup rowBreaks colBreaks sheetPr/pageSetUpPr "
    "headerFooter/@differentFirst headerFooter/@differentOddEven",
    view=" ".join(f"sheetViews/sheetView/{setting}" for setting in _VIEW.split()),
)
_NAME = Division("format", "@name @localSheetId", formula=".")
_STYLES = Division(
    VALUE,
    "numFmts fonts fills borders cellStyleXfs cellXfs cellStyles dxfs colors tableStyles/@defaultTableStyle "
    "tableStyles/@defaultPivotStyle extLst/+slicerStyles/slicerStyles/@defaultSlicerStyle "
    "extLst/+timelineStyles/timelineStyles/@defaultTimelineStyle",
)
_DIFFERENTIAL = """dxfId dataDxfId headerRowDxfId totalsRowDxfId headerRowBorderDxfId tableBorderDxfId
totalsRowBorderDxfId"""
DIFFERENTIAL_FORMATS = _DIFFERENTIAL.split()
"""The attributes that count in the list of formats for rules and tables."""


def read_workbook(source: Source, original: Node | None = None) -> Node:
    try:
        return _workbook(BookReading(Package(source, "workbook")), original)
    except (ValueError, ArithmeticError) as error:
        raise source.error(f"the workbook holds a malformed value: {error}") from error


def sheets_of(root: Node) -> list[Sheet]:
    return [sheet for node in root.children if (sheet := sheet_of(node))]


def _workbook(book: BookReading, original: Node | None) -> Node:
    main, styles = book.package.main, book.styles
    book.meanings = dict.fromkeys(DIFFERENTIAL_FORMATS, lambda _, index: styles.differential(index))
    book.meanings["numFmtId"] = lambda _, number: styles.codes.get(int(number), number) if int(number) else None
    entries = main.root.findall("{*}sheets/{*}sheet")
    book.labels[main] = "the workbook"
    for n, (_, cache) in enumerate(main.related("pivotCacheDefinition"), 1):
        book.labels[cache] = f"pivot cache {n}"
    book.covered.update(filter(None, (styles.part, book.string_part)))

    olds = _originals(entries, sheets_of(original) if original else [])
    sheets = [_sheet(book, entry, old) for entry, old in zip(entries, olds, strict=True)]
    children = [*sheets, *_names(book, entries), *_styles(book)]
    for link, cache in main.related("pivotCacheDefinition"):
        children.append(office.definition(book, "pivot_cache", office.whole_part(main, link, cache, PIVOT_CACHE)))
    children += office.remainder(book, original)
    fields = _WORKBOOK.read(book, main, main.root) | {"results": _results(sheets, olds)}
    fields["unused_strings"] = _unused_strings(book, next((old.book for old in olds if old), book))
    origin = Origin(main, main.root, _WORKBOOK, reading=book)
    return book.transcribed(Node("workbook", fields, children, weight=0, meta=origin))


def _originals(entries: list[Element], olds: list[Sheet]) -> list[Sheet | None]:
    """Return each sheet's original: that of its name, or else the next whose name is gone."""
    by_name, kept = {sheet.name: sheet for sheet in olds}, {entry.get("name") for entry in entries}
    renamed = iter([sheet for sheet in olds if sheet.name not in kept])
    return [by_name.get(entry.get("name")) or next(renamed, None) for entry in entries]


def _results(sheets: list[Node], olds: list[Sheet | None]) -> Results | None:
    """An edit's results count where its original has one. To calculate a workbook that had none changes nothing."""
    values = {
        ((old or sheet).name.lower(), *spot): value
        for sheet, old in zip(map(sheet_of, sheets), olds, strict=True)
        if sheet
        for spot, value in sheet.cells.results.items()
        if old is None or spot in old.cells.results or spot not in old.cells.formulas
    }
    return Results(values) if values else None


def _unused_strings(book: BookReading, original: BookReading) -> tuple[str, ...] | None:
    """Return the new strings that no cell shows. One that an edit merely left behind, or dropped, means nothing."""
    known = set(original.strings) if len(book.used_strings) < len(book.strings) else set()
    unused = (text for index, text in enumerate(book.strings) if index not in book.used_strings)
    return tuple(text for text in unused if text and text not in known) or None


def _sheet(book: BookReading, entry: Element, original: Sheet | None) -> Node:
    main, name, start = book.package.main, entry.get("name", ""), book.position
    if not office.references(entry):  # what is left of a module of macros from Excel 5
        return office.definition(book, "module", Origin(main, entry), "name", name=name)
    link = main.link_of(entry)
    if not (link and (part := main.target(link))):
        raise book.package.source.error(f"the file is damaged: it lacks the part of the sheet {name!r}")
    book.labels[part] = f"sheet {name}"
    book.sheets.append(sheet := Sheet(book, part, name, original))
    children = [*sheet.nodes(), *Features(sheet).nodes()]
    fields = {
        "name": name,
        "state": None if (state := entry.get("state", "visible")) == "visible" else state,
        "empty_columns": sheet.empty_columns(),
        "empty_rows": sheet.empty_rows(),
        "widths": widths(sheet),
        # Excel refuses a sheet that lacks even an empty list of rows.
        "without_rows": (part.root.tag.endswith("}worksheet") and part.root.find("{*}sheetData") is None) or None,
        "default_sizes": "missing" if original and _has_sizes(original) and not _has_sizes(sheet) else None,
        **_SHEET.read(book, part, part.root),
    }
    children += office.other_parts(book, part)
    origin = SheetOrigin(part, part.root, _SHEET, owner=main, link=link, entry=entry, sheet=sheet)
    return Node("sheet", fields, children, book.since(start), key="name", weight=0, meta=origin)


def _has_sizes(sheet: Sheet) -> bool:
    """Without a stated height of rows, each program takes its own. Saving adds the usual one, and never drops it."""
    return sheet.part.root.find("{*}sheetFormatPr") is not None


def scope_of(definition: Element, entries: list[Element]) -> Element | None:
    """Return the entry of the sheet to which a defined name belongs, if it belongs to one."""
    index = definition.get("localSheetId", "")
    return entries[int(index)] if index.isdecimal() and int(index) < len(entries) else None


def _names(book: BookReading, entries: list[Element]) -> Iterator[Node]:
    main = book.package.main
    for one in main.root.iter("{*}definedName"):
        if one.get("name") != "_xlnm._FilterDatabase":
            scope = scope_of(one, entries)
            fields = {"name": one.get("name"), "sheet": None if scope is None else scope.get("name")}
            fields["formula"] = relative(one.text or "", 0)
            yield office.definition(book, "definition", Origin(main, one, _NAME), "name", **fields).replace(weight=0.1)


def _styles(book: BookReading) -> Iterator[Node]:
    styles = book.styles
    if (part := styles.part) is None:
        return

    def look(format_: Element | None) -> Markup:
        return Markup(sorted(pair for pair in styles.settings(format_).items() if pair[0] != "style"))

    formats = dict(enumerate(styles.listed("cellStyleXfs")))
    for one in styles.listed("cellStyles"):
        value = look(formats.get(int(one.get("xfId", 0))))
        yield office.definition(book, "style", Origin(part, one), "name", name=one.get("name"), value=value)
    origin = Origin(part, part.root, _STYLES)
    colours = tuple(one.get("rgb", "")[-6:].upper() for one in part.root.iterfind("{*}colors/{*}indexedColors/*"))
    is_standard = all(own == standard[-6:] for own, standard in zip(colours, COLOR_INDEX, strict=False))
    fields: dict[str, Any] = {"default": look(styles.format_at(0)), "palette": None if is_standard else colours}
    yield office.definition(book, "styles", origin, **fields)


def as_table(root: Node) -> Node:
    """Return a workbook of one sheet as the CSV file that it would be saved as."""
    if len(sheets := sheets_of(root)) != 1:
        return root
    rows = [
        Row([str(cell).upper() if isinstance(cell, bool) else show(cell) for cell in row.cells], n, n)
        for n, row in enumerate(sheets[0].rows, 1)
    ]
    grid = sheets[0].plan.body.grid
    plan = guess(Grid(grid.source, Rows.of(rows), letters=grid.letters))
    parents = (*root.of_kind("sheet"), root)
    features = [
        node for parent in parents for node in parent.children if node.lane in (FREE, "highlight") and node.weight
    ]
    return root.restated(kind="table", fields={}, children=[*build(plan), *features], meta=plan)


def validate(root: Node) -> Iterator[Breach]:
    yield from office.package_breaches(root)
    names: Counter[str] = Counter()
    for node, sheet in zip(root.of_kind("sheet"), sheets_of(root), strict=True):
        name = sheet.name
        names[name.casefold()] += 1
        if names[name.casefold()] > 1:
            yield Breach("sheet-names-unique", f"two sheets are named {name!r}", node)
        for (row, column), formula in sheet.cells.formulas.items():
            if "#REF!" in formula and "#REF!" in re.sub('"[^"]*"', "", formula):
                yield Breach("broken-reference", f"{name}!{column_letters(column)}{row} holds #REF!", node, about=name)
        for kind in sorted(sheet.cells.undefined):
            yield Breach(f"{kind}-defined", f"a cell of {name} names a {kind} that the workbook lacks", node)
    for node in root.of_kind("definition"):
        if "#REF!" in node.fields["formula"]:
            yield Breach("broken-reference", f"the name {node.fields['name']} holds #REF!", node)
