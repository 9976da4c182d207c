"""`Expect` with `to` or `formula`: each place has to end up with a value that the rule determines."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

import attrs

from docfidelity.core.assess.messages import clip, texts
from docfidelity.core.assess.secrets import hide_secrets, leads_to_secret
from docfidelity.core.diff.difference import Difference
from docfidelity.core.errors import PolicyError, suggestion
from docfidelity.core.load.document import Document
from docfidelity.core.model.source import Source
from docfidelity.core.model.transcript import Transcript
from docfidelity.core.model.tree import VALUE, Node
from docfidelity.core.model.values import Tokens, Value, show
from docfidelity.core.paths.place import Place
from docfidelity.core.paths.selector import Target, value_of
from docfidelity.core.results import ChangeKind
from docfidelity.guard.policy.checks.base import Baseline, Edit, Writing, selects
from docfidelity.guard.policy.checks.expect import ExpectCheck
from docfidelity.guard.policy.checks.survey import Survey
from docfidelity.guard.policy.rules import Expect, Shortfall
from docfidelity.guard.policy.values.formula import OLD, Formula, NotApplicable, Result, WholeDay
from docfidelity.guard.policy.values.notation import Patch, field_span, is_packed, names_in, source_of, written
from docfidelity.guard.policy.values.wanted import Literal, Wanted, is_plural, spelling, wanted_of

_MOST_MEMBERS = 2000  # a node with more holds records, and searching it for each of them would be quadratic
_SAMPLE = 200  # of the records, to suggest a field's name from


@attrs.frozen(eq=False)
class Demand:
    """One place of the original, or one that is to come, with the value that it must have."""

    place: Place
    field: str
    wanted: Wanted
    is_met: bool
    """Whether the original already has it."""


class _Sighting(NamedTuple):
    """A value that the edit has at a place of the selector."""

    path: str
    wanted: Wanted
    node: Node | None
    field: str | None


class ValueCheck(ExpectCheck):
    def __init__(self, rule: Expect, original: Document) -> None:
        super().__init__(rule, original)
        self.strict = True
        self._formula = None if rule.formula is None else Formula(rule.formula)
        self.demands: dict[str, Demand] = {}

    @property
    def needs_picks(self) -> bool:
        return True

    def bind(self, picks: Sequence[Target], survey: Survey) -> None:
        super().bind(picks, survey)
        if self.new_steps and not (self._formula and len(self.new_steps) == 1):
            return
        staying = [pick for pick in self.picks if not survey.must_go(pick)] or self.picks
        places = [(pick.place, pick.field or VALUE) for pick in staying]
        if self.new_steps:
            if self.new_steps[0].name is None:
                raise PolicyError(f"a formula needs the name of what is new, and {self.rule.path!r} has none")
            places = [(place, self.new_steps[0].name) for place, _ in places]
        elif self._formula:
            places = [(place, field) for place, field in places if not self._follows(place, field)]
        if self._formula and places:
            self._check_formula(self._formula, places)
        for place, field in places:
            wanted = self._wanted(place, field, place.node.fields.get(field))
            source = source_of(place, self.original.main)
            is_met = wanted.is_at(place.node, None if field == VALUE else field, source)
            self.demands[place.field_path(field)] = Demand(place, field, wanted, is_met)

    def _follows(self, place: Place, field: str) -> bool:
        """Whether a value is worked out from others, as the amount that balances a transaction is."""
        return field in (place.node.derived or ()) and field not in place.node.field_spans()

    def _check_formula(self, formula: Formula, places: Sequence[tuple[Place, str]]) -> None:
        if not self.new_steps and all(place.node.fields.get(field) is None for place, field in places):
            names = ", ".join(names_in(places[0][0].node))
            raise PolicyError(f"a formula needs values, and {self.rule.path!r} picks records; they have {names}")
        for name in formula.names:
            if name != OLD and all(_lookup(place, name) is None for place, _ in places):
                records = (above.node for place, _ in islice(places, _SAMPLE) for above in place.lineage())
                known = {own for record in records for own in names_in(record)}
                raise PolicyError(f"the formula reads {name!r}, which no record has{suggestion(name, known)}")
        misfits = [(place, field, reason) for place, field in places if (reason := self._misfit(formula, place, field))]
        # A blank or a word may stay as it is. A figure that cannot be worked on might be one that has to change.
        figures = [
            (place, field, reason)
            for place, field, reason in misfits
            if any(map(str.isdigit, show(place.node.fields.get(field)))) and not isinstance(reason, WholeDay)
        ]
        if (figures and OLD in formula.names) or len(misfits) == len(places):
            place, field, reason = (figures or misfits)[0]
            raise PolicyError(f"formula {self.rule.formula!r} fails at {place.field_path(field)}: {reason}")

    def _misfit(self, formula: Formula, place: Place, field: str) -> NotApplicable | None:
        result = self._result(formula, place, place.node.fields.get(field))
        return result if isinstance(result, NotApplicable) else None

    def _result(self, formula: Formula, place: Place, old: Value) -> Result | NotApplicable:
        try:
            return formula.evaluate(lambda name: old if name == OLD else _lookup(place, name))
        except NotApplicable as reason:
            return reason
        except ZeroDivisionError:
            return NotApplicable("it divides by zero")

    def _wanted(self, place: Place, field: str, old: Value) -> Wanted:
        if self._formula is None:
            assert self.rule.to is not None
            return Literal(old, self.rule.to)
        try:
            return wanted_of(old, self._result(self._formula, place, old))
        except ArithmeticError as error:
            if place.insertion:  # the edit's own record is at fault, not the policy
                return wanted_of(None, NotApplicable())
            raise PolicyError(f"formula {self.rule.formula!r} fails at {place.field_path(field)}: {error}") from None

    def is_open_in(self, baseline: Baseline) -> bool:
        return bool(self.new_steps) or not all(one.is_met or one in baseline.written for one in self.demands.values())

    def writings(self, *, quoted: bool) -> Iterator[Writing]:
        for demand in () if self.is_barred else self.demands.values():
            source = source_of(demand.place, self.original.main)
            if not is_packed(source) and (patch := _patch(demand, source, quoted=quoted)):
                yield Writing(source.name, *patch, demand)

    def admitted(self, parts: Sequence[Difference], edit: Edit) -> list[Difference]:
        chosen = [part for part in self.of_kinds(parts) if selects(self.selector, part) or self.brings(part)]
        right = [part for part in chosen if self._has_right_values(part)]
        # One egg becomes two eggs.
        counted = {demand.place.path for demand in self.demands.values() if not demand.is_met} if self._formula else ()
        inflected = [part for part in parts if _is_inflected(part) and part.place.path in counted]
        return right + inflected + self.titles(parts, chosen)

    def _has_right_values(self, part: Difference) -> bool:
        sightings = self._sightings(part)
        return bool(sightings) and all(self._is_right(part, sighting) for sighting in sightings)

    def _sightings(self, part: Difference) -> list[_Sighting]:
        place = part.place
        if part.kind is ChangeKind.INSERTED and part.field is None:
            return self._in_new_record(place)
        if part.kind is ChangeKind.MOVED or not self.selector.covers(part.target):
            return []
        path = place.field_path(part.field or VALUE)
        if demand := self.demands.get(path):
            return [_Sighting(path, demand.wanted, part.new.node, part.field)]
        if self._formula or (self.demands and part.kind is not ChangeKind.INSERTED):
            return []
        return [_Sighting(path, self._wanted(place, part.field or VALUE, None), part.new.node, part.field)]

    def _in_new_record(self, record: Place) -> list[_Sighting]:
        slot = record.parent.field_path(record.node.label) if record.parent else ""
        if self.new_steps and (demand := self.demands.get(slot)):
            return [_Sighting(slot, demand.wanted, record.node, None)]
        if self._formula and len(self.new_steps) < 2:
            return []  # a formula reads the original, which has nothing on a new record
        sightings = []
        for target in self.selector.within(record):
            wanted = self._wanted(target.place, target.field or VALUE, None)
            sightings.append(_Sighting(target.path, wanted, target.place.node, target.field))
        return sightings

    def _is_right(self, part: Difference, sighting: _Sighting) -> bool:
        # In a sequence, such as a sentence, the value may be that of the changed run: what `Change.after` shows.
        is_run = part.renamed or isinstance(part.node.fields.get(part.field or ""), Tokens)
        if is_run and self.rule.to is not None and texts(part)[1] == show(self.rule.to):
            return True
        return sighting.node is not None and sighting.wanted.is_at(sighting.node, sighting.field, part.new.source)

    def shortfalls(self, parts: Sequence[Difference], edit: Edit) -> list[Shortfall] | None:
        wrong: dict[str, Wanted] = {}
        seen: set[str] = set()
        for part in parts:
            for sighting in self._sightings(part):
                seen.add(sighting.path)
                if not (self._is_right(part, sighting) and self.of_kinds([part])):
                    wrong[sighting.path] = sighting.wanted
                    _correct(sighting, part, edit)
        lost = {part.place.path for part in parts if part.field is None and part.kind is ChangeKind.DELETED}
        lost |= {part.place.path for part in parts if part.replaces}
        demands = {path: demand for path, demand in self.demands.items() if not edit.is_removed(demand.place, self)}
        for path, demand in demands.items():
            is_there = demand.is_met or demand in edit.baseline.written
            is_lost = bool(lost) and any(above.path in lost for above in demand.place.lineage())
            if path not in seen and (is_lost or not is_there):
                wrong[path] = demand.wanted
        wrong |= self._not_respelt(demands, edit)
        for demand in (demands[path] for path in wrong if path in demands and not self.is_barred):
            source = source_of(demand.place, self.original.main)
            if isinstance(source, Transcript) and (patch := _patch(demand, source, quoted=False)):
                edit.corrections.append((source, patch))
        shortfalls = [
            _shortfall(path, wanted) for path, wanted in wrong.items() if path in demands or path not in self.demands
        ]
        if self.rule.each and self.new_steps and not self.demands:
            shortfalls += self.without_insertion([part for part in parts if self._sightings(part)], edit)
        return shortfalls or (None if demands or seen - self.demands.keys() else [])

    def _not_respelt(self, demands: dict[str, Demand], edit: Edit) -> dict[str, Wanted]:
        """Find the values that only had to be spelt otherwise, and are not. No comparison of meaning shows those."""
        respelt = {path: demand for path, demand in demands.items() if demand in edit.baseline.respelt}
        if not respelt or edit.baseline.flat:
            return {}
        picks = self.selector.find(edit.document.root)
        spellings = Counter(spelling(p.node, field or VALUE, source_of(p, edit.document.main)) for p, field, _ in picks)
        wrong = {}
        for path, demand in respelt.items():
            text = edit.baseline.respelt[demand]
            spellings[text] -= 1
            if spellings[text] < 0:
                wrong[path] = demand.wanted
        return wrong


def _patch(demand: Demand, source: Source, *, quoted: bool) -> Patch | None:
    """Return what to write in the original to meet a demand, if that is known."""
    node = demand.place.node
    if demand.is_met or not (span := field_span(node, demand.field, source)):
        return None
    text = demand.wanted.write(source.text[span[0] : span[1]], node.fields[demand.field], quoted=quoted)
    return None if text is None else (span, text)


def _is_inflected(part: Difference) -> bool:
    """Whether a word of running text only changed between singular and plural."""
    if part.kind is not ChangeKind.MODIFIED or not isinstance(part.node.fields.get(part.field or ""), Tokens):
        return False
    return is_plural(*sorted((show(part.before), show(part.after)), key=len))


def _correct(sighting: _Sighting, part: Difference, edit: Edit) -> None:
    """Note the right text for a wrong value: in the original's spelling, unless the place is new or the format is."""
    field, old, new = sighting.field or VALUE, part.old, part.new
    if new.source.binary or not (sighting.node and (span := field_span(sighting.node, field, new.source))):
        return
    models = [(old.node, old.source)] * (old.source.suffix == new.source.suffix) + [(sighting.node, new.source)]
    for node, source in models:
        spelt = written(node, field, source) if node else None
        if node and spelt and (text := sighting.wanted.write(spelt, node.fields[field], quoted=False)) is not None:
            edit.corrections.append((new.source, (span, text)))
            return


def _shortfall(path: str, wanted: Wanted) -> Shortfall:
    if leads_to_secret(path):
        return Shortfall(path, "is wrong")
    return Shortfall(path, f"must be {clip(hide_secrets(str(wanted)))}")


def _lookup(place: Place, name: str) -> Value:
    """Return a field of the record that a place lies in, or of a record above that."""
    records = takewhile(lambda above: len(above.node.children) <= _MOST_MEMBERS, place.lineage())
    return next((value for above in records if (value := value_of(above, name)) is not None), None)
