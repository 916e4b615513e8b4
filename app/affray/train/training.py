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
from affray.train.head import HeldOut, fit_head
from affray.train.parallel import on_threads
from affray.train.thresholds import FEWEST_FIGHTS, misses, reachable_threshold

RECALL = 0.8  # the threshold is set for the first stage to find this share of unseen fights
MOST_REFERENCES, MOST_KEPT = 500, 4000  # fights and examples that the model file carries
SPREAD = 1.5  # the standard deviation of the log-odds that a calibration gives
HASH_DIGITS = 12  # of each clip, by which a model knows what it was trained on


@dataclass(frozen=True)
class Options:
    name: str = "affray"
    classifier: str = "svm"
    components: int = 64  # of each UAM
    seed: int = 0
    second_opinion: bool = False  # it needs the networks


def train(described: Sequence[Described], options: Options, progress: Progress) -> Model:
    """Fit every part, and the threshold, to the clips that are not marked for testing."""
    clips = [each for each in described if not each.clip.test]
    if len({each.clip.violent for each in clips}) < 2:
        raise AffrayError("Training needs both violent and ordinary clips that can be read.")
    rng = np.random.default_rng(options.seed)
    extractor = fit_extractor(clips, options.components, rng, part(progress, 0.0, 0.25))
    bags = fill_bags(clips, extractor, part(progress, 0.25, 0.5))
    return train_on_vectors(clips, bags, extractor, options, rng, part(progress, 0.5, 1.0))


def train_on_vectors(
    clips: Sequence[Described],
    bags: Sequence[Bag],
    extractor: Extractor,
    options: Options,
    rng: np.random.Generator,
    progress: Progress,
) -> Model:
    """Fit all that needs labels. `bags` has the vectors of each of `clips`."""
    if not can_fit(bags):
        raise AffrayError("Training needs violent and ordinary clips in which something moves.")
    fit, folds = FITS[options.classifier], assign_folds([bag.clip for bag in bags], rng)
    unseen = _out_of_fold(bags, folds, fit, rng, part(progress, 0.0, 0.4))
    classifier, examples = fit_bags(bags, fit, rng)
    spread = margins(classifier, np.concatenate([b.samples.vectors for b in bags if b.samples]))
    calibration = Calibration(SPREAD / (float(spread.std()) + 1e-9), 0.0)

    has_cctv = any(bags[row].clip.violent and bags[row].clip.cctv for row in unseen)
    held = {}
    for row, values in unseen.items():
        clip, _, samples = bags[row]
        scores = Scores(samples.spans, samples.boxes, calibration.scores(values))
        held[row] = HeldOut(clips[row], scores, folds[clip.source], clip.cctv or not has_cctv)
    fights = [row for row, it in held.items() if it.typical and bags[row].clip.violent]
    peaks = np.array([curve(held[row].scores).peak for row in fights])
    measurable = np.count_nonzero(peaks) >= FEWEST_FIGHTS
    threshold = reachable_threshold(peaks, RECALL) if measurable else 0.5

    head, shifts = None, {}
    step = part(progress, 0.5, 1.0)
    wanted = options.second_opinion and measurable
    if wanted and (fitted := fit_head(list(held.values()), threshold, rng, step)):
        head, shifts = (
            fitted[0],
            {row: it.tolist() for row, it in zip(held, fitted[1], strict=True)},
        )

    kept = rng.permutation(len(examples.violent))[:MOST_KEPT]
    return Model(
        name=options.name,
        extractor=extractor,
        classifier=classifier,
        calibration=calibration,
        threshold=threshold,
        vectors=examples.vectors[kept],
        violent=examples.violent[kept],
        reference=tuple(
            Reference(held[row].scores, bags[row].samples.vectors, tuple(shifts.get(row, ())))
            for row in rng.permutation(fights)[:MOST_REFERENCES]
            if held[row].scores
        ),
        head=head,
        misses=misses(
            [bags[row].clip for row in fights], peaks, [held[row].fold for row in fights], RECALL
        ),
        trained_on=tuple(sorted({each.sha256[:HASH_DIGITS] for each in clips})),
    )


def fill_bags(clips: Sequence[Described], extractor: Extractor, progress: Progress) -> list[Bag]:
    jobs = (joblib.delayed(each.samples)(extractor) for each in clips)
    samples = list(on_threads(jobs, len(clips), progress, "Working out action vectors"))
    return [Bag(each.clip, each.copy, rows) for each, rows in zip(clips, samples, strict=True)]


def _out_of_fold(
    bags: Sequence[Bag],
    folds: dict[str, int],
    fit: Fit,
    rng: np.random.Generator,
    progress: Progress,
) -> dict[int, np.ndarray]:
    """For the row of each unaltered clip, its margins from a classifier that has not seen it."""

    def hold_out(fold: int, rng: np.random.Generator) -> dict[int, np.ndarray]:
        rest = [bag for bag in bags if folds[bag.clip.source] != fold]
        held = [row for row, it in enumerate(bags) if folds[it.clip.source] == fold and not it.copy]
        if not held or not can_fit(rest):
            return {}
        classifier, _ = fit_bags(rest, fit, rng)
        return {row: margins(classifier, bags[row].samples.vectors) for row in held}

    jobs = (joblib.delayed(hold_out)(*job) for job in enumerate(rng.spawn(FOLDS)))
    results = on_threads(jobs, FOLDS, progress, "Setting the threshold")
    return {row: values for found in results for row, values in found.items()}
