import pytest
from kit import Kit

from docfidelity import detect, parse

kit = Kit("slides")
test_contract = kit.contract(edits=10, layout=r"^[2-9]\. ")
PLACED, MARP, SLIDEV, QUARTO, REMARK = "placed.md", "heat.md", "slidev.md", "talk.qmd", "remark.md"
PRESENTERM = "presenterm.md"


@pytest.mark.parametrize(
    ("name", "count"), [(PLACED, 3), (MARP, 15), (SLIDEV, 3), (QUARTO, 3), (REMARK, 3), (PRESENTERM, 2)]
)
def test_slides_are_found_by_content(name, count):
    document = parse(kit.text(name))
    assert (document.domain, len(list(document.root.walk("slide")))) == ("slides", count)


@pytest.mark.parametrize(
    ("name", "find", "replace"),
    [
        (PLACED, "[@(2,1) | 40pt]", "[@(2, 1)|40pt]"),
        (PLACED, "[@(1,2) | 24pt]\n[IMAGE", "[@(1,2) |\n  24pt] [IMAGE"),
        (PLACED, "[@(2,3)]\n", "[@(2,3)]\n\n"),
        (PLACED, "  - 40%", "    * 40%"),
        (PLACED, "::: {.notes}\nThe counter ", "::::: notes\n\nThe counter\n"),
        (MARP, "---\n\n## Risks", "*****\n\n## Risks"),
        (MARP, "<!-- _class: lead -->\n<!-- _paginate: false -->", "<!--\n_paginate: false\n_class: 'lead'\n-->"),
        (MARP, "closures. Do not", "closures.\nDo not"),
        (SLIDEV, "layout: two-cols\ntransition: fade", 'transition: "fade"\nlayout: two-cols'),
        (SLIDEV, "purpose\n---", "purpose\n\n---"),
        (QUARTO, "{.incremental .small}", "{ .small .incremental }"),
        (QUARTO, "## Springs", "---\n\n## Springs"),
        (REMARK, "slip.\n--", "slip.\n\n--"),
        (PRESENTERM, "point.\n", "point.\n\n<!-- end_slide -->\n"),
    ],
)
def test_same(name, find, replace):
    kit.same(name, find, replace)


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        (PLACED, "900", "90", "critical", "slide[heading=Visits]/list/item[#2]/sentence"),
        (PLACED, "thousand", "million", "critical", None),
        (PLACED, "| | 52 |", "| 52 | |", "critical", None),
        (PLACED, "  - 40%", "- 40%", "major", "slide[heading=Visits]/list/item[#3]/level"),
        (PLACED, "wages", "rent", "major", "slide[heading=Cost]/chart/value"),
        (PLACED, "## Cost\n", "", "major", "slide[heading=Cost]/heading"),
        (PLACED, "in May", "in June", "major", "slide[heading=Visits]/notes/sentence"),
        (PLACED, "40pt", "14pt", "minor", 'slide[heading="Opening hours"]/heading/size'),
        (PLACED, "[@(2,4)]", "[@(2,5)]", "minor", None),
        (PLACED, "@(7,2)", "@(1,2)", "minor", None),
        (MARP, "-3°C", "3°C", "critical", None),
        (MARP, "will not cover", "will cover", "critical", None),
        (MARP, "---\n\n## Risks", "## Risks", "major", "slide[heading=Risks]/slide_break"),
        (MARP, "**Cheapest", "---\n\n**Cheapest", "major", None),
        (MARP, "north-front", "south-front", "major", None),
        (MARP, "theme: default", "theme: gaia", "minor", "front_matter/theme"),
        (MARP, "_backgroundColor", "backgroundColor", "minor", None),
        (MARP, "boilers, and the", "boilers,\nand the", "minor", None),
        (SLIDEV, "ratio: 30", "ratio: 3", "critical", None),
        (SLIDEV, "transition: fade", "transition: none", "minor", 'slide[heading="What goes in"]/transition'),
        (SLIDEV, "***\n\n", "", "minor", None),
        (QUARTO, "## Springs and neaps\n\nThey alternate every week.\n", "", "critical", None),
        (REMARK, "the rope", "the cord", "major", 'slide[heading="The bowline"]/notes/sentence'),
        (PRESENTERM, "<!-- pause -->\n\n", "", "major", None),
    ],
)
def test_one_change(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


def test_marp_lists_that_appear_item_by_item_differ():
    deck = "---\nmarp: true\n---\n\n- one\n- two\n"
    assert [change.severity for change in kit.compare(deck, deck.replace("\n- ", "\n* ")).changes] == ["minor"]


@pytest.mark.parametrize("first", ["# A\n\nOne.\n\n", "# A\n\n## Aside\n\nOne.\n\n"])
def test_headings_do_not_stand_in_for_lost_rulers(first):
    assert kit.compare(f"{first}---\n\n# B\n\nTwo.\n", f"{first}# B\n\nTwo.\n").score < 1


def test_a_moved_slide_is_one_change():
    slides = kit.text(MARP).split("\n---\n")
    slides[3], slides[4] = slides[4], slides[3]
    (change,) = kit.compare(kit.text(MARP), "\n---\n".join(slides)).changes
    assert (change.kind, change.severity) == ("moved", "major")


def test_invariants():
    assert kit.breaks(PLACED, "total_slides: 3", "total_slides: 4") == {"total-slides"}
    assert kit.breaks(QUARTO, "turns\n:::", "turns") == {"div-closed"}


def test_a_document_with_a_ruler_is_no_deck():
    assert detect("# Notes\n\nSome text.\n\n---\n\n## More\n\n- a point\n", name="notes.md") == "markdown"


@pytest.mark.parametrize(
    ("find", "severity", "path"),
    [("slowly", "major", "slide[#1]/notes/sentence"), ("red", "minor", "slide[#2]/comment")],
)
def test_reveal(find, severity, path):
    deck = 'Hello.\n\nNote: Speak slowly.\n\n---\n\n<!-- .slide: class="red" -->\nBye.\n'
    changes = kit.compare(deck, deck.replace(find, "blue")).changes
    assert [(change.severity, change.path) for change in changes] == [(severity, path)]


@pytest.mark.parametrize(
    ("original", "edited", "gravest"),
    [
        ("## A\n\nUp\n\n. . .\n\nDown\n", "## A\n\nUp\n\n...\n\nDown\n", "major"),
        ("## A\n\n<!-- footer: Up 5% -->\n", "## A\n\n<!-- footer: Up 6% -->\n", "critical"),
        ("## A\n\n<!-- font_size: 2 -->\n", "## A\n\n<!-- font_size: 3 -->\n", "minor"),
    ],
)
def test_gravest_change_in_a_small_document(original, edited, gravest):
    found = {change.severity for change in kit.compare(original, edited, "a.qmd").changes}
    assert next((severity for severity in ("critical", "major", "minor") if severity in found), None) == gravest


@pytest.mark.parametrize("name", ["slidev.md", "remark.md"])
def test_a_deck_with_spaces_at_its_line_ends_is_still_a_deck(name):
    assert detect(kit.text(name).replace("\n", " \n"), name=name) == "slides"
