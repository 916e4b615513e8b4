"""The further recordings that reading one recording of a file brings to light."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from affray.core.errors import AffrayError
from affray.footage.demuxer import Demuxer
from affray.footage.table import Table
from affray.footage.track import Track

_LEAST_PACKETS = 2  # one is a cover picture, or a damaged header
_JOIN_SECONDS = 3.0


def channels(track: Track, table: Table, headers: np.ndarray) -> list[Track]:
    """Those of a Dahua file, if it has several. Each starts at its first keyframe."""
    numbers = np.flatnonzero(np.bincount(headers["channel"]) >= _LEAST_PACKETS).tolist()
    tracks = []
    for channel in numbers if len(numbers) > 1 else []:
        rows = table.rows[headers["channel"] == channel]
        start = track.start + int(rows["position"][rows["key"].argmax()])
        tracks.append((not rows["key"].any(), replace(track, start=start, channel=channel)))
    return [track for _, track in sorted(tracks, key=lambda pair: pair[0])]


def streams(demuxer: Demuxer, table: Table, length: float) -> list[Track]:
    """The container's other video streams. `length` is that of the one in the table."""
    own, track = table.spans[demuxer.video.index], demuxer.track
    listed = {demuxer.name_of(stream): stream for stream in demuxer.videos}
    end = table.rows["position"].max()
    tracks = []
    for name, stream in listed.items():
        span = table.spans.get(stream.index)
        if stream is demuxer.video or span is None or span.count < _LEAST_PACKETS:
            continue
        delay = None if span.start is None or own.start is None else span.start - own.start
        if name not in table.sightings or table.sightings[name].first < end:
            tracks.append(Track(track.start, track.stop, name, delay=_later(track, delay)))
    # A stream that starts far in is opened there, or FFmpeg would not list it.
    for name, seen in table.sightings.items():
        if seen.count >= _LEAST_PACKETS and (name not in listed or seen.first > end):
            later = Track(track.start + seen.first, track.stop, name, delay=None)
            tracks.append(_timed(demuxer, table, length, later, follows=seen.first > end))
    return tracks


def _timed(demuxer: Demuxer, table: Table, length: float, later: Track, *, follows: bool) -> Track:
    """Give a stream that starts later its delay, if its timestamps carry on from the first's."""
    start = table.spans[demuxer.video.index].start
    try:
        with Demuxer(demuxer.path, later, kind=demuxer.kind) as other:
            ticks, tick = other.video.start_time, other.video.time_base or Fraction()
            alike = _kind_of_picture(other) == _kind_of_picture(demuxer)
    except AffrayError:  # reading it as a recording reports why
        return later
    if ticks is None or start is None:
        return later
    delay = float(ticks * tick) - start
    if not (length - 1 if follows else 0) <= delay <= length + _JOIN_SECONDS:
        return later
    return replace(later, delay=_later(demuxer.track, delay), goes_on=follows and alike)


def _kind_of_picture(demuxer: Demuxer) -> tuple[object, ...]:
    decoder = demuxer.video.codec_context
    return decoder.name, decoder.width, decoder.height, decoder.extradata


def _later(track: Track, seconds: float | None) -> float | None:
    return None if track.delay is None or seconds is None else track.delay + seconds
