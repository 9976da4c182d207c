"""The rules of chess and Chess960: enough to resolve a written move and to tell whether it is legal.

Squares count from a1 = 0 to h8 = 63. White's pieces are capitals.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from docfidelity.core import remembered

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"

_NAMES = [file + rank for rank in "12345678" for file in "abcdefgh"]
_SQUARES = {name: square for square, name in enumerate(_NAMES)}
_MOVE = re.compile(r"([KQRBNP]?)([a-h]?)([1-8]?)[-]?([x:]?)([a-h][1-8])(?:[=/(]?([QRBNqrbn])\)?)?")
_FIGURINES = str.maketrans("♔♕♖♗♘♙♚♛♜♝♞♟×–", "KQRBNPKQRBNPx-")


def _rays(steps: list[tuple[int, int]], reach: int) -> list[list[list[int]]]:
    def ray(x: int, y: int, dx: int, dy: int) -> list[int]:
        places = ((x + dx * n, y + dy * n) for n in range(1, reach + 1))
        return [8 * b + a for a, b in places if 0 <= a < 8 and 0 <= b < 8]

    return [[squares for step in steps if (squares := ray(square % 8, square // 8, *step))] for square in range(64)]


_STRAIGHT, _SLANTED = [(0, 1), (1, 0), (0, -1), (-1, 0)], [(1, 1), (1, -1), (-1, 1), (-1, -1)]
_REACH = {
    "R": _rays(_STRAIGHT, 7),
    "B": _rays(_SLANTED, 7),
    "Q": _rays(_STRAIGHT + _SLANTED, 7),
    "K": _rays(_STRAIGHT + _SLANTED, 1),
    "N": _rays([(x, y) for x in (-2, -1, 1, 2) for y in (-2, -1, 1, 2) if abs(x) != abs(y)], 1),
}


def _lines_of_attack(square: int, white: bool) -> list[list[tuple[int, str]]]:
    """Return the rays from a square, each place with the pieces of that side that would attack it from there."""
    lines = [[(ray[0], "N")] for ray in _REACH["N"][square]]
    for piece in "RB":
        for first, *rest in _REACH[piece][square]:
            pawn = "P" if piece == "B" and (first < square) == white else ""
            lines.append([(first, f"{piece}QK{pawn}"), *((place, f"{piece}Q") for place in rest)])
    return lines if white else [[(place, pieces.lower()) for place, pieces in line] for line in lines]


_ATTACKS = [[_lines_of_attack(square, white) for square in range(64)] for white in (False, True)]


def _attacked(squares: Sequence[str], square: int, by_white: bool) -> bool:
    for line in _ATTACKS[by_white][square]:
        for place, pieces in line:
            if piece := squares[place]:
                if piece in pieces:
                    return True
                break
    return False


class Written(NamedTuple):
    """A move as far as it can be read without a board."""

    text: str
    piece: str = ""
    file: str = ""
    rank: str = ""
    target: int = -1
    promotion: str = ""


@lru_cache(maxsize=8192)
def read_move(text: str) -> Written:
    text = text.translate(_FIGURINES)
    if (castling := text.upper().replace("0", "O").replace("-", "")) in ("OO", "OOO"):
        return Written("-".join(castling), "O")
    if not (match := _MOVE.fullmatch(text)):
        return Written("--" if text in ("Z0", "0000") else text)
    piece, file, rank, takes, target, promotion = match.groups("")
    plain = f"{piece.strip('P')}{file}{rank}{takes and 'x'}{target}{promotion and '='}{promotion.upper()}"
    return Written(plain, piece or ("" if file and rank else "P"), file, rank, _SQUARES[target], promotion.upper())


class Position(NamedTuple):
    squares: tuple[str, ...]
    white: bool
    rooks: frozenset[int]
    """Those that may still castle."""
    passed: int = -1
    """The square that a pawn has just stepped over."""

    @remembered
    def play(self, move: Written) -> tuple[str, Position] | None:
        """Return the move's shortest spelling and the position after it, or None if it is illegal or ambiguous."""
        if move.piece == "O":
            return self._castle(move.text)
        if move.target < 0:
            return ("--", Position(self.squares, not self.white, self.rooks)) if move.text == "--" else None
        _, piece, file, rank, target, promotion = move
        if not piece:
            piece = self.squares[origin := _SQUARES[file + rank]].upper() or "P"
            if piece == "K" and origin % 8 == 4 and abs(target - origin) == 2:
                return self._castle("O-O" if target > origin else "O-O-O")
        if bool(promotion) != (piece == "P" and not 8 <= target < 56):
            return None
        options = self._options(piece, target, promotion)
        name = _NAMES[target]
        file = file or (name[0] if piece == "P" else "")
        meant = [one for one in options if file in _NAMES[one[0]] and rank in _NAMES[one[0]]]
        if len(meant) != 1:
            return None
        origin, squares = meant[0]
        rooks, source = self.rooks, _NAMES[origin]
        if rooks and (piece == "K" or origin in rooks or target in rooks):
            rooks = frozenset(r for r in rooks - {origin, target} if piece != "K" or (r < 8) != self.white)
        if piece == "P":
            text = (name if source[0] == name[0] else f"{source[0]}x{name}") + (promotion and f"={promotion}")
            passed = (origin + target) // 2 if abs(origin - target) == 16 else -1
            return text, Position(tuple(squares), not self.white, rooks, passed)
        if rivals := "".join([_NAMES[other] for other, _ in options if other != origin]):
            piece += source[0] if source[0] not in rivals else source[1] if source[1] not in rivals else source
        return f"{piece}x{name}" if self.squares[target] else piece + name, Position(
            tuple(squares), not self.white, rooks
        )

    def in_check(self) -> bool:
        return self._exposed(self.squares)

    def is_mate(self) -> bool:
        return self.in_check() and not any(self._options(p, target, "") for target in range(64) for p in "KPNBRQ")

    def _exposed(self, squares: Sequence[str]) -> bool:
        return _attacked(squares, squares.index("K" if self.white else "k"), not self.white)

    def _options(self, piece: str, target: int, promotion: str) -> list[tuple[int, list[str]]]:
        """Return each square from which such a piece can legally go to the target, with the board afterwards."""
        squares, white = self.squares, self.white
        if (taken := squares[target]) and (taken.isupper() == white or taken in "Kk"):
            return []
        own, options = piece if white else piece.lower(), []
        for origin in self._pawn_origins(target) if piece == "P" else self._nearest(piece, target):
            if squares[origin] == own:
                after = list(squares)
                after[origin], after[target] = "", (promotion if white else promotion.lower()) or own
                if piece == "P" and target == self.passed:
                    after[target - 8 if white else target + 8] = ""
                if not self._exposed(after):
                    options.append((origin, after))
        return options

    def _nearest(self, piece: str, target: int) -> Iterator[int]:
        squares = self.squares
        for ray in _REACH[piece][target]:
            for place in ray:
                if squares[place]:
                    yield place
                    break

    def _pawn_origins(self, target: int) -> list[int]:
        back = -8 if self.white else 8
        behind = target + back
        if not 8 <= behind < 56:
            return []
        if self.squares[target] or target == self.passed:
            return [behind + side for side in (-1, 1) if 0 <= target % 8 + side < 8]
        return [behind + back if not self.squares[behind] and target // 8 == 4 - self.white else behind]

    def _castle(self, text: str) -> tuple[str, Position] | None:
        king, short = self.squares.index("K" if self.white else "k"), text == "O-O"
        home = 0 if self.white else 56
        rook = next((r for r in self.rooks if r - r % 8 == home == king - king % 8 and (r > king) == short), None)
        if rook is None or self.in_check():
            return None
        king_to, rook_to = (home + 6, home + 5) if short else (home + 2, home + 3)
        after = list(self.squares)
        after[king] = after[rook] = ""
        ends = king, king_to, rook, rook_to
        walk = range(min(king, king_to), max(king, king_to) + 1)
        if any(after[min(ends) : max(ends) + 1]) or any(_attacked(after, s, not self.white) for s in walk if s != king):
            return None
        after[king_to], after[rook_to] = self.squares[king], self.squares[rook]
        rooks = frozenset(r for r in self.rooks if r - r % 8 != home)
        return None if self._exposed(after) else (text, Position(tuple(after), not self.white, rooks))


@lru_cache(maxsize=16)
def read_position(fen: str) -> Position | None:
    """Return None unless the FEN gives eight ranks of eight squares, one king a side and the side to move."""
    board, turn, castling, passed = (*fen.split(), "", "", "", "")[:4]
    ranks = [re.sub("[1-8]", lambda run: "." * int(run[0]), rank) for rank in reversed(board.split("/"))]
    if len(ranks) != 8 or turn not in ("w", "b") or not all(re.fullmatch("[.KQRBNPkqrbnp]{8}", rank) for rank in ranks):
        return None
    squares = [piece.strip(".") for rank in ranks for piece in rank]
    if squares.count("K") != 1 or squares.count("k") != 1:
        return None
    rooks: set[int] = set()
    for right in castling:
        home, king = (0, squares.index("K")) if right.isupper() else (56, squares.index("k"))
        own = [s for s in range(home, home + 8) if squares[s] == ("r" if home else "R")]
        outermost = {"k": [s for s in own[-1:] if s > king], "q": [s for s in own[:1] if s < king]}
        rooks.update(outermost.get(right.lower(), [s for s in own if _NAMES[s][0] == right.lower()]))
    return Position(tuple(squares), turn == "w", frozenset(rooks), _SQUARES.get(passed, -1))
