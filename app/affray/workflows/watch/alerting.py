"""Raising each alert once. An alert and the footage that it covers are saved in one transaction."""

import hashlib
import time
from collections.abc import Callable, Set
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from affray.case import audit
from affray.case.alerts import Alert, Alerted, Arrival, Sighting, picture_path
from affray.case.case import Case
from affray.case.records import new_id
from affray.case.store import Change, Records
from affray.core.errors import AffrayError
from affray.core.files import writing
from affray.core.span import Span
from affray.footage.reader import Reader
from affray.review.board import Board
from affray.review.items import Place
from affray.review.lanes import Lane
from affray.review.sources import Source
from affray.workflows.watch.events import UNREADABLE, LaneEvent, events_in

# Each kind of lasting trouble, and the kind of alert that ends it.
ENDS = {"offline": "online", "disk_full": "disk_free", "behind": "caught_up"}
PATIENCE = 4.0  # seconds for which a file waits for the scan of the one before it
_PICTURE = 960, 540


class Alerting:
    def __init__(self, case: Case, outlets: tuple[str, ...], tell: Callable[[Alert], None]) -> None:
        self._case, self._outlets, self._tell = case, outlets, tell
        self._ready_since: dict[str, float] = {}
        by_time = sorted(case.records.of(Alert).values(), key=lambda it: it.at)
        begins = {end: kind for kind, end in ENDS.items()}
        self._troubles = {
            (begins.get(it.kind, it.kind), it.camera): it.kind in ENDS for it in by_time
        }

    def set_trouble(self, kind: str, camera: str, trouble: str, all_clear: str) -> None:
        """Raise an alert when trouble begins and when it ends, even if a restart comes between."""
        if bool(trouble) != self._troubles.get((kind, camera), False):
            alert = self.new(kind if trouble else ENDS[kind], camera, trouble or all_clear)
            with self._case.change() as change:
                _put(change, alert)
            self._troubles[kind, camera] = bool(trouble)
            self._tell(alert)

    def new(self, kind: str, camera: str, message: str) -> Alert:
        return Alert(new_id(), kind, camera, audit.now(), message, owed=self._outlets)

    def check(self, board: Board, scanned: Set[str]) -> None:
        """Raise the alerts of the recordings whose scans have ended since the last check."""
        arrivals = self._case.records.of(Arrival)
        retried = {key for key in scanned if key in arrivals and arrivals[key].cut_short}
        whole = {key for key in retried if board.sources[key].finished}
        fresh = (scanned & unchecked(self._case.records)) | whole
        self._ready_since = {key: self._ready_since.get(key, time.monotonic()) for key in fresh}
        for lane in board.timeline.lanes.values() if fresh else ():
            held = self._held(lane, scanned)
            if due := (fresh - held) & {slot.source.id for slot in lane.slots}:
                for event in events_in(lane, scanned - held, board.scorings):
                    if any(part.recording in due for part in event.parts):
                        self._raise_once(event, board)
                with self._case.change() as change:
                    for key in due:
                        arrival, finished = (
                            _arrival(change.before, key),
                            board.sources[key].finished,
                        )
                        change.put(replace(arrival, checked=True, cut_short=not finished))

    def _held(self, lane: Lane, scanned: Set[str]) -> set[str]:
        """Scans end out of order. Waiting a little keeps the two ends of one fight together."""
        held, now = set(), time.monotonic()
        for before, slot in zip(lane.slots, lane.slots[1:], strict=False):
            waits = before.source.id not in scanned or before.source.id in held
            if waits and now - self._ready_since.get(slot.source.id, -PATIENCE) < PATIENCE:
                held.add(slot.source.id)
        return held

    def _raise_once(self, event: LaneEvent, board: Board) -> None:
        records, source = self._case.records, board.sources[event.parts[0].recording]
        covering = {part: _covering(records, event.kind, part) for part in event.parts}
        known = next(filter(None, covering.values()), None) or _raised_before(
            records, event, source
        )
        alert = self.new(event.kind, source.camera.name, event.message)
        if not known:
            alert = replace(alert, sighting=_sighting(event, source))
            self._save_picture(alert.id, event, source)
        with self._case.change() as change:
            for key, span in (part for part in event.parts if not covering[part]):
                arrival = _arrival(change.after, key)
                covered = Alerted(known or alert.id, event.kind, span)
                change.put(replace(arrival, alerted=(*arrival.alerted, covered)))
            if not known:
                _put(change, alert)
        if not known:
            self._tell(alert)

    def _save_picture(self, alert: str, event: LaneEvent, source: Source) -> None:
        """An alert without its picture is better than none. A hazard could crash the decoder."""
        import cv2

        if event.kind == UNREADABLE or source.recording.hazard or not self._case.folder:
            return
        path, span = picture_path(self._case.folder, alert), event.parts[0].span
        curve = source.curves[event.kind] if event.flag else None
        if curve is not None:
            within = curve[(curve.spans[:, 0] >= span.start) & (curve.spans[:, 0] < span.end)]
            span = Span(*within.spans[within.values.argmax()].tolist())
        with suppress(AffrayError, OSError):
            index = self._case.index(source.id)
            with Reader(index) as reader:
                rgb = reader.picture(index.frame_at(sum(span) / 2)).rgb_within(*_PICTURE)
            bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
            if event.flag:
                scale = bgr.shape[1] / index.size[0]
                cv2.rectangle(bgr, [round(it * scale) for it in event.flag.box], (0, 190, 255), 2)
            path.parent.mkdir(exist_ok=True)
            with writing(path) as scratch:
                scratch.write_bytes(cv2.imencode(".jpg", bgr)[1].tobytes())


def unchecked(records: Records) -> set[str]:
    """The recordings that a watch took in, and that may yet raise alerts."""
    arrivals = records.of(Arrival)
    return {
        key
        for key, it in records.recordings.items()
        if it.file_id in arrivals and not _arrival(records, key).checked
    }


def _arrival(records: Records, key: str) -> Arrival:
    """A file's further recordings have none at first."""
    return records.of(Arrival).get(key, Arrival(key))


def _put(change: Change, alert: Alert) -> None:
    change.put(alert)
    recording = alert.sighting and alert.sighting.recording
    change.log("alert", alert=alert.id, kind=alert.kind, camera=alert.camera, recording=recording)


def _covering(records: Records, kind: str, part: Place) -> str | None:
    """The id of an alert that already stands for some of this stretch."""
    for alert, other_kind, span in _arrival(records, part.recording).alerted:
        if other_kind == kind and span.start <= part.span.end and part.span.start <= span.end:
            return alert
    return None


def _raised_before(records: Records, event: LaneEvent, source: Source) -> str | None:
    """A file that paused and then grew is scanned again from its start."""
    for alert in records.of(Alert).values() if source.recording.replaces else ():
        seen = alert.sighting
        if seen and (alert.kind, seen.path) == (event.kind, source.path):
            same_time = event.kind == UNREADABLE or seen.span.overlap(event.parts[0].span) > 0
            if same_time and _starts_with(source.path, seen.size, seen.sha256):
                return alert.id
    return None


def _starts_with(path: Path, size: int, sha256: str | None) -> bool:
    digest = hashlib.sha256()
    with suppress(OSError), path.open("rb") as file:
        while block := file.read(min(size - file.tell(), 1 << 22)):
            digest.update(block)
    return digest.hexdigest() == sha256


def _sighting(event: LaneEvent, source: Source) -> Sighting:
    recording, span, flag = source.recording, event.parts[0].span, event.flag
    file = recording.id, recording.path, recording.sha256, recording.identity.size
    clock = source.clock.corrected(span.start) if source.clock else None
    return Sighting(*file, span, clock, *((flag.score, flag.box) if flag else (None, None)))
