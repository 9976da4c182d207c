"""The figures of many runs. Environments weigh equally, and incomplete runs are left out."""

from __future__ import annotations

import random
from collections.abc import Callable, Hashable, Iterable, Sequence
from statistics import fmean
from typing import Any, TypeVar

import attrs

from docfidelity.core.results import plain
from docfidelity.relay.runs import CRITICAL_DROP, Run, add_usage, tokens_of

SUMMARY_VERSION = 1
READY, CATASTROPHIC = 98, 80
_RESAMPLES = 2000
_K = TypeVar("_K", bound=Hashable)


@attrs.frozen(kw_only=True)
class Summary:
    """One editor under one condition, after `k` interactions. A figure is None where nothing gives it."""

    editor: str
    simulated: bool
    distractors: bool
    size: int | None
    k: int
    runs: int
    """The runs that reached `k`."""
    incomplete: int
    rs: float | None
    interval: tuple[float, float] | None
    """The 95% bootstrap interval of `rs`: over environments, or over the runs of a lone one."""
    curve: tuple[float, ...]
    """RS@0, RS@2 and so on."""
    not_attempted: int
    round_trips: int
    cut_off: int
    """The replies that ended at the token limit."""
    critical_runs: float | None
    """The share of runs with a critical failure."""
    critical_share: float | None
    """The share of all drops that came in critical failures."""
    deletion_share: float | None
    """The share of the loss at `k` that is deleted content. The rest is corrupted or invented."""
    domains: dict[str, float]
    tokens: int

    @property
    def label(self) -> str:
        return self.editor + ", with distractors" * self.distractors + f", {self.size} tokens" * bool(self.size)

    @property
    def ready(self) -> tuple[str, ...]:
        """The domains with an RS of 98 or more."""
        return tuple(name for name, rs in self.domains.items() if round(rs, 9) >= READY)

    @property
    def catastrophic(self) -> tuple[str, ...]:
        """The domains with an RS of 80 or less."""
        return tuple(name for name, rs in self.domains.items() if round(rs, 9) <= CATASTROPHIC)

    def to_dict(self) -> dict[str, Any]:
        verdicts = {"ready": list(self.ready), "catastrophic": list(self.catastrophic)}
        return {"format_version": SUMMARY_VERSION, **plain(self), **verdicts}


def summarize(runs: Iterable[Run], k: int | None = None) -> list[Summary]:
    """Return one summary for each editor and condition, at `k` interactions or at the end of its shortest relay."""
    if k is not None and (k < 2 or k % 2):
        raise ValueError(f"k is an even number of interactions, not {k}")
    groups = grouped(runs, condition)
    return [_summary(group, k // 2 if k else min(run.round_trips for run in group)) for group in groups.values()]


def condition(run: Run) -> tuple[str, bool, int | None]:
    return run.editor, run.distractors, run.size


def grouped(runs: Iterable[Run], key: Callable[[Run], _K]) -> dict[_K, list[Run]]:
    groups: dict[_K, list[Run]] = {}
    for run in runs:
        groups.setdefault(key(run), []).append(run)
    return groups


def _summary(group: Sequence[Run], trips: int) -> Summary:
    runs = [run for run in group if len(run.scores) >= trips]
    drops = [run.drops[:trips] for run in runs]
    steps = [step for run in runs for step in run.steps if step.round_trip <= trips]
    curve = tuple(fmean(_by_environment(runs, 2 * n)) for n in range(trips + 1)) if runs else ()
    by_domain = sorted(grouped(runs, lambda run: run.domain).items())
    return Summary(
        editor=group[0].editor,
        simulated=group[0].simulated,
        distractors=group[0].distractors,
        size=group[0].size,
        k=2 * trips,
        runs=len(runs),
        incomplete=len(group) - len(runs),
        rs=curve[-1] if runs else None,
        interval=_interval(runs, 2 * trips),
        curve=curve,
        not_attempted=sum(number <= trips for run in runs for number in run.not_attempted),
        round_trips=trips * len(runs),
        cut_off=sum(step.cut_off for step in steps),
        critical_runs=_share(sum(max(one) >= CRITICAL_DROP for one in drops), len(runs)),
        critical_share=_share(sum(d for one in drops for d in one if d >= CRITICAL_DROP), sum(map(sum, drops))),
        deletion_share=_deletion_share(runs, trips),
        domains={name: fmean(_by_environment(own, 2 * trips)) for name, own in by_domain},
        tokens=tokens_of(add_usage(run.usage for run in group)),
    )


def _by_environment(runs: Iterable[Run], k: int) -> list[float]:
    return [fmean(run.rs(k) for run in own) for own in grouped(runs, _environment).values()]


def _environment(run: Run) -> tuple[str, str]:
    return run.domain, run.environment


def _interval(runs: Sequence[Run], k: int) -> tuple[float, float] | None:
    values = _by_environment(runs, k)
    values = values if len(values) > 1 else [run.rs(k) for run in runs]
    if len(values) < 2:
        return None
    rng = random.Random(0)
    means = sorted(fmean(rng.choices(sorted(values), k=len(values))) for _ in range(_RESAMPLES))
    return means[_RESAMPLES // 40], means[-1 - _RESAMPLES // 40]


def _deletion_share(runs: Sequence[Run], trips: int) -> float | None:
    deleted = lost = 0.0
    for own in grouped(runs, _environment).values():
        for run in own:
            if (last := run.steps[2 * trips - 1].comparison) is None:
                return None
            deleted += last.loss.deleted / len(own)
            lost += (1 - last.score) / len(own)
    return _share(deleted, lost)


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None
