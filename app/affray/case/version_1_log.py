"""Checking a version 1 case against its log, once, as it is upgraded.

That log has no hashes of records, so its actions are replayed and the result is compared with the
records. Like an upgrade, this works on plain JSON.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from affray.case import audit
from affray.core.span import Span, merge

Json = dict[str, Any]

_MALFORMED = (LookupError, TypeError, ValueError, AttributeError)
_NEW_CAMERA = {"zones": [], "clock_error": 0.0, "clock_reference": "", "time_zone": None}
_NO_OVERRIDES = {"aspect": None, "rate": None, "rotation": None}
_NEW_DETAILS = {"reference": "", "notes": "", "threshold": None, "thorough": False}


def altered_records(sql: sqlite3.Connection) -> list[tuple[str, str, str]]:
    """The kind and id of each record that is not as the log says, and what was done to it."""
    logged = _Replay()
    for entry in audit.read(sql):
        with suppress(*_MALFORMED):  # the chain tells of a damaged entry
            logged.apply(entry.fields)
    stored: dict[str, dict[str, Json]] = defaultdict(dict)
    for kind, key, body in sql.execute("SELECT kind, id, body FROM records WHERE revision > 0"):
        with suppress(*_MALFORMED):  # a deleted record has no body
            stored[kind][key] = dict(json.loads(body))
    return list(logged.differences(stored))


class _Replay:
    """What the log says of each record: only those fields that it logs."""

    def __init__(self) -> None:
        self._records: dict[str, dict[str, Json]] = defaultdict(dict)
        self._cameras: dict[str, Json] = {}  # by name, since the log has no ids for them
        self._authors: dict[str, set[str]] = defaultdict(set)  # whoever has touched each mark

    def apply(self, entry: audit.Fields) -> None:
        facts, records = entry["details"], self._records
        recordings, key = records["Recording"], facts.get("recording", "")
        match entry["action"]:
            case "case started":
                records["Details"]["details"] = {**_NEW_DETAILS, **facts, "reviewer": entry["who"]}
            case "details" | "threshold" | "scan settings":
                records["Details"]["details"] |= facts
            case "left out":
                records["LeftOut"]["left out"] = facts
            case "added":
                recordings[key] = {"path": facts["path"], "sha256": None, "burnt_in": None}
                recordings[key] |= {"overrides": _NO_OVERRIDES, "camera": self._camera(facts)}
            case "intake" | "relinked":
                recordings[key] |= {"path": facts["path"], "sha256": facts["sha256"]}
            case "burnt-in clock":
                recordings[key]["burnt_in"] = _reading(facts["reading"])
            case "overrides":
                recordings[key]["overrides"] = facts["overrides"]
                for mark in records["Mark"].values():
                    if any(part[0] == key for part in mark["parts"]):
                        mark.pop("spans", None)  # its frames stay, and their times may move
            case "camera":
                recordings[key]["camera"] = self._camera(facts)
                self._drop_unused_cameras()
            case "removed":
                del recordings[key]
                self._drop_unused_cameras()
            case "camera name" | "zones" | "clock":
                camera = self._cameras.pop(facts["camera"])
                camera |= {name: value for name, value in facts.items() if name != "camera"}
                self._cameras[camera["name"]] = camera
            case "redactions":
                records["Redactions"][key] = {"boxes": facts["boxes"]}
            case "watched":
                runs = records["Watched"].get(key, {}).get("parts", [])
                records["Watched"][key] = {"parts": _runs([*runs, (facts["first"], facts["stop"])])}
            case _ if "mark" in facts:
                self._judge(facts["mark"], facts["now"], entry["who"])

    def differences(self, stored: dict[str, dict[str, Json]]) -> Iterator[tuple[str, str, str]]:
        ids = {str(camera.get("name")): key for key, camera in stored["Camera"].items()}
        for recording in self._records["Recording"].values():
            camera = recording["camera"]
            recording["camera"] = key = ids.get(camera["name"], camera["name"])
            self._records["Camera"][key] = camera
        for kind in sorted(self._records.keys() | stored.keys()):
            for key in self._records[kind] | stored[kind]:
                logged, body = self._records[kind].get(key), stored[kind].get(key)
                if not (logged and body and self._agree(kind, key, logged, body)):
                    yield kind, key, audit.difference(logged, body)

    def _agree(self, kind: str, key: str, logged: Json, body: Json) -> bool:
        with suppress(*_MALFORMED):
            seen = _as_logged(kind, body)
            by_its_author = kind != "Mark" or body["author"] in self._authors[key]
            return by_its_author and all(seen[name] == value for name, value in logged.items())
        return False

    def _judge(self, key: str, mark: Json | None, who: str) -> None:
        self._authors[key].add(who)
        self._records["Mark"].pop(key, None)
        if mark:
            parts = [[it["recording"], it["first"], it["stop"]] for it in mark["parts"]]
            spans = [it["span"] for it in mark["parts"]]
            self._records["Mark"][key] = mark | {"parts": parts, "spans": spans}

    def _camera(self, facts: Json) -> Json:
        return self._cameras.setdefault(facts["camera"], {**_NEW_CAMERA, "name": facts["camera"]})

    def _drop_unused_cameras(self) -> None:
        used = (recording["camera"] for recording in self._records["Recording"].values())
        self._cameras = {camera["name"]: camera for camera in used}


def _as_logged(kind: str, body: Json) -> Json:
    match kind:
        case "Mark":
            parts = body["parts"]
            return body | {"parts": [it[:3] for it in parts], "spans": [it[3] for it in parts]}
        case "Recording":
            return body | {"burnt_in": _reading(body["burnt_in"])}
        case "Watched":
            return {"parts": _runs(part[1:3] for part in body["parts"])}
        case "LeftOut":
            return body | {"skipped": len(body["skipped"])}
    return body


def _reading(burnt_in: list[Any] | None) -> list[Any] | None:
    """The frame, and what its clock shows. The frame's time moves with the overrides."""
    return burnt_in and burnt_in[::2]


def _runs(frames: Iterable[Any]) -> list[Span]:
    return merge(Span(*run) for run in frames)
