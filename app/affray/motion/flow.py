"""Optical flow through one part of a window, less the camera's own motion."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from affray.motion.foreground import STILL_CAMERA, Step
from affray.motion.picture import Picture, Size


class Film(NamedTuple):
    """A part of the picture through a window, at half the size that the flow was measured at."""

    frames: np.ndarray  # (t + 1, h, w) uint8
    flows: np.ndarray  # (t, h, w, 2) float32: from each frame to the next
    cameras: np.ndarray  # (t, 2, 3) float32: the camera's share of that flow, at (x, y, 1)
    seconds: np.ndarray  # (t,) float32: how long each step took, or 0 across a cut


def film(pictures: Sequence[Picture], steps: Sequence[Step], box: np.ndarray, size: Size) -> Film:
    """Follow the part in `box` (overview pixels), scaled to `size`, through the pictures."""
    half = (size[0] // 2, size[1] // 2)
    frames = np.stack([picture.cut(box, half) for picture in pictures])
    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    dis.setFinestScale(0)
    flows = np.stack([dis.calc(a, b, None) for a, b in zip(frames, frames[1:], strict=False)])
    scale = half[0] / box[2]
    drift = np.stack([step.camera for step in steps]) - STILL_CAMERA
    drift[:, :, 2] = (drift[:, :, 2] + drift[:, :, :2] @ box[:2]) * scale
    seconds = np.diff([picture.time for picture in pictures]) * [not step.cut for step in steps]
    return Film(frames, flows, drift, seconds.astype(np.float32))
