"""Several kinds of descriptor for each trajectory, such as HOF and MBH. Each gets its own UAM.

Many small mixtures tell fights apart much better than one mixture over everything at once. The
constant factors give the parts of a descriptor similar spreads before PCA.
"""

import numpy as np

from affray.detect.violence.cells import (
    CHANGE,
    EDGE,
    HOF,
    HOG,
    JOLT,
    LEG,
    LEGS,
    MBH_X,
    MISFIT,
    MOVING,
    SHEAR,
    SPEED,
    SQUEEZE,
    TURN,
    U,
    V,
)
from affray.detect.violence.trajectories import Trajectories

_FLOW, _BOUNDARIES = slice(HOF, MBH_X), slice(MBH_X, TURN)
_TURNS, _EDGES = slice(TURN, HOG), slice(HOG, MOVING)

# Ratios of channels, which say how something moves whatever its size and contrast.
_NUMERATORS = [JOLT, SHEAR, SQUEEZE, MISFIT, SPEED, CHANGE]
_DENOMINATORS = [SPEED, SPEED, SHEAR, CHANGE, MOVING, EDGE]
_RATIO_FACTORS = np.array([0.5, 0.5, 0.5, 0.5, 0.3, 0.3], np.float32)


def descriptors(trajectories: Trajectories) -> dict[str, np.ndarray]:
    """For each kind, an array with a row per trajectory. There must be at least one."""
    legs, places, paths, crowd, offsets = trajectories
    quarters, whole = trajectories.quarters, legs.sum(axis=1, keepdims=True)
    parts = np.concatenate([legs, quarters], axis=1)
    speed = 0.25 * np.log((whole[..., SPEED] + 0.1) / (whole[..., MOVING] + 1))

    travel, own_travel = _travel(paths), _travel(paths - crowd)
    straightness = np.linalg.norm(paths.sum(axis=1), axis=1, keepdims=True) / travel
    roughness = np.log(_travel(np.diff(paths, axis=1), 0.1) / travel)
    independence = np.log(own_travel / travel)

    def histograms(channels: slice) -> list[np.ndarray]:
        return [0.7 * _shares(legs[..., channels]), 0.7 * _shares(quarters[..., channels])]

    kinds = {
        "hof": [*histograms(_FLOW), speed],
        "mbh": [*histograms(_BOUNDARIES), speed],
        "turn": [*histograms(_TURNS), speed],
        "hog": histograms(_EDGES),
        "outline": [_shares(places[..., _EDGES])],
        "silhouette": [_shares(places[..., sum_]) for sum_ in (MOVING, SPEED, JOLT, SHEAR)],
        "path": [3 * paths / travel[..., None], 0.25 * np.log(travel), 0.5 * straightness],
        "relation": [
            1.5 * _by_leg(paths - crowd) / own_travel,
            3 * _by_leg(crowd) / (travel + own_travel),
            *(offsets, 0.4 * independence, 0.3 * np.log(travel)),
        ],
        "change": [
            *(2 * _shares(legs[..., _TURNS]), _ratios(parts + 0.02 * whole), _coherence(parts)),
            0.15 * np.log(parts[..., MOVING] + 5),
            *(2 * straightness, roughness, 0.4 * np.log(travel)),
        ],
        "directions": [
            *(_shares(whole[..., channels]) for channels in (_FLOW, _BOUNDARIES, _TURNS, _EDGES)),
            1.2 * speed,
        ],
        "manner": [
            *(_ratios(whole), 2 * _coherence(whole), 0.15 * np.log(whole[..., MOVING] + 1)),
            *(1.5 * straightness, 0.6 * roughness, 0.5 * independence, 0.5 * np.abs(offsets)),
            *(2 * _shares(whole[..., _EDGES]), _shares(legs[..., SPEED])),
            _shares(quarters[..., MOVING]),
        ],
    }
    return {kind: np.hstack([_rows(piece) for piece in pieces]) for kind, pieces in kinds.items()}


def _rows(array: np.ndarray) -> np.ndarray:
    return array.reshape(len(array), -1)


def _shares(histograms: np.ndarray) -> np.ndarray:
    """L1-normalise and take the square root, so that Euclidean distance suits histograms."""
    rows = _rows(histograms)
    return np.sqrt(rows / (rows.sum(axis=1, keepdims=True) + 1e-3))


def _ratios(sums: np.ndarray) -> np.ndarray:
    return _RATIO_FACTORS * np.log(
        (sums[..., _NUMERATORS] + 0.01) / (sums[..., _DENOMINATORS] + 0.01)
    )


def _coherence(sums: np.ndarray) -> np.ndarray:
    """1 where everything moves one way, and 0 where the motions cancel."""
    return np.hypot(sums[..., U], sums[..., V]) / (sums[..., SPEED] + 0.1)


def _travel(velocities: np.ndarray, least: float = 0.5) -> np.ndarray:
    return np.hypot(velocities[..., 0], velocities[..., 1]).sum(axis=1, keepdims=True) + least


def _by_leg(velocities: np.ndarray) -> np.ndarray:
    return _rows(velocities.reshape(-1, LEGS, LEG, 2).sum(axis=2))
