"""The rules that span files, `Regroup` and `Convert`, among the changed files of a project."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from posixpath import splitext
from typing import Any

import attrs

from docfidelity.core.paths.place import quote_name
from docfidelity.core.results import Change, ProblemSeverity, Span
from docfidelity.guard import Allow, Convert, Regroup, Verdict
from docfidelity.integrations.changes import Changed

Keywords = dict[str, Any]


def groups_of(files: Iterable[Changed], required: Callable[[str], Sequence[object]]) -> list[list[Changed]]:
    """Return the files to judge together: those of one format under `Regroup`, and of one stem under `Convert`."""
    groups: dict[Hashable, list[Changed]] = {}
    for file in (file for file in files if not (file.pointer or file.unmerged)):
        rules = {type(rule) for rule in required(file.name)} & {type(rule) for rule in required(file.old_name)}
        stem, suffix = splitext(file.name)
        if rules >= {Regroup, Convert}:
            groups.setdefault(None, []).append(file)
        elif Regroup in rules or Convert in rules:
            groups.setdefault((Regroup, suffix) if Regroup in rules else (Convert, stem), []).append(file)
    has_both = (own for own in groups.values() if any(one.old for one in own) and any(one.new for one in own))
    return [group for group in has_both if len(group) > 1]


def joined(fitted: Mapping[str, Keywords]) -> Keywords:
    """Return the keywords for some files as one document, given those of each."""
    first, *more = fitted.values()
    if not more:
        return first
    keywords = dict(first)
    for key in ("allow", "protect", "require", "ignore"):
        rules = (_in_file(rule, name) for name, own in fitted.items() for rule in own.get(key, ()))
        keywords[key] = list(dict.fromkeys(rules))
    return keywords


def _in_file(rule: Any, name: str) -> object:
    path = rule if isinstance(rule, str) else getattr(rule, "path", None)
    if path is None:
        return attrs.evolve(rule, file=name) if isinstance(rule, Allow) else rule
    path = f"file[name={quote_name(name)}]" + f"/{path}" * (path != ".")
    return path if isinstance(rule, str) else attrs.evolve(rule, path=path)


def shared_out(verdict: Verdict, files: Sequence[Changed]) -> Iterator[tuple[Changed, Verdict]]:
    """Yield each file with the findings that lie in it. What lies in none goes with the first."""
    by_old_name, by_name = ({file[side]: file for file in files} for side in (0, 1))

    def file_of(edited: Span | None, original: Span | None = None) -> Changed:
        return (edited and by_name.get(edited.file)) or (original and by_old_name.get(original.file)) or files[0]

    for file in files:

        def own(changes: Iterable[Change], file: Changed = file) -> tuple[Change, ...]:
            return tuple(change for change in changes if file_of(change.edited, change.original) is file)

        collateral, missing = own(verdict.collateral), verdict.missing if file is files[0] else ()
        problems = tuple(problem for problem in verdict.problems if file_of(problem.span) is file)
        has_errors = any(problem.severity is ProblemSeverity.ERROR for problem in problems)
        changes = own(verdict.comparison.changes)
        comparison = attrs.evolve(verdict.comparison, changes=changes, problems=problems)
        comparison = comparison if changes else attrs.evolve(comparison, score=1.0)
        ok = not (collateral or missing or has_errors)
        yield file, Verdict(ok, own(verdict.requested), collateral, missing, problems, comparison)
