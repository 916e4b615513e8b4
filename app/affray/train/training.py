"""From described clips to a model."""

from collections.abc import Sequence
from dataclasses import dataclass

import joblib
import numpy as np

from affray.core.errors import AffrayError
from affray.core.flags import Scores, curve
from affray.core.progress import Progress, part
from affray.detect.violence.classifiers import FITS, Fit, margins
from affray.detect.violence.extractor import Extractor
from affray.detect.violence.model import Calibration, Model, Reference
from affray.train.bags import Bag, can_fit, fit_bags
from affray.train.described import Described
from affray.train.extraction import fit_extractor
from affray.train.folds import FOLDS, assign_folds
from affray.train.parallel import on_threads

RECALL = 0.8  # the threshold is set to find this share of unseen fights
FEWEST_FIGHTS = 5  # fewer are too few to set the threshold from
MOST_REFERENCES, MOST_KEPT = 500, 4000  # fights and examples that the model file carries
SPREAD = 1.5  # the standard deviation of the log-odds that a calibration gives


@dataclass(frozen=True)
class Options:
    name: str = "affray"
    classifier: str = "svm"
    components: int = 64  # of each UAM
    seed: int = 0


def train(described: Sequence[Described], options: Options, progress: Progress) -> Model:
    """Fit every part, and the threshold, to the clips that are not marked for testing."""
    clips = [each for each in described if not each.clip.test]
    if len({each.clip.violent for each in clips}) < 2:
        raise AffrayError("Training needs both violent and ordinary clips that can be read.")
    rng = np.random.default_rng(options.seed)
    extractor = fit_extractor(clips, options.components, rng, part(progress, 0.0, 0.3))
    bags = fill_bags(clips, extractor, part(progress, 0.3, 0.6))
    if not can_fit(bags):
        raise AffrayError("Training needs violent and ordinary clips in which something moves.")

    fit = FITS[options.classifier]
    unseen = _out_of_fold(bags, fit, rng, part(progress, 0.6, 0.95))
    classifier, examples = fit_bags(bags, fit, rng)
    spread = margins(classifier, np.concatenate([b.samples.vectors for b in bags if b.samples]))
    calibration = Calibration(SPREAD / (float(spread.std()) + 1e-9), 0.0)

    fights = [(bag, values) for bag, values in unseen if bag.clip.violent]
    typical = [(bag, values) for bag, values in fights if bag.clip.cctv] or fights
    reference = [
        Reference(Scores(rows.spans, rows.boxes, calibration.scores(values)), rows.vectors)
        for (_, _, rows), values in typical
    ]
    threshold, recall = _threshold(reference)
    chosen = [reference[row] for row in rng.permutation(len(reference))[:MOST_REFERENCES]]
    kept = rng.permutation(len(examples.violent))[:MOST_KEPT]
    return Model(
        name=options.name,
        extractor=extractor,
        classifier=classifier,
        calibration=calibration,
        threshold=threshold,
        recall=recall,
        vectors=examples.vectors[kept],
        violent=examples.violent[kept],
        reference=tuple(fight for fight in chosen if fight.scores),
    )


def fill_bags(clips: Sequence[Described], extractor: Extractor, progress: Progress) -> list[Bag]:
    jobs = (joblib.delayed(each.samples)(extractor) for each in clips)
    samples = list(on_threads(jobs, len(clips), progress, "Working out action vectors"))
    return [Bag(each.clip, each.copy, rows) for each, rows in zip(clips, samples, strict=True)]


def threshold_for(peaks: np.ndarray, recall: float) -> float:
    """The highest threshold that at least that share of the peaks reach."""
    return float(np.sort(peaks)[::-1][int(np.ceil(recall * len(peaks) - 1e-9)) - 1])


def _out_of_fold(
    bags: Sequence[Bag], fit: Fit, rng: np.random.Generator, progress: Progress
) -> list[tuple[Bag, np.ndarray]]:
    """Each unaltered clip, with its margins from a classifier that has not seen its source."""
    folds = assign_folds([bag.clip for bag in bags], rng)

    def hold_out(fold: int, rng: np.random.Generator) -> list[tuple[Bag, np.ndarray]]:
        rest = [bag for bag in bags if folds[bag.clip.source] != fold]
        held = [bag for bag in bags if folds[bag.clip.source] == fold and bag.copy == 0]
        if not held or not can_fit(rest):
            return []
        classifier, _ = fit_bags(rest, fit, rng)
        return [(bag, margins(classifier, bag.samples.vectors)) for bag in held]

    jobs = (joblib.delayed(hold_out)(*job) for job in enumerate(rng.spawn(FOLDS)))
    results = on_threads(jobs, FOLDS, progress, "Setting the threshold")
    return [pair for pairs in results for pair in pairs]


def _threshold(fights: Sequence[Reference]) -> tuple[float, float | None]:
    """The threshold and its recall. With too few fights to measure recall, the threshold is 0.5."""
    peaks = np.array([curve(fight.scores).peak for fight in fights])
    if np.count_nonzero(peaks) < FEWEST_FIGHTS:
        return 0.5, None
    # A fight in which nothing was seen to move is missed at any threshold.
    threshold = max(threshold_for(peaks, RECALL), float(peaks[peaks > 0].min()))
    return threshold, float(np.mean(peaks >= threshold))
