"""Finds the values that are evidently secrets, so that nothing bound for a model or a log quotes one."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from weakref import WeakKeyDictionary

from docfidelity.core.diff.difference import Difference
from docfidelity.core.errors import PolicyError
from docfidelity.core.model.secrets import BRANDED_SECRET, SECRET_NAME, is_secret_name
from docfidelity.core.model.source import Range, Source
from docfidelity.core.model.tree import VALUE, Node
from docfidelity.core.model.values import show
from docfidelity.core.paths.selector import Selector

HIDDEN = "‹secret›"
"""Stands where a secret would be quoted."""

# Every match of `_WRITTEN` holds one of these, which are far quicker to seek. Most files have none.
_HINTS = (
    *("pass", "secret", "token", "credential", "authorization", "pwd", "key"),
    *("gho_", "ghp_", "ghs_", "ghu_", "_pat_", "sk-", "sk_", "akia", "xox"),
)
_IN_ADDRESS = r":// [^\s/:@]* : (?P<in_address>[^\s/@]+) @"
_ADDRESS_HINT = re.compile(_IN_ADDRESS, re.VERBOSE)
_WRITTEN = re.compile(
    rf"""
    {SECRET_NAME} (?:
        ["'\]]{{0,2}} (?: [ \t]*(?:=>|:=|=|:)[ \t]* | ["'][ \t]+value= | [ \t]*\n[ \t]*value:[ \t]* )
        (?: "(?P<double>(?>[^"\\\n]|\\.)*+)" | '(?P<single>[^'\n]*)' | (?P<bare>(?:Bearer[ ]|Basic[ ])?[^\s"']+)
          | ["'](?P<unclosed>\w[^\n]*) )
      | > (?P<element>[^<\n]+) </ )
  | {_IN_ADDRESS}
  | PRIVATE[ ]KEY(?:[ ]BLOCK)?----- (?P<private>(?>[^-]|-(?!----))++)
  | \b(?P<branded> {BRANDED_SECRET} )
    """,
    re.VERBOSE,
)
_NO_SECRET = re.compile(
    r"""
    (?i: true|false|yes|no|on|off|null|none|nil | str|string|bytes|bool|int | write|read ) \W* \Z
  | \W* \Z                                  # nothing, a mask, or the start of a block
  | \$[{(] | \$[A-Z_]+\Z | \{\{             # a reference to a value that is kept elsewhere
    """,
    re.VERBOSE,
)
_CODE = re.compile(r"[\w.]+[(\[]|(?:self|this|process|os)\.")
_KEY_LINE = re.compile(r"[A-Za-z0-9+/=]{16}")
_KEY_OPENING = "-----BEGIN"
_LONGEST_KEY = 16_000  # an RSA key of 16,384 bits takes about 12,600 characters
_REACH = 400  # how far along a line a value's name may stand from the change, since a line can be a whole file
_MOST_NODES = 2000  # below a changed node; past these, only secrets that stand beside their names are found
_LONG = 10  # characters
_LONG_RUN = re.compile(rf"\S{{{_LONG},}}")
_MOST_SOUGHT = 100  # of a file's secrets, each of which is sought in the text of each change
_SHORTEST = 4  # a shorter secret is hidden only as a whole word, or it would be found inside every other


class _Survey:
    """What is sought in a whole file, once for all its changes."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.has_keys = _KEY_OPENING in text

    @cached_property
    def distinctive_secrets(self) -> list[str]:
        secrets = (self._text[start:end] for start, end in secret_spans(self._text))
        return list(islice(dict.fromkeys(filter(_is_distinctive, secrets)), _MOST_SOUGHT))


_SURVEYS: WeakKeyDictionary[Source, _Survey] = WeakKeyDictionary()


def _survey(source: Source) -> _Survey:
    return _SURVEYS.get(source) or _SURVEYS.setdefault(source, _Survey(source.text))


def _may_hold_secret(text: str) -> bool:
    folded = text.casefold()
    for hint in _HINTS:
        if hint in folded:
            return True
    return "://" in text and _ADDRESS_HINT.search(text) is not None


def secret_spans(text: str) -> Iterator[Range]:
    """Yield the places of the secrets that a text shows by their names or their form."""
    for match in _WRITTEN.finditer(text) if _may_hold_secret(text) else ():
        group = match.lastgroup or ""
        value = match[group].rstrip(",;") if group == "bare" else match[group]
        if not _NO_SECRET.match(value) and not (group == "bare" and _CODE.match(value)):
            yield match.start(group), match.start(group) + len(value)


def hide_secrets(text: str, known: Iterable[str] = ()) -> str:
    """Return a text without the `known` secrets, and without those that it shows by itself."""
    for start, end in reversed(list(secret_spans(text))):
        text = text[:start] + HIDDEN + text[end:]
    for secret in sorted(known, key=len, reverse=True):
        if len(secret) >= _SHORTEST:
            text = text.replace(secret, HIDDEN)
        elif secret in text:
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", HIDDEN, text)
    return text


def secrets_in(difference: Difference) -> set[str]:
    """Return the secrets, and the parts of secrets, that quoting a difference would give away."""
    sides = difference.old, difference.new
    secrets: set[str] = set()
    for source, _, span, _, _ in sides:
        if span:
            secrets.update(secrets_at(source.text, span, has_keys=_survey(source).has_keys))
    if difference.field is None:
        for node in filter(None, (difference.old.node, difference.new.node)):
            nodes = islice(node.walk(), _MOST_NODES)
            secrets.update(value for below in nodes for _, value in secret_fields(below))
            secrets.update(value for _, value in secret_fields(node, difference.old.parent))
    elif holds_secret(difference.node, difference.field, difference.old.parent):
        values = (value for value in (difference.before, difference.after) if value is not None)
        texts = (side.text for side in sides if difference.pinned)
        secrets.update(text for text in (*map(show, values), *texts) if text and not _NO_SECRET.match(text))
    secrets.update(_copied(difference.old.source, (difference.new.text or "")[:_LONGEST_KEY]))
    return secrets


def hide_copied_secrets(text: str, originals: Iterable[Source]) -> str:
    """Return a text about an edit without the original's secrets, which damage may have parted from their names."""
    return hide_secrets(text, [secret for original in originals for secret in _copied(original, text)])


def _copied(original: Source, text: str) -> list[str]:
    """Return the original's secrets that a text holds, where no name may give them away."""
    if len(text) < _LONG or not _is_distinctive(text):
        return []
    return [secret for secret in _survey(original).distinctive_secrets if secret in text]


def _is_distinctive(text: str) -> bool:
    """Whether a text has a long run with letters and digits. Hiding "admin" wherever it stands would tell it."""
    runs = _LONG_RUN.findall(text)
    return bool(runs) and any(any(map(str.isdigit, run)) and any(map(str.isalpha, run)) for run in runs)


def holds_secret(node: Node, field: str, parent: Node | None = None) -> bool:
    """Whether a field's own name, or that of its node, says that it holds a secret."""
    if field not in (VALUE, "text"):
        return is_secret_name(field)
    # The name may be the node's own, that of a setting such as {name: DB_PASSWORD, value: ...}, or its parent's.
    if node.key is None and node.name != VALUE:
        return node.name is not None and is_secret_name(node.name)
    names = [node.name, *map(node.get, node.key_names)]
    if parent and node.name == VALUE:
        names += parent.get("name"), parent.get("key")
    return any(isinstance(name, str) and is_secret_name(name) for name in names)


def secret_fields(node: Node, parent: Node | None = None) -> Iterator[tuple[str, str]]:
    """Yield the name and the text of each field of a node that holds a secret."""
    for field, value in node.fields.items():
        if value is not None and holds_secret(node, field, parent) and not _NO_SECRET.match(text := show(value)):
            yield field, text


def secrets_at(text: str, span: Range, *, has_keys: bool = True) -> list[str]:
    """Return, line by line, what a stretch of a text holds of the secrets round it.

    A caller who knows that the text has no private key saves the search for one.
    """
    start, end = span
    earliest = start - _REACH if start > _REACH else 0
    first = text.rfind("\n", earliest, start) + 1 or earliest
    if "value:" in text[first:end]:  # its name is on the line above
        first = text.rfind("\n", earliest, max(0, first - 1)) + 1 or earliest
    elif has_keys and _KEY_LINE.search(text, first, first + _REACH):
        opening = text.rfind(_KEY_OPENING, max(0, start - _LONGEST_KEY), start)
        first = first if opening < 0 else min(first, opening)
    last = text.find("\n", end, end + _REACH)
    around = text[first : last if last >= 0 else end + _REACH]
    if not _may_hold_secret(around):
        return []
    shared = (text[max(start, first + low) : min(end, first + high)] for low, high in secret_spans(around))
    return [stripped for part in shared for line in part.split("\n") if (stripped := line.strip())]


def leads_to_secret(path: str) -> bool:
    """Whether a path or a selector ends at a secret, by its last name or by that of the setting which holds it."""
    try:
        steps = Selector(path).steps
    except PolicyError:  # a place in words, such as "line 3"
        return False
    last = steps[-2:] if steps and steps[-1].name in (VALUE, "text") else steps[-1:]
    names = [name for step in last for name in (step.name, *(test.text for test in step.tests))]
    return any(name and is_secret_name(name) for name in names)
