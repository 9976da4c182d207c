"""Checks a conversion between two notations by the music that each gives when it is played through."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from docfidelity.core import FREE, VALUE, Node, Range, Value
from docfidelity.domains.musicsheet import musicxml, playing
from docfidelity.domains.musicsheet.events import STEPS, VOICED
from docfidelity.domains.musicsheet.pieces import Piece, Sign, Sound

_IN_FORCE: dict[str, Value] = {"key": 0, "metre": "4/4", "tempo": None, "clef": "treble"}
"""The signs that hold until the next of their kind, each with what holds at the start."""
_MIDI_TEMPO = 120
_GRID = 192  # steps to the whole note. Programs start and end a MIDI note a tick early or late
_HELD = Fraction(7, 8)  # of its length, a MIDI note sounds at least; a staccato needs only half of that
_SEMITONES = (0, 2, 4, 5, 7, 9, 11)


def across(old: Node, new: Node) -> tuple[list[Node], list[Node]] | None:
    """Engraving goes. Rests count as the time between notes, and lyrics by the order of their syllables."""
    (was, olds), (now, news) = _pieces(old), _pieces(new)
    if was == now:
        return None
    if "midi" not in (was, now) or len(olds) != len(news):
        return _records(olds), _records(news)
    score, midi = (news[0], olds[0]) if was == "midi" else (olds[0], news[0])
    written, played = _as_performed(score, midi)
    return (played, written) if was == "midi" else (written, played)


def _pieces(root: Node) -> tuple[str, list[Piece]]:
    if tunes := root.of_kind("tune"):
        return "abc", list(map(playing.of_abc, tunes))
    if root.meta == VOICED:
        return "lilypond", list(playing.of_lilypond(root))
    if scores := [node for node in root.children if node.kind in musicxml.ROOTS]:
        return "musicxml", list(map(playing.of_musicxml, scores))
    return ("midi", [playing.of_midi(root)]) if root.of_kind("track") else ("humdrum", [playing.of_humdrum(root)])


def _records(pieces: list[Piece]) -> list[Node]:
    records = []
    for n, piece in enumerate(pieces):
        own = [*_signs(piece), *_notes(piece), *_syllables(piece), *_foreign(piece)]
        records += [node.replace(fields={**node.fields, "piece": n + 1}) for node in own] if n else own
    return records


def _foreign(piece: Piece) -> Iterator[Node]:
    return (Node("untranslatable", {VALUE: node.label, "at": node.span}, span=node.span) for node in piece.foreign)


def _changing(piece: Piece) -> Iterator[tuple[Sign, Range | None]]:
    """Yield the signs in order of time, but for those that state what is already in force."""
    in_force = dict(_IN_FORCE)
    for sign, span in sorted(piece.signs, key=lambda pair: pair[0].at):
        if in_force.get(sign.kind) != sign.value and sign != Sign("repeat", Fraction(0), "start"):
            yield sign, span
        if sign.kind in in_force and sign.kind != "clef":
            in_force[sign.kind] = sign.value


def _signs(piece: Piece) -> Iterator[Node]:
    for sign, span in _changing(piece):
        yield Node(sign.kind, {VALUE: sign.value, "at": sign.at or None}, span=span, key="at", lane=FREE)
    metre = next((sign.value for sign, _ in piece.signs if sign.kind == "metre" and not sign.at), "4/4")
    has_pickup = piece.first_bar and piece.first_bar < min(playing.fraction(metre), piece.end)
    yield Node("score", {"length": piece.end, "pickup": piece.first_bar if has_pickup else None}, lane=FREE)


def _notes(piece: Piece) -> Iterator[Node]:
    for voice, sounds in enumerate(filter(None, piece.voices.values()), 1):
        silent_from = Fraction(0)
        for sound in sounds:
            fields = {
                "pitch": " ".join(sorted(sound.pitches, key=_height)),
                "duration": sound.length,
                "rest before": sound.start - silent_from or None,
                "tie": " ".join(sorted(sound.tied)) or None,
                "marks": " ".join(sorted(sound.marks)) or None,
                "voice": voice,
            }
            silent_from = sound.start + sound.length
            yield Node("note", fields, span=sound.span, lane=("voice", voice))


def _syllables(piece: Piece) -> Iterator[Node]:
    for verse, syllables in enumerate(piece.verses.values(), 1):
        for text, span in syllables:
            yield Node("syllable", {"text": text, "verse": verse}, span=span, lane=("verse", verse))


def _height(pitch: str) -> int:
    """Return MIDI's number for a pitch, or -1 for one without an octave, such as a drum's."""
    if not (pitch[:1] in STEPS and pitch[-1:].isdecimal()):
        return -1
    return 12 * (int(pitch[-1]) + 1) + _SEMITONES[STEPS.index(pitch[0])] + pitch.count("#") - pitch.count("b")


def _as_performed(score: Piece, midi: Piece) -> tuple[list[Node], list[Node]]:
    """MIDI has only keys that go down and up, and may play the repeats or not."""
    played = [sound for voice in midi.voices.values() for sound in voice]
    once = [sound for voice in score.voices.values() for sound in _struck(voice)]
    written = min(once, list(_repeated(once, score)), key=lambda sounds: abs(len(sounds) - len(played)))
    due = {(round(sound.start * _GRID), _height(sound.pitches[0])): sound for sound in written}
    for sound in played:
        if model := due.get((round(sound.start * _GRID), _height(sound.pitches[0]))):
            least = model.length * _HELD / (2 if model.marks & {"staccato", "staccatissimo"} else 1)
            sound.start, sound.pitches = model.start, model.pitches
            sound.length = model.length if least <= sound.length <= model.length + Fraction(1, _GRID) else sound.length
    return [*_keystrokes(written, score), *_foreign(score)], list(_keystrokes(played, midi))


def _keystrokes(sounds: list[Sound], piece: Piece) -> Iterator[Node]:
    for sign, span in _changing(piece):
        value = round(sign.value) if isinstance(sign.value, Fraction) else sign.value
        if sign.kind in ("key", "metre", "tempo") and (sign.at or value != _MIDI_TEMPO):
            yield Node(sign.kind, {VALUE: value}, span=span, lane=sign.kind)
    for sound in sorted(sounds, key=lambda one: one.start):
        fields = {"start": sound.start, "pitch": sound.pitches[0], "duration": sound.length}
        yield Node("note", fields, span=sound.span, key=("start", "pitch"), lane=FREE)


def _struck(voice: list[Sound]) -> list[Sound]:
    """Return a sound for each pitch of a chord, and one for notes that are tied together."""
    struck: list[Sound] = []
    held: dict[str, Sound] = {}
    for sound in voice:
        for pitch in sound.pitches:
            own = held.pop(pitch, None)
            if own and own.start + own.length == sound.start:
                own.length += sound.length
            else:
                struck.append(own := Sound(sound.start, sound.length, [pitch], sound.span, sound.marks))
            if pitch in sound.tied:
                held[pitch] = own
    return struck


def _repeated(sounds: list[Sound], piece: Piece) -> Iterator[Sound]:
    """Yield the sounds with each repeat played twice, the second time without its first ending."""

    def times(kind: str, value: str) -> list[Fraction]:
        return sorted(sign.at for sign, _ in piece.signs if (sign.kind, sign.value) == (kind, value))

    stretches, done, clock = [], Fraction(0), Fraction(0)
    for end in times("repeat", "end"):
        start = max([done, *(at for at in times("repeat", "start") if at < end)])
        stretches += [(done, end), (start, next((at for at in times("ending", "1") if start <= at < end), end))]
        done = end
    for start, end in [*stretches, (done, piece.end)]:
        for sound in (one for one in sounds if start <= one.start < end):
            yield Sound(sound.start - start + clock, sound.length, sound.pitches, sound.span, sound.marks)
        clock += end - start
