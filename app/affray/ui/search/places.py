"""Area, Change and Line searches: drawing the place, filtering, and scanning if need be."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from affray.case.searches import SavedSearch
from affray.core.documents import from_json
from affray.core.errors import AffrayError
from affray.core.geometry import Point
from affray.core.progress import Progress, part
from affray.search.places import search_place
from affray.search.query import PlaceKind, PlaceQuery
from affray.search.results import SearchResult
from affray.search.traced import NEEDS_SCAN
from affray.ui.actions import Actions
from affray.ui.controller import CaseController
from affray.ui.player.playhead import Playhead
from affray.ui.player.wall import CameraWall
from affray.ui.player.zones import ZoneTool
from affray.ui.search.card import SearchCard
from affray.ui.search.filters import FilterDialog
from affray.ui.selection import Selection
from affray.workflows.searching import scan_for_search

_POLYGON = "Drag a box, or click its corners and press Enter. Esc cancels."
_HELP = {
    "area": f"Where did something move? {_POLYGON}",
    "change": f"Draw closely around the thing or its place. {_POLYGON}",
    "line": "Drag a line across the way, on the ground, or click its two ends. Esc cancels.",
}


class PlaceSearches(QObject):
    """A search covers every recording of the camera on which its place was drawn."""

    def __init__(
        self,
        controller: CaseController,
        playhead: Playhead,
        selection: Selection,
        wall: CameraWall,
        zones: ZoneTool,
        card: SearchCard,
        actions: Actions,
    ) -> None:
        super().__init__(controller)
        self._controller, self._playhead = controller, playhead
        self._wall, self._zones, self._card = wall, zones, card
        self._filter = card.add_button("Filters…", self._ask_for_filters)
        self._scan = card.add_button("Scan it now, and search again", self._scan_first)
        actions.bind(
            {
                actions.search_area: partial(self._draw, "area"),
                actions.search_changes: partial(self._draw, "change"),
                actions.search_line: partial(self._draw, "line"),
            }
        )
        card.repeaters |= dict.fromkeys(_HELP, self._repeat)
        card.presented.connect(self._dress)
        selection.suggested.connect(lambda: wall.show_searched("", ()))

    def search(self, recordings: list[str], query: PlaceQuery, *, scan: bool = False) -> None:
        """Search the camera that has these recordings now."""
        review = self._controller.review

        def work(progress: Progress) -> SearchResult:
            board = review.refresh()
            if not (known := [board.sources[key] for key in recordings if key in board.sources]):
                raise AffrayError("The recordings of that search are no longer in the case.")
            keys = [slot.source.id for slot in board.timeline.by_camera[known[0].camera.id]]
            if scan:
                scan_for_search(review, keys, part(progress, 0.0, 0.95))
            rest = part(progress, 0.95 * scan, 1.0)
            return search_place(review.case, review.refresh(), keys, query, rest)

        self._card.run(work, "Scanning for the search" if scan else "Searching")

    def _draw(self, kind: PlaceKind) -> None:
        def drawn(corners: tuple[Point, ...]) -> None:
            try:
                self.search([self._playhead.moment.recording], PlaceQuery(kind, corners))
            except AffrayError as error:
                self._controller.say(str(error))

        self._zones.ask_for_shape(drawn, _HELP[kind], line=kind == "line")

    def _repeat(self, saved: SavedSearch) -> None:
        self.search(list(saved.recordings), from_json(saved.query, PlaceQuery, Path("The search")))

    def _dress(self, result: SearchResult) -> None:
        source = self._controller.board.sources.get(next(iter(result.recordings), ""))
        if source and isinstance(result.query, PlaceQuery):
            self._wall.show_searched(source.camera.id, result.query.corners)
            self._filter.show()
            self._scan.setVisible(any(it.reason == NEEDS_SCAN for it in result.unsearched))

    def _ask_for_filters(self) -> None:
        if (result := self._card.result) and isinstance(result.query, PlaceQuery):
            again = partial(self.search, list(result.recordings))
            FilterDialog(self._controller.widget, result.query, again).open()

    def _scan_first(self) -> None:
        if (result := self._card.result) and isinstance(result.query, PlaceQuery):
            self._scan.hide()
            self.search(list(result.recordings), result.query, scan=True)
