"""What a case stores to show who is who: named people, pointers and kept stills."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from affray.case.redactions import SavedMask
from affray.core.treatment import Tone


@dataclass(frozen=True)
class NamedPerson:
    id: str
    person_name: str  # such as `Male 1`
    description: str
    place: int  # among the case's people. It chooses the colour of their pointers


class PointerKind(StrEnum):
    ARROW = "arrow"
    CIRCLE = "circle"
    SPOTLIGHT = "spotlight"
    MAGNIFIER = "magnifier"
    LABEL = "label"


@dataclass(frozen=True)
class SavedPointer:
    id: str
    recording: str
    kind: PointerKind
    path: SavedMask  # a box around what it points at, on each of its frames
    person: str = ""  # an id
    wording: str = ""  # shown after the person's name, if there is one


class Pointing(NamedTuple):
    """All of a case's pointers and people, by id."""

    pointers: Mapping[str, SavedPointer]
    people: Mapping[str, NamedPerson]


@dataclass(frozen=True)
class KeptStill:
    """A frame for the report, and what is to be done to it. The case holds none of its pixels."""

    id: str
    recording: str
    path: SavedMask  # the crop, or the whole picture, on the one frame
    tone: Tone
    enlarge: int
    smooth: bool
    pointers: bool  # whether the case's pointers are drawn on it
    person: str  # an id, or empty
    note: str
    author: str
    at: datetime

    @property
    def frame(self) -> int:
        return self.path.frames.start
