"""Setting a threshold from fights that a classifier has not seen, and measuring what it misses."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from affray.core.misses import Misses
from affray.train.dataset import LabelledClip

FEWEST_FIGHTS = 5  # fewer are too few to set a threshold from
FEWEST_IN_A_GROUP = 20  # fights: fewer say too little about a kind of camera


def threshold_for(peaks: np.ndarray, recall: float) -> float:
    """The highest threshold that at least that share of the peaks reach."""
    return float(np.sort(peaks)[::-1][int(np.ceil(recall * len(peaks) - 1e-9)) - 1])


def reachable_threshold(peaks: np.ndarray, recall: float) -> float:
    """Never 0: a fight in which nothing was seen to move is missed at any threshold."""
    return max(threshold_for(peaks, recall), float(peaks[peaks > 0].min()))


def misses(
    fights: Sequence[LabelledClip], peaks: np.ndarray, folds: Sequence[int], recall: float
) -> Misses | None:
    """The range across sets, or across sources if there are not two sets to compare.

    Each fold meets a threshold that the others set. One that it had helped to set would flatter.
    """
    found = np.zeros(len(peaks), bool)
    for fold in set(folds):
        own = np.equal(folds, fold)
        if not peaks[~own].any():
            return None
        found[own] = peaks[own] >= reachable_threshold(peaks[~own], recall)
    for names in ([it.collection for it in fights], [it.source for it in fights]):
        groups = defaultdict(list)
        for name, hit in zip(names, found, strict=True):
            groups[name].append(not hit)
        shares = [float(np.mean(it)) for it in groups.values() if len(it) >= FEWEST_IN_A_GROUP]
        if len(shares) > 1:
            return Misses(len(fights), min(shares), max(shares))
    return None
