"""Small widgets that every screen uses."""

import html
from collections.abc import Callable, Iterable, Mapping

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QAction, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QToolButton,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

from affray.ui.theme import icon

STRETCH = None  # in a row or a column: take up the space that is left


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Plain text. The style sheet knows the roles `title`, `heading`, `muted` and `warning`."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


def tip(text: str) -> str:
    """A tool tip that shows `text` as it is: Qt would read markup in it."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


class ElidedLabel(QLabel):
    """One line of plain text that is cut short with an ellipsis when it does not fit."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, area.width() + 1
        )
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment() | Qt.TextFlag.TextSingleLine, text)


def tree(name: str, widths: Mapping[str, int], *, nested: bool = False) -> QTreeWidget:
    """Rows under columns of these names and widths. In a nested one, several may be chosen."""
    widget = QTreeWidget()
    widget.setAccessibleName(name)
    widget.setHeaderLabels(list(widths))
    widget.setUniformRowHeights(True)
    widget.setIndentation(14 if nested else 0)
    for number, width in enumerate(widths.values()):
        widget.setColumnWidth(number, width)
    if nested:
        widget.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
    return widget


def rule() -> QFrame:
    line = QFrame()
    line.setObjectName("rule")
    line.setFixedHeight(1)
    return line


def button(text: str, pressed: Callable[[], object], role: str = "") -> QPushButton:
    """The style sheet knows the roles `primary` and `quiet`."""
    widget = QPushButton(text, autoDefault=False)
    widget.setProperty("role", role)
    widget.clicked.connect(lambda: pressed())
    return widget


def icon_button(name: str, text: str, pressed: Callable[[], object]) -> QToolButton:
    widget = QToolButton()
    widget.setIcon(icon(name))
    widget.setAccessibleName(text)
    widget.setToolTip(tip(text))
    widget.clicked.connect(lambda: pressed())
    return widget


def action_button(action: QAction, role: str = "") -> QToolButton:
    """A button for a menu action. It leaves the keyboard's focus where it is."""
    widget = QToolButton()
    widget.setDefaultAction(action)
    widget.setObjectName(action.objectName())
    widget.setAccessibleName(action.text())
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setIconSize(QSize(20, 20))
    if role:
        widget.setProperty("role", role)
        widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return widget


def row(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 8) -> QBoxLayout:
    return _fill(QHBoxLayout(), items, margin, spacing)


def column(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 8) -> QBoxLayout:
    return _fill(QVBoxLayout(), items, margin, spacing)


def _fill(
    layout: QBoxLayout, items: tuple[QWidget | QLayout | None, ...], margin: int, spacing: int
) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


class ArrowKeeper(QObject):
    """Lets a focused widget have the arrow keys, which are otherwise the window's shortcuts."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        arrow = isinstance(event, QKeyEvent) and Qt.Key.Key_Left <= event.key() <= Qt.Key.Key_Down
        if arrow and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
        return False


def choice(name: str, options: Iterable[tuple[str, object]], chosen: object = None) -> QComboBox:
    """A list of (text, value), for which `currentData` gives the value."""
    widget = QComboBox()
    widget.setAccessibleName(name)
    for number, (text, value) in enumerate(options):
        widget.addItem(text, value)
        if value == chosen:
            widget.setCurrentIndex(number)
    return widget
