import re

import pytest
from kit import Kit

from docfidelity import detect

kit = Kit("robotics")
test_contract = kit.contract(layout=r"<\?xml .*")
URDF, XACRO = "bench_arm.urdf", "cart.urdf.xacro"
JOINTS = re.findall(r"<joint [^>]*type=.*?</joint>\s*", kit.text(URDF), re.DOTALL)
PROPERTIES = re.findall(r"<xacro:property.*\s*", kit.text(XACRO))


@pytest.mark.parametrize(
    ("name", "find", "replace"),
    [
        (URDF, 'xyz="0 0.02 0.09" rpy="0 0 0"', 'xyz=" -0.0  2e-2 .09"'),
        (URDF, '<axis xyz="1 0 0"/>', ""),
        (URDF, '<child link="base"/>', '<origin rpy="0 0 0"/><child link="base"/>'),
        (URDF, ' multiplier="1"', ""),
        (URDF, JOINTS[1] + JOINTS[2], JOINTS[2] + JOINTS[1]),
        (URDF, ">50<", ">50.0<"),
        (XACRO, "${sign * 1.0}", "${ sign*1.00 }"),
        (XACRO, "\"${side == 'left'}\"", "'${side==\"left\"}'"),
        (XACRO, "0.42", "0.420"),
        (XACRO, "side sign", "side\n    sign"),
        (XACRO, "www.ros.org", "ros.org"),
    ],
)
def test_same(name, find, replace):
    kit.same(name, find, replace)


@pytest.mark.parametrize(
    ("name", "find", "replace", "severity", "path"),
    [
        (URDF, 'upper="1.5708"', 'upper="1.57"', "critical", "robot/joint[name=shoulder]/limit/upper"),
        (URDF, '"continuous"', '"fixed"', "critical", "robot/joint[name=waist]/type"),
        (URDF, '<axis xyz="0 0 1"/>', "", "critical", None),
        (URDF, '"-1 0 0"', '"1 0 0"', "critical", None),
        (URDF, '"2.4"', '"24"', "critical", None),
        (URDF, JOINTS[2], "", "critical", None),
        (URDF, "7.9e-5", "7.9e-6", "major", None),
        (URDF, ' scale="0.001 0.001 0.001"', "", "major", None),
        (URDF, '<material name="steel"/>', "", "major", None),
        (XACRO, "sign * 1.0", "sign ** 1.0", "critical", None),
        (XACRO, "'left'", "'left '", "major", None),
        (XACRO, '<origin xyz="0 0 0"/>', "", "critical", None),
        (XACRO, PROPERTIES[0] + PROPERTIES[1], PROPERTIES[1] + PROPERTIES[0], "major", None),
    ],
)
def test_one_change(name, find, replace, severity, path):
    kit.one(name, find, replace, severity, path)


@pytest.mark.parametrize(
    ("body", "score_is_one"),
    [
        ('<link name="l"><visual><{}/></visual><visual><{}/></visual></link>', True),
        ('<transmission name="t"><joint name="{}"/><joint name="{}"/></transmission>', False),
        ("<xacro:leg><{}/><{}/></xacro:leg>", False),
    ],
)
def test_order(body, score_is_one):
    pair = (f"<robot>{body.format(*names)}</robot>" for names in (("box", "sphere"), ("sphere", "box")))
    assert (kit.compare(*pair).score == 1) == score_is_one


@pytest.mark.parametrize(
    ("find", "replace", "rule"),
    [
        ('<material name="amber">', '<material name="steel">', "unique-name"),
        ('<parent link="turret"/>', '<parent link="tower"/>', "reference-resolves"),
        ('joint="grip"', 'joint="grab"', "reference-resolves"),
        ('reference="left_finger"', 'reference="thumb"', "reference-resolves"),
        ('<parent link="base"/>', '<parent link="forearm"/>', "one-tree"),
        (JOINTS[1], "", "one-tree"),
        ('lower="-2.35"', 'lower="2.35"', "joint-limits"),
        ('"continuous"', '"revolute"', "joint-limits"),
        ('"2.4"', '"-2.4"', "mass-not-negative"),
    ],
)
def test_breaks(find, replace, rule):
    assert kit.breaks(URDF, find, replace) == {rule}


def test_sound():
    assert not kit.rules(kit.text(URDF)) | kit.rules(kit.text(XACRO))


def test_a_test_report_is_no_robot():
    assert detect('<robot generator="Robot 7"><suite name="xacro"/></robot>', name="output.xml") == "xml"


def test_unreadable():
    kit.unreadable('<robot>\n<link name="a">\n</robot>', 3, "not well-formed")


MASS, USER = '<xacro:property name="m" value="{}"/>'.format, '<link name="a"><mass value="${m}"/></link>'


@pytest.mark.parametrize(
    ("before", "after", "count"),
    [
        (MASS(1) + USER + MASS(2), MASS(1) + MASS(2) + USER, 1),
        (MASS(1) + USER, USER + MASS(1), 1),
        (MASS(1) + '<link name="m"/>', '<link name="m"/>' + MASS(1), 0),
        (MASS("0 0 .5"), MASS("0.0  0 0.50"), 0),
        ("<gazebo><plugin><a>1</a><b>2</b></plugin></gazebo>", "<gazebo><plugin><b>2</b><a>1</a></plugin></gazebo>", 0),
        ('<contact><stiffness value="3e4"/></contact>', '<contact><stiffness value="30000"/></contact>', 0),
    ],
)
def test_fragments(before, after, count):
    robot = '<robot xmlns:xacro="http://ros.org/wiki/xacro">{}</robot>'.format
    assert len(kit.compare(robot(before), robot(after)).changes) == count


def test_xacro_with_any_root():
    assert detect(f'<root xmlns:xacro="http://ros.org/wiki/xacro">{MASS(1)}</root>') == "robotics"


def test_gazebo_numbers_in_attributes():
    robot = '<robot><gazebo><kp value="{}"/></gazebo></robot>'
    assert kit.compare(robot.format("1000"), robot.format("1e3")).score == 1


def test_a_lost_xacro_declaration_is_one_change():
    robot = "<robot{}><xacro:arm><origin/></xacro:arm><xacro:leg/></robot>"
    assert len(kit.compare(robot.format(' xmlns:xacro="http://ros.org/wiki/xacro"'), robot.format("")).changes) == 1
