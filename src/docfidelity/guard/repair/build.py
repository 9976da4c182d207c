"""Builds the files that reach a target, with as little of the edit's text as will do."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from docfidelity.core.diff.difference import Difference
from docfidelity.core.diff.lines import words
from docfidelity.guard.judge import Judge, Judgement
from docfidelity.guard.patches import Cover, Patch, Region, Texts, splice
from docfidelity.guard.policy.lines import named_lines, split
from docfidelity.guard.repair import archive
from docfidelity.guard.repair.graft import graft
from docfidelity.guard.repair.leftovers import Leftovers
from docfidelity.guard.repair.order import unreported_moves
from docfidelity.guard.repair.target import Target, written_parts
from docfidelity.guard.saving import Contents, FilePair, file_pairs, is_rename, save_like

# Readings find which of the edit's other lines are needed. With 24, halving finds 3 among 200.
# A small file gets more: as many as make a megabyte, which is a second or two.
_FEWEST_READINGS, _MOST_READINGS, _MOST_CHARACTERS = 24, 150, 1_000_000
_NUMBERS = re.compile(r"[0-9a-fA-F]*[0-9][0-9a-fA-F]*")

_Drafts = Mapping[FilePair, str]


class Built(NamedTuple):
    judgement: Judgement
    reached: bool


class _Extra(NamedTuple):
    """A patch that would bring more of the edit's text into the draft of a file."""

    pair: FilePair
    patch: Patch


class Builder:
    """Tries drafts, the one with most of the original's bytes first. Only reading one back says whether it worked.

    With `approved`, the target is a person's choice, and the policy has no say in it.
    """

    def __init__(self, judge: Judge, target: Target, *, approved: bool = False) -> None:
        self._judge, self._target, self._approved = judge, target, approved
        self._edit = target.edit
        pairs = file_pairs(judge.original, self._edit.edited, self._edit.differences)
        self._texts = [pair for pair in pairs if pair.is_text and pair.old.text != pair.new.text]
        self._binaries = [
            pair for pair in pairs if not pair.is_text and archive.inside(pair, judge.original, target.keep)
        ]
        self._names = {one.old.source.name: one.new.source.name for one in target.keep if is_rename(one)}
        self._base = self._unpaired(pairs) | {self._name(pair): pair.old.content for pair in pairs}
        self._known_problems = {(problem.rule, problem.message) for problem in self._edit.comparison.problems}
        self._moves = [] if approved else list(unreported_moves(judge, self._edit))
        self._tried: list[tuple[Contents, Built]] = []

    def build(self, *, keep_layout: bool = False) -> Built:
        """Return the best result. If it has not reached the target, it is at least no more than a part of that."""
        target = self._target
        grafted = self._grafted(echoes=False)
        leftovers = {
            pair: Leftovers(pair, text, [*target.keep, *self._moves], target.drop) for pair, text in grafted.items()
        }
        for binaries in self._binary_versions():
            self._base |= binaries
            for drafts in self._drafts_with_layout(grafted, leftovers, keep_layout=keep_layout):
                if good := self._if_good(drafts):
                    return good
            for drafts in self._drafts(grafted, leftovers):
                if good := self._if_good(drafts):
                    return self._without_respacing(good)
        # A reader may locate a change where it shows, not where it was made. Grafting that does harm.
        bare = {pair: Leftovers(pair, pair.old.text, target.keep, target.drop) for pair in self._texts}
        draft = self._tried[-1][1].judgement
        first, second = (bare, leftovers) if draft.readable and draft.collateral else (leftovers, bare)
        return self._with_bookkeeping(first) or self._with_bookkeeping(second) or self._second_best()

    def _name(self, pair: FilePair) -> str:
        return self._names.get(pair.old.name, pair.old.name)

    def _unpaired(self, pairs: Sequence[FilePair]) -> dict[str, str | bytes]:
        """Return the files that only one side has. Each follows the changes that lie in it."""
        asked = {side.source.name for one in self._target.keep for side in (one.old, one.new) if side.node}
        old, new = {pair.old.name for pair in pairs}, {pair.new.name for pair in pairs}
        stay = {name: data for name, data in self._judge.original.contents().items() if name not in old | asked}
        return stay | {name: data for name, data in self._edit.edited.contents().items() if name in asked - new}

    def _binary_versions(self) -> Iterator[dict[str, str | bytes]]:
        """Yield versions of the binary files with requested changes, the best first and the edit's own last."""
        edited: dict[str, str | bytes] = {self._name(pair): pair.new.data for pair in self._binaries}
        for versions in zip_longest(*map(self._inside_binary, self._binaries)):
            yield {name: version or edited[name] for name, version in zip(edited, versions, strict=True)}
        yield edited

    def _inside_binary(self, pair: FilePair) -> Iterator[bytes]:
        target = self._target
        return archive.candidates(pair, self._judge.original, self._edit.edited, target.keep, target.drop)

    def _drafts_with_layout(
        self, grafted: _Drafts, leftovers: Mapping[FilePair, Leftovers], *, keep_layout: bool
    ) -> Iterator[_Drafts]:
        """Yield the drafts that have the edit's layout where the policy takes it."""
        if keep_layout:
            yield {pair: rest.texts.applied(rest.harmless) for pair, rest in leftovers.items()}
        if not self._approved and (named := self._with_named_lines()):
            yield {**grafted, **named}

    def _drafts(self, grafted: _Drafts, leftovers: Mapping[FilePair, Leftovers]) -> Iterator[_Drafts]:
        yield {pair: rest.completed() for pair, rest in leftovers.items()}
        yield grafted
        yield self._grafted(echoes=True)

    def _grafted(self, *, echoes: bool) -> _Drafts:
        keep, drop = [*self._target.keep, *self._moves], self._target.drop
        return {pair: splice(pair.texts.old, graft(pair, keep, drop, echoes=echoes)) for pair in self._texts}

    def _with_named_lines(self) -> _Drafts:
        """Return drafts that have the lines which the policy names as the edit has them, layout and all."""
        named = named_lines(self._judge.original, (rule for _, rule in self._judge.rules.scopes))
        drafts = {}
        for pair in (pair for pair in self._texts if pair.old.name in named):
            inside, outside = split(pair.texts, named[pair.old.name])
            regions = Region.of(inside), Region.of(outside)
            elsewhere = [one for one in pair.own(self._target.keep) if _lies_in(one, *regions) == (False, True)]
            replacements = [*map(pair.texts.replacement, inside), *graft(pair, elsewhere, self._target.drop)]
            drafts[pair] = splice(pair.texts.old, replacements)
        return drafts

    def _with_bookkeeping(self, leftovers: Mapping[FilePair, Leftovers]) -> Built | None:
        """Add what else of the edit the requested changes need, such as a comma on the line above or a count."""

        def attempt(extras: Sequence[_Extra]) -> Built | None:
            patches: dict[FilePair, list[Patch]] = {pair: [] for pair in leftovers}
            for pair, patch in extras:
                patches[pair].append(patch)
            return self._if_good({pair: leftovers[pair].texts.applied(own) for pair, own in patches.items()})

        near = [_Extra(pair, patch) for pair, rest in leftovers.items() for patch in rest.near]
        far = [_Extra(pair, patch) for pair, rest in leftovers.items() for patch in rest.far]
        counts = [extra for extra in far if _is_count(leftovers[extra.pair].texts, extra.patch)]
        in_values = [_Extra(pair, patch) for pair, rest in leftovers.items() for patch in rest.in_values]
        # The last resort has lines of marks alone too, such as the rule below a table's header.
        every = [_Extra(pair, patch) for pair, rest in leftovers.items() for patch in rest.harmless]
        for extras in (near, [*near, *counts], [*near, *far], in_values, every):
            if best := attempt(extras):
                break
        else:
            return None
        # Lines that only changed places can go only together. Then halves are left out, down to single patches.
        shifted = {_Extra(pair, patch) for pair, rest in leftovers.items() for patch in rest.shifted(rest.harmless)}
        if smaller := attempt(unmoved := [extra for extra in extras if extra not in shifted]):
            best, extras = smaller, unmoved
        affordable = _MOST_CHARACTERS // (1 + sum(len(pair.old.text) for pair in self._texts))
        limit, size = len(self._tried) + min(max(_FEWEST_READINGS, affordable), _MOST_READINGS), len(extras)
        while size > 1 and len(self._tried) < limit:
            size = (min(size, len(extras)) + 1) // 2
            for group in [set(extras[start : start + size]) for start in range(0, len(extras), size or 1)]:
                rest = [extra for extra in extras if extra not in group]
                if len(self._tried) < limit and (smaller := attempt(rest)):
                    best, extras = smaller, rest
        if len(self._tried) >= limit and not set(extras) <= {*near, *counts, *in_values}:
            self._tried = [entry for entry in self._tried if not self._is_good(entry[1])]
            return None  # other lines of the edit would be saved without proof that they are needed
        keep, drop = self._target.keep, self._target.drop
        tidied = {pair: Leftovers(pair, text, keep, drop).completed() for pair, text in self._texts_of(best).items()}
        return self._without_respacing(self._if_good(tidied) or best)

    def _texts_of(self, result: Built) -> dict[FilePair, str]:
        return {pair: result.judgement.edited.sources[self._name(pair)].text for pair in self._texts}

    def _without_respacing(self, result: Built) -> Built:
        """Return a result without the spacing that came along on lines where nothing was requested."""
        drafts = self._texts_of(result)
        for pair, draft in drafts.items():
            texts, parts = Texts(pair.old.text, draft), pair.own(written_parts(self._target.keep))
            # A record that moves may be indented anew, but a value has no claim to the rest of its first line.
            records = Cover(part.old.span for part in parts if part.field is None)
            values = Cover(part.old.span for part in parts if part.field is not None)
            lines = (line for line in texts.by_lines() if all(map(str.strip, texts.of(line))))
            respaced = [
                line
                for line in filter(texts.only_respaces, lines)
                if not records.touches(line.old) and not any(values.touches(one.old, 1) for one in texts.by_words(line))
            ]
            restored = texts.reverted(respaced)
            if respaced and (tidier := self._if_good(drafts | {pair: restored})):
                result, drafts[pair] = tidier, restored
        return result

    def _second_best(self) -> Built:
        """Return a result that reached the target with a warning of its own, or else one that does no harm."""
        results = [built for _, built in self._tried]
        reached = (built for built in results if built.reached)
        harmless = (built for built in results if self._target.is_part(built.judgement))
        return next(reached, None) or next(harmless, None) or Built(self._judge(self._judge.original.contents()), False)

    def _if_good(self, drafts: _Drafts) -> Built | None:
        saved = {self._name(pair): save_like(pair.old, text) for pair, text in drafts.items()}
        contents = dict(sorted((self._base | saved).items()))
        built = next((built for earlier, built in self._tried if earlier == contents), None)
        if built is None:
            if contents == self._edit.edited.contents():
                built = Built(self._edit, not self._target.drop)
            else:
                judgement = self._judge(contents)
                built = Built(judgement, self._target.is_reached(judgement))
            self._tried.append((contents, built))
        return built if self._is_good(built) else None

    def _is_good(self, built: Built) -> bool:
        problems = {(problem.rule, problem.message) for problem in built.judgement.comparison.problems}
        if not built.reached or not problems <= self._known_problems:
            return False
        unsorted = self._moves and built.judgement.missing and not self._edit.missing
        return self._approved or not (built.judgement.collateral or unsorted)


def _lies_in(difference: Difference, *regions: Region) -> tuple[bool, ...]:
    parts = list(written_parts([difference]))
    return tuple(any(region.meets(part.old.span, part.new.span) for part in parts) for region in regions)


def _is_count(texts: Texts, patch: Patch) -> bool:
    """Whether a patch changes only numbers, to other numbers: counts, serial numbers and checksums are such."""
    old, new = map(words, texts.of(patch))
    changed = [(was, now) for was, now in zip(old, new, strict=False) if was != now]
    numbers = all(_NUMBERS.fullmatch(was) and _NUMBERS.fullmatch(now) for was, now in changed)
    return len(old) == len(new) and numbers and any(was.strip("0") != now.strip("0") for was, now in changed)
