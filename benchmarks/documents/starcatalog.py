NAME = "stars.vot"

_TABLE = """<VOTABLE version="1.4"><RESOURCE><TABLE>
<FIELD name="star" datatype="char" arraysize="*" ucd="meta.id;meta.main"/>
<FIELD name="ra" datatype="double"/><FIELD name="dec" datatype="double"/><FIELD name="mag" datatype="float"/>
<DATA><TABLEDATA>
{}</TABLEDATA></DATA></TABLE></RESOURCE></VOTABLE>
"""


def write(records: list[tuple[int, int]]) -> str:
    row = "<TR><TD>OC {0}</TD><TD>119.{0:06}</TD><TD>-60.753300</TD><TD>9.{1}</TD></TR>\n"
    return _TABLE.format("".join(row.format(*record) for record in records))
