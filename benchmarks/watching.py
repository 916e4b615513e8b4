"""A watch's three targets: delay, streams kept up with, and a day's worth of files. And its joins.

    AFFRAY_FOOTAGE=DIR python -m benchmarks.watching [delay] [streams] [day] [joins]

The first three need MediaMTX and ffmpeg on the PATH. All use the networks if they are installed.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median

import psutil

from affray.case.alerts import Arrival
from affray.case.case import Case
from affray.case.records import Recording, new_id
from affray.case.scans import scan_name
from affray.case.store import Store, is_case
from affray.demo import FIGHT, scene_path
from affray.footage.live import write_files
from affray.review.session import Review
from affray.workflows.batch import scan_files
from benchmarks.scenes import Camera, footage, made, piece
from tests.videos import write_video
from tests.watch.servers import RtspServer, until
from tests.watch.watches import as_stream

STREAMS, SECONDS = 4, 12
JOINED = [
    *(f"untrimmed/violent/{name}.mp4" for name in ("cafe", "pavement", "fight-2aca8-1")),
    *(f"everyday/ordinary/{name}.mp4" for name in ("campus", "car-park-1", "pets-crossing")),
]


@contextmanager
def served(folder: Path) -> Iterator[RtspServer]:
    server = RtspServer(folder)
    try:
        server.start()
        yield server
    finally:
        server.kill()


@contextmanager
def watching(folder: Path, *sources: str) -> Iterator[tuple[psutil.Process, Store]]:
    options = "--case", folder / "case", "--alerts", folder / "alerts.jsonl"
    command = [sys.executable, "-m", "affray", "watch", *sources, *options]
    watch = psutil.Popen(command, stdout=subprocess.DEVNULL)
    try:
        until(lambda: is_case(folder / "case"))
        with closing(Store(folder / "case")) as store:
            yield watch, store
    finally:
        watch.terminate()
        watch.wait()


def checked(store: Store) -> list[Recording]:
    records = store.refresh()
    return [records.recordings[it.id] for it in records.of(Arrival).values() if it.checked]


def cpu(*processes: psutil.Process) -> float:
    return sum(sum(it.cpu_times()[:2]) for it in processes)


def delay(folder: Path) -> None:
    """The demo's fight, which comes round every 30 s. For the first, nothing is loaded yet."""
    video = made("demo.mp4", "-i", scene_path(), "-r", 25, *Camera("h264", 360, 1500).encoding())
    log = folder / "alerts.jsonl"

    def fights() -> list[dict]:
        lines = log.read_text().splitlines() if log.exists() else []
        return [it for it in map(json.loads, lines) if it["kind"] == "violence"]

    with served(folder) as server:
        server.feed(video)
        first_blow = time.time() + FIGHT.start
        with watching(folder, server.address()):
            until(lambda: len(fights()) == 3, 200)
    for number, alert in enumerate(fights()):
        seconds = datetime.fromisoformat(alert["raised_at"]).timestamp() - first_blow - 30 * number
        print(f"From the first blow to the alert: {seconds:.1f} s of wall time")


def streams(folder: Path) -> None:
    video = piece(Camera("h264", 1080, 4000), busy=True)
    with served(folder) as server:
        for number in range(STREAMS):
            server.feed(video, f"camera{number}")
        addresses = [server.address(f"camera{number}") for number in range(STREAMS)]
        with watching(folder, *addresses) as (watch, store):

            def sample(seconds: float) -> tuple[float, float, float]:
                def scanned() -> float:
                    return sum(it.facts.duration for it in checked(store) if it.facts)

                until(lambda: scanned() >= seconds, 600)
                return scanned(), cpu(watch), cpu(*watch.children())

            before = sample(STREAMS * 8)  # past starting up
            after = sample(before[0] + STREAMS * SECONDS)
            waiting = len(store.records.recordings) - len(checked(store))
            memory = sum(it.memory_info().rss for it in (watch, *watch.children()))
    seconds, own, workers = (late - early for early, late in zip(before, after, strict=True))
    print(
        f"CPU for a second of busy 1080p: {own / seconds:.3f} s + {workers / seconds:.3f} s in "
        f"workers, so two cores keep up with {2 * seconds / (own + workers):.1f} streams. "
        f"{memory / 1e6:.0f} MB, and {waiting} files waiting at the end"
    )


def day(folder: Path) -> None:
    """Copies of a scanned file pass through a running watch, in place of hours of waiting."""
    video = write_video(folder / "camera.mp4", 600, size=(96, 72))
    with served(folder) as server:
        server.feed(video)
        with (
            watching(folder, server.address()) as (watch, _),
            closing(Case(folder / "case")) as case,
        ):
            [model, *_] = until(lambda: checked(case))
            for hours in range(1, 25):
                add_hour(case, model, hours)
                next_file(case)  # by then the watch has dealt with the copies
                if hours not in (1, 24):
                    continue
                before = cpu(watch)
                delays = [next_file(case) for _ in range(5)]
                print(
                    f"After {hours} h: {watch.memory_info().rss / 1e6:.0f} MB and "
                    f"{(cpu(watch) - before) / 5:.2f} s of CPU a file in the main process; "
                    f"{median(delays):.2f} s of wall time from a file's end to its alerts"
                )


def next_file(case: Case) -> float:
    """Wait for a file to be recorded and scanned. Returns the delay since its last frame."""
    known = set(case.refresh().recordings)
    [key, *_] = until(lambda: case.refresh().recordings.keys() - known)
    until(lambda: case.refresh().of(Arrival)[key].checked)
    facts = case.recording(key).facts
    return time.time() - facts.clock.start.timestamp() - facts.duration


def add_hour(case: Case, model: Recording, hour: int) -> None:
    records = case.refresh()
    case.scans.refresh(records.scorings)
    result = case.scans.results(records.scorings)["violence", scan_name(model, records.details)]
    [first], copies = model.facts.clock.pieces, []
    for seconds in range(0, 3600, 4):
        start = first.reading + timedelta(days=-2, hours=hour, seconds=seconds)
        clock = replace(model.facts.clock, pieces=(first._replace(reading=start),))
        copies.append(replace(model, id=new_id(), facts=replace(model.facts, clock=clock)))
        scan = scan_name(copies[-1], records.details)
        case.scans.save_result(records.scorings["violence"], scan, result)
    with case.change() as change:
        for copy in copies:
            change.put(copy)
            change.put(Arrival(copy.id, checked=True))
    case.unload(change.edits)


def joins(folder: Path) -> None:
    """Real clips, scanned whole and as a stream's short files."""
    for name in JOINED:
        encoding = (
            "-c:v",
            "libx264",
            "-preset",
            "ultrafast",
            "-force_key_frames",
            "expr:gte(t,n_forced*2)",
        )
        whole = made(Path(name).name, "-i", footage(name), "-t", 60, *encoding)
        (cut := folder / whole.stem).mkdir()
        with as_stream(whole) as (packets, video):
            list(write_files(packets, video, cut))
        flags = []
        for way, path in enumerate((whole, cut)):
            scan_files([path], case=(case := folder / f"{whole.stem}-{way}"))
            with Review(case) as review:
                flags.append([round(it.length) for it in review.board.queue("time")])
        print(f"{name}: flags of {flags[0]} s whole, and of {flags[1]} s cut")


PARTS = {part.__name__: part for part in (delay, streams, day, joins)}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](Path(scratch))
