"""Fitting a correction to marked examples, and checking it on the reference fights."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from affray.core.flags import curve, leaders
from affray.core.progress import Progress, silent
from affray.core.samples import Samples
from affray.detect.violence.correction import (
    SAME_VIEW,
    Correction,
    Lesson,
    fit_weights,
    likeness,
    shifted,
    spread_of,
    view_likeness,
)
from affray.detect.violence.model import Model
from affray.learn.references import References, checking_fights, choosing_fights

LEAST_SHIFT, MOST_SHIFT = 3.0, 7.0  # in log-odds
CLEARANCE = 1.0  # how far a lesson takes its own examples past the threshold
ONSETS = (0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7)  # the first that loses no fight is used
INCIDENT_ONSET = 0.55  # high, because lessons from incidents act on every camera
CONTRAST = 150  # nearest anchors of the opposite kind, and one more for each example
INCIDENT_WINDOWS = 8
MOST_FROM_A_CLIP = 60
MOST_IN_A_LESSON = 800
_NO_VIEWS = Samples.empty().views


class Example(NamedTuple):
    """One marked stretch."""

    name: str  # of its camera
    violent: bool
    samples: Samples


class Fitted(NamedTuple):
    correction: Correction | None
    refusals: list[str]  # why some views' false alarms were not learned


def fit(model: Model, examples: Sequence[Example], progress: Progress = silent) -> Fitted:
    """Fit a correction for `model`, which must not have one yet.

    Each view gets the widest lesson that loses none of the fights that choose its reach. It is
    then checked on other fights.
    """
    alarms = [
        it._replace(samples=_alarm_regions(model, it.samples)) for it in examples if not it.violent
    ]
    incidents = [_best_regions(model, it.samples) for it in examples if it.violent]
    missed = [_best_regions(model, it.samples) for it in examples if _is_missed(model, it)]
    fitter = _LessonFitter(model, incidents, [it.samples for it in alarms])
    lessons, refusals = [], []
    groups = _by_view(alarms)
    for done, group in enumerate(groups):
        progress(done / len(groups), f"Learning from {group[0].name}")
        if lesson := fitter.for_false_alarms(Samples.join(it.samples for it in group)):
            lessons.append(lesson)
        else:
            names = ", ".join(dict.fromkeys(it.name for it in group))
            refusals.append(
                f"The false alarms from {names} are so similar to known fights that learning "
                "them would make the model miss fights. Check their labels in the library."
            )
    if missed:
        lessons.append(fitter.for_incidents(Samples.join(missed)))
    return Fitted(fitter.correction(lessons), refusals)


class _LessonFitter:
    def __init__(self, model: Model, incidents: list[Samples], alarms: list[Samples]) -> None:
        self.spread = spread_of(model.vectors)
        free = ~References(model.reference, model.threshold).may_include(model.vectors, self.spread)
        fights = [model.vectors[free & model.violent], *(it.vectors for it in incidents)]
        calm = [model.vectors[~model.violent], *(it.vectors for it in alarms)]
        self.anchors = np.concatenate([*fights, *calm])
        self._anchors = self.anchors.astype(np.float32)
        self._fights = sum(map(len, fights))
        self._model = model
        self._choosing, self._checking = choosing_fights(model), checking_fights(model)
        self._reference_vectors = np.vstack([self._choosing.vectors, self._checking.vectors])
        self._views = _NO_VIEWS  # those taught so far
        self._shifts: list[np.ndarray] = []  # on the reference fights, for each of those views

    def for_false_alarms(self, alarms: Samples) -> Lesson | None:
        """The lesson for one view, unless even the shortest reach would lose fights."""
        shift = self._shift_from(self._model.score(alarms).peak)
        lesson = self._lesson(alarms, range(self._fights), _distinct(alarms.views), -shift)
        answers = lesson.answers(self._reference_vectors, self._anchors, self.spread)
        earlier = self._earlier_shifts(lesson)
        choosing = len(self._choosing.vectors)

        def shifts(onset: float) -> np.ndarray:
            return np.minimum(replace(lesson, onset=onset).shifts(answers), earlier)

        widest = next((it for it in ONSETS if not self._choosing.lost(shifts(it)[:choosing])), None)
        # The fallback is fixed, so that the fights which check a reach never get to choose it.
        for onset in [widest, ONSETS[-1]] if widest else []:
            if self._checking.tolerate(shifts(onset)[choosing:]):
                self._views = np.concatenate([self._views, lesson.views])
                self._shifts += [replace(lesson, onset=onset).shifts(answers)] * len(lesson.views)
                return replace(lesson, onset=onset)
        return None

    def for_incidents(self, incidents: Samples) -> Lesson:
        shift = self._shift_from(self._model.score(incidents).values.min())
        return self._lesson(incidents, range(self._fights, len(self.anchors)), _NO_VIEWS, shift)

    def correction(self, lessons: Sequence[Lesson]) -> Correction | None:
        """A correction made of the lessons, with only the anchors that they use."""
        if not lessons:
            return None
        used = np.unique(np.concatenate([lesson.contrast for lesson in lessons]))
        renumbered = (replace(it, contrast=np.searchsorted(used, it.contrast)) for it in lessons)
        return Correction(self.anchors[used], self.spread, tuple(renumbered))

    def _shift_from(self, score: float) -> float:
        """The shift that takes a score just past the threshold.

        It is kept small, so that a clear fight in the same view is still flagged.
        """
        gap = abs(logit(score) - logit(self._model.threshold))
        return float(np.clip(gap + CLEARANCE, LEAST_SHIFT, MOST_SHIFT))

    def _earlier_shifts(self, lesson: Lesson) -> np.ndarray:
        """The shifts that earlier lessons for the same view give the reference fights.

        One camera may get two lessons, say by day and at dusk, and they must pass the check
        together.
        """
        shared = compress(self._shifts, lesson.acts_in(self._views))
        return np.min([np.zeros(len(self._reference_vectors)), *shared], axis=0)

    def _lesson(self, marked: Samples, opposite: range, views: np.ndarray, shift: float) -> Lesson:
        examples = marked.vectors[-MOST_IN_A_LESSON:]
        near = likeness(self._anchors[opposite.start : opposite.stop], examples, self.spread)
        count = CONTRAST + len(examples)
        contrast = opposite.start + np.argsort(-near.max(axis=1), kind="stable")[:count]
        weights = fit_weights(examples, self._anchors[contrast], self.spread)
        return Lesson(examples, contrast, weights, views, shift, INCIDENT_ONSET)


def _is_missed(model: Model, example: Example) -> bool:
    return example.violent and curve(model.score(example.samples)).peak < model.threshold


def _alarm_regions(model: Model, samples: Samples) -> Samples:
    """The regions that raised the alarm or came close to it, and at least the highest."""
    values = model.score(samples).values
    near = shifted(np.array(model.threshold), np.array(-1.0))
    rows = np.argsort(-values, kind="stable")[:MOST_FROM_A_CLIP]
    return samples[np.sort(rows[values[rows] >= min(near, values.max())])]


def _best_regions(model: Model, samples: Samples) -> Samples:
    """The best region of each of the best windows: a fight is in one place, and has lulls."""
    rows = leaders(samples.spans, model.score(samples).values)
    return samples[np.sort(rows[:INCIDENT_WINDOWS])]


def _by_view(examples: Sequence[Example]) -> list[list[Example]]:
    """Group examples by scene, comparing each with the first example of every group."""
    views = np.array([it.samples.views.mean(axis=0) for it in examples])
    alike = view_likeness(views, views) >= SAME_VIEW
    groups: dict[int, list[Example]] = {}
    for number, example in enumerate(examples):
        first = next((first for first in groups if alike[first, number]), number)
        groups.setdefault(first, []).append(example)
    return list(groups.values())


def _distinct(views: np.ndarray) -> np.ndarray:
    kept = views[:1]
    for view in np.unique(views, axis=0):
        if view_likeness(view[None], kept).max() < 0.95:
            kept = np.concatenate([kept, view[None]])
    return kept
