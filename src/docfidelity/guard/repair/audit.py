"""Holds the lines of a repair against those of the reply, with no regard to what the comparison made of them.

Damage can make the comparison see a change that nobody made. If the policy allows it, the repair would make it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from docfidelity.core.diff.lines import alike
from docfidelity.core.model.source import Range
from docfidelity.guard.patches import Cover, Patch, Texts, worded_lines


class Audit:
    """`reply` and `result` each have the original as their old text."""

    def __init__(self, reply: Texts, result: Texts) -> None:
        self._reply, self._result = reply, result

    def displaced(self) -> Iterator[Range]:
        """Yield where the result loses a line that the reply left alone, or repeats one that the reply did not.

        Text that lost its heading, its fence or the end of a continued line reads as a part of something else.
        """
        edited = self._reply.lines
        touched = Cover(line.old for line in edited if line.old[0] < line.old[1])
        written = worded_lines("".join(self._reply.of(line)[1] for line in edited))
        original, reply, result = map(worded_lines, (self._reply.old, self._reply.new, self._result.new))
        lost, doubled = (original & reply) - result, result - (original | reply)
        for line in self._result.lines:
            taken, brought = (filter(_has_letter, worded_lines(text)) for text in self._result.of(line))
            # A new record may copy a line of one that is restored, and the reply then has a damaged version of it.
            copies = (text for text in brought if text in original and text in doubled)
            repeats = any(not any(alike(text, other) for other in written) for text in copies)
            if repeats or any(text in lost and not touched.touches(self._place_of(text, line)) for text in taken):
                yield line.old

    def discarded(self) -> Iterator[Range]:
        """Yield the lines that the reply only altered, and of which the result has neither version."""
        removed = Cover(line.old for line in self._result.lines if not self._result.of(line)[1].strip())
        brought = worded_lines("".join(self._result.of(line)[1] for line in self._result.lines)) if removed else ()
        for line in self._reply.lines if removed else ():
            old, new = (text.strip() for text in self._reply.of(line))
            if not (removed.touches(line.old) and _has_letter(old) and alike(old, new)):
                continue
            is_kept = old in self._result.new or new in self._result.new
            if not is_kept and not any(alike(new, text) for text in brought):
                yield line.old

    def undone(self, patches: Iterable[Patch]) -> Iterator[Range]:
        """Yield the places of those patches of the reply of which the result has nothing."""
        places = Cover(line.old for line in self._result.lines)
        # Among equal or lost lines, the same change can be aligned elsewhere.
        altered = worded_lines("".join(text for line in self._result.lines for text in self._result.of(line)))
        for patch in patches:
            if not places.touches(patch.old, slack=1) and not altered & worded_lines("".join(self._reply.of(patch))):
                yield patch.old

    def _place_of(self, text: str, line: Patch) -> Range:
        start = self._result.old.find(text, *line.old)
        return start, start + len(text)


def _has_letter(line: str) -> bool:
    """Whether a line is more than a number, which a repair may have to count anew."""
    return any(map(str.isalpha, line))
