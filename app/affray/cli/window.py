"""Commands that open the window."""

from pathlib import Path
from typing import Annotated

import typer

commands = typer.Typer()


@commands.command("open")
def open_window(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...", readable=False)] = None,
) -> None:
    """Open the window on files, folders or a case. The word `open` may be left out."""
    _run(paths or [], demo=False)


@commands.command()
def demo() -> None:
    """Open the window on a generated scene."""
    _run([], demo=True)


def _run(paths: list[Path], *, demo: bool) -> None:
    from affray.ui.startup import check_system

    check_system()
    from affray.ui.application import run

    raise typer.Exit(run(paths, demo=demo))
