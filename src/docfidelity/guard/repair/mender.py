"""The repair of one edit, from its judgement to what is handed back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import attrs

from docfidelity.core.diff.difference import Difference
from docfidelity.core.display import Documents
from docfidelity.core.errors import PolicyError
from docfidelity.core.limits import Limits
from docfidelity.core.load.document import Document
from docfidelity.core.model.tree import HOW_SAVED
from docfidelity.core.results import Change, ChangeKind, Problem, ProblemSeverity, Span
from docfidelity.core.runtime import working
from docfidelity.guard.files import only_text
from docfidelity.guard.judge import Judge, Judgement
from docfidelity.guard.objects import Objects
from docfidelity.guard.policy.rules import Requirement, shown_safely
from docfidelity.guard.repair.build import Builder, Built
from docfidelity.guard.repair.graft import guessed_places
from docfidelity.guard.repair.hidden import hidden_requests
from docfidelity.guard.repair.leftovers import Leftovers
from docfidelity.guard.repair.target import Target, is_whole_file
from docfidelity.guard.repair.uncover import audited, narrow, recover
from docfidelity.guard.saving import (
    FilePair,
    as_bytes,
    encode_like,
    file_pairs,
    save_like,
    with_last_newline,
    with_line_ends,
)

_UNDONE = "damage hides what the edit did here, so a requested change may be lost"
_ENTANGLED = "the requested changes cannot be told apart from the rest of the edit"


@attrs.frozen
class Repair:
    """The original with the requested changes of an edit, and with nothing else of it.

    `ok` means that it passes the guard and holds every allowed change that the edit made.
    """

    ok: bool
    files: dict[str, bytes] = attrs.field(repr=False)
    """What to save if it is `ok`, by file name."""
    reverted: tuple[Change, ...]
    """The collateral changes that were undone."""
    unrepaired: tuple[Change | Requirement | Problem, ...] = attrs.field(repr=shown_safely)
    """Why it is not ok: requested changes that it lacks, unmet requirements, new errors, and places in doubt."""
    _document: Document | None = attrs.field(default=None, eq=False, repr=False)
    _objects: Objects = attrs.field(factory=Objects, eq=False, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return Repair, (self.ok, self.files, self.reverted, self.unrepaired)

    @property
    def text(self) -> str:
        """The text of a one-file document."""
        if self._document and len(self.files) == 1:
            return next(iter(self._document.sources.values())).decoded.text
        return only_text(self.files)

    @cached_property
    def object(self) -> Any:
        """The document as a new object of the type that the application gave, such as a `Mol`.

        It raises `DocFidelityError` if none was given, or if that type cannot hold all of `files`.
        """
        return self._objects.from_files(self.files)


class Mender:
    """Does the work when it is first asked for, and once."""

    def __init__(self, judge: Judge, judgement: Judgement) -> None:
        self._judge, self._judgement = judge, judgement

    @property
    def limits(self) -> Limits:
        return self._judge.options.limits

    @property
    def documents(self) -> Documents:
        original = self._judge.original
        return Documents(original.contents(), self._judgement.edited.contents(), original.handler, original.encoding)

    @cached_property
    def repair(self) -> Repair:
        with working():
            return self._mended(keep_layout=True) if self._judge.layout == "accept" else self._restored

    @cached_property
    def restyled(self) -> tuple[Span, ...]:
        with working():
            return tuple(self._restyled())

    def keeping(self, changes: Iterable[Change]) -> Repair:
        """Return the original with exactly these changes of the edit, whatever the policy says of them."""
        chosen, findings = set(changes), self._judgement.findings
        if unknown := chosen.difference(change for change, _ in findings):
            raise PolicyError(f"only changes of this verdict can be kept, and this is none: {next(iter(unknown))}")
        approved = [difference for change, difference in findings if change in chosen]
        keep = [difference for difference in approved if difference.node.kind not in HOW_SAVED]
        drop = [
            difference for change, difference in findings if change not in chosen or difference.node.kind in HOW_SAVED
        ]
        with working():
            target, keep_layout = Target(self._judge, self._judgement, keep, drop), self._judge.layout == "accept"
            built = Builder(self._judge, target, approved=True).build(keep_layout=keep_layout)
            result = self._resaved(built.judgement, approved, keep_layout=False)
            left = [*_lost(target, built), *result.errors, *self._misfits(result.edited)]
            return _repair(result.edited, [change for change, _ in findings if change not in chosen], left)

    @cached_property
    def _exacting(self) -> Judge:
        """The judge without `ignore` and `tolerance`, which excuse a difference but do not ask for it."""
        options = self._judge.options
        if not (options.ignore or options.tolerance):
            return self._judge
        return attrs.evolve(self._judge, options=attrs.evolve(options, ignore=(), tolerance=None))

    @cached_property
    def _restored(self) -> Repair:
        return self._mended(keep_layout=False)

    def _mended(self, *, keep_layout: bool) -> Repair:
        requested = [difference for _, difference in self._judgement.requested]
        if keep_layout and self._judgement.ok:
            built, shortfalls = self._judgement, list[Change | Problem]()
        else:
            built, shortfalls = self._built(keep_layout=keep_layout)
        result = self._resaved(built, requested, keep_layout=keep_layout)
        remaining = [change for change, _ in result.collateral]
        left = [*remaining, *shortfalls, *result.missing, *result.errors, *self._misfits(result.edited)]
        return _repair(result.edited, [change for change, _ in self._judgement.collateral], left)

    def _built(self, *, keep_layout: bool) -> tuple[Judgement, list[Change | Problem]]:
        """Return the original with the requested changes, and those that it lacks or may lack."""
        judge = self._exacting
        recovery = recover(judge, self._saved_like_original())
        target = Target(judge, recovery.judgement, *_sorted(recovery.judgement))
        built = Builder(judge, target).build(keep_layout=keep_layout)
        if (not built.reached or built.judgement.errors) and narrow(recovery):
            target = Target(judge, recovery.judgement, *_sorted(recovery.judgement))
            built = Builder(judge, target).build(keep_layout=keep_layout)
        # What an edit that still cannot be read has changed, nobody can say.
        broken = [one for one in target.drop if one.kind is ChangeKind.INVALID and is_whole_file(one)]
        doubts = [*recovery.doubts, *(one.old.source.locate(None) for one in broken if judge.rules.allows_anything)]
        if not self._judgement.ok:
            doubts += audited(recovery, built.judgement.edited)
            for pair in (pair for pair in self._pairs(target.edit) if pair.is_text):
                doubts += map(pair.old.locate, guessed_places(pair, target.keep, target.drop))
            doubts += (one.old.source.locate(None) for one in hidden_requests(judge.rules, target.keep, target.drop))
        undone = [Problem("undone", ProblemSeverity.ERROR, _UNDONE, span) for span in dict.fromkeys(doubts)]
        result = built.judgement if judge is self._judge else self._judge(built.judgement.edited.contents())
        return result, [*_lost(target, built), *undone]

    def _resaved(self, result: Judgement, wanted: Sequence[Difference], *, keep_layout: bool) -> Judgement:
        """Give a result the edit's line ends or encoding, where layout is kept or a script's are `wanted`."""
        given = result.edited.contents()
        contents = dict(given)
        for pair in self._pairs(self._judgement):
            old, new = pair
            taken = (
                set(HOW_SAVED) if keep_layout else {one.node.kind for one in pair.own(wanted)}.intersection(HOW_SAVED)
            )
            name = old.name if old.name in contents else new.name
            if taken and pair.is_text and name in contents:
                text = result.edited.sources[name].text
                text = with_last_newline(new, text) if keep_layout else text
                text = with_line_ends(new if "line_ends" in taken else old, text)
                # Text that was handed over as `str` has no encoding of its own.
                has_encoding = isinstance(new.content, bytes) or isinstance(old.content, str)
                contents[name] = encode_like(new if taken - {"line_ends"} and has_encoding else old, text)
        return result if contents == given else self._judge(contents)

    def _pairs(self, judgement: Judgement) -> list[FilePair]:
        return file_pairs(self._judge.original, judgement.edited, judgement.differences)

    def _saved_like_original(self) -> Judgement:
        """Judge the edit with the original's encoding and line ends, so that only their text differs."""
        given = self._judgement.edited.contents()
        saved = {
            pair.new.name: save_like(pair.old, pair.new.text) for pair in self._pairs(self._judgement) if pair.is_text
        }
        unchanged = given | saved == given and self._exacting is self._judge
        return self._judgement if unchanged else self._exacting(given | saved)

    def _misfits(self, result: Document) -> Iterator[Problem]:
        """Yield the files whose requested text has a character that their encoding lacks."""
        for name, source in result.sources.items():
            old = self._judge.original.sources.get(name)
            if old and isinstance(old.content, bytes) and isinstance(source.content, str):
                try:
                    old.encode(source.text)
                except UnicodeEncodeError as error:
                    message = f"{error.object[error.start]!r} cannot be written in {old.decoded.encoding}"
                    yield Problem("encoding", ProblemSeverity.ERROR, message, source.locate(None))

    def _restyled(self) -> Iterator[Span]:
        result, contents = self._restored._document, self._judgement.edited.contents()
        if result is None or result.contents() == contents:
            return
        edit = self._judgement if self._exacting is self._judge else self._exacting(contents)
        keep, drop = _sorted(edit)
        for pair in self._pairs(edit):
            mended = result.sources.get(pair.old.name) or result.sources.get(pair.new.name)
            broken = any(one.kind is ChangeKind.INVALID and is_whole_file(one) for one in pair.own(drop))
            if mended and pair.is_text and not broken and mended.content != pair.new.content:
                unkept = drop if self._restored.ok else [*keep, *drop]
                yield from Leftovers(pair, mended.text, keep, unkept).restyled(mended)


def _sorted(edit: Judgement) -> tuple[list[Difference], list[Difference]]:
    """Return the differences to keep and those to drop. Of many that are told as one, some may be allowed."""
    keep, drop = [difference for _, difference in edit.requested], []
    for _, leader in edit.collateral:
        peers = [] if leader.sure else leader.peers
        if not peers:
            drop.append(leader)
            continue
        among = set(peers)
        for part in (_without(one, among) for one in (leader, *peers)):
            (keep if edit.ruling.requested(part) else drop).append(part)
    return keep, drop


def _without(difference: Difference, others: set[Difference]) -> Difference:
    """Return a difference without some of those that it absorbed."""
    parts = tuple(_without(part, others) for part in difference.parts if part not in others)
    return difference if parts == difference.parts else attrs.evolve(difference, parts=parts)


def _lost(target: Target, built: Built) -> list[Change | Problem]:
    if built.reached:
        return []
    lacking = set(target.lacking(built.judgement))
    lost: list[Change | Problem] = [change for change, difference in target.edit.findings if difference in lacking]
    return lost or [Problem("entangled", ProblemSeverity.ERROR, _ENTANGLED)]


def _repair(result: Document, reverted: Iterable[Change], left: Sequence[Change | Requirement | Problem]) -> Repair:
    files = {name: as_bytes(content) for name, content in result.contents().items()}
    return Repair(not left, files, tuple(reverted), tuple(left), result)
