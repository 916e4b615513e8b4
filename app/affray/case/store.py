"""A case on disk: its records, and the log of how they came to be."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from affray.case import audit
from affray.case.database import Database
from affray.case.records import (
    STORED_KINDS,
    Camera,
    Details,
    LeftOut,
    Mark,
    Record,
    Recording,
    Scoring,
    new_id,
)
from affray.case.upgrades import CASE_UPGRADES
from affray.core.documents import from_json, to_json
from affray.core.errors import AffrayError
from affray.detect.registry import DEFAULT_TOPIC

FILE = "case.sqlite"
_STORED_NAMES = {kind: name for name, kind in STORED_KINDS.items()}
_SCHEMA = [
    # A deleted record keeps its row, without a body, so that other windows learn of it.
    "CREATE TABLE records (kind TEXT, id TEXT, revision INTEGER, body TEXT, UNIQUE (kind, id))",
    "CREATE INDEX records_by_revision ON records (revision)",
    *audit.SCHEMA,
]

R = TypeVar("R", bound=Record)
Edits = dict[tuple[type, str], Record | None]


def is_case(path: Path) -> bool:
    return (path / FILE).is_file()


@dataclass(frozen=True)
class Records:
    """A case at one moment. It never changes, so any thread may read it."""

    revision: int = 0
    tables: Mapping[type, Mapping[str, Any]] = field(default_factory=dict)

    def of(self, kind: type[R]) -> Mapping[str, R]:
        return self.tables.get(kind, {})

    @property
    def details(self) -> Details:
        return self.of(Details)[Details.id]

    @cached_property
    def scorings(self) -> Mapping[str, Scoring]:
        """By topic, in the order in which the topics were added."""
        return {it.id: it for it in sorted(self.of(Scoring).values(), key=lambda it: it.place)}

    @property
    def first_topic(self) -> str:
        """The topic that is meant wherever none is named."""
        return next(iter(self.scorings))

    @property
    def cameras(self) -> Mapping[str, Camera]:
        return self.of(Camera)

    @property
    def recordings(self) -> Mapping[str, Recording]:
        return self.of(Recording)

    @property
    def marks(self) -> Mapping[str, Mark]:
        return self.of(Mark)

    @property
    def left_out(self) -> LeftOut:
        return self.of(LeftOut).get(LeftOut.id, LeftOut())

    def edited(self, edits: Edits, revision: int) -> "Records":
        copies = {kind: dict(self.tables.get(kind, {})) for kind in {kind for kind, _ in edits}}
        for (kind, key), record in edits.items():
            if record is None:
                copies[kind].pop(key, None)
            else:
                copies[kind][key] = record
        return Records(revision, {**self.tables, **copies})


class Change:
    """Edits and log entries that are saved together or not at all."""

    def __init__(self, before: Records) -> None:
        self.before = before
        self.edits: Edits = {}
        self.entries: list[tuple[str, dict[str, Any]]] = []

    @property
    def after(self) -> Records:
        return (
            self.before.edited(self.edits, self.before.revision + 1) if self.edits else self.before
        )

    def put(self, record: Record) -> None:
        self.edits[type(record), record.id] = record

    def update(self, record: R, **values: Any) -> R:
        """Set some fields of a record, and keep what other windows have done to the rest."""
        kind = type(record)
        latest = self.edits.get((kind, record.id)) or self.before.of(kind).get(record.id)
        if not isinstance(latest, kind):
            raise AffrayError(f"That {kind.__name__.lower()} is no longer in the case.")
        updated = replace(latest, **values)
        self.put(updated)
        return updated

    def delete(self, record: Record) -> None:
        self.edits[type(record), record.id] = None

    def log(self, action: str, **details: Any) -> None:
        self.entries.append((action, details))


class Store:
    """Any number of threads may share one store, and any number of stores one case."""

    def __init__(self, folder: Path | None) -> None:
        """Open the case in `folder`, or start one there. Without a folder it is temporary."""
        self.folder = folder and folder.absolute()
        if self.folder:
            self.folder.mkdir(parents=True, exist_ok=True)
        self.records = Records()
        self._lock = threading.RLock()
        self._database = Database(self.folder and self.folder / FILE, _SCHEMA, CASE_UPGRADES)
        if not self.refresh().of(Details):
            self._start()

    def refresh(self) -> Records:
        """Take in what other windows have saved."""
        query = "SELECT kind, id, revision, body FROM records WHERE revision > ? ORDER BY revision"
        with self._lock:
            if rows := self._database.rows(query, self.records.revision):
                self.records = self.records.edited(self._decode(rows), rows[-1][2])
            return self.records

    @contextmanager
    def change(self) -> Iterator[Change]:
        """Edit the latest records. Nobody else can until the block ends, so keep it short."""
        with self._lock:
            with self._database.transaction() as sql:
                change = Change(self.refresh())
                yield change
                after = self._save(sql, change)
            self.records = after

    def log(self, action: str, **details: Any) -> None:
        with self.change() as change:
            change.log(action, **details)

    def entries(self) -> list[audit.Entry]:
        rows = self._database.rows("SELECT text, hash FROM log ORDER BY number")
        return [audit.Entry(*row) for row in rows]

    def close(self) -> None:
        self._database.close()

    def _start(self) -> None:
        with self.change() as change:
            if not change.before.of(Details):
                details = Details(
                    new_id(), self.folder.name if self.folder else "", audit.account()
                )
                change.put(details)
                change.put(Scoring(DEFAULT_TOPIC.id, DEFAULT_TOPIC))
                change.log("case started", case=details.case)

    def _decode(self, rows: Iterable[tuple[str, str, int, str | None]]) -> Edits:
        path, edits = self._database.path, Edits()
        for name, key, _, body in rows:
            if (kind := STORED_KINDS.get(name)) is None:
                raise AffrayError(
                    f"{path} holds a kind of record ({name}) that this Affray does not know. "
                    "It was probably written by a newer one. Update Affray to open it."
                )
            edits[kind, key] = from_json(body, kind, path) if body else None
        return edits

    def _save(self, sql: sqlite3.Connection, change: Change) -> Records:
        after = change.after
        for (kind, key), record in change.edits.items():
            row = (_STORED_NAMES[kind], key, after.revision, record and to_json(record))
            sql.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)", row)
        for action, details in change.entries:
            audit.append(sql, after.details.reviewer, action, details)
        return after
