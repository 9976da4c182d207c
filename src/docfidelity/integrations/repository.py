"""One policy over all the changed files of a project."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import attrs

from docfidelity.core.api import detect, parse
from docfidelity.core.errors import DocFidelityError, PolicyError
from docfidelity.core.limits import DEFAULT_LIMITS, Limits
from docfidelity.core.model.source import Source
from docfidelity.core.model.tree import Node
from docfidelity.core.paths.place import Place
from docfidelity.core.paths.selector import Selector, Target
from docfidelity.core.plugin.domain import capability
from docfidelity.core.plugin.registry import resolve
from docfidelity.core.results import ChangeKind, Comparison, Problem
from docfidelity.guard import Allow, Guard, Verdict
from docfidelity.guard.policy.files import Policy
from docfidelity.integrations.changes import Changed, Tree, whole_file
from docfidelity.integrations.spanning import groups_of, joined, shared_out
from docfidelity.report.entries import Entry

POLICY_NAME = ".docfidelity.yaml"
_RULES = ("allow", "protect", "require", "ignore")
# A first step that picks files by name, or new ones, as in a comparison of folders, and the steps after it.
_FILE_STEP = re.compile(r'(file(?=\[name|\[\+])(?>\[(?>"(?>[^"\\]|\\.)*+"|[^]"])*+\])++)(?:/(.+))?', re.DOTALL)
_READ_AT_ONCE = 200  # files, while looking for one that a rule fits


class Gate:
    """Judges each file that a policy governs. A rule is left out for a file in which it selects nothing."""

    def __init__(self, policy_of: Callable[[str], Policy], limits: Limits = DEFAULT_LIMITS) -> None:
        self._policy_of, self._limits = policy_of, limits
        self._misfits: dict[object, str] = {}
        self._fitting: set[object] = set()

    def governs(self, name: str) -> bool:
        return self._policy_of(name).governs

    def accepts_layout(self, name: str) -> bool:
        return self._policy_of(name).keywords.get("layout") == "accept"

    def judge_all(self, files: Sequence[Changed]) -> list[Entry]:
        """Return the entries of the files that the policy governs. Where a rule spans files, they are one document."""
        entries: dict[Changed, Entry | None] = {}
        for group in groups_of(files, lambda name: self._policy_of(name).keywords.get("require", ())):
            entries |= self._judge_together(group)
        judged = (entries[file] if file in entries else self.judge(file) for file in files)
        return [entry for entry in judged if entry]

    def _judge_together(self, files: Sequence[Changed]) -> dict[Changed, Entry | None]:
        olds = {file.old_name: file for file in files if file.old is not None}
        fitted = {name: self._fitted(file, self._policy_of(name)) for name, file in olds.items()}
        if not all(guard and guard._referee.rules.recasting for guard, _ in fitted.values()):
            return {}
        keywords = joined({name: own for name, (_, own) in fitted.items()})
        guard = Guard({name: file.old for name, file in olds.items()}, limits=self._limits, **keywords)
        verdict = guard.check({file.name: file.new for file in files if file.new is not None})
        shares = shared_out(verdict, files)
        return {file: file.entry(own.comparison, own, keywords.get("encoding")) for file, own in shares}

    def judge(self, file: Changed) -> Entry | None:
        """Return a file's entry, or None if the policy leaves it alone."""
        policy, later = self._policy_of(file.old_name), self._policy_of(file.name)
        if policy.governs and not later.governs:
            file = file._replace(name=file.old_name, new=None)  # moved out of the policy's reach
        elif not policy.governs:
            file, policy = file._replace(old_name=file.name, old=None), later
        if not policy.governs:
            return None
        guard, keywords = self._fitted(file, policy)
        if guard and file.new is not None and not self._escapes(file, policy):
            verdict = guard.check({file.name: file.new})
        else:
            verdict = _whole(file._replace(new=None) if self._escapes(file, policy) else file, keywords)
        return file.entry(verdict.comparison, verdict, keywords.get("encoding"))

    def required_files(self, tree: Tree) -> list[str]:
        """Return the files that a requirement names. It has to be met also if they did not change."""
        rules = [rule for rule in self._policy_of("").keywords.get("require", ()) if _file_step(rule)]
        return [name for name in tree.names() if any(_within(rule, name) for rule in rules)] if rules else []

    def check_rules(self, tree: Tree, files: Iterable[Changed] = ()) -> None:
        """Raise for a rule that was left out and fits no other file either, changed or not: it may be a typo."""
        for file in files:
            if self._doubtful() and file.old is None and file.new is not None:
                self._try_on(file.name, file.new)
        if not self._doubtful():
            return
        names = [name for name in tree.names() if self._doubtful().keys() & set(_rules(self._policy_of(name).keywords))]
        # A rule that names its file is tried there first.
        names.sort(key=lambda name: not any(_within(rule, name) for rule in self._doubtful()))
        for start in range(0, len(names), _READ_AT_ONCE):
            for name, content in tree.read(names[start : start + _READ_AT_ONCE]).items():
                self._try_on(name, content)
                if not self._doubtful():
                    return
        raise PolicyError(next(iter(self._doubtful().values())))

    def _try_on(self, name: str, content: bytes) -> None:
        with suppress(DocFidelityError):
            self._fitted(Changed(name, name, content, None), self._policy_of(name), blame=False)

    def _doubtful(self) -> dict[object, str]:
        return {rule: message for rule, message in self._misfits.items() if rule not in self._fitting}

    def _escapes(self, file: Changed, policy: Policy) -> bool:
        """Whether a rename takes a file from under a rule that protects it by its name."""
        named = [rule for rule in policy.keywords.get("protect", ()) if _within(rule, file.old_name)]
        return not all(_within(rule, file.name) for rule in named)

    def _fitted(self, file: Changed, policy: Policy, *, blame: bool = True) -> tuple[Guard | None, dict[str, Any]]:
        """Return a file's guard, if a domain reads it, and the keywords with only the rules that fit it."""
        keywords = dict(policy.keywords)
        written = {rule: rule for rule in _rules(keywords)}

        def swap(rule: object, narrowed: object | None) -> None:
            for key in _RULES:
                rules = (narrowed if one == rule else one for one in keywords.get(key, ()))
                keywords[key] = [one for one in rules if one is not None]
            written[narrowed] = written[rule]

        for rule in list(written):
            if isinstance(rule, Allow) and rule.file is not None:
                swap(rule, rule if rule.file == file.old_name else None)
        guard = None
        if file.old is None or file.pointer or file.unmerged or not _has_reader(file, keywords):
            for rule in filter(_file_step, _rules(keywords)):
                swap(rule, _within(rule, file.old_name, added=file.old is None))
        else:
            reading = {key: keywords.get(key) for key in ("domain", "encoding")}
            original = parse(file.old, name=file.old_name, limits=self._limits, **reading)
            while guard is None:
                try:
                    guard = Guard(original, limits=self._limits, **keywords)
                except PolicyError as error:
                    if error.rule not in _rules(keywords):
                        raise
                    # A format may have records called `file`, so that step is first tried as one of the document's.
                    swap(error.rule, narrowed := _within(error.rule, file.old_name))
                    if narrowed is None and blame and not _within(error.rule, file.old_name, added=True):
                        self._blame(written[error.rule], error, policy, file)
        self._fitting.update(written[rule] for rule in _rules(keywords) if guard or _file_step(written[rule]))
        return guard, keywords

    def _blame(self, rule: object, error: PolicyError, policy: Policy, file: Changed) -> None:
        place = policy.places.get(rule) or file.name
        if (step := _file_step(rule)) and not _within(rule, file.old_name):
            if "[+" not in step[1]:
                self._misfits.setdefault(rule, f"{place}: selector {step[0]!r} matches nothing in the repository")
        else:
            self._misfits[rule] = f"{place}: {error}"


def with_problems(entry: Entry | None, file: Changed, problems: Sequence[Problem]) -> Entry:
    """Return a file's entry, or a new one, failed for errors that show only beside other files."""
    if entry is None or entry.verdict is None:
        comparison = Comparison(1.0, detect(file.new or b"", name=file.name))
        verdict = Verdict(True, (), (), (), (), comparison)
        entry = file.entry(comparison, verdict)
    else:
        verdict = entry.verdict
    known = {(problem.rule, problem.message) for problem in verdict.problems}
    every = (*verdict.problems, *(problem for problem in problems if (problem.rule, problem.message) not in known))
    comparison = attrs.evolve(verdict.comparison, problems=every)
    verdict = attrs.evolve(verdict, ok=False, problems=every, comparison=comparison)
    return attrs.evolve(entry, comparison=comparison, verdict=verdict)


def is_repairable(entry: Entry) -> bool:
    """Whether an entry's verdict comes from a guard, and not from a rule for whole files."""
    return entry.verdict is not None and entry.verdict._mender is not None


def _has_reader(file: Changed, keywords: dict[str, Any]) -> bool:
    """Whether a file is text, or of a binary format that a domain reads."""
    if not Source(file.old or b"").binary:
        return True
    return bool(capability(resolve(keywords.get("domain") or detect(file.old, name=file.old_name)), "binary"))


def _rules(keywords: dict[str, Any]) -> list[object]:
    return [rule for key in _RULES for rule in keywords.get(key, ())]


def _file_step(rule: object) -> re.Match[str] | None:
    return _FILE_STEP.fullmatch(rule if isinstance(rule, str) else getattr(rule, "path", None) or "")


def _within(rule: Any, name: str, *, added: bool = False) -> object | None:
    """Return what a rule that starts with `file[...]` says of one file, or None if it does not pick that."""
    if not (step := _file_step(rule)):
        return None
    file = Node("file", {"name": name}, key="name")
    place = Place(file, Place(Node("folder", children=[file])), 0, int(added))
    if not Selector(step[1]).covers(Target(place)):
        return None
    return step[2] or "**" if isinstance(rule, str) else attrs.evolve(rule, path=step[2] or "**")


def _whole(file: Changed, keywords: dict[str, Any]) -> Verdict:
    """Judge a file that was added or deleted, or that no domain reads: a rule has to allow that for all of it."""
    comparison = whole_file(file)
    if not comparison.changes:
        return Verdict(True, (), (), (), (), comparison)
    kind = comparison.changes[0].kind
    ok = kind is not ChangeKind.INVALID and _admits(keywords.get("allow", ()), kind)
    if kind is ChangeKind.DELETED and (keywords.get("protect") or keywords.get("require")):
        ok = False
    if kind is ChangeKind.MODIFIED and not {"**", "."}.isdisjoint(keywords.get("protect", ())):
        ok = False
    return Verdict(ok, comparison.changes * ok, comparison.changes * (not ok), (), (), comparison)


def _admits(rules: Iterable[Allow], kind: ChangeKind) -> bool:
    return any(
        kind is ChangeKind.INSERTED
        if rule.append
        else rule.path in (None, "**", ".") and rule.lines is None and (rule.kinds is None or kind in rule.kinds)
        for rule in rules
    )
