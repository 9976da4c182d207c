"""Lengths, point lists, transforms and path data, all in exact decimals."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from docfidelity.core import Range, Tokens, Value, number, remembered, show

# Bounded, so that sums and products stay exact. Anything larger is kept as text.
# Browsers want a digit after a point.
_NUMBER = r"[+-]?+(?:[0-9]{1,30}+(?>\.[0-9]{1,60}+)?+|\.[0-9]{1,60}+)(?>[eE][+-]?+[0-9]{1,2}+)?+(?![0-9])"
_GAP = r"[ \t\n\r]*+(?>(?!^),)?+[ \t\n\r]*+"  # no list may start with a comma
_LENGTH = re.compile(r"([+-]?+(?:[0-9]++(?>\.[0-9]++)?+|\.[0-9]++)(?>[eE][+-]?+[0-9]++)?+)([a-zA-Z]*+|%)")
_is_plain = re.compile(r"-?[0-9]++(?:\.[0-9]++)?").fullmatch
_POINT = re.compile(f"{_GAP}({_NUMBER}){_GAP}({_NUMBER})")
_FUNCTION = re.compile(rf"{_GAP}(\w++) ?\( ?({_NUMBER}(?>{_GAP}{_NUMBER})*+) ?\)")
_COMMAND = re.compile(f"{_GAP}([MmZzLlHhVvCcSsQqTtAa])[ \t\n\r]*+(?!,)")
_ARGUMENTS = {
    letter: re.compile("".join(f"{_GAP}({'[01]' if kind == 'f' else _NUMBER})" for kind in kinds))
    for letter, kinds in zip(
        "MLHVCSQTA", ("nn", "nn", "n", "n", "n" * 6, "n" * 4, "n" * 4, "nn", "nnnffnn"), strict=True
    )
}
_MOST_DIGITS = 150  # so that the product of two matrices is exact at the precision that domains have
_MILLION = Decimal(10**6)
_ZERO, _ONE = Decimal(0), Decimal(1)
_Matrix = tuple[Decimal, ...]
_IDENTITY = (_ONE, _ZERO, _ZERO, _ONE, _ZERO, _ZERO)
_QUARTERS = {0: (1, 0), 90: (0, 1), 180: (-1, 0), 270: (0, -1)}
_Segment = tuple[Any, ...]


class Length(NamedTuple):
    amount: Value
    unit: str

    def __str__(self) -> str:
        return show(self.amount) + self.unit


class Transform(NamedTuple):
    function: str
    arguments: tuple[Decimal, ...]

    def __str__(self) -> str:
        return f"{self.function}({show(self.arguments)})"


def lengths(text: str) -> Value:
    """Read a length or a list of them. A pixel is the user unit, so `2px` is `2`."""
    return Decimal(text) if _is_plain(text) else _measures(text, "px")


def numbers(text: str) -> Value:
    """Like `lengths`, for values that are no lengths, and that `px` makes invalid."""
    return Decimal(text) if _is_plain(text) else _measures(text, "")


@lru_cache(maxsize=4096)
def _measures(text: str, implied: str) -> Value:
    if not (match := _LENGTH.fullmatch(text)):
        parts = re.split(" ?, ?| ", text)
        listed = len(parts) > 1 and all(map(_LENGTH.fullmatch, parts))
        return tuple(_measures(part, implied) for part in parts) if listed else text
    unit = match[2].lower()
    return number(match[1]) if unit in ("", implied) else Length(number(match[1]), unit)


def keyframes(text: str) -> Value:
    """Read the values of an animation, which semicolons separate."""
    return tuple(numbers(part.strip(" ")) for part in text.removesuffix(";").split(";"))


@lru_cache(maxsize=1024)
def transform(text: str) -> Value:
    """Multiply a list of transforms out. An angle whose sine is no decimal stays, between the matrices round it."""
    steps: list[Transform] = []
    at = 0
    while match := _FUNCTION.match(text, at):
        factors = _factors(match[1], [*map(Decimal, re.findall(_NUMBER, match[2]))])
        if factors is None:
            return text
        for factor in factors:
            if steps and steps[-1].function == factor.function == "matrix" and _is_short(steps[-1].arguments):
                factor = Transform("matrix", _product(steps.pop().arguments, factor.arguments))
            if factor.arguments != _IDENTITY:
                steps.append(factor)
        at = match.end()
    return tuple(steps) or None if at == len(text) else text


def _factors(function: str, values: list[Decimal]) -> list[Transform] | None:
    def matrix(*entries: Decimal | int) -> Transform:
        return Transform("matrix", tuple(map(Decimal, entries)))

    match function, values:
        case "matrix", [_, _, _, _, _, _]:
            return [matrix(*values)]
        case "translate", [x, *rest] if len(rest) < 2:
            return [matrix(1, 0, 0, 1, x, rest[0] if rest else 0)]
        case "scale", [x, *rest] if len(rest) < 2:
            return [matrix(x, 0, 0, values[-1], 0, 0)]
        case "rotate", [angle, *centre] if len(centre) in (0, 2):
            x, y = centre or (_ZERO, _ZERO)
            angle = (angle % 360 + 360) % 360
            turn = Transform("rotate", (angle,))
            if angle in _QUARTERS:
                cos, sin = _QUARTERS[int(angle)]
                turn = matrix(cos, sin, -sin, cos, 0, 0)
            return [matrix(1, 0, 0, 1, x, y), turn, matrix(1, 0, 0, 1, -x, -y)]
        case "skewX" | "skewY", [angle]:
            return [Transform(function, (angle,))] if angle else []
    return None


def _product(m: _Matrix, n: _Matrix) -> _Matrix:
    a, b, c, d, e, f = m
    x, y = a * n[4] + c * n[5] + e, b * n[4] + d * n[5] + f
    return a * n[0] + c * n[1], b * n[0] + d * n[1], a * n[2] + c * n[3], b * n[2] + d * n[3], x, y


def _is_short(matrix: _Matrix) -> bool:
    return all(abs(entry.adjusted()) < 40 and len(str(entry)) < _MOST_DIGITS for entry in matrix)


Locator = Callable[[Sequence[Range]], Sequence[Range]]


def points(text: str, locate: Locator) -> Tokens:
    """Read the corners of a polygon. What is no pair of numbers is one last item."""

    def scan() -> Iterator[tuple[Value, Range]]:
        at = 0
        while match := _POINT.match(text, at):
            yield (Decimal(match[1]), Decimal(match[2])), (match.start(1), at := match.end())
        if rest := " ".join(text[at:].split()):
            yield rest, (at, len(text))

    return Tokens((item for item, _ in scan()), lambda: locate([span for _, span in scan()]))


class PathData(Tokens):
    """Absolute segments, each M, L, C, Q, A or Z. What cannot be read is one last item, the `fault`."""

    __slots__ = ("_locate", "_text", "fault")

    def __init__(self, text: str, locate: Locator) -> None:
        self._text, self._locate = text, locate
        self.items, self._hash, self.fault = _path(text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tokens) and (self.items is other.items or self.items == other.items)

    def __hash__(self) -> int:
        return self._hash

    def moved(self, locate: Callable[[int], int]) -> PathData:
        twin = copy.copy(self)
        twin._locate = lambda pieces: [(locate(start), locate(end)) for start, end in self._locate(pieces)]
        return twin

    @property
    def spans(self) -> Sequence[Range]:
        ends: list[int] = []
        count = sum(1 for _ in _segments(self._text, ends))
        text = self._text
        starts = (b - len(text[a:b].lstrip(" \t\n\r,")) for a, b in zip([0, *ends], ends[:count], strict=False))
        return self._locate(list(zip(starts, ends, strict=True)))


@remembered
def _path(text: str) -> tuple[tuple[_Segment | str, ...], int, str | None]:
    """Return a path's items, their hash and its fault. Hashing a decimal costs ten times as much as adding it."""
    items = tuple(_segments(text, []))
    total = _ZERO
    for item in items:
        if type(item) is tuple:
            total = sum(item[1:], total)
    start = items[0][1] if items and type(items[0]) is tuple else _ZERO
    fault = items[-1] if items and type(items[-1]) is str else None
    return items, hash((len(items), int(start * _MILLION), int(total * _MILLION), fault)), fault


def _segments(text: str, ends: list[int]) -> Iterator[_Segment | str]:
    """Yield each segment, and note in `ends` where it stops."""
    x = y = start_x = start_y = _ZERO
    last: _Segment = ("",)
    at = 0
    while command := _COMMAND.match(text, at):
        letter = command[1].upper()
        relative = letter != command[1]
        if not last[0] and letter != "M":
            break
        if letter == "Z":
            x, y, last = start_x, start_y, ("Z",)
            ends.append(at := command.end())
            yield last
            continue
        arguments = _ARGUMENTS[letter].match
        if not (match := arguments(text, command.end())):
            break
        while match:
            if letter == "H":
                x = x + Decimal(match[1]) if relative else Decimal(match[1])
                last = ("L", x, y)
            elif letter == "V":
                y = y + Decimal(match[1]) if relative else Decimal(match[1])
                last = ("L", x, y)
            elif letter in "ML":
                right, down = Decimal(match[1]), Decimal(match[2])
                x, y = (x + right, y + down) if relative else (right, down)
                last = (letter, x, y)
                if letter == "M":
                    start_x, start_y, letter = x, y, "L"
            else:
                v = [*map(Decimal, match.groups())]
                if relative:
                    for n in range(5 if letter == "A" else 0, len(v), 2):
                        v[n] += x
                        v[n + 1] += y
                if letter in "ST":
                    curve = "C" if letter == "S" else "Q"
                    last = (curve, *((2 * x - last[-4], 2 * y - last[-3]) if last[0] == curve else (x, y)), *v)
                else:
                    last = (letter, *v)
                x, y = last[-2:]
            ends.append(at := match.end())
            yield last
            match = None if text[at : at + 1].isalpha() else arguments(text, at)
    if at < len(text) and (rest := " ".join(filter(None, text[at:].split(" ")))) and (at or rest != "none"):
        ends.append(len(text))
        yield rest
