"""Finds, in the text alone, the marks that a model's reply leaves: wrapping, placeholders and a cut."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from docfidelity.core.model.source import Range

_FENCE = re.compile(r"(?m)^[ \t]*(?:`{3,}|~{3,})[^`\n]{0,80}$|(?<=[^`\n])```[ \t]*$(?=\s*\Z)")
_ASSENT = r"(?:sure|certainly|of course|okay|ok|absolutely|done)[,.!][^\n]{0,80}?"
_HANDING_OVER = r"here(?:'s|’s| is| are)|below is|i(?:'ve|’ve| have) (?:updated|made|changed|edited)"
_OPENING = re.compile(rf"(?i)\s*(?:{_ASSENT})?\b(?:{_HANDING_OVER})\b[^\n]{{0,200}}\n+")
_CLOSING = re.compile(
    r"(?i)\n\n*(?:let me know|i hope th|hope th(?:is|at) helps|feel free to|would you like me)[^\n]{0,300}\s*\Z"
)
_PLACEHOLDER_HINTS = ("...", "…", "unchanged", "omitted", "truncated", "rest of", "remain", "same as", "as before")
_SUBJECT = r"(?:rest|remainder|remaining|other|others|existing|previous|everything else|more|additional|same)"
_STATE = r"(?:unchanged|omitted|truncated|as before|as above|the same|not shown|for brevity|go(?:es)? here|continues?)"
_DOTS = r"(?:\.\.\.|…)"
_PLACEHOLDER_FORMS = (
    rf"\b{_SUBJECT}\b[^\n.]{{0,60}}\b{_STATE}\b",  # the other rows are unchanged
    rf"{_DOTS}[ \t(\[]*(?:\d+ )?(?:{_SUBJECT}|{_STATE}|and so on|etc)\b[^\n]{{0,60}}(?:{_DOTS}|[)\]]|$)",  # ... 9 more
    rf"^\W*(?:(?:the )?rest of (?:the )?\w+|{_STATE})[^\w\n]*(?:{_DOTS}|[)\]>/])\W*$",  # [rest of file]
    rf"^[\s#/*;%<!(\[-]*{_DOTS}[\s*/>)\],-]*$",  # dots alone, in any kind of comment
)
_PLACEHOLDER = re.compile("|".join(_PLACEHOLDER_FORMS), re.IGNORECASE)
_MOST_WORDS_BESIDE = 4  # enough for a note's own, as in "The ... to save space"
_MOST_BESIDE_A_NOTE = 60  # characters; on a longer line the note stands among content, as in minified JSON
# A reply's remarks before or after the document are a few sentences. More is taken for content.
_MOST_CHATTER_LINES, _LONGEST_CHATTER, _LONGEST_FAREWELL = 12, 4000, 400
# How much of the edit's end is looked for in the original. A long piece is unique; a short one misses a change nearby.
_ANCHORS = (240, 60, 15)
_SHORT_ANCHOR = 20


class Wrapping(NamedTuple):
    """The document proper is `text[start:end]`."""

    start: int
    end: int


class Cut(NamedTuple):
    """The edit stops where the original is at `offset`."""

    offset: int
    mid_line: bool


def wrapping(original: str, edited: str) -> Wrapping | None:
    """Find a code fence or a greeting round the document that the original does not have."""
    start, end = _inside_fences(original, edited) if _has_fence(edited) else (0, len(edited))
    if not start and (greeting := _OPENING.match(edited)) and not _OPENING.match(original):
        start = greeting.end()
    farewell = _CLOSING.search(edited, max(start, end - _LONGEST_FAREWELL)) if end == len(edited) else None
    if farewell and not _CLOSING.search(original, max(0, len(original) - _LONGEST_FAREWELL)):
        end = farewell.start() + 1
    return Wrapping(start, max(start, end)) if start or end < len(edited) else None


def _has_fence(text: str) -> bool:
    # The search for one character is many times faster.
    return any(mark in text and 3 * mark in text for mark in "`~")


def _inside_fences(original: str, edited: str) -> Range:
    start, end = 0, len(edited)
    fences = list(_FENCE.finditer(edited))
    extra = len(fences) - len(_FENCE.findall(original))
    if extra > 0 and _is_chatter(edited[: fences[0].start()], original) and fences[0].end() < len(edited.rstrip()):
        starts_alike = original.lstrip().startswith(edited[: fences[0].end() + _SHORT_ANCHOR].lstrip())
        if not starts_alike:
            start, extra = min(fences.pop(0).end() + 1, end), extra - 1
    # One new fence at the end is a reply's. Two are a new code block.
    if (extra == 1 or (start and extra > 0)) and _is_chatter(edited[fences[-1].end() :], original):
        end = fences[-1].start()
    return start, end


def _is_chatter(text: str, original: str) -> bool:
    lines = [line for line in text[:_LONGEST_CHATTER].split("\n") if line.strip()]
    is_titled = bool(lines) and lines[0].startswith("# ")  # a page that was rewritten, and has a code block
    return (
        len(lines) <= _MOST_CHATTER_LINES
        and not is_titled
        and not any(f"\n{line}\n" in f"\n{original}\n" for line in lines)
    )


def may_hold_placeholder(text: str) -> bool:
    return any(map(text.lower().__contains__, _PLACEHOLDER_HINTS))


def placeholders(original: str, edited: str) -> list[Range]:
    """Return the new lines that stand in for content, such as "... rest unchanged ..."."""
    lower = edited.lower()
    hints = [hint for hint in _PLACEHOLDER_HINTS if hint in lower]
    if not hints:
        return []
    spans, start, unused = [], 0, None
    for line in edited.split("\n"):
        if any(map(line.lower().__contains__, hints)) and (match := _PLACEHOLDER.search(line)):
            unused = Counter(map(str.strip, original.split("\n"))) if unused is None else unused
            unused[line.strip()] -= 1
            is_quotation = any(map(str.isalpha, match[0])) and match[0].strip() in original
            if unused[line.strip()] < 0 and not is_quotation and _stands_apart(match):
                whole = len(line) < len(match[0]) + _MOST_BESIDE_A_NOTE
                spans.append((start, start + len(line)) if whole else (start + match.start(), start + match.end()))
        start += len(line) + 1
    return spans


def _stands_apart(match: re.Match[str]) -> bool:
    """Whether some words are a note of their own, and no part of a sentence: alone on their line, or after dots."""
    before, after = match.string[: match.start()], match.string[match.end() :]
    after_dots = match[0].startswith(("...", "…")) or before.rstrip(" ([").endswith(("...", "…"))
    if re.match(r"\W*(?:etc|and so on)", match[0]):  # people end their lists so, in the middle of a sentence too
        return not re.search(r"\w", before)
    is_bracketed = (
        before.rstrip().endswith(("[", "(", "/*", "<!--"))
        and re.match(r"[\w ,.…]*(?:[\])]|\*/|-->)", after) is not None
    )
    return after_dots or is_bracketed or len(re.findall(r"\w+", before + after)) <= _MOST_WORDS_BESIDE


def cut(original: str, edited: str) -> Cut | None:
    """Find the place in the original at which the edit stops short, if it does."""
    kept, whole = edited.rstrip().removesuffix("\ufffd"), original.rstrip()
    if not kept:
        return Cut(0, mid_line=True) if whole else None
    offset = len(kept) if whole.startswith(kept) else _where_it_ends(kept, whole)
    if offset >= len(whole):
        return None
    rest_of_line = whole[offset:].partition("\n")[0]
    return Cut(offset, mid_line=bool(rest_of_line.strip()) and not edited.endswith("\n"))


def _where_it_ends(kept: str, whole: str) -> int:
    """Return the offset in `whole` after the last words of `kept`, or its end if it lacks them."""
    if whole.endswith(kept[-_SHORT_ANCHOR:]):
        return len(whole)
    # A few words prove little where the edit has grown: an appended record often ends like an earlier one.
    for size in _ANCHORS[:-1] if kept.count("\n") > whole.count("\n") else _ANCHORS:
        tail = kept[-size:]
        guess = len(kept) - len(tail)
        if places := [at for at in (whole.rfind(tail, 0, len(kept)), whole.find(tail, guess)) if at >= 0]:
            offset = min(places, key=lambda at: abs(at - guess)) + len(tail)
            return offset if _lacks_rest(kept, whole, offset) else len(whole)
    return len(whole)


def _lacks_rest(kept: str, whole: str, offset: int) -> bool:
    """Whether most lines after an offset are gone. If not, the edit only ends in words that the original has too."""
    is_mid_line = bool(whole[offset:].partition("\n")[0].strip())
    start = whole.rfind("\n", 0, offset) + 1 if is_mid_line else offset
    rest, old, new = (Counter(filter(None, map(str.strip, text.split("\n")))) for text in (whole[start:], whole, kept))
    return 2 * (rest & (old - new)).total() > rest.total()
