"""From the scores of regions to a curve over time, and from the curve to flags."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Self

import numpy as np

from affray.core.geometry import Box, Zone
from affray.core.smoothing import linked, smooth
from affray.core.span import Span


class Opinion(StrEnum):
    """Whether a network has looked at a flag, besides the detector's first stage."""

    NONE = "none"
    GIVEN = "given"
    AWAITED = "awaited"

    @property
    def label(self) -> str:
        labels = {
            "none": "First stage only",
            "given": "Both stages",
            "awaited": "Second opinion due",
        }
        return labels[self.value]


class Flag(NamedTuple):
    """A stretch that scores at or above the threshold: a suggestion, never a finding."""

    start: float
    end: float
    score: float
    box: Box

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


@dataclass(frozen=True)
class Scores:
    """Scored boxes in order of time: a row for each region, or in a curve for each window."""

    spans: np.ndarray  # (n, 2) float64
    boxes: np.ndarray  # (n, 4) int32
    values: np.ndarray  # (n,) float64, from 0 to 1

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(self.spans[rows], self.boxes[rows], self.values[rows])

    @property
    def peak(self) -> float:
        return float(self.values.max(initial=0.0))

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        rows = [cls(np.empty((0, 2)), np.empty((0, 4), np.int32), np.empty(0)), *parts]
        joined = cls(
            np.concatenate([part.spans for part in rows]),
            np.concatenate([part.boxes for part in rows]),
            np.concatenate([part.values for part in rows]),
        )
        return joined[np.argsort(joined.spans[:, 0], kind="stable")]


def in_zones(regions: Scores, zones: Sequence[Zone], size: tuple[int, int]) -> Scores:
    """The regions whose centre the zones allow, in a picture of `size` (width, height)."""
    centres = (regions.boxes[:, :2] + regions.boxes[:, 2:] / 2) / size
    included = [_inside(centres, zone) for zone in zones if zone.include]
    allowed = np.any(included, axis=0) if included else np.ones(len(regions), bool)
    for zone in zones:
        if not zone.include:
            allowed &= ~_inside(centres, zone)
    return regions[allowed]


def curve(regions: Scores) -> Scores:
    """One row for each window: its best region, once each is smoothed along its track."""
    spans, boxes = regions.spans, regions.boxes
    smoothed = Scores(spans, boxes, smooth(spans, boxes, regions.values))
    return smoothed[np.sort(leaders(spans, smoothed.values))]


def leaders(spans: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The row of each window's best region, best first. Of equals, the earlier row leads."""
    ranked = np.argsort(-values, kind="stable")
    return ranked[np.sort(np.unique(spans[ranked, 0], return_index=True)[1])]


def find_flags(windows: Scores, threshold: float, join_seconds: float) -> list[Flag]:
    """The flags on a curve. Each has the score and the box of its best window."""
    hits = windows[windows.values >= threshold]
    breaks = np.flatnonzero(hits.spans[1:, 0] > hits.spans[:-1, 1] + join_seconds) + 1
    flags = []
    for rows in np.split(np.arange(len(hits)), breaks) if len(hits) else []:
        best = rows[hits.values[rows].argmax()]
        start, end = hits.spans[rows[0], 0], hits.spans[rows[-1], 1]
        box = Box(*hits.boxes[best].tolist())
        flags.append(Flag(float(start), float(end), float(hits.values[best]), box))
    return flags


def centred_in(windows: np.ndarray, spans: Iterable[Span]) -> np.ndarray:
    """Which windows, of shape (n, 2) and in order, have their middle in one of the spans."""
    middles = windows.mean(axis=1)
    inside = np.zeros(len(windows), bool)
    for span in spans:
        inside[slice(*np.searchsorted(middles, span))] = True
    return inside


def box_at(windows: Scores, time: float) -> Box | None:
    """Where the action is at `time`, gliding from box to box along its track."""
    after = int(np.searchsorted(windows.spans[:, 0], time, side="right"))
    if after == 0 or time >= windows.spans[after - 1, 1]:
        return None
    near = windows[max(0, after - 2) : after + 1]
    near = near[np.abs(near.spans.mean(axis=1) - time) <= near.spans[:, 1] - near.spans[:, 0]]
    nearest = np.abs(near.spans.mean(axis=1) - time).argmin()
    near = near[linked(near.boxes, near.boxes[[nearest]])]
    middles = near.spans.mean(axis=1)
    return Box(*(round(np.interp(time, middles, side)) for side in near.boxes.T))


def _inside(points: np.ndarray, zone: Zone) -> np.ndarray:
    """The even-odd rule, for points of shape (n, 2)."""
    x, y = points.T
    inside = np.zeros(len(points), bool)
    for (x0, y0), (x1, y1) in zip(zone.corners, zone.corners[1:] + zone.corners[:1], strict=True):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside
