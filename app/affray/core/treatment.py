"""The plain operations that may be done to a still. None of them invents detail."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from affray.core.geometry import Box

MOST_ENLARGEMENT = 16


class Tone(NamedTuple):
    """Each runs from -100 to 100."""

    brightness: int = 0
    contrast: int = 0

    @property
    def gamma(self) -> float:
        """Brightness is a gamma curve, which lifts the shadows without clipping the highlights."""
        return 3 ** (self.brightness / 100)

    @property
    def gain(self) -> float:
        return 3 ** (self.contrast / 100)

    def table(self) -> np.ndarray:
        """The level at which to show each of the 256 levels."""
        levels = np.linspace(0, 1, 256) ** (1 / self.gamma)
        levels = 0.5 + (levels - 0.5) * self.gain
        return np.round(levels.clip(0, 1) * 255).astype(np.uint8)


AS_RECORDED = Tone()


@dataclass(frozen=True)
class Treatment:
    """Done in the order of its fields."""

    crop: Box | None = None
    tone: Tone = AS_RECORDED
    enlarge: int = 1
    smooth: bool = False  # interpolate, instead of repeating each pixel

    def steps(self) -> list[str]:
        """Each operation, in enough detail for someone else to repeat it."""
        steps, times, tone = [], self.enlarge, self.tone
        if crop := self.crop:
            steps.append(f"Cropped to {crop.width} × {crop.height} pixels from {crop.x}, {crop.y}")
        if tone.brightness:
            steps.append(f"Brightness {tone.brightness:+}: gamma {tone.gamma:.3f}")
        if tone.contrast:
            steps.append(f"Contrast {tone.contrast:+}: levels × {tone.gain:.3f} about mid-grey")
        if times > 1:
            how = "bicubic interpolation" if self.smooth else "repeating each pixel"
            steps.append(f"Enlarged {times} times by {how}")
        return steps

    def summary(self) -> list[str]:
        """A word or two for each operation."""
        done = {
            "cropped": self.crop,
            "levels adjusted": self.tone != AS_RECORDED,
            f"enlarged ×{self.enlarge}": self.enlarge > 1,
        }
        return [words for words, applies in done.items() if applies]


UNTOUCHED = Treatment()
