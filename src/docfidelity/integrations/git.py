"""A git repository's files and changes, read through git's own commands."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from docfidelity.core.assess.messages import clip
from docfidelity.core.errors import DocFidelityError
from docfidelity.core.limits import DEFAULT_LIMITS
from docfidelity.core.load.inputs import read_members
from docfidelity.integrations.changes import Changed, Tree, with_renames

_ABSENT, _LINK, SUBMODULE = "000000", "120000", "160000"
_REGULAR = "100"  # how the mode of a plain or an executable file starts
_FILTERS = ("filter", "working-tree-encoding", "ident")  # the attributes that change more than line ends


class Git:
    """Runs git in a folder. `apart` is for another repository than that of the git which may have started us."""

    def __init__(self, folder: Path = Path(), *options: str, apart: bool = False) -> None:
        self.folder, self._options, self._apart = folder, options, apart

    def __call__(self, *arguments: str, given: bytes = b"") -> bytes:
        inherited = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX") if self._apart else ()
        environment = {name: value for name, value in os.environ.items() if name not in inherited}
        command = ["git", "--no-optional-locks", *self._options, *arguments]
        try:
            done = subprocess.run(command, input=given, capture_output=True, cwd=self.folder, env=environment)
        except OSError as error:
            raise DocFidelityError(f"cannot run git: {error.strerror}") from error
        if done.returncode:
            reason = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
            raise DocFidelityError(f"git: {clip(reason, 300)}")
        return done.stdout

    def line(self, *arguments: str) -> str:
        return os.fsdecode(self(*arguments).rstrip(b"\n"))

    def fields(self, command: str, *arguments: str) -> list[str]:
        """Run a command with -z, and return what it lists."""
        return os.fsdecode(self(command, "-z", *arguments)).split("\0")[:-1]

    def find(self, revision: str) -> str | None:
        """Return the id of an object, if there is one of that name."""
        with suppress(DocFidelityError):
            return self.line("rev-parse", "--verify", "--quiet", revision)
        return None

    def blobs(self, names: Iterable[str]) -> dict[str, bytes]:
        """Return the content of those of these objects that are stored files. No filter is run."""
        names = [name for name in dict.fromkeys(names) if "\n" not in name]
        asked = b"".join(os.fsencode(name) + b"\n" for name in names)
        answer, blobs = BytesIO(self("cat-file", "--batch", given=asked) if names else b""), {}
        for name in names:
            *_, kind, size = answer.readline().split()
            if size.isdigit():
                content = answer.read(int(size))
                answer.readline()
                if kind == b"blob":
                    blobs[name] = content
        return blobs

    def checked_out(self, digest: str, name: str) -> bytes:
        """Return a stored file as a checkout would write it under a name from the top."""
        return self("-C", str(self.top), "cat-file", "--filters", f"--path={name}", digest)

    def filtered(self, names: Iterable[str]) -> set[str]:
        """Return those of these files, named from the top, that git stores in another form, as it does for LFS."""
        if not (asked := b"".join(os.fsencode(name) + b"\0" for name in names)):
            return set()
        answer = self("-C", str(self.top), "check-attr", "-z", "--stdin", *_FILTERS, given=asked)
        fields = os.fsdecode(answer).split("\0")[:-1]
        states = zip(fields[::3], fields[2::3], strict=True)
        return {name for name, state in states if state not in ("unspecified", "unset")}

    @cached_property
    def top(self) -> Path:
        return Path(self.line("rev-parse", "--show-toplevel"))

    def tracked_paths(self) -> list[Path]:
        return [self.top / name for name in self.fields("ls-files", "--full-name", "--", ":/")]


class _Side(NamedTuple):
    name: str
    mode: str
    digest: str


class Diff:
    """What `git diff REVISION` would show. A revision may be a range, such as A..B.

    Where the edited side is the working tree, untracked files and the changes inside submodules belong to it.
    `spared` are files of the command's own, such as its report, which do not count as long as they are untracked.
    """

    def __init__(
        self, git: Git, revision: str | None, *, staged: bool = False, spared: Collection[os.stat_result] = ()
    ) -> None:
        if revision and revision.startswith("-"):
            raise DocFidelityError(f"{revision!r} is not a revision")
        self.git, self.revision, self.staged, self._spared = git, revision, staged, spared
        self._top = git.top
        self.of_working_tree = not staged and not any(mark in (revision or "") for mark in ("..", "^!", "^-"))

    def files(self, paths: Sequence[str] = (), wanted: Callable[[str], bool] = bool) -> list[Changed]:
        """Return the changed files, or those under some paths, with renames found. Untracked ones must be `wanted`."""
        pairs = list(self._listed(paths))
        sides = [side for pair in pairs for side in pair if side.mode not in (_ABSENT, SUBMODULE)]
        stored = self.git.blobs(side.digest for side in sides if side.digest.strip("0"))
        filtered = self.git.filtered(side.name for side in sides if side.mode != _LINK)
        files: dict[str, Changed] = {}
        inner: list[Changed] = []
        for old, new in pairs:
            pointer = not {old.mode, new.mode}.isdisjoint((_LINK, SUBMODULE))
            before, after = (self._content(side, stored, filtered) for side in (old, new))
            if self.of_working_tree and not pointer and before and after and (self._top / new.name).is_file():
                # Git may give a file carriage returns as it checks it out. They are then no part of the edit.
                after = (self._top / new.name).read_bytes()
                if b"\r\n" in after and b"\r" not in before:
                    before = self.git.checked_out(old.digest, old.name)
            files[new.name] = Changed(old.name, new.name, before, after, pointer)
            if new.mode == SUBMODULE and self.of_working_tree:
                inner += self._inside(new.name)
        if self.of_working_tree:
            for file in self._untracked(paths, wanted):
                # After `git rm --cached`, a file is both deleted and untracked.
                files[file.name] = files[file.name]._replace(new=file.new) if file.name in files else file
        if self.of_working_tree or self.staged:
            for entry in self.git.fields("ls-files", "--unmerged", "--full-name", "--", *(paths or [":/"])):
                name = entry.partition("\t")[2]
                files[name] = files.get(name, Changed(name, name, None, None))._replace(unmerged=True)
        changed = (
            file for file in files.values() if file.old != file.new or file.old_name != file.name or file.unmerged
        )
        return with_renames([*changed, *inner])

    @cached_property
    def base(self) -> str | None:
        """The commit or tree on the original side. A first commit has none."""
        first, dots, last = (self.revision or "HEAD").partition("..")
        if last.startswith("."):
            return self.git.line("merge-base", first or "HEAD", last[1:] or "HEAD")
        if not (dots or self.staged or self.of_working_tree):
            first = first.rpartition("^")[0] + "^"
        return self.git.find(f"{first or 'HEAD'}^{{tree}}")

    def tree(self) -> Tree:
        """Return the regular files of the original side."""

        @cache
        def digests() -> dict[str, str]:
            listed = self.git.fields("ls-tree", "-r", "--full-tree", self.base) if self.base else []
            entries = (entry.partition("\t") for entry in listed if entry.startswith(_REGULAR))
            return {name: about.split()[2] for about, _, name in entries}

        def read(names: Collection[str]) -> dict[str, bytes]:
            blobs = self.git.blobs(digests()[name] for name in names)
            files = {name: blobs[digests()[name]] for name in names if digests()[name] in blobs}
            return files | {name: self.git.checked_out(digests()[name], name) for name in self.git.filtered(files)}

        return Tree(digests, read)

    def _listed(self, paths: Sequence[str]) -> Iterator[tuple[_Side, _Side]]:
        options = ["--raw", "--no-abbrev", "--find-renames", "--no-relative", "--ignore-submodules=none"]
        options += ["--cached"] * self.staged + list(filter(None, [self.revision]))
        fields = iter(self.git.fields("diff", *options, "--", *paths))
        for field in fields:
            old_mode, new_mode, old_digest, new_digest, status = field[1:].split()
            old_name = next(fields)
            name = next(fields) if status[0] in "RC" else old_name
            yield _Side(old_name, old_mode, old_digest), _Side(name, new_mode, new_digest)

    def _content(self, side: _Side, stored: dict[str, bytes], filtered: set[str]) -> bytes | None:
        path = self._top / side.name
        if side.mode == _ABSENT:
            return None
        if side.mode == SUBMODULE:
            digest = side.digest if side.digest.strip("0") else Git(path, apart=True).find("HEAD")
            return f"Subproject commit {digest}\n".encode()
        if side.digest in stored:
            return self.git.checked_out(side.digest, side.name) if side.name in filtered else stored[side.digest]
        # In looking for renames, git hashes files of the working tree without storing them.
        if side.digest.strip("0") and self.git.line("hash-object", "--", str(path)) != side.digest:
            raise DocFidelityError(f"git: the repository lacks the content of {side.name}")
        return os.fsencode(os.readlink(path)) if path.is_symlink() else path.read_bytes()

    def _untracked(self, paths: Sequence[str], wanted: Callable[[str], bool]) -> Iterator[Changed]:
        for name in self.git.fields(
            "ls-files", "--others", "--exclude-standard", "--full-name", "--", *paths or [":/"]
        ):
            path = self._top / name
            if name.endswith("/"):
                yield Changed(name[:-1], name[:-1], None, b"Another repository\n", pointer=True)
            elif wanted(name) and not any(os.path.samestat(path.lstat(), own) for own in self._spared):
                for content in read_members(self._top, [name], DEFAULT_LIMITS).values():
                    yield Changed(name, name, None, content, pointer=path.is_symlink())

    def _inside(self, submodule: str) -> Iterator[Changed]:
        """Yield what is not committed in a submodule."""
        if (self._top / submodule / ".git").exists():
            for file in Diff(Git(self._top / submodule, apart=True), "HEAD", spared=self._spared).files():
                yield file._replace(old_name=f"{submodule}/{file.old_name}", name=f"{submodule}/{file.name}")
