"""Long recordings for the benchmarks of scanning, made once from real clips and then kept."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

FOLDER = Path(os.environ.get("AFFRAY_SCENES") or Path(tempfile.gettempdir(), "affray-scenes"))
PIECE = 10  # seconds
NOISE = "noise=c0s=5:c0f=t"  # what a sensor adds


class Camera(NamedTuple):
    """25 frames a second, at a constant bit rate, with a keyframe every two seconds."""

    codec: str
    height: int
    kilobits: int

    def encoding(self) -> list[str]:
        rate = f"{self.kilobits}k"
        common = ["-b:v", rate, "-maxrate", rate, "-bufsize", rate, "-pix_fmt", "yuv420p"]
        if self.codec == "h264":
            params = "keyint=50:scenecut=0:bframes=0:nal-hrd=cbr"
            return ["-c:v", "libx264", "-preset", "veryfast", "-x264-params", params, *common]
        params = "keyint=50:scenecut=0:bframes=0:open-gop=0:strict-cbr=1:log-level=none"
        return ["-c:v", "libx265", "-preset", "ultrafast", "-x265-params", params, *common]


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float  # the most that all its processes held at once


def footage(name: str) -> Path:
    if "AFFRAY_FOOTAGE" not in os.environ:
        raise SystemExit("Set AFFRAY_FOOTAGE to the folder that holds labels.csv.")
    return Path(os.environ["AFFRAY_FOOTAGE"], name)


def made(name: str, *arguments: object) -> Path:
    """The output of an ffmpeg command, which runs only if that is not there yet."""
    path = FOLDER / name
    if not path.exists():
        FOLDER.mkdir(exist_ok=True)
        scratch = path.with_name(f"unfinished{path.suffix}")
        subprocess.run(
            ["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, arguments), scratch], check=True
        )
        scratch.replace(path)
    return path


def piece(camera: Camera, *, busy: bool) -> Path:
    """People crossing a square, or the same view frozen."""
    freeze = [] if busy else ["trim=end_frame=1", "loop=-1:1"]
    scale = f"scale={camera.height * 16 // 9}:{camera.height},setsar=1"
    return made(
        f"{camera.codec}-{camera.height}-{'busy' if busy else 'still'}.mp4",
        *("-i", footage("everyday/ordinary/pets-crossing.mp4"), "-t", PIECE),
        *("-vf", ",".join([scale, *freeze, "setpts=N/25/TB", NOISE]), "-r", 25),
        *camera.encoding(),
    )


def joined(name: str, pieces: Sequence[Path]) -> Path:
    listing = FOLDER / "pieces.txt"
    listing.write_text("".join(f"file '{each.name}'\n" for each in pieces), encoding="utf-8")
    return made(name, "-f", "concat", "-i", listing, "-c", "copy")


def recording(camera: Camera, seconds: int, activity: float, suffix: str = ".mp4") -> Path:
    """Busy for a share of the time, in evenly spread pieces."""
    every = round(1 / activity)
    pieces = [piece(camera, busy=n % every == every // 2) for n in range(seconds // PIECE)]
    return joined(f"{camera.codec}-{camera.height}-{seconds}s-{activity:.0%}{suffix}", pieces)


def measure(*command: object, home: str | None = None, poll: float = 0.1, worst: int = 0) -> Cost:
    """Run a command, with nothing in Affray's cache unless `home` is one that was used before.

    `worst` is the highest exit status that is no failure.
    """
    with tempfile.TemporaryDirectory() as fresh:
        environment = {**os.environ, "AFFRAY_HOME": home or fresh, "QT_QPA_PLATFORM": "offscreen"}
        before, started, most = os.times(), time.perf_counter(), 0
        process = psutil.Popen([*map(str, command)], env=environment, stdout=subprocess.DEVNULL)
        while True:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                most = max(most, sum(each.memory_info().rss for each in family))
            with suppress(psutil.TimeoutExpired):
                if not 0 <= process.wait(poll) <= worst:
                    raise SystemExit(f"This failed: {' '.join(map(str, command))}")
                break
        seconds, after = time.perf_counter() - started, os.times()
    return Cost(seconds, sum(after[2:4]) - sum(before[2:4]), most / 1e6)
