"""From a board to the rows and timelines of a report."""

import json
import platform
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from affray.case import audit
from affray.case.records import Mark, MarkKind, Presence, Scoring
from affray.core.coverage import State
from affray.core.span import Span, merge
from affray.core.timecode import format_time
from affray.export.dossier import (
    CameraRow,
    CaseRow,
    CoverageRow,
    Dossier,
    FindingRow,
    FlagRow,
    LeftOutRow,
    SourceRow,
    TopicRow,
    Where,
)
from affray.export.exhibit import stamp
from affray.export.report import Strip
from affray.footage.writer import FFMPEG
from affray.review.board import Board
from affray.review.lanes import Lane
from affray.review.sources import Source

TICKS = 5
FINEST = 1 / 1000  # of a timeline: bars that lie closer are drawn as one
_LIBRARIES = ("av", "opencv-python-headless", "numpy", "typst")


class ReportTables:
    """Labels a board's sources and findings in order of time, and writes their rows."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._sources = {key: f"S{number}" for number, key in enumerate(board.timeline.slots, 1)}
        marks, counts = board.inputs.records.marks, Counter[MarkKind]()
        self.marks: dict[str, Mark] = {}  # by label
        for item in board.queue("time", kinds=set(MarkKind) - {MarkKind.UNREVIEWED}):
            counts[item.kind] += 1
            label = f"{item.kind.label.capitalize()} {counts[item.kind]}"
            self.marks[label] = marks[item.key]

    def dossier(self, log: Sequence[audit.Entry], hashed: set[str], *, redacted: bool) -> Dossier:
        """`hashed` are the recordings whose every byte has just been checked."""
        board = self._board
        sources = [board.sources[key] for key in self._sources]
        return Dossier(
            case=self._case(log, redacted),
            topics=[_topic(scoring) for scoring in board.scorings.values()],
            incidents=self._findings(MarkKind.INCIDENT),
            bookmarks=self._findings(MarkKind.BOOKMARK),
            other_verdicts=self._findings(MarkKind.UNSURE) + self._findings(MarkKind.FALSE_ALARM),
            unreviewed_flags=[
                FlagRow(
                    label=f"Flag {number}",
                    **self.where(*place),
                    score=item.score or 0.0,
                    topic=item.topic,
                )
                for number, item in enumerate(board.queue("score", kinds=[MarkKind.UNREVIEWED]), 1)
                for place in item.parts
            ],
            sources=[self._source(source, source.id in hashed) for source in sources],
            left_out=[
                *(LeftOutRow(str(path), problem) for path, problem in board.left_out.refused),
                *(LeftOutRow(str(path), None) for path in board.left_out.skipped),
            ],
            cameras=[_camera(lane) for lane in board.timeline.lanes.values()],
            coverage=[
                CoverageRow(
                    **self.where(source.id, stretch.span),
                    state=stretch.state,
                    topic=topic,
                    cause=stretch.cause,
                    reason=stretch.cause.label if stretch.cause else None,
                )
                for topic in board.scorings
                for source in sources
                for stretch in source.coverages[topic]
            ],
            watched=[Where(**self.where(it.id, span)) for it in sources for span in it.watched],
        )

    def where(self, recording: str, span: Span) -> dict[str, Any]:
        """The fields of a `Where`."""
        source = self._board.sources[recording]
        clock = source.clock
        return {
            "camera": source.camera.name,
            "source": self._sources[recording],
            "file": source.path.name,
            "start": round(span.start, 6),
            "end": round(span.end, 6),
            "clock_start": stamp(clock.corrected(span.start)) if clock else None,
            # The end itself may belong to the clock's next piece.
            "clock_end": stamp(clock.corrected(span.end - 1e-6)) if clock else None,
        }

    def strips(self) -> list[Strip]:
        return [self._strip(lane) for lane in self._board.timeline.lanes.values()]

    def _case(self, log: Sequence[audit.Entry], redacted: bool) -> CaseRow:
        details, first = self._board.details, _topic(self._board.scorings[self._board.first_topic])
        software = [f"Affray {version('affray')}", f"Python {platform.python_version()}"]
        software += [f"FFmpeg {FFMPEG}", *(f"{name} {version(name)}" for name in _LIBRARIES)]
        return CaseRow(
            title=details.title,
            reference=details.reference,
            reviewer=details.reviewer,
            notes=details.notes,
            written=audit.now().isoformat(" ", "seconds"),
            redacted=redacted,
            threshold=first.threshold,
            thorough=details.thorough,
            model=first.model,
            model_sha256=first.model_sha256,
            model_threshold=first.model_threshold,
            expected_misses=first.expected_misses,
            software=", ".join(software),
            log_entries=len(log),
            log_hash=log[-1].hash if log else audit.START,
            log_broken_at=audit.first_break(log),
        )

    def _findings(self, kind: MarkKind) -> list[FindingRow]:
        views = defaultdict(list)
        for label, mark in self.marks.items():
            if mark.link:
                views[mark.link].append(label)
        return [
            FindingRow(
                label=label,
                **self.where(part.recording, part.span),
                kind=kind,
                first_frame=part.frames[0],
                last_frame=part.frames[-1],
                note=mark.note,
                author=mark.author,
                decided=mark.at.isoformat(" ", "seconds"),
                flag_score=mark.score,
                same_event_as=", ".join(it for it in views.get(mark.link or "", ()) if it != label),
                source_sha256=self._board.sources[part.recording].recording.sha256,
                topic=mark.topic or None,
            )
            for label, mark in self.marks.items()
            if mark.kind is kind
            for part in mark.parts
        ]

    def _source(self, source: Source, hashed: bool) -> SourceRow:
        recording, facts, clock = source.recording, source.recording.facts, source.clock
        missing = recording.presence is Presence.MISSING
        return SourceRow(
            source=self._sources[source.id],
            camera=source.camera.name,
            file=source.path.name,
            path=str(source.path),
            bytes=recording.identity.size,
            sha256=recording.sha256,
            check="missing" if missing else "hashed again" if hashed else "size and date",
            status=source.status,
            problem=source.problem,
            warnings=" ".join(source.warnings),
            format=f"{facts.format}, {facts.rate:.4g} frames a second" if facts else None,
            timing=facts.timing if facts else None,
            overrides=_overrides(asdict(recording.overrides)),
            duration=source.duration,
            recorder_clock=stamp(clock.recorder(0.0)) if clock else None,
            corrected_clock=stamp(clock.corrected(0.0)) if clock else None,
            clock_origin=clock.origin if clock else None,
            clock_error=source.camera.clock_error,
            analysed=round(source.seconds(State.ANALYSED), 3),
            idle=round(source.seconds(State.IDLE), 3),
            unjudged=round(source.unjudged, 3),
            watched=round(sum(span.length for span in source.watched), 3),
        )

    def _strip(self, lane: Lane) -> Strip:
        first = min(slot.span.start for slot in lane.slots)
        length = max(slot.span.end for slot in lane.slots) - first or 1.0
        offsets = {slot.source.id: slot.offset - first for slot in lane.slots}

        def placed(recording: str, span: Span) -> Span:
            return Span(*((offsets[recording] + time) / length for time in span))

        bars: dict[str, list[Span]] = defaultdict(list)
        for source in (slot.source for slot in lane.slots):
            for stretch in source.coverage:
                bars[stretch.state].append(placed(source.id, stretch.span))
            bars["watched"] += [placed(source.id, span) for span in source.watched]
            for item in self._board.by_recording.get(source.id, ()):
                bars[item.kind] += [placed(*it) for it in item.parts if it.recording == source.id]
        numbers = [
            (placed(mark.parts[0].recording, mark.parts[0].span).start, label.split()[-1])
            for label, mark in self.marks.items()
            if mark.kind is MarkKind.INCIDENT and mark.parts[0].recording in offsets
        ]
        ticks = [self._tick(lane, first, length * step / (TICKS - 1)) for step in range(TICKS)]
        merged = {kind: merge(spans, FINEST) for kind, spans in bars.items()}
        return Strip(lane.camera.name, ticks, merged, numbers)

    def _tick(self, lane: Lane, first: float, elapsed: float) -> str:
        """The corrected clock by the last recording to have started, or else the time elapsed."""
        read = [slot for slot in lane.slots if slot.source.duration] or lane.slots
        started = [slot for slot in read if slot.offset <= first + elapsed] or read[:1]
        if not (clock := started[-1].clock):
            return format_time(elapsed, millis=False)
        return clock.corrected(first + elapsed - started[-1].offset).strftime("%H:%M:%S\n%Y-%m-%d")


def _topic(scoring: Scoring) -> TopicRow:
    topic, model = scoring.topic, scoring.model
    return TopicRow(
        topic=topic.id,
        noun=topic.noun,
        events=topic.events,
        caveat=topic.caveat,
        threshold=scoring.threshold_in_use,
        model=model.name if model else None,
        model_sha256=model.sha256 if model else None,
        model_threshold=model.threshold if model else None,
        expected_misses=round(1 - model.recall, 4) if model and model.recall else None,
    )


def _camera(lane: Lane) -> CameraRow:
    camera = lane.camera
    zones = json.dumps([zone._asdict() for zone in camera.zones])
    return CameraRow(
        camera.name, camera.clock_error, camera.clock_reference, camera.time_zone, zones
    )


def _overrides(overrides: Mapping[str, float | None]) -> str:
    words = {"aspect": "shape {:.4g}:1", "rotation": "turned {}°", "rate": "{:g} frames a second"}
    return ", ".join(words[key].format(it) for key, it in overrides.items() if it is not None)
