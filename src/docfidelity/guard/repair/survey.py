"""Sorts the text that differs in one damaged file by whether it could be, or could hide, a requested change."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property

from docfidelity.core.diff.difference import Difference
from docfidelity.core.diff.lines import alike, words
from docfidelity.core.results import ChangeKind
from docfidelity.guard.judge import Judge, Judgement
from docfidelity.guard.patches import Cover, Patch, worded_lines
from docfidelity.guard.repair.scope import Scope
from docfidelity.guard.repair.target import written_parts
from docfidelity.guard.saving import FilePair, save_like

# Lines are tried alone up to this many, and this much reading, which is a few seconds. Past that, spans decide.
_MOST_TRIALS, _MOST_CHARACTERS = 16, 2_000_000


class Survey:
    """The patches of a file. One is *open* if it lies in an allowed place, or is an allowed change when made alone."""

    def __init__(self, judge: Judge, judgement: Judgement, pair: FilePair) -> None:
        self._judge, self.pair, self.texts, self.scope = judge, pair, pair.texts, Scope(judge, pair)
        self.requested = pair.own(written_parts(difference for _, difference in judgement.requested))
        self.damage = pair.own(written_parts(difference for _, difference in judgement.collateral))
        self.wanted, self.spoilt = pair.region(self.requested), pair.region(self.damage)
        self._pieces = {line: list(self.texts.by_words(line)) for line in self.texts.by_lines()}
        self._trials = min(_MOST_TRIALS, _MOST_CHARACTERS // (len(pair.old.text) + 1))
        self._in_scope: dict[Patch, bool] = {}
        self.shown: set[Patch] = set()
        """The pieces of the lines that proved to be allowed changes."""
        unexplained = [line for line in self.lines if not (self.spoilt.touches(line) or self.wanted.touches(line))]
        unexplained = list(filter(self.texts.changes_words, unexplained))
        # A value may differ because of words far away, such as a link's definition, as well as by its own.
        self._judged = pair.region(() if unexplained else filter(is_plain, self.damage))
        murky = pair.region(difference for difference in self.damage if not is_plain(difference))
        if len(self._pieces) > 1 and judge.rules.allows_anything:
            unclear = [*filter(murky.touches, self.lines), *unexplained]
            self.try_alone(unclear)
            if not (self.shown or self.requested):
                self._try_all_but_one(unclear)

    @property
    def lines(self) -> list[Patch]:
        return sorted(self._pieces)

    @property
    def pieces(self) -> list[Patch]:
        return [piece for line in self.lines for piece in self._pieces[line]]

    def is_open(self, piece: Patch) -> bool:
        if piece not in self._in_scope:
            self._in_scope[piece] = self.scope.holds(self.texts, piece)
        return self._in_scope[piece] or piece in self.shown or piece in self.moved

    def open_pieces(self) -> dict[Patch, list[Patch]]:
        """Return the lines that have open pieces, with those."""
        every = ((line, list(filter(self.is_open, self._pieces[line]))) for line in self.lines)
        return {line: pieces for line, pieces in every if pieces}

    def try_alone(self, lines: Iterable[Patch]) -> bool:
        """Find the allowed changes that spans do not show. Return whether there were trials enough."""
        for line in lines:
            if self._trials <= 0:
                return False
            if line not in self._pieces or self._is_allowed(line):
                self.shown.update(self._pieces.get(line, ()))
            elif all(sides := self.texts.of(line)) and not alike(*sides):
                self._try_halves(line)
        return True

    def hides_something(self) -> bool:
        """Whether there is open text that the policy has not judged by itself."""
        # Records that were only lost, or only invented, hide nothing.
        kinds = {difference.kind if difference.field is None else None for difference in self.damage}
        whole = self.pair.region(self.damage if kinds in ({ChangeKind.DELETED}, {ChangeKind.INSERTED}) else ())
        judged = {
            one for one in self.pieces if self._judged.old.touches(one.old, 1) and self._judged.new.touches(one.new, 1)
        }
        unseen = (piece for piece in self.pieces if piece not in judged and not self.wanted.touches(piece))
        return any(
            piece in self.shown or ((all(self.texts.of(piece)) or not whole.touches(piece)) and self.is_open(piece))
            for piece in unseen
        )

    def misplaces_something(self) -> bool:
        """Whether a requested record arrives beside others that only seem to, as they do below a lost heading."""
        edited = Cover(line.new for line in self.lines)
        arrivals = (one.new for one in self.damage if one.field is None and one.new.span)
        swollen = {side.parent for side in arrivals if side.span and not edited.touches(side.span)}
        return any(one.field is None and one.new.span and one.new.parent in swollen for one in self.requested)

    def replaced_records(self) -> list[Difference]:
        """Return the lost records with open text that gave way to one with little else in common."""
        pieces = [piece for piece in self.pieces if all(map(words, self.texts.of(piece)))]
        replaced = []
        for lost in self.damage:
            if lost.field is None and lost.kind is ChangeKind.DELETED and lost.old.span:
                first, last = (bisect_left(pieces, at, key=lambda piece: piece.old[0]) for at in lost.old.span)
                sizes = [(self.is_open(piece), len(words(self.texts.of(piece)[0]))) for piece in pieces[first:last]]
                opened, closed = (sum(size for is_open, size in sizes if is_open is side) for side in (True, False))
                if opened and 2 * closed > len(words(lost.old.text or "")) - opened:
                    replaced.append(lost)
        return replaced

    @cached_property
    def moved(self) -> set[Patch]:
        """The pieces of lines that left one place for another. Half of a move would be a loss, so both are open."""
        if all(rule and rule.lines for _, rule in self._judge.rules.scopes):
            return set()  # what leaves named lines is an allowed deletion, wherever it turns up
        sides = {line: [set(worded_lines(text)) for text in self.texts.of(line)] for line in self._pieces}
        gone = {text for old, new in sides.values() for text in old - new}
        come = {text for old, new in sides.values() for text in new - old}
        moved = (line for line, (old, new) in sides.items() if old != new and old - new <= come and new - old <= gone)
        return {piece for line in moved for piece in self._pieces[line]}

    def _try_all_but_one(self, lines: Sequence[Patch]) -> None:
        """A change on several lines, such as a move, is allowed only as a whole, and one line may have hidden it."""
        for left_out in lines if 2 < len(lines) <= self._trials else ():
            rest = [line for line in lines if line != left_out]
            if self._is_allowed(*rest):
                self.shown.update(piece for line in rest for piece in self._pieces[line])
                return

    def _try_halves(self, line: Patch) -> None:
        """Lines that have nothing in common may be an allowed insertion or deletion, with damage beside it."""
        (start, end), (new_start, new_end) = line
        before = Patch((start, start), line.new), Patch(line.old, (new_end, new_end))
        after = Patch((end, end), line.new), Patch(line.old, (new_start, new_start))
        # A first line, such as a header or a docstring, has to stay the first.
        for allowed, rest in (before, after, after[::-1]) if start else (after, before, after[::-1]):
            if self._is_allowed(allowed):
                del self._pieces[line]
                self._pieces |= {allowed: [allowed], rest: [rest]}
                self.shown.add(allowed)
                return

    def _is_allowed(self, *patches: Patch) -> bool:
        self._trials -= 1
        original, source = self._judge.original, self.pair.old
        judgement = self._judge(original.contents() | {source.name: save_like(source, self.texts.applied(patches))})
        return bool(judgement.requested) and not judgement.collateral


def is_plain(difference: Difference) -> bool:
    """Whether a difference is one value on one line, so that the policy has seen all that changed there."""
    old, new = difference.old.text, difference.new.text
    return difference.field is not None and old is not None and new is not None and "\n" not in old + new
