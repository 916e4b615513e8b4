"""Joining the sightings of one figure in frame after frame."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linear_sum_assignment

from affray.core.geometry import Box, TimedBoxes
from affray.networks.objects import ObjectKind
from affray.search.people.looks import likenesses
from affray.search.people.sightings import SeenFrame, shared_areas

_ALIKE = 0.8  # below this, two sightings are of different figures
_SPEED = 2.0  # its own lengths a second: a jog
_MISSES = 2  # frames in which it may be hidden
_LONGEST_STEP = 3.5  # seconds. After longer, it is the same figure only if it has stayed put
_IN_PLACE = 0.7  # the share of two boxes that is common to both
_NEVER = 1e6


@dataclass(eq=False)
class FollowedFigure:
    """One figure, for as long as it could be followed."""

    times: list[float] = field(default_factory=list)
    rows: list[np.ndarray] = field(default_factory=list)  # each of one SIGHTING
    missed: int = 0  # frames since the last

    @property
    def sightings(self) -> np.ndarray:
        return np.concatenate(self.rows)

    @property
    def kind(self) -> ObjectKind:
        return ObjectKind.VEHICLE if self.rows[0]["vehicle"].item() else ObjectKind.PERSON

    @property
    def trail(self) -> TimedBoxes:
        boxes = map(Box._make, self.sightings["box"].tolist())
        return tuple(zip(self.times, boxes, strict=True))

    @property
    def clearest(self) -> np.ndarray:
        """The rows in which it is clear of others, or all if it never is."""
        clear = self.sightings["clear"]
        return np.flatnonzero(clear == clear.any())

    @property
    def stays_put(self) -> bool:
        sightings = self.sightings
        in_place = shared_areas(sightings["box"], sightings["box"][:1]) > _IN_PLACE
        return bool(sightings["look"]["scenery"].all() or (len(in_place) > 2 and in_place.all()))


def follow(frames: Iterable[SeenFrame]) -> Iterator[FollowedFigure]:
    """Each is given once it has ended. Every sighting is in exactly one."""
    present: list[FollowedFigure] = []
    for time, _, sightings in frames:
        costs = _costs(present, time, sightings)
        pairs = zip(*linear_sum_assignment(costs), strict=True)
        owners = {new: present[old] for old, new in pairs if costs[old, new] < _NEVER}
        for appearance in present:
            appearance.missed += 1
        for row in range(len(sightings)):
            if (owner := owners.get(row)) is None:
                present.append(owner := FollowedFigure())
            owner.times.append(time)
            owner.rows.append(sightings[row : row + 1])
            owner.missed = 0
        yield from (it for it in present if it.missed > _MISSES)
        present = [it for it in present if it.missed <= _MISSES]
    yield from present


def _costs(present: list[FollowedFigure], time: float, new: np.ndarray) -> np.ndarray:
    """Of taking each new sighting for each appearance, from 0 to 2, or else `_NEVER`."""
    if not (present and len(new)):
        return np.zeros((len(present), len(new)))
    old = np.concatenate([it.rows[-1] for it in present])
    seconds = np.array([[time - it.times[-1]] for it in present])
    expected = np.array([_expected_centre(it, time) for it in present])
    distance = np.linalg.norm(expected[:, None] - _centres(new), axis=2)
    far = distance / (_SPEED * old["box"][:, 2:].max(axis=1, keepdims=True) * np.sqrt(seconds))
    common = np.minimum(
        shared_areas(old["box"], new["box"]), shared_areas(new["box"], old["box"]).T
    )
    far = np.where(seconds <= _LONGEST_STEP, far, np.where(common > _IN_PLACE, 0.0, _NEVER))
    unlike = (1 - likenesses(old["look"], new["look"])) / (1 - _ALIKE)
    possible = (far < 1) & (unlike < 1) & (old["vehicle"][:, None] == new["vehicle"])
    return np.where(possible, far + unlike, _NEVER)


def _expected_centre(appearance: FollowedFigure, time: float) -> np.ndarray:
    times, centres = appearance.times[-2:], _centres(np.concatenate(appearance.rows[-2:]))
    if len(times) == 1:
        return centres[0]
    return centres[1] + (centres[1] - centres[0]) * (time - times[1]) / (times[1] - times[0])


def _centres(sightings: np.ndarray) -> np.ndarray:
    return sightings["box"][:, :2] + sightings["box"][:, 2:] / 2
