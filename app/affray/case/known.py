"""The cases that this user has opened, and which footage each one holds."""

import os
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from affray.case.database import Database
from affray.case.intake import File
from affray.case.store import Store, is_case
from affray.core.documents import from_json, to_json
from affray.core.places import home

_SCHEMA = [
    "CREATE TABLE cases (folder BLOB PRIMARY KEY, opened REAL, summary TEXT)",
    "CREATE TABLE footage (sign BLOB, folder BLOB, PRIMARY KEY (sign, folder))",
    "CREATE INDEX footage_by_case ON footage (folder)",
]


class KnownCase(NamedTuple):
    folder: Path
    case: str
    title: str
    reference: str
    recordings: int
    opened: datetime


def remember(store: Store) -> None:
    if store.folder is None:
        return
    details, recordings = store.records.details, store.records.recordings.values()
    now, folder = datetime.now(), os.fsencode(store.folder)
    known = KnownCase(
        store.folder, details.case, details.title, details.reference, len(recordings), now
    )
    signs = {sign for it in recordings for sign in _signs(it.path, it.fingerprint)}
    with _register() as register, register.transaction() as sql:
        row = folder, now.timestamp(), to_json(known)
        sql.execute("INSERT OR REPLACE INTO cases VALUES (?, ?, ?)", row)
        sql.execute("DELETE FROM footage WHERE folder = ?", [folder])
        sql.executemany("INSERT INTO footage VALUES (?, ?)", [(sign, folder) for sign in signs])


def recent_cases() -> list[KnownCase]:
    """The newest first, and only those that are still there."""
    with _register() as register:
        rows = register.rows("SELECT summary FROM cases ORDER BY opened DESC")
        cases = [from_json(summary, KnownCase, register.path) for (summary,) in rows]
    return [known for known in cases if is_case(known.folder)]


def earlier_work(files: Iterable[File]) -> Path | None:
    """The case that holds most of these files, by content or by path. Of equals, the newest."""
    votes: Counter[Path] = Counter()
    with _register() as register:
        for file in files:
            if file.identity.size:  # all empty files are alike
                query = "SELECT DISTINCT folder FROM footage WHERE sign IN (?, ?)"
                rows = register.rows(query, *_signs(file.path, file.fingerprint))
                votes.update(Path(os.fsdecode(folder)) for (folder,) in rows)
    holders = [known.folder for known in recent_cases() if votes[known.folder]]
    return max(holders, key=lambda folder: votes[folder], default=None)


def _signs(path: Path, fingerprint: str) -> tuple[bytes, bytes]:
    return os.fsencode(path), fingerprint.encode()


def _register() -> closing[Database]:
    return closing(Database(home("cases") / "known.sqlite", _SCHEMA))
