import numpy as np
import pytest

from affray.core.flags import Scores
from affray.train.dataset import LabelledClip
from affray.train.evaluation import ScoredClip
from affray.train.figures import measure


def outcome(name, violent, peak, collection="fights", seconds=2.0):
    windows = Scores(np.array([[0.0, 2.0]]), np.int32([[0, 0, 9, 9]]), np.array([peak]))
    return ScoredClip(
        LabelledClip(None, name, violent, name, collection), seconds, None, windows, 0.5
    )


def test_figures_of_a_case_worked_by_hand():
    fights = [outcome(f"v{n}", True, peak) for n, peak in enumerate([0.9, 0.8, 0.7, 0.4, 0.1])]
    decoys = [outcome("o0", False, 0.6), outcome("o1", False, 0.2)]
    calm = [outcome(f"c{peak}", False, peak, "calm", 900) for peak in (0.45, 0.3)]
    figures = measure(fights + decoys + calm)

    estimates = figures.sets["fights"].estimates
    values = {name: estimate.value for name, estimate in estimates.items()}
    assert values == pytest.approx(
        {"accuracy": 4 / 7, "precision": 0.75, "recall": 0.6, "auc": 0.7, "ordinary_flagged": 0.5}
    )
    assert all(each.low < each.value < each.high for each in estimates.values())
    [point] = [point for point in figures.trade_off if point.recall == 0.8]
    assert (point.threshold, point.alarms.per_hour) == (0.4, 2.0)
    assert point.alarms.time_flagged == pytest.approx(2 / 1800)
    assert (figures.misses, figures.false_alarms) == ([("v4", 0.1), ("v3", 0.4)], [("o0", 0.6)])
