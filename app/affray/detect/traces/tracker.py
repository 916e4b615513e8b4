"""Following blobs from frame to frame. Those who pass or join each other share a blob."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from affray.detect.traces.blobs import Blob, Blobs

PATIENCE = 1.5  # seconds for which a track may be hidden
PROVEN = 5  # frames with a blob of its own, before a track may share one or be hidden for long
ROOM = 0.65  # a shared blob must have this much of the area that its tracks had apart
LEAST_HEIGHT = 0.55  # of the tallest that it shares a blob with. Less is a piece of that one
BESIDE = 0.75  # of a trail's size, from its middle
REACH = 1.0  # how far a blob may be from where a track is expected, in their mean size
SIZE_COST = 0.7
LIKE_SIZE = 0.3
AGILITY = 0.25


class Sighting(NamedTuple):
    frame: int
    x: float  # of the middle
    y: float
    width: float
    height: float


@dataclass(eq=False)
class Trail:
    """One thing, as far as it has been followed. Speeds are in pixels a second."""

    x: float
    y: float
    width: float
    height: float
    area: float
    seen_at: float
    across: float = 0.0
    down: float = 0.0
    alone: int = 1  # the frames in which it had a blob to itself
    sightings: list[Sighting] = field(default_factory=list)

    def see(self, frame: int, time: float) -> None:
        self.seen_at = time
        self.sightings.append(Sighting(frame, self.x, self.y, self.width, self.height))

    def coast(self, seconds: float) -> None:
        self.x += self.across * seconds
        self.y += self.down * seconds

    def move_to(self, x: float, y: float, seconds: float) -> None:
        gain = max(AGILITY, 1 / self.alone) / seconds
        self.across += gain * (x - self.x)
        self.down += gain * (y - self.y)
        self.x, self.y = x, y

    def overlap(self, blob: Blob) -> float:
        """The share of its box that lies in the blob's."""
        across = min(self.x + self.width / 2, blob.right) - max(self.x - self.width / 2, blob.left)
        down = min(self.y + self.height / 2, blob.bottom) - max(self.y - self.height / 2, blob.top)
        return max(across, 0) * max(down, 0) / (self.width * self.height)

    def within(self, blob: Blob) -> tuple[float, float]:
        """The nearest place at which it lies in the blob, or the blob lies in it."""
        return (
            _between(self.x, blob.left + self.width / 2, blob.right - self.width / 2),
            _between(self.y, blob.top + self.height / 2, blob.bottom - self.height / 2),
        )


def follow(frames: Sequence[Blobs]) -> list[Trail]:
    trails: list[Trail] = []
    live: list[Trail] = []
    for number, (time, blobs) in enumerate(frames):
        seconds = time - frames[number - 1].time
        live = [it for it in live if time - it.seen_at <= _patience(it, seconds)]
        for trail in live:
            trail.coast(seconds)
        holders = _assign(live, blobs)
        for blob in blobs:
            if blob not in holders:
                holders[blob] = [_start(blob, time)]
                live += holders[blob]
                trails += holders[blob]
            elif len(holders[blob]) == 1:
                _take(holders[blob][0], blob, time - holders[blob][0].seen_at)
            else:
                holders[blob] = _share(holders[blob], blob, seconds)
            for trail in holders[blob]:
                trail.see(number, time)
    trails = [trail for trail in trails if trail.alone >= PROVEN]
    trails = _without_pieces(trails)
    _follow_back(trails, frames)
    return trails


def _patience(trail: Trail, step: float) -> float:
    return PATIENCE if trail.alone >= PROVEN else min(2.5 * step, PATIENCE)


def _start(blob: Blob, time: float) -> Trail:
    return Trail(*blob.middle, *blob.size, blob.area, time)


def _assign(trails: Sequence[Trail], blobs: Sequence[Blob]) -> dict[Blob, list[Trail]]:
    """The best pairs first. A trail that is left over joins the blob that it lies in."""
    holders: dict[Blob, list[Trail]] = {}
    if not (trails and blobs):
        return holders
    ours = np.array([(it.x, it.y, it.width, it.height, it.alone) for it in trails])[:, None]
    theirs = np.array([(*it.middle, *it.size) for it in blobs])
    apart = np.abs(ours[..., :2] - theirs[:, :2]) / ((ours[..., 2:4] + theirs[:, 2:]) / 2 + 2)
    unlike = np.abs(np.log(ours[..., 2:4] / theirs[:, 2:])).mean(axis=2)
    distance = np.hypot(apart[..., 0], apart[..., 1])
    cost = distance + SIZE_COST * unlike + 0.3 * (ours[..., 4] < PROVEN)
    # A new trail has no speed yet, so its next blob may lie further off.
    rows, columns = np.nonzero((distance < REACH * (1 + (ours[..., 4] == 1))) & (unlike < 1.2))
    free = dict(enumerate(trails))
    for pair in np.argsort(cost[rows, columns], kind="stable").tolist():
        if rows[pair] in free and (blob := blobs[columns[pair]]) not in holders:
            holders[blob] = [free.pop(rows[pair])]
    for row, trail in free.items():
        if trail.alone >= PROVEN and (
            host := _host(
                trail, [blobs[it] for it in np.flatnonzero(distance[row] < REACH).tolist()]
            )
        ):
            holders.setdefault(host, []).append(trail)
    return holders


def _host(trail: Trail, blobs: Sequence[Blob]) -> Blob | None:
    blob = max(blobs, key=trail.overlap, default=None)
    return blob if blob and trail.overlap(blob) > 0.3 else None


def _take(trail: Trail, blob: Blob, seconds: float) -> None:
    """A blob of another size is part of it, or holds more, so its middle would mislead."""
    (width, height), near = blob.size, trail.within(blob)
    young = trail.alone < PROVEN
    x = blob.middle[0] if young or abs(width / trail.width - 1) < LIKE_SIZE else near[0]
    y = blob.middle[1] if young or abs(height / trail.height - 1) < LIKE_SIZE else near[1]
    trail.move_to(x, y, seconds)
    trail.alone += 1
    gain = 0.5 if young else 0.2
    trail.width += gain * (width - trail.width)
    trail.height += gain * (height - trail.height)
    trail.area += gain * (blob.area - trail.area)


def _share(trails: list[Trail], blob: Blob, seconds: float) -> list[Trail]:
    """Place the trails in the blob. Returns those for which it has room."""
    tallest, room, seen = max(it.height for it in trails), blob.area / ROOM, list[Trail]()
    for trail in sorted(trails, key=lambda it: -it.area):
        if trail.height >= LEAST_HEIGHT * tallest:
            room -= trail.area
            trail.move_to(*trail.within(blob), seconds)
            if room >= 0 or not seen:
                seen.append(trail)
    return seen


def _without_pieces(trails: Sequence[Trail]) -> list[Trail]:
    """A leg or a head can be a blob of its own. It then stays in or by a much taller trail."""
    if not trails:
        return []
    owners = np.repeat(np.arange(len(trails)), [len(it.sightings) for it in trails])
    table = np.array([sighting for it in trails for sighting in it.sightings])
    order, pieces = np.argsort(table[:, 0], kind="stable"), np.zeros(len(table))
    for rows in np.split(order, np.flatnonzero(np.diff(table[order, 0])) + 1):
        _, x, y, width, height = table[rows].T
        within = (np.abs(x[:, None] - x) < BESIDE * width) & (
            np.abs(y[:, None] - y) < BESIDE * height
        )
        pieces[rows] = (within & (height[:, None] < LEAST_HEIGHT * height)).any(axis=1)
    shares = np.bincount(owners, pieces) / np.bincount(owners)
    return [trail for trail, share in zip(trails, shares, strict=True) if share < 0.5]


def _follow_back(trails: Sequence[Trail], frames: Sequence[Blobs]) -> None:
    """One who steps out of a group was in it before, for as long as its blob had room."""
    present = defaultdict(list)
    for trail in trails:
        for sighting in trail.sightings:
            present[sighting.frame].append(sighting)
    for trail in trails:
        first, later = trail.sightings[0], trail.sightings[min(9, len(trail.sightings) - 1)]
        time, seconds = (
            frames[first.frame].time,
            frames[later.frame].time - frames[first.frame].time,
        )
        past = Trail(first.x, first.y, later.width, later.height, 0.0, time, alone=PROVEN)
        past.across, past.down = (first.x - later.x) / seconds, (first.y - later.y) / seconds
        past.area = trail.area * later.width * later.height / (trail.width * trail.height)
        fill = past.area / (past.width * past.height)
        for number in range(first.frame - 1, -1, -1):
            seconds, time = time - frames[number].time, frames[number].time
            if past.seen_at - time > PATIENCE:
                break
            past.coast(seconds)
            if not (blob := _host(past, frames[number].blobs)):
                continue
            others = [it for it in present[number] if blob.holds(it.x, it.y)]
            past.move_to(*past.within(blob), seconds)
            needed = past.area + fill * sum(it.width * it.height for it in others)
            tallest = max((it.height for it in others), default=0.0)
            if blob.area >= ROOM * needed and past.height >= LEAST_HEIGHT * tallest:
                past.see(number, time)
                present[number].append(past.sightings[-1])
        trail.sightings[:0] = past.sightings[::-1]


def _between(value: float, one: float, other: float) -> float:
    return min(max(value, min(one, other)), max(one, other))
