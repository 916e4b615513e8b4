"""Whether two pictures of a place differ by a thing, and not by the light."""

from enum import StrEnum
from typing import NamedTuple

import cv2
import numpy as np

from affray.detect.traces.stored import UNSEEN

STEP = 12  # grey levels by which a pixel must differ
LEAST_SHARE = 0.12  # of the place, that must differ
ENOUGH_PIXELS = 30  # however large the place
FEWEST_PIXELS = 3
NEW_PATTERN = 4.0  # grey levels of local contrast that the other picture cannot explain
ALIKE = 0.8  # correlation, with either sign: infrared may swap dark and light
DEEPEST_SHADOW = 0.33
BARE = 0.02  # a share of the brightness. Less grain than this may be noise
_LOCAL = (5, 5)
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Alteration(StrEnum):
    CAME = "Came"
    WENT = "Went"
    MOVED = "Moved or changed"
    HIDDEN = "Hidden until the end"


class Difference(NamedTuple):
    alteration: Alteration
    pixels: np.ndarray  # (h, w) bool: those of the place that differ
    inside: float  # the share of the place that has a new pattern
    around: float  # likewise, of its surroundings


def least_pixels(place: np.ndarray) -> float:
    return max(FEWEST_PIXELS, min(LEAST_SHARE * np.count_nonzero(place), ENOUGH_PIXELS))


def difference(before: np.ndarray, after: np.ndarray, place: np.ndarray) -> Difference | None:
    """The pictures show a place, which is a mask of them, and some of its surroundings."""
    seen = (before != UNSEEN) & (after != UNSEEN)
    least = least_pixels(place)
    if np.count_nonzero(seen & place) < least:
        return None
    around = seen & ~place
    old, new = _in_one_light(before, after, seen, around if around.sum() > least else seen)
    differs = np.abs(new - old) > STEP
    pattern = _new_pattern(old, new)
    pixels = differs & pattern & place
    if np.count_nonzero(pixels) < least or _is_shadow(old, new, differs, place):
        return None
    shares = [
        float((differs & pattern)[part].sum() / max(part.sum(), 1)) for part in (place, around)
    ]
    return Difference(_alteration(old, new, differs & place), pixels, *shares)


def is_another_view(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether two whole pictures differ all over, as in night mode or if the camera is turned."""
    seen = (before != UNSEEN) & (after != UNSEEN)
    if not seen.any():
        return False
    old, new = _in_one_light(before, after, seen, seen)
    return bool((np.abs(new - old) > STEP)[seen].mean() > 0.3)


def _in_one_light(
    before: np.ndarray, after: np.ndarray, seen: np.ndarray, reference: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Both as float32, each brought halfway to the other's brightness."""
    old, new = before.astype(np.float32), after.astype(np.float32)
    ratios = new[reference] / old[reference]
    gain = np.sqrt(np.partition(ratios, len(ratios) // 2)[len(ratios) // 2])
    old, new = old * gain, new / gain
    if not seen.all():
        old[~seen] = new[~seen] = old[seen].mean()
    return old, new


def _new_pattern(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Where neither picture is the other with more or less brightness and contrast."""
    means = cv2.blur(old, _LOCAL), cv2.blur(new, _LOCAL)
    spreads = [
        cv2.blur(it * it, _LOCAL) - mean**2 for it, mean in zip((old, new), means, strict=True)
    ]
    shared = cv2.blur(old * new, _LOCAL) - means[0] * means[1]
    richer, plainer = np.maximum(*spreads), np.minimum(*spreads)
    # Light does not multiply contrast by more than about three.
    explained = shared**2 / (np.maximum(plainer, richer / 9) * richer + 1)
    unlike = (explained < ALIKE**2) & (richer * (1 - explained) > NEW_PATTERN**2)
    return cv2.dilate(unlike.view(np.uint8), _NEIGHBOURS).view(bool)


def _is_shadow(old: np.ndarray, new: np.ndarray, differs: np.ndarray, place: np.ndarray) -> bool:
    """A shadow, or a patch of sun, scales what lies under it and hides nothing."""
    core = cv2.erode(differs.view(np.uint8), _NEIGHBOURS).view(bool) & place
    if np.count_nonzero(core) < 2 * FEWEST_PIXELS:
        return False
    dark, light = sorted([old[core].mean(), new[core].mean()])
    if dark < DEEPEST_SHADOW * light:
        return False
    was, now = ((it / cv2.blur(it, (3, 3)) - 1)[core] for it in (old + 1, new + 1))
    altered, grain = np.abs(now - was).mean(), np.abs(now + was).mean() / 2
    # On bare ground, only its coming from outside tells it from a plain thing.
    outside = np.count_nonzero(differs & ~place) / np.count_nonzero(differs)
    return bool((grain > BARE and altered < 0.7 * grain) or (altered < BARE and outside > 0.3))


def _alteration(old: np.ndarray, new: np.ndarray, pixels: np.ndarray) -> Alteration:
    """The outline of what differs is an edge in the picture that has the thing."""
    outline = cv2.morphologyEx(pixels.view(np.uint8), cv2.MORPH_GRADIENT, _NEIGHBOURS).view(bool)
    was, now = (
        cv2.morphologyEx(it, cv2.MORPH_GRADIENT, _NEIGHBOURS)[outline].sum() for it in (old, new)
    )
    if max(was, now) <= 1.15 * min(was, now):
        return Alteration.MOVED
    return Alteration.CAME if now > was else Alteration.WENT
