"""An open case: its records, what scanning found, and the indexes of its recordings."""

from functools import lru_cache
from pathlib import Path

from affray.case.records import Facts, Part, Presence, Recording
from affray.case.scans import Scans
from affray.case.store import Store
from affray.core.errors import AffrayError
from affray.core.progress import Progress, silent
from affray.core.span import Span
from affray.core.timecode import format_time
from affray.footage.index import Index, read_index


class Case(Store):
    def __init__(self, folder: Path | None) -> None:
        super().__init__(folder)
        self.scans = Scans(self.folder)
        self._stored_index = lru_cache(8)(self._load_index)

    def recording(self, key: str) -> Recording:
        if key not in self.records.recordings:
            raise AffrayError("That recording is no longer in the case.")
        return self.records.recordings[key]

    def index(self, key: str, progress: Progress = silent) -> Index:
        """A recording's index, for reading frames. The first call reads through the file."""
        recording = self.recording(key)
        if recording.presence is not Presence.PRESENT:
            raise AffrayError(f"{recording.path.name}: {recording.presence.advice}")
        return self._index(recording, progress)

    def keep_index(self, recording: Recording, index: Index) -> None:
        self.scans.save_index(recording, index)
        with self.change() as change:
            latest = change.before.recordings.get(recording.id)
            if latest and latest.reading == recording.reading:
                change.update(recording, facts=Facts.of(index))

    def part(self, key: str, span: Span) -> Part:
        """The frames that are on show during a span. Once read, the file need not be at hand."""
        index = self._index(self.recording(key), silent)
        if not (frames := index.frames_in(span)) or span.length <= 0:
            start, end = map(format_time, span)
            raise AffrayError(f"{index.path.name} has no frame from {start} to {end}.")
        return Part.of(key, frames, index)

    def close(self) -> None:
        self.scans.close()
        super().close()

    def _index(self, recording: Recording, progress: Progress) -> Index:
        try:
            return self._stored_index(recording)
        except LookupError:
            recording.identity.confirm(recording.path)
            index = read_index(recording.path, recording.overrides, progress)
            self.keep_index(recording, index)
            return index

    def _load_index(self, recording: Recording) -> Index:
        if index := self.scans.index(recording):
            return index
        raise LookupError  # unlike a result, an error is not cached
