import re

import gpxpy
import pytest
from kit import Kit

from docfidelity import parse

kit = Kit("geotrack")
test_contract = kit.contract(layout=r"<\?xml .*")
SEED, TCX = "tarn-fell.gpx", "ride.tcx"
POINTS = re.findall(r"<trkpt.*?</trkpt>\s*", kit.text(SEED), re.DOTALL)
STOPS = re.findall(r"<rtept.*\s*", kit.text(SEED))


@pytest.mark.parametrize(
    ("name", "find", "replace"),
    [
        (SEED, 'lat="54.46108" lon="-3.09377"', "lon='-3.093770' lat='+54.46108'"),
        (SEED, "T08:00:00Z", "T09:00:00.000+01:00"),
        (SEED, "<ele>231.5</ele>\n    <name>001</name>", "<name>001</name><ele>231.50</ele>"),
        (SEED, "Cairn &amp; trig point", "<![CDATA[Cairn & trig point]]>"),
        (SEED, ":hr>96<", ":hr>96.0<"),
        (TCX, ">185<", ">185.0<"),
    ],
)
def test_same(name, find, replace):
    kit.same(name, find, replace)


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        (SEED, "54.46108", "54.46208", "critical", "gpx/wpt[name=Bothy]/lat"),
        (SEED, "54.46108", "54.46109", "major", "gpx/wpt[name=Bothy]/lat"),
        (SEED, "-3.09377", "3.09377", "critical", "gpx/wpt[name=Bothy]/lon"),
        (SEED, ">001<", ">1<", "major", None),
        (SEED, "T08:00:00Z", "T08:00:00", "major", None),
        (SEED, STOPS[1], "", "critical", None),
        (SEED, STOPS[1] + STOPS[2], STOPS[2] + STOPS[1], "critical", None),
        (SEED, POINTS[3], "", "major", None),
        (SEED, POINTS[3], "</trkseg><trkseg>" + POINTS[3], "major", None),
        (SEED, "</trkseg>\n    <trkseg>", "", "major", None),
        (SEED, "Fieldbook 4.2", "Fieldbook 5", "minor", "gpx/creator"),
        (TCX, "48.2059", "48.2159", "critical", None),
        (TCX, ">101<", ">110<", "major", None),
    ],
)
def test_one_change(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


def test_a_lost_stretch_is_critical():
    assert [change.severity for change in kit.edit(SEED, POINTS[3] + POINTS[4], "").changes] == ["critical"] * 2


@pytest.mark.parametrize(
    ("find", "replace", "rule"),
    [
        ("54.46108", "94.46108", "coordinate-range"),
        ("54.46108", "54.56108", "bounds-enclose"),
        ("T08:00:00Z", "T09:00:00Z", "time-order"),
        ("2024-05-18T08:00:00Z", "18 May 2024", "time-format"),
    ],
)
def test_breaks(find, replace, rule):
    assert kit.breaks(SEED, find, replace) == {rule}


def test_unreadable():
    kit.unreadable("<gpx>\n<wpt>\n</gpx>", 3, "not well-formed")
    kit.unreadable("\n<kml/>", 2, "not <gpx>")


def test_points_agree_with_gpxpy():
    theirs = gpxpy.parse(kit.text(SEED)).walk(only_points=True)
    ours = parse(kit.documents[SEED]).root.walk("trkpt")
    assert [(*(float(point.get(name)) for name in ("lat", "lon", "ele")), point.get("time")) for point in ours] == [
        (point.latitude, point.longitude, point.elevation, f"{point.time:%Y-%m-%dT%H:%M:%SZ}") for point in theirs
    ]


def test_another_version_of_an_extension_is_one_change():
    kit.one(SEED, "TrackPointExtension/v1", "TrackPointExtension/v2", "major")


@pytest.mark.parametrize(
    ("before", "after", "severities"),
    [
        ("<desc>Gate\nStile</desc>", "<desc>Gate Stile</desc>", ["minor"]),
        ("<desc>Gate\nStile</desc>", "<desc>\n  Gate\n  Stile\n</desc>", []),
        ("<extensions><hr>90</hr></extensions>", "<extensions><hr>90.0</hr></extensions>", []),
    ],
)
def test_fields_of_a_waypoint(before, after, severities):
    gpx = '<gpx><wpt lat="1" lon="2">{}</wpt></gpx>'.format
    assert [change.severity for change in kit.compare(gpx(before), gpx(after)).changes] == severities


def test_traded_axes_are_one_change():
    point = '<gpx><wpt lat="{}" lon="{}"><name>Mill</name></wpt></gpx>'
    assert [c.severity for c in kit.compare(point.format(1, 2), point.format(2, 1)).changes] == ["critical"]
