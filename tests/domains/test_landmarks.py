import io
import re
import zipfile

import pytest
from kit import Kit

from docfidelity import Allow, Guard, detect

kit = Kit("landmarks")
test_contract = kit.contract(layout=r"<\?xml .*")
SEED = "varra.kml"
MARKS = re.findall(r"<Placemark.*?</Placemark>\s*", kit.text(SEED), re.DOTALL)
CAUSEWAY = 'kml/Document[name="Holm of Varra"]/Folder[name="Ways and grounds"]/Placemark[id=causeway]'
BOUNDARY = "</Folder>\n    <Folder>\n      <name>Ways and grounds</name>"


def kmz(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize(
    ("find", "replace"),
    [
        ("-2.8932,59.3691\n ", "-2.89320, 59.3691, 0.0"),
        ("ff1478f0", "FF1478F0"),
        ("<tessellate>1", "<tessellate>true"),
        (">6.50<", ">6.5<"),
        ("Chapel of", "\n Chapel\n  of"),
        ("08:10:00Z", "09:10:00+01:00"),
        ("-2.9410 59.3420 0", "-2.941  59.342 0.0"),
        (
            "<name>Causeway</name>\n        <visibility>1</visibility>",
            "<visibility>1</visibility><name>Causeway</name>",
        ),
    ],
)
def test_same(find, replace):
    kit.same(SEED, find, replace)


@pytest.mark.parametrize(
    ("find", "replace", "severity", "path"),
    [
        ("59.3684", "59.3784", "critical", f"{CAUSEWAY}/LineString/coordinates/vertex[#3]"),
        ("59.3684", "59.3685", "major", None),
        ("-2.8712,59.3921", "59.3921,-2.8712", "critical", None),
        ("59.3921,48", "59.3921,157", "major", None),
        ("-2.8968,59.3684", "", "major", None),
        ("-2.8712,59.3921,48", "", "critical", None),
        ("59.3551", "59.3651", "critical", None),
        (MARKS[1], "", "critical", None),
        (MARKS[1] + MARKS[2], MARKS[2] + MARKS[1], "minor", None),
        (MARKS[4] + BOUNDARY, BOUNDARY + MARKS[4], "major", None),
        (">01<", ">1<", "major", None),
        ("setts, then", "setts,  then", "major", None),
        (">Battery<", ">Battery (closed)<", "major", None),
        ("ff1478f0", "fff07814", "minor", None),
        ("<visibility>1</visibility>", "", "minor", None),
        ("<visibility>1", "<visibility>0", "major", None),
    ],
)
def test_one_change(find, replace, severity, path):
    kit.one(SEED, find, replace, severity, path)


def test_a_lost_point_of_a_track_is_one_change():
    text = kit.text(SEED)
    assert len(kit.compare(text, re.sub(r".*(08:20:00Z|59\.3551).*\n", "", text)).changes) == 1


def test_the_guard_tells_neighbouring_vertices_apart():
    wanted = kit.text(SEED).replace("59.3684", "59.3685")
    guard = Guard(kit.text(SEED), allow=[Allow("**/LineString/coordinates/vertex[#3]")])
    assert guard.check(wanted.replace("59.3679", "59.3779")).repair().text == wanted


def test_points_of_interest_in_geojson():
    mill = '{"type": "Feature", "id": 1, "geometry": {"type": "Point", "coordinates": [-2.8655, 59.3688]}}'
    text = f'{{"type": "FeatureCollection", "features": [{mill}]}}'
    assert kit.compare(text, text.replace("59.3688", "59.36880, 0")).score == 1
    assert kit.compare(text, text.replace("59.3688", "59.3688, false")).score < 1
    assert kit.rules(text.replace(mill, f"{mill}, {mill}")) == {"unique-ids"}
    assert [change.severity for change in kit.compare(text, text.replace("3688", "3689")).changes] == ["major"]
    result = kit.compare(text, text.replace("59.3688", "95.3688"))
    assert [(change.severity, change.path) for change in result.changes] == [
        ("critical", "features/feature[id=1]/geometry/coordinates")
    ]
    assert [problem.rule for problem in result.problems] == ["coordinate-range"]


def test_kmz():
    text = kit.text(SEED)
    packed = kmz({"doc.kml": text, "files/pin.png": b"\x89PNG\0a"})
    assert detect(packed) == "landmarks"
    assert kit.compare(text, kmz({"varra.kml": text})).score == 1
    edited = kmz({"files/pin.png": b"\x89PNG\0b", "doc.kml": text.replace("of Varra", "of Vara")})
    assert {change.path.rpartition("/")[2] for change in kit.compare(packed, edited).changes} == {"name", "content"}


@pytest.mark.parametrize(
    ("find", "replace", "rule"),
    [
        ("59.3684", "95.3684", "coordinate-range"),
        ("-2.8968,59.3684", "-2.8968", "coordinate-range"),
        (" -2.878,59.386<", "<", "ring-closed"),
        ('"causeway"', '"sight"', "unique-id"),
        ("#sight", "#site", "style-defined"),
        ("#visit", "#visits", "schema-defined"),
        ('"fee">6', '"price">6', "field-defined"),
    ],
)
def test_breaks(find, replace, rule):
    assert kit.breaks(SEED, find, replace) == {rule}


def test_unreadable():
    kit.unreadable("<kml>\n<name>A & B</name></kml>", 2, "&amp;")
    kit.unreadable(kmz({"pin.png": b""}), 0, "no KML")


@pytest.mark.parametrize(
    ("before", "after", "severities"),
    [
        ("<LookAt><altitude>0.0</altitude><range>9</range></LookAt>", "<LookAt><range>9</range></LookAt>", []),
        ("<LookAt><altitude>1</altitude><range>9</range></LookAt>", "<LookAt><range>9</range></LookAt>", ["major"]),
        ("<description><b>a</b> <i>b</i></description>", "<description><b>a</b><i>b</i></description>", ["minor"]),
    ],
)
def test_fields_of_an_overlay(before, after, severities):
    kml = "<GroundOverlay>{}</GroundOverlay>".format
    assert [change.severity for change in kit.compare(kml(before), kml(after)).changes] == severities


@pytest.mark.parametrize(("last", "rules"), [("0, 0", set()), ("0, 1", {"ring-closed"}), ("false, 0", {"position"})])
def test_geojson_rings(last, rules):
    assert kit.rules(f'{{"type": "Polygon", "coordinates": [[[0, 0], [1, 1], [2, 0], [{last}]]]}}') == rules


def test_an_overlay_stays_between_the_poles():
    box = "<kml><GroundOverlay><LatLonBox><north>{}</north><east>181</east></LatLonBox></GroundOverlay></kml>"
    assert (kit.rules(box.format(90)), kit.rules(box.format(91))) == (set(), {"coordinate-range"})


@pytest.mark.parametrize(("tag", "changes"), [("p", 0), ("pre", 1), ("script", 1)])
def test_a_listing_in_a_balloon_keeps_its_lines(tag, changes):
    place = f"<kml><Placemark><description><![CDATA[<{tag}>low\n water</{tag}>]]></description></Placemark></kml>"
    assert len(kit.compare(place, place.replace("\n", ""), "a.kml").changes) == changes
