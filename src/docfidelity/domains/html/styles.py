"""What a page's own styles may do to the white space in and round each element.

A rule counts if it applies on any screen or in any state, so media queries, `:hover` and the order of siblings are
passed over, and no rule overrides another. In doubt, then, white space shows.
"""

from __future__ import annotations

import enum
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import tinycss2


class Trait(enum.Flag):
    KEEPS_SPACES = enum.auto()
    KEEPS_LINES = enum.auto()
    COLLAPSES = enum.auto()
    """It never inherits the first two."""
    INLINE = enum.auto()
    BOX = enum.auto()
    """It stands in a line like a word."""
    ABSENT = enum.auto()
    """It is hidden, or taken out of the flow, so that the line goes on past it."""
    OPENS_WITH_CONTENT = enum.auto()
    ENDS_WITH_CONTENT = enum.auto()


NO_TRAITS = Trait(0)
OF_ELEMENT = {"dialog": Trait.ABSENT, "py-script": Trait.KEEPS_SPACES, "py-config": Trait.KEEPS_SPACES}


class Rule(NamedTuple):
    selector: str
    traits: Trait


_UNKNOWN = re.compile(r"var\(|qqqq")  # the second is a template tag, masked
_RELEVANT = re.compile(r"(?i)white-space|display|float|position|content")
_WHITE_SPACE = {
    **dict.fromkeys(["pre", "pre-wrap", "-moz-pre-wrap", "break-spaces", "preserve"], Trait.KEEPS_SPACES),
    **dict.fromkeys(["preserve-spaces", "unknown"], Trait.KEEPS_SPACES),
    **dict.fromkeys(["pre-line", "preserve-breaks"], Trait.KEEPS_LINES),
    **dict.fromkeys(["normal", "nowrap", "collapse", "initial"], Trait.COLLAPSES),
}
_EFFECTS = {
    "white-space": _WHITE_SPACE,
    "white-space-collapse": _WHITE_SPACE,
    "display": {
        **dict.fromkeys(["inline", "contents", "ruby", "initial", "unset"], Trait.INLINE),
        **dict.fromkeys(["inline-block", "inline-flex", "inline-grid", "inline-table"], Trait.BOX),
        **dict.fromkeys(["-webkit-inline-box", "-webkit-inline-flex"], Trait.BOX),
        "none": Trait.ABSENT,
        "unknown": Trait.INLINE | Trait.BOX,
    },
    "float": dict.fromkeys(["left", "right", "inline-start", "inline-end", "unknown"], Trait.ABSENT),
    "position": dict.fromkeys(["absolute", "fixed", "unknown"], Trait.ABSENT),
}
# Tailwind's and Bootstrap's, whose style sheets are seldom in the page.
_CLASSES = {
    **dict.fromkeys(["whitespace-pre", "whitespace-pre-wrap", "whitespace-break-spaces"], Trait.KEEPS_SPACES),
    "whitespace-pre-line": Trait.KEEPS_LINES,
    "mermaid": Trait.KEEPS_SPACES,  # a script reads such an element's text as a diagram
    **dict.fromkeys(["inline", "d-inline"], Trait.INLINE),
    **dict.fromkeys(["inline-block", "inline-flex", "inline-grid", "inline-table"], Trait.BOX),
    **dict.fromkeys(["d-inline-block", "d-inline-flex", "d-inline-grid", "list-inline-item"], Trait.BOX),
}
_GENERATED = {"before": Trait.OPENS_WITH_CONTENT, "after": Trait.ENDS_WITH_CONTENT}
_NO_ELEMENTS = ("host", "first-line", "first-letter")
_LONGEST_SELECTOR = 1000  # characters; nesting can double it at each level
_ALTERNATIVES = ("is", "where", "matches")


def own_traits(attributes: Mapping[str, str]) -> Trait:
    """Return what an element's attributes say by themselves."""
    traits = Trait.ABSENT if "hidden" in attributes else NO_TRAITS
    if attributes.get("xml:space") == "preserve":
        traits |= Trait.KEEPS_SPACES
    for name in attributes.get("class", "").split():
        if trait := _CLASSES.get(name.rpartition(":")[2]):  # `md:inline` holds on some screens
            traits |= trait
    if _RELEVANT.search(style := attributes.get("style", "")):
        traits |= _traits(_values(_parsed(style)))
    return traits


def rules(sheet: str) -> list[Rule]:
    """Return the rules of a style sheet that bear on white space."""
    return list(_rules(_parsed(sheet), [], conditional=False)) if _RELEVANT.search(sheet) else []


def _parsed(block: Any) -> list[Any]:
    if isinstance(block, str):
        block = block.replace("<!--", " ").replace("-->", " ")  # old pages hide a sheet from older browsers
    return list(tinycss2.parse_blocks_contents(block, skip_comments=True, skip_whitespace=True))


def _values(items: Iterable[Any]) -> dict[str, list[str]]:
    """Return the values that a block gives to each property. A browser takes the last that it knows."""
    values: dict[str, list[str]] = {}
    for item in items:
        if item.type == "declaration" and _RELEVANT.match(item.lower_name):
            values.setdefault(item.lower_name, []).append(tinycss2.serialize(item.value).strip().lower())
    return values


def _traits(values: Mapping[str, list[str]]) -> Trait:
    traits = NO_TRAITS
    for name, effects in _EFFECTS.items():
        for value in values.get(name, ()):
            words = ["unknown"] if _UNKNOWN.search(value) else value.split()
            if name == "display" and "inline" in words and words != ["inline"] and "flow" not in words:
                words = ["inline-block"]  # `inline flex` and the like
            for word in words:
                traits |= effects.get(word, NO_TRAITS)
    return traits


def _generates(values: Mapping[str, list[str]], side: Trait) -> bool:
    """Whether `::before` or `::after` puts something in the line that a space beside it would part from the text."""
    content, traits = values.get("content", ["none"])[-1], _traits(values)
    is_block = "display" in values and not traits & (Trait.INLINE | Trait.BOX)
    if content in ("none", "normal") or is_block or Trait.ABSENT in traits:
        return False
    has_space = content.endswith((' "', " '")) if side is Trait.OPENS_WITH_CONTENT else content.startswith(('" ', "' "))
    return Trait.BOX in traits or not (has_space or content in ('""', "''"))


def _rules(items: list[Any], selectors: list[_Selector], *, conditional: bool) -> Iterator[Rule]:
    """Yield the rules of a block and of those in it. `selectors` are what the block's own declarations are for."""
    values = _values(items)
    traits = _traits(values)
    for selector in selectors if values else ():
        if selector.generated:
            own = selector.generated if _generates(values, selector.generated) else NO_TRAITS
        else:
            own = traits & ~Trait.COLLAPSES if conditional or selector.is_widened else traits
        if own:
            yield Rule(selector.text, own)
    for item in items:
        if item.type == "qualified-rule":
            outer = ",".join(selector.text for selector in selectors)
            outer = "*" if len(outer) > _LONGEST_SELECTOR else outer
            inner = _selectors(item.prelude, outer and f":is({outer})")
            yield from _rules(_parsed(item.content), inner, conditional=conditional or bool(outer))
        elif item.type == "at-rule" and item.content and not item.lower_at_keyword.endswith("keyframes"):
            yield from _rules(_parsed(item.content), selectors, conditional=True)


class _Selector(NamedTuple):
    text: str
    is_widened: bool
    generated: Trait
    """The side, if it is for `::before` or `::after`."""


def _selectors(tokens: list[Any], outer: str) -> list[_Selector]:
    """Return each selector of a list. `outer` is the selector of the rule that holds this one, if any."""
    parts: list[list[Any]] = [[]]
    for token in tokens:
        if token == ",":
            parts.append([])
        elif token.type != "comment":
            parts[-1].append(token)
    return [selector for part in parts if (selector := _widened(part, outer))]


def _widened(tokens: list[Any], outer: str) -> _Selector | None:
    """Return a selector without what depends on a state or on siblings, or None if it is for a part of an element."""
    text = "" if not outer or "&" in tokens else f"{outer} "
    compound, colons, is_widened, generated = len(text), 0, False, NO_TRAITS
    for token in tokens:
        name = getattr(token, "lower_name", None) or getattr(token, "lower_value", None)
        if token == ":":
            colons += 1
            continue
        if colons and name in _GENERATED:
            text, generated = text + ":is(*)", _GENERATED[name]
        elif colons > 1 or (colons and name in _NO_ELEMENTS):
            return None
        elif colons and name in _ALTERNATIVES and token.type == "function":
            alternatives = _selectors(token.arguments, outer if "&" in token.arguments else "")
            text += f":is({','.join(one.text for one in alternatives) or '*'})"
            is_widened = is_widened or any(one.is_widened for one in alternatives)
        elif colons:
            text, is_widened = text + (":root" if name == "root" else ":is(*)"), True
        elif token in ("+", "~"):
            text, is_widened = text[:compound], True
        elif token.type == "whitespace" or token == ">":
            text += " " if token.type == "whitespace" else ">"
        else:
            compound = len(text) if text.endswith((" ", ">")) else compound
            text += outer or ":root" if token == "&" else token.serialize()
        colons = 0
    return _Selector(text.strip(), is_widened, generated) if text.strip() else None
