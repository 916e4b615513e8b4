"""The case's recordings, camera by camera, with the state of each file."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QTreeWidgetItem, QWidget

from affray.case.records import Presence
from affray.core.coverage import State
from affray.core.timecode import format_time
from affray.review.lanes import Moment
from affray.review.sources import Source
from affray.ui import theme, wording
from affray.ui.actions import Actions
from affray.ui.controller import CaseController
from affray.ui.dialogs.camera import MoveDialog
from affray.ui.dialogs.continuity import ContinuityDialog
from affray.ui.dialogs.recording import RecordingDialog
from affray.ui.messages import confirm
from affray.ui.player.playhead import Playhead
from affray.ui.widgets import ArrowKeeper, button, column, row, tip, tree

_ID = Qt.ItemDataRole.UserRole


class FootageList(QWidget):
    def __init__(self, controller: CaseController, playhead: Playhead, actions: Actions) -> None:
        super().__init__()
        self._controller, self._playhead, self._actions = controller, playhead, actions
        self._outline: object = None
        self._rows: dict[str, QTreeWidgetItem] = {}
        self._shown: dict[str, Source] = {}
        self.tree = tree("Recordings", {"File": 200, "State": 88}, nested=True)
        self.tree.setHeaderHidden(True)
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tree.customContextMenuRequested.connect(self._offer_menu)
        self.tree.itemClicked.connect(self._go_to)
        self.tree.itemActivated.connect(self._go_to)
        ArrowKeeper(self.tree)
        buttons = [
            button("Add…", actions.add_files.trigger),
            button("Details…", actions.recording.trigger),
            button("Clock…", actions.clock.trigger),
        ]
        self.setLayout(column(self.tree, row(*buttons, margin=6, spacing=6), spacing=0))
        actions.bind(
            {
                actions.recording: lambda: RecordingDialog(
                    self, controller, playhead.slot.source
                ).open(),
                actions.move: lambda: MoveDialog(self, controller, self._chosen()).open(),
                actions.continuity: lambda: ContinuityDialog(
                    self, controller, self._chosen()
                ).open(),
                actions.take_out: self._take_out,
            }
        )
        controller.changed.connect(self._refresh)
        playhead.jumped.connect(self._follow_playhead)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
        self._follow_playhead()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        groups = self._controller.timeline.by_camera.values()
        cameras = [(it[0].source.camera.name, [slot.source.id for slot in it]) for it in groups]
        if (outline := (cameras, self._controller.board.left_out)) != self._outline:
            self._outline = outline
            self._rebuild(cameras)
        for key, source in self._controller.board.sources.items():
            if self._shown.get(key) is not source:
                self._shown[key] = source
                _fill(self._rows[key], source)

    def _rebuild(self, cameras: list[tuple[str, list[str]]]) -> None:
        self.tree.clear()
        self._rows, self._shown = {}, {}
        for name, recordings in cameras:
            group = self._group(name, len(recordings), "cctv")
            for key in recordings:
                self._rows[key] = QTreeWidgetItem(group)
                self._rows[key].setData(0, _ID, key)
        left_out = self._controller.board.left_out
        skipped = dict.fromkeys(left_out.skipped, "This is not footage.")
        for name, files in [("Could not be opened", dict(left_out.refused)), ("Skipped", skipped)]:
            if files:
                group = self._group(name, len(files), "file-cancel-outline")
                for path, why in files.items():
                    entry = QTreeWidgetItem(group, [path.name])
                    entry.setForeground(0, theme.MUTED)
                    entry.setToolTip(0, tip(f"{path}\n{why}"))
        self._follow_playhead()

    def _group(self, name: str, files: int, icon: str) -> QTreeWidgetItem:
        group = QTreeWidgetItem(self.tree, [name, wording.counted(files, "file")])
        group.setIcon(0, theme.icon(icon, theme.MUTED))
        group.setFont(0, theme.font(13, bold=True))
        group.setForeground(1, theme.MUTED)
        group.setExpanded(True)
        return group

    def _chosen(self) -> list[str]:
        rows = self.tree.selectedItems() if self.isVisible() else []
        keys = [key for entry in rows if (key := entry.data(0, _ID))]
        return keys or [self._playhead.moment.recording]

    def _go_to(self, entry: QTreeWidgetItem) -> None:
        key = (entry.child(0) or entry).data(0, _ID)
        if key and key != self._playhead.moment.recording and len(self.tree.selectedItems()) < 2:
            self._playhead.seek(Moment(key, 0.0))

    def _follow_playhead(self) -> None:
        entry = self._rows.get(self._playhead.moment.recording)
        if entry and not entry.isSelected():
            self.tree.setCurrentItem(entry)

    def _offer_menu(self, point: QPoint) -> None:
        if entry := self.tree.itemAt(point):
            self._go_to(entry)
        actions, menu = self._actions, QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions([actions.recording, actions.clock, actions.continuity])
        menu.addActions([actions.move, actions.take_out])
        menu.addSeparator()
        menu.addActions([actions.add_files, actions.add_folder, actions.relink])
        menu.popup(self.tree.viewport().mapToGlobal(point))

    def _take_out(self) -> None:
        keys, controller = self._chosen(), self._controller
        if len(keys) == len(controller.board.sources):
            return controller.say("A case needs at least one recording.")
        what = wording.counted(len(keys), "recording")
        question = f"Take {what} out of the case? No file is deleted."
        remove = controller.review.settings.remove
        return confirm(self, question, "Take out", lambda: controller.save(lambda: remove(keys)))


def _fill(entry: QTreeWidgetItem, source: Source) -> None:
    word, icon, colour = _status_style(source)
    entry.setText(0, source.recording.name)
    entry.setIcon(0, theme.icon(icon, colour))
    entry.setText(1, word)
    entry.setForeground(1, theme.MUTED if colour == theme.GREEN else colour)
    notes = [str(source.path), source.problem, *source.warnings]
    for number in (0, 1):
        entry.setToolTip(number, tip("\n".join(filter(None, notes))))


def _status_style(source: Source) -> tuple[str, str, QColor]:
    """A word, an icon and a colour. Only a recording that is judged throughout gets a tick."""
    presence, duration = source.recording.presence, format_time(source.duration, millis=False)
    if presence is not Presence.PRESENT:
        return presence.value.capitalize(), "alert-octagon", theme.RED
    if source.status == "unreadable":
        return "Unreadable", "close-circle", theme.RED
    if source.status == "waiting":
        return "Waiting", "timer-sand", theme.MUTED
    if wording.trouble(source):
        return "Partial", "alert", theme.AMBER
    if left := source.seconds(State.NOT_ANALYSED):
        return f"{int(100 - 100 * left / source.duration)}% done", "progress-clock", theme.MUTED
    if source.warnings:
        return duration, "alert-circle-outline", theme.AMBER
    return duration, "check", theme.GREEN
