"""A recording's three kinds of time: file time, recorder time and corrected time."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cached_property
from typing import Self
from zoneinfo import ZoneInfo

from affray.case.records import Camera, Recording
from affray.core.errors import AffrayError
from affray.footage.clock import RecorderClock

BURNT_IN = "burnt-in"
COMPUTER = "computer"
LARGEST_ERROR = 100 * 365.25 * 86_400  # a recorder that lost power may think it is 1970


def time_zone(name: str | None) -> ZoneInfo | None:
    try:
        return ZoneInfo(name) if name else None
    except (KeyError, ValueError, OSError) as error:
        raise AffrayError(f"'{name}' is not a time zone. Give one like Europe/London.") from error


@dataclass(frozen=True)
class CorrectedClock:
    pieces: tuple[tuple[float, datetime], ...]  # (file time, recorder time) as each piece starts
    origin: str  # `stream`, `name`, `burnt-in` or `computer`
    error: float
    zone: tzinfo | None  # in which corrected times are given

    @classmethod
    def of(cls, recording: Recording, camera: Camera) -> Self | None:
        correction = camera.clock_error, time_zone(camera.time_zone)
        if reading := recording.burnt_in:
            start = reading.shows - timedelta(seconds=reading.time)
            return cls(((0.0, start),), BURNT_IN, *correction)
        if (facts := recording.facts) and facts.clock:
            clock = cls.stated(facts.clock, *correction)
            return replace(clock, origin=COMPUTER) if recording.captured else clock
        return None

    @classmethod
    def stated(cls, clock: RecorderClock, error: float = 0.0, zone: tzinfo | None = None) -> Self:
        """An offset from UTC that the file states fixes the instant, whatever the zone."""
        pieces = tuple((time, shows.replace(tzinfo=clock.zone)) for time, shows in clock.pieces)
        return cls(pieces, clock.origin, error, zone or clock.zone)

    def recorder(self, time: float) -> datetime:
        """What the recorder's own clock showed."""
        start, shows = self.pieces[self._piece(time)]
        return shows + timedelta(seconds=time - start)

    def corrected(self, time: float) -> datetime:
        """The true local time. It carries a zone if the camera or the file has one."""
        return wall_clock(self.instant(time), self.zone)

    def instant(self, time: float) -> float:
        """The corrected time as seconds since 1970. A camera without a zone counts as UTC."""
        piece = self._piece(time)
        return self._instants[piece] + time - self.pieces[piece][0]

    def time_of(self, instant: float, duration: float) -> float | None:
        """The first file time at which the corrected clock passes `instant`."""
        ends = [start for start, _ in self.pieces[1:]] + [duration]
        for (start, _), end, first in zip(self.pieces, ends, self._instants, strict=True):
            if 0 <= instant - first < end - start:
                return start + instant - first
        return None

    def _piece(self, time: float) -> int:
        return max(0, bisect_right(self.pieces, time, key=lambda piece: piece[0]) - 1)

    @cached_property
    def _instants(self) -> list[float]:
        """The instant at which each piece starts.

        When summer time ends, one hour occurs twice. Of its two instants, take the one that follows
        on from the previous piece.
        """
        instants: list[float] = []
        for number, (start, shows) in enumerate(self.pieces):
            local = shows - timedelta(seconds=self.error)
            first, second = (instant_of(local.replace(fold=fold), self.zone) for fold in (0, 1))
            expected = instants[-1] + start - self.pieces[number - 1][0] if instants else first
            instants.append(second if abs(second - expected) < abs(first - expected) else first)
        return instants


def instant_of(local: datetime, zone: tzinfo | None) -> float:
    return local.replace(tzinfo=local.tzinfo or zone or UTC).timestamp()


def wall_clock(instant: float, zone: tzinfo | None) -> datetime:
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=instant)
    return moment.astimezone(zone) if zone else moment.replace(tzinfo=None)
