"""Commands for stills: one frame, those that a case keeps, and an appeal sheet."""

from typing import Annotated

import typer
from typer import Option

from affray.cli.evidence import (
    Camera,
    Captioned,
    CaseFolder,
    File,
    InCase,
    Numbered,
    Output,
    Overwrite,
    Pointed,
    Reference,
    Unredacted,
    opened,
)
from affray.cli.terminal import box_value, exit_if_altered, progress_bar, time_option

commands = typer.Typer()

Level = Annotated[int, Option(min=-100, max=100, metavar="N", help="From -100 to 100.")]


@commands.command()
def still(
    file: File,
    at: Annotated[float, time_option("--at", "The time")],
    output: Output,
    crop: Annotated[
        str | None, Option(metavar="X,Y,W,H", help="Only this part, in pixels as shown.")
    ] = None,
    enlarge: Annotated[
        int, Option(min=1, metavar="N", help="Repeat each pixel N times, across and down.")
    ] = 1,
    smooth: Annotated[bool, Option("--smooth", help="Enlarge by bicubic interpolation.")] = False,
    brightness: Level = 0,
    contrast: Level = 0,
    sharpest: Annotated[
        float | None, time_option("--sharpest", "Take the sharpest frame this near to --at")
    ] = None,
    case: InCase = None,
    pointers: Pointed = False,
    kept: Annotated[
        bool | None,
        Option(
            "--keep/--no-keep",
            help="Keep it in the case, for the report. By default one that is altered is kept.",
            show_default=False,
        ),
    ] = None,
    person: Annotated[str, Option(metavar="NAME", help="Whom it shows. Keeps it.")] = "",
    note: Annotated[str, Option(metavar="TEXT", help="A note on it. Keeps it.")] = "",
    caption: Captioned = False,
    camera: Camera = "",
    reference: Reference = "",
    unredacted: Unredacted = False,
    overwrite: Overwrite = False,
    number: Numbered = 1,
) -> None:
    """Write the frame on show at a time as a PNG: whole, or cropped, brightened and enlarged."""
    from affray.core.treatment import Tone, Treatment
    from affray.export.destination import Destination
    from affray.review.identifying import tidy_name
    from affray.workflows.exporting import export_still
    from affray.workflows.stills import keep, sharpest_near

    if (kept or person or note) and (case is None or kept is False):
        raise typer.BadParameter("--keep, --person and --note need --case, and no --no-keep.")
    person = person and tidy_name(person)
    box = None if crop is None else box_value(crop)
    treatment = Treatment(box, Tone(brightness, contrast), enlarge, smooth)
    to = Destination(output, overwrite)
    with (
        opened([file], case, camera, reference, unredacted, number, pointers) as (
            review,
            [exhibit],
        ),
        progress_bar() as progress,
    ):
        shot = exhibit.at(at, treatment)
        if sharpest:
            shot = sharpest_near(shot, sharpest, progress)
        time = float(exhibit.index.times[shot.frames.start]) if sharpest else at
        digest = export_still(
            review, exhibit, time, to, progress, caption=caption, treatment=treatment
        )
        lines = [shot.description, *treatment.steps()] if sharpest or shot.alterations else []
        if review and kept is not False and (kept or person or note or shot.alterations):
            lines.append(f"Kept in the case as {keep(review, shot, person, note)}")
    typer.echo("".join(f"{line}.\n" for line in lines) + f"{digest}  {output}")
    exit_if_altered(case)


@commands.command()
def stills(
    case: CaseFolder,
    remove: Annotated[
        list[int] | None, Option(metavar="N", help="Take still N out. It can be repeated.")
    ] = None,
) -> None:
    """List the stills that a case keeps for its report."""
    from affray.review.identifying import kept_stills, remove_stills
    from affray.review.session import open_case
    from affray.workflows.stills import name_on, numbered_stills

    with open_case(case) as review:
        remove_stills(review.case, numbered_stills(review.case.records, remove or []))
        records = review.case.records
        for label, kept in kept_stills(records).items():
            where = f"{label}: frame {kept.frame} of {records.recordings[kept.recording].name}"
            typer.echo(", ".join(filter(None, [where, name_on(kept, records), kept.note])))
        if not kept_stills(records):
            typer.echo("The case keeps no still.")
    exit_if_altered(case)


@commands.command()
def appeal(
    case: CaseFolder,
    output: Output,
    numbers: Annotated[
        list[int],
        Option("--still", metavar="N", help="A still, as `affray stills` lists it. Repeat it."),
    ],
    headline: Annotated[str | None, Option(metavar="TEXT", help="The heading.")] = None,
    text: Annotated[str, Option(metavar="WORDS", help="What happened, and where.")] = "",
    contact: Annotated[str, Option(metavar="TEXT", help="Whom to tell.")] = "",
    names: Annotated[
        bool, Option("--names", help="Print people's names, and the labels of pointers.")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Write chosen stills as a PDF that asks the public for help."""
    from affray.export.appeal import Appeal
    from affray.export.destination import Destination
    from affray.review.session import open_case
    from affray.workflows.stills import export_appeal, numbered_stills

    with open_case(case) as review, progress_bar() as progress:
        records = review.case.records
        heading = Appeal.headline if headline is None else headline
        sheet = Appeal(heading, text, contact, records.details.reference, names)
        to = Destination(output, overwrite)
        digest = export_appeal(review, numbered_stills(records, numbers), sheet, to, progress)
    typer.echo(f"{digest}  {output}")
    exit_if_altered(case)
