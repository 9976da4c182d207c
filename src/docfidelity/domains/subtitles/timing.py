"""Times of cues: how they are written, which cue became which, and how grave a slip is."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from operator import itemgetter

from docfidelity.core import ChangeKind, Difference, Node, Severity, grouped, newly_read, pair_up

MISSING = "missing"
_PARTS = re.compile(r"(-?)(?:(\d+):)??(\d+):(\d+)(?:[,.](\d*)|:(\d{3}))?")
_SLOT = itemgetter("start", "end")
_LEAST_RUN = 3  # fewer cues with one offset are more likely texts that traded places


def clock(text: str, *, fraction: bool = False) -> str:
    """Write a time as 00:01:02,500. With `fraction`, ".5" is half a second; SubRip players read it as 5 ms."""
    match = _PARTS.fullmatch(text)
    assert match is not None
    sign, hours, minutes, seconds, *rest = match.groups("")
    part = "".join(rest)
    if len(part) > 3:  # tools that round up write 00:00:01,1000
        total = ((int(hours or 0) * 60 + int(minutes)) * 60 + int(seconds)) * 1000 + int(part)
        return f"{sign}{total // 3_600_000:02}:{total // 60_000 % 60:02}:{total // 1000 % 60:02},{total % 1000:03}"
    return f"{sign}{int(hours or 0):02}:{minutes:0>2}:{seconds:0>2},{part.ljust(3, '0') if fraction else part.zfill(3)}"


def milliseconds(time: str) -> int:
    total = ((abs(int(time[:-10])) * 60 + int(time[-9:-7])) * 60 + int(time[-6:-4])) * 1000 + int(time[-3:])
    return -total if time[0] == "-" else total


def order_ties(nodes: Sequence[Node]) -> None:
    """Make the cues that start together keep their order, which is the order in which they stack on screen."""
    first: dict[str, Node] = {}
    for node in nodes:
        if node.kind == "cue" and (other := first.setdefault(node.fields["start"], node)) is not node:
            node.lane = other.lane = node.fields["start"]


def align(old: Node, new: Node) -> tuple[Node, Node]:
    """Pair the cues whose times changed, and excuse the counters that only their neighbours made look wrong."""
    read = [node.fields for node in newly_read(new.children) if node.kind == "cue"]
    olds = [node.fields for node in old.children if node.kind == "cue"]
    if not any("counter" in cue for cue in (*olds, *read)) and set(map(_SLOT, read)) <= set(map(_SLOT, olds)):
        return old, new
    sides = [[node for node in root.children if node.kind == "cue"] for root in (old, new)]
    changed: dict[Node, Node] = {}
    for own, other in (sides, sides[::-1]):
        if odd := [cue for cue in own if "counter" in cue.fields]:
            written = {(cue.fields[name], cue.find_note(str)) for cue in other for name in ("start", "text")}
            for cue in odd:
                if (cue.fields["start"], cue.find_note(str)) in written or (
                    cue.fields["text"],
                    cue.find_note(str),
                ) in written:
                    changed[cue] = cue.restated(fields={**cue.fields, "counter": None})
    for number, pair in enumerate(_retimed(*sides)):
        for cue in pair:
            changed[cue] = changed.get(cue, cue).replace(pairing=number)
    replacements = {cue: [twin] for cue, twin in changed.items()}
    return old.substituted(replacements), new.substituted(replacements)


def _retimed(old: list[Node], new: list[Node]) -> list[tuple[Node, Node]]:
    slots = [{_SLOT(cue.fields) for cue in side} for side in (old, new)]
    if slots[1] <= slots[0]:
        return []
    if len(old) == len(new) and _offset(old[0], new[0]) == _offset(old[-1], new[-1]) != 0:
        pairs = list(zip(old, new, strict=True))
        if len({_offset(a, b) for a, b in pairs}) == 1:
            return pairs
    same_text = pair_up(old, new, lambda cue: cue.fields["text"])
    moved = [(a, b) for a, b in same_text.items() if a.fields["start"] != b.fields["start"]]
    offsets = Counter(_offset(a, b) for a, b in moved)
    pairs = [
        (a, b)
        for a, b in moved
        if offsets[_offset(a, b)] >= _LEAST_RUN or (b.fields["start"], b.fields["end"]) not in slots[0]
    ]
    if not pairs or max(offsets.values()) < _LEAST_RUN:
        return pairs
    # A cue whose text is repeated or was edited has moved as far as the cue before it.
    partner, taken = dict(pairs), {b for _, b in pairs}
    free = {milliseconds(cue.fields["start"]): cue for cue in new if cue not in taken}
    offset = _offset(*pairs[0])
    for cue in old:
        if twin := partner.get(cue) or same_text.get(cue):
            offset = _offset(cue, twin)
        elif offset and (twin := free.pop(milliseconds(cue.fields["start"]) + offset, None)):
            pairs.append((cue, twin))
    return pairs


def _offset(old: Node, new: Node) -> int:
    return milliseconds(new.fields["start"]) - milliseconds(old.fields["start"])


def _slip(difference: Difference) -> int | None:
    if difference.field in ("start", "end") and difference.node.kind == "cue":
        return milliseconds(difference.after) - milliseconds(difference.before)
    return None


def grade(difference: Difference) -> Severity | None:
    slip = _slip(difference)
    return Severity.CRITICAL if slip and abs(slip) >= 1000 else None


def review(differences: list[Difference]) -> None:
    """Tell a moved cue as one change, and so too all the cues that moved by the same time."""
    columns = next((one for one in differences if one.node.kind == "format"), None)
    for difference in differences:
        if columns and difference.field and difference.kind is not ChangeKind.MODIFIED:
            columns.absorb([difference], counted=False)
            difference.follows = difference.old.node_text == difference.new.node_text
        elif difference.field == "counter" and (counter := difference.after):
            difference.message = (
                "the counter is missing" if counter == MISSING else f"the counter {counter} breaks the run"
            )
    cues = grouped(differences, lambda one: None if _slip(one) is None else one.node).values()
    shifted = [times[0] for times in cues if len(times) == 2 and _slip(times[0]) == _slip(times[1])]
    for times in cues:
        times[0].absorb(times)
    for (_, slip), group in grouped(shifted, lambda cue: (cue.old.source, _slip(cue))).items():
        what = f"{len(group)} cues are" if len(group) > 1 else "the cue is"
        group[0].absorb(group, f"{what} shown {abs(slip) / 1000:.3f} s {'later' if slip > 0 else 'earlier'}")
