import random
import re
import shutil
import subprocess

import pytest
import tinycss2
from kit import Kit

from docfidelity import Expect, Guard, LimitExceeded, compare, detect, parse

kit = Kit("code")
test_contract = kit.contract()

SAME = [
    ("a.js", "let a = 'it\\'s';\nf(a, 1000.50, 0xFF)", 'let a = "it\'s"\nf(\n  a,\n  1_000.5,\n  0xff,\n);'),
    ("a.js", "const f = x => (a * b) + c", "const f = (x) => (a * b + c);"),
    ("a.js", "o = {'a': .5}", "o = { a: 0.5, }"),
    ("a.js", "// one two\n// three\nf()", "// one\n// two three\nf()"),
    ("a.js", "/** one\n * two */\nf()", "/**\n * one two\n */\nf()"),
    ("a.js", "f(); // eslint-disable-line\n// b\n[a].g();", "f() // eslint-disable-line\n// b\n;[a].g()"),
    ("a.jsx", "x = <p>a b <i>c</i></p>", "x = (\n<p>\n  a\n  b{' '}\n  <i>c</i>\n</p>)"),
    ("a.ts", "type A = 'x' | {a: 1, b: 2}", "type A =\n  | 'x'\n  | {a: 1; b: 2;};"),
    ("a.go", "package a\nfunc f() { g(1, 2); h() }", "package a\nfunc f() {\n\tg(\n1,\n2,\n)\n\th()\n}"),
    ("a.rs", "fn f() { match a { 1 => vec![b] } }", "fn f() {\n match a {\n 1 => vec![b,],\n }\n}"),
    ("A.java", 'class A { String s = """\n  a\n   b\n  """; }', 'class A { String s = """\n a\n  b\n """; }'),
    ("a.c", "#define A(x) ((x)+1) // a b", "# define A( x ) \\\n  ((x) + 1) // a  b"),
    ("a.c", "#define A\nint b;", "#define A \nint b;"),
    ("a.c", '#  undef A\nint b = f(1, \\\n  "c");', '#undef A\nint b = f(1, "c");'),
    ("a.c", "//~~~~~~~\n//a b\nint c;", "//~~~~~~~\n// a\n// b\nint c;"),
    ("a.js", "x = function () {}.call(a); !function () {}()", "x = (function () {}).call(a); !(function () {})()"),
    ("a.cs", "/// a b\n/// c\nclass A {}", "/// a\n/// b c\nclass A {}"),
    ("a.cs", "#if A\nF(1);\n#else\nF(2, 3);\n#endif", "#if A\nF(1);\n#else\n  F(2,\n    3);\n#endif"),
    ("a.cpp", "A<B<int>> a = 1'000;", "A< B<int> > a = (1000);"),
    ("a.cs", 'var s = """\n  a\n  """;', 'var s = """\n    a\n    """;'),
    ("a.rb", "def f; g(<<~E); end\n  a #{b}\nE\n", "def f; g(<<~E); end\n     a #{ b }\n  E\n"),
    ("a.rb", "if a\n  b\nend", "if (a); b; end"),
    ("a.php", "<?php $a = <<<E\n  a\n\n  E;", "<?php $a=<<<E\n    a\n\n    E;"),
    ("a.sh", "for a in b; do c $((a+1)) >d; done", "for a in b\ndo\n  c $(( a + 1 )) \\\n > d\ndone"),
    ("a.sh", "cat <<-E\n\ta\n\tE\n", "cat <<-E\n\t\ta\nE\n"),
    ("a.css", "a>b,c[d=e]{f:.50px 1px/2px #FFF}", "a > b,\nc[d='e'] {\n  f: 0.5px 1px / 2px #fff;\n}"),
]
CHANGED = [
    ("a.js", "function f() { return a }", "function f() { return\na }", "critical"),
    ("a.js", "x = (a + b) * c", "x = a + b * c", "critical"),
    ("a.js", "x = a - (b - c)", "x = a - b - c", "critical"),
    ("a.js", "x = a - b", "x = b - a", "critical"),
    ("a.js", "x = (a?.b).c", "x = a?.b.c", "critical"),
    ("a.js", "x = (a, b)", "x = a, b", "major"),
    ("a.js", "f = () => ({})", "f = () => {}", "major"),
    ("a.js", "x = [a, , ]", "x = [a, ]", "major"),
    ("a.js", "x = 1", "x = 1.0", "critical"),
    ("a.js", "x = `a\n b`", "x = `a\nb`", "critical"),
    ("a.js", "if (a) b()", "if (a) { b() }", "major"),
    ("a.js", "await f()", "f()", "major"),
    ("a.js", "f() // eslint-disable-line\ng()", "f()\n// eslint-disable-line\ng()", "major"),
    ("a.js", "x = 'é😀'; y = 'ü'", "x = 'é😀'; y = 'ö'", "critical"),
    ("a.jsx", "x = <p>a <i>b</i></p>", "x = <p>a\n<i>b</i></p>", "major"),
    ("a.tsx", "f = <T,>(a: T) => a", "f = <T>(a: T) => a", "major"),
    ("a.ts", "let a: Map<A, B>", "let a: Map<B, A>", "major"),
    ("a.go", "package a\n//go:embed a\nvar a = 0600", "package a\n// go:embed a\nvar a = 0600", "major"),
    ("a.go", 'package a\n// #define A 1\nimport "C"', 'package a\n// #define\n// A 1\nimport "C"', "major"),
    ("a.rs", "const A: B = (a,);", "const A: B = (a);", "major"),
    ("a.rs", "fn f() -> u8 { a }", "fn f() -> u8 { a; }", "major"),
    ("a.rs", "// a\nfn f() {}", "// b\nfn f() {}", "minor"),
    ("a.rs", "/// a\nfn f() {}", "// a\nfn f() {}", "minor"),
    ("a.rs", "/// ```\n/// // a\n/// b()\n/// ```\nfn f() {}", "/// ```\n/// // a b()\n/// ```\nfn f() {}", "minor"),
    ("a.rs", "macro_rules! m { ($($a:expr),*) => {} }", "macro_rules! m { ($($a:expr);*) => {} }", "major"),
    ("A.java", 'class A { String s = """\n  a\n  """; }', 'class A { String s = """\n  a\n"""; }', "critical"),
    ("a.c", "#define A(x) x", "#define A (x) x", "major"),
    ("a.c", "#define A \\\n  b();\n", "#define A \n  b();\n", "major"),
    ("a.c", "#if A && \\\n B\n#endif", "#if A &&\n B\n#endif", "critical"),
    ("a.c", "int a = (B) * 2;", "int a = B * 2;", "critical"),
    ("a.c", "void f() { SQUARE((a + b)); }", "void f() { SQUARE(a + b); }", "critical"),
    ("a.cs", 'var s = $"{a:N2}";', 'var s = $"{a:N0}";', "critical"),
    ("a.cs", '#if A\n#else\nF(@"a\n b");\n#endif', '#if A\n#else\nF(@"a\nb");\n#endif', "critical"),
    ("a.js", "(function () {})()", "function () {}()", "critical"),
    ("a.cs", "/// a\nclass A {}", "/// b\nclass A {}", "minor"),
    ("a.rb", "x = size - 1", "x = size -1", "critical"),
    ("a.rb", "x = <<-E\n  a\nE\n", "x = <<-E\n a\nE\n", "critical"),
    ("a.rb", "a\n__END__\nb c", "a\n__END__\nb  c", "critical"),
    ("a.php", "<?php a(); ?>\n\n<?php b();", "<?php a(); ?>\n<?php b();", "critical"),
    ("a.php", "<?php a();", " <?php a();", "critical"),
    ("a.sh", "[ a = b ]", "[ a = b]", "critical"),
    ("a.sh", "a \\\n b", "a \\ \n b", "major"),
    ("a.sh", "a & b", "a; b", "major"),
    ("a.sh", "cat <<E\n  a $b\nE\n", "cat <<E\n a $b\nE\n", "critical"),
    ("a.sh", 'a "b\n\nc"', 'a "b\nc"', "critical"),
    ("a.sh", "a\nb\n", "a\r\nb\r\n", "critical"),
    ("a.css", "a :hover { b: c }", "a:hover { b: c }", "major"),
    ("a.css", "a { b: 640px }", "a { b: 460px }", "critical"),
    ("a.css", "a { b: calc(1px + 2px) }", "a { b: calc(1px+ 2px) }", "critical"),
]
BROKEN = [
    ("a.js", "function f() { if (a) { b() } }", "function f() { if (a) { b() }"),
    ("a.js", "f()", "```js\nf()\n```"),
    ("a.js", "f(a, b)", "f(, b)"),
    ("a.js", "throw a", "throw\na"),
    ("a.go", "package a\nvar a = f(\n1,\n)", "package a\nvar a = f(\n1\n)"),
    ("a.go", 'package a\nimport (\n"os"\n)', 'package a\nimport (\n"os\n)'),
    ("a.c", "#include <a.h>\nint b;", "#include <a.h> int b;"),
    ("a.c", "#ifdef A\nint b;\n#endif", "#ifdef A\nint b; #endif"),
    ("a.c", "void f() { a(); b(); }", "void f() { a() b(); }"),
    ("a.c", "void f() { if (a) b = 1; else b = 2; }", "void f() { b = 1; else b = 2; }"),
    ("a.c", "int f() { EACH(a, b) c { d(); } }", "int f() { EACH(a, b) c { d(); }"),
    ("a.rb", "def f\n  a\nend", "def f\n  a"),
    ("a.sh", "if a; then\n  b\nfi", "a; then\n  b\nfi"),
    ("a.sh", "f() { a; }", "f() {a; }"),
    ("a.sh", "f() { # a\nb; }", "f() {# a\nb; }"),
    ("a.css", "a { b: c;\n d: e }", "a { b: c\n d: e }"),
    ("a.js", "function f() {}", "function () {}"),
    ("a.js", "const a = 1;", "const a;"),
    ("a.js", "try { a() } catch { b() }", "try { a() }"),
    ("a.js", "const { a, b } = c;", "const { , b } = c;"),
    ("a.tsx", "x = <div><p>a</p></div>", "x = <div><p>a</div></p>"),
    ("a.tsx", "x = <a b={c} {...d} />", "x = <a b {c} {...d} />"),
    ("a.tsx", "x = <p>a & b</p>", "x = <p>a & b</p"),
    ("a.go", "package a\nvar a = 1", "package a\na = 1"),
    ("a.go", "package a\nfunc f() {}", "func f() {}"),
    ("a.go", "package a\nfunc f(a int, b int) {}", "package a\nfunc f(a int, b) {}"),
    ("a.rs", "mod a;", "a;"),
    ("A.java", "import a.B;\nclass A {}", "a.B;\nclass A {}"),
    ("A.java", "class A { int f() {} }", "class A { f() {} }"),
    ("A.java", "class A { public A() {} }", "class A { public public A() {} }"),
    ("a.cs", "class A { int F() { return a + b; } }", "class A { int F() { a + b; } }"),
    ("a.rb", "class A\n  def f\n    a\n  end\nend", "class A\n    a\n  end\nend"),
    ("a.cs", "#if A\nF(1);\n#else\nF(2);\nG();\n#endif", "#if A\nF(1);\n#else\nF(2)\nG();\n#endif"),
    ("a.rb", "f(a, b, c)", "f(a, b c)"),
    ("a.php", "<?php declare(strict_types=1);\nnamespace A;", "<?php declare(strict_types=1)\nnamespace A;"),
    ("a.sh", "if a; then\n  b\nfi", "if a; then\n  # b\nfi"),
    ("a.sh", '[[ -n "$a" ]]', "[[ -n ]]"),
]
SOUND = [
    ("a.tsx", 'x = <a href="/?b=1&c=2">Tom & Jerry &amp; R&D</a>'),
    ("a.jsx", 'x = <label class="a" for="b">{c && d}</label>'),
    ("a.ts", 'export type * from "a";\nconst b = await load<typeof import("b")>();'),
    ("a.ts", "interface A<in T, out U> {\n  id: T\n  in_stock: U\n}\ndeclare const b;"),
    ("a.css", 'a { --b: ; grid-area: [c] 1fr;; }\n[d="e" i] { f: url(/g?h=1#i) }\n@keyframes j { 0.5% { k: l } }'),
    ("a.go", "package a\nfunc f(a, b int, c ...string) (int, error) { g(new(int32(1))) }"),
    ("a.rs", 'unsafe extern "C" { pub safe fn f(); }\nmod a { b!(c); }'),
    ("A.java", "class A { A() { check(); super(); } void f() { if (a instanceof b.C(int d)) {} } }"),
    ("a.rb", "def self.then; end\nf(g a)\nb.end"),
    ("a.sh", "if [[ $a = -* && $b != c ]]; then sed s/a$//; fi"),
]


@pytest.mark.parametrize(("name", "text"), SOUND)
def test_sound_code_that_a_grammar_refuses_is_no_syntax_error_and_loses_nothing(name, text):
    assert kit.rules(text, name) == set()
    for token in re.finditer(r"\w+|[^\s;,()]", text):
        assert token[0] == "0" or compare(text, text[: token.start()] + text[token.end() :], name=name).score < 1


@pytest.mark.parametrize(("name", "original", "edited"), SAME)
def test_what_a_formatter_changes_is_layout(name, original, edited):
    result = compare(original, edited, name=name)
    assert (result.domain, result.changes, result.problems) == ("code", (), ())


@pytest.mark.parametrize(("name", "original", "edited", "severity"), CHANGED)
def test_what_the_grammars_hide_is_a_change(name, original, edited, severity):
    severities = [change.severity for change in compare(original, edited, name=name).changes]
    assert max(severities, key=["minor", "major", "critical"].index) == severity


@pytest.mark.parametrize(("name", "original", "edited"), BROKEN)
def test_a_new_syntax_error_never_passes(name, original, edited):
    verdict = Guard(original, name=name, allow="**").check(edited)
    assert not verdict.ok
    assert verdict.comparison.score < 1
    assert "syntax" in {problem.rule for problem in verdict.comparison.problems}


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        ("moorings.ts", "= 30", "= 45", "critical", "variable[name=TURNAROUND_MINUTES]/value"),
        ("moorings.ts", "2.5", "3", "critical", "variable[name=settings]/property[name=perMetre]/value"),
        ("moorings.ts", "private taken", "public taken", "major", "class[name=Harbour]/field[name=taken]/signature"),
        ("moorings.ts", "    return undefined;\n", "", "major", "class[name=Harbour]/method[name=find]/return"),
        ("moorings.ts", "nights > 6", "weeks > 6", "critical", "function[name=fee]/if/elif/condition"),
        ("moorings.ts", "@ts-expect-error", "@ts-ignore", "major", "function[name=fee]/directive"),
        ("moorings.ts", "half an hour", "half a day", "minor", "comment"),
        ("kiln.go", ") Add(", ") Append(", "major", "method[name=Firing.Add]/name"),
        ("kiln.go", "const hottest = 1280\n", "", "critical", "const[name=hottest]"),
        ("hive.rs", "Debug, Default", "Debug", "major", "struct[name=Hive]/signature"),
        ("hive.rs", "push(grams)", "push(0)", "critical", "impl[#1]/function[name=add]/call[#1]/value"),
        ("gauge.c", " 280", " 200", "critical", "macro[name=TIP_MICRONS]/value"),
        ("rotate.sh", "KEEP=5", "KEEP=6", "critical", "assign[name=KEEP]/value"),
        ("menu.css", "0 -0.5rem", "0", "critical", 'rule[selector=".menu .dish"]/declaration[name=margin]/value'),
    ],
)
def test_one_fault_is_one_change_under_the_names_of_the_document(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


def test_a_lost_brace_is_one_change_and_repair_keeps_the_edit_beside_it():
    original = "a { b: 1; }\nc { d: 2 }\ne { f: 3 }\ng { h: 4 }\n"
    assert len(compare(original, original.replace("1; }", "1;"), name="a.css").changes) == 1
    wanted = original.replace("3", "5")
    verdict = Guard(original, name="a.css", allow='rule[selector="e"]').check(wanted.replace("1; }", "1;"))
    assert (verdict.ok, verdict.repair().text) == (False, wanted)


def test_a_message_shows_whole_tokens():
    assert "from '>=' to '>'" in kit.one("hive.rs", ">= MOST", "> MOST", "critical").message


def test_a_body_that_gave_way_to_a_placeholder_is_one_critical_change():
    body = kit.text("kiln.go").partition("error {\n")[2].partition("\n}")[0] + "\n"
    assert kit.one("kiln.go", body, "\t// ... rest unchanged ...\n", "critical").cause == "placeholder"


def test_feedback_names_all_that_a_placeholder_stands_for():
    original = "function a() {}\nfunction b() { x() }\nfunction c() { y() }\n"
    feedback = Guard(original, name="a.js", allow="**").check("function a() {}\n// ... existing code ...\n").feedback()
    assert "function b" in feedback and "function c" in feedback


def test_a_macro_that_the_grammar_trips_over_may_be_used_again():
    original = "TASKS\n  ENTRY (a)\n  ENTRY (b)\n  ENTRY (c)\nint f() { CHECK(g()); return 1; }\n"
    guard = Guard(original, name="a.c", allow="**")
    assert guard.check(original.replace("  ENTRY (c)", "  ENTRY (x)\n  ENTRY (y)\n  ENTRY (c)")).ok
    assert not guard.check(original.replace("g());", "g())")).ok


@pytest.mark.parametrize(
    ("name", "original", "end"),
    [
        ("a.c", "void f() {\n  EACH(x, l) { a(); b(); }\n  EACH(y, l) { c(); }\n}\n", "b();"),
        ("a.c", "void f() {\n  EACH(x, l) a(x);\n  EACH(y, l) n++;\n  g();\n}\n", "a(x);"),
        ("a.cpp", "API int f(int a);\nAPI int g(void);\nint z;\n", "g(void);"),
        ("a.rs", 'fn f() -> V {\n  println!("a"); // b\n  c! {}\n  vec![1]\n}\n', '"a");'),
        ("a.rs", "impl A {\n  getters!(a);\n}\n", "(a);"),
    ],
)
def test_a_semicolon_lost_beside_a_macro_is_a_new_fault(name, original, end):
    verdict = Guard(original, name=name, allow="**").check(original.replace(end, end[:-1]))
    assert not verdict.ok


VALID_C = [
    "int f(void) {\n  return g(1,\n#ifdef A\n    2,\n#else\n    3,\n#endif\n    4);\n}",
    "void f(void) {\n#if A\n  if (a) {\n#elif B\n  if (b) {\n#else\n  {\n#endif\n    g();\n  }\n}",
    '#ifdef __cplusplus\nextern "C" {\n#endif\nint f(void);\n#if defined(__cplusplus)\n}\n#endif',
    "#if 0\nnot code (\n#endif",
    "BEGIN_DECLS\nAPI int WINAPI f(char FAR *a) NOTHROW;\nEND_DECLS",
    "API DWORD\nf(void) { return 0; }\ntypedef void (WINAPI *handler)(int);",
    "DEFINE_TYPE(Boat, boat)\n\nstatic int a;\nTEST(boat, floats) { g(); }",
    'void f(void) { printf("%" PRId64 " of " TOTAL, a); b = va_arg(c, char *); check(a, <=, b); }',
    "void f(void) {\n  EACH(a, b) { g(a); }\n  list_for_each(a, b)\n    g(a);\n}",
    "#define CLOSE(a) close(a);\nvoid f(void) {\n  CLOSE(a)\n  g();\n}",
    "enum a {\n  MAP(ENTRY)\n  LAST\n};\nstruct b {\n  int c;\n}\nd;",
    "static unsigned long\nf(a, b)\n  int a;\n  char *b;\n{\n  return a\n    * *b;\n}",
]
VALID_CPP = [
    "class API Boat : public Base {\n  Q_OBJECT\npublic slots:\n  void f(List a = {})\n    const;\n};",
    "template class Cache<int>;\nauto a = (void (Boat::*)(int)) &Boat::f;",
]


@pytest.mark.parametrize(
    ("name", "added"), [*(("a.c", c) for c in VALID_C), *(("a.h", c) for c in VALID_CPP + VALID_C[:-1])]
)
def test_an_edit_may_add_what_only_the_preprocessor_makes_sound(name, added):
    original = "int first(void) { return 1; }\n"
    assert Guard(original, name=name, allow="**").check(f"{original}{added}\n").comparison.problems == ()


@pytest.mark.parametrize("name", ["a.c", "a.cpp"])
@pytest.mark.parametrize(
    "marked",
    [
        "void f(void) {\n  close(a)§\n  free(a);\n}",
        "void f(void) {\n  CHECK(a)§\n  free(a);\n}",
        "void f(void) {\n  a = 1§\n  *b = 2;\n}",
        'void f(void) {\n  a = "b"§\n  break;\n}',
        "void f(void) {\n  HANDLE a§\n  open(&a);\n}",
        "struct a {\n  unsigned b§\n  unsigned c;\n};",
        "struct a {\n  HANDLE b§\n  HANDLE c;\n};",
        "struct a { int b; }§\nBoat *c(void) { return 0; }",
        "DECLARE(a)§\nint b;",
        "API int a(void)§\nTEST(b) { c(); }",
        "void f(void) {\n#ifdef A\n  if (a) {\n#else\n  g(b)§\n  h(b);\n  if (b) {\n#endif\n  }\n}",
        'void f(void) { log(stderr¶ "a"); }',
        'void f(void) { log("a"¶ PORT); }',
        "enum a {\n  FIRST¶\n  SECOND\n};",
    ],
)
def test_a_lost_semicolon_or_comma_never_passes_as_a_macro(name, marked):
    original, edited = marked.replace("§", ";").replace("¶", ","), re.sub("[§¶]", "", marked)
    assert kit.rules(original, name) == set()
    assert not Guard(original, name=name, allow="**").check(edited).ok


@pytest.mark.parametrize(
    "added", ["#if A\nint b;", "#endif", "#if A\n#else\n#else\n#endif", "void g() {\n  NEW(a)\n  h();\n}"]
)
def test_new_c_is_judged_although_the_original_has_macros(added):
    original = "API int first(void) NOTHROW;\n"
    assert not Guard(original, name="a.c", allow="**").check(f"{original}{added}\n").ok


def test_c_that_is_misread_in_the_original_may_be_used_again():
    original = "int a(void)\n  may_fail;\n"
    assert kit.rules(original, "a.c") == {"syntax"}
    assert Guard(original, name="a.c", allow="**").check(original + original.replace("int a", "int b")).ok


def test_a_header_of_objective_c_may_gain_a_method():
    original = "@interface Boat : NSObject\n- (void)moor:(int)berth;\n@end\n"
    guard = Guard(original, name="Boat.h", allow="**")
    assert guard.check(original.replace("@end", "- (int)length;\n@end")).ok
    assert not guard.check(original.replace("(int)", "(int")).ok


def test_a_macro_in_rust_needs_no_semicolon_as_a_value_or_with_braces():
    assert kit.rules("fn f() -> V { a!(1) /* b */ ; c! {} d!().e(); vec![1] // f\n}\n", "a.rs") == set()


def test_a_message_names_an_operator_as_one():
    (change,) = compare("let a = 1 >= 2;", "let a = 1 > 2;", name="a.ts").changes
    assert change.message == "operator in variable changed from '>=' to '>'"


def test_recent_css_is_no_syntax_error():
    rules = "@import url(a) layer(b);\n@layer a.b { c { d: e } }\n@media (400px <= width) { a { b: c } }\n"
    assert kit.rules(rules, "a.css") == set()
    assert compare(rules, rules.replace(" <= ", "<="), name="a.css").score == 1
    assert compare(rules, rules.replace("<=", "<"), name="a.css").score < 1


def test_an_original_that_the_grammar_misreads_is_compared_in_full():
    original = "API(int) first(void) DEPRECATED @ 12;\nint second(void) { return 2; }\n"
    assert kit.rules(original, "a.c") == {"syntax"}
    assert compare(original, original.replace("12", "13"), name="a.c").score < 1
    guard = Guard(original, name="a.c", allow="function[name=second]")
    assert guard.check(original.replace("return 2", "return 3")).ok


def test_the_guard_keeps_the_requested_value_and_undoes_the_rest():
    original = kit.text("moorings.ts")
    wanted = original.replace("= 30", "= 45")
    guard = Guard(original, name="moorings.ts", require=Expect("variable[name=TURNAROUND_MINUTES]/value", to="45"))
    assert guard.check(wanted.replace(">= metres", "> metres")).repair().text == wanted


@pytest.mark.parametrize(
    ("text", "name", "domain"),
    [
        ("#!/usr/bin/env bash\nls\n", "deploy", "code"),
        ("#!/usr/bin/env perl\nprint 1;\n", "deploy", "text"),
        ("gem 'rake'\n", "Gemfile", "code"),
        ("<?php echo 1;\n", None, "code"),
        ('<?xml version="1.0"?>\n<TS version="2.1"><context/></TS>\n', "de.ts", "xml"),
    ],
)
def test_detection(text, name, domain):
    assert detect(text, name=name) == domain


def test_a_text_without_a_name_and_its_edit_are_read_in_one_language():
    assert kit.compare(kit.text("hive.rs"), kit.text("hive.rs").replace("    ", "  ")).score == 1
    assert [change.path for change in kit.compare("#!/bin/sh\nls -l\n", "ls -l\n").changes] == ["directive"]


def test_comments_that_never_end_are_a_fault_however_many():
    assert kit.rules("int a;\n" + "/* " * 3000, "a.c") == {"syntax"}
    assert kit.rules('a = "b/*";\n' * 200, "a.js") == kit.rules("ls a/*\n" * 200, "a.sh") == set()


def test_long_chains_are_read_and_deep_blocks_are_refused():
    chain = "x = " + " + ".join(["a"] * 3000) + "\n" + "if (a) {b} else " * 1200 + "{c}"
    assert len(compare(chain, chain.replace("{c}", "{d}"), name="a.js").changes) == 1
    with pytest.raises(LimitExceeded):
        parse("{" * 2000 + "}" * 2000, name="a.js")


@pytest.mark.parametrize("name", kit.documents)
def test_no_word_or_sign_can_be_dropped_unnoticed(name):
    text, original = kit.text(name), parse(kit.documents[name])
    tokens = [token for token in re.finditer(r"\w+|[^\s;,]", text) if token[0] != "0"]
    for token in random.Random(0).sample(tokens, 40):
        assert compare(original, text[: token.start()] + text[token.end() :]).score < 1, token


def respaced(text):
    """Yield the text without one of its runs of white space, and with a space before one of its signs."""
    for match in random.Random(0).sample(list(re.finditer(r"\s+|(?=[^\w\s])", text)), 90):
        yield text[: match.start()] + ("" if match[0] else " ") + text[match.end() :]


@pytest.mark.skipif(not shutil.which("bash"), reason="needs Bash")
def test_what_we_call_layout_in_a_script_bash_prints_alike():
    def printed(script):
        # The script is only defined, as a function, and never called.
        done = subprocess.run(["bash", "-c", f"f() {{\n{script}\n}}; declare -f f"], capture_output=True, text=True)
        return re.sub(r"\$\(\(.*\)\)|\$\( ?count_logs ?\)", lambda match: match[0].replace(" ", ""), done.stdout)

    text = kit.text("rotate.sh")
    same = [edit for edit in respaced(text) if kit.compare(text, edit, "a.sh").score == 1]
    assert len(same) > 5
    assert {printed(edit) for edit in same} == {printed(text)}


def test_what_we_call_layout_in_a_style_sheet_tinycss2_tokenises_alike():
    def tokens(values):
        for value in values:
            if value.type not in ("whitespace", "comment"):
                inner = getattr(value, "content", None) or getattr(value, "arguments", None)
                yield (getattr(value, "name", value.type), *tokens(inner)) if inner else value.serialize()

    text = kit.text("menu.css")
    same = [edit for edit in respaced(text) if kit.compare(text, edit, "a.css").score == 1]
    assert len(same) > 5
    assert len({tuple(tokens(tinycss2.parse_component_value_list(one))) for one in (text, *same)}) == 1


def test_a_comment_that_moves_to_another_argument_is_a_change():
    call = "moor(boat, /* in metres */ length, depth);\n"
    (change,) = kit.compare(call, "moor(boat, length, /* in metres */ depth);\n", "a.js").changes
    assert change.severity == "minor"
    assert kit.compare(call, "moor(\n  boat /* in metres */,\n  length,\n  depth,\n);\n", "a.js").changes == ()
    assert len(kit.compare(call, call.replace("boat", "ship"), "a.js").changes) == 1
