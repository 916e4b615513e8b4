"""Each camera's recordings, laid out on one axis of seconds that all cameras share."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple, Self
from zoneinfo import ZoneInfo

from affray.case.clock import CorrectedClock, instant_of, time_zone, wall_clock
from affray.case.records import Camera
from affray.core.span import Span
from affray.review.sources import Source


class Moment(NamedTuple):
    recording: str
    time: float


class Slot(NamedTuple):
    """A recording's place on the axis: its time `t` lies at `offset + t`."""

    source: Source
    offset: float
    clock: CorrectedClock | None  # in the case's zone, if the camera names none

    @property
    def span(self) -> Span:
        return Span(self.offset, self.offset + self.source.duration)

    def gap_to(self, later: "Slot") -> float:
        """The seconds from the end of this recording to the start of a later one."""
        if self.clock and later.clock:
            return later.clock.instant(0.0) - self.clock.instant(self.source.duration)
        return later.offset - self.span.end


@dataclass(frozen=True)
class Lane:
    camera: Camera
    slots: tuple[Slot, ...]  # by offset

    def at(self, position: float) -> Moment | None:
        """What this camera shows at a position. Of recordings that overlap, the later one."""
        before = self.slots[: bisect_right(self.slots, position, key=lambda slot: slot.offset)]
        slot = next((slot for slot in reversed(before) if slot.span.holds(position)), None)
        return Moment(slot.source.id, position - slot.offset) if slot else None

    def nearest(self, position: float) -> Moment:
        """Like `at`, but between recordings it gives the start of the next, or else of the last."""
        slot = next((slot for slot in self.slots if slot.offset >= position), self.slots[-1])
        return self.at(position) or Moment(slot.source.id, 0.0)

    def at_instant(self, instant: float) -> Moment | None:
        for source, _, clock in reversed(self.slots):
            if clock and (time := clock.time_of(instant, source.duration)) is not None:
                return Moment(source.id, time)
        return None


@dataclass(frozen=True)
class Timeline:
    lanes: dict[str, Lane]  # by camera id, in order of name; none is empty
    slots: dict[str, Slot]  # by recording id
    origin: float | None  # the instant at position 0, if any recording has a clock
    zone: ZoneInfo | None

    @classmethod
    def of(cls, sources: Iterable[Source]) -> Self:
        ordered = sorted(sources, key=lambda it: (_natural(it.camera.name), _natural(str(it.path))))
        zone = time_zone(next(filter(None, (it.camera.time_zone for it in ordered)), None))
        clocks = {it.id: _in_zone(it.clock, zone) for it in ordered if it.clock}
        origin = min((clock.instant(0.0) for clock in clocks.values()), default=None)
        cameras: dict[str, list[Source]] = {}
        for source in ordered:
            cameras.setdefault(source.camera.id, []).append(source)
        lanes = {key: _lay_out(group, clocks, origin or 0.0) for key, group in cameras.items()}
        slots = {slot.source.id: slot for lane in lanes.values() for slot in lane.slots}
        return cls(lanes, slots, origin, zone)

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
        lane = self.lanes[camera]
        return lane.at_instant(instant_of(local, time_zone(lane.camera.time_zone) or self.zone))

    def same_moment(self, recording: str, time: float, camera: str) -> Moment | None:
        """Where another camera shows this moment: by their clocks if both have one."""
        clock, lane = self.slots[recording].clock, self.lanes[camera]
        if clock and any(slot.clock for slot in lane.slots):
            return lane.at_instant(clock.instant(time))
        return lane.at(self.position(recording, time))


def _lay_out(sources: Sequence[Source], clocks: dict[str, CorrectedClock], origin: float) -> Lane:
    """Place a camera's recordings on the axis. One with no clock follows the previous by name."""
    starts = {it.id: clocks[it.id].instant(0.0) - origin for it in sources if it.id in clocks}
    first = next((place for place, source in enumerate(sources) if source.id in starts), 0)
    end = starts.get(sources[first].id, 0.0) - sum(source.duration for source in sources[:first])
    slots = []
    for source in sources:
        slots.append(Slot(source, starts.get(source.id, end), clocks.get(source.id)))
        end = slots[-1].span.end
    return Lane(sources[0].camera, tuple(sorted(slots, key=lambda slot: slot.offset)))


def _in_zone(clock: CorrectedClock, zone: ZoneInfo | None) -> CorrectedClock:
    return clock if clock.zone or not zone else replace(clock, zone=zone)


@lru_cache(10_000)
def _natural(name: str) -> str:
    """A sort key that puts `ch2` before `ch10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())
