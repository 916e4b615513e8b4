"""Augmentation: clips altered to look as if other cameras had recorded them.

Violent and ordinary clips are altered alike, so that an alteration says nothing about the label.
"""

from collections.abc import Callable, Iterable, Iterator

import cv2
import numpy as np

from affray.footage.index import Index, Overrides, read_index
from affray.footage.reader import Reader

Effect = Callable[[np.ndarray, float], np.ndarray]
"""Takes a luma plane and its time, and returns the altered plane."""


class AlteredReader(Reader):
    """Reads a clip through some effects, and perhaps at a lower frame rate."""

    def __init__(self, index: Index, effects: list[Effect], hold: float = 0.0) -> None:
        super().__init__(index)
        self._effects, self._hold = effects, hold

    def luma(self, numbers: Iterable[int]) -> Iterator[tuple[int, np.ndarray]]:
        last = -np.inf
        for number, luma in super().luma(numbers):
            time = float(self.index.times[number])
            if time >= last + self._hold:
                for effect in self._effects:
                    luma = effect(luma, time)
                last = time
                yield number, luma


def alter(index: Index, rng: np.random.Generator) -> AlteredReader:
    """The clip at another pace, shape and sharpness, with some nuisances drawn by chance."""
    stretch, pace = np.exp(rng.uniform(-0.17, 0.17, 2))
    aspect = float(np.clip(stretch * index.size[0] / index.size[1], 0.1, 10))
    index = read_index(index.path, Overrides(aspect=aspect, rate=float(pace * index.rate)))
    chances = {lighting: 0.15, rain: 0.1, shake: 0.1, burnt_in_clock: 0.3, compression: 0.5}
    nuisances = [make(rng) for make, chance in chances.items() if rng.random() < chance]
    return AlteredReader(index, [shrink(rng), *nuisances], hold=0.16 * (rng.random() < 0.15))


def shrink(rng: np.random.Generator) -> Effect:
    lines = rng.choice([200, 300, 400, 540, 720])

    def effect(luma: np.ndarray, time: float) -> np.ndarray:
        scale = min(1.0, lines / len(luma))
        smooth = cv2.blur(luma, (2, 2)) if scale < 0.6 else luma
        return cv2.resize(smooth, None, fx=scale, fy=scale)

    return effect


def lighting(rng: np.random.Generator) -> Effect:
    """A light that switches on and off."""
    gain, period = rng.uniform(0.4, 0.8), rng.uniform(1.5, 6)
    return lambda luma, time: cv2.convertScaleAbs(luma, alpha=gain if time % period > 1 else 1)


def rain(rng: np.random.Generator) -> Effect:
    drops, slant = rng.integers(30, 200), rng.uniform(-0.3, 0.3)
    length, glare = rng.uniform(0.02, 0.08), rng.uniform(0.1, 0.3)

    def effect(luma: np.ndarray, time: float) -> np.ndarray:
        tops = rng.random((drops, 1, 2)) * luma.shape[::-1]
        streaks = tops + np.array([(0, 0), (slant, 1)]) * length * len(luma)
        layer = cv2.polylines(np.zeros_like(luma), list(streaks.astype(np.int32)), False, (255,))
        return cv2.addWeighted(luma, 1, layer, glare, 0)

    return effect


def shake(rng: np.random.Generator) -> Effect:
    reach = rng.uniform(0.002, 0.012)

    def effect(luma: np.ndarray, time: float) -> np.ndarray:
        shift = np.column_stack([np.eye(2), rng.normal(0, reach * len(luma), 2)])
        return cv2.warpAffine(luma, shift, luma.shape[::-1], borderMode=cv2.BORDER_REPLICATE)

    return effect


def burnt_in_clock(rng: np.random.Generator) -> Effect:
    """A clock drawn on the picture. It counts seconds, or frames and so changes constantly."""
    x, y, size = rng.uniform(0.02, 0.6), rng.choice([0.08, 0.95]), rng.uniform(0.5, 1.2) / 480
    start, rate, font = rng.integers(99_999), rng.choice([1, 25, 30, 100]), int(rng.integers(3))

    def effect(luma: np.ndarray, time: float) -> np.ndarray:
        count, scale = int(start + time * rate), size * len(luma)
        text = f"12:{count // 3600 % 60:02}:{count // 60 % 60:02}:{count % 60:02}"
        corner, luma = (int(x * luma.shape[1]), int(y * len(luma))), luma.copy()
        for shade, stroke in [(0, 3 * scale + 1), (255, 1.5 * scale)]:
            cv2.putText(luma, text, corner, font, scale, (shade,), max(1, int(stroke)))
        return luma

    return effect


def compression(rng: np.random.Generator) -> Effect:
    settings = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(15, 50))]

    def effect(luma: np.ndarray, time: float) -> np.ndarray:
        packed = cv2.imencode(".jpg", luma, settings)[1]
        return np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE))

    return effect
