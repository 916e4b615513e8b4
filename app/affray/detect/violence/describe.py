"""From a window to its moving regions and their descriptors."""

from typing import NamedTuple

import numpy as np

from affray.core.span import Span
from affray.detect.violence.flow import Film, film
from affray.motion.regions import MARGIN, find_regions
from affray.motion.scene import Window

FEWEST_TRAJECTORIES = 5


class DescribedWindow(NamedTuple):
    span: Span
    view: np.ndarray  # a tiny picture of the scene
    boxes: np.ndarray  # (n, 4) int32, in pixels as shown
    regions: list[dict[str, np.ndarray]]  # the descriptors of each box


def describe(window: Window, margin: float = MARGIN) -> DescribedWindow:
    view, window = window.view, window.brightened
    boxes, regions = [], []
    fineness = window.pyramids[0].fineness
    for square in [] if window.motionless else find_regions(window.foreground, fineness, margin):
        if described := _describe(film(window.pyramids, window.changes, square)):
            boxes.append((*square, square.side))
            regions.append(described)
    shown = window.as_shown(np.reshape(boxes, (-1, 4)))
    return DescribedWindow(window.span, view, shown, regions)


def _describe(region: Film) -> dict[str, np.ndarray] | None:
    # Numba takes a second to load, which a scan of a still scene can do without.
    from affray.detect.violence.descriptors import descriptors
    from affray.detect.violence.trajectories import trace

    trajectories = trace(region)
    return descriptors(trajectories) if len(trajectories.paths) >= FEWEST_TRAJECTORIES else None
