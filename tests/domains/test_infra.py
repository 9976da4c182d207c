import hcl2
import pytest
from kit import Kit

from docfidelity import Guard, compare, detect, parse

kit = Kit("infra")
test_contract = kit.contract()
TF, VARS = "uploads.tf", "live.tfvars"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("1.50", "15e-1"),
        ("a.b", '"${a.b}"'),
        ("a + b * c - d", "((a + (b * c))\n - d)"),
        ("(a + b) * 2", '"${a + b}" * 2'),
        ("c ? { a = 1, b = 2 } : null", 'c ? {\n"b" : 2\na = 1,\n} : (null)'),
        ("{ (k) = 1 }", '{ "${k}" = 1 }'),
        ('"a ${b}\\n  $${c}\\n"', "<<-E\n  a ${ b }\n    $${c}\n  E"),
        ('"\\u00e9\\\\\\n"', "<<E\né\\\nE"),
        ('"%{if a}#%{endif}"', '"%{ if (a) }#%{ endif }"'),
        ("{ for k, v in m : k => v... if v }", "{\nfor k, v in m :\nk => v...\nif v\n}"),
        ("provider::p::f([a]...)", "provider::p::f(\n[a,]...\n)"),
        ("1 # one", "1 /* one */"),
    ],
)
def test_same(a, b):
    assert kit.compare(f"x = {a}\n", f"x = {b}\n").changes == ()


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ('"1.10"', "1.10"),
        ("f(1)", "f(true)"),
        ("f(a)", 'f("a")'),
        ("a - (b - c)", "a - b - c"),
        ("!(a && b)", "!a && b"),
        ("(a ? b : c) ? d : e", "a ? b : c ? d : e"),
        ("(a[*].b)[0]", "a[*].b[0]"),
        ("{ (k) = 1 }", "{ k = 1 }"),
        ("c ? { (k) = 1 } : d", "c ? { k = 1 } : d"),
        ('"${a}"', '"$${a}"'),
        ('"${a}"', "<<E\n${a}\nE"),
        ('" ${a}"', '" ${~a}"'),
        ("<<-E\n a\nE", "<<E\n a\nE"),
        ("f(a...)", "f(a)"),
        ("f([a])", "g([a])"),
    ],
)
def test_one_change(a, b):
    assert [change.kind == "invalid" for change in kit.compare(f"x = {a}\n", f"x = {b}\n").changes] == [False]


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        (TF, "= 540", "= 54", "critical", "aws_sqs_queue.work/visibility_timeout_seconds"),
        (TF, '"Deny"', '"Allow"', "critical", None),
        (TF, "southeast-4", "southeast-1", "critical", "provider.aws[alias=archive]/region"),
        (TF, '"harbour_only"', '"harbour"', "critical", "aws_s3_bucket_policy.harbour_only"),
        (TF, "> 1000", "> 100", "critical", None),
        (TF, "python3.12", "python3.9", "major", None),
        (TF, '= "trial"', '= "live"', "major", "var.stage/default"),
        (TF, "marine-data", "data", "minor", "local.tags/Owner"),
        (TF, "two leap", "one leap", "minor", None),
        (VARS, "0/24", "0/2", "critical", "allowed/office"),
        (VARS, "reef", "roof", "major", "teams/item[#2]"),
    ],
)
def test_located(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


def test_only_nested_blocks_of_one_type_keep_their_order():
    a, b, c = "r {\nx = 1\n}\n", 'dynamic "r" {\nx = 2\n}\n', "s {}\n"
    assert kit.compare(f"t {{\n{a}{c}{b}}}\nu {{}}", f"u {{}}\nt {{\n{c}{a}{b}}}").score == 1
    assert [change.kind for change in kit.compare(f"t {{\n{a}{b}}}", f"t {{\n{b}{a}}}").changes] == ["moved"]


def test_a_block_may_move_within_its_module_only():
    a, b = 'output "a" { value = 1 }\n', "locals { b = 2 }\n"
    assert compare({"x.tf": a + b, "y.tf": ""}, {"x.tf": a, "y.tf": b}).score == 1
    for other in ("m/y.tf", "y_override.tf"):
        assert compare({"x.tf": a + b, other: ""}, {"x.tf": a, other: b}).score < 1
    assert len(compare({"x.tf": a, "y.tf": b}, {"x.tf": a, "z.tf": b}).changes) == 1


@pytest.mark.parametrize(
    ("name", "find", "replace", "rule"),
    [
        (TF, '"failed" {', '"dead" {', "reference-resolves"),
        (TF, '  alias  = "archive"\n', "", "unique-addresses"),
        (TF, "timeout       = 90", "timeout = 90\n  timeout = 9", "unique-arguments"),
        ("queue/variables.tf", '"teams"', '"groups"', "reference-resolves"),
    ],
)
def test_invariants(name, find, replace, rule):
    assert kit.rules(kit.text(TF)) == set()
    assert kit.breaks(name, find, replace) == {rule}


def test_a_problem_in_a_folder_names_its_file():
    (problem,) = kit.edit("queue/variables.tf", '"teams"', '"groups"').problems
    assert (problem.severity, problem.span.file, problem.span.line) == ("error", "main.tf", 3)


def test_a_lost_local_is_restored():
    text = kit.text("queue/main.tf")
    edited = text.replace("15", "20")
    guard = Guard(text, name="main.tf", allow=["aws_sqs_queue.team/delay_seconds"])
    assert guard.check(edited.replace('  suffix = "jobs"\n', "")).repair().text == edited


@pytest.mark.parametrize(
    ("text", "line", "reason"),
    [
        ('a = 1\nb = "x\n', 2, "never closed"),
        ("a {\n  b = 1\n", 2, "'}' should follow"),
        ("a = 1\nb = <<E\nx\n", 2, "never ends"),
        ("a = [1\n2]", 2, "expected ']'"),
        ("a = 1 b = 2", 1, "the end of the line"),
        ('a = "\\d"', 1, "no escape"),
    ],
)
def test_unreadable(text, line, reason):
    kit.unreadable(text, line, reason)


def test_detected_by_content():
    assert detect(kit.text(TF)) == detect("pools = {\n  small = 2\n}\n") == "infra"
    assert detect("pools = { small = 2 }\n") == "json"


def test_resources_agree_with_python_hcl2():
    theirs = {
        f"{kind}.{name}".replace('"', ""): {key for key in body if not key.startswith("__")}
        for resource in hcl2.loads(kit.text(TF))["resource"]
        for kind, named in resource.items()
        for name, body in named.items()
    }
    resources = parse(kit.text(TF), name=TF).root.walk("resource")
    assert {node.name: {child.name.split(".")[0] for child in node.children} for node in resources} == theirs


@pytest.mark.parametrize(
    ("original", "edited", "severities"),
    [
        ('type = "string"', "type = string", []),
        ('type = "map"', "type = map(string)", []),
        ("type = list", "type = list(any)", []),
        ("default = a.0.b", "default = a[0].b", []),
        ("default = a.*.b.0", "default = a.*.b[0]", ["major"]),
    ],
)
def test_older_spellings(original, edited, severities):
    changes = kit.compare(*(f'variable "v" {{\n  {line}\n}}\n' for line in (original, edited))).changes
    assert [change.severity for change in changes] == severities


def test_a_region_is_known_by_its_value():
    text = 'resource "a" "b" {\n  replica = "us-east-1a"\n}\n'
    assert [change.severity for change in kit.compare(text, text.replace("east", "west")).changes] == ["critical"]


def test_an_empty_locals_block_says_nothing():
    assert not kit.compare("locals {\n  a = 1\n}\nlocals {}\n", "locals {\n  a = 1\n}\n").changes
