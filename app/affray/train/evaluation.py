"""Scoring labelled clips with models that have not seen them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from affray.core.errors import AffrayError
from affray.core.flags import Scores, curve
from affray.core.progress import Progress, part
from affray.core.samples import Samples
from affray.detect.violence.model import Model
from affray.detect.violence.opinion import Opinions
from affray.train.dataset import LabelledClip
from affray.train.described import Described
from affray.train.features import ask_network
from affray.train.folds import assign_folds
from affray.train.training import HASH_DIGITS, Options, fill_bags, train


class ScoredClip(NamedTuple):
    """What a scan of one clip finds."""

    clip: LabelledClip
    seconds: float
    samples: Samples
    windows: Scores  # the curve
    threshold: float  # of the model that scored it
    opinions: Opinions | None = None

    @property
    def flagged(self) -> bool:
        return len(self.windows) > 0 and self.windows.peak >= self.threshold


class Fold(NamedTuple):
    """A model, and clips from sources that it has not seen."""

    model: Model
    scored: list[ScoredClip]  # by the first stage alone
    with_opinion: list[ScoredClip]  # by both stages; empty if there was no second opinion


def try_model(
    model: Model, described: Sequence[Described], second_opinion: bool, progress: Progress
) -> Fold:
    clips = [each for each in described if each.copy == 0]
    samples = [bag.samples for bag in fill_bags(clips, model.extractor, part(progress, 0.0, 0.3))]

    def scored(opinions: Sequence[Opinions | None]) -> list[ScoredClip]:
        return [
            ScoredClip(
                it.clip, it.seconds, rows, curve(model.score(rows, seen)), model.threshold, seen
            )
            for it, rows, seen in zip(clips, samples, opinions, strict=True)
        ]

    both = []
    if second_opinion and model.head:
        asked = list(zip(clips, map(model.moments_to_check, samples), strict=True))
        both = scored(ask_network(asked, part(progress, 0.3, 1.0)))
    return Fold(model, scored([None] * len(clips)), both)


def seen_in_training(model: Model, described: Sequence[Described]) -> list[LabelledClip] | None:
    """None if the model does not say what it was trained on."""
    if model.trained_on is None:
        return None
    seen = set(model.trained_on)
    return [it.clip for it in described if it.copy == 0 and it.sha256[:HASH_DIGITS] in seen]


def cross_validate(
    described: Sequence[Described], options: Options, progress: Progress
) -> Iterator[Fold]:
    """Train afresh for each fold, so that nothing at all is fitted to the clips that it scores."""
    clips = [each.clip for each in described if each.copy == 0]
    for violent in (True, False):
        if len({clip.source for clip in clips if clip.violent == violent and not clip.test}) < 2:
            raise AffrayError(
                "Cross-validation needs at least two sources each of violent and ordinary clips. "
                "To test a model as it is, give --model."
            )
    folds = assign_folds(clips, np.random.default_rng(options.seed))
    used = sorted(set(folds.values()))
    for done, fold in enumerate(used):
        step = part(progress, done / len(used), (done + 1) / len(used))
        rest = [each for each in described if folds[each.clip.source] != fold]
        held = [each for each in described if folds[each.clip.source] == fold]
        model = train(rest, options, part(step, 0.0, 0.95))
        yield try_model(model, held, options.second_opinion, part(step, 0.95, 1.0))
