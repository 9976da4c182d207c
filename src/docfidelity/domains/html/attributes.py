"""The attributes of a start tag, as fields."""

from __future__ import annotations

import re
import sys
from collections.abc import Hashable
from typing import NamedTuple

import attrs

from docfidelity.core import Range, Source, Value
from docfidelity.domains.html import templates
from docfidelity.domains.html.elements import BOOLEAN, LISTS, SPACE
from docfidelity.domains.html.parsing import Page, Token
from docfidelity.readers.code import JAVASCRIPT, css_tokens, read_code

_NAME = re.compile(f"</?[^{SPACE}/>]+")
_ATTRIBUTE = re.compile(
    rf"""(?P<name>[^{SPACE}/>][^{SPACE}/>=]*+)
    (?:[{SPACE}]*+=[{SPACE}]*+(?:"(?P<double>[^"]*+)"|'(?P<single>[^']*+)'|(?P<bare>[^{SPACE}>]*+)))?""",
    re.VERBOSE,
)
# Its compiler reads a template before any browser does, and heeds the case of these.
_OF_ANGULAR = re.compile(r"[*\[(#]|(?:ng|mat|cdk|router)[A-Z]|form(?:Control|Group|Array)")
_WORD = re.compile(f"[^{SPACE}]+")


@attrs.frozen
class Written:
    """A value that is compared by its meaning, and shown as it is written."""

    meaning: Hashable
    text: str = attrs.field(eq=False)

    def __str__(self) -> str:
        return self.text


class Attributes(NamedTuple):
    fields: dict[str, Value]
    spans: dict[str, Range]
    repeated: list[str]

    @property
    def key(self) -> str | None:
        return "@id" if "@id" in self.fields else "@name" if "@name" in self.fields else None


def attributes(page: Page, tag: Token | None) -> Attributes:
    """Read a tag. From the first template tag between its attributes to the last, they are one field, in order."""
    result = Attributes({}, {}, [])
    if not tag or (not tag.attributes and page.masked is page.text):
        return result
    if not (name := _NAME.match(page.masked, tag.start, tag.end)):
        return result
    if page.text[name.start() : name.end()] != name[0]:
        result.fields["tag"], result.spans["tag"] = templates.respaced(page.text[slice(*name.span())]), name.span()
    matches = list(_ATTRIBUTE.finditer(page.masked, name.end(), tag.end))
    templated = [n for n, match in enumerate(matches) if page.text[slice(*match.span("name"))] != match["name"]]
    if templated:
        span = matches[templated[0]].start(), matches[templated[-1]].end()
        parts = [
            templates.respaced(page.text[slice(*match.span())]) for match in matches[templated[0] : templated[-1] + 1]
        ]
        result.fields["actions"], result.spans["actions"] = " ".join(parts), span
        del matches[templated[0] : templated[-1] + 1]
    decoded = dict(tag.attributes)
    for match in matches:
        own, written = match["name"].lower(), page.text[slice(*match.span(match.lastgroup or 0))]
        spelled = match["name"] if _OF_ANGULAR.match(match["name"]) else own
        field, written = sys.intern(f"@{spelled}"), "" if match.lastgroup == "name" else written
        if field in result.fields:
            result.repeated.append(own)
            field = f"{field}:{len(result.repeated) + 1}"
        is_plain = own in decoded and field == f"@{spelled}" and not (templated or templates.TAG.search(written))
        value = _value(own, decoded[own]) if is_plain else _templated(own, written)
        result.fields[field], result.spans[field] = value, match.span()
    return result


def _value(name: str, text: str) -> Value:
    if name in BOOLEAN:
        return "" if text.lower() == name else text
    if name == "class":
        return Written(frozenset(_WORD.findall(text)), text)
    if name in LISTS:
        return " ".join(_WORD.findall(text))
    if name == "style":
        return Written(tuple(css_tokens(text)), text)
    return _script(text) if name.startswith("on") else text


def _templated(name: str, text: str) -> Value:
    if not templates.TAG.search(text):
        return text if "&" in text else _value(name, text)
    return templates.respaced(text)


def _script(text: str) -> Written:
    """Return an event handler as one value."""
    nodes = read_code(Source(text), JAVASCRIPT).walk()
    return Written(tuple((node.kind, len(node.children), *node.fields.items()) for node in nodes), text)
