"""A mesh as its faces and the looks of its corners, to check a conversion between its formats."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Context, Decimal
from typing import Any

from docfidelity.core import FREE, Node
from docfidelity.domains.obj3d.mesh import Mesh

_Ring = tuple[Any, ...]
_SINGLE = Context(prec=6)  # the digits that a 32-bit float is sure to keep
_COLUMNS = {"colour": ("red green blue",), "uv": ("s t", "u v", "texture_u texture_v"), "normal": ("nx ny nz",)}
_TRANSFORM = re.compile(r"gltf\.nodes\.\d+\.(?:matrix|translation|rotation|scale)")


def across(old: Node, new: Node) -> tuple[list[Node], list[Node]] | None:
    """A polygon may be cut into triangles in any way that keeps its outline and its side.

    Materials and names go, and so may normals, which can be worked out. Only STL may lose colours and texture.
    """
    was, now = ([mesh.note(Mesh) for mesh in root.walk("mesh")] for root in (old, new))
    if len(was) != 1 or len(now) != 1 or was[0].source.suffix == now[0].source.suffix:
        return None
    before, after = (
        _Side(root, mesh, is_rounded=now[0].source.binary) for root, mesh in ((old, was[0]), (new, now[0]))
    )
    looks = {"colour", "uv"} if not now[0].inline else set()
    if all("normal" in side.kinds and not side.mesh.inline for side in (before, after)):
        looks.add("normal")
    olds = [_face(*pair) for pair in before.faces]
    news = list(_joined(after.faces, [ring for ring, _ in before.faces]))
    return before.records(olds, looks), after.records(news, looks)


class _Side:
    def __init__(self, root: Node, mesh: Mesh, *, is_rounded: bool) -> None:
        self.mesh, self._root, self._is_rounded = mesh, root, is_rounded
        self.faces = [(_turned(self._corners(face)), face) for face in root.walk("face")]
        self._looks = {look: origin for origin in root.walk("vertex", "face") for look in self._looks_at(origin)}
        self.kinds = {kind for kind, _, _ in self._looks}

    def records(self, faces: list[Node], looks: set[str]) -> list[Node]:
        others = [node for node in self._root.walk() if node.kind == "opaque" or _TRANSFORM.match(node.label)]
        for node in self._root.walk("line", "point", *["vertex"] * (not faces)):
            others.append(Node(node.kind, {"corners": tuple(self._corners(node))}, span=node.span))
        for (kind, corner, value), origin in self._looks.items():
            others += [Node(kind, {"at": corner, "value": value}, span=origin.span, key="at")] * (kind in looks)
        return [node.replace(source=self.mesh.source, lane=FREE) for node in (*faces, *others)]

    def _numbers(self, numbers: Sequence[Any]) -> _Ring:
        return tuple(_SINGLE.plus(n) if self._is_rounded and isinstance(n, Decimal) else n for n in numbers)

    def _corners(self, node: Node) -> list[_Ring]:
        return [self._numbers(corner[:3]) for corner in node.fields.get("corners") or [node.get("position") or ()]]

    def _looks_at(self, node: Node) -> Iterator[tuple[str, _Ring, _Ring]]:
        """Yield each colour, texture coordinate and normal, with the position that has it."""
        corners = self._corners(node)
        for kind, spellings in _COLUMNS.items():
            columns = (tuple(map(node.fields.get, names.split())) for names in spellings)
            own = node.fields.get(kind) or next((one for one in columns if None not in one), None)
            for corner, value in zip(corners, node.fields.get(f"{kind}s") or [own], strict=False):
                if isinstance(value, tuple) and all(isinstance(n, Decimal | int) for n in value):
                    is_share = kind == "colour" and max(value) <= 1 and "colour" in node.fields
                    yield (
                        kind,
                        corner,
                        tuple(round(n * 255) for n in value[:3]) if is_share else self._numbers(value[:3]),
                    )


def _rank(corner: _Ring) -> list[tuple[bool, Any]]:
    """A damaged file may have text for a coordinate."""
    return [(True, str(n)) if not isinstance(n, Decimal) else (False, n) for n in corner]


def _turned(corners: Sequence[Any]) -> _Ring:
    start = corners.index(min(corners, key=_rank))
    return (*corners[start:], *corners[:start])


def _face(ring: _Ring, origin: Node) -> Node:
    return Node("face", {"corners": ring}, span=origin.span, lane=FREE)


def _joined(faces: Sequence[tuple[_Ring, Node]], wanted: Sequence[_Ring]) -> Iterator[Node]:
    """Yield the faces, with the triangles that make up a wanted polygon as that polygon."""
    spare = Counter(ring for ring, _ in faces)
    lacking = Counter(wanted) - spare
    spare -= Counter(wanted)
    origins = dict(faces)
    by_start: dict[_Ring, list[_Ring]] = {}
    for ring in (ring for ring in spare if len(ring) == 3):
        by_start.setdefault(ring[0], []).append(ring)
    used = Counter[_Ring]()
    for polygon in lacking.elements():
        order = {corner: n for n, corner in enumerate(polygon)}
        near = (one for corner in order for one in by_start.get(corner, ()) if spare[one] > used[one])
        inside = [one for one in near if _runs_along([order.get(corner, -1) for corner in one])]
        if inside and _outline(inside) == polygon:
            used.update(inside)
            yield _face(polygon, origins[inside[0]])
    for ring, origin in faces:
        used[ring] -= 1
        if used[ring] < 0:
            yield _face(ring, origin)


def _runs_along(positions: list[int]) -> bool:
    """Whether a triangle has three corners of a polygon, in the same direction."""
    a, b, c = positions
    return min(positions) >= 0 and (a < b < c or b < c < a or c < a < b)


def _outline(triangles: Sequence[_Ring]) -> _Ring:
    """Return the one loop of the edges that no two of the triangles share, or nothing."""
    edges = {edge for ring in triangles for edge in zip(ring, (*ring[1:], ring[0]), strict=True)}
    outer = [(start, end) for start, end in edges if (end, start) not in edges]
    following = dict(outer)
    if not len(outer) == len(following) == len(triangles) + 2:
        return ()
    corners = [min(following, key=_rank)]
    while len(corners) < len(outer):
        corners.append(following[corners[-1]])
    return tuple(corners)
