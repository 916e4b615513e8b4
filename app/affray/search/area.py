"""When something moves in a polygon. Arrays in, arrays out; places are shares of the picture."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from affray.core.geometry import Point
from affray.detect.traces.stored import Movement
from affray.search.query import PlaceQuery

LULL = 2.0  # seconds of stillness that end a stretch
FEWEST_CELLS = 3  # a smaller patch is noise
_FINENESS = 8


class Stirs(NamedTuple):
    """Times at which something moves in the area, in order."""

    spans: np.ndarray  # (n, 2)
    amounts: np.ndarray  # (n,) the share of the area that moves
    boxes: np.ndarray  # (n, 4): what moves, which may reach outside the area


@lru_cache(16)
def area_mask(corners: tuple[Point, ...], shape: tuple[int, int]) -> np.ndarray:
    """The cells that are mostly in a polygon. For a slim one, those that are most in it."""
    fine = np.zeros((shape[0] * _FINENESS, shape[1] * _FINENESS), np.uint8)
    outline = (np.clip(corners, 0, 1) * fine.shape[::-1]).round().astype(np.int32)
    cv2.fillPoly(fine, [outline], (255,))
    shares = cv2.resize(fine, shape[::-1], interpolation=cv2.INTER_AREA)
    return shares >= 0.4 * shares.max()


def moving_cells(movement: Movement, corners: tuple[Point, ...]) -> np.ndarray:
    """The share of a polygon that moves in each slice."""
    if not len(movement.spans):
        return np.zeros(0)
    mask = area_mask(corners, movement.grid)
    rows = np.flatnonzero(mask.any(axis=1))
    band = slice(rows[0], rows[-1] + 1)
    inside = movement.cells[:, band] & np.packbits(mask[band], axis=1)
    return (
        np.bitwise_count(inside).reshape(len(inside), -1).sum(axis=1, dtype=np.int32) / mask.sum()
    )


def stirs_in(movement: Movement, query: PlaceQuery) -> Stirs:
    """The slices with movement of the right size, each with the patch that is most in the area."""
    amounts = moving_cells(movement, query.corners)
    if not amounts.any():
        return Stirs(np.zeros((0, 2)), amounts[:0], np.zeros((0, 4)))
    (rows, columns), patches = movement.grid, movement.patches
    total = _integral(query.corners, movement.grid)
    left, top, right, bottom = patches.T.astype(np.intp)
    inside = total[bottom, right] - total[top, right] - total[bottom, left] + total[top, left]
    fits = (inside > 0) & (amounts[movement.slices] > 0) & query.admits((bottom - top) / rows)
    found = np.flatnonzero(fits & ((right - left) * (bottom - top) >= FEWEST_CELLS))
    found = found[np.lexsort([-inside[found], movement.slices[found]])]
    slices, firsts = np.unique(movement.slices[found], return_index=True)
    boxes = patches[found[firsts]] / [columns, rows, columns, rows]
    return Stirs(movement.spans[slices], amounts[slices], boxes)


def stretches(parts: Sequence[Stirs]) -> tuple[Stirs, np.ndarray]:
    """Slices joined into stretches, each with the box and the time of its busiest."""
    spans, amounts, boxes = map(np.concatenate, zip(*parts, strict=True))
    ends = np.maximum.accumulate(spans[:, 1])
    fresh = spans[:, 0] - np.append(-np.inf, ends[:-1]) > LULL
    firsts = np.flatnonzero(fresh)
    busiest = np.lexsort([-amounts, fresh.cumsum()])[firsts]
    lasts = np.append(firsts, len(spans))[1:] - 1
    joined = np.column_stack([spans[firsts, 0], ends[lasts]])
    return Stirs(joined, amounts[busiest], boxes[busiest]), spans[busiest].mean(axis=1)


@lru_cache(16)
def _integral(corners: tuple[Point, ...], shape: tuple[int, int]) -> np.ndarray:
    return cv2.integral(area_mask(corners, shape).view(np.uint8))
