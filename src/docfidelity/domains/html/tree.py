"""Turns the browser's tree into records, and drops the white space that does not render.

Text is cut at each element that is more than an inline wrapper of words. Where no space parts such neighbours in a
line, the second has the field `touches`.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from docfidelity.core import VALUE, Node, Range, Source
from docfidelity.domains.html import contents, templates
from docfidelity.domains.html.attributes import attributes
from docfidelity.domains.html.elements import (
    BOXES,
    HIDDEN,
    IMPLIED,
    LABELS,
    PHRASES,
    PREFORMATTED,
    RECORDS,
    VOID,
)
from docfidelity.domains.html.parsing import Child, Element, Page, Sort, Token
from docfidelity.domains.html.spacing import LEADING, Gap, Spacing
from docfidelity.domains.html.text import Run, Tag
from docfidelity.readers.prose import SENTENCE

# Kinds that the library or this domain gives a meaning.
_TAKEN = ("invalid", "opaque", "comment", "file", "action", "directive", "doctype", "stray", SENTENCE)
_NESTED_COMMENT = re.compile("<!--(?!-?>)")  # so the comment has run on to the end of the next

SEAM = "seam"
"""The note on a block that no style touches: what follows its start tag is read without regard to what came before."""


class Flaw(NamedTuple):
    rule: str
    message: str
    span: Range


class Findings(NamedTuple):
    """The note on the root."""

    text: str
    is_template: bool
    flaws: list[Flaw]
    is_sound: bool
    """Whether each element lies between its own tags, so that none reaches into the next."""
    context: Hashable
    """What bears on the reading of every part: the style rules, the document type, being a fragment of a table."""


class _Line:
    """The state of a line of inline content, which runs on through inline elements."""

    def __init__(self) -> None:
        self.started = False
        self.spaced = False
        self.waiting: list[Node] = []
        """The template tags that touch what is before them, which matters only if the line goes on."""

    def place(self, node: Node, *, spaced: bool = False) -> None:
        """Put something visible in the line."""
        touching = [*self.waiting, node] if self.started and not (self.spaced or spaced) else self.waiting
        for one in touching:
            one.fields = {**one.fields, "touches": True}
        self.started, self.spaced, self.waiting = True, False, []

    def control(self, node: Node) -> None:
        if self.started and not self.spaced:
            self.waiting.append(node)
        self.spaced = False if self.started else self.spaced

    def end(self) -> None:
        self.started, self.spaced, self.waiting = False, False, []


def read_page(source: Source, original: Node | None = None) -> Node:
    page = Page(source)
    is_template = page.masked != source.text
    builder = _Builder(page, marks_tbody=original.note(Findings).is_template if original else is_template)
    html = next(child for child in page.root.children if isinstance(child, Element))
    top = [child for part in page.root.children for child in (html.children if part is html else [part])]
    own = builder.attributes_of(html)
    children = builder.children(_with_implied_body(top), _Line(), weight=1)
    is_sound = page.is_in_order and not any(flaw.rule == "closed" for flaw in builder.flaws)
    context = tuple(page.rules), tuple(node.fields[VALUE] for node in children if node.kind == "doctype"), page.is_rows
    findings = Findings(source.text, is_template, builder.flaws, is_sound, context)
    return Node("html", own.fields, children, (0, len(source.text)), own.spans, weight=0, meta=findings)


def _with_implied_body(top: list[Child]) -> list[Child]:
    """Leave out an empty head. In a fragment, what comes before the first element is a part of the body too."""
    top = [child for child in top if not _is_empty_head(child)]
    elements = [child for child in top if isinstance(child, Element)]
    if len(elements) != 1 or elements[0].opening or any(_is(child, Sort.DOCTYPE) for child in top):
        return top
    at = top.index(elements[0])
    elements[0].children[:0] = top[:at]
    return top[at:]


def _is(child: Child, sort: Sort) -> bool:
    return isinstance(child, Token) and child.sort is sort


def _is_empty_head(child: Child) -> bool:
    if not isinstance(child, Element) or child.name != "head":
        return False
    return not any(child.children) and not (child.opening and child.opening.attributes)


class _Builder:
    def __init__(self, page: Page, *, marks_tbody: bool) -> None:
        self._page = page
        self._spacing = Spacing(page)
        self._marks_tbody = marks_tbody
        """In a template, a tag may move across the start of any `tbody`."""
        self._phrases: dict[Element, bool] = {}
        self.flaws: list[Flaw] = []

    def attributes_of(self, element: Element) -> Node:
        """Return an element without its content."""
        opening, own = element.opening, attributes(self._page, element.opening)
        if opening:
            self.flaws += [Flaw("attribute-once", f"{name} is given twice", opening.span) for name in own.repeated]
            needs_end = not opening.self_closing if element.is_foreign else element.name not in VOID | IMPLIED
            if needs_end and not element.closing:
                end = self._page.tokens[element.last].end
                own.fields["unclosed"], own.spans["unclosed"] = True, (end, end)
                self.flaws.append(Flaw("closed", f"a <{element.name}> is never closed", opening.span))
        kind = f"html:{element.name}" if element.name in _TAKEN else element.name
        node = Node(kind, span=opening and opening.span, weight=0)
        if own.fields:
            node.fields, node.spans, node.key = own.fields, own.spans, own.key
        if gaps := self._spacing.of_element.get(element):
            _add_gaps(node, gaps)
        return node

    def children(self, children: Iterable[Child], line: _Line, weight: float, *, whole: bool = False) -> list[Node]:
        """Return the nodes for an element's content. With `whole`, text is not cut into sentences."""
        nodes: list[Node] = []
        run, inline = None, list[Node]()
        for child in children:
            if child is None and run is None:
                line.spaced = True
            elif child is None or (self._is_phrase(child) if isinstance(child, Element) else child.sort is Sort.TEXT):
                if run is None:
                    run = Run(self._page.text, self._spacing.before_text)
                self._collect(child, run, inline)
            else:
                if run is not None:
                    nodes += self._sentences(run, inline, line, weight, whole=whole)
                    run, inline = None, []
                nodes.append(self._token(child, line) if isinstance(child, Token) else self._block(child, line, weight))
        return nodes if run is None else nodes + self._sentences(run, inline, line, weight, whole=whole)

    def _is_phrase(self, element: Element) -> bool:
        """Whether an element is an inline wrapper of words, or a line break."""
        if element.name not in PHRASES or element.is_foreign:
            return False
        if element not in self._phrases:
            content = [child for child in element.children if child is not None]
            wraps = all(self._is_phrase(one) if isinstance(one, Element) else one.sort is Sort.TEXT for one in content)
            self._phrases[element] = wraps and (bool(content) or element.name in VOID)
        return self._phrases[element]

    def _collect(self, child: Child, run: Run, inline: list[Node]) -> None:
        if child is None:
            run.pending_space = True
        elif isinstance(child, Token):
            run.add_text(child.start, child.end)
        else:
            node, end = self.attributes_of(child), self._page.tokens[child.last].end
            inline += [node] if node.fields else []
            run.add_tag(Tag(child.name, False, node.span or (run.position, run.position)))
            for below in child.children:
                self._collect(below, run, inline)
            if child.name not in VOID:
                run.add_tag(Tag(child.name, True, child.closing.span if child.closing else (end, end)))

    def _sentences(self, run: Run, inline: list[Node], line: _Line, weight: float, *, whole: bool) -> list[Node]:
        if not run:
            line.spaced = line.spaced or run.pending_space
            return []
        sentences = []
        for words, leading in run.sentences(whole=whole):
            sentences.append(Node(SENTENCE, {VALUE: words}, (), _ordered(words.span), weight=weight))
            if leading:
                _add_gaps(sentences[-1], {LEADING: leading})
        starts = [sentence.span[0] if sentence.span else 0 for sentence in sentences]
        for node in inline:
            owner = sentences[max(bisect_right(starts, node.span[0] if node.span else 0) - 1, 0)]
            owner.children = [*owner.children, node]
        if run.breaks_at(end=False):
            line.end()
        line.place(sentences[0], spaced=run.opens_with_space)
        line.spaced = run.pending_space
        if run.breaks_at(end=True):
            line.end()
        return sentences

    def _token(self, token: Token, line: _Line) -> Node:
        node, written = contents.token_node(self._page, token), self._page.text[token.start : token.end]
        if node.kind == "action":
            line.place(node) if templates.prints(written) else line.control(node)
        if leading := self._spacing.before_text.get(token.start):
            _add_gaps(node, {LEADING: leading})
        if written.startswith("<!--") and (not written.endswith(("-->", "--!>")) or _NESTED_COMMENT.search(written, 1)):
            self.flaws.append(Flaw("closed", "a comment is never closed", (token.start, token.start + 4)))
            node.fields = {**node.fields, "unclosed": True}
        return node

    def _block(self, element: Element, line: _Line, weight: float) -> Node:
        """Return the node of an element that is no part of a sentence, and let go of the element's content."""
        name, node, is_block = element.name, self.attributes_of(element), element.is_block
        if is_block:
            line.end()
        elif name in BOXES or not (name in HIDDEN or any(element.children)):
            line.place(node)
        inner = _Line() if is_block or name in BOXES or name in HIDDEN else line
        node.weight = weight * (name in RECORDS or not element.children)
        self._fill(node, element, inner, 0 if name == "tr" else weight)
        element.children = []
        if is_block:
            line.end()
            node.meta = SEAM if element.opening and not element.traits else None
        if element.last >= 0:
            node.span = _extent(node, self._page.tokens[element.last], is_closed=element.closing is not None)
        return node

    def _fill(self, node: Node, element: Element, line: _Line, weight: float) -> None:
        name = element.name
        if name in ("script", "style"):
            node.children, faults = contents.program(self._page, element, str(node.fields.get("@type", "")).lower())
            self.flaws += [Flaw("syntax", f"the {name} is not sound: {one.reason}", one.span) for one in faults]
        elif name in PREFORMATTED:
            node.fields, node.weight = {**node.fields, VALUE: contents.preformatted(self._page, element)}, 1
        elif name == "table":
            node.children = self._without_tbody(self.children(element.children, line, weight))
        else:
            nodes = self.children(element.children, line, weight, whole=name in LABELS)
            if name in LABELS and [one.kind for one in nodes] == [SENTENCE]:
                node.fields, node.children = {**node.fields, **nodes[0].fields}, nodes[0].children
                node.spans = {**node.field_spans(), **nodes[0].field_spans(), VALUE: nodes[0].extent()}
                node.weight = weight
            else:
                node.children = nodes

    def _without_tbody(self, parts: list[Node]) -> list[Node]:
        """Rows are the table's own children. A `tbody` stays as a mark where its start or end means something."""
        nodes: list[Node] = []
        for index, part in enumerate(parts):
            if part.kind != "tbody":
                after_rows = index > 0 and parts[index - 1].kind == "tbody" and part.kind == "action"
                nodes.append(part.replace(fields={**part.fields, "outside": True}) if after_rows else part)
                continue
            follows = parts[index - 1].kind if index else ""
            is_marked = self._marks_tbody or part.fields or follows in ("tbody", "action")
            if is_marked and part.span:
                is_written = self._page.masked[part.span[0] : part.span[0] + 6].lower() == "<tbody"
                tag_end = self._page.masked.find(">", *part.span) + 1 if is_written else 0
                nodes.append(part.replace(children=(), span=(part.span[0], max(tag_end, part.span[0]))))
            nodes += part.children
        return nodes


def _add_gaps(node: Node, gaps: Mapping[str, Gap]) -> None:
    node.fields = {**node.fields, **{field: gap.text for field, gap in gaps.items()}}
    node.spans = {**node.field_spans(), **{field: gap.span for field, gap in gaps.items()}}


def _extent(node: Node, last: Token, *, is_closed: bool) -> Range:
    """Return the span of an element, whose node has only that of the start tag so far."""
    spans = [one.span for one in (node, *node.children) if one.span]
    if not spans:
        return last.span
    start, end = min(spans)[0], max([span[1] for span in spans])
    return start, max(end, last.end) if is_closed or not node.children else end


def _ordered(span: Range | None) -> Range | None:
    """A parser that mends tags may repeat one from further up."""
    return span and (min(span), max(span))
