"""A dialog of labelled fields."""

import re
from contextlib import suppress
from datetime import datetime
from typing import TypeVar

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QWidget

from affray.core.errors import AffrayError
from affray.ui.widgets import STRETCH, column, label, row

W = TypeVar("W", bound=QWidget)


class Form(QDialog):
    """A dialog that stays open and shows the message if `submit` raises an `AffrayError`."""

    def __init__(self, parent: QWidget, title: str, action: str = "Save", width: int = 480) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(width)
        self.fields = QFormLayout()
        self.fields.setHorizontalSpacing(14)
        self.fields.setVerticalSpacing(8)
        self.problem = label(role="warning", wrap=True)
        self.problem.hide()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.button(QDialogButtonBox.StandardButton.Cancel).setAutoDefault(False)
        self.submit_button = buttons.addButton(action, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(self.fields, self.problem, STRETCH, buttons, margin=18))
        self.submit_button.setDefault(True)

    def field(self, name: str, widget: W) -> W:
        widget.setAccessibleName(name)
        self.fields.addRow(label(name, "muted"), widget)
        return widget

    def field_row(self, name: str, *items: QWidget | None) -> QWidget:
        """Several widgets side by side.

        They get a widget to hold them. PySide goes on owning those in a bare layout, and frees
        them in a way that crashes if another thread collects garbage as the dialog closes.
        """
        holder = QWidget()
        holder.setLayout(row(*items))
        self.fields.addRow(label(name, "muted"), holder)
        return holder

    def fact(self, name: str, text: str, role: str = "") -> None:
        shown = self.field(name, label(text, role, wrap=True))
        shown.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

    def say(self, text: str, role: str = "muted") -> None:
        self.fields.addRow(label(text, role, wrap=True))

    def event(self, event: QEvent) -> bool:
        """Grow with the text: Qt would cut off a wrapped label that has gained a line."""
        handled = super().event(event)
        if event.type() == QEvent.Type.LayoutRequest and self.isVisible():
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
        return handled

    def show_problem(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))

    def submit(self) -> None:
        raise NotImplementedError

    def accept(self) -> None:
        try:
            self.submit()
        except AffrayError as error:
            self.show_problem(str(error))
        else:
            super().accept()


def pick_or_type(options: list[str], text: str) -> QComboBox:
    box = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.addItems(options)
    box.setCurrentIndex(box.findText(text))
    box.setCurrentText(text)
    if completer := box.completer():
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCompletionMode(completer.CompletionMode.PopupCompletion)
    return box


def parse_clock(text: str, day: datetime | None = None) -> datetime:
    """Read a local date and time. A time alone is taken to be on `day`."""
    match = re.fullmatch(
        r"(?:(\d{4}-\d\d-\d\d)[ T]+)?(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?)", text.strip()
    )
    if match and (date := match[1] or (day and day.date())):
        with suppress(ValueError):
            return datetime.fromisoformat(f"{date} {match[2]:0>2}{match[3]}")
    raise AffrayError(f"'{text}' is not a date and time. Give one like 2026-03-14 23:41:05.")
