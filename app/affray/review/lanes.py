"""Each camera's recordings, laid out on one axis of seconds that all cameras share."""

import heapq
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, Self

from affray.case.clock import CorrectedClock, instant_of, time_zone, wall_clock
from affray.case.records import Camera
from affray.core.span import Span
from affray.review.sources import Source

SLACK = 2.0  # seconds by which files may seem to overlap because their clocks are rounded
_OUTAGE = 1.0  # a shorter gap in a stream is only its clock being set right


class Moment(NamedTuple):
    recording: str
    time: float


class Slot(NamedTuple):
    """A recording's place on the axis: its time `t` lies at `offset + t`."""

    source: Source
    offset: float
    clock: CorrectedClock | None  # in the case's zone, if the camera names none
    lane: str = ""  # its key

    @property
    def span(self) -> Span:
        return Span(self.offset, self.offset + self.source.duration)

    def overlaps(self, other: "Slot", slack: float) -> bool:
        """By more than `slack`, or than half of the shorter."""
        shorter = min(self.source.duration, other.source.duration)
        return self.span.overlap(other.span) > min(slack, shorter / 2)

    def gap_to(self, later: "Slot") -> float:
        """The seconds from the end of this recording to the start of a later one."""
        if self.clock and later.clock:
            return later.clock.instant(0.0) - self.clock.instant(self.source.duration)
        return later.offset - self.span.end


@dataclass(frozen=True)
class Lane:
    """Recordings that follow one another. A camera whose recordings overlap has several lanes."""

    camera: Camera
    slots: tuple[Slot, ...]  # by offset
    number: int  # among the camera's, from 1

    @property
    def name(self) -> str:
        return self.camera.name + f", lane {self.number}" * (self.number > 1)

    def outages(self) -> Iterator[tuple[Source, Span]]:
        """The breaks in a recorded stream, each as a span past the end of the file before it."""
        for slot, later in pairwise(self.slots):
            source, captured = slot.source, later.source.recording.captured
            if captured and source.recording.facts and (gap := slot.gap_to(later)) > _OUTAGE:
                yield source, Span(source.duration, source.duration + gap)

    def at(self, position: float) -> Moment | None:
        """What this lane shows at a position. Where two files meet, the later one."""
        before = self.slots[: bisect_right(self.slots, position, key=lambda slot: slot.offset)]
        slot = next((slot for slot in reversed(before) if slot.span.holds(position)), None)
        return Moment(slot.source.id, position - slot.offset) if slot else None

    def nearest(self, position: float) -> Moment:
        """Like `at`, but between recordings it gives the start of the next, or else of the last."""
        slot = next((slot for slot in self.slots if slot.offset >= position), self.slots[-1])
        return self.at(position) or Moment(slot.source.id, 0.0)

    def at_instant(self, instant: float) -> Moment | None:
        for source, _, clock, _ in reversed(self.slots):
            if clock and (time := clock.time_of(instant, source.duration)) is not None:
                return Moment(source.id, time)
        return None


@dataclass(frozen=True)
class Timeline:
    lanes: dict[str, Lane]  # in order of name; none is empty. A camera's first has its id as key
    by_camera: dict[str, list[Slot]]  # by camera id, and then by offset
    slots: dict[str, Slot]  # by recording id
    origin: float | None  # the instant at position 0, if any recording has a clock
    zone: tzinfo | None

    @classmethod
    def of(cls, sources: Iterable[Source]) -> Self:
        ordered = sorted(sources, key=lambda it: (_natural(it.camera.name), _natural(str(it.path))))
        zone = _case_zone(ordered)
        clocks = {it.id: _in_zone(it.clock, zone) for it in ordered if it.clock}
        origin = min((clock.instant(0.0) for clock in clocks.values()), default=None)
        cameras: dict[str, list[Source]] = {}
        for source in ordered:
            cameras.setdefault(source.camera.id, []).append(source)
        by_camera = {key: _lay_out(group, clocks, origin or 0.0) for key, group in cameras.items()}
        lanes = {lane.slots[0].lane: lane for group in by_camera.values() for lane in _lanes(group)}
        slots = {slot.source.id: slot for group in by_camera.values() for slot in group}
        return cls(lanes, by_camera, slots, origin, zone)

    @property
    def cameras(self) -> list[Camera]:
        return [slots[0].source.camera for slots in self.by_camera.values()]

    @property
    def span(self) -> Span:
        spans = [slot.span for slot in self.slots.values()] or [Span(0.0, 0.0)]
        return Span(min(span.start for span in spans), max(span.end for span in spans))

    def position(self, recording: str, time: float) -> float:
        return self.slots[recording].offset + time

    def clock_at(self, position: float) -> datetime | None:
        """The clock time at a position, for the ruler.

        For a frame's time use its source's `clock`, which allows for jumps in the recorder's clock.
        """
        return None if self.origin is None else wall_clock(self.origin + position, self.zone)

    def at_clock(self, camera: str, local: datetime) -> Moment | None:
        """Where a camera shows a corrected local time."""
        zone = time_zone(self.lanes[camera].camera.time_zone) or self.zone
        lanes = (lane for lane in self.lanes.values() if lane.camera.id == camera)
        return next(
            filter(None, (lane.at_instant(instant_of(local, zone)) for lane in lanes)), None
        )

    def same_moment(self, recording: str, time: float, other: str) -> Moment | None:
        """Where another lane shows this moment: by their clocks if both have one."""
        clock, lane = self.slots[recording].clock, self.lanes[other]
        if clock and any(slot.clock for slot in lane.slots):
            return lane.at_instant(clock.instant(time))
        return lane.at(self.position(recording, time))


def _lay_out(
    sources: Sequence[Source], clocks: dict[str, CorrectedClock], origin: float
) -> list[Slot]:
    """Place a camera's recordings on the axis. One with no clock follows the previous by name."""
    starts = {it.id: clocks[it.id].instant(0.0) - origin for it in sources if it.id in clocks}
    first = next((place for place, source in enumerate(sources) if source.id in starts), 0)
    end = starts.get(sources[first].id, 0.0) - sum(source.duration for source in sources[:first])
    slots = []
    for source in sources:
        slots.append(Slot(source, starts.get(source.id, end), clocks.get(source.id)))
        end = slots[-1].span.end
    return _given_lanes(sorted(slots, key=lambda slot: slot.offset))


def _given_lanes(slots: Sequence[Slot]) -> list[Slot]:
    """Each recording takes the first of its camera's lanes in which it hides no other."""
    free: list[int] = []
    busy: list[tuple[float, int, Slot]] = []  # each lane's end, number and last recording
    placed = []
    for slot in slots:
        while busy and slot.source.duration and not busy[0][2].overlaps(slot, SLACK):
            heapq.heappush(free, heapq.heappop(busy)[1])
        number = 1
        if slot.source.duration:
            number = heapq.heappop(free) if free else len(busy) + 1
            heapq.heappush(busy, (slot.span.end, number, slot))
        placed.append(slot._replace(lane=slot.source.camera.id + f"/{number}" * (number > 1)))
    return placed


def _lanes(slots: Sequence[Slot]) -> list[Lane]:
    groups: dict[str, list[Slot]] = {}
    for slot in slots:
        groups.setdefault(slot.lane, []).append(slot)
    camera = slots[0].source.camera
    return [Lane(camera, tuple(group), number) for number, group in enumerate(groups.values(), 1)]


def _case_zone(sources: Sequence[Source]) -> tzinfo | None:
    """The first that a camera was given, or else that a file states. UTC tells of no place."""
    given = next(filter(None, (it.camera.time_zone for it in sources)), None)
    stated = (it.clock.zone for it in sources if it.clock and it.clock.corrected(0).utcoffset())
    return time_zone(given) or next(stated, None)


def _in_zone(clock: CorrectedClock, zone: tzinfo | None) -> CorrectedClock:
    return clock if clock.zone or not zone else replace(clock, zone=zone)


@lru_cache(10_000)
def _natural(name: str) -> str:
    """A sort key that puts `ch2` before `ch10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())
