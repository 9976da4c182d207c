import pytest
from kit import Kit

from docfidelity import detect, parse, validate

kit = Kit("weaving")
test_contract = kit.contract()
WIF, SEED = "scarf.wif", "towels.wif"


@pytest.mark.parametrize(
    ("find", "replace"),
    [
        ("1=1,2\n2=2,3", "2 = 3, 2, 0\n01=2,1"),
        ("Rising Shed=true", "RISING SHED = On"),
        ("[LIFTPLAN]", "[Liftplan] "),
        ("Inches", "inches "),
        ("2=3\n3=1\n", "2=3\n6=1\n"),
        ("4=1,4\n", "4=1,4\n5=0\n"),
        ("[THREADING]", "[WEFT COLORS]\n1=2\n[THREADING]"),
        ("3 ; check", "3;check"),
    ],
)
def test_same(find, replace):
    kit.same(WIF, find, replace)


@pytest.mark.parametrize(
    ("find", "replace", "severity", "path"),
    [
        ("2=2,3", "2=2,4", "critical", "liftplan/pick[number=2]/shafts"),
        ("2=2,3\n", "", "critical", "liftplan/pick[number=2]"),
        ("3=4\n", "3=2\n", "critical", "threading/end[number=3]/shafts"),
        ("5=2\n6=1\n", "5=4\n6=2\n7=1\n", "critical", "threading/end[+1]"),
        ("3=3,4\n4=1,4", "3=1,4", "critical", "liftplan/pick[number=3]"),
        ("Shed=true", "Shed=0", "critical", "weaving/rising_shed"),
        ("Rising Shed=true\n", "", "major", None),
        ("Color=1", "Color=3", "major", "warp/color"),
        ("Range=0,255", "Range=0,999", "major", "color_palette/range"),
        ("3=102,0,0", "3=0,102,0", "major", "color_table/color[number=3]/value"),
        ("4=0,204,0", "4=0,240,0", "minor", None),
        ("= warm", "= cold", "minor", "text/title"),
        ("Version=1.1", "Version=1.10", "minor", None),
        ("420 m", "240 m", "minor", None),
        ("this end", "that end", "minor", None),
        ("5=2\n", "5=2\n5=2\n", "critical", None),
    ],
)
def test_one_change(find, replace, severity, path):
    kit.one(WIF, find, replace, severity, path)


def test_a_palette_may_be_rescaled_with_its_range():
    text = kit.text(WIF)
    scaled = text.replace("255", "5").replace("51", "1").replace("102", "2").replace("204", "4")
    assert kit.compare(text, scaled).score == 1
    (change,) = kit.compare(text, scaled.replace("3=2,0,0", "3=3,0,0")).changes
    assert (change.path, change.after) == ("color_table/color[number=3]/value", "153 0 0")


def test_the_order_of_a_repeated_key_counts():
    assert kit.compare("[THREADING]\n1=1\n1=2\n", "[THREADING]\n1=2\n1=1\n").score < 1


def test_agrees_with_dtx_to_wif():
    oracle = pytest.importorskip("dtx_to_wif")
    path = kit.documents[SEED]
    pattern = oracle.read_pattern_file(path)
    sections = {section.name: section.children for section in parse(path).root.children}
    for name, field in (("threading", "shafts"), ("tieup", "shafts"), ("treadling", "treadles")):
        assert {line.get("number"): set(line.get(field)) for line in sections[name]} == getattr(pattern, name)
    assert {line.get("number"): line.get("value") for line in sections["color_table"]} == pattern.color_table
    assert not validate(path)


@pytest.mark.parametrize(
    ("find", "replace", "rule"),
    [
        ("3=3,4", "3=3,5", "within-loom"),
        ("6=1", "7=1", "within-threads"),
        ("2=3\n", "2=9\n", "color-is-defined"),
        ("102", "302", "color-in-range"),
        ("=yes", "=yes\nTIEUP=1", "section-is-present"),
    ],
)
def test_invariants(find, replace, rule):
    assert kit.breaks(WIF, find, replace) == {rule}


def test_malformed():
    kit.unreadable("[WIF]\n[WARP]\n[THREADING\n1=1\n", 3, "not closed")
    kit.unreadable("1=1\n", 1, "no [section]")


def test_detection_by_content():
    assert detect(kit.text(WIF)) == "weaving"


@pytest.mark.parametrize("header", ["[THREDING]\n", "THREADING]\n", "[TIEUP]\n", ""])
def test_a_damaged_header_is_one_change_at_its_line(header):
    change = kit.one(SEED, "[THREADING]\n", header, "critical")
    assert change.edited.line == change.edited.end_line


def test_a_change_below_a_damaged_header_is_told_by_itself():
    edited = kit.text(SEED).replace("[THREADING]", "[THREDING]").replace("8=1,2,5,8", "8=1,2,5")
    assert [change.path for change in kit.compare(kit.text(SEED), edited).changes] == [
        "*",
        "tieup/treadle[number=8]/shafts",
    ]


def test_a_private_code_keeps_its_zeros():
    assert kit.compare("[PRIVATE A]\nCode=007", "[PRIVATE A]\nCode=7").score < 1


def test_the_spacing_inside_a_note_counts():
    text = "[WIF]\nVersion=1.1\n[NOTES]\n1=Sley 2 per dent\n"
    (change,) = kit.compare(text, text.replace("2 per", "2  per")).changes
    assert change.severity == "minor"
    assert kit.compare(text, text.replace("1=Sley", "1 = Sley")).changes == ()
