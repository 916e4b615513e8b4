"""A versioned SQLite file that threads and processes can share."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from affray.core.errors import AffrayError

VERSION = 1
PATIENCE = 20.0  # seconds to wait for another window's write


class Database:
    """It keeps SQLite's rollback journal: a write-ahead log is unsafe on a network share."""

    def __init__(self, path: Path, schema: Sequence[str]) -> None:
        self.path = path
        self._lock = threading.RLock()
        with self._explained("opened"):
            self._connection = sqlite3.connect(
                path, timeout=PATIENCE, isolation_level=None, check_same_thread=False
            )
            self._connection.execute("PRAGMA synchronous = EXTRA")
            self._connection.execute("PRAGMA trusted_schema = OFF")
        if self._version() == 0:
            self._create(schema)
        if self._version() > VERSION:
            self.close()
            raise AffrayError(f"{path} was written by a newer Affray. Update Affray to open it.")

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._lock, self._explained("read"):
            return self._connection.execute(query, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Everything in the block is on the disk when it ends well, and otherwise none of it."""
        with self._lock, self._explained("saved"), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _version(self) -> int:
        return self.rows("PRAGMA user_version")[0][0]

    def _create(self, schema: Sequence[str]) -> None:
        with self.transaction() as sql:
            if self._version() == 0:  # unless another process got here first
                for statement in schema:
                    sql.execute(statement)
                sql.execute(f"PRAGMA user_version = {VERSION}")

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            advice = " Free some disk space, then try again." if _may_be_full(error) else ""
            raise AffrayError(f"{self.path} could not be {verb}: {error}.{advice}") from error


def _may_be_full(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "") in {"SQLITE_FULL", "SQLITE_IOERR_WRITE"}
