"""The paths of the things that travel through a chunk."""

from collections.abc import Sequence

import numpy as np

from affray.core.span import Span, merge
from affray.detect.traces.blobs import blobs_in
from affray.detect.traces.sketch import Sketch
from affray.detect.traces.stored import Paths
from affray.detect.traces.tracker import follow
from affray.motion import TICK

EVERY = 0.35  # seconds between the points that are kept
MOST_BLOBS = 100  # in a frame. More is snow or a dense crowd, and would slow the scan


def paths_in(sketches: Sequence[Sketch]) -> Paths:
    frames, unfollowed = [], [sketch.span for sketch in sketches if sketch.shaken]
    for frame in blobs_in(sketches):
        if len(frame.blobs) <= MOST_BLOBS:
            frames.append(frame)
        else:
            unfollowed.append(Span(frame.time, frame.time + TICK))
    times = np.array([frame.time for frame in frames])
    tables = [np.zeros((0, 6))]
    for number, trail in enumerate(follow(frames)):
        seen = np.array(trail.sightings)
        when = times[seen[:, 0].astype(int)]
        kept = np.diff(when // EVERY, prepend=-1) > 0
        kept[-1] = True
        middles = seen[:, 1:3].copy()
        middles[1:-1] = (middles[:-2] + middles[1:-1] + middles[2:]) / 3
        boxes = np.hstack([middles - seen[:, 3:] / 2, middles + seen[:, 3:] / 2])
        boxes /= np.tile(sketches[0].still.shape[::-1], 2)
        tables.append(np.column_stack([np.full(len(when), number), when, boxes])[kept])
    table = np.concatenate(tables)
    numbers, boxes = table[:, 0].astype(np.int32), table[:, 2:].astype(np.float16)
    return Paths(numbers, table[:, 1], boxes, merge(unfollowed, EVERY))
