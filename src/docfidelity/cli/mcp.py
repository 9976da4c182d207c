"""docfidelity mcp"""

from __future__ import annotations

from pathlib import Path

import click

from docfidelity.integrations.mcp import serve


@click.command()
@click.argument("folders", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
def command(folders: tuple[Path, ...]) -> None:
    """Serve the guard to an agent over MCP, inside FOLDERS or the current one."""
    serve(folders or [Path.cwd()])
