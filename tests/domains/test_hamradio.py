import pytest
from kit import Kit

from docfidelity import parse, validate

kit = Kit("hamradio")
test_contract = kit.contract(layout=r"<\?xml.*")
ADI, ADX = "hill.adi", "hill.adx"
FIRST = "contact[call=G4QRA][qso_date=20310328][time_on=235500]"


@pytest.mark.parametrize("name", kit.documents)
def test_fixtures_are_sound(name):
    assert validate(kit.documents[name]) == ()


@pytest.mark.parametrize(
    ("name", "find", "replace"),
    [
        (ADI, "<BAND:3>40m <FREQ:5>7.032 ", "<freq:6:N>7.0320<Band:3>40M<QTH:0>"),
        (ADI, "<TIME_ON:4>2355", "<TIME_ON:6>235500"),
        (ADI, "<CQZ:2>04", "<CQZ:1>4"),
        (ADI, "G4QRA", "g4qra"),
        (ADI, "<NAME:5>", "<NAME:6>"),
        (ADI, "<NOTES:19>", "<NOTES:20>"),
        (ADX, "tall", "<![CDATA[tall]]>"),
    ],
)
def test_same(name, find, replace):
    kit.same(name, find, replace)


def test_forms_agree():
    tagged = (
        "<ADIF_VER:5>3.1.4<EOH><CALL:6>DL2QTB<QSO_DATE:8>20310329<TIME_ON:4>0611<APP_HILL_MAST:4>tall<VOLTS:2>12<EOR>"
    )
    assert kit.compare(kit.text(ADX), tagged).score == 1


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        (ADI, "G4QRA", "G4QRB", "critical", f"{FIRST}/call"),
        (ADI, "7.032", "7.023", "critical", f"{FIRST}/freq"),
        (ADI, "<CALL:5>", "<CALL:4>", "critical", f"{FIRST}/call"),
        (ADI, "<MODE:2>", "<MODE:9>", "critical", f"{FIRST}/mode"),
        (ADI, "559", "599", "major", None),
        (ADI, "Søren", "søren", "major", None),
        (ADI, "and fog", "and sun", "major", None),
        (ADI, "tall\n<EOR>", "tall", "major", None),
        (ADI, "the map", "the log", "minor", f"{FIRST}/comment"),
        (ADI, "3.1.4", "3.1.5", "minor", "header/adif_ver"),
        (ADX, "0611", "0612", "critical", None),
        (ADX, ">12<", ">13<", "major", None),
    ],
)
def test_one_change(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


@pytest.mark.parametrize(
    ("find", "replace", "rules"),
    [
        ("Søren", "Susanne", {"length-matches"}),
        ("<MODE:2>CW", "<MODE:2>CW <MODE:2>FM", {"field-once"}),
        ("tall\n<EOR>", "tall", {"contact-ended"}),
        ("7.032", "7.432", {"frequency-in-band"}),
        ("20310329", "20310229", {"time-exists"}),
        ("<TIME_OFF", "<QSO_DATE_OFF:8>20310328 <TIME_OFF", {"end-after-start"}),
        ("JO62qm", "J062qm", {"locator-form"}),
        ("<EOH>", "<EOH><CALL:4>G3QQ<EOR>", {"contact-count"}),
    ],
)
def test_breaks(find, replace, rules):
    assert kit.breaks(ADI, find, replace) == rules


def test_a_value_may_hold_a_tag():
    (contact,) = parse("<NOTES:14>ends in <EOR>!<CALL:4>G3QQ<EOR>", domain="hamradio").root.children
    assert contact.fields == {"notes": "ends in <EOR>!", "call": "G3QQ"}


def test_unreadable():
    kit.unreadable("call,date\nG3QQ,20310328\n", 1, "no ADIF tag")
    kit.unreadable("<ADX>\n<RECORDS></ADX>", 2, "RECORDS")


def test_values_agree_with_adif_io():
    import adif_io

    theirs, _ = adif_io.read_from_string(kit.text("field_day.adi"))
    for node, contact in zip(parse(kit.documents["field_day.adi"]).root.walk("contact"), theirs, strict=True):
        expected = {name.lower(): value.upper() for name, value in contact.items()}
        expected["time_on"] += "00"
        assert {name: str(value).upper() for name, value in node.fields.items()} == expected


def test_a_serial_exchange_is_text():
    (change,) = kit.compare("<CALL:4>N0AB <STX:3>007 <EOR>", "<CALL:4>N0AB <STX:1>7 <EOR>").changes
    assert (change.severity, change.before, change.after) == ("major", "007", "7")
