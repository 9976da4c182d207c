"""Groups LaTeX's tokens into statements, headings, paragraphs, formulas, rows and environments."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from typing import Any, NamedTuple

import attrs

from docfidelity.core import VALUE, Node, Range, Severity, Source, Tokens
from docfidelity.domains.latex import doubts, tokens
from docfidelity.domains.latex.lexing import Fault, Lexer
from docfidelity.domains.latex.tokens import BEGIN, CELLS, CODE, COMMENT, END, LAYOUT, MACRO, PAR, TEXT, spelled
from docfidelity.readers.markdown import HEADING, sections
from docfidelity.readers.prose import PARAGRAPH, Atom, Prose, Words

BODY = "body"
SPACING = "@spacing"
_LEVELS = {
    "\\part": 1,
    "\\chapter": 2,
    "\\section": 3,
    "\\subsection": 4,
    "\\subsubsection": 5,
    "\\paragraph": 6,
    "\\subparagraph": 8,  # the outline keeps 7 for scenes
}
# The commands that define another.
_DEFINES = re.compile(
    r"\\(?:(?:re)?new(?:command|environment|columntype|robustcmd)|providecommand|[egx]?def|let|DeclareMathOperator"
    r"|DeclareRobustCommand|(?:New|Renew|Provide|Declare)Document(?:Command|Environment)|lstnewenvironment)"
)
# Commands that set nothing in a line of text, so that blank lines round them mean nothing.
_STANDS_ALONE = re.compile(
    r"\\(?:documentclass|usepackage|(?:sub|frame)?title|author|date|maketitle|titlepage|tableofcontents|listof[a-z]+"
    r"|(?:new|clear|cleardouble)page|centering|caption|label|appendix|bibliography(?:style)?|printbibliography|include"
    r"|set(?:length|counter)|(?:this)?pagestyle|pagenumbering|(?:front|main|back)matter|vspace|(?:big|med|small)skip)"
)
_TABLE = re.compile(r"(?:tabular[xy]?|longtable|supertabular|xltabular|tabu|(?:long)?tblr|NiceTabular)\*?")
_BOXES = frozenset(("minipage", "subfigure", "subtable", "tikzpicture", "picture"))
_RULE = re.compile(r"\\(?:hline|cline|(?:top|c?mid|bottom)rule|addlinespace|end(?:first)?head|end(?:last)?foot)")
_PACKAGE = re.compile(r"^[ \t]*\\Provides(?:Expl)?(?:Package|Class)\b", re.MULTILINE)
_ROW_ENDS = (Atom(MACRO, "\\\\"), Atom(MACRO, "\\tabularnewline"))
_DOCUMENT, _LABEL = Atom(BEGIN, "\\begin{document}"), Atom(MACRO, "\\label")
_STRUCTURE = frozenset((BEGIN, END, tokens.DISPLAY, tokens.VERBATIM))
_WORD = re.compile(r"%(?:&| ?!(?i:tex|bib)\b| arara:).*\S|[^\s%]+(?:(?<=\d)%)?")
# A blank line on either side of these still ends the paragraph that they stand in.
_WITHIN_PARAGRAPH = frozenset(("label", "vspace", "bigskip", "medskip", "smallskip", "setlength", "setcounter"))
_FLOATS = frozenset(("figure", "figure*", "table", "table*"))


class Findings(NamedTuple):
    """The note on a file's root."""

    faults: list[Fault]
    keys: list[tuple[str, str, Range]]
    whole: bool
    """Whether every label is in sight: the file is a document that includes nothing and has no macro to set one."""


@attrs.define
class _Open:
    """An environment or an item that is being filled."""

    node: Node
    closer: str
    blocks: list[Node] = attrs.field(factory=list)


def read(source: Source) -> Node:
    return _Builder(source).document()


def _mark_end(node: Node, written: str, span: Range) -> None:
    node.fields, node.spans = {**node.fields, "end": written}, {**node.field_spans(), "end": span}


def _is_inline(node: Node) -> bool:
    """Tell whether a block stays within its paragraph, so that a blank line sets it apart from the next such block."""
    name = (node.name or "") if node.kind == "environment" else ""
    return node.kind == "formula" or name in _BOXES or bool(_TABLE.fullmatch(name))


def _are_in_one_paragraph(first: Node, second: Node) -> bool:
    """Tell whether a blank line between two displays changes how they are set. A float is set elsewhere."""
    return (_is_inline(first) or _is_inline(second)) and not _FLOATS & {first.name, second.name}


class _Builder:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.lexer = lexer = Lexer(source)
        self.items, self.edges, self.size = lexer.items, lexer.edges, len(lexer.items)
        self.stack = [_Open(Node("document", span=(0, len(source.text)), weight=0), "")]
        self.faults: list[Fault] = []
        self.defining: set[int] = set()
        """The positions within definitions, where an environment or a formula may begin and not end."""
        self.remarks: list[Range] = []
        self.parted = False
        self.last = ""
        self.own_environments = doubts.own_environments(source.text)
        self.other_rules = doubts.other_rules(source.text)
        """Where spacing may start to count, other than in the environments that have ended."""
        self.unended = Counter(f"\\end{name}" for name in re.findall(r"\\begin(\{[^{}]*\})", source.text))
        """How many more times each environment begins than it ends."""
        self.unended.subtract(re.findall(r"\\end\{[^{}]*\}", source.text))

    def document(self) -> Node:
        at = self._preamble(self._preamble_end())
        while at < self.size:
            at = self._block(at)
        self._close(1)
        self._flush()
        root, blocks = self.stack[0].node, self.stack[0].blocks
        self._keep_doubtful_spacing(root)
        faults = [fault for fault in (*self.lexer.faults, *self.faults) if fault.position not in self.defining]
        hidden = any(self.items[n] == _LABEL for n in self.defining)
        includes = re.search(r"\\(?:input|include|subfiles?|import|externaldocument)\b|label *=", self.source.text)
        whole = any(block.kind == BODY for block in blocks) and not hidden and not includes
        root.children, root.meta = sections(blocks), Findings(faults, self.lexer.keys, whole)
        return root

    def _preamble_end(self) -> int:
        if self.source.suffix in (".sty", ".cls") or _PACKAGE.search(self.source.head):
            return self.size
        if _DOCUMENT in self.items:
            return self.items.index(_DOCUMENT)
        # The start of the document is lost or mistyped, or this is a fragment.
        at = 0
        while at < self.size and self._kind(at) not in _STRUCTURE and str(self.items[at]) not in _LEVELS:
            at = self.lexer.partner.get(at, at + 1)
        return at if Atom(MACRO, "\\documentclass") in self.items[:at] else 0

    def _span(self, start: int, end: int) -> Range:
        return self.edges[2 * start], self.edges[2 * end - 1]

    def _words(self, start: int, end: int, prose: Prose) -> Words:
        return Words(self.items[start:end], self.edges[2 * start : 2 * end], prose)

    def _kind(self, at: int) -> str:
        return item.kind if at < self.size and type(item := self.items[at]) is Atom else ""

    def _skip(self, at: int) -> int:
        """Return the next position that holds neither a comment nor a space."""
        while self._kind(at) in ("break", COMMENT) and self.items[at] != PAR:
            at += 1
        return at

    def _trim(self, start: int, end: int) -> int:
        while end > start and self._kind(end - 1) in ("break", COMMENT):
            end -= 1
        return end

    def _group(self, at: int, openers: str = "*[{") -> int | None:
        """Return the end of the star, option or group that comes next."""
        at = self._skip(at)
        item = self.items[at] if at < self.size else ""
        if type(item) is not str or len(item) != 1 or item not in openers:
            return None
        if item != "[":
            return at + 1 if item == "*" else self.lexer.partner.get(at)
        stop = min(self.size, at + 400)
        while at < stop and self.items[at] not in ("]", PAR):
            at = self.lexer.partner.get(at, at + 1)
        return at + 1 if at < stop and self.items[at] == "]" else None

    def _arguments(self, at: int, openers: str = "*[{") -> int:
        while end := self._group(at, openers):
            at = end
        return at

    def _bare(self, start: int, end: int, prose: Prose) -> Words:
        """Return the tokens without the spaces that lie outside every group. In text, an option is a group too."""
        kept: list[int] = []
        while start < end:
            option = prose is TEXT and self.items[start] == "[" and self._group(start, "[")
            stop = min(option or self.lexer.partner.get(start, start + 1), end)
            kept += () if self.items[start] in LAYOUT else range(start, stop)
            start = stop
        return Words([self.items[n] for n in kept], [e for n in kept for e in self.edges[2 * n : 2 * n + 2]], prose)

    def _add(self, node: Node, sort: str = "") -> None:
        """Add a block. A blank line between text and a display starts a new paragraph, so it is kept."""
        blocks = self.stack[-1].blocks
        self._flush()
        if node.name in _WITHIN_PARAGRAPH and node.kind == "statement":
            blocks.append(node)
            return
        above = next((block for block in reversed(blocks) if block.kind not in (COMMENT, "statement")), node)
        abutting = self.last == sort == "display" and _are_in_one_paragraph(above, node)
        if self.parted and (abutting or {sort, self.last} == {"text", "display"}) and node.span:
            self._add_break(node.span[0])
        blocks.append(node)
        self.parted, self.last = False, sort

    def _add_break(self, end: int) -> None:
        blocks = self.stack[-1].blocks
        if blocks and blocks[-1].span:
            blocks.append(Node("paragraph-break", span=(blocks[-1].span[1], end), weight=0, severity=Severity.MINOR))

    def _flush(self) -> None:
        """Add the waiting comments as one, so that they can be wrapped anew. A line that a tool reads stays whole."""
        if self.remarks:
            text = self.source.text
            words = [word for span in self.remarks for word in _WORD.finditer(text, *span)]
            value = Tokens((word[0] for word in words), [word.span() for word in words])
            start, end = self.remarks[0][0], self.remarks[-1][1]
            span = start, start + len(text[start:end].rstrip())
            self.stack[-1].blocks.append(Node(COMMENT, {VALUE: value}, span=span, weight=0.1, severity=Severity.MINOR))
            self.remarks = []

    def _passes(self, at: int) -> bool:
        """Take note of a comment or of layout between blocks, and say whether it was one."""
        kind = self._kind(at)
        if kind == COMMENT:
            self.remarks.append(self._span(at, at + 1))
        self.parted = self.parted or self.items[at] == PAR
        return kind in (COMMENT, "break")

    def _preamble(self, stop: int) -> int:
        """Each command outside braces starts a statement, unless the one before takes it as an argument."""
        at = 0
        while at < stop:
            if self._passes(at):
                at += 1
            elif self._kind(at) == tokens.VERBATIM:
                at = self._verbatim(at)
            elif self._kind(at) == MACRO and _DEFINES.fullmatch(self.items[at].text):
                at = self._definition(at)
            else:
                end = self._arguments(at + 1) if self._kind(at) else self.lexer.partner.get(at, at + 1)
                while end < stop and self._kind(end) not in (MACRO, *_STRUCTURE):
                    end = self.lexer.partner.get(end, end + 1)
                end = self._trim(at, end)
                self.defining.update(range(at, end))
                at = self._statement(at, end, CODE)
        return at

    def _statement(self, at: int, end: int, prose: Prose) -> int:
        name = self.items[at].text[1:] if self._kind(at) == MACRO else None
        value = self._bare(at + (name is not None), end, prose)
        fields = {VALUE: value} if value.items else {}
        self._add(Node("statement", fields, span=self._span(at, end), name=name, weight=1 if prose is TEXT else 0.5))
        return end

    def _defined(self, at: int) -> tuple[int, int, int]:
        """Return where a definition's name starts, where it ends, and where the whole ends."""
        first = self._skip(self._arguments(at + 1, "*"))
        named = min(self.lexer.partner.get(first, first + 1), self.size)
        end = self._arguments(named)
        command = self.items[at].text
        if command == "\\let" or (end == named and command.endswith("command")):
            end = self._skip(named)
            end = self._skip(end + 1) + 1 if self.items[end : end + 1] == ["="] else end + 1
        elif command.endswith("def"):
            body = next((n for n in range(named, min(named + 60, self.size)) if self.items[n] in ("{", PAR)), named)
            end = self.lexer.partner.get(body, named)
        self.defining.update(range(at, end))
        return min(first, named), named, min(end, self.size)

    def _definition(self, at: int) -> int:
        first, named, end = self._defined(at)
        braced = self.items[first : first + 1] == ["{"] and named - first > 1
        by = self.items[at].text + "*" * ("*" in self.items[at:first])
        fields = {"name": spelled(self.items[first + braced : named - braced]), "by": by}
        # A space among the parameters of a \def ends an argument.
        body = {VALUE: (self._words if by.endswith("def") else self._bare)(named, end, CODE)}
        self._add(Node("definition", fields | body, span=self._span(at, end), key="name"))
        return end

    def _block(self, at: int) -> int:
        if self._passes(at):
            return at + 1
        kind = self._kind(at)
        name = self.items[at].text if kind == MACRO else ""
        if kind in _STRUCTURE:
            method = {BEGIN: self._begin, END: self._end, tokens.DISPLAY: self._formula}.get(kind, self._verbatim)
            return method(at)
        if name in _LEVELS and (end := self._group(self._arguments(at + 1, "*["), "{")):
            return self._heading(at, end)
        if name in ("\\item", "\\bibitem"):
            return self._item(at)
        if _DEFINES.fullmatch(name):
            return self._definition(at)
        if _STANDS_ALONE.fullmatch(name):
            worded = name.endswith(("title", "author", "date", "caption")) and name != "\\maketitle"
            return self._statement(at, self._arguments(at + 1), TEXT if worded else CODE)
        return self._paragraph(at)

    def _paragraph(self, start: int) -> int:
        items, end = self.items, start + 1
        drawing = self.stack[-1].closer in ("\\end{tikzpicture}", "\\end{circuitikz}")
        while end < self.size:
            item = items[end]
            if type(item) is Atom:
                if (
                    item is PAR
                    or item.kind in _STRUCTURE
                    or item.text in _LEVELS
                    or item.text in ("\\item", "\\bibitem")
                ):
                    break
                if item.kind == MACRO and _DEFINES.fullmatch(item.text):
                    end = self._defined(end)[2] - 1
            elif drawing and item == ";":
                return self._statement(start, end + 1, CODE)
            end += 1
        end = self._trim(start, end)
        words = self._words(start, end, TEXT)
        self._add(Node(PARAGRAPH, children=words.sentences(), span=words.span, weight=0), "text")
        return end

    def _heading(self, at: int, end: int) -> int:
        brace = self._skip(self._arguments(at + 1, "*["))
        fields = {
            "level": _LEVELS[self.items[at].text],
            VALUE: spelled(self.items[brace + 1 : end - 1]).strip(),
            "options": spelled(self._bare(at + 1, brace, TEXT).items) or None,
        }
        self._add(Node(HEADING, fields, span=self._span(at, end), spans={VALUE: self._span(brace, end)}))
        return end

    def _formula(self, at: int) -> int:
        end = self.lexer.partner.get(at, at + 1)
        opener = self.items[at].text
        closed = end - at > 1 and self._kind(end - 1) == tokens.DISPLAY
        closer = self.items[end - 1].text if closed else ""
        fields = {
            VALUE: self._words(at + 1, end - closed, TEXT),
            "environment": opener.removeprefix("\\begin").strip("{}"),
            "open": None if closed else True,
            "shorthand": closer if closer[1:].isalpha() else None,
        }
        spans = dict.fromkeys(("environment", "shorthand"), self._span(at, end))
        self._add(Node("formula", fields, span=self._span(at, end), spans=spans), "display")
        return end

    def _verbatim(self, at: int) -> int:
        start, end = self._span(at, at + 1)
        lines = self.source.text[start:end].split("\n")
        spans = []
        for line in lines:
            spans.append((start, start + len(line.rstrip(" \t"))))
            start += len(line) + 1
        lines[-1] = lines[-1].lstrip()
        value = Tokens((line.rstrip(" \t") for line in lines), spans)
        self._add(Node("verbatim", {VALUE: value}, span=self._span(at, at + 1)), "display")
        return at + 1

    def _open(self, node: Node, closer: str, sort: str) -> None:
        self._add(node, sort)
        self.stack.append(_Open(node, closer))
        self.source.check_depth(len(self.stack) - 1, node.span[0] if node.span else 0)
        self.last = ""

    def _close(self, depth: int) -> None:
        """End all that is open beyond a depth."""
        while len(self.stack) > depth:
            top = self.stack[-1]
            if top.closer:
                self._flush()
                message = f"{top.closer.replace('end', 'begin', 1)} is never ended"
                self.faults.append(Fault(-1, "environments-balance", message, top.node.span or (0, 0)))
                end = (top.blocks[-1].span if top.blocks else top.node.span) or (0, 0)
                _mark_end(top.node, "missing", (end[1], end[1]))
            self._finish(top.blocks[-1].span if top.blocks else top.node.span)

    def _finish(self, last: Range | None) -> None:
        top = self.stack.pop()
        top.node.children = sections(top.blocks)
        top.node.span = top.node.span and last and (top.node.span[0], last[1])
        self.parted, self.last = False, "display" if top.closer else ""
        if top.closer:
            self._keep_doubtful_spacing(top.node)

    def _keep_doubtful_spacing(self, node: Node) -> None:
        """Give an environment that may be read like a listing its lines, which tell only where no word has changed."""
        start, end = node.extent()
        first, last = (bisect_left(self.other_rules, at) for at in (start, end))
        del self.other_rules[first:last]
        name, text = node.name, self.source.text[start:end].strip()
        if first < last or (name and name not in self.own_environments and doubts.may_be_listing(name, text[1:])):
            lines = (line.rstrip(" \t") for line in text.split("\n"))
            node.fields = {**node.fields, SPACING: "\n".join(lines)}
        node.derived = {SPACING: node.kind}

    def _item(self, at: int) -> int:
        if self.stack[-1].node.kind == "item":
            self._close(len(self.stack) - 1)
        end = self._group(at + 1, "[") or at + 1
        fields = {"label": spelled(self._bare(at + 1, end, TEXT).items) or None}
        if self.items[at].text == "\\bibitem":
            first, end = self._skip(end), self._group(end, "{") or end
            fields["citekey"] = spelled(self.items[first + 1 : end - 1])
        key = "citekey" if "citekey" in fields else None
        self._open(Node("item", fields, span=self._span(at, end), key=key, weight=0), "", "")
        return end

    def _begin(self, at: int) -> int:
        name = self.items[at].text[7:-1]
        table, closer = _TABLE.fullmatch(name), f"\\end{{{name}}}"
        if self.stack[-1].closer == closer and self.unended[closer] > 0 and name not in ("scope", "minipage"):
            self.unended[closer] -= 1
            self._close(len(self.stack) - 1)
        end = self._arguments(at + 1, "[")
        for _ in range(0 if not table else 2 if name.endswith(("*", "x", "y", "xltabular")) else 1):
            end = self._group(self._arguments(end, "["), "{") or end
        options = [item for item in self.items[at + 1 : end] if item not in LAYOUT]
        fields: dict[str, Any] = {"options": ("" if table else " ").join(map(str, options)) or None}
        if options and not table and "=" not in options:  # a title, as of a theorem
            fields["options"] = spelled(self._bare(at + 1, end, TEXT).items)
        spans = {"options": self._span(at + 1, end)} if options else None
        mistyped = len(self.stack) == 1 and self.unended["\\end{document}"] < 0 < self.unended[closer]
        if mistyped:
            fields["begin"], spans = name, {"begin": self._span(at, at + 1)}
            self.faults.append(Fault(at, "environments-balance", f"\\begin{{{name}}} is never ended", spans["begin"]))
            closer = "\\end{document}"
        kind = BODY if name == "document" or mistyped else "environment"
        node = Node(kind, fields, (), self._span(at, end), spans, name=None if kind == BODY else name, weight=0)
        self._open(node, closer, "display")
        return self._rows(end) if table else end

    def _end(self, at: int) -> int:
        closer, span = self.items[at].text, self._span(at, at + 1)
        depth = next((n for n in range(len(self.stack) - 1, 0, -1) if self.stack[n].closer == closer), None)
        if depth is None:
            self.faults.append(Fault(at, "environments-balance", f"{closer} ends nothing", span))
            depth = len(self.stack) - 1 - (self.stack[-1].node.kind == "item")
            if self.unended[self.stack[depth].closer] <= 0 or self.unended[closer] >= 0:
                return self._statement(at, at + 1, CODE)
            # One of the two names is mistyped.
            _mark_end(self.stack[depth].node, closer, span)
        self._close(depth + 1)
        self._flush()
        if self.parted and self.last == "text" and closer == "\\end{proof}":
            self._add_break(span[0])  # the box that ends a proof gets a line of its own
        self._finish(span)
        return at + 1

    def _rows(self, at: int) -> int:
        while at < self.size and self._kind(at) != END:
            if self._passes(at):
                at += 1
                continue
            if self._kind(at) == MACRO and _RULE.fullmatch(self.items[at].text):
                takes = self.items[at].text.endswith(("cline", "cmidrule"))
                at = self._statement(at, self._arguments(at + 1, "[{" if takes else "["), CODE)
                continue
            end, depth = at, 0
            while end < self.size and (depth or (self.items[end] not in _ROW_ENDS and self._kind(end) != END)):
                depth += (self._kind(end) == BEGIN) - (self._kind(end) == END)
                end = self.lexer.partner.get(end, end + 1)
            ended = end < self.size and self.items[end] in _ROW_ENDS
            stop = self._arguments(end + 1, "*[") if ended else self._trim(at, end)
            # A comment before the row's end has no other place to stand.
            last = stop if not ended else end - (end > at and self.items[end - 1] is PAR)
            fields = {VALUE: self._words(at, last, CELLS), "after": spelled(self.items[end + 1 : stop]) or None}
            self._add(Node("row", fields, span=self._span(at, stop)))
            at = stop
        return at
