"""Keeping what people did on the same pictures, when a recording's frames are numbered anew."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from affray.case.identification import KeptStill, SavedPointer
from affray.case.records import Mark, Part, Recording, Watched, new_id
from affray.case.redactions import Key, RedactionEdit, Redactions, SavedMask
from affray.case.store import Change, Records
from affray.footage.renumbering import Renumbering

Heirs = Mapping[str, Renumbering]
"""The recordings that now hold a recording's old frames, by id. The first is itself."""


def has_work(records: Records, key: str) -> bool:
    """Whether anything in the case names frames of a recording."""
    named = (
        key in records.of(Watched) or key in records.of(Redactions) or bool(_drawn_on(records, key))
    )
    return named or bool(records.recordings[key].burnt_in or _marks_on(records, key))


def carry(change: Change, recording: Recording, heirs: Heirs) -> None:
    key, own = recording.id, heirs[recording.id]
    for mark in _marks_on(change.before, key):
        _carry_mark(change, mark, key, heirs)
    if watched := change.before.of(Watched).get(key):
        for heir, frames in heirs.items():
            runs = filter(None, (frames.frames(part.frames) for part in watched.parts))
            change.put(Watched(heir, tuple(Part.of(heir, run, frames.new) for run in runs)))
    if redactions := change.before.of(Redactions).get(key):
        for heir, frames in heirs.items():
            if heir != key or not frames.changes_nothing:
                _carry_redactions(change, redactions, heir, frames)
    for drawn in _drawn_on(change.before, key):
        _carry_drawn(change, drawn, heirs)
    if reading := recording.burnt_in:
        frame = own.nearest(reading.frame)
        time = float(own.new.times[frame])
        change.update(recording, burnt_in=reading._replace(frame=frame, time=time))


def _marks_on(records: Records, key: str) -> list[Mark]:
    marks = records.marks.values()
    return [it for it in marks if any(part.recording == key for part in (*it.parts, *it.flagged))]


def _drawn_on(records: Records, key: str) -> list[SavedPointer | KeptStill]:
    pointers, stills = records.of(SavedPointer).values(), records.of(KeptStill).values()
    drawn: list[SavedPointer | KeptStill] = [*pointers, *stills]
    return [it for it in drawn if it.recording == key]


def _carry_drawn(change: Change, old: SavedPointer | KeptStill, heirs: Heirs) -> None:
    """It goes to each recording that has some of its pictures, and never onto another picture."""
    if heirs[old.recording].changes_nothing:
        return
    paths = {heir: path for heir, it in heirs.items() if (path := _moved_mask(old.path, it))}
    for place, (heir, path) in enumerate(paths.items()):
        change.put(replace(old, id=new_id() if place else old.id, recording=heir, path=path))
    if not paths:
        change.delete(old)
        change.log("frames gone", removed=old)


def _carry_mark(change: Change, mark: Mark, key: str, heirs: Heirs) -> None:
    """A mark on the frames of several cameras becomes one for each, linked as views of an event."""
    marked = [part.frames for part in mark.parts if part.recording == key]
    holders = [heir for heir, frames in heirs.items() if any(map(frames.frames, marked))] or [key]
    link = mark.link or (new_id() if len(holders) > 1 else None)
    for heir in holders:
        frames, copy = heirs[heir], heir != holders[0]
        parts, flagged, pictures = (
            tuple(
                _moved(part, heir, frames) if part.recording == key else part
                for part in parts
                if part.recording == key or not copy
            )
            for parts in (mark.parts, mark.flagged, _pictures_kept(mark, key, frames))
        )
        box = mark.box if frames.old.shape == frames.new.shape else None
        moved = replace(mark, parts=parts, flagged=flagged, pictures=pictures, box=box, link=link)
        change.put(replace(moved, id=new_id()) if copy else moved)


def _pictures_kept(mark: Mark, key: str, frames: Renumbering) -> list[Part]:
    """A chosen frame that has gone is dropped, since nobody chose its neighbour."""
    return [it for it in mark.pictures_within if it.recording != key or frames.frames(it.frames)]


def _moved(part: Part, heir: str, frames: Renumbering) -> Part:
    if not (run := frames.frames(part.frames)):
        run = range(nearest := frames.nearest(part.first), nearest + 1)
    return Part.of(heir, run, frames.new)


def _carry_redactions(change: Change, old: Redactions, heir: str, frames: Renumbering) -> None:
    """Frames stay cleared only if they look as they did to the person who cleared them."""
    before = old if heir == old.id else Redactions(heir)
    edit = RedactionEdit(
        recording=heir,
        removed=before.boxes,
        added=tuple(filter(None, (_moved_mask(mask, frames) for mask in old.boxes))),
        withdrawn=before.cleared,
        cleared=() if frames.reveals else frames.exactly(old.cleared),
        unmuted=before.muted,
        muted=tuple(filter(None, map(frames.frames, old.muted))),
    )
    change.put(before.edited(edit))
    change.log("redaction edit", **vars(edit))


def _moved_mask(mask: SavedMask, frames: Renumbering) -> SavedMask | None:
    """With a key on each frame where it moves, since frames between its keys may have gone."""
    olds = np.flatnonzero(frames.numbers >= 0)
    olds = olds[(olds >= mask.frames.start) & (olds < mask.frames.stop)]
    if not len(olds):
        return None
    olds = olds[np.argsort(frames.numbers[olds])]
    numbers, *sides = zip(*mask.keys, strict=True)
    boxes = np.column_stack([np.interp(olds, numbers, side) for side in sides]).round().astype(int)
    moves = np.diff(boxes, axis=0).any(axis=1)
    needed = np.append(True, moves) | np.append(moves, False)
    keys = np.column_stack([frames.numbers[olds], boxes])[needed].tolist()
    return replace(mask, keys=tuple(Key(*key) for key in keys), frames=frames.frames(mask.frames))
