"""Commands for the sequence of events, and for the video that is made from it."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from affray.cli.evidence import CaseFolder, LeadIn, LeadOut, Output, Overwrite, Sound, Unredacted
from affray.cli.terminal import exit_if_altered, progress_bar, time_option
from affray.core.errors import AffrayError
from affray.core.timecode import format_time

if TYPE_CHECKING:
    from affray.review.board import Board
    from affray.review.sequence import SequenceEvent

commands = typer.Typer()


@commands.command("compile")
def compile_(
    case: CaseFolder,
    output: Output,
    lead_in: LeadIn = None,
    lead_out: LeadOut = None,
    sound: Sound = None,
    pointers: Annotated[
        bool, Option("--pointers/--no-pointers", help="Draw the case's pointers.")
    ] = True,
    unredacted: Unredacted = False,
    overwrite: Overwrite = False,
) -> None:
    """Write the sequence of events as one video, and beside it a table that traces each frame."""
    from affray.export import gate
    from affray.export.destination import Destination
    from affray.export.exhibit import Style
    from affray.review.session import open_case
    from affray.workflows.compiling import export_compilation, plan_compilation, table_beside

    style = Style(
        redacted=not unredacted,
        sound=sound,
        lead_in=lead_in or 0.0,
        lead_out=lead_out or 0.0,
        pointers=pointers,
    )
    with open_case(case) as review:
        plan = plan_compilation(review, style)
        gate.check(plan.excerpts)
        typer.echo("\n".join(plan.statement()))
        with progress_bar() as progress:
            hashes = export_compilation(review, plan, Destination(output, overwrite), progress)
    typer.echo(f"{hashes.video}  {output}\n{hashes.table}  {table_beside(output)}")
    exit_if_altered(case)


@commands.command()
def sequence(
    case: CaseFolder,
    numbers: Annotated[
        list[int] | None,
        Option("--event", metavar="N", help="The event to change. It can be repeated."),
    ] = None,
    words: Annotated[str | None, Option(metavar="TEXT", help="Say what happens.")] = None,
    picture: Annotated[
        float | None, time_option("--picture", "Choose or drop the frame at this file time")
    ] = None,
    slow: Annotated[
        bool | None, Option("--slow/--no-slow", help="Repeat it slowly.", show_default=False)
    ] = None,
    included: Annotated[
        bool | None,
        Option("--put-back/--leave-out", help="Have it in the sequence.", show_default=False),
    ] = None,
    link: Annotated[bool, Option("--link", help="Make the events views of one.")] = False,
) -> None:
    """List a case's incidents and bookmarks in order of corrected time, or change some of them."""
    from affray.review.sequence import all_events
    from affray.review.session import open_case

    changes = link or any(it is not None for it in (words, picture, slow, included))
    if changes != bool(numbers):
        raise typer.BadParameter("Give --event together with what to change, or neither.")
    with open_case(case) as review:
        events, verdicts = all_events(review.board), review.verdicts
        if unknown := [number for number in numbers or () if not 1 <= number <= len(events)]:
            raise AffrayError(f"There is no event {unknown[0]}: the case has {len(events)}.")
        chosen = [events[number - 1] for number in dict.fromkeys(numbers or ())]
        items = [item for event in chosen for item in event.items]
        if picture is not None:
            holders = (it for item in items for it in item.parts if it.span.holds(picture))
            recording = next(holders, items[0].parts[0]).recording
            verdicts.toggle_picture(items, recording, picture)
        if link:
            items = verdicts.link(items)
        if words is not None:
            items = verdicts.set_note(items, words)
        if slow is not None:
            verdicts.set_slow_repeat(items, slow)
        if included is not None:
            verdicts.set_in_sequence(items, included)
        board = review.refresh()
        lines = [_describe(board, *numbered) for numbered in enumerate(all_events(board), 1)]
    typer.echo("\n".join(lines) or "The case has no incident or bookmark.")
    exit_if_altered(case)


def _describe(board: "Board", number: int, event: "SequenceEvent") -> str:
    from affray.review.sequence import remarks, when

    lines = [f"{number}. {'  '.join([when(board, event), *remarks(event)])}"]
    for view in event.views:
        for recording, _, _, span in view.parts:
            source, times = board.sources[recording], " to ".join(map(format_time, span))
            lines.append(f"{source.camera.name}: {view.kind} in {source.recording.name}, {times}")
    return "\n   ".join([*lines, *event.words.splitlines()])
