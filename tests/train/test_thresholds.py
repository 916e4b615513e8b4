import numpy as np

from affray.train.dataset import LabelledClip
from affray.train.thresholds import misses


def test_a_camera_is_not_measured_at_a_threshold_that_it_lowered_itself():
    names = ["street"] * 40 + ["wide"] * 20
    fights = [LabelledClip(None, "", True, name, name) for name in names]
    peaks = np.r_[np.full(40, 0.9), np.linspace(0.2, 0.4, 20)]
    assert misses(fights, peaks, [0] * 20 + [1] * 20 + [2] * 20, 0.8) == (60, 0.0, 1.0)
    assert misses(fights[:40], peaks[:40], [0] * 20 + [1] * 20, 0.8) is None
