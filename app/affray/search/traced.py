"""Reading the traces that a scan stored of a recording, and what they leave out."""

from collections.abc import Iterator
from typing import NamedTuple

from affray.case.case import Case
from affray.case.scans import scan_name
from affray.core.coverage import State, Stretch, cover
from affray.core.span import Span, subtract
from affray.detect.traces import TRACES
from affray.detect.traces.stored import Traces
from affray.review.items import Place
from affray.review.sources import Source
from affray.search.results import NOT_READ, Unsearched, unsearched_in

NEEDS_SCAN = "Needs a new scan: an earlier version scanned it"


class TracedChunk(NamedTuple):
    coverage: list[Stretch]
    traces: Traces


def traced_chunks(case: Case, source: Source) -> Iterator[TracedChunk]:
    scan = scan_name(source.recording, case.records.details)
    return map(TracedChunk._make, case.scans.covered_outputs(scan, TRACES.key, Traces))


def is_traced(case: Case, source: Source) -> bool:
    """Whether a scan has nothing to add for a search."""
    if (facts := source.recording.facts) is None:
        return False
    claims = case.scans.whole_coverage(
        scan_name(source.recording, case.records.details), TRACES.key
    )
    coverage = cover(source.duration, [*facts.gaps, *claims])
    return all(it.state is not State.NOT_ANALYSED for it in coverage)


def unsearched(source: Source, claims: list[Stretch], scope: list[Span]) -> list[Unsearched]:
    """What is left of the scope, given the coverage of all the recording's traced chunks."""
    if (facts := source.recording.facts) is None:
        return [Unsearched(source.id, Span(0.0, 0.0), NOT_READ)]
    poor = [it for it in source.coverage if it.state is State.TOO_POOR]
    coverage = cover(source.duration, [*facts.gaps, *claims, *poor])
    untraced = [it.span for it in coverage if it.state is State.NOT_ANALYSED]
    stale = subtract(untraced, source.unanalysed)
    waiting = [Stretch(*span, State.NOT_ANALYSED) for span in subtract(untraced, stale)]
    rest = [*waiting, *(it for it in coverage if it.state is not State.NOT_ANALYSED)]
    found = [it for span in scope for it in unsearched_in(Place(source.id, span), rest)]
    outside = subtract([Span(0.0, source.duration)], scope)
    found += [Unsearched(source.id, span, NEEDS_SCAN) for span in subtract(stale, outside)]
    return sorted(found)
