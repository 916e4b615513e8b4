"""A recording together with all that the case knows of it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from affray.case.clock import CorrectedClock
from affray.case.records import Camera, Presence, Recording, Watched
from affray.case.scans import Result
from affray.core.coverage import State, Stretch, cover
from affray.core.flags import Scores, curve, in_zones
from affray.core.samples import Samples
from affray.core.span import Span, subtract
from affray.core.timecode import format_time

_REPLACED = (
    "This file has CHANGED since the case first took it in. It counts as a new recording, "
    "and earlier verdicts stay with the original."
)


@dataclass(frozen=True, eq=False)
class Source:
    recording: Recording
    camera: Camera
    result: Result
    viewing: Watched | None

    @property
    def id(self) -> str:
        return self.recording.id

    @property
    def path(self) -> Path:
        return self.recording.path

    @property
    def duration(self) -> float:
        """0 until the file has been read."""
        return self.recording.facts.duration if self.recording.facts else 0.0

    @property
    def watched(self) -> list[Span]:
        return [part.span for part in self.viewing.parts] if self.viewing else []

    @cached_property
    def clock(self) -> CorrectedClock | None:
        return CorrectedClock.of(self.recording, self.camera)

    @cached_property
    def regions(self) -> Scores:
        """The scored regions that the camera's zones allow."""
        if self.camera.zones and self.recording.facts:
            return in_zones(self.result.regions, self.camera.zones, self.recording.facts.size)
        return self.result.regions

    def in_zones(self, samples: Samples) -> Samples:
        if not (self.camera.zones and self.recording.facts):
            return samples
        numbered = Scores(samples.spans, samples.boxes, np.arange(len(samples)))
        return samples[in_zones(numbered, self.camera.zones, self.recording.facts.size).values]

    @cached_property
    def curve(self) -> Scores:
        return curve(self.regions)

    @cached_property
    def coverage(self) -> list[Stretch]:
        gaps = self.recording.facts.gaps if self.recording.facts else ()
        return cover(self.duration, [*gaps, *self.result.coverage])

    def spans(self, state: State) -> list[Span]:
        return [stretch.span for stretch in self.coverage if stretch.state is state]

    def seconds(self, *states: State) -> float:
        return sum(stretch.span.length for stretch in self.coverage if stretch.state in states)

    @property
    def recorded(self) -> float:
        return self.duration - self.seconds(State.NOT_RECORDED)

    @property
    def unjudged(self) -> float:
        """The seconds that were recorded, and of which the model can say nothing."""
        return self.seconds(State.NOT_ANALYSED, State.TOO_POOR, State.UNREADABLE)

    @cached_property
    def unanalysed(self) -> list[Span]:
        return self.spans(State.NOT_ANALYSED)

    @property
    def finished(self) -> bool:
        """Whether scanning has nothing left to do here."""
        return self.recording.facts is not None and not self.unanalysed

    @property
    def status(self) -> str:
        """`waiting` to be read, `unreadable`, `partial` while any is unjudged, or `complete`."""
        if self.recording.facts is None:
            return "unreadable" if self.recording.failure else "waiting"
        return "partial" if self.problem else "complete"

    @property
    def problem(self) -> str | None:
        """Why this recording's flags cannot be taken as the whole story."""
        recording = self.recording
        if recording.presence is not Presence.PRESENT:
            return recording.presence.advice
        if recording.facts is None:
            return recording.failure
        gaps = recording.facts.gaps
        known = [gap.span for gap in gaps]
        # Decoding often fails a frame or two short of damage that the index has named already.
        known += [Span(it.start - 1, it.end + 1) for it in gaps if it.state is State.UNREADABLE]
        lost = subtract(self.spans(State.UNREADABLE), known)
        problems = [recording.facts.problem]
        if lost:
            problems.append(f"Decoding met damage, first at {format_time(lost[0].start)}.")
        if self.unanalysed:
            problems.append(recording.failure or "Some of it has not been analysed.")
        return " ".join(filter(None, problems)) or None

    @property
    def warnings(self) -> tuple[str, ...]:
        warnings = self.recording.facts.warnings if self.recording.facts else ()
        return (_REPLACED, *warnings) if self.recording.replaces else warnings
