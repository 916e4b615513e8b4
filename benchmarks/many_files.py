"""How the cost of a case grows with its number of files, which are too tiny to count themselves.

python -m benchmarks.many_files [COUNT...] [--apart]

The files are one camera's ten-second segments. With `--apart`, each is a camera of its own.
"""

import os
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from tests.videos import write_video

ENTER = """
from pathlib import Path
from affray.review.session import open_paths
open_paths([Path("footage")], case=Path("case")).close()
"""
WINDOW = """
import sys
from pathlib import Path
from affray.ui.application import start_qt
from affray.ui.window import MainWindow
from benchmarks.window import until
start_qt()
window = MainWindow()
window.showNormal()
window.open_paths([Path(sys.argv[1])])
until(lambda: window.workstation and window.workstation.timeline.lanes.drawn)
window.workstation.tabs.setCurrentIndex(1)
until(lambda: not window.workstation.controller.summary.unscanned, every=200)
window.repaint()
window.close()
"""
STEPS = {
    "Enter a case": ["-c", ENTER],
    "Scan": ["-m", "affray", "scan", "footage", "--case", "case", "--json", "scan.json"],
    "Open the window": ["-c", WINDOW, "case"],
    "Report": ["-m", "affray", "report", "case", "-o", "report.pdf", "--tables", "tables"],
    "Scan in the window": ["-c", WINDOW, "footage"],
}


def write_files(folder: Path, count: int, apart: bool) -> None:
    content = write_video(folder / "one.mp4", 2, size=(32, 32)).read_bytes()
    for number in range(count):
        start = datetime(2026, 3, 14) + timedelta(seconds=10 * number)
        name = f"clip {number}" if apart else f"{start:%Y-%m-%d/%H}/yard/{start:%M.%S}"
        path = folder / "footage" / f"{name}.mp4"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content + (12).to_bytes(4) + b"free" + number.to_bytes(4))


def cost(arguments: list[str], folder: Path, home: Path) -> tuple[float, float]:
    """Seconds of CPU, workers included, and the megabytes of the largest process."""
    environment = os.environ | {
        "AFFRAY_HOME": str(home),
        "QT_QPA_PLATFORM": "offscreen",
        "QT_LOGGING_RULES": "default.warning=false",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    process = subprocess.Popen(
        [sys.executable, *arguments], cwd=folder, env=environment, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def main() -> None:
    counts = [int(word) for word in sys.argv[1:] if word.isdecimal()] or [500, 8640]
    first: dict[str, tuple[float, float]] = {}
    for count in counts:
        print(f"{count:,} files, {count / counts[0]:.1f}× as many")
        with tempfile.TemporaryDirectory() as scratch:
            write_files(Path(scratch), count, "--apart" in sys.argv)
            for name, arguments in STEPS.items():
                seconds, megabytes = cost(arguments, Path(scratch), Path(scratch, name))
                base = first.setdefault(name, (seconds, megabytes))
                print(f"  {name}: {seconds:.1f} s, {seconds / base[0]:.1f}×;", end="")
                print(f" {megabytes:.0f} MB, {megabytes / base[1]:.1f}×", flush=True)


if __name__ == "__main__":
    main()
