"""A parsed document."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from docfidelity.core.diff.intern import Interner
from docfidelity.core.load.outline import OUTLINE_SIZE, write_outline
from docfidelity.core.model.readings import Readings
from docfidelity.core.model.remarks import Remark, remarks_in
from docfidelity.core.model.source import Source
from docfidelity.core.model.tree import INVALID, File, Node
from docfidelity.core.paths.place import Memo, all_paths
from docfidelity.core.plugin.breach import Located, locate
from docfidelity.core.plugin.domain import Domain, capability
from docfidelity.core.runtime import working


class Document:
    """A document, read once. It is accepted wherever a document is, and is safe to share between threads.

    `domain` is its domain's name and `root` its tree. The other attributes serve the library.
    """

    def __init__(
        self,
        handler: Domain,
        sources: Mapping[str, Source],
        body: Node,
        extras: Sequence[File] = (),
        handlers: Mapping[str, Domain] | None = None,
        main: Source | None = None,
        like: Document | None = None,
    ) -> None:
        self.handler = handler
        self.domain = handler.name
        self.sources = sources
        self.body = body
        """The tree that the domain's own hooks see."""
        self.extras = extras
        """The files beside that tree: those of other domains, and those that the edit added or broke."""
        self.handlers = handlers or {}
        """The domain of each file that is not of the document's."""
        self.main = main
        """The file of a one-file document."""
        self.like = like
        """The original in whose manner this document was read, if it is an edit."""
        self.is_one_tree = main is not None or capability(handler, "combine") is not None
        """Whether the domain's hooks see the whole body, and not one file at a time."""
        self.trees: Mapping[str, Node] = {}
        """The tree of each file of a folder, before `combine`."""
        self.readings: Readings = {}
        """The records that its edits need not read again."""
        self.encoding = next((source.encoding for source in sources.values()), None)
        """The encoding that the caller named, which holds for edits too."""
        self.root = self.with_extras(body)
        self._interner: Interner | None = None
        self._problems: list[Located] | None = None
        self._remarks: dict[Node, list[Remark]] = {}

    def __repr__(self) -> str:
        return f"Document(domain={self.domain!r}, files={list(self.sources)!r})"

    def __reduce__(self) -> tuple[Callable[..., Document], tuple[Any, ...]]:
        from docfidelity.core.load.read import read_original
        from docfidelity.core.plugin.card import card_names

        limits = next(iter(self.sources.values())).limits
        domain = self.domain if self.domain in card_names() else self.handler
        return read_original, (self.contents(), domain, None, limits, self.encoding)

    def paths(self) -> list[str]:
        """Return the path of every node and field, in document order. Each is a selector."""
        with working():
            return list(all_paths(self.root))

    def outline(self, max_chars: int = OUTLINE_SIZE, *, about: str = "") -> str:
        """Return the document's selectors and paths with sample values, in at most `max_chars` characters.

        Of a document that does not fit, it shows the places that hold the words of `about`, and then the first few of
        each sort. Values that are evidently secrets are left out.
        """
        with working():
            return write_outline(self.domain, self.root, self.sources, max_chars, about)

    def contents(self) -> dict[str, str | bytes]:
        return {name: source.content for name, source in self.sources.items()}

    def file_trees(self) -> dict[str, Node]:
        """Return the tree of each `File` directly below the root, by its name."""
        return {file.source.name: file.root for file in self.root.children if isinstance(file, File) and file.source}

    def with_extras(self, body: Node) -> Node:
        return body.replace(children=[*body.children, *self.extras]) if self.extras else body

    def handler_of(self, source: Source) -> Domain:
        return self.handlers.get(source.name, self.handler)

    def interner(self) -> Interner:
        """Return the ids of this tree. Fork it before adding another's."""
        if self._interner is None:
            interner = Interner()
            interner.id(self.root)
            self._interner = interner
        return self._interner

    @cached_property
    def memo(self) -> Memo:
        return Memo(self.interner().knows)

    def comments_in(self, tree: Node) -> list[Remark]:
        """Return the comments in the tree of one of the files."""
        if tree not in self._remarks:
            self._remarks[tree] = remarks_in(tree) if self.interner().has_comments else []
        return self._remarks[tree]

    def problems(self) -> list[Located]:
        if self._problems is None:
            self._problems = sorted(self._validate(), key=_document_order)
        return self._problems

    def _validate(self) -> Iterator[Located]:
        units = []
        files: Sequence[Node] = self.extras
        if self.is_one_tree:
            units.append((self.handler, self.body, self.main or Source("")))
        elif validate_folder := capability(self.handler, "validate_folder"):
            readable = [file for file in self.body.children if isinstance(file, File) and file.root.kind != INVALID]
            folder = self.body.replace(children=readable)
            yield from locate(validate_folder(folder), folder, Source(""))
        else:
            files = [*self.body.children, *self.extras]
        for file in files:
            if isinstance(file, File) and file.source:
                units.append((self.handler_of(file.source), file.root, file.source))
        for domain, root, source in units:
            if root.kind != INVALID and (validate := capability(domain, "validate")):
                yield from locate(validate(root), root, source)


def _document_order(located: Located) -> tuple[str, int, str]:
    span = located[1].span
    return (span.file, span.start, located[1].message) if span else ("", 0, located[1].message)
