"""Where a value is written, and how to write another in its manner. Whoever uses the result reads it back first."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from fractions import Fraction

from docfidelity.core.diff.difference import Side
from docfidelity.core.model.figures import NUMERAL, decimal_mark, read_numeral
from docfidelity.core.model.source import Range, Source
from docfidelity.core.model.transcript import Transcript
from docfidelity.core.model.tree import VALUE, Node
from docfidelity.core.model.values import Tokens, show
from docfidelity.core.paths.place import Place
from docfidelity.guard.saving import encode_like

Patch = tuple[Range, str]
_MOST_DECIMALS = 60  # more than any amount has; a number that needs more counts as endless
_MOST_NAMES = 200


def source_of(place: Place, main: Source | None) -> Source:
    """Return the file that a place's spans refer to."""
    return next((above.node.source for above in place.lineage() if above.node.source), main) or Source("")


def is_packed(source: Source) -> bool:
    """Whether a file's text cannot be written over, since it has none or is only read out of an archive."""
    return source.binary or isinstance(source, Transcript)


def data_of(node: Node) -> list[Node]:
    """Return a node's children but for the `formatting` of a workbook's row, which is no part of its record."""
    return [child for child in node.children if child.kind != "formatting" or child.name is not None]


def names_in(node: Node) -> list[str]:
    """Return the names by which a record's values can be asked for, for an error to suggest."""
    return list(dict.fromkeys([*node.fields, *(child.label for child in node.children[:_MOST_NAMES])]))


def field_span(node: Node, field: str, source: Source) -> Range | None:
    """Return the text that holds a field, which may be more than its value, or None if that is not known."""
    value = node.fields.get(field)
    if value is None:
        return None
    if span := node.field_spans().get(field):
        return span
    if isinstance(value, Tokens) and (spans := value.spans):
        return min(span[0] for span in spans), max(span[1] for span in spans)
    if node.span is None:
        return None
    shown = show(value)
    if shown and source.text.count(shown, *node.span) == 1:
        start = source.text.index(shown, *node.span)
        return start, start + len(shown)
    return node.span if field == VALUE and not node.children else None


def whole_span(side: Side, field: str | None) -> Range | None:
    """Return the text of all the field, or the node, that a difference lies in."""
    if side.node is None:
        return None
    return (field_span(side.node, field, side.source) if field else None) or side.span


def written(node: Node, field: str, source: Source) -> str | None:
    span = field_span(node, field, source)
    return span and source.text[span[0] : span[1]]


def patched(source: Source, patches: Iterable[Patch]) -> str | bytes:
    """Return a file with stretches of its text replaced, in its own encoding and with its own line ends."""
    raw = source.decoded.text
    pieces: list[str] = []
    done = 0
    for (start, end), new in sorted(patches):
        start, end = source.to_raw(start), source.to_raw(end)
        if start >= done:
            if "\n" in new and (line_end := re.compile("\r\n|\r|\n").search(raw, start)):
                new = new.replace("\n", line_end[0])
            pieces += raw[done:start], new
            done = end
    text = "".join([*pieces, raw[done:]])
    return encode_like(source, text)


def decimals_of(number: Fraction) -> int | None:
    """Return how many decimals a number needs, or None if they never end."""
    return next((count for count in range(_MOST_DECIMALS) if 10**count % number.denominator == 0), None)


def decimal_text(number: Fraction, places: int = 0) -> str:
    """Write a number with at least so many decimals, or as a fraction where no decimal is exact."""
    if (needed := decimals_of(number)) is None:
        return str(number)
    places = max(places, needed)
    digits = str(abs(number * 10**places)).zfill(places + 1)
    return "-" * (number < 0) + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)


def with_numbers(text: str, old: Sequence[Fraction], new: Sequence[Fraction], places: int) -> str | None:
    """Return a text with other numbers, in the same spelling. A number in another unit, such as `10k`, is scaled."""
    numerals = list(NUMERAL.finditer(text))
    values = list(map(read_numeral, numerals))
    starts = [n for n in range(len(values)) if values[n : n + len(old)] == list(old)]
    if not starts and len(numerals) == len(old) and all(old):
        starts, places = [0], 0
        new = [wanted * value / was for wanted, value, was in zip(new, values, old, strict=True)]
    if not starts or len(old) != len(new):
        return None
    for numeral, number in reversed(list(zip(numerals[starts[-1] :], new, strict=False))):
        before, spelt = text[: numeral.start()], _spelt_like(numeral, number, places)
        if numeral.start() and not before.strip():  # a right-aligned column keeps its width
            before, spelt = "", spelt.rjust(numeral.end("digits")) if len(before) > 1 else before + spelt
        text = before + spelt + text[numeral.end("digits") :]
    return text


def _spelt_like(numeral: re.Match[str], number: Fraction, places: int) -> str:
    digits = numeral["digits"]
    sign = "-" if number < 0 else "+" * (numeral["sign"] == "+")
    currency = numeral["currency"] or ""
    head = currency + sign if numeral["inner"] else sign + currency
    if "/" in digits or decimals_of(number) is None:
        whole, part = divmod(abs(number), 1)
        return head + (" ".join(str(one) for one in (whole, part) if one) or "0")
    mark = decimal_mark(digits)
    was_whole, _, was_part = digits.lower().partition("e")[0].partition(mark)
    # A whole result stays whole where the original was, whatever the formula rounds to.
    places = len(was_part) if was_part or number.denominator == 1 else places
    integer, _, decimals = decimal_text(abs(number), places).partition(".")
    if group := re.search(r"\D", was_whole):
        integer = f"{int(integer):,}".replace(",", group[0])
    elif was_whole.startswith("0"):
        integer = integer.zfill(len(was_whole))
    return head + integer + (mark + decimals if decimals else "")


def with_text(text: str, old: str, new: str, *, quoted: bool) -> str:
    """Return a value's text with another value. `quoted` puts that in double quotes, whatever the old one had."""
    start = text.rfind(old) if old else -1
    if start < 0:
        # The value is escaped or spelt otherwise, so all of the text gives way but its quotes and padding.
        frame = re.fullmatch(r"""(\s*(["']?))(.*?)(\2\s*)""", text, re.DOTALL)
        assert frame is not None
        start, old = frame.start(3), frame[3]
    before, after = text[:start], text[start + len(old) :]
    if not quoted:
        return before + new + after
    if before[-1:] in ("'", '"') and before[-1] == after[:1]:
        before, after = before[:-1], after[1:]
    return before + json.dumps(new, ensure_ascii=False) + after
