"""How a person or vehicle looks: its colours from top to bottom, and its build.

A figure is first shrunk until its face is about ten pixels across. Nothing here is fitted.
"""

from collections.abc import Sequence
from enum import StrEnum

import cv2
import numpy as np

from affray.networks.objects import ObjectKind


class ColourName(StrEnum):
    BLACK = "black"
    GREY = "grey"
    WHITE = "white"
    RED = "red"
    ORANGE = "orange"
    YELLOW = "yellow"
    GREEN = "green"
    BLUE = "blue"
    PURPLE = "purple"
    PINK = "pink"
    BROWN = "brown"


WIDTH, HEIGHT = 24, 64
_BANDS = 8
# The centres of the bins. Most clothes are dark and dull, so they lie closer together there.
_LIGHTNESSES = np.linspace(0, 10, 12) ** 2
_TINTS = np.array([-45, -18, -6, 0, 6, 18, 45])
_BINS = len(_LIGHTNESSES) + len(_TINTS) ** 2
_STANDS_OUT = 8.0  # from the background, in CIELAB: well above the noise of video
_SCENERY = 0.15  # of its box. A walker fills about half
_BUILD_WEIGHT = 0.1  # a stride or a turn changes the outline too, so it only settles close calls
_GARMENTS = {  # the rows of the upper and the lower one
    ObjectKind.PERSON: (slice(11, 32), slice(35, 57)),
    ObjectKind.VEHICLE: (slice(10, 54), slice(10, 54)),
}
_HUES = {  # where each ends, in degrees
    15: ColourName.RED,
    42: ColourName.ORANGE,
    72: ColourName.YELLOW,
    175: ColourName.GREEN,
    260: ColourName.BLUE,
    305: ColourName.PURPLE,
    335: ColourName.PINK,
    360: ColourName.RED,
}

LOOK = np.dtype(
    [
        ("bands", "u1", (_BANDS, _BINS)),  # the square roots of histograms, times 255
        ("build", "<f2"),  # the logarithm of its mean width over its height
        ("colours", "<f2", (2, len(ColourName))),  # their shares of the upper and lower garment
        ("detail", "<f2"),  # from 0 for a speck, to 1 for a figure that is large enough
        ("scenery", "?"),  # the place looks the same without it: it may be a bollard
    ]
)


def cut_out(rgb: np.ndarray, box: Sequence[int]) -> np.ndarray:
    x, y, width, height = box
    method = cv2.INTER_AREA if height > HEIGHT else cv2.INTER_LINEAR
    return cv2.resize(rgb[y : y + height, x : x + width], (WIDTH, HEIGHT), interpolation=method)


def describe(
    figure: np.ndarray, empty: Sequence[np.ndarray], kind: ObjectKind, size: Sequence[int]
) -> np.ndarray:
    """The LOOK of a `cut_out` from a box of some `size`.

    `empty` are of the same place at moments when nobody was there.
    """
    lab = to_lab(figure)
    outline = np.ones((HEIGHT, WIDTH))
    if empty:
        difference = np.linalg.norm(lab - to_lab(np.median(empty, axis=0)), axis=2)
        outline = np.clip(difference / _STANDS_OUT - 0.5, 0.02, 1.0)
    spread = 0.5 if kind is ObjectKind.PERSON else 1.0
    weights = outline * np.exp(-0.5 * (np.linspace(-1, 1, WIDTH) / spread) ** 2)
    named = name_colours(figure) * weights[..., None]
    colours = [named[rows].sum(axis=(0, 1)) / weights[rows].sum() for rows in _GARMENTS[kind]]
    bands = np.rint(255 * np.sqrt(_histograms(lab, weights)))
    filled, (width, height) = outline.mean(), size
    build, detail = np.log(filled * width / height), min(max(size) / HEIGHT, 1.0)
    return np.array((bands, build, colours, detail, filled < _SCENERY), LOOK)


def likeness(looks: np.ndarray, other: np.ndarray) -> float:
    """Of two sets of LOOKs, each of one figure: 1 if they are the same, and less if not."""
    own, others = (
        _shares(np.square(it["bands"], dtype=float).sum(axis=0)) for it in (looks, other)
    )
    stouter = np.median(looks["build"].astype(float)) - np.median(other["build"].astype(float))
    return float(np.sqrt(own * others).sum(axis=1).mean() * np.exp(-_BUILD_WEIGHT * stouter**2))


def likenesses(looks: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Of each of some LOOKs to each of some others, by colour alone."""
    own, other = (it["bands"].reshape(len(it), _BANDS * _BINS) / 255 for it in (looks, others))
    return own @ other.T / _BANDS


def name_colours(rgb: np.ndarray) -> np.ndarray:
    """For each pixel, whether each `ColourName` may be its colour."""
    hue, saturation, value = cv2.split(cv2.cvtColor(rgb / np.float32(255), cv2.COLOR_RGB2HSV))
    place = list(ColourName).index
    by_hue = np.array([place(it) for it in _HUES.values()])[np.searchsorted(list(_HUES), hue)]
    dull = (saturation < 0.2) | (saturation * value < 0.09)
    red, orange, yellow = (
        by_hue == place(it) for it in (ColourName.RED, ColourName.ORANGE, ColourName.YELLOW)
    )
    rules = {  # the first that applies
        ColourName.BLACK: (value < 0.16) | (dull & (value < 0.27)),
        ColourName.WHITE: dull & (value > 0.75),
        ColourName.GREY: dull,
        ColourName.BROWN: (orange & ((value < 0.65) | (saturation < 0.5)))
        | (yellow & (value < 0.4)),
        ColourName.PINK: red & (saturation < 0.5) & (value > 0.7),
    }
    likeliest = np.select(list(rules.values()), [place(it) for it in rules], by_hue)
    names = np.eye(len(ColourName), dtype=bool)[likeliest]
    # Haze turns black to grey, and so does shade to white.
    names[..., place(ColourName.BLACK)] |= dull & (value < 0.42)
    names[..., place(ColourName.WHITE)] |= dull & (value > 0.62)
    return names


def to_lab(rgb: np.ndarray) -> np.ndarray:
    return cv2.cvtColor((rgb / 255).astype(np.float32), cv2.COLOR_RGB2Lab)


def _histograms(lab: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each band, one of lightness and one of tint, which together add up to 1."""
    lightness, a, b = lab.reshape(_BANDS, -1, 3).transpose(2, 0, 1)
    weights = weights.reshape(_BANDS, -1, 1)
    lights = (_binned(lightness, _LIGHTNESSES) * weights).sum(axis=1)
    tints = (_binned(a, _TINTS) * weights).transpose(0, 2, 1) @ _binned(b, _TINTS)
    return _shares(np.hstack([lights, tints.reshape(_BANDS, -1)]))


def _binned(values: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Each value is shared between the two nearest bins, so a slight change of light is slight."""
    bins = np.arange(len(centres))
    return (1 - np.abs(np.interp(values, centres, bins)[..., None] - bins)).clip(0)


def _shares(amounts: np.ndarray) -> np.ndarray:
    return amounts / amounts.sum(axis=-1, keepdims=True)
