"""Cases with planted scan results, and a model whose scores are known in advance."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from affray.case import models
from affray.case.scans import scan_name
from affray.core.coverage import State, Stretch
from affray.core.documents import pack
from affray.core.misses import Misses
from affray.core.places import SHIPPED_MODEL
from affray.core.samples import Samples
from affray.core.span import Span
from affray.detect.violence.classifiers import Esda
from affray.detect.violence.model import Calibration, Model, Reference, load_model
from affray.detect.windows import plan_windows
from affray.review.session import Review
from affray.scan.events import Analysis
from affray.workflows.scoring import Scorer

FIGHT, CALM = 1, 2  # kinds of motion that the plain model was trained on
_SLOPE = 20.0


class Motion(NamedTuple):
    """Something that moves for a while. Motions of one `kind` have similar vectors."""

    start: float
    end: float
    score: float
    kind: int = FIGHT
    box: tuple[int, int, int, int] = (10, 40, 40, 40)


def view(camera: int) -> np.ndarray:
    return np.random.default_rng([7, camera]).integers(256, size=(12, 16), dtype=np.uint8)


def samples_of(
    motion: Motion, windows: np.ndarray | None = None, camera: int = 0, seed: int = 0
) -> Samples:
    """A region in each window that lies within the motion. The plain model gives it its score."""
    if windows is None:
        windows = np.arange(motion.start, motion.end, 1.5)[:, None] + [0.0, 1.9]
    spans = windows[(windows[:, 0] >= motion.start) & (windows[:, 1] <= motion.end)]
    width = _shipped().vectors.shape[1]
    noise = np.random.default_rng([seed, motion.kind, int(motion.start * 1000)])
    vectors = 0.85 * (np.arange(width) == 1 + motion.kind % (width - 1))
    vectors = vectors + 0.5 * noise.standard_normal((len(spans), width)) / np.sqrt(width)
    vectors[:, 0] = np.log(motion.score / (1 - motion.score)) / _SLOPE
    boxes = np.tile(np.int32(motion.box), (len(spans), 1))
    views = np.tile(view(camera), (len(spans), 1, 1))
    return Samples(spans, boxes, vectors.astype(np.float16), views)


@cache
def plain_model() -> Model:
    """It reads a region's score from the first number of its vector. Its threshold is 0.5."""
    slopes = np.zeros((_shipped().vectors.shape[1], 1), np.float32)
    slopes[0] = _SLOPE
    kinds = [FIGHT] * 3 + [CALM] * 3 + list(range(100, 294))
    training = [samples_of(Motion(0, 2, 0.5, kind), seed=n + 1) for n, kind in enumerate(kinds)]
    model = replace(
        _shipped(),
        name="plain",
        classifier=Esda(slopes, np.zeros(1, np.float32)),
        calibration=Calibration(1.0, 0.0),
        threshold=0.5,
        head=None,
        misses=Misses(100, 0.1, 0.4),
        vectors=Samples.join(training).vectors,
        violent=np.array([kind % 2 == FIGHT for kind in kinds]),
    )
    fights = [reference_fight(number) for number in range(20)]
    return replace(model, reference=tuple(Reference(model.score(it), it.vectors) for it in fights))


def reference_fight(number: int) -> Samples:
    return samples_of(Motion(0, 4, 0.8, FIGHT), camera=50 + number, seed=500 + number)


def add(review: Review, path: Path, *motions: Motion, camera: int = 0) -> str:
    """Add a recording as if a scan had found these motions in it. Returns its id."""
    [key] = review.add([path]).recordings.values()
    plant(review, key, *motions, camera=camera)
    review.refresh()
    return key


def plant(review: Review, key: str, *motions: Motion, camera: int = 0) -> None:
    index = review.index(key)
    found = in_order([samples_of(motion, plan_windows(index), camera) for motion in motions])
    plant_chunk(review, key, 0, Span(0.0, index.duration), found)


def plant_chunk(review: Review, key: str, number: int, span: Span, found: Samples) -> None:
    case = review.case
    detector = models.detector_of(case, "violence")
    scan = scan_name(case.recording(key), case.records.details)
    analysis = Analysis(span, [Stretch(*span, State.ANALYSED)], pack(found))
    case.scans.save_chunk(scan, number, {detector.stages[0].key: analysis})
    Scorer(detector).score(case, case.records.scorings["violence"], scan, [number])


def tamper(folder: Path, statement: str) -> None:
    """Edit a case's file as someone with an SQLite tool would."""
    with closing(sqlite3.connect(folder / "case.sqlite")) as sql, sql:
        sql.execute("DROP TRIGGER IF EXISTS log_no_update")
        sql.execute("DROP TRIGGER IF EXISTS log_no_delete")
        assert sql.execute(statement).rowcount


def spans(items: Sequence) -> list[Span]:
    """Of every part of some items, to a hundredth of a second."""
    return [Span(*np.round(part.span, 2).tolist()) for item in items for part in item.parts]


def in_order(parts: list[Samples]) -> Samples:
    samples = Samples.join(parts)
    return samples[np.argsort(samples.spans[:, 0], kind="stable")]


@cache
def _shipped() -> Model:
    return load_model(SHIPPED_MODEL)
