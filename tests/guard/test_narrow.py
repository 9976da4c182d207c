"""A policy that allows one narrow place admits nothing else that the comparison tells together with it."""

import pytest
from packages import document, paragraph

from docfidelity import Allow, Expect, Guard, compare

ZONE = """$ORIGIN quay.example.
$TTL 300
@ IN SOA ns1 admin 1 7200 900 86400 60
@ IN NS ns1
ns1 IN A 192.0.2.1
crane IN A 192.0.2.2
      IN AAAA 2001:db8::2
$GENERATE 10-14 berth$ A 192.0.2.$
"""
GRAPH = "digraph {\n node [shape=box];\n quay; crane;\n quay -> crane;\n}\n"
FAMILY = """0 HEAD
1 CHAR UTF-8
0 @I1@ INDI
1 NAME Ada /Quay/
0 @I2@ INDI
1 NAME Bo /Crane/
1 SEX M
0 TRLR
"""
CLOUD = "ply\nformat ascii 1.0\nelement vertex 2\n" + "".join(f"property float {name}\n" for name in "xyzst")
CLOUD += "end_header\n0 0 0 0.25 0.5\n1 1 1 0.75 0.125\n"
TUNE = "\\relative c' { c4 e g c | d e f g | }\n"
SCORE = "i 1 0 1 440\ni 1 1 1 .\ni 2 0 2 220\n"
PLAYLIST = "[playlist]\nFile1=a.mp3\nFile2=b.mp3\nFile3=c.mp3\nNumberOfEntries=3\n"
STYLES = "[V4+ Styles]\nFormat: Name, Fontname, Fontsize\nStyle: Top,Arial,20\nStyle: Low,Arial,24\n\n[Events]\n"
RECIPE = "Bread\n\nIngredients\n1 cup flour\n2 tsp salt\n\nDirections\n1. Mix well.\n2. Rest it.\n3. Bake it.\n"
CALL = """# Quay Ltd Q1 2026 Earnings Call

**Ada Quay** (CEO): Revenue rose this quarter.

**Bo Crane** (CFO): Margins fell a little.

**Operator**: That concludes the call.
"""
MAKEFILE = "all:\n\tcc quay.c\n"
JOBS = "id,title,company,pay\n1,Rigger,Quay Ltd,31000\n2,Pilot,Crane AS,52000\n"

SLIPS = {
    "a default": ("a.dot", GRAPH, {"box": "oval"}, "node[id=quay]/shape"),
    "an inherited owner": ("a.zone", ZONE, {"crane IN": "hoist IN"}, "record[owner=crane.quay.example.][type=A]"),
    "an heir": ("a.zone", ZONE, {"crane IN A 192.0.2.2\n": ""}, "record[owner=crane.quay.example.][type=A]"),
    "generated records": ("a.zone", ZONE, {"10-14": "10-11"}, "record[owner=berth12.quay.example.]"),
    "members that join a neighbour": ("a.ged", FAMILY, {"0 @I2@ INDI\n": ""}, "INDI[id=I2]"),
    "a value on the same line": ("a.ply", CLOUD, {"0.25 0.5": "0.3 0.6"}, "mesh/vertex[index=1]/s"),
    "a relative octave": ("a.ly", TUNE, {"e g c |": "e g c, |"}, "**/bar[#1]"),
    "a carried value": ("a.sco", SCORE, {"440": "660"}, "**/note[#1]"),
    "a track's number": ("a.pls", PLAYLIST, {"File2=b.mp3\nFile3": "File9", "=3": "=2"}, "track[location=b.mp3]"),
    "a renamed column's value": ("a.ass", STYLES, {"Fontsize": "Size", "24": "42"}, "format"),
    "an accidental": ("a.abc", "X:1\nK:C\nFGFG|\n", {"FGF": "^FGF"}, "tune/bar/note[#1]"),
    "an entity": ("a.xml", '<!DOCTYPE r [<!ENTITY e "x">]><r><a>&e;</a><b>&e;</b></r>', {'"x"': '"y"'}, "r/a"),
    "a namespace": ("a.xml", '<r xmlns:p="urn:quay"><p:a/><p:b/></r>', {"quay": "crane"}, "r/a"),
    "a step's number": ("recipe.txt", RECIPE, {"2. Rest it.\n3.": "9."}, "**/step[#2]"),
    "words that change speaker": ("call.md", CALL, {"**Bo Crane** (CFO): ": ""}, "**/turn[#2]"),
    "the default goal": ("Makefile", MAKEFILE, {"all:": "clean:\n\trm a.out\nall:"}, "rule[+]"),
}


def edited(text, replacements):
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, new, 1)
    return text


@pytest.mark.parametrize(("name", "original", "replacements", "allowed"), SLIPS.values(), ids=SLIPS)
def test_one_place_does_not_stand_for_others(name, original, replacements, allowed):
    reply = edited(original, replacements)
    assert not Guard(original, name=name, allow=allowed).check(reply).ok
    paths = [change.path for change in compare(original, reply, name=name).changes]
    assert not Guard(original, name=name, allow=paths).check(reply).collateral


def test_a_demanded_value_is_not_met_through_a_default():
    guard = Guard(GRAPH, name="a.dot", require=Expect("node[id=quay]/shape", to="oval"))
    assert not guard.check(GRAPH.replace("box", "oval")).ok
    assert guard.check(GRAPH.replace("quay;", "quay [shape=oval];")).ok


def test_the_line_of_a_default_admits_all_that_reads_it():
    assert Guard(GRAPH, name="a.dot", allow=Allow(lines=(2, 2))).check(GRAPH.replace("box", "oval")).ok


def test_a_count_that_was_wrong_cannot_become_anything():
    original = PLAYLIST.replace("=3", "=7")
    guard = Guard(original, name="a.pls", allow="track[location=c.mp3]")
    verdicts = {n: guard.check(edited(original, {"File3=c.mp3\n": "", "=7": f"={n}"})).ok for n in (2, 6, 40)}
    assert verdicts == {2: True, 6: True, 40: False}


def test_a_renamed_column_keeps_its_values():
    guard = Guard(JOBS, name="jobs.csv", domain="jobboard", allow="table/header")
    assert guard.check(edited(JOBS, {"pay": "salary"})).ok
    assert not guard.check(edited(JOBS, {"pay": "salary", "52000": "2"})).ok


CONSEQUENCES = {
    "an alias": ("a.yaml", "wait: &wait 30\nread: *wait\n", {"30": "45"}, "wait"),
    "a definition": ("a.md", "See [x].\n\n[x]: http://a.example\n", {"a.ex": "b.ex"}, "definition"),
    "two links": ("a.md", "See [a][x] or [b][x].\n\n[x]: http://a.example\n", {"a.ex": "b.ex"}, "definition"),
    "two definitions": ("a.md", "See [x] or [y].\n\n[x]: /a\n[y]: /b\n", {"/a": "/c", "/b": "/d"}, "definition"),
    "a gap in the numbers": ("recipe.txt", RECIPE, {"2. Rest it.\n": ""}, "**/step[#2]"),
    "a key": ("a.abc", "X:1\nK:C\nCDEF|GABc|\n", {"K:C": "K:D"}, "tune/key"),
    "a count": ("a.pls", PLAYLIST, {"File2=b.mp3\n": "", "=3": "=2"}, "track[location=b.mp3]"),
    "a node that an edge names": ("a.dot", GRAPH, {"-> crane": "-> hoist"}, "edge"),
}


@pytest.mark.parametrize(("name", "original", "replacements", "allowed"), CONSEQUENCES.values(), ids=CONSEQUENCES)
def test_a_place_stands_for_what_is_meant_to_follow_it(name, original, replacements, allowed):
    assert Guard(original, name=name, allow=allowed).check(edited(original, replacements)).ok


FALSE_ECHOES = {
    "a list's start": ("a.md", "1. Moor the boat.\n", {"boat": "barge"}, {"1.": "5."}, "list/item"),
    "a comment's place": (
        "a.yaml",
        "host: quay  # never change\nport: 80\nworkers: 2\n",
        {"workers: 2": "workers: 4"},
        {"  # never change": "", "80": "80  # never change"},
        "workers",
    ),
}


@pytest.mark.parametrize(("name", "original", "asked", "slip", "allowed"), FALSE_ECHOES.values(), ids=FALSE_ECHOES)
def test_an_edit_does_not_pass_for_the_consequence_of_another(name, original, asked, slip, allowed):
    verdict = Guard(original, name=name, allow=allowed).check(edited(original, asked | slip))
    assert (len(verdict.requested), len(verdict.collateral)) == (1, 1)
    assert verdict.repair().text == edited(original, asked)


def test_a_wrong_move_number_does_not_hide_a_later_one():
    game = '[Event "Quay"]\n\n1. e4 e5 6. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 *\n'
    assert compare(game, game.replace("4. Ba4", "8. Ba4"), name="a.pgn").score < 1


BODIES = {
    "a.py": ("def total(a):\n    log(a)\n    return a * 2\n", "def total(a):\n    ...  # rest unchanged\n"),
    "a.ts": (
        "function total(a) {\n  const b = a + 1;\n  return b * 2;\n}\n",
        "function total(a) {\n  // ... rest unchanged\n}\n",
    ),
}


@pytest.mark.parametrize("name", BODIES)
def test_only_its_own_place_admits_a_placeholder_for_a_body(name):
    original, reply = BODIES[name]
    assert [change.path for change in compare(original, reply, name=name).changes] == [
        "function[name=total]/placeholder[+1]"
    ]
    first = "function/call" if name == "a.py" else "function/variable"
    for allowed in (first, "function/expression[+]", "function", "function/*", "function/*[+]", "**"):
        assert not Guard(original, name=name, allow=allowed).check(reply).ok, allowed
    assert Guard(original, name=name, allow="function/placeholder[+]").check(reply).ok


def test_a_placeholder_that_was_asked_for_outlasts_the_repair_of_broken_syntax():
    rest = "\nfunction run(task) {\n  try {\n    task();\n  } catch (error) {\n    log(error);\n  }\n}\n"
    original, wanted = (text + rest for text in BODIES["a.ts"])
    guard = Guard(original, name="a.ts", allow="function[name=total]/placeholder[+]")
    assert guard.check(wanted.replace("  try {\n", "")).repair().text == wanted


def test_a_first_statement_does_not_stand_for_a_body_that_became_a_remark():
    original = BODIES["a.ts"][0]
    guard = Guard(original, name="a.ts", allow="function/variable")
    assert not guard.check("function total(a) {\n  // TODO\n}\n").ok


GUIDE = "# Port\n\n## Fees\n\nPay now.\n\n### Late\n\nPay more.\n\n## Rules\n\nGo slowly.\n\n## Help\n\nCall us.\n"


@pytest.mark.parametrize(
    ("replacements", "gaining"),
    [
        ({"## Rules\n\n": ""}, {"Fees", "Late"}),
        ({"## Rules": "### Rules"}, {"Fees"}),
        ({"## Rules": "#### Rules"}, {"Fees", "Late"}),
        ({"## Rules\n\nGo slowly.\n\n## Help\n\n": ""}, {"Fees", "Late"}),
        ({"## Rules\n\nGo slowly.\n\n": ""}, set()),
        ({"## Help\n\n": ""}, set()),
        ({"## Rules": "## Laws"}, set()),
    ],
)
def test_a_protected_section_gains_no_text_from_the_next(replacements, gaining):
    guards = {
        title: Guard(GUIDE, name="a.md", allow="**", protect=f"**/section[heading={title}]")
        for title in ("Fees", "Late")
    }
    assert {title for title, guard in guards.items() if not guard.check(edited(GUIDE, replacements)).ok} == gaining


def test_a_protected_section_in_word_gains_no_text_from_the_next():
    def letter(*second):
        return document(paragraph("Fees", style="Heading1"), paragraph("Pay now."), *second, paragraph("Go slowly."))

    guard = Guard(letter(paragraph("Rules", style="Heading1")), allow="**", protect="section[#1]")
    assert guard.check(letter(paragraph("Laws", style="Heading1"))).ok
    assert not guard.check(letter(paragraph("Rules"))).ok
    assert not guard.check(letter()).ok


VOICE = "\\relative c' { c4 d e f | g'4 a b c | d c b a | g f e d | c1 | }\n"
REEL = "X:1\nL:1/4\nK:G\nGABc|GABd|gfed|FGAF|\n"


@pytest.mark.parametrize(
    ("name", "original", "replacements"),
    [
        ("a.ly", VOICE, {"g'4": "g4"}),
        ("a.ly", VOICE, {"g'4": "g'8"}),
        ("a.abc", REEL, {"K:G": "K:C", "Bd": "Be"}),
        ("a.abc", REEL, {"L:1/4": "L:1/2"}),
    ],
)
def test_a_protected_bar_sees_a_shift_that_passes_through_it(name, original, replacements):
    guard = Guard(original, name=name, allow="**", protect="**/bar[#3]")
    assert guard.check(edited(original, replacements)).collateral


def test_a_protected_bar_ignores_a_shift_that_leaves_it_alone():
    for name, original, replacements in (("a.ly", VOICE, {"g'4": "g4"}), ("a.abc", REEL, {"K:G": "K:C", "Bd": "Be"})):
        assert Guard(original, name=name, allow="**", protect="**/bar[#1]").check(edited(original, replacements)).ok
