"""Saving redactions, so that windows which share a case lose none of each other's."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from affray.case.case import Case
from affray.case.redactions import RedactionEdit, Redactions, SavedMask
from affray.case.store import Records
from affray.core.runs import without


def redactions_of(records: Records, recording: str) -> Redactions:
    return records.of(Redactions).get(recording, Redactions(recording))


def has_redaction(records: Records) -> bool:
    """A recording that 0.1.0 took out still counts: its footage may come back under a new id."""
    return any(saved.hides_something for saved in records.of(Redactions).values())


def save_edits(case: Case, edits: Iterable[RedactionEdit], basis: Records) -> bool:
    """Apply edits that were made while looking at the records `basis`, all or none.

    Frames were judged with their boxes on. Where another window has since changed one of those
    boxes, they are not cleared. Returns whether every frame that the edits name was cleared.
    """
    whole = True
    with case.change() as change:
        for asked in edits:
            latest = redactions_of(change.after, case.recording(asked.recording).id)
            relied_on = set(redactions_of(basis, asked.recording).boxes) - set(asked.removed)
            edit = _not_clearing(asked, relied_on - set(latest.boxes))
            whole &= edit == asked
            if (edited := latest.edited(edit)) != latest:
                change.put(edited)
                change.log("redaction edit", **vars(edit))
    return whole


def _not_clearing(edit: RedactionEdit, boxes: Collection[SavedMask]) -> RedactionEdit:
    frames = [box.frames for box in boxes]
    return replace(edit, cleared=without(edit.cleared, frames), unseen=without(edit.unseen, frames))
