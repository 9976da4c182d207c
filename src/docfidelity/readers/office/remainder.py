"""What a package holds beside its content: its properties, the parts that no reader took, and its invariants."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import attrs

from docfidelity.core import FREE, VALUE, Breach, Difference, Node, Severity
from docfidelity.readers.office.markup import UNSEEN_KINDS, is_spare, parsed
from docfidelity.readers.office.origins import Division, Origin, origin_of
from docfidelity.readers.office.package import Element, Link, Package, Part, name_of, references
from docfidelity.readers.office.spelling import names
from docfidelity.readers.office.text import Reading

TEXT = "text"
PROPERTY_KINDS = ("core-properties", "extended-properties", "extendedProperties", "custom-properties")
NAMED_KINDS = names("image hyperlink slide header footer chart oleObject package worksheet drawing table media video")
"""The relationships that do nothing unless an element names them."""

_OF_SAVING = names(
    """created modified lastModifiedBy lastPrinted revision TotalTime Pages Words Characters CharactersWithSpaces Lines
    Paragraphs Slides Notes HiddenSlides MMClips Application AppVersion HeadingPairs TitlesOfParts DocSecurity ScaleCrop
    LinksUpToDate SharedDoc ShareDoc HyperlinksChanged HLinks PresentationFormat Template"""
)
_LOOKS = names("fontTable stylesWithEffects glossaryDocument tableStyles presProps people commentsExtensible font")


@attrs.frozen
class PartName:
    """The name of a part. Names are free, so two are equal if the same kind of relationship leads to them."""

    kind: str
    name: str = attrs.field(eq=False)

    def __str__(self) -> str:
        return self.name


def definition(reading: Reading, kind: str, origin: Origin, key: str | None = None, **fields: object) -> Node:
    """Return something that is defined once and has no place in the text, such as a style. It weighs nothing."""
    if origin.division and origin.element is not None:
        fields = origin.division.read(reading, origin.part, origin.element) | fields
    return Node(kind, fields, span=reading.here, key=key, weight=0, lane=FREE, meta=origin)


def texts_in(reading: Reading, part: Part | None, severity: Severity | None = Severity.MINOR) -> list[Node]:
    """Return a `text` for each paragraph or other text of a part, so that a policy can allow one of them.

    Call it before the part is read as a value, which then leaves them out.
    """
    root = parsed(part) if part else None
    waiting = [] if root is None else list(root.iterchildren("*", reversed=True))
    nodes = []
    while waiting and part:
        element = waiting.pop()
        is_paragraph = name_of(element) == "p" and element.find(".//{*}t") is not None
        if not is_paragraph and (len(element) or not (element.text or "").strip()):
            waiting += () if is_spare(element) else element.iterchildren("*", reversed=True)
        elif value := reading.markup(part, element):
            reading.apart.add(element)
            node = definition(reading, TEXT, Origin(part, element), value=value)
            nodes.append(node.replace(lane=TEXT, severity=severity))
    return nodes


def whole_part(owner: Part, link: Link, part: Part, division: Division | None = None, entry: Element = None) -> Origin:
    """Return the origin of a node that is all of the part to which a link leads."""
    return Origin(part, parsed(part), division, owner=owner, link=link, entry=entry)


def remainder(reading: Reading, original: Node | None) -> list[Node]:
    """Return nodes for all that the reader has not covered. It must have labelled each part that it read itself."""
    package = reading.package
    nodes = list(_properties(reading))
    for owner in (package.top, *reading.labels):
        nodes += other_parts(reading, owner, unused=True)
    # Office drops a picture or a slide that nothing shows whenever it saves, so an edit may too.
    kept = Counter(map(part_kind, nodes))
    for node in original.children if original else ():
        kept[kind := part_kind(node)] -= 1
        if kind in NAMED_KINDS and kept[kind] < 0:
            nodes.append(node.replace(span=reading.here))
    unseen = _unseen(package)
    for part in package.contents():
        if part not in reading.covered and part not in reading.labels and part not in unseen:
            texts = texts_in(reading, part)
            fields = {"name": PartName("", part.name), VALUE: reading.content(part)}
            node = definition(reading, "part", Origin(part), "name", **fields)
            nodes.append(node.replace(children=texts, severity=Severity.MINOR))
    return nodes


def other_parts(reading: Reading, owner: Part, *, unused: bool = False) -> Iterator[Node]:
    """Yield a node for each part that a relationship leads to and nothing has taken, or also for `unused` ones."""
    named = set(references(owner.root)) if owner.data and owner.links else set()
    for link in sorted(owner.links.values(), key=lambda link: (link.id not in named, link.kind, link.target)):
        part = owner.target(link)
        if link.id in named:
            reading.target(owner, link)  # it may be named only by a copy for old programs
        elif link.kind in UNSEEN_KINDS or part in reading.labels or part in reading.covered:
            continue
        elif (part and unused) or link.kind not in NAMED_KINDS:
            origin = whole_part(owner, link, part) if part else Origin(owner, owner=owner, link=link)
            severity = Severity.MINOR if link.kind in _LOOKS | NAMED_KINDS else None
            texts = texts_in(reading, part, severity)
            fields = {"name": PartName(link.kind, link.target), VALUE: reading.target(owner, link)}
            node = definition(reading, _KINDS.get(link.kind, "part"), origin, "name", **fields)
            yield node.replace(children=texts, severity=severity)


_KINDS = {"vbaProject": "macros", "theme": "theme"}


def part_kind(node: Node) -> str | None:
    """Return the kind of relationship that leads to a `part`. It is empty if none does, and None for other nodes."""
    name = node.fields.get("name")
    return name.kind if isinstance(name, PartName) else None


def is_left_behind(difference: Difference) -> bool:
    """Whether a difference is a new part that nothing shows, such as what remains of a deleted picture."""
    kind = part_kind(difference.node) if difference.field is None and not difference.old.node else None
    return kind == "" or kind in NAMED_KINDS


def is_text_apart(difference: Difference) -> bool:
    """Whether a text came, went or moved within what is otherwise one value. That value has then changed too."""
    origin, holder = origin_of(difference.node), difference.place.parent
    if difference.field is not None or origin is None or holder is None:
        return False
    return difference.node.kind == TEXT or (difference.node.kind == "paragraph" and _has_text_apart(holder.node))


def _has_text_apart(node: Node) -> bool:
    return node.kind == "diagram" or (node.kind == "shape" and "content" in node.fields)


def _unseen(package: Package) -> set[Part | None]:
    owners = (package.top, *package.contents())
    return {owner.target(link) for owner in owners for link in owner.links.values() if link.kind in UNSEEN_KINDS}


def _properties(reading: Reading) -> Iterator[Node]:
    main = reading.package.main
    if kind_of_file := main.content_type:  # it tells a template, or a file that may hold macros
        origin = Origin(main, main.root, Division(None, echoes=VALUE))
        yield definition(reading, "property", origin, "name", name="content type", value=kind_of_file)
    for kind in PROPERTY_KINDS:
        for _, part in reading.package.top.related(kind):
            reading.covered.add(part)
            for element in part.root:
                name = element.get("name") or name_of(element) if name_of(element) else ""
                text = "".join(element.itertext()).strip() if name else ""
                text = {"false": "0", "true": "1"}.get(text, text) if element.find("{*}bool") is not None else text
                if text not in ("", "openpyxl") and (kind == "custom-properties" or name not in _OF_SAVING):
                    yield definition(reading, "property", Origin(part, element), "name", name=name, value=text)


def package_breaches(root: Node) -> Iterator[Breach]:
    """Yield what is broken in the package of a tree, whichever program it is for."""
    package = root.note(Origin).part.package
    unseen = _unseen(package)
    reached = reachable(package)
    for part in (package.top, *package.contents()):
        if part not in reached:
            continue
        if part is not package.top and not part.content_type:
            yield Breach("content-type", f"{part.name} has no content type", root, warning=part in unseen)
        for link in part.links.values():
            if not link.external and not part.target(link):
                message = f"{part.name or 'the package'} leads to {link.target}, which is missing"
                yield Breach("part-exists", message, root, warning=link.kind in UNSEEN_KINDS, about=link.kind)
        if part not in unseen and (tree := parsed(part)) is not None:
            for name in sorted(set(references(tree)) - set(part.links)):
                message = f"{part.name} names the relationship {name}, which it lacks"
                yield Breach("relationship-exists", message, root, about=part.content_type)


def reachable(package: Package) -> set[Part]:
    reached, waiting = {package.top, package.main}, [package.top, package.main]
    while waiting:
        owner = waiting.pop()
        for link in owner.links.values():
            if (part := owner.target(link)) and part not in reached:
                reached.add(part)
                waiting.append(part)
    return reached
