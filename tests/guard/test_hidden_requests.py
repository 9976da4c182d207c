"""An Office repair is not ok where the damage that it undoes may hold the request."""

import io

import docx
import openpyxl
from packages import deck, document, edited, paragraph, respelt

from docfidelity import Guard, compare

LETTER = document(paragraph("Rent is due."))
REFERENCE = '<w:headerReference w:type="default" r:id="rId1"/>'


def doubts(original, edit, allow):
    return [problem.rule for problem in Guard(original, allow=allow).check(edit).repair().unrepaired]


def saved(file):
    file.save(out := io.BytesIO())
    return out.getvalue()


def test_a_header_that_was_edited_and_lost_its_reference():
    assert doubts(LETTER, respelt(LETTER, REFERENCE, "", "Berth 14", "Berth 15"), "header/paragraph") == ["undone"]
    assert doubts(LETTER, respelt(LETTER, REFERENCE, ""), "header/paragraph") == []


def test_an_addition_that_took_the_seat_of_a_lost_sentence():
    assert doubts(LETTER, respelt(LETTER, "Berth 14", "Confidential"), "header/paragraph/sentence[+]") == ["undone"]


def test_a_footer_that_was_edited_in_a_copy_for_another_section():
    letter = docx.Document()
    letter.sections[0].footer.paragraphs[0].text = "Quay Ltd"
    last = letter.add_section()
    original = saved(letter)
    last.footer.is_linked_to_previous = False
    last.footer.paragraphs[0].text = "Quay Ltd"
    assert doubts(original, saved(letter), "footer/paragraph[+]") == []
    last.footer.add_paragraph("Page two")
    assert doubts(original, saved(letter), "footer/paragraph[+]") == ["undone"]


def test_a_slide_that_is_unrecognisable_without_its_deleted_shape():
    def bare(presentation):
        presentation.slides.add_slide(presentation.slide_layouts[5]).shapes.title.text = "Questions"

    def emptied(presentation):
        order = presentation.slides._sldIdLst
        presentation.slides.add_slide(presentation.slide_layouts[6]).background.fill.solid()
        presentation.part.drop_rel(order[3].rId)
        order.remove(order[3])
        order[3].set("id", "900")

    original = edited(deck(), bare)
    repair = Guard(original, allow="slide[#4]/heading").check(edited(original, emptied)).repair()
    assert not repair.ok or compare(original, repair.files.popitem()[1]).changes


def test_a_cleared_title_whose_column_was_emptied_too():
    book = openpyxl.Workbook()
    for row in (("item", "count", "price"), ("rope", 4, 2.5)):
        book.active.append(row)
    original = saved(book)
    book.active["B1"] = book.active["B2"] = None
    assert doubts(original, saved(book), "sheet/B1") == ["undone"]
