"""lxml elements with their exact places. `sourceline` is unreliable, so places come from a scan of the tags."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable
from typing import TypeAlias

from lxml import etree

from docfidelity.core import Range, Source
from docfidelity.readers.xml.parsing import (
    DECLARATION,
    DOCTYPE,
    MISC,
    QUOTED,
    TRAILING,
    find_doctype,
    parse,
    references,
)

Element: TypeAlias = etree._Element
"""An element, a comment or a processing instruction. Only an element's `tag` is a string."""

BLANK = " \t\n\r"
XML_NAMESPACE = "http://www.w3.org/XML/1998/namespace"
_TAG = re.compile(
    rf"""<(?:(/)[^>]*+|(!--.*?--|\?.*?\?)|(!\[CDATA\[.*?\]\])|[^>"']*+(?>(?:{QUOTED})[^>"']*+)*+)>""", re.DOTALL
)
_END, _MISC, _CDATA = 1, 2, 3
_BLANKS = re.compile(f"[{BLANK}]*+")
_ATTRIBUTE = re.compile(rf"""\s([^\s="']++)\s*+=\s*+({QUOTED})""")
_ESCAPE = re.compile(
    r"&(?:#\w+|amp|lt|gt|quot|apos|(?P<entity>[^;]+));|<!\[CDATA\[(?P<cdata>.*?)\]\]>|<!--.*?-->|<\?.*?\?>", re.DOTALL
)
_ROOT = re.compile(rf"{MISC}(?:{DOCTYPE}{MISC})?<(?:[^\W\d][\w.-]*+:)?(?P<name>[^\W\d][\w.-]*+)[\s/>]", re.DOTALL)


def looks_like_xml(source: Source) -> bool:
    """Whether the text starts with a tag of any kind."""
    return source.head.lstrip().startswith("<")


def root_name(source: Source) -> str:
    """Return the root element's name without its prefix, or nothing. It parses nothing, so it suits `sniff`."""
    match = _ROOT.match(source.text)
    return match["name"] if match else ""


def local(element: Element) -> str:
    """Return an element's name without its namespace, or nothing for a comment or processing instruction."""
    tag: object = element.tag
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def text_of(element: Element) -> str:
    """Return the text directly inside an element, on both sides of any children."""
    text = element.text or ""
    return text + "".join(child.tail or "" for child in element) if len(element) else text


class Xml:
    """A parsed file. With `roots`, a root element of any other name is an error.

    Internal entities are expanded. A reference to an external one reads as `⟦name⟧`.
    """

    def __init__(self, source: Source, roots: Collection[str] = ()) -> None:
        self.source = source
        self.text = source.text
        self.doctype = find_doctype(self.text)
        self.root, self.faults = parse(source, self.doctype)
        self.before: list[Element] = list(self.root.itersiblings(preceding=True))[::-1]
        """The comments and processing instructions before the root."""
        self.after: list[Element] = list(self.root.itersiblings())
        self._places: dict[Element, Range] = {}
        self._declarations: dict[Element, dict[str, Range]] = {}
        self._scan()
        if roots and local(self.root).rpartition(":")[2] not in roots:
            expected = " or ".join(f"<{name}>" for name in roots)
            raise source.error(f"the root element is <{local(self.root)}>, not {expected}", self.span(self.root)[0])

    def span(self, element: Element) -> Range:
        """Return the place of an element from its start tag to its end tag, or of a comment."""
        return self._places[element]

    def start_tag(self, element: Element) -> Range:
        start = self._places[element][0]
        return start, self._tag_end(start)

    def content_span(self, element: Element) -> Range:
        """Return the place of all that lies between an element's tags."""
        start, end = self._places[element]
        inside = self._tag_end(start)
        return inside, end if inside in (start, end) else self.text.rindex("<", inside, end)

    def text_span(self, element: Element) -> Range:
        """Return the place of an element's content without the white space at its ends."""
        return self._behind_entity(self.trimmed(self.content_span(element)))

    def gaps(self, element: Element) -> list[Range]:
        """Return the places of an element's `text` and of each child's `tail`."""
        start, end = self.content_span(element)
        marks = [start, *(mark for child in element for mark in self.span(child)), end]
        return [(min(gap), gap[1]) for gap in zip(marks[::2], marks[1::2], strict=True)]

    def trimmed(self, span: Range) -> Range:
        text = self.text[span[0] : span[1]]
        rest = text.lstrip(BLANK)
        start = span[1] - len(rest)
        return start, start + len(rest.rstrip(BLANK))

    def locate(self, span: Range, pieces: Iterable[Range]) -> list[Range]:
        """Turn places in a text or an attribute's value, as lxml decoded it, into places in the file.

        `span` is where the value is written. Where an entity makes that uncertain, each piece gets all of `span`.
        """
        decoded, written = [0], [span[0]]  # where each stretch without escapes starts
        ends: dict[int, int] = {}  # the end of each character that is written as a reference
        for match in _ESCAPE.finditer(self.text, *span):
            if match["entity"]:
                return [span for _ in pieces]
            at = decoded[-1] + match.start() - written[-1]
            if match["cdata"] is not None:
                decoded.append(at)
                written.append(match.start("cdata"))
                at += len(match["cdata"])
            elif match[0].startswith("&"):
                at += 1
                ends[at] = match.end()
            decoded.append(at)
            written.append(match.end())

        def place(offset: int) -> int:
            n = bisect_right(decoded, offset) - 1
            return min(written[n] + offset - decoded[n], span[1])

        return [(place(a), place(a) if a == b else ends.get(b) or min(place(b - 1) + 1, span[1])) for a, b in pieces]

    def attribute_spans(self, element: Element) -> dict[str, Range]:
        """Return the place of each attribute's value, inside its quotes, by the name that lxml gives it."""
        written = [span for name, span in self._attributes(element) if name != "xmlns" and name[:6] != "xmlns:"]
        return dict(zip(map(str, element.keys()), written, strict=False))

    def namespace_span(self, element: Element, prefix: str | None) -> Range | None:
        """Return the place of the address that a prefix stands for at an element."""
        wanted = f"xmlns:{prefix}" if prefix else "xmlns"
        holder: Element | None = element
        while holder is not None:
            if holder not in self._declarations:
                attributes = self._attributes(holder) if self.text.find("xmlns", *self.start_tag(holder)) >= 0 else ()
                self._declarations[holder] = {name: span for name, span in attributes if name.startswith("xmlns")}
            if span := self._declarations[holder].get(wanted):
                return span
            holder = holder.getparent()
        return None

    def _attributes(self, element: Element) -> list[tuple[str, Range]]:
        matches = _ATTRIBUTE.finditer(self.text, *self.start_tag(element))
        attributes = [(match[1], (match.start(2) + 1, match.end() - 1)) for match in matches]
        return [(name, self._behind_entity(span)) for name, span in attributes] if self.doctype else attributes

    def _behind_entity(self, span: Range) -> Range:
        """A value that is one reference is written in the entity's declaration."""
        if self.doctype and self.text.startswith("&", span[0]):
            return self.doctype.entities.get(self.text[span[0] + 1 : span[1] - 1]) or span
        return span

    def _scan(self) -> None:
        text, places, deepest = self.text, self._places, self.source.limits.max_depth
        declaration = DECLARATION.match(text)
        at = self._scan_asides(self.before, declaration.end() if declaration else 0)
        following = self.root.iter().__next__
        inserted = self._entity_markup()
        opened: list[tuple[Element, int]] = []
        for match in _TAG.finditer(text, at):
            span = match.span()
            if inserted:
                for reference in references(text, at, span[0]):
                    places.update((following(), reference.span()) for _ in range(inserted(reference[1])))
                at = span[1]
            sort = match.lastindex
            if sort == _END:
                element, start = opened.pop()
                places[element] = start, span[1]
            elif sort is None and text[span[1] - 2] != "/":
                opened.append((following(), span[0]))
                if len(opened) > deepest:
                    self.source.check_depth(len(opened), span[0])
            elif sort != _CDATA:
                places[following()] = span
            if not opened:
                break
        # Once libxml2 has let a fault pass, it no longer looks at what follows the root.
        if (end := self._scan_asides(self.after, places[self.root][1])) < len(text):
            raise self.source.error(f"not well-formed XML: {TRAILING}", end)

    def _scan_asides(self, asides: list[Element], at: int) -> int:
        """Place the comments and instructions that start at an offset outside the root, and return what follows."""
        for aside in asides:
            at = self._skip(at)
            at = self._places.setdefault(aside, (at, self._tag_end(at)))[1]
        return self._skip(at)

    def _skip(self, at: int) -> int:
        at = next(_BLANKS.finditer(self.text, at)).end()
        return self._skip(self.doctype.span[1]) if self.doctype and self.doctype.span[0] == at else at

    def _tag_end(self, start: int) -> int:
        """What an entity puts in the tree has no tag, only the reference."""
        return match.end() if (match := _TAG.match(self.text, start)) else start

    def _entity_markup(self) -> _EntityMarkup | None:
        subset = self.root.getroottree().docinfo.internalDTD if self.doctype else None
        values = {e.name: e.content or "" for e in subset.iterentities()} if subset else {}  # type: ignore[attr-defined]
        return _EntityMarkup(values) if any("<" in value for value in values.values()) else None


class _EntityMarkup:
    """Counts the elements and comments that a reference to an entity puts in the tree."""

    def __init__(self, values: dict[str, str]) -> None:
        self._values = values
        self._counts: dict[str, int] = {}

    def __call__(self, name: str) -> int:
        if name not in self._counts:
            self._counts[name] = 0
            value = self._values.get(name, "")
            own = sum(match.lastindex in (None, _MISC) for match in _TAG.finditer(value))
            self._counts[name] = own + sum(self(match[1]) for match in references(value, 0, len(value)))
        return self._counts[name]
