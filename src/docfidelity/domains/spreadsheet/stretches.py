"""Finds the long stretches of rows that an edit left alone, so that they need not be read or matched."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, groupby, islice, pairwise, repeat
from operator import sub
from typing import NamedTuple

from docfidelity.core import Node, number
from docfidelity.domains.spreadsheet.cells import values
from docfidelity.domains.spreadsheet.grid import Plan, has_gaps, head_nodes, row_nodes

_MANY = 100  # runs, from which on the rows beside their gaps take longer to read than all keys do
_RESPELLABLE = re.compile(r"\n(?:[-+.0]|[0-9]++[.eE])")


class _Run(NamedTuple):
    """Rows that follow each other in both tables."""

    old: int
    new: int
    length: int
    gap: int
    """How many rows without a twin stand before it."""
    overwritten: bool = False
    """Whether those rows are sure to be paired where they stand. They then count as no gap."""


def build_both(old: Plan, new: Plan) -> tuple[list[Node], list[Node]] | None:
    """Return what `build` would for each side, but with stand-ins for the rows in the middle of each stretch.

    There is one for each row, so positions and weights stay right. None means that the tables do not allow it.
    """
    a, b = old.body.grid.table, new.body.grid.table
    if not a or not b or (a.separator, a.spaced) != (b.separator, b.spaced):
        return None
    if (old.names, old.readings, old.key) != (new.names, new.readings, new.key) or has_gaps(old) or has_gaps(new):
        return None
    runs = _runs(old, new) if _keys_stand_apart(old) else []
    stretches = list(_stretches(_with_overwritten(runs, old, new) if len(runs) >= _MANY else runs))
    if not stretches:
        return None
    # The first of each is unique, so that it anchors the alignment.
    stand_ins = [
        [Node("row", {"@first": n}), *[Node("row", {"@stretch": n})] * (length - 1)]
        for n, (_, _, length) in enumerate(stretches)
    ]
    before, after = (_side(plan, [one[n] for one in stretches], stand_ins) for n, plan in enumerate((old, new)))
    return before, after


def _keys_stand_apart(plan: Plan) -> bool:
    """A path may use a key only if it selects no other row, as 7 would select 7.0. A stand-in could hide that row."""
    keys = plan.body.columns[plan.names.index(plan.key)] if plan.key else ()
    return not _RESPELLABLE.search("\n".join(["", *keys])) or len(set(map(number, keys))) == len(keys)


def _runs(old: Plan, new: Plan) -> list[_Run]:
    """Return every run and then an empty one, or nothing if a row has moved or repeats."""
    before, after, ranks = old.body.lines, new.body.lines, old.body.line_ranks
    if len(ranks) < len(before):
        return []
    runs: list[_Run] = []
    i = j = at = 0  # where the last run ends on each side, and how far the edit is gone through
    # Along a run, each row is as far from its twin as the next. A row without one is a group of its own.
    for distance, group in groupby(map(sub, map(ranks.get, after, repeat(-1)), count(1))):
        twin, length = at + distance, len(list(group))
        if twin >= 0:
            if twin < i:
                return []
            runs.append(_Run(twin, at, length, max(twin - i, at - j)))
            i, j = twin + length, at + length
        at += length
    return [*runs, _Run(len(before), len(after), 0, max(len(before) - i, len(after) - j))] if runs else []


def _with_overwritten(runs: Sequence[_Run], old: Plan, new: Plan) -> Sequence[_Run]:
    """Mark the runs before which both sides have the same keys, if each key is that of one row on either side."""
    if not old.key or min(new.body.widths) <= (column := old.names.index(old.key)):
        return runs
    old_keys, new_rows = old.body.columns[column], new.body.rows.cells
    marked: list[_Run] = []
    lost: list[str] = []
    written: list[str] = []
    i = j = 0
    for run in runs:
        before, after = list(old_keys[i : run.old]), [cells[column] for cells in new_rows[j : run.new]]
        marked.append(_Run(run.old, run.new, run.length, 0, overwritten=True) if before and before == after else run)
        lost += before
        written += after
        i, j = run.old + run.length, run.new + run.length
    keys = values([*old_keys, *set(written).difference(lost)], old.readings[column])
    return marked if len(set(written)) == len(written) and len(set(keys)) == len(keys) else runs


def _stretches(runs: Iterable[_Run]) -> Iterator[tuple[int, int, int]]:
    """Yield the start on each side, and the length, of the middle of each long run.

    A run keeps more real rows than its two gaps hold, so the changed rows can never outweigh it and make it the one
    that moved. The rows next to a change are thereby real too, and give it its place. Overwritten rows need neither.
    """
    kept: list[_Run] = []
    for run in runs:
        while kept and kept[-1].length <= kept[-1].gap + run.gap + 2:
            short = kept.pop()
            run = _Run(run.old, run.new, run.length, short.gap + run.gap, short.overwritten and run.overwritten)
        kept.append(run)
    for run, following in pairwise(kept):
        first = 0 if run.overwritten else run.gap + 1
        last = 0 if following.overwritten else max(following.gap, 1)
        yield run.old + first, run.new + first, run.length - first - last


def _side(plan: Plan, starts: Sequence[int], stand_ins: Sequence[list[Node]]) -> list[Node]:
    rows = plan.body.rows
    ends = [0, *(start + len(one) for start, one in zip(starts, stand_ins, strict=True))]
    pieces = list(map(range, ends, [*starts, len(rows)]))
    real = iter(row_nodes(plan, rows.picked([n for piece in pieces for n in piece])))
    nodes = head_nodes(plan)
    for piece, stretch in zip(pieces, [*stand_ins, []], strict=True):
        nodes += islice(real, len(piece))
        nodes += stretch
    return nodes
