"""Smoothing scores over time. Overlapping regions of neighbouring windows form a track."""

import numpy as np

LEAST_OVERLAP = 0.15  # intersection over union
NEIGHBOUR_WEIGHT = 0.5
LOST = -3.0  # the log-odds that a window lends to a track that does not go on into it
_SURE = 1e-9


def linked(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Whether each box, as (x, y, w, h), overlaps its counterpart enough to be the same action."""
    ends = np.minimum(boxes[:, :2] + boxes[:, 2:], others[:, :2] + others[:, 2:])
    shared = (ends - np.maximum(boxes[:, :2], others[:, :2])).clip(0).prod(axis=1)
    both = boxes[:, 2:].prod(axis=1) + others[:, 2:].prod(axis=1) - shared
    return shared >= LEAST_OVERLAP * both


def smooth(spans: np.ndarray, boxes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each region's score, averaged in log-odds with its track in the windows on either side.

    Chance look-alikes in a crowd jump from place to place and lose by this. A fight stays, and
    one clear blow outweighs its calm neighbours. Rows must be in order of time.
    """
    values = values.clip(_SURE, 1 - _SURE)
    odds = np.log(values / (1 - values))
    _, firsts, window, counts = np.unique(
        spans[:, 0], return_index=True, return_inverse=True, return_counts=True
    )
    touching = spans[firsts[1:], 0] <= spans[firsts[:-1], 1]
    total, weight = odds.copy(), np.ones(len(odds))
    for step, has_neighbour in [(-1, np.r_[False, touching]), (1, np.r_[touching, False])]:
        rows = np.flatnonzero(has_neighbour[window])
        beside = window[rows] + step
        best = np.full(len(rows), LOST)
        for place in range(counts.max(initial=0)):
            others = firsts[beside] + np.minimum(place, counts[beside] - 1)
            np.maximum(best, odds[others], out=best, where=linked(boxes[rows], boxes[others]))
        total[rows] += NEIGHBOUR_WEIGHT * best
        weight[rows] += NEIGHBOUR_WEIGHT
    return 1 / (1 + np.exp(-total / weight))
