"""What the reviewer says about a case, its cameras and its recordings."""

import math
from dataclasses import replace
from datetime import datetime
from typing import Any

from affray.case.case import Case
from affray.case.clock import LARGEST_ERROR, time_zone
from affray.case.identification import KeptStill
from affray.case.known import remember
from affray.case.records import BurntIn, Camera, new_id
from affray.case.store import Change
from affray.core.errors import AffrayError
from affray.core.geometry import Zone
from affray.core.progress import Progress, silent
from affray.footage.index import Overrides, read_index
from affray.review.continuity import seizure_of
from affray.review.redacting import redactions_of


class Settings:
    """Each method saves at once, and logs what changed."""

    def __init__(self, case: Case) -> None:
        self._case = case

    def describe(self, **details: str | None) -> None:
        """Set the `title`, `reference`, `reviewer`, `notes` or `statement`. None leaves one be."""
        values = {name: text for name, text in details.items() if text is not None}
        if "reviewer" in values and not values["reviewer"].strip():
            raise AffrayError("Give the reviewer's name: the audit log records it.")
        if "title" in values:
            values["title"] = values["title"].strip() or self._case.records.details.title
        if values:
            self._set_details("details", **values)
            remember(self._case)

    def set_seizure(self, recordings: list[str], **fields: str | None) -> None:
        """Set some fields of each file's `Seizure`. None leaves one be."""
        values = {name: text.strip() for name, text in fields.items() if text is not None}
        with self._case.change() as change:
            files = {it.file_id: it for it in map(self._case.recording, recordings)}
            before = [seizure_of(change.before, recording) for recording in files.values()]
            if changed := [new for old in before if (new := replace(old, **values)) != old]:
                for seizure in changed:
                    change.put(seizure)
                change.log("continuity", recordings=[it.id for it in changed], **values)

    def set_threshold(self, threshold: float | None, topic: str | None = None) -> None:
        """None goes back to the model's own."""
        if threshold is not None and not 0 <= threshold <= 1:
            raise AffrayError("The threshold must be between 0 and 1.")
        with self._case.change() as change:
            scoring = change.before.scorings[topic or change.before.first_topic]
            if threshold != scoring.threshold:
                change.update(scoring, threshold=threshold)
                change.log("threshold", topic=scoring.id, threshold=threshold)

    def set_thorough(self, thorough: bool) -> None:
        """Whether scans decode even the stretches that seem still."""
        self._set_details("scan settings", thorough=thorough)

    def rename_camera(self, camera: str, name: str) -> None:
        named = self._camera_named(name)
        if named.id != camera and named.id in self._case.records.cameras:
            raise AffrayError(f"There is a camera called {named.name}. Move the recordings to it.")
        self._set_camera("camera name", camera, name=named.name)

    def set_zones(self, camera: str, zones: list[Zone]) -> None:
        if any(len(zone.corners) < 3 for zone in zones):
            raise AffrayError("A zone needs at least three corners.")
        self._set_camera("zones", camera, zones=tuple(zones))

    def set_clock(self, camera: str, error: float, zone: str | None, reference: str = "") -> None:
        """`error` is the seconds by which the recorder is ahead of the `reference` clock."""
        if not (math.isfinite(error) and abs(error) <= LARGEST_ERROR):
            raise AffrayError("A clock's error must be less than 100 years.")
        time_zone(zone)
        values = {"clock_error": error, "time_zone": zone or None, "clock_reference": reference}
        self._set_camera("clock", camera, **values)

    def set_burnt_in(self, recording: str, time: float, shows: datetime | None) -> None:
        """Say what the clock in the picture shows at a time. None takes that back."""
        reading = None
        if shows:
            if not 1900 <= shows.year <= 2200:
                raise AffrayError("The burnt-in clock must show a year from 1900 to 2200.")
            index = self._case.index(recording)
            frame = index.frame_on_show(time)
            reading = BurntIn(frame, float(index.times[frame]), shows.replace(tzinfo=None))
        with self._case.change() as change:
            change.update(self._case.recording(recording), burnt_in=reading)
            change.log("burnt-in clock", recording=recording, reading=reading)

    def move(self, recordings: list[str], camera_name: str) -> None:
        """Put recordings under a camera, which is made if there is none of that name."""
        with self._case.change() as change:
            change.put(camera := self._camera_named(camera_name))
            for key in recordings:
                change.update(self._case.recording(key), camera=camera.id, camera_guessed=False)
                change.log("camera", recording=key, camera=camera.name)
            _drop_unused_cameras(change)

    def remove(self, recordings: list[str]) -> None:
        """Take recordings out of the case. The files stay where they are."""
        with self._case.change() as change:
            marks = change.before.marks.values()
            marked = {part.recording for mark in marks for part in (*mark.parts, *mark.flagged)}
            for recording in map(self._case.recording, recordings):
                if recording.id in marked:
                    name = recording.name
                    raise AffrayError(f"{name} has verdicts or bookmarks. Remove those first.")
                if redactions_of(change.before, recording.id).hides_something:
                    raise AffrayError(
                        f"{recording.name} has redaction boxes or muted sound. Remove those first, "
                        "in the redaction editor or with `affray redact`."
                    )
                if any(it.recording == recording.id for it in change.before.of(KeptStill).values()):
                    raise AffrayError(f"{recording.name} has kept stills. Remove those first.")
                change.delete(recording)
                change.log("removed", recording=recording.id, path=recording.path)
            _drop_unused_cameras(change)
        remember(self._case)

    def set_overrides(self, key: str, overrides: Overrides, progress: Progress = silent) -> None:
        """Slow: it reads through the file. Marks stay on their frames, whose times may move."""
        self._case.index(key, progress)  # refuses a file that is missing or changed
        recording = self._case.recording(key)
        index = read_index(recording.path, overrides, progress, recording.track)
        recording.identity.confirm(recording.path)
        self._case.keep_index(self._case.recording(key), index)

    def _set_details(self, action: str, **values: Any) -> None:
        with self._case.change() as change:
            if change.update(change.before.details, **values) != change.before.details:
                change.log(action, **values)

    def _set_camera(self, action: str, key: str, **values: Any) -> None:
        with self._case.change() as change:
            if (camera := change.before.cameras.get(key)) is None:
                raise AffrayError("That camera is no longer in the case.")
            if change.update(camera, **values) != camera:
                change.log(action, camera=camera.name, **values)
                for recording in change.before.recordings.values():
                    if recording.camera == key and recording.camera_guessed:
                        change.update(recording, camera_guessed=False)  # or it might lose these

    def _camera_named(self, name: str) -> Camera:
        if not (name := name.strip()):
            raise AffrayError("A camera needs a name.")
        cameras = self._case.records.cameras.values()
        return next((camera for camera in cameras if camera.name == name), Camera(new_id(), name))


def _drop_unused_cameras(change: Change) -> None:
    used = {recording.camera for recording in change.after.recordings.values()}
    for camera in change.after.cameras.values():
        if camera.id not in used:
            change.delete(camera)
