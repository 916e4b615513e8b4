"""The second opinion: which moments the network looks at, and how its answers move the scores."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from affray.core.flags import Scores
from affray.core.misses import Misses
from affray.core.smoothing import linked, smooth
from affray.detect.violence.classifiers import Svm, margins
from affray.detect.violence.extractor import unit
from affray.detect.windows import HOP, SLACK

REACH = HOP + SLACK  # seconds: an opinion also speaks for its track in the windows on either side


@dataclass(frozen=True)
class Opinions:
    """The network's features for some regions, in order of time."""

    spans: np.ndarray  # (n, 2) float64
    boxes: np.ndarray  # (n, 4) int32
    features: np.ndarray  # (n, f) float16

    @classmethod
    def of(cls, moments: Scores, features: Mapping[int, np.ndarray]) -> Self:
        """`features` are by the moments' rows."""
        rows = sorted(features)
        stacked = np.array([features[row] for row in rows], np.float16)
        return cls(moments.spans[rows], moments.boxes[rows], stacked)


@dataclass(frozen=True)
class Head:
    """Turns the network's features into a change of the first stage's log-odds."""

    recipe: int  # the network's, when this was fitted
    floor: float  # the least first-stage score that gets a second opinion
    centre: np.ndarray  # (f,)
    classifier: Svm
    weight: float
    offset: float  # set so that both stages together keep the model's threshold
    misses: Misses | None = None

    def margins(self, features: np.ndarray) -> np.ndarray:
        return margins(self.classifier, centred(features, self.centre))

    def shifts(self, regions: Scores, opinions: Opinions) -> np.ndarray:
        """For each region: 0, unless an opinion speaks for it."""
        if not len(opinions.spans):
            return np.zeros(len(regions))
        each = self.weight * self.margins(opinions.features) + self.offset
        return np.append(each, 0.0)[speakers(regions, opinions)]


def centred(features: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """What all footage has in common is taken out, so that the kernel sees the differences."""
    return unit(unit(features.astype(np.float32)) - centre)


def moments_to_check(regions: Scores, floor: float) -> Scores:
    """Few enough regions, in order of time, to speak for all that reach the floor.

    They carry their smoothed scores. The best comes first and speaks for its neighbours.
    """
    smoothed = Scores(
        regions.spans, regions.boxes, smooth(regions.spans, regions.boxes, regions.values)
    )
    waiting, chosen = smoothed.values >= floor, []
    for row in np.argsort(-smoothed.values, kind="stable")[: waiting.sum()]:
        if waiting[row]:
            chosen.append(row)
            waiting &= ~_spoken_for(regions, regions.spans[row], regions.boxes[row])
    return smoothed[np.array(sorted(chosen), int)]


def speakers(regions: Scores, opinions: Opinions) -> np.ndarray:
    """The row of the nearest opinion that speaks for each region, or -1."""
    rows, nearest = np.full(len(regions), -1), np.full(len(regions), np.inf)
    for row, (span, box) in enumerate(zip(opinions.spans, opinions.boxes, strict=True)):
        apart = np.abs(regions.spans[:, 0] - span[0]) + 1e-6 * np.abs(regions.boxes - box).sum(1)
        closer = _spoken_for(regions, span, box) & (apart < nearest)
        rows[closer], nearest[closer] = row, apart[closer]
    return rows


def _spoken_for(regions: Scores, span: np.ndarray, box: np.ndarray) -> np.ndarray:
    """The regions on the same track as a box, and the smaller ones inside it."""
    boxes = regions.boxes
    centres = boxes[:, :2] + boxes[:, 2:] / 2
    inside = (centres >= box[:2]) & (centres <= box[:2] + box[2:]) & (boxes[:, 2:] <= box[2:])
    near = np.abs(regions.spans[:, 0] - span[0]) <= REACH
    return near & (linked(boxes, box[None]) | inside.all(axis=1))
