import json
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from affray.core.errors import AffrayError
from affray.core.span import Span
from affray.export.clips import plan_clip, plan_clips
from affray.export.destination import Destination
from affray.export.exhibit import PLAIN, Style
from affray.workflows.exporting import export_clip, export_still, file_exhibit
from tests.export.playing import loud, play
from tests.videos import number_of, write_video

EXPECTED = json.loads((Path(__file__).parents[1] / "recorder-files/expected.json").read_bytes())
READABLE = [name for name, answers in EXPECTED.items() if "frame_at" in answers]
ORIGINAL = Style(original=True)


@pytest.fixture
def export(tmp_path):
    def export(source, start, end, style=PLAIN, name="clip.mp4"):
        clip = plan_clip([file_exhibit(source).during(Span(start, end))], style)
        export_clip(None, clip, Destination(tmp_path / name, overwrite=True))
        return tmp_path / name

    return export


@pytest.mark.parametrize("name", READABLE)
def test_a_clip_holds_exactly_the_frames_asked_for(name, recorder_files, export):
    (start, first), (end, last) = EXPECTED[name]["frame_at"][:2]
    played = play(export(recorder_files / name, start, end))
    assert played.numbers == list(range(first, last + 1))
    height, width, _ = played.pictures[0].shape
    assert width / height == pytest.approx(4 / 3)


@pytest.mark.parametrize("name", READABLE)
def test_a_copy_shows_every_packet_that_it_holds(name, recorder_files, export):
    start, wanted = EXPECTED[name]["frame_at"][1]
    path = export(recorder_files / name, start, start + 0.5, ORIGINAL)
    numbers = play(path).numbers
    assert wanted in numbers
    assert numbers == list(range(numbers[0], numbers[-1] + 1))
    assert numbers == play(path, ignore_editlist="1").numbers


@pytest.mark.parametrize("name", [name for name in READABLE if len(EXPECTED[name]["frame_at"]) > 2])
def test_a_still_is_the_frame_on_show(name, recorder_files, tmp_path):
    time, number = EXPECTED[name]["frame_at"][-1]
    export_still(None, file_exhibit(recorder_files / name), time, Destination(tmp_path / "a.png"))
    assert number_of(cv2.imread(str(tmp_path / "a.png"))) == number


@pytest.mark.parametrize("style", [PLAIN, ORIGINAL])
@pytest.mark.parametrize("b_frames", [0, 3])
def test_uneven_timing_is_kept(style, b_frames, tmp_path, export):
    times = np.cumsum([0, *np.random.default_rng(0).choice([0.04, 0.1, 0.23], 59)]).round(3)
    source = write_video(tmp_path / "uneven.mkv", times=times, b_frames=b_frames)
    played = play(export(source, times[20], times[40], style))
    assert played.numbers == list(range(20, 40))
    assert played.times == pytest.approx(times[20:40] - times[20], abs=1e-4)
    assert played.length == pytest.approx(times[40] - times[20], abs=2e-3)


@pytest.mark.parametrize(
    ("name", "codec", "params"),
    [
        ("a.mp4", "libx264", "open-gop=1"),
        ("a.ts", "libx265", "open-gop=1"),
        ("a.265", "libx265", ""),
    ],
)
def test_a_copy_has_the_very_pixels_of_its_source(name, codec, params, tmp_path, export):
    source = write_video(tmp_path / name, 70, codec=codec, params=params, b_frames=2, gop=20)
    copy = play(export(source, 2.5, 4.35, ORIGINAL))
    assert copy.numbers[: 44 - 20] == list(range(20, 44))
    assert np.array_equal(copy.pictures, play(source).pictures[20 : copy.numbers[-1] + 1])


def test_a_copy_states_its_true_range(recorder_files):
    excerpt = file_exhibit(recorder_files / "long-gop.mp4").during(Span(18, 20))
    assert plan_clip([excerpt], ORIGINAL).statement()[0].startswith("0:00:00.000 to 0:00:20.000")


def test_a_codec_that_mp4_cannot_hold_is_copied_to_mkv(tmp_path, export):
    source = write_video(tmp_path / "old.avi", 40, codec="msmpeg4")
    with pytest.raises(AffrayError, match=r"\.mkv"):
        export(source, 2, 3, ORIGINAL)
    assert play(export(source, 2, 3, ORIGINAL, "clip.mkv")).numbers == list(range(20, 30))


@pytest.mark.parametrize("codec", ["pcm_alaw", "pcm_mulaw", "aac"])
def test_sound_stays_in_step(codec, tmp_path, export):
    source = write_video(tmp_path / "beeps.mov", 80, sound=codec)
    assert loud(export(source, 2.5, 4.5))[:20] == [False] * 5 + [True] * 10 + [False] * 5
    assert loud(export(source, 2.5, 4.5, ORIGINAL))[:25] == [False] * 10 + [True] * 10 + [False] * 5
    assert loud(export(source, 2.5, 4.5, Style(sound=False))) is None


@pytest.mark.parametrize("style", [PLAIN, Style(caption=True)])
@pytest.mark.parametrize("size", [(191, 143), (192, 144)])
def test_full_range_and_odd_sizes_keep_their_colours(size, style, tmp_path, export):
    source = tmp_path / "colour.avi"
    with av.open(str(source), "w") as file:
        video = file.add_stream("mjpeg", 10, width=size[0], height=size[1], pix_fmt="yuvj420p")
        for _ in range(10):
            pixels = np.full((*size[::-1], 3), (230, 40, 20), np.uint8)
            file.mux(video.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
    path = export(source, 0, 0.5, style)
    assert play(path).pictures[0][50, 50] == pytest.approx(play(source).pictures[0][50, 50], abs=5)
    with av.open(str(path)) as file:
        assert file.streams.video[0].pix_fmt == "yuv420p"


@pytest.mark.parametrize(("second", "pause"), [("100004", 0), ("100006", 2)])
def test_a_clip_runs_on_into_the_next_file(second, pause, tmp_path):
    names = [f"ch1_20260314{time}.mov" for time in ("100000", second)]
    one, two = (file_exhibit(write_video(tmp_path / name, 40, sound="pcm_alaw")) for name in names)
    clip = plan_clip([one.during(Span(3, 4)), two.during(Span(0, 1))], Style(lead_out=1))
    export_clip(None, clip, Destination(tmp_path / "clip.mp4"))
    played = play(tmp_path / "clip.mp4")
    assert played.numbers == [*range(30, 40), *range(20)]
    assert played.times[10] == pytest.approx(1 + pause)
    quiet = [False] * 10 * (1 + pause)
    assert loud(tmp_path / "clip.mp4")[: 20 + len(quiet)] == [True] * 10 + quiet + [True] * 10


def test_a_caption_leaves_the_picture_alone_and_its_clock_runs(recorder_files, export):
    source = recorder_files / "ch01_20260314093000.mp4"
    bare = play(export(source, 1, 2)).pictures
    captioned = np.array(play(export(source, 1, 2, Style(caption=True))).pictures, int)
    height = len(bare[0])
    assert np.abs(captioned[:, :height] - bare).mean() < 2
    assert np.abs(captioned[0, height:] - captioned[1, height:]).max() > 100


@pytest.mark.parametrize(
    ("name", "span", "frames"),
    [
        ("plain.mp4", Span(5, 6), range(20, 90)),
        ("plain.mp4", Span(1, 23), range(240)),
        ("damaged-middle.mp4", Span(5, 7), range(20, 80)),
        ("damaged-middle.mp4", Span(12, 14), range(120, 170)),
        ("recording-gap.ts", Span(613, 614), range(120, 170)),
    ],
)
def test_leads_stop_at_ends_damage_and_gaps(name, span, frames, recorder_files):
    excerpt = file_exhibit(recorder_files / name).during(span)
    assert plan_clip([excerpt], Style(lead_in=3, lead_out=3)).excerpts[0].frames == frames


@pytest.mark.parametrize("style", [PLAIN, ORIGINAL])
@pytest.mark.parametrize(
    ("name", "start", "end", "cause"),
    [
        ("plain.mp4", 20, 25, "ends at 0:00:24.000"),
        ("plain.mp4", 5, 5, "must end after"),
        ("damaged-middle.mp4", 6, 14, "damaged from 0:00:08.000 to 0:00:12.000"),
        ("damaged-middle.mp4", 9, 10, "damaged"),
        ("recording-gap.ts", 100, 200, "recorded nothing"),
    ],
)
def test_a_bad_range_is_refused(name, start, end, cause, style, recorder_files, export, tmp_path):
    with pytest.raises(AffrayError, match=cause):
        export(recorder_files / name, start, end, style)
    assert not list(tmp_path.iterdir())


def test_a_gap_in_the_recording_is_kept_and_stated(recorder_files, export):
    source = recorder_files / "recording-gap.ts"
    played = play(export(source, 11, 613))
    assert played.numbers == list(range(110, 130))
    assert played.times[10] == pytest.approx(601)
    clip = plan_clip([file_exhibit(source).during(Span(11, 613))], PLAIN)
    assert "Nothing was recorded from 0:00:12.000" in clip.statement()[1]


def test_a_gap_too_long_for_an_mp4_is_refused(tmp_path, export):
    times = [start + number / 10 for start in (0, 40_000) for number in range(20)]
    with pytest.raises(AffrayError, match="too long for one clip"):
        export(write_video(tmp_path / "night.mkv", times=times), 1, 40_001)


def test_a_package_gets_a_clip_on_either_side_of_damage(recorder_files):
    excerpt = file_exhibit(recorder_files / "damaged-middle.mp4").during(Span(6, 14))
    frames = [clip.excerpts[0].frames for clip in plan_clips([excerpt], PLAIN)]
    assert frames == [range(60, 80), range(120, 140)]
