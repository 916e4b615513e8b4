"""A decoded frame, and how it is turned and stretched for showing."""

from dataclasses import dataclass
from typing import cast

import av
import numpy as np

_TURNS: dict[int, list[tuple[str, str | None]]] = {
    0: [],
    90: [("transpose", "clock")],
    180: [("hflip", None), ("vflip", None)],
    270: [("transpose", "cclock")],
}
_LUMA_FIRST = {"gray", "nv12", *(f"yuv{j}{kind}p" for j in ("", "j") for kind in (420, 422, 444))}


@dataclass(frozen=True)
class Shape:
    """How a recording's frames are shown."""

    size: tuple[int, int]  # width and height, after rotation and pixel shape
    rotation: int  # degrees clockwise


@dataclass(frozen=True)
class Picture:
    """One frame. Its pixels are converted only when they are asked for."""

    number: int
    time: float
    shape: Shape
    frame: av.VideoFrame

    @property
    def full_size(self) -> tuple[int, int]:
        """The size as shown, or more if the recorder had switched to larger frames."""
        width, height = self.shape.size
        scale = max(1.0, (self.frame.width * self.frame.height / (width * height)) ** 0.5)
        return round(width * scale), round(height * scale)

    def rgb(self, size: tuple[int, int] | None = None) -> np.ndarray:
        """The picture as shown, (height, width, 3) uint8, scaled to `size` if one is given."""
        return np.ascontiguousarray(self.shown("rgb24", size).to_ndarray())

    def rgb_within(self, width: int, height: int) -> np.ndarray:
        """The picture as shown, scaled down if need be to fit."""
        own_width, own_height = self.shape.size
        scale = min(1.0, width / own_width, height / own_height)
        return self.rgb((max(1, round(own_width * scale)), max(1, round(own_height * scale))))

    def shown(self, pixel_format: str, size: tuple[int, int] | None = None) -> av.VideoFrame:
        """The picture as shown, for an encoder. It may be the decoder's own: do not draw on it."""
        width, height = size or self.shape.size
        return self._upright().reformat(width, height, pixel_format, threads=1)

    def luma(self) -> np.ndarray:
        """The brightness, upright and of one field, as a view of the decoder's plane."""
        frame = self.frame
        if frame.format.name not in _LUMA_FIRST:
            frame = frame.reformat(format="yuv420p", threads=1)
        plane = frame.planes[0]
        rows = np.frombuffer(cast(bytes, plane), np.uint8).reshape(-1, plane.line_size)
        pixels = rows[: frame.height : 2 if self.frame.interlaced_frame else 1, : frame.width]
        if self.shape.rotation:
            return np.ascontiguousarray(np.rot90(pixels, -self.shape.rotation // 90))
        return pixels

    def _upright(self) -> av.VideoFrame:
        # The two fields are taken at different moments, so use one: blending them would add ghosts.
        field: list[tuple[str, str | None]] = [("field", "top")] * self.frame.interlaced_frame
        steps = [*field, *_TURNS[self.shape.rotation]]
        if not steps:
            return self.frame
        graph = av.filter.Graph()
        graph.threads = 1
        graph.link_nodes(
            graph.add(
                "buffer",
                video_size=f"{self.frame.width}x{self.frame.height}",
                pix_fmt=self.frame.format.name,
                colorspace=str(self.frame.colorspace),
                range=str(self.frame.color_range),
                time_base="1/1",
            ),
            *(graph.add(name, setting) for name, setting in steps),
            graph.add("buffersink"),
        ).configure()
        graph.vpush(self.frame)
        return graph.vpull()
