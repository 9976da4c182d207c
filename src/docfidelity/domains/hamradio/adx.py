"""Reads ADX, the XML form of ADIF, into the same fields as ADI."""

from __future__ import annotations

from collections.abc import Iterator

from docfidelity.core import Node, Source
from docfidelity.domains.hamradio.fields import CONTACT, HEADER, Written, record, spans_of
from docfidelity.readers.xml import Converter, Element, Xml, local, text_of


def read_adx(source: Source) -> Iterator[Node]:
    converter = Converter(Xml(source, roots=("ADX", "adx")))
    before, after = converter.around_root()
    yield from (*before, *_content(converter, converter.xml.root), *after)


def _content(converter: Converter, parent: Element) -> Iterator[Node]:
    if parent.attrib:
        yield converter.plain(parent, children=[]).replace(span=converter.xml.start_tag(parent), weight=0.1)
    yield from converter.strays(parent)
    for element in parent:
        name = local(element).lower()
        if name == "records":
            yield from _content(converter, element)
        elif name in ("record", "header"):
            yield _record(converter, element, CONTACT if name == "record" else HEADER)
        else:
            yield from filter(None, [converter.node(element)])


def _record(converter: Converter, parent: Element, kind: str) -> Node:
    xml = converter.xml
    written: list[Written] = [(f"@{key!s}", str(value), xml.start_tag(parent)) for key, value in parent.items()]
    others = list(converter.strays(parent))
    for element in parent:
        if local(element) and not len(element):
            written.extend((name, text, xml.span(element)) for name, text in _fields(element) if text)
        else:
            others.extend(filter(None, [converter.node(element, part=True)]))
    return record(kind, written, others, xml.span(parent), spans_of(written))


def _fields(element: Element) -> Iterator[tuple[str, str]]:
    name, text = local(element).lower(), text_of(element)
    attributes = {str(key).lower(): str(value) for key, value in element.items()}
    if name == "app":
        name = f"app_{attributes.pop('programid', '')}_{attributes.pop('fieldname', '')}".lower()
        attributes.pop("type", None)
    elif name == "userdef" and "fieldid" in attributes:
        name += attributes.pop("fieldid")
        text = ",".join([text, *(attributes.pop(key) for key in ("enum", "range") if key in attributes)])
        yield f"{name}_type", attributes.pop("type", "").upper()
    elif name == "userdef":
        name = attributes.pop("fieldname", name).lower()
    yield name, text
    yield from ((f"{name}@{key}", value) for key, value in attributes.items())
