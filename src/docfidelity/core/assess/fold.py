"""One fault is one change: folds the differences that only repeat another into it."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial

from docfidelity.core.assess.telling import grouped, standing
from docfidelity.core.diff.difference import Difference, Side
from docfidelity.core.diff.intern import Interner
from docfidelity.core.model.tree import Node
from docfidelity.core.model.values import exact
from docfidelity.core.results import ChangeKind


def fold(differences: list[Difference], interner: Interner) -> list[Difference]:
    """Return the differences that stand after the copies of one text, and the derived values, are told once."""
    for first, *copies in grouped(differences, partial(_shared_text, interner)).values():
        first.absorb(copies, counted=first.field is None)
    for cause, repeats in echoes(standing(differences)).items():
        cause.absorb(repeats, counted=False)
        for repeat in repeats if is_echo(cause) else ():  # their cause has no node, and the first only stands in
            repeat.follows = repeat.node is cause.node
    return standing(differences)


def _shared_text(interner: Interner, difference: Difference) -> Hashable:
    """Return what is equal for one piece of text that shows in several places, such as an alias or a default."""
    old, new = difference.old, difference.new
    where = (difference.kind, old.source, old.span, new.source, new.span)
    if difference.field is None:
        return (where, interner.id(difference.node)) if old.span or new.span else None
    return (where, difference.field, exact(difference.before), exact(difference.after)) if difference.pinned else None


def echoes(differences: list[Difference]) -> dict[Difference, list[Difference]]:
    """Return, for each difference, those of the values that are worked out from its content and changed with it."""
    scopes = {difference: scope for difference in differences if (scope := _scope(difference))}
    if not scopes:
        return {}
    wanted = set(scopes.values())
    # Within a scope, an echo follows from the last change before it, or else from the first after it.
    events: dict[Node, list[Difference]] = {}
    for difference in differences:
        for place in difference.place.lineage():
            if place.node in wanted and scopes.get(difference, place.node) is place.node:
                events.setdefault(place.node, []).append(difference)
    followers: dict[Difference, list[Difference]] = {}
    for inside in events.values():
        inside.sort(key=lambda difference: difference.old.position)
        fields = {difference.field for difference in inside if difference in scopes}
        own = [difference for difference in inside if difference not in scopes]
        causes = [cause for cause in own if cause.field is None or cause.field in fields] or own or inside[:1]
        leader, leaders = causes[0], set(causes)
        for difference in inside:
            if difference in leaders:
                leader = difference
            elif difference in scopes:
                followers.setdefault(leader, []).append(difference)
    return followers


def is_echo(difference: Difference) -> bool:
    """Whether a field differs only because what it is derived from does."""
    return _scope(difference) is not None


def _scope(difference: Difference) -> Node | None:
    """Return the node that holds what a differing field is derived from, if the field's own text is unchanged."""
    a, b, field = difference.old.node, difference.new.node, difference.field
    if not (field and a and b and a.derived and b.derived and field in a.derived and field in b.derived):
        return None
    if difference.kind is ChangeKind.MODIFIED and _written(difference.old, field) != _written(difference.new, field):
        return None
    if difference.kind is ChangeKind.DELETED and _stands_in_node(difference.old, field, gone_from=difference.new):
        return None
    return difference.place.ancestor(a.derived[field]) or list(difference.place.lineage())[-1].node


def _stands_in_node(side: Side, field: str, gone_from: Side) -> bool:
    """Whether a field is written out within its node on one side, and that text is not in the node on the other."""
    span = side.node.field_spans().get(field) if side.node else None
    own, other = (one.node.span if one.node else None for one in (side, gone_from))
    if not (span and own and other and own[0] <= span[0] < span[1] <= own[1]):
        return False
    # A field that is read from a child goes with that child.
    if side.node and any(one.span and one.span[0] <= span[0] < one.span[1] for one in side.node.children):
        return False
    return side.source.text[span[0] : span[1]] not in gone_from.source.text[other[0] : other[1]]


def _written(side: Side, field: str) -> list[str]:
    span = side.node.field_spans().get(field) if side.node else None
    return side.source.text[span[0] : span[1]].split() if span else []
