"""Learning a new model from the library, with no need of the footage that it was trained on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from affray.core.documents import pack
from affray.core.errors import AffrayError
from affray.core.flags import curve
from affray.core.progress import Progress, part, silent
from affray.core.samples import Samples
from affray.core.span import Span
from affray.detect.violence import VIOLENCE, versions
from affray.detect.violence.model import Model
from affray.learn import lessons, library
from affray.learn.lessons import Example
from affray.learn.references import checking_fights


class FlagCounts(NamedTuple):
    recall: float  # on the reference fights that had no say in the lessons
    false_alarms: int  # those in the library that are flagged
    incidents: int  # likewise


@dataclass(frozen=True)
class LearningReport:
    accepted: bool  # whether the active model now reflects the library
    reason: str
    before: FlagCounts
    after: FlagCounts
    library: FlagCounts  # as if everything were flagged
    references: int
    skipped: list[str]  # what could not be learned, and why

    def lines(self) -> list[str]:
        before, after = self.before, self.after
        return [
            self.reason,
            f"Reference fights found, of {self.references}: "
            f"{before.recall:.1%} before, {after.recall:.1%} after",
            f"Marked false alarms flagged, of {self.library.false_alarms}: "
            f"{before.false_alarms} before, {after.false_alarms} after",
            f"Marked incidents flagged, of {self.library.incidents}: "
            f"{before.incidents} before, {after.incidents} after",
        ]


def learn(progress: Progress = silent) -> LearningReport:
    """Fit a model to the whole library, and make it active unless it fails the check."""
    progress(0.0, "Loading the model")
    active = versions.active()
    old, base = versions.load_usable(active.path), versions.versions()[active.base]
    model = replace(old if base == active else versions.load_usable(base.path), correction=None)
    if not model.reference:
        raise AffrayError(f"{model.name} has no reference fights to check a new model on.")
    clips = [clip for clip in library.clips() if clip.topic == VIOLENCE.id]
    if not (clips or old.correction):
        raise AffrayError("The library is empty. Mark some false alarms or incidents first.")
    examples, skipped = _examples(clips, model, part(progress, 0.05, 0.4))
    fitted = lessons.fit(model, examples, part(progress, 0.4, 0.8))
    new = replace(model, correction=fitted.correction)
    progress(0.8, "Checking the new model")
    comparable = old if old.extractor.digest == model.extractor.digest else model
    before, after = _figures(comparable, examples), _figures(new, examples)
    incidents = sum(example.violent for example in examples)
    marked = FlagCounts(1.0, len(examples) - incidents, incidents)
    checking = checking_fights(model)
    progress(0.9, "Saving the new model")
    if not all(map(checking.tolerate, checking.shifts_by_view(new.correction))):
        accepted, reason = (
            False,
            f"Refused: it would miss reference fights. {old.name} stays active.",
        )
    elif comparable is not old or pack(new.correction) != pack(old.correction):
        summary = f"False alarms: {marked.false_alarms}, incidents: {incidents}"
        accepted, reason = True, f"{versions.add(new, summary, base.number).name} is now active."
    elif fitted.refusals:
        accepted, reason = False, f"Refused: recall would fall. {old.name} stays active."
    else:
        accepted, reason = True, f"There is nothing new to learn. {old.name} stays active."
    skipped += fitted.refusals
    return LearningReport(accepted, reason, before, after, marked, checking.count, skipped)


def _examples(
    clips: Sequence[library.LibraryClip], model: Model, progress: Progress
) -> tuple[list[Example], list[str]]:
    """Where one stretch is marked both ways, it counts as an incident."""
    fights: defaultdict[str, list[Span]] = defaultdict(list)
    for clip in clips:
        if clip.incident:
            fights[clip.source_sha256].append(clip.span)
    examples, skipped = [], []
    for done, clip in enumerate(clips):
        progress(done / len(clips), f"Reading the clip from {clip.source_name}")
        try:
            samples = library.samples_of(clip, model.extractor)
        except AffrayError as error:
            skipped.append(f"The clip from {clip.source_name} was left out: {error}")
            continue
        for start, end in [] if clip.incident else fights[clip.source_sha256]:
            samples = samples[(samples.spans[:, 1] <= start) | (samples.spans[:, 0] >= end)]
        if len(samples):
            examples.append(Example(clip.camera, clip.incident, samples))
    return examples, skipped


def _figures(model: Model, examples: Sequence[Example]) -> FlagCounts:
    """All clips are scored in one go, which is far quicker with many lessons."""
    scores = model.score(Samples.join(example.samples for example in examples))
    ends = np.cumsum([0, *(len(example.samples) for example in examples)])
    flagged = [
        example.violent
        for example, start, end in zip(examples, ends, ends[1:], strict=False)
        if curve(scores[start:end]).peak >= model.threshold
    ]
    recall = checking_fights(model).recall_with(model.correction)
    return FlagCounts(recall, flagged.count(False), flagged.count(True))
