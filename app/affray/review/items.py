"""What the queue lists: flags that await a verdict, and what people have marked."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple

import numpy as np

from affray.case.records import Mark, MarkKind, Part, Scoring
from affray.core.flags import Flag, Opinion, Scores, centred_in, find_flags
from affray.core.geometry import Box, TimedBoxes
from affray.core.span import Span, merge, subtract
from affray.review.lanes import Lane
from affray.review.sources import Source
from affray.review.tampering import TOPIC, CameraEvent, ends_blind

# A lower threshold widens a flag. This much on each side of a verdict was played along with it,
# so it does not become a new flag.
FRINGE_SECONDS = 2.0
MOMENT_GAP = 6.0  # suggested moments lie at least this far apart
_ROWS_IN_A_MOMENT = 64  # at most: every region of every window within that gap


class Place(NamedTuple):
    recording: str
    span: Span


class Item(NamedTuple):
    key: str  # stays the same when a flag gets its verdict
    kind: MarkKind
    topic: str  # empty for a bookmark
    parts: tuple[Place, ...]  # in order; several where it runs on into the camera's next file
    score: float | None = None  # None for a stretch that a person marked out
    box: Box | None = None
    note: str = ""
    link: str | None = None
    author: str = ""
    at: datetime | None = None
    nudge: float = 0.0  # how far verdicts on similar moments move it up the queue
    reason: str = ""
    opinion: Opinion = Opinion.NONE
    best_time: float | None = None  # when its box shows it best, if a search has said so
    trail: TimedBoxes = ()  # where its box goes, likewise

    @property
    def is_hit(self) -> bool:
        """Whether a search offers it, and nobody has saved it as a bookmark."""
        return self.kind is MarkKind.BOOKMARK and self.at is None

    @property
    def recording(self) -> str:
        return self.parts[0].recording

    @property
    def start(self) -> float:
        return self.parts[0].span.start

    @property
    def length(self) -> float:
        return sum(part.span.length for part in self.parts)

    @property
    def rank(self) -> float:
        """Its place in the queue by score, highest first. Bookmarks come last."""
        if self.kind is MarkKind.BOOKMARK:
            return -np.inf
        return (1.0 if self.score is None else self.score) + self.nudge


def places(parts: Iterable[Part]) -> tuple[Place, ...]:
    return tuple(Place(part.recording, part.span) for part in parts)


def mark_item(mark: Mark) -> Item:
    details = mark.score, mark.box, mark.note, mark.link, mark.author, mark.at
    return Item(mark.id, mark.kind, mark.topic, places(mark.parts), *details, opinion=mark.opinion)


def flag_item(source: Source, topic: str, flag: Flag, reason: str = "") -> Item:
    """Its key follows from its place, so that two windows give one flag the same key."""
    key = f"{topic}/{source.recording.reading}/{round(flag.start * 1000)}"
    parts = (Place(source.id, flag.span),)
    item = Item(key, MarkKind.UNREVIEWED, topic, parts, flag.score, flag.box, reason=reason)
    return item._replace(opinion=source.opinion_on(topic, flag.span))


def lane_events(lane: Lane) -> Iterator[tuple[Source, CameraEvent]]:
    """Blindness that carries on from the camera's last file is no new event."""
    sources = [slot.source for slot in lane.slots]
    for before, source in zip([None, *sources], sources, strict=False):
        for event in source.camera_events:
            if not (event.start == 0 and before and ends_blind(before.coverage)):
                yield source, event


def camera_items(lane: Lane, judged: Mapping[str, Sequence[Span]]) -> Iterator[Item]:
    """The open moments at which a lane's camera goes blind or is turned away."""
    for source, event in lane_events(lane):
        if not any(map(event.is_within, judged.get(source.id, ()))):
            key = f"{TOPIC}/{source.recording.reading}/{round(event.start * 1000)}"
            parts = (Place(source.id, event.moment),)
            yield Item(key, MarkKind.UNREVIEWED, TOPIC, parts, reason=event.label)


def answered(marks: Iterable[Mark], topic: str) -> dict[str, list[Span]]:
    """For each recording, the stretches in which a mark hides the flags of a topic."""
    spans: dict[str, list[Span]] = {}
    for mark in marks:
        if mark.topic == topic:
            for part in (*mark.parts, *mark.flagged):
                spans.setdefault(part.recording, []).append(part.span)
    return spans


def open_flags(windows: Scores, scoring: Scoring, judged: Sequence[Span]) -> Iterator[Flag]:
    """The flags, less what is judged. A verdict on part of a flag leaves the rest to be judged."""
    judged = merge(judged)
    flags_on = partial(
        find_flags, threshold=scoring.threshold_in_use, join_seconds=scoring.topic.join_seconds
    )
    starts, ends = [span.start for span in judged], [span.end for span in judged]
    for flag in flags_on(windows):
        if not (over := judged[bisect_right(ends, flag.start) : bisect_left(starts, flag.end)]):
            yield flag
            continue
        for rest in subtract([flag.span], over):
            if rest.length > FRINGE_SECONDS:
                for piece in flags_on(windows[centred_in(windows.spans, [rest])]):
                    start, end = max(piece.start, rest.start), min(piece.end, rest.end)
                    yield piece._replace(start=start, end=end)


def joined(lane: Lane, flags: Mapping[str, Sequence[Item]], join_seconds: float) -> list[Item]:
    """A lane's flags. Where one runs on into the next file, its two halves are joined."""
    items: list[Item] = []
    last = None
    for slot in lane.slots:
        if here := flags[slot.source.id]:
            if last and abs(gap := last.gap_to(slot)) <= join_seconds:
                lull = last.source.duration - items[-1].parts[-1].span.end + gap + here[0].start
                if lull <= join_seconds:
                    here = [_join(items.pop(), last.source.duration, here[0]), *here[1:]]
            items += here
            last = slot
    return items


def best_moments(candidates: Mapping[str, Scores], count: int) -> Iterator[tuple[str, Flag]]:
    """The highest rows across recordings, best first, and no two close together."""
    names, tables = list(candidates), list(candidates.values())
    values = np.concatenate([[], *(table.values for table in tables)])
    firsts = np.cumsum([0, *map(len, tables)])
    taken: list[Place] = []
    most = min(len(values), _ROWS_IN_A_MOMENT * count)
    best = np.sort(np.argpartition(-values, most - 1)[:most])
    for row in best[np.argsort(-values[best], kind="stable")]:
        if len(taken) == count:
            return
        owner = int(np.searchsorted(firsts, row, side="right")) - 1
        table, local = tables[owner], row - firsts[owner]
        place = Place(names[owner], Span(*table.spans[local].tolist()))
        if not any(_close(place, other) for other in taken):
            taken.append(place)
            box = Box(*table.boxes[local].tolist())
            yield place.recording, Flag(*place.span, float(values[row]), box)


def windows_in(windows: np.ndarray, span: Span) -> np.ndarray:
    """Which windows stand for a stretch. For one too short to hold a middle, any that it meets."""
    inside = centred_in(windows, [span])
    return inside if inside.any() else (windows[:, 0] < span.end) & (windows[:, 1] > span.start)


def _close(one: Place, other: Place) -> bool:
    return one.recording == other.recording and abs(one.span.start - other.span.start) < MOMENT_GAP


def _join(first: Item, duration: float, second: Item) -> Item:
    *before, end = first.parts
    [start] = second.parts
    seam = (
        Place(end.recording, Span(end.span.start, duration)),
        Place(start.recording, Span(0.0, start.span.end)),
    )
    opinion = max(first.opinion, second.opinion, key=list(Opinion).index)
    return first._replace(
        parts=(*before, *seam), score=max(first.rank, second.rank), opinion=opinion
    )
