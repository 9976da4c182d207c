"""The contract that every domain passes, for plug-in authors too."""

from __future__ import annotations

import random
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice

from docfidelity.core.api import compare, parse
from docfidelity.core.errors import DocFidelityError, ReaderFault
from docfidelity.core.load.document import Document
from docfidelity.core.load.scripts import is_run
from docfidelity.core.model.source import Source
from docfidelity.core.model.tree import OPAQUE, Node
from docfidelity.core.model.values import Tokens
from docfidelity.core.plugin.card import card_names
from docfidelity.core.plugin.domain import Domain
from docfidelity.core.plugin.hooks import strict_hooks
from docfidelity.core.results import Cause, Comparison
from docfidelity.testing import faults
from docfidelity.testing.names import unused_names
from docfidelity.testing.repairs import Repairs

_Files = dict[str, str | bytes]


def check_domain(
    domain: str | Domain,
    document: object,
    *,
    name: str | None = None,
    layout: str | None = None,
    typed: float = 0.98,
    edits: int = 24,
    seed: int = 0,
    absent: Collection[str] = (),
) -> None:
    """Hold a domain to the contract on one sound document, and raise `AssertionError` at the first breach.

    `layout` is a regular expression for the text whose letters and digits mean nothing, such as a time stamp in a
    header. `typed` is the least share of the text that must lie outside opaque nodes. `edits` is the number of
    random one-character edits to try in each file. `absent` has the kinds and severity rules that this document has
    no example of; any other that never occurs counts as misspelt.
    """
    original = parse(document, domain=domain, name=name)
    contract = _Contract(original, re.compile(layout or "(?!)", re.MULTILINE), random.Random(seed))
    contract.tree(typed)
    if original.domain not in card_names():  # these read several formats, and are checked on all their samples at once
        for complaint in unused_names(original.handler, [original.root], absent):
            raise AssertionError(f"{complaint} (if only this document lacks it, name it in `absent`)")
    with _no_hook_fails():
        contract.identity()
        for file, source in original.sources.items():
            if not source.binary and "\x1d" not in source.text:  # record terminators mean that bytes are counted
                contract.resaves(file, source)
                contract.nothing_is_ignored(file, source, edits)
                contract.accidents(file, source)
                contract.repairs(file, source)


@contextmanager
def _no_hook_fails() -> Iterator[None]:
    """A comparison goes on without a hook that crashes or loses a difference. Here that is a breach."""
    try:
        with strict_hooks():
            yield
    except ReaderFault as fault:
        raise AssertionError(str(fault)) from fault


def _require(holds: object, message: str) -> None:
    if not holds:
        raise AssertionError(message)


class _Contract:
    def __init__(self, original: Document, layout: re.Pattern[str], rng: random.Random) -> None:
        self.original = original
        self.layout = layout
        self.rng = rng

    def edited(self, file: str, content: str | bytes) -> _Files:
        return {**self.original.contents(), file: content}

    def compare(self, files: _Files) -> Comparison:
        result = compare(self.original, files)
        _require((result.score == 1) == (not result.changes), "the score is 1 exactly when there are no changes")
        for change in result.changes:
            _require("reader failed" not in change.message, f"the reader crashed: {change}")
        return result

    def tree(self, typed: float) -> None:
        """Spans lie in their file, values are exact, and little is opaque."""
        unread = 0
        for node, source in _nodes(self.original.root, self.original.main):
            size = len(source.text) if source else 0
            for span in filter(None, (node.span, *node.field_spans().values())):
                _require(0 <= span[0] <= span[1] <= size, f"{node} has the span {span}, outside its file")
            for field, value in node.fields.items():
                hash(value)
                _require(not _has_float(value), f"{node.kind}.{field} holds a float; use Decimal or Fraction")
                if isinstance(value, Tokens) and (spans := value.spans) is not None:
                    _require(len(spans) == len(value.items), f"{node.kind}.{field} needs one span for each token")
            unread += node.span[1] - node.span[0] if node.kind == OPAQUE and node.span else 0
        size = sum(len(source.content) for source in self.original.sources.values())
        _require(unread <= (1 - typed) * size, f"{unread} of {size} characters are opaque")

    def identity(self) -> None:
        """Two readings of one document are the same, and an empty file is not."""
        twin = parse(self.original.contents(), domain=self.original.handler)
        _require(twin.paths() == self.original.paths(), "two readings give different paths")
        if twin.main:
            result = compare(self.original, twin)
            _require(result.score == 1, f"the document differs from itself: {result.changes[:3]}")
        emptied = self.compare(dict.fromkeys(self.original.sources, b""))
        _require(emptied.score <= 0.5, f"an empty file scores {emptied.score}")

    def resaves(self, file: str, source: Source) -> None:
        raw = source.decoded.text
        ways: dict[str, str | bytes] = {
            "other line ends": raw.replace("\r\n", "\n") if "\r\n" in raw else raw.replace("\n", "\r\n"),
            "a byte order mark": raw.encode("utf-8-sig"),
            "another final newline": raw.rstrip("\r\n") if raw.endswith("\n") else raw + "\n",
            "UTF-16": raw.encode("utf-16"),
        }
        if is_run(source):
            ways = {}  # each of these can stop a script or a patch from working
        for way, content in ways.items():
            result = self.compare(self.edited(file, content))
            # A script may also lie within a file, as a here-document does.
            changes = [change for change in result.changes if not re.search(r"/line_ends(\[\+1\])?$", change.path)]
            _require(not changes, f"{file} saved with {way} differs: {changes[:3]}")

    def nothing_is_ignored(self, file: str, source: Source, edits: int) -> None:
        """One changed letter or digit is a change, with spans that agree with the text, the same on every run."""
        for site, text in islice(faults.typos(source, self.layout, self.rng), edits):
            line, files = source.line_at(site), self.edited(file, text)
            result = self.compare(files)
            _require(result.changes, f"{file}:{line} can change unnoticed: {text.splitlines()[line - 1][:200]!r}")
            _require(result == self.compare(files), f"{file}:{line}: two comparisons of one pair differ")
            for span in (change.edited for change in result.changes):
                if span and span.line and span.file == file:
                    counted = Source(text[: span.start]).text.count("\n") + 1
                    _require(span.start <= span.end <= len(text) and counted == span.line, f"{span} is not at its line")

    def accidents(self, file: str, source: Source) -> None:
        """What models do to files is noticed and named, and crashes nothing on either side."""
        for cause, text in faults.accidents(source.decoded.text, self.rng).items():
            files = self.edited(file, text)
            result = self.compare(files)
            _require(result.changes, f"{file}: a {cause} goes unnoticed")
            named = cause is Cause.TRUNCATION or any(change.cause is cause for change in result.changes)
            _require(named, f"{file}: a {cause} is not named: {result.changes[:3]}")
            try:
                parse(files, domain=self.original.handler)
            except DocFidelityError as error:
                _require(not isinstance(error, ReaderFault), str(error))

    def repairs(self, file: str, source: Source) -> None:
        """The guard undoes each fault, and keeps a requested change, insertion, deletion or move beside it."""
        nodes = _nodes(self.original.root, self.original.main)
        records = [node.span for node, own in nodes if own is source and node.weight >= 1 and node.span]
        for breach in Repairs(self.original, source, records, self.layout, self.rng).breaches():
            raise AssertionError(f"{file}: {breach}")


def _nodes(root: Node, source: Source | None) -> Iterator[tuple[Node, Source | None]]:
    stack = [(root, source)]
    while stack:
        node, source = stack.pop()
        yield node, node.source or source
        stack.extend((child, node.source or source) for child in node.children)


def _has_float(value: object) -> bool:
    items = value.items if isinstance(value, Tokens) else value
    return any(map(_has_float, items)) if isinstance(items, tuple | frozenset) else isinstance(value, float)
