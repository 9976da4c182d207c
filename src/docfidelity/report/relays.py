"""The figures of relays as a table, for the terminal and for the page."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from docfidelity.core.results import format_score
from docfidelity.relay.metrics import Summary
from docfidelity.relay.runs import Run
from docfidelity.report.terminal import Line, table

SIMULATED = "A simulation is no model: its figures show only that the relay works."


def rs(value: float | None) -> str:
    return "-" if value is None else format_score(value / 100, 1, scale=100)


def figures(summary: Summary) -> dict[str, str]:
    domains = len(summary.domains)
    return {
        "interactions (k)": str(summary.k),
        "RS@k": rs(summary.rs),
        "not attempted": f"{summary.not_attempted} of {summary.round_trips}",
        "95% interval": " to ".join(map(rs, summary.interval)) if summary.interval else "-",
        "runs": str(summary.runs),
        "incomplete runs": str(summary.incomplete),
        "runs with a critical failure": _percent(summary.critical_runs),
        "loss in critical failures": _percent(summary.critical_share),
        "loss by deletion": _percent(summary.deletion_share),
        "ready domains": f"{len(summary.ready)} of {domains}",
        "catastrophic domains": f"{len(summary.catastrophic)} of {domains}",
        "replies cut off": str(summary.cut_off),
        "tokens": f"{summary.tokens:,}",
    }


def domain_names(summaries: Sequence[Summary]) -> list[str]:
    return sorted({name for summary in summaries for name in summary.domains})


def relay_lines(summaries: Sequence[Summary], runs: Sequence[Run]) -> Iterator[Line]:
    if not summaries:
        yield [("no runs", "")]
        return
    columns = [figures(summary) for summary in summaries]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    if len(domains := domain_names(summaries)) > 1:
        rows += [[f"RS@k in {name}", *(rs(one.domains.get(name)) for one in summaries)] for name in domains]
    yield from table(["", *(summary.label for summary in summaries)], rows)
    for run in runs:
        if run.failure:
            yield [("failed", "bold red"), (f": {run.environment}, seed {run.seed}: {run.failure}", "")]
    if any(summary.simulated for summary in summaries):
        yield [(SIMULATED, "dim")]


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"
