"""The only way from footage into an export, and so the one place that enforces redaction.

Once a case has any redaction, only cleared frames pass, with their boxes filled and their muted
sound silenced. import-linter keeps every other export from decoding or copying footage itself.
Pointers and a still's treatment work on the filled pixels, so they cannot uncover anything.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np

from affray.core.errors import AffrayError
from affray.core.geometry import Box
from affray.core.progress import Progress
from affray.core.treatment import UNTOUCHED, Treatment
from affray.export.caption import Caption
from affray.export.exhibit import Excerpt, Exhibit, merged
from affray.export.pointers import draw_pointers
from affray.export.redaction import fill
from affray.export.treating import treat
from affray.footage import copying, cutting
from affray.footage.copying import CONTAINERS
from affray.footage.picture import Picture
from affray.footage.reader import Reader
from affray.footage.sound import read_sound


class NotCleared(AffrayError):
    """An export would show frames that nobody has cleared."""

    HEADING = "This case has redactions, and these stretches have not been cleared:"
    ADVICE = (
        "Clear them in the redaction editor or with `affray redact`, export less, "
        "or ask for an unredacted export."
    )

    def __init__(self, excerpts: Sequence[Excerpt], uncleared: Sequence[Excerpt]) -> None:
        self.excerpts = excerpts  # all that the export would show
        self.uncleared = merged(uncleared)
        lines = [f"  {excerpt.full_description}" for excerpt in self.uncleared]
        super().__init__("\n".join([self.HEADING, *lines, self.ADVICE]))


@dataclass(frozen=True)
class ClearedFrame:
    """A frame that may be exported. Its pixels are only to be had with its boxes filled."""

    exhibit: Exhibit
    _picture: Picture
    treatment: Treatment = UNTOUCHED

    @property
    def size(self) -> tuple[int, int]:
        return self._picture.shape.size

    @property
    def full_size(self) -> tuple[int, int]:
        return self._picture.full_size

    def rgb(self, size: tuple[int, int], caption: Caption | None = None) -> np.ndarray:
        """The whole frame, with its exhibit's pointers."""
        number = self._picture.number
        if not (pointers := self.shot.pointers):
            return self._captioned(self._filled(size), caption)
        detailed = self._filled(max(size, self.full_size))  # for a magnifier
        pixels = draw_pointers(detailed, pointers, number, Box(0, 0, *self.size))
        return self._captioned(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), caption)

    def still(self, *, caption: bool = False) -> np.ndarray:
        """At full size and treated, with its exhibit's pointers. A caption says what was done."""
        pointers, number = self.exhibit.pointers, self._picture.number
        pixels = treat(self._filled(self.full_size), self.size, self.treatment, pointers, number)
        band = self.exhibit.caption(pixels.shape[1], self.shot.alterations) if caption else None
        return self._captioned(pixels, band)

    @property
    def shot(self) -> Excerpt:
        return self.exhibit.still(self._picture.number, self.treatment)

    def _filled(self, size: tuple[int, int]) -> np.ndarray:
        return fill(self._picture.rgb(size), self.exhibit.redaction.masks, self._picture)

    def _captioned(self, pixels: np.ndarray, caption: Caption | None) -> np.ndarray:
        time = self._picture.time
        return caption.below(pixels, self.exhibit.clock_line(time)) if caption else pixels


def check(excerpts: Sequence[Excerpt]) -> None:
    """Refuse frames that are not cleared, or whose redaction another window has since changed.

    Everything here checks for itself. Call this to refuse early, and to name every stretch at once.
    """
    reread = cache(lambda read: read())
    latest = [
        replace(it, exhibit=replace(it.exhibit, redaction=reread(it.exhibit.read_redaction)))
        for it in excerpts
    ]
    if uncleared := [stretch for excerpt in latest for stretch in excerpt.uncleared]:
        raise NotCleared(latest, uncleared)
    for was, now in zip(excerpts, latest, strict=True):
        if (was.mode, was.masks, was.muted) != (now.mode, now.masks, now.muted):
            raise AffrayError(
                "Nothing was exported, because the case's redactions changed meanwhile. "
                "Export it again."
            )


def keeps_sound(excerpts: Iterable[Excerpt], asked: bool | None) -> bool:
    """A voice can give away what a box hides, so a redacted clip has sound only if asked."""
    return not any(it.exhibit.redaction.hides for it in excerpts) if asked is None else asked


def frames(shots: Sequence[Excerpt]) -> Iterator[ClearedFrame]:
    """Every frame of some excerpts of one recording."""
    with _checked(shots), Reader(shots[0].exhibit.index) as reader:
        for shot in shots:
            for number in shot.frames:
                yield ClearedFrame(shot.exhibit, reader.picture(number), shot.treatment)


def measure(excerpt: Excerpt, score: Callable[[int, np.ndarray], float]) -> Iterator[float]:
    """Score each frame by its number and its pixels. No picture leaves, so none need be cleared."""
    with Reader(excerpt.exhibit.index) as reader:
        for picture in map(reader.picture, excerpt.frames):
            yield float(score(picture.number, picture.rgb(picture.full_size)))


def samples(excerpt: Excerpt, rate: int, channels: int) -> Iterator[np.ndarray]:
    """An excerpt's sound, silent where it is muted."""
    with _checked([excerpt]):
        yield from read_sound(excerpt.exhibit.index, excerpt.span, rate, channels, excerpt.muted)


def encode(
    excerpts: Sequence[Excerpt],
    pauses: Sequence[float],
    path: Path,
    *,
    caption: bool,
    sound: bool | None,
    progress: Progress,
) -> None:
    """Write excerpts one after another as an MP4, holding the last frame of each for its pause."""
    with _checked(excerpts):
        cuts = [
            cutting.Cut(excerpt.exhibit.index, excerpt.frames, pause, muted=excerpt.muted)
            for excerpt, pause in zip(excerpts, pauses, strict=True)
        ]
        size = cutting.full_size(cuts)
        remarks = ["with pointers"] * any(excerpt.pointers for excerpt in excerpts)
        band = excerpts[0].exhibit.caption(size[0], remarks) if caption else None

        def draw(exhibit: Exhibit, picture: Picture) -> np.ndarray:
            return ClearedFrame(exhibit, picture).rgb(size, band)

        if band or remarks or any(excerpt.masks for excerpt in excerpts):
            cuts = [
                replace(cut, draw=partial(draw, excerpt.exhibit))
                for cut, excerpt in zip(cuts, excerpts, strict=True)
            ]
        framed = (band.width, size[1] + band.height) if band else size
        cutting.join(cuts, path, framed, sound=keeps_sound(excerpts, sound), progress=progress)


def as_copied(excerpt: Excerpt) -> Excerpt:
    """All the frames that a copy of an excerpt's packets would hold."""
    copied = replace(excerpt, frames=copying.copyable(excerpt.exhibit.index, excerpt.frames))
    if copied.masks:
        raise AffrayError(
            "This stretch has redaction boxes, which cannot be drawn on a copy of the recorder's "
            "packets. Export a re-encoded clip, or ask for an unredacted one."
        )
    if copied.pointers:
        raise AffrayError("Pointers cannot be drawn on a copy of the recorder's packets.")
    return copied


def copy(
    excerpt: Excerpt, path: Path, suffix: str, *, sound: bool | None, progress: Progress
) -> None:
    """Write the recorder's own packets, in the container that `suffix` names."""
    copied = as_copied(excerpt)
    with _checked([copied]):
        copying.copy(
            copied.exhibit.index,
            copied.frames,
            path,
            CONTAINERS[suffix.lower()],
            sound=keeps_sound([copied], sound),
            muted=copied.muted,
            progress=progress,
        )


@contextmanager
def _checked(excerpts: Sequence[Excerpt]) -> Iterator[None]:
    """Check afterwards too, since another window may add a box while a long clip is written."""
    check(excerpts)
    yield
    check(excerpts)
