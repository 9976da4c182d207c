"""Sorts the text that differs in one damaged file by whether it could be, or could hide, a requested change."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from docfidelity.core.diff.difference import Difference
from docfidelity.core.diff.lines import alike, lines_of, words
from docfidelity.core.model.tree import COMMENT
from docfidelity.core.results import ChangeKind
from docfidelity.guard.judge import Judge, Judgement
from docfidelity.guard.patches import Cover, Patch, joined, runs, worded_lines
from docfidelity.guard.repair.manner import indent_at
from docfidelity.guard.repair.scope import Scope
from docfidelity.guard.repair.target import written_parts
from docfidelity.guard.saving import FilePair, save_like

# Lines are tried alone up to this many in a file, and up to this much reading in all, which is a few seconds.
# Past that, spans decide.
_MOST_TRIALS, _MOST_CHARACTERS = 32, 2_000_000
_FOR_EACH_FILE = 100  # a trial takes about as long over each file of a folder as over so many characters


class Survey:
    """The patches of a file. One is *open* if it lies in an allowed place, or is an allowed change when made alone."""

    def __init__(self, judge: Judge, judgement: Judgement, pair: FilePair, damaged_files: int) -> None:
        self._judge, self.pair, self.texts, self.scope = judge, pair, pair.texts, Scope(judge, pair)
        self._leaders = [one for _, one in judgement.requested if (one.old.source, one.new.source) == pair]
        self.requested = pair.own(written_parts(difference for _, difference in judgement.requested))
        self.damage = pair.own(written_parts(difference for _, difference in judgement.collateral))
        self.wanted, self.spoilt = pair.region(self.requested), pair.region(self.damage)
        self._pieces = {line: list(self.texts.by_words(line)) for line in self.texts.lines}
        reading = len(pair.old.text) + _FOR_EACH_FILE * len(judge.original.sources)
        self._trials = min(_MOST_TRIALS, _MOST_CHARACTERS // (reading * damaged_files))
        self._in_scope: dict[Patch, bool] = {}
        self.shown: set[Patch] = set()
        """The pieces of the lines that proved to be allowed changes."""
        unexplained = [line for line in self.lines if not (self.spoilt.touches(line) or self.wanted.touches(line))]
        marks = (line for line in unexplained if not self.texts.changes_words(line))
        self._has_stray_marks = not all(map(self.texts.only_respaces, marks))
        unexplained = list(filter(self.texts.changes_words, unexplained))
        # A value may differ because of words far away, such as a link's definition, as well as by its own.
        self._judged = pair.region(() if unexplained else filter(is_plain, self.damage))
        murky = pair.region(difference for difference in self.damage if not is_plain(difference))
        if judge.rules.allows_anything:
            unclear = [*filter(murky.touches, self.lines), *unexplained]
            self.try_alone(unclear)
            self._try_runs(unclear)
            if not (self.shown or self.requested):
                self._try_all_but_one(unclear)
            if not (self.shown or self.requested):
                # A new record that was written over another reads as that one with all its values changed.
                for line in (line for line in self.lines if line not in unclear and all(self.texts.of(line))):
                    self._try_parts([line])

    @property
    def lines(self) -> list[Patch]:
        return sorted(self._pieces)

    @property
    def pieces(self) -> list[Patch]:
        return [piece for line in self.lines for piece in self._pieces[line]]

    @property
    def has_trials_left(self) -> bool:
        return self._trials > 0

    @property
    def proven(self) -> list[Patch]:
        """The lines that are an allowed change when made alone, and no half of a move that is not allowed."""
        lines = (line for line in self.lines if not self.shown.isdisjoint(self._pieces[line]))
        return [line for line in lines if not any(map(self._is_unclear, self._other_ends(line, [line])))]

    def is_open(self, piece: Patch) -> bool:
        if piece not in self._in_scope:
            self._in_scope[piece] = self.scope.holds(self.texts, piece)
        return self._in_scope[piece] or piece in self.shown or piece in self.moved

    def open_pieces(self) -> dict[Patch, list[Patch]]:
        """Return the lines that have open pieces, with those."""
        every = ((line, list(filter(self.is_open, self._pieces[line]))) for line in self.lines)
        return {line: pieces for line, pieces in every if pieces}

    def marks_beside(self, lines: Collection[Patch]) -> list[Patch]:
        """Return the lines that differ only in marks and that adjoin some others, such as brackets round a deletion."""
        adjoining = (line for run in runs(self.lines) if any(line in lines for line in run) for line in run)
        return [line for line in adjoining if not self.texts.changes_words(line)]

    def try_alone(self, lines: Iterable[Patch]) -> bool:
        """Find the allowed changes that spans do not show. Return whether there were trials enough."""
        for line in lines:
            if not self.has_trials_left:
                return False
            if self._is_unclear(line) and not self._show_if_allowed(line):
                self._try_parts([line])
        return True

    def hides_something(self) -> bool:
        """Whether there is open text that the policy has not judged by itself."""
        # Records that were only lost, or only invented, hide nothing.
        kinds = {difference.kind if difference.field is None else None for difference in self.damage}
        whole = self.pair.region(self.damage if kinds in ({ChangeKind.DELETED}, {ChangeKind.INSERTED}) else ())
        judged = {
            one for one in self.pieces if self._judged.old.touches(one.old, 1) and self._judged.new.touches(one.new, 1)
        }
        judged -= self.shown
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

    @cached_property
    def phantoms(self) -> list[Difference]:
        """The requested changes whose text the edit did not touch, so that damage may have caused them.

        The next column's value slides into one that lost its title, and all that follows a lost end tag seems to move.
        """
        if self._has_stray_marks:
            return []  # a bracket that moved takes records from one parent to another
        taken = Cover(line.old for line in self.lines if line.old[0] < line.old[1])
        brought = Cover(line.new for line in self.lines if line.new[0] < line.new[1])
        # Of a line that is allowed by itself, the words show which value it changes.
        written = Cover(
            piece.new if piece in self.shown else line.new for line in self.lines for piece in self._pieces[line]
        )

        def is_touched(part: Difference) -> bool:
            old, new = part.old.span, part.new.span
            if part.field is None and (old or new):
                return bool((old and taken.touches(old)) or (new and brought.touches(new)))
            return not (is_plain(part) and new and part.old.text != part.new.text) or written.touches(new, slack=1)

        return [one for one in self._leaders if not any(map(is_touched, written_parts([one])))]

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
        moved = (line for line in self._pieces if self._only_moves(line))
        return {piece for line in moved for piece in self._pieces[line]}

    @cached_property
    def _travels(self) -> tuple[set[str], set[str]]:
        """The texts of the lines that left some place, and of those that came to one."""
        every = list(map(self._gone_and_come, self._pieces))
        return {text for gone, _ in every for text in gone}, {text for _, come in every for text in come}

    def _gone_and_come(self, line: Patch) -> tuple[set[str], set[str]]:
        old, new = (set(worded_lines(text)) for text in self.texts.of(line))
        return old - new, new - old

    def _only_moves(self, line: Patch) -> bool:
        (gone, come), (left, arrived) = self._gone_and_come(line), self._travels
        return bool(gone or come) and gone <= arrived and come <= left

    def _other_ends(self, line: Patch, apart_from: Sequence[Patch]) -> list[Patch]:
        """Return the patches that bring the lines which one takes away, or that take those which it brings."""
        gone, come = self._gone_and_come(line)
        if gone.isdisjoint(self._travels[1]) and come.isdisjoint(self._travels[0]):
            return []
        others = ((other, *self._gone_and_come(other)) for other in self._pieces if other not in apart_from)
        return [other for other, takes, brings in others if takes & come or brings & gone]

    def _is_unclear(self, line: Patch) -> bool:
        return line in self._pieces and self.shown.isdisjoint(self._pieces[line])

    def _show_if_allowed(self, line: Patch, instead_of: Sequence[Patch] = ()) -> bool:
        """Try a patch with the other end of what it moves, and then alone. Note what is allowed as shown."""
        ends = self._other_ends(line, [line, *instead_of])
        for together in [ends, []] if ends else [[]]:
            if self._is_allowed(line, *together):
                self.shown.update(piece for one in (line, *together) for piece in self._pieces.get(one, [one]))
                return True
        return False

    def _try_all_but_one(self, lines: Sequence[Patch]) -> None:
        """A change on several lines, such as a move, is allowed only as a whole, and one line may have hidden it."""
        for left_out in lines if 2 < len(lines) <= self._trials else ():
            rest = [line for line in lines if line != left_out]
            if self._is_allowed(*rest):
                self.shown.update(piece for line in rest for piece in self._pieces[line])
                return

    def _try_runs(self, lines: Iterable[Patch]) -> None:
        """A lost line may have been aligned with a line of the new record beside it, as if it was altered."""
        for run in runs(sorted(filter(self._is_unclear, lines))):
            old, new = self.texts.of(joined(run))
            if len(run) > 1 and new.count("\n") > old.count("\n"):
                self._try_parts(run)

    def _try_parts(self, run: Sequence[Patch]) -> None:
        """Cut adjoining lines into an allowed insertion or deletion and the damage beside it, if they are such."""
        for allowed, rest in self._cuts(run):
            if self.has_trials_left and self._show_if_allowed(allowed, run):
                for line in run:
                    del self._pieces[line]
                self._pieces |= {allowed: [allowed], rest: [rest]}
                return

    def _cuts(self, run: Sequence[Patch]) -> Iterator[tuple[Patch, Patch]]:
        """Yield the ways to read some lines as two edits: what may be allowed, and the rest."""
        whole = joined(run)
        (start, end), (new_start, new_end) = whole
        old, new = self.texts.of(whole)
        if not new and len(lines := lines_of(old)) > 1:
            second, last = start + len(lines[0]), end - len(lines[-1])
            yield Patch((second, end), whole.new), Patch((start, second), whole.new)
            yield Patch((start, last), whole.new), Patch((last, end), whole.new)
        before = Patch((start, start), whole.new), Patch(whole.old, (new_end, new_end))
        after = Patch((end, end), whole.new), Patch(whole.old, (new_start, new_start))
        # A line that is merely altered is one edit, unless its new text has come from elsewhere.
        if old and new and (len(run) > 1 or not alike(old, new) or self._only_moves(before[0])):
            yield from (before, after, after[::-1]) if self._comes_first(whole) else (after, before, after[::-1])

    def _comes_first(self, line: Patch) -> bool:
        """Whether the new lines of a patch more likely stood above its lost lines than below them."""
        old, new = self.texts.old, self.texts.new
        if not line.old[0] or line.old[1] == len(old):
            return False  # a first line, such as a header, has to stay the first, and records are added at the end
        comments = (one.old.span for one in self.damage if one.node.kind == COMMENT)
        if Cover(comments).touches(line.old):
            return False  # a comment stands above its record
        lost, above = (len(indent_at(old, offset)) for offset in (line.old[0], line.old[0] - 1))
        # Deeper lines are inside what the lost one closes or opens.
        return (len(indent_at(new, line.new[0])) > lost) == (above > lost)

    def _is_allowed(self, *patches: Patch) -> bool:
        self._trials -= 1
        return is_allowed(self._judge, self.pair, patches)


def is_allowed(judge: Judge, pair: FilePair, patches: Iterable[Patch]) -> bool:
    """Whether some patches of a file, made alone, are changes that the policy allows."""
    judgement = judge(judge.original.contents() | {pair.old.name: save_like(pair.old, pair.texts.applied(patches))})
    return bool(judgement.requested) and not judgement.collateral


def is_plain(difference: Difference) -> bool:
    """Whether a difference is one value on one line, so that the policy has seen all that changed there."""
    old, new = difference.old.text, difference.new.text
    return difference.field is not None and old is not None and new is not None and "\n" not in old + new
