"""What can be asked about people and vehicles, and how well a figure answers it."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from affray.networks.objects import ObjectKind
from affray.review.items import Place
from affray.search.people.looks import ColourName, likeness

_LEAST_SHARE = 0.25  # of a garment, or of a vehicle with its windows and wheels


class Click(NamedTuple):
    recording: str
    time: float
    x: int
    y: int


class ByColour(NamedTuple):
    """A colour of None is any. A vehicle has only an upper one."""

    kind: ObjectKind
    upper: ColourName | None = None
    lower: ColourName | None = None


@dataclass(frozen=True)
class PeopleQuery:
    """It has either `like` or `colours`."""

    scope: tuple[Place, ...]
    where: str  # the scope in words, to follow a noun
    like: Click | None = None
    colours: ByColour | None = None


class Matcher(Protocol):
    @property
    def kind(self) -> ObjectKind: ...

    def score(self, looks: np.ndarray) -> float:
        """Of a few looks of one figure. More is better, and 0 is no match."""

    def obstacle(self, in_colour: bool) -> str:
        """Why it cannot judge such a frame, if it cannot."""


@dataclass(frozen=True)
class LikenessMatcher:
    kind: ObjectKind
    looks: np.ndarray
    in_colour: bool

    def score(self, looks: np.ndarray) -> float:
        return likeness(looks, self.looks)

    def obstacle(self, in_colour: bool) -> str:
        """Under infrared light a black coat may be white."""
        if in_colour == self.in_colour:
            return ""
        return f"In {'colour' if in_colour else 'black and white'}, unlike the clicked picture"


@dataclass(frozen=True)
class ColourMatcher:
    wanted: ByColour

    @property
    def kind(self) -> ObjectKind:
        return self.wanted.kind

    def score(self, looks: np.ndarray) -> float:
        garments = zip(looks["colours"].mean(axis=0), self.wanted[1:], strict=True)
        shares = [it[list(ColourName).index(colour)] for it, colour in garments if colour]
        if not shares:
            return 1.0
        # A speck is all of one colour, and is often no figure at all.
        return float(min(shares) * looks["detail"].mean()) if min(shares) >= _LEAST_SHARE else 0.0

    def obstacle(self, in_colour: bool) -> str:
        return "In black and white" if any(self.wanted[1:]) and not in_colour else ""
