from decimal import Decimal

import pytest

from docfidelity import LimitExceeded, UnreadableDocument
from docfidelity.core import Source, number
from docfidelity.readers.xml import Converter, Dialect, Xml, root_name, text_of

TRICKY = """<?xml version="1.0" encoding="UTF-16"?>
<!-- <no> --><!DOCTYPE r [<!-- it's --><?in side?><!ENTITY two "<i/><i>]></i>"><!ENTITY who "Zoë">]><?go on?>
<r xmlns:p="urn:p" a='1 > "0"'
   p:b="&who;"><![CDATA[<no/>]]>&two;<e> é </e><f /></r><!-- end -->"""


def test_places_are_exact():
    xml = Xml(Source(TRICKY))
    places = map(xml.span, [*xml.before, *xml.root, *xml.after])
    expected = ["<!-- <no> -->", "<?go on?>", "&two;", "&two;", "<e> é </e>", "<f />", "<!-- end -->"]
    assert [TRICKY[slice(*span)] for span in places] == expected
    attributes = {name: TRICKY[slice(*span)] for name, span in xml.attribute_spans(xml.root).items()}
    assert attributes == {"a": '1 > "0"', "{urn:p}b": "Zoë"}
    assert TRICKY[slice(*xml.text_span(xml.root[2]))] == "é"
    assert root_name(Source(TRICKY)) == "r"


def test_other_files_are_not_read(tmp_path):
    (secret := tmp_path / "other.txt").write_text("<!ENTITY f 'outside'>")
    uri = secret.as_uri()
    text = (
        f'<!DOCTYPE r SYSTEM "{uri}" [<!ENTITY e SYSTEM "{uri}"><!ENTITY % p SYSTEM "{uri}">%p;]><r>&e;&f;&eacute;</r>'
    )
    assert text_of(Xml(Source(text)).root) == "⟦e⟧⟦f⟧é"


@pytest.mark.parametrize(
    ("text", "line", "reason"),
    [
        ("<a>\n<b></a>", 2, "mismatch"),
        ("<a>\nR & D</a>", 2, "&amp;"),
        ("<a>&nbsp;</a>", 1, "nbsp"),
        ("<a/>\nThat is all.", 2, "after the end"),
        ("Here: <a/>", 1, "does not start with a tag"),
        ("<a>" + "<p:b/>" * 300 + "\n<c></a>", 2, "mismatch"),
        ("<b/>", 1, "not <a>"),
    ],
)
def test_malformed(text, line, reason):
    with pytest.raises(UnreadableDocument, match=reason) as caught:
        Xml(Source(text), roots=["a"])
    assert caught.value.line == line


@pytest.mark.parametrize("depth", [300, 5000])
def test_depth_is_limited(depth):
    with pytest.raises(LimitExceeded):
        Xml(Source("<a>" * depth + "</a>" * depth))


def test_an_undeclared_prefix_is_a_fault_but_readable():
    assert Xml(Source("<a><p:b/><p:c/></a>")).faults == ["Namespace prefix p is not declared"]


def test_a_dialect_types_and_weighs_only_its_own_elements():
    dialect = Dialect(prefixes={"urn:k": "k"}, types={"n": number}, weights={"row": 1}, defaults={"row.n": 0})
    text = '<t xmlns="urn:t"><row n="0.0"><n>1.50</n><n xmlns="urn:x">1.50</n><z:m xmlns:z="urn:k"/></row></t>'
    (row,) = Converter(Xml(Source(text)), dialect).document().walk("row")
    assert [(node.kind, node.fields, node.weight) for node in row.walk()] == [
        ("row", {}, 1),
        ("n", {"value": Decimal("1.5")}, 0),
        ("n", {"value": "1.50", "xmlns": "urn:x"}, 0),
        ("k:m", {}, 0),
    ]


def test_pieces_of_decoded_text_are_located():
    xml = Xml(Source("<a>x &lt; <![CDATA[y & z]]><!-- c --> w</a>"))
    places = xml.locate(xml.content_span(xml.root), [(n, n + 1) for n in range(0, 11, 2)])
    assert [xml.text[slice(*span)] for span in places] == ["x", "&lt;", "y", "&", "z", "w"]


@pytest.mark.parametrize("rest", ["Done!", "<c/>", "<!-- a --> ```"])
def test_text_after_the_root_is_refused_despite_a_lesser_fault(rest):
    with pytest.raises(UnreadableDocument, match="after the end of the root") as caught:
        Xml(Source(f"<a><undeclared:b/></a>\n{rest}"))
    assert caught.value.line == 2
