from affray.review.lanes import Moment
from tests.footage.recorders import together
from tests.footage.test_further import two_cameras


def test_each_camera_of_a_file_gets_a_lane_and_plays(user, tmp_path, plain):
    user.open(together(two_cameras(tmp_path, "mp4"), tmp_path / "ch01_20260314093000.mkv"))
    user.until(lambda: sum(it.finished for it in user.board.sources.values()) == 2)
    lanes = user.board.timeline.lanes.values()
    assert [lane.camera.name for lane in lanes] == ["ch01", "ch01 #2"]
    user.playhead.pause()
    for first, lane in zip([0, 1000], lanes, strict=True):
        user.playhead.seek(Moment(lane.slots[0].source.id, 2.0))
        assert user.frame() == first + 20
