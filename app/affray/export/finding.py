"""Redaction boxes for everyone whom a network finds in some footage."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import cv2
import numpy as np

from affray.core.geometry import Box
from affray.core.progress import Progress, silent
from affray.export.exhibit import Excerpt
from affray.export.redaction import Mask
from affray.export.tracking import every_picture, fewest_keys
from affray.export.trails import Look, join_sightings
from affray.motion.pyramid import fit
from affray.networks import store
from affray.networks.catalogue import DETR
from affray.networks.objects import FoundObject, ObjectKind, find_objects

LOOK_SECONDS = 1 / 3  # the longest between two frames that the network looks at
LEAST_SCORE = 0.3  # low, since a box on a lamp post costs less than a face that shows
MARGIN = 0.12  # on each side, as a share of the root of a figure's area
KEY_TOLERANCE = 0.02  # likewise: how much of that margin may go to having fewer keys
USUAL_PIXELS, MOST_PIXELS = 800 * 480, 1333 * 800  # the network was trained on nothing larger
_MOST_THREADS = 4  # each needs its own memory


@dataclass(frozen=True)
class Hiding:
    """What the boxes are to cover."""

    heads_only: bool = False
    vehicles: bool = False


@dataclass(frozen=True)
class FollowedFigure:
    kind: ObjectKind
    positions: np.ndarray  # (n,)
    corners: np.ndarray  # (n, 2, 2), in pixels as shown
    picture_size: tuple[int, int]

    def mask(self, *, heads_only: bool) -> Mask:
        """With a margin, on the frames where any of that is in the picture."""
        near, sides = self.corners[:, 0], (self.corners[:, 1] - self.corners[:, 0]).clip(1)
        scale = np.sqrt(sides.prod(axis=1, keepdims=True))
        if heads_only and self.kind is ObjectKind.PERSON:
            sides[:, 1] = _head_height(*sides.T)
        margin = MARGIN * scale + 2
        near, sides = near - margin, sides + 2 * margin
        inside = ((near < self.picture_size) & (near + sides > 0)).all(axis=1)
        rows = np.column_stack([self.positions, near, sides])[inside].round().astype(int)
        path = {position: Box(*box) for position, *box in rows.tolist()}
        keys = fewest_keys(path, max(1.0, KEY_TOLERANCE * float(np.median(scale))))
        return Mask(keys, range(min(path), max(path) + 1))


def find_masks(view: Sequence[Excerpt], hiding: Hiding, progress: Progress = silent) -> list[Mask]:
    figures = find_figures(view, progress, vehicles=hiding.vehicles)
    return [figure.mask(heads_only=hiding.heads_only) for figure in figures]


def find_figures(
    view: Sequence[Excerpt], progress: Progress = silent, *, vehicles: bool = False
) -> list[FollowedFigure]:
    """Those in excerpts of one size that follow on, in order of appearance.

    Their frames are numbered from 0, straight through the joins.
    """
    store.check(DETR)
    size = view[0].exhibit.index.size
    working = _working_size(size)
    wanted = np.concatenate([frames_to_look_at(_times(excerpt)) for excerpt in view])
    pictures = (picture.rgb(working) for picture in every_picture(view))

    def reported(looks: Iterable[Look]) -> Iterator[Look]:
        for look in looks:
            progress(look.position / len(wanted), "Finding people")
            found = [it for it in look.found if vehicles or it.kind is ObjectKind.PERSON]
            yield look._replace(found=found)

    with ThreadPoolExecutor(threads := min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        figures = []
        for trail in join_sightings(reported(_looks(pictures, wanted, pool, threads))):
            positions, corners = trail.boxes()
            figures.append(FollowedFigure(trail.kind, positions, corners * size / working, size))
    return sorted(figures, key=lambda figure: figure.positions[0])


def frames_to_look_at(times: np.ndarray) -> np.ndarray:
    """True for the first frame, the last, and as few others as leave no long wait unwatched."""
    wanted, last = np.ones(len(times), bool), times[0]
    for number in range(1, len(times) - 1):
        wanted[number] = times[number + 1] - last > LOOK_SECONDS + 1e-3
        last = times[number] if wanted[number] else last
    return wanted


def _working_size(size: tuple[int, int]) -> tuple[int, int]:
    """Enlarged at most twofold and, as far as the network allows, shrunk no more than 1080p is."""
    own = size[0] * size[1]
    wanted = USUAL_PIXELS * max(1.0, own / (1920 * 1080))
    return fit(size, round(min(wanted, 4 * own, MOST_PIXELS)))


def _times(excerpt: Excerpt) -> np.ndarray:
    return excerpt.exhibit.index.times[excerpt.frames.start : excerpt.frames.stop]


def _looks(
    pictures: Iterable[np.ndarray], wanted: np.ndarray, pool: ThreadPoolExecutor, ahead: int
) -> Iterator[Look]:
    """Decoding keeps only `ahead` looks in front of the network, so memory stays level."""
    waiting: deque[tuple[Look, Future[list[FoundObject]]]] = deque()
    greys: list[np.ndarray] = []
    for position, rgb in enumerate(pictures):
        greys.append(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY))
        if wanted[position]:
            answer = pool.submit(find_objects, rgb, LEAST_SCORE, greys[-1].size)
            waiting.append((Look(position, rgb, [], greys), answer))
            greys = greys[-1:]
        while len(waiting) > (ahead if position + 1 < len(wanted) else 0):
            look, answer = waiting.popleft()
            yield look._replace(found=answer.result())


def _head_height(width: np.ndarray, height: np.ndarray) -> np.ndarray:
    """A wide figure is bending, lying or close up, so its head may be anywhere in the box."""
    return np.where(width > 0.8 * height, height, np.maximum(0.3 * height, 0.8 * width))
