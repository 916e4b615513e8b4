"""Which frame each packet holds, and that frame's timestamp."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import av
import numpy as np

from affray.core.progress import Progress
from affray.footage import timing
from affray.footage.demuxer import BARE, RECORDS, Demuxer
from affray.footage.table import UNKNOWN, Table

_COUNTER_BITS = {"mpegts": 33, "mpeg": 33, "hxvs": 32}
_DECODING_STAMPS = {"avi", "asf", "hxvs", *RECORDS}  # these may stamp packets in decoding order


def stamps_in_seconds(demuxer: Demuxer, table: Table) -> np.ndarray:
    """Each row's timestamp, or NaN where it has none."""
    ticks = table.rows["stamp"]
    stamps = np.where((ticks == UNKNOWN) | (demuxer.kind in BARE), np.nan, ticks)
    if demuxer.kind in _COUNTER_BITS:
        stamps = timing.unwrap(stamps, 2.0 ** _COUNTER_BITS[demuxer.kind])
    return stamps * float(demuxer.video.time_base or 0)


def arrange(
    demuxer: Demuxer, table: Table, stamps: np.ndarray, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """The rows that are shown, in the order of showing, and the timestamp of each."""
    decoder = demuxer.video.codec_context
    shown = np.flatnonzero(~table.hidden)
    steps = np.diff(stamps[np.isfinite(stamps)])
    reordered = np.count_nonzero(steps < 0) > len(steps) / 20
    if not decoder.has_b_frames and not reordered:
        return shown, stamps[shown]
    # Stamps that were made up as the packets arrived are in that order, whatever the container.
    made_up = not table.hidden.any() and np.count_nonzero(steps < timing.CROWDED) > len(steps) / 3
    in_decoding_order = (demuxer.kind in _DECODING_STAMPS or made_up) and not reordered
    if in_decoding_order or np.isnan(stamps).any():
        order = _order_by_decoding(demuxer, table.rows["key"], progress)
        stamps = (
            stamps
            if in_decoding_order
            else _without_backward_stamps(stamps[order], table.rows["key"][order])
        )
    else:
        order = shown[timing.showing_order(stamps[shown], table.rows["key"][shown])]
        stamps = stamps[order]
    # Frames shown before the first keyframe depend on an earlier file, so they are dropped.
    start = int(np.argmax(order == 0)) if table.rows["key"][0] else 0
    return order[start:], stamps[start:]


def decode_all(demuxer: Demuxer, options: dict[str, str]) -> Iterator[tuple[int, av.VideoFrame]]:
    """Every frame that can be decoded, with its row, in the order of showing."""
    with demuxer.again() as again:
        decoder = again.video.codec_context
        decoder.thread_count, decoder.options = 1, options
        for row, packet in enumerate(chain(again.video_packets(), [None])):
            if packet:
                packet.pts, packet.dts = row, None
            with suppress(av.FFmpegError):
                yield from ((frame.pts or 0, frame) for frame in decoder.decode(packet))


def _without_backward_stamps(stamps: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Set stamps that go backwards to NaN: damage upsets the order until the next keyframe."""
    groups = np.split(stamps, np.flatnonzero(keys))
    latest = np.concatenate([np.fmax.accumulate(group) for group in groups])
    return np.where(stamps < latest, np.nan, stamps)


def _order_by_decoding(demuxer: Demuxer, keys: np.ndarray, progress: Progress) -> np.ndarray:
    """Find the order of showing by decoding, for files that reorder frames but do not say how."""
    shown: list[int] = []
    for row, _ in decode_all(demuxer, {"skip_loop_filter": "all", "skip_idct": "all"}):
        if len(shown) % 64 == 0:
            progress(row / len(keys), f"Ordering the frames of {demuxer.path.name}")
        shown.append(row)
    # A packet that gave no frame keeps its place, as a frame that cannot be read.
    places = np.arange(len(keys))
    once = np.array(list(dict.fromkeys(shown)), int)
    places[np.sort(once)] = once
    # Such packets just after a good keyframe depend on earlier frames, and are shown before it.
    for first, stop in timing.runs(~np.isin(np.arange(len(keys)), once)):
        if first and keys[first - 1] and stop < len(keys) and not keys[stop]:
            places[first - 1 : stop] = np.roll(places[first - 1 : stop], -1)
    return places
