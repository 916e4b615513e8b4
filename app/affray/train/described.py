"""The descriptors of labelled clips, worked out once and kept on disk."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import joblib
import numpy as np
from numpy.typing import ArrayLike

from affray.core.coverage import State, Stretch
from affray.core.errors import AffrayError
from affray.core.files import sha256, writing
from affray.core.keys import code_digest, work_key
from affray.core.places import home
from affray.core.progress import Progress
from affray.core.samples import Samples
from affray.core.span import Span, merge
from affray.detect.observe import observe
from affray.detect.violence import DESCRIPTOR_CODE
from affray.detect.violence.describe import DescribedWindow, describe
from affray.detect.violence.extractor import Descriptors, Extractor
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
    sha256: str  # of the clip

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
    folder = _folder()
    jobs = (joblib.delayed(_describe)(clip, copies, folder) for clip in clips)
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
            file = folder / f"{digest}-{copy}.npz"
            if not file.exists():
                rng = np.random.default_rng([int(digest, 16), copy])
                _store(list(_altered(index, rng) if copy else _as_scanned(index)), file)
            described.append(Described(clip, copy, seconds, file, digest))
    except AffrayError as error:
        return f"Skipped {clip.name}: {error}"
    return described


def _as_scanned(index: Index) -> Iterator[DescribedWindow]:
    """Still stretches are skipped as a scan skips them, so that evaluation counts any loss."""
    windows = plan_windows(index)
    with Reader(index) as reader:
        yield from map(describe, observe(reader, windows[~find_idle(reader, windows)]))
        damage = (Stretch(*span, State.UNREADABLE) for span in reader.damage)
        if problem := index.with_gaps(damage).problem:
            raise AffrayError(problem)


def _altered(index: Index, rng: np.random.Generator) -> Iterator[DescribedWindow]:
    with alter(index, rng) as reader:
        margin = MARGIN * rng.uniform(0.8, 1.4)
        for window in observe(reader, plan_windows(reader.index)):
            yield describe(window, margin)


def _folder() -> Path:
    """Descriptors take gigabytes, so those from other versions of the code are deleted."""
    key = work_key(code_digest(*DESCRIPTOR_CODE, "train/alterations.py", "train/described.py"))
    root = home("descriptors")
    for stale in [path for path in root.iterdir() if path.name != key]:
        shutil.rmtree(stale) if stale.is_dir() else stale.unlink()
    (root / key).mkdir(exist_ok=True)
    return root / key


def _store(windows: list[DescribedWindow], file: Path) -> None:
    regions = [region for window in windows for region in window.regions]
    kinds = list(regions[0]) if regions else []
    arrays: dict[str, ArrayLike] = {
        "kinds": kinds,
        "ends": np.cumsum([len(region[kinds[0]]) for region in regions], dtype=int),
        "spans": [window.span for window in windows for _ in window.regions],
        "boxes": [box for window in windows for box in window.boxes],
        "views": [window.view for window in windows for _ in window.regions],
    }
    for kind in kinds:
        arrays[kind] = np.concatenate([region[kind] for region in regions], dtype=np.float16)
    with writing(file) as scratch, scratch.open("wb") as stream:
        np.savez(stream, allow_pickle=False, **arrays)
