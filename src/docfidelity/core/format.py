"""`Format`: a whole domain from one reading function and a statement of what matters."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

import attrs

from docfidelity.core.assess.severity import Grader, checked_rules
from docfidelity.core.diff.difference import Difference
from docfidelity.core.diff.pairing import Key
from docfidelity.core.engine import compare_documents
from docfidelity.core.load.document import Document
from docfidelity.core.model.source import Range, Source
from docfidelity.core.model.tree import Node
from docfidelity.core.plugin.breach import Breach
from docfidelity.core.plugin.domain import EditPair, Options
from docfidelity.core.plugin.hooks import Aligner, Reviewer
from docfidelity.core.plugin.registry import card_of
from docfidelity.core.plugin.seams import Seams
from docfidelity.core.results import Comparison, Severity


@attrs.frozen(eq=False)
class Format:
    """A `Domain` on the shared engine.

    The severity tables name `kind` (a node lost, invented or replaced), `kind:deleted`, `kind:inserted`,
    `kind:moved`, `kind:relocated` (to another parent), `kind:renamed`, `kind.field` and `kind.*`. In all but the
    first and the last, `*` stands for any kind. Unlisted, a lost or invented record is critical and the rest major.
    A rule of any other form raises `ValueError`.
    """

    name: str
    read: Callable[[Source], Node | Iterable[Node]]
    """Returns the records of one file, or its root."""
    like: Callable[[Source, Node], Node | Iterable[Node]] | None = attrs.field(default=None, kw_only=True)
    """Reads an edited file instead of `read`, given its original's tree: in the same dialect, or as strictly."""
    patterns: Sequence[str] = attrs.field(kw_only=True)
    """Glob patterns of the file names that belong to the domain. By default, those on its card."""
    ordered: bool = attrs.field(default=True, kw_only=True)
    """Whether the order of the records that `read` yields means something."""
    critical: Collection[str] = attrs.field(default=(), kw_only=True)
    major: Collection[str] = attrs.field(default=(), kw_only=True)
    minor: Collection[str] = attrs.field(default=(), kw_only=True)
    grade: Grader | None = attrs.field(default=None, kw_only=True)
    """Grades what the tables cannot, such as by how far a value moved. None leaves a difference to them."""
    review: Reviewer | Sequence[Reviewer] | None = attrs.field(default=None, kw_only=True)
    """Tells many graded differences as one, through `Difference.absorb`. Several run in turn. None can lose one."""
    sniff: Callable[[Source], float] | None = attrs.field(default=None, kw_only=True)
    validate: Callable[[Node], Iterable[Breach]] | None = attrs.field(default=None, kw_only=True)
    validate_folder: Callable[[Node], Iterable[Breach]] | None = attrs.field(default=None, kw_only=True)
    """Checks the `File`s of a folder together, instead of `validate` checking each."""
    pair_by: Mapping[str, Sequence[Key]] = attrs.field(factory=dict, kw_only=True)
    """For a kind of node, the keys that tell which edited one is which original one, best first."""
    align: Aligner | None = attrs.field(default=None, kw_only=True)
    """Returns the forms in which to compare two whole trees, such as with arbitrary ids renumbered."""
    align_pairs: Mapping[str, Aligner] = attrs.field(factory=dict, kw_only=True)
    """For a kind of node, an `align` for two of them that the engine has paired and that differ."""
    seams: Seams | None = attrs.field(default=None, kw_only=True)
    """Lets an edit be read only near its changes, with the original's nodes for the rest."""
    combine: Callable[[Node], Node] | None = attrs.field(default=None, kw_only=True)
    rebuild: Callable[[Node, Node, Sequence[Difference], Sequence[Difference]], Iterable[bytes]] | None = attrs.field(
        default=None, kw_only=True
    )
    """Repairs a binary file. Given both roots, the differences to keep and those to drop, it yields its tries."""
    overwrite: Callable[[Node, Sequence[tuple[Range, str]]], bytes] | None = attrs.field(default=None, kw_only=True)
    """Returns a binary file with other text over stretches of its `Transcript`, as far as it can write that."""
    redline: Callable[[Node, Node, Sequence[Difference], Sequence[tuple[Difference | None, str]]], bytes] | None = (
        attrs.field(default=None, kw_only=True)
    )
    """Given both roots, returns the original's file with the differences as tracked changes, and remarks on some."""
    encoding: Callable[[bytes], str | None] | None = attrs.field(default=None, kw_only=True)
    """Finds the encoding that a file declares in a way peculiar to the format."""
    binary: bool = attrs.field(default=False, kw_only=True)
    """Whether `read` is also given files that are no text."""
    layout_characters: str | None = attrs.field(default="", kw_only=True)
    """The format's white space and separators, beyond space, tab and line ends.

    Any other odd space or digit that comes or goes is a change, even if `read` overlooks it. None turns that off, for
    a format that may encode its text, as mail does.
    """
    preamble: Collection[str] = attrs.field(default=(), kw_only=True)
    """The kinds that each part of a split file may repeat, such as imports, though they weigh as much as a record."""
    unwrap: Callable[[Node], Node] | None = attrs.field(default=None, kw_only=True)
    """For `Regroup`: returns a file's tree without what ties its records to this file, such as an envelope's number."""
    across: Callable[[Node, Node], tuple[Sequence[Node], Sequence[Node]] | None] | None = attrs.field(
        default=None, kw_only=True
    )
    """For `Convert`: given the roots of an original and of its conversion, returns both sides' records in like terms.

    Only what the new format has no place for may be left out. None means that the trees can be compared as they are.
    Two domains that have the same function convert into each other.
    """
    edits: Sequence[EditPair] = attrs.field(default=(), kw_only=True)
    rules: dict[str, Severity] = attrs.field(init=False, repr=False)

    @patterns.default
    def _patterns(self) -> Sequence[str]:
        card = card_of(self.name)
        return card.patterns if card else ()

    @rules.default
    def _rules(self) -> dict[str, Severity]:
        tables = {Severity.MINOR: self.minor, Severity.MAJOR: self.major, Severity.CRITICAL: self.critical}
        for severity, table in tables.items():
            checked_rules(severity.value, table)
        return {rule: severity for severity, table in tables.items() for rule in table}

    def __attrs_post_init__(self) -> None:
        for kind, keys in self.pair_by.items():
            if isinstance(keys, str) or callable(keys):
                raise TypeError(f"pair_by[{kind!r}] is a list of keys, best first: write [{keys!r}]")

    def parse(self, source: Source, options: Options) -> Node:
        if not self.binary and source.binary:
            raise source.error(f"a binary file, where the {self.name} domain expects text")
        tree = self.like(source, options.like) if self.like and options.like else self.read(source)
        if isinstance(tree, Node):
            return tree
        span = None if source.binary else (0, len(source.text))
        return Node("document", children=list(tree), span=span, weight=0, ordered=self.ordered)

    def compare(self, original: Document, edited: Document, options: Options) -> Comparison:
        return compare_documents(original, edited, options)
