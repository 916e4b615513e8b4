"""Reading through a file once, to make the index of a recording in it."""

from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np

from affray.core.coverage import State, Stretch
from affray.core.errors import AffrayError
from affray.core.progress import Progress, part, silent
from affray.core.span import Span
from affray.footage import damage, dav, diagnosis, ending, further, layout, multiplex, timing
from affray.footage.clock import Piece, RecorderClock, clock_from_dates, clock_from_name
from affray.footage.demuxer import RECORDS, Demuxer
from affray.footage.frame_index import ROUNDING, Index
from affray.footage.frames import ASSUMED_RATE, Timed, time_frames
from affray.footage.identity import Identity
from affray.footage.probe import NO_OVERRIDES, Format, Overrides, probe
from affray.footage.table import Table, read_table
from affray.footage.track import FIRST, Track

__all__ = ["NO_OVERRIDES", "Index", "Overrides", "read_index", "read_numbered"]

MAX_SECONDS = 366 * 86_400.0
_SOUND_APART = 10.0  # seconds between its stamps and the picture's, at both ends
_SKIPPED_BYTES = 1 << 16  # before the first keyframe's record: fewer are a header, or a scrap


def read_index(
    path: Path,
    overrides: Overrides = NO_OVERRIDES,
    progress: Progress = silent,
    track: Track = FIRST,
) -> Index:
    """Raises `AffrayError` if no picture can be had from the recording."""
    path = path.absolute()
    identity = Identity.of(path)
    located, following = layout.split(path, track, part(progress, 0.0, 0.05))
    located, kind = layout.find_records(path, located)
    index, turns = _read(path, identity, overrides, located, kind, part(progress, 0.05, 0.95))
    if (track.stream, track.channel, track.view) != (None, None, None):
        index = replace(index, further=())  # the recording that led here has listed them
    elif following:
        index = replace(index, further=(*index.further, following))
    if turns or multiplex.takes_turns_later(index):
        index = _one_view(index, part(progress, 0.95, 1.0))
    if located.start - track.start > _SKIPPED_BYTES:
        note = (
            f"The {(located.start - track.start) // 1024:,} KB before the first keyframe hold no "
            "picture that can be decoded. They may be an index, or damaged video."
        )
        index = replace(index, notes=(*index.notes, note))
    identity.confirm(path)
    return index


def read_numbered(path: Path, number: int, progress: Progress = silent) -> Index:
    """The index of one of a file's recordings, by its number in a scan."""
    tracks, read = [FIRST], 0
    while read < len(tracks) < number:
        try:
            tracks += read_index(path, NO_OVERRIDES, progress, tracks[read]).further
        except AffrayError:
            if not read:
                raise
        read += 1
    if number > len(tracks):
        raise diagnosis.no_recording(path, number, len(tracks))
    return read_index(path, NO_OVERRIDES, progress, replace(tracks[number - 1], number=number))


def _read(
    path: Path,
    identity: Identity,
    overrides: Overrides,
    track: Track,
    kind: str | None,
    progress: Progress,
) -> tuple[Index, bool]:
    """The index of one stream or channel, and whether several cameras take turns in it."""
    with Demuxer(path, track, kind=kind) as demuxer:
        stated, frames = probe(demuxer)
        turns = multiplex.takes_turns(frames)
    with demuxer.again() as demuxer:
        table, headers = read_table(demuxer, part(progress, 0.0, 0.9)), None
        if demuxer.kind == "dhav":
            step = part(progress, 0.9, 0.92)
            headers = dav.read_headers(demuxer.content, table.rows["position"], step, path.name)
            if channels := further.channels(track, table, headers):
                index, turns = _read(path, identity, overrides, channels[0], "dhav", progress)
                return replace(index, further=tuple(channels[1:])), turns
        timed = time_frames(demuxer, table, stated, headers, part(progress, 0.92, 1.0))
        return _index(demuxer, identity, overrides, stated, table, timed), turns


def _index(
    demuxer: Demuxer,
    identity: Identity,
    overrides: Overrides,
    stated: Format,
    table: Table,
    timed: Timed,
) -> Index:
    times, length = timed.times, _end(timed.times, stated.rate)
    holes = np.union1d(
        damage.before_holes(demuxer, table, times), damage.after_losses(table, times)
    )
    mid_frame = ending.ends_mid_frame(demuxer, table)
    table.broken[-1] |= mid_frame
    missing = ending.missing_end(demuxer, table, length, mid_frame=mid_frame)
    times = timing.at_rate(times, overrides.rate) if overrides.rate else times
    end = _end(times, overrides.rate or stated.rate)
    if end + missing > MAX_SECONDS:
        raise diagnosis.too_long(demuxer.path, "a year")
    has_sound = demuxer.sound is not None and demuxer.sound.index in table.spans
    sound_start, sound_notes = _sound_start(demuxer, table, timed)
    index = Index(
        path=demuxer.path,
        identity=identity,
        format=stated if has_sound else replace(stated, sound=None),
        overrides=overrides,
        rows=table.rows,
        times=times,
        duration=round(end + missing, 6),
        timing="overridden" if overrides.rate else timed.timing,
        clock=clock_from_dates(times, timed.dates)
        or _delayed(clock_from_name(demuxer.path), demuxer.track.delay),
        gaps=timing.sparse_stretches(times, end),
        cut_short=missing > 0,
        drifts_little=_drifts_little(stated, table),
        track=demuxer.track,
        further=tuple(further.streams(demuxer, table, length)),
        notes=(*(() if overrides.rate else timed.notes), *sound_notes),
        palettes=tuple(table.palettes),
        sound_start=sound_start,
    )
    return _with_losses(index, [*_lost(index, table.broken, holes), Span(end, index.duration)], end)


def _with_losses(index: Index, lost: list[Span], end: float) -> Index:
    index = index.with_gaps(Stretch(*span, State.UNREADABLE) for span in lost)
    gaps = [gap for gap in index.gaps if not timing.is_brief_slowdown(gap, end)]
    return replace(index, gaps=gaps)


def _one_view(whole: Index, progress: Progress) -> Index:
    """The index of one of the cameras that take turns in a stream."""
    lost = [gap.span for gap in whole.gaps if gap.state is State.UNREADABLE]
    usable = np.zeros(len(whole.rows), bool)
    usable[whole.row_of] = np.searchsorted(np.ravel(lost), whole.times, side="right") % 2 == 0
    with whole.open() as demuxer:
        views = multiplex.sort_views(demuxer, usable, progress)
    if views.max() < 1:
        return whole
    view = whole.track.view or 0
    own = np.flatnonzero(views[whole.row_of] == view)
    start, rows = float(whole.times[own[0]]), whole.rows.copy()
    rows["number"] = -1
    rows["number"][whole.row_of[own]] = np.arange(len(own))
    times = (whole.times[own] - start).round(6)
    end = _end(times, None)
    duration = round(max([end, *(span.end - start for span in lost)]), 6)
    others = [replace(whole.track, view=other) for other in range(1, views.max() + 1)]
    note = "Several cameras take turns in the file. Each picture went to the one it looks like."
    index = replace(
        whole,
        rows=rows,
        times=times,
        duration=duration,
        clock=_delayed(whole.clock, start),
        gaps=timing.sparse_stretches(times, end),
        track=replace(whole.track, view=view),
        further=(*others, *whole.further) if whole.track.view is None else (),
        notes=(*whole.notes, note),
        sound_start=whole.sound_start and whole.sound_start + start,
    )
    shifted = [Span(round(span.start - start, 6), round(span.end - start, 6)) for span in lost]
    return _with_losses(index, [*shifted, Span(end, duration)], end)


def _delayed(clock: RecorderClock | None, seconds: float | None) -> RecorderClock | None:
    """The clock of a recording that starts later than the one that `clock` is of."""
    if clock is None or seconds is None:
        return None
    (_, start), *later = clock.pieces
    pieces = [Piece(0.0, start + timedelta(seconds=round(seconds, 3)))]
    return replace(clock, pieces=(*pieces, *(Piece(time - seconds, it) for time, it in later)))


def _sound_start(demuxer: Demuxer, table: Table, timed: Timed) -> tuple[float | None, list[str]]:
    """`Index.sound_start`, and a warning if the sound is lost or may be out of step."""
    if demuxer.sound is None or demuxer.sound.index not in table.spans:
        lost = any(stream.index in table.spans for stream in demuxer.container.streams.audio)
        return None, ["The file's sound cannot be decoded, so clips of it have none."] * lost
    sound, video = table.spans[demuxer.sound.index], table.spans[demuxer.video.index]
    if demuxer.kind in RECORDS or sound.steady_start is None or video.steady_start is None:
        return None, []
    offsets = np.array([sound.steady_start - video.steady_start, sound.end - video.end])
    if (offsets > _SOUND_APART).all() or (offsets < -_SOUND_APART).all():
        note = (
            "The sound's timestamps are far from the picture's. The two are taken to start "
            "together, and may be out of step."
        )
        return sound.steady_start, [note]
    return None if timed.timing == "timestamps" else video.steady_start, []


def _end(times: np.ndarray, rate: float | None) -> float:
    """When the last frame ends, assuming that it lasts as long as those just before it."""
    steps = np.diff(times[-6:])
    last = np.median(steps) if len(steps) else 1 / (rate or ASSUMED_RATE)
    return round(float(times[-1] + last), 6)


def _lost(index: Index, broken: np.ndarray, holes: np.ndarray) -> list[Span]:
    """The spans lost to broken packets and holes, and any frames before the first keyframe."""
    bad = np.union1d(np.flatnonzero(broken), holes)
    # Between two keyframes, only the first and the last bad packet affect the span that is lost.
    groups = np.searchsorted(index.key_rows, bad, side="right")
    edges = np.diff(groups, prepend=-1).astype(bool) | np.diff(groups, append=-1).astype(bool)
    lost = []
    for row in [*bad[edges], *([0] if index.key_rows[0] else [])]:
        if span := index.spoiled_by(row):
            # Time that is skipped just before or within the damage is part of it.
            start = _start_of_skip(index, span.start) if row in holes else span.start
            lost.append(Span(start, index.next_time(span.end - 2 * ROUNDING)))
    return lost


def _start_of_skip(index: Index, time: float) -> float:
    number = index.frame_at(time)
    near = index.times[max(number - damage.NEAR, 0) : number + 1]
    skips = near[:-1][np.diff(near) > 1.5 / index.rate]
    return round(float(skips[0]) + 1 / index.rate, 6) if len(skips) else time


def _drifts_little(stated: Format, table: Table) -> bool:
    """Whether decoding without the deblocking filter changes the picture only slightly.

    That holds if the picture is large, so that blocks are relatively small, and keyframes are
    frequent, since each one clears the error that has built up.
    """
    longest = np.diff(np.flatnonzero(table.rows["key"]), append=len(table.rows)).max()
    return min(stated.stored_size) >= 720 and bool(longest <= 160)
