import pytest
from kit import Kit
from metar.Metar import Metar

from docfidelity import parse

kit = Kit("weather")
test_contract = kit.contract()
BULLETIN, COLLECTIVE = "north-sea.txt", "collective.txt"
EHAM = "report[station=EHAM][time=141155Z][type=METAR]"
TEMPO = 'report[station=EHAM][time=141100Z][type=TAF]/period[change=TEMPO][time="1412/1417"]'


def observations():
    return [line for line in kit.text(BULLETIN).splitlines() if line.startswith(("METAR", "SPECI"))]


@pytest.mark.parametrize(
    ("name", "find", "replace"),
    [
        (BULLETIN, "Q0999 NOSIG", "Q0999\n    NOSIG ="),
        (BULLETIN, "\n  TEMPO 1412/1417", " TEMPO\n1412/1417"),
        (BULLETIN, "1 1/2SM", "1\n 1/2SM"),
        (BULLETIN, "=====\nFORECASTS", "\nFORECASTS"),
        (BULLETIN, "METAR COR ENZV 141120Z", "METAR ENZV 141120Z COR"),
        (COLLECTIVE, "KPWM", "METAR KPWM"),
        (COLLECTIVE, "METAR\nKBGR", "METAR KBGR"),
        (COLLECTIVE, "EGXE TAF", "TAF EGXE"),
        (COLLECTIVE, "NIL=\n", "NIL=\r\r\n\x03\x01\r\r\n"),
    ],
)
def test_same(name, find, replace):
    kit.same(name, find, replace)


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        (BULLETIN, "24018G29KT", "24018G29MPS", "critical", f"{EHAM}/wind"),
        (BULLETIN, "Q0998", "Q0989", "critical", f"{EHAM}/pressure"),
        (BULLETIN, "BKN018", "BKN019", "critical", None),
        (BULLETIN, "FEW012", "FEW013", "major", None),
        (BULLETIN, "08/06", "09/06", "major", f"{EHAM}/temperature"),
        (BULLETIN, "M00/M01", "00/M01", "critical", None),
        (BULLETIN, "-FZDZ", "-DZ", "critical", None),
        (BULLETIN, "1 1/2SM", "1/2SM", "critical", None),
        (BULLETIN, "EHAM 141155Z", "EHAM 141255Z", "critical", f"{EHAM}/time"),
        (BULLETIN, "TAF AMD", "TAF", "major", None),
        (BULLETIN, "SLP236", "SLP263", "major", None),
        (BULLETIN, "  TEMPO 1412/1417 4000 RADZ BKN008\n", "", "critical", TEMPO),
        (BULLETIN, "TEMPO 1412/1417 ", "", "critical", TEMPO.partition("/")[0] + "/*"),
        (BULLETIN, "TEMPO 1412/1417", "BECMG 1412/1417", "critical", f"{TEMPO}/change"),
        (BULLETIN, "END OF BULLETIN", "END OF FILE", "minor", None),
        (COLLECTIVE, " $=", "=", "major", None),
        (COLLECTIVE, "TEMPO 1518", "TEMPO 1519", "critical", None),
    ],
)
def test_one_change(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


def test_reports_have_no_order_and_a_dropped_one_shifts_nothing():
    lines = observations()
    assert kit.compare("\n".join(lines), "\n".join(reversed(lines))).score == 1
    (change,) = kit.compare("\n".join(lines), "\n".join(lines[:0:-1])).changes
    assert (change.kind, change.severity, change.path) == ("deleted", "critical", EHAM)


def test_a_keyword_that_no_report_takes_up_is_a_heading():
    text = "\n".join(observations()[:3])
    assert kit.compare(text, f"METAR\n{text}").score == 1
    (change,) = kit.compare(f"METAR\n{text}", f"TAF\n{text}").changes
    assert (change.severity, change.after) == ("minor", "TAF")


def test_a_station_may_have_a_national_code():
    (report,) = parse("BGR 141120Z 1412/1512 33012KT P6SM SKC=\n", domain="weather").root.children
    assert (report.get("station"), report.get("type")) == ("BGR", "TAF")


@pytest.mark.parametrize(
    ("find", "replace", "rule"),
    [
        ("141155Z", "341155Z", "real-time"),
        ("24018G29KT", "42018G29KT", "wind-direction"),
        ("24018G29KT", "24018G12KT", "gust-exceeds-wind"),
        ("08/06", "06/08", "dew-point"),
        ("FEW012 BKN018", "FEW021 BKN018", "clouds-ascend"),
        ("T11391206", "T11931206", "remark-rounds"),
        ("1418/1421", "1618/1621", "period-in-validity"),
    ],
)
def test_invariants(find, replace, rule):
    assert kit.breaks(BULLETIN, find, replace) == {rule}


def test_unreadable():
    kit.unreadable("Rain later.\n", 1, "no report")


def test_agrees_with_metar():
    for line in (line for line in observations() if "NIL" not in line):
        theirs = Metar(line, month=1, year=2026, strict=False)
        (ours,) = parse(line, domain="weather").root.children
        assert (ours.get("type"), ours.get("station")) == (theirs.type, theirs.station_id)
        assert int(ours.get("temperature").partition("/")[0].replace("M", "-")) == round(theirs.temp.value())
        assert int(ours.get("wind")[3:5]) == theirs.wind_speed.value()
        assert [node.get("value")[:3] for node in ours.children if node.kind == "cloud"] == [
            cover.ljust(3, "0") for cover, _, _ in theirs.sky
        ]
        assert not any(ours.walk("unknown"))


def test_a_lost_rmk_is_one_change():
    kit.one(BULLETIN, "A3021 RMK", "A3021", "major")


def test_a_report_that_lost_its_time_is_still_a_report():
    kit.one(BULLETIN, "EGPD 141150Z AUTO", "EGPD AUTO", "critical")
