"""What the network is shown of a region, and the features that it gives back."""

from collections.abc import Iterator

import cv2
import numpy as np

from affray.footage.index import Index
from affray.footage.reader import Reader
from affray.networks import runtime
from affray.networks.catalogue import XCLIP
from affray.networks.xclip import FRAMES, SIDE

# The region is often one arm, or one of two people. The network needs to see them both whole.
WIDENING = 1.9


def features(
    reader: Reader, spans: np.ndarray, boxes: np.ndarray
) -> Iterator[tuple[int, np.ndarray]]:
    """Each row of some rising windows with its features, leaving out any that are damaged."""
    index = reader.index
    moments = (np.arange(FRAMES) + 0.5) / FRAMES
    wanted = [
        [index.frame_at(at) for at in start + (end - start) * moments] for start, end in spans
    ]
    crops: dict[int, dict[int, np.ndarray]] = {row: {} for row in range(len(spans))}
    for picture in reader.pictures(sorted({number for numbers in wanted for number in numbers})):
        pixels = picture.rgb()
        for row in [row for row in crops if picture.number in wanted[row]]:
            crops[row][picture.number] = _crop(pixels, boxes[row], index)
            if crops[row].keys() == set(wanted[row]):
                seen = crops.pop(row)
                frames = np.stack([seen[number] for number in wanted[row]])
                yield row, runtime.run(XCLIP, frames=frames)["video"].astype(np.float16)


def _crop(pixels: np.ndarray, box: np.ndarray, index: Index) -> np.ndarray:
    size = np.minimum(np.rint(box[2:] * WIDENING), index.size).astype(int).clip(1)
    x, y = np.clip(box[:2] + box[2:] / 2 - size / 2, 0, index.size - size).astype(int)
    method = cv2.INTER_AREA if size[0] > SIDE else cv2.INTER_CUBIC
    return cv2.resize(pixels[y : y + size[1], x : x + size[0]], (SIDE, SIDE), interpolation=method)
