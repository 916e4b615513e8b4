"""A jointed body, moved by a route over the ground and by gestures.

Lengths are in metres. In the world x runs along the street, y away from the camera and z up; in a
body's own frame they run forward, left and up. Every array has a row for each moment.
"""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from scipy.spatial.transform import Rotation

Joints = dict[str, np.ndarray]
Gesture = Mapping[str, tuple[float, float, float]]
"""Offsets for `hips`, `left hand`, `right foot` and so on. For `spine` they are angles in radians.

The three angles are its lean to the right, its lean forward and its twist.
"""

SIDES = {"left": 1, "right": -1}
ARM, LEG = 0.3, 0.45  # each of the limb's two bones
UP = np.array([0.0, 0.0, 1.0])


class Body:
    def __init__(self, times: np.ndarray, route: np.ndarray, heading: np.ndarray) -> None:
        """`route` is (n, 2) on the ground; `heading` is the angle that the body faces."""
        self._times = times
        self._ground = np.pad(route, [(0, 0), (0, 1)])
        self._facing = Rotation.from_rotvec(heading[:, None] * UP)
        self._moved: Joints = defaultdict(lambda: np.zeros((len(times), 3)))
        self._walk()

    def make(self, gesture: Gesture, start: float, rise: float, hold: float, fall: float) -> None:
        moments = np.cumsum([start, rise, hold, fall])
        share = np.interp(self._times, moments, [0, 1, 1, 0])[:, None]
        for part, shift in gesture.items():
            self._moved[part] += share**2 * (3 - 2 * share) * shift

    def joints(self) -> Joints:
        """Where each joint is in the world, as (n, 3)."""
        spine = Rotation.from_euler("XYZ", self._moved["spine"])
        hips = self._moved["hips"] + 0.945 * UP
        own = {"hips": hips, "neck": hips + spine.apply(0.5 * UP)}
        own["chin"] = hips + spine.apply([0.02, 0, 0.66])
        own["crown"] = hips + spine.apply([0.01, 0, 0.74])
        for side, sign in SIDES.items():
            shoulder = hips + spine.apply([0, 0.19 * sign, 0.49])
            hand = shoulder + [0.04, 0.03 * sign, -0.58] + self._moved[f"{side} hand"]
            elbow, hand = _bend(shoulder, hand, ARM, np.array([-1, 0.5 * sign, -0.6]))
            hip = hips + np.array([0, 0.09 * sign, 0])
            foot = self._moved[f"{side} foot"] + [0, 0.1 * sign, 0.05]
            knee, foot = _bend(hip, foot, LEG, np.array([1, 0.1 * sign, 0.3]))
            limbs = {"shoulder": shoulder, "elbow": elbow, "hand": hand, "hip": hip, "knee": knee}
            limbs |= {"foot": foot, "toe": foot + np.array([0.15, 0, -0.02])}
            own |= {f"{side} {name}": joint for name, joint in limbs.items()}
        return {name: self._ground + self._facing.apply(joint) for name, joint in own.items()}

    def _walk(self) -> None:
        """Step in whichever direction the route goes, so that a planted foot stays put."""
        velocity = self._facing.inv().apply(np.gradient(self._ground, self._times, axis=0))
        speed = np.linalg.norm(velocity, axis=1, keepdims=True)
        cadence = 0.6 + 0.25 * speed  # strides a second
        cycles = np.cumsum(cadence * np.gradient(self._times)[:, None], axis=0)
        reach = velocity / cadence / 4
        effort = np.minimum(speed, 1.0)
        for side, sign in SIDES.items():
            phase = (cycles + sign / 4) % 1
            aloft = np.maximum(2 * phase - 1, 0)  # the second half, eased at both ends
            swing = 1 - 4 * phase + 4 * aloft**2 * (3 - 2 * aloft)
            lift = 0.09 * effort * np.sin(np.pi * aloft) ** 2
            self._moved[f"{side} foot"] += reach * swing + lift * UP
            self._moved[f"{side} hand"] -= 0.45 * reach * np.cos(2 * np.pi * phase)
        self._moved["hips"] -= 0.02 * effort * (1 - np.cos(4 * np.pi * cycles)) * UP


def _bend(
    root: np.ndarray, goal: np.ndarray, bone: float, towards: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The middle joint and the end of a two-bone limb that reaches as near to `goal` as it can."""
    distance = np.linalg.norm(goal - root, axis=1, keepdims=True)
    along = (goal - root) / distance
    half = np.minimum(distance / 2, bone)
    out = towards - along * (along @ towards)[:, None]
    out /= np.linalg.norm(out, axis=1, keepdims=True)
    return root + along * half + out * np.sqrt(bone**2 - half**2), root + 2 * half * along
