"""Planning exactly which frames a clip will contain, and then writing it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from affray.core.coverage import State
from affray.core.errors import AffrayError
from affray.core.progress import Progress, silent
from affray.export import gate
from affray.export.exhibit import Excerpt, Style, describe, redaction_statement
from affray.export.redaction import RedactionMode

LONGEST_PAUSE = 6 * 3600  # seconds: an MP4 cannot show one frame for much longer
CLOCK_STEP = 1.0  # file names give whole seconds, so a shorter pause between files is not known


@dataclass(frozen=True)
class Clip:
    excerpts: tuple[Excerpt, ...]
    style: Style

    @property
    def suffixes(self) -> list[str]:
        return list(gate.CONTAINERS) if self.style.original else [".mp4"]

    @property
    def mode(self) -> RedactionMode:
        return self.excerpts[0].mode

    @property
    def has_boxes(self) -> bool:
        return any(excerpt.masks for excerpt in self.excerpts)

    @property
    def has_pointers(self) -> bool:
        return any(excerpt.pointers for excerpt in self.excerpts)

    def untouched(self) -> "Clip":
        return replace(self, excerpts=tuple(excerpt.untouched() for excerpt in self.excerpts))

    @property
    def has_sound(self) -> bool:
        """Whether its sources have any."""
        return any(excerpt.exhibit.index.format.sound for excerpt in self.excerpts)

    @property
    def drops_sound(self) -> bool:
        return self.has_sound and not gate.keeps_sound(self.excerpts, self.style.sound)

    @property
    def mutes(self) -> bool:
        """Whether it keeps its sound, with stretches of it silenced."""
        kept = self.has_sound and not self.drops_sound
        return kept and any(excerpt.muted for excerpt in self.excerpts)

    def statement(self) -> list[str]:
        """What the clip holds, for the user to read before it is written."""
        lines = []
        for excerpt in self.excerpts:
            lines.append(f"{excerpt.description}.")
            lines += [
                f"Nothing was recorded from {describe(gap.span)}: the picture stands still there."
                for gap in excerpt.gaps(State.NOT_RECORDED)
            ]
        if self.has_pointers:
            lines.append("The case's pointers are drawn on it.")
        if self.style.original:
            lines.append("A copy of the recorder's packets has to start at a keyframe.")
        return [*lines, self.redaction_statement()]

    def redaction_statement(self) -> str:
        words = redaction_statement(self.excerpts)
        if not self.excerpts[0].exhibit.redaction.hides or not self.has_sound:
            return words
        if self.mutes:
            return f"{words} The sound is kept, except where it is muted."
        return f"{words} The sound is {'left out' if self.drops_sound else 'kept'}."

    def write(self, path: Path, suffix: str = ".mp4", progress: Progress = silent) -> None:
        excerpts, style = self.excerpts, self.style
        if style.original:
            gate.copy(excerpts[0], path, suffix, sound=style.sound, progress=progress)
        else:
            pauses = [*(_pause(*pair) for pair in pairwise(excerpts)), 0.0]
            gate.encode(
                excerpts, pauses, path, caption=style.caption, sound=style.sound, progress=progress
            )


def plan_clip(excerpts: Sequence[Excerpt], style: Style) -> Clip:
    """Add the lead-in and lead-out, and refuse a clip that would mislead."""
    excerpts = with_leads(excerpts, style)
    if style.original:
        excerpts = [_as_copied(excerpts, style)]
    if not _same_shape(excerpts):
        raise AffrayError("These recordings differ in shape. Export a clip of each by itself.")
    for excerpt in excerpts:
        _check(excerpt)
    return Clip(tuple(excerpts), style)


def plan_clips(excerpts: Sequence[Excerpt], style: Style) -> list[Clip]:
    """One clip, or one for each run of frames where damage or a change of shape breaks them."""
    runs = [run for excerpt in excerpts for run in excerpt.readable()]
    if [run.frames for run in runs] == [each.frames for each in excerpts] and _same_shape(runs):
        return [plan_clip(runs, style)]
    return [plan_clip([run], style) for run in runs]


def with_leads(excerpts: Sequence[Excerpt], style: Style) -> list[Excerpt]:
    last = len(excerpts) - 1
    return [
        excerpt.widened(style.lead_in * (place == 0), style.lead_out * (place == last))
        for place, excerpt in enumerate(excerpts)
    ]


def _as_copied(excerpts: Sequence[Excerpt], style: Style) -> Excerpt:
    if len(excerpts) > 1:
        raise AffrayError("Packets can be copied from one file only. Export a clip of each.")
    if style.caption:
        raise AffrayError("A copy of the recorder's packets cannot have a caption.")
    return gate.as_copied(excerpts[0])


def _check(excerpt: Excerpt) -> None:
    name = excerpt.exhibit.index.name
    for gap in excerpt.gaps(State.UNREADABLE):
        raise AffrayError(
            f"{name} is damaged from {describe(gap.span)}, so a clip of {describe(excerpt.span)} "
            "would lack frames. Export the parts before and after the damage separately."
        )
    for gap in excerpt.gaps(State.NOT_RECORDED):
        if gap.span.length > LONGEST_PAUSE:
            raise AffrayError(
                f"{name} recorded nothing from {describe(gap.span)}, which is too long for one "
                "clip. Export the parts before and after the gap separately."
            )


def _same_shape(excerpts: Sequence[Excerpt]) -> bool:
    shapes = [width / height for width, height in (it.exhibit.index.size for it in excerpts)]
    return max(shapes) <= 1.02 * min(shapes)


def clock_pause(one: Excerpt, following: Excerpt) -> float:
    """The time that the recorder's clock shows to be missing between two files."""
    if not (one.exhibit.clock and following.exhibit.clock):
        return 0.0
    end = one.exhibit.clock.instant(one.span.end)
    return following.exhibit.clock.instant(following.span.start) - end


def _pause(one: Excerpt, following: Excerpt) -> float:
    if (pause := clock_pause(one, following)) > LONGEST_PAUSE:
        raise AffrayError("These recordings are hours apart. Export a clip of each by itself.")
    return pause if pause > CLOCK_STEP else 0.0
