"""Cropping, brightening and enlarging a picture."""

from collections.abc import Sequence

import cv2
import numpy as np

from affray.core.errors import AffrayError
from affray.core.geometry import Box
from affray.core.treatment import MOST_ENLARGEMENT, Treatment
from affray.export.pointers import Pointer, draw_pointers
from affray.footage.index import Index

MOST_PIXELS = 64_000_000


def check_box(box: Box, index: Index) -> None:
    """One that overhangs is refused too: it was probably measured on a picture of another size."""
    named, (width, height) = ",".join(map(str, box)), index.size
    if min(box.width, box.height) <= 0:
        raise AffrayError(f"The box {named} is empty: its width and height must be 1 or more.")
    if min(box.x, box.y) < 0 or box.x + box.width > width or box.y + box.height > height:
        raise AffrayError(
            f"The box {named} goes outside the picture of {index.path.name}, "
            f"which is {width} by {height} pixels as shown."
        )


def check_treatment(treatment: Treatment, index: Index) -> None:
    if treatment.crop:
        check_box(treatment.crop, index)
    if not 1 <= treatment.enlarge <= MOST_ENLARGEMENT:
        raise AffrayError(f"A still can be enlarged from 1 to {MOST_ENLARGEMENT} times.")
    width, height = (side * treatment.enlarge for side in view_of(treatment, index.size)[2:])
    if treatment.enlarge > 1 and width * height > MOST_PIXELS:
        raise AffrayError(
            f"The still would be {width:,} by {height:,} pixels, which is too large. "
            "Crop it, or enlarge it less."
        )


def view_of(treatment: Treatment, size: tuple[int, int]) -> Box:
    """The part of a picture that a still shows."""
    return treatment.crop or Box(0, 0, *size)


def cut_out(pixels: np.ndarray, box: Box, size: tuple[int, int]) -> np.ndarray:
    """`pixels` are a whole picture at any scale, and `size` is its size as shown."""
    scale = np.divide(pixels.shape[1::-1], size)
    left, top = np.floor(box[:2] * scale).astype(int)
    right, bottom = np.ceil(np.add(box[:2], box[2:]) * scale).astype(int)
    return pixels[top:bottom, left:right]


def treat(
    pixels: np.ndarray,
    size: tuple[int, int],
    treatment: Treatment,
    pointers: Sequence[Pointer],
    number: int,
) -> np.ndarray:
    """The still of frame `number`. Pointers come last, so that they are sharp at any size."""
    view, times = view_of(treatment, size), treatment.enlarge
    pixels = cv2.LUT(cut_out(pixels, view, size), treatment.tone.table())
    method = cv2.INTER_CUBIC if treatment.smooth else cv2.INTER_NEAREST_EXACT
    pixels = cv2.resize(pixels, None, fx=times, fy=times, interpolation=method)
    return draw_pointers(pixels, pointers, number, view)
