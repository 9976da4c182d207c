"""Shelf prices: one ``A-104  Oat milk  2.40 EUR`` a line, and comments after ``#``.

The order of the lines, spacing and the spelling of numbers carry no meaning.
"""

import re
from collections.abc import Iterator

from docfidelity.core import Breach, Format, Line, Node, Source, comment, number, opaque, squeeze

_ARTICLE = re.compile(r"\s*(?P<code>\S+)\s+(?P<title>.+?)\s+(?P<price>\S+)\s+(?P<currency>[A-Z]{3})\s*")


def _read(source: Source) -> Iterator[Node]:
    return map(_record, source.nonblank_lines())


def _record(line: Line) -> Node:
    if line.text.startswith("#"):
        return comment(line.text[1:], line.span)
    if not (found := _ARTICLE.fullmatch(line.text)):
        return opaque(line.text, line.span)
    fields = {**found.groupdict(), "title": squeeze(found["title"]), "price": number(found["price"])}
    return Node("article", fields, key="code", span=line.span, spans=line.spans(found))


def _validate(root: Node) -> Iterator[Breach]:
    for article in root.walk("article"):
        if isinstance(article.fields["price"], str):
            yield Breach("price-is-a-number", f"{article.fields['code']} has no readable price", article)


DOMAIN = Format(
    "prices",
    _read,
    patterns=("*.prices",),
    ordered=False,
    critical={"article.price", "article.currency"},
    validate=_validate,
)
