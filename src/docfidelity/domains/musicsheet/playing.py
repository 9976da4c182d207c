"""Plays the tree of each notation through, and so gives a `Piece`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction

from docfidelity.core import VALUE, Node, operand, show
from docfidelity.domains.musicsheet.events import Event
from docfidelity.domains.musicsheet.humdrum import spines_after
from docfidelity.domains.musicsheet.pieces import Piece, Sound

_START = Fraction(0)
_RATIO = re.compile(r"([0-9]{1,4})/([1-9][0-9]{0,3})")
_ABC_CHORD = re.compile(r"([A-G][#b]?)([^/]*)/?(.*)")
_ABC_DYNAMIC = re.compile(r"!(?:[pf]+|m[pf]|sfz)!")
_ABC_CLEF = re.compile(r"\b(?:treble|bass|alto|tenor|perc)\b")
_ABC_HAIRPINS = {"<(": "<", "crescendo(": "<", ">(": ">", "diminuendo(": ">"}
_LILY_MARK = re.compile(r'"[^"]*"|[^\s^_]+')
_KERN_RHYTHM = re.compile(r"([0-9]{1,4})(?:%([0-9]{1,4}))?(\.{0,4})")
_KERN_MARK = re.compile(r"\^\^|[()';^`~,:TtMmWwSvu]")
_VALUES = {name: Fraction(2, 2**n) for n, name in enumerate(("breve", "whole", "half", "quarter", "eighth", "16th"))}
_MOST_USES = 10_000  # of LilyPond's variables, which may use each other without end


def fraction(value: object) -> Fraction:
    """Return a number or a ratio such as 3/4, or 0 for anything else."""
    if match := _RATIO.fullmatch(show(value)):
        return Fraction(int(match[1]), int(match[2]))
    return Fraction(number) if isinstance(number := operand(show(value)), Decimal) else _START


def _repeats(piece: Piece, at: Fraction, barline: str, node: Node) -> None:
    piece.bar(at)
    if re.search(r":[|!:\]]", barline):
        piece.sign("repeat", at, "end", node)
    if re.search(r"[|!:]:", barline):
        piece.sign("repeat", at, "start", node)


def of_abc(tune: Node) -> Piece:
    piece, voice, verse, metre = Piece(), "", 0, Fraction(1)
    times: dict[str, Fraction] = {}
    waiting: list[str] = []
    for node in tune.walk():
        now, text = times.get(voice, _START), show(node.fields.get(VALUE))
        if node.kind in ("note", "rest"):
            time = node.note(Event).time
            length = metre * node.fields["duration"] if time is None else Fraction(time).limit_denominator(100_000)
            sound = piece.play(voice, now, length, node)
            sound.mark(waiting)
            _abc_marks(piece, sound, node)
            times[voice], verse, waiting = now + length, 0, []
        elif node.kind == "barline":
            _repeats(piece, now, text, node)
            piece.sign("ending", now, "".join(re.findall(r"\d[\d,-]*", text)), node)
        elif node.kind == "lyrics":
            verse += 1
            for syllable in node.fields[VALUE].items:
                piece.sing((voice, verse), syllable.strip("*|").replace("\\-", "-"), node)
        elif node.kind == "token" and text[:1] == '"':  # a tuplet or a grace note has parted it from its note
            _abc_text(piece, now, text.strip('"'), node)
        elif node.kind == "token" and _ABC_DYNAMIC.fullmatch(text):
            piece.sign("dynamic", now, text.strip("!"), node)
        elif node.kind == "token" and text[:1] in "(!":
            waiting.append(text.strip("!"))
        elif text == "&" or (node.name == "P" and len(text) > 1):
            piece.foreign.append(node)
        elif node.name in ("title", "composer"):
            piece.sign(node.name, _START, text, node)
        elif node.name == "metre" and text != "none":
            signature = {"C": "4/4", "C|": "2/2"}.get(text, text)
            metre = fraction(signature)
            piece.sign("metre", now, signature, node)
        elif node.name == "tempo":
            piece.sign("text", now, " ".join(re.findall('"([^"]*)"', text)), node)
            if rate := re.search(r"(?:(\d+/\d+) *= *)?(\d+)", re.sub('"[^"]*"', "", text)):
                piece.sign("tempo", now, 4 * fraction(rate[1] or "1/4") * fraction(rate[2]), node)
        elif node.name in ("key", "voice"):
            if node.name == "voice":
                voice = text.partition(" ")[0]
                piece.voices.setdefault(voice, [])
            else:
                piece.key(now, text, node)
            for clef in _ABC_CLEF.findall(re.sub('"[^"]*"', "", text)):
                piece.clef(clef, node)
            piece.foreign += [node] * bool(re.search(r"octave=|transpose=|[+-]8\b", text))
    return piece


def _abc_marks(piece: Piece, sound: Sound, node: Node) -> None:
    members = show(node.get("members")).split()
    sound.tied = {pitch for pitch in sound.pitches if node.get("tie") or f"{pitch}-" in members}
    sound.mark(f"{show(node.get('ornament'))} {show(node.get('slur'))}".split())
    piece.foreign += [node] * bool(node.get("lengths"))
    for dynamic in show(node.get("dynamic")).split():
        piece.sign("dynamic", sound.start, None if ")" in dynamic else _ABC_HAIRPINS.get(dynamic, dynamic), node)
    for text in show(node.get("chord")).split('" "'):
        _abc_text(piece, sound.start, text, node)


def _abc_text(piece: Piece, at: Fraction, text: str, node: Node) -> None:
    if chord := _ABC_CHORD.fullmatch(text):
        piece.chord(at, chord[1], chord[2], chord[3], node)
    else:
        piece.sign("text", at, text.lstrip("^_<>@"), node)


def of_lilypond(root: Node) -> Iterator[Piece]:
    """Yield a piece for each score. One that is only there for its MIDI says the same as another."""
    variables = {node.fields["name"]: node for node in root.of_kind("variable")}
    loose = [node for node in root.children if node.kind != "variable"]
    scores = [score for node in loose for score in node.walk("score")]
    printed = [score for score in scores if any(score.walk("layout")) or not any(score.walk("midi"))] or scores
    for n, score in enumerate(printed or [None]):
        player = _LilyPlayer(variables)
        outside = [node for node in loose if not any(node.walk("score"))] if n == 0 else []
        for node in (*outside, *([score] if score else [])):
            player.play(node, _START, Fraction(1), node)
        yield player.piece


class _LilyPlayer:
    def __init__(self, variables: dict[str, Node]) -> None:
        self.piece, self._variables, self._uses = Piece(), variables, 0
        self._open: set[str] = set()
        self._in_chords = False

    def play(self, node: Node, now: Fraction, scale: Fraction, voice: Hashable) -> Fraction:
        """Play a node from a time on, and return the time at which it ends."""
        kind, name = node.kind, node.fields.get("name")
        if kind in ("note", "rest"):
            return self._note(node, now, scale * fraction(node.get("duration")), voice)
        if kind == "command" and name in self._variables:
            return self._variable(str(name), node, now, scale, voice)
        if kind == "together":
            # The first part goes on with the voice, and each other is a voice of its own.
            ends = [self.play(part, now, scale, (voice, n) if n else voice) for n, part in enumerate(node.children)]
            return max(ends, default=now)
        if kind in ("lyrics", "addlyrics", "lyricsto"):
            self._in_turn(node.children, now, scale, node)
            return now
        if kind == "skip":
            return now + scale * fraction(node.get("length"))
        if kind in ("tuplet", "scaled"):
            scale /= fraction(node.get("ratio"))
        elif kind in ("grace", "acciaccatura", "appoggiatura", "slashedGrace"):
            scale = _START
        self._setting(node, now, voice)
        outer, self._in_chords = self._in_chords, self._in_chords or kind in ("chordmode", "chords")
        end = self._in_turn(node.children, now, scale, node if kind == "context" else voice)
        self._in_chords = outer
        return end

    def _variable(self, name: str, use: Node, now: Fraction, scale: Fraction, voice: Hashable) -> Fraction:
        self._uses += 1
        if name in self._open or self._uses > _MOST_USES:
            self.piece.foreign.append(use.replace())
            return now
        self._open.add(name)
        end = self._in_turn(self._variables[name].children, now, scale, voice)
        self._open.remove(name)
        return end

    def _in_turn(self, nodes: Sequence[Node], now: Fraction, scale: Fraction, voice: Hashable) -> Fraction:
        parts = [part for node in nodes for part in (node.children if node.kind == "bar" else [node])]
        for node, following in zip(parts, [*parts[1:], None], strict=False):
            if node.kind == "repeat":
                now = self._repeat(node, following, now, scale, voice)
            elif node.kind != "alternative":
                now = self.play(node, now, scale, voice)
        return now

    def _repeat(self, node: Node, following: Node | None, now: Fraction, scale: Fraction, voice: Hashable) -> Fraction:
        held = [part for one in node.children for part in (one.children if one.kind == "bar" else [one])]
        endings = next((one.children for one in (*held, following) if one and one.kind == "alternative"), [])
        endings = [ending for ending in endings if ending.kind not in ("comment", "barline")]
        count = int(fraction(node.get("count")))
        if node.get("type") != "volta":
            self._uses += count
            self.piece.foreign += [node.replace()] * bool(endings or self._uses > _MOST_USES)
            for _ in range(count if self._uses <= _MOST_USES else 0):
                now = self._in_turn(node.children, now, scale, voice)
            return now
        self.piece.sign("repeat", now, "start", node)
        now = self._in_turn(node.children, now, scale, voice)
        for n, ending in enumerate(endings, 1):
            self.piece.sign("ending", now, str(n), ending)
            now = self.play(ending, now, scale, voice)
            self.piece.sign("repeat", now, "end" if n < len(endings) else None, ending)
        if not endings:
            self.piece.sign("repeat", now, "end", node)
        self.piece.sign("passes", now, count if count != max(2, len(endings)) else None, node)
        return now

    def _note(self, node: Node, now: Fraction, length: Fraction, voice: Hashable) -> Fraction:
        piece = self.piece
        if self._in_chords:
            kind, _, bass = show(node.get("chord")).removeprefix(":").partition("/")
            bass = bass[:1].upper() + bass[1:].replace("is", "#").replace("es", "b")
            if node.kind == "note":
                piece.chord(now, show(node.get("pitch")).rstrip("0123456789"), kind, bass, node)
            return now + length
        sound, members = piece.play(voice, now, length, node), show(node.get("members")).split()
        sound.tied = {pitch for pitch in sound.pitches if node.get("tie") or f"{pitch}~" in members}
        for field in ("ornament", "slur", "fingering"):
            sound.mark(_LILY_MARK.findall(show(node.get(field))))
        for dynamic in _LILY_MARK.findall(show(node.get("dynamic"))):
            piece.sign("dynamic", now, dynamic.strip("\\!"), node)
        for text in _LILY_MARK.findall(show(node.get("text"))):
            piece.sign("text", now, text.strip('"'), node)
        piece.sign("text", now, _words_of_markup(node.get("markup")), node)
        return now + length

    def _setting(self, node: Node, now: Fraction, voice: Hashable) -> None:
        piece, kind, text = self.piece, node.kind, show(node.fields.get(VALUE))
        if kind == "syllable":
            piece.sing(voice, show(node.get("text")), node)
        elif kind == "field" and node.name in ("title", "composer"):
            piece.sign(node.name, _START, _words_of_markup(text), node)
        elif kind == "key":
            piece.key(now, text, node)
        elif kind == "time":
            piece.sign("metre", now, text, node)
        elif kind == "clef":
            piece.clef(text, node)
        elif kind == "partial" and not now:
            piece.bar(fraction(node.get("length")))
        elif kind == "barstyle" and ":" in text:
            _repeats(piece, now, text.replace(".", "|"), node)
        elif kind == "tempo":
            piece.sign("text", now, _words_of_markup(node.get("text")), node)
            piece.sign("tempo", now, 4 * fraction(node.get("beat")) * fraction(node.get("rate")) or None, node)
        elif kind in ("transpose", "transposition", "relative", "fixed", "marks", "tag", "token"):
            piece.foreign.append(node.replace(children=()))


def _words_of_markup(markup: object) -> str:
    return re.sub(r'\\[\w-]+|#\S+|[{}"^_]', " ", show(markup))


def of_musicxml(score: Node) -> Piece:
    piece = Piece()
    for name in ("work-title", "movement-title"):
        for title in score.walk(name):
            piece.sign("title", _START, show(title.fields.get(VALUE)), title)
    for creator in (one for one in score.walk("creator") if one.fields.get("type") == "composer"):
        piece.sign("composer", _START, show(creator.fields.get(VALUE)), creator)
    times: dict[object, Fraction] = {}
    for outer in score.children:
        for inner in (one for one in outer.children if {outer.kind, one.kind} == {"part", "measure"}):
            part = (outer if outer.kind == "part" else inner).fields.get("id")
            times[part] = _measure(piece, inner, part, times.get(part, _START))
            piece.bar(times[part])
    return piece


def _measure(piece: Piece, measure: Node, part: object, start: Fraction) -> Fraction:
    now = end = start
    sound: Sound | None = None
    for node in measure.children:
        length = fraction(node.get("duration"))
        if node.kind in ("note", "rest"):
            voice = part, node.get("voice") or "1"
            if sound and node.of_kind("chord"):
                sound.pitches += show(node.get("pitch")).split()
                piece.foreign += [node] * (length != sound.length)
            else:
                sound, now = piece.play(voice, now, length, node), now + length
            _notations(piece, sound, node, voice)
        elif node.kind in ("backup", "forward"):
            now += length if node.kind == "forward" else -length
        else:
            for one in node.walk():
                _xml_sign(piece, one, now + fraction(node.get("offset")))
        end = max(end, now)
    return end


def _notations(piece: Piece, sound: Sound, note: Node, voice: Hashable) -> None:
    for node in note.walk():
        if node.kind in ("tie", "tied") and node.get("type") == "start":
            sound.tied.add(show(note.get("pitch")))
        elif node.kind == "slur":
            sound.mark([{"start": "(", "stop": ")"}.get(show(node.get("type")), "")])
        elif node.kind in ("articulations", "ornaments", "technical"):
            sound.mark(show(one.get(VALUE)) if one.kind == "fingering" else one.kind for one in node.children)
        elif node.kind in ("fermata", "arpeggiate"):
            sound.mark([node.kind])
        elif node.kind == "lyric":
            text = " ".join(show(one.get(VALUE)) for one in node.of_kind("text"))
            piece.sing((voice, node.get("number") or "1"), text, node)
        elif node.kind in ("pitch", "unpitched"):
            piece.foreign.append(node)
        elif node.kind == "dynamics":
            _xml_sign(piece, node, sound.start)


def _xml_sign(piece: Piece, node: Node, now: Fraction) -> None:
    def tone(holder: str) -> str:
        parts = {one.kind: one.fields.get(VALUE) for one in node.walk(f"{holder}-step", f"{holder}-alter")}
        return show(parts.get(f"{holder}-step")) + {1: "#", -1: "b"}.get(
            int(fraction(parts.get(f"{holder}-alter"))), ""
        )

    kind = node.kind
    if kind == "key":
        piece.sign("key", now, int(fraction(node.get("fifths"))), node)
    elif kind == "time":
        piece.sign("metre", now, f"{show(node.get('beats'))}/{show(node.get('beat-type'))}", node)
    elif kind == "clef":
        piece.clef(show(node.get("sign")) + show(node.get("line")), node)
    elif kind == "metronome":
        dots = len(node.of_kind("beat-unit-dot"))
        beat = _VALUES.get(show(node.get("beat-unit")), _START) * (2 - Fraction(1, 2**dots))
        piece.sign("tempo", now, 4 * beat * fraction(node.get("per-minute")), node)
    elif kind == "sound":
        piece.sign("tempo", now, fraction(node.get("tempo")) or None, node)
    elif kind == "dynamics":
        piece.sign("dynamic", now, " ".join(one.kind for one in node.children), node)
    elif kind == "wedge":
        piece.sign("dynamic", now, {"crescendo": "<", "diminuendo": ">"}.get(show(node.get("type"))), node)
    elif kind in ("words", "segno", "coda"):
        piece.sign("text", now, show(node.fields.get(VALUE)) if kind == "words" else kind, node)
    elif kind == "harmony":
        piece.chord(now, tone("root"), show(node.get("kind")) + "+" * len(node.of_kind("degree")), tone("bass"), node)
    elif kind == "repeat":
        piece.sign("repeat", now, "start" if node.get("direction") == "forward" else "end", node)
        piece.sign("passes", now, times if (times := int(fraction(node.get("times")))) not in (0, 2) else None, node)
    elif kind == "ending" and node.get("type") == "start":
        piece.sign("ending", now, show(node.get("number")).replace(" ", ""), node)
    elif kind == "transpose":
        piece.foreign.append(node)


def of_humdrum(root: Node) -> Piece:
    piece, now = Piece(), _START
    spines: list[str] = []
    ends: dict[Hashable, Fraction] = {}
    for row in root.children:
        if name := {"OTL": "title", "COM": "composer"}.get(row.label):
            piece.sign(name, _START, show(row.fields[VALUE]), row)
        if row.kind != "row":
            continue
        texts = [show(cell.fields.get(VALUE)) for cell in row.children]
        if not spines:  # the lowest voice stands on the left
            spines = [f"{text} {n}" for n, text in enumerate(texts)]
            piece.voices.update({(spine, n): [] for spine in reversed(spines) for n in (1, 2)})
            continue
        seen, lengths = Counter[str](), []
        for cell, text, spine in zip(row.children, texts, spines, strict=False):
            seen[spine] += 1
            if cell.kind in ("note", "rest"):
                lengths.append(_kern_note(piece, cell, (spine, seen[spine]), now))
                ends[spine, seen[spine]] = now + lengths[-1]
            else:
                _kern_sign(piece, cell, text, spine, now)
        if lengths and all(lengths):
            now = min(end for end in ends.values() if end > now)
        elif texts[0].startswith("*"):
            spines = spines_after(texts, spines)
    return piece


def _kern_note(piece: Piece, cell: Node, voice: Hashable, now: Fraction) -> Fraction:
    marks, length = show(cell.get("marks")), _START
    if (rhythm := _KERN_RHYTHM.match(show(cell.get("rhythm")))) and "q" not in marks.lower():
        plain = Fraction(int(rhythm[2] or 1), int(rhythm[1])) if int(rhythm[1]) else Fraction(2 ** len(rhythm[1]))
        length = plain * (2 - Fraction(1, 2 ** len(rhythm[3])))
    sound = piece.play(voice, now, length, cell)
    sound.tied = {pitch for pitch, own in zip(sound.pitches, marks.split(" "), strict=False) if {"[", "_"} & set(own)}
    sound.mark(mark.replace("~", "tenuto") for mark in _KERN_MARK.findall(marks))
    piece.foreign += [cell] * (len(set(show(cell.get("rhythm")).split())) > 1)
    return length


def _kern_sign(piece: Piece, cell: Node, text: str, spine: str, now: Fraction) -> None:
    if cell.kind == "barline":
        _repeats(piece, now, text, cell)
    elif cell.kind == "token" and spine.startswith("**dyn"):
        for dynamic in re.findall(r"[a-z]+|[<>]", text):
            piece.sign("dynamic", now, dynamic, cell)
    elif cell.kind == "token" and spine.startswith(("**text", "**silbe")):
        piece.sing(spine, text.strip("|"), cell)
    elif cell.kind == "token" and spine.startswith("**mxhm"):
        root, _, kind = text.partition(" ")
        kind, _, bass = kind.partition("/")
        piece.chord(now, root.replace("-", "b"), kind, bass.replace("-", "b"), cell)
    elif cell.kind == "token" or text.startswith("*ITr"):
        piece.foreign.append(cell)
    elif text.startswith("*k["):
        piece.sign("key", now, text.count("#") - text.count("-"), cell)
    elif text.startswith("*MM"):
        piece.sign("tempo", now, fraction(text[3:]), cell)
    elif text.startswith("*M") and _RATIO.fullmatch(text[2:]):
        piece.sign("metre", now, text[2:], cell)
    elif text.startswith("*clef"):
        piece.clef(text[5:], cell)
    elif ending := re.fullmatch(r"\*>[A-Za-z]*([0-9])", text):
        piece.sign("ending", now, ending[1], cell)


def of_midi(root: Node) -> Piece:
    piece = Piece()
    for node in root.walk("note", "message"):
        now = node.fields["start"]
        if node.kind == "note":
            piece.play(0, now, node.fields.get("duration", _START), node)
        elif meta := re.fullmatch(r"ff (5[189]) 0. ((?:\w\w ?){2,4})", show(node.get("data"))):
            data = bytes.fromhex(meta[2])
            if meta[1] == "51":  # microseconds to the quarter note
                piece.sign("tempo", now, Fraction(60_000_000, int.from_bytes(data) or 1), node)
            elif meta[1] == "58":
                piece.sign("metre", now, f"{data[0]}/{2 ** data[1]}", node)
            else:
                piece.sign("key", now, int.from_bytes(data[:1], signed=True), node)
    return piece
