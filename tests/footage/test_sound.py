import numpy as np
import pytest

from affray.core.span import Span
from affray.footage.index import read_index
from affray.footage.sound import read_sound
from tests.videos import write_video


def loud_tenths(index, span):
    samples = np.concatenate(list(read_sound(index, span, 8000)))
    assert samples.shape == (round(span.length * 8000), 1)
    return (np.abs(samples.reshape(-1, 800)).mean(axis=1) > 3500).tolist()


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [
        ("mov", "pcm_alaw"),
        ("mkv", "pcm_s16le"),
        ("mp4", "aac"),
        ("avi", "pcm_mulaw"),
        ("ts", "aac"),
    ],
)
@pytest.mark.parametrize("start", [0, 14.5, 17])
def test_sound_keeps_time_with_the_picture(tmp_path, suffix, codec, start):
    index = read_index(write_video(tmp_path / f"a.{suffix}", 200, sound=codec))
    expected = [int(start + tenth / 10 + 0.01) % 2 == 1 for tenth in range(30)]
    assert loud_tenths(index, Span(start, start + 3)) == expected


def test_sound_follows_the_picture_over_a_jump_back(tmp_path):
    half = write_video(tmp_path / "a.ts", 100, sound="aac").read_bytes()
    (path := tmp_path / "joined.ts").write_bytes(half + half)
    assert loud_tenths(read_index(path), Span(12, 14)) == [False] * 10 + [True] * 10


def test_a_file_with_no_sound_gives_silence(recorder_files):
    assert not any(loud_tenths(read_index(recorder_files / "plain.mp4"), Span(1, 3)))
