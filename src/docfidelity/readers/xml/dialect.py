"""What a format states about its own elements."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping
from typing import TYPE_CHECKING

import attrs

from docfidelity.core import Node, Severity, Value
from docfidelity.readers.xml.markup import BLANK, XML_NAMESPACE, Element

if TYPE_CHECKING:
    from docfidelity.readers.xml.nodes import Converter

ATTRIBUTE_PREFIXES = {
    XML_NAMESPACE: "xml",
    "http://www.w3.org/1999/xlink": "xlink",
    "http://www.w3.org/2001/XMLSchema-instance": "xsi",
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#": "rdf",
    "http://schemas.android.com/apk/res/android": "android",
    "http://schemas.android.com/apk/res-auto": "app",
    "http://schemas.android.com/tools": "tools",
    "http://schemas.microsoft.com/winfx/2006/xaml": "x",
    "http://schemas.openxmlformats.org/wordprocessingml/2006/main": "w",
}
_TRUTH = {"1": True, "true": True, "0": False, "false": False}


def boolean(text: str) -> bool | str:
    """Read an XML Schema boolean. Other text comes back unchanged."""
    return _TRUTH.get(text, text)


def verbatim(text: str) -> str:
    """The type of text in which all white space counts."""
    return text


def spaced(text: str) -> str:
    """The type of text in which spacing counts, but not the indentation of its lines or what surrounds it."""
    text = text.strip(BLANK)
    return "\n".join(line.strip(BLANK) for line in text.split("\n")) if "\n" in text else text


@attrs.frozen(eq=False, kw_only=True)
class Dialect:
    """Tables by element name, in which "*" stands for any other element.

    The root's namespace is the format's own. Its elements go by their local names, and those of `prefixes` by that
    prefix, whichever the file uses. Any other element also goes by its local name, but only "*" applies to it.
    """

    prefixes: Mapping[str, str] = attrs.field(factory=dict)
    """The prefix for each known namespace. An empty one adds the namespace to the format's own."""
    types: Mapping[str, Callable[[str], Value]] = attrs.field(factory=dict)
    """How to read a value: by `element.attribute`, else by the name of the attribute or of the element that holds text.

    White space is collapsed first, except for `verbatim` and an element's `spaced` text. A result of None is no value.
    """
    defaults: Mapping[str, Value] = attrs.field(factory=dict)
    """The typed value, by `element.attribute`, that means the same as leaving the attribute out."""
    keys: Mapping[str, str | tuple[str, ...]] = attrs.field(factory=dict)
    """The attributes or leaf children that identify an element."""
    weights: Mapping[str, float] = attrs.field(factory=dict)
    """An element listed with a weight above 0 is a record, and the unlisted ones in it are its parts.

    Outside every record, a leaf weighs `leaf_weight` and a container 0.
    """
    leaf_weight: float = 1
    unordered: Collection[str] = ()
    """The elements whose children keep their order only among those of one name, and not even that with a key."""
    lanes: Mapping[str, Hashable] = attrs.field(factory=dict)
    severities: Mapping[str, Severity] = attrs.field(factory=dict)
    mixed: Collection[str] = ()
    """The elements that hold running text, where a space between two children counts even if there are no words."""
    finish: Mapping[str, Callable[[Converter, Element, Node], Node | None]] = attrs.field(factory=dict)
    """Gets an element's new node, which it may still change, and returns what stands for it. None leaves it out."""
    readers: Mapping[str, Callable[[Converter, Element], Node]] = attrs.field(factory=dict)
    """Builds an element's node in place of the converter. It may start from `Converter.plain`."""
    standalone: Collection[str] = ()
    """The elements that an edit takes from its original where their text and their ancestors' start tags are the same.

    Their hooks look at nothing else and keep no place in a note, and nothing changes their nodes later.
    """
    generic: bool = False
    """Whether the format is unknown. Then `xml:space` holds everywhere, and each attribute's field starts with `@`.

    An attribute named `value` is `@value` in any case, to tell it from the element's text.
    """
