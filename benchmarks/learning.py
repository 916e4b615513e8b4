"""How long re-ranking, find-similar and `affray learn` take.

    python -m benchmarks.learning

The vectors are the shipped model's own, with noise. Something moves in three places at every
moment, which is the most that a scan stores.
"""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from affray.case.models import detector_of
from affray.case.records import MarkKind
from affray.core.samples import Samples
from affray.core.span import Span
from affray.detect.violence.classifiers import margins
from affray.detect.violence.model import Model
from affray.review.items import Place
from affray.review.session import Review
from affray.scan.chunks import plan_chunks
from affray.search.resemblance import find_similar, rerank
from affray.workflows.teaching import sync_library
from benchmarks.scenes import measure
from tests.cases import plant_chunk, view
from tests.videos import write_video

REGIONS = 3
HOURS = 24
CLIPS, CAMERAS = 500, 50
rng = np.random.default_rng(0)


def made_up(model: Model, windows: np.ndarray, camera: int, alarming: np.ndarray) -> Samples:
    """Ordinary motion, after a few seconds drawn from the `alarming` rows."""
    count = REGIONS * len(windows)
    rows = rng.choice(np.flatnonzero(~model.violent), count)
    rows[: 3 * REGIONS] = rng.choice(alarming, len(rows[: 3 * REGIONS]))
    vectors = model.vectors[rows]
    noise = rng.standard_normal(vectors.shape, np.float32) / np.sqrt(vectors.shape[1])
    return Samples(
        np.repeat(windows, REGIONS, axis=0),
        rng.integers(1, 30, (count, 4), np.int32),
        (0.9 * vectors + 0.45 * noise).astype(np.float16),
        np.tile(view(camera), (count, 1, 1)),
    )


def scanned_case(folder: Path, recordings: int, seconds: int) -> Review:
    folder.mkdir()
    video = write_video(folder / "0.mp4", 5 * seconds, rate=5, size=(48, 32))
    copies = [shutil.copy(video, folder / f"{number}.mp4") for number in range(1, recordings)]
    review = Review(folder / "case")
    model = detector_of(review.case, "violence").model
    ordinary = np.flatnonzero(~model.violent)
    alarming = ordinary[np.argsort(margins(model.classifier, model.vectors[ordinary]))[-100:]]
    for camera, key in enumerate(review.add([video, *copies]).recordings.values()):
        for number, chunk in enumerate(plan_chunks(review.index(key))):
            samples = made_up(model, chunk.windows, camera, alarming)
            plant_chunk(review, key, number, chunk.span, samples)
    review.refresh()
    return review


def show(what: str, work: Callable[[], object]) -> None:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{what}: {wall:.2f} s (target 1 s); CPU {cpu:.2f} s")


def within_a_case(folder: Path) -> None:
    with scanned_case(folder, HOURS, 3600) as review:
        queue = review.board.queue()
        print(f"{HOURS} hours with {len(queue)} flags")
        for which, item in zip(("first", "next"), queue, strict=False):
            review.verdicts.judge([item], MarkKind.FALSE_ALARM)
            show(
                f"Re-ranking after the {which} verdict", lambda: (rerank(review), review.refresh())
            )
        show("Find similar", lambda: find_similar(review, queue[2]))


def learn(folder: Path) -> None:
    each = CLIPS // CAMERAS
    with scanned_case(folder, CAMERAS, 10 * each) as review:
        for key in review.board.sources:
            for number in range(each):
                kind = MarkKind.FALSE_ALARM if number else MarkKind.INCIDENT
                review.verdicts.add([Place(key, Span(10 * number, 10 * number + 9))], kind)
        sync_library(review)
    # These are the most fight-like ordinary vectors, so some views are refused: the slowest case.
    cost = measure(sys.executable, "-m", "affray", "learn", home=os.environ["AFFRAY_HOME"], worst=1)
    print(
        f"affray learn, {CLIPS} clips from {CAMERAS} cameras: {cost.seconds:.1f} s (target 30 s); "
        f"CPU {cost.cpu:.1f} s, {cost.megabytes:.0f} MB"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["AFFRAY_HOME"] = scratch
        within_a_case(Path(scratch, "day"))
        learn(Path(scratch, "taught"))
