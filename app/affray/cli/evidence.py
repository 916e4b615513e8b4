"""Commands that export and check evidence."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from affray.cli.terminal import complain, exit_if_altered, progress_bar, time_option
from affray.core.span import Span

if TYPE_CHECKING:
    from affray.export.dossier import Dossier
    from affray.export.exhibit import Exhibit
    from affray.review.session import Review

commands = typer.Typer()

File = Annotated[Path, Argument(metavar="FILE", help="A recording.")]
CaseFolder = Annotated[Path, Argument(metavar="CASE", help="A case's folder.")]
Output = Annotated[Path, Option("--output", "-o", metavar="OUT", help="Where to write it.")]
InCase = Annotated[
    Path | None,
    Option(
        "--case",
        metavar="DIR",
        help="Use this case's clock, overrides and redactions, check the file against its intake "
        "hash, and log the export.",
    ),
]
Numbered = Annotated[
    int,
    Option("--recording", metavar="N", min=1, help="Which one, if a scan found several in FILE."),
]
Captioned = Annotated[
    bool, Option("--caption", help="Add a band with the case, the camera and the clock.")
]
Camera = Annotated[str, Option(metavar="NAME", help="The camera's name in the caption.")]
Reference = Annotated[str, Option(metavar="TEXT", help="The case reference in the caption.")]
Sound = Annotated[
    bool | None,
    Option(
        "--keep-sound/--no-sound",
        help="Keep the sound, less what is muted, or leave it out. "
        "By default only a redacted clip has none.",
        show_default=False,
    ),
]
Unredacted = Annotated[
    bool, Option("--unredacted", help="Ignore the case's redactions, and what has been cleared.")
]
LeadIn = Annotated[float | None, time_option("--lead-in", "How much comes before each clip")]
LeadOut = Annotated[float | None, time_option("--lead-out", "How much comes after each clip")]
Pointed = Annotated[bool, Option("--pointers", help="Draw the case's pointers. It needs --case.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace OUT, unless it is a source.")]


@commands.command()
def clip(
    file: File,
    start: Annotated[float, time_option("--from", "Where it starts")],
    end: Annotated[float, time_option("--to", "Where it ends")],
    output: Output,
    original: Annotated[
        bool, Option("--original", help="Copy the recorder's packets, from the keyframe before.")
    ] = False,
    next_file: Annotated[
        Path | None,
        Option("--into", metavar="FILE", help="Run on into this file: --to is then a time in it."),
    ] = None,
    case: InCase = None,
    pointers: Pointed = False,
    caption: Captioned = False,
    camera: Camera = "",
    reference: Reference = "",
    sound: Sound = None,
    unredacted: Unredacted = False,
    hide: Annotated[
        bool,
        Option("--hide-people", help="Cover everyone whom a network finds. No person checks it."),
    ] = False,
    heads_only: Annotated[
        bool, Option("--heads-only", help="With --hide-people: cover heads, not whole figures.")
    ] = False,
    vehicles: Annotated[
        bool, Option("--and-vehicles", help="With --hide-people: cover vehicles too.")
    ] = False,
    overwrite: Overwrite = False,
    number: Numbered = 1,
) -> None:
    """Write the frames of a range as an MP4, with their true timing and their sound."""
    from affray.export import gate
    from affray.export.clips import plan_clip
    from affray.export.destination import Destination
    from affray.export.exhibit import Style
    from affray.export.finding import Hiding
    from affray.workflows.exporting import export_clip
    from affray.workflows.hiding import hide_people

    if end <= start and not next_file:
        raise typer.BadParameter("--to must be later than --from.")
    if original and (caption or next_file or hide):
        raise typer.BadParameter("--original goes with none of --caption, --into, --hide-people.")
    if (heads_only or vehicles) and not hide:
        raise typer.BadParameter("--heads-only and --and-vehicles need --hide-people.")
    to = Destination(output, overwrite)
    files = [file, next_file] if next_file else [file]
    with opened(files, case, camera, reference, unredacted, number, pointers) as (review, exhibits):
        spans = [Span(start, exhibits[0].index.duration), Span(0, end)]
        spans = spans if next_file else [Span(start, end)]
        excerpts = [exhibit.during(span) for exhibit, span in zip(exhibits, spans, strict=True)]
        plan = plan_clip(excerpts, Style(caption=caption, sound=sound, original=original))
        gate.check(plan.excerpts)
        if hide:
            to.check(plan.suffixes, files)  # before the long wait
            with progress_bar() as progress:
                plan = hide_people(plan, Hiding(heads_only, vehicles), progress)
        typer.echo("\n".join(plan.statement()))
        with progress_bar() as progress:
            digest = export_clip(review, plan, to, progress)
    typer.echo(f"{digest}  {output}")
    exit_if_altered(case)


@commands.command()
def report(
    case: CaseFolder,
    output: Output,
    tables: Annotated[
        Path | None, Option(metavar="DIR", help="Write the same rows here as CSV and JSON.")
    ] = None,
    unredacted: Unredacted = False,
    overwrite: Overwrite = False,
) -> None:
    """Write a case's report as a PDF."""
    from affray.export.destination import Destination
    from affray.review.session import open_case
    from affray.workflows.reporting import export_report

    to = Destination(output, overwrite)
    with open_case(case) as review, progress_bar() as progress:
        dossier = export_report(review, to, progress, tables=tables, redacted=not unredacted)
    _note_unnamed(dossier)
    typer.echo(f"Wrote {output}.")
    missing = [source.path for source in dossier.sources if source.check == "missing"]
    for path in missing:
        complain(f"{path} is missing: it was not checked, and the report has no pictures from it.")
    _note_replaced(dossier)
    exit_if_altered(case)
    raise typer.Exit(1 if missing else 0)


@commands.command()
def package(
    case: CaseFolder,
    output: Output,
    lead_in: LeadIn = None,
    lead_out: LeadOut = None,
    caption: Annotated[
        bool, Option("--caption/--no-caption", help="A band with the case, camera and clock.")
    ] = True,
    masters: Annotated[
        bool, Option("--masters", help="Add the source files, which are NOT redacted.")
    ] = False,
    sound: Sound = None,
    unredacted: Unredacted = False,
    full_log: Annotated[
        bool,
        Option("--full-log", help="Withhold nothing: give folders, accounts and earlier notes."),
    ] = False,
) -> None:
    """Write a signed folder with the report, clips, stills, tables, audit log and their hashes."""
    from affray.export.exhibit import Style
    from affray.export.masters import WARNING
    from affray.review.session import open_case
    from affray.workflows.reporting import export_package

    style = Style(
        caption=caption,
        redacted=not unredacted,
        sound=sound,
        lead_in=lead_in or 0.0,
        lead_out=lead_out or 0.0,
    )
    with open_case(case) as review, progress_bar() as progress:
        seal, dossier = export_package(
            review, output, style, progress, full_log=full_log, with_masters=masters
        )
    _note_unnamed(dossier)
    typer.echo(f"Wrote {output}. Its SHA256SUMS has the SHA-256 {seal}")
    if masters:
        typer.echo(WARNING)
    typer.echo(f"Signed with the key {dossier.case.signing_key}")
    _note_replaced(dossier)
    exit_if_altered(case)


def _fingerprint(text: str) -> str:
    if not (match := re.fullmatch(r"(?:SHA256:)?([A-Za-z0-9+/]{43})", text.strip())):
        raise typer.BadParameter("a fingerprint is SHA256: and then 43 characters.")
    return f"SHA256:{match[1]}"


@commands.command()
def verify(
    folder: Annotated[Path, Argument(metavar="DIR", help="A package.")],
    fingerprint: Annotated[
        str | None,
        Option(parser=_fingerprint, metavar="SHA256:…", help="The key that must have signed it."),
    ] = None,
) -> None:
    """Check a package's files, signature, audit log and tables."""
    from affray.export import package

    with progress_bar() as progress:
        found = package.verify(folder, progress, key=fingerprint)
    typer.echo("\n".join([*found.lines(), *found.origin()]))
    raise typer.Exit(0 if found.intact else 1)


def _note_unnamed(dossier: "Dossier") -> None:
    if not dossier.case.reviewer_named:
        typer.echo("No reviewer is named: see `affray details CASE --reviewer NAME`.")


def _note_replaced(dossier: "Dossier") -> None:
    for source in dossier.sources:
        if source.replaced_by:
            typer.echo(
                f"{source.file} changed after intake, and was added again. "
                "Any verdicts on the original are listed without pictures or clips."
            )


@contextmanager
def opened(
    files: list[Path],
    case: Path | None,
    camera: str,
    reference: str,
    unredacted: bool,
    number: int,
    pointers: bool,
) -> Iterator[tuple["Review | None", list["Exhibit"]]]:
    from affray.review.session import open_case
    from affray.workflows.exporting import case_exhibit, file_exhibit, recording_at

    if pointers and not case:
        raise typer.BadParameter("--pointers needs --case, which holds them.")
    with open_case(case) if case else nullcontext() as review:
        with progress_bar() as progress:
            exhibits = [
                case_exhibit(
                    review,
                    recording_at(review, file, number),
                    progress,
                    redacted=not unredacted,
                    pointers=pointers,
                )
                if review
                else file_exhibit(file, progress, number)
                for file in files
            ]
        named = [
            replace(it, camera=camera or it.camera, reference=reference or it.reference)
            for it in exhibits
        ]
        yield review, named
