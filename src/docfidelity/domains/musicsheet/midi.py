"""Standard MIDI files. Times are in whole notes, whatever the number of ticks.

We cut the messages and music21 decodes them: its own file reader skips bad bytes in silence, and is quadratic.
"""

from __future__ import annotations

import struct
from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from docfidelity.core import FREE, VALUE, Node, Source, require

_META, _SYSTEM = 0xFF, 0xF0
_END_OF_TRACK = b"\xff\x2f\x00"
_NAMES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")


def is_midi(source: Source) -> bool:
    return isinstance(source.content, bytes) and source.content.startswith(b"MThd\0\0\0")


def read(source: Source) -> Node:
    library = require("music21.midi", "music", "reading MIDI")
    try:
        (_, header), *chunks = _chunks(source.data)
        layout, count, ticks = struct.unpack_from(">HHH", header)
        if sum(name == b"MTrk" for name, _ in chunks) < count or not ticks:
            raise source.error("not a readable MIDI file: it lacks a track or a time base")
        # The top bit says that ticks count frames of a second, and no beats.
        timecode = ticks if ticks & 0x8000 else None
        nodes = [
            _track(data, 1 if timecode else 4 * ticks, library)
            if name == b"MTrk"
            else Node("chunk", {VALUE: name + data})
            for name, data in chunks
        ]
    except (IndexError, ValueError, struct.error, library.MidiException) as error:
        raise source.error("not a readable MIDI file: it is cut short or holds a bad message") from error
    return Node("document", {"format": layout, "timecode": timecode}, nodes, weight=0)


def _chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    at, filled = 0, len(data.rstrip(b"\0\x1a\r\n"))
    while at < filled:
        name, size = struct.unpack_from(">4sI", data, at)
        at += 8 + size
        if at > len(data):
            raise ValueError(name)
        yield name, data[at - size : at]


def _quantity(data: bytes, at: int) -> tuple[int, int]:
    """Return a number of up to four bytes of seven bits, and where it ends."""
    value = 0
    for end in range(at, at + 4):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    raise ValueError(at)


def _messages(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield each message with its tick, and with the status byte that a run may leave out."""
    at = tick = running = 0
    while at < len(data):
        delta, start = _quantity(data, at)
        tick += delta
        if data[start] >= _SYSTEM:
            size, at = _quantity(data, start + 1 + (data[start] == _META))
            at += size
            message = data[start:at]
        else:
            if data[start] & 0x80:
                running, start = data[start], start + 1
            at = start + (1 if 0xC0 <= running < 0xE0 else 2)
            message = bytes([running]) + data[start:at]
        if at > len(data) or not message[0]:
            raise ValueError(start)
        yield tick, message


def _track(data: bytes, whole: int, library: Any) -> Node:
    nodes: list[Node] = []
    decoded: dict[bytes, Any] = {}
    sounding: dict[tuple[int, int], deque[dict[str, Any]]] = {}
    for tick, message in _messages(data):
        if (event := decoded.get(message)) is None:
            event = decoded[message] = library.MidiEvent()
            event.read(message)
        fields: dict[str, Any] = {"start": Fraction(tick, whole)}
        if event.isNoteOn():
            name = f"{_NAMES[event.pitch % 12]}{event.pitch // 12 - 1}"
            fields |= {"pitch": name, "velocity": event.velocity, "channel": event.channel}
            sounding.setdefault((event.channel, event.pitch), deque()).append(fields)
            nodes.append(Node("note", fields, key=("start", "pitch"), lane=FREE))
        elif event.isNoteOff() and (waiting := sounding.get((event.channel, event.pitch))):
            note = waiting.popleft()
            note["duration"] = fields["start"] - note["start"]
            # 64 is what a keyboard sends that senses no release, and a note-on of 0 stands for it.
            note["release"] = None if event.velocity in (0, 64) else event.velocity
        else:
            worded = message[0] == _META and 0 < message[1] < 10
            fields["type"] = event.type.name.lower()
            fields["data"] = event.data.decode("latin-1") if worded else message.hex(" ")
            nodes.append(Node("message", fields, key=("start", "type"), weight=0.1 * (message != _END_OF_TRACK)))
    return Node("track", children=nodes, weight=0)
