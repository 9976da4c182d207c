import io
import re

import pytest
from kit import Kit

kit = Kit("fonteng")
test_contract = kit.contract()
FONT, PART = "wharf.fea", "fragment.fea"
REWRITES = [
    ("sub f i by f_i;", "substitute f\n  \\i by f_i ;;"),
    ("enum pos", "enumerate position"),
    ("language ROM;", "language ROM include_dflt;"),
    ("[a b c d e f", "[a - d e f"),
    ("[a.sc b.sc c.sc", "[a.sc - c.sc"),
    ("A V -80", "A V <0 0 -80 0>"),
    ("pos A V -80;\n    pos A W -62;", "pos A W -62; pos A V -80;"),
    ("lookupflag IgnoreMarks", "lookupflag 8"),
]


@pytest.mark.parametrize(("find", "replace"), REWRITES)
def test_same(find, replace):
    kit.same(FONT, find, replace)


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [('"Caf\\00E9"', '"Café"', True), ('1 "\\8E"', '1 "\\8e"', True), ('1 "\\8eAB"', '1 "\\8eab"', False)],
)
def test_escapes_in_names(old, new, same):
    assert (kit.compare(f"nameid 9 {old};", f"nameid 9 {new};").score == 1) is same


@pytest.mark.parametrize(
    ("find", "replace"),
    [
        ("include(../classes.fea);", "include (../classes.fea)"),
        ("\\10-\\13", "\\10 \\11 - \\13"),
        ("-20", "<0 0 0 -20>"),
    ],
)
def test_same_in_a_fragment(find, replace):
    kit.same(PART, find, replace)


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        (FONT, "by f_i;", "by f_l;", "critical", "feature[tag=liga]/substitution[#4]/replacement"),
        (FONT, "one.osf two.osf", "two.osf one.osf", "critical", "class[name=@OLDSTYLE]/members"),
        (FONT, "[period comma ellipsis]", "[period comma]", "major", None),
        (FONT, "A V -80", "A V 80", "major", "feature[tag=kern]/pair[left=A][right=V]/value"),
        (FONT, "    pos A V -80;\n", "", "critical", None),
        (FONT, "    lookupflag IgnoreMarks;\n", "", "major", None),
        (FONT, "sub Q' @", "sub Q @", "critical", None),
        (FONT, "236 480", "263 480", "major", None),
        (FONT, "920", "902", "major", "table[tag=hhea]/Ascender"),
        (FONT, "long tail", "short tail", "minor", None),
        (PART, "-20", "<0 0 -20 0>", "major", None),
        (PART, "#4", "#5", "major", None),
        (PART, "72 %", "96 %", "major", None),
    ],
)
def test_one_change(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("pos a b 1;", "pos a b 2;"),
        ("pos a b 1;", "enum pos a [b c] 2;"),
        ("pos a b 1;", "lookupflag IgnoreMarks;"),
        ("sub a' b by c;", "sub a' by d;"),
        ("@A = [a];", "sub @A by b;"),
    ],
)
def test_order_that_counts(first, second):
    assert kit.compare(f"lookup x {{ {first} {second} }} x;", f"lookup x {{ {second} {first} }} x;").score < 1


@pytest.mark.parametrize(
    ("find", "replace", "rule"),
    [
        ("} liga;", "} dlig;", "block-closes"),
        ("@ROUND = ", "@OVAL = ", "defined-before-use"),
        ("lookup DOTLESS [", "lookup DOTTED [", "defined-before-use"),
        (" nine.osf", "", "class-lengths"),
        ("script latn", "script latin", "tag-length"),
    ],
)
def test_invariants(find, replace, rule):
    assert not kit.rules(kit.text(FONT))
    assert kit.breaks(FONT, find, replace) == {rule}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("\nfeature liga { sub a by b;", "never closed"),
        ("feature liga {\nsub a by b } liga;", "; is missing"),
        ("\n} liga;", "closes nothing"),
        ('table name {\nnameid 1 "open; } name;', "string"),
    ],
)
def test_unreadable(text, reason):
    kit.unreadable(text, 2, reason)


def compiled(text, glyphs):
    font = pytest.importorskip("fontTools.ttLib").TTFont()
    font.setGlyphOrder(glyphs)
    pytest.importorskip("fontTools.feaLib.builder").addOpenTypeFeatures(
        font, io.StringIO(text), ["GSUB", "GPOS", "GDEF"]
    )
    return [font[tag].compile(font) for tag in ("GSUB", "GPOS")]


def test_rewrites_compile_alike_with_fonttools():
    original = edited = kit.text(FONT)
    glyphs = sorted({*re.findall(r"[A-Za-z][\w.]*", original), *"ABCDEFGHIJKLMNOPQRSTUVWXYZ"})
    for find, replace in reversed(REWRITES):
        edited = edited.replace(find, replace)
    assert kit.compare(original, edited).score == 1
    assert compiled(original, glyphs) == compiled(edited, glyphs)


def test_a_vendor_tag_may_be_padded():
    assert kit.compare('table OS/2 { Vendor "AB"; } OS/2;', 'table OS/2 { Vendor "AB  "; } OS/2;').score == 1
