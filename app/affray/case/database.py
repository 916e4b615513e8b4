"""A versioned SQLite file that threads and processes can share."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from affray.core.errors import AffrayError, NewerFormat
from affray.core.files import writing

PATIENCE = 20.0  # seconds to wait for another window's write

Upgrade = Callable[[sqlite3.Connection], None]


class Database:
    """It keeps SQLite's rollback journal: a write-ahead log is unsafe on a network share."""

    def __init__(
        self, path: Path | None, schema: Sequence[str] | None, upgrades: Sequence[Upgrade] = ()
    ) -> None:
        """`schema` makes the latest version. The first upgrade takes version 1 to 2, and so on.

        Without a schema an empty file is an error. Without a path the database is temporary, and
        SQLite leaves nothing of it behind.
        """
        self.path = path or Path("A temporary database")
        self._lock = threading.RLock()
        with self._explained("opened"):
            self._connection = sqlite3.connect(
                path or "", timeout=PATIENCE, isolation_level=None, check_same_thread=False
            )
        try:
            with self._explained("opened"):
                self._connection.execute("PRAGMA synchronous = EXTRA")
                # On macOS a plain fsync leaves the data in the drive's own cache.
                self._connection.execute("PRAGMA fullfsync = ON")
                self._connection.execute("PRAGMA trusted_schema = OFF")
            self._bring_up_to_date(schema, upgrades)
        except BaseException:
            self.close()
            raise

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._lock, self._explained("read"):
            return self._connection.execute(query, values).fetchall()

    @contextmanager
    def transaction(self, verb: str = "saved") -> Iterator[sqlite3.Connection]:
        """If the block ends without an error, all of it is on the disk. Otherwise none is."""
        with self._lock, self._explained(verb), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Every query in the block sees the database as it was at one moment."""
        with self._lock, self._explained("read"), self._connection:
            self._connection.execute("BEGIN")
            yield self._connection

    def copy_to(self, path: Path) -> None:
        """As it is at one moment, whatever other windows are saving."""
        with self._lock, self._explained("copied"), closing(sqlite3.connect(path)) as copy:
            self._connection.backup(copy)

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _version(self) -> int:
        return self.rows("PRAGMA user_version")[0][0]

    def _bring_up_to_date(self, schema: Sequence[str] | None, upgrades: Sequence[Upgrade]) -> None:
        latest, version = len(upgrades) + 1, self._version()
        if version > latest:
            raise NewerFormat(self.path)
        if version == latest:
            return
        if version < 0 or (version == 0 and schema is None):
            raise AffrayError(
                f"{self.path} is empty, or is not Affray's. Restore it from a backup. "
                "To start afresh instead, delete it."
            )
        with self.transaction("upgraded for this version of Affray" if version else "made") as sql:
            if self._version() != version:  # another process got here first
                return
            if version:
                self._back_up(version)
                for upgrade in upgrades[version - 1 :]:
                    upgrade(sql)
            else:
                for statement in schema or ():
                    sql.execute(statement)
            sql.execute(f"PRAGMA user_version = {latest}")

    def _back_up(self, version: int) -> None:
        """SQLite makes the copy, because opening the file in any other way would drop its lock."""
        with (
            writing(self.path.with_suffix(f".version-{version}.backup")) as scratch,
            closing(sqlite3.connect(self.path)) as original,
            closing(sqlite3.connect(scratch)) as copy,
        ):
            original.backup(copy)

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            advice = _ADVICE.get(getattr(error, "sqlite_errorname", ""), "")
            raise AffrayError(f"{self.path} could not be {verb}: {error}.{advice}") from error


_ADVICE = {
    "SQLITE_FULL": " Free some disk space, then try again.",
    "SQLITE_IOERR_WRITE": " Free some disk space, then try again.",
    "SQLITE_READONLY": " Copy the case to a folder that can be written to, and open the copy.",
}
