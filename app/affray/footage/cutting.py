"""Re-encoding exact frames, with their true timing and their sound."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from affray.core.progress import Progress
from affray.core.span import Span
from affray.footage.frame_index import Index
from affray.footage.picture import Picture
from affray.footage.reader import Reader
from affray.footage.sound import read_sound
from affray.footage.writer import Mp4Writer, sound_layout


@dataclass(frozen=True)
class Cut:
    """Frames of one recording."""

    index: Index
    frames: range
    pause: float = 0.0  # seconds for which the last frame is held, before the next recording starts
    draw: Callable[[Picture], np.ndarray] | None = None  # gives the RGB array to write instead
    muted: Sequence[range] = ()  # frames whose sound is silenced

    @property
    def span(self) -> Span:
        return self.index.span_of(self.frames)


def join(
    cuts: Sequence[Cut], path: Path, size: tuple[int, int], *, sound: bool, progress: Progress
) -> None:
    """Write the cuts one after another. Raises `AffrayError` rather than leave out a frame."""
    layout = next(filter(None, (sound_layout(cut.index) for cut in cuts)), None) if sound else None
    blocks = _sound(cuts, *layout) if layout else iter(())
    total = sum(len(cut.frames) for cut in cuts)
    with Mp4Writer(path, size, cuts[0].index.rate, layout) as writer:
        for done, (picture, start, end) in enumerate(_pictures(cuts, size)):
            progress(done / total, "Encoding the clip")
            writer.add(picture, start, end)
            writer.sound.feed(blocks, until=end)


def full_size(cuts: Sequence[Cut]) -> tuple[int, int]:
    """The largest size of frame in the cuts, since a recorder may switch size midway."""
    sizes = [cut.index.size for cut in cuts]
    for cut in cuts:
        with Reader(cut.index) as reader:
            keys = {cut.index.key_before(cut.frames[end]) for end in (0, -1)}
            sizes += [picture.full_size for key in keys if (picture := reader.keyframe(key))]
    return max(sizes)


def _pictures(
    cuts: Sequence[Cut], size: tuple[int, int]
) -> Iterator[tuple[np.ndarray | av.VideoFrame, float, float]]:
    """Each frame, with its start and end time in the clip."""
    elapsed = 0.0
    for cut in cuts:
        index, frames = cut.index, cut.frames
        times = np.append(index.times[frames.start : frames.stop], cut.span.end + cut.pause)
        times += elapsed - times[0]
        with Reader(index) as reader:
            for number, start, end in zip(frames, times, times[1:], strict=False):
                picture = reader.picture(number)
                if cut.draw:
                    yield cut.draw(picture), start, end
                elif size[0] % 2 or size[1] % 2:  # the writer pads an array
                    yield picture.rgb(size), start, end
                else:
                    yield picture.shown("yuv420p", size), start, end
        index.identity.confirm(index.path)
        elapsed = times[-1]


def _sound(cuts: Sequence[Cut], rate: int, channels: int) -> Iterator[np.ndarray]:
    for cut in cuts:
        yield from read_sound(cut.index, cut.span, rate, channels, cut.muted)
        if cut.pause:
            yield np.zeros((round(cut.pause * rate), channels), np.int16)
