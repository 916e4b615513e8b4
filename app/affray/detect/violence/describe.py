"""The one path from pixels to vectors, which scanning and training share."""

from collections.abc import Iterator

import numpy as np

from affray.core.errors import AffrayError
from affray.core.samples import Samples
from affray.detect.violence import RECIPE
from affray.detect.violence.extractor import Extractor
from affray.detect.violence.scene import DescribedWindow, Scene
from affray.detect.windows import frames_of
from affray.footage.reader import Reader
from affray.motion.regions import MARGIN


def describe(reader: Reader, windows: np.ndarray, extractor: Extractor) -> Samples:
    """The samples of some windows. A window gives the same ones whichever others come with it."""
    return Samples.join(samples_of(*seen, extractor) for seen in observe(reader, windows))


def samples_of(window: np.ndarray, look: DescribedWindow, extractor: Extractor) -> Samples:
    if extractor.recipe != RECIPE:
        raise AffrayError("The model was trained by another version of Affray. Train it again.")
    if not look.regions:
        return Samples.empty()
    return Samples(
        spans=np.tile(window, (len(look.boxes), 1)),
        boxes=look.boxes,
        vectors=extractor.vectors(look.regions),
        views=np.tile(look.view, (len(look.boxes), 1, 1)),
    )


def observe(
    reader: Reader, windows: np.ndarray, margin: float = MARGIN
) -> Iterator[tuple[np.ndarray, DescribedWindow]]:
    """Each window in which something moves, with what it shows."""
    index = reader.index
    wanted = [frames_of(index, window).tolist() for window in windows]
    lumas = reader.luma(sorted({number for numbers in wanted for number in numbers}))
    scene, newest = Scene(index.size, margin), -1
    for window, numbers in zip(windows, wanted, strict=True):
        if not numbers:
            continue
        scene.forget_before(numbers[0])
        while newest < numbers[-1] and (frame := next(lumas, None)):
            newest, luma = frame
            scene.add(newest, float(index.times[newest]), luma)
        if look := scene.look(numbers):
            yield window, look
