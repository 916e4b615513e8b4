"""The first screen: what to do, and the recent cases."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QFrame, QLabel, QTreeWidgetItem, QWidget

from affray.ui import theme
from affray.ui.actions import Actions
from affray.ui.widgets import STRETCH, button, column, label, row, tip, tree

if TYPE_CHECKING:
    from affray.case.known import KnownCase

_STEPS = [
    ("1  Open", "Affray scans in the background and flags what looks like violence."),
    ("2  Judge", "Press Y for an incident, N for a false alarm. Affray learns from both."),
    ("3  Export", "Write clips and a report that someone else can check."),
]


class Welcome(QWidget):
    case_chosen = Signal(Path)

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        logo = QLabel(pixmap=QApplication.windowIcon().pixmap(56, 56))
        name = column(
            label("Affray", "title"),
            label("Finds violence in recorded CCTV, offline. It never changes footage.", "muted"),
            spacing=0,
        )
        steps = row(spacing=24)
        for title, text in _STEPS:
            step = column(label(title, "heading"), label(text, "muted", wrap=True), spacing=2)
            steps.addLayout(step, 1)
        self._heading = label("Recent cases", "heading")
        self._recent = tree("Recent cases", {"Case": 440, "Opened": 200})
        self._recent.setHeaderHidden(True)
        self._recent.setCursor(Qt.CursorShape.PointingHandCursor)
        self._recent.itemClicked.connect(self._choose)
        self._recent.itemActivated.connect(self._choose)
        page = QWidget()
        page.setFixedWidth(700)
        recent = column(self._heading, self._recent)
        parts = (row(logo, name, STRETCH, spacing=16), _drop_area(actions), steps, recent)
        page.setLayout(column(*parts, STRETCH, spacing=22))
        page.setMaximumHeight(600)  # a steady height, so loading the recent cases shifts nothing
        layout = column(STRETCH, STRETCH, margin=12)
        layout.insertLayout(1, row(STRETCH, page, STRETCH), 1000)
        self.setLayout(layout)
        self.list_cases([])

    def list_cases(self, cases: Iterable[KnownCase]) -> None:
        self._recent.clear()
        for case in cases:
            files = f"{case.recordings:,} recording{'s' * (case.recordings != 1)}"
            detail = f"{files}  ·  {case.opened:%Y-%m-%d %H:%M}"
            item = QTreeWidgetItem(self._recent, [case_name(case), detail])
            item.setIcon(0, theme.icon("briefcase-outline", theme.MUTED))
            item.setForeground(1, theme.MUTED)
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            item.setToolTip(0, tip(str(case.folder)))
            item.setData(0, Qt.ItemDataRole.UserRole, case.folder)
        count = self._recent.topLevelItemCount()
        self._recent.setFixedHeight(max(0, self._recent.sizeHintForRow(0)) * min(count, 6) + 2)
        self._heading.setVisible(count > 0)
        self._recent.setVisible(count > 0)

    def _choose(self, item: QTreeWidgetItem) -> None:
        self.case_chosen.emit(item.data(0, Qt.ItemDataRole.UserRole))


def case_name(case: KnownCase) -> str:
    return " — ".join(filter(None, [case.reference, case.title]))


def _drop_area(actions: Actions) -> QFrame:
    area = QFrame()
    area.setObjectName("dropArea")
    picture = QLabel(pixmap=theme.icon("tray-arrow-down", theme.MUTED).pixmap(40, 40))
    lines = [picture, label("Drop recordings or a folder here", "heading")]
    for line in lines:
        line.setAlignment(Qt.AlignmentFlag.AlignCenter)
    buttons = row(
        STRETCH,
        button("Open files…", actions.open_files.trigger, "primary"),
        button("Open a folder…", actions.open_folder.trigger),
        button("Try the demo", actions.demo.trigger),
        STRETCH,
    )
    area.setLayout(column(*lines, buttons, margin=32, spacing=14))
    return area
