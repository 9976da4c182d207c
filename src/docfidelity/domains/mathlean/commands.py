"""Cuts a file into commands, names the parts of declarations, and nests namespaces and sections."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from docfidelity.core import Node, Range, Source, comment, read_once, squeeze
from docfidelity.domains.mathlean.layout import BINDINGS, Item, goes_on, laid_out
from docfidelity.domains.mathlean.tokens import CLOSERS, CLOSING, Word, is_lean_3, word_set, words
from docfidelity.readers.syntax import packed_field

_DECLARATIONS = word_set(
    "theorem lemma def definition abbrev abbreviation instance example axiom opaque structure class"
)
_DECLARATIONS |= word_set("inductive coinductive constant irreducible_def")
SCOPES = word_set("namespace section mutual")
_MODIFIERS = word_set("private protected public noncomputable unsafe partial nonrec meta local scoped")
# These start a command on any line. The rest also occur within one, so they start another only at its column.
_ANYWHERE = (_DECLARATIONS - {"constant"}) | SCOPES | word_set("end import variable variables universe universes")
_ANYWHERE |= {"deriving instance"}
_AT_MARGIN = _MODIFIERS | word_set(
    "@ open export set_option attribute notation infix infixl infixr prefix postfix syntax"
)
_AT_MARGIN |= word_set(
    "macro macro_rules elab elab_rules declare_syntax_cat alias include omit initialize run_cmd constant"
)
_AT_MARGIN |= word_set("notation3 add_decl_doc assert_not_exists open_locale parameter parameters library_note simproc")
_AT_MARGIN |= word_set("builtin_initialize initialize_simps_projections register_option unif_hint proof_wanted reserve")


def read(source: Source) -> Node:
    old = is_lean_3(source)
    scopes = _Scopes(source)
    for code, remarks, fault in _commands(words(source, old=old), old):
        inside = [word for word in remarks if code and (word.start < code[-1].end or not word.first)]
        if code:
            head, end = code[0], max([code[-1].end, *(word.end for word in inside[-1:])])
            key = source.text[head.start : end], head.column, head.first, head.spaced, len(inside), old
            node = read_once(key, head.start, _commented, code, inside, end, old)
            scopes.add(node.replace(meta=fault) if fault else node)
        for word in remarks[len(inside) :]:
            scopes.add(_comment(word))
    return scopes.finish()


class _Scopes:
    """`namespace A.B` opens two scopes, and `end A.B` closes two."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._open = [Node("document", span=(0, len(source.text)), weight=0)]
        self._members: list[list[Node]] = [[]]

    def add(self, node: Node) -> None:
        if node.kind == "end":
            self._members[-1] += node.children
            for name in reversed(_components(node)):
                if len(self._open) > 1:
                    self._close(node, name)
                else:
                    self._members[-1].append(node.replace(fields={**node.fields, "name": name or None}, children=()))
        elif node.kind in SCOPES:
            for name in _components(node):
                self._source.check_depth(len(self._open), node.span[0] if node.span else None)
                scope = node.replace(fields={**node.fields, "name": name or None}, key="name" if name else None)
                self._members[-1].append(scope)
                self._open.append(scope)
                self._members.append([])
            self._members[-1] += node.children
        else:
            self._members[-1].append(node)

    def _close(self, end: Node | None, name: str = "") -> None:
        scope, children = self._open.pop(), self._members.pop()
        last = end or (children[-1] if children else scope)
        assert scope.span and last.span
        scope.children, scope.span = children, (scope.span[0], last.span[1])
        if end is None or name != (scope.fields["name"] or ""):
            scope.fields = {**scope.fields, "end": name if end else False}
            scope.spans = {**scope.field_spans(), "end": last.span if end else (last.span[1], last.span[1])}

    def finish(self) -> Node:
        while len(self._open) > 1:
            self._close(None)
        return self._open[0].replace(children=self._members[0])


def _components(node: Node) -> list[str]:
    name: str = node.fields.get("name", "")
    return [name] if "«" in name or " " in name else name.split(".")


def _comment(word: Word) -> Node:
    node = comment(_prose(word), word.span, lane="comments")
    if word.text.startswith("/-!"):
        node.fields = {**node.fields, "of": "module"}
    return node


def _inner_comment(word: Word, code: list[Word]) -> Node:
    """A docstring within a command belongs to the field or constructor that follows it."""
    node = _comment(word)
    if word.kind == "doc":
        at = bisect(code, word.start, key=lambda one: one.start)
        name = next((one.text for one in code[at : at + 4] if one.kind == "name"), "")
        node.fields, node.spans, node.derived = {**node.fields, "of": name}, {"of": word.span}, {"of": "declaration"}
    return node


def _prose(word: Word) -> str:
    return word.text[2:] if word.text.startswith("--") else word.text[2:-2].lstrip("-!")


def _commented(code: list[Word], comments: list[Word], end: int, old: bool) -> Node:
    node = _command(code, old)
    node.children, node.span = [_inner_comment(word, code) for word in comments] or (), (code[0].start, end)
    return node


def _commands(stream: Iterable[Word], old: bool) -> Iterator[tuple[list[Word], list[Word], Word | None]]:
    """Yield the words of each command, the comments in and after it, and a bracket of it that has no partner."""
    code: list[Word] = []
    remarks: list[Word] = []
    opened: list[Word] = []
    fault, keyword = None, ""
    in_preamble = False  # only a docstring, attributes and modifiers so far
    indented = not old  # whether every line that continued the command was, so that one at the margin is another
    for word in stream:
        text = word.text
        may_start = code and not in_preamble and (word.first or code[-1].text == "in")
        if word.kind != "comment" and (not code or (may_start and _starts(word, code, opened, keyword, indented))):
            yield code, remarks, fault or _unclosed(opened)
            code, remarks, opened, fault, in_preamble = [], [], [], None, True
            indented = not old
        if word.kind == "comment" or (word.kind == "doc" and code):
            remarks.append(word)
            continue
        if not (word.column or in_preamble or text == "|"):
            indented = False
        if in_preamble and not opened and not (word.kind == "doc" or text in _MODIFIERS or text in ("@", "[")):
            in_preamble, keyword = False, text
        code.append(word)
        if text in CLOSERS or (old and text in ("begin", "match")):
            opened.append(word)
        elif text in CLOSING or (old and text == "end" and opened):
            closes = opened and CLOSERS.get(opened.pop().text, "end") == text
            fault = fault or (None if closes else word)
    yield code, remarks, fault or _unclosed(opened)


def _unclosed(opened: list[Word]) -> Word | None:
    return opened[-1] if opened else None


def _starts(word: Word, code: list[Word], opened: list[Word], keyword: str, indented: bool) -> bool:
    text = word.text
    at_margin = word.column <= code[0].column
    if opened:  # a bracket that is never closed spoils only its own command
        return word.column == 0 and text in _DECLARATIONS
    if text in _ANYWHERE:
        return code[-1].text != "class"
    if not word.first:
        return False
    if keyword in SCOPES or keyword == "end" or (at_margin and keyword == "import"):
        return True
    if indented and not word.column and word.kind == "name" and not goes_on(code[-1], word):
        return code[-1].text not in _ANYWHERE  # a command that an import defines
    return at_margin and (word.kind == "doc" or text in _AT_MARGIN or (text[0] == "#" and word.kind == "name"))


class _Parts:
    def __init__(self) -> None:
        self.fields: dict[str, Any] = {}
        self.spans: dict[str, Range] = {}

    def text(self, field: str, part: Sequence[Word], value: str | None = None) -> None:
        if part:
            self.fields[field] = " ".join([word.text for word in part]) if value is None else value
            self.spans[field] = part[0].start, part[-1].end

    def items(self, field: str, items: Sequence[Item]) -> None:
        if items:
            self.fields[field], self.spans[field] = packed_field(items), (items[0][1], items[-1][2])


def _command(code: list[Word], old: bool) -> Node:
    parts, at = _Parts(), int(code[0].kind == "doc")
    parts.text("doc", code[:at], squeeze(_prose(code[0])))
    attributes: list[Word] = []
    modifiers: list[Word] = []
    while at < len(code) - 1 and (code[at].text in _MODIFIERS or (code[at].text, code[at + 1].text) == ("@", "[")):
        stop = at + 1 if code[at].text != "@" else _group_end(code, at + 1)
        (attributes if code[at].text == "@" else modifiers).extend(code[at:stop])
        at = stop
    parts.text(
        "attributes", attributes, " ".join(word.text for word in attributes).replace("@ [ ", "@[").replace(" ]", "]")
    )
    parts.text("modifiers", modifiers)
    head, rest = code[at : at + 1], code[at + 1 :]
    keyword = head[0].text if head else ""
    if keyword in _DECLARATIONS:
        _declaration(parts, head, rest, old)
        return Node("declaration", parts.fields, spans=parts.spans, key="name")
    if keyword in SCOPES or keyword in ("end", "import"):
        parts.text("name", rest)
        return Node(keyword, parts.fields, spans=parts.spans, key="name", weight=0 if keyword in SCOPES else 1)
    parts.text("keyword", head)
    parts.items("arguments", _binders(laid_out(rest, old=old)) if keyword == "variable" else laid_out(rest, old=old))
    return Node("command", parts.fields, spans=parts.spans)


def _group_end(code: Sequence[Word], at: int) -> int:
    depth = 0
    for n in range(at, len(code)):
        if not (depth := depth + (code[n].text in CLOSERS) - (code[n].text in CLOSING)):
            return n + 1
    return len(code)


def _declaration(parts: _Parts, head: list[Word], rest: list[Word], old: bool) -> None:
    if rest and head[0].text == "class" and rest[0].text in ("inductive", "abbrev"):
        head, rest = [*head, rest[0]], rest[1:]
    parts.text("kind", head)
    at = _group_end(rest, 0) if [word.text for word in rest[:2]] == ["(", "priority"] else 0
    parts.text("priority", rest[:at])
    if rest[at:] and rest[at].kind == "name" and head[0].text != "example":
        parts.text("name", rest[at : at + 1])
        at += 1
    rest = rest[at:]
    colon, body = _divisions(rest)
    # Columns count from the start of the line, so each part can be laid out by itself.
    parts.items("binders", _binders(laid_out(rest[:colon], old=old)))
    statement = laid_out(rest[colon:body], old=old)
    parts.items("statement", statement[1:] or statement)
    parts.items("body", laid_out(rest[body:], old=old))


def _binders(items: list[Item]) -> list[Item]:
    """Between two binders, a space means nothing."""
    depth, plain = 0, []
    for text, start, end in items:
        bare = text.removeprefix("‿")
        plain.append((text if depth or bare not in CLOSERS else bare, start, end))
        depth += (bare in CLOSERS) - (bare in CLOSING)
    return plain


def _divisions(code: list[Word]) -> tuple[int, int]:
    """Return where the colon before the statement stands, and where the body starts."""
    colon, depth, bindings, matching = None, 0, 0, False
    for at, word in enumerate(code):
        text = word.text
        depth += (text in CLOSERS) - (text in CLOSING)
        if depth:
            continue
        if text == ":" and colon is None:
            colon = at
        elif text in BINDINGS or text == "match":
            bindings, matching = bindings + (text != "match"), matching or text == "match"
        elif text == ":=" and bindings:
            bindings -= 1
        elif text in (":=", "where") or (text == "|" and not matching and _is_case(code, at)):
            return at if colon is None else colon, at
    return len(code) if colon is None else colon, len(code)


def _is_case(code: list[Word], at: int) -> bool:
    """The bars of an absolute value touch what they hold."""
    return code[at].spaced and at + 1 < len(code) and code[at + 1].spaced
