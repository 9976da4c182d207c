"""The HTML page inside a notebook."""

from __future__ import annotations

import html

from docfidelity.core.results import Comparison
from docfidelity.guard import Verdict
from docfidelity.report.entries import Entry, Files
from docfidelity.report.html import to_html


def display(comparison: Comparison, verdict: Verdict | None, sides: tuple[Files, Files] | None) -> str:
    """Return the page in a frame, which keeps its styles from the notebook's and its script from the kernel."""
    original, edited = sides or ({}, {})
    several = len(original) > 1
    entry = Entry(comparison, verdict, original, edited, "" if several else next(iter(original), ""), folder=several)
    height = 130 + min(330, 60 + 30 * len(comparison.changes)) * bool(comparison.changes) + 420 * bool(sides)
    style = f"width:100%;height:{height}px;border:0"
    page = html.escape(to_html([entry]))
    return f'<iframe title="docfidelity" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'
