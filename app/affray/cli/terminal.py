"""What the commands share: reading times, showing progress and reporting trouble."""

import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import typer

from affray.core.errors import AffrayError
from affray.core.geometry import Box
from affray.core.progress import Progress, silent
from affray.core.timecode import parse_rate, parse_shape, parse_time


def _option_parser(parse: Callable[[str], float]) -> Callable[[str], float]:
    def value(text: str) -> float:
        try:
            return parse(text)
        except AffrayError as error:
            raise typer.BadParameter(str(error)) from error

    return value


time_value, shape_value, rate_value = map(_option_parser, [parse_time, parse_shape, parse_rate])


def time_option(name: str, purpose: str) -> typer.models.OptionInfo:
    words = f"{purpose}: seconds, H:MM:SS.mmm or 1m30s."
    return typer.Option(name, parser=time_value, metavar="T", help=words)


def box_value(text: str) -> Box:
    """Read `X,Y,W,H`."""
    try:
        return Box(*map(int, text.split(",")))
    except (TypeError, ValueError) as error:
        advice = "Give X,Y,W,H in whole pixels, such as 120,40,64,64."
        raise typer.BadParameter(f"'{text}' is not a box. {advice}") from error


def complain(trouble: Exception | str) -> None:
    if isinstance(trouble, OSError) and trouble.strerror:
        trouble = ": ".join(filter(None, [str(trouble.filename or ""), trouble.strerror]))
    typer.echo(f"affray: {trouble}", err=True)


def exit_if_altered(case: Path | None) -> None:
    """The last step of a command that was given a case: name what was done to it outside Affray."""
    if case is None:
        return
    from affray.case.integrity import alterations
    from affray.case.store import Store, case_folder

    with closing(Store(case_folder(case))) as store:
        found = alterations(store)
    for problem in found:
        complain(f"WARNING: {problem}")
    if found:
        complain(f"{case} does not agree with its audit log. Restore it from a backup.")
        raise typer.Exit(1)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar with the time left, on standard error when that is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
    ) as bar:
        task = bar.add_task("", total=1.0)
        yield lambda done, step: bar.update(task, completed=done, description=step)
