"""Reads a netlist's cards into scopes: subcircuits, library sections, branches and control blocks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, groupby
from typing import Any

from docfidelity.core import Node, Severity, Source, comment, invalid, opaque, read_once, squeeze
from docfidelity.domains.circuit.cards import Card, Pair, arguments, item, read_cards, verbatim
from docfidelity.domains.circuit.elements import Expressions, Fields, element, split
from docfidelity.domains.circuit.values import expression
from docfidelity.readers.syntax import Token

ELEMENT = re.compile(
    r"""
    # a passive part with two nodes and a value
    [ \t]*+(?:[rcl]\w*+(?:[ \t]++[^\s,]++){2}[ \t]++[{.\d]\S*+(?>[ \t]++\w++=\S++)*+[ \t]*+(?:;|$)
    |[vi]\w*+(?:[ \t]++[^\s,]++)[ \t]++(?:\d++|gnd)[ \t]++(?:[-\d{]|(?:dc|ac|sine?|pulse|pwl)\b)  # a source
    |(?:[b-mqrvx]|x[a-z])\d{1,2}+(?:[ \t]++\S++){3})  # any other, by its numbered name
    """,
    re.MULTILINE | re.IGNORECASE | re.VERBOSE,
)
_ALIASES = {"inc": "include", "incl": "include", "option": "options", "opt": "options", "measure": "meas"}
_ALIASES |= {"macro": "subckt", "eom": "ends", "params": "param", "parameter": "param", "parameters": "param"}
_ALIASES |= {"endcontrol": "endc"}
_ANALYSES = frozenset({"ac", "dc", "op", "tran", "noise", "tf", "pz", "sens", "disto", "sp", "pss", "step", "four"})
# How many of a directive's first arguments name nodes, where None is all.
_NAMING = {"pz": 4, "save": None, "probe": None, "print": None, "keep": None, "connect": None}
_UNCLOSED = "'{' is never closed"
_QSPICE_LETTERS = "ÃÆØ¥€£×"
_CLOSES = {"ends": "subcircuit", "endl": "section", "endc": "control", "enddata": "data"}
_CLOSES |= dict.fromkeys(("elseif", "else", "endif"), "branch")
# Commands that take text or a file name, whose case and punctuation are content.
_LITERAL = re.compile(
    r"(?i)(?:echo|shell|cd|source|load|write|wrdata|wrs2p|hardcopy|gnuplot|set\w*|pre_\w+|osdi)\b|.*(?:>|file\b)"
)
_FUNCTION = re.compile(r"""\s*+(\w++\s*+\([^()]*+\))\s*+=?\s*+(\{[^{}]*+\}|'[^']*+')\s*+""")
_CONTROL_EDGE = re.compile(r"(?im)^[ \t]*+\.(?:control|(endc))")
_END = re.compile(r"(?im)^[ \t]*+\.end[ \t]*+$")


class Netlist:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._scopes = [Node("document", {}, [], (0, len(source.text)), weight=0, ordered=False)]
        self._has_sections = bool(re.search(r"(?im)^[ \t]*+\.endl\b", source.text))
        edges = _CONTROL_EDGE.findall(source.text)
        self._lacks_endc = edges.count("") > len(edges) / 2

    def read(self) -> Node:
        lines = self._source.nonblank_lines()
        if (first := next(lines, None)) and (first.text.lstrip()[0] in ".*;" or ELEMENT.match(first.text)):
            lines = chain([first], lines)
        elif first:
            fields = {"value": squeeze(first.text), "after_blank_line": first.number > 1 or None}
            self._add(Node("title", fields, span=first.span, weight=0.1, severity=Severity.MINOR))
        for card in read_cards(lines):
            if isinstance(card, Node):
                self._add(card)
            else:
                self._card(card)
        while len(self._scopes) > 1:
            self._close(None)
        root = self._scopes[0]
        top = root.children[0] if root.children else root
        if top.kind == "element" and first and first.number == 1 and _END.search(self._source.text):
            root.children = [top.replace(fields={**top.fields, "taken_for_title": True}), *root.children[1:]]
        return root

    def _add(self, *nodes: Node) -> None:
        children = self._scopes[-1].children
        assert isinstance(children, list)
        children += nodes

    def _open(self, node: Node) -> None:
        self._source.check_depth(len(self._scopes), node.span[0] if node.span else None)
        self._add(node)
        node.children = list(node.children)
        self._scopes.append(node)

    def _close(self, card: Card | None) -> None:
        if card:
            self._add(*card.comments)
        scope = self._scopes.pop()
        ends = [node.span[1] for node in (scope, *scope.children[-2:]) if node.span]
        scope.span = (scope.span or (0, 0))[0], card.end if card else max(ends)
        if not card and scope.kind in _CLOSES.values():
            scope.fields = {**scope.fields, "unclosed": True}

    def _card(self, card: Card) -> None:
        scope = self._scopes[-1].kind
        first = (card.text.split(None, 1) or [""])[0].lower()
        if scope in ("control", "data") and _CLOSES.get(_ALIASES.get(first[1:], first[1:])) != scope:
            if not (scope == "control" and self._lacks_endc and (first.startswith(".") or ELEMENT.match(card.text))):
                words = squeeze(card.text) if _LITERAL.match(card.text) else expression(card.text)
                self._add(Node("command", {"value": words}, card.comments, card.span))
                return
            self._close(None)  # a block that lost its end does not take in the cards below
        written = self._source.text[slice(*card.span)]
        if scope == "end" and not first.startswith(".") and not ELEMENT.match(card.text):
            self._add(comment(written, card.span))
        elif first and ((first[0].isalpha() and first[0].isascii()) or card.text[0] in _QSPICE_LETTERS):
            self._add(read_once((written, card.text), card.start, _element, card))
        elif first.startswith("+"):
            self._add(invalid("a continuation line follows no card", card.span))
        elif (tokens := card.tokens()) and tokens[-1].kind == "unclosed":
            self._add(invalid(_UNCLOSED, card.span))
        elif first.startswith(".") and first[1:2].isalpha():
            word = tokens[0].text[1:].lower()
            self._directive(_ALIASES.get(word, word), card, tokens)
        else:
            self._add(opaque(squeeze(written), card.span))

    def _directive(self, word: str, card: Card, tokens: list[Token]) -> None:
        fields, rest, scope = Fields(card), tokens[1:], self._scopes[-1]
        if _CLOSES.get(word) == scope.kind:
            if rest and word != "elseif" and [token.text.lower() for token in rest] != [scope.fields.get("name")]:
                fields.names("closed_as", rest)
                scope.fields, scope.spans = {**scope.fields, **fields.values}, {**scope.field_spans(), **fields.spans}
            if word not in ("else", "elseif"):
                self._close(card)
                return
            self._close(Card("", card.start, [], card.start - 1))
            fields = Fields(card)
        if word in ("if", "elseif", "else"):
            test = expression(card.text[tokens[0].end :])
            fields.add("test", f"{word} {test}".strip(), tokens[0], tokens[-1])
            self._open(fields.node("branch", "test", lane="branches"))
        elif word in ("subckt", "model") and rest:
            words, pairs = split(card, rest)
            fields.names("name", words[:1])
            if word == "subckt":
                fields.names("ports", words[1:])
            else:
                fields.names("type", words[1:2])
                fields.items("flags", words[2:])
            fields.pairs(pairs)
            node = fields.node("model" if word == "model" else "subcircuit", lane=(word, fields.values.get("name")))
            (self._add if word == "model" else self._open)(node)
        elif word == "lib" and self._has_sections and len(rest) == 1 and not re.search("[./'\"]", rest[0].text):
            fields.names("name", rest)
            self._open(fields.node("section"))
        elif word in ("include", "lib", "hdl") and rest:
            self._add(_include(word, fields, rest))
        elif word in ("control", "data", "alter", "end"):
            while word in ("alter", "end") and self._scopes[-1].kind in ("alter", "end"):
                self._close(None)
            fields.names("name", rest)
            self._open(node := fields.node(word, lane=None if word == "end" else "analyses"))
            node.ordered, node.weight = word in ("control", "data"), 0.1 if word == "end" else 1
        elif word == "title":
            title = {"value": squeeze(card.text[tokens[0].end :])}
            self._add(Node("title", title, card.comments, card.span, weight=0.1, severity=Severity.MINOR))
        else:
            self._add(*(list(_settings(word, card, rest)) or [_other(word, fields, tokens)]))


def _include(word: str, fields: Fields, rest: list[Token]) -> Node:
    text = fields.card.text[rest[0].start :]
    if rest[0].kind in ("string", "braced") or (word == "lib" and len(rest) == 2):
        fields.add("path", rest[0].text.strip("'\""), rest[0])
        fields.names("section", rest[1:])
    else:
        fields.add("path", text.strip(), rest[0], rest[-1])
    if word != "include":
        fields.values["directive"] = word
    return fields.node("include", "path", lane="includes")


def _settings(word: str, card: Card, rest: list[Token]) -> Iterator[Node]:
    """Yield a node for each parameter or option, so that it does not matter how they are spread over cards."""
    settings = list(arguments(card, rest)) if word in ("param", "options") else []
    if word == "param" and not all(isinstance(one, Pair) for one in settings):
        return
    kind = "parameter" if word == "param" else "option"
    for one in settings:
        first, last = (one.first, one.last) if isinstance(one, Pair) else (one, one)
        name, value = (one.name, one.value) if isinstance(one, Pair) else (one.text.lower(), None)
        span = card.span if len(settings) == 1 else card.place(first, last)
        spans = {"name": card.place(first), "value": card.place(first, last)}
        comments = card.comments if len(settings) == 1 else ()
        meta = Expressions([value]) if kind == "parameter" and isinstance(value, str) else None
        yield Node(kind, {"name": name, "value": value}, comments, span, spans, "name", lane=(kind, name), meta=meta)
    if len(settings) > 1:
        yield from card.comments


def _other(word: str, fields: Fields, tokens: list[Token]) -> Node:
    fields.add("name", word, tokens[0])
    rest = tokens[1:]
    if word == "meas" and len(rest) > 2:
        fields.names("result", rest[:2])
        rest = rest[2:]
    if word in _NAMING:
        rest[: _NAMING[word]] = map(verbatim, rest[: _NAMING[word]])
    if word == "global" and rest:
        fields.add("arguments", frozenset(token.text.lower() for token in rest), rest[0], rest[-1])
    elif word in ("func", "param") and (match := _FUNCTION.fullmatch(fields.card.text, tokens[0].end)):
        fields.add("arguments", f"{expression(match[1])} = {expression(match[2])}", rest[0], rest[-1])
    elif word in ("func", "param") and rest:
        fields.add("arguments", expression(fields.card.text[rest[0].start :]), rest[0], rest[-1])
    elif rest:
        items: list[Any] = []
        for named, run in groupby(arguments(fields.card, rest), key=lambda one: isinstance(one, Pair)):
            if named:
                pairs = [(one.name, "=", one.value) for one in run if isinstance(one, Pair)]
                items += sorted(pairs, key=lambda pair: pair[0])
            else:
                items += [item(one) for one in run if isinstance(one, Token)]
        fields.add("arguments", tuple(items), rest[0], rest[-1])
    return fields.node("directive", lane="analyses" if word in _ANALYSES else word if word == "meas" else None)


def _element(card: Card) -> Node:
    tokens = card.tokens()
    if tokens and tokens[-1].kind == "unclosed":
        return invalid(_UNCLOSED, card.span)
    return _with_delimiters(element(card, tokens), tokens)


def _with_delimiters(node: Node, tokens: list[Token]) -> Node:
    """Count an element's expressions in braces or quotes. ngspice fills in a parameter only there."""
    if tokens[0].text[0] in "bB":  # a behavioural source has an expression in any case
        return node
    count = sum(token.kind == "braced" and isinstance(expression(token.text), str) for token in tokens)
    node.fields, node.derived = (
        {**node.fields, "expressions": count or None},
        {**(node.derived or {}), "expressions": node.kind},
    )
    return node
