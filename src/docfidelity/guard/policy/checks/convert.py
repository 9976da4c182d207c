"""`Convert`: the edit is read as a file of another format, and compared with the original by records and values."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from docfidelity.core.diff.difference import Difference
from docfidelity.core.diff.intern import Interner
from docfidelity.core.errors import DocumentError, PolicyError
from docfidelity.core.limits import Limits
from docfidelity.core.load.detect import detect_file, may_hold
from docfidelity.core.load.document import Document
from docfidelity.core.load.inputs import Files
from docfidelity.core.load.read import read_original
from docfidelity.core.model.source import Range, Source
from docfidelity.core.model.transcript import Transcript
from docfidelity.core.model.tree import COMMENT, VALUE, Node
from docfidelity.core.model.values import show
from docfidelity.core.paths.place import Place
from docfidelity.core.plugin.domain import Domain, capability
from docfidelity.core.plugin.hooks import dispensable
from docfidelity.core.plugin.registry import resolve
from docfidelity.core.results import ChangeKind, Problem, ProblemSeverity
from docfidelity.guard.policy.checks.base import Baseline, Edit
from docfidelity.guard.policy.checks.recasting import Recast, Recasting, listed, unreadable
from docfidelity.guard.policy.checks.signs import is_of_format
from docfidelity.guard.policy.checks.tables import Columns, Table, tables_of
from docfidelity.guard.policy.rules import Convert, Shortfall
from docfidelity.guard.policy.values.notation import source_of

_DATA = dict.fromkeys(("json", "jsonc", "jsonl", "ndjson", "yaml", "yml", "toml"), "json")
_MARKDOWN = dict.fromkeys(("md", "markdown"), "markdown")
_TABLES = dict.fromkeys(("csv", "tsv", "tab", "xlsx", "xlsm"), "spreadsheet") | _MARKDOWN
_MARKED_UP = ("csv", "tsv", "md", "cook")  # such a text is not plain, and keeps its format under any name
_WORD = re.compile(r"[^\W_]+")
_OF_THE_FORMAT = re.compile(r"@|xmlns|xsi:|version$|nbformat", re.IGNORECASE)  # the names that only say what a file is
_MOST_NAMED = 8


class ConvertCheck(Recasting[Convert]):
    """There are three ways to compare: as data, as tables, and as the domain that has both formats says."""

    def __init__(self, rule: Convert, original: Document) -> None:
        super().__init__(rule, original)
        suffixes = {source.suffix[1:] for source in original.sources.values()}
        is_data = original.main is not None and (original.domain == "json" or suffixes <= _DATA.keys())
        self.ordered = True
        self._as_data = is_data and rule.to in _DATA
        self._reader = None if self._as_data else _reader_of(rule.to, original)
        tables = None if self._as_data or rule.to not in _DATA | _TABLES else tables_of(original)
        is_prose = self._reader is not None and rule.to in _MARKDOWN and any(table.others for table in tables or ())
        self._as_table = tables is not None and not is_prose
        if not (self._as_data or self._as_table or self._reader):
            known = detect_file(Source("", f"file.{rule.to}")).domain.name
            raise PolicyError(
                f"this {original.domain} document cannot be checked as a .{rule.to} file ({known}). A conversion is "
                "between single flat tables, between JSON, YAML and TOML, or between the formats of one domain"
            )

    def joined(self, other: Recasting[Any] | None) -> Recasting[Any]:
        if other is None:
            return self
        if isinstance(other, ConvertCheck):
            raise PolicyError("a policy has one conversion at most")
        if tables_of(self.original) is None or self.rule.to not in _DATA | _TABLES:
            raise PolicyError("only tables can be converted and regrouped at once")
        self.ordered, self._as_table, self._as_data, self._reader = False, True, False, None
        return self

    @property
    def names(self) -> tuple[str, ...]:
        if not (self.original.main and self.ordered):
            return (f"*.{self.rule.to}",)
        main = self.original.main
        return (f"{main.name[: len(main.name) - len(main.suffix)] or 'document'}.{self.rule.to}",)

    def recast(self, baseline: Baseline, files: Files, limits: Limits) -> Recast:
        sources = [Source(content, name, like=self.model) for name, content in files.items()]
        if misfit := self._misfit(sources):
            return unreadable(baseline, files, *misfit)
        if self._as_table:
            documents = self._read_each(sources, resolve((_DATA | _TABLES)[self.rule.to]), limits)
            if isinstance(documents, DocumentError):
                return unreadable(baseline, files, documents.file, documents.reason, documents.line)
            others = [name for name, document in zip(files, documents, strict=True) if tables_of(document) is None]
            if not others:
                return self._recast_tables(baseline, documents)
            if not self._reader:
                return unreadable(baseline, files, others[0], "it does not hold one flat table")
        try:
            edited = read_original(files, self._reader or "json", None, limits, sources[0].encoding)
        except DocumentError as error:
            return unreadable(
                baseline, files, error.file if error.file in files else sources[0].name, error.reason, error.line
            )
        if self._reader:
            return self._recast_across(baseline, edited)
        if baseline.document.handler is not edited.handler:  # such as a Compose file, which is YAML too
            as_data = read_original(baseline.document.contents(), edited.handler, None, limits, self.original.encoding)
            baseline = Baseline(as_data, is_foreign=True)
        return Recast(baseline, edited)

    def _misfit(self, sources: Sequence[Source]) -> tuple[str, str] | None:
        """Return the name of a file that is not what was asked for, and why."""
        asked = list(sources)
        if self._reader and _joins_files(self._reader):  # a mesh may come with its materials, an orchestra with a score
            companions = (one for one in sources if one.suffix[1:] != self.rule.to and may_hold(self._reader, one.name))
            asked = list(set(sources).difference(companions)) or asked
        elif self.ordered and len(sources) != len(self.original.sources):
            return "", f"there are {len(sources)} files, not {len(self.original.sources)}"
        strangers = (source.name for source in asked if not is_of_format(source, self.rule.to))
        name = min(strangers, default=None if sources else "")
        return None if name is None else (name, f"not a .{self.rule.to} file")

    @staticmethod
    def _read_each(sources: Sequence[Source], domain: Domain, limits: Limits) -> list[Document] | DocumentError:
        try:
            return [read_original({one.name: one.content}, domain, None, limits, one.encoding) for one in sources]
        except DocumentError as error:
            return error

    def _recast_across(self, baseline: Baseline, edited: Document) -> Recast:
        original = baseline.document
        shortfalls = [Shortfall("the file", "has the format and the version that it had")] * self._is_idle(edited)
        across, sides = capability(edited.handler, "across"), None
        with dispensable():  # where it fails, the trees are compared as they are, which hides nothing
            sides = across(original.root, edited.root) if across else None
        if sides is None:
            return Recast(baseline, edited, shortfalls=shortfalls)
        recast = listed(baseline, _placed(sides[0], original), _placed(sides[1], edited), [edited], shortfalls)
        return recast._replace(remarks=list(self._left_out(original, sides[0], edited)))

    def _is_idle(self, edited: Document) -> bool:
        """Whether the edit is only the original under another name."""
        was, interner = self.model.suffix[1:], Interner()
        # The versions of a format share an extension, and an Office file states its own.
        if was == self.rule.to or isinstance(edited.root.source, Transcript):
            return interner.id(self.original.root) == interner.id(edited.root)
        is_marked_up = was in _MARKED_UP and self.rule.to not in ("markdown", "mdx", "qmd", "rmd")
        return is_marked_up and any(one.text.split() == self.model.text.split() for one in edited.sources.values())

    def _left_out(self, original: Document, records: Sequence[Node], edited: Document) -> Iterator[Problem]:
        """Warn of the values that the original has, that are not compared, and that the edit seems to lack."""
        nodes = [node for top in (*records, edited.root) for node in top.walk()]
        texts = {show(value) for node in nodes for value in (node.label, *node.fields.values())}
        known, compared = set(_WORD.findall(" ".join(texts).casefold())), {record.span for record in records} - {None}
        paths: dict[tuple[str, str], str] = {}
        stack = [Place(original.root)]
        while stack and len(paths) <= _MOST_NAMED:
            place = stack.pop()
            if not (place.parent and place.parent.node.span in compared):  # a record's inner parts are restated freely
                stack += reversed(list(place.children()))
            for field, value in place.node.tree.fields.items():
                name = place.node.label if field == VALUE else field
                if (
                    isinstance(value, int)
                    or _OF_THE_FORMAT.match(name)
                    or (field == VALUE and place.node.span in compared)
                ):
                    continue
                if not known.issuperset(_WORD.findall(show(value).casefold())):
                    paths.setdefault((place.node.label, field), place.field_path(field))
        if paths:
            named = ", ".join(list(paths.values())[:_MOST_NAMED]) + " and more" * (len(paths) > _MOST_NAMED)
            yield Problem("left-out", ProblemSeverity.WARNING, f"not found in the .{self.rule.to} file: {named}")

    def _recast_tables(self, baseline: Baseline, documents: Sequence[Document]) -> Recast:
        old = tables_of(baseline.document) or []
        new: list[Table] = [table for document in documents for table in tables_of(document) or ()]
        columns = Columns(old)
        olds = list(columns.records(old, ordered=self.ordered))
        news = [*columns.records(new, ordered=self.ordered), *columns.others(new)]
        # Prose round a table is not part of it. A note in a sheet or a member beside an array is data.
        olds += columns.others(old) if baseline.document.domain != "markdown" else ()
        have = {name for table in new for name in table.columns}
        lost = [name for table in old for name in table.columns if name not in have]
        empty = [name for name in lost if all(node.fields.get(name) is None for node, _ in olds)]
        return listed(baseline, olds, news, documents, [Shortfall(name, "is a column, though empty") for name in empty])

    def admitted(self, parts: Sequence[Difference], edit: Edit) -> list[Difference]:
        return [part for part in parts if self._as_data and not part.sure and self._is_of_the_format(part)]

    def _is_of_the_format(self, part: Difference) -> bool:
        """Whether a difference in data is one that the formats force: a comment that JSON cannot hold, or a date."""
        if part.field is None:
            return part.node.kind == COMMENT and part.kind is ChangeKind.DELETED
        of_the_file = part.place.parent is None and part.field != VALUE and part.kind is not ChangeKind.MODIFIED
        return of_the_file or self._is_retyped(part)

    def _is_retyped(self, part: Difference) -> bool:
        """Whether a value differs only in a type that one of the two formats lacks."""
        before, after = part.before, part.after
        if isinstance(before, Decimal) and isinstance(after, Decimal):
            return Decimal(before) == Decimal(after) and ("." in show(before)) == ("." in show(after))
        if not (isinstance(before, str) and isinstance(after, str) and str(before) == str(after)):
            return False
        # YAML can hold any text, in quotes. Without them, some readers take NO for false and 0123 for 83.
        return self.rule.to not in ("yaml", "yml") or re.match(r"\d{4}-\d\d-\d\d", before) is not None


def _joins_files(domain: Domain) -> bool:
    return bool(capability(domain, "validate_folder") or capability(domain, "combine"))


def _reader_of(extension: str, original: Document) -> Domain | None:
    """Return the domain that reads a conversion: the original's, or one that has the same `across`."""
    own, name = original.handler, f"file.{extension}"
    across = capability(own, "across")
    if not (original.main or (_joins_files(own) and not original.handlers)):
        return None
    if may_hold(own, name) and (across or extension not in _TABLES):
        return own
    other = detect_file(Source("", name)).domain
    return other if across and capability(other, "across") is across else None


def _placed(records: Sequence[Node], document: Document) -> list[tuple[Node, Place]]:
    """Return a domain's restated records, each with the place in the document that has its span."""
    top, wanted = Place(document.root), {record.span for record in records if record.span}
    places: dict[tuple[Source, Range | None], Place] = {}
    stack = [top]
    while stack:
        place = stack.pop()
        stack += place.children()
        if place.node.span in wanted and place.parent:
            key = source_of(place, document.main), place.node.span
            if key not in places or not places[key].node.weight:  # a record, rather than a mere holder of the same span
                places[key] = place
    usual = source_of(top, document.main or next(iter(document.sources.values())))
    records = [record.replace(source=record.source or usual) for record in records]
    return [(record, places.get((record.source or usual, record.span), top)) for record in records]
