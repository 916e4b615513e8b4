"""From the table of packets to frames: their order, their times and their dates."""

from typing import Literal, NamedTuple

import numpy as np

from affray.core.progress import Progress
from affray.footage import damage, dav, order, repair, timing, xiongmai
from affray.footage.demuxer import XIONGMAI, Demuxer
from affray.footage.probe import Format
from affray.footage.table import Table

ASSUMED_RATE = 25.0

Timing = Literal["timestamps", "evened timestamps", "stated rate", "assumed", "overridden"]


class Timed(NamedTuple):
    times: np.ndarray  # of each frame
    dates: np.ndarray  # likewise, in seconds since 1970; NaN where the stream has none
    timing: Timing
    notes: list[str]  # warnings


def time_frames(
    demuxer: Demuxer, table: Table, stated: Format, headers: np.ndarray | None, progress: Progress
) -> Timed:
    """Number the table's rows, and time the frames. `headers` are those of a Dahua file."""
    rate = stated.rate or ASSUMED_RATE
    if headers is not None:
        stamps, dates = dav.times_of(headers, rate)
    elif demuxer.kind == XIONGMAI:
        lost = damage.frames_lost_after(table, records=True)
        stamps, dates = xiongmai.read_times(demuxer.content, table.rows, lost, rate)
    else:
        stamps = order.stamps_in_seconds(demuxer, table)
        dates = np.broadcast_to(np.nan, len(stamps))
    shown, stamps = order.arrange(demuxer, table, stamps, progress)
    table.rows["number"][shown] = np.arange(len(shown))
    if not table.rows["key"].any():  # probing decoded a picture, so decoding can start at row 0
        table.rows["key"][0] = True
    known = stamps[np.isfinite(stamps)]
    if len(known) and (len(stamps) == 1 or known.min() < known.max()):
        return _from_stamps(stamps, dates[shown], stated)
    intervals = 1 + damage.frames_lost_after(table)[shown]
    times = ((np.cumsum(intervals) - intervals) / rate).round(6)
    return Timed(times, dates[shown], "stated rate" if stated.rate else "assumed", [])


def _from_stamps(stamps: np.ndarray, dates: np.ndarray, stated: Format) -> Timed:
    interval, own_rate = 1 / (stated.rate or ASSUMED_RATE), stated.codec_rate
    stamps, wild = repair.without_wild_ends(stamps)
    stamps, done = repair.spread(timing.filled(stamps, interval), 1 / (own_rate or ASSUMED_RATE))
    notes = {
        "The timestamp of the first or last frame is far from the rest, and is ignored. "
        "That frame may be from another time.": wild,
        "Frames were stamped as they arrived, several at once, and are spread out evenly. "
        "Their times may be out by a second or two.": done == "spread",
        f"The file's timestamps are impossibly close, so the {own_rate or 0:g} frames a second "
        "that the codec states are used. If it plays too fast or too slowly, set its frame "
        "rate.": done == "retimed" and own_rate,
    }
    retimed: Timing = "stated rate" if own_rate else "assumed"
    return Timed(
        times=timing.to_times(stamps, interval),
        dates=dates,
        timing=retimed if done == "retimed" else "evened timestamps" if done else "timestamps",
        notes=[note for note, applies in notes.items() if applies],
    )
