"""Noticing that a new scan of a case may do better than its last, and starting one."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from affray.case import models
from affray.case.scans import scan_name
from affray.core.errors import AffrayError
from affray.detect.registry import DETECTORS
from affray.review.session import Review
from affray.review.sources import Source
from affray.workflows.scoring import Scorer


def reason_to_rescan(review: Review) -> str | None:
    """Why a new scan may find what the case's flags do not show, or raise fewer false alarms."""
    board = review.refresh()
    for topic, scoring in board.scorings.items():
        if scoring.model is None or topic not in DETECTORS:
            continue
        if (detector := models.detector_at_hand(review.case, topic)) is None:
            return (
                f"This case was scanned with a model ({scoring.model.name}) that this Affray "
                "does not have. Its flags are kept, but nothing more can be scanned with it."
            )
        scorer = Scorer.of(detector)
        if scorer.trouble:
            return f"There is no second opinion. {scorer.trouble}"
        outdated = _outdated(board.sources.values(), scorer)
        if any(source.results[topic].stages != scorer.stage_keys for source in outdated):
            return "An earlier version of Affray scanned this case. A new scan may find more."
        could_have_one = not detector.second_opinion and _active_has_opinion(topic)
        if outdated or could_have_one:
            return "Some of this case has had no second opinion, which cuts false alarms."
    return None


def rescan(review: Review) -> None:
    """Have the footage that is at hand scanned again, with the active models. Verdicts stay."""
    topics = [topic for topic in review.case.records.scorings if topic in DETECTORS]
    drop_outdated(review, [Scorer.of(models.choose(review.case, topic)) for topic in topics])


def drop_outdated(review: Review, scorers: Sequence[Scorer]) -> None:
    """Drop results wherever a new scan can improve on them. Stored outputs are used again."""
    board = review.refresh()
    for scorer in scorers:
        scoring = board.scorings[scorer.topic]
        if sources := _outdated(board.sources.values(), scorer):
            review.case.log("scan again", topic=scoring.id, recordings=[it.id for it in sources])
        for source in sources:
            review.case.scans.drop_result(scoring, scan_name(source.recording, board.details))


def _active_has_opinion(topic: str) -> bool:
    with suppress(AffrayError):
        return Scorer.of(models.active_detector(topic)).opinion is not None
    return False


def _outdated(sources: Iterable[Source], scorer: Scorer) -> list[Source]:
    """A result that had a second opinion is not outdated where there is none to be had."""
    keys = scorer.keys
    return [
        source
        for source in sources
        if not source.lost and source.results[scorer.topic].stages[: len(keys)] not in (keys, ())
    ]
