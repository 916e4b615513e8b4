"""Checking a package's files, tables and log against each other.

This finds a change even if whoever made it wrote a new list of hashes.
"""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from affray.case import audit
from affray.case.audit import Entry
from affray.core.spreadsheet import csv_bytes
from affray.export.dossier import JSON_FILE

LOG = "audit.jsonl"
ASSEMBLED = "package assembled"  # the action of the last entry in a package's log
_TABLES = f"tables/{JSON_FILE}"
_MEDIA = ("clips", "stills", "masters")


def inconsistencies(folder: Path, hashes: Mapping[str, str], signer: str | None) -> list[str]:
    """`hashes` are those of the listed files, and `signer` is the signature's fingerprint."""
    if lacking := [name for name in (LOG, _TABLES, "report.pdf") if name not in hashes]:
        return [f"It lacks {' and '.join(lacking)}, which every package has."]
    lines = (folder / LOG).read_bytes().splitlines()
    log = [Entry.of(line.decode(errors="replace")) for line in lines]
    faults: list[str] = []
    try:
        tables = json.loads((folder / _TABLES).read_bytes())
        faults += _of_the_key(log, tables["case"], signer)
        faults += _of_the_log(log, tables)
        faults += _of_the_media(log, tables, hashes)
        faults += _of_the_spreadsheets(folder, tables, hashes)
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
        faults.append(f"{_TABLES} or {LOG} is not as Affray writes it.")
    return faults


def _of_the_key(log: list[Entry], case: dict[str, Any], signer: str | None) -> Iterator[str]:
    named = {case.get("signing_key"), *(it.fields["details"].get("key") for it in log[-1:])}
    newer = any("salt" in entry.fields or "full" in entry.fields for entry in log)
    if signer is None and (newer or named != {None}):
        yield "It was signed when it was made, and has no good signature now."
    elif signer and named != {signer}:
        yield "It is not signed with the key that its log and tables name."


def _of_the_log(log: list[Entry], tables: dict[str, Any]) -> Iterator[str]:
    case = tables["case"]
    if (number := audit.first_break(log)) is not None:
        yield f"The chain of {LOG} is broken, at or before entry {number}."
    if len(log) != case["log_entries"]:
        yield f"{LOG} has {len(log)} entries, but the tables say {case['log_entries']}."
    elif audit.last_hash(log) != case["log_hash"]:
        yield f"{LOG} does not lead to the hash that the tables give."
    for row in tables.get("alterations", ()):
        yield f"The case had been altered before it was packaged. {row['problem']}"
    intakes = {it.fields["details"].get("sha256") for it in log if it.fields["action"] == "intake"}
    claims = [(row["source"], row["sha256"]) for row in tables["sources"]]
    claims += [(row["source"], row["sha256"]) for row in tables.get("masters", ())]
    for table in ("incidents", "bookmarks", "other_verdicts"):
        claims += [(row["source"], row["source_sha256"]) for row in tables[table]]
    for source, digest in dict.fromkeys(claims):
        if digest and digest not in intakes:
            yield f"The tables give source {source} a hash that the log does not have."


def _of_the_media(
    log: list[Entry], tables: dict[str, Any], hashes: Mapping[str, str]
) -> Iterator[str]:
    assembled = log[-1].fields["details"] if log and log[-1].fields["action"] == ASSEMBLED else {}
    if not assembled:
        yield f"{LOG} does not end with the making of this package."
    for kind in _MEDIA:
        present = {name: digest for name, digest in hashes.items() if name.startswith(f"{kind}/")}
        claims = {"the tables": [(row["name"], row["sha256"]) for row in tables.get(kind, ())]}
        if kind in assembled:  # 0.1.0 logged only clips
            claims["the log"] = [(it["path"], it["sha256"]) for it in assembled[kind]]
        for origin, claimed in claims.items():
            for name in sorted({name for name, _ in present.items() ^ set(claimed)}):
                yield f"{name} does not agree with {origin}."


def _of_the_spreadsheets(
    folder: Path, tables: dict[str, Any], hashes: Mapping[str, str]
) -> Iterator[str]:
    for table, rows in (tables | {"case": [tables["case"]]}).items():
        if not isinstance(rows, list):
            continue
        name = f"tables/{table}.csv"
        content = (folder / name).read_bytes() if name in hashes else b""
        if rows:
            agrees = content == csv_bytes(list(rows[0]), (row.values() for row in rows))
        else:
            agrees = len(content.splitlines()) == 1
        if not agrees:
            yield f"{name} does not agree with {_TABLES}."
