"""Reads a Dockerfile into stages and instructions."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import Any

from docfidelity.core import (
    FREE,
    VALUE,
    Breach,
    Line,
    Node,
    Range,
    Severity,
    Source,
    Tokens,
    opaque,
    read_once,
    squeeze,
)
from docfidelity.domains.docker import settings
from docfidelity.domains.docker.lines import Joined, expansion, instructions, variables, word_pattern, words
from docfidelity.readers.data import entries, with_comments
from docfidelity.readers.syntax import Word, shell_words

ROOT = "dockerfile"
_COMMANDS = frozenset({"run", "cmd", "entrypoint", "shell", "healthcheck"})
_PLAIN = frozenset({"user", "workdir", "stopsignal", "maintainer"})
KEYWORDS = settings.KINDS | _COMMANDS | _PLAIN | {"from", "copy", "add", "onbuild"}
_SEVERITIES = {"maintainer": Severity.MINOR} | dict.fromkeys(("user", "entrypoint", "cmd"), Severity.CRITICAL)

_DIRECTIVE = re.compile(r"\s*+#\s*+(syntax|escape|check)\s*+=\s*+(.+)", re.IGNORECASE)
_KEYWORD = re.compile(r"\s*+(\S*+)\s*+")
_STRING = re.compile(r'"(?>[^"\\]++|\\.)*+"')
_EXEC_PART = re.compile(rf"{_STRING.pattern}|[\[\],]")
_PART = r"(?>\$\{[^}]*+\}?|[^%s])*+"
_IMAGE = re.compile(rf"(?P<image>(?>{_PART % '/@'}/)*+{_PART % ':@'})(?::(?P<tag>{_PART % '@'}))?(?:@(?P<digest>.*))?")
_HEREDOC = re.compile(r"""(\d*+<<-?)\s*+(["']?)([^\s<"']++)\2""")
_OTHER_SHELL = re.compile(
    r'^[ \t]*+(?:FROM\s.*(?:windows|nanoserver)|SHELL\s*+\[(?!.*["/](?:ba|a|da|k|z)?sh"))', re.IGNORECASE | re.MULTILINE
)
# The lines of such a script are not all shell words.
_NOT_WORDS = re.compile(r"""\A#!|<<|#[^\n"'#\\]*+["'\\]""")


def read(source: Source) -> Node:
    return _Reader(source).document()


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._lines: Iterator[Line] = source.lines()
        self._escape = "\\"
        self._posix = not _OTHER_SHELL.search(source.text)

    def document(self) -> Node:
        top = self._directives()
        holder = top
        comments: list[tuple[str, Range]] = []
        for line in instructions(self._lines, self._escape, comments):
            for node in self._known(line):
                if node.kind == "stage":
                    top.append(node)
                    node.children = holder = []
                else:
                    holder.append(node)
        needed: set[str] = set()
        for node in reversed(top):
            if node.kind == "stage":
                _stretch(node)
                needed.update(*(variables(node.fields.get(part, "")) for part in ("image", "tag", "digest")))
            elif node.kind == "arg" and node.fields.get("name") in needed:
                node.severity = Severity.CRITICAL
                needed |= variables(node.fields.get(VALUE, ""))
        root = Node(ROOT, children=top, span=(0, len(self._source.text)), weight=0)
        return with_comments(root, self._source, comments)

    def _directives(self) -> list[Node]:
        nodes = []
        for line in self._lines:
            if not (match := _DIRECTIVE.fullmatch(line.text.rstrip())):
                self._lines = chain([line], self._lines)
                break
            name, spans = match[1].lower(), {VALUE: (line.start + match.start(2), line.start + match.end(2))}
            if name == "escape":
                if match[2] not in ("\\", "`"):
                    raise self._source.error("the escape character must be \\ or `", line.start)
                self._escape = match[2]
            nodes.append(Node("directive", {"name": name, VALUE: match[2]}, (), line.span, spans, "name", lane=FREE))
        return nodes

    def _known(self, line: Joined) -> list[Node]:
        """A here-document takes further lines, and the nodes of other instructions are finished later."""
        head = _KEYWORD.match(line.text)
        if "<<" in line.text or not head or head[1].lower() not in (*_COMMANDS, "copy", "add"):
            return self._instruction(line, 0)
        start, end = line.span(0, len(line.text))
        key = self._source.text[start:end], line.text, self._escape, self._posix
        return read_once(key, start, self._instruction, line, 0)

    def _instruction(self, line: Joined, start: int) -> list[Node]:
        text = line.text
        head = _KEYWORD.match(text, start)
        assert head
        kind, span = head[1].lower(), line.span(head.start(1), len(text))
        if kind not in KEYWORDS or head.end() == len(text) or (kind == "onbuild" and start):
            return [opaque(text[start:], span)]
        if kind == "onbuild":
            node = Node(kind, children=self._instruction(line, head.end()), span=span, weight=0)
            return [_stretch(node)]
        node = Node(kind, {}, span=span, spans={}, severity=_SEVERITIES.get(kind))
        if kind in settings.KINDS and (entries := self._settings(kind, line, head.end())):
            for one in entries:
                # A setting that is alone on its line stands and falls with its keyword.
                one.span, one.meta = span if len(entries) == 1 else one.span, span
            return entries
        at = head.end() if kind in _PLAIN else self._flags(node, line, head.end())
        rest = line.span(at, len(text))
        if kind in _COMMANDS:
            self._command(node, line, at)
        elif kind in ("copy", "add"):
            self._copy(node, line, at)
        elif kind != "from" or not self._from(node, line, at):
            value = text[at:]
            _set(node, VALUE, squeeze(value) if kind == "maintainer" else expansion(value, self._escape), rest)
        return [node]

    def _settings(self, kind: str, line: Joined, at: int) -> list[Node] | None:
        if kind not in ("expose", "volume"):
            return settings.pairs(kind, line, at, self._escape)
        listed = _listed(line.text, at) if kind == "volume" else None
        return settings.members(kind, line, listed or _split(line.text, at), self._escape)

    def _flags(self, node: Node, line: Joined, at: int) -> int:
        flags: dict[str, list[tuple[str, Range]]] = {}
        for match in word_pattern(self._escape).finditer(line.text, at):
            if not match[0].startswith("--"):
                at = match.start()
                break
            name, equals, written = match[0].partition("=")
            value = expansion(written, self._escape) if equals else "true"
            if name == "--from" and re.fullmatch(r"[\w.-]++", value):
                value = value.lower()
            options = value.split(",")
            if name == "--mount" and len({option.partition("=")[0] for option in options}) == len(options):
                value = ",".join(sorted(options))
            flags.setdefault(name, []).append((value, line.span(*match.span())))
            at = match.end()
        for name, uses in flags.items():
            values = [value for value, _ in uses]
            # The patterns of --exclude can undo each other.
            several = tuple(sorted(values) if name == "--mount" else values)
            _set(node, name, values[0] if len(uses) == 1 else several, (uses[0][1][0], uses[-1][1][1]))
        return at

    def _from(self, node: Node, line: Joined, at: int) -> bool:
        node.kind, node.key = "stage", "name"
        written = _split(line.text, at)
        if not (len(written) == 1 or (len(written) == 3 and written[1].text.lower() == "as")):
            return False
        image = written[0]
        quoted = image.text[0] == image.text[-1] == '"' and len(image.text) > 1
        parts = _IMAGE.fullmatch(line.text, image.start + quoted, image.end - quoted)
        if not parts:
            return False
        for name, part in parts.groupdict().items():
            if part is not None:
                _set(node, name, expansion(part, self._escape), line.span(*parts.span(name)))
        if len(written) == 3:
            _set(node, "name", written[2].text.lower(), line.span(written[2].start, written[2].end))
        return True

    def _command(self, node: Node, line: Joined, at: int) -> None:
        text = line.text
        if node.kind == "healthcheck" and (head := _KEYWORD.match(text, at)):
            _set(node, "type", head[1].upper(), line.span(*head.span(1)))
            at = head.end()
        if _listed(text, at) is not None:
            written = [
                Word(
                    json.dumps(json.loads(part[0]), ensure_ascii=False) if part[0][0] == '"' else part[0], *part.span()
                )
                for part in _EXEC_PART.finditer(text, at)
            ]
        else:
            # To cmd and PowerShell a backslash is plain, and to cmd so is a single quote.
            written = shell_words(text, at) if self._posix else _with_gaps(line, words(text, at, "`"))
            if node.kind == "run" and "<<" in text:
                written = self._redirections(node, line, at, written)
        if written:
            _set_words(node, "command", line, written)

    def _redirections(self, node: Node, line: Joined, at: int, written: list[Word]) -> list[Word]:
        marks = self._heredoc_marks(line.text, at)
        script = self._posix and len(marks) == 1 and marks[0].span() == (at, len(line.text))
        for mark in marks:
            self._heredoc(node, mark, script=script)
        starts = {mark.start(): mark for mark in marks}
        kept: list[Word] = []
        for word in written:
            if word.start in starts:
                kept.append(Word(_anonymous(starts[word.start]), *starts[word.start].span()))
            elif not kept or word.end > kept[-1].end:
                kept.append(word)
        return kept

    def _copy(self, node: Node, line: Joined, at: int) -> None:
        listed = _listed(line.text, at)
        paths = [word._replace(text=expansion(word.text, self._escape)) for word in listed or _split(line.text, at)]
        marks = [] if listed else self._heredoc_marks(line.text, at)
        for mark in marks:
            self._heredoc(node, mark, script=False)
        if len(marks) == 1 and len(paths) == 2 and not paths[1].text.endswith(("/", ".")):
            paths[0] = paths[0]._replace(text=_anonymous(marks[0])) if marks[0].start() == at else paths[0]
        elif marks:
            # In a directory, the delimiter is the name of the file.
            written = {mark.start(): mark[0] for mark in marks}
            paths = [word._replace(text=written.get(word.start, word.text)) for word in paths]
        if paths:
            *sources, last = paths
            if sources:
                _set_words(node, "sources", line, sources)
            _set(node, "destination", last.text, line.span(last.start, last.end))

    def _heredoc_marks(self, text: str, at: int) -> list[re.Match[str]]:
        marks = []
        for word, following in pairwise([*words(text, at, "\\"), Word("", len(text), len(text))]):
            # A shift in arithmetic has spaces too.
            spaced = word.text in ("<<", "<<-") and "((" not in text
            if mark := _HEREDOC.fullmatch(text, word.start, following.end if spaced else word.end):
                marks.append(mark)
        return marks

    def _heredoc(self, node: Node, mark: re.Match[str], *, script: bool) -> None:
        assert node.span and isinstance(node.fields, dict)
        body: list[Word] = []
        start = end = min(node.span[1] + 1, len(self._source.text))
        for line in self._lines:
            text, end = line.text.lstrip("\t") if mark[1].endswith("-") else line.text, line.end
            if text == mark[3]:
                break
            body.append(Word(text, line.end - len(text), line.end))
        else:
            node.fields["unclosed"] = mark[3]
        start = body[0].start if body else start
        stop = body[-1].end if body else start
        is_command = script and not _NOT_WORDS.search(self._source.text[start:stop])
        parts = shell_words(self._source.text, start, stop) if is_command else body
        value = Tokens([part.text for part in parts], [part.span for part in parts])
        child = Node("heredoc", {VALUE: value}, span=(start, max(start, end)), spans={VALUE: (start, stop)}, weight=0)
        # The builder takes a here-document with its carriage returns, and the shell stumbles on them.
        if body and "\r" in self._source.decoded.text[self._source.to_raw(start) : self._source.to_raw(stop + 1)]:
            child.children = [Node("line_ends", {VALUE: "CRLF"}, span=(stop, stop), severity=Severity.CRITICAL)]
        node.children = [*node.children, child]
        _stretch(node)


def _with_gaps(line: Joined, written: list[Word]) -> list[Word]:
    """Add the white space between words that is not one space, unless a continuation lies in it. cmd passes it on."""
    gaps = (Word(line.text[a.end : b.start], a.end, b.start) for a, b in pairwise(written))
    wide = [gap for gap in gaps if gap.text != " " and not any(gap.start <= at <= gap.end for at in line.starts)]
    return sorted([*written, *wide], key=lambda word: word.start)


def _anonymous(mark: re.Match[str]) -> str:
    return mark[1].removesuffix("-") + ("'EOF'" if mark[2] or "\\" in mark[3] else "EOF")


def _split(text: str, at: int) -> list[Word]:
    return [Word(match[0], at + match.start(), at + match.end()) for match in re.finditer(r"\S++", text[at:])]


def _listed(text: str, at: int) -> list[Word] | None:
    """Return the strings of a JSON list, or None if the text is anything else."""
    if not text.startswith("[", at) or _STRING.sub("", text[at + 1 :]).strip(", \t") != "]":
        return None
    try:
        items = json.loads(text[at:])
    except ValueError:
        return None
    return [Word(item, *match.span()) for item, match in zip(items, _STRING.finditer(text, at), strict=True)]


def _set(node: Node, field: str, value: Any, span: Range) -> None:
    assert isinstance(node.fields, dict) and isinstance(node.spans, dict)
    node.fields[field], node.spans[field] = value, span


def _set_words(node: Node, field: str, line: Joined, written: Sequence[Word]) -> None:
    value = Tokens([word.text for word in written], lambda: [line.span(word.start, word.end) for word in written])
    _set(node, field, value, line.span(written[0].start, written[-1].end))


def _stretch(node: Node) -> Node:
    if node.span and node.children and (last := node.children[-1].span):
        node.span = node.span[0], max(node.span[1], last[1])
    return node


def validate(root: Node) -> Iterator[Breach]:
    names: set[str] = set()
    stages = 0
    for top in entries(root):
        if top.kind not in ("stage", "arg", "directive", "opaque"):
            yield Breach("from-first", f"{top.kind.upper()} comes before the first FROM", top)
        if top.kind == "stage" and (name := top.fields.get("name")):
            if name in names:
                yield Breach("unique-stages", f"two stages are named {name}", top)
            names.add(name)
        for node in top.walk():
            if node.kind == "opaque":
                word = node.fields[VALUE].partition(" ")[0][:40]
                fault = "lacks its arguments" if word.lower() in KEYWORDS else "is no instruction"
                yield Breach("known-instruction", f"{word!r} {fault}", node)
            if delimiter := node.fields.get("unclosed"):
                yield Breach("heredoc-ends", f"the here-document {delimiter} never ends", node)
            index = node.fields.get("--from")
            if isinstance(index, str) and re.fullmatch("[0-9]{1,9}", index) and int(index) >= stages:
                yield Breach("earlier-stage", f"--from={index} names no earlier stage", node)
        stages += top.kind == "stage"
