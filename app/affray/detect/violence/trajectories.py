"""Short trajectories through a film, and the motion around each."""

from typing import NamedTuple

import numpy as np

from affray.detect.violence.cells import (
    AROUND,
    CELL,
    CHANNELS,
    HOF,
    HOG,
    LEG,
    LEGS,
    MBH_X,
    MBH_Y,
    MOVING,
    SPEED,
    TURN,
    U,
    V,
    follow,
    sum_cells,
)
from affray.detect.violence.flow import Film
from affray.motion import TICK

MOST_SEEDS = 48  # for each tick at which trajectories start
LEAST_MOVING = 0.25  # the share of a cell that must move for a trajectory to start there

_EIGHT = np.arange(8)
_FLIP_X, _FLIP_Y = (4 - _EIGHT) % 8, -_EIGHT % 8
_MIRRORED = np.concatenate(
    [
        *(HOF + _FLIP_X, MBH_X + _FLIP_Y, MBH_Y + _FLIP_X, TURN + _FLIP_Y, HOG + _FLIP_X[:4] % 4),
        np.arange(MOVING, CHANNELS),
    ]
)


class Trajectories(NamedTuple):
    """Trajectories that head left are mirrored, since direction says nothing about violence."""

    legs: np.ndarray  # (n, LEGS, CHANNELS): the cells around each, summed by time
    places: np.ndarray  # (n, AROUND, AROUND, CHANNELS): the same cells, summed by place
    paths: np.ndarray  # (n, ticks, 2): its velocity
    crowd: np.ndarray  # (n, ticks, 2): the mean velocity of all that moves in the region
    offsets: np.ndarray  # (n, 2): its start, from the middle of the action, in half regions

    @property
    def quarters(self) -> np.ndarray:
        """`places` summed into four quadrants, of shape (n, 4, CHANNELS)."""
        half = AROUND // 2
        rows = self.places[:, ::half] + self.places[:, 1::half]
        return (rows[:, :, ::half] + rows[:, :, 1::half]).reshape(-1, 4, CHANNELS)


def trace(film: Film) -> Trajectories:
    rates = np.divide(TICK, film.seconds, out=np.zeros_like(film.seconds), where=film.seconds > 0)
    cells = sum_cells(film.frames, film.flows, film.cameras, rates)
    # At a low frame rate one step covers several ticks, so all trajectories last equally long.
    ends = np.cumsum(np.where(rates > 0, film.seconds, TICK))
    step_at = np.searchsorted(ends[:-1], np.arange(TICK / 2, ends[-1] + TICK / 5, TICK))
    seeds = _seeds(cells[..., MOVING][step_at])
    legs, places, paths = follow(cells, film.flows, film.cameras, rates, step_at, seeds)

    totals = cells[..., MOVING:].sum(axis=(1, 2))
    means = totals[:, [U - MOVING, V - MOVING]] / (totals[:, :1] + 1)
    crowd = means[step_at.take(seeds[:, :1] + np.arange(LEG * LEGS), mode="clip")]
    action = cells[..., SPEED].sum(axis=0) + 1e-3
    middle = (np.indices(action.shape) * action).sum(axis=(1, 2)) / action.sum()
    offsets = ((seeds[:, 1:] - middle)[:, ::-1] / (len(action) / 2)).astype(np.float32)

    left = paths[..., 0].sum(axis=1) < 0
    legs[left] = legs[left].take(_MIRRORED, axis=-1)
    places[left] = places[left, :, ::-1].take(_MIRRORED, axis=-1)
    for across in (legs[..., U], places[..., U], paths[..., 0], crowd[..., 0], offsets[..., 0]):
        across[left] *= -1
    return Trajectories(legs, places, paths, crowd, offsets)


def _seeds(moving: np.ndarray) -> np.ndarray:
    """Rows of (tick, row, column), spread evenly over what moves as each leg starts."""
    seeds = []
    for tick in range(0, max(len(moving) - LEG * LEGS, 0) + 1, LEG):
        found = np.argwhere(moving[tick : tick + 2].sum(axis=0) > 2 * LEAST_MOVING * CELL**2)
        if len(found) > MOST_SEEDS:
            found = found[np.arange(MOST_SEEDS) * len(found) // MOST_SEEDS]
        seeds.append(np.column_stack([np.full(len(found), tick), found]))
    return np.ascontiguousarray(np.concatenate(seeds))
