"""A difference between two trees, before it is graded and becomes a `Change`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import attrs

from docfidelity.core.model.source import Range, Source
from docfidelity.core.model.tree import Node
from docfidelity.core.paths.place import ROOT_PATH, Place, common_step, quote_name
from docfidelity.core.paths.selector import Target
from docfidelity.core.results import Cause, ChangeKind, Severity, worst


class Side(NamedTuple):
    """Where a difference lies in one of the two documents."""

    source: Source
    node: Node | None
    """None on the side that lacks the node."""
    span: Range | None
    """None on the side that lacks the node or the field."""
    parent: Node | None = None
    neighbour: Node | None = None
    """The sibling that the node follows on the other side, as it stands on this one. None if it comes first there."""

    @classmethod
    def of(cls, source: Source, node: Node, parent: Node | None = None) -> Side:
        """Return the side that a whole node is, in its own file if it names one."""
        return tuple.__new__(cls, (node.source or source, node, node.span, parent, None))  # twice as quick as `cls()`

    @property
    def position(self) -> int:
        """The offset at which the content stands, or would stand."""
        if self.span:
            return self.span[0]
        if self.node and self.node.span:
            return self.node.span[0]
        if self.neighbour and self.neighbour.span:
            return self.neighbour.span[1]
        return self.parent.span[0] if self.parent and self.parent.span else 0

    @property
    def text(self) -> str | None:
        return self.source.text[self.span[0] : self.span[1]] if self.span else None

    def holds(self, other: Side) -> bool:
        """Whether another side's text is a part of this one's."""
        inner, outer = other.span, self.span
        return bool(inner and outer and other.source is self.source and outer[0] <= inner[0] and inner[1] <= outer[1])

    @property
    def node_text(self) -> str:
        """The whole node as it is written, also where only a field of it differs."""
        return self.source.text[slice(*self.node.span)] if self.node and self.node.span else ""


@attrs.define(eq=False, weakref_slot=False)
class Difference:
    """What a domain's `grade` and `review` see."""

    kind: ChangeKind
    place: Place
    old: Side
    new: Side
    field: str | None = None
    """None where the difference is of the whole node."""
    before: Any = None
    """The field's old value, or the run of old items where it is `Tokens`, or the old name of a renamed node."""
    after: Any = None
    severity: Severity = Severity.MAJOR
    message: str | None = None
    """Replaces the usual wording."""
    where: str | None = None
    """The place in a reader's words, for a format without lines: `slide 3, shape 'Title'`. It opens the message."""
    cause: Cause | None = None
    suggested: Severity | None = None
    """What the field's own `Tokens.grade` said."""
    pinned: bool = False
    """Whether the reader itself gave the spans, so that equal spans mean one piece of text."""
    renamed: bool = False
    destination: Place | None = None
    """Where a node went that moved to another parent."""
    sure: bool = False
    """Whether the cause is beyond doubt an accident, which no wildcard in a policy should allow."""
    counted: bool = True
    """Whether it costs score. One that only repeats another does not."""
    follows: bool | None = None
    """Whether a policy that allows the difference which absorbed this one allows this too. None lets `reach` decide."""
    parts: tuple[Difference, ...] = ()
    absorbed: bool = False
    """Whether it is reported as a part of another."""

    @property
    def node(self) -> Node:
        """The original's node, or the inserted one."""
        return self.place.node

    @property
    def target(self) -> Target:
        return Target(self.place, self.field, self.field is not None and self.kind is ChangeKind.INSERTED)

    @property
    def peers(self) -> list[Difference]:
        """The absorbed differences that are edits in their own right, and no mere consequence of this one."""
        peers = []
        for part in self.parts:
            if part.counted:
                peers += [part, *part.peers] if self._is_peer(part) else part.peers
        return peers

    def _is_peer(self, part: Difference) -> bool:
        """Whether a part is the same sort of fault elsewhere, or another value that was written anew."""
        if (part.old.span, part.new.span) == (self.old.span, self.new.span):
            return False
        if part.node is not self.node and (part.kind, part.node.kind) == (self.kind, self.node.kind):
            return True
        if part.field is None or part.field in (part.node.derived or ()) or self.sure:
            return False
        if self.came_or_went and self.having.holds(part.new if self.new.node else part.old):
            return False
        if (part.node, part.field) == (self.node, self.field) or part.old.node_text == part.new.node_text:
            return False
        if part.kind is ChangeKind.MODIFIED:
            return part.old.text != part.new.text
        # Values come and go with what holds them, such as a column, and one that still stands was only misread.
        return self.kind is ChangeKind.MODIFIED and (part.having.text or "") not in part.lacking.node_text

    @property
    def reach(self) -> list[Difference]:
        """The absorbed differences that a policy has to allow too: the peers, and what this does to other places.

        The others only follow from this one, as a total does, and whatever allows this one allows them.
        """
        peers = set(self.peers)
        others = () if self.sure else set(self._side_effects())
        return [part for part in self.flatten() if part in peers or part in others]

    def _side_effects(self) -> Iterator[Difference]:
        renamed = _under_new_names([self, *self.parts])
        for part in self.parts:
            if part not in renamed and not self._entails(part):
                yield part
            yield from part._side_effects()

    def _entails(self, part: Difference) -> bool:
        """Whether a part is this very change once more, or belongs to it. In doubt it does not."""
        if part.follows is not None:
            return part.follows
        if part.node is self.node:
            is_unwritten = part.field in (part.node.derived or ()) or part.old.text == part.new.text
            return not part.counted or is_unwritten or self.field in (None, part.field)
        if (part.old.span, part.new.span) == (self.old.span, self.new.span) != (None, None):
            # One text that several nodes read stands for them where it is a node itself, as a definition is.
            # Where it is a default, or one record's own value that the next inherits, it does not.
            own = self.having._replace(span=self.having.node.span if self.having.node else None)
            if part.node.kind == self.node.kind or not own.holds(self.having):
                return False
        if not part.counted:
            return True
        if self.came_or_went:
            return part.kind is self.kind  # an atom takes its bonds along, but a heading leaves its members to another
        return part.came_or_went and (self.new if part.new.node else self.old).holds(part.having)

    @property
    def gap(self) -> Place | None:
        """The place of a placeholder or a cut that stands for several sorts of lost node: `function/placeholder[+1]`.

        None of those nodes can name it, since leave to change one of them is no leave to lose the others.
        """
        if not (self.sure and self.parts and self.cause in (Cause.PLACEHOLDER, Cause.TRUNCATION)):
            return None
        peers = set(self.peers)
        lost = [part for part in self.flatten() if part.kind is ChangeKind.DELETED and part.field is None]
        holders = [
            {place.node for place in part.place.lineage()} for part in lost if part.counted and part not in peers
        ]
        if all(self.node in nodes for nodes in holders):
            return None
        shared = set.intersection(*holders)
        holder = next((place for place in self.place.lineage() if place.node in shared), None)
        return holder and Place(Node(self.cause.value), holder, insertion=1)

    @property
    def path(self) -> str:
        """The one place of the difference, or its `gap`, or the narrowest selector of all its `reach`."""
        if gap := self.gap:
            return gap.path
        if not self.parts or not (reach := self.reach):
            return self._own_path()
        members = [self, *reach]
        steps = [common_step(level) for level in zip(*([*m.place.lineage()][-2::-1] for m in members), strict=False)]
        if self.field is not None and len({(m.field, len([*m.place.lineage()])) for m in members}) == 1:
            steps.append(quote_name(self.field) + "[+]" * (self.kind is ChangeKind.INSERTED))
        return "/".join(steps) or ROOT_PATH

    def _own_path(self) -> str:
        if self.field is None:
            return self.place.path
        return self.place.field_path(self.field, inserted=self.kind is ChangeKind.INSERTED)

    @property
    def came_or_went(self) -> bool:
        """Whether a whole node was inserted or deleted."""
        return self.field is None and self.kind in (ChangeKind.DELETED, ChangeKind.INSERTED)

    @property
    def having(self) -> Side:
        """The side that has what came or went. For any other difference, the original's."""
        return self.new if self.kind is ChangeKind.INSERTED else self.old

    @property
    def lacking(self) -> Side:
        """The other side than `having`."""
        return self.old if self.kind is ChangeKind.INSERTED else self.new

    @property
    def replaces(self) -> bool:
        """Whether one node gave way to a different one, as a whole."""
        return self.field is None and not self.renamed and self.kind in (ChangeKind.MODIFIED, ChangeKind.INVALID)

    def point_at(self, old: Range | None, new: Range | None) -> None:
        """Locate the difference at other text on each side, such as at the header that caused it."""
        self.old, self.new = self.old._replace(span=old), self.new._replace(span=new)

    def absorb(self, others: Iterable[Difference], message: str | None = None, *, counted: bool = True) -> Difference:
        """Report the others as part of this difference, and return it. With `counted`, they still cost score.

        One that is a part of another difference already stays there.
        """
        parts = []
        for other in others:
            if other is self or other.absorbed or (self.absorbed and self in other.flatten()):
                continue
            other.absorbed, other.counted = True, other.counted and counted
            parts.append(other)
        if parts:
            self.parts += tuple(parts)
            self.severity = worst(self.severity, *(part.severity for part in parts))
        self.message = message or self.message
        return self

    def flatten(self) -> Iterator[Difference]:
        """Yield this difference and all that it absorbed."""
        yield self
        for part in self.parts:
            yield from part.flatten()


def _under_new_names(parts: Sequence[Difference]) -> set[Difference]:
    """Return the values that left one field and came to another of the same node, as under a column's new title."""
    fields = [part for part in parts if part.field is not None and part.kind is not ChangeKind.MODIFIED]
    values = {part: _as_written(part.having, str(part.field)) for part in fields}
    seen = {(part.node, part.kind, value) for part, value in values.items()}
    both = ChangeKind.DELETED, ChangeKind.INSERTED
    return {part for part, value in values.items() if all((part.node, kind, value) in seen for kind in both)}


def _as_written(side: Side, field: str) -> str | None:
    """Return a field's own text, also where the difference was located at another."""
    return side._replace(span=(side.node and side.node.field_spans().get(field)) or side.span).text
