"""Builds the tree of a deck: its slides, then the masters, layouts and themes that they share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import cache

from docfidelity.core import FREE, VALUE, Breach, Node, Severity, Source, squeeze
from docfidelity.readers import office
from docfidelity.readers.office import Division, Drawing, Element, Link, Origin, Package, Part, Reading, name_of

SHAPE_REFERENCES = ("spid", "stCxn/id", "endCxn/id")
"""The attributes that name a shape by its id: in an animation, and at the ends of a connector."""

_PRESENTATION = Division(
    "settings",
    "sldIdLst sldMasterIdLst notesMasterIdLst",
    size="sldSz",
    sections="extLst/+sectionLst",
)
_SLIDE = Division(
    "format",
    " ".join(f"cSld/spTree/{name}" for name in office.SHAPES),
    hidden="@show",
    transition="transition AlternateContent",
    animation="timing",
    background="cSld/bg",
)
_MASTER = Division(VALUE, "sldLayoutIdLst")
_WHOLE = Division(VALUE)
_COMMENT = Division("details", value="text txBody")

Listed = tuple[Element, Link, Part]


def is_presentation(root: Node) -> bool:
    return root.kind == "presentation"


def _listed(owner: Part, path: str) -> list[Listed]:
    """Return the entries of a list such as `sldIdLst` whose parts exist."""
    links = ((entry, owner.link_of(entry)) for entry in owner.root.iterfind(f"{{*}}{path}/*"))
    return [(entry, link, part) for entry, link in links if link and (part := owner.target(link))]


def shape_names(part: Part) -> dict[str, str]:
    """Return a name for each shape's id that stays the same when the shapes are numbered anew."""
    seen: Counter[str] = Counter()
    names: dict[str, str] = {}
    for shape in part.root.iter("{*}cNvPr"):
        if shape.get("id") not in names:
            seen[name := shape.get("name", "")] += 1
            names[shape.get("id")] = name if seen[name] == 1 else f"{name} #{seen[name]}"
    return names


def read_presentation(source: Source, original: Node | None = None) -> Node:
    reading = Reading(Package(source, "presentation"))
    main, names = reading.package.main, cache(shape_names)
    reading.meanings = dict.fromkeys(SHAPE_REFERENCES, lambda part, shape: names(part).get(shape, "a missing shape"))
    slides, masters = _listed(main, "sldIdLst"), _listed(main, "sldMasterIdLst")
    reading.labels = {main: "the presentation"} | {part: f"slide {entry.get('id')}" for entry, _, part in slides}
    _label_templates(reading, masters)

    children = [_slide(reading, *slide) for slide in slides]
    for entry, link, master in masters:
        children.append(_template(reading, "master", office.whole_part(main, link, master, _MASTER, entry)))
        for entry, link, layout in _listed(master, "sldLayoutIdLst"):
            origin = office.whole_part(master, link, layout, _WHOLE, entry)
            children.append(_template(reading, "layout", origin, reading.labels[layout]))
    for link, part in main.related("notesMaster"):
        if original and is_presentation(original) and not original.of_kind("notes_master"):
            # It comes with a deck's first notes page, be that empty.
            del reading.labels[part]
            reading.content(part)
        else:
            children.append(_template(reading, "notes_master", office.whole_part(main, link, part, _WHOLE)))
    children += office.remainder(reading, original)
    fields = _PRESENTATION.read(reading, main, main.root)
    origin = Origin(main, main.root, _PRESENTATION, reading=reading)
    return reading.transcribed(Node("presentation", fields, children, weight=0, meta=origin))


def _template(reading: Reading, kind: str, origin: Origin, name: str | None = None) -> Node:
    texts = office.texts_in(reading, origin.part)
    return office.definition(reading, kind, origin, name and "name", name=name).replace(children=texts)


def _label_templates(reading: Reading, masters: list[Listed]) -> None:
    seen: Counter[str] = Counter()
    for number, (_, _, master) in enumerate(masters, 1):
        reading.labels[master] = f"master {number}"
        for _, _, layout in _listed(master, "sldLayoutIdLst"):
            named = layout.root.find("{*}cSld")
            seen[name := (None if named is None else named.get("name")) or "unnamed"] += 1
            reading.labels[layout] = name if seen[name] == 1 else f"{name} #{seen[name]}"
    reading.labels |= {part: "the notes master" for _, part in reading.package.main.related("notesMaster")}


def _placeholder(shape: Element) -> str | None:
    holder = shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
    return None if holder is None else holder.get("type", "obj")


def _slide(reading: Reading, entry: Element, link: Link, part: Part) -> Node:
    start, drawing = reading.position, Drawing(reading, part)
    shapes = [one for one in part.root.iterfind("{*}cSld/{*}spTree/*") if name_of(one) in office.SHAPES]
    title = next((shape for shape in shapes if _placeholder(shape) in ("title", "ctrTitle")), None)
    children = [drawing.title(shape) if shape is title else drawing.shape(shape) for shape in shapes]
    children += (*_notes(reading, part), *_comments(reading, part))
    fields = _SLIDE.read(reading, part, part.root)
    fields["hidden"] = office.setting(fields["hidden"]) == "0" or None
    layouts = (reading.target(part, one) for one in part.links.values() if one.kind == "slideLayout")
    fields["layout"] = next(layouts, None)
    children += office.other_parts(reading, part)
    origin = office.whole_part(reading.package.main, link, part, _SLIDE, entry)
    return Node("slide", fields, children, reading.since(start), key="heading", weight=0.1, meta=origin)


def _notes(reading: Reading, slide: Part) -> Iterator[Node]:
    """Yield the speaker's notes. Their paragraphs are those of the page's body, and the rest of it is their format."""
    for link, part in slide.related("notesSlide"):
        start, drawing = reading.position, Drawing(reading, part)
        reading.labels[part] = f"the notes of {reading.labels[slide]}"
        body = next((shape for shape in part.root.iter("{*}sp") if _placeholder(shape) == "body"), None)
        paragraphs = [] if body is None else body.findall("{*}txBody/{*}p")
        children = [drawing.paragraph(paragraph) for paragraph in paragraphs]
        fields = {"format": reading.without(part, paragraphs)}
        origin = Origin(part, part.root if body is None else body, owner=slide, link=link)
        yield Node("notes", fields, children, reading.since(start), weight=0, lane=FREE, meta=origin)


def _comments(reading: Reading, slide: Part) -> Iterator[Node]:
    for _, part in slide.related("comments"):
        reading.covered.add(part)
        for element in part.root.iterchildren("*"):
            fields = _COMMENT.read(reading, part, element)
            texts = element.xpath("./*[local-name()='text' or local-name()='txBody']//text()")
            fields[VALUE] = squeeze("".join(texts))
            origin = Origin(part, element, _COMMENT)
            yield office.definition(reading, "comment", origin, **fields).replace(weight=0.1, severity=Severity.MINOR)


def creation_id(slide: Node) -> str | None:
    """Return the number that PowerPoint gives a slide for life. Not every program writes one."""
    own = office.origin_of(slide)
    mark = own.part.root.find("{*}cSld/{*}extLst/*/{*}creationId") if own else None
    return None if mark is None else mark.get("val")


def apart_from_title(slide: Node) -> Hashable:
    """Return what a slide is known by when titles such as `Step 2` are numbered anew: its paragraphs, else its id."""
    if not (own := office.origin_of(slide)):
        return None
    below = (office.origin_of(one) for child in slide.children if child.kind != "heading" for one in child.walk())
    paragraphs = tuple(origin.text.string for origin in below if origin and origin.text and origin.text.string)
    # Some programs number the slides anew as they save, so the shapes have to agree too.
    return paragraphs or (own.entry.get("id"), *shape_names(own.part).items())


def align_slides(old: Node, new: Node) -> tuple[Node, Node]:
    """An empty notes page is the same as none."""
    old, new = office.align_content(old, new)
    if not office.origin_of(old) or len(old.of_kind("notes")) + len(new.of_kind("notes")) != 1:
        return old, new
    old, new = (slide.restated(children=[one for one in slide.children if not _is_empty(one)]) for slide in (old, new))
    return old, new


def _is_empty(node: Node) -> bool:
    if node.kind != "notes":
        return False
    root = node.note(Origin).part.root
    typed = "".join(text.text or "" for text in root.iterfind(".//{*}r/{*}t"))
    return not typed.strip() and next(root.iter("{*}pic", "{*}graphicFrame"), None) is None


def validate(root: Node) -> Iterator[Breach]:
    yield from office.package_breaches(root)
    for slide in root.of_kind("slide"):
        part = slide.note(Origin).part
        if not part.first("slideLayout"):
            yield Breach("slide-has-layout", "a slide has no layout", slide)
        animated = {target.get("spid") for target in part.root.iter("{*}spTgt", "{*}bldP")}
        for _ in animated - shape_names(part).keys():
            yield Breach("animated-shape-exists", "an animation names a shape that its slide lacks", slide)
