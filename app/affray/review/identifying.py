"""Naming people, and saving pointers and stills. Each function saves at once, and logs."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from affray.case.case import Case
from affray.case.identification import KeptStill, NamedPerson, SavedPointer
from affray.case.records import new_id
from affray.case.store import Change, Records
from affray.core.errors import AffrayError

LONGEST_LABEL = 40  # characters, of a name or of a pointer's words


def people_of(records: Records) -> list[NamedPerson]:
    return sorted(records.of(NamedPerson).values(), key=lambda it: (it.place, it.id))


def kept_stills(records: Records) -> dict[str, KeptStill]:
    """By label, such as `Still 2`, in the order in which they were kept."""
    stills = sorted(records.of(KeptStill).values(), key=lambda it: (it.at, it.id))
    return {f"Still {number}": still for number, still in enumerate(stills, 1)}


def mentions(person: NamedPerson, note: str, records: Records) -> bool:
    """A note refers to a person by holding their name, with the same capitals."""
    return person.person_name in _names(records).findall(note)


def notes_on(person: NamedPerson, records: Records) -> list[Any]:
    """The records, of any kind, whose `note` refers to a person."""
    everything = (record for table in records.tables.values() for record in table.values())
    return [
        it
        for it in everything
        if (note := getattr(it, "note", "")) and mentions(person, note, records)
    ]


def tidy_name(name: str) -> str:
    if not 0 < len(name := " ".join(name.split())) <= LONGEST_LABEL:
        raise AffrayError(f"A person needs a name of 1 to {LONGEST_LABEL} characters.")
    return name


def person_named(case: Case, name: str) -> str:
    """The id of the person of that name, who is added if there is none. Empty for no name."""
    if not name.strip():
        return ""
    with case.change() as change:
        return (_holder(change.before, name) or _add_person(change, name, "")).id


def add_person(case: Case, name: str, description: str = "") -> NamedPerson:
    with case.change() as change:
        return _add_person(change, name, description)


def edit_person(case: Case, person: NamedPerson, name: str, description: str) -> None:
    """A new name also replaces the old one in every note that refers to the person."""
    with case.change() as change:
        records = change.before
        if records.of(NamedPerson).get(person.id) != person:
            raise AffrayError(f"Another window has changed {person.person_name}. Look again.")
        name = _free_name(records, name, person.id)
        if (edited := replace(person, person_name=name, description=description)) == person:
            return
        change.put(edited)
        change.log("person", **vars(edited))
        for record in notes_on(person, records) if name != person.person_name else ():
            note = _names(records).sub(
                lambda found: name if found[0] == person.person_name else found[0], record.note
            )
            change.update(record, note=note)
            change.log("name in a note", record=record.id, note=note)


def remove_person(case: Case, person: NamedPerson) -> None:
    with case.change() as change:
        if any(it.person == person.id for it in _shown(change.before)):
            name = person.person_name
            raise AffrayError(f"{name} has pointers or stills. Remove those first.")
        change.delete(person)
        change.log("person removed", id=person.id)


def save_pointers(
    case: Case, added: Sequence[SavedPointer], removed: Iterable[SavedPointer] = ()
) -> None:
    """Only what is named changes, so the saves of several windows add up."""
    with case.change() as change:
        gone = [it for it in removed if it.id in change.before.of(SavedPointer)]
        for pointer in gone:
            change.delete(pointer)
        for pointer in added:
            _put(case, change, pointer)
        if added or gone:
            change.log("pointers", added=list(added), removed=[it.id for it in gone])


def keep_still(case: Case, still: KeptStill) -> str:
    """Returns its label. It takes the place of a still with its id, or of the very same picture."""
    with case.change() as change:
        kept = change.before.of(KeptStill)
        if still.id not in kept and (twin := _twin(still, kept.values())):
            still = replace(twin, person=still.person or twin.person, note=still.note or twin.note)
        if kept.get(still.id) != still:
            _put(case, change, still)
            change.log("still kept", still=still)
        return next(label for label, it in kept_stills(change.after).items() if it.id == still.id)


def remove_stills(case: Case, stills: Iterable[KeptStill]) -> None:
    with case.change() as change:
        for still in stills:
            change.delete(still)
            change.log("still removed", id=still.id)


def _twin(still: KeptStill, kept: Iterable[KeptStill]) -> KeptStill | None:
    def picture(it: KeptStill) -> object:
        return it.recording, it.path, it.tone, it.enlarge, it.smooth, it.pointers

    return next((it for it in kept if picture(it) == picture(still)), None)


def _put(case: Case, change: Change, record: SavedPointer | KeptStill) -> None:
    case.recording(record.recording)  # refuses one that was taken out meanwhile
    if record.person and record.person not in change.before.of(NamedPerson):
        raise AffrayError("That person is no longer in the case.")
    change.put(record)


def _shown(records: Records) -> list[SavedPointer | KeptStill]:
    both: list[SavedPointer | KeptStill]
    both = [*records.of(SavedPointer).values(), *records.of(KeptStill).values()]
    return [it for it in both if it.recording in records.recordings]


def _add_person(change: Change, name: str, description: str) -> NamedPerson:
    place = max((it.place + 1 for it in people_of(change.before)), default=0)
    person = NamedPerson(new_id(), _free_name(change.before, name), description, place)
    change.put(person)
    change.log("person", **vars(person))
    return person


def _holder(records: Records, name: str) -> NamedPerson | None:
    wanted = name.casefold().split()
    people = people_of(records)
    return next((it for it in people if it.person_name.casefold().split() == wanted), None)


def _free_name(records: Records, name: str, own_id: str = "") -> str:
    name = tidy_name(name)
    if (holder := _holder(records, name)) and holder.id != own_id:
        raise AffrayError(f"The case already has someone called {holder.person_name}.")
    return name


def _names(records: Records) -> re.Pattern[str]:
    """Whole words, and the longest name first: neither `Male 12` nor `Male 1 B` is `Male 1`."""
    names = sorted((it.person_name for it in people_of(records)), key=len, reverse=True)
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)")
