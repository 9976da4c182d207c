"""Music notation: LilyPond, ABC, MusicXML, Humdrum and MIDI.

A note is its spelled pitch, its exact duration and what is attached to it. Relative against absolute octaves, an
inherited against a written duration, the language of note names, and the unit that durations count in mean nothing.

The text readers are our own: python-ly is copyleft, and music21 gives no positions and drops comments and ABC lyrics.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from docfidelity.core import Breach, Difference, Format, Node, Severity, Source, standing, tell_with_field
from docfidelity.domains.musicsheet import abc, echoes, humdrum, invariants, lilypond, midi, musicxml
from docfidelity.domains.musicsheet.conversion import across
from docfidelity.domains.musicsheet.events import VOICED
from docfidelity.readers.archives import is_zip
from docfidelity.readers.xml import root_name

_XML = re.compile(r"\s*<(?:[?!]|score-|opus)")
_ABC = re.compile(r"\A%abc|^X: *\d*[ \t]*(?:%.*)?\n(?:(?:[A-Za-z+]:|%).*\n){0,60}?K:", re.MULTILINE)
_HUMDRUM = re.compile(r"(?>!.*\n|\n)*+\*\*\w+(?:\t+\*\*\w+)*\n")
_LILYPOND = re.compile(
    r"""
    ^[ \t]*\\version\s+"\d
    |\\relative\s+(?:[a-h]\w{0,3}[\',]*\s*)?\{
    |\\new\s+\w*Staff\b
    |\\key\s+[a-h]\w*\s*\\m[ai]
    |\\time\s+\d+/\d
    |\\clef\s+\"?(?:treble|bass|alto)
    |^\\header\s*\{\s*\w+\s*=
    """,
    re.MULTILINE | re.VERBOSE,
)
_HOST = re.compile(r"\\documentclass|\\begin\{|^```|^#+ \w|<html", re.MULTILINE)
_SUFFIXES = {".ly": lilypond, ".ily": lilypond, ".abc": abc, ".krn": humdrum, ".musicxml": musicxml, ".xml": musicxml}
_ENGRAVING = ("layout", "paper", "with", "markup", "scheme", "override", "revert", "tweak", "version", "directive")


def _read(source: Source) -> Node:
    if midi.is_midi(source):
        return midi.read(source)
    if is_zip(source):
        return musicxml.read_zipped(source)
    if source.binary:
        raise source.error("a binary file that is neither MIDI nor zipped MusicXML")
    head = source.head
    by_content = musicxml if _XML.match(head) else humdrum if _HUMDRUM.match(head) else _ABC.search(head) and abc
    root: Node = (by_content or _SUFFIXES.get(source.suffix, lilypond)).read(source)
    return root


def _sniff(source: Source) -> float:
    if midi.is_midi(source):
        return 1
    if source.binary:
        return 0.9 * musicxml.is_zipped(source)
    head = source.head
    if root_name(source) in musicxml.ROOTS or (_HUMDRUM.match(head) and "**kern" in head):
        return 0.95
    if _HOST.search(head):
        return 0
    return 0.85 if _ABC.search(head) or (_LILYPOND.search(head) and "{" in head) else 0


def _is_voiced(root: Node) -> bool:
    return root.kind == "document" and root.meta == VOICED


def _align(old: Node, new: Node) -> tuple[Node, Node]:
    return echoes.align(old, new) if _is_voiced(old) and _is_voiced(new) else (old, new)


def _validate(root: Node) -> Iterator[Breach]:
    if _is_voiced(root):
        yield from invariants.breaches(root)
    for score in root.children:
        if score.kind in musicxml.ROOTS:
            yield from musicxml.breaches(score)


def _grade(difference: Difference) -> Severity | None:
    if difference.node.kind == "barline" and not difference.node.fields and not difference.node.children:
        return Severity.MINOR  # LilyPond's bar check, which is not printed
    return musicxml.grade(difference)


def _review(differences: list[Difference]) -> None:
    """Tell a pitch and the accidental that was written for it as one change."""
    tell_with_field(differences, "accidental", cause="pitch")
    echoes.restore(standing(differences))
    # A key is meant to alter the notes after it. A note that hands on its octave, accidental or length is not.
    for cause in (one for one in differences if one.node.kind not in echoes.SETTINGS):
        for echo in cause.parts:
            if echo.field in ("pitch", "duration"):
                echo.follows = echo.node is cause.node


DOMAIN = Format(
    "musicsheet",
    _read,
    critical={"note.pitch", "transpose.*", "relative.anchor", "fixed.anchor"},
    major={"rest", "syllable", "text", "token", "lyrics", "marks"},
    minor={
        "barline.line_break",
        *_ENGRAVING,
        *(f"{kind}.*" for kind in _ENGRAVING),
        *("note.beam", "note.fingering", "note.accidental", "note.velocity", "note.release", "context.by"),
    },
    grade=_grade,
    review=_review,
    align=_align,
    sniff=_sniff,
    validate=_validate,
    binary=True,
    across=across,
)
