"""Carries differences into the original's text: values along their spans, and records with their separators.

Nothing here has to be right for every reader, since the result is read back. What it cannot place, it leaves out.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from docfidelity.core.diff.difference import Difference
from docfidelity.core.model.source import Range, Source
from docfidelity.core.model.tree import File, Node
from docfidelity.core.results import ChangeKind
from docfidelity.guard.patches import Cover, Patch, Region, Replacement, splice
from docfidelity.guard.repair import manner
from docfidelity.guard.repair.placement import Placer
from docfidelity.guard.repair.records import Container, Row
from docfidelity.guard.repair.target import written_parts
from docfidelity.guard.saving import FilePair, as_bytes, is_rename, save_like


def graft_file(original: Source, edited: Source, keep: Sequence[Difference], drop: Sequence[Difference]) -> bytes:
    """Return a text file with the differences `keep` of an edit. `drop` are the edit's other differences."""
    pair = FilePair(original, edited)
    return as_bytes(save_like(original, splice(pair.texts.old, graft(pair, keep, drop))))


def graft(
    pair: FilePair, keep: Sequence[Difference], drop: Sequence[Difference], *, echoes: bool = True
) -> list[Replacement]:
    """Return what to replace in the original so that it gains the differences `keep`.

    Without `echoes`, the parts that only repeat another are left to follow by themselves.
    """
    leaders = set(keep)
    parts = (part for part in written_parts(keep) if echoes or part.counted or part in leaders)
    return _Graft(pair, pair.own(written_parts(drop))).replacements(pair.own(parts))


def guessed_places(pair: FilePair, keep: Sequence[Difference], drop: Sequence[Difference]) -> list[Range]:
    """Return the lost records beside which one arrives, where the edit does not show which of the two is first."""
    arrivals = [one for one in pair.own(written_parts(keep)) if one.field is None and one.new.span]
    grafting = _Graft(pair, pair.own(written_parts(drop)))
    grafting.replacements(arrivals)
    return grafting.guesses


class _Graft:
    def __init__(self, pair: FilePair, drop: Sequence[Difference]) -> None:
        self._pair, self._texts, self._drop = pair, pair.texts, drop
        self._damage = pair.region(one for one in drop if not _is_coarse(one))
        lost = (one.old.span for one in drop if one.field is None and one.kind is ChangeKind.DELETED)
        self._placer = Placer(self._texts, set(filter(None, lost)))
        self.guesses: list[Range] = []
        self._containers: dict[Hashable, Container] = {}
        self._pieces: dict[Patch, list[Patch]] = {}
        self._done: list[Replacement] = []

    def replacements(self, keep: Sequence[Difference]) -> list[Replacement]:
        known = Cover(one.old.span for one in (*keep, *self._drop) if not _is_coarse(one))
        for difference in keep:
            if is_rename(difference) or (isinstance(difference.node, File) and difference.field is None):
                continue
            if difference.field is not None or difference.kind is ChangeKind.MODIFIED:
                # Where the edit left a line as it was, its value changed through another line, such as a header.
                self._done += (one for one in self._value(difference) if self._altered.touches(one[0], slack=1))
            elif overwritten := self._overwritten(difference, known):
                self._done.append(overwritten)
            else:
                self._record(difference)
        self._done += filter(None, (self._spacing_between(*neighbours) for neighbours in pairwise(keep)))
        self._done = list(dict.fromkeys(self._done))
        # A record that moves takes along what changed inside it, so inner containers come first.
        for container in sorted(self._containers.values(), key=lambda container: container.extent):
            if any(one.kind is ChangeKind.MOVED for run in container.arriving.values() for one in run.values()):
                self._done.sort(key=lambda replacement: replacement[0])
            self._done += list(container.replacements(self._moved_text))
        return self._done

    def _value(self, difference: Difference) -> Iterator[Replacement]:
        old, new, texts = difference.old, difference.new, self._texts
        if old.span and new.span and not _is_coarse(difference):
            whole = Patch(old.span, new.span)
            # In a value of many lines, those that differ only in their spacing stay as they are.
            lines = list(texts.by_lines(texts.with_line_end(whole))) if "\n" in (old.text or "") else []
            changed = [line for line in lines if not texts.only_respaces(line)]
            if changed and (len(changed) == 1 or len(changed) < len(lines)):
                yield from map(texts.replacement, changed)
            else:
                yield manner.value(texts, whole, difference.before, difference.after)
        elif old.node and new.node:
            is_restyled = self._is_restyled(difference, old.node, new.node)
            pieces = [texts.replacement(piece) for piece in self._own_pieces(difference, old.node, new.node)]
            by_neighbour = self._field(difference, old.node, new.node) if is_restyled or not pieces else []
            yield from by_neighbour or pieces

    def _is_restyled(self, difference: Difference, old: Node, new: Node) -> bool:
        """Whether the rest of a record is respelt, so that its words cannot be aligned."""
        place = Region([difference.old.span], [difference.new.span])
        others = (piece for piece in self._pieces_of(old, new) if not place.touches(piece, slack=1))
        return any(map(self._texts.only_respells, others))

    def _field(self, difference: Difference, old: Node, new: Node) -> list[Replacement]:
        """Add or remove a field by the field before it, in a record too restyled or damaged to be aligned."""
        own = difference.old.span or difference.new.span
        if own is None or _is_coarse(difference):
            return []
        was, now = _quoted_spans(old, self._texts.old), _quoted_spans(new, self._texts.new)
        spans = was if difference.old.span else now
        own = spans.get(difference.field or "", own)
        earlier = sorted((span, name) for name, span in spans.items() if span[1] <= own[0] and span != own)
        shared = [name for _, name in earlier if name in was and name in now]
        if not shared:
            later = [start for start, _ in was.values() if start >= own[1]] if difference.old.span else []
            return [((own[0], min(later)), "")] if later and not earlier else []
        if difference.old.span:
            return [((earlier[-1][0][1], own[1]), "")]
        gap, text = self._texts.new[earlier[-1][0][1] : own[0]], self._texts.new[own[0] : own[1]]
        for one, other in pairwise(sorted(was.keys() & now.keys(), key=was.__getitem__)):
            if self._texts.new[now[one][1] : now[other][0]] == gap:
                gap = self._texts.old[was[one][1] : was[other][0]]
                break
        return [((was[shared[-1]][1],) * 2, gap + text)]

    def _spacing_between(self, one: Difference, other: Difference) -> Replacement | None:
        """Return the edit's spacing between two changes on one line of one sequence, so that it is all of a piece."""
        if one.field is None or (one.node, one.field) != (other.node, other.field) or () in (other.before, other.after):
            return None
        if not (one.old.span and one.new.span and other.old.span and other.new.span):
            return None
        between = Patch((one.old.span[1], other.old.span[0]), (one.new.span[1], other.new.span[0]))
        on_one_line = "\n" not in "".join(self._texts.of(between))
        return self._texts.replacement(between) if on_one_line and self._texts.only_respaces(between) else None

    def _own_pieces(self, difference: Difference, old: Node, new: Node) -> list[Patch]:
        """Return the words that carry a difference which is located no closer than its node, or on one side only."""
        if not _is_coarse(difference):
            return self._pieces_at(Region([difference.old.span], [difference.new.span]), old, new)
        others = Region(*(_spans_beside(node, difference.field) for node in (old, new)))
        pieces = self._pieces_at(Region([difference.old.span], [difference.new.span]), old, new)
        pieces = [piece for piece in pieces if not others.touches(piece)]
        return [piece for piece in pieces if not self._texts.only_respells(piece)] or pieces

    def _pieces_at(self, place: Region, old: Node | None, new: Node | None) -> list[Patch]:
        return [piece for piece in self._pieces_of(old, new) if place.touches(piece, slack=1)]

    def _pieces_of(self, old: Node | None, new: Node | None) -> list[Patch]:
        """Return the words in which two nodes differ, but for the damage."""
        if not (old and new and old.span and new.span):
            return []
        both = Patch(old.span, new.span)
        if both not in self._pieces:
            self._pieces[both] = [piece for piece in self._texts.pieces(both) if not self._damage.touches(piece)]
        return self._pieces[both]

    def _overwritten(self, difference: Difference, known: Cover) -> Replacement | None:
        """Return a new record that took the place of words which mean nothing, such as a default that was spelt out."""
        span = difference.new.span
        if difference.old.node or span is None or difference.new.source.name != self._pair.new.name:
            return None
        line = self._placer.line_at(span[0], side=1)
        if any(text.count("\n") != 1 for text in self._texts.of(line)):
            return None
        for piece in self._texts.by_words(line):
            if piece.new == span and self._texts.of(piece)[0].strip() and not known.touches(piece.old):
                return self._texts.replacement(piece)
        return None

    def _record(self, difference: Difference) -> None:
        """Note a record that leaves or arrives, with its container."""
        old, new, goal = difference.old, difference.new, difference.destination
        if old.span and old.source.name == self._pair.old.name:
            container = self._container(old.parent, None if goal else new.parent)
            if (index := container.old.index(old.node)) is not None:
                container.leaving[index] = difference
        if new.span and new.source.name == self._pair.new.name:
            parent = goal.parent.node if goal and goal.parent else old.parent
            container = self._container(parent, new.parent)
            position, after = container.new.index(new.node), container.old.index(old.neighbour)
            if position is not None and after is not None and container.can_take(position):
                after, is_guess = self._placer.place(container.old, after, new.node or difference.node, new.span)
                self.guesses += [container.old.spans[after]] if is_guess else []
                container.arriving.setdefault(after, {})[position] = difference
            else:
                self._done += map(self._texts.replacement, self._pieces_at(Region([], [new.span]), parent, new.parent))

    def _container(self, old: Node | None, new: Node | None) -> Container:
        # An `align` may have made several nodes of one container.
        key = old and (old.kind, len(old.children), old.span or old)
        if key not in self._containers:
            rows = Row(self._texts.old, old, self._pair.old), Row(self._texts.new, new, self._pair.new)
            self._containers[key] = Container(*rows, self._placer.dropped)
        elif new and not self._containers[key].new.spans:
            self._containers[key].new = Row(self._texts.new, new, self._pair.new)
        return self._containers[key]

    @cached_property
    def _altered(self) -> Cover:
        return Cover(line.old for line in self._texts.lines)

    def _moved_text(self, difference: Difference) -> str | None:
        """Return the original's text of a record that moves within this file, with the changes inside it."""
        if difference.old.span is None or difference.old.source.name != self._pair.old.name:
            return None
        start, end = difference.old.span
        first, last = (bisect_left(self._done, at, key=lambda entry: entry[0][0]) for at in (start, end + 1))
        inner = [((low - start, high - start), text) for (low, high), text in self._done[first:last] if high <= end]
        return splice(self._texts.old[start:end], inner)


def _is_coarse(difference: Difference) -> bool:
    """Whether a difference in a part of a node is located at all of the node, which holds other things too."""
    if difference.field is None:
        return difference.renamed
    return any(
        side.span == side.node.span or (not difference.pinned and "\n" in (side.text or ""))
        for side in (difference.old, difference.new)
        if side.node and side.span and (len(side.node.fields) > 1 or side.node.children)
    )


def _quoted_spans(node: Node, text: str) -> dict[str, Range]:
    """Return the places of a node's fields, each with the quotes round it."""
    return {
        name: (start - 1, end + 1) if text[start - 1 : start] + text[end : end + 1] in ('""', "''") else (start, end)
        for name, (start, end) in node.field_spans().items()
    }


def _spans_beside(node: Node, field: str | None) -> Iterator[Range | None]:
    yield from (child.span for child in node.children if child.span != node.span)
    yield from (span for name, span in node.field_spans().items() if name != field and span != node.span)
