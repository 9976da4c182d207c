"""Positions in the terms that FEN, EPD and PGN share, to check a conversion between them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from docfidelity.core import Node, show
from docfidelity.domains.chess.board import START
from docfidelity.domains.chess.epd import POSITION

_SQUARES = ("board", "turn", "castling", "en_passant")
_CLOCKS = {"halfmoves": ("hmvc", "0"), "number": ("fmvn", "1")}  # each with EPD's name for it, and its default


def across(old: Node, new: Node) -> tuple[list[Node], list[Node]] | None:
    """Tags and operations go, and so may the clocks in EPD. Moves may not, so a game converts to no position."""
    if _format(old) == _format(new):
        return None
    olds, news = list(_positions(old)), list(_positions(new))
    if _format(new) == "epd":
        for before, after in zip(olds, news, strict=False):
            before.fields = {name: value for name, value in before.fields.items() if name in after.fields}
    for node in (*olds, *news):
        node.fields = {name: value for name, value in node.fields.items() if value != _CLOCKS.get(name, "  ")[1]}
    return olds, news


def _format(root: Node) -> str:
    return "pgn" if root.of_kind("game") else "fen" if any(one.get("number") for one in root.children) else "epd"


def _positions(root: Node) -> Iterator[Node]:
    for node in root.children:
        if node.kind == "position":
            yield _position(dict(node.fields), node)
        elif node.kind == "game" and (start := POSITION.match(show(node.get("FEN") or START))):
            yield _position(start.groupdict(), node)
            yield from (move.replace() for move in node.children)
        elif node.kind != "comment":
            yield node.replace()


def _position(stated: dict[str, Any], origin: Node) -> Node:
    fields = {name: stated.get(name) for name in _SQUARES} | {"castling": "".join(sorted(stated["castling"] or ""))}
    clocks = {name: show(stated.get(name) or stated.get(other)) for name, (other, _) in _CLOCKS.items()}
    return Node("position", fields | {name: clock for name, clock in clocks.items() if clock}, span=origin.span)
