"""An MCP server with which an agent snapshots a file before its edit, and then checks and repairs it."""

import functools
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import attrs

from docfidelity.core.api import parse
from docfidelity.core.errors import DocFidelityError, require
from docfidelity.core.limits import DEFAULT_LIMITS
from docfidelity.core.load.inputs import LINK, gather, read_members
from docfidelity.core.model.source import Source
from docfidelity.core.results import format_score
from docfidelity.core.version import __version__
from docfidelity.guard import Allow, Expect, Guard, History, Verdict
from docfidelity.guard.judge import Layout
from docfidelity.guard.policy.files import Policy, PolicyFile, read_rule
from docfidelity.guard.policy.rules import Untyped
from docfidelity.integrations.changes import Changed, Tree, with_renames
from docfidelity.integrations.listing import project_files
from docfidelity.integrations.repository import Gate, is_repairable
from docfidelity.report.entries import Entry

_LABEL = "snapshot"
_MOST_LISTED = 50
_INSTRUCTIONS = (
    "Before you edit a file, call snapshot. After the edit, call check with selectors for what you meant to change "
    "(list_paths shows them). If it reports collateral changes, fix them or call repair."
)
_Selectors = str | list[str] | None
_Rules = str | list[str | dict[str, Any]] | None
_Values = dict[str, str | bool | int | float] | list[str | dict[str, Any]] | None
_Files = dict[str, bytes]


class _Workspace:
    """The tools. Their docstrings are what the agent reads."""

    def __init__(self, folders: Sequence[Path], policy: PolicyFile | None) -> None:
        self._folders = [folder.resolve() for folder in folders]
        self._policy = policy
        self._taken: dict[Path, int] = {}
        """The last snapshot of each path since the server started."""

    def snapshot(self, path: str) -> dict[str, Any]:
        """Store a file or folder as it is now, before you edit it. check and repair compare with the last snapshot.

        Of a folder, the files that git ignores are left out.
        """
        target = self._inside(path)
        if self._policy and target in self._taken:
            before = self._history(target).files(self._taken[target])
            if any(entry.unwanted for entry in self._against_policy(target, before, _read(target, before))):
                raise DocFidelityError(f"the changes to {path} since its last snapshot break the policy: call check")
        history = self._history(target)
        if target.is_dir():
            snapshot = history.record_part(target, project_files(target), label=_LABEL)
        else:
            snapshot = history.record(target, label=_LABEL)
        self._taken[target] = snapshot.version
        return {"version": snapshot.version}

    def list_paths(self, path: str, containing: str = "", limit: int = 200) -> dict[str, Any]:
        """List the paths of a document's records and fields, or those that contain some text. Each is a selector.

        The outline shows them with sample values.
        Selectors may also use * for any name, ** for any depth, and row[+] for a new row.
        """
        target = self._inside(path)
        document = parse(_read(target, {}) if target.is_dir() else target)
        paths = [one for one in document.paths() if containing in one]
        outline = document.outline(about=containing)
        return {"domain": document.domain, "outline": outline, "total": len(paths), "paths": paths[: max(limit, 0)]}

    def check(
        self,
        path: str,
        allow: _Rules = None,
        protect: _Selectors = None,
        require: _Values = None,
        version: int | None = None,
        layout: Layout | None = None,
    ) -> dict[str, Any]:
        """Tell what changed in meaning since the snapshot, and which changes you did not intend.

        allow: selectors of what you meant to change. protect: selectors of what must stay. require: selectors with the
        values that they must have now. version: an earlier snapshot than the last.
        require may instead list rules that say what the edit is, which catches more:
        {"replace": "old", "with": "new"}, {"path": "row/price", "formula": "round(old * 1.1, 2)"},
        {"path": "row[qty=0]", "kinds": ["deleted"], "each": true}, {"sorted": "row", "by": "date"}, {"unique": "row"},
        and for a folder {"regroup": true} or {"convert": "json"}. allow takes {"path": "**", "keep": ["numbers"]} too.
        layout: "accept" if you were asked to reformat, "restore" to have repair undo differences in layout alone, or
        "reject" to fail on them. It is "accept" where everything is allowed, and else "restore".
        The operator's policy, if there is one, applies as well.
        """
        target = self._inside(path)
        before = self._history(target).files(self._version(target, version))
        edited = _read(target, before)
        allow = allow or ("**" if self._policy and not require else None)
        own = _guard(before, allow, protect, require, layout).check(edited)
        refused = [entry.verdict for entry in self._against_policy(target, self._latest(target), edited)]
        verdicts = [own, *(verdict for verdict in refused if verdict is not None)]
        faults = {
            name: _listed(finding for verdict in verdicts for finding in getattr(verdict, name))
            for name in ("collateral", "missing", "problems")
        }
        forbidden = {(change.before, change.after) for verdict in verdicts[1:] for change in verdict.collateral}
        return {
            "ok": all(verdicts),
            "score": float(format_score(own.comparison.score, 6)),
            "requested": _listed(one for one in own.requested if (one.before, one.after) not in forbidden),
            **faults,
            "restyled": _listed(own.restyled),
            "feedback": "\n".join(dict.fromkeys(filter(None, map(Verdict.feedback, verdicts)))),
        }

    def repair(
        self,
        path: str,
        allow: _Rules = None,
        protect: _Selectors = None,
        require: _Values = None,
        version: int | None = None,
        layout: Layout | None = None,
    ) -> dict[str, Any]:
        """Keep the allowed changes and restore everything else from the snapshot. The arguments are those of check.

        Without allow and require, it undoes only accidents, such as a placeholder or a cut, and what is protected.
        The file is rewritten only if the result passes, and what it held is kept in its history.
        """
        target = self._inside(path)
        history, number = self._history(target), self._version(target, version)
        before = history.files(number)
        edited = _read(target, before)
        files, undone = self._within_policy(target, edited)
        repair = _guard(before, allow or (None if require else "**"), protect, require, layout).check(files).repair()
        files = dict(repair.files)
        left = [*repair.unrepaired, *_faults(self._against_policy(target, self._latest(target), files))]
        if edited.keys() - files.keys() and _ignore_files(before) != _ignore_files(edited):
            left.append("a .gitignore has changed, so the files that seem new may not be: none is deleted")
        ok = repair.ok and not left
        deleted = []
        if written := ok and files != edited:
            modes = history.modes(number) if target.is_dir() or not target.exists() else {}
            stale = edited if target.is_dir() else {}
            deleted = history.replace(target, files, label="before a repair", modes=modes, stale=stale)
        reverted = _listed([*undone, *repair.reverted] if written else ())
        return {"ok": ok, "written": written, "reverted": reverted, "deleted": deleted, "unrepaired": _listed(left)}

    def _against_policy(self, target: Path, before: _Files, edited: _Files) -> list[Entry]:
        """Return the files whose changes the operator's policy does not admit, named as in the document."""
        if self._policy is None:
            return []
        top = next(folder for folder in self._folders if target.is_relative_to(folder))
        folder = (target if target.is_dir() else target.parent).relative_to(top)
        gate = Gate(functools.partial(_operators_rules, self._policy))
        names = {(folder / name).as_posix(): name for name in (*before, *edited)}
        files = (
            Changed(path, path, before.get(name), edited.get(name), pointer=name.endswith(LINK))
            for path, name in names.items()
        )
        entries = gate.judge_all(with_renames(file for file in files if file.old != file.new))
        gate.check_rules(Tree(lambda: project_files(top), functools.partial(read_members, top)))
        failed = (entry for entry in entries if not entry.passes)
        return [attrs.evolve(entry, name=names[entry.name], old_name=names[entry.old_name]) for entry in failed]

    def _within_policy(self, target: Path, edited: _Files) -> tuple[_Files, list[object]]:
        """Undo what the operator's policy does not admit, as far as that can be done, and return those changes too."""
        files, undone = dict(edited), list[object]()
        before = self._latest(target) if self._policy else {}
        for entry in self._against_policy(target, before, edited):
            if entry.verdict is not None and is_repairable(entry):
                repair = entry.verdict.repair()
                if repair.ok:
                    (files[entry.name],) = repair.files.values()
                    undone += repair.reverted
                continue
            if entry.status == "added":
                del files[entry.name]
            else:
                files[entry.old_name] = before[entry.old_name]
            undone += entry.unwanted
        return files, undone

    def _latest(self, target: Path) -> _Files:
        return self._history(target).files(self._version(target, None))

    def _version(self, target: Path, version: int | None) -> int:
        taken = [snapshot.version for snapshot in self._history(target).snapshots() if snapshot.label == _LABEL]
        if not (version or taken):
            raise DocFidelityError(f"there is no snapshot of {target.name}: call snapshot before the edit")
        return version or taken[-1]

    def _inside(self, path: str | Path) -> Path:
        """Return a path with its links followed. A relative one starts at the first folder."""
        try:
            target = (self._folders[0] / path).resolve()
        except (OSError, RuntimeError, ValueError) as error:
            raise DocFidelityError(f"{str(path)!r} is no usable path") from error
        if not any(map(target.is_relative_to, self._folders)):
            raise DocFidelityError(f"{path} is outside the served folders: {', '.join(map(str, self._folders))}")
        if target.exists() and not (target.is_file() or target.is_dir()):
            raise DocFidelityError(f"{path} is neither a file nor a folder")
        return target

    def _history(self, target: Path) -> History:
        stored = target / ".docfidelity" / ".history" if target in self._folders else History.of(target).path
        return History(self._inside(stored))


def _read(target: Path, before: _Files) -> _Files:
    """Read a file, or a folder's own files with those of its snapshot, which git may have come to ignore."""
    if target.is_dir():
        names = {*project_files(target), *before, *(name.removesuffix(LINK) for name in before)}
        return read_members(target, sorted(names))
    files = gather(target, None, DEFAULT_LIMITS) if target.exists() else {}
    return {name: Source(content).data for name, content in files.items()}


def _guard(before: _Files, allow: _Rules, protect: _Selectors, values: _Values, layout: Layout | None) -> Guard:
    if isinstance(values, dict):
        expected = [Expect(path, to=Untyped(to) if isinstance(to, str) else to) for path, to in values.items()]
    else:
        expected = [read_rule(rule, "require") for rule in values or ()]
    allowed = [read_rule(rule, "allow") for rule in ([allow] if isinstance(allow, str) else allow or ())]
    # Where everything is allowed, so is a new layout.
    layout = layout or ("accept" if allow == "**" else "restore")
    return Guard(before, allow=allowed, protect=protect or (), require=expected, layout=layout)


def _operators_rules(policy: PolicyFile, name: str) -> Policy:
    """Return the operator's rules for a file. Where they only protect, the agent says what else may change."""
    rules = policy.for_document(name)
    if rules.keywords.get("protect") and not (rules.keywords.get("allow") or rules.keywords.get("require")):
        rules.keywords["allow"] = [Allow("**")]
    return rules


def _faults(entries: Iterable[Entry]) -> list[object]:
    return [fault for entry in entries for fault in (*entry.unwanted, *entry.missing, *entry.comparison.problems)]


def _ignore_files(files: _Files) -> _Files:
    return {name: data for name, data in files.items() if name.rpartition("/")[2] == ".gitignore"}


def _listed(findings: Iterable[object]) -> list[str]:
    lines = list(dict.fromkeys(map(str, findings)))
    return lines[:_MOST_LISTED] + [f"and {len(lines) - _MOST_LISTED} more"] * (len(lines) > _MOST_LISTED)


def serve(folders: Sequence[Path], policy: Path | None = None) -> None:
    """Answer on standard input and output. Nothing outside the folders is read or written, even through a link.

    `policy` is read once, now. The agent's own rules can only narrow it.
    """
    workspace = _Workspace(folders, PolicyFile(policy) if policy else None)
    server = require("mcp.server", "mcp", "the MCP server").MCPServer(
        "docfidelity", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp.types import ToolAnnotations

    def told(tool: Callable[..., dict[str, Any]]) -> Callable[..., dict[str, Any]]:
        @functools.wraps(tool)
        def call(**arguments: Any) -> dict[str, Any]:
            try:
                return tool(**arguments)
            except (DocFidelityError, OSError) as error:
                raise ToolError(str(error)) from None  # no other error's message reaches the client

        return call

    for name, writes in {"snapshot": True, "list_paths": False, "check": False, "repair": True}.items():
        hints = ToolAnnotations(read_only_hint=not writes, destructive_hint=name == "repair", open_world_hint=False)
        server.tool(annotations=hints)(told(getattr(workspace, name)))
    server.run()
