"""Hands what is on screen to the dialogs of this package, which load when they are first needed."""

from affray.core.geometry import Box
from affray.core.treatment import Treatment
from affray.ui.actions import Actions
from affray.ui.controller import CaseController
from affray.ui.player.playhead import Playhead
from affray.ui.player.view import View
from affray.ui.player.wall import CameraWall
from affray.ui.selection import Selection

_USEFUL_SIDE = 960  # pixels to which a crop is at first enlarged


def bind_identification(
    controller: CaseController,
    playhead: Playhead,
    selection: Selection,
    wall: CameraWall,
    actions: Actions,
) -> None:
    parent, review = controller.widget, controller.review

    def export_still() -> None:
        from affray.ui.export.still import StillDialog

        StillDialog(parent, review, *playhead.moment, on_screen(wall.active)).open()

    def make_still() -> None:
        from affray.ui.identify.still_editor import edit_new_still

        edit_new_still(parent, review, playhead.moment, on_screen(wall.active))

    def point() -> None:
        from affray.ui.identify.pointer_editor import edit_pointers

        edit_pointers(parent, review, playhead.moment, selection.places)

    def stills() -> None:
        from affray.ui.identify.gallery import StillGallery

        StillGallery(parent, review).open()

    def people() -> None:
        from affray.ui.identify.people import PeopleDialog

        PeopleDialog(parent, review).open()

    handlers = {
        actions.export_still: export_still,
        actions.make_still: make_still,
        actions.point: point,
        actions.kept_stills: stills,
        actions.named_people: people,
    }
    actions.bind(dict.fromkeys(handlers, playhead.pause))
    actions.bind(handlers)


def on_screen(view: View) -> Treatment:
    """The part of the picture that a view shows, as bright as it shows it."""
    if view.shot is None:
        return Treatment(tone=view.tone)
    frame, (width, height) = view.frame_rect(), view.shot.size
    seen = frame.intersected(view.rect().toRectF()).translated(-frame.topLeft())
    left, top, right, bottom = (
        round(side * width / frame.width())
        for side in (seen.left(), seen.top(), seen.right(), seen.bottom())
    )
    crop = Box(left, top, min(right, width) - left, min(bottom, height) - top)
    if crop == Box(0, 0, width, height):
        return Treatment(tone=view.tone)
    return Treatment(crop, view.tone, useful_enlargement(crop))


def useful_enlargement(crop: Box) -> int:
    return min(max(_USEFUL_SIDE // max(crop.width, crop.height), 1), 8)
