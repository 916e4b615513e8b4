import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from affray.core.flags import Scores
from affray.core.smoothing import smooth
from affray.detect.violence import crops
from affray.detect.violence.opinion import Opinions, moments_to_check, speakers
from affray.footage.index import read_index
from affray.footage.reader import Reader
from tests.opinions import NO, YES, install_stand_in, plain_head
from tests.videos import write_video

HERE, THERE = (0, 0, 40, 40), (200, 0, 40, 40)


def regions_of(*rows):
    """Each row is a window's number, a box and a score."""
    windows, boxes, values = zip(*sorted(rows), strict=True)
    return Scores(1.5 * np.array(windows)[:, None] + [0, 1.9], np.int32(boxes), np.array(values))


@given(st.integers(0, 2**32 - 1), st.floats(0.05, 0.9))
def test_every_region_that_reaches_the_floor_is_spoken_for(seed, floor):
    rng = np.random.default_rng(seed)
    sides = rng.integers(10, 120, 30)
    boxes = np.column_stack([rng.integers(200, size=(30, 2)), sides, sides]).tolist()
    regions = regions_of(*zip(rng.integers(12, size=30), boxes, rng.random(30), strict=True))
    moments = moments_to_check(regions, floor)
    high = smooth(regions.spans, regions.boxes, regions.values) >= floor
    assert (moments.values >= floor).all()
    assert (speakers(regions, Opinions(moments.spans, moments.boxes, None))[high] >= 0).all()


def test_an_opinion_on_one_place_does_not_silence_another():
    regions = regions_of(*[(n, HERE, 0.9) for n in range(3)], (1, THERE, 0.95))
    moments = moments_to_check(regions, 0.3)
    assert moments.boxes[:, 0].tolist().count(THERE[0]) == 1 and len(moments) < len(regions)
    answers = {row: YES if box[0] == THERE[0] else NO for row, box in enumerate(moments.boxes)}
    shifts = plain_head().shifts(regions, Opinions.of(moments, answers))
    assert np.allclose(shifts, np.where(regions.boxes[:, 0] == THERE[0], 2, -2), atol=0.01)


def test_the_network_sees_eight_frames_across_the_window_and_around_the_box(tmp_path, monkeypatch):
    def draw(number, size):
        picture = np.zeros(size[::-1], np.uint8)
        picture[:, :100] = 50 + 4 * number
        return picture

    seen = []
    monkeypatch.setenv("AFFRAY_NETWORKS", str(tmp_path / "networks"))
    install_stand_in(monkeypatch, lambda frames: seen.append(frames) or YES)
    index = read_index(write_video(tmp_path / "a.mp4", 40, rate=10, size=(320, 200), draw=draw))
    with Reader(index) as reader:
        spans, boxes = np.array([[1.0, 2.6]] * 2), np.int32([(0, 0, 40, 40), (300, 180, 20, 20)])
        assert [row for row, _ in crops.features(reader, spans, boxes)] == [0, 1]
    left, right = (frames.mean(axis=(1, 2, 3)) for frames in seen)
    assert seen[0].shape == (8, 224, 224, 3)
    assert np.allclose(np.diff(left), np.diff(left).mean(), atol=2) and left[-1] - left[0] > 50
    assert right.max() < 5
