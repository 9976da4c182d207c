"""Finds the headings and the dishes in plain text. All else stays prose, at its place."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from docfidelity.core import VALUE, Line, Node, Source
from docfidelity.domains.foodmenu.dishes import Entry, has_bare_prices
from docfidelity.domains.foodmenu.sections import nested
from docfidelity.domains.foodmenu.vocabulary import PROSE, Tags, is_option, typed
from docfidelity.readers.listings import BULLET, is_rule, text_root

_ORNAMENT = r"[-=*~#_—–─═•◆❦]"
_FRAMED = re.compile(rf"\s*+(?:{_ORNAMENT}{{2,}}+|[#~](?= ))\s*+(?=\w)")
_FRAME = "-=*~#_—–─═•◆❦ \t"
_LABEL = re.compile(r"\s*+(\w[\w ]{0,24}):\s+(?=\S)")
_MOST_NAME_WORDS = 5


class _Row(NamedTuple):
    """A line that is neither blank nor a rule, or one of several dishes on it."""

    line: Line
    entry: Entry
    indent: int
    bulleted: bool
    apart: bool
    """Whether a blank line or a rule stands above it."""
    underlined: bool
    start: int
    end: int


def read_text(source: Source) -> Node:
    rows, blocks, at = _rows(source), [], 0
    while at < len(rows):
        row, entry = rows[at], rows[at].entry
        if (end := _price_below(rows, at)) or (entry.is_dish and not entry.is_price_line) or _is_listed(row):
            end = _dish_end(rows, at, end or at + 1)
            first, *more = _entries(rows[at:end])
            named = not first.price and not row.bulleted
            blocks.append(first.node((row.start, rows[end - 1].end), more, named=named))
        elif _is_heading(rows, at):
            end = at + 1
            blocks.append(_heading(row))
        elif label := _LABEL.match(row.line.text):
            end = at + 1
            value = typed(PROSE.words(row.line.text[label.end() :], row.line.start + label.end()))
            while end < len(rows) and _goes_on(rows, end) and str(rows[end].entry.items[0])[0].islower():
                end += 1
            value = value.joined(*(one.entry.words for one in rows[at + 1 : end]))
            span = row.line.start, rows[end - 1].line.end
            blocks.append(Node("field", {VALUE: value}, span=span, name=label[1].strip()))
        else:
            end = at + 1
            while end < len(rows) and _goes_on(rows, end):
                end += 1
            blocks += entry.words.joined(*(one.entry.words for one in rows[at + 1 : end])).sentences()
        at = end
    return text_root(source, nested(blocks))


def _rows(source: Source) -> list[_Row]:
    bare_prices = has_bare_prices(source.text)
    lines, rows, apart = list(source.lines()), [], True
    rules = [is_rule(line.text) for line in lines] + [False]
    for line, (rule, underlined) in zip(lines, pairwise(rules), strict=True):
        if rule or not line.text.strip():
            apart = True
            continue
        bullet = BULLET.match(line.text)
        start = bullet.end() if bullet else 0
        entry = Entry(PROSE.words(line.text[start:], line.start + start), bare_prices, aligned=True)
        indent = len(line.text) - len(line.text.lstrip())
        row = _Row(line, entry, indent, bool(bullet), apart, underlined, line.start + indent, line.end)
        cuts = _next_dishes(entry)
        for first, last in pairwise([0, *cuts, len(entry.items)]) if cuts else ():
            words = entry.words.part(first, last)
            part = row._replace(entry=Entry(words, bare_prices, aligned=True), end=words.edges[-1])
            rows.append(part._replace(start=words.edges[0], apart=False) if first else part)
        rows += [] if cuts else [row]
        apart = False
    return rows


def _next_dishes(entry: Entry) -> list[int]:
    """Return where further dishes start on a line such as `Olives $4   Bread $3`."""
    cuts, items, price = [], entry.items, entry.price
    if not price or not price.start or is_option(items[price.start - 1]):
        return []
    while following := entry.price_from(cut := entry.after_tags(price.stop)):
        name = [item for item in items[cut : following.start] if type(item) is str and item[0].isalnum()]
        if not 0 < len(name) <= _MOST_NAME_WORDS or not name[0][0].isupper() or is_option(name[0]):
            break
        if type(items[cut]) is not str or not items[cut][0].isalpha():
            break
        cuts.append(cut)
        price = following
    return [] if items[-1] == "." else cuts


def _is_listed(row: _Row) -> bool:
    """Whether a line is a dish although it has no price: it has a bullet, or a name and then tags."""
    items = row.entry.items
    tagged = type(items[-1]) is Tags and type(items[0]) is not Tags and not _FRAMED.match(row.line.text)
    return (tagged or row.bulleted) and type(items[0]) is not Tags and not row.entry.has_label and ":" not in items[:4]


def _price_below(rows: list[_Row], at: int) -> int:
    """Return the end of the lines from a name down to a price that stands alone, or 0."""
    head, text = rows[at].entry, rows[at].line.text
    if head.price or _FRAMED.match(text) or (_LABEL.match(text) and not head.has_name_label):
        return 0
    for end in range(at + 1, min(at + 7, len(rows))):
        row = rows[end]
        if row.entry.is_price_line:
            return end + 1
        # If a line further down looks like a name, the first one is a heading.
        rival = (row.line.text.isupper() or (row.apart and _is_short(row))) and not (
            row.entry.has_label or _only_tags(row)
        )
        if rival or row.entry.has_name_label or row.entry.price or row.bulleted or _FRAMED.match(row.line.text):
            break
    return 0


def _only_tags(row: _Row) -> bool:
    return all(type(item) is Tags for item in row.entry.items)


def _dish_end(rows: list[_Row], at: int, end: int) -> int:
    """Take in the lines below a dish that describe it."""
    head = rows[at]
    while end < len(rows):
        row, entry = rows[end], rows[end].entry
        if row.apart or row.indent < head.indent or _FRAMED.match(row.line.text):
            break
        if not (entry.has_label or entry.is_price_line or _only_tags(row)):
            wrapped = head.bulleted and not row.bulleted and row.indent > head.indent
            if not wrapped and (row.bulleted or entry.is_dish or _price_below(rows, end) or _is_heading(rows, end)):
                break
            if _is_listed(row) and row.indent == head.indent and not head.entry.price:
                break
        end += 1
    return end


def _entries(rows: Sequence[_Row]) -> list[Entry]:
    """Return the parts of a dish. A list item may be wrapped anywhere, so its lines up to the price are one."""
    entries = [row.entry for row in rows]
    priced = next((n for n, entry in enumerate(entries) if entry.price), 0)
    if rows[0].bulleted and priced and not entries[priced].is_price_line:
        entries[: priced + 1] = [entries[0].joined(entries[1 : priced + 1])]
    return entries


def _is_short(row: _Row) -> bool:
    items = row.entry.items
    return len(items) <= _MOST_NAME_WORDS and not {",", ".", "!"}.intersection(items) and not str(items[0])[0].islower()


def _is_heading(rows: list[_Row], at: int) -> bool:
    row, text = rows[at], rows[at].line.text
    if _FRAMED.match(text):
        return True
    items = row.entry.items
    if row.bulleted or row.entry.price or _LABEL.match(text) or Tags in map(type, items) or items[-1] == ".":
        return False
    if (
        len(items) <= 2 * _MOST_NAME_WORDS
        and "," not in items
        and (text.isupper() or items[-1] == ":" or (row.underlined and row.apart))
    ):
        return True
    below = rows[at + 1] if at + 1 < len(rows) else None
    set_off = row.apart or (text.istitle() and row.indent <= rows[at - 1].indent)
    return (
        _is_short(row)
        and set_off
        and below is not None
        and (below.entry.is_dish or below.bulleted or _price_below(rows, at + 1) > 0)
    )


def _goes_on(rows: list[_Row], at: int) -> bool:
    row = rows[at]
    starts = row.apart or row.bulleted or row.entry.is_dish or _LABEL.match(row.line.text) or _price_below(rows, at)
    return not starts and not _is_heading(rows, at)


def _heading(row: _Row) -> Node:
    text = row.line.text
    start = len(text) - len(text.lstrip(_FRAME)) if _FRAMED.match(text) else 0
    words = PROSE.words(text[start:].rstrip(_FRAME if start else " ").removesuffix(":"), row.line.start + start)
    return Node("heading", {VALUE: typed(words), "level": 1}, span=row.line.span)
