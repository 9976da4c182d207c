"""Builds the two trees that the engine compares: only what differs, numbered as in the original."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache

from docfidelity.core import VALUE, File, Node, Range
from docfidelity.domains.obj3d.explaining import Account, Explainer, Found
from docfidelity.domains.obj3d.mesh import ROOT, STATED, Mesh, Part
from docfidelity.domains.obj3d.nodes import Tree, face_node, point_node


def align(old: Node, new: Node) -> tuple[Node, Node]:
    if old.kind == new.kind == "folder":
        return _folders(old, new)
    before, after = mesh_of(old), mesh_of(new)
    if before is None or after is None or before.source.content == after.source.content:
        return old, new
    sides = _Pruning(before, after).sides()
    rest = Node("unchanged", weight=max(0, before.weight - sum(n.weight for top in sides[0] for n in top.walk())))
    left, right = (
        root.replace(children=[root.children[0].replace(children=[*nodes, rest]), *root.children[1:]])
        for root, nodes in zip((old, new), sides, strict=True)
    )
    return left, right


def mesh_of(root: Node) -> Mesh | None:
    found = root.children[0].meta if root.children else None
    return found if isinstance(found, Mesh) else None


def _folders(old: Node, new: Node) -> tuple[Node, Node]:
    olds, news = ({f.get("name"): f for f in top.children if isinstance(f, File) and mesh_of(f)} for top in (old, new))
    pairs = [(olds.pop(name), news.pop(name)) for name in list(olds) if name in news]
    if len(olds) == len(news):
        pairs += zip(olds.values(), news.values(), strict=True)
    aligned: dict[Node, Node] = {}
    for pair in pairs:
        for file, root in zip(pair, align(pair[0].root, pair[1].root), strict=True):
            aligned[file] = File(root, file.source) if file.source else file
    left, right = (top.replace(children=[aligned.get(file, file) for file in top.children]) for top in (old, new))
    return left, right


class _Pruning:
    def __init__(self, old: Mesh, new: Mesh) -> None:
        explainer = Explainer(old, new)
        self._meshes = old, new
        self._renamed = explainer.renamed
        self._new_names = {before: after for after, before in explainer.renamed.items()}
        self._account: Account = explainer.account()
        self._trees = Tree(old), Tree(new)
        self._spans = [lru_cache(1)(lambda n, mesh=mesh: mesh.face_spans(mesh.runs.holding(n))) for mesh in (old, new)]
        self._restored = {(pool, j): i for pool, i, j in self._account.moved}
        self._stated: dict[Hashable, tuple[Range | None, Range | None]] = {}
        self._told: set[Part] = set()

    def sides(self) -> tuple[list[Node], list[Node]]:
        self._points()
        self._faces()
        for side, (mesh, other) in enumerate((self._meshes, self._meshes[::-1])):
            for part in mesh.parts:
                if part not in other.parts and part not in self._told:
                    self._place(side, part)
            used = {run.state.material for run in mesh.runs}
            for name, span in mesh.materials.items():
                if name not in used and name not in other.materials:
                    self._trees[side].part(ROOT).append(Node("usemtl", {VALUE: name}, span=span, weight=0.1))
        return self._trees[0].nodes(), self._trees[1].nodes()

    def _place(self, side: int, part: Part) -> list[Node]:
        """Return the children of a part on one side, and see that the other side shows the part if it has it."""
        twin = (self._renamed if side else self._new_names).get(part, part)
        for shown in (twin, (twin[0], None)):
            if shown in self._meshes[1 - side].parts:
                self._trees[1 - side].part(shown)
        return self._trees[side].part(part)

    def _put(self, part: Part, before: Node, after: Node) -> None:
        """Put the two forms of one record under the part that holds it in the original."""
        self._trees[0].part(part).append(before)
        self._trees[1].part(self._new_names.get(part, part)).append(after)

    def _points(self) -> None:
        old, new = self._meshes
        for pool, i, j in self._account.moved:
            nodes = point_node(old.pools[pool], i, i), point_node(new.pools[pool], j, i)
            rows = [mesh.data[slice(*node.span)] for mesh, node in zip(self._meshes, nodes, strict=True) if node.span]
            if old.columns and new.columns and rows[0] == rows[1]:
                # The row is as it was, so the header gave it another meaning.
                nodes[0].spans, nodes[1].spans = (
                    dict.fromkeys(nodes[0].fields, old.columns),
                    dict.fromkeys(nodes[1].fields, new.columns),
                )
            self._put(old.pools[pool].run_of(i).state.part, *nodes)
        for side, mesh in enumerate(self._meshes):
            for pool, index in self._account.points[side]:
                node = point_node(mesh.pools[pool], index, index + side * old.pools[pool].size)
                self._place(side, mesh.pools[pool].run_of(index).state.part).append(node)

    def _faces(self) -> None:
        left = [dict.fromkeys(found.number for found in side) for side in self._account.faces]
        for a, b in self._pairs(left):
            before, after = self._face(0, a, a.number), self._face(1, b, a.number)
            self._restate(a, b, before, after)
            self._put(a.run.state.part, before, after)
        for side, (faces, lone) in enumerate(zip(self._account.faces, self._account.with_faces, strict=True)):
            for found in faces:
                if found.number in left[side]:
                    node = self._face(side, found, found.number + side * self._meshes[0].size)
                    points = {(pool, index) for pool in range(3) for index in found.face[pool]} & lone
                    node.weight += len(points)
                    lone -= points
                    self._place(side, found.run.state.part).append(node)

    def _pairs(self, left: list[dict[int, None]]) -> Iterator[tuple[Found, Found]]:
        """Pair the faces with the same corners, the same positions, the same place, or all positions but one."""
        old, new = self._meshes
        values = self._values(0)[0], self._values(1)[0]

        def positions(side: int, found: Found) -> list[Hashable]:
            return [frozenset(map(values[side], found.face[0]))]

        def place(side: int, found: Found) -> list[Hashable]:
            part = self._renamed.get(found.run.state.part, found.run.state.part)
            return [(part, found.number)] if old.size == new.size else []

        def all_but_one(side: int, found: Found) -> list[Hashable]:
            # Neighbours share an edge too, but run along it the other way.
            ring = list(map(values[side], found.face[0]))
            return [(*ring[at + 1 :], *ring[:at]) for at in range(len(ring))] if 2 < len(ring) < 9 else []

        signs: list[Callable[[int, Found], list[Hashable]]] = [lambda _, f: [f.corners], positions, place, all_but_one]
        for sign in signs:
            waiting: dict[Hashable, deque[Found]] = {}
            for found in self._account.faces[1] if left[0] else ():
                for key in sign(1, found) if found.number in left[1] else ():
                    waiting.setdefault((found.run.state.kind, key), deque()).append(found)
            for found in self._account.faces[0] if waiting else ():
                for key in sign(0, found) if found.number in left[0] else ():
                    twins = waiting.get((found.run.state.kind, key))
                    while twins and twins[0].number not in left[1]:
                        twins.popleft()
                    if twins and self._values_differ(found, twin := twins.popleft()):
                        del left[0][found.number], left[1][twin.number]
                        yield found, twin
                        break

    def _values_differ(self, a: Found, b: Found) -> bool:
        """Whether two faces show a difference. By their indices alone, two can differ and still look the same."""
        moved = self._renamed.get(b.run.state.part, b.run.state.part) != a.run.state.part
        return moved or self._face(0, a, 0).fields != self._face(1, b, 0).fields

    def _values(self, side: int) -> list[Callable[[int], str]]:
        old, new = self._meshes

        def restored(pool: int) -> Callable[[int], str]:
            return lambda j: (
                old.pools[pool].value(i) if (i := self._restored.get((pool, j))) else new.pools[pool].value(j)
            )

        return [restored(pool) if side else old.pools[pool].value for pool in range(3)]

    def _face(self, side: int, found: Found, shown: int) -> Node:
        spans = self._spans[side](found.run.first)
        span = spans[found.number - found.run.first]
        return face_node(self._meshes[side], shown, found.face, found.run.state, span, self._values(side))

    def _restate(self, a: Found, b: Found, before: Node, after: Node) -> None:
        """Locate another material, smoothing group or part at the statement that brought it about."""
        parts = a.run.state.part, b.run.state.part
        if self._renamed.get(parts[1], parts[1]) != parts[0]:
            self._told.update(parts)
            for node, part in zip((before, after), parts, strict=True):
                node.fields = {**node.fields, "part": "/".join(filter(None, part)) or "(none)"}
        for name in STATED:
            if before.get(name) == after.get(name) or not (before.span and after.span):
                continue
            statements = [mesh.statement(name, found.run) for mesh, found in zip(self._meshes, (a, b), strict=True)]
            key = (name, *statements)
            if key not in self._stated:
                own = [
                    s.span if s and s.faces + 1 == f.number else None for s, f in zip(statements, (a, b), strict=True)
                ]
                gaps = (before.span[0],) * 2, (after.span[0],) * 2
                self._stated[key] = (own[0] or gaps[0], own[1] or gaps[1]) if any(own) else (None, None)
            for node, span in zip((before, after), self._stated[key], strict=True):
                node.fields = {**node.fields, name: node.get(name) or "(none)"}
                node.spans = {**node.field_spans(), name: span or node.span or (0, 0)}
