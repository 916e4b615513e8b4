"""Turning the stored outputs of stages, and any second opinion, into a case's scores."""

from collections.abc import Iterable, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from affray.case.case import Case
from affray.case.records import Scoring
from affray.case.scans import Result, ScoredChunk
from affray.core.coverage import Cause, State, Stretch
from affray.core.flags import Scores
from affray.core.span import Span, merge
from affray.detect.protocols import Detector, SecondOpinion
from affray.networks import store
from affray.review.sources import Source


@dataclass(frozen=True)
class Scorer:
    """A detector as it can run here and now: with its second opinion, or without."""

    detector: Detector
    opinion: SecondOpinion | None = None
    trouble: str | None = None  # why a network that is installed cannot be used

    @classmethod
    def of(cls, detector: Detector, *, networks: bool = True) -> Self:
        opinion = detector.second_opinion if networks else None
        if opinion is None or not store.is_installed(opinion.network):
            return cls(detector)
        try:
            store.check(opinion.network)
        except store.NetworkUnavailable as error:
            return cls(detector, trouble=str(error))
        return cls(detector, opinion)

    @property
    def topic(self) -> str:
        return self.detector.topic.id

    @cached_property
    def stage_keys(self) -> tuple[str, ...]:
        return tuple(stage.key for stage in self.detector.stages)

    @property
    def keys(self) -> tuple[str, ...]:
        """Of all that its scores come from."""
        return (*self.stage_keys, self.opinion.key) if self.opinion else self.stage_keys

    def stored_chunks(self, case: Case, scan: str) -> set[int]:
        """The chunks for which every stage has its output stored."""
        return set.intersection(*(case.scans.chunks(scan, key) for key in self.stage_keys))

    def scored_chunks(self, source: Source) -> Set[int]:
        """Those that an earlier version scored do not count: its chunks may have been different."""
        result = source.results[self.topic]
        return result.chunks.keys() if result.stages == self.keys else set()

    def score(
        self, case: Case, scoring: Scoring, scan: str, numbers: Iterable[int]
    ) -> dict[int, Scores]:
        """Score stored chunks, with no decoding. Returns the moments that await an opinion."""
        scored = {number: self._score(case, scan, number) for number in numbers}
        chunks = {number: chunk for number, (chunk, _) in scored.items()}
        case.scans.save_result(scoring, scan, Result(self.keys, chunks))
        return {number: waiting for number, (_, waiting) in scored.items() if waiting}

    def _score(self, case: Case, scan: str, number: int) -> tuple[ScoredChunk, Scores | None]:
        scans, stages, opinion = case.scans, self.detector.stages, self.opinion
        outputs = [scans.output(scan, stage.key, number, stage.output) for stage in stages]
        coverage = [it for stage in stages for it in scans.coverage(scan, stage.key, number)]
        answer = judged = waiting = None
        if opinion and scans.has_chunk(scan, opinion.key, number):
            answer = scans.output(scan, opinion.key, number, opinion.output)
            judged = _widened(opinion.answered(answer), opinion.reach)
        elif opinion:
            waiting, judged = opinion.wanted(outputs), []
            spans = _widened(map(Span._make, waiting.spans.tolist()), opinion.reach)
            coverage += [Stretch(*it, State.NOT_ANALYSED, Cause.AWAITING_OPINION) for it in spans]
        regions, sight = (
            self.detector.score(outputs, answer),
            scans.sight(scan, self.keys[0], number),
        )
        return ScoredChunk(coverage, regions, sight, judged), waiting


def _widened(spans: Iterable[Span], seconds: float) -> list[Span]:
    return merge(Span(span.start - seconds, span.end + seconds) for span in spans)
