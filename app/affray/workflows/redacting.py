"""Redacting without the editor: boxes that stay in one place, clearing and muting."""

from collections.abc import Sequence

from affray.case.redactions import RedactionEdit, SavedMask
from affray.core.errors import AffrayError
from affray.core.geometry import Box
from affray.core.progress import Progress, silent
from affray.core.runs import union
from affray.core.span import Span
from affray.export.exhibit import Excerpt
from affray.export.redaction import Mask
from affray.export.treating import check_box
from affray.review.redacting import redactions_of, save_edits
from affray.review.session import Review
from affray.workflows.exporting import case_exhibit


def clear(review: Review, excerpt: Excerpt, boxes: Sequence[Box] = ()) -> None:
    """Fill boxes, if any, on every frame of an excerpt, and clear it."""
    index, frames = excerpt.exhibit.index, excerpt.frames
    for box in boxes:
        check_box(box, index)
    added = tuple(Mask({frames.start: box}, frames).saved(index.shape) for box in boxes)
    recording = excerpt.exhibit.recording
    _save(review, RedactionEdit(recording, added, cleared=(frames,), unseen=(frames,)))


def unclear(review: Review, excerpt: Excerpt) -> None:
    _save(review, RedactionEdit(excerpt.exhibit.recording, withdrawn=(excerpt.frames,)))


def mute(review: Review, excerpt: Excerpt, span: Span) -> None:
    """Sound can go on where no frame was recorded, so this starts at or before `span` does."""
    frames = range(excerpt.exhibit.index.frame_at(span.start), excerpt.frames.stop)
    _save(review, RedactionEdit(excerpt.exhibit.recording, muted=(frames,)))


def unmute(review: Review, excerpt: Excerpt) -> None:
    _save(review, RedactionEdit(excerpt.exhibit.recording, unmuted=(excerpt.frames,)))


def remove_boxes(review: Review, recording: str, numbers: Sequence[int]) -> None:
    """`numbers` count from 1, as `listing` does. Their frames are no longer cleared."""
    boxes = redactions_of(review.case.refresh(), recording).boxes
    for number in numbers:
        if not 1 <= number <= len(boxes):
            name = review.case.recording(recording).path.name
            raise AffrayError(f"There is no box {number}: {name} has {len(boxes) or 'none'}.")
    removed = tuple(boxes[number - 1] for number in numbers)
    withdrawn = union(box.frames for box in removed)
    _save(review, RedactionEdit(recording, removed=removed, withdrawn=withdrawn))


def listing(review: Review, recording: str, progress: Progress = silent) -> list[str]:
    """A line for each box, cleared stretch and muted stretch of a recording."""
    exhibit = case_exhibit(review, recording, progress)
    saved = redactions_of(review.case.records, recording)

    def when(frames: range) -> str:
        return Excerpt(exhibit, frames).description

    def where(box: SavedMask) -> str:
        first, *later = Mask.load(box, exhibit.index.shape).keys.values()
        moving = any(key != first for key in later)
        return f"{'moving from' if moving else 'at'} {','.join(map(str, first))}"

    return [
        *(f"Box {n} {where(box)}: {when(box.frames)}" for n, box in enumerate(saved.boxes, 1)),
        *(f"Cleared: {when(frames)}" for frames in saved.cleared),
        *(f"Muted: {when(frames)}" for frames in saved.muted),
    ]


def _save(review: Review, edit: RedactionEdit) -> None:
    if not save_edits(review.case, [edit], review.case.refresh()):
        raise AffrayError("Another window changed a box meanwhile. Check the boxes, and try again.")
