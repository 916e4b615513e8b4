"""Every file in tests/recorder-files gives the answers in its expected.json."""

import json
import random
from pathlib import Path

import pytest

from affray.core.errors import AffrayError
from affray.footage.index import read_index
from affray.footage.probe import first_picture
from affray.footage.reader import Reader
from tests.videos import number_of

FOLDER = Path(__file__).parents[1] / "recorder-files"
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))
READABLE = [name for name, answers in EXPECTED.items() if answers["status"] != "unreadable"]


@pytest.mark.parametrize("name", READABLE)
def test_index(name):
    expected, index = EXPECTED[name], read_index(FOLDER / name)
    assert (index.problem is None) == (expected["status"] == "complete")
    if expected["duration"]:
        assert index.duration == pytest.approx(expected["duration"], abs=0.001)
        states = {"unreadable", "not_recorded", "too_poor"} & expected.keys()
        slow = [("too_poor", 12, 48)] * (name == "variable-rate.mp4")
        gaps = [(gap.state, gap.start, gap.end) for gap in index.gaps]
        assert gaps == [(state, *expected[state]) for state in states] + slow
    assert (index.clock and index.clock.start.isoformat()) == expected.get("recorded_at")
    assert index.size[0] / index.size[1] == pytest.approx(4 / 3, abs=0.01)
    assert bool(index.format.sound) == expected.get("sound", False)


@pytest.mark.parametrize("name", READABLE)
def test_frames(name):
    index = read_index(FOLDER / name)
    assert number_of(first_picture(FOLDER / name).rgb()) == 0
    with Reader(index) as reader:
        for time, number in reversed(EXPECTED[name]["frame_at"]):
            assert number_of(reader.picture(index.frame_on_show(time)).rgb()) == number
        numbers = [n for n, time in enumerate(index.times) if name[0] != "d" or not 8 <= time < 12]
        assert [number_of(luma) for _, luma in reader.luma(range(len(index.times)))] == numbers
        for number in random.Random(0).sample(numbers, 15):
            picture = reader.picture(number).rgb()
            assert (number_of(picture), picture.shape[1::-1]) == (number, index.size)
        assert reader.damage == []


@pytest.mark.parametrize(
    ("name", "cause"),
    [("empty.mp4", "empty"), ("no-index.mp4", "no usable index"), ("sound-only.mp4", "no video")],
)
def test_an_unreadable_file_names_the_cause(name, cause):
    with pytest.raises(AffrayError, match=cause):
        read_index(FOLDER / name)
