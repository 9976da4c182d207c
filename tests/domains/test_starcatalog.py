import base64
import io
import re

import pytest
from astropy.io import votable
from kit import Kit

kit = Kit("starcatalog")
test_contract = kit.contract(layout=r"<\?xml .*")
SEED = "cluster.vot"
TEXT = kit.text(SEED)
ROWS = re.findall(r"<TR>.*\s*", TEXT)
PLX, VMAG = re.findall(r'<FIELD name="(?:plx|vmag)".*\s*', TEXT)
FIRST = 'VOTABLE/RESOURCE[name=cluster]/TABLE[name=members]/DATA/row[star="OC 1"]'


def table(fields, data):
    return f'<VOTABLE version="1.4"><RESOURCE><TABLE>{fields}<DATA>{data}</DATA></TABLE></RESOURCE></VOTABLE>'


def stream(data):
    return f'<BINARY><STREAM encoding="base64">{base64.b64encode(data).decode()}</STREAM></BINARY>'


@pytest.mark.parametrize(
    ("find", "replace"),
    [
        ("119.51670", " +1.195167e2 "),
        ("<TD>-1</TD>", "<TD/>"),
        ("<TD></TD>", "<TD>NaN</TD>"),
        ("<TD>2</TD>", "<TD>0x02</TD>"),
        (">OC 1<", "><![CDATA[OC 1]]><"),
        ('"0.75"', '"7.5e-1"'),
        ("Likely members", "\n Likely\n members"),
    ],
)
def test_same(find, replace):
    kit.same(SEED, find, replace)


@pytest.mark.parametrize(
    ("find", "replace", "severity", "path"),
    [
        ("-60.75330", "-60.75331", "critical", f"{FIRST}/dec"),
        ("5290720695823013001", "5290720695823013000", "critical", f"{FIRST}/source"),
        ("<TD></TD>", "<TD>0</TD>", "critical", None),
        (">OC 1<", ">OC 100<", "critical", f"{FIRST}/star"),
        (">022<", ">22<", "major", f"{FIRST}/flags"),
        (">OC 1<", "> OC 1<", "minor", f"{FIRST}/star"),
        ("<TD>7.25", '<TD ref="sky">7.25', "major", None),
        ("<TD>7.25", "<TD><!-- blended -->7.25", "minor", None),
        ('"mas"', '"arcsec"', "critical", None),
        ("J2016.0", "J2000.0", "critical", None),
        (ROWS[4], "", "critical", None),
        (ROWS[4] + ROWS[5], ROWS[5] + ROWS[4], "minor", None),
        (PLX + VMAG, VMAG + PLX, "critical", None),
        (PLX, "", "critical", None),
        ('name="star"', 'name="id"', "major", None),
        ('datatype="char" arraysize="3"', 'datatype="int" arraysize="3"', "critical", None),
    ],
)
def test_one_change(find, replace, severity, path):
    kit.one(SEED, find, replace, severity, path)


def test_a_column_with_its_cells_is_one_change():
    cells = r"(<TR>(?:<TD>[^<]*</TD>){4})(<TD>[^<]*</TD>)(<TD>[^<]*</TD>)"
    (moved,) = kit.compare(TEXT, re.sub(cells, r"\1\3\2", TEXT.replace(PLX + VMAG, VMAG + PLX))).changes
    (lost,) = kit.compare(TEXT, re.sub(cells, r"\1\3", TEXT.replace(PLX, ""))).changes
    assert (moved.kind, moved.severity, lost.kind, lost.severity) == ("moved", "minor", "deleted", "critical")


@pytest.mark.parametrize("form", ["binary", "binary2"])
def test_streams_agree_with_astropy(form):
    cells = {
        'datatype="char" arraysize="*"': "OC 1",
        'datatype="char" arraysize="5"': "ab",
        'datatype="unicodeChar" arraysize="*"': "α Cen",
        'datatype="boolean"': "T",
        'datatype="bit"': "1",
        'datatype="bit" arraysize="3"': "101",
        'datatype="unsignedByte"': "200",
        'datatype="long"': "-5290720695823013001",
        'datatype="float"': "2.431",
        'datatype="double"': "",
        'datatype="short" arraysize="2x2"': "1 2 3 -4",
        'datatype="double" arraysize="*"': "0.1 -Inf",
        'datatype="doubleComplex"': "1.5 -0.3",
    }
    fields = "".join(f'<FIELD name="c{n}" {attributes}/>' for n, attributes in enumerate(cells))
    row = f"<TR>{''.join(f'<TD>{cell}</TD>' for cell in cells.values())}</TR>"
    written = io.BytesIO()
    votable.parse(io.BytesIO(table(fields, f"<TABLEDATA>{row * 2}</TABLEDATA>").encode())).to_xml(
        written, tabledata_format=form
    )
    data = re.search(r"<DATA>(.*)</DATA>", written.getvalue().decode(), re.DOTALL)[1]
    assert "STREAM" in data
    assert kit.compare(table(fields, f"<TABLEDATA>{row * 2}</TABLEDATA>"), table(fields, data)).changes == ()


def test_a_changed_and_a_cut_stream():
    field = '<FIELD name="n" datatype="short"/>'
    (change,) = kit.compare(table(field, stream(b"\0\1\0\2")), table(field, stream(b"\0\1\0\3"))).changes
    assert (change.severity, change.path) == ("critical", "VOTABLE/RESOURCE/TABLE/DATA/row[#2]/n")
    assert kit.rules(table(field, stream(b"\0\1\0"))) == {"whole-rows"}
    assert kit.rules(table('<FIELD datatype="int" arraysize="*"/>', stream(b"\xff" * 9))) == {"whole-rows"}
    assert kit.rules(table("", stream(b"abc"))) == {"whole-rows"}


@pytest.mark.parametrize(
    ("find", "replace", "rule"),
    [
        ("<TD>022</TD>", "", "cell-count"),
        (">7.25<", ">bright<", "cell-type"),
        ("<TD>-1<", "<TD>40000<", "cell-type"),
        ("<TD>-1<", "<TD>1.5<", "cell-type"),
        ("<INFO ", '<INFO ID="sky" ', "unique-id"),
        ('ID="sky"', 'ID="icrs"', "reference-resolves"),
        (ROWS[4], "", "row-count"),
    ],
)
def test_breaks(find, replace, rule):
    assert kit.breaks(SEED, find, replace) == {rule}


def test_unreadable():
    data = '<BINARY><STREAM encoding="base64">\nAAAA\nAA!A\nAAAA</STREAM></BINARY>'
    kit.unreadable(table('<FIELD datatype="int"/>', data), 3, "not base64")


@pytest.mark.parametrize(
    ("field", "before", "after", "severities"),
    [
        ('<PARAM name="Epoch" datatype="double" value="{}"/>', "2000", "2016", ["critical"]),
        ('<PARAM name="clean" datatype="boolean" value="{}"/>', "T", "true", []),
        ('<FIELD name="v" datatype="double"><VALUES null="{}"/></FIELD>', "-9", "-9.0", []),
        ('<FIELD name="v" datatype="double"><VALUES null="{}"/></FIELD>', "-9", "-99", ["major"]),
    ],
)
def test_metadata_is_typed(field, before, after, severities):
    changes = kit.compare(table(field.format(before), ""), table(field.format(after), "")).changes
    assert [change.severity for change in changes] == severities


@pytest.mark.parametrize("attributes", ['name="a" ucd="pos.eq.ra"', 'name="RAJ2000"', 'name="source_id"'])
def test_a_position_or_identifier_in_text_is_critical(attributes):
    text = table(f'<FIELD {attributes} datatype="char"/>', "<TABLEDATA><TR><TD>12 30</TD></TR></TABLEDATA>")
    assert [change.severity for change in kit.compare(text, text.replace("12 30", "12 31")).changes] == ["critical"]


@pytest.mark.parametrize(("cell", "fits"), [("1 2", True), ("", True), ("1", False), ("1 2 3", False)])
def test_an_array_has_its_declared_size(cell, fits):
    data = f"<DATA><TABLEDATA><TR><TD>{cell}</TD></TR></TABLEDATA></DATA>"
    table = f'<TABLE><FIELD name="v" datatype="float" arraysize="2"/>{data}</TABLE>'
    assert kit.rules(f"<VOTABLE><RESOURCE>{table}</RESOURCE></VOTABLE>") == (set() if fits else {"cell-type"})
