"""Checking the cameras that were guessed from paths against what a scan has seen.

Recordings that cover the same time, or show different scenes, are seldom one camera's.
"""

import re
from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import islice

import numpy as np

from affray.case.cameras import CameraNames, guess_camera
from affray.case.case import Case
from affray.case.records import Camera, new_id
from affray.case.scans import NOTHING, scan_name
from affray.core.samples import Samples
from affray.detect.violence import VIOLENCE
from affray.detect.violence.correction import SAME_VIEW, view_likeness
from affray.review.lanes import Slot
from affray.review.session import Review
from affray.review.sources import Source

PRE_ROLL = 10.0  # seconds that a camera's clip may share with the one before
RUNS_ON = 2.0  # a recording that starts this soon after another ends is its sequel
OTHER_VIEW = 0.5  # views that correlate less show different scenes
_MOST_CAMERAS = 32  # with which one recording is compared
_NEIGHBOURS = 4  # of each camera's recordings on either side, likewise
_LEAST_CONTRAST = 4.0  # grey levels: a flatter view is of a dark or covered lens

Views = Callable[[Source], np.ndarray]


@dataclass(eq=False)
class _Group:
    """Recordings that are taken to be one camera's."""

    camera: Camera | None  # None if it is yet to be made
    slots: list[Slot] = field(default_factory=list)  # by offset

    def around(self, slot: Slot) -> list[Slot]:
        place = bisect_right(self.slots, slot.offset, key=lambda it: it.offset)
        return self.slots[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS]


def check_cameras(review: Review) -> None:
    """Move recordings that cannot be their guessed camera's. What a person has set stays."""
    board = review.refresh()
    marks = board.inputs.records.marks.values()
    spanning = {part.recording for it in marks if len(it.parts) > 1 for part in it.parts}
    by_origin = defaultdict(list)
    for slot in sorted(board.timeline.slots.values(), key=lambda it: it.offset):
        if slot.source.recording.facts:
            by_origin[slot.source.camera.origin].append(slot)
    views = lru_cache(2 * _NEIGHBOURS * _MOST_CAMERAS)(partial(_views, review.case))
    groups = []
    for slots in by_origin.values():
        if guessed := {it.source.id for it in slots if it.source.recording.camera_guessed}:
            groups += _sort_out(slots, guessed - spanning, views)
    if groups:
        _save(review.case, groups)


def _sort_out(slots: Sequence[Slot], movable: set[str], views: Views) -> list[_Group]:
    kept: dict[str, _Group] = {}  # by camera
    for slot in slots:
        if slot.source.id not in movable:
            camera = slot.source.camera
            kept.setdefault(camera.id, _Group(camera)).slots.append(slot)
    groups = list(kept.values())
    sure = guess_camera(slots[0].source.path).sure
    for slot in slots:
        if slot.source.id in movable:
            fitting = [it for it in groups[-_MOST_CAMERAS:] if _fits(it, slot, sure, views)]
            if len(fitting) > 1:
                fitting.sort(key=partial(_affinity, slot=slot, views=views), reverse=True)
            elif not fitting:
                camera = slot.source.camera
                fitting = [_Group(None if camera.id in kept else camera)]
                kept.setdefault(camera.id, fitting[0])
                groups += fitting
            insort(fitting[0].slots, slot, key=lambda it: it.offset)
    return groups


def _fits(group: _Group, slot: Slot, sure: bool, views: Views) -> bool:
    """A recorder's own channel is trusted through changes of light and of direction."""
    near = group.around(slot)
    if together := [it for it in near if it.overlaps(slot, PRE_ROLL)]:
        exported_twice = sure and (_likeness(slot, together, views) or 0.0) >= SAME_VIEW
        return exported_twice and all(it.offset != slot.offset for it in together)
    if sure or _runs_on(near, slot):
        return True
    likeness = _likeness(slot, near, views)
    return likeness is None or likeness >= OTHER_VIEW


def _affinity(group: _Group, slot: Slot, views: Views) -> tuple[float, ...]:
    near = group.around(slot)
    likeness = _likeness(slot, near, views)
    same_view = 0 if likeness is None else (likeness >= SAME_VIEW) - (likeness < OTHER_VIEW)
    # What was taken for a counter, straight after the time, may have been the channel.
    counter = _last_number(slot)
    return same_view, any(_last_number(it) == counter for it in near), _runs_on(near, slot)


def _last_number(slot: Slot) -> list[str]:
    return re.findall(r"\d+", slot.source.path.stem)[-1:]


def _runs_on(near: Sequence[Slot], slot: Slot) -> bool:
    timed = [it for it in near if it.clock and slot.clock]
    return any(min(abs(it.gap_to(slot)), abs(slot.gap_to(it))) <= RUNS_ON for it in timed)


def _likeness(slot: Slot, others: Sequence[Slot], views: Views) -> float | None:
    """None if either side has no view to compare."""
    own, theirs = views(slot.source), np.concatenate([views(it.source) for it in others])
    return float(view_likeness(own, theirs).max()) if len(own) and len(theirs) else None


def _views(case: Case, source: Source) -> np.ndarray:
    """A few from the start of a recording. It has none if the camera moves, or if nothing does."""
    scan = scan_name(source.recording, case.records.details)
    result = source.results.get(VIOLENCE.id, NOTHING)
    numbers = (number for number in sorted(result.chunks) if len(result.chunks[number].regions))
    parts = [case.scans.output(scan, result.stages[0], it, Samples) for it in islice(numbers, 1)]
    views = Samples.join(parts).views
    views = views[:: len(views) // 4 + 1]
    views = views[views.std(axis=(1, 2)) >= _LEAST_CONTRAST]
    steady = len(views) and np.median(view_likeness(views, views)) >= SAME_VIEW
    return views if steady else views[:0]


def _save(case: Case, groups: Sequence[_Group]) -> None:
    with case.change() as change:
        cameras = change.before.cameras
        names = CameraNames([it.name for it in cameras.values()])
        for group in groups:
            camera = group.camera
            for source, *_ in group.slots:
                recording = change.before.recordings.get(source.id)
                if not (recording and recording.camera_guessed):  # perhaps set meanwhile
                    continue
                former = cameras[recording.camera]
                if camera is None or (camera is group.camera and camera.id not in cameras):
                    change.put(camera := _like(former, names))
                change.update(recording, camera=camera.id, camera_guessed=False)
                if camera.id != former.id:
                    change.log("camera told apart", recording=source.id, camera=camera.name)


def _like(camera: Camera, names: CameraNames) -> Camera:
    return Camera(new_id(), names.like(camera.name), camera.origin)
