"""XML in canonical form, as a value: what is not understood is still compared."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from docfidelity.core import UnreadableDocument, Value, show
from docfidelity.core.assess.messages import printable
from docfidelity.readers.office.package import Element, Link, Package, Part, name_of, references
from docfidelity.readers.office.spelling import (
    attribute_role,
    defaults_of,
    is_office,
    is_trace,
    is_wrapper,
    names,
)

UNSEEN_KINDS = names("printerSettings thumbnail calcChain viewProps webSettings commentsIds")
"""The relationships to parts that hold only a program's own bookkeeping."""

_BOOLEANS = {"true": "1", "false": "0"}
_WORD_BOOLEANS = {**_BOOLEANS, "on": "1", "off": "0"}
_TEXTS = names("t delText instrText")
_MOST_TOLD = 3
_TOGGLES = names(
    """b bCs i iCs caps smallCaps strike dstrike outline shadow emboss imprint vanish webHidden specVanish rtl cs
    snapToGrid keepNext keepLines pageBreakBefore widowControl suppressLineNumbers suppressAutoHyphens kinsoku wordWrap
    overflowPunct topLinePunct autoSpaceDE autoSpaceDN bidi adjustRightInd contextualSpacing mirrorIndents
    suppressOverlap cantSplit tblHeader hidden hideMark noWrap tcFitText bidiVisual titlePg rtlGutter formProt noEndnote
    qFormat semiHidden unhideWhenUsed locked autoRedefine trackRevisions evenAndOddHeaders showingPlcHdr temporary
    condense extend docPartUnique"""
)


class Tree(NamedTuple):
    """An element in canonical form. Its content is text and other trees."""

    tag: str
    attributes: tuple[tuple[str, Value], ...]
    content: tuple[Any, ...]


class Target(NamedTuple):
    """What a relationship leads to: an address, the label of a part that is compared elsewhere, or content."""

    kind: str
    content: Value

    def __str__(self) -> str:
        return self.content if isinstance(self.content, str) else f"{self.kind} ({show(self.content)})"


class Markup:
    """Pieces of XML in canonical form, each behind the path at which it stands."""

    __slots__ = ("_hash", "entries")

    def __init__(self, entries: Iterable[tuple[str, Value]]) -> None:
        self.entries = tuple(entries)
        self._hash = hash(self.entries)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Markup) and self.entries == other.entries

    def __hash__(self) -> int:
        return self._hash

    def __str__(self) -> str:
        return _listed(_statement(*leaf) for leaf in self.leaves())

    def __repr__(self) -> str:
        return f"Markup({str(self)!r})"

    def leaves(self) -> Iterator[tuple[str, Value]]:
        """Yield each attribute, text and bare element, behind a short name for it."""
        for path, value in self.entries:
            yield from _leaves(" ".join(path.replace("@", "").split("/")[-2 if "@" in path else -1 :]), value)

    def words(self) -> str:
        """Return the text that a reader would see."""
        return " ".join(show(value) for name, value in self.leaves() if name in _TEXTS and value)

    def attached(self) -> list[Value]:
        """Return the addresses and the binary content that the markup leads to."""
        return [value for _, value in self.leaves() if isinstance(value, bytes | Target)]


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Value]]:
    if isinstance(value, Target) and isinstance(value.content, Markup):
        yield from value.content.leaves()
    elif isinstance(value, Markup):
        yield from value.leaves()
    elif isinstance(value, Tree):
        own = value.tag.rpartition("}")[2]
        for key, setting in value.attributes:
            key = key.rpartition("}")[2]
            yield from _leaves(own if key == "val" else f"{own} {key}", setting)
        for item in value.content:
            yield from _leaves(own, item)
        if not (value.attributes or value.content):
            yield own, None
    else:
        yield name, value


def _statement(name: str, value: Value) -> str:
    return name if value is None else f"{name}={show(value)}" if name else show(value)


def _listed(statements: Iterable[str]) -> str:
    listed = list(statements)
    more = f" and {len(listed) - _MOST_TOLD:,} more" if len(listed) > _MOST_TOLD else ""
    return ", ".join(one if len(one) <= 60 else f"{one[:59]}…" for one in listed[:_MOST_TOLD]) + more


def contrast(before: Markup | None, after: Markup | None) -> str:
    """Say in a few words how two pieces of markup differ."""
    old, new = (Counter(side.leaves() if side else ()) for side in (before, after))
    lost, gained = (_listed(_statement(*leaf) for leaf in rest) for rest in (old - new, new - old))
    told = f"{lost} became {gained}" if lost and gained else f"lost {lost}" if lost else f"gained {gained}"
    return printable(told) if lost or gained else "the same settings stand in other places"


class Canon:
    """Puts the XML of one package into canonical form, and remembers which parts that has covered."""

    def __init__(self, package: Package) -> None:
        self.package = package
        self.labels: dict[Part, str] = {}
        """The parts that have nodes of their own. A reference to one is compared by this label."""
        self.meanings: dict[str, Callable[[Part, str], Value]] = {}
        """What the value of an attribute such as `dxfId` or `stCxn/id` stands for, where it is a mere index."""
        self.holes: frozenset[str] = frozenset()
        """The elements whose content is read into nodes wherever they stand, such as a text box."""
        self.covered: set[Part] = set()
        self.apart: set[Element] = set()
        """The texts that have nodes of their own within what is otherwise one value. That only shows their places."""
        self._left_out: set[Element] = set()
        self._sizes: dict[Part | None, int] = {}
        self._contents: dict[Part, Value] = {}

    def markup(self, part: Part, *elements: Element) -> Markup | None:
        """Return some elements as one value, or None if they mean nothing."""
        trees: list[Tree] = []
        for element in elements:
            if tree := self.tree(part, element, whole=True):
                _append(trees, tree)
        return Markup(("", tree) for tree in trees) if trees else None

    def without(self, part: Part, elements: Iterable[Element]) -> Markup:
        """Return a whole part but for some elements, which have nodes of their own."""
        self._left_out = set(elements)
        tree, self._left_out = self.tree(part, part.root), set()
        return Markup([("", tree)])

    def tree(self, part: Part, element: Element, depth: int = 0, *, whole: bool = False) -> Tree | None:
        """Return an element in canonical form, or None if it means nothing. `whole` leaves no holes."""
        tag = element.tag
        if not isinstance(tag, str) or is_trace(tag) or is_spare(element) or element in self._left_out:
            return None
        if element in self.apart:
            return Tree(tag, (), ())
        name = name_of(element)
        attributes = self.attributes(part, element) if element.attrib else ()
        content: list[Any] = []
        if (text := element.text) and (name in _TEXTS or not text.isspace()):
            content.append(text)
        if len(element) and (whole or name not in self.holes):
            self.package.source.check_depth(depth + 1)
            for child in element:
                if tree := self.tree(part, child, depth + 1, whole=whole):
                    _append(content, tree)
                if (tail := child.tail) and not tail.isspace():
                    content.append(tail)
        if not content and is_office(tag):
            if name == "ext" and element.get("uri") is not None:
                return None
            if not attributes and is_wrapper(tag):
                return None
        # Word's `<b/>` is `<b val="1"/>`, and so is Excel's.
        if not content and not attributes and name in _TOGGLES:
            attributes = (("val", "1"),)
        return Tree(tag, attributes, tuple(content))

    def attributes(self, part: Part, element: Element) -> tuple[tuple[str, Value], ...]:
        tag, kept = element.tag, []
        for key, text in element.attrib.items():
            role, name = attribute_role(tag, key), key.rpartition("}")[2]
            value: Value = text
            if role == "link":
                value = self.target(part, part.links[text]) if text in part.links else (text and "nothing") or None
            elif role == "value":
                value = self._value(part, element, name, text)
            if role != "trace" and value is not None:
                kept.append((name if is_office(tag) else key, value))
        return tuple(sorted(kept, key=lambda pair: pair[0]))

    def _value(self, part: Part, element: Element, name: str, text: str) -> Value:
        if meaning := self.meanings.get(name) or self.meanings.get(f"{name_of(element)}/{name}"):
            return meaning(part, text)
        text = (_WORD_BOOLEANS if "wordprocessingml" in element.tag else _BOOLEANS).get(text, text)
        if "spreadsheetml" not in element.tag:
            return text
        return None if defaults_of(element.tag).get(name) == (text := figure(text)) else text

    def target(self, owner: Part, link: Link) -> Target | None:
        if link.kind in UNSEEN_KINDS:
            return None
        if (part := owner.target(link)) is None:
            return Target(link.kind, link.target if link.external else f"a missing {link.kind}")
        if part in self.labels:
            return Target(link.kind, self.labels[part])
        content = self.content(part)
        if link.kind == "diagramData" and (drawing := owner.target(diagram_drawing(owner, part))):
            content = Markup([("", content), ("", self.content(drawing))])
        return Target(link.kind, content)

    def content(self, part: Part) -> Value:
        """Return a part with all that it leads to, whatever their names."""
        if part not in self._contents:
            self._contents[part] = "itself"  # in case its relationships come round
            self._contents[part] = self._content(part)
            self.covered.add(part)
        return self._contents[part]

    def _content(self, part: Part) -> Value:
        root = parsed(part)
        own = part.data if root is None else self.tree(part, root, whole=True)
        named = set(references(root)) if root is not None and part.links else set()
        others = self.linked(part, [link for link in part.links.values() if link.id not in named])
        self._check_expansion(part, [*(references(root) if named else ()), *(part.links.keys() - named)])
        return Markup([("", own), *(others.entries if others else ())]) if others or root is not None else own

    def _check_expansion(self, part: Part, link_ids: list[str]) -> None:
        """A part that names another twice, which does the same, and so on, is small only until it is compared."""
        targets = (part.target(part.links.get(link_id)) for link_id in link_ids)
        self._sizes[part] = len(part.data) * part.is_xml + sum(self._sizes.get(target, 0) for target in targets)
        self.package.source.check_size(self._sizes[part])

    def linked(self, owner: Part, links: Iterable[Link]) -> Markup | None:
        """Return what some relationships lead to, in an order that their ids do not decide."""
        in_order = sorted(links, key=lambda link: (link.kind, len(link.target), link.target))
        targets = [(link.kind, target) for link in in_order if (target := self.target(owner, link))]
        return Markup(targets) if targets else None


def figure(text: str) -> str:
    """Return a fraction to 15 digits, since one program writes 0.7 where another writes 0.69999999999999996."""
    if "." in text and text.lstrip("-").replace(".", "", 1).replace("E-", "", 1).replace("e-", "", 1).isdecimal():
        return f"{float(text):.15g}"
    return text


def is_spare(element: Element) -> bool:
    """Whether an element is the copy for old programs that stands beside a choice."""
    return name_of(element) == "Fallback" and element.getparent().find("{*}Choice/*") is not None


def parsed(part: Part) -> Element | None:
    """Return the tree of a part, or None where it is to be compared by its bytes, as VML that is no XML is."""
    try:
        return part.root if part.is_xml else None
    except UnreadableDocument:
        if part.name.endswith((".vml", ".svg")) or not (part.content_type or "").endswith("+xml"):
            return None
        raise


def diagram_drawing(owner: Part, data: Part) -> Link | None:
    """Return the relationship to a diagram's drawing, which its data names by an id of the diagram's owner."""
    extension = data.root.find(".//{*}dataModelExt")
    return None if extension is None else owner.links.get(extension.get("relId"))


def _append(content: list[Any], tree: Tree) -> None:
    """Add a child. A run that only goes on with the text of the one before it is joined to that."""
    last = content[-1] if content else None
    if isinstance(last, Tree) and last.tag == tree.tag and tree.tag.endswith("}r") and last.content and tree.content:
        (*look, text), (*other_look, more) = last.content, tree.content
        if look == other_look and _is_text(text) and _is_text(more):
            joined = text._replace(content=("".join((*text.content, *more.content)),))
            content[-1] = last._replace(content=(*look, joined))
            return
    content.append(tree)


def _is_text(item: object) -> bool:
    return isinstance(item, Tree) and item.tag.rpartition("}")[2] in _TEXTS
