import json

import pytest
from kit import Kit

from docfidelity import detect

kit = Kit("geodata")
test_contract = kit.contract()
MAP, LINES, PLOT = "marsh.geojson", "buoys.geojsonl", "plot.json"
SQUARE = [[0, 0], [4, 0], [4, 4], [0, 4], [0, 0]]


def shape(kind, coordinates, **more):
    return json.dumps({"type": kind, "coordinates": coordinates, **more})


def severities(a, b):
    return [change.severity for change in kit.compare(a, b).changes]


def test_same():
    assert kit.compare(kit.text(MAP), json.dumps(json.loads(kit.text(MAP)), sort_keys=True, indent=1)).score == 1
    kit.same(MAP, "[1.06135, 52.95124]", "[1.061350,5295124e-5]")
    kit.same(LINES, '{"type": "Feature"', '\x1e{"type": "Feature"', -1)


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        (
            MAP,
            "[1.06135, 52.95124]",
            "[52.95124, 1.06135]",
            "critical",
            "features/feature[id=centre]/geometry/coordinates",
        ),
        (MAP, "1.06135", "1.06136", "major", None),
        (MAP, "1.06135", "1.0613500000000000001", "minor", None),
        (MAP, '"seats": 14', '"seats": "14"', "major", "features/feature[id=hide-1]/properties/seats"),
        (MAP, '"MultiPoint"', '"LineString"', "critical", None),
        (MAP, '"id": "centre"', '"id": "shop"', "major", None),
        (LINES, "-8]", "-80]", "major", "feature[name=South]/geometry/coordinates"),
        (LINES, "North", "Nord", "major", "feature[name=North]/properties/name"),
        (LINES, '{"type": "Point", "coordinates": [4.25, 53.5]}', "null", "critical", None),
        (PLOT, "27700", "2157", "critical", "crs/properties/name"),
        (PLOT, "530010", "530011", "major", None),
        (PLOT, "530010", "531010", "critical", None),
    ],
)
def test_one_change(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


@pytest.mark.parametrize(
    ("rings", "severity"),
    [
        ([SQUARE[::-1]], "minor"),
        ([[*SQUARE[1:], SQUARE[1]]], "minor"),
        ([[[1, 1], *SQUARE[1:-1], [1, 1]]], "critical"),
        ([[*SQUARE[:2], [4, 2], *SQUARE[2:]]], "major"),
        ([SQUARE, [[1, 1], [2, 1], [2, 2], [1, 1]]], "critical"),
    ],
)
def test_one_change_of_a_polygon(rings, severity):
    assert severities(shape("Polygon", [SQUARE]), shape("Polygon", rings)) == [severity]


def test_another_type_is_one_change():
    assert severities(shape("Polygon", [SQUARE]), shape("MultiPolygon", [[SQUARE]])) == ["critical"]


def test_a_feature_is_the_record():
    first, *rest = kit.text(LINES).splitlines(keepends=True)
    assert kit.compare(kit.text(LINES), "".join(rest)).score == pytest.approx(2 / 3)
    assert severities(kit.text(LINES), "".join([*rest, first])) == ["minor"]


def test_a_repeated_key_costs_only_itself():
    result = kit.edit(MAP, '"seats": 14', '"seats": 1, "seats": 14')
    assert (len(result.changes), [problem.rule for problem in result.problems]) == (1, ["unique-keys"])


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        (shape("Point", [10, 91]), {"coordinate-range"}),
        (shape("Point", [10, "9"]), {"position"}),
        (shape("LineString", [[1, 2]]), {"enough-positions"}),
        (shape("Polygon", [SQUARE[:-1]]), {"ring-closed"}),
        (shape("Pointe", [1, 2]), {"known-type"}),
        (shape("Point", [5, 5], bbox=[0, 0, 4, 4]), {"bbox-encloses"}),
        (shape("Point", [179, 1], bbox=[170, 0, -170, 4]), set()),
    ],
)
def test_invariants(text, rules):
    assert kit.rules(text) == rules


def test_invariants_of_a_collection():
    assert kit.rules(kit.text(MAP)) == kit.rules(kit.text(PLOT)) == set()
    assert kit.breaks(MAP, "hide-2", "hide-1") == {"unique-ids"}
    assert kit.breaks(MAP, "1.06135", "2.06135") == {"bbox-encloses"}


def test_unreadable():
    kit.unreadable('{"type": "Point",\n"coordinates": [1 2]}', 2, "expected ','")


def test_detection():
    assert detect(kit.text(MAP)) == detect(kit.text(LINES), name="a.jsonl") == "geodata"
    assert detect(f'{{"mark": "area", "data": {shape("Point", [1, 2])}}}', name="chart.json") == "json"
    assert detect('[{"type": "Feature", "title": "Dark mode"}]', name="tickets.json") == "json"


def test_a_whole_line_swapped_or_turned_is_one_change():
    line = [[0, 1], [1, 2], [2, 3], [3, 5]]
    assert severities(shape("LineString", line), shape("LineString", [p[::-1] for p in line])) == ["critical"]
    assert severities(shape("LineString", line), shape("LineString", line[::-1])) == ["major"]
