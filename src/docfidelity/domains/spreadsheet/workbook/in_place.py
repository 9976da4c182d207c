"""Tells an edit that wrote or cleared cells from one that moved rows or columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from docfidelity.core import Value

_Values = Mapping[int, Mapping[int, Value]]
"""The content of a sheet, by row and column."""

_MOST_BY_CHANCE = 0.25  # of the changed values. Where rows or columns move, nearly all of them turn up again


def is_edited_in_place(old: _Values, new: _Values) -> bool:
    """Whether the values that left their cells are gone, and have not turned up in others."""
    if old.keys() - new.keys() and new.keys() - old.keys():
        return False  # the new row may be the lost one, edited
    gone, come = _displaced(old, new), _displaced(new, old)
    return (gone & come).total() <= _MOST_BY_CHANCE * min(gone.total(), come.total())


def _displaced(values: _Values, others: _Values) -> Counter[Value]:
    """Count the values of one sheet that the other does not have in the same cell."""
    rows = ((row, others.get(number, {})) for number, row in values.items())
    return Counter(
        value for row, other in rows if row != other for column, value in row.items() if other.get(column) != value
    )
