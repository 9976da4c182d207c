"""Crystal structures of small molecules and minerals: CIF and magnetic CIF.

The order of items, of columns and of the rows of site and geometry tables carries no meaning. Nor do the case of tags,
quoting, or the spelling of numbers and symmetry operators. Another cell setting or an equivalent position is a change.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from docfidelity.core import VALUE, Breach, Difference, Format, Node, Severity, Source, Value, remembered
from docfidelity.readers import cif
from docfidelity.readers.cif import Measured, scalar, unquote

_OPERATORS = ("space_group_symop", "symmetry_equiv_pos")
_MAGNETIC = ("space_group_symop_magn_operation", "space_group_symop_magn_centering")
_KEYED = {
    "atom_site": "label",
    "atom_site_aniso": "label",
    "atom_site_moment": "label",
    "atom_type": "symbol",
    **dict.fromkeys(
        ("geom_bond", "geom_angle", "geom_torsion", "geom_hbond", "geom_contact"), "atom_site_label_|site_symmetry_"
    ),
    **dict.fromkeys(("refln", "exptl_crystal_face", "diffrn_standard_refln"), "index_"),
    **dict.fromkeys((*_OPERATORS, *_MAGNETIC), "id"),
}
"""The loops whose rows have no order, and how the columns of their keys begin."""
_CATEGORY = re.compile(
    f"_({'|'.join(sorted([*_KEYED, 'publ_author', 'citation_author'], key=len, reverse=True))})(?:_|$)"
)
_OLD_COLUMNS = {"_symmetry_equiv_pos_as_xyz": "operation_xyz", "_symmetry_equiv_pos_site_id": "id"}
_TERM = re.compile(
    r"([+-]?)(?:([0-9]{1,9}/[1-9][0-9]{0,8}|[0-9]{1,9}\.?[0-9]{0,20}|\.[0-9]{1,20})\*?)?(m?[xyz][0-9]?)?"
)
_CODE = re.compile(r"([0-9]{1,6})(?:[_ ]([0-9]{3}))?")
_CRITICAL = re.compile(
    r"""
    _cell_(?:length|angle)_[a-z]+$  # the cell
    |_space_group(?!_crystal_system)|_symmetry_(?:space_group|int_tables|equiv_pos)  # the symmetry
    |_atom_site(?:_type_symbol|_(?:fract|cartn)_[xyz]|_occupancy)?$  # what each atom is, and where
    """,
    re.VERBOSE,
)
_CELL = [f"_cell_{name}" for name in ("length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma")]
_VOLUME_SLACK = 0.002  # rounding of the printed cell explains less than this share


class _Reader(cif.Reader):
    def tag(self, written: str) -> str:
        # The current dictionary writes _cell.length_a for _cell_length_a.
        return written.lower().replace(".", "_")

    def category(self, tags: Sequence[str]) -> str:
        known = Counter(match[1] for tag in sorted(tags) if (match := _CATEGORY.match(tag)))
        return known.most_common(1)[0][0] if known else super().category(tags)

    def column(self, category: str, tag: str) -> str:
        return _OLD_COLUMNS.get(tag) or super().column(category, tag)

    def converter(self, tag: str) -> Callable[[str], Value]:
        if tag.endswith(("xyz", "_algebraic")):
            return _operator
        return _symmetry_code if tag.startswith("_geom") and "site_symmetry" in tag else super().converter(tag)

    def finish(self, block: Node) -> None:
        cited = any(name for _, name, _ in _citations(block, "site_symmetry_"))
        for table in block.children:
            if table.kind == "table" and table.label in _KEYED and table.children:
                starts = tuple(_KEYED[table.label].split("|"))
                key = tuple(sorted(name for name in table.children[0].fields if name.startswith(starts)))
                # Operators without ids are cited by their places.
                table.ordered = cited and not key and table.label in _OPERATORS
                for row in table.children:
                    row.key = key or None


def _operator(written: str) -> Value:
    """Write each axis of a symmetry operator with its variables in order and its translation last."""
    axes = [_axis(axis) for axis in "".join(unquote(written).lower().split()).split(",")]
    return ",".join(axes) if all(axes) else scalar(written)


@remembered
def _axis(axis: str) -> str:
    """Return nothing for an axis that is no sum of terms."""
    terms: dict[str, Fraction] = {}
    for text in re.split(r"(?<=.)(?=[+-])", axis):
        if not (term := _TERM.fullmatch(text)) or not (term[2] or term[3]):
            return ""
        name = term[3] or "~"
        terms[name] = terms.get(name, 0) + Fraction(term[1] + (term[2] or "1"))
    words = [
        f"{'-' if size < 0 else '+'}{abs(size) if abs(size) != 1 or name == '~' else ''}{name.strip('~')}"
        for name, size in sorted(terms.items())
        if size
    ]
    return "".join(words).removeprefix("+") or "0"


def _symmetry_code(written: str) -> Value:
    """Read 2, 2_555 and '2 555' alike: 555 is no translation."""
    if match := _CODE.fullmatch(unquote(written).strip()):
        return match[1] if match[2] in (None, "555") else f"{match[1]}_{match[2]}"
    return scalar(written)


def _citations(block: Node, start: str) -> Iterator[tuple[Node, str, Any]]:
    """Yield the row, the column and the value wherever a geometry table fills a column that begins so."""
    for name, rows in cif.tables(block).items():
        if name.startswith("geom_") and rows:
            columns = [column for column in rows[0].fields if column.startswith(start)]
            for row in rows:
                yield from ((row, c, v) for c in columns if (v := row.fields.get(c, ".")) not in cif.NULL)


def _sniff(source: Source) -> float:
    return 0.9 if cif.looks_like_cif(source) else 0


def _grade(difference: Difference) -> Severity | None:
    if not (tag := cif.subject(difference)):
        return None
    if difference.renamed and difference.node.label in _OPERATORS and difference.after in _OPERATORS:
        return Severity.MINOR
    if difference.node.kind == "line":
        return Severity.MAJOR
    if difference.field and _size(difference.before) == _size(difference.after):
        return Severity.MAJOR
    # Without a type symbol, the label names the element.
    if tag == "_atom_site_label" and "type_symbol" not in difference.node.fields:
        elements = {re.sub(r"[^A-Za-z].*", "", str(label)) for label in (difference.before, difference.after)}
        return Severity.CRITICAL if len(elements) > 1 else Severity.MAJOR
    return Severity.CRITICAL if _CRITICAL.match(tag) else Severity.MAJOR


def _size(value: Any) -> Any:
    return value.value if isinstance(value, Measured) else value


def _validate(root: Node) -> Iterator[Breach]:
    for block in cif.blocks(root):
        yield from cif.syntax_breaches(block)
        yield from _sites(block)
        yield from _volume(block)
        tables = cif.tables(block)
        operators = next((tables[name] for name in _OPERATORS if name in tables), ())
        ids = {row.fields.get("id", str(n)) for n, row in enumerate(operators, 1)}
        for row, _, code in _citations(block, "site_symmetry_") if ids else ():
            if str(code).partition("_")[0] not in ids:
                yield Breach("operator-is-defined", f"the symmetry code {code} names no operator", row)


def _sites(block: Node) -> Iterator[Breach]:
    tables, labels = cif.tables(block), set()
    for row in tables.get("atom_site", ()):
        label, occupancy = row.fields.get("label"), _size(row.fields.get("occupancy"))
        if label is not None and label in labels:
            yield Breach("label-is-unique", f"two sites have the label {label}", row)
        labels.add(label)
        if isinstance(occupancy, Decimal) and not 0 <= occupancy <= 1:
            yield Breach("occupancy-in-range", f"the occupancy of {label} is not between 0 and 1", row)
    tensors = [(row, "label", row.fields.get("label")) for row in tables.get("atom_site_aniso", ())]
    for row, _, label in (*tensors, *_citations(block, "atom_site_label_")) if labels - {None} else ():
        if label is not None and label not in labels:
            labels.add(label)
            yield Breach("site-is-defined", f"no site has the label {label}", row)


def _volume(block: Node) -> Iterator[Breach]:
    items = {node.name: node for node in block.children if node.kind == "item"}
    values: list[Any] = [
        _size(items[tag].fields.get(VALUE)) if tag in items else None for tag in (*_CELL, "_cell_volume")
    ]
    if all(isinstance(value, Decimal) and 0 < value < 10**12 for value in values):
        a, b, c, *angles, stated = map(float, values)
        x, y, z = (math.cos(math.radians(angle)) for angle in angles)
        volume = a * b * c * math.sqrt(max(0, 1 - x * x - y * y - z * z + 2 * x * y * z))
        written = items["_cell_volume"].fields[VALUE]
        slack = 3 * float(written.uncertainty) if isinstance(written, Measured) else 0
        if abs(volume - stated) > _VOLUME_SLACK * stated + max(slack, 0.5):
            message = f"the volume is given as {written}, but the cell encloses {volume:.1f}"
            yield Breach("volume-matches-cell", message, items["_cell_volume"], about=block.get("name") or "")


DOMAIN = Format(
    "crystal",
    lambda source: _Reader(source).read(),
    minor={"*.@aliases"},
    grade=_grade,
    review=cif.review,
    sniff=_sniff,
    validate=_validate,
    align=cif.align,
)
