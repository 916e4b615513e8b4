"""The further recordings that a file turns out to hold, and their cameras."""

from dataclasses import replace

from affray.case.cameras import CameraNames
from affray.case.records import Camera, Recording, new_id
from affray.case.store import Change, Records
from affray.footage.index import Index
from affray.footage.track import Track


def in_file(records: Records, recording: Recording) -> list[Recording]:
    """All the recordings of a recording's file, in order."""
    found = [it for it in records.recordings.values() if it.file_id == recording.file_id]
    return sorted(found, key=lambda it: it.track.number)


def unlisted(records: Records, recording: Recording, index: Index) -> list[Recording]:
    """The recordings that an index shows and the case lacks, still in `recording`'s camera."""
    if not index.further:
        return []
    listed = [it.track for it in in_file(records, recording)]
    tracks = [track for track in index.further if track not in listed]
    return [
        Recording(
            id=new_id(),
            path=recording.path,
            camera=recording.camera,
            fingerprint=recording.fingerprint,
            identity=recording.identity,
            sha256=recording.sha256,
            overrides=recording.overrides,
            camera_guessed=recording.camera_guessed,
            track=replace(track, number=number),
            first=recording.file_id,
        )
        for number, track in enumerate(tracks, listed[-1].number + 1)
    ]


def add(change: Change, recording: Recording) -> None:
    """Put a further recording in the case. Unless it goes on from another, it is another camera."""
    camera = change.after.cameras[recording.camera]
    if not recording.track.goes_on:
        origin = _origin(camera, recording.track)
        known = (it for it in change.after.cameras.values() if origin and it.origin == origin)
        name = f"{camera.name} #{recording.track.number}"
        camera = next(known, None) or _new_camera(change, name, origin)
        recording = replace(recording, camera=camera.id, camera_guessed=bool(origin))
    change.put(recording)
    change.log(
        "added",
        recording=recording.id,
        path=recording.path,
        camera=camera.name,
        number=recording.track.number,
        sha256=recording.sha256,
    )


def set_apart(change: Change, recording: Recording) -> None:
    """Give a file's first recording a camera of its own, if only its name put it with others."""
    recordings = change.after.recordings.values()
    if recording.camera_guessed and sum(it.camera == recording.camera for it in recordings) > 1:
        camera = _new_camera(change, change.after.cameras[recording.camera].name, "")
        change.update(recording, camera=camera.id, camera_guessed=False)
        change.log("camera told apart", recording=recording.id, camera=camera.name)


def _origin(camera: Camera, track: Track) -> str:
    """Only a numbered channel or track is known to be the same camera in the next file."""
    number = track.stream if track.channel is None else track.channel
    numbered = number is not None and track.view is None and track.delay is not None
    return f"{camera.origin}#{number}" if numbered and camera.origin else ""


def _new_camera(change: Change, name: str, origin: str) -> Camera:
    names = CameraNames([camera.name for camera in change.after.cameras.values()])
    change.put(camera := Camera(new_id(), names.like(name), origin))
    return camera
