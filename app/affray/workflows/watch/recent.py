"""Holding only a case's recent recordings in memory, so that a watch never slows down."""

from collections.abc import Sequence, Set
from contextlib import suppress
from pathlib import Path

from affray.case import intake
from affray.case.alerts import Arrival
from affray.case.intake import File
from affray.case.records import Presence, Recording
from affray.case.scans import scan_name
from affray.core.errors import AffrayError
from affray.footage.identity import Identity
from affray.review.session import Review

NEIGHBOURS = 8  # files on each side of one with work left, through which an event may run on


class RecentReview(Review):
    """Its board has only the recordings that are loaded."""

    def __init__(self, folder: Path) -> None:
        self._loaded: set[str] | None = None  # until the whole case has been read
        super().__init__(folder)
        # A file in a folder may come again: renamed, copied or changed.
        self._by_sign: dict[str, str] = {}
        self.identities: dict[str, Identity] = {}  # by path, as when the watch began
        recordings = self.case.records.recordings
        for it in sorted(recordings.values(), key=lambda it: it.presence is Presence.PRESENT):
            if not (it.captured or it.first):
                self._note(it)
                if not it.altered:
                    self.identities[str(it.path)] = it.identity

    def take_in(self, files: Sequence[File]) -> None:
        """Add a folder's files, unless the case has them already."""
        case = self.case
        for file in files:
            for key in filter(None, map(self._by_sign.get, [str(file.path), file.fingerprint])):
                case.reload(Recording, key)
                earlier = case.records.recordings.get(key)
                if earlier and (earlier.path, earlier.fingerprint) == (file.path, file.fingerprint):
                    with suppress(AffrayError):  # only its hash can tell whether it has changed
                        intake.verify(case, earlier)
        for key in intake.take_in(case, files, alerting=True).values():
            self._note(recording := case.recording(key))
            self._drop_false_start(recording)

    def unload(self, busy: Set[str]) -> None:
        """Keep the `busy` recordings, those near them, and each camera's latest.

        One that went missing before it was scanned stays too, since its share may come back.
        """
        board = self.refresh()
        missing = (it for it in board.sources.values() if it.recording.presence is Presence.MISSING)
        kept = {source.id for source in missing if not source.finished}
        for slots in board.timeline.by_camera.values():
            places = [place for place, slot in enumerate(slots) if slot.source.id in busy]
            for place in (*places, len(slots) - 1):
                near = slots[max(place - NEIGHBOURS, 0) : place + NEIGHBOURS + 1]
                kept |= {key for it in near for key in (it.source.id, it.source.recording.file_id)}
        records = self.case.records
        old = (board.sources.keys() - kept) | (
            records.of(Arrival).keys() - records.recordings.keys()
        )
        if old:
            self.case.unload((kind, key) for key in old for kind in (Recording, Arrival))
            self._loaded = set(self.case.records.recordings)
            recordings = self.case.records.recordings.values()
            self.case.scans.keep_loaded({scan_name(it, records.details) for it in recordings})

    def _read_disk(self) -> None:
        """A recording that was unloaded comes back whole if anything has touched it."""
        super()._read_disk()
        records, loaded = self.case.records, self._loaded
        for key in () if loaded is None else records.recordings.keys() - loaded:
            self.case.reload(Arrival, key)
            self.case.scans.reload(scan_name(records.recordings[key], records.details))
        self._loaded = set(records.recordings)

    def _drop_false_start(self, recording: Recording) -> None:
        """An upload that paused was taken for whole, and nothing could be read of it."""
        earlier = self.case.records.recordings.get(recording.replaces or "")
        if earlier and earlier.facts is None:
            with self.case.change() as change:
                change.delete(earlier)
                change.delete(Arrival(earlier.id))
                change.update(recording, replaces=None)
                change.log("removed", recording=earlier.id, path=earlier.path)

    def _note(self, recording: Recording) -> None:
        self._by_sign[str(recording.path)] = self._by_sign[recording.fingerprint] = recording.id
