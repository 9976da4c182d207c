"""Reads what stands in CREATE TABLE and ALTER TABLE: columns, constraints, indexes and options."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from docfidelity.core import FREE, VALUE, Node, Range, Source
from docfidelity.domains.dbschema.dialects import MYSQL, POSTGRES, RESERVED, SQLITE, STANDARD, TSQL
from docfidelity.domains.dbschema.expressions import Speller, is_builtin, qualified, unquoted
from docfidelity.domains.dbschema.statements import Term, cover, split
from docfidelity.readers.syntax import LAYOUT

QUOTED = "quoted"
CONSTRAINTS = ("primary_key", "unique", "foreign_key", "check")
_KINDS = {"primary": "primary_key", "unique": "unique", "foreign": "foreign_key", "references": "foreign_key"}
_KINDS |= {"check": "check", "exclude": "exclusion"} | dict.fromkeys(("key", "index", "fulltext", "spatial"), "index")
_ATTRIBUTES = frozenset(
    {"constraint", "not", "null", "default", "primary", "unique", "references", "check", "collate", "character"}
    | {"charset", "comment", "generated", "as", "auto_increment", "autoincrement", "identity", "on", "foreign"}
)
_ACTIONS = frozenset({"cascade", "restrict", "set", "no"})
_OPTIONS = frozenset(
    {"engine", "auto_increment", "charset", "character", "collate", "comment", "row_format", "key_block_size"}
    | {"max_rows", "min_rows", "avg_row_length", "checksum", "pack_keys", "tablespace", "compression", "encryption"}
    | {"stats_persistent", "stats_auto_recalc", "without", "inherits"}
)


@cache
def _derived(kind: str) -> Mapping[str, str]:
    """Return one table for all nodes of a kind. One each would take an eighth of a schema's memory."""
    return {QUOTED: kind}


class Fields:
    """The fields of a node that is being read, with their places."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.spans: dict[str, Range] = {}

    def put(self, name: str, value: Any, terms: Sequence[Term]) -> None:
        """Set a field. One that is written twice keeps both values."""
        if value is None or not terms:
            return
        start, end = cover(terms)
        if name in self.values:
            value, start = (self.values[name], value), self.spans[name][0]
        self.values[name], self.spans[name] = value, (start, end)

    def node(self, kind: str, span: Range, children: Sequence[Node] = (), **more: Any) -> Node:
        return Node(kind, self.values, children or (), span, self.spans, derived=_derived(kind), **more)


def words_at(terms: Sequence[Term], at: int, *words: str) -> bool:
    return tuple([term.text for term in terms[at : at + len(words)]]) == words


def clauses(terms: Sequence[Term], starts: Collection[int]) -> Iterator[Sequence[Term]]:
    marks = sorted({0, *starts, len(terms)})
    return (terms[a:b] for a, b in itertools.pairwise(marks))


class TableReader:
    def __init__(self, source: Source, dialect: str) -> None:
        self.text = source.text
        self.dialect = dialect
        self.spell = Speller(dialect)

    def name(self, fields: Fields, terms: Sequence[Term]) -> None:
        """Set the name that a statement declares. Where a database keeps its case as typed, so does the field."""
        name = qualified(terms, 0)[0]
        # Where nothing shows the database, it may be one that keeps the case, or one in which quotes do.
        if self.dialect == STANDARD and terms and terms[-1].kind == "name" and name != name.lower():
            fields.values[QUOTED] = True
        if self.dialect != POSTGRES and terms:
            typed = ".".join(self.text[term.start : term.end].strip("`\"'[]") for term in terms[::2])
            name = typed if typed.lower() == name.lower() else name
        fields.put("name", name, terms)
        if self.dialect != SQLITE and any(term.kind == "string" for term in terms):
            fields.put(LAYOUT, "a string stands for its name", terms)
        if len(terms) == 1 and terms[0].kind == "word" and terms[0].text in RESERVED[self.dialect]:
            fields.put("reserved", True, terms)

    def elements(self, group: Term) -> list[Node]:
        parts = split(group.inner) if group.inner else []
        nodes = [self.element(part) for part in parts if part]
        commas = [term for term in group.inner if term.text == ","]
        strays = [commas[min(n, len(commas) - 1)] for n, part in enumerate(parts) if not part]
        if self.dialect == SQLITE:
            self._keep_int_keys(nodes)
        return nodes + [Node("stray", {VALUE: ","}, span=comma.span, lane=FREE) for comma in strays]

    def _keep_int_keys(self, nodes: Sequence[Node]) -> None:
        """In SQLite an INTEGER key is the row id, and an INT key is not."""
        keys = [node.fields.get("columns") for node in nodes if node.kind == "primary_key"]
        for node in (node for node in nodes if node.kind == "column" and node.fields.get("type") == "integer"):
            keyed = (node.fields["name"].lower(),) in keys or any(node.walk("primary_key"))
            if keyed and self.text[slice(*node.field_spans()["type"])].lower() == "int":
                node.fields = {**node.fields, "type": "int"}

    def element(self, terms: Sequence[Term]) -> Node:
        first = terms[0]
        if first.kind == "word" and (first.text == "constraint" or first.text in _KINDS) and self._is_constraint(terms):
            return self.constraint(terms)
        if first.kind not in ("word", "name", "string") or (first.kind, first.text) == ("word", "like"):
            return Node("clause", {VALUE: self.spell.code(terms)}, span=cover(terms))
        return self.column(terms)

    def _is_constraint(self, terms: Sequence[Term]) -> bool:
        """Outside MySQL, a column may be named key or index."""
        if _KINDS.get(terms[0].text) not in ("index", "exclusion"):
            return True
        group = next((term for term in terms[1:5] if term.kind == "group"), None)
        listed = group and group.inner and group.inner[0].kind != "number" and group.inner[0].text != "max"
        return bool(listed) and not any(term.text in _ATTRIBUTES - {"comment", "on"} for term in terms[1:5])

    def column(self, terms: Sequence[Term]) -> Node:
        fields, children = Fields(), []
        self.name(fields, terms[:1])
        rest, starts = terms[1:], list(_attribute_starts(terms[1:]))
        typed = rest[: starts[0]] if starts else rest
        type = self.spell.type(typed)
        fields.put("type", type, typed)
        if self.dialect in (POSTGRES, MYSQL) and typed and typed[0].kind == "name" and is_builtin(type):
            fields.put(LAYOUT, "its type is in quotes", typed)
        for clause in list(clauses(rest, starts))[bool(typed) :]:
            word = clause[0].text
            if word == "constraint" or word in _KINDS:
                children.append(self.constraint(clause))
            elif word == "default":
                fields.put("default", self.spell.default(clause[1:], type), clause)
            elif word == "null" and len(clause) == 1:
                # Only these two may make a column NOT NULL unasked.
                counts = self.dialect == TSQL or (self.dialect == MYSQL and type.startswith("timestamp"))
                fields.put("null", counts or None, clause)
            elif word in ("generated", "as"):
                formula = clause[3:] if words_at(clause, 0, "generated", "always", "as") else clause[1:]
                fields.put("generated", self.spell.code(formula) or True, clause)
            else:
                name = {"not": "not_null", "character": "charset", "on": "on_update"}.get(word, word)
                value = clause[1 + (word in ("not", "character", "on")) :]
                fields.put(name, self._setting(name, value) if value else True, clause)
        if fields.values.get("default") == "null" and "not_null" not in fields.values:
            del fields.values["default"]
        return fields.node("column", cover(terms), children, key="name", ordered=False)

    def _setting(self, name: str, terms: Sequence[Term]) -> Any:
        if name == "on_update":
            return self.spell.default(terms, "")
        if len(terms) == 1 and terms[0].kind == "string":
            return unquoted(terms[0]) if name == "comment" else unquoted(terms[0]).lower()
        return self.spell.text(terms)

    def constraint(self, terms: Sequence[Term]) -> Node:
        """Read a constraint or an index. One that is written on a column has no `columns`."""
        fields, at = Fields(), 0
        if terms[0].text == "constraint":
            at = 1 if len(terms) > 1 and terms[1].kind == "word" and terms[1].text in RESERVED[self.dialect] else 2
            self.name(fields, terms[1:at])
        word = terms[at].text if at < len(terms) else ""
        kind = _KINDS.get(word, "constraint")
        if word in ("fulltext", "spatial"):
            fields.put("method", word, terms[at : at + 1])
        if word in ("primary", "foreign") and not words_at(terms, at + 1, "key"):
            kind = "constraint"
        elif word in _KINDS and word != "references":
            at += 1 + (word not in ("key", "index") and any(words_at(terms, at + 1, w) for w in ("key", "index")))
        rest = list(terms[at:])
        if kind == "check" and rest and rest[0].kind == "group":
            fields.put("condition", self.spell.condition(rest[:1]), [rest.pop(0)])
        elif kind != "constraint":
            rest = self.indexed(fields, rest)
        if kind == "foreign_key":
            rest = self._reference(fields, rest)
        fields.put("options", self.spell.code(rest), rest)
        key = "name" if "name" in fields.values else None
        return fields.node(kind, cover(terms), key=key, lane=FREE, weight=1)

    def indexed(self, fields: Fields, terms: Sequence[Term]) -> list[Term]:
        """Take an index's own name, its method and its columns, and return the rest."""
        rest = list(terms)
        at = next((n for n, term in enumerate(rest[:-1]) if term.text == "using" and rest[n + 1].kind == "word"), None)
        if at is not None and rest[at + 1].text != "index":
            fields.put("method", rest[at + 1].text, rest[at : at + 2])
            del rest[at : at + 2]
        if len(rest) > 1 and rest[1].kind == "group" and rest[0].kind != "group" and rest[0].text != "references":
            if rest[0].text in ("clustered", "nonclustered"):
                fields.put("method", rest[0].text, [rest.pop(0)])
            else:
                self.name(fields, [rest.pop(0)])
        if rest and rest[0].kind == "group":
            fields.put("columns", self.listed(rest[0]), [rest.pop(0)])
        return rest

    def listed(self, group: Term) -> tuple[str, ...]:
        return tuple(self.spell.text(part) for part in split(group.inner))

    def _reference(self, fields: Fields, terms: Sequence[Term]) -> list[Term]:
        if not words_at(terms, 0, "references"):
            return list(terms)
        table, at = qualified(terms, 1)
        fields.put("table", table, terms[1:at] or terms[:1])
        if at < len(terms) and terms[at].kind == "group":
            fields.put("references", self.listed(terms[at]), terms[at : at + 1])
            at += 1
        rest = []
        while at < len(terms):
            event = next((one for one in ("delete", "update") if words_at(terms, at, "on", one)), None)
            if event and at + 2 < len(terms):
                clause = terms[at : at + 3 + (terms[at + 2].text in ("set", "no"))]
                action = " ".join(term.text for term in clause[2:])
                sound = all(term.kind != "group" for term in clause)
                action = action if sound else self.spell.text(clause[2:])
                fields.put(f"on_{event}", None if action == "no action" else action, clause)
                at += len(clause)
            else:
                rest.append(terms[at])
                at += 1
        return rest

    def options(self, fields: Fields, terms: Sequence[Term]) -> None:
        """Take the options that follow a table's columns. From the first unknown one on, they are kept in order."""
        at = 0
        while at < len(terms):
            start = at = at + (terms[at].text == "," and 0 < at < len(terms) - 1)
            at += terms[at].text == "default" and at + 1 < len(terms)
            word = terms[at].text
            if word == "strict":
                fields.put(word, True, terms[start : at + 1])
                at += 1
                continue
            at += 1 + (word == "character") + words_at(terms, at + 1 + (word == "character"), "=")
            misspelt = word == "character" and "set" not in (term.text for term in terms[start:at])
            if word not in _OPTIONS or at >= len(terms) or misspelt:
                fields.put("options", self.spell.code(terms[start:]), terms[start:])
                return
            name = "charset" if word == "character" else word
            fields.put(name, self._setting(name, terms[at : at + 1]), terms[start : at + 1])
            at += 1

    def action(self, terms: Sequence[Term]) -> Node:
        """Read one step of an ALTER TABLE."""
        verb, rest = terms[0].text, terms[1:]
        marked = len(rest) > 1 and rest[0][:2] == ("word", "column")
        rest = rest[marked:]
        if verb not in ("add", "modify") or len(rest) < 2 or rest[0].kind == "group" or words_at(rest, 0, "if"):
            # The word COLUMN may be left out, except after RENAME.
            code = self.spell.code([terms[0], *rest] if verb != "rename" else terms)
            return Node("action", {VALUE: code}, span=cover(terms))
        node = self.column(rest) if marked or verb == "modify" else self.element(rest)
        if verb == "modify":
            node.fields = {**node.fields, "modifies": True}
        node.span, node.lane = cover(terms), None
        return node


def _attribute_starts(terms: Sequence[Term]) -> Iterator[int]:
    """Yield where each attribute of a column begins. What comes before the first is its type."""
    texts = ["", "", *(term.text for term in terms), "", ""]
    current = ""
    for n, term in enumerate(terms):
        word = term.text
        if word not in _ATTRIBUTES or term.kind != "word":
            continue
        earlier, before, _, after, then = texts[n : n + 5]
        named = current == "constraint" and "constraint" in (earlier, before)
        inside = (
            before in ("::", ".", "by", "is")
            or (before == "default" and earlier not in ("set", "by") and word == "null")
            or (word == "null" and before == "not")
            or (before == "set" and word in ("null", "default"))
            or (word == "not" and after != "null")
            or (word == "character" and after != "set")
            or (word == "on" and (after != "update" or then in _ACTIONS))
            or (word in ("as", "identity") and current == "generated")
            or (word == "references" and current == "foreign")
        )
        if not inside:
            if not named:
                yield n
            current = word
