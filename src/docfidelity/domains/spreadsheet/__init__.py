"""Tables: CSV with any separator, and Excel workbooks.

The separator, quoting, the spelling of numbers and blank lines carry no meaning, nor does how a workbook is stored.
Versions, identifiers and a column that has a leading zero are text, and so is a date in CSV.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from functools import cache, partial
from itertools import filterfalse
from typing import TYPE_CHECKING

from docfidelity.core import (
    FREE,
    Breach,
    ChangeKind,
    Difference,
    Format,
    Node,
    Packed,
    Severity,
    Source,
    Transcript,
    grouped,
    show,
    squeeze,
)
from docfidelity.domains.spreadsheet.following import follow
from docfidelity.domains.spreadsheet.grid import GROUPED, SPELLINGS, Grid, Plan, build, guess, weight
from docfidelity.domains.spreadsheet.stretches import build_both
from docfidelity.readers.archives import is_zip
from docfidelity.readers.tables import SEPARATORS, WRITTEN, Row, fit, read_table

if TYPE_CHECKING:
    from docfidelity.domains.spreadsheet.workbook import Workbooks

_FIGURE = re.compile(r"[-+(]?\d[\d.,:/-]*(?<![.,])\)?(?: ?[^\W\d]{1,3}\b)?|[%$¢-¥\u20a0-\u20bf°]|\([^()]{1,8}\)")
_TRUTH = frozenset({"true", "false", "yes", "no", "y", "n"})


@cache
def _workbook() -> Workbooks:
    """Return the reader of workbooks, whose libraries take longer to load than most CSV files take to compare."""
    from docfidelity.domains.spreadsheet.workbook import Workbooks

    return Workbooks()


def _read(source: Source, original: Node | None = None) -> Node:
    if is_zip(source) or source.binary:
        return _workbook().read(source, original)
    known = original.meta.body.grid.table if original and isinstance(original.meta, Plan) else None
    table = read_table(source, like=known)
    plan = guess(Grid(source, table.rows, table))
    # The rows are built late, since those of an edited file are built by its original's plan.
    content, span = (table.separator, source.text), (0, len(source.text))
    fields = {"@separator": f"{table.separator!r} and a space"} if table.spaced else {}
    return Packed("table", content, weight(plan), partial(build, plan), fields=fields, span=span, weight=0, meta=plan)


def _sniff(source: Source) -> float:
    if is_zip(source) or source.binary:
        return _workbook().sniff(source)
    if source.head.lstrip().startswith(("{", "[", "<", "|")):
        return 0
    if re.match(r"(?i)sep=.\n", source.head):
        return 0.55
    for separator in (one for one in SEPARATORS if one in source.head):
        shape = fit(source, separator)
        # Sentences have commas too, but a space follows them. Code has its semicolons and tabs at a line's ends.
        between = len(re.findall(rf"[^\s{separator}][{separator}]+[^\s{separator}]", source.head))
        spaced = separator == "," and source.head.count(", ") > between and (shape.width < 4 or shape.share < 1)
        enough = shape.rows >= (2 if shape.width > 2 else 3) and (between or separator == ",")
        if enough and not spaced and shape.share * shape.rows >= 0.9 * (shape.rows - min(shape.first, shape.rows // 4)):
            return 0.55
    return 0


def _align(old: Node, new: Node) -> tuple[Node, Node]:
    if old.kind != new.kind:
        old, new = (root if root.kind == "table" else _workbook().as_table(root) for root in (old, new))
    return _aligned(old, new)


def _align_text(old: Node, new: Node) -> tuple[Node, Node]:
    return _workbook().align_text(old, new)


def _align_sheets(old: Node, new: Node) -> tuple[Node, Node]:
    return _workbook().align_sheets(old, new)


def _aligned(old: Node, new: Node) -> tuple[Node, Node]:
    if not (isinstance(old.meta, Plan) and isinstance(new.meta, Plan)):
        return old, new
    plan = follow(old.meta, new.meta)
    if both := build_both(old.meta, plan):
        return old.restated(children=both[0]), new.restated(children=both[1], meta=plan)
    features = [] if isinstance(new, Packed) else [child for child in new.children if child.lane == FREE]
    return old.restated(), new.restated(children=[*build(plan), *features], meta=plan)


def _in_workbooks(difference: Difference) -> bool:
    return isinstance(difference.old.source, Transcript) and isinstance(difference.new.source, Transcript)


def _grade(difference: Difference) -> Severity | None:
    node = difference.node
    if _in_workbooks(difference) and not _workbook().is_content(difference):
        return _workbook().grade(difference)
    if difference.field is None:
        unnamed = node.kind == "column" and not node.get("value") and difference.kind is not ChangeKind.MOVED
        return Severity.MINOR if unnamed else None
    if difference.field == WRITTEN:
        return Severity.MAJOR if '"' in show(difference.before) + show(difference.after) else Severity.MINOR
    if difference.field == GROUPED:
        return Severity.MINOR
    if node.kind not in ("row", "column", "note"):
        return None
    is_typed = not (isinstance(difference.before, str | None) and isinstance(difference.after, str | None))
    if is_typed and (node.kind == "row" or (node.kind == "note" and _in_workbooks(difference))):
        return Severity.CRITICAL
    before, after = squeeze(show(difference.before)), squeeze(show(difference.after))
    if before == after and not is_typed:
        return Severity.MINOR
    if node.kind == "column":
        others = difference.old.parent.children if difference.old.parent else ()
        if any(other.get("value") == after != "" for other in others):
            return Severity.CRITICAL
    elif node.kind == "row" or _in_workbooks(difference):
        coded = any(" " not in text and re.search(r"\d", text) for text in (before, after))
        flipped = {before.lower(), after.lower()} <= _TRUTH and before.lower()[0] != after.lower()[0]
        fault = None if _in_workbooks(difference) else _fault(difference)
        whole_column = isinstance(fault, tuple) and fault[0] == "column"
        if coded or flipped or whole_column or difference.field == node.key:
            return Severity.CRITICAL
    return Severity.CRITICAL if _FIGURE.findall(before) != _FIGURE.findall(after) else Severity.MAJOR


def _review(differences: list[Difference]) -> Iterator[Difference]:
    """Tell a column that came or went as one change, and so the cells that a stray separator pushed along."""
    for fault, group in grouped(filterfalse(_in_workbooks, differences), _fault).items():
        leader = next((difference for difference in group if difference.node.kind == "column"), group[0])
        message = None
        if isinstance(fault, tuple) and fault[0] == "column":
            cells = sum(difference.field is not None for difference in group)
            message = f"column {fault[2]!r} {leader.kind}, with {cells:,} cell{'s' * (cells != 1)}"
        elif isinstance(fault, tuple):
            message = f"the row has {fault[3]} cells where it had {fault[2]}"
        elif address := _address(leader):
            message = f"{address} changed from {show(leader.before)[:70]!r} to {show(leader.after)[:70]!r}"
        yield leader.absorb(group, message)


def _review_workbooks(differences: list[Difference]) -> Iterator[Difference]:
    for group in grouped(filter(_in_workbooks, differences), lambda one: one.old.source).values():
        yield from _workbook().review(group)


def _fault(difference: Difference) -> Hashable:
    node, came_or_went = difference.node, difference.kind in (ChangeKind.DELETED, ChangeKind.INSERTED)
    if node.kind == "column" and came_or_went and difference.place.parent and difference.place.parent.parent:
        return "column", difference.place.parent.parent.node, node.name
    old, new = difference.old, difference.new
    if difference.field == GROUPED:
        return GROUPED
    if node.kind != "row" or difference.field is None or not (old.parent and new.parent and old.node and new.node):
        return difference
    before, after = old.parent.note(Plan), new.parent.note(Plan)
    if before.body.widths == after.body.widths == {before.body.width} == {after.body.width} and not came_or_went:
        return difference
    if came_or_went and before.holds(difference.field) != after.holds(difference.field):
        return "column", old.parent, difference.field
    widths = [len(node.fields.keys() - SPELLINGS.keys()) for node in (old.node, new.node)]
    return ("row", node, *widths) if widths[0] - before.body.width != widths[1] - after.body.width else difference


def _address(difference: Difference) -> str | None:
    plan = difference.old.parent.meta if difference.old.parent else None
    if (
        difference.node.kind == "row"
        and isinstance(plan, Plan)
        and plan.body.grid.letters
        and difference.field in plan.names
    ):
        return f"{plan.body.grid.letters[plan.names.index(difference.field)]}{difference.node.note(Row).start}"
    return None


def _validate(root: Node) -> Iterator[Breach]:
    if root.kind == "workbook":
        yield from _workbook().validate(root)
        return
    body = root.note(Plan).body
    for row in body.rows if body.widths - {body.width} else ():
        if (count := len(row.cells)) != body.width:
            message = f"the row has {count} cell{'s' * (count != 1)}, and the table has {body.width} columns"
            yield Breach("ragged-row", message, root, span=row.span, about=count - body.width)


def _rebuild(old: Node, new: Node, keep: Sequence[Difference], drop: Sequence[Difference]) -> Iterator[bytes]:
    yield from _workbook().rebuild(old, new, keep, drop)


DOMAIN = Format(
    "spreadsheet",
    _read,
    like=_read,
    critical={"column", "header", "sheet", "definition.formula", "macros", "macros.value"},
    major={"note"},
    minor={"*:moved", "table.@separator"},
    grade=_grade,
    review=(_review, _review_workbooks),
    sniff=_sniff,
    validate=_validate,
    align=_align,
    align_pairs={"shape": _align_text, "paragraph": _align_text, "sheet": _align_sheets},
    rebuild=_rebuild,
    overwrite=lambda root, patches: _workbook().overwrite(root, patches),
    binary=True,
)
