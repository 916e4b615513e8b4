"""Every file in tests/field-files gives the answers in its expected.json."""

import json
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
import pytest

from affray.core.coverage import State
from affray.core.errors import AffrayError
from affray.core.span import Span
from affray.footage import copying
from affray.footage.index import read_index
from affray.footage.probe import first_picture
from affray.footage.reader import Reader
from affray.footage.sound import read_sound
from tests.footage.recorders import camera, write
from tests.scan.scenes import scan
from tests.videos import number_of

FOLDER = Path(__file__).parents[1] / "field-files"
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))
BARS = 10


@pytest.mark.parametrize("name", EXPECTED)
def test_scan(name, plain):
    expected, [first, *others] = EXPECTED[name], scan(FOLDER / name)
    assert len(others) == (name == "dav-two-channels.dav")
    assert {result.status for result in (first, *others)} == {expected["status"] or "complete"}
    assert first.facts.duration == pytest.approx(expected["duration"] or 8, abs=0.001)
    gaps = {gap.state: pytest.approx(list(gap.span), abs=0.001) for gap in first.facts.gaps}
    assert gaps == {state: expected[state] for state in State if state in expected}
    clock = first.facts.clock
    assert (clock and clock.start.isoformat()) == expected.get("recorded_at")
    if expected.get("warning"):
        assert first.warnings
    if expected.get("all_analysed"):
        assert all(stretch.state.judged for stretch in first.coverage)


@pytest.mark.parametrize("name", EXPECTED)
def test_frames(name):
    expected, index = EXPECTED[name], read_index(FOLDER / name)
    assert number_of(first_picture(FOLDER / name).rgb(), BARS) == 0
    with Reader(index) as reader:
        for time, number in reversed(expected["frame_at"] or [(6.01, 90), (1.01, 15)]):
            assert number_of(reader.picture(index.frame_on_show(time)).rgb(), BARS) == number
        for time, number in expected.get("never_wrong", ()):
            with suppress(AffrayError):
                assert number_of(reader.picture(index.frame_at(time)).rgb(), BARS) == number
        assert reader.damage == []


@pytest.mark.parametrize(
    "name", ["mu-law-program-stream.mp4", "sound-starts-at-50-hours.mp4", "xm-h265-sound.h264"]
)
@pytest.mark.parametrize("start", [0.5, 5])
def test_sound_is_heard_throughout(name, start):
    blocks = read_sound(read_index(FOLDER / name), Span(start, start + 2), 8000)
    assert np.abs(np.concatenate(list(blocks)).reshape(20, -1)).mean(axis=1).min() > 500


def test_a_copy_of_h265_has_the_tag_that_apples_players_need(tmp_path):
    index = read_index(FOLDER / "hevc-for-copy.dav")
    copying.copy(index, copying.copyable(index, range(40, 70)), tmp_path / "a", "mp4", sound=True)
    with av.open(str(tmp_path / "a")) as clip:
        assert clip.streams.video[0].codec_tag == EXPECTED["hevc-for-copy.dav"]["original_tag"]
        numbers = [number_of(frame.to_ndarray(format="gray"), BARS) for frame in clip.decode()]
    assert numbers == [*range(30, 70)]


@pytest.mark.parametrize(("frames", "tag"), [(range(20, 40), "hvc1"), (range(40), "hev1")])
def test_a_copy_of_h265_whose_size_changes(tmp_path, frames, tag):
    halves = [
        write(tmp_path / f"{first}.ts", 20, "hevc", size=size, draw=camera(0, first)).read_bytes()
        for first, size in [(0, (192, 144)), (20, (96, 72))]
    ]
    (path := tmp_path / "a.ts").write_bytes(b"".join(halves))
    copying.copy(read_index(path), frames, tmp_path / "clip", "mp4", sound=False)
    with av.open(str(tmp_path / "clip")) as clip:
        numbers = [number_of(frame.to_ndarray(format="gray")) for frame in clip.decode()]
        assert (clip.streams.video[0].codec_tag, numbers) == (tag, [*frames])
