"""The search command."""

import math
from contextlib import closing, suppress
from datetime import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer
from typer import Argument, BadParameter, Option

from affray.cli.scan import STANDARD_OUTPUT, results_file
from affray.cli.terminal import box_value, complain, exit_if_altered, progress_bar, time_option
from affray.core.errors import AffrayError
from affray.core.geometry import Box

if TYPE_CHECKING:
    from affray.search.query import PlaceKind, PlaceQuery

commands = typer.Typer()


class _Line(NamedTuple):
    x1: float
    y1: float
    x2: float
    y2: float


def _line_value(text: str) -> _Line:
    with suppress(TypeError, ValueError):
        line = _Line(*map(float, text.split(",")))
        if all(map(math.isfinite, line)) and line[:2] != line[2:]:
            return line
    raise BadParameter(f"'{text}' is not a line. Give two different ends, such as 300,0,300,480.")


def _area_value(text: str) -> Box:
    if min((box := box_value(text)).width, box.height) <= 0:
        raise BadParameter("its width and height must be above 0.")
    return box


def _hours(text: str | None) -> tuple[time, time] | None:
    if text is None:
        return None
    with suppress(ValueError):
        opens, closes = (time.fromisoformat(it.strip().zfill(5)) for it in text.split("-"))
        if opens != closes:
            return opens, closes
    raise BadParameter(f"'{text}' is not two different times of day, such as 22:00-06:00.")


@commands.command()
def search(
    paths: Annotated[list[Path], Argument(metavar="PATH...", readable=False)],
    area: Annotated[
        Box | None, Option(metavar="X,Y,W,H", parser=_area_value, help="Find movement in it.")
    ] = None,
    changes: Annotated[
        bool, Option("--changes", help="Find when a thing in the area came, went or was moved.")
    ] = False,
    line: Annotated[
        _Line | None, Option(metavar="X1,Y1,X2,Y2", parser=_line_value, help="Find crossings.")
    ] = None,
    json_path: Annotated[
        Path | None,
        Option("--json", metavar="FILE", callback=results_file, help="Write JSON; - prints it."),
    ] = None,
    case: Annotated[Path | None, Option(metavar="DIR", help="Keep scan and search in it.")] = None,
    min_height: Annotated[int, Option(metavar="PIXELS", min=0, help="Of what moves.")] = 0,
    max_height: Annotated[int | None, Option(metavar="PIXELS", min=1)] = None,
    lasting: Annotated[
        float | None, time_option("--lasting", "The least that movement or a change must last")
    ] = None,
    hours: Annotated[str | None, Option(metavar="HH:MM-HH:MM", help="Times of day.")] = None,
    workers: Annotated[int | None, Option(metavar="N", min=1, max=60, help="As for scan.")] = None,
) -> None:
    """Find movement or changes in an area, or crossings of a line."""
    if (area is None) == (line is None):
        raise BadParameter("give either --area or --line.")
    if line and (changes or lasting is not None):
        raise BadParameter("--changes and --lasting go with --area.")
    if changes and (min_height or max_height):
        raise BadParameter("--changes takes no height: the area says how large the thing is.")
    if max_height and max_height <= min_height:
        raise BadParameter("--max-height must be above --min-height.")

    kind: PlaceKind = "line" if line else "change" if changes else "area"
    [ends] = filter(
        None, [line, area and _Line(*area[:2], area.x + area.width, area.y + area.height)]
    )
    query_for = partial(_query, kind, ends, (min_height, max_height), lasting, _hours(hours))
    from affray.cli import search_output
    from affray.scan.pool import LocalPool
    from affray.workflows.searching import search_files

    with closing(LocalPool(workers, background=False)) as pool, progress_bar() as progress:
        found = search_files(paths, query_for, case=case, pool=pool, progress=progress)
    if json_path:
        search_output.write_json(found, json_path)
    if json_path != STANDARD_OUTPUT:
        search_output.show(found)
    for warning in search_output.warnings(found):
        complain(warning)
    exit_if_altered(case)
    if search_output.problems(found) or not any(it.searched or it.hits for it in found.results):
        raise typer.Exit(1)


def _query(
    kind: "PlaceKind",
    ends: _Line,
    heights: tuple[int, int | None],
    seconds: float | None,
    hours: tuple[time, time] | None,
    size: tuple[int, int],
) -> "PlaceQuery":
    """From pixels, for a picture of that size. An area's ends are its opposite corners."""
    from affray.search.query import PlaceQuery, rectangle

    (width, height), (least, most) = size, heights
    points = (ends.x1 / width, ends.y1 / height), (ends.x2 / width, ends.y2 / height)
    shares = least / height, (most or max(height, least + 1)) / height
    try:
        corners = points if kind == "line" else rectangle(*points)
        return PlaceQuery(kind, corners, shares, seconds, hours)
    except AffrayError as error:
        raise AffrayError(f"{error} The picture is {width}×{height}.") from error
