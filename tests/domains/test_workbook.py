"""Whole workbooks: what is compared, and repair after a save by openpyxl."""

import datetime
import io
import re

import openpyxl
import pytest
from openpyxl.comments import Comment
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Font, PatternFill
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from packages import changed_parts, changes, edited, pack, repaired, respelt, unpack, workbook

from docfidelity import (
    Allow,
    Convert,
    Expect,
    Guard,
    PolicyError,
    Regroup,
    Replace,
    Sorted,
    Unique,
    compare,
    parse,
    validate,
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # openpyxl says what it is about to drop

BOOK = workbook()
STOCK, RATES = "xl/worksheets/sheet1.xml", "xl/worksheets/sheet2.xml"
S = "sheet[name=Stock]"


def loaded(data, **options):
    return openpyxl.load_workbook(io.BytesIO(data), **options)


def setting(**cells):
    def edit(book):
        for address, value in cells.items():
            book["Stock"][address] = value

    return edit


@pytest.mark.parametrize(
    ("find", "replace", "severity", "path"),
    [
        ("<v>30</v>", "<v>31</v>", "critical", f"{S}/row[id=12]/price"),
        ("<v>85</v>", "<v>86</v>", "minor", "results"),
        ("<f>SUM(E4:E6)</f><v>85</v>", "<f>SUM(E4:E6)</f>", "minor", "results"),
        ("<xm:f>Stock!C4:C6</xm:f>", "<xm:f>Stock!D4:D6</xm:f>", "major", f"{S}/sparkline/ranges"),
        ("cleat,buoy", "cleat", "major", f"{S}/validation[cells=B4:B6]/rule"),
        ('<sheetProtection sheet="1" objects="1" scenarios="1"/>', "", "major", "sheet[name=Rates]/protection"),
        ("Counted in March", "Counted in haste", "critical", f'{S}/shape[name="TextBox 2"]/paragraph/sentence'),
        ("Stock!$C$4:$C$6", "Stock!$D$4:$D$6", "major", f'{S}/chart[name="Chart 1"]/plot/series[name=Count]/ranges'),
        ('<c:barDir val="col"/>', '<c:barDir val="bar"/>', "major", f'{S}/chart[name="Chart 1"]/plot/type'),
        (">Print<", ">Erase<", "major", "sheet[name=Rates]/control/content"),
        ("<calcPr ", '<calcPr calcMode="manual" ', "major", "calculation[+1]"),
        ("spreadsheetml.sheet.main", "spreadsheetml.template.main", "minor", 'property[name="content type"]/value'),
        ("</sst>", "<si><t>stowaway</t></si></sst>", "minor", "unused_strings[+1]"),
        ('ySplit="3"', 'ySplit="1"', "minor", f"{S}/view"),
        ("<sheetView ", '<sheetView showRowColHeaders="0" ', "minor", f"{S}/view"),
        ('<c r="D5"', '<c r="D15"', "critical", f"{S}/row[id=12]/price"),
        ('<c r="D5"', '<c r="D5" t="number"', "critical", f"{S}/row[id=12]/price"),
        ('<c r="A8" s="1"', '<c r="A8"', "minor", f"{S}/note[#2]/formatting"),
        ("width:96pt", "width:200pt", "minor", f"{S}/comment[cell=B5]/box"),
        ("<x:Anchor>2, 15,", "<x:Anchor>3, 15,", "minor", f"{S}/comment[cell=B5]/box"),
        ("<r><rPr><b/>", "<r><rPr>", "minor", "sheet[name=Rates]/row[#2]/formatting/A"),
    ],
)
def test_one_fault_is_one_change(find, replace, severity, path):
    assert changes(BOOK, respelt(BOOK, find, replace)) == [(severity, path)]


@pytest.mark.parametrize(
    "edits",
    [
        ('<c r="D5"><v>30</v>', '<c t="n" r="D5"><v>30.0</v>'),
        ('tabSelected="1"', 'tabSelected="true" zoomScale="150"'),
        ('<dimension ref="A1:F8"/>', ""),
        ("width:96pt", "width: 128px"),
        ("<f>C4*D4</f>", '<f t="shared" si="0" ref="E4:E5">C4*D4</f>', "<f>C5*D5</f>", '<f t="shared" si="0"/>'),
    ],
)
def test_the_same(edits):
    assert compare(BOOK, respelt(BOOK, *edits)).score == 1


def test_a_declared_table_gives_the_header_and_what_lies_below_it_is_a_note():
    assert [node.kind for node in parse(BOOK).root.children[0].children[:8]] == (
        ["note", "blank", "header", "row", "row", "row", "blank", "note"]
    )


def test_a_save_by_openpyxl_is_reported_by_what_it_lost():
    paths = [path for _, path in changes(BOOK, edited(BOOK, setting()))]
    assert {f"{S}/sparkline", f'{S}/shape[name="TextBox 2"]', "sheet[name=Rates]/control", "results"} <= set(paths)
    assert not [path for path in paths if "/row" in path and "formatting" not in path]


@pytest.mark.parametrize("allow", [f"{S}/row[id=12]/price", f"{S}/D5", "sheet/D4:D6", "sheet/D:D", S, "**"])
def test_one_cell_is_kept_and_all_that_the_save_lost_is_restored(allow):
    result = repaired(BOOK, edited(BOOK, setting(D5=32)), allow=allow)
    assert changes(BOOK, result) == [("critical", f"{S}/row[id=12]/price")]
    assert changed_parts(BOOK, result) == [STOCK, RATES]  # the second sheet holds a result that depends on it
    stock, rates = loaded(result, data_only=True)
    assert [stock[cell].value for cell in ("D5", "E4", "E5", "E8")] == [32, 10, None, None]
    assert [rates[cell].value for cell in ("C2", "C3")] == [None, 36]


def test_a_new_string_leaves_every_other_byte():
    result = repaired(BOOK, edited(BOOK, setting(B4="buoy")), allow=f"{S}/B4")
    assert changed_parts(BOOK, result) == [STOCK]
    cell = b'<c r="B4" t="inlineStr"><is><t>buoy</t></is></c>'
    before, _, after = unpack(result)[STOCK].partition(cell)
    assert unpack(BOOK)[STOCK].startswith(before) and unpack(BOOK)[STOCK].endswith(after) and after


def test_a_new_row_below_the_others_makes_no_result_stale():
    result = repaired(BOOK, edited(BOOK, setting(A12="Signed")), allow=Allow(append=True))
    assert changed_parts(BOOK, result) == [STOCK]
    assert [loaded(result, data_only=True)["Stock"][cell].value for cell in ("A12", "E8")] == ["Signed", 85]


def test_a_redefined_name_makes_results_stale():
    original = respelt(BOOK, "Stock!E8*B2", "Stock!E8*Tax")
    edit = edited(original, lambda book: setattr(book.defined_names["Tax"], "attr_text", "Rates!$B$3"))
    rates = loaded(repaired(original, edit, allow="definition[name=Tax]"), data_only=True)["Rates"]
    assert [rates[cell].value for cell in ("C2", "C3")] == [None, 36]


def test_formats_are_no_part_of_a_record():
    def book(*rows):
        made = openpyxl.Workbook()
        for row in rows:
            made.active.append(row)
        made.active["A1"].font = made.active["A2"].font = Font(bold=True)
        made.save(out := io.BytesIO())
        return out.getvalue()

    rows = [("id", "item"), (1, "rope"), (2, "oar")]
    assert Guard(book(*rows, rows[1]), require=Unique("sheet/row")).check(book(*rows)).ok
    to_csv = Guard(book(*rows), name="a.xlsx", require=Convert("csv"))
    assert to_csv.check({"a.csv": "id,item\n1,rope\n2,oar\n"}).ok
    assert not to_csv.check({"a.csv": "id,item\n1,rope\n2,oars\n"}).ok
    split = {"a.xlsx": book(*rows[:2]), "b.xlsx": book(*rows[::2])}
    assert Guard(book(*rows), name="a.xlsx", require=Regroup()).check(split).ok


def test_a_result_that_was_worked_out_from_damage_is_not_kept():
    calculated = respelt(BOOK, "<v>30</v>", "<v>40</v>", "<v>60</v>", "<v>80</v>", "<v>85</v>", "<v>105</v>")
    assert loaded(repaired(BOOK, calculated, allow=f"{S}/D5"), data_only=True)["Stock"]["E8"].value == 105
    damaged = respelt(calculated, "<v>2.5</v>", "<v>5</v>", "<v>105</v>", "<v>115</v>")
    assert loaded(repaired(BOOK, damaged, allow=f"{S}/D5"), data_only=True)["Stock"]["E8"].value is None


def test_a_path_that_names_a_loss_allows_it():
    result = repaired(BOOK, edited(BOOK, setting()), allow="sheet/sparkline")
    assert changes(BOOK, result) == [("major", f"{S}/sparkline")]


def insert_row(book):
    stock = book["Stock"]
    stock.insert_rows(5)
    for column, value in enumerate((14, "buoy", 3, 9, "=C5*D5"), 1):
        stock.cell(5, column, value)


def test_references_follow_a_new_row():
    stock, rates = book = loaded(repaired(BOOK, edited(BOOK, insert_row), allow=f"{S}/row[+]"))
    assert [stock[cell].value for cell in ("B5", "E5", "E6", "E9")] == ["buoy", "=C5*D5", "=C6*D6", "=SUM(E4:E7)"]
    assert (rates["C2"].value, stock.tables["Goods"].ref, stock["B6"].comment.text) == ("=Stock!E9*B2", "A3:F7", "Ash")
    assert book["Stock"].print_area == "'Stock'!$A$1:$F$9"


BOXES = "xl/drawings/vmlDrawing1.vml"


def test_the_box_of_a_comment_follows_its_cell():
    boxes = unpack(repaired(BOOK, edited(BOOK, insert_row), allow=f"{S}/row[+]"))[BOXES]
    assert b"<x:Anchor>2, 15, 3, 10, 4, 15, 7, 4<" in unpack(BOOK)[BOXES]
    assert b"<x:Anchor>2, 15, 4, 10, 4, 15, 8, 4<" in boxes


def test_a_comment_that_openpyxl_rewords_keeps_its_box():
    edit = edited(BOOK, lambda book: setattr(book["Stock"]["B5"].comment, "text", "Oak"))
    result = repaired(BOOK, edit, allow="**")
    assert loaded(result)["Stock"]["B5"].comment.text == "Oak"
    assert unpack(result)[BOXES] == unpack(BOOK)[BOXES]


def test_a_box_that_was_resized_on_request_is_carried():
    by_openpyxl = edited(BOOK, lambda book: setattr(book["Stock"]["B5"].comment, "width", 400))
    in_place = respelt(BOOK, "width:96pt", "width:400px", "10, 4, 15, 7", "10, 8, 15, 7", "<v>30</v>", "<v>31</v>")
    for edit in (by_openpyxl, in_place):
        result = repaired(BOOK, edit, allow="sheet/comment")
        assert changes(BOOK, result) == [("minor", f"{S}/comment[cell=B5]/box")]
        assert b"width:400px" in unpack(result)[BOXES]


def test_references_follow_a_lost_row():
    edit = edited(BOOK, lambda book: book["Stock"].delete_rows(4))
    stock, _ = loaded(repaired(BOOK, edit, allow=f"{S}/row[id=11]"))
    assert [stock[cell].value for cell in ("B4", "E4", "E7")] == ["oar", "=C4*D4", "=SUM(E4:E5)"]


def test_references_follow_only_the_row_that_was_asked_for():
    def edit(book):
        insert_row(book)
        book["Stock"].delete_rows(7)
        book["Stock"]["E6"] = "=C6*D6"

    stock, _ = loaded(repaired(BOOK, edited(BOOK, edit), allow=f"{S}/row[+]"))
    assert [stock[cell].value for cell in ("B5", "B7", "E7", "E9")] == ["buoy", "cleat", "=C7*D7", "=SUM(E4:E7)"]


def test_text_like_an_address_follows_nothing():
    def book(*rows):
        made = openpyxl.Workbook()
        for row in [("id", "location"), *rows]:
            made.active.append(row)
        made.save(out := io.BytesIO())
        return out.getvalue()

    paths = [path for _, path in changes(book((1, "A3"), (2, "quay")), book((0, "yard"), (1, "A4"), (2, "quay")))]
    assert paths == ["sheet[name=Sheet]/row[+1]", "sheet[name=Sheet]/row[id=1]/location"]


def sort_by_item(book):
    stock = book["Stock"]
    rows = sorted(([cell.value for cell in row] for row in stock["A4:F6"]), key=lambda row: row[1])
    for n, row in enumerate(rows, 4):
        for column, value in enumerate([*row[:4], f"=C{n}*D{n}", row[5]], 1):
            stock.cell(n, column, value)


def add_sheet(book):
    sheet = book.create_sheet("Notes", 0)
    sheet.append(["when", "what"])
    sheet.append([datetime.date(2031, 4, 1), "recount"])
    sheet["A1"].font = Font(italic=True)


def add_validation(book):
    book["Rates"].add_data_validation(DataValidation("decimal", "0", "1", sqref="B2"))


def add_highlight(book):
    book["Rates"].conditional_formatting.add("B2", CellIsRule("greaterThan", ["1"], fill=PatternFill(bgColor="FF0000")))


def style(sheet, cell, **attributes):
    return lambda book: [setattr(book[sheet][cell], name, value) for name, value in attributes.items()]


@pytest.mark.parametrize(
    ("edit", "allow", "holds"),
    [
        (setting(B5=None), f"{S}/B5", lambda b: b["Stock"]["B5"].value is None),
        (setting(E5=61), f"{S}/E5", lambda b: b["Stock"]["E5"].value == 61),
        (setting(C4="=1+1"), f"{S}/C4", lambda b: b["Stock"]["C4"].value == "=1+1"),
        (setting(C4=datetime.date(2031, 1, 2)), f"{S}/C4", lambda b: b["Stock"]["C4"].value.day == 2),
        (setting(A1="Stores"), f"{S}/A1", lambda b: b["Stock"]["A1"].value == "Stores"),
        (setting(B8="net"), f"{S}/B8", lambda b: b["Stock"]["B8"].value == "net"),
        (setting(B3="article"), f"{S}/B3", lambda b: b["Stock"].tables["Goods"].tableColumns[1].name == "article"),
        (setting(J5="late"), f"{S}/J5", lambda b: b["Stock"]["J5"].value == "late"),
        (setting(A12="Signed"), f"{S}/A12", lambda b: b["Stock"]["A12"].value == "Signed"),
        (setting(G3="tax", G4=1, G5=2), f"{S}/header/tax[+]", lambda b: b["Stock"]["G5"].value == 2),
        (setting(G3="tax", G4=1, G5=2), f"{S}/G:G", lambda b: b["Stock"]["G5"].value == 2),
        (lambda b: b["Stock"].delete_cols(2), f"{S}/header/item", lambda b: b["Stock"]["D4"].value == "=B4*C4"),
        (lambda b: b["Rates"].append(["fuel", 7]), "sheet/row[+]", lambda b: b["Rates"]["B4"].value == 7),
        (sort_by_item, f"{S}/row", lambda b: [b["Stock"]["B4"].value, b["Stock"]["E4"].value] == ["cleat", "=C4*D4"]),
        (add_sheet, "sheet[+]", lambda b: b["Notes"]["A1"].font.i and b["Stock"].print_area),
        (lambda b: b.remove(b["Rates"]), "sheet[name=Rates]", lambda b: b.sheetnames == ["Stock"]),
        (lambda b: b.move_sheet("Rates", -1), "sheet", lambda b: b.sheetnames[0] == "Rates" and b["Stock"].print_area),
        (
            lambda b: setattr(b["Stock"], "title", "In store"),
            f"{S}/name",
            lambda b: "'In store'!" in b["Rates"]["C2"].value,
        ),
        (style("Stock", "B5", font=Font(name="Arial", bold=True)), f"{S}/B5", lambda b: b["Stock"]["B5"].font.b),
        (style("Stock", "D5", number_format="0.0"), f"{S}/D5", lambda b: b["Stock"]["D5"].number_format == "0.0"),
        (style("Rates", "B2", comment=Comment("Ask", "Ines")), "sheet/comment[+]", lambda b: b["Rates"]["B2"].comment),
        (style("Stock", "B5", comment=None), "sheet/comment", lambda b: b["Stock"]["B5"].comment is None),
        (style("Stock", "B5", hyperlink="https://oars.example"), "sheet/link[+]", lambda b: b["Stock"]["B5"].hyperlink),
        (lambda b: b["Stock"].unmerge_cells("A1:C1"), "sheet/merge", lambda b: not b["Stock"].merged_cells.ranges),
        (add_validation, "sheet/validation[+]", lambda b: b["Rates"].data_validations.count == 1),
        (add_highlight, "sheet[name=Rates]/highlight[+]", lambda b: len(b["Rates"].conditional_formatting) == 1),
        (
            lambda b: b.defined_names.add(DefinedName("Due", attr_text="Rates!$C$2")),
            "definition[+]",
            lambda b: b.defined_names["Due"],
        ),
        (
            lambda b: setattr(b["Stock"].column_dimensions["D"], "width", 30),
            "sheet/widths",
            lambda b: b["Stock"].column_dimensions["D"].width == 30,
        ),
        (
            lambda b: setattr(b["Stock"].row_dimensions[5], "hidden", True),
            "sheet/hidden[+]",
            lambda b: b["Stock"].row_dimensions[5].hidden,
        ),
    ],
)
def test_each_kind_of_edit_is_carried_into_the_original(edit, allow, holds):
    result = repaired(BOOK, edited(BOOK, edit), allow=allow)
    assert holds(loaded(result))
    assert b"sparklineGroup" in unpack(result)[STOCK]
    assert {"xl/theme/theme1.xml", "xl/sharedStrings.xml", "docProps/app.xml"}.isdisjoint(changed_parts(BOOK, result))


@pytest.mark.parametrize(
    ("edit", "rule"),
    [
        (setting(D5=32), Expect("sheet[name=Stock]/D5", to=32)),
        (setting(D4=5, D5=60, D6=3), Expect(f"{S}/row/price", formula="old * 2")),
        (setting(B5="paddle"), Replace("oar", "paddle", path=f"{S}/row")),
        (sort_by_item, Sorted(f"{S}/row", by="item")),
    ],
)
def test_rules(edit, rule):
    guard = Guard(BOOK, require=rule)
    assert guard.check(BOOK).missing
    result = repaired(BOOK, edited(BOOK, edit), require=rule)
    assert guard.check(result).ok and b"sparklineGroup" in unpack(result)[STOCK]


def test_an_address_is_protected_against_the_loss_of_its_row():
    guard = Guard(BOOK, allow="**", protect=f"{S}/D5")
    assert not guard.check(respelt(BOOK, "<v>30</v>", "<v>31</v>")).ok
    assert guard.check(respelt(BOOK, "<v>2.5</v>", "<v>3</v>")).ok
    lost = guard.check(edited(BOOK, lambda book: book["Stock"].delete_rows(5)))
    assert f"{S}/row[id=12]" in [change.path for change in lost.collateral]


def test_an_address_needs_its_sheet():
    with pytest.raises(PolicyError):
        Guard(BOOK, allow="**/D5")


def test_a_message_names_the_sheet_and_the_cell():
    (change,) = compare(BOOK, respelt(BOOK, "<v>30</v>", "<v>31</v>")).changes
    assert change.message == "sheet 'Stock', cell D5: price changed from '30' to '31'"


@pytest.mark.parametrize(
    ("find", "replace", "rule"),
    [
        ('<c r="A1" s="1" t="s"><v>0', '<c r="A1" s="1" t="s"><v>99', "string-defined"),
        ('<c r="A1" s="1"', '<c r="A1" s="99"', "format-defined"),
        ('<drawing r:id="rId1"', '<drawing r:id="rId77"', "relationship-exists"),
    ],
)
def test_invariants(find, replace, rule):
    assert validate(BOOK) == ()
    assert [problem.rule for problem in validate(respelt(BOOK, find, replace))] == [rule]


def test_a_part_that_no_reader_knows_is_compared():
    assert changes(BOOK, pack({**unpack(BOOK), "xl/ledger.xml": b"<a/>"})) == [("minor", "part[+1]")]


def column(*values):
    book = openpyxl.Workbook()
    for value in values:
        book.active.append([value])
    book.save(out := io.BytesIO())
    return out.getvalue()


@pytest.mark.parametrize(
    ("original", "reply", "result"),
    [
        ((1, 1, 2, 3), (1, 2, 3, 3), (1, 2, 2, 3)),
        ((1, 1, 2, 3), (1, 2, 2, 2), (1, 2, 2, 3)),
        (("depth", 4), ("deep", 5), ("depth", 5)),
    ],
)
def test_a_cell_that_comes_to_equal_its_neighbour_is_still_a_changed_cell(original, reply, result):
    assert changes(column(*result), repaired(column(*original), column(*reply), allow="sheet/A2")) == []


def test_rows_that_trade_places_have_moved():
    assert [change.kind for change in compare(column(1, 2, 3), column(2, 1, 3)).changes] == ["moved"]


def test_a_drawing_that_excel_would_discard_is_a_change():
    assert len(changes(BOOK, respelt(BOOK, "<xdr:clientData/>", ""))) == 1


def test_keys_that_are_counted_on_are_changed_keys():
    def orders(first):
        book = openpyxl.Workbook()
        for row in ("id", "item"), (first, "rope"), (first + 1, "oar"):
            book.active.append(row)
        book.save(out := io.BytesIO())
        return out.getvalue()

    assert changes(orders(1), orders(2)) == [("critical", f"sheet[name=Sheet]/row[id={n}]/id") for n in (1, 2)]


def test_an_empty_sheet_that_excel_would_refuse_is_a_change():
    empty = column()
    parts = unpack(empty)
    parts[STOCK] = re.sub(rb"<sheetData ?/>|<sheetData></sheetData>", b"", parts[STOCK])
    assert len(changes(empty, pack(parts))) == 1


def sheet_of(**cells):
    book = openpyxl.Workbook()
    for address, value in cells.items():
        book.active[address] = value
        book.active[address].font = Font(italic=True)
    book.save(out := io.BytesIO())
    return out.getvalue()


def written(data, **cells):
    return edited(data, lambda book: [book.active.__setitem__(*pair) for pair in cells.items()])


def cells_of(data):
    return {cell.coordinate: cell.value for row in loaded(data).active for cell in row if cell.value is not None}


FORM = {
    "B1": "Dues",
    "A3": "boat",
    "B3": "fee",
    "D3": "paid",
    "A4": "Tern",
    "B4": 40,
    "A5": "Gull",
    "A7": "Skua",
    "B7": 9,
}


@pytest.mark.parametrize(
    ("address", "value"),
    [("A5", None), ("B6", 7), ("A2", "May"), ("A1", "Harbour"), ("C4", 1), ("C3", "due"), ("B3", None), ("F7", 2)],
)
@pytest.mark.parametrize("damage", [{}, {"A4": "Turn"}, {"E4": "stray"}])
def test_writing_or_clearing_a_cell_moves_no_other(address, value, damage):
    original = sheet_of(**FORM)
    result = repaired(original, written(original, **{address: value}, **damage), allow=f"sheet/{address}")
    assert cells_of(result) == {name: one for name, one in (FORM | {address: value}).items() if one is not None}
    assert all(loaded(result).active[name].font.i for name in FORM)


def test_a_damaged_formula_in_the_header_does_not_hide_its_column():
    original = sheet_of(A1="boat", B1='="fee "&2031', A2="Tern", B2=1, A3="Gull", B3=2, A4="Skua", B4=3)
    result = repaired(original, written(original, B1='="fee "&2032', B2=10, B3=20, B4=30), allow="sheet/B2:B4")
    assert cells_of(result) == cells_of(original) | {"B2": 10, "B3": 20, "B4": 30}


def test_the_address_of_a_title_does_not_allow_the_loss_of_its_column():
    original = sheet_of(**FORM)
    assert not Guard(original, allow="sheet/D3").check(written(original, D3=None)).collateral
    assert Guard(original, allow="sheet/B3").check(written(original, B1=None, B3=None, B4=None, B7=None)).collateral


def test_a_requested_cell_in_a_new_row_with_other_cells_is_in_doubt():
    original = sheet_of(**FORM)
    assert not Guard(original, allow="sheet/B8").check(written(original, A8="Total", B8=49)).repair().ok


def test_a_column_without_a_title_can_be_inserted():
    def insert(book):
        book.active.insert_cols(2)
        book.active["B2"], book.active["A3"] = "new", "Gall"

    original = sheet_of(A1="boat", B1="fee", A2="Tern", B2=40, A3="Gull", B3=50)
    result = repaired(original, edited(original, insert), allow="sheet/header/*[+]")
    assert cells_of(result) == {"A1": "boat", "C1": "fee", "A2": "Tern", "B2": "new", "C2": 40, "A3": "Gull", "C3": 50}


def test_a_new_column_keeps_its_width():
    def add(book):
        book["Stock"]["G3"], book["Stock"]["G4"] = "note", "frayed"
        book["Stock"].column_dimensions["G"].width = 33

    assert loaded(repaired(BOOK, edited(BOOK, add), allow=f"{S}/G:G"))["Stock"].column_dimensions["G"].width == 33


def test_a_format_is_carried_from_a_workbook_with_another_usual_font():
    original = sheet_of(**FORM)
    edit = edited(original, lambda book: setattr(book.active["B4"], "font", Font(name="Arial", size=11, bold=True)))
    font = loaded(repaired(original, respelt(edit, 'val="Calibri', 'val="Arial'), allow="sheet/B4")).active["B4"].font
    assert (font.name, font.b) == ("Calibri", True)


def test_the_cells_of_a_sheet_that_the_workbook_does_not_list_are_told_apart():
    parts = unpack(BOOK)
    parts["xl/workbook.xml"] = parts["xl/workbook.xml"].replace(b'r:id="rId2"', b'r:id=""')
    original = pack(parts)
    wanted = respelt(original, "<v>0.2</v>", "<v>0.3</v>")
    ((_, path),) = changes(original, wanted)
    assert unpack(repaired(original, respelt(wanted, "B3*12", "B3*13"), allow=path)) == unpack(wanted)


def test_the_usual_height_of_rows_may_be_added_but_not_lost():
    without = respelt(BOOK, '<sheetFormatPr defaultRowHeight="15"/>', "")
    assert changes(BOOK, without) == [("minor", "sheet[name=Rates]/default_sizes[+1]")]
    assert changes(without, BOOK) == []


def test_the_script_of_a_phonetic_guide_counts():
    guided = respelt(BOOK, "<t>rope</t>", '<t>rope</t><rPh sb="0" eb="4"><t>ro</t></rPh><phoneticPr fontId="0"/>')
    assert [
        severity for severity, _ in changes(guided, respelt(guided, "<phoneticPr", '<phoneticPr type="Hiragana"'))
    ] == ["minor"]


def test_one_column_within_a_run_of_equal_widths_can_be_widened():
    original = respelt(BOOK, '<col min="2" max="2"', '<col min="2" max="5"')
    edit = edited(original, lambda book: setattr(book["Stock"].column_dimensions["D"], "width", 41))
    columns = loaded(repaired(original, edit, allow=f"{S}/widths"))["Stock"].column_dimensions
    assert [(one.min, one.max, round(one.width)) for one in columns.values()] == [(2, 3, 19), (4, 4, 41), (5, 5, 19)]
