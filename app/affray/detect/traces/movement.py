"""Which cells of the picture move, slice by slice."""

from collections.abc import Sequence

import cv2
import numpy as np

from affray.detect.traces.sketch import Sketch
from affray.detect.traces.stored import Movement


def movement_in(sketches: Sequence[Sketch]) -> Movement:
    slices = []
    for sketch, following in zip(sketches, [*sketches[1:], None], strict=False):
        # Windows overlap, and the later one has the whole of the slice that they share.
        until = following.span.start - 0.01 if following else np.inf
        slices += [(span, cells) for span, cells in sketch.slices if span.start < until]
    rows, columns = slices[0][1].shape if slices else (0, 0)
    patches = [
        (number, x, y, x + width, y + height)
        for number, (_, cells) in enumerate(slices)
        for outline in cv2.findContours(cells, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        for x, y, width, height in [cv2.boundingRect(outline)]
    ]
    table = np.array(patches, np.int32).reshape(-1, 5)
    moving = np.array([cells for _, cells in slices], bool).reshape(len(slices), rows, columns)
    return Movement(
        spans=np.reshape([span for span, _ in slices], (-1, 2)),
        grid=(rows, columns),
        cells=np.packbits(moving, axis=2),
        slices=table[:, 0],
        patches=table[:, 1:].astype(np.uint8),
    )
