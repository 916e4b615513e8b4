"""A folder that a recorder or an upload fills. It is polled, since shares report no changes."""

import os
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

from affray.case.intake import File
from affray.core.errors import AffrayError
from affray.core.pace import Pace
from affray.footage.discover import may_be_footage
from affray.footage.identity import Identity

_LOOK_EVERY = 0.5
_PATIENCE = 30.0  # seconds after settling, for which a file that cannot be opened is not reported
_UPLOADING = (".part", ".partial", ".filepart", ".crdownload", ".tmp", ".dav_", ".unfinished")


class FolderPoller(threading.Thread):
    """Puts each file in `settled` once it has stopped changing, and again if it changes later.

    It has its own thread, because listing a share that has gone can take minutes.
    """

    def __init__(
        self, folder: Path, taken: Mapping[str, Identity], settle: float, ours: Sequence[Path]
    ) -> None:
        """`ours` are folders that Affray writes to, which are never looked in."""
        super().__init__(daemon=True)
        self.folder = folder
        self.settled: SimpleQueue[list[File]] = SimpleQueue()
        self.trouble: str | None = None  # empty if there is none; None until the first look
        self.stopping = threading.Event()
        self._taken, self._settle = dict(taken), settle
        self._ours = {os.path.realpath(it) for it in ours}
        self._changing: dict[str, tuple[Identity, float]] = {}  # and since when it has been so

    def run(self) -> None:
        looks = Pace(_LOOK_EVERY)
        while not self.stopping.wait(0.1):
            if looks.due:
                with looks.running():
                    self.look(time.monotonic())

    def look(self, now: float) -> None:
        problems: list[str] = []
        listed = dict(_listing(str(self.folder), set(self._ours), problems))
        if not problems:  # a file that was deleted needs no remembering
            self._taken = {path: it for path, it in self._taken.items() if path in listed}
        earlier, self._changing, files = self._changing, {}, []
        for path, identity in listed.items():
            if self._taken.get(path) == identity or not identity.size:
                continue
            was, since = earlier.get(path, (None, now))
            since = since if was == identity else now
            self._changing[path] = identity, since
            if was == identity and now - since >= self._settle:
                try:
                    files += self._take(Path(path), identity)
                except AffrayError as error:  # Windows locks a file while it is written
                    problems += [str(error)] * (now - since > self._settle + _PATIENCE)
        if files:
            self.settled.put(files)
        self.trouble = problems[0] if problems else ""

    def _take(self, path: Path, identity: Identity) -> list[File]:
        """Opening a file makes a share give its true size, which a listing may have cached."""
        files = [File.at(path)] if may_be_footage(path) else []
        if Identity.of(path) != identity:
            return []
        self._taken[str(path)] = identity
        return files


def _listing(folder: str, seen: set[str], problems: list[str]) -> Iterator[tuple[str, Identity]]:
    if (real := os.path.realpath(folder)) in seen:
        return
    seen.add(real)
    try:
        with os.scandir(folder) as listing:
            entries = [it for it in listing if not it.name.startswith(".")]
    except OSError as error:
        problems.append(f"{folder} cannot be read: {error.strerror}.")
        return
    for entry in entries:
        with suppress(OSError):  # it has just been renamed or deleted
            if entry.is_dir():
                yield from _listing(entry.path, seen, problems)
            elif not entry.name.lower().endswith(_UPLOADING):
                # On Windows, the entry's own `stat` gives the size as of the last closing.
                status = os.stat(entry.path)  # noqa: PTH116 (a Path for each costs too much)
                yield entry.path, Identity(status.st_size, status.st_mtime_ns)
