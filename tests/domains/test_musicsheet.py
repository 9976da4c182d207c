import io
import re
import struct
import zipfile

import pytest
from kit import Kit

from docfidelity import UnreadableDocument, compare, detect, parse

kit = Kit("musicsheet")
test_contract = kit.contract(edits=4)
LY, ABC, XML, KERN = "lamps.ly", "reels.abc", "air.musicxml", "duet.krn"


@pytest.mark.parametrize(
    ("name", "find", "replace"),
    [
        (LY, "g4 g a b |", "g g4 a4 b4|"),
        (LY, "\\clef bass", '\\clef "bass"'),
        (LY, "c4.( b8)", "c4. ( b8 )"),
        (LY, "\\tuplet 3/2", "\\times 2/3"),
        (LY, "bass = \\relative c {\n  \\global\n  fis4", "bass = \\relative c' {\n  \\global\n  fis,4"),
        (LY, '  composer = "Anonymous"\n  meter = "8.8.8.8"', 'meter="8.8.8.8" composer="Anonymous"'),
        (ABC, "F>G", "F3/2G/"),
        (ABC, "K:Edor", "K: E Dorian"),
        (ABC, "|(c B)", " | (c B)"),
        (ABC, "!fermata!", "H"),
        (XML, '"20.5"', "'20.50'"),
        (XML, "<step>G</step>", "<step>G</step><alter>0</alter>"),
        (KERN, "8bL", "8Lb"),
    ],
)
def test_same(name, find, replace):
    kit.same(name, find, replace)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\\relative c' { c4 <e g c> f, }", "{ c'4 <e' g' c''> f }"),
        ("{ es4 fis }", '\\language "english" { ef4 fs }'),
        ("{ <c e>4 q }", "{ <c e>4 <e c>4 }"),
        ("\\fixed c' { c4 b }", "{ c'4 b' }"),
        ("{ c4-. }", "{ c4\\staccato }"),
        ("\\lyricmode { a_b }", '\\lyricmode { "a b" }'),
        ("\\paper { indent = 1.0 }", "\\paper { indent = #1 }"),
        ("\\new Staff \\withLyrics << c >>", "\\new Staff \\withLyrics <<c4>>"),
    ],
)
def test_lilypond_spellings(old, new):
    assert kit.compare(old, new).score == 1


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        (LY, "a2.\\fermata d,4", "a2.\\fermata d4", "critical", "variable[name=soprano]/bar/note/pitch"),
        (LY, "b4 cis d", "b4 des d", "critical", None),
        (LY, "g4 g a b |", "g8 g a b |", "major", None),
        (LY, "g4 g a b |", "g4 g a b", "minor", None),
        (LY, "g4 g a b |", "g4 g b |", "critical", None),
        (LY, "b4\\mf", "b4\\ff", "major", None),
        (LY, "har -- bour", "har -- bor", "major", None),
        (LY, "4 = 76", "4 = 67", "major", None),
        (LY, "15\\mm", "16\\mm", "minor", None),
        (LY, "Anonymous", "Unknown", "major", "header/composer"),
        (ABC, "K:Edor", "K:Em", "critical", "tune[number=1]/key"),
        (ABC, "L:1/4", "L:1/8", "critical", None),
        (ABC, "DFAF", "DFaF", "critical", None),
        (ABC, '"D"F', '"Bm"F', "major", None),
        (ABC, "E3:|2", "E3|2", "major", None),
        (ABC, "dEBE", "dE BE", "minor", None),
        (ABC, "night", "day", "major", None),
        (XML, "<octave>5", "<octave>4", "critical", "score-partwise/part[id=P1]/measure[number=2]/note/pitch"),
        (XML, "<alter>1</alter>", "", "critical", None),
        (XML, "<divisions>2", "<divisions>4", "major", None),
        (XML, "<duration>2", "<duration>1", "major", None),
        (XML, "<stem>up", "<stem>down", "minor", None),
        (XML, "20.5", "21.5", "minor", None),
        (KERN, "8cc#J", "8ccJ", "critical", None),
        (KERN, "4dd", "2dd", "major", None),
    ],
)
def test_one_change(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


@pytest.mark.parametrize(
    ("name", "find", "replace", "rule"),
    [
        (LY, "g4 g a b |", "g4 g a b2 |", "bar-length"),
        (LY, "c4.( b8)", "c4.( b8", "marks-close"),
        (LY, "verseTwo =", "verseSix =", "variable-defined"),
        (ABC, "F/G/ A B-", "F/G/ A2 B-", "bar-length"),
        (ABC, "(c B)", "(c B", "marks-close"),
        (XML, "<duration>2", "<duration>3", "bar-length"),
        (XML, '<part id="P1"', '<part id="P2"', "parts-listed"),
        (XML, '<slur type="stop"/>', "", "marks-close"),
    ],
)
def test_invariants(name, find, replace, rule):
    assert not kit.rules(kit.text(name))
    assert kit.breaks(name, find, replace) == {rule}


@pytest.mark.parametrize(
    ("text", "name", "line", "reason"),
    [
        ("\n{ c4 d", "a.ly", 2, "never closed"),
        ('{ c4 }\ntitle = "open', "a.ly", 2, "never closed"),
        ("{ c4 }\n}", "a.ly", 2, "closes nothing"),
        ("Only words.", "a.abc", 1, "no tune"),
        ("**kern\t**kern\n4c\n", "a.krn", 2, "spines"),
        (b"MThd\0\0\0\6\0\0\0\1\0\x60MTrk\0\0\0\x09\0", "a.mid", 0, "cut short"),
    ],
)
def test_unreadable(text, name, line, reason):
    kit.unreadable(text, line, reason, name)


@pytest.mark.parametrize(
    ("old", "new", "name", "severities"),
    [
        ("do'4 re'8 mi'8 fad'2", "do'4 re'8 mi'8 fa'2", "a.ily", ["critical"]),
        ('\\language "english" { fs4 cs4 bf4 }', "{ fs4 cs4 bf4 }", "a.ly", ["major"]),
        ('{ c4^"a"^"b" }', '{ c4^"b"^"a" }', "a.ly", ["major"]),
        ("L:1/8\nK:G\nFGAB", "L:1/4\nK:G\nFGAB", "a.abc", ["critical"]),
        ("K:G\nF", "K:G\n=F", "a.abc", ["critical"]),
        ("K:C\n[C-E]", "K:C\n[E-C]", "a.abc", ["major"]),
        ("K:C\n[CE2]", "K:C\n[EC2]", "a.abc", ["major"]),
        ('K:C\n"a b"C', 'K:C\n"a""b"C', "a.abc", ["major"]),
    ],
)
def test_small_differences_count(old, new, name, severities):
    assert [change.severity for change in kit.compare(old, new, name).changes] == severities


def test_a_slur_may_follow_a_command_of_the_authors():
    assert not kit.rules("{ c4\\dolce( d) }")


def test_a_bar_within_a_tuplet_is_not_too_long():
    assert not kit.rules("{ \\time 1/4 \\tuplet 3/2 { c8 d e | c d e | c d e | c d e | } }")


def test_bare_notes_are_one_voice():
    assert not kit.rules("c4( d | e) f |")
    assert [change.path for change in kit.compare("c4 d | e f |", "c4 d | e g |").changes] == [
        "music/bar[#2]/note[#2]/pitch"
    ]


def test_divisions_scale_with_durations():
    text = kit.text(XML)
    tripled = re.sub(r"(<divisions>|<duration>)(\d+)", lambda found: f"{found[1]}{3 * int(found[2])}", text)
    assert kit.compare(text, tripled).score == 1


def zipped(text, name):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("META-INF/container.xml", f'<container><rootfile full-path="{name}"/></container>')
        archive.writestr(name, text)
    return data.getvalue()


def test_zipped_musicxml():
    text = kit.text(XML)
    assert compare(zipped(text, "a.xml"), zipped(text, "b.xml")).score == 1
    (change,) = compare(zipped(text, "a.xml"), zipped(text.replace(">D<", ">E<"), "a.xml"), name="air.mxl").changes
    assert (change.before, change.after) == ("D5", "E5")


def midi(ticks, track):
    return b"MThd" + struct.pack(">IHHH", 6, 0, 1, ticks) + b"MTrk" + struct.pack(">I", len(track)) + track


def test_midi_is_compared_by_notes():
    pytest.importorskip("music21")
    original = midi(48, bytes.fromhex("00 903c50 30 803c40 00 903e50 30 803e40 00 ff2f00"))
    assert detect(original) == "musicsheet"
    assert compare(original, midi(96, bytes.fromhex("00 903c50 60 3c00 00 3e50 60 3e00 00 ff2f00"))).score == 1
    (change,) = compare(original, original.replace(b"\x3e", b"\x40")).changes
    assert (change.severity, change.before, change.after) == ("critical", "D4", "E4")


def test_streams_are_documents():
    converter = pytest.importorskip("music21.converter")
    old, twin, new = (converter.parse(f"tinyNotation: 3/4 c4 d {last} f2.") for last in ("e", "e", "e-"))
    assert compare(old, twin).score == 1
    assert [(c.before, c.after) for c in compare(old, new).changes if c.severity == "critical"] == [("E4", "Eb4")]


def test_every_score_of_an_opus_counts():
    converter = pytest.importorskip("music21.converter")
    old, new = (converter.parseData(f"X:1\nL:1/4\nK:C\nC\n\nX:2\nL:1/4\nK:C\n{last}\n", format="abc") for last in "DE")
    assert [(change.before, change.after) for change in compare(old, new).changes] == [("D4", "E4")]


def test_a_stream_that_cannot_be_written_is_unreadable():
    music21 = pytest.importorskip("music21")
    with pytest.raises(UnreadableDocument, match="cannot write"):
        parse(music21.stream.Stream([music21.note.Note(quarterLength=1 / 4096)]))


@pytest.mark.parametrize("name", [XML, ABC, KERN])
def test_pitches_agree_with_music21(name):
    converter = pytest.importorskip("music21.converter")
    text = kit.text(name)
    text = text[text.index("X:2") :].replace("!fermata!", "") if name == ABC else text
    score = converter.parseData(text, format={XML: "musicxml", ABC: "abc", KERN: "humdrum"}[name])
    theirs = [pitch.nameWithOctave.replace("-", "b") for note in score.recurse().notes for pitch in note.pitches]
    ours = [pitch for note in parse(text, name=name).root.walk("note") for pitch in note.fields["pitch"].split()]
    assert sorted(ours) == sorted(theirs)


@pytest.mark.parametrize(("tuplet", "same"), [("(3:2:3", True), ("(3::", True), ("(3:2:2", False), ("(3:4", False)])
def test_an_abc_tuplet_may_spell_out_its_defaults(tuplet, same):
    assert (kit.compare("X:1\nK:C\n(3cde f|", f"X:1\nK:C\n{tuplet}cde f|").score == 1) is same
