"""The index of a recording: every frame's time, so that a time always maps to the same frame."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

import numpy as np

from affray.core.coverage import State, Stretch, cover
from affray.core.errors import AffrayError
from affray.core.progress import Progress, part, silent
from affray.core.span import Span
from affray.core.timecode import format_time
from affray.footage import damage, dav, diagnosis, ending, order, timing
from affray.footage.clock import RecorderClock, clock_from_dates, clock_from_name, doubt_about_name
from affray.footage.demuxer import BARE, Demuxer
from affray.footage.identity import Identity
from affray.footage.picture import Shape
from affray.footage.probe import NO_OVERRIDES, Format, Overrides, probe
from affray.footage.table import Table, read_table

__all__ = ["NO_OVERRIDES", "Index", "Overrides", "read_index"]

ASSUMED_RATE = 25.0
MAX_SECONDS = 366 * 86_400.0
_ROUNDING = 0.000_501  # so that a time rounded to the millisecond still finds its frame
_GAPS = {State.TOO_POOR, State.NOT_RECORDED, State.UNREADABLE}

Timing = Literal["timestamps", "stated rate", "assumed", "overridden"]


@dataclass(frozen=True, eq=False)
class Index:
    """Frames are numbered from 0 in the order of showing, and rows in the order of decoding."""

    path: Path
    identity: Identity
    format: Format
    overrides: Overrides
    rows: np.ndarray  # table.ROW: one for each packet
    times: np.ndarray  # float64, rising: one for each frame
    duration: float
    timing: Timing  # where the times come from
    clock: RecorderClock | None
    gaps: list[Stretch]  # unreadable, not_recorded and too_poor, in order and apart
    cut_short: bool
    drifts_little: bool  # whether it is safe to decode without the deblocking filter

    @property
    def shape(self) -> Shape:
        return self.format.shape(self.overrides)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height as shown."""
        return self.shape.size

    @cached_property
    def rate(self) -> float:
        """The usual number of frames a second."""
        steps = np.diff(self.times, append=self.duration)
        return float(1 / steps[steps <= 1.5 * np.median(steps)].mean())

    @cached_property
    def key_rows(self) -> np.ndarray:
        """The rows at which decoding can start."""
        return np.flatnonzero(self.rows["key"])

    @cached_property
    def keyframes(self) -> np.ndarray:
        """The number of the frame in each of `key_rows`; -1 for one before the first frame."""
        return np.maximum.accumulate(self.rows["number"][self.key_rows])

    @cached_property
    def row_of(self) -> np.ndarray:
        """The row that holds each frame."""
        shown = np.flatnonzero(self.rows["number"] >= 0)
        rows = np.empty(len(self.times), np.int32)
        rows[self.rows["number"][shown]] = shown
        return rows

    @property
    def problem(self) -> str | None:
        """Why part of the recording cannot be read."""
        lost = [gap.span for gap in self.gaps if gap.state is State.UNREADABLE]
        causes = []
        if self.cut_short:
            causes.append(
                f"The file is cut short: nothing can be read after {format_time(lost.pop().start)}."
                " Copy or export it again."
            )
        if lost:
            listed = ", ".join(" to ".join(map(format_time, span)) for span in lost[:3])
            more = f" and in {len(lost) - 3} more places" if len(lost) > 3 else ""
            causes.insert(0, f"The video is damaged, and cannot be read from {listed}{more}.")
        return " ".join(causes) or None

    @property
    def warnings(self) -> list[str]:
        """Reasons why the readable part may be analysed poorly or timed wrongly."""
        poor = sum(gap.span.length for gap in self.gaps if gap.state is State.TOO_POOR)
        notes = {
            f"The file states no timing, so {ASSUMED_RATE:g} frames a second is assumed. "
            "If it plays too fast or too slowly, set its frame rate.": self.timing == "assumed",
            f"The frame rate is overridden: {self.overrides.rate or 0:g} frames a second, "
            "in place of the file's own timing.": self.timing == "overridden",
            f"{format_time(poor, millis=False)} has too few frames a second to be judged, "
            "and has to be watched.": poor > 0,
            f"The file holds {self.format.video_streams} video streams, and only the largest is "
            "read. Export each camera to a file of its own.": self.format.video_streams > 1,
            "The file has no timestamps, so times after the damage are estimates.": (
                self.timing != "timestamps" and self.format.container in BARE and bool(self.problem)
            ),
            "The recorder's clock jumps.": self.clock is not None and len(self.clock.pieces) > 1,
        }
        if self.clock is None and (doubt := doubt_about_name(self.path)):
            notes[doubt] = True
        return [note for note, applies in notes.items() if applies]

    def frame_at(self, time: float) -> int:
        """The last frame at or before a time, or the first frame."""
        return max(int(np.searchsorted(self.times, time + _ROUNDING, side="right")) - 1, 0)

    def frame_on_show(self, time: float) -> int:
        """As `frame_at`, but refuse a time at which there is no picture."""
        if not 0 <= time < self.duration:
            raise AffrayError(
                f"{format_time(time)} is outside {self.path.name}, "
                f"which ends at {format_time(self.duration)}."
            )
        gap = self.gap_at(time)
        if gap and gap.state is not State.TOO_POOR:
            what = "is damaged" if gap.state is State.UNREADABLE else "recorded nothing"
            raise AffrayError(
                f"{self.path.name} {what} from {format_time(gap.start)} to {format_time(gap.end)}."
            )
        return self.frame_at(time)

    def frames_in(self, span: Span) -> range:
        """The frames that are on show at some moment of a span."""
        stop = int(np.searchsorted(self.times, span.end - _ROUNDING))
        first = self.frame_at(span.start)
        gap = self.gap_at(span.start)
        over = span.start >= self.duration or (gap and gap.state is State.NOT_RECORDED)
        return range(first + bool(over), stop)

    def span_of(self, frames: range) -> Span:
        """From when the first of some frames appears, until the last one is no longer on show."""
        end = float(self.times[frames.stop]) if frames.stop < len(self.times) else self.duration
        last = float(self.times[frames.stop - 1])
        ends = (gap.start for gap in self.gaps if last < gap.start < end)
        return Span(float(self.times[frames.start]), next(ends, end))

    def gap_at(self, time: float) -> Stretch | None:
        return next((gap for gap in self.gaps if gap.span.holds(time + _ROUNDING)), None)

    def key_before(self, number: int) -> int:
        """Which of `keyframes` decoding must start at to reach a frame."""
        return max(int(np.searchsorted(self.keyframes, number, side="right")) - 1, 0)

    def spoiled_by(self, row: int) -> Span | None:
        """The stretch that is lost if a packet cannot be decoded: up to the next keyframe."""
        key = int(np.searchsorted(self.key_rows, row, side="right"))
        stop_row = self.key_rows[key] if key < len(self.key_rows) else None
        numbers = self.rows["number"][row:stop_row]
        if key and 0 <= numbers[0] < self.keyframes[key - 1]:
            key -= 1  # it is shown before the keyframe that it follows, and spoils nothing after
        stop = int(self.keyframes[key]) if key < len(self.keyframes) else len(self.times)
        frames = range(int(numbers[numbers >= 0].min(initial=stop)), stop)
        return self.span_of(frames) if frames else None

    def with_gaps(self, coverage: Iterable[Stretch]) -> Self:
        """A copy of this index, with any further gaps found while reading the recording."""
        known = cover(self.duration, [*self.gaps, *coverage])
        return replace(self, gaps=[stretch for stretch in known if stretch.state in _GAPS])

    def excerpt(self, span: Span) -> Self:
        """A small index that can read one span. It keeps the times, but numbers frames afresh."""
        key = max(self.key_before(self.frame_at(span.start)) - 2, 0)
        after = self.key_before(self.frame_at(span.end)) + 2
        stop = self.key_rows[after] if after < len(self.key_rows) else None
        rows = self.rows[self.key_rows[key] if key else 0 : stop].copy()
        first = int(self.keyframes[key]) if key else 0
        rows["number"] = (rows["number"] - max(first, 0)).clip(-1)
        times = self.times[max(first, 0) :][: rows["number"].max() + 1]
        gaps = [gap for gap in self.gaps if gap.end > times[0] and gap.start <= times[-1]]
        return replace(self, rows=rows, times=times, gaps=gaps, duration=self.next_time(times[-1]))

    def next_time(self, time: float) -> float:
        """When the next frame comes, or else the recording ends."""
        after = self.frame_at(time) + 1
        return float(self.times[after]) if after < len(self.times) else self.duration


def read_index(
    path: Path, overrides: Overrides = NO_OVERRIDES, progress: Progress = silent
) -> Index:
    """Read through a file once. Raises `AffrayError` if no picture can be had from it."""
    path = path.absolute()
    identity = Identity.of(path)
    with Demuxer(path) as demuxer:
        stated, _ = probe(demuxer)
    with Demuxer(path, kind=stated.container) as demuxer:
        table = read_table(demuxer, part(progress, 0.0, 0.9))
        stated = stated if table.has_sound else replace(stated, sound=None)
        times, origin, dates = _time_frames(demuxer, table, stated, part(progress, 0.9, 1.0))
        holes = damage.before_holes(demuxer, table, times)
        missing = ending.missing_end(demuxer, table, _end(times, stated.rate))
    identity.confirm(path)
    if overrides.rate:
        times, origin = timing.at_rate(times, overrides.rate), "overridden"
    end = _end(times, overrides.rate or stated.rate)
    if end + missing > MAX_SECONDS:
        raise diagnosis.too_long(path, "a year")
    index = Index(
        path=path,
        identity=identity,
        format=stated,
        overrides=overrides,
        rows=table.rows,
        times=times,
        duration=round(end + missing, 6),
        timing=origin,
        clock=clock_from_dates(times, dates) or clock_from_name(path),
        gaps=timing.sparse_stretches(times, end),
        cut_short=missing > 0,
        drifts_little=_drifts_little(stated, table),
    )
    lost = [*_lost(index, table.broken, holes), Span(end, index.duration)]
    index = index.with_gaps(Stretch(*span, State.UNREADABLE) for span in lost)
    return replace(
        index, gaps=[gap for gap in index.gaps if not timing.is_brief_slowdown(gap, end)]
    )


def _time_frames(
    demuxer: Demuxer, table: Table, stated: Format, progress: Progress
) -> tuple[np.ndarray, Timing, np.ndarray]:
    """Number the table's rows. Return each frame's time, their origin, and each frame's date."""
    rate = stated.rate or ASSUMED_RATE
    if demuxer.kind == "dhav":
        stamps, dates = dav.read_times(demuxer, table.rows["position"], rate, progress)
    else:
        stamps = order.stamps_in_seconds(demuxer, table)
        dates = np.broadcast_to(np.nan, len(stamps))
    shown, stamps = order.arrange(demuxer, table, stamps, progress)
    table.rows["number"][shown] = np.arange(len(shown))
    if not table.rows["key"].any():  # probing decoded a picture, so decoding can start at row 0
        table.rows["key"][0] = True
    known = stamps[np.isfinite(stamps)]
    if len(known) and (len(stamps) == 1 or known.min() < known.max()):
        return timing.to_times(stamps, 1 / rate), "timestamps", dates[shown]
    intervals = 1 + damage.frames_lost_within(table)[shown]
    times = ((np.cumsum(intervals) - intervals) / rate).round(6)
    return times, "stated rate" if stated.rate else "assumed", dates[shown]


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
            lost.append(Span(start, index.next_time(span.end - 2 * _ROUNDING)))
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
