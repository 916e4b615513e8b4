"""Narrowing a search of a place by size, length and time of day."""

from collections.abc import Callable
from dataclasses import replace
from datetime import time

from PySide6.QtCore import QTime
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QSpinBox, QTimeEdit, QWidget

from affray.search.query import PlaceQuery
from affray.ui.dialogs.form import Form
from affray.ui.widgets import STRETCH, label

_NIGHT = time(22), time(6)


class FilterDialog(Form):
    def __init__(
        self, parent: QWidget, query: PlaceQuery, search: Callable[[PlaceQuery], object]
    ) -> None:
        super().__init__(parent, "Filter the search", "Search")
        self._query, self._search = query, search
        self.least, self.most = map(_percent, ["Least height", "Greatest height"], query.heights)
        self.seconds = QDoubleSpinBox(suffix=" s", decimals=1, maximum=86_400)
        self.seconds.setValue(query.stay if query.kind == "change" else query.seconds or 0.0)
        self.by_hours = QCheckBox("Only from")
        self.by_hours.setChecked(query.hours is not None)
        self.opens, self.closes = map(_time, ["From", "Until"], query.hours or _NIGHT)
        for edit in (self.opens, self.closes):
            edit.timeChanged.connect(lambda: self.by_hours.setChecked(True))
        if query.kind != "change":
            words = label("to"), label("of the picture's")
            self.field_row("Height", self.least, words[0], self.most, words[1], STRETCH)
        if query.kind != "line":
            self.field("Lasting at least", self.seconds)
        self.field_row("Time of day", self.by_hours, self.opens, label("to"), self.closes, STRETCH)

    def submit(self) -> None:
        opens, closes = (
            time(it.time().hour(), it.time().minute()) for it in (self.opens, self.closes)
        )
        self._search(
            replace(
                self._query,
                heights=(self.least.value() / 100, self.most.value() / 100),
                seconds=None if self._query.kind == "line" else self.seconds.value(),
                hours=(opens, closes) if self.by_hours.isChecked() else None,
            )
        )


def _percent(name: str, share: float) -> QSpinBox:
    box = QSpinBox(suffix="%", maximum=100)
    box.setAccessibleName(name)
    box.setValue(round(100 * share))
    return box


def _time(name: str, moment: time) -> QTimeEdit:
    edit = QTimeEdit(QTime(moment.hour, moment.minute))
    edit.setAccessibleName(name)
    edit.setDisplayFormat("HH:mm")
    return edit
