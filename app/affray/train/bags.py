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
# Violent and ordinary examples, for the first fit and the second. They bound time and memory.
MOST_ROUGH, MOST_FINAL = (2000, 4000), (4500, 11_000)
STAGED, MOVING_CAMERA, WITHOUT_FIGHTS = 0.7, 0.3, 0.1  # weights, against 1 for CCTV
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

    def choose(merit: np.ndarray, share: float, most: tuple[int, int]) -> Examples:
        best = np.concatenate([first + _best(bag, merit[first:], share) for first, bag in fights])
        hardest = ordinary[np.argsort(-merit[ordinary])]
        rows = np.r_[rng.permutation(best)[: most[0]], hardest[: most[1]]]
        return Examples(vectors[rows], violent[rows], weights[rows])

    # With equal merit the first region of each window is chosen, which is its busiest.
    rough = fit(choose(np.where(violent, 0, rng.random(len(vectors))), 1.0, MOST_ROUGH), rng)
    examples = choose(margins(rough, vectors), VIOLENT_SHARE, MOST_FINAL)
    return fit(examples, rng), examples


def _best(bag: Bag, merit: np.ndarray, share: float) -> np.ndarray:
    """The rows of the best region in each of the best windows."""
    rows = leaders(bag.samples.spans, merit[: len(bag.samples)])
    return rows[: int(np.ceil(share * len(rows)))]


def fair_weights(clips: Sequence[LabelledClip], counts: Sequence[int]) -> np.ndarray:
    """A weight for each of a clip's examples, given how many each clip has."""
    totals: Counter[tuple[str, bool]] = Counter()
    for clip, count in zip(clips, counts, strict=True):
        totals[clip.source, clip.violent] += count
    of_source = np.array([totals[clip.source, clip.violent] for clip in clips])
    return np.sqrt(FAIR_SHARE / of_source.clip(FAIR_SHARE))


def _weights(bags: Sequence[Bag]) -> np.ndarray:
    """Footage that is unlike users' counts for less, and least where its look gives its label."""
    clips = [bag.clip for bag in bags]
    fair = fair_weights(clips, [len(bag.samples) * (bag.copy == 0) for bag in bags])
    sets_with_fights = {clip.collection for clip in clips if clip.violent}

    def relevance(clip: LabelledClip) -> float:
        if clip.cctv:
            return 1.0
        if clip.collection not in sets_with_fights:
            return WITHOUT_FIGHTS
        return STAGED if clip.fixed else MOVING_CAMERA

    relevances = np.array([relevance(clip) for clip in clips])
    return fair * relevances / relevances.max()
