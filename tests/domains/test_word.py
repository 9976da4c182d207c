"""Word documents: what is compared, and repair after an edit with python-docx."""

import copy
import io

import docx
import pytest
from kit import Kit
from packages import (
    BULLET,
    COMMENTED,
    CONTROL,
    DELETION,
    DOT,
    FIELD,
    FOOTNOTE,
    INSERTION,
    LEASE_BODY,
    LINK,
    PICTURE,
    SIGNATURE,
    changed_parts,
    changes,
    document,
    edited,
    pack,
    paragraph,
    repaired,
    respelt,
    run,
    table,
    unpack,
)

from docfidelity import Allow, Expect, Guard, Replace, Sorted, compare, validate

test_contract = Kit("word").contract()

LEASE = document(*LEASE_BODY)
BODY = "word/document.xml"
COSTS, DUTIES = "section[heading=Costs]", "section[heading=Duties]"
RENT = f"{COSTS}/paragraph[#2]"
HEADING = '<w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t xml:space="preserve">Duties'


@pytest.mark.parametrize(
    ("edits", "severity", "path"),
    [
        (("400 euros", "500 euros"), "critical", f"{RENT}/sentence[#1]"),
        (("The rent is ", "The monthly rent is "), "major", f"{RENT}/sentence[#1]"),
        (("may not be", "may be"), "critical", f"{COSTS}/paragraph[#1]/sentence[#2]"),
        (("berth is", "berth  is"), "minor", f"{COSTS}/paragraph[#1]/sentence[#1]"),
        (("l+w", "l-w"), "critical", f"{DUTIES}/paragraph[#3]/equation/content"),
        (("0.40", "0.45"), "critical", f"{COSTS}/table/row[#2]/cell[#3]"),
        (("<w:rPr><w:b/></w:rPr><w:t", "<w:t"), "minor", f"{RENT}/format"),
        (("<w:rPr><w:b/></w:rPr><w:t", '<w:rPr><w:b w:val="0"/></w:rPr><w:t'), "minor", f"{RENT}/format/style"),
        (("<w:rPr><w:b/></w:rPr><w:t", "<w:rPr><w:b/><w:vanish/></w:rPr><w:t"), "major", f"{RENT}/format/style"),
        (("The rent is <", "The rent <", ">400", ">is 400"), "minor", f"{RENT}/format/place"),
        (("harbour.example/pay", "pay.example"), "major", f"{RENT}/link/target"),
        ((LINK, run("the harbour office")), "major", f"{RENT}/link"),
        ((FOOTNOTE, ""), "critical", "footnote"),
        (("first day", "last day"), "major", "footnote/paragraph/sentence"),
        ((FIELD, run("3 May 2031")), "major", f"{DUTIES}/paragraph[#2]/field"),
        ((INSERTION, run("written ")), "major", f"{DUTIES}/paragraph[#1]/insertion"),
        ((DELETION, ""), "major", f"{DUTIES}/paragraph[#1]/deletion"),
        ((COMMENTED, run("notice")), "minor", "comment"),
        ((CONTROL, SIGNATURE), "major", f"{DUTIES}/control"),
        ((PICTURE, ""), "major", f"{DUTIES}/paragraph[#4]/picture"),
        (("The berths", "A map"), "minor", f"{DUTIES}/paragraph[#4]/picture/alt"),
        ((HEADING, HEADING.replace("Heading1", "Normal")), "major", f"{DUTIES}/heading/style"),
        ((LEASE_BODY[4], ""), "major", f"{DUTIES}/heading"),
        ((LEASE_BODY[6], paragraph("Check the lines weekly.")), "major", f"{DUTIES}/list/item[#2]/numbering"),
        ((LEASE_BODY[6], paragraph("Mind the gap.") + LEASE_BODY[6]), "critical", f"{DUTIES}/list/paragraph[+1]"),
        (("year. It", "year.</w:t></w:r></w:p><w:p><w:r><w:t>It"), "minor", f"{COSTS}/paragraph[+1]"),
        (("".join(LEASE_BODY[:4]), ""), "critical", COSTS),
        (("Berth 14", "Berth 15"), "critical", "header/paragraph/sentence"),
        (('w:val="32"', 'w:val="48"'), "minor", 'style[name="heading 1"]/value'),
        (('w:w="11906"', 'w:w="12240"'), "minor", "page_setup"),
        (('lang="pt"', 'lang="es"'), "major", 'part[name="customXml/item1.xml"]/value'),
        ((SIGNATURE, SIGNATURE + "<w:altChunk/>"), "major", f"{DUTIES}/control/object[+1]"),
    ],
)
def test_one_fault_is_one_change_and_can_be_kept_or_undone(edits, severity, path):
    edit = respelt(LEASE, *edits)
    assert changes(LEASE, edit) == [(severity, path)]
    damaged = respelt(edit, "pontoon", "deck")
    assert compare(edit, repaired(LEASE, damaged, allow=path)).score == 1


@pytest.mark.parametrize(
    "edits",
    [
        ("400 euros", '4</w:t></w:r><w:proofErr/><w:r w:rsidR="1"><w:rPr><w:b w:val="true"/></w:rPr><w:t>00 euros'),
        ("<w:p><w:r>", '<w:p><w:pPr/><w:bookmarkStart w:id="5" w:name="_GoBack"/><w:bookmarkEnd w:id="5"/><w:r>'),
        ("<w:b/></w:rPr><w:t", '<w:b/><w:lang w:val="pt-PT"/></w:rPr><w:lastRenderedPageBreak/><w:t'),
        ("DATE<", "DA</w:instrText></w:r><w:r><w:instrText>TE<"),
        (FIELD, f'<w:fldSimple w:instr=" DATE ">{run("3 May 2031")}</w:fldSimple>'),
        ('Reference w:id="2"', 'Reference w:id="9"', 'footnote w:id="2"', 'footnote w:id="9"'),
        ('r:id="rId9"', 'r:id="link"', 'Id="rId9"', 'Id="link"'),
    ],
)
def test_the_same(edits):
    assert compare(LEASE, respelt(LEASE, *edits)).score == 1


def test_a_space_that_word_would_trim_is_lost():
    assert changes(LEASE, respelt(LEASE, '<w:t xml:space="preserve">The rent', "<w:t>The rent"))


def test_python_docx_loses_nothing_by_loading_and_saving():
    resaved = edited(LEASE, lambda _: None)
    assert compare(LEASE, resaved).score == 1
    assert repaired(LEASE, resaved, allow="**") == LEASE


def reword(number, old, new):
    def edit(doc):
        doc.paragraphs[number].text = doc.paragraphs[number].text.replace(old, new)

    return edit


@pytest.mark.parametrize(
    "policy",
    [
        {"allow": f"{RENT}/sentence[#1]"},
        {"allow": "**/sentence"},
        {"allow": RENT},
        {"allow": "**"},
        {"require": Replace("400", "450")},
        {"require": Expect(f"{RENT}/sentence[#1]", to="The rent is 450 euros a month.")},
    ],
)
def test_new_words_go_into_the_original_runs(policy):
    result = repaired(LEASE, edited(LEASE, reword(2, "400", "450")), **policy)
    assert changed_parts(LEASE, result) == [BODY]
    assert unpack(result)[BODY] == unpack(LEASE)[BODY].replace(b"400 euros", b"450 euros")


@pytest.mark.parametrize(
    ("old", "new", "runs"),
    [
        (
            "The rent",
            "From May, the rent",
            ["From May, the rent is ", "400 euros", " a month.", "", " Pay it at ", "."],
        ),
        ("400 euros a", "low each", ["The rent is low each", " month.", "", " Pay it at ", "."]),
        ("month.", "month.\tAlways.", ["The rent is ", "400 euros", " a month.", "", "\tAlways.", " Pay it at ", "."]),
        (" Pay it at the harbour office.", "", ["The rent is ", "400 euros", " a month.", ""]),
    ],
)
def test_formatting_follows_its_words(old, new, runs):
    result = docx.Document(io.BytesIO(repaired(LEASE, edited(LEASE, reword(2, old, new)), allow="**/sentence")))
    rent = result.paragraphs[2]
    assert "".join(runs) == "".join(one.text for one in rent.runs)
    assert [one.text for one in rent.runs if one.bold] == [text for text in runs if text == "400 euros"]
    assert len(rent._p.xpath(".//w:footnoteReference")) == 1


def add_section(doc):
    doc.add_paragraph("Pets", style="Heading 1")
    doc.add_paragraph("Dogs are welcome.").add_run(" Cats too.").italic = True


def add_row(doc):
    for cell, text in zip(doc.tables[0].add_row().cells, ("Waste", "bag", "2"), strict=True):
        cell.text = text


def add_column(doc):
    for cell in doc.tables[0].add_column(900_000).cells:
        cell.text = "net"


def add_styled(doc):
    doc.styles.add_style("Aside", docx.enum.style.WD_STYLE_TYPE.PARAGRAPH).font.italic = True
    doc.paragraphs[1].insert_paragraph_before("Read this first.", "Aside")


def add_footer(doc):
    doc.sections[0].footer.paragraphs[0].text = "Page one"


def embolden(doc):
    doc.paragraphs[1].runs[0].bold = True


def remove(number):
    return lambda doc: doc.element.body.remove(doc.paragraphs[number]._p)


@pytest.mark.parametrize(
    ("edit", "allow", "parts"),
    [
        (add_section, "section[+]", []),
        (add_row, "**/row[+]", []),
        (add_column, "**/row/cell[+]", []),
        (lambda d: setattr(d.tables[0].cell(1, 2), "text", "0.45\nfrom June"), "**/row[#2]/cell[#3]", []),
        (add_styled, "**/paragraph[+]", ["word/styles.xml"]),
        (embolden, "**/format[+]", []),
        (lambda d: setattr(d.paragraphs[1], "alignment", 1), f"{COSTS}/paragraph[#1]", []),
        (lambda d: d.paragraphs[3]._p.addprevious(d.paragraphs[1]._p), COSTS, []),
        (lambda d: d.paragraphs[5]._p.addnext(copy.deepcopy(d.paragraphs[5]._p)), "**/item[+]", []),
        (lambda d: d.add_comment(d.paragraphs[1].runs, "Why?", "Rui"), "comment[+]", ["word/comments.xml"]),
        (remove(9), f"{DUTIES}/paragraph[#4]", ["word/_rels/document.xml.rels", "word/media/image1.png"]),
        (
            lambda d: d.paragraphs[1].add_run().add_picture(io.BytesIO(DOT + b"\0")),
            "**/picture[+]",
            ["word/_rels/document.xml.rels", "word/media/image2.png"],
        ),
        (add_footer, "footer[+]", ["[Content_Types].xml", "word/_rels/document.xml.rels", "word/footer1.xml"]),
    ],
)
def test_each_kind_of_edit_is_carried_into_the_original(edit, allow, parts):
    asked = edited(LEASE, edit)
    result = repaired(
        LEASE,
        edited(asked, reword(-3, "Dated", "Dated")) if edit is add_row else respelt(asked, "Berth 14", "Berth 9"),
        allow=allow,
    )
    assert compare(asked, result).score == 1
    assert changed_parts(LEASE, result) == sorted([BODY, *parts])
    assert not [problem for problem in validate(result) if problem.severity == "error"]


def test_new_text_for_a_cell_keeps_its_alignment():
    original = respelt(LEASE, paragraph("0.40"), paragraph(run("0.40", "<w:i/>"), look='<w:jc w:val="right"/>'))
    edit = edited(original, lambda doc: setattr(doc.tables[0].cell(1, 2), "text", "0.45"))
    result = repaired(original, edit, allow="**/table")
    assert unpack(result)[BODY] == unpack(original)[BODY].replace(b"0.40", b"0.45")


def test_a_list_with_another_id_is_minor():
    edit = respelt(LEASE, 'w:num w:numId="1"', 'w:num w:numId="2"', *['w:numId w:val="1"', 'w:numId w:val="2"'] * 2)
    assert {severity for severity, _ in changes(LEASE, edit)} == {"minor"}


def test_a_paragraph_takes_its_footnote_and_its_link_with_it():
    edit = edited(LEASE, remove(2))
    assert changes(LEASE, edit) == [("critical", RENT)]
    assert b"harbour.example" not in b"".join(unpack(repaired(LEASE, edit, allow=RENT)).values())


def test_a_new_note_gets_an_id_of_its_own():
    note = f'<w:footnote w:id="2">{paragraph("Or by the season.")}</w:footnote><w:footnote w:id="3">'
    edit = respelt(LEASE, 'Reference w:id="2"', 'Reference w:id="3"', '<w:footnote w:id="2">', note)
    edit = respelt(edit, "be sublet.</w:t></w:r>", f"be sublet.</w:t></w:r>{FOOTNOTE}")
    assert compare(edit, repaired(LEASE, respelt(edit, "pontoon", "deck"), allow="footnote[+]")).score == 1


def test_text_boxes_are_read_and_their_spare_copies_follow():
    box = f"<w:txbxContent>{paragraph('Depth 3 m')}</w:txbxContent>"
    shape = f"<w:drawing><wp:inline><a:graphic><a:graphicData>{box}</a:graphicData></a:graphic></wp:inline></w:drawing>"
    choice = f'<mc:Choice Requires="wp">{shape}</mc:Choice><mc:Fallback><w:pict>{box}</w:pict></mc:Fallback>'
    compatibility = 'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
    original = document(paragraph(f"<w:r><mc:AlternateContent {compatibility}>{choice}</mc:AlternateContent></w:r>"))
    edit = respelt(original, "3 m", "4 m")
    assert changes(original, edit) == [("critical", "paragraph/shape/text_box/paragraph/sentence")]
    assert unpack(repaired(original, edit, allow="**/text_box"))[BODY].count(b"Depth 4 m") == 2


def test_rules_on_a_table():
    rows = [("Water", "3"), ("Power", "8"), ("Ice", "5")]
    original = document(table(*rows))
    doubled = document(table(*((item, str(2 * int(price))) for item, price in rows)))
    assert Guard(original, require=Expect("table/row/cell[#2]", formula="old * 2")).check(doubled).ok
    assert not Guard(original, require=Expect("table/row/cell[#2]", formula="old * 3")).check(doubled).ok
    assert Guard(original, require=Expect("table/row[#1]/cell[#2]", to=4)).check(respelt(original, ">3<", ">4<")).ok
    by_item = Guard(original, require=Sorted("table/row", by="cell"))
    assert by_item.check(document(table(*sorted(rows)))).ok and not by_item.check(original).ok


def test_keep():
    guard = Guard(LEASE, allow=Allow("**", keep={"numbers", "links"}))
    assert guard.check(respelt(LEASE, "The rent is", "It costs")).ok
    assert not guard.check(respelt(LEASE, "400", "40")).ok
    assert not guard.check(respelt(LEASE, "harbour.example", "other.example")).ok


@pytest.mark.parametrize(
    ("find", "replace", "cause"),
    [
        ("".join(LEASE_BODY[5:7]), paragraph("[... rest of the list unchanged ...]", look=BULLET), "placeholder"),
        ("pontoon", "pоntoon", "lookalike"),
    ],
)
def test_no_wildcard_admits_an_accident(find, replace, cause):
    verdict = Guard(LEASE, allow="**").check(respelt(LEASE, find, replace))
    assert {change.cause for change in verdict.collateral} == {cause}


def test_a_message_names_the_heading_and_the_paragraph():
    (change,) = compare(LEASE, respelt(LEASE, "400", "500")).changes
    assert change.message == "section 'Costs', paragraph 2: sentence changed from '400' to '500'"
    assert change.original.line == 0


@pytest.mark.parametrize(
    ("find", "replace", "rule"),
    [
        ('Reference w:id="2"', 'Reference w:id="9"', "note-defined"),
        ('<w:fldChar w:fldCharType="end"/>', "", "field-closed"),
        ('<w:commentRangeEnd w:id="0"/>', "", "range-closed"),
        ('<w:pStyle w:val="Heading1"/>', '<w:pStyle w:val="Title"/>', "style-defined"),
        ('<w:numId w:val="1"/>', '<w:numId w:val="4"/>', "list-defined"),
        (paragraph("kWh"), "", "cell-has-paragraph"),
        ("media/image1.png", "media/image2.png", "part-exists"),
        ('<Default Extension="png" ContentType="image/png"/>', "", "content-type"),
    ],
)
def test_invariants(find, replace, rule):
    assert validate(LEASE) == ()
    assert [problem.rule for problem in validate(respelt(LEASE, find, replace))] == [rule]


def test_a_letter_with_a_look_of_its_own_keeps_it_when_the_rest_of_its_word_changes():
    def text(rest, closing):
        return document(paragraph(run("H", "<w:b/>"), rest), paragraph(closing))

    result = repaired(text("arbour dues", "Paid."), text("ull dues", "Owed."), allow="paragraph[#1]/sentence")
    assert changes(text("ull dues", "Paid."), result) == []


def test_a_cell_that_comes_to_equal_its_neighbour_is_still_a_changed_cell():
    original, reply, result = (document(table(("Berth", *row))) for row in ("23", "34", "33"))
    assert changes(result, repaired(original, reply, allow="table/row/cell[#2]")) == []


def texts(data):
    return [one.text for one in docx.Document(io.BytesIO(data)).paragraphs]


def test_a_reworded_paragraph_of_one_word_beside_a_new_one_is_still_itself():
    original = document(paragraph("Status of the lease."), paragraph("Draft"), paragraph("Signed below."))
    news = "Status of the lease.", "The rent is due in thirty days.", "Final", "Signed below."
    edit = document(*map(paragraph, news))
    assert {path for _, path in changes(original, edit)} == {"paragraph[+1]", "paragraph[#2]/sentence"}
    assert texts(repaired(original, edit, allow="paragraph[+]")) == [*news[:2], "Draft", news[3]]
    assert texts(repaired(original, edit, allow="paragraph[#2]/sentence")) == [news[0], *news[2:]]


def test_the_last_item_stays_in_its_list_when_it_is_reworded_behind_a_new_paragraph():
    rope, oars, fenders = (paragraph(text, look=BULLET) for text in ("Rope", "Oars", "Fenders"))
    original, edit = document(rope, oars), document(rope, paragraph("These are sold at the office."), fenders)
    assert texts(repaired(original, edit, allow="**/sentence")) == ["Rope", "Fenders"]


def test_a_paragraph_that_lost_its_formatting_beside_a_new_one_is_not_doubled():
    looks = [run(word, look) for word, look in (("Pay ", "<w:b/>"), ("on ", "<w:i/>"), ("time.", "<w:caps/>"))]
    original, edit = document(paragraph(*looks)), document(paragraph("Ask first."), paragraph("Pay on time."))
    assert (
        changes(document(paragraph("Ask first."), paragraph(*looks)), repaired(original, edit, allow="paragraph[+]"))
        == []
    )


def test_a_paragraph_that_gave_way_to_unlike_ones_is_in_doubt():
    original = document(paragraph("Berths"), paragraph("The berth is let by the year to one tenant."))
    edit = document(
        paragraph("Berths"), paragraph("Moorings run annually, always."), paragraph("Ask us for a quick quiz.")
    )
    assert not Guard(original, allow="paragraph[#2]").check(edit).repair().ok


def test_words_that_python_docx_does_not_show_are_restored():
    original = document(paragraph("The tenant may leave. Give ", INSERTION, "notice."))

    def reword(word):
        word.paragraphs[0].text = word.paragraphs[0].text.replace("tenant", "owner")

    result = repaired(original, edited(original, reword), allow="**/sentence")
    assert changes(respelt(original, "tenant may", "owner may"), result) == []


def test_such_words_beside_the_requested_ones_are_never_lost_in_silence():
    original = document(paragraph("Always give due ", INSERTION, "notice."))
    edit = document(paragraph("Always send due notice."))
    repair = Guard(original, allow="**/sentence").check(edit).repair()
    assert not repair.ok or changes(respelt(original, "give", "send"), *repair.files.values()) == []


def test_a_translation_keeps_the_formatting_inside_it_through_repair():
    original = document(paragraph("Pay ", run("forty euros", "<w:b/>"), " monthly now"), paragraph(PICTURE))
    translated = paragraph("Zahlen Sie uns ", run("vierzig Euro", "<w:b/>"), " jeden Monat, und zwar bitte sofort")
    result = repaired(original, document(translated, paragraph()), allow="**/sentence")
    assert [one.text for one in docx.Document(io.BytesIO(result)).paragraphs[0].runs if one.bold] == ["vierzig Euro"]


def test_a_new_last_section_inherits_the_header():
    wanted = edited(LEASE, lambda word: word.add_section())
    allow = [path for _, path in changes(LEASE, wanted)]
    assert changes(wanted, repaired(LEASE, respelt(wanted, "0.40", "0.45"), allow=allow)) == []


def test_a_new_heading_gets_the_original_id_of_its_style():
    wanted = document(*LEASE_BODY, paragraph("Annex", style="Heading1"))
    parts = {name: data.replace(b'"Heading1"', b'"Titre1"') for name, data in unpack(wanted).items()}
    edit = respelt(pack(parts), "heading 1", "Heading 1")
    assert changes(wanted, repaired(LEASE, edit, allow="section[+]")) == []


def test_one_text_of_another_part_can_be_allowed():
    original = respelt(LEASE, "<berth>14</berth>", "<berth>14</berth><boat>Tern</boat>")
    edit = respelt(original, "<berth>14", "<berth>15", "Tern", "Gull")
    result = repaired(original, edit, allow='part[name="customXml/item1.xml"]/text[#1]')
    assert b"<berth>15</berth><boat>Tern</boat>" in unpack(result)["customXml/item1.xml"]


def test_a_text_that_comes_to_another_part_is_one_change():
    edit = respelt(LEASE, "</berth>", "</berth><boat>Tern</boat>")
    assert len(changes(LEASE, edit)) == 1
    result = repaired(LEASE, respelt(edit, "0.40", "0.45"), allow='part[name="customXml/item1.xml"]')
    assert changes(edit, result) == []


@pytest.mark.parametrize(
    ("before", "after", "ids"),
    [(("1", "2", "End"), ("2", "3", "End"), False), (("Yes", "No", "Later"), ("No", "Later", "Never"), True)],
)
def test_a_paragraph_that_comes_to_equal_its_neighbour_is_reworded(before, after, ids):
    def body(texts):
        opening = (
            '<w:p xmlns:x="http://schemas.microsoft.com/office/word/2010/wordml" x:paraId="{}">' if ids else "<w:p>"
        )
        return document(*(paragraph(text).replace("<w:p>", opening.format(n)) for n, text in enumerate(texts)))

    assert texts(repaired(body(before), body(after), allow="paragraph[+]")) == list(before)
    result = repaired(body(before), body(after), allow="paragraph[#2]/sentence")
    assert texts(result) == [before[0], after[1], before[2]]
