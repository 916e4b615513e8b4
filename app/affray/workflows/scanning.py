"""Scanning a case. Each chunk is saved as it arrives, so a scan resumes and is never repeated."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from affray.case import intake, models
from affray.case.records import Details, Presence, Recording
from affray.case.scans import scan_key
from affray.core.errors import AffrayError, Cancelled
from affray.core.progress import Progress, part, silent
from affray.detect.violence import versions
from affray.detect.violence.model import Model
from affray.footage.index import Index
from affray.review.session import Review
from affray.review.sources import Source
from affray.scan.events import Analysed, Event, Finished, Hashed, Indexed, Job
from affray.scan.findings import BatchResult, RecordingResult
from affray.scan.pool import Pool
from affray.scan.scanner import Scanner

_REST = 0.1  # seconds between looks for new work
_PLAN_EVERY = 0.5
_CHECK_EVERY = 5.0  # for files that have gone, changed or come back


class Status(NamedTuple):
    busy: bool = False
    done: float = 1.0
    seconds_left: float | None = None
    step: str = ""


class _Ticket(NamedTuple):
    """One attempt at a recording. It is tried again only when one of these differs."""

    recording: str
    scan: str
    path: Path


class Scanning:
    """One thread calls `run`. Any other may set `paused`, call `focus` and read `state`."""

    def __init__(self, review: Review, pool: Pool | None = None) -> None:
        self.paused = False
        self.state = Status()
        self._review, self._case, self._pool = review, review.case, pool
        self._playhead = "", 0.0
        self._queued: dict[_Ticket, Source] = {}  # each as it was when queued
        self._tried: set[_Ticket] = set()
        self._checked = time.monotonic()

    def focus(self, recording: str, time: float) -> None:
        """Scan from here next."""
        self._playhead = recording, time

    def run(self, progress: Progress = silent, *, stay: bool = False) -> None:
        """Scan all that can be. With `stay`, wait for more until `progress` cancels."""
        self._tried.clear()
        try:
            while True:
                self._queued = {}
                if self._wanted() or self._unscored():
                    self._scan(models.model_of(self._case), progress)
                elif not stay:
                    return
                else:
                    self._rest(progress)
        except Cancelled:
            self._log_cancel()
            raise
        finally:
            self.state = Status()

    def _log_cancel(self) -> None:
        """What it did scan stays in the case, so the log has to name the model."""
        unfinished = [it.recording for it, source in self._queued.items() if not source.finished]
        if unfinished:
            method = _method(self._case.records.details)
            self._case.log("scan cancelled", unfinished=unfinished, **method)

    def _rest(self, progress: Progress) -> None:
        self._report(progress, Status())
        records, until = self._case.records, self._checked + _CHECK_EVERY
        while self._case.records is records and time.monotonic() < until:
            time.sleep(_REST)
            progress(1.0, "")

    def _scan(self, model: Model, progress: Progress) -> None:
        """Work until the queue is empty, or the case asks for another way of scanning."""
        thorough = self._case.records.details.thorough
        self._rescore(model, progress)
        method, planned = (model.sha256, thorough), 0.0
        with Scanner(model.extractor, thorough=thorough, look_ahead=True, pool=self._pool) as work:
            while True:
                if not work.busy or time.monotonic() > planned + _PLAN_EVERY:
                    wanted, details = self._wanted(), self._review.board.details
                    if not wanted or (details.model_sha256, details.thorough) != method:
                        return
                    self._plan(work, wanted)
                    planned = time.monotonic()
                self._steer(work, progress)
                for event in work.poll(_REST):
                    if event.key in self._queued:
                        self._keep(event, work, model)

    def _wanted(self) -> dict[_Ticket, Source]:
        """The recordings with work left, in the order of the timeline."""
        if time.monotonic() > self._checked + _CHECK_EVERY:
            intake.check_all(self._case)
            self._checked = time.monotonic()
        board = self._review.refresh()
        under_way = {ticket.recording for ticket in self._queued}
        due = {
            _Ticket(source.id, scan_key(source.recording, board.details), source.path): source
            for source, _, _ in board.timeline.slots.values()
            if _is_due(source, source.id in under_way)
        }
        self._tried &= due.keys()  # so a drive that comes back is tried again
        return {ticket: source for ticket, source in due.items() if ticket not in self._tried}

    def _plan(self, work: Scanner, wanted: dict[_Ticket, Source]) -> None:
        for ticket in self._queued.keys() - wanted.keys():
            work.remove(ticket)
            del self._queued[ticket]
        for ticket, source in wanted.items():
            if ticket not in self._queued:
                self._queued[ticket] = source
                work.add(ticket, self._job(source))

    def _job(self, source: Source) -> Job:
        recording = source.recording
        digest = None if intake.needs_hash(recording) else recording.sha256
        stored = partial(self._stored_index, recording) if recording.facts else None
        return Job(recording.path, recording.overrides, digest, stored, source.result.chunks)

    def _stored_index(self, recording: Recording) -> Index | None:
        """Hashing may have shown meanwhile that a file which was touched is still the same."""
        latest = self._case.records.recordings.get(recording.id, recording)
        return self._case.scans.index(replace(recording, identity=latest.identity))

    def _steer(self, work: Scanner, progress: Progress) -> None:
        recording, playhead = self._playhead
        work.focus(next((it for it in self._queued if it.recording == recording), None), playhead)
        work.paused = self.paused
        step = f"Scanning {work.current.path.name}" if work.current else "Scanning"
        self._report(progress, Status(True, work.share, work.seconds_left, step))

    def _keep(self, event: Event, work: Scanner, model: Model) -> None:
        ticket = event.key
        assert isinstance(ticket, _Ticket)
        recording = self._queued[ticket].recording
        match event:
            case Hashed(_, digest):
                if not self._accept_hash(recording, digest):
                    work.remove(ticket)
                    self._finish(ticket, "The file has changed or gone.")
            case Indexed(_, index):
                self._case.keep_index(recording, index)
            case Analysed(_, number, (samples, coverage)):
                self._case.scans.save_chunk(ticket.scan, number, coverage, samples)
                scores = {number: model.score(samples)}
                self._case.scans.save_scores(model.sha256, ticket.scan, scores)
            case Finished(_, problem):
                self._finish(ticket, problem)

    def _accept_hash(self, recording: Recording, digest: str) -> bool:
        try:
            file = intake.File.at(recording.path)
            return intake.hashed(self._case, recording, file, digest).presence is Presence.PRESENT
        except AffrayError:  # the file has gone, or has left the case
            return False

    def _finish(self, ticket: _Ticket, problem: str | None) -> None:
        only_hashed = self._queued.pop(ticket).finished
        self._tried.add(ticket)
        if only_hashed:
            return
        if problem:
            intake.check_all(self._case)
        with self._case.change() as change:
            recording = change.before.recordings.get(ticket.recording)
            if recording and (problem is None or problem != recording.failure):
                hazard = problem is not None and recording.presence is Presence.PRESENT
                change.update(recording, failure=problem, hazard=hazard)
                change.log(
                    "scan stopped" if problem else "scan",
                    recording=recording.id,
                    sha256=recording.sha256,
                    problem=problem,
                    **_method(change.before.details),
                )

    def _unscored(self) -> dict[str, set[int]]:
        """For each scan, the chunks whose vectors the case's model has yet to score."""
        board, unscored = self._review.refresh(), {}
        for source in board.sources.values():
            if source.unanalysed:
                scan = scan_key(source.recording, board.details)
                if numbers := self._case.scans.chunks(scan) - source.result.chunks:
                    unscored[scan] = numbers
        return unscored

    def _rescore(self, model: Model, progress: Progress) -> None:
        """A new classifier needs no decoding, nor even the footage."""
        scans, unscored = self._case.scans, self._unscored()
        for done, (scan, numbers) in enumerate(unscored.items()):
            self._report(progress, Status(True, done / len(unscored), None, "Scoring again"))
            scores = {number: model.score(scans.chunk(scan, number)) for number in numbers}
            scans.save_scores(model.sha256, scan, scores)

    def _report(self, progress: Progress, status: Status) -> None:
        self.state = status
        progress(status.done, status.step)


def use_model(review: Review, path: Path) -> None:
    """Have the case scored by another model from now on. Its verdicts stay."""
    models.choose(review.case, path)


def scan_into(
    folder: Path,
    paths: Sequence[Path],
    *,
    model_path: Path | None = None,
    threshold: float | None = None,
    thorough: bool = False,
    pool: Pool | None = None,
    progress: Progress = silent,
) -> BatchResult:
    """Add files to a case, scan all of it, and give the findings for those files."""
    with Review(folder) as review:
        model = models.choose(review.case, model_path or versions.active_model_path())
        if threshold is not None:
            review.settings.set_threshold(threshold)
        if thorough:
            review.settings.set_thorough(True)
        added = review.add(paths, part(progress, 0.0, 0.02))
        Scanning(review, pool).run(part(progress, 0.02, 1.0))
        board = review.refresh()
    findings = [_findings(path, board.sources[key]) for path, key in added.recordings.items()]
    findings += [RecordingResult(path, None, problem) for path, problem in added.refused.items()]
    return BatchResult(model, board.threshold, findings)


def _method(details: Details) -> dict[str, object]:
    name = details.model.name if details.model else None
    return {"model": name, "model_sha256": details.model_sha256, "thorough": details.thorough}


def _is_due(source: Source, under_way: bool) -> bool:
    present = source.recording.presence is Presence.PRESENT
    return (present and (under_way or not source.finished)) or intake.needs_hash(source.recording)


def _findings(path: Path, source: Source) -> RecordingResult:
    if (facts := source.recording.facts) is None:
        return RecordingResult(path, source.recording.sha256, source.problem)
    return RecordingResult(
        path=path,
        sha256=source.recording.sha256,
        problem=source.problem,
        duration=facts.duration,
        size=facts.size,
        clock=facts.clock,
        warnings=source.warnings,
        coverage=source.coverage,
        curve=source.curve,
    )
