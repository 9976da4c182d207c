"""Recipes: plain text or Markdown in any layout, Cooklang, and schema.org's `Recipe` in JSON-LD.

Two recipes are the same if they differ only in wrapping, bullets, a regular numbering, the order of the ingredients in
one list, and the spelling of amounts: `½` is `1/2`, and `1 kg` is `1000 g`.

cooklang-py is not used: it gives no positions, reads sections and notes as steps, and drops comments.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from docfidelity.core import Breach, Difference, Format, Node, Severity, Source, Tokens
from docfidelity.domains.recipe import cooklang, jsonld, written
from docfidelity.domains.recipe.conversion import across
from docfidelity.domains.recipe.entries import TITLES
from docfidelity.domains.recipe.ingredients import INGREDIENT, STEP, is_unit
from docfidelity.readers import markdown
from docfidelity.readers.data import fold_comments
from docfidelity.readers.prose import MEASURES, Atom, Quantity, bare, unit

_JSON = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"')
_COMPONENT = re.compile(r"(?<![\w@])@[^\W\d][^@#~{}\n]{0,40}+\{[^{}\n]{0,30}\}|~[\w ]{0,30}\{\d[^{}\n]{0,30}\}")
_COOKED = re.compile(r"\{=?[\d./ ]+%[^\W\d]+\}")
_TITLES = {role: re.compile(rf"(?im)^[#*_【 \t]*(?:{TITLES[role]})(?:\b.{{0,40}})?$") for role in (INGREDIENT, STEP)}
_MEASURED_LINE = re.compile(r"(?m)^[-*•▢ \t]*(?:Ingredient \d+: )?(?=[\d¼-¾⅓⅔])(.{1,16})")
_KITCHEN_UNITS = frozenset({"g", "ml", "oz", "fl oz", "tsp", "tbsp", "cup", "pinch", "clove"})
_COOKING = re.compile(r"(?i)\b(?:bake|boil|simmer|stir|whisk|fry|oven|knead|mix|chop|serve|preheat)\b")
_YIELD = re.compile(r"(?i)\b(?:serves|servings?|makes|yields?|portions?|people|persons?|personen|personnes)\b|\(for \d")
_ZERO_DENOMINATOR = re.compile(r"(?<![\d/])\d+[/⁄]0(?![\d/])")
_NUMBERING = ("number", "jump")
_FEW_WORDS = 3  # a step that lost more in one place lost an action, not a turn of phrase


def _read(source: Source) -> Node:
    if source.suffix in (".json", ".jsonld") or _JSON.match(source.text):
        return jsonld.read(source)
    if source.suffix == ".cook" or _is_cooklang(source):
        return cooklang.read(source)
    return written.read(source)


def _is_cooklang(source: Source) -> bool:
    return len(_COMPONENT.findall(source.head)) > 1 and bool(_COOKED.search(source.head))


def _sniff(source: Source) -> float:
    text = source.head
    if _JSON.match(text):
        return 0.9 if re.search(r'"recipe(?:Ingredient|Instructions)"\s*:', text) else 0
    if source.suffix in (".json", ".jsonld") or text.lstrip().startswith("<"):
        return 0
    if _is_cooklang(source):
        return 0.8
    if re.search(r"(?m)^```\w", text):
        return 0  # a manual with a recipe for its example
    listed, directed = (bool(pattern.search(text)) for pattern in _TITLES.values())
    quantities = (next(MEASURES.find(line), None) for line in _MEASURED_LINE.findall(text))
    measures = sum(bool(one and one[0].unit in _KITCHEN_UNITS) for one in quantities)
    cooking = len({word.lower() for word in _COOKING.findall(text)})
    named = bool(re.search(r"(?im)^\W{0,8}(?:ingr[eé]di|zutaten|składniki|ингредиенты|材料|食材|用料|재료)", text))
    if (listed and measures > 1) or (named and (directed or cooking > 1)):
        return 0.8
    return 0.65 if measures > 2 and cooking > 1 else 0


def _wording(value: Any) -> list[Any]:
    items = map(bare, value.items if isinstance(value, Tokens) else value if type(value) is tuple else ())
    return [item.lower() if type(item) is str else item for item in items if type(item) is not str or item.isalnum()]


def _grade(difference: Difference) -> Severity | None:
    node, old, new = difference.node, _wording(difference.before), _wording(difference.after)
    if difference.field is None or old == new:
        return None
    if node.kind == INGREDIENT and (
        difference.field == "name" or (difference.field == "amount" and any(map(is_unit, old + new)))
    ):
        return Severity.CRITICAL
    if (before := _units(old)) and (after := _units(new)) and before != after:
        return Severity.CRITICAL
    if any(isinstance(item, Atom) and item.kind == cooklang.MARK for item in {*old} ^ {*new}):
        return Severity.CRITICAL
    if node.name == "recipeInstructions" and len(old) > 1 and not new and "." in difference.before:
        return Severity.CRITICAL  # where the method is one string, its sentences are the steps
    if node.kind in ("heading", "item", "sentence") and _is_yield(difference):
        return Severity.MAJOR
    grave = node.kind == "heading" or max(len(old), len(new)) > _FEW_WORDS
    return Severity.MAJOR if grave and difference.suggested is Severity.MINOR else None


def _units(words: list[Any]) -> list[object]:
    """Return the measures that are named without a number, as in `an hour`."""
    units = (unit(word) for word in words if is_unit(word))
    return [one for one in units if one and one[0] in {*_KITCHEN_UNITS, "min"}]


def _is_yield(difference: Difference) -> bool:
    """Whether a number without a unit changed beside a word such as `serves`."""
    items = _wording(difference.before) + _wording(difference.after)
    if not (difference.old.span and all(isinstance(item, Quantity) and not item.unit for item in items)):
        return False
    start, end = difference.old.span
    return bool(_YIELD.search(difference.old.source.text, max(0, start - 16), end + 12))


def _validate(root: Node) -> Iterator[Breach]:
    for node in root.walk():
        for field, value in node.fields.items():
            if field in _NUMBERING:
                yield Breach("numbering", f"{node.kind} {value} is out of sequence", node, warning=True)
            elif isinstance(value, Tokens):
                yield from _amount_breaches(node, value)


def _amount_breaches(node: Node, words: Tokens) -> Iterator[Breach]:
    for item in words.items:
        if type(item) is Quantity and item.high is not None and item.high < item.value:
            yield Breach("range-rises", f"the range {item} runs downwards", node, warning=True)
    if "0" in words.items and (match := _ZERO_DENOMINATOR.search(str(words))):
        yield Breach("denominator", f"the fraction {match[0]} divides by zero", node, warning=True)


def _fold_numbering(differences: list[Difference]) -> None:
    """An entry that was lost, added, or moved with its number breaks the numbering of the next: it is one fault."""
    ending_before = {
        (side.source, _next_text(side.source.text, side.span[1])): one
        for one in differences
        for side in (one.old, one.new)
        if one.field is None and side.span and (one.came_or_went or one.old.text == one.new.text)
    }
    for number in (one for one in differences if one.field in _NUMBERING):
        for side in number.old, number.new:
            if side.node and side.node.span and (entry := ending_before.get((side.source, side.node.span[0]))):
                entry.absorb([number], counted=False)
                number.follows = _first_number(number.old.node_text) == _first_number(number.new.node_text)


def _first_number(text: str) -> list[str]:
    return re.findall(r"\d+", text)[:1]


def _next_text(text: str, at: int) -> int:
    gap = text[at : at + 200]
    return at + len(gap) - len(gap.lstrip())


DOMAIN = Format(
    "recipe",
    _read,
    major={*markdown.MAJOR, "note", "paragraph"},
    critical={"cell:moved"},
    minor={*markdown.MINOR, "*.number", "*.jump", "heading.level"},
    grade=_grade,
    review=(fold_comments, _fold_numbering, markdown.review),
    sniff=_sniff,
    align=markdown.align,
    validate=_validate,
    across=across,
)
