"""Choosing a still, keeping it in the case, and making an appeal sheet of kept ones."""

from collections.abc import Sequence
from functools import cache, partial

from affray.case.identification import KeptStill, NamedPerson
from affray.case.store import Records
from affray.core.errors import AffrayError
from affray.core.files import sha256
from affray.core.progress import Progress, part, silent
from affray.export.appeal import Appeal, AppealPicture, appeal_pdf
from affray.export.destination import Destination
from affray.export.exhibit import Excerpt
from affray.export.kept import kept_shot, still_record
from affray.export.sharpness import sharpest_first
from affray.export.treating import view_of
from affray.review.identifying import keep_still, kept_stills, person_named
from affray.review.session import Review
from affray.workflows.exporting import case_exhibit, logged_export, prepare_export


def sharpest_near(shot: Excerpt, seconds: float, progress: Progress = silent) -> Excerpt:
    """The same crop, of the frame within some seconds either way in which it is sharpest."""
    passage = shot.widened(seconds, seconds)
    view = view_of(shot.treatment, shot.exhibit.index.size)
    ranked = sharpest_first(passage, dict.fromkeys(passage.frames, view), progress)
    return shot.exhibit.still(ranked[0], shot.treatment) if ranked else shot


def keep(review: Review, shot: Excerpt, name: str = "", note: str = "") -> str:
    """Returns its label. A person whose name is new is added to the case."""
    case = review.case
    author = case.refresh().details.reviewer
    return keep_still(case, still_record(shot, author, person_named(case, name), note))


def numbered_stills(records: Records, numbers: Sequence[int]) -> list[KeptStill]:
    """`numbers` count from 1, as the labels do."""
    stills = list(kept_stills(records).values())
    for number in numbers:
        if not 1 <= number <= len(stills):
            raise AffrayError(f"There is no still {number}: the case has {len(stills) or 'none'}.")
    return [stills[number - 1] for number in dict.fromkeys(numbers)]


def kept_shots(
    review: Review, stills: Sequence[KeptStill], *, redacted: bool = True
) -> list[Excerpt]:
    exhibit = cache(partial(case_exhibit, review, redacted=redacted, pointers=True))
    return [kept_shot(still, exhibit(still.recording)) for still in stills]


def name_on(still: KeptStill, records: Records) -> str:
    person = records.of(NamedPerson).get(still.person)
    return person.person_name if person else ""


def export_appeal(
    review: Review,
    stills: Sequence[KeptStill],
    appeal: Appeal,
    to: Destination,
    progress: Progress = silent,
) -> str:
    """Returns the sheet's SHA-256. It is for the public, so there is no unredacted form."""
    if not stills:
        raise AffrayError("An appeal sheet needs a still. Keep one in the case first.")
    shots, records = kept_shots(review, stills), review.case.records
    prepare_export(review, shots, to, [".pdf"], part(progress, 0, 0.5))
    pictures = [
        AppealPicture(shot, name_on(still, records))
        for shot, still in zip(shots, stills, strict=True)
    ]
    with logged_export(review, "appeal", to.path) as logged, to.file() as scratch:
        scratch.write_bytes(appeal_pdf(appeal, pictures, part(progress, 0.5, 1)))
        logged.update(stills=list(stills), names=appeal.names, sha256=sha256(scratch))
        logged.update(redacted=any(shot.masks for shot in shots), redaction=shots[0].mode)
    return logged["sha256"]
