from decimal import Decimal

import pytest
from kit import Kit

from docfidelity import Allow, Guard, detect, parse

kit = Kit("circuit")
test_contract = kit.contract()
SEED, CORNERS = "rain_gauge.cir", "corners.sp"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1k", "1000"),
        ("1Meg", "1e6"),
        ("1M", "0.001"),
        ("1MegOhm", "1e6"),
        ("1F", "1e-15"),
        ("2mil", "50.8e-6"),
        ("0.022µF", "22e-9"),
        ("1e+06u", "1"),
        ("5aF", "5e-18"),
        ("4R7", "4.7"),
        ("{-2.50k}", "-2500"),
    ],
)
def test_values(text, value):
    (element,) = parse(f"R1 a b {text}\n", domain="circuit").root.children
    assert element.get("value") == Decimal(value)


@pytest.mark.parametrize(
    ("name", "find", "replace"),
    [
        (SEED, "RLV2 level adc 1k", "rlv2 LEVEL\n+ adc\t1000"),
        (SEED, "DC {battery}", "'battery'"),
        (SEED, "DC 0 AC 1 SIN(0 15m", "ac 1 dc=0 sine (0, 0.015V,"),
        (SEED, "{r_filter*1.04}", "'R_FILTER * 1040m'"),
        (SEED, "PARAMS: gbw=20Meg gain=50k", "gain = 50k gbw = 2e7"),
        (SEED, "D(IS=2e-19 RS=7.5 N=1.9 CJO=35p)", "d cjo=35p, n=1.9, rs=7.5, is=0.2e-18"),
        (SEED, ".ends AMP", ".ENDS"),
        (SEED, "supply=5 battery=7.4", "battery=7.4\n.param supply={5}"),
        (SEED, ".options reltol=5e-4 abstol=10p", ".option abstol=10p\n.opt reltol=0.5m"),
        (SEED, "FROM=2m TO=6m", "TO=6ms FROM=2ms"),
        (SEED, "v(env) - v(trip)", "V(env)-V(trip)"),
        (SEED, "; two metres", "$ two metres"),
        (CORNERS, "R=3.3k", "3300"),
        (CORNERS, "V=v(a, 01) * (2 + shift)", "V = {V(a,01)*(2+shift)}"),
        (CORNERS, "VALUE={", "value {"),
        (CORNERS, "\\\\\n", ""),
        (CORNERS, "vdd vss", "VSS VDD"),
        (CORNERS, '.include "Models/Process.inc"', ".inc Models/Process.inc"),
    ],
)
def test_same(name, find, replace):
    kit.same(name, find, replace)


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        (SEED, "mid 1Meg", "mid 1M", "critical", "element[name=rgate]/value"),
        (SEED, "DREV bat raw", "DREV raw bat", "critical", "element[name=drev]/nodes"),
        (SEED, "env SCHOTTKY", "env FASTDIODE", "critical", "element[name=denv]/model"),
        (SEED, "W=400u", "W=40u", "critical", "element[name=mout]/w"),
        (SEED, "10u 5m 20m", "10u 6m 20m", "critical", "element[name=vheat]/waveform"),
        (SEED, "AMP plus minus", "AMP minus plus", "critical", "subcircuit[name=amp]/ports"),
        (SEED, "TR=60n", "TR=6n", "critical", "model[name=smallnpn]/tr"),
        (SEED, "damping=9000", "damping=900", "critical", "parameter[name=damping]/value"),
        (SEED, "(2*q*q-1)", "2*q*q-1", "critical", None),
        (SEED, "CLINE count 0 220p ; two metres of cable\n", "", "critical", None),
        (SEED, "RPULL", "RUP", "major", None),
        (SEED, ".tran 1u 20m", ".tran 1u 2m", "major", None),
        (SEED, "method=gear", "method=trap", "major", None),
        (SEED, "Drop_Response", "drop_response", "major", None),
        (SEED, ".op\n.ac dec 50 500 200k", ".ac dec 50 500 200k\n.op", "major", None),
        (SEED, "Acoustic", "Optical", "minor", "title"),
        (CORNERS, "v(a, 01)", "v(a, 1)", "critical", None),
        (CORNERS, "1N914", "1N916", "critical", "element[name=d1]/model"),
        (CORNERS, "6n 0", "7n 0", "critical", None),
        (CORNERS, "Models/", "models/", "critical", None),
        (CORNERS, "shift > 0", "shift < 0", "critical", None),
        (CORNERS, "design review", "design file", "minor", None),
    ],
)
def test_one_change(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("R1 1 0 1k", "R1 01 0 1k"),
        ("R1 a 0 1x", "R1 a 0 1"),
        ("R1 a 0 ( b + c ) * d", "R1 a 0 b + ( c * d )"),
        ("R1 $N_01 0 1k", "R1 $N_02 0 1k"),
        ("R1 a 0 1k\n.end", "R1 a 0 2k\n.end"),
        ("Divider\nR1 a 0 1k\n.end", "R1 a 0 1k\n.end"),
        ("Divider\nR1 a 0 1k\n.end", "Divider\n.end\nR1 a 0 1k"),
        (".param a=1\n.param a=2", ".param a=2\n.param a=1"),
    ],
)
def test_traps(a, b):
    assert {change.severity for change in kit.compare(a, b).changes} - {"minor"}


@pytest.mark.parametrize(
    ("find", "replace", "rule"),
    [
        ("RM2", "RM1", "unique-names"),
        (".endc", "", "blocks-close"),
        (".temp 8", ".ends", "blocks-close"),
        (".temp 8", "8 degrees", "card-is-known"),
        ("XREF half mid", "XREF half", "pins-match-ports"),
        ("LHEAT LLEAD", "LHEAT LWIRE", "inductor-is-defined"),
        ("count REDLED", "count BLUELED", "model-is-defined"),
        ("{r_gain}", "{2*sqrt(r_gian)}", "parameter-is-defined"),
        ("{r_gain}", "{r_gain*}", "expression-is-whole"),
        ("RADC adc", "RADC acd", "node-is-connected"),
    ],
)
def test_invariants(find, replace, rule):
    assert kit.breaks(SEED, find, replace) == {rule}


def test_sound_files_break_nothing():
    assert kit.rules(kit.text(SEED)) == kit.rules(kit.text(CORNERS)) == set()


@pytest.mark.parametrize(("text", "reason"), [("+ 1k", "follows no card"), ("R1 a b {2*x", "never closed")])
def test_malformed(text, reason):
    kit.unreadable(f"Divider\n{text}\n", 2, reason)


@pytest.mark.parametrize(
    ("card", "find", "replace"),
    [
        ("M1 d g s b 2NMOS", "2NMOS", "2NCH"),
        ("R1 a b 1k 1POLY", "1POLY", "1PLUS"),
        ("E1 a b POLY(1) 1a 0 0 2", "1a", "1b"),
        ("V1 a 0 PWL(1m 0 +2m 1)", "+", ""),
        (".save 1a", "1a", "1b"),
        (".pz 1a 0 2 0 vol pz", "1a", "1b"),
        (".control\naltermod m file=A.mod\n.endc", "A.mod", "a.mod"),
    ],
)
def test_what_only_looks_like_the_same_number_or_word(card, find, replace):
    assert len(kit.compare(f"title\n{card}", f"title\n{card.replace(find, replace)}").changes) == 1


CELLS = "cells\n.subckt a p q\nR1 p q 1k\nR2 p q 2k\n.ends\n.subckt b p q\nC1 p q 1n\n.ends\nX1 n 0 a\nX2 n 0 b\n"


@pytest.mark.parametrize(
    ("find", "path"),
    [
        (".subckt a p q\n", "subcircuit[name=a]/opening"),
        (".ends\n", "subcircuit[name=a]/closing"),
        (".subckt b p q\nC1 p q 1n\n.ends\n", "subcircuit[name=b]"),
    ],
)
def test_a_lost_line_of_a_subcircuit_is_one_change_and_is_repaired(find, path):
    wanted = CELLS.replace("2k", "3k")
    verdict = Guard(CELLS, allow=[Allow("**/element[name=r2]")]).check(wanted.replace(find, "", 1))
    assert [(change.path, change.severity) for change in verdict.collateral] == [(path, "critical")]
    assert verdict.repair().text == wanted


def test_a_lost_control_line_is_one_change():
    text = "title\n.control\nrun\nplot v(a)\n.endc\n"
    assert [change.path for change in kit.compare(text, text.replace(".control\n", "")).changes] == ["*"]
    assert detect(text) == "circuit"


def test_a_lost_endc_leaves_the_cards_below():
    text = "title\n.control\nrun\n.endc\nR1 a 0 1k\n.op\n.end\n"
    assert [change.path for change in kit.compare(text, text.replace(".endc\n", "")).changes] == [
        "control/unclosed[+1]"
    ]


def test_dialects():
    assert not kit.rules("title\n# a comment\nÃ1 a b a b ¥ ¥ amp\nD1 a b d save\n")


@pytest.mark.parametrize(
    ("old", "new", "other"),
    [
        (".func f(x,y) {x*y}", ".func F(x, y) = 'x * y'", ".func f(y,x) {x*y}"),
        (".model m pwl(xs=[1 2 3] k=1)", ".model m pwl(k=1 xs=[ 1.0 2 3 ])", ".model m pwl(xs=[1 23] k=1)"),
    ],
)
def test_functions_and_vectors_have_one_spelling(old, new, other):
    assert kit.compare(old, new).score == 1 > kit.compare(old, other).score


def test_the_slash_before_a_subcircuit_is_no_node():
    assert "pins-match-ports" not in kit.rules(".subckt s a b\nR1 a b 1\n.ends\nX1 1 0 / s\n")
