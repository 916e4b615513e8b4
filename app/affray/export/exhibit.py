"""What an export needs to know of a recording, and the options of an export."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Self

from affray.case.clock import CorrectedClock
from affray.core.coverage import State, Stretch
from affray.core.errors import AffrayError
from affray.core.runs import Runs, overlap, union, within, without
from affray.core.span import Span, subtract
from affray.core.timecode import format_time
from affray.core.treatment import UNTOUCHED, Treatment
from affray.export.caption import Caption
from affray.export.pointers import Pointer, in_view
from affray.export.redaction import Mask, Redaction, RedactionMode
from affray.export.treating import check_treatment, view_of
from affray.footage.index import Index

UNCHECKED = "people hidden automatically, and not checked by any person"
LEAD_SECONDS = 3.0  # the default in the export dialogs


@dataclass(frozen=True)
class Style:
    caption: bool = False
    redacted: bool = True  # apply the case's redactions, if it has any
    sound: bool | None = None  # None keeps it, unless the clip is redacted
    original: bool = False  # copy the recorder's packets
    lead_in: float = 0.0
    lead_out: float = 0.0
    pointers: bool = False  # draw the case's pointers


PLAIN = Style()


@dataclass(frozen=True)
class Exhibit:
    index: Index
    camera: str
    clock: CorrectedClock | None
    reference: str = ""  # the case's reference
    recording: str = ""  # its id, if it is in a case
    redaction: Redaction = field(default_factory=Redaction)
    read_redaction: Callable[[], Redaction] = Redaction  # from the case, as it is by then
    pointers: tuple[Pointer, ...] = ()  # drawn on its frames, after their boxes are filled

    def during(self, span: Span) -> "Excerpt":
        """The frames on show during a span, which must lie within the recording."""
        name, duration = self.index.name, self.index.duration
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

    def at(self, time: float, treatment: Treatment = UNTOUCHED) -> "Excerpt":
        """The frame on show at a time."""
        return self.still(self.index.frame_on_show(time), treatment)

    def still(self, number: int, treatment: Treatment = UNTOUCHED) -> "Excerpt":
        check_treatment(treatment, self.index)
        return Excerpt(self, range(number, number + 1), treatment)

    def caption(self, width: int, remarks: Sequence[str] = ()) -> Caption:
        words = [self.reference, self.camera, ", ".join(remarks)]
        if self.clock and (error := self.clock.error):
            words.append(f"clock corrected by {'-' if error > 0 else '+'}{format_time(abs(error))}")
        words.append(UNCHECKED * self.redaction.unchecked)
        return Caption("  ·  ".join(filter(None, words)), width)

    def clock_line(self, time: float) -> str:
        if self.clock is None:
            return f"No clock  file {format_time(time)}"
        kind = "corrected" if self.clock.error else "recorder"
        return f"{stamp(self.clock.corrected(time))} {kind}  file {format_time(time)}"


@dataclass(frozen=True)
class Excerpt:
    """Consecutive frames of an exhibit."""

    exhibit: Exhibit
    frames: range
    treatment: Treatment = UNTOUCHED  # only a still takes one

    @cached_property
    def span(self) -> Span:
        return self.exhibit.index.span_of(self.frames)

    @property
    def description(self) -> str:
        name, frames = self.exhibit.index.name, self.frames
        numbers = f"frames {frames[0]} to {frames[-1]}" if len(frames) > 1 else f"frame {frames[0]}"
        return f"{describe(self.span)} of {name}: {numbers}"

    @property
    def full_description(self) -> str:
        """The files of two cameras may have one name."""
        return f"{self.exhibit.camera}, {self.description}"

    @property
    def mode(self) -> RedactionMode:
        return self.exhibit.redaction.mode

    @property
    def masks(self) -> list[Mask]:
        return [mask for mask in self.exhibit.redaction.masks if overlap(mask.frames, self.frames)]

    @property
    def pointers(self) -> list[Pointer]:
        """Those that are drawn on it."""
        drawn = [it for it in self.exhibit.pointers if overlap(it.path.frames, self.frames)]
        if len(self.frames) > 1:
            return drawn
        return in_view(drawn, self.frames.start, view_of(self.treatment, self.exhibit.index.size))

    @property
    def alterations(self) -> list[str]:
        """A word or two for each thing that is done to its picture, other than redaction."""
        return self.treatment.summary() + ["with pointers"] * bool(self.pointers)

    def untouched(self) -> Self:
        """With neither treatment nor pointers. Its boxes are still filled."""
        return replace(self, exhibit=replace(self.exhibit, pointers=()), treatment=UNTOUCHED)

    @property
    def muted(self) -> Runs:
        return within(self.exhibit.redaction.muted, self.frames)

    @property
    def uncleared(self) -> list[Self]:
        """The stretches that keep this excerpt from being exported."""
        if self.mode is not RedactionMode.APPLIED:
            return []
        runs = without([self.frames], self.exhibit.redaction.cleared)
        return [replace(self, frames=frames) for frames in runs]

    def gaps(self, state: State) -> list[Stretch]:
        gaps = self.exhibit.index.gaps
        return [gap for gap in gaps if gap.state is state and gap.span.overlap(self.span) > 1e-3]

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


def merged(excerpts: Iterable[Excerpt]) -> list[Excerpt]:
    """The same frames, each once. Recordings keep the order in which they first come."""
    by_recording: dict[str, list[Excerpt]] = {}
    for excerpt in excerpts:
        by_recording.setdefault(excerpt.exhibit.recording, []).append(excerpt)
    return [
        replace(same[0], frames=frames)
        for same in by_recording.values()
        for frames in union(excerpt.frames for excerpt in same)
    ]


def redaction_statement(excerpts: Sequence[Excerpt]) -> str:
    """What an export of these frames does about redaction, for the user to read."""
    if excerpts[0].exhibit.redaction.unchecked:
        ignored = "The case's redactions are left off. " * (
            excerpts[0].mode is RedactionMode.IGNORED
        )
        boxes = "Boxes cover the people whom a network found."
        found = boxes if any(it.masks for it in excerpts) else "The network found nobody to hide."
        return f"{ignored}{found} No person has checked it, so someone may still be visible."
    if excerpts[0].mode is RedactionMode.NONE:
        return "Nothing is redacted."
    if excerpts[0].mode is RedactionMode.IGNORED:
        return "UNREDACTED: the case's redactions are left off."
    if any(excerpt.masks for excerpt in excerpts):
        return "Redaction boxes are filled."
    return "No redaction box falls on it."


def describe(span: Span) -> str:
    return " to ".join(map(format_time, span))


def stamp(moment: datetime) -> str:
    """To the nearest millisecond, as file times are: `isoformat` alone would round down."""
    return (moment + timedelta(microseconds=500)).isoformat(" ", "milliseconds")
