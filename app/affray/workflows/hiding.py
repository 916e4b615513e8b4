"""Hiding everyone in a clip, with no person to check the result."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from affray.core.progress import Progress, part, silent
from affray.core.runs import overlap
from affray.export.clips import Clip
from affray.export.exhibit import Excerpt
from affray.export.finding import Hiding, find_masks
from affray.export.redaction import Mask, Redaction


def hide_people(clip: Clip, hiding: Hiding, progress: Progress = silent) -> Clip:
    """The same clip, with boxes on top of its case's. They are not saved, and clear nothing."""
    views = [list(same) for _, same in groupby(clip.excerpts, lambda it: it.exhibit.index.size)]
    hidden = []
    for done, view in enumerate(views):
        masks = find_masks(view, hiding, part(progress, done / len(views), (done + 1) / len(views)))
        start = 0
        for excerpt in view:
            positions = range(start, start + len(excerpt.frames))
            here = (mask for mask in masks if overlap(mask.frames, positions))
            hidden.append(_with(excerpt, [it.cut(positions, excerpt.frames.start) for it in here]))
            start = positions.stop
    return replace(clip, excerpts=tuple(hidden))


def _with(excerpt: Excerpt, masks: Sequence[Mask]) -> Excerpt:
    """The gate reads the case's redaction again, and must find these boxes in that too."""
    was = excerpt.exhibit

    def added(redaction: Redaction) -> Redaction:
        return replace(redaction, masks=(*redaction.masks, *masks), unchecked=True)

    exhibit = replace(
        was, redaction=added(was.redaction), read_redaction=lambda: added(was.read_redaction())
    )
    return replace(excerpt, exhibit=exhibit)
