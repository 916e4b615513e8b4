"""Drawing zones on the picture, and the places that searches ask about."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QPointF, Signal
from PySide6.QtGui import QKeySequence, QShortcut

from affray.case.records import Camera
from affray.core.geometry import Zone
from affray.ui.actions import Actions
from affray.ui.controller import CaseController
from affray.ui.player.picture import zone_name
from affray.ui.player.playhead import Playhead
from affray.ui.player.wall import CameraWall

_CLOSING_DISTANCE = 0.02  # a click this near the first corner closes the zone
_ZONE_HELP = "Drag a rectangle, or click a zone's corners and press Enter. Esc cancels."

Corner = tuple[float, float]


class ZoneTool(QObject):
    """Each click adds a corner. A drag, or two corners alone, makes a rectangle."""

    changed = Signal()

    def __init__(
        self, controller: CaseController, playhead: Playhead, wall: CameraWall, actions: Actions
    ) -> None:
        super().__init__(controller)
        self._controller, self._playhead, self._wall, self._actions = (
            controller,
            playhead,
            wall,
            actions,
        )
        self.sketch: Zone | None = None
        self.help = ""
        self._camera = ""
        self._then: Callable[[tuple[Corner, ...]], object] = lambda _: None
        self._line = False
        actions.bind(
            {
                actions.ignore_zone: lambda: self._start(include=False),
                actions.include_zone: lambda: self._start(include=True),
            }
        )
        self._enter = QShortcut(wall)
        self._enter.setEnabled(False)
        self._enter.setKeys([QKeySequence("Return"), QKeySequence("Enter")])
        self._enter.activated.connect(self.finish)
        actions.remove_zone.aboutToShow.connect(self._list_zones)
        wall.clicked.connect(self._add_corner)
        for view in wall.views:
            view.swept.connect(self._sweep)
        playhead.jumped.connect(self._stay_on_camera)

    def ask_for_shape(
        self,
        then: Callable[[tuple[Corner, ...]], object],
        words: str,
        *,
        line: bool = False,
        include: bool = True,
    ) -> None:
        """`then` gets the corners of a polygon, or the two ends of a line."""
        self._then, self.help, self._line, self._camera = then, words, line, self._shown.id
        self._actions.boxes.setChecked(True)
        self._playhead.pause()
        self._draw(Zone((), include))

    def finish(self) -> None:
        if not self.sketch or len(self.sketch.corners) < 2:
            return
        corners = self.sketch.corners
        self.cancel()
        self._then(self._between(*corners) if len(corners) == 2 else corners)

    def cancel(self) -> None:
        self._draw(None)

    @property
    def _shown(self) -> Camera:
        return self._playhead.slot.source.camera

    def _start(self, include: bool) -> None:
        def add(corners: tuple[Corner, ...]) -> None:
            self._save(self._shown.id, [*self._shown.zones, Zone(corners, include)])

        self.ask_for_shape(add, _ZONE_HELP, include=include)

    def _between(self, one: Corner, other: Corner) -> tuple[Corner, ...]:
        return (one, other) if self._line else _rectangle(one, other)

    def _add_corner(self, point: QPointF) -> None:
        if not self.sketch:
            return
        corners = self.sketch.corners
        if (
            len(corners) > 2
            and (point - QPointF(*corners[0])).manhattanLength() < _CLOSING_DISTANCE
        ):
            self.finish()
        else:
            self._draw(self.sketch._replace(corners=(*corners, _corner(point))))
            if self._line and corners:
                self.finish()

    def _sweep(self, start: QPointF, end: QPointF, released: bool) -> None:
        if self.sketch:
            self._draw(self.sketch._replace(corners=self._between(_corner(start), _corner(end))))
            if released:
                self.finish()

    def _stay_on_camera(self) -> None:
        if self.sketch and self._shown.id != self._camera:
            self.cancel()

    def _draw(self, sketch: Zone | None) -> None:
        self.sketch = sketch
        self._enter.setEnabled(sketch is not None)
        for view in self._wall.views:
            view.set_sketch(sketch if view is self._wall.active else None)
        self.changed.emit()

    def _list_zones(self) -> None:
        menu, camera = self._actions.remove_zone, self._shown
        menu.clear()
        for number, zone in enumerate(camera.zones, 1):
            rest = [*camera.zones[: number - 1], *camera.zones[number:]]
            menu.addAction(zone_name(number, zone), partial(self._save, camera.id, rest))
        if not camera.zones:
            menu.addAction("This camera has none").setEnabled(False)

    def _save(self, camera: str, zones: list[Zone]) -> None:
        self._controller.save(lambda: self._controller.review.settings.set_zones(camera, zones))


def _corner(point: QPointF) -> Corner:
    return min(max(point.x(), 0.0), 1.0), min(max(point.y(), 0.0), 1.0)


def _rectangle(one: Corner, opposite: Corner) -> tuple[Corner, ...]:
    return one, (opposite[0], one[1]), opposite, (one[0], opposite[1])
