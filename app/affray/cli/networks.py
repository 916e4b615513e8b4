"""Commands that install, list and remove the pretrained networks."""

from pathlib import Path
from typing import Annotated

import typer

from affray.cli.terminal import progress_bar

commands = typer.Typer()


@commands.callback(invoke_without_command=True)
def networks(context: typer.Context) -> None:
    """List, install or remove the networks that give a second opinion and find people."""
    if context.invoked_subcommand is None:
        _list()


@commands.command()
def install(
    source: Annotated[
        Path | None,
        typer.Option(
            "--from",
            metavar="DIR",
            help="Download nothing: take the hub's files, or installed networks, from this folder.",
        ),
    ] = None,
) -> None:
    """Download the networks from the Hugging Face hub. Run it again to resume, or to repair."""
    from affray.networks import catalogue, installing

    with progress_bar() as progress:
        installing.install(catalogue.NETWORKS, source, progress)
    _list()


@commands.command()
def remove() -> None:
    """Delete the installed networks, and any unfinished download."""
    from affray.networks import catalogue, installing

    installing.remove(catalogue.NETWORKS)
    _list()


def _list() -> None:
    from affray.networks import catalogue, store

    for network in catalogue.NETWORKS:
        if store.is_whole(store.location(network)):
            state = "installed"
        else:
            fault = "damaged" if store.is_installed(network) else "not installed"
            left = catalogue.megabytes(network.size - store.downloaded(network))
            state = f"{fault}, {left} to download with `affray networks install`"
        typer.echo(f"{network.name} ({network.repository}, {network.terms}): {state}")
    typer.echo(f"Folder: {store.folder()}")
