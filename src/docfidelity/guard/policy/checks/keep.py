"""`keep`: what a rewording must leave as it was, compared within each paragraph, cue, cell or value."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import attrs

from docfidelity.core.diff.difference import Difference
from docfidelity.core.model.figures import CURRENCY, decimal_mark
from docfidelity.core.model.source import Source
from docfidelity.core.model.tree import COMMENT, VALUE, Node
from docfidelity.core.model.values import Tokens, show, squeeze
from docfidelity.core.paths.place import Place
from docfidelity.core.results import ChangeKind
from docfidelity.guard.policy.values.notation import Patch, is_packed, written

_SENTENCE = "sentence"
_NUMBER = re.compile(r"(?:(?<![\w)%.-])[-−](?=\d))?(?:(?<![\w.])\.)?\d+(?:[.,]\d+|[\u00a0\u202f']\d{3}\b)*|[¼-¾⅐-⅞]")
_NEXT_WORD = re.compile(r"\s*(\w+|\S)")
_NUMBER_WORD = re.compile(
    r"""\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twice|half|dozen
    |(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty
    |hundred|thousand|[mb]illion)\b""",
    re.VERBOSE,
)
_NEGATION = re.compile(
    r"""n['’]t\b|\b(?:
      not|no|never|none|nor|neither|nothing|nobody|nowhere|without|cannot
    | (?:do|does|did|is|are|was|were|has|have|ca|wo|could|should|would)nt    # as a typo has them
    | nicht|nichts|nie|niemals|kein(?:e[mnrs]?)?|ohne|niet|geen|nooit|pas|jamais|aucune?|sans|non
    | nunca|ning[uú]n[ao]?|não|не|нет|без
    )\b""",
    re.VERBOSE,
)
_LINK = re.compile(
    r"""\]\(\s*<?([^\s)>]+)                           # [text](target)
    | \]\[([^]]+)\]                                   # [text][label]
    | \b(?:href|src)\s*=\s*["']?([^"'\s>]+)
    | \\(?:url|href|ref|eqref|cite\w*)\{([^}]*)\}
    | \b((?:[a-z][a-z0-9+]{1,15}://|www\.)[^\s<>"'`)\]]*[^\s<>"'`)\].,;:!?])
    | (?<![\w.+-])([\w.+-]+@[\w-]+(?:\.[\w-]+)+)""",
    re.VERBOSE,
)
_CODE = re.compile(r"(?<!`)(`++)(.+?)(?<!`)\1(?!`)|<(code|pre|kbd|tt)\b[^>]*>(.*?)</\3>|\\verb(\S)(.*?)\5", re.DOTALL)
_MARKUP = re.compile(
    r"""</?[A-Za-z0-9][\w.:-]*(?:\s[^<>]*)?/?>        # <i>, <a href="...">, <0>
    | \{\{[^{}]*\}\} | \{%[^{}]*%\} | \{\\[^{}]*\}    # templates, and subtitles' {\an8}
    | [$%\#]?\{\s*[\w.$-]*(?:[:!][^{}\s]*)?\s*\}      # {name}, {0:.2f}, ${name}
    | \{\s*\w+\s*,\s*\w+                              # the head of ICU's {count, plural, ...}
    | (?<!\d)%(?:\(\w+\)|\d+\$)?[-+0\#]?\d*(?:\.\d+)?l{0,2}[A-Za-z@]
    | \$[A-Za-z_]\w* | \\[A-Za-z]{2,}""",
    re.VERBOSE,
)
# Text that stands inside markup, and is there to be reworded: an ICU branch of one word, and a tag's description.
_WORDING = re.compile(r"""(?:\b(?:zero|one|two|few|many|other)|=\d+)\s*\{\w+\}(?=\s*(?:\}|[\w=]+\s*\{))""")
_DESCRIPTION = re.compile(r"""\b(alt|title|placeholder|aria-label)\s*=\s*("[^"]*"|'[^']*')""")
_LINK_FIELDS = frozenset({"href", "src", "url", "target", "destination"})
_CODE_KINDS = frozenset({"code", "code_block", "verbatim", "pre", "script"})


class _Text(NamedTuple):
    """The text of one field."""

    text: str
    field: str = VALUE
    kind: str = ""


class _Hint(str):
    """A feature that may be reworded away, as `$` to "dollars" or "two" to "dos", but not give way to another."""

    __slots__ = ()


def _numbers(text: _Text) -> Iterator[str]:
    for numeral in _NUMBER.findall(text.text):
        digits = "".join(str(unicodedata.decimal(char, char)) for char in numeral).replace("−", "-")
        mark = decimal_mark(digits.lstrip("-"))
        yield re.sub(f"[{'.' if mark == ',' else ','}\u00a0\u202f']", "", digits).replace(",", ".")
    yield from map(_Hint, [*re.findall(f"[{CURRENCY}%]", text.text), *_NUMBER_WORD.findall(text.text.lower())])


def _negations(text: _Text) -> Iterable[str]:
    return ["a negation"] * len(_NEGATION.findall(text.text.lower()))


def _links(text: _Text) -> Iterable[str]:
    if text.field.removeprefix("@").rpartition(":")[2] in _LINK_FIELDS:
        return [text.text]
    return ("".join(groups) for groups in _LINK.findall(text.text))


def _code(text: _Text) -> Iterable[str]:
    if text.kind in _CODE_KINDS:
        return [text.text]
    return (squeeze(match[2] or match[4] or match[6] or "") for match in _CODE.finditer(text.text))


def _markup(text: _Text) -> Iterable[str]:
    if text.field.startswith("@") and not _DESCRIPTION.match(f'{text.field[1:]}=""'):
        return [f"{text.field}={text.text}"]  # an element's attribute
    return (squeeze(_DESCRIPTION.sub(r"\1", mark)) for mark in _MARKUP.findall(_WORDING.sub("", text.text)))


FEATURES: dict[str, Callable[[_Text], Iterable[str]]] = {
    "numbers": _numbers,
    "negations": _negations,
    "links": _links,
    "code": _code,
    "markup": _markup,
}


class Breach(NamedTuple):
    """Differences that lose or bring what was to be kept."""

    differences: list[Difference]
    lost: list[str]
    gained: list[str]

    def __str__(self) -> str:
        told = (("keep", self.lost), ("not gain", self.gained))
        return " and ".join(f"must {verb} {', '.join(features)}" for verb, features in told if features)


@attrs.define
class _Unit:
    """A paragraph or a value that changed, or several that are judged together."""

    differences: list[Difference] = attrs.Factory(list)
    old: list[_Text] = attrs.Factory(list)
    new: list[_Text] = attrs.Factory(list)
    whole: ChangeKind | None = None
    """Whether all of it was deleted or inserted."""

    def join(self, other: _Unit) -> _Unit:
        self.differences += other.differences
        self.old += other.old
        self.new += other.new
        return self


def breaches(differences: Sequence[Difference], keep: frozenset[str]) -> Iterator[Breach]:
    """Yield the groups of differences that do not keep the named features. The differences are in document order."""
    units = _paired(_units(differences))
    uneven = [unit for unit in units if any(_balance(unit, keep))]
    # What leaves one paragraph may turn up in the next only where a paragraph came or went: a split or a merger.
    start, regrouped = 0, False
    surplus: Counter[str] = Counter()
    for end, unit in enumerate(uneven, 1):
        lost, gained = _balance(unit, keep)
        surplus.update(gained)
        surplus.subtract(lost)
        surplus = Counter({feature: count for feature, count in surplus.items() if count})
        regrouped |= unit.whole is not None
        if not surplus:
            if not (regrouped or _beside_a_whole(units, uneven[start:end])):
                yield from (_breach(one, keep) for one in uneven[start:end])
            start, regrouped = end, False
    yield from (_breach(unit, keep) for unit in uneven[start:])


def restored_numbers(breach: Breach) -> Iterator[tuple[Source, Patch]]:
    """Yield the original's number for each that is miscopied: it stands between the same sign and the same word."""
    olds, news = (
        [
            (side.source, number)
            for side in sides
            if side.span
            for number in _NUMBER.finditer(side.source.text, *side.span)
        ]
        for sides in ([one.old for one in breach.differences], [one.new for one in breach.differences])
    )
    pairs = zip(olds, news, strict=True) if len(olds) == len(news) else ()
    for (_, old), (source, new) in pairs:
        if old[0] != new[0] and _frame(old) == _frame(new):
            yield source, (new.span(), old[0])


def _frame(number: re.Match[str]) -> tuple[str, str]:
    following = _NEXT_WORD.match(number.string, number.end())
    return number.string[max(number.start() - 1, 0) : number.start()].strip(), following[1] if following else ""


def holder(difference: Difference) -> Place:
    """Return the paragraph of a sentence, and else the place of the difference itself."""
    return (difference.node.kind == _SENTENCE and difference.place.parent) or difference.place


def _beside_a_whole(units: list[_Unit], run: list[_Unit]) -> bool:
    """Whether a paragraph came or went next to some others. The comparison may then have paired the wrong halves."""
    first, last = run[0].differences[0], run[-1].differences[-1]
    beside = {first.old.node, first.old.parent, last.old.node, last.old.parent} - {None}
    return any(unit.whole and unit.differences[0].old.neighbour in beside for unit in units)


def _balance(unit: _Unit, keep: frozenset[str]) -> tuple[list[str], list[str]]:
    """Return the features that a unit lost, and those that it gained."""
    old, new = (
        Counter(feature for text in texts for name in sorted(keep) for feature in FEATURES[name](text))
        for texts in (unit.old, unit.new)
    )
    lost, gained = list((old - new).elements()), list((new - old).elements())
    sorts = [{one.isalpha() for one in side if isinstance(one, _Hint)} for side in (lost, gained)]
    swapped = sorts[0] & sorts[1]
    lost, gained = (
        [one for one in side if not isinstance(one, _Hint) or one.isalpha() in swapped] for side in (lost, gained)
    )
    return lost, gained


def _breach(unit: _Unit, keep: frozenset[str]) -> Breach:
    """Blame the runs of words that break the rule by themselves, so that a repair keeps the rest of the paragraph."""
    blamed = unit.differences
    if all(one.pinned and one.kind is ChangeKind.MODIFIED for one in blamed):
        runs = [_Unit([one], [_Text(one.old.text or "")], [_Text(one.new.text or "")]) for one in blamed]
        blamed = [run.differences[0] for run in runs if any(_balance(run, keep))] or blamed
    return Breach(blamed, *_balance(unit, keep))


def _units(differences: Sequence[Difference]) -> list[_Unit]:
    units: dict[Hashable, _Unit] = {}
    counted = set()
    for difference in differences:
        if difference.kind is ChangeKind.MOVED:
            continue
        old, new, field = difference.old, difference.new, difference.field
        in_paragraph = holder(difference) is not difference.place
        if field is None and not in_paragraph and difference.kind is not ChangeKind.MODIFIED:
            node, source = (new.node, new.source) if new.node else (old.node, old.source)
            for n, texts in enumerate(_pieces(node, source, is_inline=_is_inline(difference))):
                sides = ([], texts) if new.node else (texts, [])
                units[difference, n] = _Unit([difference], *sides, whole=difference.kind)
            continue
        unit = units.setdefault((holder(difference).node, None if in_paragraph else field), _Unit())
        unit.differences.append(difference)
        if difference.renamed:
            unit.join(_Unit([], [_Text(show(difference.before))], [_Text(show(difference.after))]))
        elif (difference.node, field) not in counted:
            counted.add((difference.node, field))
            unit.join(
                _Unit(
                    [],
                    _texts(old.node, field, old.source) or _source_texts(difference),
                    _texts(new.node, field, new.source),
                )
            )
    return list(units.values())


def _is_inline(difference: Difference) -> bool:
    """Whether a node that came or went is an element in the midst of text, as XML has them."""
    side = difference.new if difference.new.node else difference.old
    is_element = (side.text or "").startswith("<") and difference.node.kind != COMMENT
    return is_element and side.parent is not None and bool(side.parent.of_kind("text"))


def _source_texts(difference: Difference) -> list[_Text]:
    """Return what an empty message is the translation of: the text that is its record's key."""
    node, source = difference.old.node, difference.old.source
    if node is None or not (difference.field or "").startswith("msgstr"):
        return []
    plural = difference.field not in ("msgstr", "msgstr.0")
    return _texts(node, "msgid_plural" if plural else "msgid", source)


def _paired(units: list[_Unit]) -> list[_Unit]:
    """Pair paragraphs that were rewritten beyond recognition, where as many came as went."""
    paired: list[_Unit] = []
    run: list[_Unit] = []
    for unit in (*units, None):
        if unit is not None and unit.whole:
            run.append(unit)
            continue
        gone = [one for one in run if one.whole is ChangeKind.DELETED]
        come = [one for one in run if one.whole is not ChangeKind.DELETED]
        paired += [_Unit().join(a).join(b) for a, b in zip(gone, come, strict=True)] if len(gone) == len(come) else run
        paired += [unit] if unit else []
        run = []
    return paired


def _pieces(node: Node | None, source: Source, *, is_inline: bool = False) -> Iterator[list[_Text]]:
    """Yield the texts of each paragraph and each record at or below a node."""
    if node is None:
        return
    source = node.source or source
    sentences = node.of_kind(_SENTENCE)
    tag = [_Text(f"<{node.label}>")] if is_inline else []
    if own := [text for one in (node, *sentences) for field in one.fields for text in _texts(one, field, source)]:
        yield own + tag
    elif tag:
        yield tag
    for child in node.children:
        if child.kind != _SENTENCE:
            yield from _pieces(child, source)


def _texts(node: Node | None, field: str | None, source: Source) -> list[_Text]:
    if field is None:
        return [text for piece in _pieces(node, source) for text in piece]
    if node is None or not show(value := node.fields.get(field)) or field in (node.derived or ()):
        return []
    if type(value) is int and not any(map(str.isdigit, source.text[slice(*node.field_spans().get(field, (0, 0)))])):
        return []  # a heading's level, or the like
    text = show(value)
    if isinstance(value, Tokens):
        # Running text shows neither its links' targets nor its markup.
        whole = node.kind == _SENTENCE and node.span and source.text[node.span[0] : node.span[1]]
        text = whole or written(node, field, source) or " ".join(map(show, value.items))
        if is_packed(source):
            text = " ".join(
                [text, *(shown for shown in map(show, value.items) if "://" in shown and shown not in text)]
            )
    return [_Text(text, field, node.kind)]
