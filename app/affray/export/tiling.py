"""Drawing a passage: a tile for each view with its own caption, over a band of words."""

import math
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace

import numpy as np

from affray.export import gate
from affray.export.caption import Caption
from affray.export.exhibit import Exhibit
from affray.export.passages import Beat, Passage, Shown, TimedRun

Size = tuple[int, int]

_NARROWEST = 640
_NARROWEST_TILE = 480  # a caption's clock and frame number need this much
_FULL_HD = 1920, 1080
_GUTTER = 2  # pixels on either side of a tile that has neighbours
_NAME_LETTERS = 60


def picture_area(passages: Sequence[Passage]) -> Size:
    """Room for any one source at full size, and up to full HD for those that are side by side."""
    sizes = [excerpt.exhibit.index.size for passage in passages for excerpt in passage.excerpts]
    width, height = map(max, zip(*sizes, strict=True))
    columns = max(_grid(passage)[0] for passage in passages)
    scale = max(1, min(columns, _FULL_HD[0] / width, _FULL_HD[1] / height))
    across = max(width * scale, _NARROWEST, _NARROWEST_TILE * columns)
    scale = max(scale, min(across / width, _FULL_HD[1] / height))
    return even(across), even(max(height * scale, across / 2))


def even(length: float) -> int:
    return 2 * math.ceil(length / 2)


class Tiling:
    """One passage's layout. `labels` has each recording's name in the report, such as `S1`."""

    def __init__(
        self, passage: Passage, band: np.ndarray, width: int, labels: Mapping[str, str]
    ) -> None:
        self._passage, self._band, self._labels = passage, band, labels
        self._columns, self._rows = _grid(passage)
        self._tile_width = width // self._columns
        exhibits = {it.exhibit.recording: it.exhibit for it in passage.excerpts}
        self._captions = {key: self._caption(exhibit) for key, exhibit in exhibits.items()}
        self._caption_height = max(caption.height for caption in self._captions.values())

    @property
    def words_height(self) -> int:
        return self._caption_height + len(self._band)

    def pictures(self, size: Size) -> Iterator[tuple[Beat, np.ndarray]]:
        """Each frame of the video. The array is drawn over for the next."""
        canvas = np.zeros((size[1], size[0], 3), np.uint8)
        canvas[-len(self._band) :] = self._band
        tiles, views = self._tiles(canvas), self._passage.views
        with ExitStack() as stack:
            feeds = [stack.enter_context(closing(_frames(view))) for view in views]
            before: tuple[Shown | None, ...] | None = None
            for beat in self._passage.beats():
                for place, shown in enumerate(beat.shown):
                    if before is None or shown is not before[place]:
                        if shown:
                            self._draw(tiles[place], shown, next(feeds[place]))
                        else:
                            self._draw_blank(tiles[place], views[place][0].excerpt.exhibit)
                before = beat.shown
                yield beat, canvas

    def _caption(self, exhibit: Exhibit) -> Caption:
        camera, reference = exhibit.camera[:_NAME_LETTERS], exhibit.reference[:_NAME_LETTERS]
        own = (it for it in self._passage.excerpts if it.exhibit.recording == exhibit.recording)
        remarks = ["with pointers"] * any(excerpt.pointers for excerpt in own)
        shortened = replace(exhibit, camera=camera, reference=reference)
        return shortened.caption(self._tile_width, remarks)

    def _tiles(self, canvas: np.ndarray) -> list[np.ndarray]:
        """Views of the canvas, in the middle of it. They are no taller than their pictures need."""
        width, count = self._tile_width, len(self._passage.views)
        room = len(canvas) - len(self._band)
        shapes = (excerpt.exhibit.index.size for excerpt in self._passage.excerpts)
        tallest = max(math.ceil(down * width / across) for across, down in shapes)
        height = min(room // self._rows, tallest + self._caption_height)
        tiles = []
        for place in range(count):
            row, column = divmod(place, self._columns)
            in_row = min(self._columns, count - row * self._columns)
            left = (canvas.shape[1] - in_row * width) // 2 + column * width
            top = (room - self._rows * height) // 2 + row * height
            tiles.append(canvas[top : top + height, left : left + width])
        return tiles

    def _draw(self, tile: np.ndarray, shown: Shown, frame: gate.ClearedFrame) -> None:
        exhibit = shown.excerpt.exhibit
        caption = self._captions[exhibit.recording]
        area = self._area(tile, caption)
        room = area.shape[1] - 2 * _GUTTER * (self._columns > 1), len(tile) - self._caption_height
        scale = min(side / own for side, own in zip(room, frame.size, strict=True))
        scale = 1 if 1 < scale < 1.1 else scale  # not worth the blur
        width, height = (max(1, round(side * scale)) for side in frame.size)
        left, top = (area.shape[1] - width) // 2, room[1] - height
        area[top : top + height, left : left + width] = frame.rgb((width, height))
        clock = exhibit.clock_line(float(exhibit.index.times[shown.frame]))
        label = self._labels[exhibit.recording]
        tile[:] = caption.below(area, f"{clock}  {label} #{shown.frame}")

    def _draw_blank(self, tile: np.ndarray, exhibit: Exhibit) -> None:
        caption = self._captions[exhibit.recording]
        tile[:] = caption.below(self._area(tile, caption), "Nothing is shown from this camera now")

    @staticmethod
    def _area(tile: np.ndarray, caption: Caption) -> np.ndarray:
        return np.zeros_like(tile[: len(tile) - caption.height])


def _grid(passage: Passage) -> tuple[int, int]:
    columns = math.ceil(math.sqrt(len(passage.views)))
    return columns, math.ceil(len(passage.views) / columns)


def _frames(view: Sequence[TimedRun]) -> Generator[gate.ClearedFrame, None, None]:
    for run in view:
        yield from gate.frames([run.excerpt])
