"""One to four cameras side by side, all at the playhead's moment."""

from functools import partial

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from affray.core.flags import box_at
from affray.core.geometry import Point, box_along
from affray.core.span import Span
from affray.core.treatment import Tone
from affray.review.items import Place
from affray.review.lanes import Moment
from affray.ui.actions import Actions
from affray.ui.controller import CaseController
from affray.ui.player.adjust import AdjustDialog
from affray.ui.player.playhead import Playhead
from affray.ui.player.view import View
from affray.ui.selection import Selection
from affray.ui.wording import KINDS

_BARRED = "The scan could not decode all of this file, and playing it may close Affray."


class CameraWall(QWidget):
    """The playhead's camera is the active one: keys, sound and zones belong to it."""

    shown = Signal()  # the active view has a new picture
    clicked = Signal(QPointF)
    double_clicked = Signal()

    def __init__(
        self, controller: CaseController, playhead: Playhead, selection: Selection, actions: Actions
    ) -> None:
        super().__init__()
        self._controller, self._playhead, self._selection = controller, playhead, selection
        self._actions = actions
        self._lanes = [self._active_lane]
        self.count = 1  # of cameras asked for. The case may have fewer
        self._tiles = 0
        self._active = 0
        self._searched: tuple[str, tuple[Point, ...]] = "", ()
        self.views = [self._new_view(number) for number in range(len(actions.views))]
        self.setObjectName("wall")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(2)
        self.adjust = adjust = AdjustDialog(self)
        adjust.changed.connect(self._set_tone)
        actions.bind({it: partial(self.set_count, n) for n, it in enumerate(actions.views, 1)})
        actions.bind(
            {
                actions.next_camera: lambda: self._turn(1),
                actions.previous_camera: lambda: self._turn(-1),
                actions.boxes: self._refresh,
                actions.foreground: self._refresh,
                actions.adjust: lambda: adjust.show_beside(self),
                actions.enlarge: lambda: self.active.zoom_by(1.5),
                actions.shrink: lambda: self.active.zoom_by(1 / 1.5),
                actions.whole_picture: lambda: self.active.zoom_by(1 / self.active.zoom),
            }
        )
        playhead.held = lambda: self.active.late
        playhead.jumped.connect(self._jump)
        playhead.moved.connect(self._follow)
        playhead.changed.connect(self._follow)
        selection.changed.connect(self._refresh)
        controller.changed.connect(self._refresh)
        self.set_count(1)

    @property
    def active(self) -> View:
        return self.views[self._active]

    @property
    def _active_lane(self) -> str:
        return self._playhead.slot.lane

    def frame(self) -> Place:
        """The whole of the frame at the playhead, which may itself lie between two frames."""
        recording, time = self._playhead.moment
        index = self.active.index_of(recording)
        span = Span(time, time)
        if index and 0 <= time < index.duration:
            number = index.frame_at(time)
            whole = index.span_of(range(number, number + 1))
            span = whole if time < whole.end else span
        return Place(recording, span)

    def set_count(self, count: int) -> None:
        self.count, self._tiles = count, 0
        for number, action in enumerate(self._actions.views, 1):
            action.setChecked(number == count)
        self._refresh()

    def show_searched(self, camera: str, corners: tuple[Point, ...]) -> None:
        self._searched = camera, corners
        self._refresh()

    def release(self) -> None:
        for view in self.views:
            view.release()

    def _new_view(self, number: int) -> View:
        view = View(self._controller.review.index)
        view.setParent(self)
        view.shown.connect(lambda: self._on_shown(view))
        view.rescaled.connect(self._follow)
        view.clicked.connect(lambda point: self._on_click(number, point))
        view.double_clicked.connect(self.double_clicked)
        return view

    def _turn(self, step: int) -> None:
        lanes = list(self._controller.timeline.lanes)
        self._playhead.switch_lane(lanes[(lanes.index(self._active_lane) + step) % len(lanes)])

    def _set_tone(self, tone: Tone) -> None:
        for view in self.views:
            view.tone = tone
        self._refresh()

    def _arrange(self) -> None:
        """Show the active camera, then any linked views, and keep each camera in its place."""
        board, active, current = (
            self._controller.board,
            self._active_lane,
            self._selection.current,
        )
        views = board.views(current) if current else []
        linked = [board.timeline.slots[item.recording].lane for item in views if item.link]
        before = [lane for lane in self._lanes if lane in board.timeline.lanes]
        wanted = list(dict.fromkeys([active, *linked, *before, *board.timeline.lanes]))
        self._lanes = [it for it in board.timeline.lanes if it in wanted[: self.count]]
        self._active = self._lanes.index(active)
        if self._tiles != len(self._lanes):
            self._tile()
        for number, view in enumerate(self.views):
            view.outlined = len(self._lanes) > 1 and number == self._active

    def _tile(self) -> None:
        """Of three cameras, the active one gets a large tile, and the others stack beside it."""
        self._tiles = tiles = len(self._lanes)
        used = self.views[:tiles]
        for view in self.views:
            self._grid.removeWidget(view)
            view.setVisible(view in used)
        if tiles == 3:
            self._grid.addWidget(used.pop(self._active), 0, 0, 2, 1)
        for number, view in enumerate(used):
            self._grid.addWidget(view, *((number, 1) if tiles == 3 else divmod(number, 2)))
        self._grid.setColumnStretch(0, 2 if tiles == 3 else 1)
        self._grid.setColumnStretch(1, int(tiles > 1))

    def _refresh(self) -> None:
        self._arrange()
        for view, key in zip(self.views, self._lanes, strict=False):
            lane = self._controller.timeline.lanes[key]
            view.caption = lane.name + ("  ·  adjusted" if view.tone != Tone() else "")
            view.setAccessibleName(f"Picture of {lane.name}")
            overlaid = self._actions.boxes.isChecked()
            view.zones = lane.camera.zones if overlaid else ()
            view.pointing = self._controller.board.inputs.records.pointing if overlaid else None
            searched = overlaid and lane.camera.id == self._searched[0]
            view.searched = self._searched[1] if searched else ()
            view.foreground = self._actions.foreground.isChecked()
            self._place_box(view)
            self._show_clock(view)
        self._follow()

    def _jump(self) -> None:
        if self._lanes[self._active] != self._active_lane:
            self._refresh()
        self._follow(jumped=True)

    def _follow(self, jumped: bool = False) -> None:
        playhead, timeline = self._playhead, self._controller.timeline
        for view, lane in zip(self.views, self._lanes, strict=False):
            own = view is self.active
            moment = playhead.moment if own else timeline.same_moment(*playhead.moment, lane)
            source = timeline.slots[moment.recording].source if moment else None
            if source and source.status == "unreadable":
                view.show_nothing(source.problem or "")
            elif source and self._controller.barred(source):
                view.show_nothing(_BARRED)
            elif source and moment and (0 <= moment.time < source.duration or not source.duration):
                view.follow(source, moment.time, playhead.speed * playhead.direction, jumped=jumped)
            else:
                view.show_nothing("This camera has no footage of this moment.")

    def _on_shown(self, view: View) -> None:
        self._place_box(view)
        self._show_clock(view)
        if view is self.active:
            self.shown.emit()

    def _show_clock(self, view: View) -> None:
        """A camera by itself has its clock in the bar below."""
        asked = view.answered if self._tiles > 1 else None
        view.show_clock(self._controller.board.sources.get(asked.source.id) if asked else None)

    def _place_box(self, view: View) -> None:
        """The box follows the frame on show, which may lag the playhead."""
        view.box = None
        if not (view.answered and view.shot and self._actions.boxes.isChecked()):
            return
        source = self._controller.board.sources.get(view.answered.source.id)
        time = view.shot.span.start
        item = source and self._selection.item_at(Moment(source.id, time))
        if source and item and item.topic in source.curves:
            followed = (
                box_at(source.curves[item.topic], time)
                if item.key in self._controller.board.items
                else None
            )
            view.box, view.box_colour = followed or item.box, KINDS[item.kind].colour
        elif item and not item.topic:  # a search's hit, or a bookmark made of one
            trail = self._selection.suggestions.get(item.key, item).trail
            view.box = box_along(trail, time) if trail else item.box
            view.box_colour = KINDS[item.kind].colour

    def _on_click(self, number: int, point: QPointF) -> None:
        if number == self._active:
            self.clicked.emit(point)
        else:
            self._playhead.switch_lane(self._lanes[number])
