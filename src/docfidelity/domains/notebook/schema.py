"""The rules of nbformat 4 on which members an object has, and of what form they are."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal

from docfidelity.core import VALUE, Breach, Node, show
from docfidelity.domains.notebook.strings import pieces
from docfidelity.readers.data import ARRAY, NULL, OBJECT, member

_Test = Callable[[Node], bool]
FIRST_WITH_IDS = 5
_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")


def _string(node: Node) -> bool:
    return type(node.fields.get(VALUE)) is str


def _text(node: Node) -> bool:
    return pieces(node) is not None


def _object(node: Node) -> bool:
    return node.kind == OBJECT


def _array(node: Node) -> bool:
    return node.kind == ARRAY


def _count(node: Node) -> bool:
    value = node.fields.get(VALUE)
    return value is NULL or (isinstance(value, Decimal) and value >= 0 and value == value.to_integral_value())


def _bundle(node: Node) -> bool:
    return _object(node) and all(_text(part) or (part.name or "").endswith("json") for part in node.children)


def _cell_metadata(node: Node) -> bool:
    tags = member(node, "tags")
    return _object(node) and (tags is None or (_array(tags) and _text(tags)))


def _metadata(node: Node) -> bool:
    needs = {"kernelspec": ("name", "display_name"), "language_info": ("name",)}
    parts = ((member(node, name), keys) for name, keys in needs.items())
    return _object(node) and all(member(part, key) for part, keys in parts if part for key in keys)


def _id(node: Node) -> bool:
    return _string(node) and _ID.fullmatch(node.fields[VALUE]) is not None


_NOTEBOOK = {"cells": _array, "metadata": _metadata, "nbformat": _count, "nbformat_minor": _count}
_PROSE = {"cell_type": _string, "metadata": _cell_metadata, "source": _text}
_CELLS: dict[str, Mapping[str, _Test]] = {
    "code": {**_PROSE, "outputs": _array, "execution_count": _count},
    "markdown": {**_PROSE, "attachments": _object},
    "raw": {**_PROSE, "attachments": _object},
}
_DISPLAY = {"output_type": _string, "data": _bundle, "metadata": _object}
_OUTPUTS: dict[str, Mapping[str, _Test]] = {
    "display_data": _DISPLAY,
    "execute_result": {**_DISPLAY, "execution_count": _count},
    "stream": {"output_type": _string, "name": _string, "text": _text},
    "error": {"output_type": _string, "ename": _string, "evalue": _string, "traceback": _array},
}


def schema_breaches(data: Node) -> Iterator[Breach]:
    cells, minor = member(data, "cells"), data.get("nbformat_minor")
    if cells is None:
        return
    yield from _check(data, _NOTEBOOK, "the notebook")
    ids = {"id": _id} if isinstance(minor, Decimal) and minor >= FIRST_WITH_IDS else {}
    seen = set()
    for cell in cells.children:
        members = _CELLS.get(show(cell.get("cell_type")))
        yield from _check(cell, members and {**members, **ids}, "a cell")
        if (name := cell.get("id")) in seen:
            yield Breach("unique-id", f"the cell id {show(name)!r} is used twice", cell)
        seen.update([name] if name is not None else [])
        outputs = member(cell, "outputs")
        for output in outputs.children if outputs else ():
            yield from _check(output, _OUTPUTS.get(show(output.get("output_type"))), "an output")


def _check(node: Node, members: Mapping[str, _Test] | None, what: str) -> Iterator[Breach]:
    if members is None:
        yield Breach("schema", f"{what} is of no known type", node)
        return
    present = {part.name for part in node.children} if node.kind == OBJECT else set()
    for name in members:
        if name not in present and name != "attachments":
            yield Breach("schema", f"{what} lacks {name!r}", node)
    for part in node.children:
        if (test := members.get(part.name or "")) is None:
            yield Breach("schema", f"{what} may not have {part.name!r}", part)
        elif not test(part):
            yield Breach("schema", f"the {part.name!r} of {what} is not of the right form", part)
