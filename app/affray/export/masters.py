"""Copying source files as they are. No redaction applies to them."""

import os
import re
import unicodedata
from pathlib import Path

from affray.case.records import Recording
from affray.core.errors import AffrayError
from affray.core.files import sha256
from affray.core.progress import Progress, part

FOLDER = "masters"
WARNING = (
    "The masters are the recorders' own files, and are NOT REDACTED: "
    "they show everyone and keep all sound, from start to end."
)


def copy_master(recording: Recording, path: Path, progress: Progress) -> None:
    """Refuses a copy that does not have the intake hash."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with recording.path.open("rb") as source, path.open("xb") as copy:
        size = max(recording.identity.size, 1)
        while block := source.read(1 << 22):
            copy.write(block)
            progress(min(copy.tell() / size, 1) / 2, f"Copying {recording.path.name}")
        copy.flush()
        os.fsync(copy.fileno())
    if sha256(path, part(progress, 0.5, 1)) != recording.sha256:
        raise AffrayError(
            f"Nothing was exported, because the copy of {recording.path} lacks its intake hash."
        )


def plain_name(text: str) -> str:
    """In ASCII that every checksum tool and file system takes. Other scripts leave nothing."""
    letters = "".join(
        it for it in unicodedata.normalize("NFKD", text) if not unicodedata.combining(it)
    )
    return re.sub(r"[^\w.\[\]@]+", "-", letters, flags=re.ASCII).strip("-.")
