"""Commands that label footage and learn from it."""

import typer

commands = typer.Typer()
