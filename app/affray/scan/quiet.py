"""A quick guess at whether anything happens in a stretch. It only sets the order of a scan."""

from collections.abc import Iterator
from itertools import pairwise

import cv2
import numpy as np

from affray.core.span import Span
from affray.footage.index import Index
from affray.footage.picture import Picture
from affray.footage.reader import Reader
from affray.motion.foreground import without_margins
from affray.motion.pyramid import Pyramid

INTERVAL = 3.5  # seconds; keyframes that are closer than this are passed over
CHANGE = 12  # grey levels; noise and coding make keyframes differ by less
BURST = 2.0  # times the bytes of a usual second


def seems_quiet(reader: Reader, span: Span) -> bool:
    """Whether the packets are even and the keyframes alike. A busy stretch costs two keyframes."""
    if _has_burst(reader.index, span):
        return False
    alike = False
    for before, after in pairwise(_sketches(reader, span)):
        if before is None or after is None or cv2.norm(before, after, cv2.NORM_INF) > CHANGE:
            return False
        alike = True
    return alike


def _has_burst(index: Index, span: Span) -> bool:
    frames = index.frames_in(span)
    rows = index.rows[index.row_of[frames.start : frames.stop]]
    sizes = np.where(rows["key"], 0, rows["size"] - rows["filler"])
    seconds = np.convolve(np.append(sizes, 0), np.ones(max(round(index.rate), 1)), "same")
    return bool(seconds.max() > BURST * np.median(seconds))


def _sketches(reader: Reader, span: Span) -> Iterator[np.ndarray | None]:
    """Small, smooth pictures of the keyframes around a span. None for one that is damaged."""
    index, due = reader.index, 0.0
    first, last = (index.key_before(index.frame_at(time)) for time in span)
    for key in range(first, last + 1):
        time = index.times[max(index.keyframes[key], 0)]
        if time >= due or key == last:
            due, picture = time + INTERVAL, reader.keyframe(key)
            yield _sketch(picture) if picture else None


def _sketch(picture: Picture) -> np.ndarray:
    overview = Pyramid(picture.time, picture.luma(), picture.shape.size).overview
    return without_margins(cv2.blur(overview, (3, 3)))
