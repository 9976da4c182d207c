"""Chooses a file's domain: by its name first, then by its content."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from docfidelity.core.model.source import Source
from docfidelity.core.plugin.card import Card, card, card_names
from docfidelity.core.plugin.domain import Domain, capability
from docfidelity.core.plugin.registry import card_of, loadable, plugin_cards, plugins_without_card, resolve

FALLBACK = "text"
_CLAIM = 0.5  # the least confidence with which a domain asks for a file
_CERTAIN = 0.9  # the confidence of a signature, such as a root element or a magic number
# A file of these domains need show no sign of its format, so the lack of one proves nothing.
_UNSIGNED = ("json", "python", "spreadsheet")
_BACKUP = re.compile(r"(?<=\w)(?:\.(?:bak|orig|old|new|tmp|save)|~)\Z", re.IGNORECASE)
# No domain reads these languages, and a stretch of one may look like a table or a configuration.
_SOURCE_CODE = frozenset(
    f".{extension}"
    for extensions in (
        "kt scala swift m zig hs ml lua r jl dart ex erl clj el vim f f90 s asm vue scss less pl pm ph zsh ps1 bat",
        "cmake gradle proto diff patch",
    )
    for extension in extensions.split()
)
# These look like listings of files, but the order of their lines counts, and so does a last slash.
_PATTERN_LISTS = (".*ignore", "*.*ignore", ".gitattributes", "CODEOWNERS", "sparse-checkout", "MANIFEST.in")


class Guess(NamedTuple):
    domain: Domain
    certain: bool
    """If not, a file that the domain cannot read is not broken but of some other format."""


def fit(name: str, patterns: Iterable[str]) -> int:
    """Return how many characters of a file name the best pattern spells out, or 0 if none matches."""
    base = name.rpartition("/")[2].lower()
    return max((len(p.replace("*", "")) for p in patterns if fnmatchcase(base, p.lower())), default=0)


def may_hold(domain: Domain, name: str) -> bool:
    """Whether a file of that name can be of the domain."""
    shared = own.shares if (own := card_of(domain.name)) else ()
    return fit(name, (*domain.patterns, *shared)) > 0


def detect_file(source: Source) -> Guess:
    name = _BACKUP.sub("", source.name.rpartition("/")[2])
    owners, sharers, best = _by_name(name)
    # A plug-in may take a file from a domain for data of any kind, but not from one that was written for that format.
    if not owners or any(owner.general or owner.name in ("json", "spreadsheet") for owner in owners):
        if plugin := _plugin_by_name(name, best):
            return Guess(plugin, True)
        sharers = [*sharers, *(one for one in plugin_cards() if fit(name, one.shares) >= max(best, 1))]
    if owners and owners[0].name != FALLBACK:
        rivals = [*sharers, *(owners if len(owners) > 1 else ())]
        confidence, domain = _by_content(source, _hinted(source, rivals))
        return Guess(domain, confidence >= _CERTAIN) if domain else Guess(resolve(owners[0].name), True)
    suffix = Source("", name).suffix
    has_no_domain = suffix in _SOURCE_CODE or fit(name, _PATTERN_LISTS)
    cards = sharers if has_no_domain else [*map(card, card_names()), *plugin_cards()]
    # Much that is neither looks like Markdown or prose, whose free re-wrapping would hide its changes.
    unlikely = ("markdown",) if owners else ("markdown", "fiction") if suffix else ()
    cards = [one for one in cards if one.name not in unlikely]
    confidence, domain = _by_content(source, [*_hinted(source, cards), *plugins_without_card()])
    plausible = not suffix or (domain is not None and may_hold(domain, name))
    return Guess(domain or resolve(FALLBACK), confidence >= _CERTAIN and plausible)


def detect_folder(sources: Sequence[Source]) -> Guess:
    """Return the domain of most of the bytes, where a general domain counts only if there is no other."""
    if len(sources) == 1:
        return detect_file(sources[0])
    votes: dict[str, tuple[int, Domain]] = {}
    for source in sources:
        domain = detect_file(source).domain
        votes[domain.name] = votes.get(domain.name, (0, domain))[0] + len(source.content), domain
    name = max(votes, key=lambda name: (not (name in card_names() and card(name).general), votes[name][0]))
    return Guess(votes[name][1], True)


def fallbacks(guess: Guess, sources: Sequence[Source]) -> list[Domain]:
    """Return the domains to try for an original that the guessed one cannot read. There are none for a broken file."""
    if len(sources) > 1 or sources[0].binary or not sources[0].text.strip():
        return []
    (source,), domain = sources, guess.domain
    if not guess.certain:
        named = detect_file(Source("", source.name)).domain
        return [resolve(FALLBACK) if named is domain else named]
    if (own := card_of(domain.name)) and own.stranger and re.search(own.stranger, source.head, re.MULTILINE):
        return [resolve(FALLBACK)]
    if domain.name not in card_names() or _hinted(source, [card(domain.name)]) or _by_content(source, [domain])[1]:
        return []
    # Nothing in the file is a sign of its extension's format.
    claimed = _by_content(source, _hinted(source, [card("xml"), card("json")]))[1]
    if claimed:
        return [claimed]
    return [] if domain.name in _UNSIGNED else [resolve(FALLBACK)]


@lru_cache(maxsize=1024)
def _by_name(name: str) -> tuple[list[Card], list[Card], int]:
    cards = [card(one) for one in card_names()]
    fits = [fit(name, one.patterns) for one in cards]
    best = max(fits, default=0)
    owners = [one for one, length in zip(cards, fits, strict=True) if length == best > 0]
    return owners, [one for one in cards if fit(name, one.shares) >= max(best, 1)], best


def _plugin_by_name(name: str, to_beat: int) -> Domain | None:
    """Return the plug-in whose pattern spells out most of a file name, if that is more than a built-in domain's."""
    carded = loadable(one.name for one in plugin_cards() if fit(name, one.patterns) > to_beat)
    best = max((*carded, *plugins_without_card()), key=lambda plugin: fit(name, plugin.patterns), default=None)
    return best if best and fit(name, best.patterns) > to_beat else None


def _hinted(source: Source, cards: Iterable[Card]) -> list[Domain]:
    return list(loadable(one.name for one in cards if one.hint and re.search(one.hint, source.head, re.MULTILINE)))


def _by_content(source: Source, domains: Iterable[Domain]) -> tuple[float, Domain | None]:
    best: tuple[float, Domain | None] = (0.0, None)
    for domain in domains:
        if (sniff := capability(domain, "sniff")) and (capability(domain, "binary") or not source.binary):
            try:
                confidence = float(sniff(source))
            except Exception:  # one domain's fault must not keep a file from all the others
                continue
            if confidence >= _CLAIM and confidence > best[0]:
                best = confidence, domain
    return best
