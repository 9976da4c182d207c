"""An edit that takes records from its original gives just what a full read gives."""

import random
from importlib.resources import files
from pathlib import Path

import pytest

from docfidelity import Allow, Guard, Limits, compare, parse
from docfidelity.core import Format, Node, Tokens, as_original, read_once, remembered
from docfidelity.core.load.read import read_edited

SEEDS = {seed.parent.name: seed for seed in sorted(Path(str(files("docfidelity.relay"))).glob("builtin/*/seed"))}


def edited(rng, text):
    """Drop, repeat, move or spoil a few lines. What is put in comes from the text, so it is of the format's syntax."""
    lines = text.splitlines(keepends=True)
    for _ in range(rng.randint(1, 3)):
        at, other = rng.randrange(len(lines)), rng.randrange(len(lines))
        action, count = rng.choice(["drop", "repeat", "move", "spoil", "spoil", "indent"]), rng.choice([1, 1, 2, 6])
        if action == "spoil":
            column, start = rng.randrange(len(lines[at])), rng.randrange(len(text))
            splinter = text[start : start + rng.choice([1, 1, 3])]
            lines[at] = lines[at][:column] + splinter + lines[at][column + rng.randint(0, 1) :]
        elif action == "indent":
            lines[at] = rng.choice([" ", "\t", "\n"]) + lines[at]
        elif len(lines) > count:
            run = lines[at : at + count]
            lines[at : at + count] = run if action == "repeat" else []
            lines[other:other] = [] if action == "drop" else run
    return "".join(lines)


def described(node):
    places = {name: list(value.spans or ()) for name, value in node.fields.items() if isinstance(value, Tokens)}
    own = node.kind, node.name, node.fields, node.key, node.weight, node.ordered, node.lane, node.severity
    return *own, node.derived, node.span, dict(node.field_spans()), places


def assert_reads_alike(original, edit, *, repair=False):
    """`original` is a parsed document, whose readings are hidden for the full read."""
    readings, sides = original.readings, []
    for original.readings in readings, {}:
        result = compare(original, edit)
        told = result.score, result.changes, result.problems
        if repair:
            mended = Guard(original, allow=Allow(lines=(1, 20))).check(edit).repair()
            told += mended.ok, mended.files
        sides.append((told, list(read_edited(edit, original, Limits()).root.walk())))
    original.readings = readings
    (told, nodes), (told_in_full, nodes_in_full) = sides
    for node, in_full in zip(nodes, nodes_in_full, strict=True):
        assert described(node) == described(in_full)
        assert as_original(node) is node or node.meta == in_full.meta
    assert told == told_in_full


@pytest.mark.parametrize("domain", SEEDS)
def test_a_random_edit_gives_what_a_full_read_gives(domain):
    rng, original = random.Random(domain), parse(SEEDS[domain], domain=domain)
    for turn in range(4 if original.readings else 0):
        name = rng.choice(sorted(original.sources))
        edit = {**original.contents(), name: edited(rng, original.sources[name].text)}
        assert_reads_alike(original, edit, repair=not turn and len(edit) == 1)


def counting_domain(seen):
    def line_node(line):
        seen.append(line.text)
        return Node("line", {"value": Tokens([line.text], [line.span])}, span=line.span)

    return Format("lines", lambda source: [read_once(one.text, one.start, line_node, one) for one in source.lines()])


def test_only_the_changed_record_is_read_again_and_the_others_have_their_new_places():
    seen = []
    result = compare("a\nb\nc\n", "new\nc\na\nb\n", domain=counting_domain(seen))
    assert seen == ["a", "b", "c", "new"]
    assert {change.kind: change.edited.start for change in result.changes} == {"inserted": 0, "moved": 4}


def test_nothing_is_kept_from_one_comparison_to_the_next():
    seen = []
    domain = counting_domain(seen)
    original = parse("a\n", domain=domain)
    for document in "a\n", original, original:
        compare(document, "a\nb\n", domain=domain)
    assert seen == ["a", "a", "b", "b", "b"]


def test_a_remembered_function_runs_once_for_a_document_and_its_edit():
    seen = []

    @remembered
    def upper(text):
        seen.append(text)
        return text.upper()

    domain = Format("lines", lambda source: [Node("line", {"value": upper(line.text)}) for line in source.lines()])
    assert len(compare("a\na\n", "a\na\nb\n", domain=domain).changes) == 1
    assert (upper("a"), seen) == ("A", ["a", "b", "a"])


@pytest.mark.parametrize(
    ("name", "original", "before", "after"),
    [
        ("a.gpx", '<gpx xmlns:q="a"><wpt lat="1" lon="2"><q:x>1</q:x></wpt></gpx>', '"a"', '"b"'),
        (
            "a.gpx",
            '<!DOCTYPE gpx [<!ENTITY e "a">]><gpx><wpt lat="1" lon="2"><name>&e;</name></wpt></gpx>',
            '"a"',
            '"b"',
        ),
        ("a.cir", "R1 a b 1k\nR2 b 0 2k\n.end\n", "R1", "A title\nR1"),
        ("a.md", "[x]: /a\n\nSee [x].\n", "/a", "/b"),
    ],
    ids=["namespace", "entity", "title", "link definition"],
)
def test_a_record_whose_text_stays_is_read_again_if_what_it_depends_on_changed(name, original, before, after):
    assert_reads_alike(parse(original, name=name), original.replace(before, after))
    assert compare(original, original.replace(before, after), name=name).changes
