"""The whole case at one moment, ready to draw: recordings, lanes and the queue."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from affray.case.records import Details, LeftOut, MarkKind, Scoring, Watched
from affray.case.scans import NOTHING, Results, scan_name
from affray.case.store import Records
from affray.core.flags import centred_in
from affray.core.span import Span
from affray.review import tampering
from affray.review.items import (
    Item,
    answered,
    best_moments,
    camera_items,
    flag_item,
    joined,
    mark_item,
    open_flags,
)
from affray.review.lanes import Timeline
from affray.review.sources import Source

Order = Literal["score", "time"]


class Nudge(NamedTuple):
    """How far verdicts on similar moments move a flag up the queue, and why."""

    amount: float
    reason: str


class Inputs(NamedTuple):
    """What a board is made from. Each part is replaced when it changes, and never edited."""

    records: Records
    results: Results
    nudges: Mapping[str, Nudge]


class _Flags(NamedTuple):
    """One recording's open flags of one topic, and what they were found from."""

    basis: tuple[Source, Scoring, list[Span]]
    items: list[Item]


@dataclass(frozen=True, eq=False)
class Board:
    """It never changes and never touches the disk, so any thread may read it at any time."""

    inputs: Inputs
    sources: dict[str, Source]  # by recording id
    timeline: Timeline
    items: dict[str, Item]  # by key
    by_recording: dict[str, list[Item]]
    left: int  # the flags that await a verdict
    _flags: dict[str, dict[str, _Flags]]  # by topic, then by recording

    @property
    def details(self) -> Details:
        return self.inputs.records.details

    @property
    def left_out(self) -> LeftOut:
        return self.inputs.records.left_out

    @property
    def unread(self) -> int:
        """How many files may hold footage, and have not been read at all."""
        sources = self.sources.values()
        return sum(it.recording.facts is None for it in sources) + len(self.left_out.refused)

    @property
    def scorings(self) -> Mapping[str, Scoring]:
        return self.inputs.records.scorings

    @property
    def first_topic(self) -> str:
        return self.inputs.records.first_topic

    def queue(
        self,
        order: Order = "score",
        camera: str | None = None,
        kinds: Collection[MarkKind] = tuple(MarkKind),
        topic: str | None = None,
    ) -> list[Item]:
        wanted, slots = set(kinds), self.timeline.slots
        items = [item for item in self.items.values() if item.kind in wanted]
        if topic:
            items = [item for item in items if item.topic == topic]
        if camera:
            items = [item for item in items if self.sources[item.recording].camera.id == camera]
        if order == "score":
            return sorted(items, key=lambda item: -item.rank)
        return sorted(items, key=lambda item: slots[item.recording].offset + item.start)

    def views(self, item: Item) -> list[Item]:
        """The item, and any that are linked to it as other views of one incident."""
        if item.link is None:
            return [item]
        return [other for other in self.items.values() if other.link == item.link]

    def next_likely(self, topic: str, count: int = 20) -> list[Item]:
        """The best-scoring moments that are not flagged and that nobody has judged or watched."""
        unseen = {}
        for key, source in self.sources.items():
            items = [it for it in self.by_recording.get(key, ()) if it.topic in (topic, "")]
            listed = [part for item in items for part in item.parts]
            seen = [*source.watched, *(part.span for part in listed if part.recording == key)]
            near = [Span(span.start - 1.0, span.end + 1.0) for span in seen]
            unseen[key] = source.curves[topic][~centred_in(source.curves[topic].spans, near)]
        return [
            flag_item(self.sources[key], topic, moment, "Not flagged, but among the most likely")
            for key, moment in best_moments(unseen, count)
        ]


def build(inputs: Inputs, last: Board | None = None) -> Board:
    """Whatever has not changed since the `last` board is taken from it."""
    if last and all(new is old for new, old in zip(inputs, last.inputs, strict=True)):
        return last
    records = inputs.records
    sources = _sources(inputs, last.sources if last else {})
    timeline = last.timeline if last and last.sources == sources else Timeline.of(sources.values())
    flags, items = {}, dict[str, Item]()
    for topic, scoring in records.scorings.items():
        earlier = last._flags.get(topic, {}) if last else {}
        flags[topic] = _find_flags(records, scoring, sources, earlier)
        by_source = {key: found.items for key, found in flags[topic].items()}
        for lane in timeline.lanes.values():
            items |= {it.key: it for it in joined(lane, by_source, scoring.topic.join_seconds)}
    judged = answered(records.marks.values(), tampering.TOPIC)
    for lane in timeline.lanes.values():
        items |= {item.key: item for item in camera_items(lane, judged)}
    items |= {key: mark_item(mark) for key, mark in records.marks.items()}
    by_recording: dict[str, list[Item]] = {}
    for key, item in items.items():
        if item.kind is MarkKind.UNREVIEWED and (nudge := inputs.nudges.get(key)):
            item = items[key] = item._replace(nudge=nudge.amount, reason=nudge.reason)
        for part in item.parts:
            by_recording.setdefault(part.recording, []).append(item)
    left = sum(item.kind is MarkKind.UNREVIEWED for item in items.values())
    return Board(inputs, sources, timeline, items, by_recording, left, flags)


def _sources(inputs: Inputs, last: Mapping[str, Source]) -> dict[str, Source]:
    records, sources = inputs.records, {}
    for key, recording in records.recordings.items():
        scan = scan_name(recording, records.details)
        results = {topic: inputs.results.get((topic, scan), NOTHING) for topic in records.scorings}
        camera, viewing = records.cameras[recording.camera], records.of(Watched).get(key)
        parts, old = (recording, camera, results, viewing), last.get(key)
        same = old and parts == (old.recording, old.camera, old.results, old.viewing)
        sources[key] = last[key] if same else Source(*parts)
    return sources


def _find_flags(
    records: Records, scoring: Scoring, sources: Mapping[str, Source], last: Mapping[str, _Flags]
) -> dict[str, _Flags]:
    topic, judged = scoring.id, answered(records.marks.values(), scoring.id)
    flags = {}
    for key, source in sources.items():
        spans = judged.get(key, [])
        basis = source, scoring, spans
        if key in last and last[key].basis == basis:
            flags[key] = last[key]
        else:
            found = open_flags(source.curves[topic], scoring, spans)
            flags[key] = _Flags(basis, [flag_item(source, topic, flag) for flag in found])
    return flags
