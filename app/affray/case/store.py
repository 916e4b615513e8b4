"""A case on disk: its records, and the log of how they came to be."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from affray.case import audit
from affray.case.database import Database
from affray.case.identification import NamedPerson, Pointing, SavedPointer
from affray.case.records import (
    STORED_KINDS,
    Camera,
    Details,
    LeftOut,
    Mark,
    Presence,
    Record,
    Recording,
    Scoring,
    new_id,
)
from affray.case.upgrades import CASE_UPGRADES
from affray.core.documents import from_json, to_json
from affray.core.errors import AffrayError
from affray.core.files import writing
from affray.core.locks import holding
from affray.detect.registry import DEFAULT_TOPIC

FILE = "case.sqlite"
FOOTAGE = "footage"  # the folder in a case that was saved with its footage
_STORED_NAMES: dict[type, str] = {kind: name for name, kind in STORED_KINDS.items()}
_SCHEMA = [
    # A deleted record keeps its row, without a body, so that other windows learn of it.
    "CREATE TABLE records (kind TEXT, id TEXT, revision INTEGER, body TEXT, UNIQUE (kind, id))",
    "CREATE INDEX records_by_revision ON records (revision)",
    *audit.SCHEMA,
]

R = TypeVar("R", bound=Record)
Edits = dict[tuple[type, str], Record | None]


def case_folder(path: Path) -> Path:
    """A case may be named by its folder or by its database."""
    return path.parent if path.name == FILE else path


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

    @cached_property
    def replaced(self) -> Mapping[str, str]:
        """For each lost recording whose changed file was added again, the new recording's id."""
        recordings = self.recordings.values()
        at_hand = {it.path: it.id for it in recordings if it.presence is Presence.PRESENT}
        successors = {it.replaces: it.id for it in recordings}
        return {
            it.id: new
            for it in recordings
            if it.presence is not Presence.PRESENT
            and (new := at_hand.get(it.path) or successors.get(it.id))
        }

    @property
    def marks(self) -> Mapping[str, Mark]:
        return self.of(Mark)

    @property
    def pointing(self) -> Pointing:
        return Pointing(self.of(SavedPointer), self.of(NamedPerson))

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
        self.records = Records()
        self._lock = threading.RLock()
        if self.folder:
            _make_if_absent(self.folder)
            self._database = Database(self.folder / FILE, None, CASE_UPGRADES)
        else:
            self._database = _new_case(None, "")
        try:
            _refuse_if_incomplete(self.refresh(), self._database.path)
        except BaseException:
            self._database.close()
            raise

    def refresh(self) -> Records:
        """Take in what other windows have saved."""
        query = "SELECT kind, id, revision, body FROM records WHERE revision > ? ORDER BY revision"
        with self._lock:
            if rows := self._database.rows(query, self.records.revision):
                self.records = self.records.edited(self._decode(rows), rows[-1][2])
            return self.records

    def unload(self, keys: Iterable[tuple[type, str]]) -> None:
        """Drop records from memory alone, for work that runs for days. They stay on the disk."""
        with self._lock:
            self.records = self.records.edited(dict.fromkeys(keys), self.records.revision)

    def stored(self, kind: type[R], key: str) -> R | None:
        """A record as it is on the disk, even if it was unloaded."""
        query = "SELECT body FROM records WHERE kind = ? AND id = ? AND length(body)"
        rows = self._database.rows(query, _STORED_NAMES[kind], key)
        return from_json(rows[0][0], kind, self._database.path) if rows else None

    def reload(self, kind: type[R], key: str) -> None:
        with self._lock:
            edits: Edits = {(kind, key): self.stored(kind, key)}
            self.records = self.records.edited(edits, self.records.revision)

    @contextmanager
    def change(self) -> Iterator[Change]:
        """Edit the latest records. Nobody else can until the block ends, so keep it short."""
        with self._lock:
            with self._database.transaction() as sql:
                change = Change(self.refresh())
                yield change
                after = _save(sql, change)
            self.records = after

    def log(self, action: str, **details: Any) -> None:
        with self.change() as change:
            change.log(action, **details)

    def log_and_read(self, action: str, **details: Any) -> list[audit.Entry]:
        """The log as it stands with this entry last, whatever other windows add after it."""
        with self._lock, self._database.transaction() as sql:
            audit.append(sql, self.refresh().details.reviewer, action, details)
            return audit.read(sql)

    def entries(self) -> list[audit.Entry]:
        with self._database.reading() as sql:
            return audit.read(sql)

    def log_and_hashes(self) -> tuple[list[audit.Entry], dict[tuple[str, str], str]]:
        """The log, and at the same moment the hash of each record, by stored kind and id."""
        query = "SELECT kind, id, body FROM records WHERE revision > 0 AND length(body)"
        with self._database.reading() as sql:
            log, rows = audit.read(sql), sql.execute(query).fetchall()
        return log, {(kind, key): audit.digest(body) for kind, key, body in rows}

    def copy_to(self, folder: Path) -> None:
        self._database.copy_to(folder / FILE)

    def close(self) -> None:
        self._database.close()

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


def _make_if_absent(folder: Path) -> None:
    """The file takes its name only once it is a whole case, so an empty one is always damage."""
    if (path := folder / FILE).exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    with holding(lock := folder / ".starting.lock", f"the new case {folder}"):
        if not path.exists():
            with writing(path) as scratch:
                _new_case(scratch, folder.name).close()
    with suppress(OSError):  # on Windows, another process may still have it open
        lock.unlink()


def _new_case(path: Path | None, title: str) -> Database:
    change = Change(Records())
    change.put(details := Details(new_id(), title, audit.account()))
    change.put(Scoring(DEFAULT_TOPIC.id, DEFAULT_TOPIC))
    change.log("case started", case=details.case)
    with ExitStack() as on_failure:
        database = on_failure.enter_context(closing(Database(path, _SCHEMA, CASE_UPGRADES)))
        with database.transaction("made") as sql:
            _save(sql, change)
        on_failure.pop_all()
    return database


def _refuse_if_incomplete(records: Records, path: Path) -> None:
    """Affray never removes a record that another refers to."""
    marks, recordings = records.marks.values(), records.recordings
    parts = [part for mark in marks for part in (*mark.parts, *mark.flagged)]
    present = {
        "its details": Details.id in records.of(Details),
        "a model's settings": records.scorings,
        "a recording's camera": all(it.camera in records.cameras for it in recordings.values()),
        "a verdict's frames": all(mark.parts for mark in marks),
        "a verdict's recording": all(part.recording in recordings for part in parts),
    }
    if lacking := [name for name, there in present.items() if not there]:
        raise AffrayError(
            f"{path} is damaged, or was altered outside Affray: it lacks {lacking[0]}. "
            "Restore it from a backup."
        )


def _save(sql: sqlite3.Connection, change: Change) -> Records:
    """The change's last entry gets the hashes of the records, by which they can be checked."""
    after, writes = change.after, []
    for (kind, key), record in change.edits.items():
        name, body = _STORED_NAMES[kind], to_json(record) if record else None
        query = "SELECT body FROM records WHERE kind = ? AND id = ? AND revision > 0"
        [was] = sql.execute(query, (name, key)).fetchone() or [None]
        if was != body:
            writes.append(audit.Write(name, key, audit.body_hash(was), audit.body_hash(body)))
        row = name, key, after.revision, body
        sql.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)", row)
    entries = change.entries or ([("saved", {})] if writes else [])
    for number, (action, details) in enumerate(entries, 1):
        last = number == len(entries)
        audit.append(sql, after.details.reviewer, action, details, writes if last else ())
    return after
