"""A piece of music apart from its notation: the sounds of each voice, the signs over time, and the words."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable
from fractions import Fraction
from typing import NamedTuple

import attrs

from docfidelity.core import Node, Range, Value, squeeze

_SAME_MARKS = {
    "staccato": ". '",
    "accent": "> ^ emphasis",
    "marcato": "strongaccent ^^",
    "staccatissimo": "wedge `",
    "fermata": "; invertedfermata",
    "trill": "trillmark t",
    "mordent": "lowermordent m",
    "prall": "uppermordent invertedmordent pralltriller w",
    "turn": "roll s",
    "upbow": "v",
    "downbow": "u",
    "breath": "breathmark breathe ,",
    "arpeggio": "arpeggiate :",
}
_MARKS = {other: name for name, others in _SAME_MARKS.items() for other in others.split()}
_SAME_CHORDS = {
    "": "major maj 5.3",
    "m": "minor min -",
    "7": "dominant dom7",
    "m7": "minor-seventh min7",
    "maj7": "major-seventh M7 maj",
    "dim": "diminished o",
    "dim7": "diminished-seventh o7",
    "m7b5": "half-diminished m7.5-",
    "aug": "augmented +",
    "6": "major-sixth",
    "m6": "minor-sixth",
    "9": "dominant-ninth",
    "sus2": "suspended-second",
    "sus4": "suspended-fourth sus",
}
_CHORDS = {other: name for name, others in reversed(_SAME_CHORDS.items()) for other in others.split()}
_FIFTHS_OF_MODES = {"maj": 0, "ion": 0, "min": -3, "aeo": -3, "mix": -1, "dor": -2, "phr": -4, "lyd": 1, "loc": -5}
_KEY = re.compile(r"([A-G])([#b]?) ([a-z]{3})")
_CLEFS = {"G2": "treble", "G": "treble", "violin": "treble", "F4": "bass", "F": "bass", "C3": "alto", "C4": "tenor"}
_OF_A_PART = ("dynamic", "text")  # each part states its own, where a key or a repeat holds for all


@attrs.define(eq=False)
class Sound:
    """A note or a chord. Times are in whole notes, and a grace note takes none."""

    start: Fraction
    length: Fraction
    pitches: list[str]
    span: Range | None
    marks: set[str] = attrs.Factory(set)
    tied: set[str] = attrs.Factory(set)
    """The pitches that sound on into the next."""

    def mark(self, names: Iterable[str]) -> None:
        """Add articulations, ornaments and the ends of slurs, in any notation's words."""
        plain = (name.lower().replace("-", "").replace("\\", "") for name in names)
        self.marks.update(_MARKS.get(name, name) for name in plain if name)


class Sign(NamedTuple):
    kind: str
    at: Fraction
    value: Value


@attrs.define(eq=False)
class Piece:
    voices: dict[Hashable, list[Sound]] = attrs.Factory(dict)
    signs: list[tuple[Sign, Range | None]] = attrs.Factory(list)
    verses: dict[Hashable, list[tuple[str, Range | None]]] = attrs.Factory(dict)
    foreign: list[Node] = attrs.Factory(list)
    """What changes the music in a way that is not worked out here, and so equals nothing in another notation."""
    end: Fraction = Fraction(0)
    first_bar: Fraction | None = None
    """When the first bar ends."""
    _stated: set[Sign] = attrs.Factory(set)

    def play(self, voice: Hashable, start: Fraction, length: Fraction, node: Node) -> Sound:
        """Add a note, a chord or a rest."""
        sound = Sound(start, length, str(node.fields.get("pitch") or "").split(), node.span)
        self.end = max(self.end, start + length)
        if sound.pitches:
            self.voices.setdefault(voice, []).append(sound)
        return sound

    def sign(self, kind: str, at: Fraction, value: Value, node: Node) -> None:
        sign = Sign(kind, at, squeeze(value) if isinstance(value, str) else value)
        if sign.value not in (None, "") and (kind in _OF_A_PART or sign not in self._stated):
            self._stated.add(sign)
            self.signs.append((sign, node.span))

    def key(self, at: Fraction, name: str, node: Node) -> None:
        """Add a key such as `F# minor` as its count of sharps."""
        if (match := _KEY.match(name)) and match[3] in _FIFTHS_OF_MODES:
            sharps = "FCGDAEB".index(match[1]) - 1 + {"#": 7, "b": -7, "": 0}[match[2]] + _FIFTHS_OF_MODES[match[3]]
            self.sign("key", at, sharps, node)

    def clef(self, name: str, node: Node) -> None:
        plain = re.sub(r"[_^]\d+$|(?<=[GF])[v^]", "", name)  # the octave is in the pitches
        self.sign("clef", Fraction(0), _CLEFS.get(plain, plain), node)

    def chord(self, at: Fraction, root: str, kind: str, bass: str, node: Node) -> None:
        self.sign("chord", at, root + _CHORDS.get(kind, kind) + (bass and f"/{bass}"), node)

    def sing(self, verse: Hashable, text: str, node: Node) -> None:
        if syllable := squeeze(text.replace("~", " ").replace("_", " ")).strip("-"):
            self.verses.setdefault(verse, []).append((syllable, node.span))

    def bar(self, at: Fraction) -> None:
        self.first_bar = self.first_bar or at or None
