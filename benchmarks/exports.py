"""How long a clip takes beside ffmpeg, and how long a report of 100 incidents takes.

AFFRAY_FOOTAGE=DIR python -m benchmarks.exports
"""

import os
import sys
import tempfile
from pathlib import Path

from affray.case.records import MarkKind
from affray.core.span import Span
from affray.footage.writer import KEYFRAME_SECONDS, X264
from affray.review.items import Place
from affray.review.session import open_paths
from benchmarks.scenes import Camera, measure, recording

AFFRAY = (sys.executable, "-m", "affray")
CAMERA = Camera("h264", 1080, 4000)


def clip(folder: Path, camera: Camera) -> None:
    source, output = recording(camera, 200, activity=1.0), folder / f"{camera.height}.mp4"
    settings = [word for name, value in X264.items() for word in (f"-{name}", value)]
    theirs = measure(
        *(
            "ffmpeg",
            "-v",
            "error",
            "-y",
            "-ss",
            45,
            "-i",
            source,
            "-t",
            30,
            "-c:v",
            "libx264",
            *settings,
        ),
        *("-g", 25 * KEYFRAME_SECONDS, "-movflags", "+faststart", folder / "ffmpeg.mp4"),
    )
    ours = measure(*AFFRAY, "clip", source, "--from", 45, "--to", 75, "-o", output)
    ratio = ours.seconds / theirs.seconds
    print(
        f"A 30 s clip at {camera.height}p: {ratio:.2f}× ffmpeg (target 1.3×); "
        f"{ours.seconds:.1f} s against {theirs.seconds:.1f} s, "
        f"CPU {ours.cpu:.1f} s against {theirs.cpu:.1f} s"
    )


def report(folder: Path) -> None:
    with open_paths([recording(CAMERA, 1200, activity=1.0)], case=folder / "case") as review:
        [key] = review.board.sources
        for number in range(100):
            place = Place(key, Span(11.7 * number, 11.7 * number + 4 + number % 7))
            review.verdicts.add(
                [place], MarkKind.INCIDENT, f"Note {number}: " + "a blow is struck. " * 8
            )
    cost = measure(*AFFRAY, "report", folder / "case", "-o", folder / "report.pdf")
    print(
        f"A report of 100 incidents in 20 minutes at 1080p: {cost.seconds:.1f} s (target 10 s); "
        f"CPU {cost.cpu:.1f} s, {cost.megabytes:.0f} MB"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["AFFRAY_HOME"] = scratch
        clip(Path(scratch), CAMERA)
        clip(Path(scratch), Camera("h264", 360, 600))
        report(Path(scratch))
