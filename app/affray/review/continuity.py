"""Who is named in a case, and where each of its files came from."""

from collections.abc import Sequence

from affray.case import audit
from affray.case.records import Details, Recording, Seizure
from affray.case.store import Records

COPIED = "case copied with its footage"  # an action in the log of the copy


def seizure_of(records: Records, recording: Recording) -> Seizure:
    return records.of(Seizure).get(recording.file_id, Seizure(recording.file_id))


def is_named(details: Details) -> bool:
    """A new case's reviewer is only the computer's account."""
    return details.reviewer.strip().casefold() != audit.account().casefold()


def bears_senders_name(log: Sequence[audit.Entry]) -> bool:
    """Whether another account made this copy of a case, and nobody has named a reviewer since."""
    for fields in (entry.fields for entry in reversed(log) if entry.intact):
        if fields["action"] == COPIED:
            return fields["account"] != audit.account()
        if fields["action"] == "details" and "reviewer" in fields["details"]:
            return False
    return False


def names_given(log: Sequence[audit.Entry]) -> dict[str, str]:
    """For each account that worked under its own name, the name that it then gave itself."""
    names: dict[str, str] = {}
    reviewer = None
    for fields in (entry.fields for entry in log if entry.intact):
        if reviewer == fields["account"] != fields["who"] and fields["action"] == "details":
            names.setdefault(fields["account"], fields["who"])
        reviewer = fields["who"]
    return names
