"""From a moment to an image that is ready to paint. All of this runs off the window's thread."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from PySide6.QtGui import QImage

from affray.case.identification import Pointing
from affray.case.records import Recording
from affray.core.errors import AffrayError
from affray.core.geometry import Box
from affray.core.span import Span
from affray.core.treatment import Tone
from affray.export.pointers import draw_pointers, pointers_of
from affray.footage.index import Index
from affray.footage.picture import Picture
from affray.footage.probe import first_picture
from affray.footage.reader import Reader
from affray.motion.foreground import compare, detail
from affray.motion.pyramid import OVERVIEW_PIXELS, fit
from affray.review.sources import Source

_FRAMES_AHEAD = 4
_BLOCK_PIXELS = 32 * 1920 * 1080  # playing backwards holds two blocks: about 200 MB
_FOREGROUND_SECONDS = 0.1
_FOREGROUND_TINT = (40, 230, 255)

IndexOf = Callable[[str], Index]


class Appearance(NamedTuple):
    """How a frame is to be shown."""

    width: int  # of the whole picture, in the screen's pixels
    tone: Tone
    foreground: bool
    pointing: Pointing | None = None


class Request(NamedTuple):
    source: Source
    time: float
    appearance: Appearance
    pace: float  # the speed, negative backwards: it tells which frames come next


@dataclass(frozen=True)
class Shot:
    image: QImage
    size: tuple[int, int]  # of the full picture
    span: Span  # when the frame is on show
    index: Index | None  # None for the first picture of a file that has not been read yet


def to_image(rgb: np.ndarray) -> QImage:
    """A copy in the format that Qt paints fastest."""
    height, width, _ = rgb.shape
    view = QImage(rgb.data, width, height, rgb.strides[0], QImage.Format.Format_RGB888)
    return view.convertToFormat(QImage.Format.Format_RGB32)


class Readers:
    """Keeps the latest recording open."""

    def __init__(self, index_of: IndexOf) -> None:
        self._index_of = index_of
        self._key: object = None
        self._reader: Reader | None = None

    def of(self, recording: Recording) -> Reader:
        key = (
            recording.id,
            recording.path,
            recording.overrides,
            recording.presence,
            recording.reader,
        )
        if self._reader is None or key != self._key:
            self.close()
            self._key, self._reader = key, Reader(self._index_of(recording.id))
        return self._reader

    def close(self) -> None:
        if self._reader:
            self._reader.close()
        self._reader = None


class Decoder:
    """Decodes the requested frame, and reads ahead between requests."""

    def __init__(self, index_of: IndexOf) -> None:
        self.readers = Readers(index_of)
        self._reader: Reader | None = None
        self._pictures: dict[int, Picture] = {}
        self._coming: list[int] = []

    def shot(self, request: Request) -> Shot:
        source, time, appearance, pace = request
        self._coming = []
        if source.recording.facts is None:
            picture = first_picture(source.path, source.recording.overrides, source.recording.track)
            return Shot(_image(picture, None, request), picture.shape.size, Span(0.0, 0.0), None)
        reader = self.readers.of(source.recording)
        if reader is not self._reader:
            self._reader, self._pictures = reader, {}
        index = reader.index
        number = _near_keyframe(index, index.frame_on_show(time), pace)
        earlier = max(0, number - max(1, round(index.rate * _FOREGROUND_SECONDS)))
        before = range(earlier if appearance.foreground else number, number)
        wanted = [*before, *_frames_to_buffer(index, number, pace)]
        self._pictures = {n: self._pictures[n] for n in wanted if n in self._pictures}
        self._coming = [n for n in wanted if n not in self._pictures]
        while number in self._coming or before.start in self._coming:
            self.read_ahead()
        picture = self._pictures.get(number) or reader.picture(number)  # raises if it is damaged
        image = _image(picture, self._pictures.get(earlier), request)
        return Shot(image, index.size, index.span_of(range(number, number + 1)), index)

    def read_ahead(self) -> bool:
        """Decode one more frame, and tell whether any are left."""
        if self._reader and self._coming:
            number = self._coming.pop(0)
            with suppress(AffrayError, OSError):  # reported if the frame is really asked for
                self._pictures[number] = self._pictures.get(number) or self._reader.picture(number)
        return bool(self._coming)


def _near_keyframe(index: Index, number: int, pace: float) -> int:
    """At speeds too high to decode every frame, use a recent keyframe instead."""
    key = int(index.keyframes[index.key_before(number)])
    close = key >= 0 and index.times[number] - index.times[key] < abs(pace) / 4
    return key if close and not -8 < pace < 16 else number


def _frames_to_buffer(index: Index, number: int, pace: float) -> list[int]:
    """The frames to hold, in the order in which to decode them."""
    if -8 < pace < 0:
        block = _block(index, number)
        return [*block, *(_block(index, block.start - 1) if block.start else ())]
    ahead = _FRAMES_AHEAD if 0 <= pace <= 2 else 0
    return list(range(number, min(number + 1 + ahead, len(index.times))))


def _block(index: Index, number: int) -> range:
    """Video decodes only forwards, so playing backwards takes a run of frames at a time."""
    length = min(max(_BLOCK_PIXELS // (index.size[0] * index.size[1]), 4), 250)
    edges = [0, *index.keyframes[max(index.key_before(number), 0) :][:2].tolist(), len(index.times)]
    key = max(edge for edge in edges if edge <= number)
    start = number - (number - key) % length
    return range(start, min(start + length, *(edge for edge in edges if edge > number)))


def _image(picture: Picture, earlier: Picture | None, request: Request) -> QImage:
    appearance = request.appearance
    width, height = picture.full_size
    scale = min(1.0, appearance.width / width)
    rgb = picture.rgb((max(1, round(width * scale)), max(1, round(height * scale))))
    if appearance.tone != Tone():
        rgb = cv2.LUT(rgb, appearance.tone.table())
    if appearance.foreground and earlier:
        size = fit(picture.shape.size, OVERVIEW_PIXELS)
        pair = (
            cv2.resize(it.luma(), size, interpolation=cv2.INTER_AREA) for it in (earlier, picture)
        )
        weight = cv2.resize(compare(*map(detail, pair)).change, rgb.shape[1::-1]) / np.float32(400)
        rgb = cv2.blendLinear(rgb, np.full_like(rgb, _FOREGROUND_TINT), 1 - weight, weight)
    if appearance.pointing:
        pointers = pointers_of(appearance.pointing, request.source.id, picture.shape)
        rgb = draw_pointers(rgb, pointers, picture.number, Box(0, 0, *picture.shape.size))
    return to_image(rgb)
