"""One video of a sequence of events, and the table that traces each of its frames."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from affray.core.progress import Progress
from affray.core.span import Span
from affray.core.timecode import format_time
from affray.export import gate, titles
from affray.export.exhibit import Excerpt, redaction_statement, stamp
from affray.export.passages import Beat, Passage, Shown
from affray.export.redaction import RedactionMode
from affray.export.tiling import Size, Tiling, even, picture_area
from affray.export.titles import Card
from affray.footage.writer import Layout, Mp4Writer, sound_layout

SLOWING = 4  # of a slow repeat
_CARD_RATE = 10  # frames a second: some players show nothing of one long frame


class Chapter(NamedTuple):
    """A title card, and the footage that it introduces."""

    card: Card
    event: int | None = None  # its number in the sequence
    passage: Passage | None = None


class Cited(NamedTuple):
    """How the report identifies a recording."""

    label: str
    sha256: str | None


class TraceRow(NamedTuple):
    """One tile of one frame of the video. A title card or a blank tile has no source."""

    video_frame: int
    video_time: float
    event: int | None
    shows: str  # `title`, `footage`, `slow repeat` or `no picture`
    tile: int | None = None  # from 1, in the order of reading
    camera: str | None = None
    source: str | None = None
    file: str | None = None
    frame: int | None = None
    time: float | None = None
    clock: str | None = None
    redacted: bool | None = None
    pointers: bool | None = None
    source_sha256: str | None = None


@dataclass(frozen=True)
class Compilation:
    chapters: tuple[Chapter, ...]
    sources: Mapping[str, Cited]  # by recording id
    sound: bool | None  # as in `Style`

    @property
    def passages(self) -> list[Passage]:
        return [chapter.passage for chapter in self.chapters if chapter.passage]

    @property
    def excerpts(self) -> list[Excerpt]:
        return [excerpt for passage in self.passages for excerpt in passage.excerpts]

    @cached_property
    def seconds(self) -> float:
        cards = sum(chapter.card.seconds for chapter in self.chapters)
        return cards + sum(passage.seconds for passage in self.passages)

    @property
    def has_pointers(self) -> bool:
        return any(excerpt.pointers for excerpt in self.excerpts)

    @property
    def has_sound(self) -> bool:
        """Whether its sources have any."""
        return any(excerpt.exhibit.index.format.sound for excerpt in self.excerpts)

    @property
    def keeps_sound(self) -> bool:
        return self.has_sound and gate.keeps_sound(self.excerpts, self.sound)

    def statement(self) -> list[str]:
        """What it holds, for the user to read before it is written."""
        events = len({chapter.event for chapter in self.chapters} - {None})
        length = format_time(self.seconds, millis=False)
        words = redaction_statement(self.excerpts)
        if self.has_sound and self.excerpts[0].mode is RedactionMode.APPLIED:
            words += f" The sound is {'kept, unless muted' if self.keeps_sound else 'left out'}."
        words += " The case's pointers are drawn on it." * self.has_pointers
        return [f"{events} event{'s' * (events != 1)}, lasting {length} with the titles.", words]

    def write(self, path: Path, progress: Progress) -> list[TraceRow]:
        width, height = picture_area(self.passages)
        tilings = []
        for chapter in self.chapters:
            progress(0.0, "Setting the titles")
            tilings.append(self._tiling(chapter, width))
        size = width, even(height + max(it.words_height for it in tilings if it))
        layouts = (sound_layout(excerpt.exhibit.index) for excerpt in self.excerpts)
        layout = next(filter(None, layouts), None) if self.keeps_sound else None
        blocks = self._sound(layout) if layout else iter(())
        rate = max(excerpt.exhibit.index.rate for excerpt in self.excerpts)
        rows: list[TraceRow] = []
        with Mp4Writer(path, size, rate, layout) as writer:
            for number, (chapter, beat, picture) in enumerate(self._frames(tilings, size)):
                progress(beat.span.start / self.seconds, "Encoding the compilation")
                writer.add(picture, *beat.span)
                writer.sound.feed(blocks, until=beat.span.end)
                rows += self._trace(number, chapter, beat)
        for excerpt in self.excerpts:
            excerpt.exhibit.index.identity.confirm(excerpt.exhibit.index.path)
        gate.check(self.excerpts)  # another window may have added a box since the first event
        return rows

    def _tiling(self, chapter: Chapter, width: int) -> Tiling | None:
        if not (passage := chapter.passage):
            return None
        speed = f"  ·  Slow repeat at 1/{passage.slowing} speed" * (passage.slowing > 1)
        band = titles.band(f"Event {chapter.event}{speed}", passage.words, width)
        return Tiling(passage, band, width, {key: it.label for key, it in self.sources.items()})

    def _starts(self) -> Iterator[float]:
        """When each chapter's card appears."""
        elapsed = 0.0
        for card, _, passage in self.chapters:
            yield elapsed
            elapsed += card.seconds + (passage.seconds if passage else 0.0)

    def _frames(
        self, tilings: Sequence[Tiling | None], size: Size
    ) -> Iterator[tuple[Chapter, Beat, np.ndarray]]:
        for chapter, tiling, start in zip(self.chapters, tilings, self._starts(), strict=True):
            card = chapter.card.picture(size)
            for step in range(chapter.card.seconds * _CARD_RATE):
                span = Span(start + step / _CARD_RATE, start + (step + 1) / _CARD_RATE)
                yield chapter, Beat(span, ()), card
            start += chapter.card.seconds
            for (span, shown), picture in tiling.pictures(size) if tiling else ():
                yield chapter, Beat(Span(start + span.start, start + span.end), shown), picture

    def _trace(self, number: int, chapter: Chapter, beat: Beat) -> Iterator[TraceRow]:
        row = TraceRow(number, round(beat.span.start, 4), chapter.event, "title")
        if not (beat.shown and chapter.passage):
            yield row
            return
        shows = "slow repeat" if chapter.passage.slowing > 1 else "footage"
        for tile, shown in enumerate(beat.shown, 1):
            row = row._replace(tile=tile, shows=shows if shown else "no picture")
            yield self._sourced(row, shown) if shown else row

    def _sourced(self, row: TraceRow, shown: Shown) -> TraceRow:
        exhibit = shown.excerpt.exhibit
        time, cited = float(exhibit.index.times[shown.frame]), self.sources[exhibit.recording]
        return row._replace(
            camera=exhibit.camera,
            source=cited.label,
            file=exhibit.index.name,
            frame=shown.frame,
            time=round(time, 6),
            clock=stamp(exhibit.clock.corrected(time)) if exhibit.clock else None,
            redacted=any(shown.frame in mask.frames for mask in exhibit.redaction.masks),
            pointers=any(shown.frame in it.path.frames for it in exhibit.pointers),
            source_sha256=cited.sha256,
        )

    def _sound(self, layout: Layout) -> Iterator[np.ndarray]:
        """Title cards and slow repeats are silent."""
        rate, channels = layout
        done = 0
        for time, excerpt in [*self._cues(), (self.seconds, None)]:
            while (lacking := min(round(time * rate) - done, rate)) > 0:
                done += lacking
                yield np.zeros((lacking, channels), np.int16)
            for block in gate.samples(excerpt, rate, channels) if excerpt else ():
                done += len(block)
                yield block

    def _cues(self) -> Iterator[tuple[float, Excerpt]]:
        """When the sound of each excerpt starts."""
        for (card, _, passage), start in zip(self.chapters, self._starts(), strict=True):
            if passage and (heard := passage.heard) is not None:
                last = None
                for span, shown in passage.beats():
                    if (now := shown[heard]) and now.excerpt is not last:
                        last = now.excerpt
                        yield start + card.seconds + span.start, last
