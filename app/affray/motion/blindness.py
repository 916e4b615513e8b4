"""Whether a picture shows too little for anyone to judge. Dim footage that shows a scene passes."""

import cv2
import numpy as np

from affray.core.coverage import Cause

# Contrast is in grey levels, from the darkest part of a picture to the brightest.
BLANK = 4.0
LEAST_CONTRAST = 14.0  # the darkest footage in which a person can be made out has 15
IN_GOOD_LIGHT = 1.8  # a picture that is not dark needs this many times as much
DARK = 48.0  # mean grey level
LEAST_SHARPNESS = 0.33  # fine detail over coarse; real footage has 0.45 or more
FAINTEST_SHAPE = 1.5  # grey levels; light that seeps through a cover has no shapes
TEXT_EDGE = 14.0  # grey levels
TEXT_HEIGHT = 0.3  # of the picture: the most that one block of text or a logo takes
TEXT_SHARE = 0.55  # of the rows, for all of them together
TEXT_MARGIN = 0.22  # text over a live picture lies this near the top or the bottom


def blindness(picture: np.ndarray) -> Cause | None:
    """For a float32 overview. Text on it, such as a clock, is no sign that the camera can see."""
    smooth = cv2.GaussianBlur(picture, (0, 0), 2)
    fine = cv2.absdiff(picture, smooth)
    text = _rows_of_text(fine)
    if text is None:
        return None
    if _contrast(picture[~text]) <= BLANK:
        return Cause.NO_PICTURE
    margin = round(TEXT_MARGIN * len(text))
    text[margin:-margin] = False
    scene = picture[~text]
    needed = 1.0 if scene.mean() < DARK else IN_GOOD_LIGHT
    if _contrast(scene) < needed * LEAST_CONTRAST:
        return Cause.LOW_CONTRAST
    coarse = cv2.absdiff(smooth, cv2.blur(smooth, (21, 21)))
    clear = ~_widened(text, 10)
    edges, shapes = (np.percentile(each[clear, ::2], 99.5) for each in (fine, coarse))
    if shapes < needed * FAINTEST_SHAPE:
        return Cause.NO_PICTURE
    return Cause.BLURRED if edges < LEAST_SHARPNESS * shapes else None


def _contrast(rows: np.ndarray) -> float:
    return float(np.ptp(np.percentile(rows[:, ::2], [0.5, 99.5])))


def _widened(rows: np.ndarray, by: int) -> np.ndarray:
    return np.convolve(rows, np.ones(2 * by + 1), "same") > 0


def _rows_of_text(fine: np.ndarray) -> np.ndarray | None:
    """The rows that have bold edges. None if those are too widespread to be text."""
    bold = (fine.max(axis=1) > TEXT_EDGE).astype(np.uint8)
    if bold.mean() > TEXT_SHARE:
        return None
    joined = cv2.morphologyEx(bold, cv2.MORPH_CLOSE, np.ones((5, 1), np.uint8)).ravel()
    ends = np.flatnonzero(np.diff(joined, prepend=0, append=0))
    text = _widened(joined, 6)  # smoothing spreads it
    tallest = (ends[1::2] - ends[::2]).max(initial=0)
    return text if tallest <= TEXT_HEIGHT * len(fine) and text.mean() < 0.8 else None
