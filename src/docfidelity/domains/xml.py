"""XML of any vocabulary.

What the XML specification leaves open carries no meaning: the declaration, attribute order, quotes, prefixes, entities,
CDATA and `<a/>` for `<a></a>`. Nor does indentation, or how running text is wrapped, unless `xml:space` preserves it.
Nothing is known of the vocabulary, so elements keep their order and every value is text.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator

from docfidelity.core import (
    VALUE,
    Breach,
    Difference,
    Format,
    Node,
    Range,
    Seams,
    Severity,
    Source,
    show,
    walk_content,
)
from docfidelity.readers.xml import (
    Converter,
    Dialect,
    Element,
    Xml,
    holds_records,
    keeps_prolog,
    markup_breaches,
    repeated,
    root_name,
    source_text,
    text_of,
    verbatim,
)

_KEYS = ("@id", "@xml:id", "@ID", "@Id", "@android:id", "@key", "@name", "@Name", "@android:name", "@Include")
_LEAF_KEYS = ("id", "artifactId", "guid", "loc", "name")
# The paragraphs and listings of XHTML, DocBook, DITA, JATS and TEI.
_PARAGRAPHS = frozenset({"p", "para", "simpara", "h1", "h2", "h3", "h4", "h5", "h6"})
_LISTINGS = ("pre", "programlisting", "screen", "literallayout", "codeblock", "preformat", "textarea")
_XSLT = "{http://www.w3.org/1999/XSL/Transform}"
_QUALIFIED = re.compile(r"(?<![\w.-])([^\W\d][\w.-]*+):(?=[^\W\d]|\*)")
_CLOSING_INDENT = re.compile(r"(?<=\n)[ \t]++\Z")
_DIGITS = re.compile(r"[-+]?\d+(?:[.,]\d+)*")


class _Transform(Converter):
    """XSLT drops text that is only white space, and writes out all other text as it stands."""

    def preserves_space(self, element: Element) -> bool:
        return bool(text_of(element).strip()) or super().preserves_space(element)


def _read(source: Source) -> Node:
    xml = Xml(source)
    return (_Transform if xml.root.tag.startswith(_XSLT) else Converter)(xml, _DIALECT).document()


def _finish(converter: Converter, element: Element, node: Node) -> Node:
    fields = dict(node.fields)
    if element.tag == f"{_XSLT}text":
        fields[VALUE] = text_of(element) or None
    elif VALUE in fields and _is_data(element, node) and not converter.preserves_space(element):
        fields[VALUE] = _data(converter.xml, element)
    if any(":" in value for value in fields.values() if value):
        _bind_prefixes(converter, element, node, fields)
    node.fields = fields
    leaves = {child.kind for child in node.children if not child.children}
    node.key = next((k for k in _KEYS if k in fields), None) or next((k for k in _LEAF_KEYS if k in leaves), None)
    if leaves and not node.weight and any(name.startswith("@") for name in fields):
        node.weight = 1
    return node


def _is_data(element: Element, node: Node) -> bool:
    """Whether an element's text stands alone, so that its spacing may count."""
    if node.kind in _PARAGRAPHS or node.kind in _LISTINGS:
        return False
    if (parent := element.getparent()) is None:
        return True
    previous = element.getprevious()
    return not f"{(parent.text if previous is None else previous.tail) or ''}{element.tail or ''}".strip()


def _data(xml: Xml, element: Element) -> str | None:
    """Return an element's text without the indentation that a writer adds when it puts text on lines of its own."""
    text = text_of(element)
    if "\n" not in text:
        return text
    if not text.strip(" \t\n"):
        return None if _is_emptied(xml, element) else "\n" * text.count("\n")
    first, _, rest = text.partition("\n")
    if first.strip(" \t"):
        return _CLOSING_INDENT.sub("", text)
    return textwrap.dedent(rest).strip("\n")


def _is_emptied(xml: Xml, element: Element) -> bool:
    """Whether the end tag stands on a line of its own, as it does when a container has lost its last child."""
    start, end = xml.span(element)[0], xml.content_span(element)[1]
    before_start, before_end = (xml.text[max(0, at - 200) : at].rpartition("\n")[2] for at in (start, end))
    return not (before_start + before_end).strip()


def _bind_prefixes(converter: Converter, element: Element, node: Node, fields: dict[str, str | None]) -> None:
    """A value such as `xs:int`, or an XPath, means what its prefixes stand for."""
    places: dict[str, Range | None] = {}
    for name, value in list(fields.items()):
        prefixes = _QUALIFIED.findall(value) if value and not name.startswith("xmlns") else []
        declared = element.nsmap if prefixes else {}
        for prefix in filter(declared.__contains__, prefixes):
            if value and name != VALUE and re.fullmatch(rf"{re.escape(prefix)}:[\w.-]+", value):
                fields[name], field = f"ns:{value.partition(':')[2]}", f"xmlns:{name}"
            else:
                field = f"xmlns:{prefix}"
            fields[field], places[field] = str(declared[prefix]), converter.xml.namespace_span(element, prefix)
    if places:
        node.spans = lambda: converter.spans(element) | {name: span for name, span in places.items() if span}


def _grade(difference: Difference) -> Severity | None:
    if difference.field is None or difference.node.weight == 0.1 or difference.field.startswith("xmlns"):
        return None
    before, after = show(difference.before), show(difference.after)
    if _DIGITS.findall(before) != _DIGITS.findall(after):
        return Severity.CRITICAL
    present = difference.field == VALUE or None not in (difference.before, difference.after)
    return Severity.MINOR if present and before.split() == after.split() else None


def _validate(root: Node) -> Iterator[Breach]:
    yield from markup_breaches(root)
    if "xml:id" in source_text(root) and any(repeated(walk_content(root), "@xml:id", "unique-id")):
        yield from repeated(root.walk(), "@xml:id", "unique-id")


def _has_seams(node: Node) -> bool:
    # A child that may name its parent has a say in how that is read, and so has white space that is preserved.
    if node.kind in _PARAGRAPHS or node.kind in _LISTINGS or node.fields.get("@xml:space") == "preserve":
        return False
    return holds_records(node, unless=_LEAF_KEYS)


def _sniff(source: Source) -> float:
    if source.head.lstrip().startswith("<?xml"):
        return 0.55
    name = root_name(source)
    return 0.5 if name and re.search(rf"[/:]{re.escape(name)}\s*>|/>", source.text.rstrip()[-200:]) else 0


_DIALECT = Dialect(
    generic=True,
    types=dict.fromkeys(_LISTINGS, verbatim),
    mixed=_PARAGRAPHS,
    finish={"*": _finish},
)

DOMAIN = Format(
    "xml",
    _read,
    minor={"doctype", "doctype.*"},
    grade=_grade,
    validate=_validate,
    sniff=_sniff,
    seams=Seams(within=_has_seams, at=lambda node, _: node.kind != "comment", complete=keeps_prolog),
)
