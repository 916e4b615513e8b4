"""Finding the person or vehicle that was clicked."""

from typing import NamedTuple

import numpy as np

from affray.core.errors import AffrayError
from affray.core.geometry import Box
from affray.core.progress import Progress, silent
from affray.core.timecode import format_time
from affray.review.session import Review
from affray.search.people.appearances import follow
from affray.search.people.queries import Click, LikenessMatcher
from affray.search.people.sightings import look_through

_AROUND = 3  # seconds either side of a click, in which the figure is seen from more sides
_REACH = 0.75  # from a box's middle, in its widths or heights: a click may be a little outside


class Clicked(NamedTuple):
    matcher: LikenessMatcher
    box: Box


def find_clicked(review: Review, click: Click, progress: Progress = silent) -> Clicked:
    """Of several figures under the click, the one whose middle is nearest."""
    index = review.index(click.recording)
    number = index.frame_on_show(click.time)
    around = {index.frame_at(click.time + step) for step in range(-_AROUND, _AROUND + 1)}
    reading = review.case.recording(click.recording).reading
    [batch] = look_through(reading, index, [sorted(around | {number})], progress)
    if number not in batch:
        raise AffrayError(f"{index.name} is damaged at {format_time(click.time)}.")
    frame = batch[number]
    boxes = frame.sightings["box"]
    offsets = np.abs((boxes[:, :2] - (click.x, click.y)) / boxes[:, 2:] + 0.5).max(axis=1)
    if not (offsets < _REACH).any():
        raise AffrayError(
            "No person or vehicle was found where you clicked. "
            "Try a moment when they are larger, and clear of others."
        )
    box = Box(*boxes[offsets.argmin()].tolist())
    own = next(it for it in follow(batch.values()) if (frame.time, box) in it.trail)
    looks = own.sightings["look"][own.clearest]
    return Clicked(LikenessMatcher(own.kind, looks, frame.in_colour), box)
