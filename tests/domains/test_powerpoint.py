"""PowerPoint decks: what is compared, and repair after an edit with python-pptx."""

import io

import pptx
import pytest
from packages import DOT, OFFICE, changed_parts, changes, chart_data, deck, edited, pack, repaired, respelt, unpack
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches

from docfidelity import Guard, Replace, compare, detect, validate

DECK = deck()
COST = "slide[heading=Cost]"
BULLETS = f'{COST}/shape[name="Content Placeholder 2"]'
CHART = 'slide[heading=Visits]/chart[name="Chart 2"]'


def bullet(slides, number):
    return slides[0].placeholders[1].text_frame.paragraphs[number]


def add_slide(presentation):
    slide = presentation.slides.add_slide(presentation.slide_layouts[5])
    slide.shapes.title.text = "Plans"
    slide.shapes.add_picture(io.BytesIO(DOT + b"\0"), 0, 0)
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, Inches(3), Inches(3), chart_data(1, 2))
    slide.notes_slide.notes_text_frame.text = "Keep it short."


def drop_slide(presentation):
    del presentation.slides._sldIdLst[1]


def move_slide(presentation):
    presentation.slides._sldIdLst.append(presentation.slides._sldIdLst[0])


def add_box(presentation):
    presentation.slides[0].shapes.add_textbox(0, 0, Inches(2), Inches(1)).text = "Draft"


def drop_picture(presentation):
    picture = presentation.slides[1].shapes[2]._element
    picture.getparent().remove(picture)


def add_bullet(presentation):
    presentation.slides[0].placeholders[1].text_frame.add_paragraph().text = "Power is extra"


def setting(choose, name, value):
    return lambda presentation: setattr(choose(presentation.slides), name, value)


@pytest.mark.parametrize(
    ("edit", "severity", "path"),
    [
        (setting(lambda s: bullet(s, 1).runs[1], "text", "450 euros"), "critical", f"{BULLETS}/paragraph[#2]/sentence"),
        (setting(lambda s: bullet(s, 1).runs[1].font, "bold", None), "minor", f"{BULLETS}/paragraph[#2]/format"),
        (setting(lambda s: bullet(s, 0), "level", 1), "major", f"{BULLETS}/paragraph[#1]/level[+1]"),
        (
            setting(lambda s: bullet(s, 1).runs[2].hyperlink, "address", "https://a.example/"),
            "major",
            f"{BULLETS}/paragraph[#2]/link/target",
        ),
        (setting(lambda s: s[0].shapes.title, "text", "Fees"), "major", f"{COST}/heading/value"),
        (
            setting(lambda s: s[0].notes_slide.notes_text_frame, "text", "Mention the 6% discount."),
            "major",
            f"{COST}/notes/paragraph/sentence",
        ),
        (
            setting(lambda s: s[1].notes_slide.notes_text_frame, "text", "Count again."),
            "major",
            "slide[heading=Stock]/notes[+1]",
        ),
        (
            setting(lambda s: s[1].shapes[1].table.cell(1, 1), "text", "21"),
            "critical",
            'slide[heading=Stock]/table[name="Table 2"]/row[#2]/cell[#2]',
        ),
        (
            setting(lambda s: s[1].shapes[2], "left", 0),
            "minor",
            'slide[heading=Stock]/picture[name="Picture 3"]/position',
        ),
        (
            lambda p: p.slides[2].shapes[1].chart.replace_data(chart_data(8, 31)),
            "critical",
            f"{CHART}/plot/series[name=Boats]/values",
        ),
        (lambda p: p.slides[1]._element.set("show", "0"), "major", "slide[heading=Stock]/hidden[+1]"),
        (
            setting(lambda s: s[0].slide_layout.placeholders[0], "left", 5),
            "minor",
            'layout[name="Title and Content"]/value',
        ),
        (
            setting(lambda s: s[1].shapes[2].shadow, "inherit", False),
            "minor",
            'slide[heading=Stock]/picture[name="Picture 3"]/format',
        ),
        (add_bullet, "major", f"{BULLETS}/paragraph[+1]"),
        (add_box, "major", f"{COST}/shape[+1]"),
        (drop_picture, "major", 'slide[heading=Stock]/picture[name="Picture 3"]'),
        (add_slide, "critical", "slide[+1]"),
        (drop_slide, "critical", "slide[heading=Stock]"),
        (move_slide, "major", COST),
    ],
)
def test_one_fault_is_one_change_and_is_carried_into_the_original(edit, severity, path):
    asked = edited(DECK, edit)
    assert changes(DECK, asked) == [(severity, path)]
    result = repaired(DECK, respelt(asked, ">Visits<", ">Guests<"), allow=path)
    assert compare(asked, result).score == 1
    assert validate(result) == ()
    assert len(pptx.Presentation(io.BytesIO(result)).slides) == len(pptx.Presentation(io.BytesIO(asked)).slides)


@pytest.mark.parametrize("policy", [{"allow": "**/sentence"}, {"allow": BULLETS}, {"require": Replace("400", "450")}])
def test_new_words_go_into_the_original_runs(policy):
    edit = edited(DECK, setting(lambda s: bullet(s, 1), "text", "A berth costs 450 euros at the harbour"))
    result, slide = repaired(DECK, edit, **policy), "ppt/slides/slide1.xml"
    assert changed_parts(DECK, result) == [slide]
    assert unpack(result)[slide] == unpack(DECK)[slide].replace(b"400 euros", b"450 euros")


def test_new_text_for_a_whole_shape_keeps_the_looks_of_all_its_paragraphs():
    original = edited(DECK, setting(lambda s: bullet(s, 1), "level", 1))
    text = "Dredging is now included\nA berth costs 400 euros at the harbour"
    edit = edited(original, setting(lambda s: s[0].placeholders[1], "text", text))
    result, slide = repaired(original, edit, allow=COST), "ppt/slides/slide1.xml"
    assert unpack(result)[slide] == unpack(original)[slide].replace(b"is not", b"is now")


def test_to_take_away_a_look_and_no_word_is_no_accident():
    edit = edited(DECK, setting(lambda s: bullet(s, 1), "text", "A berth costs 400 euros at the harbour"))
    assert Guard(DECK, allow=COST).check(edit).ok


def test_slides_whose_titles_trade_places_keep_their_content():
    edit = respelt(DECK, ">Stock<", ">?<", ">Cost<", ">Stock<", ">?<", ">Cost<")
    assert [path for _, path in changes(DECK, edit)] == [f"{COST}/heading/value", "slide[heading=Stock]/heading/value"]


def test_a_deleted_slide_leaves_nothing_behind():
    result = repaired(DECK, edited(DECK, drop_slide), allow="slide[heading=Stock]")
    assert not [name for name, data in unpack(result).items() if "media" in name or b"Rope" in data]


def test_the_same():
    assert detect(DECK) == "slides"
    assert compare(DECK, edited(DECK, lambda presentation: presentation.slides[1].notes_slide)).score == 1
    assert (
        compare(DECK, respelt(DECK, '<p:cNvPr id="4" name="Picture 3"', '<p:cNvPr id="40" name="Picture 3"')).score == 1
    )
    split = 'Dredging </a:t></a:r><a:r><a:rPr lang="en-GB" dirty="0" err="1"/><a:t>is'
    assert compare(DECK, respelt(DECK, "Dredging is", split)).score == 1


def test_an_animation_follows_its_shape():
    def animated(shape):
        return respelt(DECK, "</p:sld>", f'<p:timing><p:bldLst><p:bldP spid="{shape}"/></p:bldLst></p:timing></p:sld>')

    assert changes(animated(2), animated(3)) == [("minor", f"{COST}/animation")]
    assert [problem.rule for problem in validate(animated(9))] == ["animated-shape-exists"]


def test_a_message_names_the_slide_and_the_shape():
    (change,) = compare(DECK, respelt(DECK, "400 euros", "450 euros")).changes
    assert change.message.startswith("slide 1 'Cost', shape 'Content Placeholder 2', paragraph 2: sentence changed")


def test_slides_with_nothing_but_a_title_are_known_again_when_those_are_numbered_anew():
    def steps(first):
        presentation = pptx.Presentation()
        for n in range(3):
            title = presentation.slides.add_slide(presentation.slide_layouts[5]).shapes.title
            title.text, title.name = f"Step {first + n}", f"Title {n}"
        presentation.save(out := io.BytesIO())
        return out.getvalue()

    assert [change.kind for change in compare(steps(1), steps(2)).changes] == ["modified"] * 3


def test_a_renamed_placeholder_with_new_words_is_still_itself():
    def reword(presentation):
        title = presentation.slides[1].shapes.title
        title.text_frame.paragraphs[0].runs[0].text = "Inventory"
        title.name, title.left, title.top, title.width, title.height = "PlaceHolder 1", 1, 1, 9, 9
        body = presentation.slides[0].placeholders[1]
        body.name, body.left, body.top, body.width, body.height = "PlaceHolder 2", 1, 1, 9, 9
        for number, run in enumerate(run for one in body.text_frame.paragraphs for run in one.runs):
            run.text = f"wort{number} "

    result = repaired(DECK, edited(DECK, reword), allow=["**/sentence", "slide/heading/value"])
    slides = pptx.Presentation(io.BytesIO(result)).slides
    assert (slides[1].shapes.title.text, slides[1].shapes.title.name) == ("Inventory", "Title 1")
    assert slides[0].placeholders[1].text.split() == ["wort0", "wort1", "wort2", "wort3"]


def test_one_text_of_a_master_can_be_allowed():
    def retitled(*texts):
        def edit(presentation):
            for shape, text in zip(presentation.slide_master.placeholders, texts, strict=False):
                shape.text_frame.paragraphs[0].runs[0].text = text

        return edited(DECK, edit)

    assert changes(retitled("Harbour"), repaired(DECK, retitled("Harbour", "Lost"), allow="master/text[#1]")) == []


def test_the_words_of_smart_art_and_of_a_shape_for_newer_programs_are_sentences():
    drawing = "http://schemas.openxmlformats.org/drawingml/2006"
    words = "<a:p><a:r><a:t>{}</a:t></a:r></a:p>".format
    shapes = (
        f'<p:graphicFrame><p:nvGraphicFramePr><p:cNvPr id="8" name="Steps"/></p:nvGraphicFramePr>'
        "<a:graphic><a:graphicData>"
        f'<d:relIds xmlns:d="{drawing}/diagram" r:dm="rId77"/></a:graphicData></a:graphic></p:graphicFrame>'
        '<mc:AlternateContent xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">'
        '<mc:Choice Requires="a">'
        f'<p:sp><p:nvSpPr><p:cNvPr id="9" name="Sum"/></p:nvSpPr><p:txBody>{words("Add up")}</p:txBody></p:sp>'
        "</mc:Choice></mc:AlternateContent></p:spTree>"
    )
    link = f'<Relationship Id="rId77" Type="{OFFICE}/relationships/diagramData" Target="../diagrams/data1.xml"/></Rel'
    parts = unpack(DECK)
    for name, find, new in (("slide1.xml", "</p:spTree>", shapes), ("_rels/slide1.xml.rels", "</Rel", link)):
        parts[f"ppt/slides/{name}"] = parts[f"ppt/slides/{name}"].replace(find.encode(), new.encode())
    points = "".join(f"<pt><t>{words(text)}</t></pt>" for text in ("Arrive", "Moor"))
    parts["ppt/diagrams/data1.xml"] = (
        f'<dataModel xmlns="{drawing}/diagram" xmlns:a="{drawing}/main">{points}</dataModel>'
    )
    original = pack(parts)
    wanted = respelt(original, "Arrive", "Enter", "Add up", "Sum up")
    allow = ["slide/diagram/paragraph[#1]/sentence", "slide/shape[name=Sum]/paragraph/sentence"]
    assert changes(wanted, repaired(original, respelt(wanted, "Moor", "Sink"), allow=allow)) == []


def test_slides_with_the_same_words_in_other_orders_keep_their_places():
    def slides(*texts):
        def fill(presentation):
            for text in texts:
                slide = presentation.slides.add_slide(presentation.slide_layouts[6])
                slide.shapes.add_textbox(0, 0, 9, 9).text_frame.text = text

        return edited(DECK, fill)

    found = changes(slides("1 2 3 4 5 1 2 3 6", "5 4 3 2 1 5 4 3 7"), slides("1 2 3 4 5 1 2 3 7", "5 4 3 2 1 5 4 3 6"))
    assert [path.rpartition("/")[2] for _, path in found] == ["sentence", "sentence"]
