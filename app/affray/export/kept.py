"""Between the stills that a case keeps and the frames that an export takes."""

from dataclasses import replace

from affray.case import audit
from affray.case.identification import KeptStill
from affray.case.records import new_id
from affray.core.geometry import Box
from affray.core.treatment import Treatment
from affray.export.exhibit import Excerpt, Exhibit
from affray.export.redaction import Mask
from affray.export.treating import view_of
from affray.footage.picture import Shape


def still_record(shot: Excerpt, author: str, person: str = "", note: str = "") -> KeptStill:
    index, treatment = shot.exhibit.index, shot.treatment
    path = Mask({shot.frames.start: view_of(treatment, index.size)}, shot.frames)
    return KeptStill(
        id=new_id(),
        recording=shot.exhibit.recording,
        path=path.saved(index.shape),
        tone=treatment.tone,
        enlarge=treatment.enlarge,
        smooth=treatment.smooth,
        pointers=bool(shot.pointers),
        person=person,
        note=note,
        author=author,
        at=audit.now(),
    )


def kept_shot(still: KeptStill, exhibit: Exhibit) -> Excerpt:
    """`exhibit` is the still's recording, with the case's pointers."""
    exhibit = exhibit if still.pointers else replace(exhibit, pointers=())
    return exhibit.still(still.frame, treatment_of(still, exhibit.index.shape))


def with_untouched(shot: Excerpt) -> list[Excerpt]:
    """A still that is altered in any way goes with its untouched frame."""
    return [shot, shot.untouched()] if shot.alterations else [shot]


def treatment_of(still: KeptStill, shape: Shape) -> Treatment:
    """Its crop turns with the picture, if the recording's rotation or shape has changed since."""
    crop = Mask.load(still.path, shape).box_at(still.frame)
    crop = None if crop == Box(0, 0, *shape.size) else crop
    return Treatment(crop, still.tone, still.enlarge, still.smooth)
