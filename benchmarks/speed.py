"""A whole scan, as a multiple of the time that ffmpeg takes only to decode the same footage.

    AFFRAY_FOOTAGE=DIR [AFFRAY_NETWORKS=DIR] [DVR_SCAN=PROGRAM] python -m benchmarks.speed [WORD...]

Words choose the cases whose names hold all of them. DVR_SCAN names `dvr-scan`, from an environment
of its own with `dvr-scan-headless`. The first run also makes the recordings.
"""

import os
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.scenes import FOLDER, Camera, Cost, made, measure, piece, recording

AFFRAY = sys.executable, "-m", "affray"
FULL_HD = Camera("h264", 1080, 4000)
SMALL = Camera("h264", 360, 600)
UNTIL_SCANNED = """
from affray.cli import main
from affray.ui import window
from PySide6.QtCore import QTimer

def look(top):
    sources = top.workstation and top.workstation.controller.board.sources.values()
    if sources and all(source.status == "complete" for source in sources):
        top.close()
    else:
        QTimer.singleShot(100, lambda: look(top))

window.MainWindow.showEvent = lambda top, _: look(top)
main()
"""


def short_files() -> Path:
    """Each differs from the others by a few bytes, or the cache would answer for all but one."""
    clip = made("short.mp4", "-i", piece(SMALL, busy=True), "-t", 4, "-c", "copy").read_bytes()
    (folder := FOLDER / "short").mkdir(exist_ok=True)
    for number in range(500):
        (folder / f"{number:03}.mp4").write_bytes(clip + b"\0\0\0\x0cfree" + number.to_bytes(4))
    return folder


# What to scan, the target, and whether to scan it through the window as well.
CASES: dict[str, tuple[Callable[[], Path], float | None, bool]] = {
    "H.264 1080p busy 200 s": (partial(recording, FULL_HD, 200, 1.0), 1.5, True),
    "H.264 1080p quiet 200 s": (partial(recording, FULL_HD, 200, 0.05), 1.0, False),
    "H.264 1080p quiet 600 s": (partial(recording, FULL_HD, 600, 0.05), 1.0, True),
    "H.265 1080p busy 200 s": (
        partial(recording, Camera("hevc", 1080, 2500), 200, 1.0),
        1.5,
        False,
    ),
    "H.265 1080p quiet 600 s": (
        partial(recording, Camera("hevc", 1080, 2500), 600, 0.05),
        1.0,
        False,
    ),
    "H.264 360p busy 200 s": (partial(recording, SMALL, 200, 1.0), None, False),
    "H.265 4K busy 60 s": (partial(recording, Camera("hevc", 2160, 8000), 60, 1.0), None, False),
    "H.264 360p 500 files of 4 s": (short_files, None, True),
}


def decoding(path: Path) -> Cost:
    """A folder is decoded in one run, so that ffmpeg starts only once, as Affray does."""
    source = ["-i", path]
    if path.is_dir():
        listing = FOLDER / "short.txt"
        lines = (f"file '{path.name}/{file.name}'\n" for file in path.iterdir())
        listing.write_text("".join(lines), encoding="utf-8")
        source = ["-f", "concat", "-i", listing]
    return measure("ffmpeg", "-v", "error", *source, "-f", "null", "-")


def show(name: str, cost: Cost, floor: Cost, target: float | None = None) -> None:
    print(
        f"  {name:20} {cost.seconds:6.1f} s {cost.seconds / floor.seconds:6.2f}×"
        f"  (CPU {cost.cpu / floor.cpu:5.2f}×) {cost.megabytes:5.0f} MB",
        f" target {target}×, 1000 MB" if target else "",
        flush=True,
    )


def compare(path: Path, target: float | None, in_window: bool) -> None:
    floor = decoding(path)
    show("ffmpeg", floor, floor)
    with tempfile.TemporaryDirectory() as home:
        scan = *AFFRAY, "scan", path, "--no-networks"
        show("affray scan", measure(*scan, home=home), floor, target)
        show("affray scan, again", measure(*scan, home=home), floor)
    if "AFFRAY_NETWORKS" in os.environ:
        show("with second opinion", measure(*AFFRAY, "scan", path), floor, target and target + 0.3)
    if in_window:
        show("window, playing", measure(sys.executable, "-c", UNTIL_SCANNED, path), floor)
    if "DVR_SCAN" in os.environ and path == recording(FULL_HD, 200, 1.0):
        dvr_scan = os.environ["DVR_SCAN"], "-i", path, "--scan-only", "--quiet"
        show("DVR-Scan", measure(*dvr_scan), floor)
        show("DVR-Scan, tuned", measure(*dvr_scan, "-df", 6, "-fs", 1, "-b", "CNT"), floor)


if __name__ == "__main__":
    measure(*AFFRAY, "scan", piece(SMALL, busy=True))  # Numba compiles once after installing
    quickest = min(measure(*AFFRAY, "--help", poll=0.005).seconds for _ in range(3))
    print(f"affray --help: {quickest:.2f} s (target 0.3 s)")
    for name, (make, *settings) in CASES.items():
        if all(word in name for word in sys.argv[1:]):
            print(name)
            compare(make(), *settings)
