"""Reads an edited table by its original's guesses, so that no edit can flip one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import cache, partial
from itertools import compress
from operator import not_
from typing import Any

from docfidelity.core import UnreadableDocument, show, squeeze
from docfidelity.domains.spreadsheet.cells import COMMA, POINT, TEXT, evidence, may_show, values
from docfidelity.domains.spreadsheet.grid import SAMPLE, Body, Grid, Plan, guess
from docfidelity.readers.tables import Row, column_names, read_table

_MOST_PAIRS = 2500  # of columns compared by content; beyond it, only those in one position are
_MOST_CELLS = 2000  # of a column: enough to know it again


def follow(old: Plan, new: Plan, *, in_place: bool = False) -> Plan:
    """Return the plan for the edited table, in which each column has the name of its original.

    A sheet that was edited `in_place` has its header already, and its columns go by their letters.
    """
    new = _with_separator(old, new)
    body = new.body if in_place else _with_header(old.body, new.body)
    own = new if body is new.body else guess(body.grid, body)
    partners = {j: i for i, j in _with_one_letter(old, own)} if in_place else _partners(old, own)
    unknown = (_fresh_name(own, j) for j in range(len(own.names)) if j not in partners)
    fresh = iter(column_names([*old.names, *unknown])[len(old.names) :])
    names = [old.names[partners[j]] if j in partners else next(fresh) for j in range(len(own.names))]
    if old.readings and not body.grid.typed:
        reading = partial(_reading, old, own, _novel_rows(old.body, body))
        how = [reading(partners[j], j) if j in partners else own.readings[j] for j in range(len(names))]
    else:
        how = list(own.readings)
    key = old.key if old.key in names and not _renumbered(old, body, names.index(old.key)) else None
    return own.overruled(names, how, key)


def _fresh_name(plan: Plan, column: int) -> str:
    """A sheet's new column without a title goes by its letter, which other new columns do not change."""
    letters = plan.body.grid.letters
    return f"column{letters[column]}" if letters and not plan.body.titles[column] else plan.names[column]


def _cells(rows: Iterable[Row]) -> set[str]:
    return {squeeze(show(cell)) for row in rows for cell in row.cells} - {""}


def _with_separator(old: Plan, new: Plan) -> Plan:
    before, after = old.body.grid.table, new.body.grid.table
    if not before or not after or before.separator == after.separator:
        return new
    try:
        table = read_table(after.source, before.separator)
    except UnreadableDocument:
        return new
    known = _cells(before.rows[:SAMPLE])
    if len(known & _cells(table.rows[:SAMPLE])) > len(known & _cells(after.rows[:SAMPLE])):
        return guess(Grid(after.source, table.rows, table))
    return new


def _with_header(old: Body, new: Body) -> Body:
    rows = new.grid.filled[: old.start + SAMPLE]
    start, headed = new.start, new.headed
    if old.header:
        titles = _cells([old.header])
        likeness = [len(titles & (own := _cells([row]))) / max(len(titles | own), 1) for row in rows]
        if max(likeness, default=0) > 0.3:
            best = max(range(len(rows)), key=lambda n: (likeness[n], n == old.start - 1))
            start, headed = best + 1, True
        elif new.header and any(row.cells == new.header.cells for row in old.rows[:SAMPLE]):
            start, headed = start - 1, False
        elif len(rows) >= old.start and len(new.grid.filled) == len(old.grid.filled):
            start, headed = old.start, True
    elif not new.header or len(new.rows) != len(old.rows) or new.start != old.start + 1:
        notes = _cells(old.grid.filled[: old.start])
        start, headed = (
            max((n + 1 for n, row in enumerate(rows[: old.start]) if _cells([row]) & notes), default=0),
            False,
        )
        start = old.start if len(new.grid.filled) == len(old.grid.filled) else start
    return new if (start, headed) == (new.start, new.headed) else Body(new.grid, start, headed)


def _partners(old: Plan, new: Plan) -> dict[int, int]:
    """Map the position of each edited column to that of its original."""
    a, b = (list(map(squeeze, plan.body.titles)) for plan in (old, new))
    shared = min(len(a), len(b))
    # Where a ragged row adds columns, nothing has moved.
    if a[:shared] == b[:shared] and old.body.width == new.body.width:
        return {n: n for n in range(shared)}
    partners = (
        {n: n for n in range(shared) if a[n] == b[n] != "" and a.count(a[n]) == b.count(b[n])} if shared < 500 else {}
    )

    @cache
    def bag(side: int, n: int) -> Counter[Any]:
        plan = (old, new)[side]
        cells = plan.body.columns[n][:_MOST_CELLS]
        return Counter(values(cells, plan.readings[n]) if plan.readings else cells)

    def alike(i: int, j: int) -> float:
        x, y = bag(0, i), bag(1, j)
        return (x & y).total() / min(x.total(), y.total()) if x and y else float(len(a) == len(b) and i == j)

    def pair(proposed: Iterable[tuple[int, int]], merit: Callable[[int, int], float]) -> None:
        taken = set(partners.values())
        ranked = sorted((-merit(i, j), abs(i - j), i, j) for i, j in proposed if i not in taken and j not in partners)
        for lack, _, i, j in ranked:
            if lack <= -0.5 and i not in taken and j not in partners:
                partners[j] = i
                taken.add(i)

    by_title: dict[str, list[int]] = {}
    for i, title in enumerate(a):
        by_title.setdefault(title, []).append(i)
    namesakes = [(i, j) for j, title in enumerate(b) for i in by_title.get(title, ())[:SAMPLE]]
    # Two titles that swapped over their unmoved cells are two wrong titles.
    swapped = {
        j for i, j in namesakes if len(a) == len(b) and alike(j, j) > max(alike(i, j), 0.5) and j not in partners
    }
    pair(((i, j) for i, j in namesakes if b[j] and j not in swapped), lambda i, j: 1 + alike(i, j))
    olds, news = sorted(set(range(len(a))) - set(partners.values())), [j for j in range(len(b)) if j not in partners]
    few = len(olds) * len(news) <= _MOST_PAIRS
    pair([(i, j) for i in olds for j in news] if few else zip(olds, news, strict=False), alike)
    pair(((n, n) for n in range(shared) if a[n] == b[n] or not new.body.headed), lambda i, j: 1)
    # A sheet is edited by addresses, so a column with a new title and new values is still the column of its letter.
    pair(_with_one_letter(old, new), lambda i, j: 1)
    return partners


def _with_one_letter(old: Plan, new: Plan) -> list[tuple[int, int]]:
    """Return the two positions of each column that two sheets have under the same letter."""
    olds, news = (dict(zip(plan.body.grid.letters, range(len(plan.names)), strict=False)) for plan in (old, new))
    return [(olds[letter], j) for letter, j in news.items() if letter in olds]


def _novel_rows(old: Body, new: Body) -> list[list[str]]:
    """Return the cells of at least those rows of an edit that its original lacks."""
    before, after = old.grid.table, new.grid.table
    if not (before and after and before.separator == after.separator and old.rows.lines and new.rows.lines):
        return new.rows.cells
    return list(compress(new.rows.cells, map(not_, map(old.line_ranks.get, new.rows.lines))))


def _reading(old: Plan, new: Plan, novel: list[list[str]], i: int, j: int) -> str:
    """Keep the original's reading, unless the whole column was clearly written anew with the other decimal mark."""
    kept = old.readings[i]
    if kept == TEXT:
        return kept
    other = COMMA if kept == POINT else POINT
    if len({plan.body.grid.table.separator for plan in (old, new) if plan.body.grid.table}) == 1:
        # Each cell of the column is among these, which are quicker to come by.
        shared, own = old.body.distinct(j) if j < old.body.breadth else (), (row[j] for row in novel if j < len(row))
        if not (may_show([*shared, *own], other) and evidence(new.body.distinct(j)) == new.readings[j] == other):
            return kept
    cells = new.body.columns[j]
    known = set(values(old.body.columns[i], kept))
    return max((kept, other), key=lambda reading: len(known.intersection(values(cells, reading))))


def _renumbered(old: Plan, new: Body, column: int) -> bool:
    """Whether the key merely counts the rows, and was counted again after some came or went."""
    before = old.body.columns[old.names.index(old.key or "")]
    if (
        len(before) in (0, len(new.rows))
        or not isinstance(before[0], str | Decimal)
        or show(before[0]) not in ("0", "1")
    ):
        return False
    first = int(before[0])
    return all(show(key) == str(n) for keys in (before, new.columns[column]) for n, key in enumerate(keys, first))
