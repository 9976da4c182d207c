"""Transit timetables in GTFS Schedule: a folder of tables, a zip of them, or one table.

Quoting and the order of rows and columns carry no meaning, nor does the spelling of times, numbers and colours, nor a
column of the reference that is empty throughout. Ids are text, in which case and leading zeros count.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

from docfidelity.core import (
    VALUE,
    ChangeKind,
    Difference,
    File,
    Format,
    Node,
    Severity,
    Source,
    grouped,
    opaque,
    read_once,
    standing,
)
from docfidelity.domains.transit.invariants import validate
from docfidelity.domains.transit.reference import DAYS, READERS, TABLES, TIMES, table_by_columns
from docfidelity.readers.archives import is_zip, unzip
from docfidelity.readers.geo import fold_axes, grade_move
from docfidelity.readers.tables import IRREGULAR, Row, Table, column_names, read_table, widened

_HEADER = re.compile(r'[\s,]*+("? *+\w[\w.-]*+ *+"?(?>[,;\t] *+"? *+[\w.-]*+ *+"?)*+) *+$', re.MULTILINE)
_SURPLUS = "@cells"
"""How many more cells a row has than the header."""
_CRITICAL = f"""{TIMES} {DAYS} start_date end_date date exception_type price currency_type amount currency headway_secs
stop_id trip_id route_id service_id stop_sequence fare_id origin_id destination_id agency_timezone stop_timezone"""
_MINOR = """shape_pt_lat shape_pt_lon shape_dist_traveled route_color route_text_color route_sort_order stop_desc
route_desc feed_version"""


def _titles(source: Source) -> list[str]:
    header = _HEADER.match(source.head)
    return re.findall(r"[\w.-]+", header[1]) if header else []


def _read(source: Source) -> Node:
    if not is_zip(source):
        return read_once((source.name, source.decoded), 0, _member, source)
    members = {name: one for name, one in unzip(source).items() if not name.startswith("__MACOSX/")}
    folders = {name.rpartition("/")[0] for name in members}
    # Many feeds are zipped with the folder that holds them.
    names = {name: name.rpartition("/")[2] if len(folders) == 1 else name for name in sorted(members)}
    sources = [Source(members[name].content, short, source.limits) for name, short in names.items()]
    files = [File(Node("binary", {VALUE: one.data}) if one.binary else _member(one), one) for one in sources]
    return Node("folder", children=files, weight=0, ordered=False)


def _member(source: Source) -> Node:
    if source.binary:
        raise source.error("a binary file that is neither a table nor a zip of tables")
    if source.suffix in (".geojson", ".json"):
        from docfidelity.readers.data import read_json

        return read_json(source, lenient=False)
    stem = source.name.rpartition("/")[2].rpartition(".")[0].lower()
    titles, span = _titles(source), (0, len(source.text))
    name = stem if stem in TABLES else table_by_columns(titles)
    if not name and len(titles) < 2:
        # A licence or a read-me, in which order counts.
        lines = [opaque(line.text, line.span) for line in source.nonblank_lines()]
        return Node("table", children=lines, span=span, weight=0)
    first = source.head.lstrip().partition("\n")[0]
    table = read_table(source, next((mark for mark in ",;\t" if mark in first), ","))
    return Node("table", children=list(_records(table, name)), span=span, weight=0, ordered=False, meta=name)


def _records(table: Table, name: str) -> Iterator[Node]:
    rows = [row for row in table.rows if any(row.cells)]
    if not rows:
        return
    header, *rows = rows
    names, kind = column_names(header.cells), TABLES.get(name)
    known = kind.columns if kind else frozenset()
    unknown = {one: True for one, title in zip(names, header.cells, strict=True) if title.strip() and one not in known}
    # GTFS has no other separator than the comma, so a feed that gains one is broken.
    separator = table.separator + " " * table.spaced
    padded = frozenset(title for title in header.cells if title.strip() and title != title.strip())
    fields = {**unknown, "@separator": None if separator == "," else separator, "@padded": padded or None}
    locate = table.field_spans
    yield Node(
        "header",
        table.with_irregular(header, fields),
        (),
        header.span,
        partial(locate, header, names),
        weight=0.1,
        meta=names,
    )
    key = (kind and kind.key) or None
    for row, values in zip(rows, _fields(table.source, rows, names, known), strict=True):
        if len(row.cells) != len(names):
            values[_SURPLUS] = len(row.cells) - len(names)
        yield Node(
            "row", table.with_irregular(row, values), (), row[1:], partial(locate, row, names), key, derived=IRREGULAR
        )


def _fields(source: Source, rows: Sequence[Row], names: Sequence[str], known: frozenset[str]) -> list[dict[str, Any]]:
    widths = [len(row.cells) for row in rows]
    source.check_size(8 * (len(rows) * max(widths, default=0) - sum(widths)))
    columns = list(zip_longest(*(row.cells for row in rows), fillvalue=""))
    records: list[dict[str, Any]] = [{} for _ in rows]
    for name, cells in zip(widened(names, len(columns)), columns, strict=False):
        read = READERS.get(name, str) if name in known else str
        values = {cell: read(cell) for cell in set(cells) if cell.strip(" ")}
        for fields, value in zip(records, map(values.get, cells), strict=True):
            if value is not None:
                fields[name] = value
    return records


def _combine(folder: Node) -> Node:
    """A zip that comes in place of a folder stands for its members."""
    files = folder.children
    zipped = len(files) == 1 and isinstance(files[0], File) and files[0].root.kind == "folder"
    return folder.replace(children=files[0].children) if zipped else folder


def _sniff(source: Source) -> float:
    if is_zip(source):
        return 0.9 if b"stop_times.txt" in source.data and b"trips.txt" in source.data else 0
    return 0.85 if not source.binary and table_by_columns(_titles(source)) else 0


def _grade(difference: Difference) -> Severity | None:
    old, new = difference.old.node, difference.new.node
    if difference.field in ("stop_lat", "stop_lon") and old and new and old.kind == "row":
        return grade_move(*((node.get("stop_lat"), node.get("stop_lon")) for node in (old, new)))
    if difference.field is None and "shape_pt_sequence" in difference.node.fields:
        return Severity.MAJOR
    return None


def _fold_shifts(differences: list[Difference]) -> list[Difference]:
    """Tell as one change the cells that a stray or lost separator pushed along."""
    for cells in grouped(differences, lambda cell: cell.node if cell.field else None).values():
        for surplus in (cell for cell in cells if cell.field == _SURPLUS):
            step = (surplus.after or 0) - (surplus.before or 0)
            cells[0].absorb(
                cells, f"the row has {'gained' if step > 0 else 'lost'} {abs(step)} cell{'s' * (abs(step) > 1)}"
            )
    return standing(differences)


def _review(differences: list[Difference]) -> list[Difference]:
    """Tell each column that a table lost, gained or renamed as one change."""
    differences = fold_axes(_fold_shifts(differences), "stop_lat", "stop_lon")
    cells = (one for one in differences if one.field and one.old.parent and one.new.parent)
    for (old, new), in_table in grouped(cells, lambda cell: (cell.old.parent, cell.new.parent)).items():
        was, now = _columns(old), _columns(new)
        one_sided = set(was) ^ set(now)
        by_column = grouped((cell for cell in in_table if cell.field in one_sided), lambda cell: cell.field)
        for lost, gained in zip(was, now, strict=False):
            if lost not in now and gained not in was:
                _tell_renaming([*by_column.get(lost, ()), *by_column.get(gained, ())], lost, gained)
        for name, column in by_column.items():
            if not any(cell.absorbed for cell in column):
                column[0].absorb(column, f"column {name} {column[0].kind}" if len(column) > 1 else None)
                for cell in column:
                    cell.follows = column[0].node.kind == "header"
    return standing(differences)


def _columns(table: Node) -> list[str]:
    return [name for node in table.children[:1] if node.kind == "header" for name in node.note(list)]


def _tell_renaming(cells: list[Difference], lost: str, gained: str) -> None:
    """Tell as one change a column's new title. A cell that was edited too is no part of that."""
    rows = grouped(cells, lambda cell: None if cell.node.kind == "header" else cell.node).values()
    edited = [row for row in rows if len(row) == 1 or row[0].having.text != row[1].having.text]
    if len(edited) == len(rows):
        return  # with no value in common, they are two columns
    for was, now in (row for row in edited if len(row) > 1):
        was.kind, was.new, was.after = ChangeKind.MODIFIED, now.new, now.after
        was.absorb([now], counted=False)
    apart = {cell for row in edited for cell in row}
    renamed = sorted((cell for cell in cells if cell not in apart), key=lambda cell: cell.node.kind != "header")
    renamed[0].absorb(renamed, f"column {lost} deleted; column {gained} inserted")


DOMAIN = Format(
    "transit",
    _read,
    critical={"header", "header.@separator", *(f"row.{column}" for column in _CRITICAL.split())},
    minor={f"row.{column}" for column in _MINOR.split()},
    grade=_grade,
    review=_review,
    sniff=_sniff,
    validate=validate,
    combine=_combine,
    binary=True,
)
