"""Withholding what is private to the reviewer's computer: folders, accounts and old notes."""

import re
from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from pathlib import PureWindowsPath
from typing import Any, TypeVar

from affray.case import audit
from affray.case.audit import Entry
from affray.core.documents import to_json

T = TypeVar("T")

WITHHELD = "(withheld)"

# Text is treated by the name of the field that holds it. Any other field loses its folders.
_TYPED = {"note", "notes", "title", "clock_reference"}
_TYPED |= {"person_name", "description", "wording"}
_TYPED |= {"statement", "exhibit_number", "seized_from", "seized_by", "seized_at"}
_NAMES = {"who", "account", "reviewer", "author", "title", "reference", "camera", "name", "model"}
_VERBATIM = {"file", "key", "signing_key"}  # a fingerprint may look like a path
_PATHS = {"path", "was"}
_MESSAGES = {"problem", "warnings"}
# These files repeat the notes of their day, so a guess at one could be tried against their hashes.
_EXPORTS_WITH_NOTES = {"export report", "export package", "export compilation", "export appeal"}

# From the root to the last separator. A folder's name may hold spaces, but ": " ends a path.
_FOLDERS = re.compile(r"(?<![\w.])(?:[A-Za-z]:)?[\\/](?=\S)(?:(?:(?!: ).)*[\\/])?")


class Privacy:
    """Each account that the log names gets a number, by which its work can still be followed."""

    def __init__(self, log: Sequence[Entry]) -> None:
        accounts = [*(entry.fields["account"] for entry in log), audit.account()]
        distinct = dict.fromkeys(account.casefold() for account in accounts if account)
        self._aliases = {it: f"Unnamed user {number}" for number, it in enumerate(distinct, 1)}
        names = "|".join(map(re.escape, sorted(distinct, key=len, reverse=True)))
        self._as_word = re.compile(rf"(?<!\w)(?:{names})(?!\w|\.\w)", re.IGNORECASE)

    def name(self, name: str) -> str:
        """A reviewer is at first named after the account, and a case or camera after a folder."""
        # Such as "ch01 (site), lane 2", of which either name may be a folder's.
        parts = re.split(r"( \(|\)|, lane \d+$)", name)
        if name.strip().casefold() in self._aliases:
            parts = [name]
        return "".join(self._aliases.get(part.strip().casefold(), part) for part in parts)

    def rows(self, rows: T) -> T:
        """Dataclasses, or lists of them. Their notes are today's, and stay as typed."""
        return self._value("", rows, keep_typed=True)

    def log(self, log: Sequence[Entry]) -> list[Entry]:
        """The same entries, in a chain of their own that a longer log will begin with.

        A stored hash is given only if its entry has a salt. It then stands for all before it too.
        """
        shared: list[Entry] = []
        for entry in log:
            stored = entry.fields
            public = {name: it for name, it in stored.items() if name not in ("salt", "writes")}
            public = self._value("", public, keep_typed=False)
            details = public["details"]
            if "path" in details and "recording" not in details:
                # An export is by default named after its case or camera.
                details["path"] = self._text("problem", str(details["path"]))
            if stored["action"] in _EXPORTS_WITH_NOTES:
                details |= {name: WITHHELD for name in details if name.endswith("sha256")}
            if "salt" in stored:
                public["full"] = entry.hash
            shared.append(Entry.of(to_json(public | {"previous": audit.last_hash(shared)})))
        return shared

    def _value(self, field: str, value: Any, *, keep_typed: bool) -> Any:
        def within(name: str, part: Any) -> Any:
            return self._value(name, part, keep_typed=keep_typed)

        match field, value:
            case _, str() if value and field in _TYPED and not keep_typed:
                return WITHHELD
            case _, str():
                return self._text(field, value)
            case "refused", [str(path), str(problem)]:
                return [within("path", path), within("problem", problem)]
            case _, list():
                return [within(field, part) for part in value]
            case _, dict():
                return {name: within(name, part) for name, part in value.items()}
            case _ if is_dataclass(value) and not isinstance(value, type):
                names = [it.name for it in fields(value)]
                return replace(value, **{it: within(it, getattr(value, it)) for it in names})
        return value

    def _text(self, field: str, text: str) -> str:
        if field in _NAMES:
            return self.name(text)
        if field in _TYPED | _VERBATIM:
            return text
        # A case may come from another system. A Windows path takes both kinds of separator.
        if field in _PATHS and (path := PureWindowsPath(text)).anchor:
            return self.name(path.name)
        text = _FOLDERS.sub("", text)
        return self._as_word.sub(lambda it: self.name(it[0]), text) if field in _MESSAGES else text
