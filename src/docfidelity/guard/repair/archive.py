"""Repair inside a binary file: by its domain's `rebuild`, or member by member where it is a zip of text files."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Iterator, Mapping, Sequence

from docfidelity.core.diff.difference import Difference, Side
from docfidelity.core.load.document import Document
from docfidelity.core.load.zips import rezip
from docfidelity.core.model.source import Range, Source
from docfidelity.core.model.transcript import Transcript
from docfidelity.core.model.tree import File, Node
from docfidelity.core.plugin.domain import capability
from docfidelity.core.plugin.hooks import dispensable
from docfidelity.guard.repair.graft import graft_file
from docfidelity.guard.saving import FilePair


def inside(pair: FilePair, original: Document, differences: Sequence[Difference]) -> list[Difference]:
    """Return the differences that lie in a binary file, or in the members that it is read as."""
    members = _members(_root(original, pair.old))
    if original.main and members:
        return list(differences)
    own = set(pair.own(differences))
    return [one for one in differences if one in own or one.old.source in members]


def candidates(
    pair: FilePair, original: Document, edited: Document, keep: Sequence[Difference], drop: Sequence[Difference]
) -> Iterator[bytes]:
    """Yield forms of the original's file that may have just the differences `keep`, the likeliest first."""
    old, new = _root(original, pair.old), _root(edited, pair.new)
    keep, drop = inside(pair, original, keep), inside(pair, original, drop)
    if old is None or new is None:
        return
    if _members(old) and _members(new):
        yield _with_members(pair.old, _members(old), _members(new), keep, drop)
    elif rebuild := capability(original.handler_of(pair.old), "rebuild"):
        # A file that cannot be built is a repair that failed, and no reason to lose the verdict.
        with dispensable():
            yield from rebuild(
                old, new, [one for one in keep if not isinstance(one.node, File) or one.field != "name"], drop
            )


def transcribed(document: Document) -> dict[str, Node]:
    """Return the roots of the files that are read as a `Transcript`, by their names."""
    roots = {name: _root(document, source) for name, source in document.sources.items()}
    return {name: root for name, root in roots.items() if root and isinstance(root.source, Transcript)}


def overwritten(document: Document, patches: Mapping[Source, Mapping[Range, str]]) -> Iterator[tuple[str, bytes]]:
    """Yield each file that has patches to its transcript, with those written by its domain's `overwrite`."""
    for name, root in transcribed(document).items():
        overwrite = capability(document.handler_of(document.sources[name]), "overwrite")
        if overwrite and root.source and root.source in patches:
            with dispensable():
                yield name, overwrite(root, list(patches[root.source].items()))


def _root(document: Document, source: Source) -> Node | None:
    return document.body if document.main else document.file_trees().get(source.name)


def _members(root: Node | None) -> list[Source]:
    return [child.source for child in root.children if isinstance(child, File) and child.source] if root else []


def _with_members(
    archive: Source, olds: list[Source], news: list[Source], keep: Sequence[Difference], drop: Sequence[Difference]
) -> bytes:
    with zipfile.ZipFile(io.BytesIO(archive.data)) as opened:
        members = {member.filename: opened.read(member) for member in opened.infolist() if not member.is_dir()}
    # A reader may leave out the one folder that holds them all.
    folder = min(
        (name.removesuffix(olds[0].name) for name in members if f"/{name}".endswith(f"/{olds[0].name}")), key=len
    )
    edited = {source.name: source for source in news}
    for one in (one for one in keep if isinstance(one.node, File)):
        if one.field == "name":
            edited[one.old.source.name] = one.new.source
    for source in olds:
        own = [[one for one in side if _is_within(one, source)] for side in (keep, drop)]
        if own[0] and (other := edited.get(source.name)):
            is_text = not (source.binary or other.binary)
            members[folder + source.name] = graft_file(source, other, *own) if is_text else other.data
    for one in keep:
        if isinstance(one.node, File) and (one.came_or_went or one.field == "name"):
            data = members.pop(folder + one.old.source.name) if one.old.node else one.new.source.data
            members |= {folder + one.new.source.name: data} if one.new.node else {}
    return rezip(archive.data, members)


def _is_within(difference: Difference, member: Source) -> bool:
    def is_there(side: Side) -> bool:
        return side.source.name == member.name

    of_whole = isinstance(difference.node, File) and (difference.came_or_went or difference.field == "name")
    return not of_whole and (is_there(difference.old) or is_there(difference.new))
