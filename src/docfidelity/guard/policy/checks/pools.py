"""Takes the records out of several files, and out of the wrappers and headers that hold them there."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from docfidelity.core.diff.intern import Interner
from docfidelity.core.diff.pairing import identity
from docfidelity.core.model.source import Source
from docfidelity.core.model.transcript import Transcript
from docfidelity.core.model.tree import COMMENT, FREE, OPAQUE, VALUE, File, Node
from docfidelity.core.model.values import show
from docfidelity.core.paths.place import Place

Pool = list[tuple[Node, Place]]
"""Records that no longer depend on their file, each with the place that it was read from."""

_File = tuple[Place, Source]
_Opens = Callable[[Node, bool], bool]
_WRAPPER, _TITLES = "wrapper", "header"
_COUNTS = ("count", "number", "total")


class _Item(NamedTuple):
    """A record, or a piece of bookkeeping, of one file."""

    node: Node
    place: Place
    context: frozenset[Hashable]
    """The wrappers round it that have a name."""
    is_alone: bool
    """Whether no sibling has its label, as with a header."""


def pools(old: Sequence[_File], new: Sequence[_File], preamble: Collection[str]) -> tuple[Pool, Pool]:
    """Return the records of the original's files and of the edit's, without what a split or a merger may change."""
    old_files, new_files = _Opener(old, new, preamble).items()
    olds, news = _without_bookkeeping(old_files, new_files, preamble)
    return [(item.node, item.place) for item in olds], list(_in_context(olds, news))


def _holds_records(node: Node) -> bool:
    """A paragraph or a list of numbers does not: it is one record, whose parts keep their order."""
    loose = not node.ordered or any(child.children or len(child.fields) > 1 for child in node.children)
    return not node.weight and bool(node.children) and loose


class _Opener:
    """Decides which nodes are wrappers, from a first look at both sides. A record on one is no wrapper on the other."""

    def __init__(self, old: Sequence[_File], new: Sequence[_File], preamble: Collection[str]) -> None:
        self._old, self._new, self._preamble = old, new, preamble
        self._listed: list[Node] = []
        self._opened: set[Hashable] = set()
        """The named nodes that are opened on both sides, wherever they stand."""
        sides = [[list(self._items(*file, self._seems_a_wrapper)) for file in side] for side in (old, new)]
        for side in sides:
            # A group of records, such as a folder of places, may be spread over files.
            groups = {identity(item.node) for items in side for item in items if _is_group(item.node)}
            files = Counter(key for items in side for key in {identity(item.node) for item in items} & groups)
            self._opened.update(key for key, count in files.items() if count > 1)
        self._opened.discard(None)
        records = [item.node for side in sides for items in side for item in items if not item.is_alone]
        self._records = {node.label for node in records}
        self._listed = [node for node in records if node.name is not None and node.key is not None and node.children]
        self._members = {child.label for node in self._listed for child in node.children}
        self._wrappers: set[Hashable] = set()
        self._whole: set[Hashable] = set()

    def items(self) -> tuple[list[list[_Item]], list[list[_Item]]]:
        old_files = [list(self._items(*file, self._opens_old)) for file in self._old]
        self._whole = {identity(item.node) for items in old_files for item in items} - {None}
        return old_files, [list(self._items(*file, self._opens_new)) for file in self._new]

    def _seems_a_wrapper(self, node: Node, is_alone: bool) -> bool:
        if is_alone and _holds_records(node) and any(child.label == node.label for child in node.children):
            self._opened.add(identity(node))  # as the section of a title holds the other sections
        return is_alone and _holds_records(node)

    def _opens_old(self, node: Node, is_alone: bool) -> bool:
        is_wrapper = is_alone and _holds_records(node) and node.label not in self._records
        if opens := is_wrapper or identity(node) in self._opened:
            self._wrappers.add(identity(node) or node.label)
        return opens

    def _opens_new(self, node: Node, is_alone: bool) -> bool:
        if (identity(node) or node.label) in self._wrappers and not node.weight:
            return is_alone or identity(node) is not None
        is_record = node.label in self._records or identity(node) in self._whole
        return is_alone and _holds_records(node) and not is_record

    def _items(
        self, parent: Place, source: Source, opens: _Opens, context: frozenset[Hashable] = frozenset()
    ) -> Iterator[_Item]:
        is_file = parent.parent is None or isinstance(parent.node, File)
        holder = parent.node.tree
        source = holder.source if isinstance(holder.source, Transcript) else source
        if is_file and self._is_one_record(holder):
            comments = [child for child in holder.children if child.kind == COMMENT]
            members = [child for child in holder.children if child.kind != COMMENT]
            record = self._listed[0].replace(children=members, span=holder.span)
            yield from (_Item(self._freed(node, source), parent, context, False) for node in (record, *comments))
            return
        if fields := _own_fields(holder):
            settings = Node(_WRAPPER, fields, span=holder.span, name=holder.label, weight=0)
            yield _Item(self._freed(settings, source), parent, frozenset(), True)
        counts = Counter(child.label for child in holder.children)
        for place in parent.children():
            node, is_alone = place.node, counts[place.node.label] == 1
            if opens(node, is_alone):
                yield from self._items(place, source, opens, context | {identity(node)} - {None})
            elif node.kind != "blank":
                yield _Item(self._freed(node, source), place, context, is_alone)

    def _is_one_record(self, root: Node) -> bool:
        """Whether a file is what an item of a list is elsewhere, as when a YAML stream is split into its documents."""
        if not self._listed or root.kind != self._listed[0].kind:
            return False
        return all(child.label in self._members for child in root.children if child.kind != COMMENT)

    def _freed(self, node: Node, source: Source) -> Node:
        return self._unplaced(node).replace(source=source, lane=FREE)

    def _unplaced(self, node: Node) -> Node:
        """Return a node without what only says where in its file it stands: a running number, or a separator."""
        kept = (one for one in node.children if one.kind not in self._preamble or one.fields or one.children)
        return node.replace(fields=_own_fields(node), children=list(map(self._unplaced, kept)))


def _is_group(node: Node) -> bool:
    labels = Counter(child.label for child in node.children if child.children or len(child.fields) > 1)
    return not node.weight and max(labels.values(), default=0) > 1


def _own_fields(node: Node) -> dict[str, Any]:
    def is_position(name: str, value: object) -> bool:
        return type(value) is int and (name.startswith("@") or name in (node.derived or ()))

    return {name: value for name, value in node.fields.items() if value is not None and not is_position(name, value)}


def _without_bookkeeping(
    old_files: Sequence[list[_Item]], new_files: Sequence[list[_Item]], preamble: Collection[str]
) -> tuple[list[_Item], list[_Item]]:
    """Drop the headers that a split repeats in each file, or that a merger states once."""
    interner = Interner()
    has_lists = any(not item.is_alone for items in (*old_files, *new_files) for item in items)

    def is_header(item: _Item) -> bool:
        return item.is_alone and interner.total(item.node) < 1 and item.node.kind not in (COMMENT, OPAQUE)

    def is_shared(item: _Item) -> bool:
        node = item.node
        is_setting = has_lists and item.is_alone and not node.children and (node.name or node.kind == "heading")
        return interner.total(node) < 1 or bool(is_setting) or node.kind in (*preamble, _TITLES)

    def uncounted(items: list[_Item]) -> list[_Item]:
        """Leave out a header that only states how many records its file has."""
        count = str(sum(not is_shared(item) for item in items))
        stating = (item for item in items if is_header(item) and show(item.node.fields.get(VALUE)) == count)
        counters = {item.node for item in stating if any(word in item.node.label.lower() for word in _COUNTS)}
        return [item for item in items if item.node not in counters]

    def tally(files: Sequence[list[_Item]]) -> tuple[Counter[int], Counter[int]]:
        """Count each shared item in all the files, and in the one that has it most often."""
        total: Counter[int] = Counter()
        most: Counter[int] = Counter()
        for items in files:
            own = Counter(interner.id(item.node) for item in items if is_shared(item))
            total.update(own)
            most.update({key: count - most[key] for key, count in own.items() if count > most[key]})
        return total, most

    (old_total, old_most), (new_total, new_most) = tally(old_files), tally(new_files)
    settled = {key for key in old_total if old_most[key] <= new_total[key] and new_most[key] <= old_total[key]}
    olds, news = ([item for items in files for item in uncounted(items)] for files in (old_files, new_files))
    # Where a header of the original survives, the other files may have, or have had, one of their own.
    surviving = {item.node.label for item in olds if is_header(item) and interner.id(item.node) in settled}

    def counts(item: _Item) -> bool:
        return interner.id(item.node) not in settled and not (is_header(item) and item.node.label in surviving)

    return list(filter(counts, olds)), list(filter(counts, news))


def _in_context(olds: Sequence[_Item], news: Sequence[_Item]) -> Iterator[tuple[Node, Place]]:
    """Yield the edit's records. One that left a named wrapper for another, as from `active` to `banned`, says so."""
    interner = Interner()
    contexts: dict[int, Counter[frozenset[Hashable]]] = {}
    for item in olds:
        contexts.setdefault(interner.id(item.node), Counter())[item.context] += 1
    in_old, in_new = ({name for item in side for name in item.context} for side in (olds, news))
    for item in news:
        node, homes = item.node, contexts.get(interner.id(item.node))
        claimed = item.context & in_old
        fitting = [home for home, count in (homes or {}).items() if count > 0 and (claimed <= home or home <= claimed)]
        if node.name is not None and node.key is None:  # a member means something else in another object
            fitting = [home for home in fitting if home & in_new == claimed]
        if homes and fitting:
            homes[min(fitting, key=lambda home: len(home ^ claimed))] -= 1
        elif homes and item.place.parent:
            node = node.replace(fields={**node.fields, "in": item.place.parent.path})
        yield node, item.place
