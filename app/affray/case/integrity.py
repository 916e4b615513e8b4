"""Finding what was done to a case outside Affray, by comparing its records with its log.

Each change logs the hashes of the records that it wrote, before and after. An alteration therefore
stays known even if Affray later saves over it.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import PureWindowsPath
from typing import Any

from affray.case import audit
from affray.case.audit import Entry
from affray.case.store import Records, Store
from affray.core.timecode import format_time

Key = tuple[str, str]  # a record's stored kind, and its id

_SUBJECTS = {
    "Details": "The case's details",
    "Scoring": "The model or threshold",
    "Camera": "The name, clock or zones of camera {camera}",
    "Recording": "The hash, clock or other facts of {file}",
    "Watched": "What was watched of {file}",
    "Redactions": "The redaction of {file}",
    "Alert": "An alert",
    "Arrival": "The alerts of {file}",
    "NamedPerson": "A named person",
    "Pointer": "A pointer",
    "Still": "A kept still",
    "LeftOut": "The list of files left out",
    "SavedSearch": "A saved search",
}


def alterations(store: Store) -> list[str]:
    """A sentence for each, with verdicts first. It reads the whole log."""
    log, stored = store.log_and_hashes()
    found = []
    if (number := audit.first_break(log)) is not None:
        found.append(f"The audit log has been altered or damaged, at or before entry {number}.")
    if differing := dict(_differences(log, stored)):
        subjects = _Subjects(log, store.refresh())
        found += [
            f"{subjects.of(key)}: {differing[key]} outside Affray."
            for key in sorted(differing, key=lambda key: key[0] != "Mark")
        ]
    return found


def _differences(log: Sequence[Entry], stored: Mapping[Key, str]) -> Iterator[tuple[Key, str]]:
    logged: dict[Key, str | None] = {}
    for fields in (entry.fields for entry in log):
        if fields["action"] == "upgraded":
            for kind, key, how in fields["details"].get("altered", ()):
                yield (kind, key), how
        for kind, key, was, now in fields.get("writes", ()):
            if was != logged.get((kind, key)):
                yield (kind, key), audit.difference(logged.get((kind, key)), was)
            logged[kind, key] = now
    for record in logged | dict(stored):
        if stored.get(record) != logged.get(record):
            yield record, audit.difference(logged.get(record), stored.get(record))


class _Subjects:
    """Names records for a person. The log knows of those that have been removed."""

    def __init__(self, log: Sequence[Entry], records: Records) -> None:
        self._records = records
        self._files = {key: it.path.name for key, it in records.recordings.items()}
        self._marks: dict[str, Any] = {}
        for details in (entry.fields["details"] for entry in log):
            if "mark" in details:
                self._marks[str(details["mark"])] = details.get("now")
            elif "recording" in details and "path" in details:
                self._files[str(details["recording"])] = PureWindowsPath(str(details["path"])).name

    def of(self, key: Key) -> str:
        kind, record = key
        if kind == "Mark":
            return self._mark(record)
        camera = self._records.cameras.get(record)
        subject = _SUBJECTS.get(kind, f"A record ({kind})")
        return subject.format(file=self._file(record), camera=camera.name if camera else record)

    def _mark(self, key: str) -> str:
        with suppress(LookupError, TypeError, ValueError):  # the log may lack it, or be altered
            logged = self._marks[key]
            part, kind = logged["parts"][0], str(logged["kind"]).replace("_", " ")
            where = self._where(part["recording"], part["span"][0])
            return f"The verdict {where}, which the log has as “{kind}”"
        if mark := self._records.marks.get(key):
            return f"The verdict {self._where(mark.parts[0].recording, mark.parts[0].span.start)}"
        return "A verdict"

    def _where(self, recording: str, time: float) -> str:
        return f"at {format_time(time)} of {self._file(recording)}"

    def _file(self, recording: str) -> str:
        return self._files.get(recording, "a recording")
