"""Commands that say whose case it is and where its footage came from, and that hand it on."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from affray.cli.evidence import CaseFolder, Output
from affray.cli.terminal import complain, exit_if_altered, progress_bar

commands = typer.Typer()


def _text(purpose: str, *names: str) -> typer.models.OptionInfo:
    return Option(*names, metavar="TEXT", help=purpose)


@commands.command()
def details(
    case: CaseFolder,
    title: Annotated[str | None, _text("The case's title.")] = None,
    reference: Annotated[str | None, _text("Its reference.")] = None,
    reviewer: Annotated[str | None, _text("Your name, for the report and the log.")] = None,
    notes: Annotated[str | None, _text("Notes for the report's first page.")] = None,
    statement: Annotated[str | None, _text("Your statement, above the signature.")] = None,
) -> None:
    """Show or set a case's title, reference, reviewer, notes and statement."""
    from affray.review.session import open_case

    given = {
        "title": title,
        "reference": reference,
        "reviewer": reviewer,
        "notes": notes,
        "statement": statement,
    }
    with open_case(case) as review:
        review.settings.describe(**given)
        saved = review.case.records.details
    typer.echo("\n".join(f"{name.capitalize()}: {getattr(saved, name)}" for name in given))
    exit_if_altered(case)


@commands.command()
def continuity(
    case: CaseFolder,
    paths: Annotated[
        list[Path] | None,
        Argument(metavar="[PATH...]", help="Files or folders of footage. By default, all."),
    ] = None,
    exhibit: Annotated[str | None, _text("The exhibit number.")] = None,
    place: Annotated[str | None, _text("Where the footage was seized.")] = None,
    seized_by: Annotated[str | None, _text("Who seized it.")] = None,
    seized_at: Annotated[str | None, _text("When.")] = None,
) -> None:
    """Show or set the exhibit number of footage, and where, when and by whom it was seized."""
    from affray.core.errors import AffrayError
    from affray.review.continuity import seizure_of
    from affray.review.session import open_case

    with open_case(case) as review:
        files = [it for it in review.case.records.recordings.values() if it.first is None]
        chosen = [] if paths else files
        for path in paths or ():
            if not (found := [f for f in files if f.path.resolve().is_relative_to(path.resolve())]):
                raise AffrayError(f"The case has no footage at {path}.")
            chosen += found
        review.settings.set_seizure(
            [recording.id for recording in chosen],
            exhibit_number=exhibit,
            seized_from=place,
            seized_by=seized_by,
            seized_at=seized_at,
        )
        for recording in chosen:
            seizure = seizure_of(review.case.records, recording)
            typer.echo(f"{recording.path}: {seizure.description or 'nothing is recorded'}")
    exit_if_altered(case)


@commands.command()
def handover(case: CaseFolder, output: Output) -> None:
    """Save a copy of a case with its footage, which is not redacted, for a colleague."""
    from affray.review.session import open_case
    from affray.workflows.handing_over import save_with_footage

    with open_case(case) as review, progress_bar() as progress:
        missing = save_with_footage(review, output, progress)
    typer.echo(f"Wrote {output}. Its footage is NOT REDACTED, and it withholds nothing.")
    for path in missing:
        complain(f"{path} is missing, and is not in the copy.")
    exit_if_altered(case)
    raise typer.Exit(1 if missing else 0)
