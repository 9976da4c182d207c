NAME = "snake.urdf"

_SEGMENT = """  <link name="body{0}"/>
  <joint name="bend{0}" type="continuous">
    <parent link="head"/>
    <child link="body{0}"/>
    <origin xyz="0 0 0.{1}" rpy="0 0 0"/>
  </joint>
"""


def write(records: list[tuple[int, int]]) -> str:
    return f'<robot name="snake">\n  <link name="head"/>\n{"".join(_SEGMENT.format(*r) for r in records)}</robot>\n'
