"""Reads gettext catalogues. polib and Babel leave escapes undecoded, mend broken strings and give no places."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from docfidelity.core import VALUE, Node, Range, Source, comment, invalid, read_once, squeeze
from docfidelity.readers.syntax import LAYOUT

BAD_ESCAPE = "⟦\\"
"""Opens an escape that C does not have. Read as it stands, it would equal the text with its backslash doubled."""

_STRING = r'"(?>[^"\\\n]++|\\.)*+"'
_KEYWORD = r"msgctxt|msgid_plural|msgid|msgstr(?:[ \t]*+\[[ \t]*+[0-9]{1,4}[ \t]*+\])?|domain"


def _statement(group: str, prefix: str) -> str:
    gap = rf"(?:\s*+{prefix})?[ \t]*+" if prefix else r"\s*+"
    return rf"{prefix}[ \t]*+(?P<{group}>{_KEYWORD})(?P<{group}_strings>(?>{gap}{_STRING})++)"


_TOKEN = re.compile(
    r"\s*+(?P<all>"
    + "|".join((_statement("live", ""), _statement("previous", r"\#~?[ ]?\|"), _statement("obsolete", r"\#~")))
    + r"|\#(?P<mark>[.:,=]?)(?P<words>.*)|.+)"
)
_ON_THE_LINE = re.compile(r'[ \t]++"')
_FORM = re.compile(r"([0-9]+)")
_PIECE = re.compile(_STRING)
_ESCAPES = re.compile(r"(?:\\(?:[0-7]{1,3}|x[0-9a-fA-F]{1,2}))+|\\(.)")
_UNIT = re.compile(r"\\(?:[0-7]{1,3}|x[0-9a-fA-F]{1,2}|.)|:|[^\\:]+")
_LETTERS = dict(zip("ntrabfv\\\"'?", "\n\t\r\a\b\f\v\\\"'?", strict=True))
_NOTES = {"": "comment", ".": "extracted", ":": "references", ",": "flags", "=": "flags"}
_REFERENCE = re.compile(r"(?>\u2068[^\u2069]*+\u2069|\S)++")
_TERM = re.compile(r"\w+|[!=<>]=|&&|\|\||\S")


def read_po(source: Source) -> Node:
    entries = []
    for tokens in _groups(source.text):
        start = tokens[0].start()  # with the white space before it, which a file's first entry may lack
        key = source.text[start : tokens[-1].end()], start == 0, source.decoded.encoding
        entries.append(read_once(key, start, _entry, source, tokens))
    return Node("catalogue", {}, entries, (0, len(source.text)), weight=0, ordered=False)


def _keyword(token: re.Match[str]) -> str | None:
    return token["live"] or token["obsolete"]


def _groups(text: str) -> Iterator[list[re.Match[str]]]:
    """Yield the tokens of each entry: its comments, its key, then its translations."""
    tokens: list[re.Match[str]] = []
    keyed = complete = False
    for token in _TOKEN.finditer(text.rstrip()):
        keyword = _keyword(token) or ""
        opens = keyword in ("msgctxt", "msgid", "domain")
        detached = text.count("\n", token.start(), token.start("all")) > 1
        unknown = not keyword and not token["previous"] and token["mark"] is None
        if (complete and not keyword.startswith("msgstr") and (detached or not unknown)) or (keyed and opens):
            yield tokens
            tokens, keyed, complete = [], False, False
        tokens.append(token)
        keyed = keyed or keyword == "msgid"
        complete = complete or keyword.startswith(("msgstr", "domain")) or (unknown and detached)
    if tokens:
        yield tokens


def _entry(source: Source, tokens: list[re.Match[str]]) -> Node:
    span = tokens[0].start("all"), tokens[-1].end()
    fields: dict[str, Any] = {}
    notes: dict[str, list[str]] = {}
    for token in tokens:
        if token["mark"] is not None:
            notes.setdefault(_NOTES[token["mark"]], []).append(token["words"])
            continue
        name, group = _field(token)
        if not name or name in fields:
            return invalid(f"{name} stands twice in one entry" if name else _fault(token["all"]), token.span("all"))
        fields[name] = _unquoted(token[group], source)
        if token["obsolete"]:
            fields["obsolete"] = True
    if not fields:
        return comment(" ".join(token["all"][1:] for token in tokens), span)
    if fault := _incomplete(fields, tokens):
        return invalid(fault, span)
    if flaw := _flaw(source.text, tokens):
        fields[LAYOUT] = flaw
    for name, lines in notes.items():
        fields[name] = _note(name, lines) or None
    spans = partial(_spans, source.text, [token.start() for token in tokens])
    if "domain" in fields:
        return Node("domain", fields, span=span, spans=spans, lane="domain")
    if fields["msgid"] == "" and not fields.keys() & {"msgctxt", "msgid_plural", "obsolete"} and "msgstr" in fields:
        del fields["msgid"], fields["msgstr"]
        strings = next(token for token in tokens if token["live"] == "msgstr").span("live_strings")
        return Node("header", fields, list(_header(source, strings)), span, spans, weight=0.1, ordered=False)
    return Node(
        "entry", fields, span=span, spans=spans, key=("msgctxt", "msgid"), weight=0.1 if "obsolete" in fields else 1
    )


def _field(token: re.Match[str]) -> tuple[str, str]:
    """Return a statement's field, and the group that holds its strings."""
    for group in ("live", "obsolete", "previous"):
        if name := token[group]:
            if name.endswith("]"):
                name = f"msgstr.{int(name[name.index('[') + 1 : -1])}"
            return f"previous_{name}" if group == "previous" else name, f"{group}_strings"
    return "", ""


def _flaw(text: str, tokens: list[re.Match[str]]) -> str | None:
    """Name what gettext or polib refuses in an entry that is clear all the same."""
    forms = [int(form[1]) for token in tokens if (form := _FORM.search(token["live"] or ""))]
    if forms != sorted(forms):
        return "plural forms out of their order"
    started = False
    for token in tokens:
        if token["live"]:
            if token.start() and text.find("\n", token.start(), token.start("all")) < 0:
                return "a keyword that does not start its line"
            if not _ON_THE_LINE.match(token["live_strings"]):
                return "a keyword with no space and string after it"
            started = True
        elif started and token["mark"] is not None:
            return "a comment between its keywords"
        elif token["mark"] is not None and token["words"][:1].strip(" \t#~|"):
            return "a comment with no space after its mark"
    return None


def _fault(line: str) -> str:
    if re.match(rf'(?:{_KEYWORD})?\s*"', line):
        return "a string that belongs to no keyword" if _PIECE.match(line) else "a string is not closed on its line"
    return f"neither a keyword, a string nor a comment: {line[:40]}"


def _incomplete(fields: dict[str, Any], tokens: list[re.Match[str]]) -> str | None:
    if "domain" in fields:
        return None
    if "msgid" not in fields:
        return "an entry has no msgid"
    if not any(name.startswith("msgstr") for name in fields):
        return "an entry has no msgstr"
    if "obsolete" in fields and any(token["live"] for token in tokens):
        return "only a part of an entry is marked obsolete"
    return None


def _note(name: str, lines: list[str]) -> str | frozenset[str]:
    if name == "flags":
        return frozenset(filter(None, map(squeeze, ",".join(lines).split(","))))
    return frozenset(_REFERENCE.findall(" ".join(lines))) if name == "references" else squeeze(" ".join(lines))


def _spans(text: str, starts: list[int]) -> dict[str, Range]:
    spans: dict[str, Range] = {}
    for token in filter(None, (_TOKEN.match(text, start) for start in starts)):
        if token["mark"] is None:
            name, group = _field(token)
            spans[name] = text.index('"', token.start(group)), token.end()
        else:
            name = _NOTES[token["mark"]]
            spans[name] = spans.get(name, token.span("all"))[0], token.end()
    return spans


def _unquoted(strings: str, source: Source) -> str:
    pieces = [piece[1:-1] for piece in _PIECE.findall(strings)]
    if "\\" not in strings:
        return "".join(pieces)
    text = "".join([_ESCAPES.sub(_unescape, piece) for piece in pieces])
    # Numeric escapes are bytes in the catalogue's encoding, and one character's may lie in two pieces.
    return re.sub("[\udc80-\udcff]+", partial(_decode, source.decoded.encoding), text)


def _unescape(match: re.Match[str]) -> str:
    if match[1]:
        return _LETTERS.get(match[1]) or f"{BAD_ESCAPE}{match[1]}⟧"
    codes = (int(code[1:], 16) if code[0] == "x" else int(code, 8) % 256 for code in match[0].split("\\")[1:])
    return bytes(codes).decode("ascii", "surrogateescape")


def _decode(encoding: str, match: re.Match[str]) -> str:
    data = match[0].encode("ascii", "surrogateescape")
    try:
        return data.decode("utf-8" if encoding.startswith("utf") else encoding)
    except UnicodeDecodeError:
        return data.decode("latin-1")


def _header(source: Source, strings: Range) -> Iterator[Node]:
    """Yield the header's fields. One may wrap over pieces, and a piece may hold several."""
    text = source.text
    line: list[re.Match[str]] = []
    for piece in _PIECE.finditer(text, *strings):
        for unit in _UNIT.finditer(text, piece.start() + 1, piece.end() - 1):
            line.append(unit)
            if unit[0] in ("\\n", "\\012", "\\12", "\\x0a", "\\x0A"):
                yield from _header_field(source, line)
                line = []
    yield from _header_field(source, line)


def _header_field(source: Source, units: list[re.Match[str]]) -> Iterator[Node]:
    if not (line := _unquoted('"' + "".join(unit[0] for unit in units) + '"', source).strip()):
        return
    start, end = units[0].start(), units[-1].end()
    colon = next((n for n, unit in enumerate(units) if unit[0] == ":"), -1)
    spans = {VALUE: (units[colon].end() if colon >= 0 else start, end)}
    if source.text[start - 1] == source.text[end] == '"':
        start, end = start - 1, end + 1
    name, _, value = (part.strip() for part in (line.partition(":") if colon >= 0 else ("text", "", line)))
    if name.lower() == "plural-forms":
        value = _plural_rule(value)
    elif name.lower() == "content-type":
        value = value.lower().replace("; ", ";")
    yield Node("field", {VALUE: value}, span=(start, end), spans=spans, name=name, weight=0)


def _plural_rule(text: str) -> str:
    """Return the rule's tokens in one spacing. It is a C expression, and is never evaluated."""
    parts = []
    for part in filter(str.strip, text.split(";")):
        terms = _TERM.findall(part)
        if terms[1:3] == ["=", "("] and _closing(terms) == len(terms) - 1:
            terms = [*terms[:2], *terms[3:-1]]
        parts.append(" ".join(terms).replace(" = ", "=").replace("( ", "(").replace(" )", ")"))
    return "; ".join(parts)


def _closing(terms: list[str]) -> int | None:
    depth = 0
    for n, term in enumerate(terms):
        depth += (term == "(") - (term == ")")
        if term == ")" and not depth:
            return n
    return None
