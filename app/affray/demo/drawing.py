"""The street and its figures, as a camera on a pole sees them.

Every surface has a texture that moves with it, since optical flow sees nothing in flat colour.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np

from affray.demo.body import SIDES, Joints

Colour = tuple[int, int, int]

SIZE = (640, 360)
_EYE = np.array([0.0, -7.5, 4.2])
_TILT = np.radians(20)
_AXES = np.array(
    [[1, 0, 0], [0, -np.sin(_TILT), -np.cos(_TILT)], [0, np.cos(_TILT), -np.sin(_TILT)]]
)
_FOCAL = 720  # pixels
_WALL = 4.6  # metres behind the middle of the pavement
_COATS = [(60, 120, 90), (205, 170, 70), (190, 55, 50), (50, 95, 185)]
_TROUSERS = [(45, 50, 70), (70, 60, 50), (40, 40, 45), (75, 85, 110)]


class Bone(NamedTuple):
    start: str
    end: str
    radius: float
    skin: np.ndarray  # (h, w, 4) float32: colour times opacity, and opacity


@dataclass(frozen=True)
class Figure:
    joints: Joints  # each (n, 3): x and y in the picture, and pixels a metre
    shadows: np.ndarray  # (n, 3), with the same columns as a joint
    bones: list[Bone]

    @classmethod
    def dressed(cls, joints: Joints, outfit: int, random: np.random.Generator) -> Self:
        coat, trousers, flesh = _COATS[outfit], _TROUSERS[outfit], (215, 170, 140)
        parts = [("hips", "neck", 0.165, coat), ("chin", "crown", 0.1, flesh)]
        for side in SIDES:
            parts += [
                (f"{side} {start}", f"{side} {end}", radius, colour)
                for start, end, radius, colour in [
                    ("shoulder", "elbow", 0.062, coat),
                    ("elbow", "hand", 0.05, flesh),
                    ("hip", "knee", 0.092, trousers),
                    ("knee", "foot", 0.068, trousers),
                    ("foot", "toe", 0.05, (30, 28, 28)),
                ]
            ]
        return cls(
            {name: _project(joint) for name, joint in joints.items()},
            _project(joints["hips"] * [1, 1, 0]),
            [Bone(*part[:3], _skin(part[3], random)) for part in parts],
        )


def street(random: np.random.Generator) -> np.ndarray:
    """The empty scene: paving, a kerb, and a wall with shop windows."""
    picture = np.full((SIZE[1], SIZE[0], 3), 70, np.uint8)
    for x in np.arange(-9, 9, 0.75):
        for y in np.arange(-1.4, _WALL, 0.75):
            slab = [(x, y, 0), (x + 0.72, y, 0), (x + 0.72, y + 0.72, 0), (x, y + 0.72, 0)]
            _fill(picture, slab, np.array([150, 147, 140]) + random.normal(0, 5))
    _panel(picture, -10, 0, 20, 5, (110, 100, 92))
    for row, z in enumerate(np.arange(0, 4, 0.2)):
        for x in np.arange(-9 + row % 2 * 0.25, 9, 0.5):
            _panel(picture, x, z, 0.47, 0.17, np.array([140, 92, 76]) + random.normal(0, 7))
    for x in (-5.6, -1.9, 3.2):
        _panel(picture, x, 0.7, 2.4, 1.6, (210, 205, 195))
        _panel(picture, x + 0.08, 0.78, 2.24, 1.44, (62, 82, 100))
    _panel(picture, 1.3, 0, 1.05, 2.2, (48, 66, 58))
    grain = random.normal(0, 3, (*picture.shape[:2], 1))
    picture = np.clip(picture + grain, 0, 255).astype(np.uint8)
    label = "SYNTHETIC DEMO SCENE"
    cv2.putText(picture, label, (10, 350), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 1)
    return picture


def draw(background: np.ndarray, figures: list[Figure], number: int) -> np.ndarray:
    """Frame `number`: shadows first, then every bone from the farthest to the nearest."""
    shade = background.copy()
    for figure in figures:
        x, y, scale = figure.shadows[number]
        cv2.ellipse(shade, ((x, y), (0.8 * scale, 0.26 * scale), 0), (0, 0, 0), -1, cv2.LINE_AA)
    picture = cv2.addWeighted(background, 0.75, shade, 0.25, 0)
    placed = [
        (figure.joints[bone.start][number], figure.joints[bone.end][number], bone)
        for figure in figures
        for bone in figure.bones
    ]
    for start, end, bone in sorted(placed, key=lambda each: each[0][2] + each[1][2]):
        _paint(picture, start[:2], end[:2], bone.radius * start[2], bone.skin)
    return picture


def _project(points: np.ndarray) -> np.ndarray:
    right, down, ahead = _AXES @ (points - _EYE).T
    scale = _FOCAL / ahead
    return np.column_stack([SIZE[0] / 2 + right * scale, SIZE[1] / 2 + down * scale, scale])


def _fill(picture: np.ndarray, corners: list, colour: np.ndarray | Colour) -> None:
    sixteenths = np.round(_project(np.array(corners))[:, :2] * 16).astype(np.int32)
    cv2.fillConvexPoly(picture, sixteenths, [float(part) for part in colour], cv2.LINE_AA, 4)


def _panel(
    picture: np.ndarray,
    x: float,
    z: float,
    width: float,
    height: float,
    colour: np.ndarray | Colour,
) -> None:
    corners = [(x, z), (x + width, z), (x + width, z + height), (x, z + height)]
    _fill(picture, [(along, _WALL, up) for along, up in corners], colour)


def _skin(colour: Colour, random: np.random.Generator) -> np.ndarray:
    """A rounded, shaded limb lying on its side, with folds."""
    across, along = np.meshgrid(np.linspace(-1, 1, 16), np.linspace(-1, 1, 40), indexing="ij")
    inside = 1 - across**2 - along**6
    folds = cv2.resize(random.normal(1, 0.13, (5, 10)), (40, 16), interpolation=cv2.INTER_CUBIC)
    light = (0.6 + 0.4 * np.sqrt(inside.clip(0))) * folds
    opacity = (inside * 4).clip(0, 1)[..., None]
    shaded = (light[..., None] * colour).clip(0, 255)
    return np.dstack([shaded * opacity, opacity]).astype(np.float32)


def _paint(
    picture: np.ndarray, start: np.ndarray, end: np.ndarray, radius: float, skin: np.ndarray
) -> None:
    left, top = np.maximum(np.minimum(start, end) - 2 * radius, 0).astype(int)
    right, bottom = np.maximum(np.maximum(start, end) + 2 * radius, 0).astype(int)
    patch = picture[top:bottom, left:right]
    if not patch.size:
        return
    length = np.hypot(*(end - start))
    along = (end - start) / length
    height, width, _ = skin.shape
    axes = np.column_stack(
        [along * (length + 1.8 * radius) / width, along[::-1] * [-1, 1] * 2.4 * radius / height]
    )
    origin = (start + end) / 2 - (left, top) - axes @ [(width - 1) / 2, (height - 1) / 2]
    limb = cv2.warpAffine(skin, np.column_stack([axes, origin]), patch.shape[1::-1])
    patch[:] = patch * (1 - limb[..., 3:]) + limb[..., :3]
