"""The redaction editor's list of views, with how much of each is still to be seen."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QListWidget

from affray.core.runs import Runs, without
from affray.core.timecode import format_time
from affray.export.reel import Reel
from affray.ui import theme
from affray.ui.wording import counted


class ViewList(QListWidget):
    picked = Signal(int)  # the position at which a view starts

    def __init__(self, reel: Reel) -> None:
        super().__init__()
        self.setAccessibleName("Views")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._reel = reel
        self._filled = False
        self.addItems([""] * len(reel.views))
        self.currentRowChanged.connect(lambda row: self.picked.emit(reel.views[row].start))

    def show_progress(self, current: range, checked: Runs) -> None:
        """After the first call, only the current view can have changed."""
        views = self._reel.views
        for view in [current] if self._filled else views:
            excerpt = self._reel.piece_at(view.start).excerpt
            left = sum(map(len, without([view], checked)))
            start = format_time(excerpt.span.start, millis=False)
            state = f"{counted(left, 'frame')} to see" if left else "Nothing left to see"
            item = self.item(views.index(view))
            item.setText(f"{excerpt.exhibit.camera}, from {start}\n{state}")
            item.setIcon(
                theme.icon("eye-outline", theme.AMBER) if left else theme.icon("check", theme.GREEN)
            )
        self._filled = True
        with QSignalBlocker(self):
            self.setCurrentRow(views.index(current))
