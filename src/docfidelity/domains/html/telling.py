"""How the differences of two pages are graded and told."""

from __future__ import annotations

import re
from bisect import bisect_right

from docfidelity.core import VALUE, ChangeKind, Difference, Node, Range, Severity, Side, tell_with_cause
from docfidelity.domains.html import spacing, templates
from docfidelity.domains.html.contents import Doctype
from docfidelity.domains.html.elements import HEADINGS, PHRASES, SECTIONS, SPACE
from docfidelity.domains.html.text import STYLED_SPACE
from docfidelity.readers import code
from docfidelity.readers.prose import Atom

_TOUCHES = "touches"
_STYLED_GAPS = (spacing.BEFORE, spacing.AT_END, spacing.LEADING)
_TAG = re.compile(r"<[^<>]*+>")
_MARKUP_AND_SPACE = re.compile(f"(?>[{SPACE}]|>[^<>]*+<)*+")  # of a text that is read backwards
_OPENING = re.compile(f"(?><[^<>/][^<>]*+>|[{SPACE}])*+")
_REACH = 2000  # characters of tags and white space before a node


def grade(difference: Difference) -> Severity | None:
    node, holder = difference.node, difference.place.parent
    if holder and holder.ancestor("style"):
        return None if node.severity else Severity.MAJOR
    if holder and holder.ancestor("script"):
        is_lost = difference.kind is ChangeKind.DELETED and difference.field is None and not node.severity
        return Severity.CRITICAL if is_lost else code.grade(difference)
    if node.kind == "doctype":
        modes = {value.mode if isinstance(value, Doctype) else "" for value in (difference.before, difference.after)}
        return Severity.MINOR if difference.field and len(modes) == 1 else Severity.MAJOR
    if node.kind == "action" and difference.field == VALUE:
        if _is_respaced(difference):
            return Severity.MINOR
        tags = (
            side.source.text[slice(*side.node.span)]
            for side in (difference.old, difference.new)
            if side.node and side.node.span
        )
        return Severity.CRITICAL if any(map(templates.is_condition, tags)) else Severity.MAJOR
    if difference.field == "@formaction":
        return Severity.CRITICAL
    if difference.field == "actions" or (difference.field or "").startswith("@"):
        return Severity.CRITICAL if _conditions(difference.before) != _conditions(difference.after) else None
    if difference.field is None and not node.severity:
        is_section = node.kind in SECTIONS or (node.children and any(node.walk(*HEADINGS)))
        return Severity.CRITICAL if is_section and difference.kind is ChangeKind.DELETED else Severity.MAJOR
    return None


def _is_respaced(action: Difference) -> bool:
    """Whether a template tag has the same tokens, spaced in a way that one engine refuses."""
    return action.kind is ChangeKind.MODIFIED and [*map(str.strip, action.before)] == [*map(str.strip, action.after)]


def _conditions(value: object) -> list[str]:
    return list(filter(templates.is_condition, templates.TAG.findall(value))) if isinstance(value, str) else []


def review(differences: list[Difference]) -> list[Difference]:
    """Word the changes of white space, and tell those that only follow from another change with that one."""
    causes = _Causes(differences)
    for difference in differences:
        if difference.field == _TOUCHES:
            space = "lost" if difference.kind is ChangeKind.INSERTED else "gained"
            difference.message = f"a space was {space} before the {difference.node.label}"
        elif difference.field == "unclosed":
            state = "no longer" if difference.kind is ChangeKind.INSERTED else "now"
            difference.message = f"the {difference.node.label} is {state} closed"
        elif _is_styled_gap(difference):
            where = "in" if difference.field in (VALUE, spacing.AT_END) else "before"
            difference.message = f"white space changed {where} the {difference.node.label}, and a style makes it show"
    told = tell_with_cause(differences, causes.of)
    for difference in differences:
        if difference.field in (_TOUCHES, *_STYLED_GAPS):
            is_end = difference.field == spacing.AT_END
            difference.point_at(_gap_span(difference.old, is_end=is_end), _gap_span(difference.new, is_end=is_end))
    return told


def _gap_span(side: Side, *, is_end: bool) -> Range:
    """Return where white space before a node, or at its end, may stand: all through the tags on both sides."""
    text, (start, end) = side.source.text, side.node.extent() if side.node else (0, 0)
    if is_end:
        return _markup_start(text, end), end
    opening = _OPENING.match(text, start, end)
    return _markup_start(text, start), opening.end() if opening else start


class _Causes:
    def __init__(self, differences: list[Difference]) -> None:
        own = [one for one in differences if one.field != _TOUCHES and not _is_styled_gap(one)]
        self._rewordings = {one.old.node: one for one in own if one.field == VALUE}
        self._attributes = {one.node: one for one in own if (one.field or "").startswith("@")}
        self._style = next((one for one in own if one.place.ancestor("style")), None)
        self._displaced: dict[tuple[ChangeKind, Node | None], list[Difference]] = {}
        for one in sorted((one for one in own if one.came_or_went), key=lambda one: one.having.position):
            self._displaced.setdefault((one.kind, one.having.parent), []).append(one)

    def of(self, difference: Difference) -> Difference | None:
        if difference.field == _TOUCHES:
            return self._neighbour(difference)
        if _is_styled_gap(difference):
            return self._neighbour(difference) or self._restyling(difference) or self._sentence(difference)
        is_inline = difference.came_or_went and not difference.node.children
        return self._sentence(difference) if is_inline else None

    def _sentence(self, difference: Difference) -> Difference | None:
        """What happens to an inline element shows in its sentence too."""
        return self._rewordings.get(difference.old.parent) if difference.node.kind in PHRASES else None

    def _restyling(self, gap: Difference) -> Difference | None:
        """The white space is as it was, and another style shows it or hides it."""
        if _white_space(gap.old, gap) != _white_space(gap.new, gap):
            return None
        own = (self._attributes[place.node] for place in gap.place.lineage() if place.node in self._attributes)
        return next(own, self._style) or next(iter(self._attributes.values()), None)

    def _neighbour(self, gap: Difference) -> Difference | None:
        """The white space beside an element that came or went belongs to that."""
        if gap.field in (VALUE, None):
            return None
        is_end = gap.field == spacing.AT_END
        for kind, side in (ChangeKind.DELETED, gap.old), (ChangeKind.INSERTED, gap.new):
            holder = side.node if is_end else side.parent
            if holder and side.node and (displaced := self._displaced.get((kind, holder))):
                siblings, edge = holder.children, side.node.extent()[is_end] - (not is_end)
                before = bisect_right(siblings, edge, key=lambda node: node.extent()[0]) - 1
                nearest = displaced[bisect_right(displaced, edge, key=lambda one: one.having.position) - 1]
                if before >= 0 and nearest.having.node is siblings[before]:
                    return nearest
        return None


def _is_styled_gap(difference: Difference) -> bool:
    """Whether nothing differs but white space that shows by a style."""
    if difference.field is None:
        # An inline element without attributes has a node only for the sake of such a gap.
        is_inline = difference.came_or_went and difference.node.kind in PHRASES
        return is_inline and bool(difference.node.fields) and set(difference.node.fields).issubset(_STYLED_GAPS)
    if difference.field != VALUE or not (type(difference.before) is type(difference.after) is tuple):
        return difference.field in _STYLED_GAPS
    before, after = (list(filter(None, map(_unspaced, side))) for side in (difference.before, difference.after))
    return before == after and any(map(_is_gap, (*difference.before, *difference.after)))


def _is_gap(token: object) -> bool:
    return isinstance(token, Atom) and token.kind == STYLED_SPACE


def _unspaced(token: object) -> object:
    return token.text.strip(SPACE + "|") if isinstance(token, Atom) else token


def _white_space(side: Side, gap: Difference) -> list[str]:
    """Return the text in and before a gap's node as it is written, cut at each tag."""
    node = side.parent if gap.field is None else side.node
    start, end = node.extent() if node else (0, 0)
    return _TAG.split(side.source.text[_markup_start(side.source.text, start) : end])


def _markup_start(text: str, end: int) -> int:
    """Return where the tags and the white space start that stand before an offset."""
    backwards = _MARKUP_AND_SPACE.match(text[max(end - _REACH, 0) : end][::-1])
    return end - (backwards.end() if backwards else 0)
