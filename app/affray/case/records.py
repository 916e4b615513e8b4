"""What a case is made of. Each record is a frozen value with an id, stored as JSON."""

import uuid
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from affray.case.alerts import Alert, Arrival
from affray.case.identification import KeptStill, NamedPerson, SavedPointer
from affray.case.redactions import Redactions
from affray.case.searches import SavedSearch
from affray.core.coverage import Stretch
from affray.core.flags import Opinion
from affray.core.geometry import Box, Zone
from affray.core.keys import code_digest
from affray.core.misses import Misses
from affray.core.span import Span
from affray.core.topic import Topic
from affray.footage.clock import RecorderClock
from affray.footage.identity import Identity
from affray.footage.index import NO_OVERRIDES, Index, Overrides
from affray.footage.track import FIRST, Track


def new_id() -> str:
    return uuid.uuid4().hex[:16]


def this_reader() -> str:
    """Names the code that makes indexes. Other code may number and time frames differently."""
    return code_digest("footage/*.py")[:16]


class MarkKind(StrEnum):
    """What a person says that a stretch is."""

    INCIDENT = "incident"
    FALSE_ALARM = "false_alarm"
    UNSURE = "unsure"
    BOOKMARK = "bookmark"
    UNREVIEWED = "unreviewed"

    @property
    def label(self) -> str:
        return self.value.replace("_", " ")


class Presence(StrEnum):
    """Whether a recording's file is still the one that was taken in."""

    PRESENT = "present"
    MISSING = "missing"
    CHANGED = "changed"

    @property
    def advice(self) -> str | None:
        return {
            "missing": "The file is missing. Connect its drive, or relink it from its new folder.",
            "changed": "The file has CHANGED since it was taken in. Its flags and verdicts belong "
            "to the original: relink that, or add this file again as a new recording.",
        }.get(self.value)


class Part(NamedTuple):
    """The frames `[first, stop)` of one recording. Its times are derived from the frames."""

    recording: str
    first: int
    stop: int
    span: Span

    @property
    def frames(self) -> range:
        return range(self.first, self.stop)

    @classmethod
    def of(cls, recording: str, frames: range, index: Index) -> Self:
        return cls(recording, frames.start, frames.stop, index.span_of(frames))


class BurntIn(NamedTuple):
    """What the burnt-in clock shows on one frame."""

    frame: int
    time: float
    shows: datetime


@dataclass(frozen=True)
class ModelUsed:
    """What a case must know of its model, even where the model's file is not at hand."""

    name: str
    sha256: str
    path: Path  # where it was chosen from
    threshold: float
    misses: Misses | None = None
    misses_with_opinion: Misses | None = None


@dataclass(frozen=True)
class Details:
    case: str  # an id that stays the same wherever the folder goes
    title: str
    reviewer: str
    reference: str = ""
    notes: str = ""
    thorough: bool = False
    statement: str = ""  # above the signature in the report
    id: str = "details"


@dataclass(frozen=True)
class Scoring:
    """A topic that the case looks for, with the model and the threshold that flag it."""

    id: str  # the topic's
    topic: Topic
    model: ModelUsed | None = None  # None until the first scan
    threshold: float | None = None  # None follows the model
    place: int = 0  # among the case's topics

    @property
    def model_sha256(self) -> str:
        return self.model.sha256 if self.model else ""

    @property
    def usual_threshold(self) -> float:
        return self.model.threshold if self.model else 0.5

    @property
    def threshold_in_use(self) -> float:
        return self.usual_threshold if self.threshold is None else self.threshold


@dataclass(frozen=True)
class Camera:
    id: str
    name: str
    origin: str = ""  # what the names of its files have in common
    zones: tuple[Zone, ...] = ()
    clock_error: float = 0.0  # the seconds by which the recorder's clock is ahead
    clock_reference: str = ""  # what the error was measured against
    time_zone: str | None = None


@dataclass(frozen=True)
class Facts:
    """What reading a recording showed."""

    duration: float
    size: tuple[int, int]
    format: str
    timing: str
    rate: float
    clock: RecorderClock | None
    gaps: tuple[Stretch, ...]
    problem: str | None
    warnings: tuple[str, ...]
    reader: str = ""  # as `this_reader` was when it was read; empty for 0.1.0

    @classmethod
    def of(cls, index: Index) -> Self:
        return cls(
            duration=index.duration,
            size=index.size,
            format=str(index.format),
            timing=index.timing,
            rate=index.rate,
            clock=index.clock,
            gaps=tuple(index.gaps),
            problem=index.problem,
            warnings=tuple(index.warnings),
            reader=this_reader(),
        )


@dataclass(frozen=True)
class Recording:
    id: str
    path: Path
    camera: str
    fingerprint: str
    identity: Identity  # when the file was last checked
    sha256: str | None = None  # set once, at intake
    presence: Presence = Presence.PRESENT
    altered: bool = False  # the file with that identity does not have the intake hash
    overrides: Overrides = NO_OVERRIDES
    facts: Facts | None = None
    failure: str | None = None  # why the last scan of it stopped short
    hazard: bool = False  # the file itself caused that failure, and may crash or hang a decoder
    burnt_in: BurntIn | None = None
    replaces: str | None = None  # the recording whose file was at this path before it changed
    camera_guessed: bool = False  # from its path, and not yet checked by a scan or set by a person
    track: Track = FIRST
    first: str | None = None  # the id of its file's first recording, if it is a further one
    captured: bool = (
        False  # Affray recorded it from a stream, and named it by this computer's clock
    )

    @property
    def file_id(self) -> str:
        """The same for all the recordings of one file."""
        return self.first or self.id

    @property
    def name(self) -> str:
        return self.track.name_in(self.path)

    @property
    def reader(self) -> str:
        """Names the code whose frame numbers and times the case uses for it."""
        return self.facts.reader if self.facts else this_reader()

    @property
    def read_by_other_code(self) -> bool:
        return self.reader != this_reader()

    @cached_property
    def reading(self) -> str:
        """Names this recording under its present overrides, on which its times and boxes depend."""
        aspect, rotation, rate = self.overrides.aspect, self.overrides.rotation, self.overrides.rate
        return f"{self.id}/{float(aspect or 0)}/{rotation}/{float(rate or 0)}"


@dataclass(frozen=True)
class Mark:
    """A verdict, a bookmark, or a flag that someone has trimmed, linked or written a note on."""

    id: str
    kind: MarkKind
    topic: str  # empty for a bookmark
    parts: tuple[Part, ...]  # several where it runs on into the camera's next file
    flagged: tuple[Part, ...]  # the flag that it answers, which stays hidden after a trim
    score: float | None
    box: Box | None
    author: str
    at: datetime
    note: str = ""
    link: str | None = None  # shared by the views of one incident
    opinion: Opinion = Opinion.NONE  # on its flag, when it was marked
    pictures: tuple[Part, ...] = ()  # single frames, chosen to stand for it
    in_sequence: bool = True
    slow_repeat: bool = False  # in a compilation

    @property
    def pictures_within(self) -> list[Part]:
        """Its pictures in order, without any that a trim has left outside it."""
        return [
            picture
            for part in self.parts
            for picture in sorted(self.pictures)
            if picture.recording == part.recording and picture.first in part.frames
        ]


@dataclass(frozen=True)
class Seizure:
    """How a file was obtained, as the reviewer states it."""

    id: str  # the file's
    exhibit_number: str = ""
    seized_from: str = ""
    seized_by: str = ""
    seized_at: str = ""

    @property
    def description(self) -> str:
        stated = {
            "exhibit": self.exhibit_number,
            "seized from": self.seized_from,
            "by": self.seized_by,
            "on": self.seized_at,
        }
        return ", ".join(f"{lead} {words}" for lead, words in stated.items() if words)


@dataclass(frozen=True)
class Watched:
    id: str  # the recording's
    parts: tuple[Part, ...]


@dataclass(frozen=True)
class LeftOut:
    """The files that were handed to the case, and are not among its recordings."""

    skipped: tuple[Path, ...] = ()  # plainly not footage
    refused: tuple[tuple[Path, str], ...] = ()  # could not even be opened, and why
    id: str = "left out"


Record = (
    Details
    | Alert
    | Arrival
    | Scoring
    | Camera
    | Recording
    | Mark
    | Seizure
    | Watched
    | Redactions
    | NamedPerson
    | SavedPointer
    | KeptStill
    | LeftOut
    | SavedSearch
)

# These names are in users' files. A class can be renamed, but its name here cannot.
STORED_KINDS: dict[str, type[Record]] = {
    "Details": Details,
    "Scoring": Scoring,
    "Camera": Camera,
    "Recording": Recording,
    "Mark": Mark,
    "Seizure": Seizure,
    "Watched": Watched,
    "Alert": Alert,
    "Arrival": Arrival,
    "Redactions": Redactions,
    "NamedPerson": NamedPerson,
    "Pointer": SavedPointer,
    "Still": KeptStill,
    "LeftOut": LeftOut,
    "SavedSearch": SavedSearch,
}
