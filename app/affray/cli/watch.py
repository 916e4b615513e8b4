"""The watch command."""

import os
import re
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, BadParameter, Option

from affray.cli.terminal import complain
from affray.core.errors import AffrayError, Cancelled

if TYPE_CHECKING:
    from affray.case.alerts import Alert
    from affray.workflows.watch.monitor import Monitor

commands = typer.Typer()

_FROM_ENVIRONMENT = re.compile(r"([^=:/@]+=)?env:(\w+)")
_HIDDEN = "AFFRAY_HIDDEN_"
_BACKLOG_EVERY = 30.0  # seconds


def _positive(value: float | None) -> float | None:
    if value is not None and not value > 0:
        raise BadParameter("it must be more than 0.")
    return value


@commands.command()
def watch(
    sources: Annotated[
        list[str],
        Argument(
            metavar="SOURCE...",
            help="A folder, or [NAME=]rtsp://..., or [NAME=]env:VARIABLE that holds the address.",
        ),
    ],
    case: Annotated[Path, Option(metavar="DIR", help="The case, which is made if need be.")],
    alerts: Annotated[
        Path | None, Option(metavar="FILE", help="Append a line of JSON for each alert.")
    ] = None,
    webhook: Annotated[
        str | None, Option(metavar="URL", help="Post each alert here. Takes env:VARIABLE too.")
    ] = None,
    record: Annotated[
        Path | None, Option(metavar="DIR", help="Where cameras are recorded; else in the case.")
    ] = None,
    keep_hours: Annotated[
        float | None,
        Option(metavar="H", callback=_positive, help="Delete uneventful recordings after this."),
    ] = None,
    keep_gb: Annotated[
        float | None,
        Option(metavar="GB", callback=_positive, help="Delete the oldest to stay under this."),
    ] = None,
    settle: Annotated[
        float,
        Option(metavar="S", callback=_positive, help="Seconds for which a file must not change."),
    ] = 5.0,
    no_networks: Annotated[bool, Option("--no-networks", help="Get no second opinion.")] = False,
    workers: Annotated[
        int | None,
        Option(metavar="N", min=1, max=60, help="Processes; one for each core if unset."),
    ] = None,
) -> None:
    """Scan folders and cameras as footage arrives, and raise alerts. Not a safety system."""
    _hide_from_process_listings([*sources, webhook or ""])
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # every core has a worker on it
    from affray.case.store import case_folder
    from affray.scan.pool import LocalPool
    from affray.workflows.watch.monitor import Monitor
    from affray.workflows.watch.outlets import Webhook
    from affray.workflows.watch.plan import WatchPlan, parse_source

    *sources, webhook = _from_environment([*sources, webhook or ""])
    plan = WatchPlan(
        case=case_folder(case).absolute(),
        sources=list(dict.fromkeys(map(parse_source, sources))),
        record=record,
        alerts_file=alerts,
        webhook=Webhook(webhook) if webhook else None,
        settle=settle,
        keep_hours=keep_hours,
        keep_gigabytes=keep_gb,
        networks=not no_networks,
    )
    with closing(LocalPool(workers, background=False)) as pool, suppress(Cancelled):
        monitor = Monitor(plan, _print, pool)
        typer.echo("Watching. An alert is a suggestion, and some fights are missed. Ctrl+C stops.")
        monitor.run(_Console(monitor))


class _Console:
    """A watch's progress: it prints trouble and the backlog, and cancels on a signal."""

    def __init__(self, monitor: "Monitor") -> None:
        self._monitor = monitor
        self._stopping = False
        self._troubles: Sequence[str] = ()
        self._backlog, self._shown_at = monitor.status.backlog, -_BACKLOG_EVERY
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._stop)

    def __call__(self, done: float, backlog: str) -> None:
        if self._stopping:
            raise Cancelled
        troubles = self._monitor.status.troubles
        for trouble in (it for it in troubles if it not in self._troubles):
            complain(trouble)
        self._troubles = troubles
        if backlog != self._backlog and time.monotonic() - self._shown_at > _BACKLOG_EVERY:
            self._backlog, self._shown_at = backlog, time.monotonic()
            typer.echo(f"{backlog or 'Up to date'}.", err=True)

    def _stop(self, number: int, _: object) -> None:
        self._stopping = True
        signal.signal(number, signal.SIG_DFL)  # a second one ends it at once


def _print(alert: "Alert") -> None:
    seen = alert.sighting
    where = f"{seen.path} at {seen.span.start:.1f} s" if seen else ""
    words = f"{alert.at:%Y-%m-%d %H:%M:%S}", alert.kind, alert.camera, alert.message, where
    with suppress(OSError):  # a closed terminal must not end the watch
        typer.echo("  ".join(filter(None, words)))


def _from_environment(texts: Sequence[str]) -> list[str]:
    """Each variable is then removed, so that the workers do not inherit it."""
    matches = [_FROM_ENVIRONMENT.fullmatch(text) for text in texts]
    values = {name: os.environ.pop(name, "") for name in {it[2] for it in matches if it}}
    if unset := [name for name, value in values.items() if not value]:
        raise AffrayError(f"The environment variable {unset[0]} is not set.")
    return [
        (match[1] or "") + values[match[2]] if match else text
        for text, match in zip(texts, matches, strict=True)
    ]


def _hide_from_process_listings(texts: Sequence[str]) -> None:
    """Start again with each address in the environment, which other users cannot read."""
    arguments, secrets = sys.orig_argv[1:], {}
    for place, argument in enumerate(arguments):
        text = argument.removeprefix("--webhook=")
        if "://" in text and text in texts:
            secrets[name := f"{_HIDDEN}{place}"] = text
            arguments[place] = argument.replace(text, f"env:{name}")
    if secrets and os.name == "posix":
        os.execve(sys.executable, [sys.executable, *arguments], os.environ | secrets)
