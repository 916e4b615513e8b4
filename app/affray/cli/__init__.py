"""The command line: parse, call, print.

Commands import their work inside the function, so that `--help` loads neither NumPy nor Qt.
"""

import io
import sys

import typer

from affray.cli import compile as compiling
from affray.cli import (
    continuity,
    evidence,
    networks,
    redact,
    scan,
    search,
    stills,
    teach,
    train,
    watch,
    window,
)
from affray.cli.terminal import complain
from affray.core.errors import AffrayError

app = typer.Typer(
    help="Find violence in recorded CCTV. With files, folders, a case or nothing, open the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _group in (
    window,
    scan,
    search,
    stills,
    evidence,
    compiling,
    continuity,
    redact,
    teach,
    train,
    watch,
):
    app.add_typer(_group.commands)
app.add_typer(networks.commands, name="networks")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):  # a name may hold letters that the console lacks
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    command = typer.main.get_group(app)
    arguments = sys.argv[1:]
    if not arguments or arguments[0] not in {*command.commands, "-h", "--help"}:
        arguments.insert(0, "open")
    try:
        command(arguments, prog_name="affray")
    except (AffrayError, OSError) as error:
        complain(error)
        sys.exit(1)
