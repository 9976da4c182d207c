import json
import random
import re
from decimal import Decimal

import pytest

from docfidelity import UnreadableDocument
from docfidelity.core import Source
from docfidelity.readers.data.json import read_json, read_json_lines
from docfidelity.readers.data.tree import member, repeated_keys, to_python

TEXT = '{"a": [{"id": 7, "b": {"c": [1.50, true, null, []]}}, "\\u00e8\\n", 12345678901234567890.5], "": {}}'


@pytest.mark.parametrize("packed", [False, True])
def test_agrees_with_the_standard_reader(packed):
    assert to_python(read_json(Source(TEXT), packed=packed)) == json.loads(TEXT, parse_float=Decimal)


def test_a_member_starts_at_its_key():
    node = member(member(read_json(Source(TEXT)), "a").children[0], "id")
    assert (TEXT[slice(*node.span)], TEXT[slice(*node.spans["value"])]) == ('"id": 7', "7")


@pytest.mark.parametrize(
    ("a", "b", "equal"),
    [
        ("80", "8.0e1", True),
        ("0.5", "0.50000000000000000000", True),
        ("-0.0", "0", True),
        ("1", "true", False),
        ("0.1", "0.10000000000000001", False),
        ("1e400", "2e400", False),
        ("1e-400", "0", False),
        ("[]", "{}", False),
    ],
)
def test_packed_content_is_exact(a, b, equal):
    left, right = read_json(Source(f"[[{a}], [{b}]]"), packed=True).children
    assert (left.content == right.content) is equal


@pytest.mark.parametrize("text", ['[{"a": 1, "a": 2}]', '[{"a": 1, "a": "\\u003a"}]'])
def test_packing_keeps_repeated_keys(text):
    assert len(list(repeated_keys(read_json(Source(text), packed=True)))) == 1


def test_strict_reading_refuses_extensions():
    with pytest.raises(UnreadableDocument, match="trailing comma"):
        read_json(Source("[1,]"), lenient=False)


@pytest.mark.parametrize("packed", [False, True])
def test_lines_stand_alone(packed):
    root = read_json_lines(Source('{"a":\n{"a": "\u2028"}\n'), packed=packed)
    assert [node.kind for node in root.children] == ["invalid", "object"]
    assert root.children[1].children[0].span == (7, 15)


VALUES = [
    *("0", "-0", "7", "-7", "1.0", "4.50", "0.5", "-0.5", "0.0", "0.0001", "0.00001", "1e2", "1e999"),
    *("1234567.12345678", "12345678.123456789", "123456789012345678", "1234567890123456789012"),
    *("true", "false", "null", '""', '"7"', '"a: %s, é"', '"\\u00e9"', '"\\""', "[]", "[1]", '{"x": 1}'),
]


@pytest.mark.parametrize(
    "record", ['{"z%": @, "id": @, "a": {"name": @, "e": []}}', '{ "name" :@,"id":@ }', "[@, [@]]", "[@]", "[[]]"]
)
def test_a_long_run_of_like_records_is_read_as_each_is_alone(record):
    rng = random.Random(record)
    records = [re.sub("@", lambda _: rng.choice(VALUES), record) for _ in range(1500)]
    text = "[" + ",\n".join(records) + "]"

    def facts(node):
        return node.kind, node.content, node.total, node.key, node.ordered, node.get("id"), to_python(node)

    for written, node in zip(records, read_json(Source(text), packed=True).children, strict=True):
        assert text[slice(*node.span)] == written
        assert facts(node) == facts(read_json(Source(f"[{written}]"), packed=True).children[0])


def test_a_long_run_of_like_records_keeps_repeated_keys():
    text = "[" + ",".join(['{"a": 1, "a": 2}'] * 300) + "]"
    assert len(list(repeated_keys(read_json(Source(text), packed=True)))) == 300
