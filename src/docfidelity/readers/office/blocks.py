"""Pairs paragraphs, rows, shapes and slides by their words and their places.

The engine weighs all fields alike. Here most fields are formatting, which neighbours share and a save may rewrite, and
a paragraph of one word has nothing left of itself once that word changes.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from rapidfuzz.distance import Indel

from docfidelity.core import Node, hunks, likely_pairs, pair_up
from docfidelity.readers.office.following import align_text
from docfidelity.readers.office.origins import origin_of
from docfidelity.readers.office.places import align_places

_PARAGRAPHS = ("paragraph", "item")
_BLOCKS = frozenset({*_PARAGRAPHS, "section", "heading", "list", "table", "row", "control", "shape", "group", "slide"})
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")  # ideographs and kana are written without spaces
_SHARED_WORDS = 0.6  # with so many phrases in common, two blocks are one wherever they stand
_SAME_RANK = 0.15  # settles a near tie for the block that stands where the other did
_SHARED_LETTERS = 0.6  # unrelated sentences of one language have up to half of their letters in the same order
_FEW_WORDS = 3  # so short a text may well change in all its words
_COMPARED = 1000  # characters; the start of a block tells it from its siblings as well as all of it does
_LOOKAHEAD = 20  # how many blocks may have come or gone before a reworded one


class _Block:
    def __init__(self, node: Node) -> None:
        self.node, self.kind = node, node.kind
        self.partner: _Block | None = None

    @cached_property
    def text(self) -> str:
        origins = (origin_of(below) for below in self.node.walk())
        return "\n".join(origin.text.string for origin in origins if origin and origin.text).strip()

    @cached_property
    def words(self) -> list[str]:
        return _WORD.findall(self.text[:_COMPARED].lower())

    def phrases(self) -> list[Hashable]:
        """Return its words, alone and in twos. Two tables of figures may well have all single words in common."""
        return [(self.kind, phrase) for phrase in (*self.words, *pairwise(self.words))]

    def name(self) -> Hashable:
        name = self.node.get(self.node.key) if isinstance(self.node.key, str) else None
        return None if name is None else (self.kind, name)

    def wording(self) -> Hashable:
        """Return its text or, for a block without any, what stands in it."""
        return self.kind, self.text or frozenset(child.kind for child in self.node.children)

    def traces(self) -> Hashable:
        """Return what tells a paragraph without words from others, if Word has left its ids on it."""
        return self.build() if self.kind in _PARAGRAPHS and not self.text else None

    def has_own_id(self) -> bool:
        origin = origin_of(self.node)
        return origin is not None and any(name.endswith("}paraId") for name in origin.element.attrib)

    def build(self) -> Hashable:
        """Return what new words leave as it is, and a new block is unlikely to share, if it has any."""
        origin = origin_of(self.node)
        if origin and self.kind in _PARAGRAPHS:
            return frozenset(origin.element.items()) or None  # Word's ids of the paragraph and of its edits
        if origin and self.kind == "shape":
            return origin.element.find("*/*/{*}ph") is not None or None  # LibreOffice renames placeholders
        return tuple(child.kind for child in self.node.children if child.kind != "notes")


def align_content(old: Node, new: Node) -> tuple[Node, Node]:
    """Align two paired nodes: say which of their blocks, cells, sentences and marks are the same ones."""
    if not any(map(origin_of, old.walk())):
        return old, new  # the domain reads other formats too
    return align_places(old, new) if old.kind == "row" else _align_blocks(*align_text(old, new))


def _align_blocks(old: Node, new: Node) -> tuple[Node, Node]:
    olds, news = ([_Block(child) for child in side.children if child.kind in _BLOCKS] for side in (old, new))
    if not (olds and news):
        return old, new
    namesakes = pair_up(olds, news, _Block.name)
    _join(namesakes)
    _join(overwritten := _overwritten(*([one for one in side if one.kind in _PARAGRAPHS] for side in (olds, news))))
    for pairs in (_with_equal_words, _with_similar_words):
        _join(dict(pairs(_single(olds), _single(news))))
    _join(pair_up(_single(olds), _single(news), lambda block: block.kind == "heading" or None))
    _join(pair_up(_single(olds), _single(news), _Block.traces))
    for old_gap, new_gap in _gaps(olds, news):
        for kind in {block.kind for block in old_gap}:
            _join(dict(_in_place(*([block for block in gap if block.kind == kind] for gap in (old_gap, new_gap)))))
    told = [(block, block.partner) for block in olds if block.partner and block not in namesakes]
    numbered: dict[Node, Node] = {}
    for number, pair in enumerate(told):
        # Equal content is paired first, so a paragraph that came to equal another gets its place as a field too.
        pin = {"@place": number} if pair[0] in overwritten else {}
        numbered |= {one.node: one.node.replace(fields={**one.node.fields, **pin}, pairing=number) for one in pair}
    old, new = (side.replace(children=[numbered.get(one, one) for one in side.children]) for side in (old, new))
    return old, new


def _overwritten(olds: list[_Block], news: list[_Block]) -> dict[_Block, _Block]:
    """Return the paragraphs that were reworded in their places, if one only happens to read as another did."""
    if len(olds) != len(news):
        return {}
    pairs = {old: new for old, new in zip(olds, news, strict=True) if old.text != new.text}
    were, are = (Counter(block.text for block in side) for side in (pairs, pairs.values()))
    if were == are or not were & are or any(old.build() != new.build() for old, new in pairs.items()):
        return {}
    if all(block.has_own_id() for block in pairs):
        return pairs
    # However it is told, each text that is gone takes one change, and a second if it is replaced elsewhere.
    is_plainer = len(pairs) <= 2 * (were - are).total()
    return pairs if is_plainer and all(map(_are_of_a_series, pairs, pairs.values())) else {}


def _are_of_a_series(one: _Block, other: _Block) -> bool:
    """Whether two paragraphs differ only in their numbers, as `Step 1` and `Step 2` do."""
    return re.split(r"\d+", one.text) == re.split(r"\d+", other.text)


def _join(pairs: dict[_Block, _Block]) -> None:
    for old, new in pairs.items():
        old.partner, new.partner = new, old


def _single(blocks: Sequence[_Block]) -> list[_Block]:
    return [block for block in blocks if block.partner is None]


def _with_equal_words(olds: list[_Block], news: list[_Block]) -> Iterator[tuple[_Block, _Block]]:
    """Yield the blocks with the same text: those that stay in order, and then those that moved."""
    olds, news = ([block for block in side if block.text] for side in (olds, news))
    before, after = ([block.wording() for block in side] for side in (olds, news))
    i = j = 0
    lost, gained = [], []
    for start, end, new_start, new_end in (*hunks(before, after), (len(olds), len(olds), len(news), len(news))):
        yield from zip(olds[i:start], news[j:new_start], strict=True)
        lost += olds[start:end]
        gained += news[new_start:new_end]
        i, j = end, new_end
    yield from pair_up(lost, gained, _Block.wording).items()


def _with_similar_words(olds: list[_Block], news: list[_Block]) -> Iterator[tuple[_Block, _Block]]:
    olds, news = ([block for block in side if len(block.words) > _FEW_WORDS] for side in (olds, news))
    before, after = ([block.phrases() for block in side] for side in (olds, news))
    shares = likely_pairs(before, after)
    taken: set[_Block] = set()
    merits = {(i, j): share + _SAME_RANK * (i == j) for (i, j), share in shares.items()}
    for i, j in sorted(shares, key=lambda pair: (-merits[pair], abs(pair[0] - pair[1]), pair)):
        if shares[i, j] >= _SHARED_WORDS and taken.isdisjoint(pair := (olds[i], news[j])):
            taken.update(pair)
            yield pair


def _gaps(olds: list[_Block], news: list[_Block]) -> list[tuple[list[_Block], list[_Block]]]:
    """Return the blocks without a partner that stand between the same two pairs, or the same empty paragraphs."""

    def label(block: _Block, original: _Block | None) -> Hashable:
        if block.partner:
            return original
        # Which of several empty paragraphs is which, the engine tells better, by their formatting.
        return block.wording() if block.kind in _PARAGRAPHS and not block.text else block

    before, after = [label(block, block) for block in olds], [label(block, block.partner) for block in news]
    return [(_single(olds[a:b]), _single(news[c:d])) for a, b, c, d in hunks(before, after)]


def _in_place(olds: list[_Block], news: list[_Block]) -> Iterator[tuple[_Block, _Block]]:
    """Yield the blocks of one gap that were reworded. Where others came or went beside them, that takes evidence."""
    if len(olds) == len(news):
        pairs = zip(olds, news, strict=True)
        yield from ((old, new) for old, new in pairs if old.kind in _PARAGRAPHS or _are_built_alike(old, new))
        return
    fewer, more = sorted((olds, news), key=len)
    start = 0
    for n, block in enumerate(fewer):
        stop = min(len(more) - len(fewer) + n + 1, start + _LOOKAHEAD)
        evidence = {at: _evidence(block, more[at]) for at in range(start, stop)}
        best = max(evidence, key=evidence.__getitem__)
        if evidence[best] >= _SHARED_LETTERS:
            yield (block, more[best]) if fewer is olds else (more[best], block)
            start = best + 1


def _are_built_alike(one: _Block, other: _Block) -> bool:
    return one.build() is not None and one.build() == other.build()


def _evidence(one: _Block, other: _Block) -> float:
    """Return the share of letters that two blocks have in common, and more for each other sign that they are one."""
    letters = Indel.normalized_similarity(one.text[:_COMPARED], other.text[:_COMPARED])
    if one.kind == "shape":
        return (letters + _SHARED_LETTERS) * _are_built_alike(one, other)
    if not (one.text and other.text):
        return float(one.kind in _PARAGRAPHS and one.text == other.text and _are_built_alike(one, other))
    if one.kind not in _PARAGRAPHS:
        return letters * _are_built_alike(one, other)
    are_short = max(len(one.words), len(other.words)) <= _FEW_WORDS
    return letters + _SHARED_LETTERS * (are_short + _are_built_alike(one, other))
