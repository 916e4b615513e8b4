"""Running a search for people or vehicles."""

from collections.abc import Generator
from contextlib import closing
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy as np

from affray.core.errors import AffrayError
from affray.core.geometry import Box, box_along
from affray.core.progress import Progress, part, silent
from affray.core.span import Span, subtract
from affray.core.timecode import format_time
from affray.networks import store
from affray.networks.catalogue import DETR
from affray.networks.objects import ObjectKind
from affray.review.session import Review
from affray.search.people.appearances import FollowedFigure, follow
from affray.search.people.clicking import find_clicked
from affray.search.people.plan import NO_MOVEMENT, FramePlan, plan_search
from affray.search.people.queries import (
    ByColour,
    Click,
    ColourMatcher,
    Matcher,
    PeopleQuery,
)
from affray.search.people.sightings import SeenFrame, look_through, shared_areas
from affray.search.results import Hit, SearchResult, Unsearched

KIND = "person"
CLOSEST = 50  # hits of a search by likeness
CLICKED = "The one that you clicked"
_POOLED = 5  # sightings that are judged together. More would often mix two figures
_CAVEAT = (
    "A person search suggests, by {}. No face is recognised. It looks once a second, where the "
    "scan saw movement, and may miss small or hidden figures."
)


class _Candidate(NamedTuple):
    is_moving: bool  # parked cars come last
    score: float
    hit: Hit


def search_people(review: Review, query: PeopleQuery, progress: Progress = silent) -> SearchResult:
    """Raises `NetworkUnavailable` without the network."""
    store.check(DETR)
    board = review.refresh()
    if any(recording not in board.sources for recording, _ in query.scope):
        raise AffrayError("Some of that footage is no longer in the case. Start a new search.")
    plans = plan_search(board.sources, query.scope)
    if click := query.like:
        matcher, box = find_clicked(review, click, part(progress, 0.0, 0.0))
        found, unsearched = _search(review, plans, matcher, progress)
        hits = _closest(found, click, box)
        subject = f"Figures like the {matcher.kind} clicked at file time {format_time(click.time)}"
        caveat = _CAVEAT.format(
            f"colours and build, up to {CLOSEST} figures even if none is the same"
        )
    else:
        assert query.colours
        found, unsearched = _search(review, plans, ColourMatcher(query.colours), progress)
        found.sort(key=lambda it: board.timeline.position(it.hit.recording, it.hit.span.start))
        hits = [it.hit for it in sorted(found, key=lambda it: (not it.is_moving, -it.score))]
        subject = _in_words(query.colours)
        caveat = _CAVEAT.format("colour, which lamps and shade change")
    question = f"{subject}, {query.where}."
    return SearchResult(KIND, question, query, query.scope, hits, unsearched, caveat)


def _search(
    review: Review, plans: list[FramePlan], matcher: Matcher, progress: Progress
) -> tuple[list[_Candidate], list[Unsearched]]:
    found: list[_Candidate] = []
    unsearched = [gap for plan in plans for gap in plan.unsearched]
    bounds = [0.0, *accumulate(plan.seconds for plan in plans)]
    for plan, (start, end) in zip(plans, pairwise(bounds), strict=True):
        if plan.wanted:
            share = part(progress, start / bounds[-1], end / bounds[-1])
            with closing(_frames(review, plan, matcher, unsearched, share)) as frames:
                found += filter(None, (_judge(plan, it, matcher) for it in follow(frames)))
    return found, sorted(unsearched, key=lambda gap: gap.reason == NO_MOVEMENT)


def _frames(
    review: Review,
    plan: FramePlan,
    matcher: Matcher,
    unsearched: list[Unsearched],
    progress: Progress,
) -> Generator[SeenFrame, None, None]:
    """Those that can be judged. Whatever cannot is added to `unsearched`."""
    left_out: dict[str, list[Span]] = {}
    reached = 0.0
    try:
        index = review.index(plan.source.id)
        index.identity.confirm(index.path)
        batches = plan.batches(index)
        numbers = [list(batch) for batch in batches]
        with closing(look_through(plan.source.recording.reading, index, numbers, progress)) as seen:
            for planned, batch in zip(batches, seen, strict=True):
                for number, spans in planned.items():
                    frame = batch.get(number)
                    if reason := matcher.obstacle(frame.in_colour) if frame else "Damaged":
                        left_out.setdefault(reason, []).extend(spans)
                    elif frame and spans and frame.time >= reached:
                        reached = np.nextafter(frame.time, np.inf)  # a slow one is in two batches
                        yield frame
    except store.NetworkUnavailable:
        raise
    except AffrayError:  # one file that has gone must not lose the hits in the others
        rest = subtract([Span(reached, np.inf)], chain(*left_out.values()))
        left_out["File could not be read"] = rest
    for reason, spans in left_out.items():
        unsearched += plan.leaving_out(spans, reason)


def _judge(plan: FramePlan, appearance: FollowedFigure, matcher: Matcher) -> _Candidate | None:
    if appearance.kind is not matcher.kind:
        return None
    looks, rows, trail = appearance.sightings["look"], appearance.clearest, appearance.trail
    runs = np.array_split(rows, max(1, round(len(rows) / _POOLED)))
    scores = [matcher.score(looks[run]) for run in runs]
    if not max(scores):
        return None
    time, box = max((trail[row] for row in runs[np.argmax(scores)]), key=lambda it: it[1].height)
    span = Span(max(trail[0][0] - 0.5, 0.0), min(trail[-1][0] + 0.5, plan.source.duration))
    still = appearance.stays_put
    hit = Hit(plan.source.id, span, box, time, remark="Not moving" * still, trail=trail)
    return _Candidate(not still, max(scores), hit)


def _closest(found: list[_Candidate], click: Click, box: Box) -> list[Hit]:
    """The clicked appearance leads, since it shows where the figure went."""
    ranked = [it.hit for it in sorted(found, key=lambda it: -it.score)]
    for place, hit in enumerate(ranked):
        if hit.recording == click.recording and hit.span.holds(click.time):
            common = shared_areas(np.array([box]), np.array([box_along(hit.trail, click.time)]))
            if common.item() > 0.4:
                ranked.insert(0, ranked.pop(place)._replace(remark=CLICKED))
                break
    return ranked[:CLOSEST]


def _in_words(wanted: ByColour) -> str:
    kind, upper, lower = wanted
    if kind is ObjectKind.VEHICLE:
        return f"{upper or ''} vehicles".strip().capitalize()
    clothes = [f"{upper} above the waist"] * bool(upper) + [f"{lower} below the waist"] * bool(
        lower
    )
    return f"People in {' and '.join(clothes)}" if clothes else "People"
