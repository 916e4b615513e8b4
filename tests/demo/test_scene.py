import numpy as np
import pytest

from affray import demo
from affray.core.errors import Cancelled
from affray.core.progress import silent
from affray.demo.script import SECONDS, cast
from affray.footage.index import read_index
from affray.review.session import open_paths
from affray.workflows.scanning import Scanning


def test_the_scene_is_rendered_once_and_never_left_half_done(affray_home):
    def cancel(done, step):
        if done > 0.05:
            raise Cancelled

    with pytest.raises(Cancelled):
        demo.scene_path(cancel)
    assert not list((affray_home / "demo").iterdir())
    index = read_index(demo.scene_path())
    assert (index.duration, index.gaps) == (pytest.approx(SECONDS), [])
    assert index.clock is not None
    assert demo.scene_path(cancel) == index.path


def test_the_shipped_model_flags_the_fight_and_not_the_walking():
    with open_paths([demo.scene_path()]) as review:
        Scanning(review).run(silent)
        [flag] = review.refresh().queue()
    [(_, span)] = flag.parts
    assert span.overlap(demo.FIGHT) > demo.FIGHT.length / 2
    assert demo.FIGHT.start - 4 < span.start < span.end < demo.FIGHT.end + 4


def test_limbs_keep_their_length_and_fly_only_in_the_fight():
    times = np.arange(0, SECONDS, 1 / demo.RATE)
    fighting = (times > demo.FIGHT.start - 0.5) & (times < demo.FIGHT.end + 1.5)
    people = cast(times, np.random.default_rng(0))
    for joints in people:
        forearm = np.linalg.norm(joints["right hand"] - joints["right elbow"], axis=1)
        assert np.ptp(forearm) < 1e-6
    hands = np.array([joints["right hand"] for joints in people])
    speeds = np.linalg.norm(np.gradient(hands, times, axis=1), axis=2).max(axis=0)
    assert speeds[fighting].max() > 2 * speeds[~fighting].max()
