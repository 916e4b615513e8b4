"""Drawing zones on the picture."""

from PySide6.QtCore import QObject, QPointF, Signal
from PySide6.QtGui import QKeySequence, QShortcut

from affray.case.records import Camera
from affray.core.geometry import Zone
from affray.ui.actions import Actions
from affray.ui.desk import Desk
from affray.ui.player.playhead import Playhead
from affray.ui.player.stage import Stage

_CLOSING_DISTANCE = 0.02  # a click this near the first corner closes the zone


class ZoneTool(QObject):
    """Each click adds a corner. Two corners make a rectangle."""

    changed = Signal()

    def __init__(self, desk: Desk, playhead: Playhead, stage: Stage, actions: Actions) -> None:
        super().__init__(desk)
        self._desk, self._playhead, self._stage, self._actions = desk, playhead, stage, actions
        self.sketch: Zone | None = None
        self._camera = ""
        actions.bind(
            {
                actions.ignore_zone: lambda: self._start(include=False),
                actions.include_zone: lambda: self._start(include=True),
                actions.remove_zone: self._remove,
            }
        )
        self._enter = QShortcut(stage)
        self._enter.setEnabled(False)
        self._enter.setKeys([QKeySequence("Return"), QKeySequence("Enter")])
        self._enter.activated.connect(self.finish)
        stage.clicked.connect(self._add_corner)
        playhead.jumped.connect(self._stay_on_camera)

    def finish(self) -> None:
        if not self.sketch:
            return
        corners, include = self.sketch
        if len(corners) == 2:
            (left, top), (right, bottom) = corners
            corners = (left, top), (right, top), (right, bottom), (left, bottom)
        self.cancel()
        self._save([*self._shown.zones, Zone(corners, include)])

    def cancel(self) -> None:
        self._draw(None)

    @property
    def _shown(self) -> Camera:
        return self._playhead.slot.source.camera

    def _start(self, include: bool) -> None:
        self._camera = self._shown.id
        self._actions.boxes.setChecked(True)
        self._playhead.pause()
        self._draw(Zone((), include))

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
            corner = min(max(point.x(), 0.0), 1.0), min(max(point.y(), 0.0), 1.0)
            self._draw(self.sketch._replace(corners=(*corners, corner)))

    def _stay_on_camera(self) -> None:
        if self.sketch and self._shown.id != self._camera:
            self.cancel()

    def _draw(self, sketch: Zone | None) -> None:
        self.sketch = sketch
        self._enter.setEnabled(sketch is not None)
        for view in self._stage.views:
            view.set_sketch(sketch if view is self._stage.active else None)
        self.changed.emit()

    def _remove(self) -> None:
        if zones := self._shown.zones:
            self._save(list(zones[:-1]))
        else:
            self._desk.say(f"{self._shown.name} has no zones.")

    def _save(self, zones: list[Zone]) -> None:
        self._desk.save(lambda: self._desk.review.settings.set_zones(self._shown.id, zones))
