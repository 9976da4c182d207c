import io
import random

import pytest
from kit import Kit

from docfidelity import Guard, compare, parse

kit = Kit("obj3d")
test_contract = kit.contract(layout=r"^property \w+( \w+(?= ))*")
OBJ, MTL, STL, PLY, OFF = "crate/crate.obj", "crate/crate.mtl", "wedge.stl", "wedge.ply", "wedge.off"
WEDGE, LABEL = (f"file[name=crate.obj]/mesh/object[name={name}]" for name in ("wedge", "label"))


@pytest.fixture
def trimesh():
    return pytest.importorskip("trimesh")


def obj(points, faces):
    lines = [("v", *point) for point in points] + [("f", *(index + 1 for index in face)) for face in faces]
    return "".join(" ".join(map(str, line)) + "\n" for line in lines)


def grid(size):
    points = [(x, y, x * y % 7) for x in range(size) for y in range(size)]
    corners = [x * size + y for x in range(size - 1) for y in range(size - 1)]
    return points, [(n, n + 1, n + size + 1, n + size) for n in corners]


@pytest.mark.parametrize(
    ("name", "find", "replace"),
    [
        (OBJ, "f 1 3 2\nf 1 2 4", "f 2 4 1\nf 3 \\\n 2 1"),
        (OBJ, "f -4/1/1 -3/2/1 -2/3/1 -1/4/1", "f 6/2/-1 7/3/1 8/4/1 5/1/1"),
        (OBJ, "v 0 0 4.5", "v -0.0 +0 45e-1 1"),
        (OBJ, "vt 1 1", "vt 1.0 1.0 0.0"),
        (OBJ, "f 2 3 4", "usemtl pine\ns off\nf 2 3 4"),
        (MTL, "Kd 0.8 0.6 0.3\nNs 12", "Ns 12.0\nkd .8 .6 .3"),
        (MTL, "Kd 1 1 1", "Kd 1"),
        (STL, "facet normal 0 0 -1\n outer loop", "FACET NORMAL 0 0 -1e0 OUTER LOOP"),
        (STL, "endsolid wedge", "endsolid"),
        (PLY, "3 0 2 1\n3 0 1 3", "3 1 3 0\n3 0 2 1"),
        (OFF, "OFF\n4 4 0", "OFF 4 4 6"),
    ],
)
def test_same(name, find, replace):
    kit.same(name, find, replace)


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        (OBJ, "v 2 0 0", "v 2.0000000000000000001 0 0", "critical", f"{WEDGE}/vertex[index=2]/position"),
        (OBJ, "v 2 0 0\n", "", "critical", f"{WEDGE}/vertex[index=2]"),
        (OBJ, "v 2 0 0\n", "v 2 0 0\nv 9 9 9\n", "critical", f"{WEDGE}/vertex[+1]"),
        (OBJ, "f 1 2 4\n", "", "critical", f"{WEDGE}/face[index=2]"),
        (OBJ, "f 1 2 4\n", "f 1 2 4\nf 1 2 4\n", "critical", None),
        (OBJ, "f 1 2 4", "f 4 2 1", "major", f"{WEDGE}/face[index=2]/corners"),
        (OBJ, "f 1 2 4", "f 1 2 5", "critical", None),
        (OBJ, "vt 0 0.75", "vt 0 0.57", "major", f"{LABEL}/uv[index=4]/value"),
        (OBJ, "vn 0 0 1", "vn 0 0 -1", "major", None),
        (OBJ, "usemtl pine", "usemtl paper", "major", f"{WEDGE}/face/material"),
        (OBJ, "usemtl pine\n", "", "major", None),
        (OBJ, "s 1", "s 2", "major", None),
        (OBJ, "o label", "o tag", "major", f"{LABEL}/name"),
        (OBJ, "o label\n", "", "major", None),
        (OBJ, "l 5 7", "l 5 7 # string", "minor", None),
        (MTL, "old label", "new label", "major", "file[name=crate.mtl]/material[name=paper]/map_Kd"),
        (STL, "vertex 2 0 0", "vertex 3 0 0", "critical", "mesh/object[name=wedge]/face[index=1]/corners"),
        (STL, "normal 0 0 -1", "normal 0 0 1", "major", None),
        (PLY, "4.5 203", "4.5 230", "major", "mesh/vertex[index=4]/red"),
        (PLY, "float y\nproperty float z", "float z\nproperty float y", "critical", None),
        (OFF, "4.5", "5.4", "critical", None),
    ],
)
def test_one_change(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


def test_a_corner_moved_in_all_its_facets_is_one_change():
    assert len(kit.edit(STL, "4.5", "5.5", -1).changes) == 1


def test_two_vertices_that_trade_places_have_both_moved():
    changes = kit.edit(OBJ, "v 2 0 0\nv 0 3 0", "v 0 3 0\nv 2 0 0").changes
    assert [(c.severity, c.path) for c in changes] == [
        ("critical", f"{WEDGE}/vertex[index={n}]/position") for n in (2, 3)
    ]


def test_a_changed_normal_is_told_apart_from_a_changed_material_of_its_face():
    changes = kit.edit(OBJ, "vn 0 0 1\nusemtl paper", "vn 0 0 -1\nusemtl pine").changes
    assert [change.path.rpartition("/")[2] for change in changes] == ["value", "material"]


def test_a_changed_facet_is_told_apart_from_a_lost_neighbour():
    text = kit.text(STL)
    edited = text[: text.index("facet")] + text[text.index("facet normal 0 -1") :].replace("4.5", "7", 1)
    assert [(c.kind, c.original.line) for c in kit.compare(text, edited).changes] == [("deleted", 2), ("modified", 13)]


def test_a_moved_vertex_is_found_in_a_renumbered_mesh():
    points, faces = grid(20)
    order = random.Random(1).sample(range(len(points)), len(points))
    shuffled, turned = [points[n] for n in order], [[order.index(n) for n in face] for face in reversed(faces)]
    assert kit.compare(obj(points, faces), obj(shuffled, turned)).score == 1
    shuffled[order.index(45)] = (0.5, 0.5, 0.5)
    (change,) = kit.compare(obj(points, faces), obj(shuffled, turned)).changes
    assert (change.path, change.original.line) == ("mesh/vertex[index=46]/position", 46)


def test_only_a_mesh_that_resolves_alike_scores_1():
    def meaning(points, faces):
        cycles = [[points[n] for n in face] for face in faces]
        return sorted(min(cycle[n:] + cycle[:n] for n in range(len(cycle))) for cycle in cycles)

    rng = random.Random(0)
    for _ in range(200):
        points, faces = grid(3)
        before, expected = obj(points, faces), meaning(points, faces)
        for _ in range(rng.randint(1, 2)):
            a, b = rng.sample(range(9), 2)
            if rng.random() < 0.7:
                points[a], points[b] = points[b], points[a]
            if rng.random() < 0.7:
                faces = [[{a: b, b: a}.get(n, n) for n in face] for face in faces]
        assert (kit.compare(before, obj(points, faces)).score == 1) == (meaning(points, faces) == expected)


def test_numbers_count_where_a_curve_cites_them():
    assert kit.compare("v 0 0 0\nv 1 0 0\ncurv 0 1 1 2\n", "v 1 0 0\nv 0 0 0\ncurv 0 1 1 2\n").score < 1


def test_formats_compare_with_each_other():
    points, faces = [(0, 0, 0), (2, 0, 0), (0, 3, 0), (0, 0, 4.5)], [(0, 2, 1), (0, 1, 3), (1, 2, 3), (2, 0, 3)]
    assert kit.compare(kit.text(OFF), obj(points, faces)).score == 1


@pytest.mark.parametrize("kind", ["stl", "ply", "glb", "off"])
def test_files_that_trimesh_writes(trimesh, kind):
    box = trimesh.creation.box(extents=(0.2, 2, 3))
    before = box.export(file_type=kind)
    assert sum(1 for _ in parse(before).root.walk("face")) == len(box.faces)
    turned = trimesh.Trimesh(box.vertices[::-1], 7 - box.faces[::-1], process=False, metadata=box.metadata)
    assert compare(before, turned.export(file_type=kind)).score == 1
    box.vertices[3, 0] -= 0.25
    assert compare(before, box.export(file_type=kind)).changes[0].severity == "critical"
    assert compare(before, before[: len(before) - 30]).score < 1


def test_trimesh_objects(trimesh):
    text = obj([(0.1, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)])
    before = trimesh.load(io.StringIO(text), file_type="obj")
    after = before.copy()
    assert len(after.vertex_normals) == 3
    assert compare(before, after).score == compare(text, before).score == 1
    after.vertices[1, 2] = 1e-30
    assert [change.path for change in compare(before, after).changes] == ["mesh/vertex[index=2]/position"]
    painted = before.copy()
    painted.visual.face_colors = [200, 0, 0, 255]
    assert compare(before, painted).score < 1


@pytest.mark.parametrize(
    ("name", "find", "replace", "rule"),
    [
        (OBJ, "f 1 2 4", "f 1 2 40", "index-in-range"),
        (OBJ, "f 1 2 4", "f 0 2 4", "index-in-range"),
        (OBJ, "f 1 2 4", "f 1 2", "face-has-three-corners"),
        (OBJ, "v 6 1 0", "v 6 1", "vertex-has-coordinates"),
        (OBJ, "usemtl pine", "usemtl oak", "material-is-defined"),
        (OBJ, "f 1 2 4\n", "", "mesh-is-closed"),
        (STL, "vertex 2 0 0", "vertex 3 0 0", "mesh-is-closed"),
        (PLY, "vertex 4", "vertex 5", "counts-match-header"),
    ],
)
def test_invariants(name, find, replace, rule):
    assert kit.breaks(name, find, replace) == {rule}


@pytest.mark.parametrize(
    ("text", "line", "reason"),
    [
        ("ply\nformat ascii 1.0\nelement vertex 1", 3, "end_header"),
        ("ply\nformat ascii 1.0\nelement vertex 1\nproperty real x\nend_header\n", 4, "malformed"),
        ("solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nendloop\nendfacet\n", 2, "three vertices"),
        (b"glTF\x02\0\0\0", 0, "GLB"),
    ],
)
def test_malformed(text, line, reason):
    kit.unreadable(text, line, reason)


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity"),
    [
        (PLY, "property float y\n", "", "critical"),
        (PLY, "float y", "float q", "critical"),
        (PLY, "element face", "element fase", "critical"),
        (PLY, "float y", "int y", "minor"),
    ],
)
def test_a_changed_header_is_one_change_at_its_line(name, find, replace, severity):
    change = kit.one(name, find, replace, severity)
    assert change.edited.line == change.edited.end_line


def test_a_lost_last_line_of_a_header_or_a_solid_is_told_where_it_was():
    kit.unreadable("ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\n1\n2\n", 5, "no end_header")
    (change,) = kit.compare("solid a\n\nendsolid\nsolid b\nendsolid", "solid a\n\nsolid b\nendsolid", "a.stl").changes
    assert change.edited.line == 3


def test_a_backslash_continues_a_line_only_in_obj():
    assert kit.rules("OFF\n1 2\n0 0 0\n3 0 0 \\\n3 0 0 7\n") == {"index-in-range"}


@pytest.mark.parametrize("edit", ["g lid\nf 1 2 3\ng box\nf 1 3 4\n", "g box\nusemtl oak\nf 1 2 3\nf 1 3 4\n"])
def test_the_path_of_a_change_can_be_allowed(edit):
    points = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
    original = points + "g box\nf 1 2 3\nf 1 3 4\n"
    (change,) = kit.compare(original, points + edit).changes
    assert Guard(original, domain="obj3d", allow=change.path).check(points + edit).ok
