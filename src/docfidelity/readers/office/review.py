"""How grave the differences of an Office file are, which of them are one fault, and how to tell them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable

from docfidelity.core import (
    VALUE,
    ChangeKind,
    Difference,
    Node,
    Place,
    Severity,
    Side,
    grouped,
    show,
    squeeze,
    standing,
    tell_as_one,
    tell_with_cause,
)
from docfidelity.core.assess.messages import clip
from docfidelity.readers.office.flattening import mark_flattening, overlap
from docfidelity.readers.office.following import goes_with_its_words, patches
from docfidelity.readers.office.markup import Markup, contrast, parsed
from docfidelity.readers.office.origins import origin_of
from docfidelity.readers.office.package import Element
from docfidelity.readers.office.remainder import is_left_behind, is_text_apart
from docfidelity.readers.office.text import FORMAT, PLACE, PROSE

MAJOR = frozenset(
    {"sentence", "heading", "row", "cell", "link", "field", "object", "picture", "diagram", "shape", "group", "chart"}
    | {"series", "part", "text", "*.merge", "*.hidden"}
)
"""Severity rules for what Word and PowerPoint share."""
_LOOKS = """format style paragraph_format paragraph_style position alt layout grid number_format page_setup
blank_line paragraph_blank_line"""
MINOR = frozenset(
    {*(f"*.{field}" for field in _LOOKS.split()), FORMAT, f"{FORMAT}.*", f"{FORMAT}:moved", "theme", "theme.*"}
    | {"property", "property.*", "plot.workbook", *(f"{kind}.name" for kind in ("shape", "picture", "group", "table"))}
)
"""Severity rules for what is only looks."""

_HIDING = frozenset({"vanish", "strike", "dstrike"})
_SHOWN = ("0", "noStrike")
_DEFINITIONS = ("notes", "style", "layout", "master", "notes_master", "theme", "list_definition", "settings", "macros")
_WIDTH = 50


def grade(difference: Difference) -> Severity | None:
    """Markup is mostly looks, but it may hide words, or hold words and pictures that no node shows."""
    old, new = _markups(difference)
    if not (old or new) or difference.node.severity or difference.node.kind in _DEFINITIONS:
        return None
    before, after = (PROSE.words(" ".join(markup.words() for markup in side)).items for side in (old, new))
    if difference.field is not None and before != after:
        return Severity.CRITICAL if PROSE.grade(before, after) is Severity.CRITICAL else Severity.MAJOR
    if (difference.node.kind, difference.field) == ("plot", "title") and before:
        return Severity.MINOR  # the same words, in another look
    if _substance(old) != _substance(new) and (difference.field is not None or difference.node.kind == FORMAT):
        return None if difference.field == "workbook" else Severity.MAJOR
    return None


def _markups(difference: Difference) -> tuple[list[Markup], list[Markup]]:
    if difference.field is None:
        sides = [list(side.node.fields.values()) if side.node else [] for side in (difference.old, difference.new)]
    else:
        sides = [[difference.before], [difference.after]]
    old, new = ([value for value in side if isinstance(value, Markup)] for side in sides)
    return old, new


def _substance(markups: list[Markup]) -> tuple[set[Hashable], set[str]]:
    hiding = {name for one in markups for name, value in one.leaves() if name in _HIDING and value not in _SHOWN}
    return {target for markup in markups for target in markup.attached()}, hiding


def review(differences: list[Difference], place_name: Callable[[Place], str | None]) -> list[Difference]:
    """Fold what the three programs share, and word each difference. `place_name` names one step of the way to it."""
    mark_flattening(differences)
    differences = _fold_texts(differences)
    for step in (_fold_marks, _fold_anchored, _fold_breaks, _fold_columns, _fold_charts, _fold_left_behind):
        differences = step(differences)
    for difference in differences:
        for part in difference.flatten():
            _locate_setting(part)
        names = (place_name(place) for place in reversed(list(difference.place.lineage())) if place.parent)
        difference.where = difference.where or ", ".join(filter(None, names)) or None
        difference.message = difference.message or _message(difference)
    return differences


def _locate_setting(difference: Difference) -> None:
    """A field without text lies at the start of its node. The engine would search the node's text for it."""
    if difference.field is not None and not difference.pinned:
        difference.old, difference.new = _at_start(difference.old), _at_start(difference.new)


def _at_start(side: Side) -> Side:
    whole = (side.node and side.node.span) or side.span
    return side._replace(span=(whole[0], whole[0])) if side.span and whole else side


def _paragraph_of(difference: Difference) -> tuple[Node | None, Node | None]:
    """Return the two forms of the paragraph whose words differ, if words do."""
    if difference.node.kind == "sentence":
        return difference.old.parent, difference.new.parent
    return (difference.old.node, difference.new.node) if difference.field == VALUE else (None, None)


def _fold_marks(differences: list[Difference]) -> list[Difference]:
    """Formatting and links go with the words that they were on. The two ends of a range go together."""
    wordings = {old: one for one in reversed(differences) if (old := _paragraph_of(one)[0])}
    accidents = grouped((one for one in differences if one.sure), lambda one: _paragraph_of(one)[0])
    ends = {(one.kind, one.node.kind): one for one in reversed(differences) if one.came_or_went}

    def leader_of(difference: Difference) -> Difference | None:
        origin, parents = origin_of(difference.node), (difference.old.parent, difference.new.parent)
        if difference.came_or_went and difference.node.kind.endswith("_end"):
            return ends.get((difference.kind, difference.node.kind.removesuffix("_end")))
        if difference.field in ("blank_line", "paragraph_blank_line"):
            return wordings.get(difference.node)
        if not (origin and origin.mark and difference.came_or_went and parents[0] in wordings):
            return None
        if accident := next((one for one in accidents.get(parents[0], ()) if overlap(one.old, difference.old)), None):
            return accident
        old, new = (
            paragraph.text.string if (paragraph := origin_of(one)) and paragraph.text else "" for one in parents
        )
        if difference.kind is ChangeKind.DELETED:
            gone = goes_with_its_words(difference.node.fields[PLACE], patches(old, new))
        else:
            gone = not old and difference.node.kind == FORMAT  # the first words of a paragraph bring their look
        difference.sure = difference.sure and not gone
        return wordings[parents[0]] if gone and parents[0] else None

    return tell_with_cause(differences, leader_of)


def _fold_anchored(differences: list[Difference]) -> list[Difference]:
    """A note, a comment or a header goes with the paragraph that refers to it. A reference goes with its note."""
    holders: dict[Element, Difference] = {}
    for difference in differences:
        if difference.came_or_went or difference.field == "page_setup":
            for node in filter(None, (difference.old.node, difference.new.node)):
                holders |= dict.fromkeys(_elements(node), difference)
    leaders: dict[Difference, Difference] = {}
    for difference in (one for one in differences if one.came_or_went):
        origin = origin_of(difference.node)
        for anchor in origin.anchors if origin else ():
            lineage = (anchor, *anchor.iterancestors())
            holder = next((holders[element] for element in lineage if element in holders), None)
            if holder and holder.kind is difference.kind and holder is not difference:
                is_reference = (own := origin_of(holder.node)) is not None and own.mark is not None
                difference.sure = holder.sure
                leaders |= {holder: difference} if is_reference else {difference: holder}
    return tell_with_cause(differences, leaders.get)


def _elements(node: Node) -> Iterable[Element]:
    if (origin := origin_of(node)) is None:
        return [element for child in node.children for element in _elements(child)]
    if origin.mark:
        return [piece.element for piece in (*origin.mark.opening, *origin.mark.closing)]
    return [] if origin.element is None else [origin.element]


def _fold_breaks(differences: list[Difference]) -> list[Difference]:
    """Sentences that left a paragraph for a new one, or the other way round, are one paragraph break."""
    loose: dict[tuple[bool, Hashable], list[Difference]] = {}
    for difference in differences:
        if difference.came_or_went and difference.node.kind == "sentence":
            loose.setdefault((difference.kind is ChangeKind.DELETED, difference.old.parent), []).append(difference)
    by_words = {(lost, *(one.node.fields[VALUE] for one in group)): group for (lost, _), group in loose.items()}
    absorbed: set[Difference] = set()
    for difference in differences:
        if difference.came_or_went and (sentences := difference.node.of_kind("sentence")):
            split = difference.kind is ChangeKind.INSERTED
            group = by_words.get((split, *(sentence.fields[VALUE] for sentence in sentences)), [])
            if group and _is_beside(difference, group[0]) and absorbed.isdisjoint(group):
                absorbed.update(group)
                difference.absorb(
                    group, "a paragraph was split" if split else "two paragraphs were joined", counted=False
                )
                difference.severity = Severity.MINOR
    return [difference for difference in differences if difference not in absorbed]


def _is_beside(paragraph: Difference, sentence: Difference) -> bool:
    """Whether a paragraph that came or went stands next to the one in which a sentence did."""
    side = paragraph.new if paragraph.new.node else paragraph.old
    other = sentence.new.parent if paragraph.new.node else sentence.old.parent
    if not (side.span and other and other.span):
        return False
    return abs(side.span[0] - other.span[1]) <= 1 or abs(other.span[0] - side.span[1]) <= 1


def _fold_columns(differences: list[Difference]) -> list[Difference]:
    def column(difference: Difference) -> Hashable:
        is_cell = difference.came_or_went and difference.node.kind == "cell"
        return (difference.kind, difference.place.ancestor("table")) if is_cell else None

    differences = tell_as_one(differences, column)
    columns = {one.place.ancestor("table"): one for one in differences if column(one)}
    for leader in columns.values():
        if leader.peers:
            leader.message = f"a column of {len(leader.peers) + 1:,} cells {leader.kind}"
    return tell_with_cause(differences, lambda one: columns.get(one.node) if one.field == "grid" else None)


def _fold_charts(differences: list[Difference]) -> list[Difference]:
    """A chart's workbook holds its values once more, and a chart of another type has another layout."""
    retyped = {one.node: one for one in differences if one.node.kind == "plot" and one.field == "type"}
    of_data = [one for one in differences if one.node.kind == "series" and one.field not in ("format", "number_format")]
    sources = {one.place.ancestor("plot"): one for one in reversed(of_data)}
    counted = {one.node: one for one in reversed(of_data) if one.field in ("values", "categories")}

    def leader_of(difference: Difference) -> Difference | None:
        plot = difference.place.ancestor("plot")
        if plot is None:
            return None
        if plot in retyped and difference.field in ("layout", "format", "type"):
            return retyped[plot]
        if difference.field == "workbook":
            return sources.get(plot) or retyped.get(plot)
        return counted.get(difference.node) if difference.field == "ranges" else None

    return tell_with_cause(differences, leader_of)


def _fold_texts(differences: list[Difference]) -> list[Difference]:
    """The value that holds some texts shows their places, so it changes when one comes or goes."""
    values = {one.node: one for one in differences if one.field in (VALUE, "content", "layout")}
    for difference in filter(is_text_apart, differences):
        if cause := values.get(difference.old.parent or difference.node):
            cause.absorb([difference])
    return standing(differences)


def _fold_left_behind(differences: list[Difference]) -> list[Difference]:
    """An editor that takes out a picture or a slide often leaves its part in the file."""
    others = [one for one in differences if not is_left_behind(one)]
    cause = next((one for one in others if one.kind is ChangeKind.DELETED), others[0] if others else None)
    left = {one: _part_root(one) for one in differences if is_left_behind(one)} if cause else {}
    for lost in (one for one in others if left and one.came_or_went and one.kind is ChangeKind.DELETED):
        # A header or a slide may have been edited before it was cut loose. Only what remains of it shows that.
        if (root := _part_root(lost)) is not None:
            remains = {_all_text(own): one for one, own in left.items() if own is not None and own.tag == root.tag}
            if remains and _all_text(root) not in remains:
                text, altered = remains.popitem()
                altered.before, altered.after = _all_text(root), text
                tell_as_consequence(altered, lost)
    for difference in left:
        tell_as_consequence(difference, cause)
    return standing(differences)


def _part_root(difference: Difference) -> Element:
    """Return the root of the part that came or went with a node, or None if the node is less than a part."""
    origin = origin_of(difference.node)
    root = parsed(origin.part) if origin else None
    return root if origin and (origin.element is root or difference.node.kind == "part") else None


def _all_text(root: Element) -> str:
    return "".join(text.text or "" for text in root.iter("{*}t"))


def tell_as_consequence(difference: Difference, cause: Difference | None) -> None:
    """Tell a difference as part of one that it merely follows, and that repair may follow in another way.

    It loses its spans, so that nobody looks for its text in the repaired file.
    """
    if cause:
        difference.old, difference.new = (side._replace(span=None) for side in (difference.old, difference.new))
        difference.severity = Severity.MINOR
        cause.absorb([difference], counted=False)


def quoted(value: object) -> str:
    """Return a value for a message: short, on one line, and in quotes."""
    return f"'{clip(squeeze(show(value)), _WIDTH)}'"


def numbered(place: Place, word: str | None = None) -> str:
    """Name a place by its number among its like, as `paragraph 2`."""
    word = word or place.node.kind.replace("_", " ")
    return f"a new {word}" if place.insertion else f"{word} {place.ordinal}"


def named(place: Place, field: str = "name") -> str:
    """Name a place by one of its fields, as `shape 'Title'`, or else by its number."""
    name = place.node.get(field)
    return numbered(place) if name is None else f"{place.node.kind.replace('_', ' ')} {quoted(name)}"


def _message(difference: Difference) -> str | None:
    node, origin = difference.node, origin_of(difference.node)
    label = "formatting" if node.kind == FORMAT else node.kind.replace("_", " ")
    if origin and origin.mark and difference.field == PLACE:
        return f"{label} moved from {quoted(difference.before)} to {quoted(difference.after)}"
    if origin and origin.mark and difference.came_or_went:
        details = [value for name, value in node.fields.items() if name != PLACE and value is not None]
        on = f"on {quoted(node.fields[PLACE])}" if origin.mark.start < origin.mark.end else quoted(node.fields[PLACE])
        return f"{label} {difference.kind} {on}" + (f": {quoted(details[0])}" if details else "")
    if difference.came_or_went and not (difference.old.text or difference.new.text or "").strip():
        return f"{'empty ' * bool(origin and origin.text and not node.children)}{label} {difference.kind}"
    before, after = (_as_markup(value) for value in (difference.before, difference.after))
    if difference.field and (before or after) and all(_is_markup(one) for one in (difference.before, difference.after)):
        what = label if difference.field == VALUE or node.kind == FORMAT else difference.field.replace("_", " ")
        on = f" on {quoted(node.fields[PLACE])}" if PLACE in node.fields and node.kind in (FORMAT, "link") else ""
        return f"{what}{on} changed: {contrast(before, after)}"
    return None


def _is_markup(value: object) -> bool:
    return value is None or _as_markup(value) is not None


def _as_markup(value: object) -> Markup | None:
    content = getattr(value, "content", value)  # that of a relationship's target
    return content if isinstance(content, Markup) else None
