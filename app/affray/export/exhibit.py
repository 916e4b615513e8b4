"""What an export needs to know of a recording, and the options of an export."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Self

import numpy as np

from affray.case.clock import CorrectedClock
from affray.core.coverage import State, Stretch
from affray.core.errors import AffrayError
from affray.core.span import Span, subtract
from affray.core.timecode import format_time
from affray.export.caption import Caption
from affray.export.redaction import Mask, overlap, redact
from affray.footage.index import Index
from affray.footage.picture import Picture

LEAD_SECONDS = 3.0  # the default in the export dialogs


@dataclass(frozen=True)
class Style:
    caption: bool = False
    redacted: bool = True  # fill whatever boxes the reviewer has drawn
    sound: bool = True
    original: bool = False  # copy the recorder's packets
    lead_in: float = 0.0
    lead_out: float = 0.0


PLAIN = Style()


@dataclass(frozen=True)
class Exhibit:
    index: Index
    camera: str
    clock: CorrectedClock | None
    reference: str = ""  # the case's reference
    masks: tuple[Mask, ...] = ()
    recording: str = ""  # its id, if it is in a case

    def during(self, span: Span) -> "Excerpt":
        """The frames on show during a span, which must lie within the recording."""
        name, duration = self.index.path.name, self.index.duration
        if span.length <= 0:
            raise AffrayError(
                f"{describe(span)} is not a valid range: it must end after it starts."
            )
        if span.start < 0 or round(span.end, 3) > round(duration, 3):
            raise AffrayError(
                f"{describe(span)} goes outside {name}, which ends at {format_time(duration)}."
            )
        if not (frames := self.index.frames_in(span)):
            self.index.frame_on_show(span.start)  # raises a clearer error if the span lies in a gap
            raise AffrayError(f"{name} has no frame from {describe(span)}.")
        return Excerpt(self, frames)

    def caption(self, width: int) -> Caption:
        words = [self.reference, self.camera]
        if self.clock and (error := self.clock.error):
            words.append(f"clock corrected by {'-' if error > 0 else '+'}{format_time(abs(error))}")
        return Caption("  ·  ".join(filter(None, words)), width)

    def draw(
        self, picture: Picture, size: tuple[int, int], caption: Caption | None = None
    ) -> np.ndarray:
        """Redact and caption a frame. Every redacted or captioned export goes through here."""
        pixels = redact(picture.rgb(size), self.masks, picture)
        return caption.below(pixels, self._clock_line(picture.time)) if caption else pixels

    def _clock_line(self, time: float) -> str:
        if self.clock is None:
            return f"No clock  file {format_time(time)}"
        kind = "corrected" if self.clock.error else "recorder"
        return f"{stamp(self.clock.corrected(time))} {kind}  file {format_time(time)}"


@dataclass(frozen=True)
class Excerpt:
    """Consecutive frames of an exhibit."""

    exhibit: Exhibit
    frames: range

    @cached_property
    def span(self) -> Span:
        return self.exhibit.index.span_of(self.frames)

    @property
    def masks(self) -> list[Mask]:
        return [mask for mask in self.exhibit.masks if overlap(mask.frames, self.frames)]

    def gaps(self, state: State) -> list[Stretch]:
        gaps = self.exhibit.index.gaps
        return [gap for gap in gaps if gap.state is state and gap.span.overlap(self.span) > 1e-3]

    def check_redaction(self) -> None:
        """Refuse an export that includes frames on which a box may be needed but was not checked.

        That happens when a box reaches the edge of what the editor showed, and the export goes on.
        """
        for mask in self.masks:
            if mask.falls_short_of(self.frames):
                seen = describe(replace(self, frames=mask.seen).span)
                raise AffrayError(
                    f"The redaction of {self.exhibit.index.path.name} was drawn for {seen}, but "
                    f"this export runs from {describe(self.span)}. Redact the rest, or export "
                    "less, or export it unredacted."
                )

    def widened(self, lead_in: float, lead_out: float) -> Self:
        """Add a lead-in and a lead-out, which stop at damage, a gap or the recording's ends."""
        index, span = self.exhibit.index, self.span
        breaks = [gap for gap in index.gaps if gap.state is not State.TOO_POOR]
        start = max(span.start - lead_in, 0, *(it.end for it in breaks if it.end <= span.start))
        end = min(
            span.end + lead_out,
            index.duration,
            *(it.start for it in breaks if it.start >= span.end),
        )
        return replace(self, frames=index.frames_in(Span(start, end)))

    def readable(self) -> list[Self]:
        """The runs of frames on either side of any damage."""
        spans = subtract([self.span], [gap.span for gap in self.gaps(State.UNREADABLE)])
        runs = (overlap(self.exhibit.index.frames_in(span), self.frames) for span in spans)
        return [replace(self, frames=frames) for frames in runs if frames]


def describe(span: Span) -> str:
    return " to ".join(map(format_time, span))


def stamp(moment: datetime) -> str:
    """To the nearest millisecond, as file times are: `isoformat` alone would round down."""
    return (moment + timedelta(microseconds=500)).isoformat(" ", "milliseconds")
