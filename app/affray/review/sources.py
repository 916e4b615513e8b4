"""A recording together with all that the case knows of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from affray.case.clock import CorrectedClock
from affray.case.records import Camera, Presence, Recording, Watched
from affray.case.scans import Result
from affray.core.coverage import Cause, State, Stretch, cover, cover_jointly, unjudging
from affray.core.flags import Opinion, Scores, curve, in_zones
from affray.core.samples import Samples
from affray.core.span import Span, meets, subtract
from affray.core.timecode import format_time
from affray.footage.clock import RecorderClock, clock_from_name
from affray.review.slideshow import slideshows
from affray.review.tampering import CameraEvent, camera_events

_REPLACED = (
    "This file has CHANGED since the case first took it in. It counts as a new recording, "
    "and earlier verdicts stay with the original."
)


@dataclass(frozen=True, eq=False)
class Source:
    recording: Recording
    camera: Camera
    results: Mapping[str, Result]  # by topic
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
    def lost(self) -> bool:
        """Whether its file is missing or has changed."""
        return self.recording.presence is not Presence.PRESENT

    @property
    def watched(self) -> list[Span]:
        return [part.span for part in self.viewing.parts] if self.viewing else []

    @cached_property
    def clock(self) -> CorrectedClock | None:
        return CorrectedClock.of(self.recording, self.camera)

    @cached_property
    def regions(self) -> dict[str, Scores]:
        """By topic: the scored regions that the camera's zones allow."""
        return {topic: self._allowed(result.regions) for topic, result in self.results.items()}

    def in_zones(self, samples: Samples) -> Samples:
        numbered = Scores(samples.spans, samples.boxes, np.arange(len(samples)))
        return samples[self._allowed(numbered).values] if self.camera.zones else samples

    def _allowed(self, regions: Scores) -> Scores:
        if self.camera.zones and self.recording.facts:
            return in_zones(regions, self.camera.zones, self.recording.facts.size)
        return regions

    @cached_property
    def curves(self) -> dict[str, Scores]:
        return {topic: curve(regions) for topic, regions in self.regions.items()}

    @cached_property
    def coverages(self) -> dict[str, list[Stretch]]:
        gaps = self.recording.facts.gaps if self.recording.facts else ()
        coverages = {}
        for topic, result in self.results.items():
            coverage = cover(self.duration, [*gaps, *unjudging(result.coverage, result.awaiting)])
            if slow := slideshows(result.sight, self.duration):
                slow = subtract(slow, (it.span for it in coverage if not it.state.judged))
                poor = (Stretch(*span, State.TOO_POOR, Cause.REPEATED_FRAMES) for span in slow)
                coverage = cover(self.duration, [*coverage, *poor])
            coverages[topic] = coverage
        return coverages

    @cached_property
    def camera_events(self) -> list[CameraEvent]:
        """Every topic's scan sees the same camera, so the one that has got furthest is asked."""
        topic = max(self.results, key=lambda topic: len(self.results[topic].chunks), default=None)
        return (
            camera_events(self.coverages[topic], self.results[topic].sight.views) if topic else []
        )

    @cached_property
    def coverage(self) -> list[Stretch]:
        """Of all the case's topics together."""
        return cover_jointly(self.duration, list(self.coverages.values()))

    def opinion_on(self, topic: str, span: Span) -> Opinion:
        result = self.results[topic]
        if meets(result.awaiting, span):
            return Opinion.AWAITED
        return Opinion.GIVEN if meets(result.opinions, span) else Opinion.NONE

    def is_scanned_for(self, topic: str) -> bool:
        waiting = self.results[topic].awaiting or any(
            it.state is State.NOT_ANALYSED for it in self.coverages[topic]
        )
        return self.recording.facts is not None and not waiting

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
        """Why this recording may hold an incident that has no flag."""
        recording = self.recording
        if self.lost:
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
        facts = self.recording.facts
        warnings = facts.warnings if facts else ()
        is_first = self.recording.first is None  # a further one may start later than its name says
        if facts and is_first and (note := _misread_name(facts.clock, self.path)):
            warnings += (note,)
        warnings += _too_poor(self.coverage, facts.gaps if facts else ())
        return (_REPLACED, *warnings) if self.recording.replaces else warnings


def _too_poor(coverage: Sequence[Stretch], gaps: Sequence[Stretch]) -> tuple[str, ...]:
    """A warning for each cause. The index has its own, for the gaps that it knows of."""
    poor: dict[Cause | None, list[Span]] = {}
    for stretch in coverage:
        if stretch.state is State.TOO_POOR:
            poor.setdefault(stretch.cause, []).append(stretch.span)
    warnings = []
    for cause, spans in poor.items():
        if seconds := sum(span.length for span in subtract(spans, (gap.span for gap in gaps))):
            why = f": {cause.label.lower()}" if cause else ""
            warnings.append(f"{format_time(seconds)} is too poor to be judged{why}. Watch it.")
    return tuple(warnings)


def _misread_name(stored: RecorderClock | None, path: Path) -> str | None:
    """A stored clock is never changed unasked: it may have been corrected, or cited in a report."""
    named = clock_from_name(path) if stored and stored.origin == "name" else None
    if not (stored and named):
        return None
    if abs(named.pieces[0].reading - stored.pieces[0].reading).total_seconds() < 1:
        return None
    return (
        f"The file's name gives {named.start:%Y-%m-%d %H:%M:%S} as its start, but the case has "
        f"{stored.start:%Y-%m-%d %H:%M:%S} from an earlier reading of it. Check its clock."
    )
