"""Keeping one camera recording, and bringing its files into the case."""

import hashlib
import os
import re
import shutil
import threading
from contextlib import suppress
from pathlib import Path

from affray.case.alerts import Arrival
from affray.case.cameras import CameraNames
from affray.case.case import Case
from affray.case.intake import File
from affray.case.records import Camera, Recording, new_id
from affray.core.errors import AffrayError
from affray.footage.address import Address
from affray.footage.live import CLOSED, OPEN, LoginRefused, StreamLost, record_stream, start_of
from affray.footage.probe import first_picture

FIRST_RETRY, LONGEST_RETRY = 1.0, 5.0  # seconds
LOGIN_RETRY = 60.0  # many cameras lock an account after a few quick failures
RESERVE = 500e6  # bytes that are left free, so that the case and its alerts can still be saved


class StreamRecorder(threading.Thread):
    """Records into a hidden inbox. A file leaves that only once the case knows of it.

    So whatever a kill leaves in the inbox is this case's own, and is taken in at the next start.
    """

    def __init__(self, case: Case, address: Address, root: Path) -> None:
        super().__init__(daemon=True)
        self.address = address
        self.trouble: str | None = None  # empty if there is none; None until that is known
        self.stopping = threading.Event()
        self.paused = False
        self._case = case
        self._origin = f"stream {address.name}"
        self._key = _digest(case.records.details.case, address.name)
        words = re.sub(r"[\W_]+", "-", address.name, flags=re.ASCII).strip("-")[:40]
        self.folder = root / f"{words or 'camera'}-{self._key[:6]}"
        self._inbox = self.folder / ".recording"
        self._inbox.mkdir(parents=True, exist_ok=True)
        self._recover()

    @property
    def camera_name(self) -> str:
        camera = self._camera()
        return camera.name if camera else self.address.name

    def recording_id(self, path: Path) -> str:
        """It follows from the file's name, so that a file's record is found without a search."""
        return _digest(self._key, path.name)

    def hours(self) -> list[Path]:
        """The folders of its files, oldest first."""
        return sorted(self.folder.glob("[0-9]*/[0-9][0-9]/"))

    def run(self) -> None:
        pause = FIRST_RETRY
        while not self.stopping.is_set():
            try:
                if self._wanted():
                    self._record()
            except Exception as error:  # whatever it is, the user must hear that recording stopped
                pause = min(2 * pause, LONGEST_RETRY) if self.trouble else FIRST_RETRY
                pause = LOGIN_RETRY if isinstance(error, LoginRefused) else pause
                self.trouble = _explain(error)
                with suppress(OSError):
                    self._recover()
            self.stopping.wait(pause)

    def take_in(self) -> None:
        """Add the files that have been closed. Call it from the thread that scans."""
        for path in sorted(self._inbox.glob(f"*{CLOSED}")):
            if start := start_of(path):
                final = self.folder / f"{start:%Y-%m-%d}" / f"{start:%H}" / path.name
                final.parent.mkdir(parents=True, exist_ok=True)
                if self._case.stored(Recording, self.recording_id(path)) is None:
                    self._add(path, final)
                path.rename(final)

    def _wanted(self) -> bool:
        return not (self.stopping.is_set() or self.paused)

    def _record(self) -> None:
        """A camera counts as working only once it has filled a file, in case it keeps dropping."""
        self._inbox.mkdir(parents=True, exist_ok=True)
        for _ in record_stream(self.address, self._inbox, self._wanted):
            self.trouble = ""

    def _recover(self) -> None:
        """Close the files that were cut off. One may have ended before its first picture."""
        for path in self._inbox.glob(f"*{OPEN}"):
            try:
                first_picture(path)
            except AffrayError:
                path.unlink()
            else:
                path.rename(path.with_suffix(CLOSED))

    def _add(self, path: Path, final: Path) -> None:
        with path.open("rb+") as written:
            os.fsync(written.fileno())
        file, key = File.at(path), self.recording_id(path)
        with self._case.change() as change:
            if (camera := self._camera()) is None:
                names = CameraNames([it.name for it in change.before.cameras.values()])
                change.put(camera := Camera(new_id(), names.like(self.address.name), self._origin))
            seen = final, camera.id, file.fingerprint, file.identity
            change.put(Recording(key, *seen, captured=True))
            change.put(Arrival(key))
            change.log("recorded", recording=key, path=final, camera=camera.name)

    def _camera(self) -> Camera | None:
        cameras = self._case.records.cameras.values()
        return next((it for it in cameras if it.origin == self._origin), None)


def files_in(hour: Path) -> list[Path]:
    return sorted(filter(start_of, hour.glob(f"*{CLOSED}")))


def free_bytes(folder: Path) -> float:
    return shutil.disk_usage(folder).free


def _explain(error: Exception) -> str:
    if isinstance(error, StreamLost):
        return str(error)
    return f"It cannot be recorded: {getattr(error, 'strerror', None) or type(error).__name__}."


def _digest(*parts: str) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
