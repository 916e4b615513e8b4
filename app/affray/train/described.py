"""The descriptors of labelled clips, worked out once and kept on disk."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import joblib
import numpy as np
from numpy.typing import ArrayLike

from affray.core.coverage import State, Stretch
from affray.core.errors import AffrayError
from affray.core.files import sha256, writing
from affray.core.places import home
from affray.core.progress import Progress
from affray.core.samples import Samples
from affray.core.span import Span, merge
from affray.detect.violence import RECIPE
from affray.detect.violence.describe import observe
from affray.detect.violence.extractor import Descriptors, Extractor
from affray.detect.violence.scene import DescribedWindow
from affray.detect.windows import plan_windows
from affray.footage.index import Index, read_index
from affray.footage.reader import Reader
from affray.motion.regions import MARGIN
from affray.scan.idle import find_idle
from affray.scan.tasks import keep_to_one_core
from affray.train.alterations import alter
from affray.train.dataset import LabelledClip

LONGEST = 30 * 60  # seconds: a clip's descriptors are in memory all at once


class Described(NamedTuple):
    clip: LabelledClip
    copy: int  # 0 for the clip as it is; the others are altered
    seconds: float  # that could be judged
    file: Path

    def regions(self) -> list[Descriptors]:
        with np.load(self.file) as arrays:
            ends, kinds = arrays["ends"], {kind: arrays[kind] for kind in arrays["kinds"].tolist()}
        rows = map(slice, np.r_[0, ends], ends)
        return [{kind: array[part] for kind, array in kinds.items()} for part in rows]

    def samples(self, extractor: Extractor) -> Samples:
        if not (regions := self.regions()):
            return Samples.empty()
        with np.load(self.file) as arrays:
            vectors = extractor.vectors(regions)
            return Samples(arrays["spans"], arrays["boxes"], vectors, arrays["views"])


def describe_clips(
    clips: Sequence[LabelledClip], copies: int, progress: Progress, skip: Callable[[str], None]
) -> list[Described]:
    """Each clip, and some altered copies of it. `skip` is told of any that cannot be used."""
    jobs = (joblib.delayed(_describe)(clip, copies, home("descriptors")) for clip in clips)
    described = []
    for done, result in enumerate(joblib.Parallel(n_jobs=-1, return_as="generator")(jobs)):
        progress(done / len(clips), "Describing motion")
        if isinstance(result, str):
            skip(result)
        else:
            described += result
    return described


def _describe(clip: LabelledClip, copies: int, folder: Path) -> list[Described] | str:
    keep_to_one_core()
    try:
        index, digest = read_index(clip.path), sha256(clip.path)
        judged = merge(Span(*window) for window in plan_windows(index).tolist())
        if index.problem or not judged:
            raise AffrayError(index.problem or "It is too short, or has too few frames a second.")
        seconds = sum(span.length for span in judged)
        if seconds > LONGEST:
            raise AffrayError(f"It is longer than {LONGEST // 60} minutes. Cut it into parts.")
        described = []
        for copy in range(1 if clip.test else 1 + copies):
            file = folder / f"{digest}-{RECIPE}-{copy}.npz"
            if not file.exists():
                rng = np.random.default_rng([int(digest, 16), copy])
                _store(list(_altered(index, rng) if copy else _as_scanned(index)), file)
            described.append(Described(clip, copy, seconds, file))
    except AffrayError as error:
        return f"Skipped {clip.name}: {error}"
    return described


def _as_scanned(index: Index) -> Iterator[tuple[np.ndarray, DescribedWindow]]:
    """Still stretches are skipped as a scan skips them, so that evaluation pays for it too."""
    windows = plan_windows(index)
    with Reader(index) as reader:
        yield from observe(reader, windows[~find_idle(reader, windows)])
        damage = (Stretch(*span, State.UNREADABLE) for span in reader.damage)
        if problem := index.with_gaps(damage).problem:
            raise AffrayError(problem)


def _altered(
    index: Index, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, DescribedWindow]]:
    with alter(index, rng) as reader:
        yield from observe(reader, plan_windows(reader.index), MARGIN * rng.uniform(0.8, 1.4))


def _store(looks: list[tuple[np.ndarray, DescribedWindow]], file: Path) -> None:
    regions = [region for _, look in looks for region in look.regions]
    kinds = list(regions[0]) if regions else []
    arrays: dict[str, ArrayLike] = {
        "kinds": kinds,
        "ends": np.cumsum([len(region[kinds[0]]) for region in regions], dtype=int),
        "spans": [window for window, look in looks for _ in look.regions],
        "boxes": [box for _, look in looks for box in look.boxes],
        "views": [look.view for _, look in looks for _ in look.regions],
    }
    for kind in kinds:
        arrays[kind] = np.concatenate([region[kind] for region in regions], dtype=np.float16)
    with writing(file) as scratch, scratch.open("wb") as stream:
        np.savez(stream, allow_pickle=False, **arrays)
