"""Area, Change and Line searches against their targets.

    AFFRAY_FOOTAGE=DIR python -m benchmarks.search [areas] [lines] [changes] [edited] [cost] [day]

It needs the folder `events` beside DIR, with `events.csv` and the annotated `tracks`.
"""

import csv
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from affray.case import models
from affray.case.scans import scan_name
from affray.core.coverage import State, Stretch
from affray.core.documents import pack
from affray.core.progress import silent
from affray.core.span import Span, meets, merge
from affray.detect.traces import TRACES
from affray.detect.traces.stored import Traces
from affray.footage.index import read_index
from affray.review.session import Review
from affray.scan import tasks
from affray.scan.chunks import plan_chunks
from affray.scan.events import Analysis
from affray.search.places import FORWARD, search_place
from affray.search.query import PlaceQuery, rectangle
from affray.search.traced import traced_chunks
from benchmarks.scenes import footage, made

EVENTS = footage("../events")
ORDINARY = footage("everyday/ordinary")
PETS = ORDINARY / "pets-crossing.mp4"
ANNOTATED = [
    (PETS, "PETS09-S2L1.gt.txt"),
    (EVENTS / "tracks/tud-stadtmitte-1.mp4", "TUD-Stadtmitte.gt.txt"),
]
NEAR = 1.0  # seconds between a crossing and its hit
SHAKE = 4  # pixels by which an annotated foot must be clear of the line


class Footage:
    """One file, scanned in this process into a temporary case."""

    def __init__(self, review: Review, path: Path) -> None:
        self.review = review
        [self.key] = review.add([path]).recordings.values()
        self.index = index = review.index(self.key)
        self.scan = scan_name(review.case.recording(self.key), review.board.details)
        for number, chunk in enumerate(plan_chunks(index)):
            found = tasks.analyse({TRACES.key: TRACES}, silent, index, chunk, [TRACES.key], False)
            review.case.scans.save_chunk(self.scan, number, found)

    def hits(self, kind, corners):
        query = PlaceQuery(kind, corners)
        return search_place(self.review.case, self.review.refresh(), [self.key], query).hits

    def changes(self, box):
        corners = np.divide([box[:2], np.add(box[:2], box[2:])], self.index.size).tolist()
        return self.hits("change", rectangle(*corners))


@contextmanager
def scanned(path: Path) -> Iterator[Footage]:
    with Review(None) as review:
        yield Footage(review, path)


def true_crossings(table, start, end):
    """The frames at which annotated feet cross a line given in pixels, and whether forward."""
    along = end - start
    normal = np.array([along[1], -along[0]]) / np.hypot(*along)
    for person in np.unique(table[:, 1]):
        rows = table[table[:, 1] == person]
        feet = rows[:, 2:4] + rows[:, 4:6] * [0.5, 1] - start
        clear = np.flatnonzero(np.abs(feet @ normal) > SHAKE)
        sides = feet[clear] @ normal > 0
        for flip in np.flatnonzero(np.diff(sides)) + 1:
            if 0 <= feet[clear[flip]] @ along <= along @ along:
                yield int(rows[clear[flip], 0]) - 1, sides[flip]


def areas() -> None:
    """A visit is the middle of an annotated person passing through a box."""
    table = np.loadtxt(EVENTS / "tracks" / ANNOTATED[0][1], delimiter=",")
    visits = found = count = empty = 0
    with scanned(PETS) as clip:
        times, size = clip.index.times[table[:, 0].astype(int) - 1], clip.index.size
        lows, highs = table[:, 2:4] / size, (table[:, 2:4] + table[:, 4:6]) / size
        for corner in np.random.default_rng(1).uniform([0, 0.25], 0.9, (60, 2)):
            spans = [it.span for it in clip.hits("area", rectangle(corner, corner + 0.1))]
            inside = (np.abs((lows + highs) / 2 - corner - 0.05) < 0.05).all(axis=1)
            touching = ((lows < corner + 0.1) & (highs > corner)).all(axis=1)
            for visit in merge((Span(it, it + 0.1) for it in times[inside]), 0.5):
                visits, found = visits + 1, found + meets(spans, visit)
            present = merge(Span(it, it + 0.1) for it in times[touching])
            count, empty = count + len(spans), empty + sum(not meets(present, it) for it in spans)
    print(f"60 areas: {found} of {visits} visits found; {empty} of {count} hits have nobody")


def lines() -> None:
    random = np.random.default_rng(1)
    families = {
        "upright": [((x, 0.0), (x, 1.0)) for x in np.arange(0.125, 0.9, 0.05)],
        "slanting": [((a, 0.1), (b, 1.0)) for a, b in random.uniform(0.1, 0.9, (16, 2))],
        "level": [((0.0, y), (1.0, y)) for y in np.arange(0.425, 0.8, 0.05)],
    }
    for path, annotations in ANNOTATED:
        table = np.loadtxt(EVENTS / "tracks" / annotations, delimiter=",")
        with scanned(path) as clip:
            for name, family in families.items():
                true = found = extra = 0
                for line in family:
                    hits = [(it.time, it.group == FORWARD) for it in clip.hits("line", line)]
                    for frame, way in sorted(
                        true_crossings(table, *np.multiply(line, clip.index.size))
                    ):
                        near = [
                            it
                            for it in hits
                            if it[1] == way and abs(it[0] - clip.index.times[frame]) <= NEAR
                        ]
                        true, found = true + 1, found + bool(near)
                        if near:
                            hits.remove(near[0])
                    extra += len(hits)
                print(f"{path.stem}, {name} lines: {found} of {true} found, {extra} extra")


def changes() -> None:
    with (EVENTS / "events.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["kind"] in ("left", "removed")]
    for row in rows:
        with scanned(EVENTS / row["file"]) as clip:
            hits = clip.changes(np.array(row["box"].split(), int))
        found = [f"{hit.group} {hit.span.start - float(row['start']):+.1f} s" for hit in hits]
        print(f"{Path(row['file']).stem}, {row['kind']}: {', '.join(found) or 'missed'}")


# Each starts at 9 s. Places are shares of the picture.
LIGHTS = {
    "same light": "null",
    "dusk": "eq=contrast='1-min(t,16)/28':brightness='-min(t,16)/60':eval=frame",
    "night mode": "hue=s=0:enable='gt(t,9)',eq=gamma=0.6:enable='gt(t,9)',"
    "colorchannelmixer=.7:.4:0:0:.7:.4:0:0:.7:.4:0:enable='gt(t,9)',"
    "noise=c0s=10:c0f=t:enable='gt(t,9)'",
    "shadow": "drawbox=iw*0.3:0:iw*0.3:ih:black@0.4:fill:enable='gt(t,9)'",
}
SCENES = ["pets-crossing", "cdnet-pedestrians", "campus", "motorway-2"]
PLACES = [(x, y, 0.08, 0.1) for x in (0.1, 0.27, 0.45, 0.8) for y in (0.15, 0.5, 0.8)]


def edited() -> None:
    """Colour bars lie in every other place until 9 s. The rest must give nothing."""
    things = "".join(
        f"[bars{n}]scale=480*{w}:360*{h}[thing{n}];"
        f"[under{n}][thing{n}]overlay=W*{x}:H*{y}:enable='lt(t,9)'[under{n + 1}];"
        for n, (x, y, w, h) in enumerate(PLACES[::2])
    )
    count = len(PLACES[::2])
    bars = f"testsrc2=s=96x72:d=1,trim=end_frame=1,split={count}" + "".join(
        f"[bars{n}]" for n in range(count)
    )
    for light, filters in LIGHTS.items():
        found = wrong = 0
        for scene in SCENES:
            graph = f"[0]fps=10,scale=480:360[under0];{bars};{things}[under{count}]{filters}"
            arguments = "-i", ORDINARY / f"{scene}.mp4", "-filter_complex", graph, "-t", 18
            with scanned(made(f"{scene} {light}.mp4", *arguments, "-preset", "veryfast")) as clip:
                for number, place in enumerate(PLACES):
                    hits = clip.changes(np.multiply(place, 2 * clip.index.size))
                    right = number % 2 == 0 and any(abs(it.span.start - 9) <= 3 for it in hits)
                    found, wrong = found + right, wrong + len(hits) - right
        places = len(SCENES) * len(PLACES)
        print(f"{light}: {found} of {places // 2} found, {wrong} wrong hits in {places} places")


class _Timed:
    """The trace stage, with the CPU time that it takes."""

    seconds = 0.0

    def _timing(self, work, argument):
        start = time.process_time()
        result = work(argument)
        self.seconds += time.process_time() - start
        return result

    def run(self, window):
        return self._timing(TRACES.run, window)

    def join(self, parts):
        return self._timing(TRACES.join, parts)


def cost() -> None:
    with Review(None) as review:
        [violence] = models.detector_of(review.case, "violence").stages
    for number, name in enumerate(["car-park-1", "pets-crossing", "town-centre-2", "concourse"]):
        index, stage, size = read_index(ORDINARY / f"{name}.mp4"), _Timed(), 0
        stages, start = {"violence": violence, "traces": stage}, time.process_time()
        for chunk in plan_chunks(index):
            found = tasks.analyse(stages, silent, index, chunk, list(stages), False)["traces"]
            size += len(pack(found))
        share = stage.seconds / (time.process_time() - start - stage.seconds)
        if number:  # the first only loads the libraries
            print(
                f"{name}: {share:.1%} more CPU, {size / index.duration * 3600 / 1e6:.1f} MB an hour"
            )


def _later(traces: Traces, seconds: float) -> Traces:
    movement, paths, scenery = traces
    return Traces(
        movement._replace(spans=movement.spans + seconds),
        paths._replace(times=paths.times + seconds),
        scenery._replace(time=scenery.time + seconds, times=scenery.times + seconds),
    )


def day() -> None:
    """The busy square's traces, over and over, in a case on the disk."""
    with tempfile.TemporaryDirectory() as folder, Review(Path(folder)) as review:
        clip, case = Footage(review, PETS), review.case
        chunks = list(traced_chunks(case, review.refresh().sources[clip.key]))
        length = clip.index.duration
        for lap in range(1, laps := int(86_400 // length) + 1):
            for number, (coverage, traces) in enumerate(chunks, lap * len(chunks)):
                span = Span(coverage[0].start + lap * length, coverage[-1].end + lap * length)
                output = pack(_later(traces, lap * length))
                analysis = Analysis(span, [Stretch(*span, State.ANALYSED)], output)
                case.scans.save_chunk(clip.scan, number, {TRACES.key: analysis})
        with case.change() as change:
            recording = case.recording(clip.key)
            change.update(recording, facts=replace(recording.facts, duration=laps * length))
        box, line = rectangle((0.6, 0.35), (0.72, 0.55)), ((0.7, 0.0), (0.7, 1.0))
        for kind, corners in [("area", box), ("change", box), ("line", line)]:
            start = time.process_time()
            hits = clip.hits(kind, corners)
            print(f"{kind}, 24 hours: {len(hits):,} hits in {time.process_time() - start:.2f} s")


if __name__ == "__main__":
    parts = {it.__name__: it for it in (areas, lines, changes, edited, cost, day)}
    with tempfile.TemporaryDirectory() as os.environ["AFFRAY_HOME"]:
        tasks.keep_to_one_core()
        for name in sys.argv[1:] or parts:
            parts[name]()
