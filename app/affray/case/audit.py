"""The audit log: who did what and when, with each entry chained to the last by its hash.

The chain shows that no entry was changed, removed or put in before one whose hash is known from
elsewhere, such as a report. It does not stop someone from rewriting the whole log, and it takes
names and times on trust from the computer.
"""

import getpass
import hashlib
import secrets
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, NotRequired, Self, TypedDict

from affray.core.documents import from_json, to_json
from affray.core.errors import AffrayError

START = "0" * 64
DAMAGED = "damaged entry"  # the action of a line that cannot be read
SCHEMA = [
    "CREATE TABLE log (number INTEGER PRIMARY KEY, text TEXT NOT NULL, hash TEXT NOT NULL)",
    *(
        f"CREATE TRIGGER log_no_{verb} BEFORE {verb} ON log"
        " BEGIN SELECT RAISE(ABORT, 'the audit log can only be added to'); END"
        for verb in ("update", "delete")
    ),
]


class Write(NamedTuple):
    """The hashes of a record's body before and after a change. None means that there was none."""

    kind: str
    id: str
    was: str | None
    now: str | None


class Fields(TypedDict):
    number: int
    at: str
    who: str
    account: str
    action: str
    details: dict[str, Any]
    previous: str
    salt: NotRequired[str]  # random, so that nothing in the entry can be guessed from its hash
    writes: NotRequired[list[Write]]
    full: NotRequired[str]  # in a package's log: the hash of the entry as the case has it


@dataclass(frozen=True)
class Entry:
    """`text` is one line of JSON, and `hash` is its SHA-256."""

    text: str
    hash: str

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(text, digest(text))

    @property
    def intact(self) -> bool:
        return digest(self.text) == self.hash

    @cached_property
    def fields(self) -> Fields:
        """A line that cannot be read has the action `DAMAGED`, and breaks the chain."""
        try:
            return from_json(self.text, Fields, Path("log"))
        except AffrayError:
            return Fields(
                number=0, at="", who="", account="", action=DAMAGED, details={}, previous=""
            )


def now() -> datetime:
    return datetime.now().astimezone()


def account() -> str:
    """The name under which this computer knows the user."""
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # a container's user may have no name
        return "unknown"


def append(
    sql: sqlite3.Connection,
    who: str,
    action: str,
    details: dict[str, Any],
    writes: Sequence[Write] = (),
) -> None:
    query = "SELECT number, CAST(hash AS BLOB) FROM log ORDER BY number DESC LIMIT 1"
    count, previous = sql.execute(query).fetchone() or (0, START.encode())
    fields = {"number": count + 1, "at": now(), "who": who, "account": account()}
    fields |= {"action": action, "details": details, "previous": _text(previous)}
    fields |= {"salt": secrets.token_hex(16)} | ({"writes": writes} if writes else {})
    entry = Entry.of(to_json(fields))
    sql.execute("INSERT INTO log VALUES (?, ?, ?)", (count + 1, entry.text, entry.hash))


def read(sql: sqlite3.Connection) -> list[Entry]:
    """Rows are read as bytes, so that one damaged entry does not hide the rest."""
    rows = sql.execute("SELECT CAST(text AS BLOB), CAST(hash AS BLOB) FROM log ORDER BY number")
    return [Entry(*map(_text, row)) for row in rows]


def first_break(entries: Iterable[Entry]) -> int | None:
    """The number of the first entry that breaks the chain of hashes, counting from 1."""
    previous = START
    for number, entry in enumerate(entries, 1):
        if not entry.intact or entry.fields["previous"] != previous:
            return number
        previous = entry.hash
    return None


def last_hash(entries: Sequence[Entry]) -> str:
    return entries[-1].hash if entries else START


def digest(text: str | bytes) -> str:
    return hashlib.sha256(text.encode() if isinstance(text, str) else text).hexdigest()


def body_hash(body: str | bytes | None) -> str | None:
    """A record's body, as a `Write` names it."""
    return digest(body) if body else None


def difference(logged: object, found: object) -> str:
    """What was done to a record that is not as the log says."""
    return "removed" if not found else "changed" if logged else "added"


def _text(cell: bytes | None) -> str:
    return (cell or b"").decode(errors="replace")
