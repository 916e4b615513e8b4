"""Asking whom to search for, on which cameras, and when."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QLabel, QWidget

from affray.core.errors import AffrayError
from affray.core.span import Span
from affray.networks.objects import ObjectKind
from affray.review.board import Board
from affray.review.items import Place
from affray.review.lanes import Moment
from affray.search.people.looks import ColourName
from affray.search.people.plan import plan_search
from affray.search.people.queries import ByColour, Click, PeopleQuery
from affray.search.people.scope import places_around, seconds_between
from affray.ui.dialogs.form import Form
from affray.ui.widgets import choice, label
from affray.ui.wording import length, when

_RANGES = {  # {} is the moment
    "Within 5 minutes of {}": Span(-300, 300),
    "Within 30 minutes of {}": Span(-1800, 1800),
    "Within 2 hours of {}": Span(-7200, 7200),
    "From {} on": Span(0, math.inf),
    "Before {}": Span(-math.inf, 0),
    "At any time": Span(-math.inf, math.inf),
}
_USUAL_RANGE = 1
_PICTURE = QSize(240, 150)


class StartingPoint(NamedTuple):
    """Where the user is when they ask."""

    board: Board
    moment: Moment
    marked: Sequence[Place]
    search: Callable[[PeopleQuery], object]


class _Range(NamedTuple):
    words: str
    moment: Moment
    offsets: Span  # from that moment


class _PeopleForm(Form):
    def __init__(self, parent: QWidget, title: str, start: StartingPoint) -> None:
        super().__init__(parent, title, "Search")
        self._start = start
        self._ranges = _ranges(start)

    def ask_where(self) -> None:
        self.cameras = self.field("Cameras", choice("", [("All", True), ("This one", False)]))
        self.range = self.field("When", choice("", [(it.words, it.words) for it in self._ranges]))
        self.range.setCurrentIndex(0 if self._start.marked else _USUAL_RANGE)
        self.cost = self.field("To look through", label())
        self.say(
            "For another range, mark it first with I and O. A camera with no clock is searched "
            "whole. Hits are suggestions, from colours and build: no face is recognised."
        )
        for box in (self.cameras, self.range):
            box.currentIndexChanged.connect(self._show_cost)
        self._show_cost()

    def search(self, like: Click | None = None, colours: ByColour | None = None) -> None:
        if not (scope := self._scope()):
            raise AffrayError("There is no footage in that range.")
        words = self.range.currentText()
        cameras = "on all cameras" if self.cameras.currentData() else "on one camera"
        where = f"{cameras}, {words[0].lower()}{words[1:]}"
        self._start.search(PeopleQuery(scope, where, like, colours))

    def _scope(self) -> tuple[Place, ...]:
        timeline = self._start.board.timeline
        _, moment, offsets = self._ranges[self.range.currentIndex()]
        own = timeline.by_camera[timeline.slots[self._start.moment.recording].source.camera.id]
        slots = timeline.slots.values() if self.cameras.currentData() else own
        return places_around(timeline, moment, offsets, slots)

    def _show_cost(self) -> None:
        scope = self._scope()
        moving = sum(plan.seconds for plan in plan_search(self._start.board.sources, scope))
        asked = sum(place.span.length for place in scope)
        self.cost.setText(f"{length(moving)} of {length(asked)}: where the scan saw movement")


class LikenessForm(_PeopleForm):
    def __init__(
        self, parent: QWidget, start: StartingPoint, click: Click, picture: QImage
    ) -> None:
        super().__init__(parent, "Find other appearances", start)
        self._click = click
        smooth = Qt.TransformationMode.SmoothTransformation
        shown = picture.scaled(_PICTURE, Qt.AspectRatioMode.KeepAspectRatio, smooth)
        self.field("Like", QLabel()).setPixmap(QPixmap.fromImage(shown))
        self.ask_where()

    def submit(self) -> None:
        self.search(like=self._click)


class ColourForm(_PeopleForm):
    def __init__(self, parent: QWidget, start: StartingPoint) -> None:
        super().__init__(parent, "Find people or vehicles by colour", start)
        kinds = [("People", ObjectKind.PERSON), ("Vehicles", ObjectKind.VEHICLE)]
        self.kind = self.field("Find", choice("", kinds))
        colours = [("Any", ""), *((it.capitalize(), it) for it in ColourName)]
        self.above, self.below, self.paint = (
            self.field(name, choice("", colours))
            for name in ("Above the waist", "Below the waist", "Paint")
        )
        self.kind.currentIndexChanged.connect(self._enable_fields)
        self._enable_fields()
        self.ask_where()

    def submit(self) -> None:
        names = [it.currentData() for it in (self.above, self.below, self.paint) if it.isEnabled()]
        colours = (ColourName(name) if name else None for name in names)
        self.search(colours=ByColour(ObjectKind(self.kind.currentData()), *colours))

    def _enable_fields(self) -> None:
        is_vehicle = self.kind.currentData() == ObjectKind.VEHICLE
        for box in (self.above, self.below, self.paint):
            box.setEnabled((box is self.paint) == is_vehicle)


def _ranges(start: StartingPoint) -> list[_Range]:
    board, moment, marked, _ = start

    def stated(recording: str, time: float) -> str:
        return when(board.sources[recording], time)

    ranges = [_Range(words.format(stated(*moment)), moment, it) for words, it in _RANGES.items()]
    if not marked:
        return ranges
    first = Moment(marked[0].recording, marked[0].span.start)
    last = Moment(marked[-1].recording, marked[-1].span.end)
    offsets = Span(0.0, seconds_between(board.timeline, first, last))
    return [_Range(f"From {stated(*first)} to {stated(*last)}", first, offsets), *ranges]
