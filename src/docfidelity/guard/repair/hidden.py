"""Finds the damage to an Office file that may hold a requested change, so that undoing it is no sure repair."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from docfidelity.core.diff.difference import Difference, Side
from docfidelity.core.diff.lines import words
from docfidelity.core.model.transcript import Transcript
from docfidelity.core.model.tree import FREE, VALUE, Node
from docfidelity.core.paths.place import Place
from docfidelity.core.paths.selector import Selector, Target
from docfidelity.core.results import ChangeKind
from docfidelity.guard.policy.binding import Rules

_NEXT = 2  # characters: a transcript has a line end between two nodes, and another for an empty paragraph


def hidden_requests(rules: Rules, keep: Sequence[Difference], drop: Sequence[Difference]) -> Iterator[Difference]:
    """Yield the differences of a transcript that are dropped whole, although they may hold a requested change."""
    selectors = [selector for selector, _ in rules.scopes if selector]
    drop = [one for one in drop if isinstance(one.having.source, Transcript)]
    inserted = [one for one in drop if _is_whole(one, ChangeKind.INSERTED)]
    lost: dict[tuple[Node | None, str], list[Difference]] = {}
    for one in (one for one in (*keep, *drop) if _is_whole(one, ChangeKind.DELETED)):
        lost.setdefault((one.old.parent, one.node.kind), []).append(one)
    for new in inserted:
        # It may be what became of an allowed node that seems deleted, or an altered copy of one.
        namesakes = lost.get((new.old.parent, new.node.kind), ())
        models = [old.place for old in namesakes if 0 <= old.old.position - new.old.position <= _NEXT]
        models += _possible_models(new, inserted)
        if any(_admits_within(selector, model) for selector in selectors for model in models):
            yield new
    for one in drop:
        if any(holds(selector, one) for holds in (_holds_cell, _holds_words, _holds_remains) for selector in selectors):
            yield one


def _holds_remains(selector: Selector, difference: Difference) -> bool:
    """Whether an allowed node was deleted, and what the file keeps of it, such as a header's part, has other words."""
    remains = (part for part in difference.parts if part.kind is ChangeKind.INSERTED and not part.counted)
    was_edited = _is_whole(difference, ChangeKind.DELETED) and any(part.before is not None for part in remains)
    return was_edited and _admits_within(selector, difference.place)


def _is_whole(difference: Difference, kind: ChangeKind) -> bool:
    side = difference.having
    is_text = isinstance(side.source, Transcript) and bool((side.text or "").strip() or difference.node.weight)
    return difference.kind is kind and difference.field is None and is_text


def _possible_models(new: Difference, inserted: Sequence[Difference]) -> list[Place]:
    """Return the nodes of which a new one may be an altered copy, if it has no position that would tell, as a footer.

    LibreOffice writes a footer anew for each section. A copy that reads like a node which stays has nothing to lose.
    """
    holder, edited = new.place.parent, new.new.parent
    if not (new.node.lane == FREE and holder and edited):
        return []
    dropped = {one.node for one in inserted}
    olds = [place for place in holder.children() if place.node.kind == new.node.kind]
    staying = [Side.of(new.old.source, place.node) for place in olds]
    staying += [Side.of(new.new.source, node) for node in edited.of_kind(new.node.kind) if node not in dropped]
    wording = new.new.node_text.split()
    return olds if wording and all(side.node_text.split() != wording for side in staying) else []


def _admits_within(selector: Selector, place: Place) -> bool:
    """Whether a selector picks something at or below a place, be it something new."""
    holders = selector.existing()
    if holders is selector:
        return selector.reaches_into(place)
    is_deep = bool(holders.steps) and holders.steps[-1].deep
    return holders.reaches_into(place) if is_deep else any(holders.within(place))


def _holds_cell(selector: Selector, difference: Difference) -> bool:
    """Whether a row or a column came or went with a cell that is named. A whole column is no sign of a request."""
    if difference.kind not in (ChangeKind.INSERTED, ChangeKind.DELETED) or not any(map(str.isdigit, selector.address)):
        return False
    if difference.field is None:
        is_named = selector.reaches_into(difference.place) or selector.covers(Target(difference.place, VALUE))
        return is_named and _is_whole(difference, difference.kind)
    return difference.kind is ChangeKind.DELETED and not difference.sure and selector.covers(difference.target)


def _holds_words(selector: Selector, difference: Difference) -> bool:
    """Whether allowed words may stand in one difference with the loss of others."""
    old, new = (set(words(side.text or "")) for side in (difference.old, difference.new))
    if new <= old:
        return False
    if difference.sure and not difference.cause and difference.field == VALUE and selector.covers(difference.target):
        return True
    # A node that has nothing of its old wording may be a new one, which took the seat of one that was lost.
    if difference.kind is not ChangeKind.MODIFIED or difference.field not in (None, VALUE) or not difference.new.node:
        return False
    before, after = (set(filter(str.isalnum, words(side.node_text))) for side in (difference.old, difference.new))
    as_new = Place(difference.new.node, difference.place.parent, difference.place.index, insertion=1)
    return before.isdisjoint(after) and selector.covers(Target(as_new)) and not selector.covers(difference.target)
