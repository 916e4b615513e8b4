"""Turning the stored outputs of stages into a case's scores, and noticing when those are old."""

from collections.abc import Iterable, Sequence, Set

from affray.case import models
from affray.case.case import Case
from affray.case.records import Scoring
from affray.case.scans import Result, ScoredChunk, scan_name
from affray.detect.protocols import Detector
from affray.detect.registry import DETECTORS
from affray.review.session import Review
from affray.review.sources import Source


def stage_keys(detector: Detector) -> tuple[str, ...]:
    return tuple(stage.key for stage in detector.stages)


def stored_chunks(case: Case, detector: Detector, scan: str) -> set[int]:
    """The chunks for which every stage of a detector has its output stored."""
    return set.intersection(*(case.scans.chunks(scan, key) for key in stage_keys(detector)))


def scored_chunks(source: Source, detector: Detector) -> Set[int]:
    """Those that an earlier version scored do not count: its chunks may have been different."""
    result = source.results[detector.topic.id]
    return result.chunks.keys() if result.stages == stage_keys(detector) else set()


def score(
    case: Case, scoring: Scoring, detector: Detector, scan: str, numbers: Iterable[int]
) -> None:
    """Score stored chunks. This needs no decoding, nor even the footage."""
    scans, stages = case.scans, detector.stages
    chunks = {
        number: ScoredChunk(
            [stretch for stage in stages for stretch in scans.coverage(scan, stage.key, number)],
            detector.score([scans.output(scan, it.key, number, it.output) for it in stages]),
            scans.sight(scan, stages[0].key, number),
        )
        for number in numbers
    }
    scans.save_result(scoring, scan, Result(stage_keys(detector), chunks))


def reason_to_rescan(review: Review) -> str | None:
    """Why a new scan may find what the case's flags do not show."""
    board = review.refresh()
    for topic, scoring in board.scorings.items():
        if scoring.model is None or topic not in DETECTORS:
            continue
        if (detector := models.detector_at_hand(review.case, topic)) is None:
            return (
                f"This case was scanned with a model ({scoring.model.name}) that this Affray "
                "does not have. Its flags are kept, but nothing more can be scanned with it."
            )
        if _outdated(board.sources.values(), detector):
            return "An earlier version of Affray scanned this case. A new scan may find more."
    return None


def rescan(review: Review) -> None:
    """Have the footage that is at hand scanned again, with the active models. Verdicts stay."""
    case = review.case
    detectors = [
        models.choose(case, topic) for topic in case.records.scorings if topic in DETECTORS
    ]
    drop_outdated(review, detectors)


def drop_outdated(review: Review, detectors: Sequence[Detector]) -> None:
    """Drop results from earlier versions of Affray, wherever a new scan can replace them."""
    board = review.refresh()
    for detector in detectors:
        scoring = board.scorings[detector.topic.id]
        if sources := _outdated(board.sources.values(), detector):
            review.case.log("scan again", topic=scoring.id, recordings=[it.id for it in sources])
        for source in sources:
            review.case.scans.drop_result(scoring, scan_name(source.recording, board.details))


def _outdated(sources: Iterable[Source], detector: Detector) -> list[Source]:
    current = stage_keys(detector)
    return [
        source
        for source in sources
        if not source.lost and source.results[detector.topic.id].stages not in (current, ())
    ]
