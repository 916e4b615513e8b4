"""The index of a recording: every frame's time, so that a time always maps to the same frame."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from affray.core.coverage import State, Stretch, cover
from affray.core.errors import AffrayError
from affray.core.span import Span
from affray.core.timecode import format_time
from affray.footage.clock import RecorderClock, doubt_about_name
from affray.footage.demuxer import BARE, Demuxer
from affray.footage.frames import ASSUMED_RATE, Timing
from affray.footage.identity import Identity
from affray.footage.picture import Shape
from affray.footage.probe import Format, Overrides
from affray.footage.track import FIRST, Track

ROUNDING = 0.000_501  # so that a time rounded to the millisecond still finds its frame
_GAPS = {State.TOO_POOR, State.NOT_RECORDED, State.UNREADABLE}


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
    track: Track = FIRST
    further: tuple[Track, ...] = ()  # the file's other recordings that reading this one showed
    notes: tuple[str, ...] = ()  # warnings about what was mended
    palettes: tuple[tuple[int, bytes], ...] = ()  # each with the row from which it holds
    sound_start: float | None = None  # its timestamp at time 0, if it does not follow the picture's

    @property
    def name(self) -> str:
        return self.track.name_in(self.path)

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
        stop = None if self.track.view is None else self.row_of[-1] + 1
        return np.flatnonzero(self.rows["key"][:stop])

    @cached_property
    def keyframes(self) -> np.ndarray:
        """The number of the frame in each of `key_rows`; -1 for one before the first frame.

        For a keyframe of another camera in the same stream, it is the number of the next frame.
        """
        numbers = self.rows["number"]
        if self.track.view is not None:
            numbers = np.where(numbers < 0, np.maximum.accumulate(numbers) + 1, numbers)
        return np.maximum.accumulate(numbers[self.key_rows])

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
            "The file holds other recordings too, which are listed separately.": (
                bool(self.further) and self.track.number == 1
            ),
            f"This is recording {self.track.number} of its file.": self.track.number > 1,
            "The file has no timestamps, so times after the damage are estimates.": (
                self.timing != "timestamps" and self.format.container in BARE and bool(self.problem)
            ),
            "The recorder's clock jumps.": self.clock is not None and len(self.clock.pieces) > 1,
        }
        if self.clock is None and (doubt := doubt_about_name(self.path)):
            notes[doubt] = True
        return [*self.notes, *(note for note, applies in notes.items() if applies)]

    def open(self, offset: int = 0) -> Demuxer:
        return Demuxer(self.path, self.track, kind=self.format.container, offset=offset)

    def palette_at(self, row: int) -> bytes | None:
        latest = bisect_right(self.palettes, row, key=lambda palette: palette[0])
        return self.palettes[latest - 1][1] if latest else None

    def frame_at(self, time: float) -> int:
        """The last frame at or before a time, or the first frame."""
        return max(int(np.searchsorted(self.times, time + ROUNDING, side="right")) - 1, 0)

    def frame_on_show(self, time: float) -> int:
        """As `frame_at`, but refuse a time at which there is no picture."""
        if not 0 <= time < self.duration:
            raise AffrayError(
                f"{format_time(time)} is outside {self.name}, "
                f"which ends at {format_time(self.duration)}."
            )
        gap = self.gap_at(time)
        if gap and gap.state is not State.TOO_POOR:
            what = "is damaged" if gap.state is State.UNREADABLE else "recorded nothing"
            raise AffrayError(
                f"{self.name} {what} from {format_time(gap.start)} to {format_time(gap.end)}."
            )
        return self.frame_at(time)

    def frames_in(self, span: Span) -> range:
        """The frames that are on show at some moment of a span."""
        stop = int(np.searchsorted(self.times, span.end - ROUNDING))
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
        return next((gap for gap in self.gaps if gap.span.holds(time + ROUNDING)), None)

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
        start = int(self.key_rows[key]) if key else 0
        rows = self.rows[start:stop].copy()
        palettes = tuple((row - start, colours) for row, colours in self.palettes)
        first = int(self.keyframes[key]) if key else 0
        rows["number"] = (rows["number"] - max(first, 0)).clip(-1)
        times = self.times[max(first, 0) :][: rows["number"].max() + 1]
        gaps = [gap for gap in self.gaps if gap.end > times[0] and gap.start <= times[-1]]
        duration = self.next_time(times[-1])
        return replace(
            self, rows=rows, times=times, gaps=gaps, duration=duration, palettes=palettes
        )

    def next_time(self, time: float) -> float:
        """When the next frame comes, or else the recording ends."""
        after = self.frame_at(time) + 1
        return float(self.times[after]) if after < len(self.times) else self.duration
