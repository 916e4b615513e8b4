"""Commands that open the window."""

import typer

commands = typer.Typer()
