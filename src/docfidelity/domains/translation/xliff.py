"""XLIFF 1.2 and 2. The inline tags of a source or target are part of its text, as `⟨x id="1"/⟩`."""

from __future__ import annotations

from typing import Any

from docfidelity.core import VALUE, Node, Severity, Source, squeeze
from docfidelity.readers.xml import Converter, Dialect, Element, Xml, local, verbatim

_TEXTS = ("source", "target", "seg-source")
_NOTES = ("note", "notes", "context-group", "alt-trans", "header")


def read_xliff(source: Source) -> Node:
    return Converter(Xml(source, roots=("xliff",)), _XLIFF).document()


def _text(converter: Converter, element: Element) -> Node:
    node = converter.plain(element, part=True, children=[])
    fields: Any = node.fields
    fields[VALUE] = _inline(element)
    return node


def _literal(text: str | None) -> str:
    """Keep text that looks like an inline tag apart from one."""
    return text.replace("⟨", "⟨⟨") if text else ""


def _inline(element: Any) -> str:
    pieces = [_literal(element.text)]
    for child in element:
        if name := local(child):
            tag = " ".join([name, *(f'{key}="{value}"' for key, value in sorted(child.items()))])
            pieces.append(f"⟨{tag}⟩{inside}⟨/{name}⟩" if (inside := _inline(child)) else f"⟨{tag}/⟩")
        else:
            pieces.append(f"<!--{squeeze(getattr(child, 'target', '') + ' ' + (child.text or ''))}-->")
        pieces.append(_literal(child.tail))
    return "".join(pieces)


_XLIFF = Dialect(
    types=dict.fromkeys(_TEXTS, verbatim),
    keys={"file": ("id", "original"), **dict.fromkeys(("group", "trans-unit", "bin-unit", "unit", "segment"), "id")},
    weights=dict.fromkeys(("trans-unit", "bin-unit", "unit"), 1),
    leaf_weight=0.1,
    unordered={"xliff", "file", "body", "group", "trans-unit", "unit", "segment"},
    lanes={"segment": "segment", "ignorable": "segment"},
    severities=dict.fromkeys(_NOTES, Severity.MINOR),
    readers=dict.fromkeys(_TEXTS, _text),
    standalone={"trans-unit", "unit"},
)
