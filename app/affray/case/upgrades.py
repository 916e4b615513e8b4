"""How the files of a case get from each released version to the next.

An upgrade works on rows and plain JSON, never on today's classes, so that it stays valid when
those change. It may add to the log, and never rewrites it.
"""

import json
import sqlite3
from collections.abc import Iterator
from typing import Any

from msgspec import msgpack

from affray.case import audit
from affray.case.version_1_log import altered_records
from affray.core.errors import AffrayError
from affray.core.runs import union

_VIOLENCE = {
    "id": "violence",
    "noun": "violence",
    "events": "fights",
    "caveat": "The model scores motion in windows of about two seconds, and flags those that reach "
    "the threshold. It recognises no people, weapons or intent. A single blow, a small, dark or "
    "hidden figure, and a threat without movement are the most easily missed. Running, play and "
    "crowds can raise false alarms.",
    "join_seconds": 3.0,
}


# The model that 0.1.0 shipped, and what its manual gave for street cameras and for wide views.
_FIRST_MODEL = "8ce34d78f23e90b036718a71ad2c0708667de3677c8233af741880fcf47bd4c9"
_FIRST_MODEL_MISSES = [212, 0.09, 0.48]


def _case_to_2(sql: sqlite3.Connection) -> None:
    """Version 1 knew only violence, and kept its model and threshold in the case's details."""
    altered, reviewer = altered_records(sql), ""
    for mark in _records(sql, "Mark"):
        _put(sql, "Mark", mark | {"topic": "" if mark.get("kind") == "bookmark" else "violence"})
    for redactions in _records(sql, "Redactions"):
        _put(sql, "Redactions", _redactions_to_2(redactions))
    for details in _records(sql, "Details"):
        scoring = {name: details.pop(name, None) for name in ("model", "threshold")}
        if scoring["model"] and scoring["model"].get("sha256") == _FIRST_MODEL:
            scoring["model"]["misses"] = _FIRST_MODEL_MISSES
        _put(sql, "Details", details)
        _put(sql, "Scoring", {"id": "violence", "topic": _VIOLENCE, **scoring})
        reviewer = details.get("reviewer", "")
    # This comes last: from here on, the records are checked against these hashes.
    rows = sql.execute("SELECT kind, id, body FROM records WHERE revision > 0 AND length(body)")
    writes = [audit.Write(kind, key, None, audit.body_hash(body)) for kind, key, body in rows]
    audit.append(sql, reviewer, "upgraded", {"was": 1, "now": 2, "altered": altered}, writes)


def _redactions_to_2(record: dict[str, Any]) -> dict[str, Any]:
    """Version 1 kept, with each box, the frames that its editor had on show. They are cleared."""
    try:
        seen = union(range(*box["seen"]) for box in record["boxes"])
        boxes = [{key: box[key] for key in box if key != "seen"} for box in record["boxes"]]
    except (KeyError, TypeError) as error:
        raise AffrayError(f"A redaction box of the case is damaged: {error!r}.") from error
    return record | {"boxes": boxes, "cleared": [[it.start, it.stop] for it in seen], "muted": []}


def _scans_to_2(sql: sqlite3.Connection) -> None:
    """Version 1 had one stage, whose key stood in the middle of the scan's name.

    It called a stretch idle if its keyframes were alike, which proves nothing.
    """
    sql.create_function("without_idle", 1, _without_idle)
    no_sight = f"x'{msgpack.encode([[], [], []]).hex()}'"
    sql.create_function("scan_of", 1, lambda name: " ".join(name.split()[::2]))
    sql.create_function("stage_of", 1, lambda name: name.split()[1])
    no_opinions = f"x'{msgpack.encode(None).hex()}'"
    for statement in [
        "ALTER TABLE chunks RENAME TO old_chunks",
        "ALTER TABLE scores RENAME TO old_scores",
        "CREATE TABLE chunks (scan TEXT, stage TEXT, number INTEGER, start REAL, end REAL,"
        " coverage BLOB, output BLOB, sight BLOB, UNIQUE (scan, stage, number))",
        "CREATE TABLE scores (id INTEGER PRIMARY KEY AUTOINCREMENT, topic TEXT, model TEXT,"
        " scan TEXT, stages TEXT, number INTEGER, coverage BLOB, regions BLOB, sight BLOB,"
        " opinions BLOB, UNIQUE (topic, model, scan, stages, number))",
        "INSERT INTO chunks SELECT scan_of(scan), stage_of(scan), number, start, end,"
        f" without_idle(coverage), samples, {no_sight} FROM old_chunks",
        "INSERT INTO scores SELECT id, 'violence', model, scan_of(scan), stage_of(scan), number,"
        f" without_idle(coverage), regions, {no_sight}, {no_opinions} FROM old_scores",
        "DROP TABLE old_chunks",
        "DROP TABLE old_scores",
        "CREATE INDEX chunks_by_time ON chunks (scan, stage, end, start, number)",
    ]:
        sql.execute(statement)


def _without_idle(coverage: bytes) -> bytes:
    return msgpack.encode([stretch for stretch in msgpack.decode(coverage) if stretch[2] != "idle"])


CASE_UPGRADES = [_case_to_2]
SCANS_UPGRADES = [_scans_to_2]


def _records(sql: sqlite3.Connection, kind: str) -> Iterator[dict[str, Any]]:
    query = "SELECT id, body FROM records WHERE kind = ? AND body IS NOT NULL ORDER BY revision"
    for key, body in sql.execute(query, [kind]).fetchall():
        try:
            yield json.loads(body) | {"id": key}
        except (ValueError, TypeError) as error:
            raise AffrayError(f"The case is damaged, and was not upgraded: {error}.") from error


def _put(sql: sqlite3.Connection, kind: str, record: dict[str, Any]) -> None:
    sql.execute(
        "INSERT OR REPLACE INTO records SELECT ?, ?, max(revision) + 1, ? FROM records",
        [kind, record["id"], json.dumps(record, sort_keys=True)],
    )
