"""`Replace`: the edit is compared with the original in which the replacement is made, so it admits nothing itself."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import zip_longest

from docfidelity.core.assess.messages import clip
from docfidelity.core.assess.secrets import hide_secrets, leads_to_secret
from docfidelity.core.diff.difference import Difference, Side
from docfidelity.core.errors import PolicyError
from docfidelity.core.load.document import Document
from docfidelity.core.model.source import Range, Source
from docfidelity.core.model.transcript import Transcript
from docfidelity.core.model.tree import VALUE, File, Node
from docfidelity.core.model.values import Tokens, show, squeeze
from docfidelity.core.paths.place import Place
from docfidelity.core.paths.selector import Selector, Target
from docfidelity.core.results import ChangeKind
from docfidelity.guard.policy.checks.base import Baseline, Check, Edit, Writing
from docfidelity.guard.policy.checks.finder import Finder
from docfidelity.guard.policy.checks.survey import Survey
from docfidelity.guard.policy.rules import Replace, Shortfall
from docfidelity.guard.policy.values.notation import Patch, field_span, is_packed, source_of, whole_span, written

_WRAP = r"[ \t]*\n[ \t>]*"  # a line break in prose, with the marks of a quotation
_QUOTE = 120


def pattern_of(text: str) -> re.Pattern[str]:
    """Match a text wherever it is not inside a longer word. Each space between its words is a group, and may wrap."""
    pieces = re.split(r"(?<=\S)( +)(?=\S)", text)
    body = "".join(f"({_WRAP}|{piece})" if n % 2 else re.escape(piece) for n, piece in enumerate(pieces))
    if re.match(r"\w", text):  # with its first letter first, the pattern is sought many times faster
        body = rf"{body[0]}(?<!\w.){body[1:]}"
    return re.compile(body + r"(?!\w)" * bool(re.search(r"\w\Z", text)))


class _Field:
    """A value that has to show some replacements, since they cannot be written in the source."""

    def __init__(self, place: Place, name: str) -> None:
        self.place, self.name, self.old = place, name, show(place.node.fields[name])
        self.patches: list[Patch] = []
        self.rules: list[Replace] = []

    @cached_property
    def new(self) -> str:
        text, limit = self.old, len(self.old)
        for (start, end), new in sorted(self.patches, reverse=True):
            if end <= limit:
                text, limit = text[:start] + new + text[end:], start
        return text


class ReplaceCheck(Check[Replace]):
    selector: Selector
    goes_by_path = False

    def __init__(self, rule: Replace, original: Document) -> None:
        super().__init__(rule, original)
        self._old, self._new = pattern_of(rule.old), pattern_of(rule.new)
        self._writings: list[Writing] = []
        self.fields: dict[str, _Field] = {}
        """The fields with an occurrence in a binary file, or with one that the source hides."""

    @property
    def needs_picks(self) -> bool:
        return True

    def bind(self, picks: Sequence[Target], survey: Survey) -> None:
        sources, old = self.original.sources.values(), self.rule.old
        by_value = any(one.binary or survey.finder(one).hides(old, self._old) for one in sources)
        chosen: dict[tuple[str, int], re.Match[str]] = {}
        for pick in picks:
            for source, span in _stretches(pick, self.original):
                chosen.update(((source.name, match.start()), match) for match in self._matches(source, span, survey))
            if by_value:
                self._bind_fields(pick, survey)
        for (name, _), match in sorted(chosen.items()):
            target, runs_on = survey.at(name, match.span())
            if (runs_on or "\n" not in "".join(match.groups())) and not survey.is_protected(target):
                self._writings.append(Writing(name, match.span(), self._replacement(match), self))
        if not (self._writings or self.fields):
            where = "the original" if self.rule.path == "**" else self.rule.path
            raise PolicyError(f"{self.rule.old!r} occurs nowhere in {where}{self._hint(chosen)}")

    def _matches(self, source: Source, span: Range, survey: Survey) -> list[re.Match[str]]:
        if is_packed(source):
            return []
        if span == (0, len(source.text)):
            return survey.finder(source).find(self.rule.old, self._old)
        # One more character shows whether the last word goes on.
        return [match for match in self._old.finditer(source.text, span[0], span[1] + 1) if match.end() <= span[1]]

    def _bind_fields(self, pick: Target, survey: Survey) -> None:
        for place, field in survey.fields_with(pick, self.rule.old, self._old):
            source, text = source_of(place, self.original.main), show(place.node.fields[field])
            if is_packed(source):
                counts = _is_wording(place.node, field)
            else:
                counts = Finder(written(place.node, field, source) or "").hides(self.rule.old, self._old)
            if counts and not survey.is_protected(Target(place, field)):
                path = place.field_path(field)
                own = self.fields[path] = survey.replaced.setdefault(path, _Field(place, field))
                own.patches += ((match.span(), self._replacement(match)) for match in self._old.finditer(text))
                own.rules.append(self.rule)

    def _hint(self, chosen: object) -> str:
        if chosen:
            return ", except where it is protected or runs from one record into the next"
        for source in self.original.sources.values():
            if near := re.search(rf"\w{{0,30}}{re.escape(self.rule.old)}\w{{0,30}}", source.head, re.IGNORECASE):
                return "" if near[0] == self.rule.old else "; case counts, and so do the ends of words"
        return ""

    def _replacement(self, match: re.Match[str]) -> str:
        """Return the new text, with the line breaks that the old one had."""
        breaks = [(n, gap) for n, gap in enumerate(match.groups()) if "\n" in gap]
        words = self.rule.new.split(" ")
        gaps = [" "] * (len(words) - 1)
        for n, gap in breaks if gaps else ():
            gaps[min(n, len(gaps) - 1)] = gap
        return "".join(word + gap for word, gap in zip_longest(words, gaps, fillvalue=""))

    def is_open_in(self, baseline: Baseline) -> bool:
        return bool(self.fields)

    def writings(self, *, quoted: bool) -> Iterator[Writing]:
        return iter(self._writings)

    def admitted(self, parts: Sequence[Difference], edit: Edit) -> list[Difference]:
        in_binary = [part for part in parts if self.fields and self._is_replaced(part) and self._touches_only_old(part)]
        return in_binary + [part for part in parts if self._does_better(part) or _is_mended(part)]

    def _does_better(self, part: Difference) -> bool:
        """Whether the edit has the replacement in a value, with a length or a line break that the baseline lacks."""
        was = part.node.fields.get(part.field or "")
        if not (isinstance(was, str) and isinstance(part.after, str)) or was == part.before or part.sure:
            return False
        replaced = self._old.sub(self._replacement, was)
        if replaced == was or not any("\n" in match[0] for match in self._old.finditer(was)):
            return was != replaced == part.after
        return squeeze(replaced) == squeeze(part.after)

    def _touches_only_old(self, part: Difference) -> bool:
        """Whether a run of words changed in nothing that is not shown, such as its emphasis or a link's target."""
        if not isinstance(part.node.fields.get(part.field or ""), Tokens):
            return True
        before, after = Counter(part.before or ()), Counter(part.after or ())
        rules = self.fields[part.place.field_path(part.field or VALUE)].rules
        sides = (before - after, [rule.old for rule in rules]), (after - before, [rule.new for rule in rules])
        words = ((show(item).strip("*_~"), texts) for items, texts in sides for item in items)
        styles = [{type(item) for item in items} for items, _ in sides]
        is_restyled = all(styles) and styles[0] != styles[1]
        return not is_restyled and all(any(word in text or text in word for text in texts) for word, texts in words)

    def _is_replaced(self, part: Difference) -> bool:
        if part.field is None or part.new.node is None or part.place.field_path(part.field) not in self.fields:
            return False
        return show(part.new.node.fields.get(part.field)) == self.fields[part.place.field_path(part.field)].new

    def shortfalls(self, parts: Sequence[Difference], edit: Edit) -> list[Shortfall] | None:
        done = {part.target.path for part in parts if self.fields and self._is_replaced(part)}
        shortfalls = []
        for path, field in self.fields.items():
            if path not in done and not edit.is_removed(field.place, self):
                shortfalls.append(
                    Shortfall(path, "is wrong" if leads_to_secret(path) else f"must be {_quoted(field.new)}")
                )
                edit.corrections.extend(self._in_transcript(field))
        by_file: dict[str, list[Range]] = {}
        for writing in edit.baseline.written.get(self, ()):
            by_file.setdefault(writing.file, []).append(writing.span)
        undone = list(self._undone(parts, edit))
        for name, spans in by_file.items():
            source = edit.baseline.document.sources[name]
            lines = {source.line_at(writing.span[0]) for writing in undone if writing.file == name}
            where = f"{name} " * (len(edit.baseline.document.sources) > 1)
            for line in sorted(lines or self._still_old(source, spans, edit)):
                start = spans[bisect_left(spans, (source.line_span(line)[0],))][0]
                shortfalls.append(Shortfall(f"{where}line {line}", f"must read {_excerpt(source, line, start)}"))
        return shortfalls or None

    def _in_transcript(self, field: _Field) -> Iterator[tuple[Source, Patch]]:
        source = source_of(field.place, self.original.main)
        if isinstance(source, Transcript) and (span := field_span(field.place.node, field.name, source)):
            yield from (
                (source, (one.span(), self._replacement(one))) for one in self._old.finditer(source.text, *span)
            )

    def _undone(self, parts: Sequence[Difference], edit: Edit) -> Iterator[Writing]:
        """Yield the replacements that the edit lacks, where it differs from the baseline."""

        @cache
        def rewritten(parent: Node | None) -> tuple[int, int] | None:
            """Count the old text and the new in what was inserted beside a deleted node, if anything was."""
            return self._counts("\n".join(edit.inserted[parent])) if parent in edit.inserted else None

        for part in parts:
            inside = [writing for writing in edit.baseline.written_at(part) if writing.owner is self]
            if part.kind is ChangeKind.MOVED or not inside or _is_mended(part):
                continue
            was_old, was_new = self._counts(_whole_text(part.old, part.field))
            is_old, is_new = self._counts(_whole_text(part.new, part.field))
            if part.new.node is None and (counts := rewritten(part.old.parent)):
                (is_old, is_new), was_new = counts, min(was_new, 1)
            elif part.new.node is None:
                yield from () if edit.is_removed(part.place, self) else inside
                continue
            if is_old > was_old or is_new < was_new:
                yield from inside

    def _counts(self, text: str) -> tuple[int, int]:
        return len(self._old.findall(text)), len(self._new.findall(text)) if self.rule.new.strip() else 0

    def _still_old(self, source: Source, spans: list[Range], edit: Edit) -> set[int]:
        """Find the lines where the old text remains although the meaning is right, as with the case of a keyword."""
        edited = edit.document.main or edit.document.sources.get(source.name)
        if edited is None or edit.baseline.flat or not (left := edit.finder(edited).find(self.rule.old, self._old)):
            return set()
        surplus = len(left) - len(edit.finder(source).find(self.rule.old, self._old))
        parts = (part for one in edit.differences for part in one.flatten() if part.kind is not ChangeKind.MOVED)
        if surplus <= 0 or surplus <= sum(len(self._old.findall(part.new.text or "")) for part in parts):
            return set()
        has = set(edited.text.split("\n"))
        lines = {source.line_at(start) for start, _ in spans}
        return {line for line in lines if source.text[slice(*source.line_span(line))] not in has} or lines


def _is_mended(part: Difference) -> bool:
    """Whether the edit only lacks a flaw that the replacement gave the baseline, such as a stale checksum."""
    return part.field is not None and part.after is None and part.node.fields.get(part.field) is None


def _stretches(pick: Target, document: Document) -> Iterator[tuple[Source, Range]]:
    place, field, _ = pick
    source = source_of(place, document.main)
    if place.parent is None and field is None:
        yield from ((one, (0, len(one.text))) for one in document.sources.values())
    elif isinstance(place.node, File):
        yield from [] if field else [(source, (0, len(source.text)))]
    elif span := (field and field_span(place.node, field, source)) or place.node.span:
        yield source, span


def _is_wording(node: Node, field: str) -> bool:
    """Whether a field of a binary file is text that its reader sees, and no style or setting."""
    value = node.fields[field]
    is_cell = node.kind == "row" and field in node.field_spans()
    return (
        isinstance(value, Tokens)
        or is_cell
        or (isinstance(value, str) and (field == VALUE or field in node.field_spans()))
    )


def _whole_text(side: Side, field: str | None) -> str:
    start, end = whole_span(side, field) or (0, 0)
    return side.source.text[start:end]


def _excerpt(source: Source, line: int, near: int) -> str:
    start, end = source.line_span(line)
    if end - start > _QUOTE and hide_secrets(source.text[start:end]) == source.text[start:end]:
        start = max(start, near - _QUOTE // 3)
    return _quoted(source.text[start:end].strip())


def _quoted(text: str) -> str:
    return f"`{clip(hide_secrets(text), _QUOTE)}`"
