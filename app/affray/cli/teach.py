"""Commands that label footage and learn from it."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from affray.cli.evidence import Numbered
from affray.cli.terminal import complain, exit_if_altered, progress_bar, time_value
from affray.core.span import Span
from affray.core.timecode import format_time

commands = typer.Typer()


class Label(StrEnum):
    VIOLENT = "violent"
    ORDINARY = "ordinary"


@commands.command()
def label(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A recording.")],
    start: Annotated[
        float, typer.Option("--from", parser=time_value, metavar="T", help="Where it starts.")
    ],
    end: Annotated[
        float, typer.Option("--to", parser=time_value, metavar="T", help="Where it ends.")
    ],
    what: Annotated[Label, typer.Option("--as", case_sensitive=False, help="What it shows.")],
    case: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The case. By default, the one that holds the file."),
    ] = None,
    number: Numbered = 1,
) -> None:
    """Give a stretch a verdict, and add its clip to the library."""
    if end <= start:
        raise typer.BadParameter("--to must come after --from.")
    from affray.workflows import teaching

    with progress_bar() as progress:
        violent = what is Label.VIOLENT
        clip = teaching.label(file, Span(start, end), violent, case, progress, number)
    typer.echo(f"Labelled {' to '.join(map(format_time, clip.span))} as {clip.label}.")
    if clip.box is None:
        typer.echo("Nothing moves there that the model can see, so it has nothing to learn from.")
    typer.echo(f"Clip: {clip.file}\nCase: {clip.case_folder}")
    exit_if_altered(clip.case_folder)


@commands.command()
def learn() -> None:
    """Update the active model from the library."""
    from affray.workflows import teaching

    with progress_bar() as progress:
        outcome = teaching.learn(progress)
    typer.echo("\n".join(outcome.lines()))
    for problem in outcome.skipped:
        complain(problem)
    if outcome.skipped or not outcome.accepted:
        raise typer.Exit(1)


@commands.command()
def models(
    use: Annotated[
        str | None,
        typer.Option(metavar="NUMBER|FILE", help="Make a listed model, or a model file, active."),
    ] = None,
    roll_back: Annotated[
        bool, typer.Option("--roll-back", help="Return to the model before the active one.")
    ] = False,
) -> None:
    """List the models, or change which is active."""
    if use is not None and roll_back:
        raise typer.BadParameter("Give --use or --roll-back, not both.")
    from affray.detect.violence import versions

    if roll_back:
        versions.roll_back()
    elif use is not None and use.isdecimal():
        versions.activate(int(use))
    elif use is not None:
        versions.install(Path(use))
    for version in versions.versions():
        made = f"{version.made:%Y-%m-%d %H:%M}" if version.made else ""
        pointer = "*" if version.active else " "
        typer.echo(f"{pointer} {version.number:>3}  {made:16}  {version.name}: {version.summary}")
