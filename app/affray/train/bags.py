"""Fitting a classifier of regions when only whole clips have labels.

A violent clip is violent somewhere, not everywhere. So the classifier is first fitted to the
busiest region of each window, and then again to the regions that it finds most violent, against
the ordinary ones that it finds hardest.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from affray.core.flags import leaders
from affray.core.samples import Samples
from affray.detect.violence.classifiers import Classifier, Examples, Fit, margins
from affray.train.dataset import LabelledClip

VIOLENT_SHARE = 0.6  # of the windows of a violent clip
MOST_VIOLENT, MOST_ORDINARY = 3000, 8000  # examples: these bound time, memory and the model's size
FAIR_SHARE = 8  # regions: a source with more is weighted down, so that no camera dominates


class Bag(NamedTuple):
    """The samples of a clip, or of an altered copy."""

    clip: LabelledClip
    copy: int
    samples: Samples


def can_fit(bags: Sequence[Bag]) -> bool:
    return {bag.clip.violent for bag in bags if len(bag.samples)} == {True, False}


def fit_bags(
    bags: Sequence[Bag], fit: Fit, rng: np.random.Generator
) -> tuple[Classifier, Examples]:
    bags = [bag for bag in bags if len(bag.samples)]
    sizes = [len(bag.samples) for bag in bags]
    vectors = np.concatenate([bag.samples.vectors for bag in bags])
    violent = np.repeat([bag.clip.violent for bag in bags], sizes)
    weights = np.repeat(_weights(bags), sizes)
    ordinary = np.flatnonzero(~violent)
    firsts = np.cumsum([0, *sizes[:-1]])
    fights = [(first, bag) for first, bag in zip(firsts, bags, strict=True) if bag.clip.violent]

    def choose(merit: np.ndarray, share: float) -> Examples:
        best = np.concatenate([first + _best(bag, merit[first:], share) for first, bag in fights])
        hardest = ordinary[np.argsort(-merit[ordinary])]
        rows = np.r_[rng.permutation(best)[:MOST_VIOLENT], hardest[:MOST_ORDINARY]]
        return Examples(vectors[rows], violent[rows], weights[rows])

    # With equal merit the first region of each window is chosen, which is its busiest.
    rough = fit(choose(np.where(violent, 0, rng.random(len(vectors))), 1.0), rng)
    examples = choose(margins(rough, vectors), VIOLENT_SHARE)
    return fit(examples, rng), examples


def _best(bag: Bag, merit: np.ndarray, share: float) -> np.ndarray:
    """The rows of the best region in each of the best windows."""
    rows = leaders(bag.samples.spans, merit[: len(bag.samples)])
    return rows[: int(np.ceil(share * len(rows)))]


def _weights(bags: Sequence[Bag]) -> list[float]:
    regions: Counter[tuple[str, bool]] = Counter()
    for bag in bags:
        regions[bag.clip.source, bag.clip.violent] += len(bag.samples) * (bag.copy == 0)
    counts = [regions[bag.clip.source, bag.clip.violent] for bag in bags]
    return [(FAIR_SHARE / max(count, FAIR_SHARE)) ** 0.5 for count in counts]
