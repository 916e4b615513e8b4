"""Pointers as they are edited: by position on a reel, so that one can cross a file join."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from affray.case.case import Case
from affray.case.identification import NamedPerson, PointerKind, SavedPointer
from affray.case.records import new_id
from affray.case.store import Records
from affray.core.runs import overlap, union
from affray.export.exhibit import Excerpt
from affray.export.redaction import Mask
from affray.export.reel import Reel
from affray.review.identifying import person_named, save_pointers


@dataclass(frozen=True)
class PointerDraft:
    kind: PointerKind
    path: Mask
    name: str = ""  # of a person, who need not be in the case yet
    wording: str = ""


def with_whole_pointers(excerpt: Excerpt) -> Excerpt:
    """Widened, so that no pointer runs out of it."""
    runs = union([excerpt.frames, *(it.path.frames for it in excerpt.exhibit.pointers)])
    return replace(excerpt, frames=next(run for run in runs if excerpt.frames.start in run))


def drafts_on(reel: Reel) -> dict[SavedPointer, PointerDraft]:
    records: Records = reel.board.inputs.records
    names = {key: person.person_name for key, person in records.of(NamedPerson).items()}
    return {
        it: PointerDraft(
            it.kind,
            Mask.load(it.path, piece.excerpt.exhibit.index.shape).shifted(piece.offset),
            names.get(it.person, ""),
            it.wording,
        )
        for piece in reel.pieces
        for it in records.of(SavedPointer).values()
        if it.recording == piece.saved.id and overlap(it.path.frames, piece.excerpt.frames)
    }


def save_drafts(case: Case, reel: Reel, drafts: Sequence[PointerDraft]) -> None:
    """Pointers that have not changed are left alone. One across a join is saved in two parts."""
    before = drafts_on(reel)
    added = [
        SavedPointer(
            id=new_id(),
            recording=piece.saved.id,
            kind=draft.kind,
            path=path.saved(piece.excerpt.exhibit.index.shape),
            person=person_named(case, draft.name),
            wording=draft.wording,
        )
        for draft in drafts
        if draft not in before.values()
        for piece in reel.pieces
        for path in piece.cut([draft.path])
    ]
    save_pointers(case, added, [saved for saved, draft in before.items() if draft not in drafts])
