"""Deleting the oldest of the files that Affray recorded, to stay within the user's limit."""

import heapq
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from pathlib import Path

from affray.case.alerts import Arrival
from affray.case.case import Case
from affray.case.identification import KeptStill, SavedPointer
from affray.case.records import Recording, Seizure, Watched
from affray.case.redactions import Redactions
from affray.case.store import Records
from affray.footage.identity import Identity
from affray.footage.live import start_of
from affray.workflows.watch.cameras import StreamRecorder, files_in

MARGIN = 30.0  # seconds of footage on each side of a protected file, which show how it came about
_MOST_AT_ONCE = 50  # so that scanning is not held up


class Retention:
    def __init__(
        self,
        case: Case,
        recorders: Sequence[StreamRecorder],
        hours: float | None,
        gigabytes: float | None,
    ) -> None:
        self._case, self._recorders = case, recorders
        self._hours, self._gigabytes = hours, gigabytes
        self._sizes: dict[tuple[Path, int], int] = {}  # by folder, and its time of change

    def enforce(self, now: float) -> None:
        """Protected files count towards the size, and so do those that are yet to be scanned."""
        excess = self._size() - self._gigabytes * 1e9 if self._gigabytes else 0.0
        oldest = now - self._hours * 3600 if self._hours else 0.0
        candidates = heapq.merge(*map(self._unprotected, self._recorders), key=lambda it: it[0])
        for _, (start, recording) in zip(range(_MOST_AT_ONCE), candidates, strict=False):
            if start >= oldest and excess <= 0:
                return
            if self._delete(recording):
                excess -= recording.identity.size

    def _size(self) -> int:
        """Only the hours that have changed are listed again."""
        hours = [(hour, hour.stat().st_mtime_ns) for it in self._recorders for hour in it.hours()]
        self._sizes = {
            it: self._sizes.get(it) or sum(path.stat().st_size for path in files_in(it[0]))
            for it in hours
        }
        return sum(self._sizes.values())

    def _unprotected(self, recorder: StreamRecorder) -> Iterator[tuple[float, Recording]]:
        """Oldest first. A file waits until those in the margin after it have been looked at."""
        worked_on = _worked_on(self._case.refresh())
        waiting: list[tuple[float, Recording]] = []
        protected_until = 0.0
        for path in (it for hour in recorder.hours() for it in files_in(hour)):
            start, key = _instant(path), recorder.recording_id(path)
            while waiting and waiting[0][0] < start - MARGIN:
                yield waiting.pop(0)
            recording, arrival = self._case.stored(Recording, key), self._case.stored(Arrival, key)
            if not (recording and arrival and _is_as_recorded(recording, path)):
                continue
            if key in worked_on or arrival.alerted or not arrival.checked:
                waiting, protected_until = [], start + MARGIN
            elif start > protected_until:
                waiting.append((start, recording))

    def _delete(self, recording: Recording) -> bool:
        """The record goes first, so that a kill cannot leave the case with a missing file."""
        with self._case.change() as change:
            if recording.id in _worked_on(change.before):  # a verdict has just been given
                return False
            change.delete(recording)
            change.delete(Arrival(recording.id))
            if watched := change.before.of(Watched).get(recording.id):
                change.delete(watched)
            facts = {"recording": recording.id, "path": recording.path, "sha256": recording.sha256}
            change.log("deleted under the limit", **facts)
        self._case.scans.erase(recording, self._case.records.scorings)
        with suppress(OSError):  # the folders go only if they are empty
            recording.path.unlink()
            recording.path.parent.rmdir()
            recording.path.parent.parent.rmdir()
        return True


def _worked_on(records: Records) -> Set[str]:
    parts = (part for mark in records.marks.values() for part in (*mark.parts, *mark.flagged))
    keys = {part.recording for part in parts}
    keys |= {it.recording for it in records.of(KeptStill).values()}
    keys |= {it.recording for it in records.of(SavedPointer).values()}
    return keys | records.of(Redactions).keys() | records.of(Seizure).keys()


def _is_as_recorded(recording: Recording, path: Path) -> bool:
    same = recording.path == path and recording.identity == Identity.of(path)
    return recording.captured and same and not recording.altered


def _instant(path: Path) -> float:
    start = start_of(path)
    assert start
    return start.timestamp()
