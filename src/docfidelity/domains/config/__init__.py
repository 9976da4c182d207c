"""Files of keys and values: INI, `.env`, `.properties`, EditorConfig, git's configuration and systemd's units.

Blank lines, spacing, where a comment wraps and the order of distinct keys carry no meaning. A value is text, and
nothing is expanded or included. The lines are read here, since the libraries drop comments, repeats or positions.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from docfidelity.core import (
    Breach,
    Difference,
    Format,
    Node,
    Seams,
    Severity,
    Source,
    as_original,
    newly_read,
    starts_line,
)
from docfidelity.domains.config.conversion import across
from docfidelity.domains.config.dotenv import DOTENV, uses
from docfidelity.domains.config.entries import Dialect, Header, Remark, Unread
from docfidelity.domains.config.git import GIT
from docfidelity.domains.config.ini import EDITORCONFIG, INI, PLAIN_INI, SYSTEMD
from docfidelity.domains.config.properties import PROPERTIES
from docfidelity.domains.config.tree import Manner, read_config, with_comments_placed

_NAMES = {
    r"(?:^|/)(?:php[\w.-]*|\.user|my)\.ini|\.cnf|\.npmrc": PLAIN_INI,
    r"\.ini|\.cfg|pylintrc|\.flake8|\.coveragerc|\.pypirc": INI,
    r"\.properties": PROPERTIES,
    r"\.editorconfig": EDITORCONFIG,
    r"\.gitconfig|\.gitmodules|git/config": GIT,
    r"\.(?:service|socket|timer|mount|automount|target|slice)": SYSTEMD,
    r"\.env|(?:^|/)\.env\.[^/]+": DOTENV,
}
_BACKUP = r"(?:\.(?:bak|orig|old|new|tmp|save)|~)?\Z"
_UNIT_SECTION = re.compile(r"^\[(?:Unit|Service|Socket|Timer|Mount|Install)\]$", re.MULTILINE)
_LIST_KEY = re.compile(r"\[\]\Z|\A(?:zend_)?extension\Z|[-_](?:do|ignore)[-_](?:db|table)\Z")  # of PHP and MySQL
_SECTION = re.compile(r"^[ \t]*\[.+\][ \t]*$", re.MULTILINE)


def _named(source: Source) -> Dialect | None:
    name = source.name.lower()
    return next((dialect for ending, dialect in _NAMES.items() if re.search(f"(?:{ending}){_BACKUP}", name)), None)


def _dialect(source: Source) -> Dialect:
    if dialect := _named(source):
        return dialect
    if _SECTION.search(source.head):
        return SYSTEMD if _UNIT_SECTION.search(source.head) else INI
    return INI if any(isinstance(entry, Unread) for entry in DOTENV.entries(source)) else DOTENV


def _read(source: Source) -> Node:
    return read_config(source, _dialect(source))


def _read_like(source: Source, original: Node) -> Node:
    manner = original.note(Manner)
    return read_config(source, manner.dialect, manner)


def _sniff(source: Source) -> float:
    """Claim the names that other formats have too, such as `.conf` and `.env.js`, if the content fits."""
    is_ini = source.suffix in (".cfg", ".conf", ".cnf")
    if not is_ini and _named(source) not in (DOTENV, GIT):
        return 0.0
    entries = [entry for entry in _dialect(source).entries(source) if not isinstance(entry, Remark)]
    unread = sum(isinstance(entry, Unread) for entry in entries)
    if is_ini:
        return 0.6 if entries and isinstance(entries[0], Header) and not unread else 0.0
    return 0.9 if 2 * unread <= len(entries) else 0.0


def _settings_above(root: Node) -> dict[tuple[str, int, str], int]:
    """For each key, by name and occurrence, and each variable that it uses: how often that is set above it."""
    seen: Counter[str] = Counter()
    above = {}
    for key in root.of_kind("key"):
        name = key.fields["name"]
        above.update({(name, seen[name], used): seen[used] for used in uses(key)})
        seen[name] += 1
    return above


def _align(old: Node, new: Node) -> tuple[Node, Node]:
    return _with_uses_ordered(*with_comments_placed(old, new))


def _with_uses_ordered(old: Node, new: Node) -> tuple[Node, Node]:
    """Make the order count between a key and a use of it that have traded places."""
    manner = old.note(Manner)
    if manner.dialect is not DOTENV or manner.ordered:
        return old, new
    before, after = _settings_above(old), _settings_above(new)
    old_counts, new_counts = (Counter(key.fields["name"] for key in root.of_kind("key")) for root in (old, new))
    crossed = {
        name
        for (user, nth, used), count in before.items()
        if after.get((user, nth, used), count) != count and old_counts[used] == new_counts[used]
        for name in (user, used)
    }

    def laned(root: Node) -> Node:
        return root.replace(
            children=[key.replace(lane="used") if key.fields.get("name") in crossed else key for key in root.children]
        )

    return (laned(old), laned(new)) if crossed else (old, new)


def _folded_name(key: Node) -> str:
    return str(key.fields["name"]).lower()


def _grade(difference: Difference) -> Severity | None:
    if difference.field == "name" and difference.before.lower() == difference.after.lower():
        root = list(difference.place.lineage())[-1].node
        manner = root.find_note(Manner)
        return (
            Severity.MINOR if manner and manner.dialect in (INI, PLAIN_INI) and difference.node.kind == "key" else None
        )
    return None


def _validate(root: Node) -> Iterator[Breach]:
    dialect = root.note(Manner).dialect
    for line in (line for node in newly_read(root.children) for line in node.walk("opaque")):
        yield Breach("syntax", f"the line is no {dialect.name} setting, section or comment", line, about="")
    if not dialect.repeats_keys:
        yield from _duplicates(root)
    if dialect is DOTENV:
        yield from _used_too_early(root)


def _duplicates(root: Node) -> Iterator[Breach]:
    counts: Counter[tuple[str | None, str]] = Counter()
    for holder in (root, *root.of_kind("section")):
        content = as_original(holder)
        for n, key in enumerate(map(as_original, content.children)):
            if key.kind == "key":
                counts[place := (content.fields.get("name"), key.fields["name"])] += 1
                if counts[place] == 2 and not _LIST_KEY.search(place[1]):
                    yield Breach("no-new-duplicate", f"{place[1]} is set twice", holder.children[n], about=place)


def _used_too_early(root: Node) -> Iterator[Breach]:
    """A variable that the original never sets may come from the environment."""
    own, above = root.note(Manner).names, set()
    for key in root.of_kind("key"):
        for used in uses(key):
            if used in own and used not in above:
                extends = used == key.fields["name"]  # as in PATH=$PATH:bin
                yield Breach("defined-before-use", f"{used} is used, but not set above", key, warning=extends)
        above.add(key.fields["name"])


def _has_seams(node: Node) -> bool:
    """In dotenv, a line that is not understood may open a quote that runs on for many lines."""
    manner = node.find_note(Manner)
    return not (manner and manner.dialect is DOTENV and node.of_kind("opaque"))


def _starts_afresh(node: Node, text: str) -> bool:
    return node.kind in ("section", "key") and starts_line(node, text)


DOMAIN = Format(
    "config",
    _read,
    like=_read_like,
    critical={"key.value", "key", "section"},
    minor={"key.indented"},
    grade=_grade,
    sniff=_sniff,
    validate=_validate,
    pair_by={"key": ["name", _folded_name]},
    align=_align,
    seams=Seams(within=_has_seams, at=_starts_afresh),
    across=across,
)
