"""CSS values, colours and selectors in one spelling each. tinycss2 cuts them into tokens, as a browser would."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any

import tinycss2
from tinycss2.color4 import Color, parse_color

from docfidelity.core import Value, operand, show
from docfidelity.domains.vector.geometry import Length, lengths, numbers

_RATIOS = frozenset(
    {"fill-opacity", "flood-opacity", "font-size-adjust", "opacity", "stop-opacity", "stroke-miterlimit"}
    | {"stroke-opacity"}
)
_STROKE_LENGTHS = frozenset({"baseline-shift", "kerning", "stroke-dasharray", "stroke-dashoffset", "stroke-width"})
_TEXT_LENGTHS = frozenset({"font-size", "letter-spacing", "word-spacing"})
"""These need their unit in a declaration, though not in an attribute."""
_KEYWORDS = frozenset(
    """alignment-baseline clip-rule color-interpolation color-interpolation-filters color-rendering direction display
    dominant-baseline fill-rule font-stretch font-style font-variant font-weight image-rendering overflow paint-order
    pointer-events shape-rendering stroke-linecap stroke-linejoin text-anchor text-decoration text-overflow
    text-rendering unicode-bidi vector-effect visibility white-space writing-mode""".split()  # noqa: SIM905
)
_OTHERS = frozenset(
    """clip clip-path color color-profile cursor enable-background fill filter flood-color font-family
    glyph-orientation-horizontal glyph-orientation-vertical lighting-color marker-end marker-mid marker-start mask
    stop-color stroke""".split()  # noqa: SIM905
)
PRESENTATION = _RATIOS | _STROKE_LENGTHS | _TEXT_LENGTHS | _KEYWORDS | _OTHERS
"""The properties that may also be written as attributes."""

# In quotes, these are the name of a font.
_FAMILY_KEYWORDS = frozenset(
    {"serif", "sans-serif", "monospace", "cursive", "fantasy", "system-ui", "math", "emoji"}
    | {"inherit", "initial", "unset", "revert", "default"}
)
_FAMILY = re.compile(r"[^\W\d][\w-]*+(?> [^\W\d][\w-]*+)*+")
_COMBINATORS = (",", ">", "+", "~")
_BLOCKS = {"() block": "()", "[] block": "[]", "{} block": "{}"}
_PAINTS = ("fill", "stroke", "stop-color")
_BRIGHTEST = 255
_WHOLE_RGB = re.compile(r"rgb\(([0-9]{1,3}), ?([0-9]{1,3}), ?([0-9]{1,3})\)")
_is_plain_colour = re.compile(r"#[0-9a-f]{6}").fullmatch


@lru_cache(maxsize=4096)
def attribute_value(name: str, text: str) -> Value:
    """Read a presentation attribute. Its keywords are case-sensitive, and it cannot be `!important`."""
    if "!" in text or name in _KEYWORDS or (name in _PAINTS and _is_plain_colour(text)):
        return text
    return lengths(text) if name in _TEXT_LENGTHS else property_value(name, text)


@lru_cache(maxsize=4096)
def property_value(name: str, text: str) -> Value:
    """Read the value of a declaration. One that is broken stays as it is written."""
    if name in _PAINTS and (colour := _plain_colour(text)):
        return colour
    if name in _RATIOS or name in _STROKE_LENGTHS or name in _TEXT_LENGTHS:
        measure = (numbers if name in _RATIOS else lengths)(" ".join(text.split()))
        if name in _TEXT_LENGTHS and measure and isinstance(measure, Decimal) and not text.lower().endswith("px"):
            return f"{text} (with no unit)"
        if not isinstance(measure, str):
            return measure
    return _spelled(tokens, name) if (tokens := _tokens(text)) else text


def _plain_colour(text: str) -> str | None:
    """Read the two forms in which plots give every mark a colour of its own, without the cost of tokens."""
    if (rgb := _WHOLE_RGB.fullmatch(text)) and max(levels := list(map(int, rgb.groups()))) <= _BRIGHTEST:
        return "#" + bytes(levels).hex()
    return text if _is_plain_colour(text) else None


def is_surely_valid(value: Value) -> bool:
    """Whether every renderer takes a value, so that one which it overrides never shows."""
    return isinstance(value, Decimal | Length) or bool(_is_plain_colour(show(value)))


def selector(text: str) -> str:
    """Read a list of selectors, in which a space is a combinator unless it stands beside another."""
    return _selector(tokens) if (tokens := _tokens(text)) else text


def _tokens(text: str) -> Sequence[Any]:
    """Return nothing for a text in which a quote or a bracket stays open, since tinycss2 would close it."""
    try:
        *tokens, last = tinycss2.parse_component_value_list(f"{text};")
    except ValueError:  # an integer of thousands of digits
        return ()
    return tokens if last == ";" else ()


def _spelled(tokens: Sequence[Any], name: str) -> str:
    paints = name in _PAINTS or "color" in name or name.startswith(("background", "border"))
    words: list[str] = []
    spaced = False
    for token in tokens:
        if token.type != "whitespace":
            word = (paints and _colour(token)) or _word(token, name, paints or name in _KEYWORDS)
            # calc() needs a space before its plus and minus.
            clings = (
                word in (",", ":", "=", "!") or words[-1:] in ([], ["!"], ["="]) or (word in ("+", "-") and not spaced)
            )
            words += [word] if clings else [" ", word]
        spaced = token.type == "whitespace"
    return "".join(words)


def _word(token: Any, name: str, caseless: bool) -> str:
    match token.type:
        case "ident" if caseless and not token.value.startswith("--"):
            return str(tinycss2.serialize_identifier(token.lower_value))
        case "number" | "percentage" | "dimension":
            figure = operand(token.representation)
            unit = token.lower_unit if token.type == "dimension" else "%" * (token.type == "percentage")
            return f"{show(figure.normalize() + 0 if isinstance(figure, Decimal) else figure)}{unit}"
        case "string":
            bare = name == "font-family" and _FAMILY.fullmatch(token.value)
            return str(token.value if bare and token.value.lower() not in _FAMILY_KEYWORDS else token.serialize())
        case "url":
            return f"url({token.value})"
        case "function":
            arguments = [argument for argument in token.arguments if argument.type != "whitespace"]
            if token.lower_name == "url" and [argument.type for argument in arguments] == ["string"]:
                return f"url({arguments[0].value})"
            return f"{token.lower_name}({_spelled(token.arguments, name)})"
        case block if block in _BLOCKS:
            return _spelled(token.content, name).join(_BLOCKS[block])
        case "error":
            return f"({token.message})"
    return str(token.serialize())


def _colour(token: Any) -> str | None:
    """Return a name, a hex code or `rgb()` as `#rrggbb`, or as `rgba()` if no such code is exact."""
    if token.type == "function" and token.lower_name not in ("rgb", "rgba"):
        return None
    colour = parse_color(token)
    if not isinstance(colour, Color) or None in colour.coordinates:
        return None
    # The channels are floats, divided by 255. Twelve digits undo that.
    levels = [f"{channel * _BRIGHTEST:.12g}" for channel in colour.coordinates]
    if colour.alpha == 1 and all(level.isdigit() and int(level) <= _BRIGHTEST for level in levels):
        return "#" + bytes(map(int, levels)).hex()
    return f"rgba({','.join(levels)},{colour.alpha:.12g})"


def _selector(tokens: Sequence[Any]) -> str:
    parts = []
    for before, token, after in zip([",", *tokens], tokens, [*tokens[1:], ","], strict=False):
        if token.type == "whitespace":
            parts.append("" if before in _COMBINATORS or after in _COMBINATORS else " ")
        elif token.type == "function":
            parts.append(f"{token.name}({_selector(token.arguments)})")
        elif token.type == "[] block":
            parts.append(_word(token, "", caseless=False))
        else:
            parts.append(token.serialize())
    return "".join(parts)
