"""docfidelity score"""

from __future__ import annotations

from typing import Any

import click

from docfidelity.cli.arguments import Reading, leniency_options, reading_options
from docfidelity.core.api import score
from docfidelity.core.results import format_score


@click.command()
@click.argument("original")
@click.argument("edited")
@leniency_options
@reading_options
def command(original: str, edited: str, ignore: tuple[str, ...], tolerance: str | None, **options: Any) -> None:
    """Print how much of a document survived an edit, from 0 to 1."""
    reading = Reading(**options)
    pair = reading.pair([original, edited])
    click.echo(
        format_score(score(pair.original, pair.edited, ignore=ignore, tolerance=tolerance, limits=reading.limits))
    )
