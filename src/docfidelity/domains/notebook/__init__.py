"""Jupyter notebooks. A code cell is compared as Python, and a Markdown cell as Markdown. Nothing is run.

The layout of the JSON, how a text is cut into strings, and an upgrade within version 4 carry no meaning. Counters and
outputs that a new run could change are minor. nbformat is not used: it has no positions, and invents and drops content.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import unquote

from docfidelity.core import (
    Breach,
    ChangeKind,
    Difference,
    Excerpt,
    Format,
    Node,
    Range,
    Seams,
    Severity,
    Source,
    as_original,
    newly_read,
    tell_as_one,
)
from docfidelity.domains.notebook.conversion import across
from docfidelity.domains.notebook.schema import schema_breaches
from docfidelity.domains.notebook.sources import LINES, MARKDOWN, PYTHON, words_of
from docfidelity.domains.notebook.tree import Cell, Notebook, in_file_order, read_notebook
from docfidelity.readers import markdown, python
from docfidelity.readers.placeholders import tell_placeholders
from docfidelity.readers.prose import reflow

_ATTACHMENT = re.compile(r"""(?<=[("'<\s])attachment:([^\s)"'>]+)""")
_TEXT = "source"
_SHOWN = 60  # characters of a cell in a message
_BOUND_BY_IPYTHON = ("display", "In", "Out", "__", "___", "*")  # with `*`, an unbound name is only a warning


def _read_like(source: Source, original: Node) -> Node:
    return read_notebook(source, original.note(Notebook))


def _sniff(source: Source) -> float:
    is_object = source.head.lstrip().startswith("{") and re.search(r'"(?:cells|worksheets)"\s*:\s*\[', source.head)
    return 0.8 if is_object and re.search(r'"nbformat"\s*:\s*\d', source.text) else 0.0


def _source(cell: Node) -> str | None:
    note = as_original(cell).find_note(Cell)
    return note.content.text.text if note else None


def _align_cells(old: Node, new: Node) -> tuple[Node, Node]:
    """Two sources that were not read alike, as when one is no Python any more, are compared as text."""
    before, after = old.note(Cell).content, new.note(Cell).content
    if before.form == after.form == MARKDOWN:
        left, right = markdown.align(before.root, after.root)
        return _with_source(old, left), _with_source(new, right)
    if before.form != after.form and before.text.text and after.text.text:
        return _as_text(old), _as_text(new)
    return old, new


def _with_source(cell: Node, source: Node) -> Node:
    return cell.restated(children=in_file_order([*source.children, *cell.note(Cell).rest]))


def _as_text(cell: Node) -> Node:
    content, rest = cell.note(Cell)
    weight = cell.weight + sum(node.weight for node in content.root.walk())
    return cell.restated(fields={**cell.fields, _TEXT: words_of(content.text)}, children=rest, weight=weight)


def _form(difference: Difference) -> str:
    cell = difference.place.ancestor("cell")
    note = cell.find_note(Cell) if cell else None
    return note.content.form if note else LINES


def _grade(difference: Difference) -> Severity | None:
    node = difference.node
    if node.kind == "output":
        return Severity.MAJOR if difference.kind is ChangeKind.DELETED else Severity.MINOR
    if node.kind == "cell" and difference.field is None:
        is_lost = difference.kind is ChangeKind.DELETED and any(node.walk("function", "class"))
        return Severity.CRITICAL if is_lost else Severity.MAJOR
    if difference.field == _TEXT:
        return Severity.CRITICAL
    if node.kind == "line":
        cell = difference.place.ancestor("cell")
        return Severity.CRITICAL if cell and cell.get("type") == "code" and node.weight == 1 else Severity.MAJOR
    return python.grade(difference)


def _review(differences: list[Difference]) -> list[Difference]:
    python.review([one for one in differences if _form(one) == PYTHON and one.node.kind != "output"])
    reflow.review([one for one in differences if _form(one) == MARKDOWN])
    for difference in differences:
        if difference.node.kind == "cell" and difference.field is None and not difference.replaces:
            first_line = (_source(difference.node) or "").strip().partition("\n")[0]
            difference.message = f"cell {difference.kind}: {first_line[:_SHOWN]!r}"
        elif difference.field == "lacks" and difference.after:
            difference.message = f"the cell lacks {' and '.join(map(repr, difference.after))}"
        elif difference.field == _TEXT:
            difference.field = None  # no path names that field, so the change is the cell's
    return tell_as_one(differences, lambda one: one.node if one.replaces else None, counted=False)


def _validate(root: Node) -> Iterator[Breach]:
    yield from schema_breaches(root.note(Notebook).data)
    cells = root.of_kind("cell")
    for cell in newly_read(cells):
        content = cell.note(Cell).content
        if content.fault:
            yield Breach("syntax", f"a cell is no Python: {content.fault[0]}", cell, span=content.fault[1], about="")
        attached = {attachment.fields["name"] for attachment in cell.of_kind("attachment")}
        for link in _ATTACHMENT.finditer(content.text.text) if content.form == MARKDOWN else ():
            if attached.isdisjoint((link[1], unquote(link[1]))):
                span = content.text.place(link.span())
                yield Breach("attachment-exists", f"the cell has no attachment {link[1]!r}", cell, span=span)
    yield from python.unbound(root, _names(cells))


def _names(cells: list[Node]) -> python.Names:
    """Return the names that any cell binds, and the first use of each other one."""
    contents = [as_original(cell).note(Cell).content for cell in cells]
    bound = dict.fromkeys(_BOUND_BY_IPYTHON, 0)
    for content in contents:
        bound.update(content.names.bound if content.names else ())
    used: dict[str, Range] = {}
    for cell, content in zip(cells, contents, strict=True):
        for name, (start, end) in content.names.used.items() if content.names else ():
            if name not in bound and name not in used:
                shift = cell.extent()[0] - as_original(cell).extent()[0]
                used[name] = content.locate(start) + shift, content.locate(end) + shift
    return python.Names(bound, used, set())


def _has_seams(node: Node) -> bool:
    notebook = node.find_note(Notebook)
    return notebook is not None and not notebook.is_upgraded and not node.of_kind("worksheet")


def _is_whole(root: Node, original: Node, excerpt: Excerpt) -> bool:
    """Whether the cells that were left out bear on nothing: the version is as it was, and no id repeats."""
    ids = [name for cell in root.of_kind("cell") if (name := as_original(cell).fields.get("id")) is not None]
    return root.note(Notebook).minor == original.note(Notebook).minor and len(set(ids)) == len(ids)


DOMAIN = Format(
    "notebook",
    read_notebook,
    like=_read_like,
    critical={*python.CRITICAL, "section", "paragraph", "table", "code"},
    major={*python.MAJOR, *markdown.MAJOR},
    minor={*markdown.MINOR, "cell.id"},
    grade=_grade,
    review=(_review, tell_placeholders),
    sniff=_sniff,
    validate=_validate,
    seams=Seams(within=_has_seams, at=lambda node, text: node.kind == "cell", complete=_is_whole),
    pair_by={"cell": ["id", _source]},
    align_pairs={"cell": _align_cells},
    across=across,
)
