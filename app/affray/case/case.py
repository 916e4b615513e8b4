"""An open case: its records, what scanning found, and the indexes of its recordings."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from affray.case import carrying, further
from affray.case.records import Facts, Part, Presence, Recording
from affray.case.scans import Scans
from affray.case.store import Store
from affray.core.errors import AffrayError
from affray.core.progress import Progress, silent
from affray.core.span import Span
from affray.core.timecode import format_time
from affray.footage.index import Index, read_index
from affray.footage.renumbering import Renumbering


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
        """Use a new index, with its overrides, unless another window has just done the like.

        What people did stays on its pictures. Further recordings of the file join the case.
        """
        latest = self.refresh().recordings.get(recording.id)
        if latest is None or not _read_alike(latest, recording):
            return
        added = further.unlisted(self.records, latest, index)
        old = self.scans.index(latest) if latest.facts else None
        heirs = self._heirs(latest, old or index, index, added) if latest.facts else {}
        self.scans.save_index(replace(latest, overrides=index.overrides), index)
        if latest.read_by_other_code and not (old and np.array_equal(old.times, index.times)):
            self.scans.drop_results(latest)
        with self.change() as change:
            latest = change.before.recordings.get(recording.id)
            if latest is None or not _read_alike(latest, recording):
                return
            change.update(latest, overrides=index.overrides, facts=Facts.of(index))
            if index.track.view == 0:
                further.set_apart(change, latest)
            for other in added if further.unlisted(change.before, latest, index) else ():
                further.add(change, other)
                if other.id in heirs:
                    change.update(other, facts=Facts.of(heirs[other.id].new))
            if heirs:
                carrying.carry(change, latest, heirs)
            if index.overrides != latest.overrides:
                change.log("overrides", recording=latest.id, overrides=index.overrides)
            if latest.read_by_other_code:
                start = index.clock and index.clock.start
                change.log("read again", recording=latest.id, duration=index.duration, clock=start)
        if latest.read_by_other_code:
            self.scans.drop_index(latest)

    def part(self, key: str, span: Span) -> Part:
        """The frames that are on show during a span. Once read, the file need not be at hand."""
        index = self._index(self.recording(key), silent)
        if not (frames := index.frames_in(span)) or span.length <= 0:
            start, end = map(format_time, span)
            raise AffrayError(f"{index.name} has no frame from {start} to {end}.")
        return Part.of(key, frames, index)

    def close(self) -> None:
        self.scans.close()
        super().close()

    def _heirs(
        self, recording: Recording, old: Index, new: Index, added: Sequence[Recording]
    ) -> carrying.Heirs:
        """Frames that an old index wrongly gave to one recording may belong to further ones."""
        if not carrying.has_work(self.records, recording.id):
            return {}
        heirs = {recording.id: Renumbering(old, new)}
        for other in added if (heirs[recording.id].numbers < 0).any() else ():
            with suppress(AffrayError):  # scanning it reports why it cannot be read
                index = read_index(other.path, other.overrides, track=other.track)
                self.scans.save_index(other, index)
                heirs[other.id] = Renumbering(old, index)
        return heirs

    def _index(self, recording: Recording, progress: Progress) -> Index:
        try:
            return self._stored_index(recording)
        except LookupError:
            recording.identity.confirm(recording.path)
            index = read_index(recording.path, recording.overrides, progress, recording.track)
            self.keep_index(recording, index)
            return index

    def _load_index(self, recording: Recording) -> Index:
        if index := self.scans.index(recording):
            return index
        raise LookupError  # unlike a result, an error is not cached


def _read_alike(one: Recording, other: Recording) -> bool:
    return (one.reading, one.reader) == (other.reading, other.reader)
