"""Chess: PGN games, and FEN and EPD positions.

A move is the move that it makes on the board, however it is spelled. Wrapping, the order of tags, optional move
numbers, true check signs and the two ways to write a glyph carry no meaning.

The board is our own, because python-chess is under the GPL and gives no positions in the text.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from docfidelity.core import (
    Breach,
    ChangeKind,
    Difference,
    Format,
    Node,
    Severity,
    Source,
    grouped,
    squeeze,
    tell_with_field,
)
from docfidelity.domains.chess import epd, pgn
from docfidelity.domains.chess.board import START
from docfidelity.domains.chess.conversion import across

_TAG = re.compile(r'^\[(?:Event|Site|White|Black|Result|FEN|Date) +".*"\]', re.MULTILINE)
_MOVES = re.compile(r'(?>\s*+\[\w+ ".*"\])*+\s*1\. ?(?:[a-h][34]|N[acfh]3) +(?:[a-h][56]|N[acfh]6) +2\.')
_FEN = re.compile(r"(?>\s*+[#%;].*\n)*+\s*(?:[1-8KQRBNPkqrbnp]{1,8}/){7}[1-8KQRBNPkqrbnp]{1,8} [wb] ")
_EVALUATION = re.compile(r"\[%eval\s[^\]]*")
_USUAL = {"Variant": "Standard", "FEN": START}
_ROSTER = ("White", "Black", "Event", "Round", "Date")


def _read(source: Source) -> Iterator[Node]:
    positions = source.suffix in (".fen", ".epd") or _FEN.match(source.head)
    return epd.read(source) if positions and not _TAG.search(source.head) else pgn.read(source)


def _sniff(source: Source) -> float:
    head = source.head
    if len(_TAG.findall(head)) >= 2 and head.lstrip()[0] in "[%;{":
        return 0.95
    return 0.8 if _MOVES.match(head) or _FEN.match(head) else 0


def _validate(root: Node) -> Iterator[Breach]:
    for node in root.children:
        for rule, message, span in node.find_note(pgn.Faults) or ():
            yield Breach(rule, message, node, span=span, warning=rule in ("move-number", "sign-true"))


def _grade(difference: Difference) -> Severity | None:
    if difference.field in ("comment", "afterword"):
        before, after = (_EVALUATION.findall(text or "") for text in (difference.before, difference.after))
        return Severity.MINOR if before == after else Severity.MAJOR
    if difference.field in _USUAL and {difference.before, difference.after} == {None, _USUAL[difference.field]}:
        return Severity.MINOR
    if (
        difference.node.kind == "game"
        and difference.before
        and difference.after
        and squeeze(difference.before) == squeeze(difference.after)
    ):
        return Severity.MINOR
    if difference.field not in ("number", "sign") and difference.place.ancestor("variation"):
        return Severity.MAJOR
    return None


def _fold_tags(differences: list[Difference]) -> None:
    """A result is written twice, and players who trade sides change two tags."""
    tell_with_field(differences, "result", cause="Result")
    for group in grouped(differences, lambda one: one.node if one.node.kind == "game" else None).values():
        tags = {one.field: one for one in group}
        if (white := tags.get("White")) and (black := tags.get("Black")) and white.before == black.after:
            white.absorb([black], "the players trade sides").severity = Severity.CRITICAL


def _fold_later_moves(differences: list[Difference]) -> None:
    """Another move or start position alters what the later numbers, signs and origins would have to be."""
    for group in grouped(differences, lambda one: one.place.ancestor("game")).values():
        cause = None
        for difference in sorted(group, key=lambda one: one.old.position):
            if cause and _unchanged_as_written(difference):
                cause.absorb([difference], counted=False)
            elif difference.field in ("san", "FEN", "Variant", None):
                cause = difference
            elif difference.field in ("number", "sign") and difference.kind is ChangeKind.INSERTED:
                difference.message = f"the {difference.field} {difference.after} is wrong for this move"


def _unchanged_as_written(difference: Difference) -> bool:
    old, new = (side.node and side.node.find_note(pgn.Written) for side in (difference.old, difference.new))
    field = str(difference.field)
    return bool(old and new and field in pgn.Written._fields and getattr(old, field) == getattr(new, field))


DOMAIN = Format(
    "chess",
    _read,
    critical={"move.san", "move:moved", "move:relocated", "game.result", "game.Result", "game.FEN", "game.Variant"}
    | {f"position.{name}" for name in ("board", "turn", "castling", "en_passant", "bm", "am")},
    major={"word", "game.White", "game.Black", "game.WhiteElo", "game.BlackElo"},
    minor={"game.*", "game:moved", "position:moved", "move.number", "move.sign"}
    | {f"position.c{n}" for n in range(10)},
    grade=_grade,
    review=(_fold_tags, _fold_later_moves),
    pair_by={"game": [lambda game: tuple(map(game.fields.get, _ROSTER))]},
    sniff=_sniff,
    validate=_validate,
    across=across,
)
