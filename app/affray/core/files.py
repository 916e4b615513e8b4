"""Hashing files, and writing them so that an unfinished one never looks finished."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from affray.core.progress import Progress, silent


def sha256(path: Path, progress: Progress = silent) -> str:
    digest = hashlib.sha256()
    size = max(path.stat().st_size, 1)
    with path.open("rb") as file:
        while block := file.read(1 << 22):
            digest.update(block)
            progress(min(file.tell() / size, 1.0), f"Hashing {path.name}")
    return digest.hexdigest()


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which becomes `path` once the block has written and closed it."""
    scratch = path.with_name(f".{uuid.uuid4().hex[:12]}.unfinished")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
