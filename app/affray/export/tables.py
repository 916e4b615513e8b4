"""From a board to the rows of a report."""

import json
import platform
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import version
from typing import Any, NamedTuple

from affray.case import audit
from affray.case.records import Camera, Mark, MarkKind
from affray.core.coverage import State, Stretch
from affray.core.span import Span
from affray.export.dossier import (
    AlterationRow,
    CameraEventRow,
    CameraRow,
    CaseRow,
    CoverageRow,
    Dossier,
    FindingRow,
    FlagRow,
    LeftOutRow,
    SequenceRow,
    SourceRow,
    TopicRow,
    Where,
)
from affray.export.exhibit import stamp
from affray.export.privacy import Privacy
from affray.export.searches import search_rows
from affray.footage.writer import FFMPEG
from affray.review.board import Board
from affray.review.caveats import had_second_opinion, measured_misses, misses_in_words
from affray.review.continuity import names_given, seizure_of
from affray.review.items import lane_events
from affray.review.sequence import sequence_of
from affray.review.sources import Source
from affray.review.tampering import TOPIC, CameraEvent

_LIBRARIES = ("av", "opencv-python-headless", "numpy", "typst")
_SELF_PLAYING = ".exe"  # many recorders export footage inside its own player


class MarkLabel(NamedTuple):
    """Linked marks of one kind are views of one finding, and share its label."""

    label: str
    view: int
    views: int


def labelled_marks(board: Board) -> dict[MarkLabel, Mark]:
    """Numbered in order of time."""
    findings = defaultdict(list)
    for item in board.queue("time", kinds=set(MarkKind) - {MarkKind.UNREVIEWED}):
        findings[item.kind, item.link or item.key].append(board.inputs.records.marks[item.key])
    labelled: dict[MarkLabel, Mark] = {}
    counts = Counter[MarkKind]()
    for (kind, _), marks in findings.items():
        counts[kind] += 1
        label = f"{kind.label.capitalize()} {counts[kind]}"
        labelled |= {MarkLabel(label, view, len(marks)): it for view, it in enumerate(marks, 1)}
    return labelled


def source_labels(board: Board) -> dict[str, str]:
    """By recording id."""
    return {key: f"S{number}" for number, key in enumerate(board.timeline.slots, 1)}


class ReportTables:
    """Labels a board's sources and findings in order of time, and writes their rows."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._sources = source_labels(board)
        self.marks = labelled_marks(board)

    def dossier(
        self,
        log: Sequence[audit.Entry],
        hashed: set[str],
        alterations: Sequence[str],
        *,
        redacted: bool,
    ) -> Dossier:
        """`hashed` are the recordings whose every byte has just been checked."""
        board, names = self._board, names_given(log)
        sources = [board.sources[key] for key in self._sources]
        waiting = board.queue("score", kinds=[MarkKind.UNREVIEWED])
        flags = [item for item in waiting if item.topic in board.scorings]
        outages = {
            source.id: [Stretch(*span, State.NOT_RECORDED)]
            for lane in board.timeline.lanes.values()
            for source, span in lane.outages()
        }
        return Dossier(
            case=self._case(log, redacted),
            topics=[_topic(board, topic) for topic in board.scorings],
            sequence=self._sequence(),
            incidents=self._findings(MarkKind.INCIDENT, names),
            bookmarks=self._findings(MarkKind.BOOKMARK, names),
            other_verdicts=self._findings(MarkKind.UNSURE, names)
            + self._findings(MarkKind.FALSE_ALARM, names),
            unreviewed_flags=[
                FlagRow(
                    label=f"Flag {number}",
                    **self.where(*place),
                    score=item.score or 0.0,
                    topic=item.topic,
                    second_opinion=item.opinion,
                )
                for number, item in enumerate(flags, 1)
                for place in item.parts
            ],
            camera_events=[
                self._camera_event(source, event)
                for lane in board.timeline.lanes.values()
                for source, event in lane_events(lane)
            ],
            sources=[self._source(source, source.id in hashed) for source in sources],
            left_out=[
                *(LeftOutRow(str(path), why, True) for path, why in board.left_out.refused),
                *(
                    LeftOutRow(str(path), None, path.suffix.lower() == _SELF_PLAYING)
                    for path in board.left_out.skipped
                ),
            ],
            cameras=[_camera(camera) for camera in board.timeline.cameras],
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
                for stretch in (*source.coverages[topic], *outages.get(source.id, ()))
            ],
            watched=[Where(**self.where(it.id, span)) for it in sources for span in it.watched],
            searches=search_rows(board, self._sources),
            alterations=[AlterationRow(problem) for problem in alterations],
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
            "clock_error": clock.error if clock else None,
        }

    def _case(self, log: Sequence[audit.Entry], redacted: bool) -> CaseRow:
        details, first = self._board.details, _topic(self._board, self._board.first_topic)
        software = [f"Affray {version('affray')}", f"Python {platform.python_version()}"]
        software += [f"FFmpeg {FFMPEG}", *(f"{name} {version(name)}" for name in _LIBRARIES)]
        return CaseRow(
            title=details.title,
            reference=details.reference,
            reviewer=details.reviewer,
            notes=details.notes,
            written=audit.now().isoformat(" ", "seconds"),
            redacted=redacted,
            statement=details.statement,
            reviewer_named=Privacy(log).name(details.reviewer) == details.reviewer,
            threshold=first.threshold,
            thorough=details.thorough,
            model=first.model,
            model_sha256=first.model_sha256,
            model_threshold=first.model_threshold,
            expected_misses=first.expected_misses,
            software=", ".join(software),
            log_entries=len(log),
            log_hash=audit.last_hash(log),
            log_broken_at=audit.first_break(log),
            full_log_hash=audit.last_hash(log),
            shared_log_hash=audit.last_hash(Privacy(log).log(log)),
        )

    def _sequence(self) -> list[SequenceRow]:
        labels = {mark.id: label for label, mark in self.marks.items()}
        return [
            SequenceRow(
                label=labels[mark.id].label,
                **self.where(part.recording, part.span),
                event=number,
                view=labels[mark.id].view,
                first_frame=part.first,
                last_frame=part.stop - 1,
                note=event.words,
                chosen_frames=" ".join(
                    str(it.first) for it in mark.pictures_within if it.recording == part.recording
                ),
                slow_repeat=event.slow_repeat,
            )
            for number, event in enumerate(sequence_of(self._board), 1)
            for mark in event.views
            for part in mark.parts
        ]

    def _findings(self, kind: MarkKind, names: Mapping[str, str]) -> list[FindingRow]:
        linked = defaultdict(list)
        for (label, view, _), mark in self.marks.items():
            if mark.link and view == 1:
                linked[mark.link].append(label)
        return [
            FindingRow(
                label=label,
                **self.where(part.recording, part.span),
                kind=kind,
                first_frame=part.first,
                last_frame=part.stop - 1,
                note=mark.note,
                author=names.get(mark.author, mark.author),
                decided=mark.at.isoformat(" ", "seconds"),
                flag_score=mark.score,
                second_opinion=mark.opinion,
                same_event_as=", ".join(
                    it for it in linked.get(mark.link or "", ()) if it != label
                ),
                source_sha256=self._board.sources[part.recording].recording.sha256,
                topic=mark.topic or None,
                view=view,
                recorder_start=stamp(clock.recorder(part.span.start)) if clock else None,
            )
            for (label, view, _), mark in self.marks.items()
            if mark.kind is kind
            for part in mark.parts
            for clock in [self._board.sources[part.recording].clock]
        ]

    def _camera_event(self, source: Source, event: CameraEvent) -> CameraEventRow:
        verdicts = (
            mark.kind
            for item in self._board.by_recording.get(source.id, ())
            if item.topic == TOPIC and (mark := self._board.inputs.records.marks.get(item.key))
            for part in (*mark.parts, *mark.flagged)
            if part.recording == source.id and event.is_within(part.span)
        )
        return CameraEventRow(
            **self.where(source.id, event.span),
            kind=event.kind,
            cause=event.cause,
            reason=event.label,
            verdict=next(verdicts, MarkKind.UNREVIEWED),
        )

    def _source(self, source: Source, hashed: bool) -> SourceRow:
        recording, facts, clock = source.recording, source.recording.facts, source.clock
        successor = self._sources.get(self._board.inputs.records.replaced.get(source.id, ""))
        seizure = seizure_of(self._board.inputs.records, recording)
        check = "hashed again" if hashed else "size and date"
        if source.lost:
            check = "replaced" if successor else "missing"
        return SourceRow(
            source=self._sources[source.id],
            camera=source.camera.name,
            file=source.path.name,
            path=str(source.path),
            bytes=recording.identity.size,
            sha256=recording.sha256,
            check=check,
            status=source.status,
            problem=f"The file changed after intake, and was added again as {successor}."
            if successor
            else source.problem,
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
            replaced_by=successor,
            exhibit_number=seizure.exhibit_number,
            seized_from=seizure.seized_from,
            seized_by=seizure.seized_by,
            seized_at=seizure.seized_at,
        )


def _topic(board: Board, key: str) -> TopicRow:
    scoring, misses = board.scorings[key], measured_misses(board, key)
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
        expected_misses=round(misses.highest, 4) if misses else None,
        fewest_misses=round(misses.lowest, 4) if misses else None,
        misses_in_words=misses_in_words(board, key),
        second_opinion=had_second_opinion(board, key),
    )


def _camera(camera: Camera) -> CameraRow:
    zones = json.dumps([zone._asdict() for zone in camera.zones])
    return CameraRow(
        camera.name, camera.clock_error, camera.clock_reference, camera.time_zone, zones
    )


def _overrides(overrides: Mapping[str, float | None]) -> str:
    words = {"aspect": "shape {:.4g}:1", "rotation": "turned {}°", "rate": "{:g} frames a second"}
    return ", ".join(words[key].format(it) for key, it in overrides.items() if it is not None)
