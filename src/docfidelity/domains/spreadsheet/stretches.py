"""Finds the long stretches of rows that an edit left alone, so that they need not be read or matched."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import count, groupby, pairwise, repeat
from operator import sub
from typing import NamedTuple

from docfidelity.core import Node, number
from docfidelity.domains.spreadsheet.cells import values
from docfidelity.domains.spreadsheet.grid import Plan, has_gaps, head_nodes, row_nodes

_MANY = 100  # stretches, from which on the rows beside them take longer to read than all keys do
_RESPELLABLE = re.compile(r"\n(?:[-+.0]|[0-9]++[.eE])")


class _Run(NamedTuple):
    """Rows that follow each other in both tables."""

    old: int
    new: int
    length: int
    gap: int
    """How many rows without a twin stand before it."""


def build_both(old: Plan, new: Plan) -> tuple[list[Node], list[Node]] | None:
    """Return what `build` would for each side, but with one stand-in for all the rows in the middle of a stretch.

    It is repeated, so positions and weights stay right. None means that the tables do not allow it.
    """
    a, b = old.body.grid.table, new.body.grid.table
    if not a or not b or (a.separator, a.spaced) != (b.separator, b.spaced):
        return None
    if (old.names, old.readings, old.key) != (new.names, new.readings, new.key) or has_gaps(old) or has_gaps(new):
        return None
    runs = _runs(old, new) if _keys_stand_apart(old) else []
    stretches = list(_stretches(runs))
    if not stretches:
        return None
    before = _Side(old, [(run.old, run.length) for run in runs])
    after = _Side(new, [(run.new, run.length) for run in runs])
    by_text = len(stretches) >= _MANY and _twins_are_unique(old, before, after)
    stand_ins = [[Node("row", {"@stretch": n})] * length for n, (_, _, length) in enumerate(stretches)]
    return (
        before.nodes([stretch[0] for stretch in stretches], stand_ins, by_text=by_text),
        after.nodes([stretch[1] for stretch in stretches], stand_ins, by_text=by_text),
    )


class _Side:
    """The rows of one table, given the start and the length of each run there."""

    def __init__(self, plan: Plan, runs: Sequence[tuple[int, int]]) -> None:
        self._plan = plan
        self.changed = self._read(_outside(runs, len(plan.body.rows)))
        """The rows that have no twin, by their positions."""

    def _read(self, positions: Sequence[int]) -> dict[int, Node]:
        return dict(zip(positions, row_nodes(self._plan, self._plan.body.rows.picked(positions)), strict=True))

    def nodes(self, starts: Sequence[int], stand_ins: Sequence[list[Node]], *, by_text: bool) -> list[Node]:
        """Return the table's children. With `by_text`, a row that has a twin holds its text and not its cells."""
        body = self._plan.body
        stretches = list(zip(starts, map(len, stand_ins), strict=True))
        twins = [n for n in _outside(stretches, len(body.rows)) if n not in self.changed]
        if by_text:
            lines, rows = body.lines, body.rows
            beside = {n: Node("row", {"@text": lines[n]}, (), (rows.starts[n], rows.ends[n])) for n in twins}
        else:
            beside = self._read(twins)
        placed = {n: [node] for n, node in (self.changed | beside).items()} | dict(zip(starts, stand_ins, strict=True))
        nodes = head_nodes(self._plan)
        for n in sorted(placed):
            nodes += placed[n]
        return nodes


def _outside(runs: Sequence[tuple[int, int]], total: int) -> list[int]:
    """Return the positions that lie in none of some runs, each a start and a length."""
    positions: list[int] = []
    done = 0
    for start, length in (*runs, (total, 0)):
        positions += range(done, start)
        done = start + length
    return positions


def _twins_are_unique(old: Plan, before: _Side, after: _Side) -> bool:
    """Whether the keys show that a row with a twin means the same as that and no other, however it is spelt."""
    if not old.key:
        return False
    column = old.names.index(old.key)
    keys = values(old.body.columns[column], old.readings[column])
    gained = {row.get(old.key) for row in after.changed.values()} - {keys[n] for n in before.changed}
    return len(known := set(keys)) == len(keys) and known.isdisjoint(gained)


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


def _stretches(runs: Sequence[_Run]) -> Iterator[tuple[int, int, int]]:
    """Yield the start on each side, and the length, of the middle of each long run.

    A run keeps more real rows than its two gaps hold, so the changed rows can never outweigh it and make it the one
    that moved. The rows next to a change are thereby real too, and give it its place.
    """
    kept: list[_Run] = []
    for run in runs:
        gap = run.gap
        while kept and kept[-1].length <= kept[-1].gap + gap + 2:
            gap += kept.pop().gap
        kept.append(run if gap == run.gap else run._replace(gap=gap))
    for run, following in pairwise(kept):
        yield run.old + run.gap + 1, run.new + run.gap + 1, run.length - run.gap - 1 - max(following.gap, 1)
