"""Made the files in 0.1.0/. It runs under Affray 0.1.0 only: README.md has the commands."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

import av
import cv2
import numpy as np
from affray.learn.dataset import read_dataset
from affray.learn.described import describe_clips
from affray.learn.training import Options, train
from affray.model.file import load_model, save_model
from affray.review.scanning import Scanning

from affray import demo
from affray.case.known import recent_cases
from affray.case.records import Kind, Redactions
from affray.core.coverage import State
from affray.core.errors import Cancelled
from affray.core.geometry import Box, Zone
from affray.core.places import SHIPPED_MODEL
from affray.core.progress import silent
from affray.core.span import Span
from affray.export import package
from affray.export.redaction import Mask
from affray.learn import extraction, library, versions
from affray.review import exporting, teaching
from affray.review.items import Place
from affray.review.session import Review, open_case
from affray.scan.pool import LocalPool

# Stored files hold absolute paths, so they are made where a path gives nothing away.
ROOT = Path("/srv/affray-sample")
SCRATCH = ROOT / "scratch"
OUT = Path(__file__).parent / "0.1.0"
KEPT = ["footage", "case", "package", "taught-footage", "taught", "home"]
REVIEWER = "The reviewer"
FIRST, SECOND = "ch01_20260314213000.mp4", "ch01_20260314213022.mp4"
OTHER = "ch02_20260314213130.mp4"
TAUGHT, PARTLY = "ch03_20260315090000.mp4", "ch04_20260315090000.mp4"
STREET_RATE = 10


def main():
    if version("affray") != "0.1.0" or not SHIPPED_MODEL.is_relative_to(ROOT):
        sys.exit(f"Run this with Affray 0.1.0, installed under {ROOT}.")
    if taken := [path for path in (OUT, *(ROOT / name for name in KEPT)) if path.exists()]:
        sys.exit(f"{taken[0]} exists already.")
    os.environ.update(LOGNAME="reviewer", USER="reviewer")

    # The demo scene must never be learned from, so its case stays out of the home that is kept.
    os.environ["AFFRAY_HOME"] = str(SCRATCH / "home")
    make_footage()
    make_case()
    base = make_base_model()
    expected = {"case": read_case(ROOT / "case"), "package": read_package()}

    os.environ["AFFRAY_HOME"] = str(ROOT / "home")
    affray("models", "--use", base)
    make_taught()
    affray("learn")
    expected |= {"taught": read_case(ROOT / "taught"), "home": read_home()}

    litter = shutil.ignore_patterns("cache", "descriptors", "*.lock")
    for name in KEPT:
        shutil.copytree(ROOT / name, OUT / name, ignore=litter)
    (OUT / "expected.json").write_text(compact(expected) + "\n", encoding="utf-8")


def affray(*arguments):
    subprocess.run([sys.executable, "-m", "affray", *map(str, arguments)], check=True)


def write_video(path, frames, rate):
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        options = {"crf": "31", "x264-params": f"keyint={2 * rate}:scenecut=0:threads=1"}
        video = container.add_stream("libx264", rate, options)
        video.height, video.width = frames[0].shape[:2]
        for pixels in frames:
            frame = av.VideoFrame.from_ndarray(pixels, "gray" if pixels.ndim == 2 else "rgb24")
            container.mux(video.encode(frame))
        container.mux(video.encode(None))


def make_footage():
    """Cuts of the demo scene, whose fight is from 12 to 20 s. One runs on into the next file."""
    with av.open(str(demo.scene_path())) as container:
        scene = [
            cv2.resize(frame.to_ndarray(format="rgb24"), (320, 180), interpolation=cv2.INTER_AREA)
            for frame in container.decode(video=0)
        ]

    def cut(start, end):
        return scene[start * demo.RATE : end * demo.RATE]

    folder, still = ROOT / "footage", [scene[23 * demo.RATE]] * 12 * demo.RATE
    write_video(folder / FIRST, cut(9, 23) + cut(8, 16), demo.RATE)
    write_video(folder / SECOND, cut(16, 23) + still + cut(10, 17), demo.RATE)
    mirrored = [cv2.flip(frame, 1) for frame in cut(9, 23) + cut(8, 23) + cut(8, 17)]
    write_video(folder / OTHER, mirrored, demo.RATE)
    (folder / "notes.txt").write_text("Not footage, so a case skips it.\n", encoding="utf-8")


def scan(review, path, progress=silent):
    """Add and scan, on one worker so that chunks end in order. Returns each file's id."""
    added = review.add([path])
    with suppress(Cancelled):
        Scanning(review, LocalPool(1)).run(progress)
    review.refresh()
    return {file.name: key for file, key in added.recordings.items()}


def flag_at(review, recording, time):
    [flag] = [
        item
        for item in review.refresh().queue(kinds=[Kind.UNREVIEWED])
        if any(part.recording == recording and part.span.holds(time) for part in item.parts)
    ]
    return flag


def make_case():
    with Review(ROOT / "case") as review:
        settings, verdicts = review.settings, review.verdicts
        notes = "Generated footage.\nCafé, Straße, Ελλάδα, улица."
        settings.describe(title="Sample street", reference="S/1", reviewer=REVIEWER, notes=notes)
        ids = scan(review, ROOT / "footage")
        first, second, other = ids[FIRST], ids[SECOND], ids[OTHER]
        one, two = (review.board.sources[key].camera.id for key in (first, other))

        settings.set_threshold(0.6)
        settings.rename_camera(one, "Entrée")
        settings.set_zones(one, [Zone(((0.0, 0.0), (0.25, 0.0), (0.25, 0.2), (0.0, 0.2)), False)])
        settings.set_burnt_in(other, 2.0, datetime(2026, 3, 14, 21, 31, 34))
        settings.set_clock(two, 92.0, "Europe/Paris", "The speaking clock")

        across = verdicts.judge([flag_at(review, first, 20)], Kind.INCIDENT)
        [across] = verdicts.set_note(across, "Runs on into the next file — près du café.")
        [view] = verdicts.judge([flag_at(review, other, 21)], Kind.INCIDENT)
        view = verdicts.trim(view, [Place(other, Span(19.0, 23.0))])
        verdicts.link([across, view])
        verdicts.judge([flag_at(review, first, 6)], Kind.FALSE_ALARM)
        unsure = verdicts.judge([flag_at(review, other, 6)], Kind.UNSURE)
        verdicts.set_note(unsure, "Too small to tell: 不明.")
        verdicts.add([Place(second, Span(5.0, 6.0))], Kind.BOOKMARK, "They leave, “quickly”.")
        verdicts.remove(verdicts.judge([flag_at(review, other, 35)], Kind.FALSE_ALARM))
        review.mark_watched(first, Span(2.0, 12.0))

        keys = {285: Box(130, 60, 24, 24), 330: Box(150, 64, 28, 28)}
        mask = Mask(keys, frames=range(285, 345), seen=range(240, 390))
        exporting.save_masks(review, exporting.case_exhibit(review, other), [mask])

        assert review.refresh().left >= 2
        assert len(across.parts) == 2
        assert review.board.sources[second].spans(State.IDLE)
    stretch = "--from", 19, "--to", 21, "--case", ROOT / "case"
    affray("clip", ROOT / "footage" / OTHER, *stretch, "-o", ROOT / "clip.mp4", "--overwrite")
    affray("package", ROOT / "case", "-o", ROOT / "package")


def texture(seed, size):
    smooth = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=size[::-1]), (0, 0), 2)
    return (128 + 35 * smooth / smooth.std()).clip(0, 255).astype(np.uint8)


def street(seed, *moves):
    """Frames of a textured street in which a patch makes each move for 4 s."""
    rng, steps = np.random.default_rng(seed), np.arange(4 * STREET_RATE)
    paths = {
        "jerk": lambda: rng.normal(100, 4, (len(steps), 2)),
        "glide": lambda: 60 + np.outer(steps, rng.uniform(1, 2, 2)),
        "sway": lambda: 100 + np.outer(np.sin(steps * 2.0), (5, 3)),
        "rest": lambda: np.full((len(steps), 2), 100.0),
    }
    ground, body, frames = texture(seed, (320, 200)), texture(99, (24, 48)) // 2, []
    for x, y in np.concatenate([paths[move]() for move in moves]).round().astype(int):
        frames.append(ground.copy())
        frames[-1][y : y + 48, x : x + 24] = body
    return frames


def make_base_model():
    """A tiny model, to which jerking is violent and gliding is not."""
    folder, rows = SCRATCH / "training", ["file,label,source"]
    for source in range(6):
        for label, move in [("violent", "jerk"), ("ordinary", "glide")]:
            write_video(folder / f"{label}-{source}.mp4", street(source, move), STREET_RATE)
            rows.append(f"{label}-{source}.mp4,{label},{source}")
    (folder / "labels.csv").write_text("\n".join(rows), encoding="utf-8")
    extraction.RANK, extraction.LENGTH = 4, 16  # no option sets these, and they decide the size
    described = describe_clips(read_dataset(folder), 0, silent, sys.exit)
    save_model(train(described, Options("tiny", components=2), silent), SCRATCH / "tiny.npz")
    return SCRATCH / "tiny.npz"


def make_taught():
    folder = ROOT / "taught-footage"
    moves = "jerk", "rest", "glide", "rest", "sway", "rest", "rest", "jerk"
    write_video(folder / TAUGHT, street(10, *moves), STREET_RATE)
    write_video(folder / PARTLY, street(11, "jerk", "rest", "glide", "rest", "jerk"), STREET_RATE)
    with Review(ROOT / "taught") as review:
        review.settings.describe(title="Taught", reference="S/2", reviewer=REVIEWER, notes="")
        key = scan(review, folder / TAUGHT)[TAUGHT]
        review.settings.set_threshold(0.5)
        review.verdicts.judge([flag_at(review, key, 2)], Kind.INCIDENT)
        review.verdicts.add([Place(key, Span(16.0, 20.0))], Kind.FALSE_ALARM, "It only sways.")
        unwanted = review.verdicts.add([Place(key, Span(8.0, 12.0))], Kind.FALSE_ALARM)
        problems = teaching.sync_library(review)
        assert not problems, problems
        teaching.delete([clip for clip in library.clips() if clip.mark == unwanted.key])

        def cancel_after_a_chunk(*_):
            if any(
                it.results["violence"].chunks.keys()
                for it in review.refresh().sources.values()
                if it.id != key
            ):
                raise Cancelled

        partly = scan(review, folder / PARTLY, cancel_after_a_chunk)[PARTLY]
        source = review.board.sources[partly]
        assert len(source.results["violence"].chunks.keys()) == 1 and source.unanalysed


def read_case(folder):
    with open_case(folder) as review:
        board, records, log = review.board, review.case.records, review.case.entries()
    details, sources = board.details, sorted(board.sources.values(), key=lambda it: it.path)
    names = {source.id: source.path.name for source in sources}

    def frames(parts):
        return [[names[it.recording], it.first, it.stop, *rounded(it.span)] for it in parts]

    return {
        "details": {
            **fields(details, "case title reference reviewer notes threshold thorough"),
            "model": fields(details.model, "name sha256 threshold"),
        },
        "cameras": [
            {
                **fields(camera, "name clock_error clock_reference time_zone"),
                "zones": [zone._asdict() for zone in camera.zones],
            }
            for camera in sorted(records.cameras.values(), key=lambda it: it.name)
        ],
        "recordings": [
            {
                "name": it.path.name,
                "camera": it.camera.name,
                "sha256": it.recording.sha256,
                "duration": round(it.duration, 6),
                "coverage": [[*rounded(part.span), part.state] for part in it.coverage],
                "clock_origin": it.clock.origin,
                "corrected_start": it.clock.corrected(0.0).isoformat(),
                "watched": [rounded(span) for span in it.watched],
                "redactions": redactions_of(records, it.id),
            }
            for it in sources
        ],
        "skipped": [path.name for path in board.left_out.skipped],
        "marks": [
            {
                **fields(mark, "id kind note link author"),
                "parts": frames(mark.parts),
                "flagged": frames(mark.flagged),
            }
            for mark in sorted(records.marks.values(), key=lambda it: frames(it.parts))
        ],
        "open_flags": sorted(
            [names[part.recording], *rounded([*part.span, flag.score])]
            for flag in board.queue(kinds=[Kind.UNREVIEWED])
            for part in flag.parts
        ),
        "log": {"length": len(log), "last_hash": log[-1].hash},
    }


def redactions_of(records, recording):
    saved = records.of(Redactions).get(recording)
    return saved.boxes if saved else []


def read_package():
    found = package.verify(ROOT / "package")
    assert found.intact
    return fields(found, "seal listed")


def read_home():
    clips, listed = library.clips(), versions.versions()
    base, learned = (load_model(it.path) for it in listed[1:])
    [ordinary] = [clip for clip in clips if not clip.violent]
    samples = library.samples_of(ordinary, learned.extractor)
    before, after = (rounded(model.score(samples).values) for model in (base, learned))
    assert listed[-1].active and before != after
    return {
        "clips": [
            fields(clip, "id label source_name source_sha256 frames camera case mark reviewer")
            for clip in clips
        ],
        "models": [
            {
                **fields(it, "number name summary base replaced active"),
                "sha256": load_model(it.path).sha256,
            }
            for it in listed
        ],
        "scores": {"clip": ordinary.id, "base": before, "learned": after},
        "known_cases": [fields(it, "case title reference recordings") for it in recent_cases()],
    }


def fields(value, names):
    return {name: getattr(value, name) for name in names.split()}


def rounded(numbers):
    return [round(float(number), 6) for number in numbers]


def compact(value, depth=0):
    """JSON with a line for each record."""
    inside, outside = "\n" + " " * (depth + 1), "\n" + " " * depth
    if isinstance(value, dict) and depth < 2:
        lines = (f'{inside}"{key}": {compact(it, depth + 1)}' for key, it in value.items())
        return "{" + ",".join(lines) + outside + "}"
    if isinstance(value, list) and value and depth < 3:
        return "[" + ",".join(inside + compact(it, depth + 1) for it in value) + outside + "]"
    return json.dumps(value, ensure_ascii=False)


if __name__ == "__main__":
    main()
