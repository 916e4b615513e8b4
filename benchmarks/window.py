"""How quickly the window starts and answers: during a scan of 1080p, and in a very large case.

AFFRAY_FOOTAGE=DIR xvfb-run -s "-screen 0 1920x1080x24" python -m benchmarks.window
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest

from affray.case import intake
from affray.core import places
from affray.detect.violence.model import save_model
from affray.review.session import Review, open_paths
from affray.ui.application import start_qt
from affray.ui.window import MainWindow
from benchmarks.scenes import Camera, recording
from tests import cases
from tests.cases import Motion
from tests.videos import write_video

CAMERA = Camera("h264", 1080, 4000)
UNTIL_PAINTED = """
import os, sys
from affray.cli import main
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from affray.ui import window

def look():
    [top] = [it for it in QApplication.topLevelWidgets() if it.inherits("QMainWindow")]
    picture = top.workstation and top.workstation.wall.active.image
    if top.windowHandle().isExposed() and (picture or len(sys.argv) == 1):
        top.repaint()
        print(flush=True)
        top.close()
    else:
        QTimer.singleShot(5, look)

window.MainWindow.showEvent = lambda *_: QTimer.singleShot(0, look)
main()
"""


class Stalls:
    """The gaps between the beats of a timer that should fire every two milliseconds."""

    def __init__(self) -> None:
        self._beats = [time.perf_counter()]
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(lambda: self._beats.append(time.perf_counter()))
        self._timer.start()

    def longest(self) -> str:
        self._timer.stop()
        gaps = np.diff(self._beats)
        return f"longest stall {gaps.max() * 1000:.0f} ms, {sum(gaps > 0.05)} over 50 ms"


def until(condition: Callable[[], object], every: int = 2) -> float:
    """Let the window run, and return the seconds that it took."""
    started, loop, timer = time.perf_counter(), QEventLoop(), QTimer(interval=every)
    timer.timeout.connect(lambda: loop.quit() if condition() else None)
    timer.start()
    loop.exec()
    timer.stop()
    return time.perf_counter() - started


def rest(seconds: float) -> float:
    end = time.perf_counter() + seconds
    return until(lambda: time.perf_counter() > end)


def starting() -> None:
    def seconds(*paths: Path) -> float:
        with tempfile.TemporaryDirectory() as home:
            command, started = [sys.executable, "-c", UNTIL_PAINTED, *paths], time.perf_counter()
            environment = {**os.environ, "AFFRAY_HOME": home}
            with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
                assert process.stdout and process.stdout.readline()
                return time.perf_counter() - started

    film = recording(CAMERA, 1200, activity=1.0)
    print(f"The window is up in {median(seconds() for _ in range(3)):.2f} s (target 1.5 s)")
    print(f"From the command to a first picture: {median(seconds(film) for _ in range(3)):.2f} s")


def during_a_scan(window: MainWindow, folder: Path) -> None:
    with Review(folder / "case") as review:
        motions = [Motion(5 + 12 * n, 10 + 12 * n, 0.99, n) for n in range(16)]
        flagged = cases.add(review, recording(CAMERA, 200, activity=1.0), *motions)
        intake.verify(review.case, review.case.recording(flagged))
        review.add([recording(CAMERA, 1200, activity=1.0)])
    window.open_paths([folder / "case"])
    until(lambda: window.workstation and "left" in window.workstation.scan_bar.words.text())
    station = window.workstation
    view, queue, playhead = station.wall.active, station.queue.list, station.playhead
    stalls, waits = Stalls(), []
    keys = [item.key for item in station.controller.board.by_recording[flagged]]
    for key in np.random.default_rng(0).permutation(keys * 2).tolist():
        index = queue.model().index(station.queue.rows.row_of[key])
        queue.scrollTo(index)
        rest(0.3)
        started = time.perf_counter()
        QTest.mouseClick(
            queue.viewport(), Qt.MouseButton.LeftButton, pos=queue.visualRect(index).center()
        )
        until(
            lambda wanted=playhead.moment: (
                view.answered and abs(view.answered.time - wanted.time) < 0.5
            )
        )
        view.repaint()
        waits.append(1000 * (time.perf_counter() - started))
    print(f"Click on a flag to its picture: {median(waits):.0f} ms (target 150 ms)", end="")
    print(f", at worst {max(waits):.0f} ms; {stalls.longest()}")

    frames: set[float] = set()
    view.shown.connect(lambda: frames.add(view.shot.span.start))
    for pace, seconds in [(1, 20), (-1, 5), (4, 4), (16, 4)]:
        playhead.seek(playhead.moment._replace(time=100.0))
        rest(0.01)
        playhead.play(1 if pace > 0 else -1, abs(pace))
        rest(1)
        frames.clear()
        stalls, start = Stalls(), playhead.moment.time
        seconds = rest(seconds)
        held = (playhead.moment.time - start) / seconds / pace
        print(f"Playing at {pace}×: {held:.1%} of the rate, {len(frames) / seconds:.1f}", end="")
        print(f" pictures a second; {stalls.longest()} (target none)")
    assert station.scan_bar.words.text().startswith("Scanning"), "the scan ended too soon"
    window.close_case()


def large_case(folder: Path) -> Path:
    """Eight cameras, each with 125 files of ten minutes that hold ten flags."""
    content = write_video(folder / "small.mp4", 3000, rate=5, size=(96, 72)).read_bytes()
    (folder / "night").mkdir()
    for number in range(1000):
        start = datetime(2026, 3, 14) + timedelta(minutes=10 * (number // 8))
        own = (12).to_bytes(4) + b"free" + number.to_bytes(4)
        (folder / "night" / f"ch{number % 8 + 1}_{start:%Y%m%d%H%M%S}.mp4").write_bytes(
            content + own
        )
    scores = np.random.default_rng(0).uniform(0.55, 0.99, (1000, 10))
    with open_paths([folder / "night"], case=folder / "large") as review:
        for key, own in zip(review.board.sources, scores, strict=True):
            motions = [Motion(57 * n, 57 * n + 7, score, n + 3) for n, score in enumerate(own)]
            cases.plant(review, key, *motions)
            intake.verify(review.case, review.case.recording(key))
    return folder / "large"


def in_a_large_case(window: MainWindow, case: Path) -> None:
    window.open_paths([case])
    seconds = until(lambda: window.workstation and window.workstation.timeline.lanes.drawn)
    station = window.workstation
    board = station.controller.board
    print(f"{len(board.sources):,} recordings and {board.left:,} flags", end="")
    print(f" open in {seconds:.2f} s (target 2 s)")
    rest(1)
    bar, scale = station.queue.list.verticalScrollBar(), station.timeline.scale
    steps: list[tuple[str, Callable[[int], object], int, float]] = [
        ("Scrolling the queue", lambda n: bar.setValue(n * 97), 200, 0.016),
        ("Zooming the timeline", lambda n: scale.zoom(1.1 if n < 60 else 0.9, 30_000), 120, 0.016),
        ("Going to the next flag", lambda _: window.commands.next_flag.trigger(), 10, 0.3),
        ("Giving verdicts", lambda _: window.commands.false_alarm.trigger(), 10, 0.5),
    ]
    for name, step, count, pause in steps:
        stalls = Stalls()
        for number in range(count):
            step(number)
            rest(pause)
        print(f"{name}: {stalls.longest()}")
    left = station.controller.board.left
    window.commands.less_sensitive.trigger()
    window.commands.less_sensitive.trigger()
    seconds = until(lambda: station.controller.board.left < left)
    print(f"A new sensitivity re-flags it in {seconds:.2f} s")
    window.close_case()


def main() -> None:
    starting()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["AFFRAY_HOME"] = scratch
        folder = Path(scratch)
        # The shipped extractor, so that scanning costs the same, with scores that can be planted.
        save_model(cases.plain_model(), folder / "plain.npz")
        places.SHIPPED_MODEL = folder / "plain.npz"
        start_qt()
        window = MainWindow()
        window.showNormal()
        window.resize(1600, 960)
        during_a_scan(window, folder)
        in_a_large_case(window, large_case(folder))
        window.close()


if __name__ == "__main__":
    main()
