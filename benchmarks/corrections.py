"""What marking a few false alarms gains and costs, on cameras that were left out of training.

    python -m benchmarks.corrections DATA RESULTS [--no-networks]

RESULTS is the folder in which `affray evaluate DATA` saved the model of each fold.
A camera is the clips of one source that show one scene. Up to five of its false alarms are marked,
always leaving one, and the rest are measured. The marked ones rotate, so that each has its turn.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from affray.core.flags import Flag, Scores, curve, find_flags
from affray.core.progress import silent
from affray.core.samples import Samples
from affray.detect.violence import VIOLENCE
from affray.detect.violence.correction import Correction, view_likeness
from affray.detect.violence.model import Model
from affray.learn import lessons
from affray.review.items import windows_in
from affray.train.dataset import read_dataset
from affray.train.described import describe_clips
from affray.train.evaluation import try_model
from affray.train.results import load_folds

MARKS = 5
THRESHOLDS = (None, 0.3)  # at its own, a model has few false alarms to measure
SAME_SCENE = 0.85


class Unseen(NamedTuple):
    source: str
    violent: bool
    samples: Samples
    scores: Scores  # with the second opinion, if there is one

    def flags(self, model: Model, correction: Correction | None = None) -> list[Flag]:
        values = self.scores.values
        values = correction.apply(values, self.samples) if correction else values
        return find_flags(
            curve(replace(self.scores, values=values)), model.threshold, VIOLENCE.join_seconds
        )

    def moved_to(self, view: np.ndarray) -> "Unseen":
        views = np.broadcast_to(view, self.samples.views.shape)
        return self._replace(samples=replace(self.samples, views=views))


def cameras(clips: Sequence[Unseen]) -> Iterator[list[Unseen]]:
    sources = defaultdict(list)
    for clip in clips:
        sources[clip.source].append(clip)
    for group in sources.values():
        views = np.array([clip.samples.views.mean(axis=0) for clip in group])
        count, scenes = connected_components(view_likeness(views, views) > SAME_SCENE)
        for scene in range(count):
            yield [group[number] for number in np.flatnonzero(scenes == scene)]


def teach(model: Model, camera: Sequence[Unseen], fights: Sequence[Unseen]) -> Counter[str]:
    """One camera's totals, averaged over the turns."""
    alarms = [(clip, flag) for clip in camera if not clip.violent for flag in clip.flags(model)]
    count, total = max(1, min(MARKS, len(alarms) - 1)), Counter[str]()
    for turn in range(len(alarms)):
        rotated = alarms[turn:] + alarms[:turn]
        marked = [it.samples[windows_in(it.samples.spans, at.span)] for it, at in rotated[:count]]
        correction = lessons.fit(
            model, [lessons.Example("", False, it) for it in marked]
        ).correction
        for clip, alarm in rotated[count:]:
            left = sum(flag.span.overlap(alarm.span) for flag in clip.flags(model, correction))
            total["before"] += alarm.span.length / (len(alarms) - count)
            total["after"] += left / (len(alarms) - count)
        groups = {
            "filmed": fights,
            "moved": [fight.moved_to(marked[0].views[0]) for fight in fights],
            "own": [clip for clip in camera if clip.violent],
        }
        for name, group in groups.items():
            lost = sum(bool(it.flags(model)) and not it.flags(model, correction) for it in group)
            total[name] += len(group) / len(alarms)
            total[f"{name} lost"] += lost / len(alarms)
    total["cameras"] = len(alarms) > 1
    return total


def fold_totals(model: Model, clips: Sequence[Unseen]) -> Counter[str]:
    fights = [clip for clip in clips if clip.violent]
    return sum((teach(model, camera, fights) for camera in cameras(clips)), Counter[str]())


def show(total: Counter[str]) -> None:
    def cost(name: str) -> str:
        return f"{100 * total[f'{name} lost'] / max(total[name], 1):.1f} points"

    print(
        f"Falsely flagged time removed from the other footage of {total['cameras']} cameras: "
        f"{1 - total['after'] / total['before']:.0%} of {total['before']:.0f} s (target 50%)\n"
        f"Recall lost on unseen fights: {cost('filmed')} (target 1 point)\n"
        f"  if all of them had been filmed in the taught view: {cost('moved')}\n"
        f"  on the {total['own']:.0f} that really were: {cost('own')}"
    )


def main(data: Path, results: Path, networks: bool) -> None:
    described = describe_clips([it for it in read_dataset(data) if it.cctv], 0, silent, print)
    totals = {threshold: Counter[str]() for threshold in THRESHOLDS}
    for model, names in load_folds(results):
        _, alone, both = try_model(
            model, [it for it in described if it.clip.name in names], networks, silent
        )
        held = [(it.clip, it.samples, model.score(it.samples, it.opinions)) for it in both or alone]
        unseen = [
            Unseen(clip.source, clip.violent, samples, scores)
            for clip, samples, scores in held
            if len(samples)
        ]
        for threshold, total in totals.items():
            total += fold_totals(replace(model, threshold=threshold or model.threshold), unseen)
    for threshold, total in totals.items():
        print(f"\nThreshold: {threshold or 'that of each model'}")
        show(total)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]), networks="--no-networks" not in sys.argv)
