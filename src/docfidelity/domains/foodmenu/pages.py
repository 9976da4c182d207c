"""Finds the dishes in Markdown. All else stays prose, at its place."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from docfidelity.core import VALUE, Node, Source, span_over
from docfidelity.domains.foodmenu.dishes import Entry, has_bare_prices
from docfidelity.domains.foodmenu.sections import arranged, nested
from docfidelity.domains.foodmenu.vocabulary import PROSE, SCHEMA, typed
from docfidelity.readers import markdown
from docfidelity.readers.listings import table_of, words_of
from docfidelity.readers.prose import PARAGRAPH, SENTENCE, Atom, Styled, Words, bare


def read_markdown(source: Source) -> Node:
    page = markdown.Page(source, PROSE)
    return page.root(nested(list(_Markdown(has_bare_prices(source.text)).blocks(page.blocks()))))


class _Markdown:
    """Nothing here looks at line ends, so wrapping changes nothing."""

    def __init__(self, bare_prices: bool) -> None:
        self._bare = bare_prices

    def blocks(self, blocks: Sequence[Node]) -> Iterator[Node]:
        heads = [n for n, block in enumerate(blocks) if block.kind == "heading"]
        for start, end in pairwise(dict.fromkeys([0, *heads, len(blocks)])):
            run = blocks[start:end]
            last = len(run)
            while last and run[last - 1].kind == "rule":
                last -= 1
            deeper = end < len(blocks) and blocks[end].fields["level"] > run[0].fields.get("level", 0)
            if run[0].kind == "heading" and not deeper and (dish := self._headed(run[0], run[1:last])):
                yield from (dish, *run[last:])
                continue
            at = 0
            while at < len(run):
                dish, size = self._over_paragraphs(run[at : at + 4])
                yield from [dish] if dish else self._block(run[at])
                at += size

    def _entry(self, nodes: Sequence[Node]) -> Entry | None:
        words = words_of(nodes)
        return None if words is None else Entry(words, self._bare)

    def _headed(self, heading: Node, body: Sequence[Node]) -> Node | None:
        """Return the dish that a heading names, if it has one price of its own and only a description below."""
        parts = [part for block in body for part in (block.children if block.kind == "list" else [block])]
        if any(part.fields or part.kind not in (PARAGRAPH, "item") or _has_blocks(part) for part in parts):
            return None
        head = Entry(heading.fields[VALUE], self._bare)
        more = [entry for part in parts if (entry := self._entry(part.children))]
        own = [
            entry
            for entry in more
            if entry.is_price_line or (entry.price and ":" in entry.items[: entry.price.start] and entry.has_label)
        ]
        others = [entry for entry in more if entry.is_dish and entry not in own]
        if not head.items or not (head.price or own) or (others and (not own or len(others) > 1)) or len(own) > 1:
            return None
        if not own and any(block.kind == "list" for block in body):
            return None
        dish = head.node(span_over([heading, *body]), more, named=True)
        dish.fields = {**dish.fields, "level": heading.fields["level"]}
        return dish

    def _over_paragraphs(self, blocks: Sequence[Node]) -> tuple[Node | None, int]:
        """Return a dish whose name is a bold paragraph with its price further down, and how many blocks it takes."""
        entries: list[Entry] = []
        for block in blocks:
            if block.kind != PARAGRAPH or (
                not entries and type(block.children[0].fields[VALUE].items[0]) is not Styled
            ):
                break
            if (entry := self._entry(block.children)) is None:
                break
            if entry.price:
                if entries and entry.is_price_line:
                    return entries[0].node(span_over(blocks[: len(entries) + 1]), [*entries[1:], entry]), len(
                        entries
                    ) + 1
                break
            if entries and all(type(item) is Styled and "**" in item.marks for item in entry.words.items):
                break
            entries.append(entry)
        return None, 1

    def _block(self, block: Node) -> Iterator[Node]:
        if block.kind == "table":
            yield table_of(block, SCHEMA)
        elif block.kind == "list":
            yield from self._list(block)
        elif (
            block.kind == PARAGRAPH
            and (entry := self._entry(block.children))
            and entry.is_dish
            and not entry.is_price_line
        ):
            yield from (part.node(part.words.span) for part in self._split(entry))
        else:
            yield _with_tags(block)

    def _split(self, entry: Entry) -> Iterator[Entry]:
        """Cut a paragraph that has a dish on each line: at each bold name, or else after each price and its tags."""
        items, prices = entry.words.items, list[range]()
        while price := entry.price_from(prices[-1].stop if prices else 0):
            prices.append(price)
        bold = [type(item) is Styled and "**" in item.marks for item in items]
        cuts = [0]
        for price, following in pairwise(prices):
            cut = entry.after_tags(price.stop)
            if bold[0]:
                cut = next((at for at in range(cut, following.start) if bold[at]), following.start)
            if cut < following.start and str(bare(items[cut]))[0].isupper():
                cuts.append(cut)
        for start, end in pairwise([*cuts, len(items)]):
            end -= end < len(items) and type(items[end - 1]) is Atom and items[end - 1].kind == "break"
            yield Entry(entry.words.part(start, end), self._bare)

    def _list(self, block: Node) -> Iterator[Node]:
        entries = [self._entry(item.children) for item in block.children]
        start = block.fields.get("start")
        notes = start is not None or any(not one or one.items[-1] == "." or ":" in one.items for one in entries)
        if not all(entries) or (notes and not any(one and one.is_dish for one in entries)):
            yield _with_tags(block)
            return
        if start is not None:
            yield Node("numbering", {VALUE: start}, span=block.span and (block.span[0], block.span[0] + 1), weight=0.1)
        for item, entry in zip(block.children, entries, strict=True):
            assert entry is not None
            below = [child for child in item.children if child.kind != SENTENCE]
            prose = next((n for n, child in enumerate(below) if child.kind != PARAGRAPH), len(below))
            dish = entry.node(item.span, [one for child in below[:prose] if (one := self._entry(child.children))])
            dish.fields = {**dish.fields, **{name: value for name, value in item.fields.items() if name != "restart"}}
            dish.children = arranged([node for child in below[prose:] for node in self._block(child)])
            dish.lane = None if start is None else "numbered"
            yield dish


def _has_blocks(node: Node) -> bool:
    return any(child.kind != SENTENCE for child in node.children)


def _with_tags(block: Node) -> Node:
    for node in block.walk(SENTENCE, "heading"):
        if isinstance(words := node.fields[VALUE], Words):
            node.fields = {**node.fields, VALUE: typed(words)}
    return block
