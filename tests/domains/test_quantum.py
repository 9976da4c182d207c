import openqasm3
import pytest
from kit import Kit

kit = Kit("quantum")
test_contract = kit.contract(edits=10)
SEED, OLD, PULSES = "shift_search.qasm", "swap_v2.qasm", "pulses.qasm"


@pytest.mark.parametrize(
    ("name", "find", "replace"),
    [
        (SEED, "rota = measure works;", "measure works -> rota;"),
        (SEED, "qubit[2] witness;", "qreg witness[0b10];"),
        (SEED, "pi / 2 + theta", "((π/2) + (theta))"),
        (SEED, "850ns", "0.85 µs"),
        (SEED, "0.035", "35e-3"),
        (SEED, "if (rota[i]) x works[i];", "if (rota[i]) {\n x works[i]; }"),
        (SEED, "{\n            rz(-drift * (round + 0.5)) works[k];\n        }", "rz((-drift)*(round+.5)) works[k];"),
        (SEED, "negctrl @ ctrl @", "negctrl(1) @ ctrl(1)@"),
        (SEED, "barrier works, tally;", "barrier tally, works,;"),
        (SEED, '"000"', '"0_00"'),
        (SEED, "OPENQASM 3.0", "OPENQASM 3"),
        (SEED, "pragma shots", "#pragma  shots"),
        (OLD, "2*a^2, 0, 1.0", "2*(a^2), 0.0, 1"),
        (SEED, "ry(0.6435) witness[0];", "ry (6435e-4) witness [00] ;"),
        (OLD, "tilt(0.25) input[0]", "tilt(.250)  input[0]"),
        (PULSES, "5.2e9, 0", "\n5200e6,0"),
    ],
)
def test_same(name, find, replace):
    kit.same(name, find, replace)


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        (SEED, "inv @ bump", "bump", "critical", "def[name=count_out]/for/call/modifiers"),
        (SEED, "cx c, t0;", "cx t0, c;", "critical", "gate[name=bump]/call[#3]/qubits"),
        (SEED, "sx witness[0]", "x witness[0]", "critical", None),
        (SEED, "-(phi + pi)", "-phi + pi", "critical", None),
        (SEED, "phi / 2", "phi / 2.0", "critical", None),
        (SEED, "x verdict;\n    h verdict;", "h verdict;\n    x verdict;", "critical", None),
        (SEED, "    reset tally;\n", "", "critical", None),
        (SEED, "[0:15]", "[0:16]", "critical", None),
        (SEED, '"000"', '"00"', "critical", None),
        (SEED, "25us", "25ms", "critical", None),
        (SEED, "attempts += 1", "attempts -= 1", "critical", None),
        (SEED, "qubit[2] witness", "qubit[3] witness", "critical", "declaration[name=witness]/type"),
        (SEED, "shots 2000", "shots 200", "major", None),
        (SEED, "swap_test", "swap", "major", None),
        (SEED, "qubit clash;\nqubit verdict;", "qubit verdict;\nqubit clash;", "minor", None),
        (SEED, "valid rotas", "bad rotas", "minor", None),
        (OLD, "2*a^2", "(2*a)^2", "critical", None),
        (OLD, "box==3", "box==2", "critical", None),
        (PULSES, "0.31", "0.13", "critical", "defcal[name=flip][qubits=$4]/body"),
        (PULSES, "weekly", "daily", "minor", None),
    ],
)
def test_one_change(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


def test_an_else_belongs_to_the_nearest_if():
    bare = "if (a) if (b) x q; else y q;"
    assert not kit.compare(bare, "if (a) { if (b) { x q; } else { y q; } }").changes
    assert kit.compare(bare, "if (a) { if (b) x q; } else y q;").changes


@pytest.mark.parametrize(
    ("find", "replace", "rule"),
    [
        ("reset clash;", "reset clasp;", "name-is-declared"),
        ("cx c, t0;", "cx c;", "call-fits-gate"),
        ("ctrl(3) @ x", "ctrl(2) @ x", "call-fits-gate"),
        ("lean(bias) seniors", "lean seniors", "call-fits-gate"),
        ("works[3], clash", "works[4], clash", "index-in-range"),
        ("cx c, t0;", "cx c, c;", "qubits-differ"),
        ("x verdict;", "x verdict", "statement-is-known"),
    ],
)
def test_invariants(find, replace, rule):
    assert kit.breaks(SEED, find, replace) == {rule}


def test_sound_files_break_nothing():
    assert [kit.rules(kit.text(name)) for name in (SEED, OLD, PULSES)] == [set()] * 3


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("h q", "no ';'"),
        ("gate g a {\nh a;", "'{' is never closed"),
        ("}", "closes nothing"),
        ("rz(1 q;", "'(' is never closed"),
        ("if (a) { x q; else y q; }", "follows no 'if'"),
        ("h q {}", "unexpected '{'"),
        ("/* open", "never closed"),
    ],
)
def test_malformed(text, reason):
    kit.unreadable(f"qubit q;\n{text}\n", 2, reason)


def test_the_reference_parser_prints_the_same_program():
    text = kit.text(SEED)
    changes = kit.compare(text, openqasm3.dumps(openqasm3.parse(text))).changes
    assert {change.path.rpartition("/")[2].partition("[")[0] for change in changes} == {"comment"}


def test_spaces_in_a_pragmas_string_count():
    assert kit.compare('pragma note "a b"', 'pragma  note  "a b"').score == 1
    assert [change.severity for change in kit.compare('pragma note "a b"', 'pragma note "a  b"').changes] == ["major"]


def test_a_lost_semicolon_spoils_only_its_statement():
    result = kit.compare("qubit q;\nx q;\nh q;\n", "qubit q;\nx q\nh q;\n")
    assert [(change.path, change.edited.line) for change in result.changes] == [("call[#1]/semicolon[+1]", 2)]
    assert [problem.rule for problem in result.problems] == ["statement-is-known"]


def test_a_subroutine_called_as_a_gate():
    assert not kit.rules("def prepare(qubit a) { reset a; }\nqubit q;\nprepare q;")


def test_the_old_library_does_not_make_new_syntax_old():
    head = 'include "qelib1.inc";\n'
    assert kit.compare(f"{head}qreg q[2];", f"{head}qubit[2] q;").score == 1


def test_a_measurement_may_be_assigned_in_version_2():
    head = "OPENQASM 2.0; qreg q[1]; creg c[1]; "
    assert kit.compare(f"{head}measure q[0] -> c[0];", f"{head}c[0] = measure q[0];").score == 1


@pytest.mark.parametrize("statement", ["h q[0:2];", "let a = q[1:2];", "if (c[2]) x q;", "bit b = measure q[2];"])
def test_indices_are_checked_in_ranges_and_values(statement):
    head = "qubit[2] q; bit[2] c; "
    assert (kit.rules(head + statement), kit.rules(head + statement.replace("2", "1"))) == ({"index-in-range"}, set())
