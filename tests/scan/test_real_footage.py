"""The shipped model on real clips. These fail when reading, describing or scoring gets worse.

It was trained on all but the `test` clips, so the bounds say nothing of unseen cameras.
"""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from affray.core.span import Span
from affray.train.dataset import read_dataset
from affray.workflows.batch import scan_files

EVERY = {"scf": 10, "ut-interaction": 10, "vigorous": 12, "ur-fall": 6}


def test_the_fight_in_the_cafe_is_flagged_and_the_campus_is_not(footage):
    paths = [footage / "untrimmed/violent/cafe.mp4", footage / "everyday/ordinary/campus.mp4"]
    batch = scan_files(paths)
    cafe, campus = (each.flags["violence"] for each in batch.recordings)
    assert sum(flag.span.overlap(Span(5, 25)) for flag in cafe) > 15
    assert campus == []
    assert [each.status for each in batch.recordings] == ["complete", "complete"]


@pytest.fixture(scope="module")
def sample(footage):
    clips = read_dataset(footage)
    return [
        clip
        for name, every in EVERY.items()
        for clip in [clip for clip in clips if clip.collection == name][::every]
    ]


def figures(clips, batch):
    """AUC, the share of fights found, and the share of ordinary clips flagged."""
    violent = np.array([clip.violent for clip in clips])
    flagged = np.array([bool(each.flags["violence"]) for each in batch.recordings])
    auc = roc_auc_score(violent, [each.peak_score or 0.0 for each in batch.recordings])
    return auc, flagged[violent].mean(), flagged[~violent].mean()


def test_accuracy_holds_and_the_second_opinion_adds_to_it(sample, networks):
    paths = [clip.path for clip in sample]
    alone, both = scan_files(paths, networks=False), scan_files(paths)
    assert (alone.second_opinion, both.second_opinion) == (False, True)
    auc, found, false = figures(sample, alone)
    assert auc > 0.96 and found > 0.9 and false < 0.12
    better, found, fewer = figures(sample, both)
    assert better > max(auc, 0.99) and found > 0.9 and fewer <= min(false, 0.08)
