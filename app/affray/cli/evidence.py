"""Commands that export and check evidence."""

import typer

commands = typer.Typer()
