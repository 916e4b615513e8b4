"""A synthetic street scene, for trying Affray without footage."""

from pathlib import Path

import numpy as np

from affray.core.files import writing
from affray.core.places import home
from affray.core.progress import Progress, silent
from affray.demo.drawing import SIZE, Figure, draw, street
from affray.demo.script import FIGHT, SECONDS, cast
from affray.footage.writer import Mp4Writer

__all__ = ["FIGHT", "scene_path"]

RATE = 15
NAME = "Demo street_20260314213000.mp4"  # named as a recorder would, so that it has a clock


def scene_path(progress: Progress = silent) -> Path:
    """The scene as an MP4, rendered on first use. Two figures fight during `FIGHT`."""
    path = home("demo") / NAME
    if not path.exists():
        with writing(path) as scratch:
            _render(scratch, progress)
    return path


def _render(path: Path, progress: Progress) -> None:
    random = np.random.default_rng(0)
    times = np.arange(SECONDS * RATE) / RATE
    people = enumerate(cast(times, random))
    figures = [Figure.dressed(joints, outfit, random) for outfit, joints in people]
    background = street(random)
    with Mp4Writer(path, SIZE, RATE) as writer:
        for number, time in enumerate(times):
            progress(number / len(times), "Drawing the demo scene")
            writer.add(draw(background, figures, number), time, time + 1 / RATE)
