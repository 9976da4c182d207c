"""Menus: plain text, Markdown, CSV and schema.org JSON-LD.

A dish is its name, price, allergens, marks and description. Alignment, bullets, leaders, rules, the spelling of sums,
and the order of tags, of columns and of the dishes in a section carry no meaning. Text that is no dish is compared
word by word, so nothing is dropped, and only broken JSON or CSV quoting is unreadable.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from docfidelity.core import Breach, Difference, Format, Node, Severity, Source, Tokens, show
from docfidelity.domains.foodmenu.pages import read_markdown
from docfidelity.domains.foodmenu.plain import read_text
from docfidelity.domains.foodmenu.vocabulary import ALLERGENS, MARKS, PROSE, SCHEMA, Tags, role
from docfidelity.readers import listings, markdown
from docfidelity.readers.prose import Quantity, bare

_SCHEMA_ORG = re.compile(r'"(?:hasMenu(?:Section|Item)"\s*:|@type"\s*:\s*"Menu(?:Item|Section)?")')
# The words that tell a menu from another price list: courses, common dishes and drinks, in the languages that are read.
_FOOD = re.compile(
    r"(?i)\b(menu|starter|appeti[sz]er|main|entr[eé]e|dessert|side|drink|beverage|salad|soup|pizza|pasta|burger|sandwich"
    r"|chicken|beef|steak|cheese|fries|coffee|tea|wine|beer|cake|vegan|vegetari|allerg|gluten|speise|vorspeise|suppe|salat"
    r"|getränk|plat|boisson|antipast|pizze|primi|secondi|contorni|dolci|entrante|bebida|postre|speisekarte|schnitzel|kaffee"
    r"|breakfast|lunch|dinner|brunch|fish|pork|lamb|rice|bread|curry|taco|sushi|noodle|margherita|pepperoni|espresso"
    r"|latte|cappuccino|cocktail|paneer|naan|salade|soupe|poulet|fromage|ensalada|sopa|pollo)(?:s|n|e|en|an|ens|sch|i)?\b"
    r"|菜单|凉菜|热菜|主食|米饭|饮料|定食|ドリンク|デザート"
)
_PRICED = re.compile(
    r"(?m)(?:(?:[$€£¥₹]|Rs\.?) ?\d[\d.,]*+|\d ?(?:€|kr|円|元)|\d[.,]\d\d|\d[.,/][-–]|[.…–—] ?\d{1,3})"
    r"[ *|)]*+(?:[(\[].{0,40})?$"
)
_NO_MENU = re.compile(r"(?im)^\W*(?:ingredients|(?:sub)?total|invoice)\b|^\d{4}[-/]\d\d[-/]\d\d ")
_DISH_COLUMN = re.compile(r"(?i)dish|menu.?item|gericht|speise|\bplat|piatto|allerg|dietary|vegan")
_VEGAN = {"VG", "VE", "VGN", "vegan"}
_ANIMAL = {"dairy", "milk", "egg", "eggs", "fish", "shellfish"}
_GRAVE = ("price", "priced size", "currency", ALLERGENS, MARKS)


def _read(source: Source) -> Node:
    return listings.read(source, SCHEMA, read_markdown, read_text)


def _sniff(source: Source) -> float:
    head, layout = source.head, listings.layout_of(source, SCHEMA)
    if layout == "json":
        return 0.9 if _SCHEMA_ORG.search(head) else 0
    foods = len({word.lower() for word in _FOOD.findall(head)})
    if layout == "csv":
        titles = listings.titles_of(source, SCHEMA)
        roles = set(map(role, titles))
        likely = any(map(_DISH_COLUMN.search, titles)) or ("menu" in source.name.lower() and foods > 2)
        sales = any(re.search(r"(?i)date|order|quantity|qty|customer", title) for title in titles)
        return 0.8 if {"name", "price"} <= roles and likely and not sales else 0
    priced, lines = len(_PRICED.findall(head)), sum(any(map(str.isalnum, line)) for line in head.split("\n"))
    return 0.7 if priced >= max(3, lines / 6) and foods >= 3 and not _NO_MENU.search(head) else 0


def _grade(difference: Difference) -> Severity | None:
    node, field = difference.node, difference.field
    if node.kind == "dish" and field is None:
        return Severity.MAJOR if difference.kind == "moved" or difference.renamed else Severity.CRITICAL
    label = field if node.kind == "dish" else node.name
    kind = role(label or "")
    if kind in _GRAVE or node.label == "offers":
        return Severity.CRITICAL
    if field in ("emphasis", "level", "align", "place") or node.kind in ("rule", "numbering", "definition", "comment"):
        return Severity.MINOR
    if field is None and difference.kind != "moved" and not difference.renamed:
        return listings.grade_whole(node, PROSE, lambda one: one.kind == "dish" or role(one.name or "") in _GRAVE)
    if kind == "description" or node.kind == "sentence":
        return difference.suggested or Severity.MAJOR
    return Severity.CRITICAL if difference.suggested is Severity.CRITICAL else Severity.MAJOR


def _validate(root: Node) -> Iterator[Breach]:
    key: dict[str, str] = {}
    dishes, currencies = [], dict[str, Node]()
    for node in root.walk():
        for name, value in node.fields.items():
            items: list[Any] = list(map(bare, value.items)) if isinstance(value, Tokens) else [value]
            for item, following in zip(items, [*items[1:], ""], strict=False):
                if type(item) is Quantity and item.unit:
                    currencies.setdefault(item.unit, node)
                elif type(item) is Tags and node.kind != "dish" and len(item.codes) == 1:
                    key[str(item)] = show(following).lower()
            if role(node.name or name) == "currency":
                currencies.setdefault(show(value), node)
        dishes += [node] if node.kind == "dish" else []
    if len(currencies) > 1:
        message = f"the menu has prices in {' and '.join(sorted(currencies))}"
        yield Breach("one-currency", message, [*currencies.values()][-1], warning=True)
    for dish in dishes:
        sets = [(kind, value) for kind, value in dish.fields.items() if isinstance(value, frozenset)]
        tags = {str(Tags(kind, frozenset([code]))): code for kind, codes in sets if kind in _GRAVE for code in codes}
        for tag in sorted(tags.keys() - key.keys()) if len(key) > 1 else ():
            yield Breach("code-in-key", f"the key does not explain {tag}", dish, warning=True)
        meanings = {key.get(tag, code.lower()) for tag, code in tags.items()}
        meanings.update(code.lower() for kind, codes in sets if role(kind) in _GRAVE for code in codes)
        if ("vegan" in meanings or _VEGAN.intersection(tags.values())) and (animal := meanings & _ANIMAL):
            name = show(dish.get(dish.key_names[0])) if dish.key_names else "a dish"
            yield Breach("vegan-is-vegan", f"{name} is called vegan and has {min(animal)}", dish, warning=True)


DOMAIN = Format(
    "foodmenu",
    _read,
    grade=_grade,
    review=(listings.fold_headers, markdown.review),
    sniff=_sniff,
    validate=_validate,
    align=listings.align,
    across=partial(listings.across, SCHEMA),
    preamble={"paragraph", "text"},
)
