import io
import json
import re

import pymarc
import pytest
from kit import Kit

from docfidelity import detect

kit = Kit("libcatalog")
test_contract = kit.contract(layout=r"<\?xml.*|00000nam a2200000")
XML, JSON = "accessions.xml", "record.json"
GULLS = "record[id=0004107]"


def records():
    return pymarc.parse_xml_to_array(io.BytesIO(kit.text(XML).encode()))


def iso2709(books):
    return b"".join(book.as_marc() for book in books)


@pytest.mark.parametrize(
    ("name", "find", "replace"),
    [
        (XML, ' xmlns="http://www.loc.gov/MARC21/slim"', ""),
        (XML, 'tag="245" ind1="1" ind2="0"', "ind2='0' ind1='1' tag='245'"),
        (XML, "Slate &amp; salt :", "<![CDATA[Slate & salt :]]>"),
        (XML, "Zoé", "Zoe&#x301;"),
        (XML, "00000nam a2200000", "00731nam  2200169"),
        (JSON, '"ind1": "0", "ind2": "0"', '"ind2":"0",\n"ind1":"0"'),
    ],
)
def test_same(name, find, replace):
    kit.same(name, find, replace)


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        (XML, "outer pier :", "outer pier", "critical", f"{GULLS}/245/a"),
        (XML, "Roe, Ines,", "Roe, Inez,", "critical", f"{GULLS}/100/a"),
        (XML, "0004107", "4107", "critical", f"{GULLS}/id"),
        (XML, "598.338", "598.3380", "major", f"{GULLS}/082/a"),
        (XML, 'ind1="1" ind2="0"', 'ind1="1" ind2=" "', "major", f"{GULLS}/245/ind2"),
        (XML, "2019    ne", "2019 ne", "major", f"{GULLS}/008"),
        (XML, "00000nam", "00000nas", "major", f"{GULLS}/leader"),
        (XML, 'code="z"', 'code="x"', "major", None),
        (XML, "Reading room", "Stacks", "minor", f"{GULLS}/949/a"),
        (XML, "<record>", "<!-- gift --><record>", "minor", None),
        (JSON, "tide table", "time table", "major", "record[id=0005200][org=XX-Veer]/500/a"),
    ],
)
def test_one_change(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


def test_agrees_with_pymarc_in_every_format_and_order():
    books = records()[::-1]
    lines = "\n".join(book.as_json() for book in books)
    for written in (iso2709(books), json.dumps([book.as_dict() for book in books]), lines):
        assert detect(written) == "libcatalog"
        assert kit.compare(kit.text(XML), written).score == kit.compare(written, kit.text(XML)).score == 1


def test_a_dropped_record_shifts_nothing():
    (change,) = kit.compare(iso2709(records()), iso2709(records()[1:])).changes
    assert (change.kind, change.severity, change.path) == ("deleted", "critical", GULLS)


def test_a_moved_field_is_minor():
    books = records()
    books[0].fields.insert(2, books[0].fields.pop(-2))
    (change,) = kit.compare(kit.text(XML), iso2709(books)).changes
    assert (change.kind, change.severity) == ("moved", "minor")


def test_marc8():
    book = records()[1]
    book.remove_fields("264")
    data = book.as_marc()
    old = data[:9] + b" " + data[10:].replace("é".encode(), b"\xe2e")
    assert pymarc.Record(old)["100"]["a"] == "Marchand, Zoé,"
    assert kit.compare(old, data).score == 1
    assert kit.compare(old, old.replace(b"\xe2e", b"\xe1e")).score < 1


def test_an_envelope_with_its_own_record_element():
    inner = re.findall(r"(?s)<record>.*?</record>", kit.text(XML))
    text = "".join(f"<record><header>{n}</header><metadata>{one}</metadata></record>" for n, one in enumerate(inner))
    text = f"<OAI-PMH>{text}</OAI-PMH>"
    (change,) = kit.compare(text, text.replace("outer pier", "inner pier")).changes
    assert change.path == f"{GULLS}/245/a"
    assert kit.compare(text, text.replace("<header>2", "<header>7")).score < 1


@pytest.mark.parametrize(
    ("name", "find", "replace", "rule"),
    [
        (XML, "9790000013704", "9790000013740", "check-digit"),
        (JSON, "0000-0019", "0000-0018", "check-digit"),
        (JSON, "245-01", "245-02", "link-paired"),
        (XML, " i 4500", "i 4500", "leader-length"),
        (XML, "2019    ne", "2019 ne", "fixed-field-length"),
        (XML, 'tag="082"', 'tag="82"', "tag-length"),
        (XML, 'tag="082"', 'tag="110"', "field-once"),
        (XML, 'ind2="4"', 'ind2=""', "indicator-length"),
        (XML, 'code="e"', 'code="ee"', "code-length"),
    ],
)
def test_invariants(name, find, replace, rule):
    assert kit.breaks(name, find, replace) == {rule}


def test_a_longer_field_breaks_the_directory():
    data = iso2709(records())
    result = kit.compare(data, data.replace(b"outer pier", b"outermost pier"))
    assert [change.path for change in result.changes] == [f"{GULLS}/245/a"]
    assert [problem.rule for problem in result.problems] == ["directory"]


def test_unreadable():
    kit.unreadable("<collection>\n<record>\n</collection>", 3, "not well-formed")
    kit.unreadable('{"title": "Gulls"}', 1, "no MARC record")
    kit.unreadable(iso2709(records())[:-40], 1, "no record terminator")


def iso(fields, misstated=0):
    entries, data = "", ""
    for tag, text in fields:
        entries += f"{tag}{len(text) + 1 + misstated:04}{len(data):05}"
        data += f"{text}\x1e"
    return f"{min(len(entries + data) + 26, 99999):05}nam a22{len(entries) + 25:05}   4500{entries}\x1e{data}\x1d"


def test_a_wrong_directory_that_changes_is_a_change():
    (change,) = kit.compare(iso([("001", "42")], 1), iso([("001", "42")], 2)).changes
    assert change.path == "record[id=42]/directory"


def test_a_record_too_long_for_its_directory_is_read():
    text = iso([("001", "42"), *[("500", "  \x1fa" + "x" * 70)] * 1500])
    assert "directory" not in kit.rules(text)
    assert [change.path for change in kit.compare(text, text.replace("xx", "xy", 1)).changes] == [
        "record[id=42]/500[#1]/a"
    ]
