"""Scanning a case. Each chunk is saved as it arrives, so a scan resumes and is never repeated."""

import time
from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from affray.case import intake, models
from affray.case.alerts import Arrival, watch_is_running
from affray.case.records import Presence, Recording, Scoring
from affray.case.scans import scan_name
from affray.case.store import Records
from affray.core.errors import AffrayError, Cancelled
from affray.core.pace import Pace
from affray.core.progress import Progress, silent
from affray.detect.traces import TRACES
from affray.footage.index import Index
from affray.networks.catalogue import NETWORKS
from affray.networks.store import is_installed
from affray.review.session import Review
from affray.review.sources import Source
from affray.scan.events import Analysed, Answered, Event, Finished, Hashed, Indexed, Job
from affray.scan.opinions import Question
from affray.scan.pool import Pool
from affray.scan.scanner import Scanner
from affray.workflows.camera_check import check_cameras
from affray.workflows.scoring import Scorer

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
    reader: str


class Scanning:
    """One thread calls `run`. Any other may set `paused`, call `focus` and read `state`.

    A `live` scan is a watch's: the newest file goes first, and the workers wait for the next.
    With `for_search`, no detector runs, and only those recordings are scanned, for their traces.
    """

    def __init__(
        self,
        review: Review,
        pool: Pool | None = None,
        *,
        networks: bool = True,
        live: bool = False,
        for_search: Set[str] = frozenset(),
    ) -> None:
        self._networks, self._live, self._for_search = networks, live, for_search
        self._keeps_traces = bool(for_search) or review.case.folder is not None
        self.paused = False
        self.state = Status()
        self._review, self._case, self._pool = review, review.case, pool
        self._playhead = "", 0.0
        self._queued: dict[_Ticket, Source] = {}  # each as it was when queued
        self._asked: dict[_Ticket, set[tuple[str, int]]] = {}  # unanswered: stage key, chunk
        self._ended: dict[_Ticket, str | None] = {}  # those that wait only for answers; any problem
        self._tried: set[_Ticket] = set()
        self._latest: dict[str, _Ticket] = {}  # by recording
        self._checks = Pace(_CHECK_EVERY)
        self._stays = False
        self._scorers: dict[str, Scorer] = {}  # by topic: those whose models are at hand
        self._scorings: Mapping[str, Scoring] = {}  # as when those were loaded
        self._settings: object = None

    @property
    def under_way(self) -> set[str]:
        """The ids of the recordings in the queue. Only for the thread that calls `run`."""
        return {ticket.recording for ticket in self._queued}

    def focus(self, recording: str, time: float) -> None:
        """Scan from here next."""
        self._playhead = recording, time

    def run(self, progress: Progress = silent, *, stay: bool = False) -> None:
        """Scan all that can be. With `stay`, wait for more until `progress` cancels."""
        self._tried.clear()
        self._stays = stay
        try:
            while True:
                self._queued, self._asked, self._ended = {}, {}, {}
                self._load_scorers()
                if self._live or self._wanted() or self._unscored():
                    self._scan(progress)
                    continue
                check_cameras(self._review)
                if not stay:
                    return
                self._rest(progress)
        except Cancelled:
            self._log_cancel()
            raise
        finally:
            self.state = Status()

    def _log_cancel(self) -> None:
        """The chunks that were scanned stay in the case, so the log names their model."""
        unfinished = [it.recording for it, source in self._queued.items() if not source.finished]
        if unfinished and not self._for_search:
            method = _method(self._case.records)
            self._case.log("scan cancelled", unfinished=unfinished, **method)

    def _rest(self, progress: Progress) -> None:
        self._report(progress, Status())
        records, board = self._case.records, self._review.board
        while self._case.records is records and self._review.board is board:
            if self._checks.due:
                return
            time.sleep(_REST)
            progress(1.0, "")

    def _load_scorers(self) -> None:
        """Where a model is missing, footage is still hashed and indexed, so that it plays."""
        case = self._case
        if self._for_search:
            self._settings = _settings(case.refresh())
            return
        for topic in case.refresh().scorings:
            models.detector_of(case, topic)  # a topic without a model takes the active one
        records = case.refresh()
        found = {topic: models.detector_at_hand(case, topic) for topic in records.scorings}
        self._scorers = {
            topic: Scorer.of(detector, networks=self._networks)
            for topic, detector in found.items()
            if detector
        }
        if _settings(records) != self._settings:
            self._tried.clear()
        self._scorings, self._settings = records.scorings, _settings(records)
        if _settings(case.refresh()) != self._settings:  # another window has just changed them
            self._load_scorers()

    def _scan(self, progress: Progress) -> None:
        """Work until the queue is empty, or the case asks for another way of scanning."""
        self._score_stored(progress)
        stages = [stage for it in self._scorers.values() for stage in it.detector.stages]
        stages += [TRACES] * self._keeps_traces
        thorough, plans = self._case.records.details.thorough, Pace(_PLAN_EVERY)
        kept = self._case.folder is not None  # else nobody sees a result before the end
        ahead, likely = self._stays and not self._live, kept and not self._live
        with Scanner(
            stages, thorough=thorough, look_ahead=ahead, likely_first=likely, pool=self._pool
        ) as work:
            while True:
                if not work.busy or (self._stays and plans.due):
                    with plans.running():
                        wanted = self._wanted()
                        ended = not (wanted or self._live)
                        if ended or _settings(self._case.records) != self._settings:
                            return
                        self._plan(work, wanted)
                self._steer(work, progress)
                for event in work.poll(_REST):
                    if event.key in self._queued:
                        self._keep(event, work)

    def _wanted(self) -> dict[_Ticket, Source]:
        """The recordings with work left, in the order of the timeline."""
        if self._checks.due:
            with self._checks.running():
                intake.check_all(self._case)
        board = self._review.refresh()
        under_way, left = self.under_way, self._left_to_a_watch()
        due = {
            _Ticket(it.id, scan_name(it.recording, board.details), it.path, it.recording.reader): it
            for it, *_ in board.timeline.slots.values()
            if it.id not in left and self._is_due(it, it.id in under_way)
        }
        self._tried &= due.keys()  # so a drive that comes back is tried again
        return {ticket: source for ticket, source in due.items() if ticket not in self._tried}

    def _left_to_a_watch(self) -> set[str]:
        """A window does not scan what a watch on its case is about to."""
        arrivals = self._case.records.of(Arrival).values()
        due = {it.id for it in arrivals if not it.checked} if self._stays else set()
        return due if due and not self._live and watch_is_running(self._case.folder) else set()

    def _plan(self, work: Scanner, wanted: dict[_Ticket, Source]) -> None:
        for ticket in self._queued.keys() - wanted.keys():
            work.remove(ticket)
            self._forget(ticket)
        by_age = sorted(wanted.items(), key=lambda it: it[1].recording.identity.modified)
        for ticket, source in by_age if self._live else wanted.items():
            if ticket not in self._queued:
                self._queued[ticket], self._latest[ticket.recording] = source, ticket
                work.add(ticket, self._job(ticket.scan, source), first=self._live)

    def _job(self, scan: str, source: Source) -> Job:
        recording = source.recording
        digest = None if intake.needs_hash(recording) else recording.sha256
        decodes = bool(self._due_for(source) or self._for_search)
        current = recording.facts and not (recording.read_by_other_code and decodes)
        stored = partial(self._stored_index, recording) if current else None
        keys = {key for scorer in self._due_for(source) for key in scorer.stage_keys}
        done = {key: self._case.scans.chunks(scan, key) for key in keys}
        if decodes and self._keeps_traces:
            # In a detector's scan, no chunk is decoded for its traces alone.
            spared = set.intersection(*done.values()) if done else set()
            done[TRACES.key] = spared | self._case.scans.chunks(scan, TRACES.key)
        return Job(recording.path, recording.overrides, digest, stored, done, recording.track)

    def _stored_index(self, recording: Recording) -> Index | None:
        """Hashing may have shown meanwhile that a file which was touched is still the same."""
        latest = self._case.records.recordings.get(recording.id, recording)
        return self._case.scans.index(replace(recording, identity=latest.identity))

    def _steer(self, work: Scanner, progress: Progress) -> None:
        recording, playhead = self._playhead
        work.focus(self._latest.get(recording), playhead)
        work.paused = self.paused
        step = f"Scanning {work.current.path.name}" if work.current else "Getting a second opinion"
        # The bar must not look full while moments wait for the network.
        done = work.share * (0.99 if work.questions else 1.0)
        self._report(progress, Status(True, done, work.seconds_left, step))

    def _keep(self, event: Event, work: Scanner) -> None:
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
            case Analysed(_, number, analyses):
                self._case.scans.save_chunk(ticket.scan, number, analyses)
                self._score(work, ticket, self._due_for(self._queued[ticket]), [number])
            case Answered(_, number, analyses, None):
                self._case.scans.save_chunk(ticket.scan, number, analyses)
                due = self._due_for(self._queued[ticket])
                self._score(work, ticket, [it for it in due if it.keys[-1] in analyses], [number])
                self._asked.get(ticket, set()).difference_update((key, number) for key in analyses)
            case Answered(problem=problem):
                work.remove(ticket)
                self._finish(ticket, problem, by_decoder=False)
            case Finished(_, problem):
                self._ended[ticket] = problem
                self._ask_the_rest(work, ticket)
        if ticket in self._ended and not self._asked.get(ticket):
            self._finish(ticket, self._ended[ticket])

    def _score(
        self, work: Scanner, ticket: _Ticket, scorers: Iterable[Scorer], numbers: Iterable[int]
    ) -> None:
        """Score chunks, and ask about any of their moments that await a second opinion."""
        for scorer in scorers:
            waiting = scorer.score(self._case, self._scorings[scorer.topic], ticket.scan, numbers)
            for number, moments in waiting.items():
                asked = self._asked.setdefault(ticket, set())
                recording = self._case.records.recordings.get(ticket.recording)
                if scorer.opinion and recording and (scorer.opinion.key, number) not in asked:
                    asked.add((scorer.opinion.key, number))
                    index = partial(self._case.index, recording.id)
                    work.ask(
                        Question(ticket, number, scorer.opinion, moments, recording.sha256, index)
                    )

    def _ask_the_rest(self, work: Scanner, ticket: _Ticket) -> None:
        """Ask about the moments that an earlier run left waiting."""
        source = self._queued[ticket]
        for scorer in self._due_for(source):
            chunks = source.results[scorer.topic].chunks
            if numbers := [it for it in scorer.scored_chunks(source) if chunks[it].awaits_opinion]:
                self._score(work, ticket, [scorer], numbers)

    def _forget(self, ticket: _Ticket) -> Source:
        self._asked.pop(ticket, None)
        self._ended.pop(ticket, None)
        self._latest.pop(ticket.recording, None)
        return self._queued.pop(ticket)

    def _accept_hash(self, recording: Recording, digest: str) -> bool:
        try:
            file = intake.File.at(recording.path)
            return intake.hashed(self._case, recording, file, digest).presence is Presence.PRESENT
        except AffrayError:  # the file has gone, or has left the case
            return False

    def _finish(self, ticket: _Ticket, problem: str | None, *, by_decoder: bool = True) -> None:
        source = self._forget(ticket)
        self._tried.add(ticket)
        if not self._due_for(source) and (source.recording.facts or not problem):  # only read
            return
        if problem:
            intake.check(self._case, [ticket.recording])
        with self._case.change() as change:
            recording = change.before.recordings.get(ticket.recording)
            if recording and (problem is None or problem != recording.failure):
                hazard = (
                    by_decoder and problem is not None and recording.presence is Presence.PRESENT
                )
                change.update(recording, failure=problem, hazard=hazard)
                change.log(
                    "scan stopped" if problem else "scan",
                    recording=recording.id,
                    sha256=recording.sha256,
                    problem=problem,
                    second_opinion=any(scorer.opinion for scorer in self._due_for(source)),
                    **_method(change.before),
                )

    def _unscored(self) -> list[tuple[Scorer, str, set[int]]]:
        """Each scorer and scan with stored chunks that the case's model has yet to score."""
        board, unscored = self._review.refresh(), []
        for source in board.sources.values():
            scan = scan_name(source.recording, board.details)
            for scorer in self._due_for(source):
                if numbers := scorer.stored_chunks(self._case, scan) - scorer.scored_chunks(source):
                    unscored.append((scorer, scan, numbers))
        return unscored

    def _score_stored(self, progress: Progress) -> None:
        unscored = self._unscored()
        for done, (scorer, scan, numbers) in enumerate(unscored):
            self._report(progress, Status(True, done / len(unscored), None, "Scoring again"))
            scorer.score(self._case, self._scorings[scorer.topic], scan, numbers)

    def _due_for(self, source: Source) -> list[Scorer]:
        """A finished scan is never repeated, even if an earlier version of Affray made it."""
        return [
            scorer
            for topic, scorer in self._scorers.items()
            if not source.is_scanned_for(topic)
            # Gaps that other code found may be all that covers it, and may be wrong.
            or (source.recording.read_by_other_code and not source.results[topic].stages)
        ]

    def _is_due(self, source: Source, under_way: bool) -> bool:
        recording = source.recording
        if self._for_search:
            return source.id in self._for_search and not source.lost
        unfinished = under_way or recording.facts is None or bool(self._due_for(source))
        return (unfinished and not source.lost) or intake.needs_hash(recording)

    def _report(self, progress: Progress, status: Status) -> None:
        self.state = status
        progress(status.done, status.step)


def _method(records: Records) -> dict[str, object]:
    """For the log. The first topic's model stands at the top level."""
    used = {
        topic: {"model": scoring.model.name, "model_sha256": scoring.model.sha256}
        for topic, scoring in records.scorings.items()
        if scoring.model
    }
    first = used.pop(records.first_topic, {})
    return {**first, "other_topics": used, "thorough": records.details.thorough}


def _settings(records: Records) -> object:
    """A running scan starts afresh when this changes."""
    chosen = [(it.id, it.model) for it in records.scorings.values()]
    return records.details.thorough, chosen, list(map(is_installed, NETWORKS))
