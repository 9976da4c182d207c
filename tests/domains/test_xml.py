import xml.etree.ElementTree as ElementTree

import pytest
from kit import Kit
from lxml import etree

kit = Kit("xml")
test_contract = kit.contract(layout=r"<\?xml .*")


@pytest.mark.parametrize(
    ("find", "replace"),
    [
        ('id="A7" q:grade="marine"', "q:grade='marine'\n id='A7'"),
        ("q:grade", "z:grade"),
        ("&maker;", "Holt &#38; Daughters"),
        ("Brass cleat", "<![CDATA[Brass]]> cleat"),
        ("Brass cleat", "\n      Brass cleat\n    "),
        ("</b> <i>long</i> screws,", "</b>\n<i>long</i>\n  screws,"),
        ("\n    if wet:\n        dry()", "\n\tif wet:\n\t    dry()"),
        ("UTF-8", "Shift_JIS"),
        ('SYSTEM "parts.dtd"', "SYSTEM  'parts.dtd'"),
    ],
)
def test_same(find, replace):
    text = kit.text("parts.xml").replace('edition="4"', 'edition="4" xmlns:z="urn:quality"')
    assert kit.compare(kit.text("parts.xml"), text.replace(find, replace, 1)).changes == ()


@pytest.mark.parametrize(
    ("find", "replace", "severity", "path"),
    [
        ("2.40", "2.4", "critical", "catalogue/part[@id=A7]/price"),
        ('"marine"', '"river"', "major", "catalogue/part[@id=A7]/@ns:grade"),
        ("    <price>11.00</price>\n", "", "critical", "catalogue/part[@id=B2]/price"),
        ("<invalid>no", "<invalid>yes", "major", "catalogue/part[@id=B2]/invalid"),
        ("Daughters", "Sons", "major", None),
        ("urn:quality", "urn:qualify", "major", None),
        ("urn:units", "urn:unity", "major", None),
        ("urn:chandlery", "urn:grocery", "major", "catalogue/xmlns"),
        ("</b> <i>", "</b><i>", "minor", None),
        ("never with", "always with", "major", None),
        ("KEEP  DRY", "KEEP DRY", "minor", None),
        ("        dry()", "    dry()", "minor", None),
        ("exclude", "include", "minor", None),
        ("parts.xsl", "plain.xsl", "major", None),
        ('CDATA "0"', 'CDATA "5"', "major", None),
        ("parts.dtd", "other.dtd", "minor", None),
    ],
)
def test_one_change(find, replace, severity, path):
    kit.one("parts.xml", find, replace, severity, path)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('<a value="1"/>', "<a>1</a>"),
        ("<a>x<b/></a>", "<a><text>x</text><b/></a>"),
        ("<a><b/><c/></a>", "<a><c/><b/></a>"),
        ("<a>x\u00a0y</a>", "<a>x y</a>"),
        ("<pre>a  <b>c</b></pre>", "<pre>a <b>c</b></pre>"),
        ("<p><b>a</b> <i>b</i></p>", "<p><b>a</b><i>b</i></p>"),
        ('<a xml:space="preserve"><b/> <b/></a>', '<a xml:space="preserve"><b/>  <b/></a>'),
        ('<a xmlns:h="urn:1" select="h:b/h:c"/>', '<a xmlns:h="urn:2" select="h:b/h:c"/>'),
        ('<a xmlns="urn:1"><b/></a>', '<a xmlns="urn:1"><b xmlns=""/></a>'),
        ('<!DOCTYPE a SYSTEM "a.dtd"><a>&one;</a>', '<!DOCTYPE a SYSTEM "a.dtd"><a>&two;</a>'),
    ],
)
def test_differs(old, new):
    assert kit.compare(old, new).score < 1


def test_canonical_xml_is_the_same():
    text = kit.text("parts.xml")
    text = text[text.index("<catalogue") :].replace("&maker;", "Holt")
    assert (
        kit.compare(
            text, ElementTree.canonicalize(text, with_comments=True).replace(" unit=", ' xmlns:u="urn:units" unit=')
        ).score
        == 1
    )
    assert kit.compare(text, etree.fromstring(text)).score == 1


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("<a><p:b/></a>", "well-formed"),
        ('\n<?xml version="1.0"?><a/>', "well-formed"),
        ('<a xml:id="x"><b xml:id="x"/></a>', "unique-id"),
    ],
)
def test_invariants(text, rule):
    assert kit.rules(text) == {rule}


def test_malformed():
    kit.unreadable('<a>\n<b c="1" c="2"/></a>', 2, "redefined")


def test_attributes_of_one_name_in_two_namespaces():
    tag = '<a xmlns:p="urn:p" xmlns:q="urn:q" {}:x="{}" {}:x="{}"/>'.format
    assert kit.compare(tag("p", 1, "q", 2), tag("q", 2, "p", 1)).score == 1
    assert len(kit.compare(tag("p", 1, "q", 2), tag("q", 1, "p", 2)).changes) == 2


def test_a_mistyped_namespace_is_one_change():
    text = '<a xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><b xsi:nil="1"/><c xsi:nil="1"/></a>'
    assert len(kit.compare(text, text.replace("2001", "2002")).changes) == 1


@pytest.mark.parametrize(
    ("original", "edited"),
    [
        ("<a><sep>&#10;</sep></a>", "<a><sep/></a>"),
        ("<a><sep> </sep></a>", "<a><sep>\t</sep></a>"),
        ("<a><run>one \\\ntwo</run></a>", "<a><run>one \\ \ntwo</run></a>"),
        ("<a><run>if x:\n  y()</run></a>", "<a><run>if x:\ny()</run></a>"),
        ("<a><line>x\n</line></a>", "<a><line>x</line></a>"),
        ("<s><b>a</b> <i>b</i></s>", "<s><b>a</b><i>b</i></s>"),
        ('<?xml version="1.0"?><a/>', '\n<?xml version="1.0"?><a/>'),
        ('<?xml version="1.0"?><a/>', '<?xml version="1.1"?><a/>'),
        ("<a>Crème brûlée</a>", "<a>Crème brûlée</a>".encode("cp1252")),
    ],
)
def test_what_a_parser_tells_apart_is_one_change(original, edited):
    assert len(kit.compare(original, edited).changes) == 1


def test_a_container_that_lost_its_last_child_has_gained_no_text():
    changes = kit.compare("<a>\n  <b>\n    <c>1</c>\n  </b>\n</a>", "<a>\n  <b>\n  </b>\n</a>").changes
    assert [change.kind for change in changes] == ["deleted"]


def test_the_text_that_a_transform_writes_is_exact():
    sheet = (
        '<t:stylesheet xmlns:t="http://www.w3.org/1999/XSL/Transform">\n'
        '<t:template match="/"><t:value-of select="."/>low\nwater</t:template></t:stylesheet>'
    )
    assert len(kit.compare(sheet, sheet.replace("low\n", "low "), "a.xsl").changes) == 1
    assert kit.compare(sheet, sheet.replace(">\n<", ">\n  <"), "a.xsl").score == 1
