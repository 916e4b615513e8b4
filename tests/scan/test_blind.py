"""Footage that shows too little is never called clean, and footage that shows enough is judged."""

import csv
import json

import cv2
import numpy as np
import pytest

from affray.cli import scan_output
from affray.core.coverage import Cause, State
from affray.footage.index import read_index
from affray.footage.reader import Reader
from affray.motion.blindness import blindness
from affray.motion.pyramid import Pyramid
from affray.workflows.batch import scan_files
from tests.scan.cameras import (
    camera,
    clocked,
    contrast,
    covered,
    glow,
    noisy,
    sprayed,
    turned,
    video_loss,
    view,
)
from tests.scan.scenes import InlinePool, scan

BLIND = {
    "covered": (covered, Cause.NO_PICTURE),
    "covered, with noise and a clock": (
        lambda t: clocked(noisy(covered(t), t), t),
        Cause.NO_PICTURE,
    ),
    "covered, with a glow": (lambda t: noisy(glow(t), t, 10), Cause.NO_PICTURE),
    "video loss, with text": (video_loss, Cause.NO_PICTURE),
    "video loss, with text and a clock": (lambda t: clocked(video_loss(t), t), Cause.NO_PICTURE),
    "snow": (lambda t: noisy(covered(t) + 110, t, 50), Cause.NO_PICTURE),
    "sprayed": (sprayed, Cause.BLURRED),
    "sprayed, with noise and a clock": (lambda t: clocked(noisy(sprayed(t), t), t), Cause.BLURRED),
    "dark": (lambda t: contrast(view(t), 0.05), Cause.LOW_CONTRAST),
    "fog, with a clock": (lambda t: clocked(contrast(view(t), 0.1) + 130, t), Cause.LOW_CONTRAST),
}


@pytest.mark.parametrize("name", BLIND)
def test_blind_footage_is_too_poor_with_its_cause(tmp_path, name):
    draw, cause = BLIND[name]
    [result] = scan(camera(tmp_path / "a.mp4", 5, draw))
    assert result.coverage == [(0, 5, State.TOO_POOR, cause)]
    assert result.peak_score is None
    assert cause.label.lower() in " ".join(result.warnings)


def test_blind_footage_that_is_skipped_is_too_poor_too(tmp_path):
    [result] = scan(camera(tmp_path / "a.mp4", 60, video_loss, params="qp=26"))
    assert result.coverage == [(0, 60, State.TOO_POOR, Cause.NO_PICTURE)]


@pytest.mark.parametrize(("every", "seconds"), [(1, 8), (2, 12), (5, 15), (12, 50)])
def test_a_new_picture_every_few_seconds_is_too_poor(tmp_path, every, seconds):
    path = camera(tmp_path / "a.mp4", seconds, lambda t: clocked(view(t // every * every), t))
    [result] = scan(path)
    assert result.coverage == [(0, seconds, State.TOO_POOR, Cause.REPEATED_FRAMES)]


def lamp(time):
    return cv2.circle(view(0), (250, 90), 12, 255 * (int(time) // 2 % 2), -1)


def passer_by(time):
    picture = view(time)
    if 6 <= time < 9:
        picture[:, : round(min((time - 6) * 500, 320))] = 30
    return picture


def infrared(time):
    rows, columns = np.ogrid[-1:1:180j, -1:1:320j]
    night = noisy(((255 - view(time)) * np.exp(-(rows**2) - columns**2)).astype(np.uint8), time)
    return view(time) if time < 6 else covered(time) if time < 7.5 else night


HARMLESS = {
    "dim": lambda t: noisy(contrast(view(t), 0.15), t, 2),
    "a blinking lamp": lamp,
    "a clock in mid-picture": lambda t: clocked(view(0), t + 55, top=70),
    "lights down": lambda t: contrast(view(t), 1 if t < 7 else 0.2),
    "lights up and down": lambda t: contrast(view(0), [1, 0.5][int(t) // 3 % 2]),
    "a bag is left": lambda t: cv2.circle(view(0), (250, 90), 12, 0, -1) if t > 7 else view(0),
}
BRIEFLY_BLIND = {
    "a passer-by": passer_by,
    "night mode": infrared,
    "lights off": lambda t: contrast(view(t), 1 if t < 7 else 0.05),
}


@pytest.mark.parametrize("name", HARMLESS | BRIEFLY_BLIND)
def test_an_everyday_change_is_no_camera_event(tmp_path, name):
    [result] = scan(camera(tmp_path / "a.mp4", 15, (HARMLESS | BRIEFLY_BLIND)[name]))
    assert result.camera_events == []
    assert name in BRIEFLY_BLIND or all(stretch.state.judged for stretch in result.coverage)


@pytest.mark.parametrize("at", [6.6, 7.0, 7.2, 7.6])
def test_a_turn_is_found_wherever_in_a_window_it_falls(tmp_path, at):
    [result] = scan(camera(tmp_path / "a.mp4", 15, lambda t: view(t) if t < at else turned(t)))
    [event] = result.camera_events
    assert (event.kind, event.start) == ("turned", pytest.approx(at, abs=1.5))


@pytest.mark.parametrize(
    ("after", "kind", "cause"),
    [
        (covered, "blind", "no_picture"),
        (sprayed, "blind", "blurred"),
        (turned, "turned", None),
    ],
)
def test_tampering_is_an_event_and_no_flag(tmp_path, after, kind, cause):
    """The change comes where two chunks meet, and the view comes back."""
    path = camera(tmp_path / "a.mp4", 25, lambda t: after(t) if 10 <= t < 18 else view(0))
    batch = scan_files([path], pool=InlinePool())
    scan_output.write_json(batch, tmp_path / "a.json")
    scan_output.write_table(batch, tmp_path / "a.csv")
    [recording] = json.loads((tmp_path / "a.json").read_text())["recordings"]
    span = {"start": pytest.approx(10, abs=1.5), "end": pytest.approx(18, abs=1.5)}
    assert recording["camera_events"] == [{"kind": kind, **span, "cause": cause}]
    assert recording["flags"] == []
    poor = [("too_poor", cause)] if cause else []
    assert [(it["state"], it["cause"]) for it in recording["coverage"] if "cause" in it] == poor
    rows = csv.DictReader((tmp_path / "a.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [(row["kind"], row["cause"]) for row in rows] == poor


def test_real_dark_footage_is_not_blind(footage):
    paths = sorted((footage / "dark").rglob("*.mp4"))
    assert paths
    for index in map(read_index, paths):
        with Reader(index) as reader:
            overview = Pyramid(0, reader.picture(0).luma(), index.size).overview
        assert blindness(cv2.blur(overview.astype(np.float32), (3, 3))) is None, index.path
