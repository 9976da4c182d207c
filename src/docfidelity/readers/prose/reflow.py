"""Hooks for domains made of `paragraph` and `sentence` nodes, so that a moved boundary is one small change.

`align` cuts the edited text where the original is cut: two paragraphs run together, or a full stop turned into a
comma, then differ in one token and not in whole records. `review` counts a sentence that kept less than half of its
wording as lost.

In plain text a lone line end may be a wrap or a break. Give such a paragraph a `PlainText` as its note: where both
sides have the same line end, it is then no change that they were read differently.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from docfidelity.core import VALUE, ChangeKind, Difference, Node, Range, Side, show
from docfidelity.core.diff.sequences import common, hunks
from docfidelity.readers.prose.tokens import ODD_AFTER, ODD_BEFORE, Atom, Styled, bare
from docfidelity.readers.prose.words import PARAGRAPH, SENTENCE, Words

_BREAK, _NO_BREAK = Atom("break", "a paragraph break"), Atom("break", "no break")
_SHORTEST_REWRITE = 4  # in a shorter sentence, one changed word is already half of the wording


class PlainText(NamedTuple):
    """The note on a paragraph of plain text: the text of its file."""

    text: str


def align(old: Node, new: Node, near: tuple[Node, Node] | None = None) -> tuple[Node, Node]:
    """Return both trees, with the edited one's paragraphs and sentences cut like the original's.

    `near` is the part of both trees to look at, from `near_changes`.
    """
    for kind in (PARAGRAPH, SENTENCE):
        replaced = _Recut(*(near or (old, new)), kind).replaced
        old, new = old.substituted(replaced), new.substituted(replaced)
        near = near and (near[0].substituted(replaced), near[1].substituted(replaced))
    return old, new


def review(differences: list[Difference]) -> list[Difference]:
    """Tell a sentence that was mostly rewritten as replaced, which costs its whole weight."""
    counts = Counter(difference.node for difference in differences)
    for difference in differences:
        _tell_spacing(difference)
        old, new = difference.old.node, difference.new.node
        if not (
            old and new and (old.kind, difference.field, difference.kind) == (SENTENCE, VALUE, ChangeKind.MODIFIED)
        ):
            continue
        if counts[old] == 1 and len(difference.before) >= _SHORTEST_REWRITE and isinstance(old.get(VALUE), Words):
            before, after = (Counter(word for _, word in _wording(node.fields[VALUE])) for node in (old, new))
            if before.total() >= _SHORTEST_REWRITE and 2 * (before & after).total() < before.total():
                difference.field = None
                difference.point_at(old.span, new.span)
    return differences


def relabelled(differences: list[Difference]) -> Iterator[tuple[Difference, list[Difference]]]:
    """Yield each lost or invented node whose words all stand on the other side, in nodes of another kind."""
    held = {
        difference: words
        for difference in differences
        if difference.came_or_went
        if (words := [value for node in difference.node.walk() if isinstance(value := node.fields.get(VALUE), Words)])
    }
    starts = {(difference.kind is ChangeKind.DELETED, words[0]): difference for difference, words in held.items()}
    for difference in sorted(
        held, key=lambda difference: (-len(held[difference]), difference.kind is not ChangeKind.DELETED)
    ):
        words, inserted = held.get(difference, []), difference.kind is ChangeKind.INSERTED
        heads = dict.fromkeys(starts.get((inserted, one)) for one in words)
        others = [other for other in heads if other in held and other and other.node.kind != difference.node.kind]
        if others and [one for other in others for one in held[other]] == words:
            for other in (difference, *others):
                del held[other]
            yield difference, others


def _tell_spacing(difference: Difference) -> None:
    """Where only the space beside marks changed, say so, and take that space into the spans."""
    if not (type(difference.before) is type(difference.after) is tuple and difference.old.span and difference.new.span):
        return
    before, after = ([_unspaced(item) for item in side] for side in (difference.before, difference.after))
    if before == after and difference.before != difference.after:
        mark = next(bare(a) for a, b in zip(difference.before, difference.after, strict=True) if a != b)
        difference.message = f"the space beside '{show(mark)}' changed"
        difference.point_at(_with_spaces(difference.old), _with_spaces(difference.new))


def _unspaced(item: object) -> Styled:
    return Styled(item.marks.rstrip(ODD_BEFORE + ODD_AFTER) if type(item) is Styled else "", bare(item))


def _with_spaces(side: Side) -> Range:
    text, (start, end) = side.source.text, side.span or (0, 0)
    return start - (text[start - 1 : start] == " "), end + (text[end : end + 1] == " ")


def _wording(words: Words) -> Iterator[tuple[int, Hashable]]:
    for n, item in enumerate(map(bare, words.items)):
        if type(item) is not str:
            yield n, item
        elif item[-1].isalnum():
            yield n, item.lower()


def _is_sentence(node: Node) -> bool:
    words = node.fields.get(VALUE) if node.kind == SENTENCE and len(node.fields) == 1 else None
    return isinstance(words, Words) and words.located and bool(words.items) and not node.children


def _units(root: Node, kind: str) -> tuple[list[Node], set[Node]]:
    """Return the sentences or plain paragraphs in order, and those that directly follow another as its sibling."""
    units: list[Node] = []
    following = set()
    adjacent = False
    for node in root.children:
        is_unit = node.kind == kind and _is_plain(node)
        if is_unit:
            units.append(node)
            if adjacent:
                following.add(node)
        elif node.children:
            inner, inner_following = _units(node, kind)
            units += inner
            following |= inner_following
        adjacent = is_unit
    return units, following


def _is_plain(node: Node) -> bool:
    """Whether a node is a sentence of words, or a paragraph of nothing but such sentences."""
    if node.kind == SENTENCE:
        return _is_sentence(node)
    return bool(node.children) and not node.fields and all(map(_is_sentence, node.children))


def _parts(unit: Node) -> list[Words]:
    return [sentence.fields[VALUE] for sentence in unit.children or (unit,)]


def _content(unit: Node) -> Hashable:
    return tuple(_parts(unit)) if unit.children else unit.fields[VALUE]


def _whole(unit: Node) -> Words:
    first, *rest = _parts(unit)
    return first.joined(*rest) if rest else first


class _Recut:
    """Finds the units of one kind that the edit joined or split. `replaced` maps nodes to what stands for them."""

    def __init__(self, old: Node, new: Node, kind: str) -> None:
        self.replaced: dict[Node, list[Node]] = {}
        self._kind = kind
        (olds, old_following), (news, new_following) = _units(old, kind), _units(new, kind)
        self._following = old_following | new_following
        a, b = list(map(_content, olds)), list(map(_content, news))
        if a == b:
            return
        shared = set(a) & set(b)
        for i1, i2, j1, j2 in hunks(a, b):
            if i1 < i2 and j1 < j2 and i2 - i1 != j2 - j1 and not shared.issuperset(a[i1:i2]):
                self._stretch(olds[i1:i2], news[j1:j2])

    def _stretch(self, olds: list[Node], news: list[Node]) -> None:
        a, b = list(map(_whole, olds)), list(map(_whole, news))
        left, right = (
            [(unit, n, word) for unit, words in enumerate(side) for n, word in _wording(words)] for side in (a, b)
        )
        # For each two units, the positions of the words that they share.
        links: dict[tuple[int, int], list[tuple[int, int]]] = {}
        for x, y in common([entry[2] for entry in left], [entry[2] for entry in right]):
            links.setdefault((left[x][0], right[y][0]), []).append((left[x][1], right[y][1]))
        old_sizes, new_sizes = Counter(entry[0] for entry in left), Counter(entry[0] for entry in right)
        joins: dict[int, list[int]] = {}
        splits: dict[int, list[int]] = {}
        for (i, j), words in links.items():
            if 2 * len(words) > old_sizes[i]:
                joins.setdefault(j, []).append(i)
            if 2 * len(words) > new_sizes[j]:
                splits.setdefault(i, []).append(j)
        for j, held in joins.items():
            if self._in_a_row(held, olds):
                cuts = [_cut(a[i], b[j], links[i - 1, j][-1][1], links[i, j][0]) for i in held[1:]]
                self._undo_join([olds[i] for i in held], news[j], b[j], cuts)
        for i, held in splits.items():
            if self._in_a_row(held, news) and not any(n in self.replaced for n in (olds[i], *(news[j] for j in held))):
                cuts = [_cut(b[j], a[i], links[i, j - 1][-1][0], links[i, j][0][::-1]) for j in held[1:]]
                self._undo_split(olds[i], [news[j] for j in held], cuts)

    def _in_a_row(self, positions: list[int], units: list[Node]) -> bool:
        return len(positions) > 1 and all(b == a + 1 and units[b] in self._following for a, b in pairwise(positions))

    def _undo_join(self, olds: list[Node], new: Node, words: Words, cuts: list[int]) -> None:
        bounds = list(pairwise((0, *cuts, len(words.items))))
        if self._kind == SENTENCE:
            self.replaced[new] = [_sentence(words.part(*bound)) for bound in bounds]
            return
        pieces = [_paragraph(words.part(*bound).sentences()) for bound in bounds]
        for n in range(1, len(olds)):
            gap = _parts(olds[n - 1])[-1].edges[-1]
            if _written_alike(olds[n], (gap, _parts(olds[n])[0].edges[0]), new, _gap(words, cuts[n - 1])):
                continue
            self.replaced[olds[n]] = [_marked(olds[n], {0: gap}, _BREAK)]
            pieces[n] = _marked(pieces[n], {0: words.edges[2 * cuts[n - 1] - 1]}, _NO_BREAK)
        self.replaced[new] = pieces

    def _undo_split(self, old: Node, news: list[Node], cuts: list[int]) -> None:
        self.replaced.update({node: [] for node in news})
        if self._kind == SENTENCE:
            first, *rest = map(_whole, news)
            self.replaced[news[0]] = [_sentence(first.joined(*rest))]
            return
        words, marked, gaps = _whole(old), [], {}
        for cut, (a, b) in zip(cuts, pairwise(news), strict=True):
            gap = _parts(a)[-1].edges[-1], _parts(b)[0].edges[0]
            if _written_alike(old, _gap(words, cut), b, gap):
                marked.append(b)
            else:
                gaps[cut] = _gap(words, cut)[0]
                marked.append(_marked(b, {0: gap[0]}, _BREAK))
        self.replaced[old] = [_marked(old, gaps, _NO_BREAK)]
        self.replaced[news[0]] = [_paragraph([s for node in (news[0], *marked) for s in node.children])]


def _gap(words: Words, position: int) -> Range:
    return words.edges[2 * position - 1], words.edges[2 * position]


def _written_alike(old: Node, old_gap: Range, new: Node, new_gap: Range) -> bool:
    before, after = old.find_note(PlainText), new.find_note(PlainText)
    if not (before and after):
        return False
    return before.text[slice(*old_gap)].lstrip(" \t") == after.text[slice(*new_gap)].lstrip(" \t") == "\n"


def _cut(piece: Words, whole: Words, last: int, first: tuple[int, int]) -> int:
    """Return where in `whole` a piece starts, given the last shared word before it and its own first shared word."""
    lead, at = first
    if at - lead > last and whole.items[at - lead : at] == piece.items[:lead]:
        return at - lead
    cut = max(last + 1, at - lead)
    while cut < at and whole.edges[2 * cut] == whole.edges[2 * cut - 1]:
        cut += 1
    return cut


def _sentence(words: Words) -> Node:
    return Node(SENTENCE, {VALUE: words}, span=words.span)


def _paragraph(sentences: Sequence[Node]) -> Node:
    span = sentences[0].fields[VALUE].edges[0], sentences[-1].fields[VALUE].edges[-1]
    return Node(PARAGRAPH, children=sentences, span=span, weight=0)


def _marked(paragraph: Node, gaps: dict[int, int], mark: Atom) -> Node:
    """Put a token before each of the given positions, whose text is the white space from the given offset on."""
    sentences, done = [], 0
    for sentence in paragraph.children:
        words = sentence.fields[VALUE]
        size = len(words.items)
        for n in reversed(range(size)):
            if done + n in gaps:
                token = Words([mark], (gaps[done + n], words.edges[2 * n]), words.prose)
                words = words.part(0, n).joined(token, words.part(n))
        sentences.append(sentence.replace(fields={VALUE: words}) if len(words.items) > size else sentence)
        done += size
    return paragraph.replace(children=sentences)
