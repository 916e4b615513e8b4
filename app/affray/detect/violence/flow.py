"""Optical flow through one region of a window."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from affray.motion.foreground import STILL_CAMERA, FrameChange
from affray.motion.pyramid import Pyramid
from affray.motion.regions import Square

SIDE = 64  # every region is scaled to this, so near and far figures move alike
REPEAT = 0.3  # a frame is a repeat if it changes by less than this share of what its neighbours do


class Film(NamedTuple):
    """One region cut from each frame of a window, with the optical flow between the frames."""

    frames: np.ndarray  # (t + 1, SIDE, SIDE) uint8
    flows: np.ndarray  # (t, SIDE, SIDE, 2) float32: from each frame to the next
    cameras: np.ndarray  # (t, 2, 3) float32: maps (x, y, 1) to the flow due to the camera
    seconds: np.ndarray  # (t,) float32: how long each step took, or 0 across a cut


def film(pyramids: Sequence[Pyramid], steps: Sequence[FrameChange], region: Square) -> Film:
    frames = np.stack([pyramid.cut(region, SIDE) for pyramid in pyramids])
    # A repeated frame would look like a dead stop followed by a lunge.
    changes = np.array([cv2.norm(a, b, cv2.NORM_L1) for a, b in pairwise(frames)])
    around = np.pad(changes, 1, mode="reflect")
    fresh = changes >= REPEAT * np.minimum(around[:-2], around[2:])
    frames = frames[np.r_[True, fresh]]
    times = np.array([pyramid.time for pyramid in pyramids])[np.r_[True, fresh]]
    steps = [step for step, kept in zip(steps, fresh, strict=True) if kept]

    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    dis.setFinestScale(0)
    flows = np.empty((len(steps), SIDE, SIDE, 2), np.float32)
    for flow, (before, after) in zip(flows, pairwise(frames), strict=True):
        flow[:] = dis.calc(before, after, None)  # type: ignore[call-overload]

    cameras = np.stack([step.camera for step in steps]) - STILL_CAMERA
    cameras[:, :, 2] = cameras @ (region.x, region.y, 1) * (SIDE / region.side)
    seconds = np.diff(times) * [not step.cut for step in steps]
    return Film(frames, flows, cameras, seconds.astype(np.float32))
