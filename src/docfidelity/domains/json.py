"""Data: JSON, JSON with comments, JSON Lines, YAML and TOML, in one model.

The order of keys, white space, quoting, escapes and the spelling of numbers carry no meaning, where all readers agree.
Nor do YAML's flow and block styles or its aliases, or which of TOML's three ways a table is written in. Types do, with
integers and floats apart except in JSON, and so does the order of arrays.
A Helm or Jinja template of YAML is compared as an outline of its lines.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple
from urllib.parse import unquote

from docfidelity.core import (
    VALUE,
    Breach,
    ChangeKind,
    Difference,
    Excerpt,
    Format,
    LimitExceeded,
    Node,
    Packed,
    Seams,
    Severity,
    Source,
    UnreadableDocument,
    as_original,
    show,
)
from docfidelity.readers.data import (
    ACTION,
    ARRAY,
    OBJECT,
    SCALAR,
    STREAM,
    TEMPLATE,
    Constant,
    Doubtful,
    Reading,
    as_item,
    as_strict_as,
    entries,
    fits_together,
    fold_aliases,
    fold_comments,
    has_actions,
    has_control_lines,
    is_json_lines,
    is_seam,
    is_self_contained,
    read_json,
    read_json_lines,
    read_template,
    read_toml,
    read_yaml,
    repeated_keys,
    unbalanced,
    unpacked,
    without_rewrapped,
)

_SUFFIXES = {
    **dict.fromkeys((".json", ".jsonc", ".ipynb", ".topojson", ".jsonld", ".webmanifest", ".har"), "json"),
    **dict.fromkeys((".jsonl", ".ndjson"), "lines"),
    **dict.fromkeys((".yaml", ".yml"), "yaml"),
    ".toml": "toml",
}
_TOML_KEY = r"""(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')(?>[ \t]*+\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+'))*+"""
_PREAMBLE = r"(?>\s++|#.*+)*+"
# A program fills these in, as in a file of messages: {name}, {count, plural, ...}, %s and %(name)s.
_PLACEHOLDER = re.compile(r"\{\s*\w+\s*[},]|(?<!\d)%(?:\(\w+\)|\d+\$)?[sd]\b")
_TOML = re.compile(rf"{_PREAMBLE}(?>\[\[?[ \t]*+{_TOML_KEY}[ \t]*+\]\]?{_PREAMBLE})*+{_TOML_KEY}[ \t]*+=")
_JSON = re.compile(r"(?>[\s\x1e]++|//.*+|/\*(?s:.*?)\*/)*+[{\[]")
_JSON_VALUE = re.compile(r'(?>[\s\[]++|//.*+|/\*(?s:.*?)\*/)*+(?:\{\s*+["}/]|["\d\]-]|true|false|null)')
# JSON that has lost its braces, or has gained a line above them, is valid YAML.
_DAMAGED_JSON = re.compile(r'(?>\s++|#.*+|---)*+(?:[{\[]|"(?>[^"\\\n]|\\.)*+"\s*+:)')
_WITH_COMMENTS = re.compile(
    r"(?:\.jsonc|(?:^|/)(?:[jt]sconfig[\w.-]*|\.?devcontainer|\.eslintrc|\.vscode/\w+)\.json|\.eslintrc|\.babelrc)\Z"
)
_YAML = re.compile(rf"""{_PREAMBLE}(?:%YAML|---\s|(?:- ++)?["']?[\w$@./-]++["']?:\s)""")
# Prose has colons too, but seldom lower-case keys that nest.
_YAML_KEY = re.compile(r"""^ *+(?:- ++)?["']?[a-z_$][\w$./-]*+["']?:(?: |$)""", re.MULTILINE)


class _Facts(NamedTuple):
    """The note on a root."""

    source: Source
    reading: Reading | None
    """None for YAML."""
    lenient: bool
    """Whether the file's name allows what strict JSON does not."""
    damaged: bool
    """Whether it has been read as YAML for want of a name although it looks like broken JSON."""
    fault: UnreadableDocument | None = None
    """Why a template is no YAML."""


def _format(source: Source) -> str:
    named = _SUFFIXES.get(source.suffix)
    if named is None:
        # What opens like JSON is JSON: reading it as YAML would mend its faults.
        named = "toml" if _TOML.match(source.head) else "json" if _JSON.match(source.head) else "yaml"
    if named == "lines" and re.match(r"\s*+[{\[][ \t]*+\n", source.head):
        return "json"
    return "lines" if named == "json" and is_json_lines(source) else named


def _read_yaml(source: Source) -> Node:
    try:
        root = read_yaml(source)
    except UnreadableDocument as error:
        line = source.text[slice(*source.line_span(error.line))]
        if isinstance(error, LimitExceeded) or not (has_control_lines(source.text) or has_actions(line)):
            raise
        return _template(source, error.with_traceback(None))
    # To YAML, "{{ name }}" is a map whose key is a map.
    for node in root.walk() if has_actions(source.text) else ():
        if node.span and "key_type" in node.fields and source.text.startswith("{{", node.span[0] - 1):
            return _template(source, source.error("a value that starts with '{{' needs quotes", node.span[0]))
    return read_json(source) if root.kind == SCALAR and source.suffix not in _SUFFIXES else root


def _template(source: Source, fault: UnreadableDocument | None = None) -> Node:
    root = read_template(source)
    root.meta = _Facts(source, None, False, False, fault)
    return root


def _read(source: Source) -> Node:
    form = _format(source)
    if form in ("json", "lines"):
        root = read_json(source, packed=True, several=True) if form == "json" else read_json_lines(source, packed=True)
        reading: Reading | None = root.find_note(Reading)
        if form == "lines" and source.suffix == ".json" and reading and not reading.extension:
            reading = reading._replace(extension=("a second value", root.children[1].span or (0, 0)))
    elif form == "toml":
        root = read_toml(source)
        reading = root.note(Reading)
    else:
        root, reading = _read_yaml(source), None
        if root.kind == TEMPLATE:
            return root
    damaged = form == "yaml" and source.suffix not in _SUFFIXES and _DAMAGED_JSON.match(source.head)
    lenient = _SUFFIXES.get(source.suffix) == "lines" and form == "json"
    lenient = lenient or bool(_WITH_COMMENTS.search(source.name))
    root.meta = _Facts(source, reading, lenient, bool(damaged))
    return root


def _sniff(source: Source) -> float:
    form = _format(Source(source.head))
    if form in ("json", "lines"):
        return 0.55 if _JSON_VALUE.match(source.head) else 0.0
    if form == "yaml":
        lines = [line for line in source.head.split("\n") if line.strip() and not line.lstrip().startswith("#")]
        keys = len(_YAML_KEY.findall(source.head))
        if not _YAML.match(source.head) or keys < 2 or 3 * keys < len(lines):
            return 0.0
    try:
        if len(source.text) == len(source.head):
            (read_toml if form == "toml" else read_yaml)(source)
    except UnreadableDocument:
        return 0.0
    return 0.52


def _read_like(source: Source, original: Node) -> Node:
    """Read an edit as strictly as its original could be read, and as a template if that is one."""
    edited = _read(source)
    before, after = original.note(_Facts), edited.note(_Facts)
    if original.kind == TEMPLATE:
        return edited if edited.kind == TEMPLATE else _template(source)
    if after.fault:
        # A template can happen to be valid YAML. But an edit that makes a template of anything else has broken it.
        gained = has_control_lines(source.text) and not has_control_lines(before.source.text)
        if before.reading or not (gained and has_actions(before.source.text)):
            raise after.fault
    elif before.reading and before.reading.standard == "JSON" and after.damaged:
        raise source.error("expected '{' or '[' to open the JSON", line=1)
    elif not (before.lenient or after.lenient) and (fault := as_strict_as(before.reading, after.reading)):
        if original.kind != STREAM or _format(source) != "lines" or source.suffix == ".json":
            return fault
        return read_json_lines(source, lenient=False).replace(meta=after._replace(reading=Reading(False, None)))
    return edited


def _align(old: Node, new: Node) -> tuple[Node, Node]:
    before, after = old.note(_Facts), new.note(_Facts)
    if new.kind == TEMPLATE:
        if old.kind != TEMPLATE:
            template = _template(before.source)
            old = old.restated(
                kind=TEMPLATE, fields=template.fields, children=template.children, ordered=template.ordered
            )
        return without_rewrapped(old, new)
    if bool(before.reading and before.reading.packed) != bool(after.reading and after.reading.packed):
        old, new = unpacked(old), unpacked(new)
    if (old.kind == STREAM) != (new.kind == STREAM):
        old, new = _as_stream(old, new), _as_stream(new, old)
    return without_rewrapped(old, new)


def _as_stream(root: Node, other: Node) -> Node:
    if root.kind == STREAM:
        return root
    if root.kind == ARRAY and entries(other) and all(item.kind != ARRAY for item in other.children):
        # The documents were put into an array, or taken out of one.
        return root.replace(kind=STREAM, fields={**root.fields, "enclosed_in": "an array"})
    notes = [child for child in root.children if child.kind == "comment"]
    document = as_item(root.replace(children=entries(root)))
    return Node(STREAM, children=[document, *notes], span=root.span, weight=0)


def _is_number(value: object) -> bool:
    return isinstance(value, Decimal | Constant) and value is not Constant.NULL


def _grade(difference: Difference) -> Severity | None:
    if difference.node.kind == "comment" or difference.node.severity:
        return None
    if difference.field == "key_type":
        return Severity.MINOR
    if difference.field == VALUE:
        if _is_number(difference.before) and _is_number(difference.after):
            if isinstance(difference.before, Decimal) and isinstance(difference.after, Decimal):
                return Severity.MAJOR if Decimal(difference.before) == Decimal(difference.after) else Severity.CRITICAL
            return Severity.CRITICAL
        if set(_PLACEHOLDER.findall(show(difference.before))) != set(_PLACEHOLDER.findall(show(difference.after))):
            return Severity.CRITICAL
        if Doubtful in (type(difference.before), type(difference.after)):
            texts = show(difference.before), show(difference.after)
            if texts[0] == texts[1]:
                return Severity.MINOR
            return Severity.CRITICAL if all(text[-1:].isdigit() for text in texts) else Severity.MAJOR
    if difference.field or difference.renamed or difference.kind is ChangeKind.MOVED:
        return Severity.MAJOR
    kinds = {side.node.kind for side in (difference.old, difference.new) if side.node}
    return Severity.MAJOR if kinds <= {SCALAR, ACTION} else Severity.CRITICAL


def _validate(root: Node) -> Iterator[Breach]:
    facts = root.find_note(_Facts)
    if facts is None:
        return
    if root.kind == TEMPLATE:
        yield from unbalanced(root, facts.source.text)
        if fault := facts.fault:
            message = f"it is read as a template, since it is no YAML: {fault.reason}"
            yield Breach("plain-yaml", message, root, warning=True, span=facts.source.line_span(fault.line), about="")
        return
    yield from repeated_keys(root)
    if facts.reading and facts.reading.extension and facts.reading.standard == "JSON" and not facts.lenient:
        what, span = facts.reading.extension
        yield Breach("strict-json", f"strict JSON does not allow {what}", root, warning=True, span=span, about="")
    if "$" in facts.source.text and "$ref" in facts.source.text:  # the search for one character is many times faster
        for document in entries(root) if root.kind == STREAM else [root]:
            yield from _dangling(document)


def _dangling(document: Node) -> Iterator[Breach]:
    steps: dict[Node, dict[str | None, Node]] = {}

    def resolves(pointer: str) -> bool:
        node = document
        for step in unquote(pointer).split("/")[1:]:
            if node not in steps:
                below = enumerate(entries(node))
                steps[node] = {str(n) if node.kind == ARRAY else child.name: child for n, child in below}
            if (child := steps[node].get(step.replace("~1", "/").replace("~0", "~"))) is None:
                return False
            node = child
        return True

    stack = [document]
    while stack:
        node = stack.pop()
        target = node.fields.get(VALUE)
        if node.name == "$ref" and isinstance(target, str) and target.startswith("#/") and not resolves(target):
            yield Breach("ref-resolves", f"the $ref {target!r} names nothing", node)
        if type(own := as_original(node)) is not Packed or '"$ref"' in str(own.content):
            stack.extend(reversed(node.children))


def _has_seams(node: Node) -> bool:
    if facts := node.find_note(_Facts):
        is_json = facts.reading and facts.reading.standard == "JSON"
        if not (is_json or (facts.reading is None and is_self_contained(facts.source.text))):
            return False
    return node.kind in (OBJECT, ARRAY, STREAM)


def _completed(root: Node, original: Node, excerpt: Excerpt) -> bool:
    before, after = (node.note(_Facts).reading for node in (original, root))
    return (before and before.packed) == (after and after.packed) and fits_together(root, excerpt)


DOMAIN = Format(
    "json",
    _read,
    grade=_grade,
    review=(fold_aliases, fold_comments),
    sniff=_sniff,
    validate=_validate,
    like=_read_like,
    align=_align,
    seams=Seams(within=_has_seams, at=is_seam, complete=_completed),
    layout_characters="\x1e",
)
