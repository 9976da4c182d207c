"""What of an edit a draft still lacks: its damage, its layout, and perhaps bookkeeping that the draft needs."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from docfidelity.core.diff.difference import Difference
from docfidelity.core.diff.lines import lines_of, whole_lines, words
from docfidelity.core.model.source import Range, Source
from docfidelity.core.results import ChangeKind, Span
from docfidelity.guard.patches import Cover, Patch, Region, Texts, joined, runs, splice, worded_lines
from docfidelity.guard.repair.target import written_parts
from docfidelity.guard.saving import LINE_END, FilePair, with_line_ends

_BRANCHES = re.compile(r"[│├└─|`+\\ \xa0-]*")


class Leftovers:
    """The patches from the draft of one file to the edit's version. `texts` has those two."""

    def __init__(self, pair: FilePair, draft: str, keep: Sequence[Difference], drop: Sequence[Difference]) -> None:
        self._pair, self._keep, self._drop = pair, pair.own(written_parts(keep)), pair.own(written_parts(drop))
        self.texts = Texts(draft, pair.new.text)

    @cached_property
    def harmless(self) -> list[Patch]:
        """The patches that are no part of the damage: whole lines, or words where a line has damage and more."""
        patches: list[Patch] = []
        for line in self.texts.by_lines():
            if not self._damage.touches(line):
                patches.append(line)
            elif self._requested.touches(line):
                patches += (piece for piece in self.texts.by_words(line) if not self._damage.touches(piece))
        return patches

    @cached_property
    def near(self) -> list[Patch]:
        """The harmless patches on the lines of a requested change, or next to them, without their restyling."""
        near: list[Patch] = []
        for patch in self.harmless:
            if self._requested.touches(patch, slack=1):
                pieces = list(self.texts.by_words(patch))
                own = [piece for piece in pieces if not self._is_restyling(piece)]
                near += [patch] if own == pieces else (one for one in own if self._requested.old.touches(one.old, 1))
        return near

    @property
    def far(self) -> list[Patch]:
        """The other harmless patches that alter words. Marks and spaces alone are seldom bookkeeping over there."""
        others = (patch for patch in self.harmless if not self._requested.touches(patch, slack=1))
        # Lines that were wrapped anew have the same words only together.
        reworded = (run for run in runs(others) if self.texts.changes_words(joined(run)))
        far: list[Patch] = []
        for run in reworded:
            line_for_line = all(all(self.texts.of(patch)) for patch in run)
            far += filter(self.texts.changes_words, run) if line_for_line else [joined(run)]
        return far

    @property
    def in_values(self) -> list[Patch]:
        """The harmless patches on the lines of a requested change, or of the value that it is a part of."""
        leaves = [one for one in self._keep if one.field is not None and not one.node.children]
        old = (one.old.node.span for one in leaves if one.old.node)
        new = (one.new.node.span for one in leaves if one.new.node)
        values = self._lines_of(map(self._in_draft, filter(None, old)), filter(None, new))
        return [patch for patch in self.harmless if self._requested.touches(patch, slack=1) or values.touches(patch)]

    def _is_restyling(self, piece: Patch) -> bool:
        """Whether a piece, away from the requested text, spells the same thing otherwise or respaces another line."""
        if self._requested_text.touches(piece, slack=1):
            return False
        old, new = self.texts.of(piece)
        if old.strip() and new.strip():
            return self.texts.only_respells(piece)
        return not self.texts.changes_words(piece) and not self._requested.old.touches(piece.old, slack=1)

    def completed(self) -> str:
        """Return the draft with what the requested changes bring with them, although their meaning does not need it."""
        replacements = {patch: self.texts.replacement(patch) for patch in self._entailed()}
        replacements |= {patch: (patch.old, lines) for patch in self.near if (lines := self._taken_along(patch))}
        return splice(self.texts.old, replacements.values())

    def _entailed(self) -> list[Patch]:
        near = self.near
        moves = any(one.kind is ChangeKind.MOVED for one in self._keep)
        # A record that moves may have a comment that it moved past, and its words are those of other lines.
        entailed = self.shifted(near) if moves else []
        entailed += (
            patch for patch in near if self._is_stray(patch) and not (moves and words(self.texts.of(patch)[0]))
        )
        if self._keep and re.search("[├└]|[|`+]--", self._pair.old.text):
            entailed += self._redrawn()
        return [*entailed, *filter(self._was_overwritten, near), *self._other_halves(), *self._run_together()]

    def _run_together(self) -> Iterator[Patch]:
        """Yield the lines that both sides have alike, where grafting joined them to others or indented them anew."""
        original, draft, edit = (
            Counter(lines_of(text)) for text in (self._pair.texts.old, self.texts.old, self.texts.new)
        )
        spoilt = (original & edit) - draft
        for run in runs(self.harmless) if spoilt else ():
            if not self._requested.touches(joined(run), slack=1):
                continue
            lines = filter(str.strip, lines_of(self.texts.of(joined(run))[1]))
            if any(line in spoilt for line in lines) and not self.texts.changes_words(joined(run)):
                yield from run

    def shifted(self, patches: Sequence[Patch]) -> list[Patch]:
        """Return those of some patches that only take lines from one place to another."""
        sides = {patch: [Counter(lines_of(text)) for text in self.texts.of(patch)] for patch in patches}
        gone, come = ({line for both in sides.values() for line in both[side]} for side in (0, 1))
        return [
            patch
            for patch, (old, new) in sides.items()
            if old.keys() <= come and new.keys() <= gone and not (old and new)
        ]

    def _taken_along(self, patch: Patch) -> str:
        """Return the original's lines that grafting took and a patch brings back: blanks, rules or an overruled one."""
        draft, edit = self.texts.of(patch)
        if draft:
            return ""
        index = bisect_left(self._grafted_lines, patch.old[0] - len(edit), key=lambda line: line.new[1])
        nearby = (line for line in self._grafted_lines[index : index + 2] if line.new[0] <= patch.old[0] + len(edit))
        has_words = bool(words(edit))  # then it was overwritten, and else removed
        taken = (line for line in nearby if (line.new[0] < line.new[1]) == has_words)
        removed = "".join(self._pair.old.text[slice(*line.old)] for line in taken)
        spellings = {line.rstrip(): line for line in lines_of(removed)}
        kept, gone = ([line.rstrip() for line in lines_of(text)] for text in (edit, removed))
        return "".join(spellings[line] for line in kept) if Counter(kept) <= Counter(gone) else ""

    def _was_overwritten(self, patch: Patch) -> bool:
        """Whether a patch only takes away the words beside new text, such as a default that this took the place of."""
        pieces = list(self.texts.by_words(patch))
        if len(pieces) != 1 or not all(self.texts.of(patch)):
            return False
        draft, edit = map(words, self.texts.of(pieces[0]))
        return bool(draft) and not edit and self._written.touches(pieces[0].old, slack=1)

    def _other_halves(self) -> Iterator[Patch]:
        """Yield what became of a line that grafting only took away, and where one came from that it only added.

        The edit moved or altered such a line, although its meaning would be the same without the other half.
        """
        was, now = worded_lines(self._pair.old.text), worded_lines(self.texts.old)
        removed, added = was - now, now - was
        altered = {line.new: self._pair.texts.of(line)[0] for line in self._pair.texts.by_lines()} if removed else {}
        for patch in self.harmless:
            draft, edit = map(worded_lines, self.texts.of(patch))
            if draft and not edit and draft <= added:
                yield patch
            elif edit and not draft:
                former = altered.get(patch.new, "")
                is_altered = words(former)[:1] == words(self.texts.of(patch)[1])[:1]
                if (worded_lines(former) if is_altered else edit) <= removed:
                    yield patch

    def _is_stray(self, patch: Patch) -> bool:
        """Whether grafting left a line empty, or left words or a last space on it, that neither side has there."""
        draft, edit = self.texts.of(patch)
        first = bisect_right(self._grafted_lines, patch.old[0], key=lambda line: line.new[1])
        last = bisect_left(self._grafted_lines, patch.old[1], key=lambda line: line.new[0])
        original = "".join(self._pair.old.text[slice(*line.old)] for line in self._grafted_lines[first:last])
        if not draft or not original.strip():
            return False
        if draft.strip():
            if not edit and patch.old == whole_lines(self.texts.old, patch.old) and draft not in self._pair.old.text:
                return True  # the rest of a line that the edit took away whole
            if draft.rstrip() + "\n" == edit and " \n" not in original:
                return True
            return not set(words(draft)) <= {*words(edit), *words(original)}
        # Spacing between words is the original's layout, which an edit that is all on one line lacks too.
        start, end = whole_lines(self.texts.old, (patch.old[0], patch.old[1] + draft.endswith("\n")))
        return not edit and not all(map(str.strip, lines_of(self.texts.old[start:end])))

    def _redrawn(self) -> list[Patch]:
        """Return the lines of a drawn tree whose branches end elsewhere now."""
        redrawn = runs(filter(self._is_redrawn, self.harmless))
        beside = (run for run in redrawn if any(self._requested.touches(patch, slack=1) for patch in run))
        return [patch for run in beside for patch in run]

    def restyled(self, result: Source) -> Iterator[Span]:
        """Yield where the edit differs in layout alone from the `result` of a repair, which is this draft."""
        edit, size = self._pair.new, len(self._pair.new.text)
        spans = [patch.new for patch in self.harmless if not self._is_beside_damage(patch)]
        own = LINE_END.findall(edit.decoded.text)
        due = LINE_END.findall(with_line_ends(result, edit.text))
        spans += (edit.line_span(line) for line, ends in enumerate(zip(own, due, strict=True), 1) if len(set(ends)) > 1)
        if edit.text and result.text and edit.text.endswith("\n") != result.text.endswith("\n"):
            spans.append((size, size))
        # Text that was handed over as `str` has no encoding.
        if type(edit.content) is type(result.content) and edit.decoded[1:] != result.decoded[1:]:
            spans.append((0, 0))
        merged: list[Range] = []
        for start, end in sorted(spans):
            if merged and start <= merged[-1][1] + 1:
                start, end = merged[-1][0], max(end, merged.pop()[1])
            merged.append((min(start, size), min(end, size)))
        return map(edit.locate, merged)

    @cached_property
    def _grafted_lines(self) -> list[Patch]:
        """The patches from the original to the draft."""
        return list(Texts(self._pair.old.text, self.texts.old).by_lines())

    @cached_property
    def _grafts(self) -> list[Patch]:
        texts = Texts(self._pair.old.text, self.texts.old)
        return [piece for line in self._grafted_lines for piece in texts.by_words(line)]

    @cached_property
    def _written(self) -> Cover:
        """The text that grafting wrote into the draft."""
        return Cover(piece.new for piece in self._grafts if piece.new[0] < piece.new[1])

    @cached_property
    def _damage(self) -> Region:
        return Region(map(self._in_draft, self._spans(self._drop, 0)), self._spans(self._drop, 1))

    @cached_property
    def _requested_spans(self) -> tuple[list[Range], list[Range]]:
        in_draft = [*(patch.new for patch in self._grafts), *map(self._in_draft, self._spans(self._keep, 0))]
        return in_draft, self._spans(self._keep, 1)

    @cached_property
    def _requested_text(self) -> Region:
        """The requested text with the marks round it, such as a bullet or the branches of a drawn tree."""
        in_draft, in_edit = self._requested_spans
        old, new = self.texts.old, self.texts.new
        return Region((_with_marks(old, span) for span in in_draft), (_with_marks(new, span) for span in in_edit))

    @cached_property
    def _requested(self) -> Region:
        """The whole lines of the requested changes."""
        return self._lines_of(*self._requested_spans)

    def _lines_of(self, in_draft: Iterable[Range], in_edit: Iterable[Range]) -> Region:
        old, new = self.texts.old, self.texts.new
        return Region((whole_lines(old, span) for span in in_draft), (whole_lines(new, span) for span in in_edit))

    def _spans(self, differences: Sequence[Difference], side: int) -> list[Range]:
        sides = ((one.old, one.new)[side] for one in differences)
        return [one.span for one in sides if one.span and one.source.name == self._pair[side].name]

    def _in_draft(self, span: Range) -> Range:
        """Return where a stretch of the original stands in the draft."""
        grafts = self._grafts
        before_start = bisect_right(grafts, span[0], key=lambda patch: patch.old[1])
        before_end = max(before_start, bisect_left(grafts, span[1], key=lambda patch: patch.old[0]))
        start, end = (grafts[n - 1].new[1] - grafts[n - 1].old[1] if n else 0 for n in (before_start, before_end))
        first = min(max(0, span[0] + start), len(self.texts.old))
        return first, min(max(first, span[1] + end), len(self.texts.old))

    def _is_beside_damage(self, patch: Patch) -> bool:
        """Whether a patch is only the separator of a record that was lost or invented."""
        return not self.texts.changes_words(patch) and self._records.touches(patch, slack=1)

    @cached_property
    def _records(self) -> Region:
        whole = [one for one in self._drop if one.field is None]
        return self._lines_of(map(self._in_draft, self._spans(whole, 0)), self._spans(whole, 1))

    def _is_redrawn(self, patch: Patch) -> bool:
        old, new = self.texts.of(patch)
        was, now = (_BRANCHES.match(line) for line in (old, new))
        if not was or not now or old[was.end() :] != new[now.end() :] or was[0].split() == now[0].split():
            return False
        return was.end() == now.end() and all(char in self._pair.old.text for char in now[0])


def _with_marks(text: str, span: Range) -> Range:
    start, end = min(span[0], len(text)), span[1]
    while start and not (text[start - 1].isalnum() or text[start - 1] == "\n"):
        start -= 1
    while end < len(text) and not (text[end].isalnum() or text[end] == "\n"):
        end += 1
    return start, end
