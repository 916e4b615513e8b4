"""The descriptors of labelled clips, worked out once and kept on disk."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import joblib
import numpy as np

from affray.core.errors import AffrayError
from affray.core.files import sha256, writing
from affray.core.places import home
from affray.core.progress import Progress
from affray.core.samples import Samples
from affray.core.span import Span, merge
from affray.footage.index import read_index
from affray.footage.reader import Reader
from affray.learn.dataset import Clip
from affray.model.extractor import Descriptors, Extractor
from affray.motion import RECIPE
from affray.scan.describe import Observation, observe
from affray.scan.windows import plan_windows


class Described(NamedTuple):
    clip: Clip
    seconds: float  # that could be judged
    file: Path

    def observations(self) -> list[Observation]:
        return joblib.load(self.file)[1]

    def regions(self) -> list[Descriptors]:
        return [region for seen in self.observations() for region in seen.regions]

    def samples(self, extractor: Extractor) -> Samples:
        return Samples.join(seen.samples(extractor) for seen in self.observations())


def describe_clips(
    clips: Sequence[Clip], progress: Progress, skip: Callable[[str], None]
) -> list[Described]:
    """Describe each clip on all cores. `skip` is told of any that cannot be used, and why."""
    folder = home("descriptors")
    jobs = (joblib.delayed(_describe)(clip, folder) for clip in clips)
    described = []
    for done, result in enumerate(joblib.Parallel(n_jobs=-1, return_as="generator")(jobs)):
        progress(done / len(clips), "Describing motion")
        if isinstance(result, str):
            skip(result)
        else:
            described.append(result)
    return described


def _describe(clip: Clip, folder: Path) -> Described | str:
    cv2.setNumThreads(1)
    try:
        file = folder / f"{sha256(clip.path)}-{RECIPE}"
        if not file.exists():
            index = read_index(clip.path)
            windows = plan_windows(index)
            with Reader(index) as reader:
                observations = list(observe(reader, windows))
            seconds = sum(span.length for span in merge(Span(*window) for window in windows))
            with writing(file) as scratch:
                joblib.dump((seconds, observations), scratch)
        return Described(clip, joblib.load(file)[0], file)
    except (AffrayError, OSError) as error:
        return f"Skipped {clip.name}: {error}"
