"""The one path from a file to windows of frames, which scanning and training share."""

from collections.abc import Iterator

import numpy as np

from affray.core.span import Span
from affray.detect.windows import frames_of
from affray.footage.reader import Reader
from affray.motion.scene import Scene, Window


def observe(reader: Reader, windows: np.ndarray) -> Iterator[Window]:
    """Decode rising windows of shape (w, 2). Each is the same whichever others come with it."""
    index = reader.index
    wanted = [frames_of(index, window).tolist() for window in windows]
    lumas = reader.luma(sorted({number for numbers in wanted for number in numbers}))
    scene, newest = Scene(index.size), -1
    for span, numbers in zip(windows.tolist(), wanted, strict=True):
        if not numbers:
            continue
        scene.forget_before(numbers[0])
        while newest < numbers[-1] and (frame := next(lumas, None)):
            newest, luma = frame
            scene.add(newest, float(index.times[newest]), luma)
        if window := scene.window(Span(*span), numbers):
            yield window
