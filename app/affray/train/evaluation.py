"""Scoring labelled clips with models that have not seen them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from affray.core.errors import AffrayError
from affray.core.flags import Scores, curve
from affray.core.progress import Progress, part
from affray.core.samples import Samples
from affray.detect.violence.model import Model
from affray.train.dataset import LabelledClip
from affray.train.described import Described
from affray.train.folds import assign_folds
from affray.train.training import Options, fill_bags, train


class ScoredClip(NamedTuple):
    """What a scan of one clip finds."""

    clip: LabelledClip
    seconds: float
    samples: Samples
    windows: Scores  # the curve
    threshold: float  # of the model that scored it

    @property
    def flagged(self) -> bool:
        return len(self.windows) > 0 and self.windows.peak >= self.threshold


class Fold(NamedTuple):
    model: Model
    scored: list[ScoredClip]  # clips from sources that the model has not seen


def try_model(model: Model, described: Sequence[Described], progress: Progress) -> list[ScoredClip]:
    clips = [each for each in described if each.copy == 0]
    bags = fill_bags(clips, model.extractor, progress)
    return [
        ScoredClip(clip, each.seconds, samples, curve(model.score(samples)), model.threshold)
        for each, (clip, _, samples) in zip(clips, bags, strict=True)
    ]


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
        yield Fold(model, try_model(model, held, part(step, 0.95, 1.0)))
