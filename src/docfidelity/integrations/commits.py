"""Holds the changes of a git repository to a policy, for `guard --git` and the pre-commit hook."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import attrs

from docfidelity.core.errors import PolicyError
from docfidelity.core.results import Change, ChangeKind, Comparison, ProblemSeverity
from docfidelity.guard import Verdict
from docfidelity.guard.policy.files import PolicyFile
from docfidelity.integrations.changes import Changed
from docfidelity.integrations.git import Diff, Git
from docfidelity.integrations.neighbours import broken_between
from docfidelity.integrations.repository import Gate, with_problems
from docfidelity.report.entries import Entry

CHANGED_POLICY = "the policy has changed, so its earlier version applies too: commit a looser policy on its own first"


def policy_versions(diff: Diff, path: Path) -> list[PolicyFile]:
    """Return a policy as it is, and as it is staged and was before the changes, where that differs.

    The changes have to pass all of them, so that none loosens the policy that judges it.
    """
    contents: dict[bytes, str] = {path.read_bytes(): str(path)} if path.exists() else {}
    before = None
    places = {Path(os.path.realpath(path.parent), path.name), Path(os.path.realpath(path))}
    for name in sorted(place.relative_to(diff.git.top).as_posix() for place in places if diff.git.top in place.parents):
        if not (diff.git.top / name).is_symlink():
            stored = diff.git.blobs([f"{diff.base}:{name}"] * bool(diff.base) + [f":0:{name}"] * diff.staged)
            if staged := stored.get(f":0:{name}"):
                contents.setdefault(staged, f"{path} (as staged)")
            before = stored.get(f"{diff.base}:{name}", before)
    versions = [PolicyFile(name, content) for content, name in contents.items()]
    if before is not None and before not in contents:
        try:
            versions.append(PolicyFile(f"{path} (as committed)", before))
        except PolicyError:
            if not versions:  # a broken policy must not keep out the change that mends it
                raise
    return versions or [PolicyFile(path)]


def guard_diff(diff: Diff, gates: Sequence[Gate], paths: Sequence[str] = ()) -> list[Entry]:
    """Return an entry for each governed file that changed, or that a change broke. It has to pass every gate."""
    entries = _guard(diff, gates, paths)
    for head in _merged_heads(diff.git) if diff.staged and not diff.revision else ():
        if not all(entry.passes for entry in entries):
            theirs = {entry.name: entry for entry in _guard(Diff(diff.git, head, staged=True), gates, paths)}
            entries = [_own_part(entry, theirs.get(entry.name)) for entry in entries]
    return entries


def _guard(diff: Diff, gates: Sequence[Gate], paths: Sequence[str]) -> list[Entry]:
    def governed(name: str) -> bool:
        return any(gate.governs(name) for gate in gates)

    files, tree = diff.files(paths, governed), diff.tree()
    every = diff.files((), governed) if paths else files
    touched = {name for file in every for name in (file.old_name, file.name)}
    required = {name for gate in gates for name in gate.required_files(tree)} - touched
    entries: dict[str, Entry] = {}
    unchanged = [Changed(name, name, data, data) for name, data in tree.read(sorted(required)).items()]
    for entry in (entry for gate in gates for entry in gate.judge_all([*files, *unchanged])):
        if entry.name not in entries or (entries[entry.name].passes and not entry.passes):
            entries[entry.name] = entry
    gates[0].check_rules(tree, files)  # an earlier version may have the very typo that this one mends
    if entries:
        chosen = {file.name for file in files}
        for file, problems in broken_between(every, tree):
            if governed(file.name) and (file.name in chosen or file.name not in touched):
                entries[file.name] = with_problems(entries.get(file.name), file, problems)
    return [entries[name] for name in sorted(entries)]


def _merged_heads(git: Git) -> list[str]:
    """Return the other branches of a merge that is being committed."""
    file = git.folder / git.line("rev-parse", "--git-path", "MERGE_HEAD")
    # Before a merge without conflicts is committed, git names them only in its hooks' environment.
    named = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    return file.read_text().split() if file.exists() else named


def _own_part(ours: Entry, theirs: Entry | None) -> Entry:
    """Keep what is wrong with a merged file against both branches. The rest was already on the other one."""
    verdict = ours.verdict
    if verdict is None or verdict.ok:
        return ours
    theirs = theirs or Entry(Comparison(1.0, verdict.comparison.domain))
    collateral = tuple(change for change in verdict.collateral if _is_among(change, theirs.unwanted))
    missing = tuple(rule for rule in verdict.missing if rule in theirs.missing)
    problems = tuple(problem for problem in verdict.problems if problem in theirs.comparison.problems)
    ok = not (collateral or missing or any(problem.severity is ProblemSeverity.ERROR for problem in problems))
    requested = tuple(change for change in verdict.comparison.changes if change not in collateral)
    comparison = attrs.evolve(verdict.comparison, problems=problems)
    verdict = Verdict(ok, requested, collateral, missing, problems, comparison)
    return attrs.evolve(ours, comparison=comparison, verdict=verdict)


def _is_among(change: Change, others: Iterable[Change]) -> bool:
    """Whether another comparison, with the same edited file, has a change at the same place."""
    here = change.edited
    for other in others:
        if here and other.edited:
            if here == other.edited or (here.start < other.edited.end and other.edited.start < here.end):
                return True
        elif (change.kind is other.kind and change.path == other.path) or (
            change.kind is other.kind is ChangeKind.DELETED and change.before == other.before
        ):
            return True
    return False
