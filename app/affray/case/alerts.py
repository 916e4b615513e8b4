"""What a watch stores: the alerts that it raised, and the recordings that it took in."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from affray.core.geometry import Box
from affray.core.locks import is_held
from affray.core.span import Span

LOCK = ".watch.lock"
PICTURES = "alerts"


class Sighting(NamedTuple):
    """The footage that raised an alert, as it was known at that moment."""

    recording: str
    path: Path
    sha256: str | None
    size: int
    span: Span
    clock: datetime | None = None  # at the start of the span
    score: float | None = None
    box: Box | None = None


@dataclass(frozen=True)
class Alert:
    id: str
    kind: str  # a topic's id, or a kind of trouble
    camera: str  # its name; empty if the alert is about the whole watch
    at: datetime
    message: str
    sighting: Sighting | None = None
    owed: tuple[str, ...] = ()  # the kinds of outlet that have yet to confirm it

    def picture(self, case: Path) -> Path | None:
        path = picture_path(case, self.id)
        return path if self.id.isalnum() and path.is_file() else None


class Alerted(NamedTuple):
    """A stretch of one recording that belongs to an alert, and so raises no other."""

    alert: str
    kind: str
    span: Span


@dataclass(frozen=True)
class Arrival:
    """Only a recording that a watch took in raises alerts."""

    id: str  # the recording's
    checked: bool = False  # whatever its scan found has had its alert
    cut_short: bool = False  # that scan was, so it is checked again once it is scanned whole
    alerted: tuple[Alerted, ...] = ()


def picture_path(case: Path, alert: str) -> Path:
    return case / PICTURES / f"{alert}.jpg"


def watch_is_running(case: Path | None) -> bool:
    return case is not None and is_held(case / LOCK)
