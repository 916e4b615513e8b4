"""The scan command."""

import os
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, BadParameter, Option

from affray.cli.terminal import complain, exit_if_altered, progress_bar, rate_value, shape_value
from affray.core.errors import AffrayError

if TYPE_CHECKING:
    from affray.scan.pool import Pool

commands = typer.Typer()

STANDARD_OUTPUT = Path("-")


def _share(value: float | None) -> float | None:
    if value is not None and not 0 <= value <= 1:
        raise BadParameter("it must be from 0 to 1.")
    return value


def results_file(path: Path | None) -> Path | None:
    """Results may replace earlier results, but never footage."""
    from affray.footage.discover import may_be_footage

    if path is None or not path.exists():
        return path
    if not path.is_file():
        raise BadParameter(f"{path} is not a file.")
    if may_be_footage(path):
        raise BadParameter(f"{path} may be footage, which is never overwritten.")
    return path.resolve()


def _table(path: Path | None) -> Path | None:
    if path == STANDARD_OUTPUT:
        raise BadParameter("give a file's name.")
    return results_file(path)


@commands.command()
def scan(
    paths: Annotated[list[Path], Argument(metavar="PATH...", readable=False)],
    json_path: Annotated[
        Path | None,
        Option("--json", metavar="FILE", callback=results_file, help="Write JSON; - prints it."),
    ] = None,
    csv_path: Annotated[
        Path | None,
        Option("--csv", metavar="FILE", callback=_table, help="Write a table of flags."),
    ] = None,
    case: Annotated[Path | None, Option(metavar="DIR", help="Keep the scan in a case.")] = None,
    threshold: Annotated[
        float | None, Option(metavar="T", callback=_share, help="The least score of a flag.")
    ] = None,
    model: Annotated[Path | None, Option(metavar="FILE", help="Not the active model.")] = None,
    thorough: Annotated[bool, Option("--thorough", help="Decode still stretches too.")] = False,
    no_networks: Annotated[bool, Option("--no-networks", help="Get no second opinion.")] = False,
    aspect: Annotated[
        float | None, Option(metavar="W:H", parser=shape_value, help="The picture's true shape.")
    ] = None,
    rotation: Annotated[int | None, Option(metavar="DEGREES", help="Turn it clockwise.")] = None,
    rate: Annotated[
        float | None, Option(metavar="FPS", parser=rate_value, help="The true frame rate.")
    ] = None,
    workers: Annotated[
        int | None,
        Option(metavar="N", min=1, max=60, help="Processes; one for each core if unset."),
    ] = None,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="A Dask scheduler whose workers see the files.")
    ] = None,
) -> None:
    """Flag violence in files and folders."""
    # The workers start first, so that they load their libraries while this process loads its own.
    with closing(_pool(workers, cluster)) as pool, progress_bar() as progress:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # every core has a worker on it
        from affray.cli import scan_output
        from affray.footage.index import Overrides
        from affray.workflows.batch import scan_files

        try:
            overrides = Overrides(aspect, rotation, rate)
        except AffrayError as error:
            raise BadParameter(str(error)) from error
        if case and overrides != Overrides():
            raise BadParameter(
                "in a case, set a recording's shape, rotation or rate in the window."
            )
        batch = scan_files(
            paths,
            case=case,
            model_path=model,
            threshold=threshold,
            overrides=overrides,
            thorough=thorough,
            networks=not no_networks,
            pool=pool,
            progress=progress,
        )
    # Files are written before anything is printed, and one that fails does not stop the rest.
    with ExitStack() as last_first:
        if json_path != STANDARD_OUTPUT:
            last_first.callback(scan_output.show, batch)
        if json_path:
            last_first.callback(scan_output.write_json, batch, json_path)
        if csv_path:
            last_first.callback(scan_output.write_table, batch, csv_path)
    for result in batch.recordings:
        if result.problem:
            complain(f"{result.title}: {result.status}. {result.problem}")
    if batch.network_trouble:
        complain(f"There was no second opinion. {batch.network_trouble}")
    if not batch.recordings:
        complain("No footage was found there.")
    exit_if_altered(case)
    if not (batch.recordings or batch.skipped) or any(it.problem for it in batch.recordings):
        raise typer.Exit(1)


def _pool(workers: int | None, cluster: str | None) -> "Pool":
    if cluster:
        from affray.scan.cluster import ClusterPool

        return ClusterPool(cluster)
    from affray.scan.pool import LocalPool

    return LocalPool(workers, background=False)
