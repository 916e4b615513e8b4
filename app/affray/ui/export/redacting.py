"""Opening the redaction editor: on what is chosen, or on what an export was refused for."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from affray.case.records import Presence
from affray.core.progress import Progress
from affray.core.runs import without
from affray.export.clips import with_leads
from affray.export.exhibit import LEAD_SECONDS, Excerpt, Style
from affray.export.gate import NotCleared
from affray.export.reel import Reel
from affray.review.items import Place
from affray.review.session import Review
from affray.ui.export.editor import Editor
from affray.ui.messages import first_lines
from affray.ui.tasks import run_task
from affray.workflows.exporting import case_excerpts

DEFAULT_STYLE = Style(lead_in=LEAD_SECONDS, lead_out=LEAD_SECONDS)


def redact(
    parent: QWidget,
    review: Review,
    views: Sequence[Sequence[Place]],
    style: Style = DEFAULT_STYLE,
    then: Callable[[], object] = lambda: None,
) -> None:
    """Open the editor on a stretch and its linked views, each with the leads of `style`."""

    def at_hand(view: Sequence[Place]) -> bool:
        return all(review.case.recording(it.recording).presence is Presence.PRESENT for it in view)

    def load(progress: Progress) -> list[Excerpt]:
        return [
            excerpt
            for view in [views[0], *filter(at_hand, views[1:])]
            for excerpt in with_leads(case_excerpts(review, view, progress), style)
        ]

    open_editor(parent, review, load, then)


def describe_uncleared(refusal: NotCleared) -> str:
    return f"{refusal.HEADING}\n{first_lines([it.full_description for it in refusal.uncleared])}"


def open_uncleared(
    parent: QWidget, review: Review, refusal: NotCleared, then: Callable[[], object]
) -> None:
    """Open each view that an export was refused for, whole, so that its boxes can carry on."""

    def load(progress: Progress) -> list[Excerpt]:
        reel = Reel(refusal.excerpts, review.refresh())
        wanting = [view for view in reel.views if without([view], reel.cleared)]
        return reel.excerpts(wanting or reel.views)

    open_editor(parent, review, load, then)


def open_editor(
    parent: QWidget,
    review: Review,
    load: Callable[[Progress], Sequence[Excerpt]],
    then: Callable[[], object],
) -> None:
    """`load` runs in the background, and `then` is called after a save."""

    def edit(reel: Reel) -> None:
        if isValid(parent):
            editor = Editor(parent, review, reel)
            editor.accepted.connect(lambda: then())
            editor.open()

    def work(progress: Progress) -> Reel:
        return Reel(load(progress), review.refresh())

    run_task(parent, "Opening the redaction editor", work, edit)
