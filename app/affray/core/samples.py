"""What a scan keeps of a recording: a row for each region of each window."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Samples:
    """Rows in order of time. A window in which nothing moves has none."""

    spans: np.ndarray  # (n, 2) float64: the window's start and end
    boxes: np.ndarray  # (n, 4) int32: the region, in pixels as shown
    vectors: np.ndarray  # (n, d) float16: what the classifier reads
    views: np.ndarray  # (n, 12, 16) uint8: a tiny picture of the scene, to tell cameras apart

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(**{name: array[rows] for name, array in self.arrays().items()})

    def arrays(self) -> dict[str, np.ndarray]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def empty(cls) -> Self:
        return cls(
            np.empty((0, 2)),
            np.empty((0, 4), np.int32),
            np.empty((0, 0), np.float16),
            np.empty((0, 12, 16), np.uint8),
        )

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        filled = [part.arrays().values() for part in parts if len(part)]
        return cls(*map(np.concatenate, zip(*filled, strict=True))) if filled else cls.empty()
