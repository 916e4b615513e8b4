"""Starting a search for a person: by a click on the picture, or by colour."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QPointF, QRect, Qt

from affray.case.searches import SavedSearch
from affray.core.documents import from_json
from affray.networks import catalogue, store
from affray.review.lanes import Moment
from affray.search.people.clicking import Clicked, find_clicked
from affray.search.people.finding import KIND, search_people
from affray.search.people.queries import Click, PeopleQuery
from affray.ui.actions import Actions
from affray.ui.controller import CaseController
from affray.ui.messages import confirm
from affray.ui.notices import Notice
from affray.ui.player.playhead import Playhead
from affray.ui.player.wall import CameraWall
from affray.ui.search.card import SearchCard
from affray.ui.search.people_form import ColourForm, LikenessForm, StartingPoint
from affray.ui.selection import Selection
from affray.ui.tasks import run_task

_HELP = "Click the person or vehicle to search for. Esc cancels."


class PeopleTool(QObject):
    def __init__(
        self,
        controller: CaseController,
        playhead: Playhead,
        selection: Selection,
        wall: CameraWall,
        card: SearchCard,
        actions: Actions,
    ) -> None:
        super().__init__(controller)
        self._controller, self._playhead, self._selection = controller, playhead, selection
        self._wall, self._card, self._actions = wall, card, actions
        self.picking = False
        self.notice = Notice("Cancel", self.cancel, "hint")
        actions.bind(
            {
                actions.search_person: lambda: self._with_network(self._pick),
                actions.search_colour: lambda: self._with_network(self._ask_for_colours),
            }
        )
        wall.clicked.connect(self._take_click)
        card.repeaters[KIND] = self._repeat

    def cancel(self) -> None:
        self._set_picking(False)

    def _with_network(self, then: Callable[[], object]) -> None:
        if store.is_installed(catalogue.DETR):
            then()
            return
        missing = [it for it in catalogue.NETWORKS if not store.is_installed(it)]
        question = (
            "Searching for people and vehicles needs the network detr, which is not installed. "
            f"The missing networks are {catalogue.megabytes(sum(it.size for it in missing))}, "
            "from Hugging Face, and footage stays on this machine. With no connection, use "
            "Learn > Install networks from a folder."
        )
        confirm(self._wall, question, "Download networks", self._actions.install_networks.trigger)

    def _pick(self) -> None:
        self._playhead.pause()
        self._set_picking(True)

    def _set_picking(self, picking: bool) -> None:
        self.picking = picking
        self.notice.say(_HELP if picking else "")
        for view in self._wall.views:
            if not view.sketch:
                view.setCursor(
                    Qt.CursorShape.CrossCursor if picking else Qt.CursorShape.ArrowCursor
                )

    def _take_click(self, point: QPointF) -> None:
        """It is about the frame on show, which may lag the playhead."""
        view, review = self._wall.active, self._controller.review
        if not (self.picking and view.answered and view.shot) or view.sketch:
            return
        self.cancel()
        self._playhead.pause()
        shot, (width, height) = view.shot, view.shot.size
        x, y = round(point.x() * width), round(point.y() * height)
        click = Click(view.answered.source.id, shot.span.start, x, y)

        def ask(clicked: Clicked) -> None:
            scale = shot.image.width() / width
            picture = shot.image.copy(QRect(*(round(side * scale) for side in clicked.box)))
            start = self._starting_at(Moment(click.recording, click.time))
            LikenessForm(self._wall, start, click, picture).open()

        run_task(
            self._wall, "Looking where you clicked", lambda it: find_clicked(review, click, it), ask
        )

    def _ask_for_colours(self) -> None:
        self.cancel()
        self._playhead.pause()
        ColourForm(self._wall, self._starting_at(self._playhead.moment)).open()

    def _starting_at(self, moment: Moment) -> StartingPoint:
        return StartingPoint(self._controller.board, moment, self._selection.marked, self._run)

    def _repeat(self, saved: SavedSearch) -> None:
        query = from_json(saved.query, PeopleQuery, self._controller.review.case.folder or Path())
        self._with_network(lambda: self._run(query))

    def _run(self, query: PeopleQuery) -> None:
        review = self._controller.review
        self._card.run(lambda progress: search_people(review, query, progress))
