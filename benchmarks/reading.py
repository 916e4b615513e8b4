"""Long recordings: the wait for a first picture, and memory from one hour to ten.

AFFRAY_FOOTAGE=DIR python -m benchmarks.reading
"""

import sys
import time
from pathlib import Path

from affray.footage.index import read_index
from affray.footage.probe import first_picture
from benchmarks.scenes import PIECE, Camera, footage, joined, made, measure, recording

HOUR = 3600


def night(hours: int) -> Path:
    """A small, clean picture with ten busy seconds an hour. Memory follows the count of frames."""
    busy, still = (
        made(
            f"night-{name}.mp4",
            *("-i", footage("everyday/ordinary/pets-crossing.mp4"), "-t", PIECE, "-r", 25),
            *("-vf", f"scale=256:144,{freeze}setpts=N/25/TB", "-c:v", "libx264", "-qp", 28),
            *("-x264-params", "keyint=50:scenecut=0:bframes=0"),
        )
        for name, freeze in [("busy", ""), ("still", "trim=end_frame=1,loop=-1:1,")]
    )
    return joined(f"night-{hours}h.mp4", [busy, *[still] * (HOUR // PIECE - 1)] * hours)


if __name__ == "__main__":
    for suffix in (".mp4", ".mkv", ".ts"):
        path = recording(Camera("h264", 1080, 4000), HOUR, 1.0, suffix)
        started = time.perf_counter()
        first_picture(path).rgb()
        shown = time.perf_counter()
        read_index(path)
        indexed = time.perf_counter()
        path.unlink()  # it takes 1.8 GB
        print(
            f"1 hour of 1080p in {suffix:4}: first picture in {shown - started:.2f} s (target 1 s),"
            f" full index in {indexed - shown:.1f} s"
        )
    costs = []
    for hours in (1, 10):
        path = night(hours)
        costs.append(cost := measure(sys.executable, "-m", "affray", "scan", path))
        print(f"Scanning {hours:2} h at 25 fps: {cost.megabytes:.0f} MB, {cost.seconds:.0f} s")
    print(f"Memory grows {costs[1].megabytes / costs[0].megabytes:.2f}× (target: flat)")
