"""Everything that is on screen while a case is open, and how its parts are joined."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from affray.review.lanes import Moment
from affray.review.session import Added, Review
from affray.ui.actions import Actions
from affray.ui.controller import CaseController
from affray.ui.dialogs.camera import CameraDialog
from affray.ui.dialogs.details import DetailsDialog
from affray.ui.dialogs.line_up import line_up
from affray.ui.exporting import bind_exports
from affray.ui.footage_list import FootageList
from affray.ui.identify.binding import bind_identification
from affray.ui.messages import choose_files, choose_folder, complain, first_lines, inform
from affray.ui.notices import Notices
from affray.ui.player.controls import Controls
from affray.ui.player.playhead import Playhead
from affray.ui.player.resuming import LeftAt, last_place, remember_place
from affray.ui.player.sound import Speaker
from affray.ui.player.wall import CameraWall
from affray.ui.player.watching import Watching
from affray.ui.player.zones import ZoneTool
from affray.ui.queue.judging import Judging
from affray.ui.queue.panel import QueuePanel
from affray.ui.queue.verdict_bar import VerdictBar
from affray.ui.scan_bar import ScanBar
from affray.ui.search.card import SearchCard
from affray.ui.search.people import PeopleTool
from affray.ui.search.places import PlaceSearches
from affray.ui.selection import Selection
from affray.ui.sequence import SequencePanel
from affray.ui.tasks import main_window, run_task, stop_threads
from affray.ui.timeline.panel import TimelinePanel
from affray.ui.widgets import column, rule
from affray.ui.wording import counted

_SIDEBAR_WIDTH = 350


class Workstation(QWidget):
    def __init__(self, parent: QWidget, review: Review, actions: Actions) -> None:
        super().__init__(parent)
        self._actions = actions
        self.controller = controller = CaseController(self, review)
        self.playhead = playhead = Playhead(controller)
        self.selection = selection = Selection(controller, playhead)
        self.wall = wall = CameraWall(controller, playhead, selection, actions)
        self.controls = Controls(controller, playhead, selection, wall, actions)
        self.queue = QueuePanel(controller, selection, actions)
        self.search_card = SearchCard(controller, selection, self.queue, actions)
        self.verdict_bar = VerdictBar(controller, playhead, selection, actions)
        self.footage = FootageList(controller, playhead, actions)
        self.sequence = SequencePanel(controller, playhead, selection, actions)
        self.timeline = TimelinePanel(controller, playhead, selection, actions)
        self.zones = ZoneTool(controller, playhead, wall, actions)
        self.place_searches = PlaceSearches(
            controller, playhead, selection, wall, self.zones, self.search_card, actions
        )
        self.notices = Notices(controller, playhead, self.zones, actions)
        self.people = PeopleTool(controller, playhead, selection, wall, self.search_card, actions)
        self.scan_bar = ScanBar(controller, playhead, actions)
        self.speaker = Speaker(controller, playhead, actions.mute)
        self._watching = Watching(controller, playhead, wall)
        self._judging = Judging(
            controller, playhead, selection, wall, self._watching, self.queue, actions
        )
        self._lay_out()
        self._connect()
        self._show_counts()
        self.go_to_added()
        self._resume()

    def add(self, paths: Sequence[Path]) -> None:
        review = self.controller.review
        run_task(self, "Adding footage", lambda progress: review.add(paths, progress), self._added)

    def go_to_added(self) -> None:
        """Play the first of the files that the user has just named."""
        added, sources = self.controller.review.added, self.controller.board.sources
        named = set(added.recordings.values())
        if keys := [key for key in self.controller.timeline.slots if key in named]:
            first = min(keys, key=lambda key: sources[key].status == "unreadable")
            self.playhead.seek(Moment(first, 0.0))
            self.playhead.play()
        if added.refused:
            complain(self, first_lines([*added.refused.values()]), "Some files could not be opened")
        if added.skipped:
            self.controller.say(f"Skipped {counted(len(added.skipped), 'file')}: not footage.")

    def show_only_picture(self, only: bool) -> None:
        for part in (self.tabs, self.timeline):
            part.setVisible(not only)

    def finish(self) -> None:
        """Save what is pending, stop all work and let go of every file."""
        self.playhead.pause()
        remember_place(self.controller.board, LeftAt(self.playhead.moment, self.wall.count))
        self.verdict_bar.save_note()
        self._watching.finish()
        self.controller.finish()
        stop_threads(self)
        for holder in (self.wall, self.queue.thumbnails, self.timeline.lanes.preview.thumbnails):
            holder.release()
        self.search_card.sheet.thumbnails.release()
        self.search_card.sheet.close()
        self.sequence.thumbnails.release()
        self.scan_bar.setParent(self)
        self.controller.review.close()

    def _lay_out(self) -> None:
        self.tabs = QTabWidget()
        self.tabs.setMinimumWidth(320)
        self.tabs.tabBar().setAccessibleName("Queue, footage or sequence")
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs.addTab(self.queue, "")
        self.tabs.addTab(self.footage, "")
        self.tabs.addTab(self.sequence, "Sequence")
        player = QWidget()
        layout = column(self.notices, self.controls, rule(), self.verdict_bar, spacing=0)
        layout.insertWidget(1, self.wall, 1)
        layout.insertWidget(1, self.people.notice)
        player.setLayout(layout)
        upper = _split(Qt.Orientation.Horizontal, self.tabs, player, growing=1)
        upper.setSizes([_SIDEBAR_WIDTH, 1000])
        self._splitter = _split(Qt.Orientation.Vertical, upper, self.timeline, growing=0)
        self._splitter.setSizes([500, self.timeline.wanted_height()])
        self.setLayout(column(self._splitter))
        main_window(self).statusBar().addPermanentWidget(self.scan_bar)

    def _connect(self) -> None:
        actions = self._actions
        self.controller.changed.connect(self._show_counts)
        self.timeline.lanes.index_of = lambda key: self.wall.active.index_of(key)
        self.timeline.lanes.trimmed.connect(self._judging.trim)
        self.notices.footage_wanted.connect(lambda: self.tabs.setCurrentWidget(self.footage))
        self.search_card.presented.connect(lambda: self.tabs.setCurrentWidget(self.queue))
        self.wall.double_clicked.connect(self._double_click)
        bind_exports(self.controller, self.playhead, self.selection, actions)
        bind_identification(self.controller, self.playhead, self.selection, self.wall, actions)
        actions.bind(
            {
                actions.details: lambda: DetailsDialog(self, self.controller).open(),
                actions.add_files: lambda: choose_files(self, "Add files", self.add),
                actions.add_folder: lambda: choose_folder(self, "Add a folder", self.add),
                actions.relink: lambda: choose_folder(
                    self, "Where is the footage now?", self._relink
                ),
                actions.clock: self._set_clock,
                actions.line_up: lambda: line_up(self, self.controller, self.playhead),
                actions.cancel: self._cancel,
                actions.switch_tab: lambda: self.tabs.setCurrentIndex(not self.tabs.currentIndex()),
                actions.sequence: lambda: self.tabs.setCurrentWidget(self.sequence),
            }
        )
        for search in (actions.similar, actions.likely):
            actions.bind({search: lambda: self.tabs.setCurrentWidget(self.queue)})

    def _resume(self) -> None:
        """Wait where the case was left, unless the user has named other footage."""
        place, named = last_place(self.controller.board), self.controller.review.added.recordings
        if place and (not named or place.moment.recording in named.values()):
            self.playhead.pause()
            self.playhead.seek(place.moment)
            self.wall.set_count(place.cameras)

    def _show_counts(self) -> None:
        board = self.controller.board
        self.tabs.setTabText(0, f"Queue  ·  {board.left:,} left")
        self.tabs.setTabText(1, f"Footage  ·  {len(board.sources):,}")
        names = [board.details.reference, board.details.title, "Affray"]
        self.window().setWindowTitle(" — ".join(filter(None, names)))

    def _added(self, _: Added) -> None:
        self.controller.catch_up()
        self.go_to_added()

    def _relink(self, paths: Sequence[Path]) -> None:
        def report(found: int) -> None:
            none = "None of the missing or changed recordings is there."
            inform(self, f"Found {counted(found, 'recording')} by hash." if found else none)

        review = self.controller.review
        run_task(
            self, "Looking for footage", lambda progress: review.relink(paths, progress), report
        )

    def _set_clock(self) -> None:
        """A camera whose clock is wrong often has no footage of the present moment."""
        playhead = self.playhead
        playhead.pause()
        if not playhead.slot.span.holds(playhead.position):
            playhead.seek(Moment(playhead.moment.recording, 0.0))
        recording, span = self.wall.frame()
        CameraDialog(self, self.controller, Moment(recording, span.start)).open()

    def _double_click(self) -> None:
        if self.zones.sketch:
            self.zones.finish()
        else:
            self._actions.full_screen.trigger()

    def _cancel(self) -> None:
        """Step back from whatever was begun last."""
        selection = self.selection
        if self.verdict_bar.note.hasFocus():
            self.wall.active.setFocus()
        elif self.wall.adjust.isVisible():
            self.wall.adjust.close()
        elif self.zones.sketch:
            self.zones.cancel()
        elif self.people.picking:
            self.people.cancel()
        elif selection.mark_in or selection.mark_out:
            selection.set_marks(None, None)
        elif self._actions.full_screen.isChecked():
            self._actions.full_screen.trigger()
        else:
            self.queue.end_search()
            selection.choose([])


def _split(way: Qt.Orientation, *parts: QWidget, growing: int) -> QSplitter:
    splitter = QSplitter(way, childrenCollapsible=False, handleWidth=2)
    for part in parts:
        splitter.addWidget(part)
    splitter.setStretchFactor(growing, 1)
    return splitter
