"""What every check is given, and what it has to answer."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

import attrs

from docfidelity.core.diff.difference import Difference
from docfidelity.core.load.document import Document
from docfidelity.core.model.source import Range, Source
from docfidelity.core.model.tree import Node
from docfidelity.core.paths.place import Place
from docfidelity.core.paths.selector import Selector, Target
from docfidelity.core.results import ChangeKind
from docfidelity.guard.policy.checks.finder import Finder, finders
from docfidelity.guard.policy.checks.survey import Survey
from docfidelity.guard.policy.rules import Allow, Requirement, Shortfall
from docfidelity.guard.policy.values.notation import Patch, whole_span

R = TypeVar("R", bound=Allow | Requirement, covariant=True)


class Writing(NamedTuple):
    """Text of the original that a rule determines."""

    file: str
    span: Range
    text: str
    owner: object
    """What the rule knows it by."""


@attrs.frozen(eq=False, slots=False)
class Baseline:
    """What an edit is compared with: the original, or a document that was made from it.

    Selectors always read the original, so `locate` gives the original's place for each place of this document.
    """

    document: Document
    locate: Callable[[Place], Place] = lambda place: place
    offset: Callable[[str, int], int] = lambda file, offset: offset
    """Gives this document's offset for one in a file of the original."""
    written: Mapping[object, Sequence[Writing]] = attrs.Factory(dict)
    """What is already written here, by its owner, with the spans that it has here."""
    respelt: Mapping[object, str] = attrs.Factory(dict)
    """The owners of what is written here without a change of meaning, each with its new spelling."""
    is_foreign: bool = False
    """Whether another domain has read this document, so that no selector can be trusted on it."""
    flat: bool = False
    """Whether this and the edit are mere lists of records, whatever held those in the files."""

    @cached_property
    def _writings(self) -> dict[str, list[Writing]]:
        by_file: dict[str, list[Writing]] = {}
        for writing in sorted((one for own in self.written.values() for one in own), key=lambda one: one.span):
            by_file.setdefault(writing.file, []).append(writing)
        return by_file

    def written_at(self, difference: Difference) -> list[Writing]:
        """Return what is written in the field or the node that differs. The run that differs may be half a phrase."""
        writings = self._writings.get(difference.old.source.name)
        if not writings or (span := whole_span(difference.old, difference.field)) is None:
            return []
        if difference.old.node and difference.field and difference.after is None:  # it may follow from any of the node
            span = difference.old.node.extent()
        first = bisect_left(writings, span[0], key=lambda one: one.span[1])
        near = writings[first : bisect_left(writings, span[1], key=lambda one: one.span[0])]
        return [one for one in near if one.span[1] > span[0] or not one.text]

    def records(self, selector: Selector, document: Document) -> list[Place]:
        """Return the nodes that a selector picks in this document, or in the edit."""
        if not self.flat:
            return [target.place for target in selector.find(document.root) if target.field is None]
        own = Place(self.document.root).children()
        labels = {place.node.label for place in own if selector.covers(Target(self.locate(place)))}
        return [place for place in Place(document.root).children() if place.node.label in labels]


@attrs.frozen(eq=False, slots=False)
class Edit:
    """One edit, as the checks see it."""

    document: Document
    baseline: Baseline
    differences: Sequence[Difference]
    within: Callable[[Difference, int, int], bool]
    """Tells whether a difference was made between a first and a last line of the baseline."""
    reorders: bool = False
    """Whether some rule asks for a new order."""
    removed: dict[str, list[Check[Any]]] = attrs.Factory(dict)
    """The paths of the deleted records, with the rules that remove each."""
    corrections: list[tuple[Source, Patch]] = attrs.Factory(list)
    """Where the edit has a wrong value, the right one. In a binary file, also what the original would need."""

    finder: Callable[[Source], Finder] = attrs.field(factory=finders, init=False)

    @cached_property
    def inserted(self) -> dict[Node | None, list[str]]:
        """The texts of the new nodes under each parent of the baseline."""
        texts: dict[Node | None, list[str]] = {}
        for part in (part for difference in self.differences for part in difference.flatten()):
            if part.kind is ChangeKind.INSERTED and part.field is None:
                texts.setdefault(part.old.parent, []).append(part.new.text or "")
        return texts

    def is_removed(self, place: Place, asker: Check[Any]) -> bool:
        """Whether another rule removes a place, which exempts it from the rule that asks."""
        lineage = place.lineage() if self.removed else ()
        return any(check is not asker for above in lineage for check in self.removed.get(above.path, ()))


class Check(Generic[R]):
    """A rule tied to an original. To add a rule, subclass this, and list the two in `binding`."""

    strict = True
    """Whether each part of a folded difference has to be admitted, and not just the one that stands for them."""
    explicit = False
    """Whether the rule names the very sort of change, so that admitting the cells of a column admits its heading."""
    inserts = False
    """Whether the selector's last step is meant as an insertion."""
    is_wildcard = False
    """Whether the rule admits a deletion only because it admits everything."""
    takes_comments = False
    """Whether a record that the rule removes may take the comments on its lines with it."""
    keep: frozenset[str] = frozenset()

    goes_by_path = True
    """Whether the differences that concern the check are those in its `reach`, and not those at what it replaces."""

    def __init__(self, rule: R, original: Document) -> None:
        self.rule = rule
        self.original = original
        path = getattr(rule, "path", None)
        self.selector = None if path is None else Selector(path)
        self.reach = self.selector
        """What the differences that concern this check lie in, or None for anywhere."""

    def bind(self, picks: Sequence[Target], survey: Survey) -> None:
        """Take note of what the selector picks in the original, or raise `PolicyError` if the rule does not fit it."""

    @property
    def needs_picks(self) -> bool:
        """Whether `bind` needs all that the selector picks. If not, it is not called."""
        return False

    def is_open_in(self, baseline: Baseline) -> bool:
        """Whether the rule may admit a change to the baseline, which damage to the edit could then hide."""
        return True

    def writings(self, *, quoted: bool) -> Iterator[Writing]:
        """Yield the text that the rule determines. `quoted` asks for a second try, with text in quotes."""
        return iter(())

    def admitted(self, parts: Sequence[Difference], edit: Edit) -> Collection[Difference]:
        """Return those of the differences near the selector that the rule allows."""
        return ()

    def shortfalls(self, parts: Sequence[Difference], edit: Edit) -> list[Shortfall] | None:
        """Return None if the edit does what the rule demands, and else the places where it does not, if it has any."""
        return None


def selects(selector: Selector | None, difference: Difference) -> bool:
    """Whether a selector admits a difference. An evident accident is admitted only by a path that names its place."""
    if selector is None:
        return not difference.sure
    if (difference.sure or difference.destination) and selector.names(difference.target):
        return True
    targets = [difference.target, *([Target(difference.destination)] if difference.destination else [])]
    return not difference.sure and all(map(selector.covers, targets))
