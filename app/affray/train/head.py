"""Fitting the second opinion, to the moments that a first stage chose without having seen them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import logit
from sklearn.metrics import roc_auc_score

from affray.core.flags import Scores, curve
from affray.core.progress import Progress
from affray.detect.violence.classifiers import Examples, Svm, fit_rbf, margins
from affray.detect.violence.correction import shifted
from affray.detect.violence.extractor import unit
from affray.detect.violence.opinion import Head, Opinions, centred, moments_to_check, speakers
from affray.networks.catalogue import XCLIP
from affray.train.bags import fair_weights
from affray.train.described import Described
from affray.train.features import ask_network
from affray.train.thresholds import misses, reachable_threshold

FLOOR_RECALL = 0.93  # the share of unseen fights that reach the floor
RECALL = 0.84  # and that reach the threshold, with a second opinion
PENALTY, GAMMA = 2.0, 1.0
# The deviation that the network's margins may be given, in log-odds. The first stage's is 1.5.
SPREADS = (0.9, 1.2, 1.5, 1.8)
MOST_FROM_A_CLIP = 12
MOST_EXAMPLES = 8000  # they bound time and memory


class HeldOut(NamedTuple):
    """A clip, with the scores that it got from a first stage that had not seen its source."""

    described: Described
    scores: Scores
    fold: int
    typical: bool  # whether it helps to set the threshold


def fit_head(
    clips: Sequence[HeldOut], threshold: float, rng: np.random.Generator, progress: Progress
) -> tuple[Head, list[np.ndarray]] | None:
    """The head, and each clip's shifts from one that had not seen it. None if data is too thin."""
    fights = [row for row, it in enumerate(clips) if it.typical and it.described.clip.violent]
    first_peaks = np.array([curve(clips[row].scores).peak for row in fights])
    floor = min(reachable_threshold(first_peaks, FLOOR_RECALL), threshold)
    opinions = ask_network([(it.described, _moments(it, floor)) for it in clips], progress)
    counts = [len(each.spans) for each in opinions]
    features = np.concatenate([each.features for each in opinions if len(each.spans)])
    centre = unit(features.astype(np.float32)).mean(axis=0)
    labelled = [it.described.clip for it in clips]
    examples = Examples(
        vectors=centred(features, centre).astype(np.float16),
        violent=np.repeat([clip.violent for clip in labelled], counts),
        weights=np.repeat(fair_weights(labelled, counts), counts),
    )
    folds, unseen = np.repeat([it.fold for it in clips], counts), np.zeros(len(features))
    for fold in np.unique(folds):
        if len(set(examples.violent[folds != fold])) < 2:
            return None
        classifier = _fit(examples, folds != fold, rng)
        unseen[folds == fold] = margins(classifier, examples.vectors[folds == fold])

    trial = _Trial(clips, opinions, np.split(unseen, np.cumsum(counts)[:-1]), floor)
    weights = np.array(SPREADS) / (unseen.std() + 1e-9)
    weight = float(max(weights, key=trial.separation))
    offset = 0.0
    for _ in range(3):  # regions without an opinion do not move, so one step is not exact
        reached = reachable_threshold(trial.peaks(fights, weight, offset), RECALL)
        offset += float(logit(threshold) - logit(reached))
    peaks, fight_folds = trial.peaks(fights, weight, offset), [clips[row].fold for row in fights]
    measured = misses([labelled[row] for row in fights], peaks, fight_folds, RECALL)
    classifier = _fit(examples, np.ones(len(features), bool), rng)
    head = Head(XCLIP.recipe, floor, centre, classifier, weight, offset, measured)
    return head, [trial.shifts(row, weight, offset) for row in range(len(clips))]


def _moments(clip: HeldOut, floor: float) -> Scores:
    """Those that a scan would check. A clip with none gives its best, as one more example."""
    moments = moments_to_check(clip.scores, min(floor, curve(clip.scores).peak))
    return moments[np.sort(np.argsort(-moments.values, kind="stable")[:MOST_FROM_A_CLIP])]


def _fit(examples: Examples, wanted: np.ndarray, rng: np.random.Generator) -> Svm:
    """Both labels weigh the same overall."""
    rows = np.sort(rng.permutation(np.flatnonzero(wanted))[:MOST_EXAMPLES])
    vectors, violent, weights = (column[rows] for column in examples)
    weights = weights * np.where(violent, weights[~violent].sum() / weights[violent].sum(), 1)
    return fit_rbf(Examples(vectors, violent, weights), PENALTY, GAMMA)


class _Trial:
    """What a scan would make of the held-out clips, under some weight and offset."""

    def __init__(
        self,
        clips: Sequence[HeldOut],
        opinions: Sequence[Opinions],
        margins: Sequence[np.ndarray],
        floor: float,
    ) -> None:
        self._clips, self._margins = clips, margins
        self._speakers = [
            speakers(it.scores, each)
            if curve(it.scores).peak >= floor
            else np.full(len(it.scores), -1)
            for it, each in zip(clips, opinions, strict=True)
        ]

    def shifts(self, row: int, weight: float, offset: float) -> np.ndarray:
        return np.append(weight * self._margins[row] + offset, 0.0)[self._speakers[row]]

    def peaks(self, rows: Sequence[int], weight: float, offset: float) -> np.ndarray:
        def peak(row: int) -> float:
            scores = self._clips[row].scores
            values = shifted(scores.values, self.shifts(row, weight, offset))
            return curve(replace(scores, values=values)).peak

        return np.array([peak(row) for row in rows])

    def separation(self, weight: float) -> float:
        """AUC over all the clips."""
        violent = [it.described.clip.violent for it in self._clips]
        return float(roc_auc_score(violent, self.peaks(range(len(violent)), weight, 0.0)))
