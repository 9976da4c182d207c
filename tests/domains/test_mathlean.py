import pytest
from kit import Kit

from docfidelity import Allow, Guard, detect

kit = Kit("mathlean")
test_contract = kit.contract()
SEED, OLD = "Tally.lean", "old.lean"


@pytest.mark.parametrize(
    ("name", "find", "replace"),
    [
        (SEED, "List (Run α) → Nat", "List (Run α)->Nat"),
        (SEED, "fun s hs =>", "λ s hs ↦\n    "),
        (SEED, "[← length_expand, expand_encode]", "[<-length_expand,\nexpand_encode]"),
        (SEED, "rw [h]", "\n    rw[h]"),
        (SEED, "@[simp]\ntheorem", "@[simp] theorem"),
        (SEED, "=> simp [ih]", "=>\n        simp [ih]"),
        (SEED, "· subst same\n      simp", ".   subst same\n        simp"),
        (SEED, "(rs ss : List (Run α)) : expand", "\n    (rs ss : List (Run α))\n    : expand"),
        (SEED, "(a : α) (rs", "(a : α)(rs"),
        (SEED, "total rs\n  let kept", "total rs; let kept"),
        (SEED, "  | [] => 0\n  |", "| [] => 0\n|"),
        (SEED, "then 0 else", "then\n    0\n  else\n   "),
        (SEED, "/-- Coding loses nothing. -/", "/--\nCoding loses\nnothing.\n-/"),
        (OLD, "twice,\n  apply", "twice, apply"),
        (OLD, "},\nend", "} end"),
    ],
)
def test_same(name, find, replace):
    kit.same(name, find, replace)


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity"),
    [
        (SEED, "length ≤ items.length", "length < items.length", "critical"),
        (SEED, "(h : Proper rs)", "(h : Proper rs) (g : False)", "critical"),
        (SEED, "{xs ys : List α}", "(xs ys : List α)", "critical"),
        (SEED, "rw [← length_expand, expand_encode]", "sorry", "critical"),
        (SEED, "r.count + total", "r.count * total", "critical"),
        (SEED, "    longest := max", "      longest := max", "critical"),
        (SEED, "rs[0]", "rs [0]", "critical"),
        (SEED, "_).symm", "_) .symm", "major"),
        (SEED, '", ".', '",  ".', "critical"),
        (SEED, "[DecidableEq α]", "[BEq α]", "critical"),
        (SEED, "universe u\n", "universe u\naxiom cheat : False\n", "critical"),
        (SEED, "[← length_expand", "[length_expand", "major"),
        (SEED, "      simp [push, List", "    simp [push, List", "major"),
        (SEED, "    simp only [push]\n", "", "major"),
        (SEED, "@[simp] theorem", "theorem", "major"),
        (SEED, "section Coding", "section Codes", "major"),
        (SEED, "infixr:67", "infixr:60", "major"),
        (SEED, "theorem total_encode", "lemma total_encode", "minor"),
        (SEED, "Coding loses nothing", "Coding loses little", "minor"),
        (SEED, "one new run", "two new runs", "minor"),
        (OLD, "(h : a ≤ b)", "(h : a < b)", "critical"),
        (OLD, "assumption", "admit", "critical"),
        (OLD, "commas separate", "commas part", "minor"),
    ],
)
def test_one_change(name, find, replace, severity):
    kit.one(name, find, replace, severity)


def test_a_declaration_is_named_under_its_namespace():
    path = "namespace[name=Tally]/declaration[name=total_append]/statement"
    kit.one(SEED, "= total rs + total ss :=\n", "= total ss :=\n", "critical", path)


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("⟨by simp, f x⟩", "⟨by simp,\n  f\n    x⟩", True),
        ("by simpa using h\n", "by simpa using\n  h\n", True),
        ("{ a := 1, b := 2 }", "{\n  a := 1\n  b := 2 }", True),
        ("by\n  cases h with\n  | a => x\n  | b => y", "by\n  cases h with\n    | a =>\n      x\n    | b => y", True),
        ("by\n  simp at *\n  ring", "by\n  simp at *\n    ring", False),
        ("by\n  all_goals a\n            b", "by\n  all_goals a\n  b", False),
        ("by\n  have h := by\n    a\n    b", "by\n  have h := by\n    a\n  b", False),
        ("do\n  if p then\n    if q then a\n    else b", "do\n  if p then\n    if q then a\n  else b", False),
        ("match a with\n  | 0 => match b with\n    | 0 => x\n    | _ => y", "", False),
        ("by\n  have h := by\n    a\n    b\n    c\n  d", "by\n  have h := by\n    a\n    b\n  c\n  d", False),
        ("{ a := f\n           b := 2 }", "{ a := f\n             b := 2 }", False),
        ("f x", "fx", False),
        ("(ℕ)", "(N)", False),
    ],
)
def test_layout_counts_where_it_makes_blocks(a, b, same):
    b = b or a.replace("    | _", "  | _")
    assert len(kit.compare(f"def t := {a}", f"def t := {b}").changes) == (not same)


def test_a_dotted_namespace_is_two():
    assert not kit.compare(
        "namespace A.B\ndef x := 1\nend B\nend A", "namespace A\nnamespace B\ndef x := 1\nend A.B"
    ).changes


@pytest.mark.parametrize(
    ("find", "replace", "rule"),
    [
        ("(by simp)", "(by simp", "brackets-balance"),
        ("end Coding", "end Codes", "end-matches"),
        ("#eval", "end\n#eval", "end-matches"),
        ("theorem total_encode", "theorem total_append", "unique-names"),
        ("universe u\n", "universe u\nimport Std\n", "imports-come-first"),
    ],
)
def test_invariants(find, replace, rule):
    assert kit.breaks(SEED, find, replace) == {rule}


def test_sound_files_break_nothing():
    assert kit.rules(kit.text(SEED)) == kit.rules(kit.text(OLD)) == set()


@pytest.mark.parametrize("text", ['def s := "open', 'def s := r#"open"', "/- outer /- inner -/"])
def test_malformed(text):
    kit.unreadable(f"def a := 1\n{text}\n", 2, "never closed")


NESTED = "namespace A.B\nsection S\ndef a := 1\ndef b := 2\nend S\ndef c := 3\nend A.B\ndef d := 4\n"


@pytest.mark.parametrize(
    ("line", "field", "severity"),
    [
        ("section S\n", "opening", "major"),
        ("end S\n", "closing", "major"),
        ("namespace A.B\n", "namespace[name=A]", "critical"),
        ("end A.B\n", "namespace[name=A]", "critical"),
    ],
)
def test_a_lost_line_of_a_scope_is_one_change_and_is_repaired(line, field, severity):
    wanted = NESTED.replace("2", "5")
    verdict = Guard(NESTED, domain="mathlean", allow=[Allow("**/declaration[name=b]")]).check(wanted.replace(line, ""))
    assert [(change.path.rpartition("/")[2], change.severity) for change in verdict.collateral] == [(field, severity)]
    assert verdict.repair().text == wanted


@pytest.mark.parametrize(
    ("text", "find", "replace", "paths"),
    [
        ("def f : A\n  | 0 => 1\n  | _ => 2", "| ", "|", []),
        ("def f : A →+ B := g", "→+", "→ +", ["declaration[name=f]/statement"]),
        ("/-! Notes -/\ndef a := 1", "/-!", "/-", ["comment/of"]),
        ("namespace B\nend B", "end B", "end A.B", ["end[+1]"]),
        ("def a := 1\nnovel_command x", "x", "y", ["command/arguments"]),
        ("def a := 1\nderiving instance Repr for X", "X", "Y", ["command/arguments"]),
        ("example : p := by\n  intro h\n  simp", "\n  ", "\n", []),
        ("import all Init\nexample : p := by\n  intro h\n  simp", "h\n", "h", ["declaration/body"]),
        (
            "structure P where\n  /-- Left -/\n  a : Nat\n  b : Nat",
            "/-- Left -/\n  a : Nat",
            "a : Nat\n  /-- Left -/",
            ["declaration[name=P]/comment/of"],
        ),
    ],
)
def test_paths(text, find, replace, paths):
    assert [change.path for change in kit.compare(text, text.replace(find, replace)).changes] == paths


def test_a_tactic_is_located_at_its_line():
    text = "theorem t : p := by\n  intro h\n  constructor\n  simp\n  exact h\n  rfl\n"
    (change,) = kit.compare(text, text.replace("simp", "omega")).changes
    assert (change.original.line, change.original.end_line, change.after) == (4, 4, "omega")


@pytest.mark.parametrize("text", ["import Tally.Basic\nimport Tally.Runs\n", "module\n\npublic import Tally\n"])
def test_a_file_of_imports_is_detected(text):
    assert detect(text) == "mathlean"


@pytest.mark.parametrize(
    ("text", "same"), [("a { f x+1 }", True), ("a  {f x + 1}", False), ("a {fx + 1}", False), ("a {f x + 2}", False)]
)
def test_a_term_in_a_string_is_compared_by_its_tokens(text, same):
    assert (kit.compare('def a := s!"a {f x + 1}"', f'def a := s!"{text}"').score == 1) == same
