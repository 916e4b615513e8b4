"""Joining what a network finds on a few frames into trails, which have a box on every frame.

Each box is the smallest that holds two guesses: where optical flow takes the figure, and where
steady motion between its sightings does. Flow follows a lunge, and steady motion carries someone
behind a post, so together they err towards covering too much.

A box here is an array of its two corners, [[left, top], [right, bottom]].
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import cv2
import numpy as np

from affray.export.tracking import MAX_ROUND_TRIP, colours, likeness
from affray.networks.objects import FoundObject

BRIDGE = 3  # looks for which a trail goes on before its first sighting and after its last
MIN_OVERLAP = 0.15  # of a guess and a sighting, for them to be one figure
MIN_LIKENESS = 0.6  # of their colours
DUPLICATE = 0.7  # the overlap at which two sightings on one frame are one figure
_TORSO = np.stack(np.meshgrid(np.linspace(0.3, 0.7, 3), np.linspace(0.1, 0.6, 5)), -1).reshape(
    -1, 2
)
_MIN_POINTS = 4


class Look(NamedTuple):
    """A frame that the network looked at."""

    position: int
    rgb: np.ndarray
    found: list[FoundObject]
    greys: list[np.ndarray]  # every frame from the previous look's to this one, both included


class Trail:
    """One figure, for as long as it can be told from the others."""

    def __init__(self, found: FoundObject, look: Look) -> None:
        self.kind = found.kind
        self.missed = 0  # looks since it was last sighted
        self.colours = _colours(found, look)
        self.sightings = {look.position: _corners(found)}
        self.flowed = dict(self.sightings)

    def sight(self, found: FoundObject, look: Look) -> None:
        """Spread what the flow was out by over the frames since the last sighting."""
        since, box = next(reversed(self.sightings)), _corners(found)
        error = box - self.flowed[look.position]
        for position in range(since + 1, look.position + 1):
            share = (position - since) / (look.position - since)
            self.flowed[position] = self.flowed[position] + share * error
        self.sightings[look.position], self.missed = box, 0
        self.colours = (self.colours + _colours(found, look)) / 2

    def fits(self, found: Sequence[FoundObject], look: Look) -> list[float]:
        """How well each sighting would continue this trail. 0 if it cannot."""
        latest = dict([*islice(reversed(self.sightings.items()), BRIDGE + 1)][::-1])
        guesses = self.flowed[look.position], _steady(latest, np.array([look.position]))[0]

        def fit(one: FoundObject) -> float:
            overlap = max(_overlap(guess, _corners(one)) for guess in guesses)
            if one.kind is not self.kind or overlap < MIN_OVERLAP:
                return 0.0
            return overlap * max(likeness(self.colours, _colours(one, look)) - MIN_LIKENESS, 0.0)

        return [fit(one) for one in found]

    def boxes(self) -> tuple[np.ndarray, np.ndarray]:
        """Its consecutive positions, and its box on each: shapes (n,) and (n, 2, 2)."""
        positions = np.array(sorted(self.flowed))
        flowed = np.array([self.flowed[position] for position in positions])
        steady = _steady(self.sightings, positions)
        near, far = np.minimum(flowed, steady)[:, 0], np.maximum(flowed, steady)[:, 1]
        return positions, np.stack([near, far], axis=1)


def join_sightings(looks: Iterable[Look]) -> Iterator[Trail]:
    """Every sighting ends up in a trail. One that fits none starts its own."""
    live: list[Trail] = []
    recent: deque[Look] = deque(maxlen=BRIDGE)
    for look in looks:
        recent.append(look)
        _flow(live, look.greys, range(look.position + 1 - len(look.greys), look.position + 1))
        new = [Trail(found, look) for found in _continue(live, look)]
        for earlier in reversed(recent):
            positions = range(earlier.position, earlier.position - len(earlier.greys), -1)
            _flow(new, earlier.greys[::-1], positions)
        yield from (trail for trail in live if trail.missed >= BRIDGE)
        live = [trail for trail in live if trail.missed < BRIDGE] + new
    yield from live


def _continue(trails: Sequence[Trail], look: Look) -> list[FoundObject]:
    """Give sightings to trails, the best fit first. Returns those that are left."""
    found = _distinct(look.found)
    fits = np.array([trail.fits(found, look) for trail in trails])
    left = dict(enumerate(found))
    for trail in trails:
        trail.missed += 1
    while fits.any():
        row, column = divmod(int(fits.argmax()), len(found))
        trails[row].sight(left.pop(column), look)
        fits[row, :] = fits[:, column] = 0
    return list(left.values())


def _distinct(found: Sequence[FoundObject]) -> list[FoundObject]:
    kept: list[FoundObject] = []
    for one in found:
        rivals = (other for other in kept if other.kind is one.kind)
        if all(_overlap(_corners(one), _corners(other)) < DUPLICATE for other in rivals):
            kept.append(one)
    return kept


def _steady(sightings: Mapping[int, np.ndarray], positions: np.ndarray) -> np.ndarray:
    """Boxes that go straight between sightings, and beyond them at the pace of the nearest few."""
    seen, boxes = np.array([*sightings]), np.array([*sightings.values()])
    sides = [np.interp(positions, seen, side) for side in boxes.reshape(-1, 4).T]
    guesses, centres = np.column_stack(sides).reshape(-1, 2, 2), boxes.mean(axis=1)
    if inner := min(len(seen) - 1, BRIDGE):
        before = np.minimum(positions - seen[0], 0) / (seen[inner] - seen[0])
        after = np.maximum(positions - seen[-1], 0) / (seen[-1] - seen[-1 - inner])
        guesses += np.outer(before, centres[inner] - centres[0])[:, None]
        guesses += np.outer(after, centres[-1] - centres[-1 - inner])[:, None]
    return guesses


def _flow(trails: Sequence[Trail], greys: Sequence[np.ndarray], positions: range) -> None:
    """Carry trails from the first of some frames to the last. A box that is lost stays put."""
    if not trails:
        return
    boxes = np.array([trail.flowed[positions[0]] for trail in trails])
    for position, (before, after) in zip(positions[1:], pairwise(greys), strict=True):
        points = boxes[:, :1] + _TORSO * (boxes[:, 1:] - boxes[:, :1])
        there, found = _moved(before, after, points)
        back, returned = _moved(after, before, there)
        good = found & returned & (np.linalg.norm(back - points, axis=2) < MAX_ROUND_TRIP)
        for trail, box, moves, kept in zip(trails, boxes, there - points, good, strict=True):
            if kept.sum() >= _MIN_POINTS:
                box += np.median(moves[kept], axis=0)
            trail.flowed[position] = box.copy()


def _moved(
    before: np.ndarray, after: np.ndarray, points: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    flat = points.reshape(-1, 2).astype(np.float32)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, flat, flat.copy(), winSize=(11, 11), maxLevel=2
    )
    return moved.reshape(points.shape), found.reshape(points.shape[:2]).astype(bool)


def _corners(found: FoundObject) -> np.ndarray:
    return np.reshape(found.box, (2, 2)).astype(float).cumsum(axis=0)


def _colours(found: FoundObject, look: Look) -> np.ndarray:
    near, far = _corners(found)
    return colours(look.rgb, near + np.array([[0.25, 0.1], [0.75, 0.9]]) * (far - near))


def _overlap(one: np.ndarray, other: np.ndarray) -> float:
    """Intersection over union."""
    shared = (np.minimum(one[1], other[1]) - np.maximum(one[0], other[0])).clip(0).prod()
    either = (one[1] - one[0]).prod() + (other[1] - other[0]).prod() - shared
    return float(shared / either) if shared else 0.0
