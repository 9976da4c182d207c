"""`Sorted` and `Unique`, which judge the records that the edit ends up with."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, cmp_to_key
from itertools import pairwise
from typing import TypeVar

from docfidelity.core.diff.difference import Difference
from docfidelity.core.diff.intern import Interner, lane_of
from docfidelity.core.diff.sequences import rises
from docfidelity.core.errors import PolicyError, suggestion
from docfidelity.core.load.document import Document
from docfidelity.core.model.figures import magnitude, order
from docfidelity.core.model.source import Source
from docfidelity.core.model.tree import COMMENT, FREE, VALUE, Node
from docfidelity.core.model.values import Value, exact, show
from docfidelity.core.paths.place import Place, quote_name
from docfidelity.core.paths.selector import Selector, Target, value_of
from docfidelity.core.results import ChangeKind
from docfidelity.guard.policy.checks.base import Check, Edit
from docfidelity.guard.policy.checks.survey import Survey
from docfidelity.guard.policy.rules import Shortfall, Sorted, Unique
from docfidelity.guard.policy.values.notation import data_of, is_packed, names_in, source_of
from docfidelity.guard.policy.values.times import find_time

_REPEAT = "repeat"
_SAMPLE = 200  # of the records, to suggest a field's name from


_Comparer = Callable[[list[Value], list[Value]], int]
_R = TypeVar("_R", bound=Sorted | Unique)


class _OfRecords(Check[_R]):
    """What the two checks share: a selector of records, and the fields that `by` names."""

    selector: Selector

    def __init__(self, rule: _R, original: Document) -> None:
        super().__init__(rule, original)
        # The siblings matter too: a comment may move with its record.
        self.reach = self.selector.first(max(len(self.selector.steps) - 1, 0))

    @property
    def needs_picks(self) -> bool:
        return True

    def bind(self, picks: Sequence[Target], survey: Survey) -> None:
        records = [pick.place for pick in picks if pick.field is None and pick.place.parent]
        if not records:
            raise PolicyError(f"{self.rule.path!r} picks no records; name the record, and its field under `by`")
        for name in self.rule.by:
            if all(_field(record, name) is None for record in records):
                known = {own for record in records[:_SAMPLE] for own in names_in(record.node)}
                raise PolicyError(f"no {self.rule.path} has a field {name!r}{suggestion(name, known)}")
        self.is_protected = survey.is_protected

    def picks(self, place: Place | None) -> bool:
        return place is not None and self.selector.covers(Target(place)) and any(self.selector.within(place))

    def reshuffled(self, parts: Sequence[Difference], may_go: Callable[[Node], bool]) -> Iterator[Difference]:
        """Yield the differences that only come of equal records being paired with the wrong ones."""
        interner = Interner()
        groups: dict[str, tuple[list[Difference], set[Node], set[Node]]] = {}
        for part in parts:
            if part.kind is ChangeKind.MOVED:
                continue
            if self.picks(place := part.place):
                old, new = part.old.node, part.new.node
            elif place.parent and self.picks(place := place.parent):
                old, new = part.old.parent, part.new.parent
            else:
                continue
            members, olds, news = groups.setdefault(place.parent.path if place.parent else "", ([], set(), set()))
            members.append(part)
            olds.update([old] if old else ())
            news.update([new] if new else ())
        for members, olds, news in groups.values():
            left, came = Counter(map(interner.id, olds)), Counter(map(interner.id, news))
            if not came - left and all(may_go(old) for old in olds if left[interner.id(old)] > came[interner.id(old)]):
                yield from members


class SortedCheck(_OfRecords[Sorted]):
    def admitted(self, parts: Sequence[Difference], edit: Edit) -> list[Difference]:
        @cache
        def holds_records(parent: Place) -> bool:
            return any(map(self.picks, parent.children()))

        # Of two siblings that trade places, the comparison may say that either moved.
        moves = [part for part in parts if part.kind is ChangeKind.MOVED and not part.destination]
        moves = [part for part in moves if part.place.parent and holds_records(part.place.parent)]
        admitted = [part for part in moves if self.picks(part.place) or part.node.kind == COMMENT]
        if len(admitted) < len(moves) and self._others_stay(edit):
            admitted = moves
        return [*admitted, *self.reshuffled(parts, may_go=lambda _: False)]

    def _others_stay(self, edit: Edit) -> bool:
        """Whether the siblings that are not sorted keep their positions."""

        def others(document: Document) -> list[tuple[int, int]]:
            records = edit.baseline.records(self.selector, document)
            picked = {place.node for place in records}
            parents = dict.fromkeys(place.parent.node for place in records if place.parent)
            rows = ([child for child in parent.children if child.kind != COMMENT] for parent in parents)
            return [(n, interner.id(child)) for row in rows for n, child in enumerate(row) if child not in picked]

        interner = Interner()
        return others(edit.baseline.document) == others(edit.document)

    def shortfalls(self, parts: Sequence[Difference], edit: Edit) -> list[Shortfall] | None:
        groups: dict[Hashable, list[Place]] = {}
        for place in edit.baseline.records(self.selector, edit.document):
            if place.node.kind != COMMENT:
                groups.setdefault((place.parent, source_of(place, edit.document.main)), []).append(place)
        shortfalls, has_moved = [], cache(lambda: self._has_moved(edit))
        for records in groups.values():
            source = source_of(records[0], edit.document.main)
            records.sort(key=lambda place: place.node.span or (0, 0))
            named = len({place.node.name for place in records}) > 1
            keys = [self._key(place, named=named) for place in records]
            # Alphabetical order may heed case and accents or not, and records without the field go to either end.
            ways = [(keys, self._comparer(fold, absent)) for fold in (False, True) for absent in (-1, 1)]
            if all(_faults(*way) for way in ways) and (timed := _timed(keys)) != keys:
                ways += [(timed, self._comparer(False, absent)) for absent in (-1, 1)]
            faults, keys, compare = min(((_faults(*way), *way) for way in ways), key=lambda way: len(way[0]))
            # Nobody can say which record a comment between two belongs to.
            has_comments = any(place.parent.node.of_kind(COMMENT) for place in records[:1] if place.parent)
            if faults and not (is_packed(source) or has_comments) and has_moved():
                rank = cmp_to_key(compare)
                ranked = [place for _, place in sorted(zip(keys, records, strict=True), key=lambda pair: rank(pair[0]))]
                texts = (source.text[slice(*place.node.extent())] for place in ranked)
                edit.corrections.extend((source, (place.node.extent(), next(texts))) for place in records)
            for n in faults:
                first, second = (_where(records[m], source) for m in (n + 1, n))
                shortfalls.append(Shortfall(first, f"must come before {second}"))
        return shortfalls or None

    def _key(self, place: Place, *, named: bool) -> list[Value]:
        if self.rule.by:
            return [_field(place, name) for name in self.rule.by]
        record = place.node
        if named:
            return [record.label]
        if key := [record.get(name) for name in record.key_names]:
            return key
        if (value := record.fields.get(VALUE)) is not None:
            return [value]
        return [next((value for node in record.walk() for value in node.fields.values() if value is not None), None)]

    def _has_moved(self, edit: Edit) -> bool:
        """Whether the editor set about sorting, which a repair may then finish."""

        def order_in(document: Document) -> list[int]:
            nodes = sorted((place.node for place in edit.baseline.records(self.selector, document)), key=Node.extent)
            return list(map(interner.id, nodes))

        interner = Interner()
        ranks = {content: n for n, content in enumerate(dict.fromkeys(order_in(edit.baseline.document)))}
        return not rises(ranks[content] for content in dict.fromkeys(order_in(edit.document)) if content in ranks)

    def _comparer(self, fold: bool, absent: int) -> _Comparer:
        def compare(a: Value, b: Value) -> int:
            if not (show(a) and show(b)):
                return absent * (bool(show(b)) - bool(show(a)))
            if fold and (magnitude(a) is None or magnitude(b) is None):
                return order(_folded(a), _folded(b))
            return order(a, b)

        direction = -1 if self.rule.descending else 1
        return lambda a, b: direction * next(filter(None, map(compare, a, b)), 0)


def _faults(keys: Sequence[list[Value]], compare: _Comparer) -> list[int]:
    return [n for n, (a, b) in enumerate(pairwise(keys)) if compare(a, b) > 0]


class UniqueCheck(_OfRecords[Unique]):
    takes_comments = True

    def _identity(self, record: Place, interner: Interner) -> Hashable:
        node, values = record.node, tuple(exact(_field(record, name)) for name in self.rule.by)
        if any(map(show, values)):
            return values
        return interner.id(node.replace(children=data_of(node)) if node.kind == "row" else node)

    def _repeats(self, document: Document, edit: Edit, interner: Interner) -> tuple[list[Place], list[Place]]:
        """Return a document's records, and those of them that repeat an earlier one."""
        records = edit.baseline.records(self.selector, document)
        first: dict[Hashable, Place] = {}
        repeats = [one for one in records if first.setdefault(self._identity(one, interner), one) is not one]
        # A domain may give a repeat a kind of its own, since its format's readers drop it.
        parents = dict.fromkeys(one.parent for one in records if one.parent)
        marked = [one for parent in parents for one in parent.children() if one.node.kind == _REPEAT]
        return [*records, *marked], [*repeats, *marked]

    def admitted(self, parts: Sequence[Difference], edit: Edit) -> list[Difference]:
        interner = Interner()
        _, repeats = self._repeats(edit.baseline.document, edit, interner)
        # Equal records cannot be told apart, so any of them may be the one that the comparison misses.
        spare = Counter(interner.id(place.node) for place in repeats)
        admitted = []
        for part in parts:
            is_deletion = part.kind is ChangeKind.DELETED and part.field is None
            is_deletion = is_deletion and (self.picks(part.place) or part.node.kind == _REPEAT)
            if is_deletion and part.old.node and spare[content := interner.id(part.old.node)] > 0 and not part.sure:
                spare[content] -= 1
                admitted.append(part)
        if self._is_exactly_done(edit, interner):
            repeated = {interner.id(place.node) for place in repeats}
            admitted += self.reshuffled(parts, may_go=lambda node: interner.id(node) in repeated)
            admitted += (part for part in parts if part.kind is ChangeKind.MOVED and self.picks(part.place))
        return admitted

    def _is_exactly_done(self, edit: Edit, interner: Interner) -> bool:
        records, repeats = self._repeats(edit.baseline.document, edit, interner)
        gone = set(repeats)
        result = edit.baseline.records(self.selector, edit.document)
        return [interner.id(one.node) for one in records if one not in gone] == [
            interner.id(one.node) for one in result
        ]

    def shortfalls(self, parts: Sequence[Difference], edit: Edit) -> list[Shortfall] | None:
        interner = Interner()
        records, repeats = self._repeats(edit.baseline.document, edit, interner)
        protected = {interner.id(p.node) for p in repeats if self.is_protected(Target(edit.baseline.locate(p)))}
        result, left = self._repeats(edit.document, edit, interner)
        left = [place for place in left if interner.id(place.node) not in protected]
        if left:
            return [Shortfall(_where(p, source_of(p, edit.document.main)), "repeats an earlier one") for p in left]
        if edit.reorders or not any(p.parent and lane_of(p.parent.node, p.node) != FREE for p in records):
            return None
        # The first of equal records is the one that stays. Other rules may have changed or removed some.
        gone = set(repeats)
        rank = {interner.id(place.node): n for n, place in enumerate(records) if place not in gone}
        known = [(rank[content], place) for place in result if (content := interner.id(place.node)) in rank]
        late = [later for (a, _), (b, later) in pairwise(known) if b < a and not protected]
        fault = "must stay where it first occurs"
        return [Shortfall(_where(place, source_of(place, edit.document.main)), fault) for place in late] or None


def _below(name: str) -> Selector:
    try:
        return Selector(name)
    except PolicyError:
        return Selector(quote_name(name))


def _field(place: Place, name: str) -> Value:
    """Return a record's field, the first value that a selector picks below it, or the name that it goes by."""
    record, value = place.node, value_of(place, name)
    if value is not None:
        return value
    for below, field, _ in _below(name).find(record):
        values = [below.node.fields[field]] if field else (v for n in below.node.walk() for v in n.fields.values())
        return next((value for value in values if value is not None), None)
    return record.name if name in ("name", "key") and record.key is None else None


def _timed(keys: list[list[Value]]) -> list[list[Value]]:
    """Return the keys with each field that holds only dates or clocks, such as `17 MAR 1781`, as their times."""
    columns = []
    for column in zip(*keys, strict=False):
        times = [find_time(show(value)) if magnitude(value) is None else None for value in column]
        is_timed = all(time or not show(value) for time, value in zip(times, column, strict=True))
        columns.append([time and time.seconds for time in times] if is_timed else list(column))
    return [list(key) for key in zip(*columns, strict=True)]


def _folded(value: Value) -> str:
    return "".join(
        char for char in unicodedata.normalize("NFKD", show(value)) if not unicodedata.combining(char)
    ).casefold()


def _where(place: Place, source: Source) -> str:
    span = place.node.span
    file = f" of {source.name}" if place.node.source or (place.parent and place.parent.node.source) else ""
    return (
        f"the {place.node.label} on line {source.line_at(span[0])}{file}"
        if span and not is_packed(source)
        else place.path
    )
