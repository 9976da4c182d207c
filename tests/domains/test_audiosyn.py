import pytest
from kit import Kit

kit = Kit("audiosyn")
test_contract = kit.contract()
CSD, ORC, SCO = "low-tide.csd", "clicks/clicks.orc", "clicks/clicks.sco"


@pytest.mark.parametrize(
    ("name", "find", "replace"),
    [
        (CSD, "-o low", "-olow"),
        (CSD, "sr = 48000\nksmps = 32", "ksmps=32\nsr=48000.0"),
        (
            CSD,
            "aBell foscili kAmp, cpspch(p5), 1, 1.41, kIndex, giSine",
            "aBell = foscili:a(kAmp,cpspch(p5),1,1.41,kIndex,giSine)",
        ),
        (CSD, "clear gaLeft, gaRight", "clear(gaLeft, gaRight)"),
        (CSD, "if iFreq > 500 then", "if (iFreq>500) then"),
        (CSD, "clear gaLeft, gaRight", "clear(\n gaLeft, gaRight\n)"),
        (CSD, "; keep it", "// keep it"),
        (CSD, "dry:\n  Place", "dry: Place"),
        (CSD, "i 1 12    .    .    6.00", "i1 12 12 -22 6"),
        (CSD, "i 2 +     .    .    8.05   0.45", "i 2 3 1 -14 8.05 .45"),
        (CSD, "i 2 +     2    -12  8.09", "i . . 2 -12 8.09"),
        (CSD, "i 99 0 28\ni 1 0     10   -24  5.10", "i 1 0 10 -24 5.1\ni 99 0 28"),
        (ORC, "\\\n              1", "1"),
        (SCO, "^+2 .", "2 1"),
        (SCO, "[$N * $BEAT]", "[$N.*$BEAT]"),
    ],
)
def test_same(name, find, replace):
    kit.same(name, find, replace)


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        (CSD, "6.02", "6.2", "critical", "score/section[#1]/note[#2]/p5"),
        (CSD, "i 1 0     12   -22", "i 1 0     12   -12", "critical", "score/section[#1]/note/p4"),
        (CSD, "i 2 2     1 ", "i 2 2     2 ", "critical", None),
        (CSD, "i 4 6     8    -26  1500   0.7\n", "", "critical", None),
        (CSD, "i 2 +     2    -12  8.09   0.5\n", "", "critical", None),
        (CSD, "0.5\ns\n", "0.5\n", "major", "score/section[#1]/end"),
        (CSD, "t 0 72", "t 0 27", "major", None),
        (CSD, "48000", "44100", "major", "orchestra/sr"),
        (CSD, "aTwo, 900", "aTwo, 90", "major", "orchestra/instrument[name=1]/statement[#6]/arguments"),
        (CSD, "#0.35#", "#0.53#", "major", None),
        (CSD, "tide turns", "tide stays", "minor", None),
        (ORC, "tick; %d", "tick; %f", "major", None),
        (SCO, "{ 4", "{ 5", "major", None),
    ],
)
def test_one_change(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


@pytest.mark.parametrize(
    ("name", "first", "second", "free"),
    [
        ("a.orc", "instr 1\nout a1\nendin", "instr 2\nout a2\nendin", True),
        ("a.orc", "instr A\nout a1\nendin", "instr B\nout a2\nendin", False),
        ("a.orc", "instr 1\nout a1\nendin", "instr 1\nout a2\nendin", False),
        ("a.orc", "#define A #1#", "instr 1\nout $A\nendin", False),
        ("a.sco", "i 1 0 1 5", "i 1 1 1 6", True),
        ("a.sco", "i 1 0 1 5", "i 1 1 1", False),
        ("a.sco", "i 1 0 1 5", "b 4", False),
        ("a.sco", "i 1 [1] 1", "i 1 + 1", False),
    ],
)
def test_order(name, first, second, free):
    assert (kit.compare(f"{first}\n{second}\n", f"{second}\n{first}\n", name).score == 1) is free


def test_a_macro_may_name_the_instrument_that_carries():
    assert kit.compare("i$A 0 1 5\ni1 1 1\ni3 0 1", "i$A 0 1 5\ni3 0 1\ni1 1 1", "a.sco").score < 1


@pytest.mark.parametrize(
    ("name", "find", "replace", "rule"),
    [
        (CSD, "p7\nendin", "p7", "blocks-pair"),
        (CSD, "  endif\n", "", "blocks-pair"),
        (CSD, "dry:", "wet:", "label-exists"),
        (CSD, "i 3 20", "i 6 20", "instrument-defined"),
        (ORC, "instr Tock", "instr Tack", "instrument-defined"),
        (ORC, "ksmps = 10", "ksmps = 20", "rates-agree"),
    ],
)
def test_invariants(name, find, replace, rule):
    assert not kit.rules(kit.text(CSD))
    assert kit.breaks(name, find, replace) == {rule}


@pytest.mark.parametrize(
    ("text", "name", "reason"),
    [
        ("<CsoundSynthesizer>\n<CsInstruments>\ninstr 1", "a.csd", "never closed"),
        ("<CsoundSynthesizer>\n</CsScore>", "a.csd", "closes nothing"),
        ("sr = 1\n/* open", "a.orc", "never closed"),
        ("i 1 0 1\n{ 2 N\ni 1 1 1", "a.sco", "never closed"),
    ],
)
def test_unreadable(text, name, reason):
    kit.unreadable(text, 2, reason, name)


@pytest.mark.parametrize(("find", "replace"), [("i1 0 1", "i1 2 1"), ("i1 0 1", "i1 0 2"), ("i1 + . 62\n", "")])
def test_notes_shifted_onto_their_neighbours_are_no_further_changes(find, replace):
    text = "i1 0 1 60\n" + "i1 + . 60\ni1 + . 62\ni1 + . 60\n" * 2
    assert len(kit.compare(text, text.replace(find, replace, 1), "a.sco").changes) == 1


@pytest.mark.parametrize(("number", "rules"), [(2, set()), (7, {"instrument-defined"})])
def test_a_named_instrument_accounts_for_one_number(number, rules):
    orchestra = "<CsInstruments>\ninstr 1\nendin\ninstr Pad\nendin\n</CsInstruments>\n"
    assert kit.rules(f"{orchestra}<CsScore>\ni {number} 0 1\n</CsScore>\n") == rules
