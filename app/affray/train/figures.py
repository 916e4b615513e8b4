"""The figures of an evaluation. Intervals resample whole sources, whose clips are alike."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import roc_auc_score

from affray.core.flags import find_flags
from affray.train.evaluation import ScoredClip
from affray.train.training import threshold_for

RESAMPLINGS = 400
FEWEST_SOURCES = 5  # with fewer, clips are resampled, and the interval is too narrow
WORST = 10


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float  # the 95% interval
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.2f}-{self.high:.2f})"


@dataclass(frozen=True)
class Alarms:
    per_hour: float
    time_flagged: float  # as a share


@dataclass(frozen=True)
class SetFigures:
    violent: int
    ordinary: int
    estimates: dict[str, Estimate]  # those of accuracy, precision, recall and AUC that exist
    alarms: Alarms | None


@dataclass(frozen=True)
class Point:
    """One threshold for all clips, chosen after the fact to find a share of the fights."""

    recall: float
    threshold: float
    alarms: Alarms


@dataclass(frozen=True)
class Figures:
    sets: dict[str, SetFigures]  # at each model's own threshold
    trade_off: list[Point]
    misses: list[tuple[str, float]]  # the worst, with their peak scores
    false_alarms: list[tuple[str, float]]


def measure(scored: Sequence[ScoredClip]) -> Figures:
    sets = defaultdict(list)
    for each in scored:
        sets[each.clip.collection].append(each)
    typical = [each for each in scored if each.clip.cctv] or list(scored)
    groups = {name: sets[name] for name in sorted(sets) if name}
    if len(typical) < len(scored):
        groups["all CCTV"] = typical
    groups["all"] = list(scored)
    ranked = sorted(typical, key=lambda each: each.windows.peak)
    return Figures(
        sets={name: _set_figures(group) for name, group in groups.items()},
        trade_off=_trade_off([each for each in typical if each.clip.violent], _calm(sets)),
        misses=_named([each for each in ranked if each.clip.violent and not each.flagged]),
        false_alarms=_named([each for each in ranked[::-1] if each.flagged > each.clip.violent]),
    )


def alarms(ordinary: Sequence[ScoredClip], threshold: float | None = None) -> Alarms:
    """False alarms at one threshold, or at that of each clip's own model."""
    flags = [
        flag
        for each in ordinary
        for flag in find_flags(each.windows, each.threshold if threshold is None else threshold)
    ]
    seconds = sum(each.seconds for each in ordinary)
    return Alarms(3600 * len(flags) / seconds, sum(flag.span.length for flag in flags) / seconds)


def _calm(sets: dict[str, list[ScoredClip]]) -> list[ScoredClip]:
    """The base for false alarms: sets with no violence at all, or else every ordinary clip.

    The ordinary clips of a set of fights are chosen to be hard, and are cut too short to give a
    rate per hour. A set with no CCTV in it is no base either.
    """
    calm = [
        each
        for group in sets.values()
        if not any(each.clip.violent for each in group) and any(each.clip.cctv for each in group)
        for each in group
    ]
    return calm or [each for group in sets.values() for each in group if not each.clip.violent]


def _trade_off(fights: Sequence[ScoredClip], calm: Sequence[ScoredClip]) -> list[Point]:
    if not fights or not calm:
        return []
    peaks = np.array([fight.windows.peak for fight in fights])
    thresholds = {step / 20: threshold_for(peaks, step / 20) for step in range(8, 20)}
    return [Point(recall, at, alarms(calm, at)) for recall, at in thresholds.items() if at > 0]


def _set_figures(scored: Sequence[ScoredClip]) -> SetFigures:
    violent = np.array([each.clip.violent for each in scored])
    flagged = np.array([each.flagged for each in scored])
    peaks = np.array([each.windows.peak for each in scored])

    def share(hits: np.ndarray) -> float:
        return hits.mean() if len(hits) else np.nan

    def auc(rows: np.ndarray) -> float:
        both = 0 < violent[rows].sum() < len(rows)
        return roc_auc_score(violent[rows], peaks[rows]) if both else np.nan

    measures: dict[str, Callable[[np.ndarray], float]] = {
        "accuracy": lambda rows: share(flagged[rows] == violent[rows]),
        "precision": lambda rows: share(violent[rows][flagged[rows]]) if violent.any() else np.nan,
        "recall": lambda rows: share(flagged[rows][violent[rows]]),
        "auc": auc,
    }
    draws, estimates = _resample([each.clip.source for each in scored]), {}
    for name, of in measures.items():
        if np.isfinite(value := of(np.arange(len(scored)))):
            interval = np.nanquantile([of(rows) for rows in draws], [0.025, 0.975])
            estimates[name] = Estimate(float(value), *interval.tolist())
    ordinary = [each for each in scored if not each.clip.violent]
    rate = alarms(ordinary) if ordinary else None
    return SetFigures(int(violent.sum()), len(ordinary), estimates, rate)


def _resample(sources: Sequence[str]) -> list[np.ndarray]:
    names, source_of = np.unique(sources, return_inverse=True)
    units = source_of if len(names) >= FEWEST_SOURCES else np.arange(len(sources))
    groups = [np.flatnonzero(units == unit) for unit in range(units.max() + 1)]
    picks = np.random.default_rng(0).integers(len(groups), size=(RESAMPLINGS, len(groups)))
    return [np.concatenate([groups[group] for group in pick]) for pick in picks]


def _named(scored: Sequence[ScoredClip]) -> list[tuple[str, float]]:
    return [(each.clip.name, each.windows.peak) for each in scored[:WORST]]
