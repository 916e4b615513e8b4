"""The moments at which a place takes a new look, and keeps it. Times are on a camera's axis."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from affray.core.geometry import Point
from affray.core.span import Span, meets
from affray.detect.traces.scenery import as_blocks
from affray.detect.traces.stored import BLOCK, UNSEEN, Scenery
from affray.detect.windows import HOP
from affray.search.area import area_mask
from affray.search.difference import (
    STEP,
    Alteration,
    Difference,
    difference,
    is_another_view,
    least_pixels,
)

SURROUNDINGS = 0.4  # of the place's size, on each side
LONG_HIDDEN = 3.0  # seconds. Someone who walks by takes less
STANDS_OUT = 0.3  # while the whole view changes, this much more of the place must do so


class PlaceChange(NamedTuple):
    alteration: Alteration | None  # None if the whole view changed, so that nothing can be told
    span: Span
    old: Span  # for as long as the old look lasted
    new: Span
    box: tuple[float, float, float, float]


@dataclass
class _Look:
    """A time for which the place stays much the same."""

    start: float
    first: np.ndarray  # the place and its surroundings
    last: np.ndarray
    opening: tuple[Scenery, float]  # where to find the whole picture
    closing: tuple[Scenery, float]
    end: float = np.inf


class _Crop(NamedTuple):
    """The place and its surroundings, in whole blocks."""

    rows: slice
    columns: slice
    place: np.ndarray
    around: np.ndarray  # the flat indices of some pixels outside the place
    shape: tuple[int, int]  # of the whole picture

    @classmethod
    def of(cls, corners: tuple[Point, ...], shape: tuple[int, int]) -> "_Crop":
        mask, sides = area_mask(corners, shape), []
        for used, length in zip(np.nonzero(mask), shape, strict=True):
            margin = max(SURROUNDINGS * (used.max() - used.min()), BLOCK)
            first, last = max(used.min() - margin, 0), min(used.max() + margin, length - 1)
            sides.append(slice(int(first // BLOCK) * BLOCK, int(last // BLOCK + 1) * BLOCK))
        place = mask[sides[0], sides[1]].copy()
        around = np.flatnonzero(~place if place.mean() < 0.8 else place)
        return cls(sides[0], sides[1], place, around[:: 1 + len(around) // 100], shape)

    def box_of(self, pixels: np.ndarray) -> tuple[float, float, float, float]:
        x, y, width, height = cv2.boundingRect(pixels.view(np.uint8))
        x, y, (down, across) = x + self.columns.start, y + self.rows.start, self.shape
        return x / across, y / down, (x + width) / across, (y + height) / down


class ChangeFinder:
    """Takes the scenery of one camera's chunks in order, across its files."""

    def __init__(self, corners: tuple[Point, ...], stay: float) -> None:
        self._corners, self._stay = corners, stay
        self._crop: _Crop | None = None
        self._start = 0.0
        self._picture: np.ndarray = np.zeros((0, 0), np.uint8)
        self._settled: _Look | None = None
        self._since: list[_Look] = []  # the looks after that one, of which the last goes on
        self._found: list[PlaceChange] = []

    def add(self, scenery: Scenery, offset: float, blind: Sequence[Span]) -> None:
        """`blind` is in order, and in the times of the scenery's recording."""
        if not scenery.first.size:
            return
        if self._crop is None:
            self._start = offset + scenery.time
            self._crop = _Crop.of(self._corners, scenery.first.shape)
            self._picture = np.full(self._crop.place.shape, UNSEEN, np.uint8)
        crop = self._crop
        place, least = crop.place.view(np.uint8), least_pixels(crop.place)
        for time, picture in _pictures(scenery, crop):
            if blind and meets(blind, Span(time, time + HOP)):
                continue
            self._picture = picture = _filled(picture, self._picture)
            look = self._since[-1] if self._since else None
            if look:
                look.first = _filled(look.first, picture)
                if not (same := _count_unlike(picture, look.first, place) < least):
                    # The light may have changed. If so, the look goes on in the new light.
                    relit = _relit(look.first, picture, crop.around)
                    if same := _count_unlike(picture, relit, place) < least:
                        look.first = relit
                if same:
                    look.last, look.closing = picture, (scenery, time)
                    continue
                self._end(offset + time, lasting=offset + time - look.start >= self._stay)
            self._since.append(
                _Look(offset + time, picture, picture, (scenery, time), (scenery, time))
            )

    def finish(self, end: float, hidden: Span | None) -> list[PlaceChange]:
        """The first and last looks count however brief, since they may have lasted.

        `hidden` is the last time for which movement covers the place. If that runs on to the end,
        the thing may have gone behind it, and the user is shown when it was last seen.
        """
        if not (self._since and self._crop):
            return []
        self._end(end, lasting=True)
        if hidden and hidden.end > end - HOP and hidden.length > LONG_HIDDEN:
            seen = Span(self._found[-1].span.end if self._found else self._start, hidden.start)
            if seen.length > HOP:
                span, last = Span(hidden.start, hidden.start + LONG_HIDDEN), Span(end - 0.2, end)
                box = self._crop.box_of(self._crop.place)
                self._found.append(PlaceChange(Alteration.HIDDEN, span, seen, last, box))
        return self._found

    def _end(self, time: float, *, lasting: bool) -> None:
        look = self._since[-1]
        look.end = time
        if self._settled and lasting:
            self._compare(self._settled, look)
        if lasting or not self._settled:
            self._settled, self._since = look, []

    def _compare(self, old: _Look, new: _Look) -> None:
        assert self._crop
        crop = self._crop
        if not (found := difference(old.last, new.last, crop.place)):
            return
        alteration: Alteration | None = found.alteration
        if found.inside < found.around + STANDS_OUT:
            wholes = (_whole(*at, crop.shape) for at in (old.closing, new.opening))
            alteration = None if is_another_view(*wholes) else alteration
        span = _around(self._timed(old, new, found, crop))
        lasted = Span(old.start, max(old.end - HOP, old.start + 0.1)), Span(new.start, new.end)
        self._found.append(PlaceChange(alteration, span, *lasted, crop.box_of(found.pixels)))

    def _timed(self, old: _Look, new: _Look, found: Difference, crop: _Crop) -> float:
        """People hide a thing as they put it down or take it, so go by when it can be seen."""

        def off(look: _Look, settled: _Look) -> np.ndarray:
            relit = _relit(look.last, settled.last, crop.around)
            return cv2.absdiff(relit, settled.last)[found.pixels]

        # For each pixel, the last time that it showed the old look. A thing has come once
        # a third of it is there for good, and has gone once half of it has.
        times = np.full(np.count_nonzero(found.pixels), old.end)
        for look in self._since[:-1]:
            limit = STEP if found.alteration is Alteration.WENT else off(look, new)
            times[off(look, old) <= limit] = look.end
        share = 1 / 2 if found.alteration is Alteration.WENT else 1 / 3
        return float(np.quantile(times, share, method="lower"))


def _around(time: float) -> Span:
    """A look is known from the first window in which it is still, so it came a little earlier."""
    return Span(time - 1.0, time + 2.0)


def quiet_moment(busy: Sequence[Span], within: Span, *, last: bool) -> float:
    """The first or last moment of a span at which nothing moves. `busy` is merged."""
    first = bisect_right(busy, within.start, key=lambda it: it.end)
    near = busy[first : bisect_left(busy, within.end, key=lambda it: it.start)]
    edges = [within.start, *(edge for span in near for edge in span), within.end]
    quiet = [it for it in map(Span, edges[::2], edges[1::2]) if it.length > 0.3] or [within]
    span = quiet[-1] if last else quiet[0]
    inset = min(span.length / 2, 0.5)
    return span.end - inset if last else span.start + inset


def _pictures(scenery: Scenery, crop: _Crop) -> Iterator[tuple[float, np.ndarray]]:
    """The crop at the chunk's start, and whenever a block of it changes."""
    whole, (rows, columns) = scenery.first.copy(), scenery.places.T
    alike = whole.shape == crop.shape

    def cropped() -> np.ndarray:
        fitted = whole if alike else _resized(whole, crop.shape)
        return fitted[crop.rows, crop.columns].copy()

    yield scenery.time, cropped()
    within = np.zeros(crop.shape, bool) if alike else np.ones(whole.shape, bool)
    within[crop.rows, crop.columns] = True
    chosen = np.flatnonzero(within[::BLOCK, ::BLOCK][rows, columns])
    rows, columns, blocks = rows[chosen], columns[chosen], scenery.blocks[chosen]
    times, firsts = np.unique(scenery.times[chosen], return_index=True)
    view = as_blocks(whole)
    for time, (first, stop) in zip(
        times.tolist(), pairwise([*firsts.tolist(), len(chosen)]), strict=True
    ):
        view[rows[first:stop], columns[first:stop]] = blocks[first:stop]
        yield time, cropped()


def _whole(scenery: Scenery, time: float, shape: tuple[int, int]) -> np.ndarray:
    picture, count = scenery.first.copy(), np.searchsorted(scenery.times, time, side="right")
    rows, columns = scenery.places[:count].T
    as_blocks(picture)[rows, columns] = scenery.blocks[:count]
    return _resized(picture, shape)


def _resized(picture: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """For a camera whose files differ in shape. Blending would spoil what is unseen."""
    return cv2.resize(picture, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)


def _filled(picture: np.ndarray, other: np.ndarray) -> np.ndarray:
    """With the other's pixels where its own are unseen."""
    whole = cv2.countNonZero(picture) == picture.size
    return picture if whole else np.where(picture == UNSEEN, other, picture)


def _count_unlike(one: np.ndarray, other: np.ndarray, place: np.ndarray) -> int:
    unlike = cv2.threshold(cv2.absdiff(one, other), STEP, 1, cv2.THRESH_BINARY)[1]
    return cv2.countNonZero(cv2.bitwise_and(unlike, place))


def _relit(picture: np.ndarray, like: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """A picture, made as bright as another is at most of the samples."""
    ours, theirs = picture.take(samples), like.take(samples)
    seen = np.minimum(ours, theirs) != UNSEEN
    ratios = np.sort(theirs[seen] / ours[seen])
    return cv2.convertScaleAbs(picture, alpha=ratios[len(ratios) // 2]) if len(ratios) else picture
