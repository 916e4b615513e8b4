"""Finding the people and vehicles in a picture."""

from dataclasses import dataclass
from enum import StrEnum

import cv2
import numpy as np

from affray.networks import detr, runtime
from affray.networks.catalogue import DETR


class ObjectKind(StrEnum):
    PERSON = "person"
    VEHICLE = "vehicle"


# By their numbers in COCO. A vehicle is a bicycle, car, motorcycle, bus or lorry.
_CLASSES = {ObjectKind.PERSON: [1], ObjectKind.VEHICLE: [2, 3, 4, 6, 8]}
PIXELS = 480 * 360


@dataclass(frozen=True)
class FoundObject:
    kind: ObjectKind
    score: float  # from 0 to 1
    box: tuple[float, float, float, float]  # x, y, width and height, in pixels and in the picture


def find_objects(rgb: np.ndarray, least: float = 0.7, pixels: int = PIXELS) -> list[FoundObject]:
    """Those in a uint8 picture of shape (height, width, 3) that score over `least`, best first.

    The network sees it scaled to about `pixels`: more find smaller figures, and take longer in
    proportion. A small or crowded figure may get several boxes.
    Threads may call this at once. Raises `NetworkUnavailable` without DETR.
    """
    size = np.array(rgb.shape[1::-1])
    scale = np.sqrt(pixels / size.prod())
    width, height = (max(1, round(side * scale / detr.STRIDE)) * detr.STRIDE for side in size)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    picture = cv2.resize(rgb, (width, height), interpolation=method)
    outputs = runtime.run(DETR, picture=picture[None], positions=detr.positions(height, width))
    centres, sides = np.split(outputs["boxes"][0], 2, axis=1)
    near, far = ((centres + way * sides / 2).clip(0, 1) * size for way in (-1, 1))
    boxes = np.hstack([near, far - near])
    found = []
    for kind, classes in _CLASSES.items():
        scores = outputs["chances"][0][:, classes].sum(axis=1)
        for row in np.flatnonzero(scores > least):
            found.append(FoundObject(kind, float(scores[row]), tuple(boxes[row].tolist())))
    return sorted(found, key=lambda it: -it.score)
