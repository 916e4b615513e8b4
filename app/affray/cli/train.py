"""Commands that train and evaluate models."""

import typer

commands = typer.Typer()
