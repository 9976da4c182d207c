"""A deck as the titles, texts, notes, links and pictures of its slides, to check a conversion between its formats."""

from __future__ import annotations

import re
from collections.abc import Iterator

from docfidelity.core import FREE, VALUE, Node, Tokens, show
from docfidelity.readers.prose import SENTENCE, Atom, Words, bare

_TOKEN = re.compile(r"\w+|\S")
# Markup that a slide does not show: a picture, a tag, the attributes of a heading, and the quotes of code.
_UNSHOWN = re.compile(r"!\[[^\]]*\]\([^)]*\)|</?[A-Za-z][^<>]*>|\{[.#][^{}]*\}|`")
_FURNITURE = re.compile(r"ph type=(?:sldNum|dt|ftr)\b")
_ON_TITLE_SLIDE = ("title", "subtitle", "author", "date")


def across(old: Node, new: Node) -> tuple[list[Node], list[Node]]:
    """Themes, layouts, positions, emphasis and pauses go. A picture counts as one, whatever it shows in PowerPoint."""
    if old.kind == new.kind == "presentation":  # a deck, a show and a template differ in nothing else
        olds, news = ([one for one in root.children if one.get("name") != "content type"] for root in (old, new))
        return [old.replace(children=olds)], [new.replace(children=news)]
    has_files = "presentation" not in (old.kind, new.kind)
    return list(_slides(old, new, has_files=has_files)), list(_slides(new, old, has_files=has_files))


def _slides(root: Node, other: Node, *, has_files: bool) -> Iterator[Node]:
    front = next((node for node in root.children if node.name == "front_matter"), Node("none"))
    title = front.get("title")
    if title is not None and _first_title(root) != show(title) == _first_title(other):  # as Pandoc makes a slide of it
        lines = [
            _text("text" if n else "title", show(front.get(name)), front) for n, name in enumerate(_ON_TITLE_SLIDE)
        ]
        yield Node("slide", children=[line for line in lines if line.fields[VALUE].items], span=front.span)
    elif title is not None and any(node.name == "front_matter" and node.get("title") for node in other.children):
        yield _text("title", show(title), front)
    for slide in root.of_kind("slide"):
        content = [*_content(slide, "text", 0), *_references(slide, has_files=has_files)]
        headings = [node for node in content if node.kind == "heading"]
        for heading in headings:
            heading.kind, heading.lane = ("title", "title") if heading is headings[0] else ("text", "text")
        yield Node("slide", children=content, span=slide.span)


def _first_title(root: Node) -> str:
    return next(
        (show(heading.get(VALUE)) for slide in root.of_kind("slide")[:1] for heading in slide.walk("heading")), ""
    )


def _text(kind: str, text: str, origin: Node, depth: int = 0) -> Node:
    fields = {VALUE: Tokens(_TOKEN.findall(text)), "level": depth or None}
    return Node(kind, fields, span=origin.span, lane=kind)


def _shown(*nodes: Node) -> str:
    return _UNSHOWN.sub("", " ".join(show(node.fields.get(VALUE)) for node in nodes))


def _content(holder: Node, kind: str, depth: int) -> Iterator[Node]:
    """Yield the texts below a node. `kind` tells those on the slide from those in its notes."""
    if (text := _shown(*holder.of_kind(SENTENCE))).strip():
        yield _text(kind, text, holder, depth + int(holder.fields.get("level") or 0))
    for node in holder.children:
        if node.kind == "heading" and _shown(node).strip():
            yield _text("heading" if kind == "text" else kind, _shown(node), node)
        elif node.kind in ("header", "row"):
            yield _text(kind, " | ".join(map(_shown, node.of_kind("cell"))), node)
        elif node.kind == "code":
            yield from (_text(kind, line, node) for line in node.fields[VALUE].items if line.strip())
        elif node.kind in ("chart", "diagram"):
            yield node.replace(lane=FREE)
        elif node.kind in ("html", "math", "opaque") and _shown(node).strip():
            yield _text(kind, _shown(node), node)
        elif not _FURNITURE.search(show(node.fields.get("format"))):
            is_nested = node.kind == "list" and holder.kind == "item"
            yield from _content(node, "notes" if node.kind == "notes" else kind, depth + is_nested)


def _references(slide: Node, *, has_files: bool) -> Iterator[Node]:
    for node in slide.walk():
        words = node.fields.get(VALUE)
        atoms = [atom for atom in map(bare, words.items) if isinstance(atom, Atom)] if isinstance(words, Words) else []
        targets = [atom.text.strip("()").partition(" ")[0] for atom in atoms if atom.kind == "target"]
        pictures = [atom.text.partition("](")[2].rstrip(")") for atom in atoms if atom.kind == "image"]
        if node.kind == "link":
            targets += [show(value) for name, value in node.fields["target"].leaves() if name.endswith("id")]
        yield from (Node("link", {"target": target}, span=node.span, lane="link") for target in targets)
        for file in [*pictures, *[""] * (node.kind == "picture")]:
            yield Node("picture", {"file": file if has_files else None}, span=node.span, lane="picture")
