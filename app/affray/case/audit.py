"""The audit log: who did what and when, with each entry chained to the last by its hash.

The chain shows that no entry was changed, removed or put in before one whose hash is known from
elsewhere, such as a report. It does not stop someone from rewriting the whole log, and it takes
names and times on trust from the computer.
"""

import getpass
import hashlib
import json
import sqlite3
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from affray.core.documents import to_json

START = "0" * 64
SCHEMA = [
    "CREATE TABLE log (number INTEGER PRIMARY KEY, text TEXT NOT NULL, hash TEXT NOT NULL)",
    *(
        f"CREATE TRIGGER log_no_{verb} BEFORE {verb} ON log"
        " BEGIN SELECT RAISE(ABORT, 'the audit log can only be added to'); END"
        for verb in ("update", "delete")
    ),
]


class Entry(NamedTuple):
    """`text` is one line of JSON, and `hash` is its SHA-256."""

    text: str
    hash: str

    @property
    def fields(self) -> dict[str, Any]:
        """`number`, `at`, `who`, `account`, `action`, `details` and `previous`, a hash."""
        return json.loads(self.text)


def now() -> datetime:
    return datetime.now().astimezone()


def account() -> str:
    """The name under which this computer knows the user."""
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # a container's user may have no name
        return "unknown"


def append(sql: sqlite3.Connection, who: str, action: str, details: dict[str, Any]) -> None:
    last = sql.execute("SELECT number, hash FROM log ORDER BY number DESC LIMIT 1").fetchone()
    count, previous = last or (0, START)
    signature = {"number": count + 1, "at": now(), "who": who, "account": account()}
    text = to_json({**signature, "action": action, "details": details, "previous": previous})
    sql.execute("INSERT INTO log VALUES (?, ?, ?)", (count + 1, text, _hash(text)))


def first_break(entries: Iterable[Entry]) -> int | None:
    """The number of the first entry that breaks the chain of hashes, counting from 1."""
    previous = START
    for number, entry in enumerate(entries, 1):
        if _hash(entry.text) != entry.hash or entry.fields["previous"] != previous:
            return number
        previous = entry.hash
    return None


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
