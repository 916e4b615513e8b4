"""Having the network look through frames, and keeping what it saw."""

import threading
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import NamedTuple

import cv2
import numpy as np

from affray.core.errors import Cancelled
from affray.core.keys import code_digest
from affray.core.progress import Progress
from affray.footage.index import Index
from affray.footage.reader import Reader
from affray.networks import objects
from affray.networks.catalogue import DETR
from affray.networks.objects import ObjectKind
from affray.scan.cache import Cache
from affray.scan.pool import cores
from affray.search.people import looks

SIGHTING = np.dtype(
    [
        ("vehicle", "?"),
        ("box", "<i4", (4,)),
        ("clear", "?"),  # of the other figures, so that its look is its own
        ("look", looks.LOOK),
    ]
)
_CODE = ("search/people/looks.py", "search/people/sightings.py", "networks/objects.py")
_LONGEST_SIDE = 1280  # a batch of frames is held in memory
_MOST_PIXELS = 640 * 480  # for the network. With fewer it merges and misses people in a street
_SHORTEST = 12  # pixels
_MOST_THREADS = 4
_SECOND_GUESS = 0.7  # a box with this share inside a likelier one is a guess at the same figure
_TOUCHING = 0.15
_FAINTEST_TINT = 4.0  # in CIELAB


class SeenFrame(NamedTuple):
    time: float
    in_colour: bool
    sightings: np.ndarray  # of SIGHTING


Batch = dict[int, SeenFrame]  # by number. Damaged frames are missing


def look_through(
    reading: str, index: Index, batches: Sequence[Sequence[int]], progress: Progress
) -> Generator[Batch, None, None]:
    """What is in each batch of rising frames. Finished batches are kept, even after a cancel.

    The frames of a batch show each other's background, so they should be close in time.
    """
    cache, stopped = Cache(), threading.Event()

    def look(numbers: Sequence[int]) -> Batch:
        key = code_digest(*_CODE), DETR.sha256, DETR.recipe, reading, index.times[numbers].tolist()
        if (batch := cache.get(Batch, *key)) is None:
            batch = _look(index, numbers, stopped)
            if len(batch) == len(numbers):  # a disk that failed once may not fail again
                cache.put(batch, *key)
        return batch

    pool = ThreadPoolExecutor(min(cores(), _MOST_THREADS))
    try:
        due = deque(pool.submit(look, numbers) for numbers in batches)
        while due:
            progress(1 - len(due) / len(batches), f"Looking through {index.name}")
            if wait([due[0]], timeout=0.2).done:
                yield due.popleft().result()
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)


def shared_areas(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The share of each box that lies in each of the others."""
    own = boxes[:, None]
    near = np.maximum(own[..., :2], others[:, :2])
    far = np.minimum(own[..., :2] + own[..., 2:], others[:, :2] + others[:, 2:])
    return (far - near).clip(0).prod(axis=2) / own[..., 2:].prod(axis=2)


class _Figures(NamedTuple):
    rgb: np.ndarray
    kinds: list[ObjectKind]
    boxes: np.ndarray  # in that picture's pixels


def _look(index: Index, numbers: Sequence[int], stopped: threading.Event) -> Batch:
    frames = {}
    with Reader(index) as reader:
        for picture in reader.pictures(numbers):
            if stopped.is_set():
                raise Cancelled
            frames[picture.number] = _find(picture.rgb_within(_LONGEST_SIDE, _LONGEST_SIDE))
    return {
        number: SeenFrame(
            float(index.times[number]),
            _is_in_colour(frame),
            _describe(frame, list(frames.values()), index.size),
        )
        for number, frame in frames.items()
    }


def _find(rgb: np.ndarray) -> _Figures:
    pixels = min(max(rgb.size // 3, objects.PIXELS), _MOST_PIXELS)
    guesses = objects.find_objects(rgb, pixels=pixels)
    found = [it for it in guesses if min(it.box[2:]) >= 2 and max(it.box[2:]) >= _SHORTEST]
    boxes = np.array([it.box for it in found]).reshape(-1, 4).astype(int)
    inside = shared_areas(boxes, boxes)
    kept: list[int] = []
    for row, one in enumerate(found):
        rivals = [other for other in kept if found[other].kind is one.kind]
        if not (inside[row, rivals] > _SECOND_GUESS).any():
            kept.append(row)
    return _Figures(rgb, [found[row].kind for row in kept], boxes[kept])


def _describe(frame: _Figures, batch: Sequence[_Figures], size: tuple[int, int]) -> np.ndarray:
    sightings = np.zeros(len(frame.boxes), SIGHTING)
    sightings["vehicle"] = vehicles = np.array([it is ObjectKind.VEHICLE for it in frame.kinds])
    sightings["box"] = np.rint(frame.boxes * size[0] / frame.rgb.shape[1])
    touching = shared_areas(frame.boxes, frame.boxes) > _TOUCHING
    sightings["clear"] = (touching & (vehicles[:, None] == vehicles)).sum(axis=1) == 1
    taken = [shared_areas(frame.boxes, it.boxes) > _TOUCHING for it in batch]
    for row, (kind, box) in enumerate(zip(frame.kinds, frame.boxes, strict=True)):
        empty = [
            looks.cut_out(it.rgb, box)
            for it, by in zip(batch, taken, strict=True)
            if not by[row].any()
        ]
        figure = looks.cut_out(frame.rgb, box)
        sightings["look"][row] = looks.describe(figure, empty, kind, box[2:])
    return sightings


def _is_in_colour(frame: _Figures) -> bool:
    """Night mode may tint the whole picture, and the recorder may write on it in colour."""
    whole = cv2.resize(frame.rgb, (96, 72), interpolation=cv2.INTER_AREA)
    parts = [whole, *(looks.cut_out(frame.rgb, box) for box in frame.boxes)]
    tints = [looks.to_lab(part)[..., 1:].reshape(-1, 2) for part in parts]
    cast = np.median(tints[0], axis=0)
    return any(
        np.quantile(np.linalg.norm(it - cast, axis=1), 0.95) > _FAINTEST_TINT for it in tints
    )
