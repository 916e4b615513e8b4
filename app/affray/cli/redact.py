"""The command that redacts without a display."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from affray.cli.evidence import File, Numbered
from affray.cli.terminal import box_value, exit_if_altered, progress_bar, time_option
from affray.core.span import Span

commands = typer.Typer()


@commands.command()
def redact(
    file: File,
    case: Annotated[Path, Option(metavar="DIR", help="The case that holds the recording.")],
    start: Annotated[float | None, time_option("--from", "Where the range starts")] = None,
    end: Annotated[float | None, time_option("--to", "Where it ends")] = None,
    boxes: Annotated[
        list[str] | None,
        Option(
            "--box",
            metavar="X,Y,W,H",
            help="Fill this box, in pixels as shown, and clear the range. It can be repeated.",
        ),
    ] = None,
    clear: Annotated[bool, Option("--clear", help="Clear the range, with no new box.")] = False,
    unclear: Annotated[bool, Option("--unclear", help="Take back the range's clearing.")] = False,
    mute: Annotated[bool, Option("--mute", help="Silence the range's sound.")] = False,
    unmute: Annotated[bool, Option("--unmute", help="Take back the range's muting.")] = False,
    remove: Annotated[
        list[int] | None,
        Option(metavar="N", help="Remove box N, whose frames are then no longer cleared."),
    ] = None,
    list_only: Annotated[bool, Option("--list", help="Only list what is redacted.")] = False,
    number: Numbered = 1,
) -> None:
    """Hide parts of a recording, and clear its frames for export. Lists the result."""
    from affray.review.redacting import has_redaction
    from affray.review.session import open_case
    from affray.workflows import redacting
    from affray.workflows.exporting import case_exhibit, recording_at

    new_boxes = [box_value(text) for text in boxes or ()]
    clear = clear or bool(new_boxes)
    on_range = clear or unclear or mute or unmute
    if on_range + bool(remove) + list_only != 1:
        raise typer.BadParameter(
            "Give --list, --remove, or a range with --box, --clear, --unclear, --mute or --unmute."
        )
    if (clear and unclear) or (mute and unmute):
        raise typer.BadParameter("One call cannot both do a thing and take it back.")
    span = _span(start, end, wanted=on_range)
    with open_case(case) as review, progress_bar() as progress:
        recording = recording_at(review, file, number)
        exhibit = case_exhibit(review, recording, progress)
        if span:
            excerpt = exhibit.during(span)
            if clear:
                redacting.clear(review, excerpt, new_boxes)
            if unclear:
                redacting.unclear(review, excerpt)
            if mute:
                redacting.mute(review, excerpt, span)
            if unmute:
                redacting.unmute(review, excerpt)
        if remove:
            redacting.remove_boxes(review, recording, remove)
        lines = redacting.listing(review, recording) or [f"Nothing of {file.name} is cleared."]
        if not has_redaction(review.case.records):
            lines.append(
                "The case has no box or muted sound, so any frame can be exported as it is."
            )
    typer.echo("\n".join(lines))
    exit_if_altered(case)


def _span(start: float | None, end: float | None, *, wanted: bool) -> Span | None:
    if not wanted:
        if (start, end) != (None, None):
            raise typer.BadParameter("--list and --remove take neither --from nor --to.")
        return None
    if start is None or end is None:
        raise typer.BadParameter("Give the range, with --from and --to.")
    if end <= start:
        raise typer.BadParameter("--to must be later than --from.")
    return Span(start, end)
