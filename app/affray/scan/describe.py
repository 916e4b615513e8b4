"""The one path from pixels to vectors, which scanning and training share."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from affray.core.errors import AffrayError
from affray.core.samples import Samples
from affray.footage.reader import Reader
from affray.model.extractor import Descriptors, Extractor
from affray.motion import RECIPE
from affray.motion.scene import Scene
from affray.scan.windows import frames_of

Lumas = Iterable[tuple[int, np.ndarray]]


class Observation(NamedTuple):
    """One window in which something moves."""

    span: np.ndarray  # (2,)
    view: np.ndarray  # (12, 16)
    boxes: list[np.ndarray]
    regions: list[Descriptors]

    def samples(self, extractor: Extractor) -> Samples:
        return Samples(
            spans=np.tile(self.span, (len(self.boxes), 1)),
            boxes=np.array(self.boxes, np.int32),
            vectors=extractor.vectors(self.regions),
            views=np.tile(self.view, (len(self.boxes), 1, 1)),
        )


def describe(reader: Reader, windows: np.ndarray, extractor: Extractor) -> Samples:
    """The samples of some windows. A window gives the same ones whichever others come with it."""
    if extractor.recipe != RECIPE:
        raise AffrayError("The model was trained by another version of Affray. Train it again.")
    return Samples.join(seen.samples(extractor) for seen in observe(reader, windows))


def observe(reader: Reader, windows: np.ndarray) -> Iterator[Observation]:
    index = reader.index
    wanted = [frames_of(index, window) for window in windows]
    lumas = iter(reader.luma(np.unique(np.concatenate([[], *wanted])).astype(int).tolist()))
    scene, newest = Scene(index.size), -1
    for window, numbers in zip(windows, wanted, strict=True):
        if len(numbers) == 0:
            continue
        scene.forget_before(numbers[0])
        while newest < numbers[-1] and (frame := next(lumas, None)):
            newest, luma = frame
            scene.add(newest, float(index.times[newest]), luma)
        if found := scene.look(numbers.tolist()):
            view = cv2.resize(scene.overview(numbers.tolist()), (16, 12), interpolation=cv2.INTER_AREA)
            yield Observation(window, view, *map(list, zip(*found, strict=True)))
