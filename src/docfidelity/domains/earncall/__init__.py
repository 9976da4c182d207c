"""Transcripts of earnings calls, in plain text or Markdown.

Two transcripts are the same if the same people say the same words in the same order. Wrapping, blank lines between
turns and the spelling of a figure carry no meaning: `$96.4M` is `$96,400,000`, and `8%` is `8 percent`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from docfidelity.core import Breach, Difference, Format, Node, Severity, Source
from docfidelity.domains.earncall import figures
from docfidelity.domains.earncall.outline import PARTICIPANT, TURN, heads
from docfidelity.domains.earncall.transcript import read
from docfidelity.readers import markdown
from docfidelity.readers.prose import across, reflow

_OCCASION = re.compile(
    r"(?i)\b(?:earnings|results|conference|investor|analyst)\s+(?:call|webcast)|\boperator\s+instructions"
    r"|forward-looking\s+statements"
)
_FINANCE = re.compile(r"(?i)\b(revenue|margin|quarter|guidance|earnings|dividend|ebitda|cash flow|per share)s?\b")
_SPEECH = re.compile(r"(?i)\b(?:thanks?\b|good (?:morning|afternoon|evening|day)|welcome\b|(?:my|your|next) question)")
_OFFICER = re.compile(r"[-,(–—|] *(?:C[EFO]O|Chief|President|Analyst|Investor Relations)\b")
_UNNAMED = re.compile(r"(?i)operator|moderator|unidentified|unknown|speaker|analyst|[qa]$")


def _sniff(source: Source) -> float:
    text = source.head
    if source.suffix not in ("", ".txt", ".text", ".md", ".markdown") or text.lstrip().startswith(("<?", "{")):
        return 0
    occasion, terms = _OCCASION.search(text), len({term.lower() for term in _FINANCE.findall(text)})
    if not occasion and terms < 3:
        return 0
    turns = [head.match for head in heads(text, 0) if head.kind == TURN]
    speakers = [turn["speaker"] for turn in turns]
    # Reports and manuals have labelled paragraphs too, but not people who speak.
    people = {speaker for speaker in speakers if " " in speaker or speaker == "Operator"}
    spoken = _SPEECH.search(text) or any(turn["time"] or turn["early"] or _OFFICER.search(turn[0]) for turn in turns)
    if "```" in text or not ("Operator" in people or (people and spoken)):
        return 0
    if occasion:
        return 0.75 if len(speakers) > 1 and (terms or "Operator" in speakers) else 0
    return 0.6 if len(speakers) > len(set(speakers)) > 1 and len(people) > 1 else 0


def _grade(difference: Difference) -> Severity | None:
    if difference.field == "speaker" and difference.before.casefold() == difference.after.casefold():
        return Severity.MINOR
    return figures.grade(difference)


def _fold_lost_labels(differences: list[Difference]) -> None:
    """Without its label a turn's words belong to whoever spoke before."""
    for turn, others in reflow.relabelled(differences):
        if turn.node.kind == TURN:
            speaker = turn.node.fields["speaker"]
            message = f"words of {speaker} went to another speaker" if turn.old.node else f"words went to {speaker}"
            turn.absorb(others, message, counted=False).severity = Severity.CRITICAL
            for words in others:
                words.follows = False


def _validate(root: Node) -> Iterator[Breach]:
    listed = {node.fields["name"].casefold() for node in root.walk(PARTICIPANT)}
    strangers: set[str] = set()
    last = ""
    for turn in root.walk(TURN):
        speaker, time = turn.fields["speaker"], turn.fields["time"]
        if listed and speaker.casefold() not in listed | strangers and not _UNNAMED.match(speaker):
            strangers.add(speaker.casefold())
            yield Breach("speaker-listed", f"{speaker} is not among the participants", turn, warning=True)
        if time and time < last:
            yield Breach("time-order", f"the timestamp {time} follows {last}", turn, warning=True)
        last = time or last


DOMAIN = Format(
    "earncall",
    read,
    critical={"turn.speaker", "cell:moved"},
    major={*markdown.MAJOR, TURN, PARTICIPANT, "participants", "paragraph"},
    minor={*markdown.MINOR, "turn.time", "turn.end_time", "*.style", "participant.no_bullet", "turn.count"},
    grade=_grade,
    sniff=_sniff,
    layout_characters="\xa0\u202f",
    align=markdown.align,
    review=(_fold_lost_labels, markdown.review),
    validate=_validate,
    across=across,
)
