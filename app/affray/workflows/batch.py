"""Scanning a list of files, and what there is to say of each.

Files outside a case go through a temporary one, so both get their results from the same code.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from affray.case import models
from affray.case.records import Facts, Scoring
from affray.core.coverage import Stretch
from affray.core.flags import Flag, Opinion, Scores, find_flags
from affray.core.progress import Progress, part, silent
from affray.detect.registry import DEFAULT_TOPIC
from affray.footage.index import NO_OVERRIDES, Overrides
from affray.networks.catalogue import NETWORKS
from affray.networks.store import is_installed
from affray.review.caveats import had_second_opinion
from affray.review.session import Review
from affray.review.sources import Source
from affray.review.tampering import CameraEvent
from affray.scan.pool import Pool
from affray.workflows.rescanning import drop_outdated
from affray.workflows.scanning import Scanning
from affray.workflows.scoring import Scorer

_WITHOUT_A_HEAD = (
    "The model {} was made without one. Run `affray learn` or `affray train` again, or go back "
    "to the shipped model with `affray models --use 0`."
)


@dataclass(frozen=True)
class RecordingResult:
    """One recording, scanned as far as it could be."""

    path: Path
    problem: str | None
    sha256: str | None = None
    camera: str | None = None
    facts: Facts | None = None  # None if it is unreadable
    warnings: Sequence[str] = ()
    coverage: Sequence[Stretch] = ()
    curves: Mapping[str, Scores] = field(default_factory=dict)  # by topic
    flags: Mapping[str, list[Flag]] = field(default_factory=dict)  # likewise
    opinions: Mapping[tuple[str, Flag], Opinion] = field(default_factory=dict)  # by topic and flag
    number: int = 1  # among the recordings of its file
    camera_events: Sequence[CameraEvent] = ()

    @property
    def title(self) -> str:
        return f"{self.path}" + f" (recording {self.number})" * (self.number > 1)

    @property
    def status(self) -> Literal["complete", "partial", "unreadable"]:
        if self.facts is None:
            return "unreadable"
        return "partial" if self.problem else "complete"

    @property
    def peak_score(self) -> float | None:
        """For violence. None if nothing could be judged, which differs from finding nothing."""
        judged = any(stretch.state.judged for stretch in self.coverage)
        return self.curves[DEFAULT_TOPIC.id].peak if judged or any(self.flags.values()) else None


class BatchResult(NamedTuple):
    scoring: Scoring  # of violence
    recordings: list[RecordingResult]  # in the order of the paths, and within a file by number
    skipped: list[Path]  # plainly not footage
    second_opinion: bool
    network_trouble: str | None  # why a network that is installed could not be used


def scan_files(
    paths: Sequence[Path],
    *,
    case: Path | None = None,
    model_path: Path | None = None,
    threshold: float | None = None,
    overrides: Overrides = NO_OVERRIDES,
    thorough: bool = False,
    networks: bool = True,
    pool: Pool | None = None,
    progress: Progress = silent,
) -> BatchResult:
    """Scan files and folders with this model, or the active one. A `case` is scanned whole."""
    with Review(case) as review:
        detector = models.choose(review.case, DEFAULT_TOPIC.id, model_path)
        scorer = Scorer.of(detector, networks=networks)
        drop_outdated(review, [scorer])
        if threshold is not None:
            review.settings.set_threshold(threshold, DEFAULT_TOPIC.id)
        if thorough:
            review.settings.set_thorough(True)
        added = review.add(paths, part(progress, 0.0, 0.02))
        if overrides != NO_OVERRIDES:
            with review.case.change() as change:
                for recording in change.before.recordings.values():
                    change.update(recording, overrides=overrides)
        Scanning(review, pool, networks=networks).run(part(progress, 0.02, 1.0))
        board = review.refresh()
    files = defaultdict(list)
    for source in sorted(board.sources.values(), key=lambda it: it.recording.track.number):
        files[source.recording.file_id].append(source)
    results = []
    for path in added.files:
        if path in added.refused:
            results.append(RecordingResult(path, added.refused[path]))
        else:
            results += [_result(path, it, board.scorings) for it in files[added.recordings[path]]]
    trouble = scorer.trouble
    if networks and detector.second_opinion is None and any(map(is_installed, NETWORKS)):
        trouble = _WITHOUT_A_HEAD.format(detector.model.name)
    opinion = had_second_opinion(board, DEFAULT_TOPIC.id)
    return BatchResult(board.scorings[DEFAULT_TOPIC.id], results, added.skipped, opinion, trouble)


def _result(path: Path, source: Source, scorings: Mapping[str, Scoring]) -> RecordingResult:
    recording = source.recording
    # The advice on a lost file is about relinking. The scan's own message says what happened.
    problems = [recording.failure, source.problem] if source.lost else [source.problem]
    flags = {
        topic: find_flags(source.curves[topic], it.threshold_in_use, it.topic.join_seconds)
        for topic, it in scorings.items()
    }
    return RecordingResult(
        path=path,
        problem=next(filter(None, problems), None),
        sha256=recording.sha256,
        camera=source.camera.name,
        facts=recording.facts,
        warnings=source.warnings,
        coverage=source.coverage,
        curves=source.curves,
        number=recording.track.number,
        camera_events=source.camera_events,
        flags=flags,
        opinions={
            (topic, flag): source.opinion_on(topic, flag.span)
            for topic in flags
            for flag in flags[topic]
        },
    )
