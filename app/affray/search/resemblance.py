"""Using stored vectors within a case: moving flags that resemble verdicts, and finding similar."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from affray.case.models import detector_at_hand
from affray.case.records import MarkKind
from affray.case.scans import EVERYTHING, scan_name
from affray.core.errors import AffrayError
from affray.core.flags import Flag, Scores, centred_in
from affray.core.samples import Samples
from affray.core.span import Span
from affray.core.timecode import format_time
from affray.detect.violence import VIOLENCE
from affray.detect.violence.detector import ViolenceDetector
from affray.detect.violence.opinion import Opinions
from affray.detect.windows import LENGTH
from affray.review.board import Board, Nudge
from affray.review.items import Item, best_moments, flag_item, windows_in
from affray.review.session import Review
from affray.review.sources import Source
from affray.search.similar import LEADING, SimilarityMeasure

PULL = {MarkKind.INCIDENT: 0.4, MarkKind.FALSE_ALARM: -0.6}  # on the rank, at full resemblance
FAINTEST = 0.1  # a weaker resemblance is no reason to move a flag
_BATCH = 2048
# A source is replaced when its scan or its zones change, and then its signatures go with it.
_signatures_read: WeakKeyDictionary[Source, dict[Span, np.ndarray]] = WeakKeyDictionary()


def rerank(review: Review) -> None:
    """Move each open flag towards the verdict that it most resembles. None leaves the queue."""
    board = review.refresh()
    items = [item for item in board.items.values() if item.topic == VIOLENCE.id]
    judged = [item for item in items if item.kind in PULL]
    waiting = [item for item in items if item.kind is MarkKind.UNREVIEWED]
    nudges = {}
    if judged and waiting and (measure := _measure(review)):
        signatures = _signatures(review, board, [*judged, *waiting], measure)
        known, unknown = np.split(signatures, [len(judged)])
        reasons = [_reason(board, item) for item in judged]
        for start in range(0, len(waiting), _BATCH):
            likeness = unknown[start : start + _BATCH] @ known.T
            nearest, strengths = likeness.argmax(axis=1), measure.resemblance(likeness.max(axis=1))
            for row in np.flatnonzero(strengths >= FAINTEST):
                amount = PULL[judged[nearest[row]].kind] * float(strengths[row])
                nudges[waiting[start + row].key] = Nudge(amount, reasons[nearest[row]])
    if nudges != review.nudges:
        review.nudges = nudges


def find_similar(review: Review, item: Item, count: int = 30) -> list[Item]:
    """The moments most like an item, from the whole case and flagged or not, best first."""
    board = review.refresh()
    if (measure := _measure(review)) is None:
        raise AffrayError("The case's model is not on this computer. Scan it again first.")
    [signature] = _signatures(review, board, [item], measure)
    if not signature.any():
        raise AffrayError("Nothing moves in that stretch, or it has not been scanned yet.")
    candidates, look = {}, _look_of(review, board, item, measure)
    for key, source in board.sources.items():
        chunks = map(source.in_zones, _stored(review, board, source))
        rows = Scores.join(
            Scores(it.spans, it.boxes, measure.likeness(it.vectors, signature)) for it in chunks
        )
        if look is not None and (opinions := _opinions(review, board, source)):
            rows = measure.with_opinions(rows, opinions, look)
        for start, end in (part.span for part in item.parts if part.recording == key):
            rows = rows[(rows.spans[:, 1] <= start) | (rows.spans[:, 0] >= end)]
        candidates[key] = rows
    found: dict[str, Item] = {}
    for key, moment in best_moments(candidates, 3 * count):  # a long flag can hold several
        match = _item_at(board, board.sources[key], moment)
        alike = f"{max(moment.score, 0):.0%} alike"
        found.setdefault(match.key, match._replace(nudge=0.0, reason=alike))
    return list(found.values())[:count]


def _signatures(
    review: Review, board: Board, items: Sequence[Item], measure: SimilarityMeasure
) -> np.ndarray:
    """A row for each item, from its longest part. Each is read from the disk only once."""
    rows = []
    for item in items:
        key, span = max(item.parts, key=lambda part: part.span.length)
        known = _signatures_read.setdefault(source := board.sources[key], {})
        if span not in known:
            known[span] = _signature(review, board, source, span, measure)
        rows.append(known[span])
    return np.stack(rows)


def _signature(
    review: Review, board: Board, source: Source, span: Span, measure: SimilarityMeasure
) -> np.ndarray:
    """Zeros if nothing is known to move in the stretch."""
    regions = source.regions[VIOLENCE.id]
    starts = regions.spans[:, 0]
    near = regions[bisect_left(starts, span.start - LENGTH) : bisect_left(starts, span.end)]
    within = near[windows_in(near.spans, span)]
    leading = within[np.argsort(-within.values, kind="stable")[:LEADING]]
    if not len(leading):
        return np.zeros_like(measure.centre)
    reach = Span(leading.spans.min(), leading.spans.max())
    samples = Samples.join(_stored(review, board, source, reach))
    same = (leading.spans[:, :1] == samples.spans[:, 0]) & (
        leading.boxes[:, None] == samples.boxes
    ).all(axis=2)
    if not same.any(axis=1).all():  # an earlier version's flag, which a new scan has yet to reach
        return np.zeros_like(measure.centre)
    return measure.signature(samples.vectors[same.argmax(axis=1)], leading.values)


def _measure(review: Review) -> SimilarityMeasure | None:
    detector = detector_at_hand(review.case, VIOLENCE.id)
    return SimilarityMeasure.of(detector.model) if isinstance(detector, ViolenceDetector) else None


def _stored(
    review: Review, board: Board, source: Source, span: Span = EVERYTHING
) -> Iterator[Samples]:
    """The action vectors that the recording's scores came from, chunk by chunk."""
    if stages := source.results[VIOLENCE.id].stages:
        scan = scan_name(source.recording, board.details)
        yield from filter(len, review.case.scans.outputs(scan, stages[0], Samples, span))


def _opinions(review: Review, board: Board, source: Source) -> list[Opinions]:
    """The network's features for a recording, chunk by chunk."""
    result = source.results[VIOLENCE.id]
    if not result.has_second_opinion:
        return []
    scan = scan_name(source.recording, board.details)
    return [
        it for it in review.case.scans.outputs(scan, result.stages[-1], Opinions) if len(it.spans)
    ]


def _look_of(
    review: Review, board: Board, item: Item, measure: SimilarityMeasure
) -> np.ndarray | None:
    """What the network saw in an item's longest part, if it looked there."""
    key, span = max(item.parts, key=lambda part: part.span.length)
    chunks = _opinions(review, board, board.sources[key])
    features = [row for it in chunks for row in it.features[centred_in(it.spans, [span])]]
    return measure.look(np.array(features)) if features else None


def _reason(board: Board, judged: Item) -> str:
    source, time = board.sources[judged.recording], format_time(judged.start, millis=False)
    if source.clock:
        time = f"{source.clock.corrected(judged.start):%H:%M:%S}"
    return f"Like {judged.kind.label} at {time} on {source.camera.name}"


def _item_at(board: Board, source: Source, moment: Flag) -> Item:
    """The flag or verdict that holds a moment, or else the moment itself with its own score."""
    middle = (moment.start + moment.end) / 2
    for item in board.by_recording.get(source.id, ()):
        holds = any(it.recording == source.id and it.span.holds(middle) for it in item.parts)
        if holds and item.topic == VIOLENCE.id:
            return item
    curve = source.curves[VIOLENCE.id]
    score = curve[curve.spans[:, 0] == moment.start].peak
    return flag_item(source, VIOLENCE.id, moment._replace(score=score))
