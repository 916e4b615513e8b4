"""The fixed pieces in which a recording is scanned, stored and resumed."""

from typing import NamedTuple

import numpy as np

from affray.core.span import Span, subtract
from affray.detect.windows import plan_windows
from affray.footage.index import Index

# Chunks shorten towards the end of a recording, so that the workers finish together.
LONGEST = 45.0
SHORTEST = 10.0
_SHARE_OF_REST = 0.25
# Each chunk opens the file, which takes longer the longer an MP4 is. So hours get longer chunks.
USUAL_COUNT = 150


class Chunk(NamedTuple):
    span: Span  # the chunks of a recording tile it
    windows: np.ndarray  # (w, 2): those that start within the span
    scraps: list[Span]  # footage between gaps that is too brief for a window

    @property
    def reach(self) -> Span:
        """Its span, and as much more as its last window needs."""
        return Span(self.span.start, float(self.windows.max(initial=self.span.end)))


def plan_chunks(index: Index) -> list[Chunk]:
    """There is always at least one. Each starts at a keyframe, so little is decoded twice."""
    keys = index.times[index.keyframes.clip(0)]
    cuts, longest = [0.0], max(LONGEST, index.duration / USUAL_COUNT)
    while True:
        length = min(max((index.duration - cuts[-1]) * _SHARE_OF_REST, SHORTEST), longest)
        key = np.searchsorted(keys, cuts[-1] + length)
        if key == len(keys) or keys[key] > index.duration - SHORTEST / 2:
            break
        cuts.append(float(keys[key]))
    windows = plan_windows(index)
    groups = np.split(windows, np.searchsorted(windows[:, 0], cuts[1:]))
    taken = [*(gap.span for gap in index.gaps), *(Span(*window) for window in windows.tolist())]
    scraps = subtract([Span(0.0, index.duration)], taken)
    spans = map(Span, cuts, [*cuts[1:], index.duration])
    return [
        Chunk(span, group, [scrap for scrap in scraps if span.holds(scrap.start)])
        for span, group in zip(spans, groups, strict=True)
    ]
