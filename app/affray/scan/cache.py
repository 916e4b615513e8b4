"""What scans have worked out, kept so that the same footage is never decoded twice."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from affray.core.documents import pack, unpack
from affray.core.errors import AffrayError
from affray.core.keys import work_key
from affray.core.places import home

DEFAULT_MEGABYTES = 2000

T = TypeVar("T")


class Cache:
    """A file for each value. Past the size limit, those unused for longest go.

    Nothing depends on it: a value that cannot be written or read back is worked out again.
    """

    def __init__(self) -> None:
        self._folder = home("cache") / "scans"
        self._limit = _limit()
        self._size: int | None = None

    def get(self, kind: type[T], *key: object) -> T | None:
        path = self._path(key)
        with suppress(OSError, AffrayError):
            stored = path.read_bytes()
            if stored[:32] == hashlib.sha256(stored[32:]).digest():
                os.utime(path)
                return unpack(stored[32:], kind, path)
        return None

    def put(self, value: object, *key: object) -> None:
        body = pack(value)
        with suppress(OSError):
            self._folder.mkdir(exist_ok=True)
            # A write that was cut short fails the checksum, so there is no need to sync.
            written = self._path(key).write_bytes(hashlib.sha256(body).digest() + body)
            if self._size is None or self._size + written > self._limit:
                self._size = self._trim()
            else:
                self._size += written

    def _path(self, key: tuple[object, ...]) -> Path:
        return self._folder / work_key(*key)

    def _trim(self) -> int:
        """Return the size that is left. Going well under the limit makes this a rare job."""
        files = {Path(entry): entry.stat() for entry in os.scandir(self._folder)}
        size = sum(status.st_size for status in files.values())
        goal = 0.9 * self._limit if size > self._limit else size
        for path in sorted(files, key=lambda path: files[path].st_mtime_ns):
            if size <= goal:
                break
            path.unlink(missing_ok=True)
            size -= files[path].st_size
        return size


def _limit() -> float:
    text = os.environ.get("AFFRAY_CACHE_MB", str(DEFAULT_MEGABYTES))
    if not text.isdecimal():
        raise AffrayError(f"AFFRAY_CACHE_MB must be a whole number of megabytes, not '{text}'.")
    return int(text) * 1e6
