"""Telling movement that is seen as it happens from a picture that jumps between two frames."""

import cv2
import numpy as np

from affray.core.sight import GRID, Jump
from affray.motion.foreground import BOLD_CHANGE, without_margins
from affray.motion.scene import Window

FEWEST_PIXELS = 25  # of the overview: half of the smallest figure
NOISE_MARGIN = 12.0  # times the mean difference between two frames
JUMP = 4.0  # times the change in the two steps on either side


def movement_and_jumps(window: Window) -> tuple[bool, list[Jump]]:
    """Whether anything bold moves from frame to frame, and the lone steps that change much."""
    if window.motionless and not any(step.cut for step in window.changes):
        return False, []
    masks = list(map(_bold_change, window.details, window.details[1:]))
    areas = np.array([cv2.countNonZero(mask) for mask in masks])
    bold, lone = areas >= FEWEST_PIXELS, _stand_out(areas)
    # Faint movement is bold now and then, by chance.
    faint = [
        np.inf if step.cut else cv2.sumElems(without_margins(step.change))[0]
        for step in window.changes
    ]
    # The first and last steps lack a neighbour here, and have both in the next window.
    steps = np.flatnonzero((bold & lone & _stand_out(np.array(faint)))[1:-1]) + 1
    jumps = [Jump(window.pyramids[step + 1].time, _cells(masks[step])) for step in steps]
    return bool((bold & ~lone).sum() > 1), jumps


def _stand_out(amounts: np.ndarray) -> np.ndarray:
    around = np.pad(amounts, 2)
    return amounts > JUMP * np.max([around[:-4], around[1:-3], around[3:-1], around[4:]], axis=0)


def _bold_change(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    difference = cv2.absdiff(without_margins(before), without_margins(after))
    floor = np.clip(NOISE_MARGIN * cv2.mean(difference)[0], BOLD_CHANGE, 2 * BOLD_CHANGE)
    return cv2.threshold(difference, float(floor), 255, cv2.THRESH_BINARY)[1]


def _cells(mask: np.ndarray) -> bytes:
    return np.packbits(cv2.resize(mask, GRID, interpolation=cv2.INTER_AREA) > 25).tobytes()
