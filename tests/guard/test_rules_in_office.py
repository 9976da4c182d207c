"""Repair writes the values that a rule determines into Word, PowerPoint and Excel files."""

import datetime
import io

import openpyxl
import pytest
from packages import LEASE_BODY, changed_parts, deck, document, edited, paragraph, respelt, run, table, workbook

from docfidelity import Allow, Expect, Guard, Replace, compare

pytestmark = pytest.mark.filterwarnings("ignore:.*extension is not supported")
LEASE = document(*LEASE_BODY)
DEARER = Expect("sheet[name=Stock]/row/price", formula="old * 2")


def cells(**values):
    def edit(book):
        for address, value in values.items():
            book["Stock"][address] = value

    return edit


def repaired(original, edit, **policy):
    verdict = Guard(original, **policy).check(edit)
    repair = verdict.repair()
    assert not verdict.ok and repair.ok, repair.unrepaired
    (data,) = repair.files.values()
    return data


def test_a_missed_replacement_is_made_across_runs_and_after_a_new_paragraph():
    def letter(first, second, *more):
        return document(
            *more, paragraph(f"{first} pays for it."), paragraph("We thank ", *second, run(" warmly", "<w:b/>"))
        )

    original, added = letter("Acme Ltd", ["Ac", "me Ltd"]), paragraph("Acme is no more.")
    policy = {"require": Replace("Acme Ltd", "Zed plc"), "allow": Allow(kinds="inserted")}
    result = repaired(original, letter("Zed plc", ["Acme Ltd"], added), **policy)
    assert compare(letter("Zed plc", ["Zed plc"], added), result).score == 1
    assert changed_parts(original, result) == ["word/document.xml"]


def test_two_replacements_in_one_sentence_are_one_pass():
    original, swapped = (document(paragraph(text)) for text in ("Ann owes Ben.", "Ben owes Ann."))
    rules = [Replace("Ann", "Ben"), Replace("Ben", "Ann")]
    assert Guard(original, require=rules).check(swapped).ok
    assert compare(swapped, repaired(original, document(paragraph("Ben owes Ben.")), require=rules)).score == 1


def test_a_wrong_sum_in_a_table_of_a_document_is_put_right():
    rule = Expect("**/row/cell[#3]", formula="old * 2")
    result = repaired(LEASE, respelt(LEASE, ">0.40<", ">0.08<"), require=rule)
    assert compare(respelt(LEASE, ">0.40<", ">0.80<", ">0.01<", ">0.02<"), result).score == 1


def test_a_slide_keeps_the_formatting_of_what_is_written_over():
    original = deck()
    result = repaired(original, respelt(original, "400 euros", "540 euros"), require=Replace("400 euros", "450 euros"))
    assert compare(respelt(original, "400 euros", "450 euros"), result).score == 1


@pytest.mark.parametrize(
    ("rule", "edit", "wanted"),
    [
        (DEARER, {"D4": 5, "D5": 600, "D6": 3}, {"D4": 5, "D5": 60, "D6": 3}),
        (DEARER, {"D4": 5, "D5": 6}, {"D4": 5, "D5": 60, "D6": 3}),
        (Replace("oar", "paddle", "sheet/row"), {"B5": "padle"}, {"B5": "paddle"}),
        (Expect("sheet[name=Stock]/C4:C6", to=0), {"C4": 0}, {"C4": 0, "C5": 0, "C6": 0}),
        (
            Expect("sheet[name=Stock]/F4:F5", formula="old + days(1)"),
            {"F4": datetime.date(2031, 3, 5)},
            {"F5": datetime.datetime(2031, 3, 6), "F6": datetime.datetime(2031, 3, 6)},
        ),
    ],
)
def test_a_cell_gets_its_value_with_its_type(rule, edit, wanted):
    original = workbook()
    result = repaired(original, edited(original, cells(**edit)), require=rule)
    sheet = openpyxl.load_workbook(io.BytesIO(result))["Stock"]
    assert {address: sheet[address].value for address in wanted} == wanted
    assert not [part for part in changed_parts(original, result) if "drawing" in part or "chart" in part]


def test_a_result_that_a_written_value_outdates_is_taken_away():
    original = workbook()
    result = repaired(original, edited(original, cells(D4=5, D5=60)), require=DEARER)
    assert openpyxl.load_workbook(io.BytesIO(result), data_only=True)["Stock"]["E6"].value is None


def test_repair_does_not_stand_in_for_an_editor_nor_write_into_formatted_text():
    original = workbook()
    assert not Guard(original, require=DEARER).check(original).repair().ok
    rules = [Replace("oar", "paddle", "sheet/row"), Replace("dues", "fees")]
    assert not Guard(original, require=rules).check(edited(original, cells(B5="paddle"))).repair().ok


def test_equal_paragraphs_in_a_row_are_each_written_over():
    def answers(*words):
        return document(*map(paragraph, words))

    result = repaired(answers("Nay", "Nay", "Nay"), answers("Aye", "Nay", "Nay"), require=Replace("Nay", "Aye"))
    assert compare(answers("Aye", "Aye", "Aye"), result).score == 1


def test_several_cells_of_one_row_take_their_values():
    original, doubled = (document(table(("Item", "May", "June"), ("Oar", *counts))) for counts in ("12", "24"))
    assert Guard(original, require=Expect("**/row[#2]/cell", formula="old * 2")).check(doubled).ok
    assert Guard(original, require=[Replace("1", "2"), Replace("2", "4")]).check(doubled).ok
