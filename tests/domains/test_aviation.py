import textwrap

import pytest
from kit import Kit

from docfidelity import detect, parse

kit = Kit("aviation")
test_contract = kit.contract()
BULLETIN, DIALECTS = "lowlands.notam", "dialects.txt"
RUNWAY = 'notice[number="A0412/26"]'


def notices():
    return kit.text(BULLETIN).rstrip().split("\n\n")


@pytest.mark.parametrize(
    ("name", "find", "replace"),
    [
        (BULLETIN, "A) EHAM B) 2603022130 C) ", "A)EHAM\nB)2603022130\n\nC)"),
        (BULLETIN, "/IV/M/A/000", "/IV/M  /A /000"),
        (BULLETIN, "1600 EST", "1600EST"),
        (BULLETIN, "1200FT AMSL", "1200 FT AMSL"),
        (BULLETIN, "RWY 23.\nHGT", "RWY 23.\n\nHGT"),
        (BULLETIN, "FOR:\nA) STATE ACFT\nB) HEMS", "FOR: A) STATE ACFT B) HEMS"),
        (DIALECTS, "!BGR 03/120 BGR RWY", "!BGR 03/120\nBGR  RWY"),
    ],
)
def test_same(name, find, replace):
    kit.same(name, find, replace)


@pytest.mark.parametrize(
    "rewrite",
    [lambda text: f"({text})", lambda text: textwrap.fill(text, 30, break_long_words=False, break_on_hyphens=False)],
)
def test_order_brackets_and_wrapping_are_layout(rewrite):
    title, *rest = notices()
    assert kit.compare(kit.text(BULLETIN), "\n\n".join([title, *map(rewrite, reversed(rest))])).score == 1


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        (BULLETIN, "RWY 06/24", "RWY 09/27", "critical", f"{RUNWAY}/text"),
        (BULLETIN, "CLSD", "CLOSED", "major", f"{RUNWAY}/text"),
        (BULLETIN, "A) EHAM", "A) EHRD", "critical", f"{RUNWAY}/locations"),
        (BULLETIN, "2603060400", "2603070400", "critical", f"{RUNWAY}/end"),
        (BULLETIN, "DAILY 2130", "DAILY 2230", "critical", f"{RUNWAY}/schedule"),
        (BULLETIN, "QMRLC", "QMRLT", "major", f"{RUNWAY}/code"),
        (BULLETIN, "08:12:00", "08:21:00", "minor", f"{RUNWAY}/created"),
        (BULLETIN, "Q) EHAA/QMRLC/IV/NBO/A/000/999/5218N00446E005\n", "", "critical", None),
        (BULLETIN, "A0412/26 NOTAMN\n", "", "critical", None),
        (BULLETIN, "1600 EST", "1600", "critical", None),
        (BULLETIN, "DO NOT USE", "DO USE", "critical", None),
        (BULLETIN, "1200FT AMSL", "1200FT QFE", "critical", 'notice[number="B0212/26"]/ceiling'),
        (BULLETIN, "EHAM EHLE", "EHLE EHAM", "minor", None),
        (BULLETIN, "A0377/26", "A0378/26", "critical", 'notice[number="A0418/26"]/replaces'),
        (BULLETIN, "TRAINING", "DAILY", "major", "text"),
        (BULLETIN, "\nA0423/26", "\nOBSTACLES\n=========\n\nA0423/26", "major", "text[+1]"),
        (DIALECTS, "(LGTD))", "LGTD)", "major", None),
        (DIALECTS, "-2603050900", "-2603051900", "critical", 'notice[number="03/120"]/end'),
        (DIALECTS, "5/5/3", "5/5/5", "critical", "snowtam"),
    ],
)
def test_one_change(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


def test_a_dropped_notice_shifts_nothing_and_a_duplicate_counts():
    title, first, *rest = notices()
    (change,) = kit.compare(kit.text(BULLETIN), "\n\n".join([title, *rest])).changes
    assert (change.kind, change.severity, change.path) == ("deleted", "critical", RUNWAY)
    (change,) = kit.compare(kit.text(BULLETIN), "\n\n".join([title, first, *rest, first])).changes
    assert change.kind == "inserted"


def test_a_lettered_list_belongs_to_item_e():
    notice = next(node for node in parse(kit.text(BULLETIN)).root.children if node.get("number") == "M0131/26")
    assert [notice.get(name) for name in ("locations", "floor", "ceiling")] == ["EHAA", "GND", "FL 065"]
    assert str(notice.get("text")).endswith("A) STATE ACFT B) HEMS FLT IN CONTACT WITH 132.350MHZ")


@pytest.mark.parametrize(
    ("find", "replace", "rule"),
    [
        ("2603022130", "2602302130", "real-date"),
        ("2603060400", "2603010400", "start-before-end"),
        ("B) 2602251042", "B) 2602251042 C) 2603011200", "cancellation-has-no-end"),
        ("F) SFC G) FL130", "G) FL130", "limits-paired"),
        ("F) SFC G) FL130", "F) 14000FT AMSL G) FL130", "limits-in-order"),
        ("/000/004/", "/040/004/", "limits-in-order"),
        ("530748N", "536748N", "real-position"),
    ],
)
def test_invariants(find, replace, rule):
    assert kit.breaks(BULLETIN, find, replace) == {rule}


def test_unreadable():
    kit.unreadable("The runway is closed.\n", 1, "no notice")


def test_prose_that_quotes_a_notice_is_not_claimed():
    assert detect("Pilots read these before a flight. " * 40 + "\n\n" + notices()[1], name="essay.txt") != "aviation"


BODY = "Q) ZNY/QMXLC/IV/M/A/000/999/4038N07346W005\nA) KJFK B) 2603040500 C) 2603041400\nE) TWY B CLSD:\nA) BY DAY"


def test_brackets_round_notices_without_a_header():
    other = BODY.replace("TWY B", "TWY C")
    assert kit.compare(f"{BODY}\n\n{other}", f"({BODY})\n({other})").score == 1


def test_the_space_after_a_letter_in_a_list_is_layout():
    assert kit.compare(BODY, BODY.replace("A) BY", "A)BY")).score == 1


def test_a_lost_closing_bracket_is_minor():
    assert [change.severity for change in kit.compare(f"({BODY})", f"({BODY}").changes] == ["minor"]


def test_a_damaged_keyword_is_one_change():
    kit.one(BULLETIN, "NOTAMR A0377", "NQTAMR A0377", "critical", 'notice[number="A0418/26"]/type')


def test_lost_limits_are_one_change():
    kit.one(BULLETIN, "F) GND G) FL065\n", "", "critical")


def test_a_list_run_into_one_line_does_not_close_the_notice():
    text = "(A0001/26 NOTAMN\nA)EDDF B)2601010600 C)PERM\nE)CLSD EXC:\nA) STATE\nB) HOSP (LGTD)\n\nCTC TWR)\n"
    assert kit.compare(text, text.replace("\nA) STATE\n", " A) STATE ")).score == 1


@pytest.mark.parametrize(
    ("text", "find", "replace"),
    [
        ("!JFK 01/198 JFK TWY A CLSD DLY 0600-1200 2601010600-2601091200\n", "DLY", "MON"),
        ("(SNOWTAM 0012\nEFHK\n01010600 04L 5/5/5 100/100/100 NR/NR/NR WET/WET/WET)\n", "EFHK", "EFTU"),
        ("A0001/26 NOTAMN\nA) EDDF B) 2601010600 C) PERM\nE) DO ENTER\n", "DO", "DON'T"),
    ],
)
def test_a_schedule_place_or_negation_among_words_is_critical(text, find, replace):
    assert [change.severity for change in kit.compare(text, text.replace(find, replace)).changes] == ["critical"]
