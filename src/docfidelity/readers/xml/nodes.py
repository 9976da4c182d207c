"""Turns elements into nodes.

An element is a node whose kind is its name, with a field for each attribute and its text as `VALUE`. Where text
stands among child elements, each run is a `text` child. Where the namespace differs from the parent's and has no known
prefix, it is the field `xmlns`. An attribute in such a namespace is `ns:name`, beside a field with the address.
"""

from __future__ import annotations

import codecs
import re
import weakref
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from operator import attrgetter
from types import MethodType
from typing import Any, NamedTuple

from lxml import etree

from docfidelity.core import (
    FREE,
    VALUE,
    Breach,
    Excerpt,
    Node,
    Range,
    Severity,
    Source,
    Value,
    comment,
    read_once,
    show,
)
from docfidelity.readers.xml.dialect import ATTRIBUTE_PREFIXES, Dialect, spaced, verbatim
from docfidelity.readers.xml.markup import BLANK, XML_NAMESPACE, Element, Xml, text_of
from docfidelity.readers.xml.parsing import DECLARATION, QUOTED, declaration_faults, references

_SPACES = re.compile(r"[ \t\n\r]+")
_UNEVEN = re.compile(r"[\t\n\r]|  ")
_WORD = re.compile(rf"""{QUOTED}|[\w.:#-]+|\S""")
_XML_SPACE = f"{{{XML_NAMESPACE}}}space"
_RESERVED = frozenset({"comment", "opaque", "invalid", "no-space"})  # kinds that mean something else
_UNMISTAKABLE = frozenset({"xsi", "xlink", "rdf", "android"})  # prefixes that nobody uses for anything else
# Between two of these, a space parts words.
_PHRASES = frozenset({"a", "b", "i", "u", "em", "strong", "span", "code", "sub", "sup", "emphasis", "literal", "hi"})
_UNDECLARED = "(undeclared)"
_SPARSEST_PROSE = 20  # children to one run of text; beyond it, the text is a stray among records
_Type = Callable[[str], Value] | None


def collapse(text: str) -> str:
    """Like `squeeze`, but only for XML's white space: a no-break space is a character."""
    text = text.strip(BLANK)
    return _SPACES.sub(" ", text) if _UNEVEN.search(text) else text


class _Facts(NamedTuple):
    """The note on a document."""

    messages: list[str]
    """Why a strict parser would refuse it."""
    has_subset: bool
    """Whether its document type declares anything, such as an entity."""
    source: Source


class _Plan:
    """All that a dialect says of one tag, looked up once."""

    def __init__(self, dialect: Dialect, name: str, namespace: str, *, known: bool, own: bool) -> None:
        self.name, self.namespace, self.known, self.own = name, namespace, known, own
        listed = name if own else "*"

        def entry(table: Mapping[str, Any]) -> Any:
            return table.get(listed, table.get("*"))

        self.kind = "element" if name in _RESERVED else name
        self.label = name if name in _RESERVED else None
        self.type: _Type = dialect.types.get(listed)
        self.key, self.weight, self.lane = entry(dialect.keys), entry(dialect.weights), entry(dialect.lanes)
        self.severity, self.finish = entry(dialect.severities), entry(dialect.finish)
        self.reader = entry(dialect.readers)
        self.ordered = listed not in dialect.unordered and "*" not in dialect.unordered
        self.mixed = listed in dialect.mixed
        self.standalone = listed in dialect.standalone
        self.attributes: dict[str, tuple[str, _Type, Value]] = {}


class Converter:
    """The nodes of one file."""

    def __init__(self, xml: Xml, dialect: Dialect | None = None) -> None:
        self.xml = xml
        self.dialect = dialect = dialect or Dialect()
        self._own = _namespace(xml.root.tag)
        self._prefixes = {**ATTRIBUTE_PREFIXES, **dialect.prefixes}
        self._usual = _UNMISTAKABLE if dialect.generic else frozenset(self._prefixes.values())
        self._plans: dict[str, _Plan] = {}
        self._start_tags: dict[Element | None, tuple[Hashable, ...]] = {None: ()}
        self._spaced = "xml:space" in xml.text
        # All nodes share one bound method. A strong reference would be a cycle, which keeps lxml's tree in memory.
        self._spans = weakref.ref(self.spans)

    def document(self) -> Node:
        """Return the tree of the whole file."""
        root = self.node(self.xml.root)
        before, after = self.around_root()
        children = [*before, *([root] if root else []), *after]
        note = _Facts(self.xml.faults, bool(self.xml.doctype and self.xml.doctype.declarations), self.xml.source)
        return Node("document", {}, children, (0, len(self.xml.text)), weight=0, ordered=False, meta=note)

    def around_root(self) -> tuple[list[Node], list[Node]]:
        """Return the document type, comments and processing instructions before the root, and those after it."""
        before = [*self._declarations(), *map(self._aside, self.xml.before)]
        return sorted(before, key=lambda node: node.span or (0, 0)), list(map(self._aside, self.xml.after))

    def name(self, element: Element) -> str:
        """Return the name by which the dialect's tables know an element, or nothing for a foreign one or a comment."""
        plan = self._plan(element) if isinstance(element.tag, str) else None
        return plan.name if plan and plan.own else ""

    def node(self, element: Element, *, part: bool = False) -> Node | None:
        """Convert an element, comment or processing instruction. `part` says that it lies in a record."""
        parent = element.getparent()
        return self._node(element, None if parent is None else self._plan(parent), part, False)

    def plain(self, element: Element, *, part: bool = False, children: list[Node] | None = None) -> Node:
        """Convert an element without its own hooks. Given `children`, its content is left unread."""
        parent = element.getparent()
        above = None if parent is None else self._plan(parent)
        return self._element(element, self._plan(element), above, part, False, children)

    def strays(self, element: Element) -> Iterator[Node]:
        """Yield the text among an element's children, for a reader that expects none but must not lose it."""
        if text_of(element).strip(BLANK):
            texts = [element.text, *(child.tail for child in element)]
            for text, span in zip(texts, self.xml.gaps(element), strict=True):
                if words := collapse(text or ""):
                    yield Node("text", {VALUE: words}, span=self.xml.trimmed(span), name="text")

    def spans(self, element: Element) -> dict[str, Range]:
        """Return the place of each field of an element's node."""
        xml, plan = self.xml, self._plan(element)
        content = xml.content_span(element)
        if content[0] < content[1] and not (plan.type is verbatim or self.preserves_space(element)):
            content = xml.text_span(element)
        spans = {VALUE: content, "xmlns": xml.namespace_span(element, element.prefix) or xml.start_tag(element)}
        for attribute, span in xml.attribute_spans(element).items():
            if usual := plan.attributes.get(attribute):
                spans[usual[0]] = span
                continue
            field, declared, _ = self._attribute_name(element, attribute)
            spans[field] = span
            if declared:
                spans[declared] = xml.namespace_span(element, _written_prefix(element, attribute) or "?") or span
        return spans

    def preserves_space(self, element: Element) -> bool:
        """Whether `xml:space="preserve"` applies to an element."""
        holder: Element | None = element if self._spaced else None
        while holder is not None and (setting := holder.get(_XML_SPACE)) is None:
            holder = holder.getparent()
        return holder is not None and setting == "preserve"

    def _plan(self, element: Element) -> _Plan:
        tag = element.tag
        if (plan := self._plans.get(tag)) is None:
            namespace, name = _namespace(tag), tag.rpartition("}")[2]
            prefix = self.dialect.prefixes.get(namespace, "" if namespace == self._own else None)
            known = bool(prefix)
            if not namespace and ":" in name:
                namespace, prefix = _UNDECLARED, ""
            elif prefix is None and element.prefix in self.dialect.prefixes.values():
                prefix = element.prefix  # so that a mistyped address is one change, not one for each element
            name = f"{prefix}:{name}" if prefix else name
            plan = self._plans[tag] = _Plan(self.dialect, name, namespace, known=known, own=prefix is not None)
        return plan

    def _node(self, element: Element, above: _Plan | None, part: bool, inline: bool) -> Node | None:
        tag = element.tag
        if not isinstance(tag, str):
            return self._aside(element)
        plan = self._plans.get(tag) or self._plan(element)
        # A document type may declare entities, and a record inside another is reused with that one.
        if not plan.standalone or part or self.xml.doctype:
            return self._finished(element, plan, above, part, inline)
        start, end = self.xml.span(element)
        key = self.xml.text[start:end], self._start_tags_down_to(element.getparent()), inline, self.dialect
        return read_once(key, start, self._finished, element, plan, above, part, inline)

    def _start_tags_down_to(self, element: Element | None) -> tuple[Hashable, ...]:
        if element is not None and element not in self._start_tags:
            start, end = self.xml.start_tag(element)
            tag = self.xml.text[start:end]
            own = (tag, start) if "xmlns" in tag else tag  # a node's field `xmlns` has its place there
            self._start_tags[element] = (*self._start_tags_down_to(element.getparent()), own)
        return self._start_tags[element]

    def _finished(self, element: Element, plan: _Plan, above: _Plan | None, part: bool, inline: bool) -> Node | None:
        node: Node | None
        node = plan.reader(self, element) if plan.reader else self._element(element, plan, above, part, inline, None)
        if plan.finish:
            node = plan.finish(self, element, node)
        if node and not node.weight and node.key and all(node.get(name) is None for name in node.key_names):
            node.key = None  # A container without its key pairs by its place, however much has changed in it.
        return node

    def _element(
        self, element: Element, plan: _Plan, above: _Plan | None, part: bool, inline: bool, given: list[Node] | None
    ) -> Node:
        fields: dict[str, Any] = {}
        if not plan.known and plan.namespace != (above.namespace if above else ""):
            outer = above is not None and above.known and plan.namespace == self._own
            fields["xmlns"] = None if outer else plan.namespace or "(none)"
        attribute: Any
        text: Any
        for attribute, text in element.items():
            field, kind, default = plan.attributes.get(attribute) or self._attribute(element, plan, attribute, fields)
            if kind is None or kind is verbatim:
                value = text
            else:
                value = kind(collapse(text) if " " in text or not text.isprintable() else text)
            if default is None or value != default:
                fields[field] = value
        weight, children, count = plan.weight, given or (), len(element)
        leaf = given is None and not (count and next(element.iterchildren("*"), None) is not None)
        if leaf:
            if text := text_of(element) if count else element.text:
                fields[VALUE] = self._text(element, text, plan.type, inline)
            children = [self._aside(child) for child in element] if count else ()
        elif given is None:
            children = self._children(element, plan, part if weight is None else part or weight > 0, inline)
        if weight is None:
            weight = self.dialect.leaf_weight if leaf and not part else 0
        if (locate := self._spans()) is None:
            self._spans = weakref.ref(locate := self.spans)
        span, spans = self.xml.span(element), MethodType(locate, element)  # a quarter of a partial's memory
        return Node(
            plan.kind, fields, children, span, spans, plan.key, plan.label, weight, True, plan.lane, plan.severity
        )

    def _text(self, element: Element, text: str, kind: _Type, inline: bool) -> Value:
        if kind is verbatim or (kind is None and self._spaced and self.preserves_space(element)):
            return text
        if kind is None:
            return _SPACES.sub(" ", text) if inline else collapse(text) or None
        if kind is spaced:
            return spaced(text) or None
        return kind(text) if (text := collapse(text)) else None

    def _attribute(self, element: Element, plan: _Plan, name: str, fields: dict[str, Any]) -> tuple[str, _Type, Value]:
        field, declared, namespace = self._attribute_name(element, name)
        bare, types = field.removeprefix("@"), self.dialect.types
        kind = types.get(f"{plan.name}.{bare}", types.get(bare)) if plan.own else None
        default = self.dialect.defaults.get(f"{plan.name}.{bare}") if plan.own else None
        if declared:
            fields[declared] = namespace
            return field, kind, default
        plan.attributes[name] = field, collapse if bare == "xsi:schemaLocation" else kind, default
        return plan.attributes[name]

    def _attribute_name(self, element: Element, name: str) -> tuple[str, str, str]:
        """Return an attribute's field and, if its namespace is not known, the field for that and the address."""
        marker, namespace, bare = "@" * self.dialect.generic, _namespace(name), name.rpartition("}")[2]
        if not namespace:
            if ":" in name:
                return marker + name, f"xmlns:{name.partition(':')[0]}", _UNDECLARED
            return "@value" if name == VALUE else marker + name, "", ""
        if prefix := self._prefixes.get(namespace):
            return f"{marker}{prefix}:{bare}", "", ""
        if any(other != name and other.endswith(f"}}{bare}") for other in map(str, element.keys())):
            return marker + name, f"xmlns:{name}", namespace
        if (prefix := _written_prefix(element, name)) in self._usual:
            return f"{marker}{prefix}:{bare}", f"xmlns:{prefix}", namespace
        return f"{marker}ns:{bare}", f"xmlns:ns:{bare}", namespace

    def _children(self, element: Element, plan: _Plan, part: bool, inline: bool) -> list[Node]:
        elements = list(element)
        texts = [element.text or "", *[child.tail or "" for child in elements]]
        between = "".join(texts)
        worded = bool(between) and not (between.isascii() and between.isspace())  # quicker than stripping it
        if worded or plan.mixed or (self.dialect.generic and self.preserves_space(element)):
            children = list(self._mixed(element, plan, texts, part, inline))
        else:
            children = [node for child in elements if (node := self._node(child, plan, part, inline))]
            if self.dialect.generic and " " in texts[1:-1] and all(child.tag in _PHRASES for child in elements):
                gaps = list(zip(texts, self.xml.gaps(element), strict=True))[1:-1]
                children += [
                    Node("space", span=span, weight=0, severity=Severity.MINOR) for text, span in gaps if text == " "
                ]
                children.sort(key=lambda node: node.span or (0, 0))
        if not plan.ordered:
            for node in children:
                if node.lane is None:
                    node.lane = FREE if node.key or node.kind == "comment" else node.label
        return children

    def _mixed(self, element: Element, plan: _Plan, texts: list[str], part: bool, inline: bool) -> Iterator[Node]:
        # It is the lack of a space between two children that is a node, so that indenting makes none.
        exact = plan.type is verbatim or self.preserves_space(element)
        runs = sum(bool(text.strip(BLANK)) for text in texts)
        prose = plan.mixed or not runs or (plan.ordered and runs * _SPARSEST_PROSE >= len(texts))
        inside = prose and (plan.mixed or inline or self.dialect.generic)
        children, last = list(element), len(texts) - 1
        for n, (text, span) in enumerate(zip(texts, self.xml.gaps(element), strict=True)):
            if not (exact and prose):
                text = _SPACES.sub(" ", text) if prose else collapse(text)
                text = text.lstrip(" ") if n == 0 and not inline else text
                text = text.rstrip(" ") if n == last and not inline else text
            between = 0 < n < last
            if text and (text != " " or not between):
                weight = 0 if part or not text.strip() else 1
                place = span if prose and (exact or not weight) else self.xml.trimmed(span)
                spans = {VALUE: span if prose else place}
                # The name tells a run from an element that is called text.
                yield Node("text", {VALUE: text}, span=place, spans=spans, name="text", weight=weight)
            elif prose and between and not text:
                yield Node("no-space", span=span, weight=0, severity=Severity.MINOR)
            if n < last and (node := self._node(children[n], plan, part, inside)):
                yield node

    def _aside(self, element: Any) -> Node:
        span = self.xml.span(element)
        if element.tag is etree.Comment:
            return comment(element.text or "", span)
        fields = {"target": element.target, VALUE: _words(element.text or "") or None}
        return Node("instruction", fields, span=span, key="target", weight=0.1)

    def _declarations(self) -> Iterator[Node]:
        text, doctype = self.xml.text, self.xml.doctype
        if (declaration := DECLARATION.match(text)) and declaration[2] and not _is_encoding(declaration[2]):
            yield Node(
                "encoding", {VALUE: declaration[2]}, span=declaration.span(2), weight=0.1, severity=Severity.MINOR
            )
        first_line = 0, declaration.end() if declaration else 1
        if declaration and re.search(r"""version\s*=\s*["']1\.1""", declaration[1]):
            yield Node("version", {VALUE: "1.1"}, span=first_line, weight=0.1, severity=Severity.MINOR)
        for fault in declaration_faults(self.xml.source):
            yield Node("fault", {VALUE: fault}, span=first_line, weight=0.1, severity=Severity.MAJOR)
        if not doctype:
            return
        # An entity that is used shows where it is used.
        used = {reference[1] for reference in references(text, 0, len(text))} if doctype.entities else set()
        starts = sorted(span[0] for name in used if (span := doctype.entities.get(name)))
        children = []
        for declaration in doctype.declarations:
            if starts and starts[0] < declaration.end():
                del starts[0]
            elif declaration[0].startswith("<!--"):
                children.append(comment(declaration[0][4:-3], declaration.span()))
            else:
                children.append(
                    Node("declaration", {VALUE: _words(declaration[0])}, span=declaration.span(), weight=0.1)
                )
        if children or len(doctype.head.split()) > 1 or not doctype.entities:
            yield Node("doctype", {VALUE: _words(doctype.head)}, children, doctype.span, weight=0.1)


def _namespace(name: str) -> str:
    return name[1 : name.rindex("}")] if name.startswith("{") else ""


def _written_prefix(element: Element, attribute: str) -> str | None:
    namespace = _namespace(attribute)
    return next((prefix for prefix, address in element.nsmap.items() if prefix and address == namespace), None)


def _words(text: str) -> str:
    """Return markup with one spelling of its quotes and spaces."""
    words = (f'"{word[1:-1]}"' if word[0] == "'" and len(word) > 1 else word for word in _WORD.findall(text))
    return " ".join(words).replace(" = ", "=").replace("< ! ", "<!")


def _is_encoding(name: str) -> bool:
    try:
        return bool(re.match(r"(?i)x-|windows-|iso-10646|ucs|unicode|ansi", name) or codecs.lookup(name))
    except LookupError:
        return False


def markup_breaches(document: Node) -> Iterator[Breach]:
    """Yield the faults, such as an undeclared prefix, for which a strict parser would refuse the file."""
    if faults := document.find_note(_Facts):
        root = max(document.children, key=lambda node: node.span[1] - node.span[0] if node.span else 0)
        start = root.span[0] if root.span else 0
        yield from (Breach("well-formed", fault, root, span=(start, start + 1)) for fault in faults.messages)


def source_text(document: Node) -> str:
    """Return the text that a tree from `Converter.document` was read from."""
    return document.note(_Facts).source.text


def holds_records(node: Node, unless: Iterable[str] = ()) -> bool:
    """For `Seams.within`: whether a node holds only elements and comments, on which no entity or fault bears.

    `unless` names the children that have a say in how their parent is read.
    """
    if facts := node.find_note(_Facts):
        return not (facts.messages or facts.has_subset)
    kinds = set(map(attrgetter("kind"), node.children))
    if "text" in kinds and any(child.name == "text" for child in node.children):
        return False
    return kinds.isdisjoint((*_PHRASES, "space", "no-space", *unless))


def keeps_prolog(root: Node, original: Node, excerpt: Excerpt) -> bool:
    """For `Seams.complete`: whether the document type is as it was, since it decides how entities are read."""
    before, after = ([child.fields for child in side.of_kind("doctype")] for side in (original, root))
    return before == after


def repeated(nodes: Iterable[Node], field: str, rule: str) -> Iterator[Breach]:
    """Yield a breach for each node that has the same value in a field as an earlier one."""
    seen: set[Hashable] = set()
    for node in nodes:
        if (value := node.fields.get(field)) is not None:
            if value in seen:
                yield Breach(rule, f"the {field.lstrip('@')} {show(value)} is used twice", node)
            seen.add(value)
