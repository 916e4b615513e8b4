"""The report's rows for named people, kept stills and pointers."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache

from affray.case.identification import KeptStill, NamedPerson, SavedPointer
from affray.case.records import Mark, Recording
from affray.case.store import Records
from affray.core.runs import overlap
from affray.export.dossier import Dossier, KeptStillRow, PersonRow, PointerRow
from affray.export.kept import treatment_of
from affray.export.tables import MarkLabel, ReportTables
from affray.export.treating import view_of
from affray.footage.index import Index
from affray.review.identifying import kept_stills, mentions, people_of


def with_identification(
    dossier: Dossier,
    records: Records,
    tables: ReportTables,
    stored_index: Callable[[Recording], Index | None],
) -> Dossier:
    """The stored index gives a frame's time even while its file is missing."""
    names = {person.id: person.person_name for person in people_of(records)}

    @cache
    def index_of(key: str) -> Index | None:
        return stored_index(records.recordings[key]) if key in records.recordings else None

    def holder(drawn: KeptStill | SavedPointer) -> Index | None:
        index = index_of(drawn.recording)
        return index if index and drawn.path.frames.stop <= len(index.times) else None

    def still_row(label: str, still: KeptStill, index: Index) -> KeptStillRow:
        treatment = treatment_of(still, index.shape)
        return KeptStillRow(
            label=label,
            **tables.where(still.recording, index.span_of(still.path.frames)),
            frame=still.frame,
            frame_size=",".join(map(str, index.size)),
            crop=",".join(map(str, view_of(treatment, index.size))),
            operations="; ".join(treatment.steps()),
            person_name=names.get(still.person, ""),
            note=still.note,
            author=still.author,
            kept=still.at.isoformat(" ", "seconds"),
        )

    pointers = [
        PointerRow(
            **tables.where(pointer.recording, index.span_of(pointer.path.frames)),
            first_frame=pointer.path.frames[0],
            last_frame=pointer.path.frames[-1],
            kind=pointer.kind,
            person_name=names.get(pointer.person, ""),
            wording=pointer.wording,
        )
        for pointer in records.of(SavedPointer).values()
        if (index := holder(pointer))
    ]
    stills = kept_stills(records).items()
    return replace(
        dossier,
        people=[person_row(person, records, tables.marks) for person in people_of(records)],
        kept_stills=[still_row(label, it, index) for label, it in stills if (index := holder(it))],
        pointers=sorted(pointers, key=lambda row: (row.clock_start or "", row.source, row.start)),
    )


def person_row(person: NamedPerson, records: Records, marks: Mapping[MarkLabel, Mark]) -> PersonRow:
    """Where a person comes up in a case."""
    pointers = [it for it in records.of(SavedPointer).values() if it.person == person.id]

    def is_pointed_at(mark: Mark) -> bool:
        return any(
            it.recording == part.recording and overlap(it.path.frames, part.frames)
            for it in pointers
            for part in mark.parts
        )

    stills = kept_stills(records)
    notes = [*((it.label, mark.note) for it, mark in marks.items())]
    notes += [(label, still.note) for label, still in stills.items()]
    named = (label for label, note in notes if mentions(person, note, records))
    pointed = (it.label for it, mark in marks.items() if is_pointed_at(mark))
    return PersonRow(
        person_name=person.person_name,
        description=person.description,
        named_in=", ".join(dict.fromkeys(named)),
        pointed_out_in=", ".join(dict.fromkeys(pointed)),
        stills=", ".join(label for label, it in stills.items() if it.person == person.id),
    )
