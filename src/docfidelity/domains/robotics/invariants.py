"""What `check_urdf` and a simulator require of a robot."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal

from docfidelity.core import Breach, Node, show
from docfidelity.domains.robotics.urdf import XACRO
from docfidelity.readers.xml import markup_breaches, repeated

_MAKE_NOTHING = ("xacro:property", "xacro:arg", "xacro:macro")


def robot_breaches(root: Node) -> Iterator[Breach]:
    yield from markup_breaches(root)
    for mass in root.walk("mass"):
        if isinstance(value := mass.fields.get("@value"), Decimal) and value < 0:
            yield Breach("mass-not-negative", f"the mass {show(value)} is negative", mass)
    for joint in root.walk("joint"):
        yield from _limits(joint)
    for robot in root.of_kind("robot"):
        for kind in ("link", "joint", "material", "transmission"):
            yield from repeated(robot.of_kind(kind), "name", "unique-name")
        # A macro may make more links, and a file without any is a part of some other description.
        open_ended = any(node.kind.startswith(XACRO) and node.kind not in _MAKE_NOTHING for node in robot.children)
        if not open_ended and robot.of_kind("link"):
            yield from _structure(robot)


def _limits(joint: Node) -> Iterator[Breach]:
    if joint.fields.get("type") not in ("revolute", "prismatic"):
        return
    name, limits = show(joint.fields.get("name")), joint.of_kind("limit")
    if not limits and not any(node.kind.startswith(XACRO) for node in joint.children):
        yield Breach("joint-limits", f"the joint {name} has no limit", joint)
    for limit in limits:
        lower, upper = (limit.fields.get(end, Decimal(0)) for end in ("lower", "upper"))
        if isinstance(lower, Decimal) and isinstance(upper, Decimal) and lower > upper:
            yield Breach("joint-limits", f"the lower limit of the joint {name} is above its upper limit", limit)


def _structure(robot: Node) -> Iterator[Breach]:
    links, joints = (
        {show(node.fields.get("name")): node for node in robot.of_kind(kind)} for kind in ("link", "joint")
    )
    if any("$" in name for name in (*links, *joints)):
        return
    known = {"link": links.keys(), "joint": joints.keys(), "link or joint": links.keys() | joints.keys()}
    sound = True
    for node, field, wanted in _references(robot):
        if (name := node.fields.get(field)) is not None and name not in known[wanted]:
            sound = sound and wanted != "link"
            if "$" not in name:
                yield Breach("reference-resolves", f"no {wanted} is named {name}", node)
    if sound and not any(node.kind.startswith(XACRO) for joint in joints.values() for node in joint.children):
        yield from _tree(links, joints)


def _references(robot: Node) -> Iterator[tuple[Node, str, str]]:
    for node in robot.children:
        if node.kind == "gazebo":
            yield node, "reference", "link or joint"
        elif node.kind in ("transmission", "ros2_control"):
            yield from ((joint, "name", "joint") for joint in node.of_kind("joint"))
        elif node.kind == "joint":
            yield from ((end, "link", "link") for end in node.children if end.kind in ("parent", "child"))
            yield from ((mimic, "joint", "joint") for mimic in node.of_kind("mimic"))


def _tree(links: dict[str, Node], joints: dict[str, Node]) -> Iterator[Breach]:
    below: dict[str, list[str]] = {}
    held: set[str] = set()
    for name, joint in joints.items():
        ends = [next((end.fields.get("link") for end in joint.of_kind(kind)), None) for kind in ("parent", "child")]
        parent, child = ends
        if parent is None or child is None:
            yield Breach("one-tree", f"the joint {name} lacks a parent or a child", joint)
        elif child in held:
            yield Breach("one-tree", f"the link {child} has two parents", joint)
        else:
            held.add(child)
            below.setdefault(parent, []).append(child)
    trees = [[name] for name in links if name not in held]
    for tree in trees:
        for name in tree:
            tree.extend(below.get(name, ()))
    for root, *_ in sorted(trees, key=lambda tree: (-len(tree), tree[0]))[1:]:
        yield Breach("one-tree", f"no joint connects the link {root} to the rest", links[root])
    if looped := held.difference(*trees):
        yield Breach("one-tree", f"the link {min(looped)} hangs from a loop of joints", links[min(looped)])
