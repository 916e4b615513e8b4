"""The figures of an evaluation. Intervals resample whole sources, as their clips are correlated."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import roc_auc_score

from affray.core.flags import find_flags
from affray.detect.violence import VIOLENCE
from affray.train.evaluation import ScoredClip
from affray.train.thresholds import threshold_for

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
    estimates: dict[str, Estimate]  # by measure, for those that the set's labels allow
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


def measure(results: Sequence[ScoredClip]) -> Figures:
    sets = defaultdict(list)
    for result in results:
        sets[result.clip.collection].append(result)
    typical = [result for result in results if result.clip.cctv] or list(results)
    groups = {name: sets[name] for name in sorted(sets) if name}
    if len(typical) < len(results):
        groups["all CCTV"] = typical
    groups["all"] = list(results)
    ranked = sorted(typical, key=lambda result: result.windows.peak)
    return Figures(
        sets={name: _set_figures(group) for name, group in groups.items()},
        trade_off=_trade_off(
            [result for result in typical if result.clip.violent], _false_alarm_clips(sets)
        ),
        misses=_names_and_peaks(
            [result for result in ranked if result.clip.violent and not result.flagged]
        ),
        false_alarms=_names_and_peaks(
            [result for result in ranked[::-1] if result.flagged > result.clip.violent]
        ),
    )


def alarms(ordinary: Sequence[ScoredClip], threshold: float | None = None) -> Alarms:
    """False alarms at one threshold, or at that of each clip's own model."""
    flags = [
        flag
        for result in ordinary
        for flag in find_flags(
            result.windows,
            result.threshold if threshold is None else threshold,
            VIOLENCE.join_seconds,
        )
    ]
    seconds = sum(result.seconds for result in ordinary)
    return Alarms(3600 * len(flags) / seconds, sum(flag.span.length for flag in flags) / seconds)


def _false_alarm_clips(sets: dict[str, list[ScoredClip]]) -> list[ScoredClip]:
    """The clips on which to measure false alarms.

    These are the sets that have CCTV and no violence, or if there are none, every ordinary clip.
    The ordinary clips in a set of fights are chosen to be hard, and are too short to give a rate
    per hour.
    """
    calm = [
        result
        for group in sets.values()
        if not any(result.clip.violent for result in group)
        and any(result.clip.cctv for result in group)
        for result in group
    ]
    return calm or [
        result for group in sets.values() for result in group if not result.clip.violent
    ]


def _trade_off(fights: Sequence[ScoredClip], calm: Sequence[ScoredClip]) -> list[Point]:
    if not fights or not calm:
        return []
    peaks = np.array([fight.windows.peak for fight in fights])
    thresholds = {step / 20: threshold_for(peaks, step / 20) for step in range(8, 20)}
    return [Point(recall, at, alarms(calm, at)) for recall, at in thresholds.items() if at > 0]


def _set_figures(results: Sequence[ScoredClip]) -> SetFigures:
    violent = np.array([result.clip.violent for result in results])
    flagged = np.array([result.flagged for result in results])
    peaks = np.array([result.windows.peak for result in results])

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
        "ordinary_flagged": lambda rows: share(flagged[rows][~violent[rows]]),
    }
    draws, estimates = _resample([result.clip.source for result in results]), {}
    for name, of in measures.items():
        if np.isfinite(value := of(np.arange(len(results)))):
            interval = np.nanquantile([of(rows) for rows in draws], [0.025, 0.975])
            estimates[name] = Estimate(float(value), *interval.tolist())
    ordinary = [result for result in results if not result.clip.violent]
    rate = alarms(ordinary) if ordinary else None
    return SetFigures(int(violent.sum()), len(ordinary), estimates, rate)


def _resample(sources: Sequence[str]) -> list[np.ndarray]:
    names, source_of = np.unique(sources, return_inverse=True)
    units = source_of if len(names) >= FEWEST_SOURCES else np.arange(len(sources))
    groups = [np.flatnonzero(units == unit) for unit in range(units.max() + 1)]
    picks = np.random.default_rng(0).integers(len(groups), size=(RESAMPLINGS, len(groups)))
    return [np.concatenate([groups[group] for group in pick]) for pick in picks]


def _names_and_peaks(results: Sequence[ScoredClip]) -> list[tuple[str, float]]:
    return [(result.clip.name, result.windows.peak) for result in results[:WORST]]
