"""Adding footage to a case, and checking later that the files have not changed."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, Self

from affray.case.alerts import Arrival
from affray.case.cameras import CameraNames, guess_cameras
from affray.case.records import Camera, LeftOut, Presence, Recording, new_id
from affray.case.store import Store
from affray.core.errors import AffrayError
from affray.core.files import sha256
from affray.core.progress import Progress, part, silent
from affray.footage.diagnosis import unreachable
from affray.footage.identity import Identity

_SAMPLE = 1 << 16


class File(NamedTuple):
    """A file and its quick fingerprint. Only the full hash proves that two files are equal."""

    path: Path
    identity: Identity
    fingerprint: str

    @classmethod
    def at(cls, path: Path) -> Self:
        identity = Identity.of(path)
        digest = hashlib.sha256(str(identity.size).encode())
        try:
            if not (path.is_file() or path.is_dir()):  # opening a pipe would wait for ever
                raise AffrayError(f"{path.name} is not an ordinary file.")
            with path.open("rb") as file:
                for offset in (0, identity.size // 2, max(identity.size - _SAMPLE, 0)):
                    file.seek(offset)
                    digest.update(file.read(_SAMPLE))
        except OSError as error:
            raise unreachable(path, error) from error
        return cls(path, identity, digest.hexdigest()[:32])


def glance(paths: Sequence[Path], progress: Progress) -> tuple[list[File], dict[Path, str]]:
    """The files that can be opened, and why each of the others cannot."""
    files, refused = [], {}
    for done, path in enumerate(paths):
        progress(done / len(paths), f"Looking at {path.name}")
        try:
            files.append(File.at(path))
        except AffrayError as error:
            refused[path] = str(error)
    return files, refused


def take_in(
    store: Store, files: Sequence[File], progress: Progress = silent, *, alerting: bool = False
) -> dict[Path, str]:
    """Add the files that the case does not have yet. Returns every file's recording id."""
    known = relink(store, files, progress)
    guesses = guess_cameras([file.path for file in files])
    with store.change() as change:
        earlier = sorted(change.before.cameras.values(), key=lambda it: it.name, reverse=True)
        cameras = {camera.origin: camera for camera in earlier}
        names = CameraNames([camera.name for camera in earlier], guesses)
        recordings = _firsts(change.before.recordings.values())
        changed = [it for it in recordings if it.presence is Presence.CHANGED]
        replaced = {it.replaces for it in recordings}
        former = {it.path: it.id for it in sorted(changed, key=lambda it: it.id not in replaced)}
        known |= {it.path: it.id for it in _present(recordings)}  # perhaps by another window
        for file, guess in zip(files, guesses, strict=True):
            if file.path in known:
                continue
            if (camera := cameras.get(guess.origin)) is None:
                camera = Camera(new_id(), names.of(guess), guess.origin)
                cameras[guess.origin] = camera
                change.put(camera)
            known[file.path] = key = new_id()
            seen = file.path, camera.id, file.fingerprint, file.identity
            change.put(Recording(key, *seen, replaces=former.get(file.path), camera_guessed=True))
            if alerting:
                change.put(Arrival(key))
            change.log("added", recording=key, path=file.path, camera=camera.name)
    return {file.path: known[file.path] for file in files}


def leave_out(
    store: Store, named: Sequence[Path], skipped: Sequence[Path], refused: Mapping[Path, str]
) -> None:
    """Record the files that were not added, replacing earlier entries under the `named` paths."""
    tops = {Path(os.path.abspath(path)) for path in named}  # noqa: PTH100 (as `discover` does)

    def elsewhere(path: Path) -> bool:
        return tops.isdisjoint([path, *path.parents])

    with store.change() as change:
        before = change.before.left_out
        # A path that does not exist was mistyped, so it is not recorded.
        unreadable = [(path, why) for path, why in refused.items() if not _is_absent(path)]
        after = LeftOut(
            skipped=tuple(sorted({*filter(elsewhere, before.skipped), *skipped})),
            refused=tuple(
                sorted({*(it for it in before.refused if elsewhere(it[0])), *unreadable})
            ),
        )
        if after != before:
            change.put(after)
            change.log("left out", skipped=len(after.skipped), refused=after.refused)


def relink(store: Store, files: Sequence[File], progress: Progress = silent) -> dict[Path, str]:
    """Find the recording id of each file that the case already has.

    A recording whose own file is missing or changed is pointed at the matching file.
    """
    check_all(store)
    alike = defaultdict(list)
    for recording in store.records.recordings.values():
        alike[recording.fingerprint].append(recording)
    in_place = {it.path: it.id for it in _present(_firsts(store.records.recordings.values()))}
    known = {}
    for done, file in enumerate(files):
        if file.path in in_place:
            known[file.path] = in_place[file.path]
            continue
        step = part(progress, done / len(files), (done + 1) / len(files))
        digest = cache(partial(sha256, file.path, step))
        latest = [store.records.recordings[it.id] for it in alike[file.fingerprint]]
        if match := _match(latest, file, digest):
            for recording in (it for it in latest if it.file_id == match.file_id):
                if recording.first is None:
                    known[file.path] = recording.id
                if recording.presence is not Presence.PRESENT:
                    _move(store, recording, file)
    return known


def check_all(store: Store) -> None:
    check(store, store.refresh().recordings)


def check(store: Store, keys: Iterable[str]) -> None:
    """Quickly check that files are present and unchanged. Hashing is left to `verify`."""
    recordings = store.refresh().recordings
    found = [(it, _presence(it)) for key in keys if (it := recordings.get(key))]
    if changes := [(it, presence) for it, presence in found if presence is not it.presence]:
        with store.change() as change:
            for recording, presence in changes:
                change.update(recording, presence=presence)
                change.log(f"file {presence}", recording=recording.id, path=recording.path)


def needs_hash(recording: Recording) -> bool:
    """Whether the file is yet to be hashed, or has been touched since."""
    try:
        touched = Identity.of(recording.path) != recording.identity
    except AffrayError:
        return False
    return touched or (recording.sha256 is None and recording.presence is Presence.PRESENT)


def verify(
    store: Store, recording: Recording, progress: Progress = silent, *, again: bool = False
) -> Recording:
    """Hash the file if need be, or with `again` even if it seems untouched."""
    if not (again or needs_hash(recording)):
        return recording
    file = File.at(recording.path)
    try:
        digest = sha256(file.path, progress)
    except OSError as error:
        raise unreachable(file.path, error) from error
    file.identity.confirm(file.path)
    return hashed(store, recording, file, digest)


def hashed(store: Store, recording: Recording, file: File, digest: str) -> Recording:
    """Record a file's hash. The first is its intake hash, and later ones must match that."""
    with store.change() as change:
        latest = change.update(recording)
        facts = {"recording": latest.id, "path": file.path, "sha256": digest}
        if latest.path != file.path:  # relinked meanwhile
            return latest
        if latest.sha256 is None and file.fingerprint == latest.fingerprint:
            latest = change.update(latest, sha256=digest)
            change.log("intake", **facts, size=file.identity.size)
        presence = Presence.PRESENT if digest == latest.sha256 else Presence.CHANGED
        if presence is not latest.presence:
            change.log(f"file {presence}", **facts)
        return change.update(
            latest, identity=file.identity, presence=presence, altered=presence is Presence.CHANGED
        )


def _is_absent(path: Path) -> bool:
    """Whether the file certainly does not exist. A permission error does not count."""
    try:
        path.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False


def _presence(recording: Recording) -> Presence:
    try:
        if Identity.of(recording.path) == recording.identity:
            return Presence.CHANGED if recording.altered else Presence.PRESENT
        alike = File.at(recording.path).fingerprint == recording.fingerprint
    except AffrayError:
        return Presence.MISSING
    return Presence.PRESENT if alike and not recording.altered else Presence.CHANGED


def _firsts(recordings: Iterable[Recording]) -> list[Recording]:
    """One for each file: further recordings of it are found by reading it."""
    return [recording for recording in recordings if recording.first is None]


def _present(recordings: Iterable[Recording]) -> list[Recording]:
    return [recording for recording in recordings if recording.presence is Presence.PRESENT]


def _match(alike: list[Recording], file: File, digest: Callable[[], str]) -> Recording | None:
    """The recording of which `file` is a copy, preferring one whose own file is lost.

    A recording that went missing before it was hashed is matched by its file name instead.
    """
    alike.sort(key=lambda it: (it.presence is Presence.PRESENT, it.path.name != file.path.name))
    for recording in alike:
        if recording.sha256 is not None and recording.sha256 == digest():
            return recording
        lost = recording.presence is Presence.MISSING
        if recording.sha256 is None and lost and recording.path.name == file.path.name:
            return recording
    return None


def _move(store: Store, recording: Recording, file: File) -> None:
    with store.change() as change:
        change.update(
            recording,
            path=file.path,
            identity=file.identity,
            presence=Presence.PRESENT,
            altered=False,
        )
        change.log(
            "relinked",
            recording=recording.id,
            sha256=recording.sha256,
            was=recording.path,
            path=file.path,
        )
