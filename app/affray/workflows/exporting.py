"""Exporting clips and stills, from a case or from a bare file."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from affray.case import intake
from affray.case.cameras import guess_camera
from affray.case.clock import CorrectedClock
from affray.case.integrity import alterations
from affray.case.records import Presence
from affray.core.errors import AffrayError
from affray.core.files import sha256
from affray.core.progress import Progress, part, silent
from affray.core.treatment import UNTOUCHED, Treatment
from affray.export import gate, stills
from affray.export.clips import Clip
from affray.export.destination import Destination
from affray.export.exhibit import Excerpt, Exhibit
from affray.export.pointers import pointers_of
from affray.export.redaction import Mask, Redaction, RedactionMode
from affray.footage.index import read_numbered
from affray.footage.picture import Shape
from affray.review.items import Place
from affray.review.redacting import has_redaction, redactions_of
from affray.review.session import Review


def file_exhibit(path: Path, progress: Progress = silent, number: int = 1) -> Exhibit:
    """A file that is in no case. Its clock is the recorder's, uncorrected."""
    index = read_numbered(path, number, progress)
    clock = CorrectedClock.stated(index.clock) if index.clock else None
    return Exhibit(index, guess_camera(index.path).name + f" #{number}" * (number > 1), clock)


def case_exhibit(
    review: Review,
    recording: str,
    progress: Progress = silent,
    *,
    redacted: bool = True,
    pointers: bool = False,
) -> Exhibit:
    """With `pointers`, the case's pointers are drawn on whatever is exported from it."""
    index = review.index(recording, progress)
    board = review.refresh()
    source = board.sources[recording]
    read_redaction = partial(_read_redaction, review, recording, index.shape, redacted)
    return Exhibit(
        index=index.with_gaps(source.coverage),
        camera=source.camera.name,
        clock=source.clock,
        reference=board.details.reference or board.details.title,
        recording=recording,
        redaction=read_redaction(),
        read_redaction=read_redaction,
        pointers=pointers_of(board.inputs.records.pointing, recording, index.shape)
        if pointers
        else (),
    )


def case_excerpts(
    review: Review,
    places: Iterable[Place],
    progress: Progress = silent,
    *,
    redacted: bool = True,
    pointers: bool = False,
) -> list[Excerpt]:
    return [
        case_exhibit(review, recording, progress, redacted=redacted, pointers=pointers).during(span)
        for recording, span in places
    ]


def recording_at(review: Review, path: Path, number: int = 1) -> str:
    """The id of the recording at a path. A changed file that was added again has two."""
    recordings = review.case.records.recordings.values()
    found = [it for it in recordings if it.path.resolve() == path.resolve()]
    if not found:
        raise AffrayError(f"{path} is not in the case. Scan it into the case first.")
    if not (numbered := [it for it in found if it.track.number == number]):
        raise AffrayError(f"The case has no recording {number} of {path}.")
    return min(numbered, key=lambda it: it.presence is not Presence.PRESENT).id


def export_clip(
    review: Review | None, clip: Clip, to: Destination, progress: Progress = silent
) -> str:
    """Returns the clip's SHA-256. With a review, the sources are checked and the export logged."""
    prepare_export(review, clip.excerpts, to, clip.suffixes, part(progress, 0, 0.2))
    with logged_export(review, "clip", to.path) as logged, to.file() as scratch:
        clip.write(scratch, to.path.suffix, part(progress, 0.2, 1))
        logged.update(clip_details(clip), sha256=sha256(scratch))
    return logged["sha256"]


def export_still(
    review: Review | None,
    exhibit: Exhibit,
    time: float,
    to: Destination,
    progress: Progress = silent,
    *,
    caption: bool = False,
    treatment: Treatment = UNTOUCHED,
) -> str:
    """The frame on show at a time. Returns the still's SHA-256."""
    shot = exhibit.at(time, treatment)
    prepare_export(review, [shot], to, [".png"], progress)
    with logged_export(review, "still", to.path) as logged, to.file() as scratch:
        [png] = [stills.png(frame, caption=caption) for frame in gate.frames([shot])]
        scratch.write_bytes(png)
        logged.update(frames=logged_frames([shot]), caption=caption, sha256=sha256(scratch))
        logged.update(redacted=bool(shot.masks), redaction=shot.mode)
        logged.update(treatment=treatment, pointers=bool(shot.pointers))
    return logged["sha256"]


def check_sources(review: Review, recordings: Sequence[str], progress: Progress) -> None:
    """Read every byte of each, and refuse one that no longer has its intake hash."""
    intake.check_all(review.case)
    for done, key in enumerate(recordings):
        step = part(progress, done / len(recordings), (done + 1) / len(recordings))
        recording = review.case.recording(key)
        if recording.presence is not Presence.MISSING:
            recording = intake.verify(review.case, recording, step, again=True)
        if recording.presence is not Presence.PRESENT:
            refusal = f"Nothing was exported. {recording.path}: {recording.presence.advice}"
            # The file may be sound, and the case's record of it altered.
            raise AffrayError("\n".join([refusal, *alterations(review.case)]))


def source_paths(review: Review) -> list[Path]:
    return [recording.path for recording in review.case.refresh().recordings.values()]


def clip_details(clip: Clip) -> dict[str, Any]:
    """What the log keeps of a clip: enough to make it again, and to name it in a report."""
    return asdict(clip.style) | {
        "frames": logged_frames(clip.excerpts),
        "redacted": clip.has_boxes,
        "redaction": clip.mode,
        "sound": not clip.drops_sound,
        "muted": clip.mutes,
        "unchecked": clip.excerpts[0].exhibit.redaction.unchecked,
        "pointers": clip.has_pointers,
    }


@contextmanager
def logged_export(review: Review | None, what: str, path: Path) -> Iterator[dict[str, Any]]:
    """Log an export, with the details that the block fills in, once the block has renamed it.

    Its beginning is logged first, so that even after a kill none exists without a trace.
    """
    details: dict[str, Any] = {"path": path.absolute()}
    if review is None:
        yield details
        return
    review.case.log(f"{what} begun", **details)
    try:
        yield details
    except BaseException:
        with suppress(AffrayError):  # the first error is the one to report
            review.case.log(f"{what} abandoned", path=details["path"])
        raise
    try:
        review.case.log(f"export {what}", **details)
    except AffrayError as error:
        raise AffrayError(f"{path} was written, but the log has only its start. {error}") from error


def _read_redaction(review: Review, recording: str, shape: Shape, redacted: bool) -> Redaction:
    records = review.case.refresh()
    if not has_redaction(records):
        return Redaction(RedactionMode.NONE)
    if not redacted:
        return Redaction(RedactionMode.IGNORED)
    saved = redactions_of(records, recording)
    masks = tuple(Mask.load(box, shape) for box in saved.boxes)
    return Redaction(RedactionMode.APPLIED, masks, saved.cleared, saved.muted)


def prepare_export(
    review: Review | None,
    excerpts: Sequence[Excerpt],
    to: Destination,
    suffixes: Sequence[str],
    progress: Progress,
) -> None:
    exhibits = [excerpt.exhibit for excerpt in excerpts]
    to.check(suffixes, source_paths(review) if review else [it.index.path for it in exhibits])
    gate.check(excerpts)
    if review:
        check_sources(review, list(dict.fromkeys(it.recording for it in exhibits)), progress)


def logged_frames(excerpts: Sequence[Excerpt]) -> list[dict[str, Any]]:
    return [
        {"recording": it.exhibit.recording, "first": it.frames.start, "stop": it.frames.stop}
        for it in excerpts
    ]
