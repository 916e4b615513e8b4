"""Assigning cross-validation folds, with all the clips of a source in the same fold."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from affray.train.dataset import LabelledClip

FOLDS = 5


def assign_folds(clips: Sequence[LabelledClip], rng: np.random.Generator) -> dict[str, int]:
    """The fold of each source. Every set and label is spread as evenly as its sources allow."""
    holdings: dict[str, Counter[tuple[str, bool]]] = defaultdict(Counter)
    for clip in clips:
        holdings[clip.source][clip.collection, clip.violent] += 1
    shuffled = [str(source) for source in rng.permutation(sorted(holdings))]
    loads: list[Counter[tuple[str, bool]]] = [Counter() for _ in range(FOLDS)]
    folds = {}
    for source in sorted(shuffled, key=lambda source: -holdings[source].total()):
        held = holdings[source]
        crowding = [(sum(load[kind] * held[kind] for kind in held), load.total()) for load in loads]
        folds[source] = crowding.index(min(crowding))
        loads[folds[source]] += held
    return folds
