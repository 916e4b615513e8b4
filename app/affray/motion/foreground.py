"""Finding what moves in a scene, ignoring lighting, noise and the camera's own motion."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

STILL_CAMERA = np.eye(2, 3, dtype=np.float32)
LEAST_CHANGE = 3.0  # grey levels; less is noise even in a clean picture
NOISE_MARGIN = 3.0
RESTLESS_SHARE = 0.2  # when this much of the picture changes, the camera may have moved
CUT_LIKENESS = 0.15
FEWEST_FRESH = 4  # frames a second
BOLD_CHANGE = 16  # grey levels
BODY_SHARE = 0.002  # of the picture
CLOCK_MARGIN = 0.14  # a burnt-in clock lies this near the top or the bottom


class FrameChange(NamedTuple):
    """How one overview differs from the one before."""

    change: np.ndarray  # (h, w) uint8: 0 where nothing changed, up to 255
    camera: np.ndarray  # (2, 3): where the camera's own motion takes each pixel
    cut: bool  # the two pictures are unrelated


def detail(overview: np.ndarray) -> np.ndarray:
    """The picture minus its local brightness, which removes lighting and soft shadows."""
    smooth = cv2.blur(overview, (3, 3))
    return cv2.addWeighted(smooth, 1, cv2.blur(overview, (15, 15)), -1, 128)


def compare(before: np.ndarray, after: np.ndarray) -> FrameChange:
    """Detect change between the `detail` of two overviews."""
    camera = STILL_CAMERA
    difference = cv2.absdiff(before, after)
    if cv2.norm(difference, cv2.NORM_INF) <= LEAST_CHANGE:
        return FrameChange(np.zeros_like(before), STILL_CAMERA, cut=False)
    edges = np.abs(before[::2, ::2].astype(np.int16) - 128) > LEAST_CHANGE
    restless = _share_changed(difference, edges)
    if restless > RESTLESS_SHARE:
        moved = _camera_motion(before, after)
        steadied = _steady(after, moved, before)
        steadied_difference = cv2.absdiff(before, steadied)
        if _share_changed(steadied_difference, edges) < 0.75 * restless:
            camera, difference, after = moved, steadied_difference, steadied
        if cv2.matchTemplate(before, after, cv2.TM_CCOEFF_NORMED)[0, 0] < CUT_LIKENESS:
            return FrameChange(np.zeros_like(before), STILL_CAMERA, cut=True)
    return FrameChange(_beyond_noise(difference), camera, cut=False)


def foreground(details: Sequence[np.ndarray], steps: Sequence[FrameChange]) -> np.ndarray:
    """How much of a window each pixel spends in the foreground, from 0 to 1.

    The background is the window's own median, so it adapts within seconds, needs no warm-up and
    is the same for a short file as for a long one. Change finds only the edges of a moving body;
    its difference from the background, close to that change, fills it in.
    """
    first, middle, last = details[0], details[len(details) // 2], details[-1]
    background = np.maximum(np.minimum(first, middle), np.minimum(np.maximum(first, middle), last))
    still = all(step.camera is STILL_CAMERA and not step.cut for step in steps)
    total = np.zeros(background.shape, np.float32)
    for picture, step in zip(details, steps, strict=False):
        moving = step.change
        if not cv2.hasNonZero(moving):
            continue
        if still:
            nearby = cv2.dilate(moving, np.ones((3, 3), np.uint8))
            body = _beyond_noise(cv2.absdiff(picture, background))
            moving = np.maximum(moving, np.minimum(nearby, body))
        cv2.accumulate(moving, total)
    return total / (255 * len(steps))


def is_choppy(details: Sequence[np.ndarray], steps: Sequence[FrameChange], seconds: float) -> bool:
    """Whether frames are repeated so often that too few a second show anything new."""
    areas = np.array([cv2.sumElems(step.change)[0] for step in steps])
    fresh = np.flatnonzero(areas > 0.15 * areas.max()).tolist()
    if not 2 <= len(fresh) < FEWEST_FRESH * seconds or np.diff(fresh).min() < 3:
        return False
    # Ignore bursts that are faint, as at a keyframe, or cover few pixels, as a clock does.
    bold = [np.mean(cv2.absdiff(details[at], details[at + 1]) > BOLD_CHANGE) for at in fresh]
    if np.median(bold) < BODY_SHARE:
        return False
    # A blinking light always changes the same place.
    anywhere = np.max([steps[number].change for number in fresh], axis=0)
    return bool(anywhere.sum() > 1.3 * areas.max())


def without_margins(picture: np.ndarray) -> np.ndarray:
    """The rows in which a recorder seldom writes."""
    margin = round(CLOCK_MARGIN * len(picture))
    return picture[margin:-margin]


def _beyond_noise(difference: np.ndarray) -> np.ndarray:
    """A soft mask, full at twice the level that noise reaches."""
    counts = np.bincount(difference[::4, ::4].ravel())
    noise = np.searchsorted(counts.cumsum(), counts.sum() / 2)
    floor = min(max(LEAST_CHANGE, NOISE_MARGIN * float(noise)), 4 * LEAST_CHANGE)
    return cv2.addWeighted(difference, 255 / floor, difference, 0, -255)


def _share_changed(difference: np.ndarray, edges: np.ndarray) -> float:
    changed = edges & (difference[::2, ::2] > LEAST_CHANGE)
    return int(np.count_nonzero(changed)) / max(int(np.count_nonzero(edges)), 1)


def _camera_motion(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The shift, turn and zoom that most of a grid of points agree on."""
    height, width = before.shape
    grid = np.meshgrid(np.linspace(8, width - 8, 10), np.linspace(8, height - 8, 7))
    points = np.stack(grid, axis=-1).reshape(-1, 2).astype(np.float32)
    moved, status, _ = cv2.calcOpticalFlowPyrLK(
        before, after, points, points.copy(), winSize=(15, 15), minEigThreshold=1e-3
    )
    found = status.ravel() > 0
    if found.sum() < 8:
        return STILL_CAMERA
    camera, _ = cv2.estimateAffinePartial2D(points[found], moved[found], ransacReprojThreshold=0.7)
    return STILL_CAMERA if camera is None else camera.astype(np.float32)


def _steady(after: np.ndarray, camera: np.ndarray, before: np.ndarray) -> np.ndarray:
    """`after` as seen from where the camera was. What has left the picture counts as unchanged."""
    return cv2.warpAffine(
        after,
        camera,
        after.shape[::-1],
        dst=before.copy(),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_TRANSPARENT,
    )
