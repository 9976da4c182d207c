"""The vocabulary of URDF and Xacro. Only the attributes and elements listed here are numbers."""

from __future__ import annotations

from collections import Counter
from typing import Any

from docfidelity.core import FREE, Node, Source, Value
from docfidelity.domains.robotics.xacro import literal, names_in, normalised, vector
from docfidelity.readers.xml import Converter, Dialect, Element, Xml, boolean, local

XACRO = "xacro:"

_NAMESPACES = [
    f"{scheme}://{address}"
    for scheme in ("http", "https")
    for address in ("www.ros.org/wiki/xacro", "ros.org/wiki/xacro", "wiki.ros.org/xacro", "www.ros.org/xacro")
]
_CONTACT = (
    "lateral_friction rolling_friction spinning_friction restitution inertia_scaling stiffness damping"
    " mu mu1 mu2 kp kd fdir1 minDepth maxVel maxContacts dampingFactor"
)
_NUMERIC_ATTRIBUTES = {
    "mass": "value",
    "inertia": "ixx ixy ixz iyy iyz izz",
    "box": "size",
    "cylinder": "radius length",
    "capsule": "radius length",
    "sphere": "radius",
    "mesh": "scale",
    "color": "rgba",
    "origin": "quat_xyzw",
    "limit": "lower upper effort velocity acceleration deceleration jerk",
    "dynamics": "damping friction",
    "calibration": "rising falling reference_position",
    "mimic": "multiplier offset",
    "safety_controller": "soft_lower_limit soft_upper_limit k_position k_velocity",
    **dict.fromkeys(_CONTACT.split(), "value"),
    "sensor": "update_rate",
    "image": "width height hfov near far",
    "horizontal": "samples resolution min_angle max_angle",
    "vertical": "samples resolution min_angle max_angle",
}
# Those of transmissions, and the physics and sensors that Gazebo blocks commonly set.
_NUMERIC_ELEMENTS = (
    "xyz rpy mechanicalReduction mechanical_reduction offset mu mu1 mu2 kp kd fdir1 minDepth maxVel maxContacts"
    " dampingFactor laserRetro stopCfm stopErp fudgeFactor springStiffness springReference pose update_rate updateRate"
    " horizontal_fov near far samples resolution min_angle max_angle min max mean stddev"
)
_BOOLEANS = "selfCollide self_collide gravity turnGravityOff static provideFeedback always_on visualize"
_ZERO, _ONE = vector("0"), vector("1")
_DEFAULTS: dict[str, Value] = {
    **dict.fromkeys(("origin.xyz", "origin.rpy"), (_ZERO,) * 3),
    **dict.fromkeys(("limit.lower", "limit.upper", "dynamics.damping", "dynamics.friction", "mimic.offset"), _ZERO),
    "axis.xyz": (_ONE, _ZERO, _ZERO),
    "mesh.scale": (_ONE,) * 3,
    "mimic.multiplier": _ONE,
}
_RECORDS = ("link", "joint", "material", "transmission", "gazebo", "ros2_control")
# Where these may be left out. In a macro's call, even an empty one is an argument.
_OPTIONAL_IN = {"origin": ("joint", "inertial", "visual", "collision"), "axis": ("joint",)}
_DEFINITIONS = ("xacro:macro", "xacro:property", "xacro:arg")


def read_urdf(source: Source) -> Node:
    """Read a description. One in another vocabulary, such as SDFormat, is plain XML unless it uses Xacro."""
    xml = Xml(source)
    return Converter(xml, _URDF if local(xml.root) == "robot" or "<xacro:" in xml.text else None).document()


def _finish(converter: Converter, element: Element, node: Node) -> Node | None:
    kind = node.kind
    if kind in ("robot", "xacro:macro"):
        _mark_early_uses(converter.xml.text, node)
    if kind.startswith(XACRO):
        spell = normalised if kind == "xacro:arg" else literal
        node.fields = {
            name: (_parameters if name == "params" else spell)(value) if isinstance(value, str) else value
            for name, value in node.fields.items()
        }
        node.lane, node.key = XACRO, "name" if kind in _DEFINITIONS else node.key
        return node
    fields: Any = node.fields
    for name, value in fields.items():
        if type(value) is str and "$" in value:
            fields[name] = normalised(value)
    if (kind not in _OPTIONAL_IN and kind not in _RECORDS) or (parent := element.getparent()) is None:
        return node
    if kind in _OPTIONAL_IN and not node.children and node.fields.keys() <= {"xmlns"}:
        alone = len(parent.findall(element.tag)) == 1 if converter.name(parent) in _OPTIONAL_IN[kind] else False
        return None if alone else node
    if kind in _RECORDS and any(converter.name(above) in _RECORDS for above in element.iterancestors()):
        # It only refers to a definition. A differential transmission tells its joints apart by their order.
        node.weight, node.lane = 0, kind if converter.name(parent) == "transmission" else None
    return node


def _mark_early_uses(text: str, parent: Node) -> None:
    """Links and joints may move freely, but not across the definition of a property that they use."""
    later: Counter[str] = Counter()
    children = parent.children = list(parent.children)
    for at, node in reversed(list(enumerate(children))):
        if node.kind in ("xacro:property", "xacro:arg"):
            later[node.fields.get("name", "")] += 1
        elif later and node.kind in _RECORDS and node.span:
            used = names_in(text[slice(*node.span)]) & later.keys()
            if used:
                precedes = tuple(name for name in sorted(used) for _ in range(later[name]))
                children[at] = node.replace(fields={**node.fields, "precedes": precedes})


def _parameters(text: str) -> str:
    return normalised(" ".join(text.split()))


_URDF = Dialect(
    prefixes=dict.fromkeys(_NAMESPACES, "xacro"),
    types={
        **{f"{kind}.{name}": vector for kind, names in _NUMERIC_ATTRIBUTES.items() for name in names.split()},
        **dict.fromkeys(_NUMERIC_ELEMENTS.split(), vector),
        **dict.fromkeys(_BOOLEANS.split(), boolean),
    },
    defaults=_DEFAULTS,
    keys={
        **dict.fromkeys((*_RECORDS, "visual", "collision", "actuator", "sensor", "plugin", "param"), "name"),
        "gazebo": "reference",
    },
    weights=dict.fromkeys(_RECORDS, 1),
    unordered={"robot", *_RECORDS, "inertial", "visual", "collision", "actuator", "sensor", "hardware"}
    | {"plugin", "camera", "image", "clip", "ray", "scan", "horizontal", "vertical", "range", "noise", "contact"}
    | {"xacro:macro", "xacro:if", "xacro:unless"},
    lanes={"actuator": "actuator", "visual": FREE, "collision": FREE},
    finish={"*": _finish},
    standalone=_RECORDS,
)
