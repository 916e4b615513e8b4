"""The library view: play, relabel and delete clips, singly or by case."""

from collections import Counter
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTreeWidgetItem, QWidget

from affray.core.progress import Progress
from affray.core.timecode import format_time
from affray.learn import library
from affray.learn.library import LibraryClip
from affray.ui import theme
from affray.ui.actions import Actions
from affray.ui.learning.clip_player import ClipPlayer
from affray.ui.messages import complain, confirm
from affray.ui.tasks import BackgroundTask, stop_threads
from affray.ui.widgets import STRETCH, ElidedLabel, button, column, label, row, tree
from affray.ui.wording import counted, length
from affray.workflows import teaching

_COLUMNS = {"Case and clip": 215, "Label": 85, "From": 70, "Length": 60, "Camera": 110}
_EMPTY = "The library is empty. Every incident and false alarm that you mark adds a clip."


class LibraryDialog(QDialog):
    def __init__(self, parent: QWidget, actions: Actions) -> None:
        super().__init__(parent)
        self.setWindowTitle("Library")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1120, 560)
        self._actions = actions
        self._clips: dict[str, LibraryClip] = {}
        self.summary, self._about = label(role="heading"), ElidedLabel(role="muted")
        self.tree = tree("Clips", _COLUMNS, nested=True)
        self.tree.setMinimumWidth(sum(_COLUMNS.values()) + 16)
        self.tree.itemSelectionChanged.connect(self._show_chosen)
        self.player = ClipPlayer()
        self.incident = button("Relabel as incident", lambda: self._relabel(True))
        self.ordinary = button("Relabel as ordinary", lambda: self._relabel(False))
        self.delete = button("Delete…", self._delete)
        self._lay_out()
        self.finished.connect(self._let_go)
        self._change(lambda _: None)

    def _lay_out(self) -> None:
        where = f"Copies of evidence, which only you can read, in {library.folder()}"
        right = column(self._about)
        right.insertWidget(0, self.player, 1)
        middle = row(self.tree, spacing=12)
        middle.addLayout(right, 1)
        onward = [button("Learn…", self._learn, "primary"), button("Close", self.close)]
        buttons = row(self.incident, self.ordinary, self.delete, STRETCH, *onward)
        heading = column(self.summary, ElidedLabel(where, "muted"), spacing=0)
        self.setLayout(column(heading, middle, buttons, margin=16, spacing=12))

    def _change(self, change: Callable[[Progress], object]) -> None:
        """Make a change in the background, and list the clips afresh."""

        def work(progress: Progress) -> list[LibraryClip]:
            change(progress)
            return library.clips()

        self.player.stop()
        self._enable([])
        task = BackgroundTask(self, work)
        task.succeeded.connect(self._list)
        task.failed.connect(self._report)
        task.start()

    def _report(self, message: str) -> None:
        complain(self, message, "Library")
        self._show_chosen()

    def _list(self, clips: list[LibraryClip]) -> None:
        chosen = {clip.id for clip in self._chosen()}
        self.tree.clear()
        self._clips = {clip.id: clip for clip in clips}
        cases: dict[str, QTreeWidgetItem] = {}
        current = None
        for clip in reversed(clips):
            if clip.case not in cases:
                cases[clip.case] = group = QTreeWidgetItem(self.tree, [clip.case_title])
                group.setIcon(0, theme.icon("briefcase-outline", theme.MUTED))
                group.setFirstColumnSpanned(True)
                group.setExpanded(True)
            entry = _entry(cases[clip.case], clip)
            current = entry if current is None or clip.id in chosen else current
        labels = Counter(clip.label for clip in sorted(clips, key=lambda clip: not clip.incident))
        counts = ", ".join(f"{count:,} {name}" for name, count in labels.items())
        total = counted(len(clips), "clip")
        self.summary.setText(f"{total}: {counts}" if clips else total)
        if current:
            self.tree.setCurrentItem(current)
        self._show_chosen()

    def _chosen(self) -> list[LibraryClip]:
        """A case's row stands for all its clips."""
        rows = self.tree.selectedItems()
        rows += [child for it in rows for n in range(it.childCount()) if (child := it.child(n))]
        ids = dict.fromkeys(entry.data(0, Qt.ItemDataRole.UserRole) for entry in rows)
        return [self._clips[key] for key in ids if key]

    def _show_chosen(self) -> None:
        clips = self._chosen()
        self._enable(clips)
        self._about.setText("")
        if len(clips) == 1 and self.isVisible():  # a listing may arrive just after closing
            self.player.play(clips[0])
            self._about.setText(f"Judged by {clips[0].reviewer} on {clips[0].judged:%Y-%m-%d}")
        else:
            self.player.stop(f"{counted(len(clips), 'clip')} chosen" if self._clips else _EMPTY)

    def _enable(self, clips: list[LibraryClip]) -> None:
        self.incident.setEnabled(any(not clip.incident for clip in clips))
        self.ordinary.setEnabled(any(clip.incident for clip in clips))
        self.delete.setEnabled(bool(clips))

    def _relabel(self, incident: bool) -> None:
        clips = [clip for clip in self._chosen() if clip.incident != incident]

        def relabel(progress: Progress) -> None:
            for done, clip in enumerate(clips):
                teaching.relabel(clip, incident)
                progress(done / len(clips), "Relabelling")

        verdict = "incident" if incident else "false alarm"
        what = counted(len(clips), "clip")
        question = f"Relabel {what}? In its case, each verdict then becomes “{verdict}” too."
        confirm(self, question, "Relabel", lambda: self._change(relabel))

    def _delete(self) -> None:
        clips = self._chosen()
        question = (
            f"Delete {counted(len(clips), 'clip')} from the library for good? Verdicts stay in "
            "their cases. The next model that you learn will not draw on what is deleted."
        )
        confirm(self, question, "Delete", lambda: self._change(lambda _: teaching.delete(clips)))

    def _learn(self) -> None:
        self.close()
        self._actions.learn.trigger()

    def _let_go(self) -> None:
        self.player.stop()
        stop_threads(self)


def _entry(group: QTreeWidgetItem, clip: LibraryClip) -> QTreeWidgetItem:
    start = format_time(clip.span.start, millis=False)
    cells = [
        clip.source_name,
        clip.label.capitalize(),
        start,
        length(clip.span.length),
        clip.camera,
    ]
    entry = QTreeWidgetItem(group, cells)
    entry.setData(0, Qt.ItemDataRole.UserRole, clip.id)
    entry.setForeground(1, theme.RED if clip.incident else theme.GREEN)
    return entry
