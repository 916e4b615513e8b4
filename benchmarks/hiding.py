"""How many heads `--hide-people` covers, and how long it takes.

AFFRAY_FOOTAGE=DIR python -m benchmarks.hiding [heads] [speed]

It needs the networks, and MOTChallenge's boxes in `events/tracks` beside DIR. They mark whole
figures, so a head is taken to be the middle half of a figure's top sixth.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from affray.core.span import Span
from affray.export.finding import find_figures
from affray.export.redaction import Mask
from affray.workflows.exporting import file_exhibit
from benchmarks.scenes import Camera, footage, measure, recording

PETS = "everyday/ordinary/pets-crossing.mp4"
SETS = {"PETS09-S2L1": PETS, "TUD-Stadtmitte": "../events/tracks/tud-stadtmitte-1.mp4"}


def heads() -> None:
    for name, video in SETS.items():
        exhibit = file_exhibit(footage(video))
        whole = exhibit.during(Span(0, exhibit.index.duration))
        truth = np.loadtxt(footage(f"../events/tracks/{name}.gt.txt"), delimiter=",")[:, :6]
        figures = find_figures([whole])
        print(f"{name}: {len(figures)} boxes for {len(set(truth[:, 1]))} people")
        for heads_only in (False, True):
            masks = [figure.mask(heads_only=heads_only) for figure in figures]
            covered, black = coverage(masks, truth, whole.frames, exhibit.index.size)
            print(
                f"  {'Heads' if heads_only else 'Whole figures'}: {sum(covered)} of {len(covered)} "
                f"heads wholly covered, {np.mean(covered):.2%} (target 99%); "
                f"{black:.0%} of the picture is filled"
            )


def coverage(
    masks: list[Mask], truth: np.ndarray, frames: range, size: tuple[int, int]
) -> tuple[list[bool], float]:
    """Whether each head in the picture is covered, and the mean share of the picture that is."""
    covered, black = [], []
    for number in frames:
        filled = np.zeros(size[::-1], bool)
        for box in filter(None, (mask.box_at(number) for mask in masks)):
            filled[area(*box)] = True
        black.append(filled.mean())
        for x, y, width, height in truth[truth[:, 0] == number + 1, 2:]:
            if (head := filled[area(x + width / 4, y, width / 2, height / 6)]).size:
                covered.append(bool(head.all()))
    return covered, float(np.mean(black))


def area(x: float, y: float, width: float, height: float) -> tuple[slice, slice]:
    left, top, right, bottom = (max(0, round(side)) for side in (x, y, x + width, y + height))
    return slice(top, bottom), slice(left, right)


def speed() -> None:
    sources = {
        "768×576 at 10 frames a second": footage(PETS),
        "1080p at 25": recording(Camera("h264", 1080, 4000), 30, activity=1.0),
    }
    for name, source in sources.items():
        with tempfile.TemporaryDirectory() as folder:
            command = "clip", source, "--from", 0, "--to", 30, "-o", Path(folder, "hidden.mp4")
            cost = measure(sys.executable, "-m", "affray", *command, "--hide-people")
        print(
            f"30 s of {name}: {cost.cpu:.0f} s of CPU, which is {cost.cpu / 2:.0f} s on two free "
            f"cores at best (target 45 s). It took {cost.seconds:.0f} s and {cost.megabytes:.0f} MB"
        )


if __name__ == "__main__":
    for part in sys.argv[1:] or ["heads", "speed"]:
        {"heads": heads, "speed": speed}[part]()
