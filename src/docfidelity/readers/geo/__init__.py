"""Positions on the Earth, how far one has moved, and conversions between the formats that hold them."""

from docfidelity.readers.geo.conversion import across
from docfidelity.readers.geo.positions import fold_axes, grade_move, range_breaches, range_fault

__all__ = ["across", "fold_axes", "grade_move", "range_breaches", "range_fault"]
